//! How a scene looks. Nothing here affects the motion.

use glam::DVec3;

use super::Formula;

/// Red, green and blue in sRGB, from 0 to 1.
pub type Color = [f64; 3];

/// A `color` key.
#[derive(Clone, Debug)]
pub enum Paint {
    Solid(Color),
    /// Three outputs: red, green and blue.
    Formula(Formula),
}

/// How much of a body's path is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Trail {
    #[default]
    None,
    Whole,
    /// In simulated time.
    Last(f64),
}

/// Which vectors are drawn on the bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arrows {
    pub velocity: bool,
    pub acceleration: bool,
    pub forces: bool,
}

/// The `[view]` table.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub min: Option<DVec3>,
    pub max: Option<DVec3>,
    pub y_down: bool,
    /// Simulated time per second of playback.
    pub speed: f64,
    /// Pixels.
    pub size: Option<[u32; 2]>,
    /// The point to keep in the middle. A body's name compiles to its position.
    pub follow: Option<Formula>,
    /// From that point to the camera.
    pub offset: Option<DVec3>,
    pub arrows: Arrows,
    /// Whether the grid, the scale and the clock are drawn.
    pub guides: bool,
    /// Labels, and the scalars or vectors that they show.
    pub readouts: Vec<(String, Formula)>,
    pub background: Option<Color>,
}
