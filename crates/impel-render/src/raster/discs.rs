//! Discs, covered by their distance from each pixel. That is many times faster than filling their outlines.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::lanes::{Floats, LANES, blend, counting, saturate};
use super::{Image, at_least, at_most};
use crate::list::{Disc, Finish};

pub(super) fn paint(discs: &[Disc], image: &mut Image) {
    dispatch!(Level::new(), simd => for disc in discs { stamp(simd, disc, image) });
}

/// The pixels, of `count` in a line, whose middles lie within `reach` of `centre`.
#[inline(always)]
fn within(centre: f32, reach: f32, count: usize) -> Range<usize> {
    let pixel = |edge: f32| at_most(at_least(edge + 0.5, 0.0), count as i32 as f32) as i32 as usize;
    pixel(centre - reach)..pixel(centre + reach)
}

#[inline(always)]
fn stamp<S: Simd>(simd: S, disc: &Disc, image: &mut Image) {
    let Disc { centre, radius, .. } = *disc;
    let ([red, green, blue], inverse) = (disc.color.to_unit().to_array(), 1.0 / radius);
    // A disc under a pixel wide keeps that width, and fades instead.
    let (edge, strength) =
        (at_least(radius, 0.5) + 0.5, f32::from(disc.color.0[3]) / 255.0 * at_most(4.0 * radius * radius, 1.0));
    let rim = radius - at_most(0.05 * radius, 1.5);
    let columns = within(centre.x, edge, image.width);
    for y in within(centre.y, edge, image.height) {
        let (dy, row) = (y as i32 as f32 + 0.5 - centre.y, &mut image.pixels[y * image.width..][..image.width]);
        for x in columns.clone().step_by(LANES) {
            let dx = counting(simd, x as i32 as f32 + 0.5 - centre.x);
            let distance = (dx * dx + dy * dy).sqrt();
            let mut opacity = saturate(-distance + edge) * strength;
            // The colour is the disc's own times `gain`, plus `white`.
            let (mut gain, mut white) = (Floats::splat(simd, 1.0), Floats::splat(simd, 0.0));
            match disc.finish {
                Finish::Flat => {}
                Finish::Ball => {
                    let (u, v) = (dx * inverse + 0.38, dy * inverse + 0.45);
                    let (off_light, face) = (u * u + v * v, saturate(-distance + rim));
                    let lit = saturate(-off_light + 1.0);
                    white = lit * lit * face * 0.26;
                    gain = (off_light * -0.055 + 0.3) * face + 0.72 - white;
                }
                Finish::Glow => {
                    let near = saturate(distance * -inverse + 1.0);
                    opacity = near * near * near * strength;
                }
            }
            let (gain, white) = (gain * opacity, white * opacity);
            blend(simd, &mut row[x..], [gain * red + white, gain * green + white, gain * blue + white], opacity);
        }
    }
}
