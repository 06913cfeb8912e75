//! A z-buffer with four samples to a pixel. A band of rows at a time, it finds what is nearest at each sample, and only
//! then works out colours: once for each shape that shows in a pixel.

mod cover;
mod shade;

use rayon::prelude::*;

use super::Image;
use crate::solids::{Piece, Solids};
pub(super) use shade::ShadowMap;

/// Rows to a band: few enough that its samples stay in cache.
const ROWS: usize = 8;
/// Each pixel's row is four lines of samples. These are their places across a pixel: a rotated grid.
const ACROSS: [f32; 4] = [0.375, 0.875, 0.125, 0.625];
const LINES: usize = ACROSS.len();

/// A sample's tag is 0 for nothing, or 1 + a piece's index, or this bit with a ground's index above `LIGHT_BITS` bits
/// of light. So a ground's many patches meet without a seam.
const GROUND: u32 = 1 << 31;
const LIGHT_BITS: u32 = 24;
const FULL_LIGHT: f32 = (1 << (LIGHT_BITS - 2)) as f32;

/// The samples of a few rows, line by line.
#[derive(Default)]
struct Band {
    width: usize,
    /// Which of the picture's lines it holds.
    lines: std::ops::Range<usize>,
    nearness: Vec<f32>,
    tags: Vec<u32>,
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
    let scratch = || (Band::default(), shade::Shader::new(solids, shadow));
    bands.enumerate().for_each_init(scratch, |(band, shader), (k, ((pixels, depths), bin))| {
        if bin.is_empty() {
            return;
        }
        band.clear(width, k * ROWS, pixels.len() / width);
        bin.iter().for_each(|&index| band.cover(&solids.pieces[index as usize], index + 1, solids.focal));
        for (row, (pixels, depths)) in pixels.chunks_mut(width).zip(depths.chunks_mut(width)).enumerate() {
            let samples = band.row(row);
            depths.copy_from_slice(samples.nearness[1]);
            shader.row(&samples, k * ROWS + row, pixels);
        }
    });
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

/// The four lines of samples of one row.
struct Samples<'a> {
    nearness: [&'a [f32]; LINES],
    tags: [&'a [u32]; LINES],
}

impl Band {
    fn clear(&mut self, width: usize, top: usize, rows: usize) {
        (self.width, self.lines) = (width, top * LINES..(top + rows) * LINES);
        self.nearness.clear();
        self.nearness.resize(self.lines.len() * width, 0.0);
        self.tags.clear();
        self.tags.resize(self.lines.len() * width, 0);
    }

    fn row(&self, row: usize) -> Samples<'_> {
        let line = |k: usize| (row * LINES + k) * self.width..(row * LINES + k + 1) * self.width;
        Samples {
            nearness: std::array::from_fn(|k| &self.nearness[line(k)]),
            tags: std::array::from_fn(|k| &self.tags[line(k)]),
        }
    }
}
