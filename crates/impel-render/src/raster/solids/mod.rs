//! A z-buffer with four samples to a pixel. A band of rows at a time, it finds what is nearest at each sample, and only
//! then works out colours: once for each shape that shows in a pixel.

mod cover;
mod ground;
mod shade;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x8};
use glam::Vec2;
use rayon::prelude::*;

use super::Image;
use super::lanes::{Floats, LANES};
use crate::solids::{Piece, Solids};
pub(super) use ground::ShadowMap;
use shade::Block;

/// Rows to a band: few enough that its samples stay in cache.
const ROWS: usize = 8;
/// Each pixel's row is four lines of samples. These are their places across a pixel: a rotated grid.
const ACROSS: [f32; 4] = [0.375, 0.875, 0.125, 0.625];
const LINES: usize = ACROSS.len();

/// A sample's tag is 0 for nothing, or 1 + a piece's index, or this sign bit with a ground's index above `LIGHT_BITS` bits
/// of light. So a ground's many patches meet without a seam.
const GROUND: i32 = i32::MIN;
const LIGHT_BITS: u32 = 24;
const FULL_LIGHT: f32 = (1 << (LIGHT_BITS - 2)) as f32;

/// The samples of a few rows, line by line.
#[derive(Default)]
struct Band {
    width: usize,
    /// From line to line. It leaves room for a whole block at the last sample.
    stride: usize,
    /// Which of the picture's lines it holds.
    lines: std::ops::Range<usize>,
    nearness: Vec<f32>,
    tags: Vec<i32>,
}

/// Paints the solids over the image, and leaves each pixel's nearness in `depths`.
pub(super) fn paint(solids: &Solids, shadow: Option<&ShadowMap>, image: &mut Image, depths: &mut Vec<f32>) {
    let mut bins = vec![Vec::new(); image.height.div_ceil(ROWS)];
    for (index, piece) in solids.pieces.iter().enumerate() {
        let [top, bottom] = extent(piece).map(|y| y * (1.0 / ROWS as f32));
        let end = ((bottom + 1.0) as usize).min(bins.len());
        bins[(top as usize).min(end)..end].iter_mut().for_each(|bin| bin.push(index as u32));
    }
    let width = image.width;
    depths.clear();
    depths.resize(image.pixels.len(), 0.0);
    let bands = image.pixels.par_chunks_mut(ROWS * width).zip(depths.par_chunks_mut(ROWS * width)).zip(bins);
    let level = Level::new();
    bands.enumerate().filter(|(_, (_, bin))| !bin.is_empty()).for_each_init(
        Band::default,
        |band, (k, ((pixels, depths), bin))| {
            band.clear(width, k * ROWS, pixels.len() / width);
            dispatch!(level, simd => {
                for &index in &bin {
                    band.cover(simd, &solids.pieces[index as usize], index as i32 + 1, solids.focal);
                }
                band.shade(simd, solids, shadow, pixels);
            });
            for (depths, samples) in depths.chunks_mut(width).zip(band.nearness.chunks(LINES * band.stride)) {
                depths.copy_from_slice(&samples[..width]);
            }
        },
    );
}

/// The top and bottom of a piece.
fn extent(piece: &Piece) -> [f32; 2] {
    match *piece {
        Piece::Ball { centre, radius, .. } => [centre.y - radius, centre.y + radius],
        Piece::Rod { ends: [a, b], radii: [ra, rb], .. } => [(a.y - ra).min(b.y - rb), (a.y + ra).max(b.y + rb)],
        Piece::Face { corners: [a, b, c], .. } | Piece::Patch { corners: [a, b, c], .. } => {
            [a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y)]
        }
    }
}

impl Band {
    fn clear(&mut self, width: usize, top: usize, rows: usize) {
        (self.width, self.stride, self.lines) = (width, width + LANES, top * LINES..(top + rows) * LINES);
        self.nearness.clear();
        self.nearness.resize(self.lines.len() * self.stride, 0.0);
        self.tags.clear();
        self.tags.resize(self.lines.len() * self.stride, 0);
    }

    #[inline(always)]
    fn shade<S: Simd>(&self, simd: S, solids: &Solids, shadow: Option<&ShadowMap>, pixels: &mut [[u8; 4]]) {
        for (row, pixels) in pixels.chunks_mut(self.width).enumerate() {
            let y = (self.lines.start / LINES + row) as i32 as f32 + 0.5;
            for x in (0..self.width).step_by(LANES) {
                let first = Vec2::new(x as i32 as f32 + 0.5, y);
                let mut block =
                    Block { first, nearness: [Floats::splat(simd, 0.0); LINES], tags: [i32x8::splat(simd, 0); LINES] };
                for line in 0..LINES {
                    let start = (row * LINES + line) * self.stride + x;
                    block.nearness[line] = Floats::from_slice(simd, &self.nearness[start..start + LANES]);
                    block.tags[line] = i32x8::from_slice(simd, &self.tags[start..start + LANES]);
                }
                if (block.tags[0] | block.tags[1] | block.tags[2] | block.tags[3]).simd_eq(0).any_false() {
                    block.shade(simd, solids, shadow, &mut pixels[x..]);
                }
            }
        }
    }
}
