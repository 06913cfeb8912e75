//! The draw list: what a picture shows, back to front, in pixels from its top left corner.

use glam::{DVec2, Vec2, Vec3};
use vello_cpu::kurbo::{BezPath, Point, Shape};

use crate::color::Rgba;
use crate::solids::Solids;

/// How far a flattened curve may stray, in pixels.
const FLATNESS: f64 = 0.05;

/// One picture, ready to be painted. It holds nothing of the simulation.
#[derive(Clone, Debug)]
pub struct DrawList {
    pub size: [u32; 2],
    pub background: Rgba,
    pub items: Vec<Item>,
}

/// One thing to paint.
#[derive(Clone, Debug)]
pub enum Item {
    Fill(BezPath, Rgba),
    Stroke(BezPath, Pen),
    Text(Text),
    Discs(Vec<Disc>),
    Light(Light),
    Solids(Solids),
}

/// How a line is drawn. Its ends and joins are round.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    pub color: Rgba,
    pub width: f64,
    pub dashed: bool,
}

impl Pen {
    pub fn new(color: Rgba, width: f64) -> Self {
        Self { color, width, dashed: false }
    }

    /// The lengths of a dash and of a gap.
    pub(crate) fn dashes(&self) -> [f64; 2] {
        [3.0 * self.width, 3.0 * self.width]
    }
}

/// One line of text.
#[derive(Clone, Debug)]
pub struct Text {
    pub words: String,
    /// Level with the middle of a capital letter.
    pub at: DVec2,
    /// The height of an em.
    pub size: f64,
    pub color: Rgba,
    pub align: Align,
    /// Whether it reads from bottom to top.
    pub upright: bool,
    /// An outline that keeps it legible over other things.
    pub halo: Option<Rgba>,
}

impl Text {
    pub fn new(words: impl Into<String>, at: DVec2, size: f64, color: Rgba, align: Align) -> Self {
        Self { words: words.into(), at, size, color, align, upright: false, halo: None }
    }
}

/// Which part of a text lies at its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Start,
    Middle,
    End,
}

/// A round body, or the glow about one.
#[derive(Clone, Copy, Debug)]
pub struct Disc {
    pub centre: Vec2,
    pub radius: f32,
    pub color: Rgba,
    pub finish: Finish,
}

/// How a disc is coloured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Flat,
    /// Softly lit from the top left, with a darker rim.
    Ball,
    /// Fading to nothing at its edge.
    Glow,
}

/// A crowd of bodies smaller than a pixel. They add up: as light on a dark picture, and as ink on a light one.
#[derive(Clone, Debug)]
pub struct Light {
    pub sparks: Vec<Spark>,
    /// What a spark of brightness 1 adds. A pixel that holds 1 is half way to white.
    pub strength: f32,
    /// The width of the glow, in pixels.
    pub glow: f32,
}

/// One body of a crowd.
#[derive(Clone, Copy, Debug)]
pub struct Spark {
    /// Its pixel and its nearness, so that solids can hide it.
    pub at: Vec3,
    pub color: Rgba,
    pub brightness: f32,
}

impl DrawList {
    pub fn new(size: [u32; 2], background: Rgba) -> Self {
        Self { size, background, items: Vec::new() }
    }

    pub fn fill(&mut self, shape: impl Shape, color: Rgba) {
        let path = shape.into_path(FLATNESS);
        if !path.elements().is_empty() {
            self.items.push(Item::Fill(path, color));
        }
    }

    pub fn stroke(&mut self, shape: impl Shape, pen: Pen) {
        let path = shape.into_path(FLATNESS);
        if !path.elements().is_empty() {
            self.items.push(Item::Stroke(path, pen));
        }
    }

    pub fn discs(&mut self, discs: Vec<Disc>) {
        if !discs.is_empty() {
            self.items.push(Item::Discs(discs));
        }
    }

    pub fn text(&mut self, text: Text) {
        if !text.words.is_empty() {
            self.items.push(Item::Text(text));
        }
    }
}

pub(crate) fn point(at: DVec2) -> Point {
    Point::new(at.x, at.y)
}

/// Adds an open line through the points to a path.
pub(crate) fn add_line(path: &mut BezPath, points: impl IntoIterator<Item = DVec2>) {
    for (k, at) in points.into_iter().enumerate() {
        if k == 0 { path.move_to(point(at)) } else { path.line_to(point(at)) }
    }
}

/// Adds a closed outline to a path.
pub(crate) fn add_polygon(path: &mut BezPath, corners: impl IntoIterator<Item = DVec2>) {
    let before = path.elements().len();
    add_line(path, corners);
    if path.elements().len() > before {
        path.close_path();
    }
}

pub(crate) fn line(points: impl IntoIterator<Item = DVec2>) -> BezPath {
    let mut path = BezPath::new();
    add_line(&mut path, points);
    path
}
