//! From samples to colours.

use fearless_simd::i32x8;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::cover::gradient;
use super::ground::{ShadowMap, Spots};
use super::{FULL_LIGHT, GROUND, LIGHT_BITS, LINES};
use crate::color::Rgba;
use crate::raster::lanes::{Floats, LANES, blend, counting};
use crate::raster::{at_least, saturate};
use crate::solids::{Lamp, Piece, Solids};

/// The samples of eight pixels in a row.
pub(super) struct Block<S: Simd> {
    /// The middle of the first.
    pub first: Vec2,
    pub nearness: [Floats<S>; LINES],
    pub tags: [i32x8<S>; LINES],
}

/// Red, green and blue, each multiplied by the opacity; and the opacity.
type Paint<S> = [Floats<S>; 4];

impl<S: Simd> Block<S> {
    #[inline(always)]
    pub fn shade(&self, simd: S, solids: &Solids, shadow: Option<&ShadowMap>, pixels: &mut [[u8; 4]]) {
        let [a, b, c, d] = self.tags;
        let highest = a.max(b).max(c).max(d);
        let mut paint = if highest.simd_gt(0).any_true() {
            self.pieces(simd, solids, highest)
        } else {
            [Floats::splat(simd, 0.0); 4]
        };
        // Grounds' tags are negative. Each ground that shows is dealt with in turn, and its samples are then struck off.
        let mut kinds = [a >> LIGHT_BITS, b >> LIGHT_BITS, c >> LIGHT_BITS, d >> LIGHT_BITS];
        loop {
            let left = kinds[0].min(kinds[1]).min(kinds[2]).min(kinds[3]);
            let Some(&kind) = left.as_slice().get(left.simd_lt(0).to_bitmask().trailing_zeros() as usize) else {
                break;
            };
            let ground = &solids.grounds[(kind - (GROUND >> LIGHT_BITS)) as usize];
            let (spots, cover, mut light) = self.gather(simd, &mut kinds, kind);
            if let Some(shadow) = shadow.filter(|_| ground.shadowed) {
                light *= shadow.light(simd, &spots);
            }
            let [tone, presence] = spots.chequer(ground);
            let color = ground.color.to_unit();
            let (opacity, bright) = (cover * presence, cover * presence * tone * light);
            paint = [
                paint[0] + bright * color.x,
                paint[1] + bright * color.y,
                paint[2] + bright * color.z,
                paint[3] + opacity,
            ];
        }
        blend(simd, pixels, [paint[0], paint[1], paint[2]], paint[3]);
    }

    /// Takes one ground's samples. Gives where they are, the share of each pixel that they cover, and their light.
    #[inline(always)]
    fn gather(&self, simd: S, kinds: &mut [i32x8<S>; LINES], kind: i32) -> (Spots<S>, Floats<S>, Floats<S>) {
        let (zero, none) = (Floats::splat(simd, 0.0), i32x8::splat(simd, 0));
        let (mut count, mut nearness, mut light) = (zero, zero, none);
        for (line, kinds) in kinds.iter_mut().enumerate() {
            let ours = kinds.simd_eq(kind);
            count = ours.select(count + 1.0, count);
            nearness += ours.select(self.nearness[line], zero);
            light += ours.select(self.tags[line] & ((1 << LIGHT_BITS) - 1), none);
            *kinds = ours.select(none, *kinds);
        }
        // The plane through the four samples, where all four are the ground's.
        let (down, across) = (self.nearness[3] - self.nearness[0], self.nearness[1] - self.nearness[2]);
        let whole = count.simd_eq(LINES as f32);
        let slope = [whole.select(down * 0.4 + across * 1.2, zero), whole.select(down * 1.2 - across * 0.4, zero)];
        let spots =
            Spots { x: counting(simd, self.first.x), y: self.first.y, distance: count / nearness.max(1e-9), slope };
        (spots, count * (1.0 / LINES as f32), light.to_float::<Floats<S>>() / (count.max(1.0) * FULL_LIGHT))
    }

    #[inline(always)]
    fn pieces(&self, simd: S, solids: &Solids, highest: i32x8<S>) -> Paint<S> {
        let mut paint = [[0.0; LANES]; 4];
        for lane in (0..LANES).filter(|&lane| highest[lane] > 0) {
            let tags = [self.tags[0][lane], self.tags[1][lane], self.tags[2][lane], self.tags[3][lane]];
            [paint[0][lane], paint[1][lane], paint[2][lane], paint[3][lane]] =
                pixel_of(solids, tags, self.first + Vec2::X * lane as f32);
        }
        let [red, green, blue, opacity] = paint;
        [red.simd_into(simd), green.simd_into(simd), blue.simd_into(simd), opacity.simd_into(simd)]
    }
}

/// What the pieces with these tags add to a pixel.
fn pixel_of(solids: &Solids, tags: [i32; LINES], pixel: Vec2) -> [f32; 4] {
    let mut sum = glam::Vec4::ZERO;
    for run in tags.chunk_by(|a, b| a == b).filter(|run| run[0] > 0) {
        let color = color_of(&solids.pieces[run[0] as usize - 1], pixel, &solids.lamp);
        sum += color.min(Vec3::ONE).extend(1.0) * (run.len() as i32 as f32 / LINES as f32);
    }
    sum.to_array()
}

#[inline]
fn color_of(piece: &Piece, pixel: Vec2, lamp: &Lamp) -> Vec3 {
    match *piece {
        Piece::Ball { centre, radius, color, quarters } => {
            let normal = bulging((pixel - centre.xy()) / radius);
            let side = |plane: Vec3| (2.0 * radius * plane.dot(normal)).clamp(-1.0, 1.0);
            let paler = quarters.map_or(0.0, |[a, b]| 0.25 + 0.25 * side(a) * side(b));
            glossy(color.to_unit().lerp(Vec3::ONE, paler), normal, lamp)
        }
        Piece::Rod { color, lit: false, .. } => color.to_unit(),
        Piece::Rod { ends: [a, b], radii, color, .. } => {
            let (from_end, axis) = (pixel - a.xy(), (b - a).xy());
            let along = saturate(from_end.dot(axis) / axis.length_squared());
            glossy(
                color.to_unit(),
                bulging((from_end - along * axis) / (radii[0] + along * (radii[1] - radii[0]))),
                lamp,
            )
        }
        Piece::Face { colors: [a, b, c], .. } if a == b && b == c => a.to_unit(),
        Piece::Face { corners, colors } => {
            let share = |corner| saturate(gradient(corners, corner).dot(pixel - corners[0].xy()));
            let [a, b, c] = colors.map(Rgba::to_unit);
            a + (b - a) * share([0.0, 1.0, 0.0]) + (c - a) * share([0.0, 0.0, 1.0])
        }
        Piece::Patch { .. } => unreachable!("a patch's samples are tagged with its ground"),
    }
}

/// The normal of a unit ball, at this offset from its centre.
#[inline]
fn bulging(offset: Vec2) -> Vec3 {
    let squared = offset.length_squared();
    if squared < 1.0 { offset.extend((1.0 - squared).sqrt()) } else { (offset / squared.sqrt()).extend(0.0) }
}

#[inline]
fn glossy(color: Vec3, normal: Vec3, lamp: &Lamp) -> Vec3 {
    let glint = (0..5).fold(at_least(normal.dot(lamp.glint), 0.0), |power, _| at_least(power * power, 1e-9));
    // A darker edge sets a ball off from others of its colour.
    let edge = 0.84 + 0.16 * normal.z.sqrt();
    (color * (1.06 * edge * lamp.brightness(normal))).lerp(Vec3::ONE, 0.3 * glint)
}
