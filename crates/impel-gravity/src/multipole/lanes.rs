//! Moving numbers into SIMD lanes.

use fearless_simd::{f32x4, f32x8, f64x8, mask64x8, prelude::*};

/// The lanes of every kernel.
pub const LANES: usize = 8;

/// Eight numbers from `start` on.
#[inline(always)]
pub fn load<S: Simd>(simd: S, all: &[f64], start: usize) -> f64x8<S> {
    f64x8::from_slice(simd, &all[start..start + LANES])
}

/// Up to eight numbers, and then `padding`.
#[inline(always)]
pub fn load_some<S: Simd>(simd: S, some: &[f64], padding: f64) -> f64x8<S> {
    match some.first_chunk() {
        Some(whole) => f64x8::load_array_ref(simd, whole),
        None => f64x8::load_array(simd, std::array::from_fn(|lane| some.get(lane).copied().unwrap_or(padding))),
    }
}

/// The first `count` lanes.
#[inline(always)]
pub fn first<S: Simd>(simd: S, count: usize) -> mask64x8<S> {
    f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).simd_lt(count as f64)
}

#[inline(always)]
pub fn narrow<S: Simd>(wide: f64x8<S>) -> f32x8<S> {
    let (low, high) = wide.split();
    wide.simd.narrow_f64x4(low, high)
}

#[inline(always)]
pub fn widen<S: Simd>(narrow: f32x8<S>) -> f64x8<S> {
    let (low, high) = narrow.simd.widen_f32x8(narrow);
    low.combine(high)
}

/// The `quad`th four columns of eight rows.
#[inline(always)]
pub fn columns<S: Simd, const N: usize>(simd: S, rows: &[&[f32; N]; LANES], quad: usize) -> [f32x8<S>; 4] {
    let start = 4 * quad;
    let mut pairs = [f32x8::splat(simd, 0.0); 4];
    for (row, pair) in pairs.iter_mut().enumerate() {
        let low = f32x4::from_slice(simd, &rows[row][start..start + 4]);
        *pair = low.combine(f32x4::from_slice(simd, &rows[row + 4][start..start + 4]));
    }
    let ([a, c], [b, d]) = (zip_halves(pairs[0], pairs[2]), zip_halves(pairs[1], pairs[3]));
    let ([first, second], [third, fourth]) = (zip_halves(a, b), zip_halves(c, d));
    [first, second, third, fourth]
}

/// Interleaves within each half, which compiles to one instruction for each result.
#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    let (low, high) = a.interleave(b);
    let (low, high) = (low.split(), high.split());
    [low.0.combine(high.0), low.1.combine(high.1)]
}
