//! Unpacks buffer views, as appendices A and B of EXT_meshopt_compression and KHR_meshopt_compression lay down.
//!
//! The reference library is in C++, which would keep Impel from building with Cargo alone.

mod attributes;
mod indices;

use super::At;
use crate::error::Result;

/// No stream stands for more bytes than this many times its own: 256 elements of 4 bytes, from one control byte.
const BEST_RATIO: usize = 1024;

/// What is left of a stream.
struct Stream<'a>(&'a [u8]);

impl<'a> Stream<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn take_last(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(self.0.len().checked_sub(count)?..)
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }
}

fn unzigzag(value: u32) -> u32 {
    (value >> 1) ^ (value & 1).wrapping_neg()
}

/// The bytes of a view, from its packed bytes and its extension object.
pub fn unpack(bytes: &[u8], packing: &At) -> Result<Vec<u8>> {
    let (count, stride) = (packing.get("count").whole()?, packing.get("byteStride").whole()?);
    let narrow =
        |indices: Vec<u32>| indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect();
    let unpacked = match (packing.get("mode").text(), stride) {
        _ if count.saturating_mul(stride) > bytes.len().saturating_mul(BEST_RATIO) => None,
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => attributes::unpack(Stream(bytes), count, stride),
        ("TRIANGLES", 2 | 4) => indices::triangles(Stream(bytes), count / 3).map(narrow),
        ("INDICES", 2 | 4) => indices::sequence(Stream(bytes), count).map(narrow),
        _ => None,
    };
    let mut unpacked = unpacked.ok_or_else(|| packing.fault("cannot be unpacked"))?;
    match (packing.get("filter").text(), stride) {
        ("" | "NONE", _) => {}
        ("QUATERNION", 8) => unpacked.as_chunks_mut().0.iter_mut().for_each(quaternion),
        ("EXPONENTIAL", _) => unpacked.as_chunks_mut().0.iter_mut().for_each(exponential),
        _ => return Err(packing.get("filter").fault("does not suit keys, positions or weights")),
    }
    Ok(unpacked)
}

/// From three components and the place of the largest, to four normalised shorts.
fn quaternion(bytes: &mut [u8; 8]) {
    let shorts = bytes.as_chunks_mut().0;
    let [x, y, z, last] = [0, 1, 2, 3].map(|k| i16::from_le_bytes(shorts[k]));
    let [x, y, z] = [x, y, z].map(|part| f32::from(part) / f32::from(last | 3) * std::f32::consts::FRAC_1_SQRT_2);
    let largest = (1.0 - x * x - y * y - z * z).max(0.0).sqrt();
    for (k, part) in [largest, x, y, z].into_iter().enumerate() {
        shorts[((last & 3) as usize + k) % 4] = ((part * 32767.0).round() as i16).to_le_bytes();
    }
}

/// From an 8-bit exponent and a 24-bit mantissa, to a float.
fn exponential(bytes: &mut [u8; 4]) {
    let word = i32::from_le_bytes(*bytes);
    *bytes = libm::ldexpf(((word << 8) >> 8) as f32, word >> 24).to_le_bytes();
}
