//! A crowd as a long exposure: every body adds its light, and the sum is compressed so that a dense core and the
//! faint tails around it both show.

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{Image, blur, pack};
use crate::color::Rgba;
use crate::list::{Light, Spark};

/// The shares of a spark's light that go to its own pixels, to the glow near it, and to the haze far around it.
const SHARES: [f32; 3] = [0.6, 0.5, 0.3];
/// How much wider the haze is than the glow, in cells of the glow's grid.
const HAZE_REACH: usize = 6;
/// The share of each channel's light that spills into the others, so that the brightest parts go white.
const SPILL: f32 = 0.012;

/// Summed light: red, green and blue in linear units, and then the plain amount.
#[derive(Debug, Default)]
pub(super) struct Exposure {
    sharp: Grid,
    glow: Grid,
}

/// Cells with a border of one all round, so that spreading over four needs no check.
#[derive(Debug, Default)]
struct Grid {
    cells: Vec<Vec4>,
    width: usize,
    /// Cells to a pixel.
    scale: f32,
}

impl Grid {
    fn clear(&mut self, image: &Image, scale: f32) {
        let [width, height] = [image.width, image.height].map(|side| (side as f32 * scale) as usize + 3);
        (self.width, self.scale) = (width, scale);
        self.cells.clear();
        self.cells.resize(width * height, Vec4::ZERO);
    }

    /// The cell before a coordinate in pixels, and how far the coordinate lies toward the next.
    #[inline]
    fn locate(&self, coordinate: f32) -> (usize, f32) {
        let place = coordinate * self.scale + 0.5;
        let cell = place as i32;
        (cell as usize, place - cell as f32)
    }

    #[inline]
    fn add(&mut self, at: Vec2, light: Vec4) {
        let ((column, right), (row, down)) = (self.locate(at.x), self.locate(at.y));
        for (row, light) in [(row, light * (1.0 - down)), (row + 1, light * down)] {
            let pair = &mut self.cells[row * self.width + column..][..2];
            pair[0] += light * (1.0 - right);
            pair[1] += light * right;
        }
    }

    fn row(&self, row: usize) -> &[Vec4] {
        &self.cells[row * self.width..][..self.width]
    }
}

impl Exposure {
    pub(super) fn paint(&mut self, light: &Light, on_dark: bool, depths: &[f32], image: &mut Image) {
        self.sharp.clear(image, 1.0);
        self.glow.clear(image, 1.0 / light.glow.max(2.0));
        let size = Vec2::new(image.width as f32, image.height as f32);
        for &Spark { at: spark, color, brightness } in &light.sparks {
            let at = spark.truncate();
            let hidden =
                || depths.get(at.y as usize * image.width + at.x as usize).is_some_and(|&solid| solid > spark.z);
            if at.cmpge(Vec2::ZERO).all() && at.cmplt(size).all() && !hidden() {
                let color = color.to_unit();
                let light = (color * color).extend(1.0) * (brightness * light.strength);
                self.sharp.add(at, light);
                self.glow.add(at, light);
            }
        }
        if on_dark {
            self.spread_glow();
            self.develop(image, shine);
        } else {
            self.glow.cells.fill(Vec4::ZERO);
            self.develop(image, stain);
        }
    }

    fn spread_glow(&mut self) {
        let Grid { cells, width, scale } = &mut self.glow;
        blur(cells, *width, 1);
        let mut haze = cells.clone();
        blur(&mut haze, *width, HAZE_REACH);
        let per_pixel = *scale * *scale;
        for (glow, haze) in cells.iter_mut().zip(haze) {
            *glow = ((*glow * SHARES[1] + haze * SHARES[2]) * per_pixel).max(Vec4::ZERO);
        }
    }

    fn develop(&self, image: &mut Image, tone: impl Fn(Vec3, Vec4) -> Vec3 + Sync) {
        let columns: Vec<_> = (0..image.width).map(|x| self.glow.locate(x as f32 + 0.5)).collect();
        image.pixels.par_chunks_mut(image.width).enumerate().for_each(|(y, pixels)| {
            let (row, down) = self.glow.locate(y as f32 + 0.5);
            let (above, below) = (self.glow.row(row), self.glow.row(row + 1));
            let glow: Vec<Vec4> = above.iter().zip(below).map(|(above, below)| above.lerp(*below, down)).collect();
            for ((pixel, sharp), &(column, right)) in pixels.iter_mut().zip(&self.sharp.row(y + 1)[1..]).zip(&columns) {
                let light = *sharp * SHARES[0] + glow[column].lerp(glow[column + 1], right);
                // Anything fainter changes no bit of a pixel.
                if light.w > 1e-5 {
                    *pixel = pack(tone(Rgba(*pixel).to_unit(), light));
                }
            }
        });
    }
}

/// Adds light by Reinhard's curve, L / (1 + L), with squares standing in for linear sRGB.
#[inline]
fn shine(behind: Vec3, light: Vec4) -> Vec3 {
    let light = light + Vec4::splat(SPILL * light.w);
    let behind = (behind * behind).extend(0.0);
    ((behind + light) / (Vec4::ONE + light)).truncate().map(f32::sqrt)
}

/// Covers with the sparks' mean colour.
#[inline]
fn stain(behind: Vec3, light: Vec4) -> Vec3 {
    let ink = 4.0 * light.w;
    behind.lerp((light / light.w).truncate().map(f32::sqrt), ink / (1.0 + ink))
}
