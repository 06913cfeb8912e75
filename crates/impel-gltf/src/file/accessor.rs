//! Numbers from buffers: strided, normalised, sparse or packed.

use std::borrow::Cow;

use impel::internal::limits::IMPLIED_ELEMENTS;

use super::{At, Document, FLOAT, MESHOPT, Part, UNSIGNED_INT, UNSIGNED_SHORT, meshopt, type_name};
use crate::error::Result;

const BYTE: usize = 5120;
const UNSIGNED_BYTE: usize = 5121;
const SHORT: usize = 5122;

/// A checked run of elements, each of `N` numbers.
#[derive(Debug)]
pub struct Accessor<'a, const N: usize> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component: usize,
    normalized: bool,
    pub count: usize,
}

fn size_of(component: usize) -> usize {
    match component {
        BYTE | UNSIGNED_BYTE => 1,
        SHORT | UNSIGNED_SHORT => 2,
        _ => 4,
    }
}

/// The number that some bytes begin with.
#[inline]
fn component(bytes: &[u8], kind: usize, normalized: bool) -> f64 {
    let (whole, full) = match kind {
        BYTE => (f64::from(bytes[0] as i8), 127.0),
        UNSIGNED_BYTE => (f64::from(bytes[0]), 255.0),
        SHORT => (f64::from(i16::from_le_bytes([bytes[0], bytes[1]])), 32767.0),
        UNSIGNED_SHORT => (f64::from(u16::from_le_bytes([bytes[0], bytes[1]])), 65535.0),
        UNSIGNED_INT => return f64::from(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])),
        _ => return f64::from(f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])),
    };
    if normalized { (whole / full).max(-1.0) } else { whole }
}

impl<const N: usize> Accessor<'_, N> {
    #[inline]
    pub fn get(&self, index: usize) -> [f64; N] {
        let (element, size) = (&self.bytes[index * self.stride..], size_of(self.component));
        std::array::from_fn(|k| component(&element[k * size..], self.component, self.normalized))
    }

    pub fn iter(&self) -> impl Iterator<Item = [f64; N]> {
        (0..self.count).map(|index| self.get(index))
    }
}

fn component_type(of: &At) -> Result<usize> {
    let kind = of.get("componentType");
    match kind.whole()? {
        known @ (BYTE..=UNSIGNED_SHORT | UNSIGNED_INT | FLOAT) => Ok(known),
        _ => Err(kind.fault("is not a type that glTF has")),
    }
}

fn packing(view: &Part) -> Option<At<'_>> {
    let extensions = view.value.get("extensions").map(|_| view.get("extensions"))?;
    MESHOPT.iter().find_map(|name| extensions.get(name).given())
}

impl Document {
    /// The accessor with an index that is in range.
    pub fn accessor<const N: usize>(&self, index: usize) -> Result<Accessor<'_, N>> {
        let part = self.item("accessors", index)?;
        if part.value["type"] != type_name(N) {
            return Err(part.get("type").fault(format_args!("should be {}", type_name(N))));
        }
        let (component, count) = (component_type(&part.at())?, part.get("count").whole()?);
        let size = N * size_of(component);
        let (mut bytes, mut stride) = match part.get("bufferView").given() {
            Some(_) => self.elements(&part.at(), count, size).map(|(bytes, stride)| (Cow::Borrowed(bytes), stride))?,
            None if count <= IMPLIED_ELEMENTS => (Cow::Owned(vec![0; size]), 0),
            None => {
                return Err(part
                    .at()
                    .fault(format_args!("has no data, yet is over the limit of {IMPLIED_ELEMENTS} elements")));
            }
        };
        if let Some(sparse) = part.get("sparse").given() {
            let mut dense: Vec<u8> = (0..count).flat_map(|k| &bytes[k * stride..][..size]).copied().collect();
            self.patch(&mut dense, size, &sparse)?;
            (bytes, stride) = (Cow::Owned(dense), size);
        }
        Ok(Accessor { bytes, stride, component, normalized: part.value["normalized"] == true, count })
    }

    /// The accessor that an index in the JSON refers to.
    pub fn accessor_at<const N: usize>(&self, index: &At) -> Result<Accessor<'_, N>> {
        self.accessor(index.index(self.count("accessors"))?)
    }

    /// Puts a sparse accessor's own elements, each of `size` bytes, in their places.
    fn patch(&self, dense: &mut [u8], size: usize, sparse: &At) -> Result<()> {
        let (count, places) = (sparse.get("count").whole()?, sparse.get("indices"));
        let kind = component_type(&places)?;
        let (indices, index_stride) = self.elements(&places, count, size_of(kind))?;
        let (values, value_stride) = self.elements(&sparse.get("values"), count, size)?;
        for k in 0..count {
            let index = component(&indices[k * index_stride..], kind, false) as usize;
            let element = dense.chunks_exact_mut(size).nth(index).ok_or_else(|| places.fault("are out of range"))?;
            element.copy_from_slice(&values[k * value_stride..][..size]);
        }
        Ok(())
    }

    /// The bytes and stride of `count` elements, for an object with a `bufferView` and a `byteOffset`.
    fn elements(&self, of: &At, count: usize, size: usize) -> Result<(&[u8], usize)> {
        let index = of.get("bufferView").index(self.count("bufferViews"))?;
        let view = self.item("bufferViews", index)?;
        let bytes = match (self.range(&view.at())?, packing(&view)) {
            (Some(bytes), _) => bytes,
            (None, Some(packed)) => {
                let unpack = || meshopt::unpack(self.range(&packed)?.unwrap_or_default(), &packed);
                self.unpacked[index].get_or_init(unpack).as_deref().map_err(Clone::clone)?
            }
            (None, None) => return Err(view.at().fault("is in a buffer that has no data")),
        };
        let stride = view.get("byteStride").whole_or(size)?.max(size);
        let length = count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(size));
        let elements = bytes.get(of.get("byteOffset").whole_or(0)?..).and_then(|bytes| bytes.get(..length));
        Ok((elements.ok_or_else(|| of.fault("reaches past the end of its buffer view"))?, stride))
    }

    /// The bytes for an object with a `buffer`, a `byteOffset` and a `byteLength`, unless the buffer is a placeholder.
    fn range(&self, of: &At) -> Result<Option<&[u8]>> {
        let (start, length) = (of.get("byteOffset").whole_or(0)?, of.get("byteLength").whole()?);
        let Some(buffer) = &self.buffers[of.get("buffer").index(self.buffers.len())?] else { return Ok(None) };
        let bytes = buffer.get(start..).and_then(|bytes| bytes.get(..length));
        bytes.map(Some).ok_or_else(|| of.fault("reaches past the end of its buffer"))
    }

    /// Checks that a view, and whatever it is packed as, lies within its buffer.
    pub(super) fn check_view(&self, view: &Part) -> Result<()> {
        let packings = MESHOPT.iter().filter(|name| !view.value["extensions"][name].is_null());
        let mut ranges = packings.map(|name| view.get("extensions").get(name)).chain([view.at()]);
        ranges.try_for_each(|range| self.range(&range).map(drop))
    }
}
