//! Mode 0: each element as its difference from the last, a byte position at a time, in groups of 16.

use super::{Stream, unzigzag};

const GROUP: usize = 16;
const LARGEST_BLOCK: usize = 256;

pub fn unpack(mut stream: Stream, count: usize, stride: usize) -> Option<Vec<u8>> {
    let version = stream.byte()?.checked_sub(0xa0).filter(|&version| version <= 1)?;
    let channels = usize::from(version) * stride / 4;
    let (modes, first) = (stream.take_last(channels)?, stream.take_last(stride)?);
    let mut elements = vec![0; count * stride];
    for block in elements.chunks_mut(stride * ((8192 / stride) & !(GROUP - 1)).min(LARGEST_BLOCK)) {
        let controls = stream.take(channels)?;
        for position in 0..stride {
            let mut deltas = [0; LARGEST_BLOCK];
            let used = &mut deltas[..block.len() / stride];
            match controls.get(position / 4).map(|control| (control >> (position % 4 * 2)) & 3) {
                None => groups(&mut stream, used, [0, 2, 4, 8])?,
                Some(0) => groups(&mut stream, used, [0, 1, 2, 4])?,
                Some(1) => groups(&mut stream, used, [1, 2, 4, 8])?,
                Some(2) => {}
                Some(_) => used.copy_from_slice(stream.take(used.len())?),
            }
            block.chunks_mut(stride).zip(deltas).for_each(|(element, delta)| element[position] = delta);
        }
    }
    let mut last = first;
    for element in elements.chunks_mut(stride) {
        for (channel, (word, before)) in element.as_chunks_mut().0.iter_mut().zip(last.as_chunks().0).enumerate() {
            let mode = modes.get(channel).copied().unwrap_or(0);
            *word = accumulate(u32::from_le_bytes(*before), u32::from_le_bytes(*word), mode)?.to_le_bytes();
        }
        last = element;
    }
    Some(elements)
}

/// Reads one byte position's deltas. Each group has one of four `widths`, in bits.
fn groups(stream: &mut Stream, deltas: &mut [u8], widths: [usize; 4]) -> Option<()> {
    let header = stream.take(deltas.len().div_ceil(4 * GROUP))?;
    for (k, group) in deltas.chunks_mut(GROUP).enumerate() {
        let width = widths[usize::from((header[k / 4] >> (k % 4 * 2)) & 3)];
        let (packed, escape) = (stream.take(GROUP * width / 8)?, ((1_u32 << width) - 1) as u8);
        for at in (0..GROUP).take_while(|_| width > 0) {
            let shift = if width == 1 { at % 8 } else { 8 - width - at * width % 8 };
            let small = (packed[at * width / 8] >> shift) & escape;
            let delta = if small == escape && width < 8 { stream.byte()? } else { small };
            if let Some(place) = group.get_mut(at) {
                *place = delta;
            }
        }
    }
    Some(())
}

/// Four bytes of an element, from the same four of the last one.
fn accumulate(before: u32, delta: u32, mode: u8) -> Option<u32> {
    let lanes = |bits: usize| {
        let mask = (1 << bits) - 1;
        let lane = |shift: usize| ((before >> shift).wrapping_add(unzigzag((delta >> shift) & mask)) & mask) << shift;
        (0..32).step_by(bits).map(lane).sum()
    };
    match mode & 15 {
        0 => Some(lanes(8)),
        1 => Some(lanes(16)),
        2 => Some(before ^ delta.rotate_right(u32::from(mode >> 4))),
        _ => None,
    }
}
