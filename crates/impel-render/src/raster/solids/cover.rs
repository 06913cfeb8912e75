//! Which samples a shape covers, and how near it is at each.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, mask32x8};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{ACROSS, Band, FULL_LIGHT, GROUND, LIGHT_BITS, LINES};
use crate::raster::lanes::{Floats, LANES, counting};
use crate::raster::{at_least, at_most};
use crate::solids::Piece;

/// A tube's side is drawn flat, this many radii in front of its axis, so that it hides the round ends of its neighbours.
const TUBE_FRONT: f32 = 0.8;
/// The ends of a thinner line, in pixels, cannot be seen.
const CAPLESS: f32 = 0.9;

/// How a quantity given at a triangle's corners changes with x and y.
#[inline]
pub(super) fn gradient([a, b, c]: [Vec3; 3], [at_a, at_b, at_c]: [f32; 3]) -> Vec2 {
    let (ab, ac) = ((b - a).xy(), (c - a).xy());
    (ab.perp() * (at_c - at_a) - ac.perp() * (at_b - at_a)) / ab.perp_dot(ac)
}

impl Band {
    #[inline(always)]
    pub(super) fn cover<S: Simd>(&mut self, simd: S, piece: &Piece, tag: i32, focal: f32) {
        let (corners, tag, light): (&[Vec3], _, _) = match piece {
            &Piece::Ball { centre, radius, .. } => return self.dome(simd, centre, radius, 1.0 / focal, tag),
            &Piece::Rod { ends, radii, .. } => {
                for end in (0..2).filter(|&end| radii[end] > CAPLESS || ends[0] == ends[1]) {
                    self.dome(simd, ends[end], radii[end], 0.0, tag);
                }
                (&side_of(ends, radii, focal), tag, None)
            }
            Piece::Face { corners, .. } => (corners, tag, None),
            Piece::Patch { corners, ground, light } => {
                (corners, GROUND | i32::from(*ground) << LIGHT_BITS, Some(*light))
            }
        };
        for strip in corners.windows(3) {
            self.triangle(simd, [strip[0], strip[1], strip[2]], tag, light);
        }
    }

    /// This band's lines from one height down to another.
    #[inline(always)]
    fn lines_between(&self, top: f32, bottom: f32) -> Range<usize> {
        let [first, end] = [self.lines.start as i32 as f32, self.lines.end as i32 as f32];
        let line = |y: f32| at_most(at_least(y * LINES as f32 + 0.5, first), end) as i32 as usize;
        line(top)..line(bottom)
    }

    /// The first column of each block that holds some of a line's samples between two places.
    #[inline(always)]
    fn blocks(&self, left: f32, right: f32) -> impl Iterator<Item = usize> + use<> {
        let column = |x: f32| at_most(at_least(x, 0.0), self.width as i32 as f32) as i32 as usize;
        (column(left) / LANES..column(right + 1.0).div_ceil(LANES)).map(|block| block * LANES)
    }

    /// Keeps, of a block of samples, those that are `covered` and nearer than what was there.
    #[inline(always)]
    fn put<S: Simd>(
        &mut self,
        simd: S,
        line: usize,
        column: usize,
        covered: mask32x8<S>,
        nearness: Floats<S>,
        tags: i32x8<S>,
    ) {
        let start = (line - self.lines.start) * self.stride + column;
        let (nearest, owners) = (&mut self.nearness[start..start + LANES], &mut self.tags[start..start + LANES]);
        let before = Floats::from_slice(simd, nearest);
        let wins = covered & nearness.simd_gt(before);
        wins.select(nearness, before).store_slice(nearest);
        wins.select(tags, i32x8::from_slice(simd, owners)).store_slice(owners);
    }

    /// A disc that bulges toward the viewer, by `bulge` of its distance for each pixel of height.
    #[inline(always)]
    fn dome<S: Simd>(&mut self, simd: S, centre: Vec3, radius: f32, bulge: f32, tag: i32) {
        for line in self.lines_between(centre.y - radius, centre.y + radius) {
            let dy = height_of(line) - centre.y;
            for column in self.blocks(centre.x - radius, centre.x + radius) {
                let dx = places(simd, line, column) - centre.x;
                let height_squared = -(dx * dx) + (radius * radius - dy * dy);
                // Where the ray through a sample meets the ball, were the ball straight ahead.
                let distance = (height_squared.max(0.0).sqrt() * -bulge + 1.0).max(0.01);
                let nearness = ((dx * dx + dy * dy) * (bulge * bulge) + 1.0) * centre.z / distance;
                self.put(simd, line, column, height_squared.simd_gt(0.0), nearness, tag.simd_into(simd));
            }
        }
    }

    /// Two triangles that share an edge work it out alike, from its upper end, and so leave no gap.
    #[inline(always)]
    fn triangle<S: Simd>(&mut self, simd: S, corners: [Vec3; 3], tag: i32, light: Option<[f32; 3]>) {
        let [origin, second, third] = corners;
        let slope = gradient(corners, [origin.z, second.z, third.z]);
        if !slope.is_finite() {
            return;
        }
        let (light, light_slope) = light.map_or((0.0, Vec2::ZERO), |light| (light[0], gradient(corners, light)));
        let order = |a: Vec3, b: Vec3| if a.y <= b.y { (a, b) } else { (b, a) };
        let (high, low) = order(origin, second);
        let (low, bottom) = order(low, third);
        let (top, middle) = order(high, low);
        let run = |from: Vec3, to: Vec3| (to.x - from.x) / (to.y - from.y);
        let long_run = run(top, bottom);
        for (from, to) in [(top, middle), (middle, bottom)] {
            let short_run = run(from, to);
            for line in self.lines_between(from.y, to.y) {
                let y = height_of(line);
                let (a, b) = (top.x + (y - top.y) * long_run, from.x + (y - from.y) * short_run);
                let (left, right) = (at_most(a, b), at_least(a, b));
                let (near, light) = (origin.z + slope.y * (y - origin.y), light + light_slope.y * (y - origin.y));
                for column in self.blocks(left, right) {
                    let x = places(simd, line, column);
                    let light = ((x - origin.x) * light_slope.x + light).max(0.0).min(2.0) * FULL_LIGHT;
                    let tags = light.to_int::<i32x8<S>>() | tag;
                    self.put(
                        simd,
                        line,
                        column,
                        x.simd_ge(left) & x.simd_lt(right),
                        (x - origin.x) * slope.x + near,
                        tags,
                    );
                }
            }
        }
    }
}

/// A rod's side, as a strip of two triangles.
fn side_of(ends: [Vec3; 2], radii: [f32; 2], focal: f32) -> [Vec3; 4] {
    let across = (ends[1] - ends[0]).xy().normalize_or(Vec2::X).perp().extend(0.0);
    [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0)]
        .map(|(k, side)| ends[k].with_z(ends[k].z * (1.0 + TUBE_FRONT * radii[k] / focal)) + across * (side * radii[k]))
}

#[inline(always)]
fn height_of(line: usize) -> f32 {
    (line as i32 as f32 + 0.5) / LINES as f32
}

/// The x of a block of samples.
#[inline(always)]
fn places<S: Simd>(simd: S, line: usize, column: usize) -> Floats<S> {
    counting(simd, column as i32 as f32 + ACROSS[line % LINES])
}
