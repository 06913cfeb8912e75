//! The colour of the ground: its tiles, its shadows and its fading into the distance.

use fearless_simd::prelude::*;
use glam::Vec2;

use crate::raster::lanes::{Floats, LANES, saturate};
use crate::raster::{Image, blur};
use crate::solids::{Gauge, Ground};

/// How much lighter and darker than their mean a ground's tiles are. Both are a little darker than its colour, so
/// that they show on the brightest too.
const CHEQUER: f32 = 0.03;
/// The share of the light that a full shadow takes.
const SHADOW: f32 = 0.3;

/// Eight points of a ground, along one row of pixels.
pub(super) struct Spots<S: Simd> {
    pub x: Floats<S>,
    pub y: f32,
    /// One over their nearness.
    pub distance: Floats<S>,
    /// How their nearness changes with x and with y.
    pub slope: [Floats<S>; 2],
}

impl<S: Simd> Spots<S> {
    /// A gauge's change from the eye to here.
    #[inline(always)]
    fn read(&self, gauge: &Gauge) -> Floats<S> {
        (self.x * gauge.along_ray.x + (gauge.along_ray.y * self.y + gauge.along_ray.z)) * self.distance
    }

    /// A coordinate in tiles; the integral over a pixel of a wave that is ±½ on alternate tiles; and the pixel's width.
    #[inline(always)]
    fn wave(&self, gauge: &Gauge) -> [Floats<S>; 3] {
        let from_eye = self.read(gauge);
        let change =
            (self.slope[0] * from_eye - gauge.along_ray.x).abs() + (self.slope[1] * from_eye - gauge.along_ray.y).abs();
        let (at, width) = (from_eye + gauge.at_eye, change * self.distance + 1e-3);
        let (after, before) = (at * 0.5 + width * 0.25, at * 0.5 - width * 0.25);
        [at, (after - after.round_ties_even()).abs() - (before - before.round_ties_even()).abs(), width]
    }

    /// The ground's brightness, and how much of it has not faded. The tiles are averaged over each pixel, so far ones blur
    /// and do not flicker.
    #[inline(always)]
    pub fn chequer(&self, ground: &Ground) -> [Floats<S>; 2] {
        let ([u, u_wave, u_width], [v, v_wave, v_width]) = (self.wave(&ground.tiles[0]), self.wave(&ground.tiles[1]));
        let (u, v) = (u - ground.middle.x, v - ground.middle.y);
        let within = saturate((u * u + v * v) * (-1.0 / (ground.reach * ground.reach)) + 1.0);
        [u_wave * v_wave * (4.0 * CHEQUER) / (u_width * v_width) + (1.0 - 2.0 * CHEQUER), within * within]
    }
}

/// How much sky is hidden, over a patch of the ground.
pub(crate) struct ShadowMap {
    cells: Vec<f32>,
    width: usize,
    /// The last place that has cells on all sides.
    limit: Vec2,
    place: [Gauge; 2],
}

impl ShadowMap {
    pub(crate) fn new(map: &Image, place: [Gauge; 2]) -> Self {
        let mut cells: Vec<f32> = map.pixels.iter().map(|pixel| f32::from(pixel[0]) * (SHADOW / 255.0)).collect();
        blur(&mut cells, map.width, 1);
        Self { cells, width: map.width, limit: Vec2::new(map.width as f32, map.height as f32) - 1.0, place }
    }

    /// The share of the light that gets through.
    #[inline(always)]
    pub(super) fn light<S: Simd>(&self, simd: S, spots: &Spots<S>) -> Floats<S> {
        let [across, down] = &self.place;
        let (x, y) = (spots.read(across) + (across.at_eye - 0.5), spots.read(down) + (down.at_eye - 0.5));
        let mut light = [1.0; LANES];
        let mut under =
            (x.simd_ge(0.0) & x.simd_lt(self.limit.x) & y.simd_ge(0.0) & y.simd_lt(self.limit.y)).to_bitmask();
        while under != 0 {
            let lane = under.trailing_zeros() as usize;
            light[lane] -= self.sample(Vec2::new(x[lane], y[lane]));
            under &= under - 1;
        }
        Floats::load_array(simd, light)
    }

    #[inline(always)]
    fn sample(&self, at: Vec2) -> f32 {
        let cell = at.as_ivec2();
        let (share, first) = (at - cell.as_vec2(), cell.y as usize * self.width + cell.x as usize);
        let along = |first: usize| self.cells[first] + (self.cells[first + 1] - self.cells[first]) * share.x;
        along(first) + (along(first + self.width) - along(first)) * share.y
    }
}
