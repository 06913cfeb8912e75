//! A draw list becomes anti-aliased pixels.

mod discs;
mod lanes;
mod light;
mod solids;

use glam::Vec3;
use vello_cpu::color::AlphaColor;
use vello_cpu::kurbo::{BezPath, Stroke};
use vello_cpu::{PixmapMut, RasterizerSettings, RenderContext, Resources, TargetInit};

use crate::color::Rgba;
use crate::font;
use crate::list::{DrawList, Item, Pen, Text};

/// Opaque pixels, row by row from the top.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    /// Red, green, blue and 255.
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    /// RGBA, a byte for each.
    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }
}

/// Paints draw lists. Keep one from frame to frame: it holds the working memory.
#[derive(Debug)]
pub struct Canvas {
    paths: RenderContext,
    resources: Resources,
    /// Whether `paths` holds anything that is not in the image yet.
    pending: bool,
    exposure: light::Exposure,
    /// Each pixel's nearness; empty until solids are painted.
    depths: Vec<f32>,
    /// Paints the maps of shadows.
    understudy: Option<Box<Canvas>>,
}

impl Default for Canvas {
    fn default() -> Self {
        Self {
            paths: RenderContext::new(1, 1),
            resources: Resources::new(),
            pending: false,
            exposure: Default::default(),
            depths: Vec::new(),
            understudy: None,
        }
    }
}

impl Canvas {
    /// Replaces the image with the list's picture, at the list's size.
    pub fn paint(&mut self, list: &DrawList, image: &mut Image) {
        let [width, height] = list.size.map(|side| side.clamp(1, u16::MAX.into()) as u16);
        (image.width, image.height) = (width.into(), height.into());
        image.pixels.clear();
        image.pixels.resize(image.width * image.height, list.background.with_opacity(1.0).0);
        self.paths.reset_and_resize(width, height);
        self.depths.clear();
        for item in &list.items {
            match item {
                Item::Fill(path, color) => self.fill(path, *color),
                Item::Stroke(path, pen) => self.stroke(path, pen),
                Item::Text(text) => self.text(text),
                Item::Discs(discs) => {
                    self.flush(image);
                    discs::paint(discs, image);
                }
                Item::Light(light) => {
                    self.flush(image);
                    self.exposure.paint(light, list.background.is_dark(), &self.depths, image);
                }
                Item::Solids(solids) => {
                    self.flush(image);
                    let shadow = solids.shadow.as_ref().map(|shadow| {
                        let mut map = Image::default();
                        self.understudy.get_or_insert_default().paint(&shadow.map, &mut map);
                        solids::ShadowMap::new(&map, shadow.place)
                    });
                    solids::paint(solids, shadow.as_ref(), image, &mut self.depths);
                }
            }
        }
        self.flush(image);
    }

    fn dip(&mut self, Rgba([r, g, b, a]): Rgba) {
        self.paths.set_paint(AlphaColor::from_rgba8(r, g, b, a));
        self.pending = true;
    }

    fn fill(&mut self, path: &BezPath, color: Rgba) {
        self.dip(color);
        self.paths.fill_path(path);
    }

    fn stroke(&mut self, path: &BezPath, pen: &Pen) {
        self.dip(pen.color);
        let stroke = Stroke::new(pen.width);
        self.paths.set_stroke(if pen.dashed { stroke.with_dashes(0.0, pen.dashes()) } else { stroke });
        self.paths.stroke_path(path);
    }

    fn text(&mut self, text: &Text) {
        let outline = font::outline(text);
        if let Some(halo) = text.halo {
            self.stroke(&outline, &Pen::new(halo, 0.24 * text.size));
        }
        self.fill(&outline, text.color);
    }

    /// Lays the paths so far over the image.
    fn flush(&mut self, image: &mut Image) {
        if std::mem::take(&mut self.pending) {
            let target = PixmapMut::new(self.paths.width(), self.paths.height(), image.pixels.as_flattened_mut());
            let settings = RasterizerSettings { target_init: TargetInit::SrcOver, ..Default::default() };
            self.paths.flush();
            self.paths.render_with(target.expect("the image has the list's size"), &mut self.resources, settings);
            self.paths.reset();
        }
    }
}

/// A colour from 0 to 1 as a pixel. Adding 2²³ leaves a rounded integer in a float's low bits, which is much faster
/// than a checked conversion.
#[inline]
fn pack(color: Vec3) -> [u8; 4] {
    let byte = |channel: f32| (at_most(at_least(channel, 0.0), 1.0) * 255.0 + 8_388_608.0).to_bits() & 255;
    (byte(color.x) | byte(color.y) << 8 | byte(color.z) << 16 | 255 << 24).to_le_bytes()
}

/// `max` without its care for NaN, so that it is one instruction. NaN gives the bound.
#[inline]
fn at_least(value: f32, bound: f32) -> f32 {
    if value > bound { value } else { bound }
}

#[inline]
fn at_most(value: f32, bound: f32) -> f32 {
    if value < bound { value } else { bound }
}

/// Clamps to between 0 and 1.
#[inline]
fn saturate(value: f32) -> f32 {
    at_most(at_least(value, 0.0), 1.0)
}

/// Blurs `cells` along its rows and its columns. Three passes of a box are close to a Gaussian whose deviation is
/// √(reach² + reach).
fn blur<T>(cells: &mut [T], width: usize, reach: usize)
where
    T: Copy + Default + std::ops::AddAssign + std::ops::SubAssign + std::ops::Mul<f32, Output = T>,
{
    let share = 1.0 / (2 * reach + 1) as f32;
    let (mut across, mut sums) = (cells.to_vec(), vec![T::default(); width]);
    for _ in 0..3 {
        for (from, to) in cells.chunks(width).zip(across.chunks_mut(width)) {
            let mut sum = T::default();
            from.iter().take(reach).for_each(|&cell| sum += cell);
            for (k, to) in to.iter_mut().enumerate() {
                sum += from.get(k + reach).copied().unwrap_or_default();
                *to = sum * share;
                sum -= from.get(k.wrapping_sub(reach)).copied().unwrap_or_default();
            }
        }
        let row = |k: usize| across.chunks(width).nth(k).unwrap_or_default();
        sums.fill(T::default());
        (0..reach).for_each(|k| sums.iter_mut().zip(row(k)).for_each(|(sum, &cell)| *sum += cell));
        for (k, to) in cells.chunks_mut(width).enumerate() {
            sums.iter_mut().zip(row(k + reach)).for_each(|(sum, &cell)| *sum += cell);
            to.iter_mut().zip(&sums).for_each(|(to, &sum)| *to = sum * share);
            sums.iter_mut()
                .zip(k.checked_sub(reach).map(row).unwrap_or_default())
                .for_each(|(sum, &cell)| *sum -= cell);
        }
    }
}
