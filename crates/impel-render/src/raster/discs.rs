//! Discs, covered by their distance from each pixel. That is many times faster than filling their outlines.

use std::ops::Range;

use glam::Vec3;

use super::{Image, at_least, at_most, pack, saturate};
use crate::color::Rgba;
use crate::list::{Disc, Finish};

pub(super) fn paint(discs: &[Disc], image: &mut Image) {
    for disc in discs {
        let (color, opacity, radius) = (disc.color.to_unit(), f32::from(disc.color.0[3]) / 255.0, disc.radius);
        // A disc under a pixel wide keeps that width, and fades instead.
        let (edge, opacity) = (at_least(radius, 0.5) + 0.5, opacity * saturate(4.0 * radius * radius));
        let inverse = 1.0 / radius;
        match disc.finish {
            Finish::Flat => stamp(disc, edge, image, |_, _, distance| (color, opacity * saturate(edge - distance))),
            Finish::Ball => {
                let rim = radius + 0.5 - at_most(0.5 + 0.05 * radius, 2.0);
                let rim_color = color * 0.72;
                stamp(disc, edge, image, |dx, dy, distance| {
                    let (u, v) = (dx * inverse + 0.38, dy * inverse + 0.45);
                    let off_light = u * u + v * v;
                    let lit = saturate(1.0 - off_light);
                    let face = color.lerp(Vec3::ONE, 0.26 * lit * lit) * (1.02 - 0.055 * off_light);
                    (rim_color.lerp(face, saturate(rim - distance)), opacity * saturate(edge - distance))
                });
            }
            Finish::Glow => stamp(disc, edge, image, |_, _, distance| {
                let near = saturate(1.0 - distance * inverse);
                (color, opacity * near * near * near)
            }),
        }
    }
}

/// The pixels, of `count` in a line, whose middles lie within `reach` of `centre`.
#[inline]
fn within(centre: f32, reach: f32, count: usize) -> Range<usize> {
    let end = ((centre + reach + 0.5) as usize).min(count);
    ((centre - reach + 0.5) as usize).min(end)..end
}

/// Blends in `shade(dx, dy, distance)`, a colour and its opacity, at each pixel within `reach` of the disc's centre.
#[inline]
fn stamp(disc: &Disc, reach: f32, image: &mut Image, shade: impl Fn(f32, f32, f32) -> (Vec3, f32)) {
    for y in within(disc.centre.y, reach, image.height) {
        let dy = y as f32 + 0.5 - disc.centre.y;
        let columns = within(disc.centre.x, at_least(reach * reach - dy * dy, 0.0).sqrt(), image.width);
        let first = columns.start as f32 + 0.5 - disc.centre.x;
        for (k, pixel) in image.pixels[y * image.width..][columns].iter_mut().enumerate() {
            let dx = first + k as i32 as f32;
            let (color, opacity) = shade(dx, dy, (dx * dx + dy * dy).sqrt());
            *pixel = pack(Rgba(*pixel).to_unit().lerp(color, opacity));
        }
    }
}
