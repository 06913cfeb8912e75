//! Eight pixels of a row at a time. Everything here is inlined into a caller that has chosen its instruction set. No
//! step depends on which: there is no fused multiply-add and no approximate reciprocal.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u8x32};

pub(super) const LANES: usize = 8;

pub(super) type Floats<S> = f32x8<S>;

/// `first`, and the seven numbers that follow it at steps of one.
#[inline(always)]
pub(super) fn counting<S: Simd>(simd: S, first: f32) -> Floats<S> {
    Floats::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + first
}

#[inline(always)]
pub(super) fn saturate<S: Simd>(value: Floats<S>) -> Floats<S> {
    value.max(0.0).min(1.0)
}

/// Lays a colour over the first eight pixels, or all if there are fewer. `paint` is red, green and blue from 0 to 1, each
/// already multiplied by `opacity`.
#[inline(always)]
pub(super) fn blend<S: Simd>(simd: S, pixels: &mut [[u8; 4]], paint: [Floats<S>; 3], opacity: Floats<S>) {
    let mut spare = [[0; 4]; LANES];
    let whole = pixels.len() >= LANES;
    if !whole {
        spare[..pixels.len()].copy_from_slice(pixels);
    }
    let bytes = if whole { pixels[..LANES].as_flattened_mut() } else { spare.as_flattened_mut() };
    let (behind, through) = (u8x32::from_slice(simd, bytes).bitcast::<i32x8<S>>(), -opacity + 1.0);
    let mut words = i32x8::splat(simd, 255 << 24);
    for (shift, paint) in [(0, paint[0]), (8, paint[1]), (16, paint[2])] {
        let level = ((behind >> shift) & 255).to_float::<Floats<S>>() * through + paint * 255.0 + 0.5;
        words |= level.max(0.0).min(255.0).to_int::<i32x8<S>>() << shift;
    }
    words.bitcast::<u8x32<S>>().store_slice(bytes);
    if !whole {
        pixels.copy_from_slice(&spare[..pixels.len()]);
    }
}
