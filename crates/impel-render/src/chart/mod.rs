//! Charts: one description gives both SVG and pixels.

mod axis;
mod heat;
mod layout;
mod svg;
mod thin;

use crate::list::DrawList;
use crate::raster::{Canvas, Image};

/// Pixels to a unit of the SVG, in an image.
const IMAGE_SCALE: f64 = 1.5;

/// One or more panels, stacked over a shared x axis.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub title: String,
    pub x_label: String,
    pub panels: Vec<Panel>,
}

/// One pair of axes. They fit whatever it holds.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    pub y_label: String,
    pub series: Vec<Series>,
    pub heat_map: Option<HeatMap>,
    /// A third as tall as the others, as suits residuals.
    pub short: bool,
}

/// Points that belong together.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// Its name in the legend; left out of it if empty.
    pub label: String,
    /// In the order in which they are joined. One that is not finite leaves a gap.
    pub points: Vec<[f64; 2]>,
    pub mark: Mark,
    /// A place in the palette, so that two series can share a colour. The default is its place in the panel.
    pub color: Option<usize>,
}

/// How a series is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    Line,
    Dashed,
    Points,
    /// A line, with its points marked while there are few.
    LineAndPoints,
}

/// A value over a grid, shown as colour.
#[derive(Clone, Debug, Default)]
pub struct HeatMap {
    /// Beside the colour bar.
    pub label: String,
    /// The middles of the columns, in any order and at any spacing.
    pub xs: Vec<f64>,
    pub ys: Vec<f64>,
    /// That at `xs[i]`, `ys[j]` is `values[j * xs.len() + i]`. One that is not finite is left blank.
    pub values: Vec<f64>,
}

impl Series {
    pub fn new(label: impl Into<String>, mark: Mark, points: Vec<[f64; 2]>) -> Self {
        Self { label: label.into(), points, mark, color: None }
    }
}

impl Chart {
    /// The chart as an SVG document, whose words are real text.
    pub fn svg(&self) -> String {
        svg::write(&self.draw(1.0), &self.title)
    }

    /// The chart as pixels.
    pub fn image(&self) -> Image {
        let mut image = Image::default();
        Canvas::default().paint(&self.draw(IMAGE_SCALE), &mut image);
        image
    }

    fn draw(&self, scale: f64) -> DrawList {
        layout::draw(self, scale)
    }
}
