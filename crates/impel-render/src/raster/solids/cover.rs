//! Which samples a shape covers, and how near it is at each.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{ACROSS, Band, FULL_LIGHT, GROUND, LIGHT_BITS, LINES};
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
    pub(super) fn cover(&mut self, piece: &Piece, tag: u32, focal: f32) {
        match *piece {
            Piece::Ball { centre, radius, .. } => self.dome(centre, radius, 1.0 / focal, tag),
            Piece::Rod { ends, radii, .. } => {
                let side = (ends[1] - ends[0]).xy().normalize_or(Vec2::X).perp().extend(0.0);
                let [[a, b], [c, d]] = [0, 1].map(|k| {
                    if radii[k] > CAPLESS {
                        self.dome(ends[k], radii[k], 0.0, tag);
                    }
                    let front = ends[k].with_z(ends[k].z * (1.0 + TUBE_FRONT * radii[k] / focal));
                    [front - side * radii[k], front + side * radii[k]]
                });
                self.triangle([a, b, c], tag, None);
                self.triangle([b, c, d], tag, None);
            }
            Piece::Face { corners, .. } => self.triangle(corners, tag, None),
            Piece::Patch { corners, ground, light } => {
                self.triangle(corners, GROUND | u32::from(ground) << LIGHT_BITS, Some(light));
            }
        }
    }

    /// This band's lines from one height down to another.
    #[inline]
    fn lines_between(&self, top: f32, bottom: f32) -> Range<usize> {
        let line = |y: f32| ((y * LINES as f32 + 0.5) as usize).clamp(self.lines.start, self.lines.end);
        line(top)..line(bottom)
    }

    /// A line's samples between two places, and the x of the first.
    #[inline]
    fn span(&mut self, line: usize, left: f32, right: f32) -> (f32, impl Iterator<Item = (&mut f32, &mut u32)>) {
        let across = ACROSS[line % LINES];
        let column = |x: f32| at_most(at_least(x + (1.0 - across), 0.0), self.width as f32) as i32 as usize;
        let (first, start) = (column(left), (line - self.lines.start) * self.width);
        let span = start + first..start + column(right).max(first);
        (first as i32 as f32 + across, self.nearness[span.clone()].iter_mut().zip(&mut self.tags[span]))
    }

    /// A disc that bulges toward the viewer, by `bulge` of its distance for each pixel of height.
    fn dome(&mut self, centre: Vec3, radius: f32, bulge: f32, tag: u32) {
        for line in self.lines_between(centre.y - radius, centre.y + radius) {
            let dy = height_of(line) - centre.y;
            let half_squared = at_least(radius * radius - dy * dy, 0.0);
            let (first, samples) = self.span(line, centre.x - half_squared.sqrt(), centre.x + half_squared.sqrt());
            for (k, sample) in samples.enumerate() {
                let dx = first - centre.x + k as i32 as f32;
                let height = at_least(half_squared - dx * dx, 0.0).sqrt();
                keep_nearer(sample, centre.z / at_least(1.0 - bulge * height, 0.01), tag);
            }
        }
    }

    /// Two triangles that share an edge work it out alike, from its upper end, and so leave no gap.
    fn triangle(&mut self, corners: [Vec3; 3], tag: u32, light: Option<[f32; 3]>) {
        let origin = corners[0];
        let slope = gradient(corners, corners.map(|corner| corner.z));
        if !slope.is_finite() {
            return;
        }
        let (light, light_slope) = light.map_or((0.0, Vec2::ZERO), |light| (light[0], gradient(corners, light)));
        let light_step = (light_slope.x * FULL_LIGHT) as i32 as u32;
        let mut sorted = corners;
        sorted.sort_unstable_by(|a, b| a.y.total_cmp(&b.y));
        let [top, middle, bottom] = sorted;
        let run = |from: Vec3, to: Vec3| (to.x - from.x) / (to.y - from.y);
        let long_run = run(top, bottom);
        for (from, to) in [(top, middle), (middle, bottom)] {
            let short_run = run(from, to);
            for line in self.lines_between(from.y, to.y) {
                let y = height_of(line);
                let (a, b) = (top.x + (y - top.y) * long_run, from.x + (y - from.y) * short_run);
                let (first, samples) = self.span(line, at_most(a, b), at_least(a, b));
                let offset = Vec2::new(first - origin.x, y - origin.y);
                let near = origin.z + slope.dot(offset);
                let mut tag = tag | (at_most(at_least(light + light_slope.dot(offset), 0.0), 2.0) * FULL_LIGHT) as u32;
                for (k, sample) in samples.enumerate() {
                    keep_nearer(sample, near + slope.x * k as i32 as f32, tag);
                    tag = tag.wrapping_add(light_step);
                }
            }
        }
    }
}

#[inline]
fn height_of(line: usize) -> f32 {
    (line as i32 as f32 + 0.5) / LINES as f32
}

/// Written with a mask, and no branch, so that it vectorises.
#[inline]
fn keep_nearer((nearest, owner): (&mut f32, &mut u32), nearness: f32, tag: u32) {
    let wins = u32::from(nearness > *nearest).wrapping_neg();
    *owner ^= (*owner ^ tag) & wins;
    *nearest = at_least(nearness, *nearest);
}
