//! The part of a draw list that has depth. A point here is a pixel's x and y, and its nearness: the distance of the
//! camera's target over its own. Nearness is linear across a flat face. A direction has x to the right, y down and z
//! toward the viewer.

use glam::{Vec2, Vec3};

use crate::color::Rgba;
use crate::list::DrawList;

/// Shapes that hide one another, in any order.
#[derive(Clone, Debug)]
pub struct Solids {
    pub pieces: Vec<Piece>,
    pub grounds: Vec<Ground>,
    pub shadow: Option<Shadow>,
    pub lamp: Lamp,
    /// The focal length, in pixels.
    pub focal: f32,
}

/// One shape. Radii are in pixels.
#[derive(Clone, Copy, Debug)]
pub enum Piece {
    /// `quarters` holds the normals of two planes that cut it like a beach ball, to show its turning.
    Ball { centre: Vec3, radius: f32, color: Rgba, quarters: Option<[Vec3; 2]> },
    /// A tube with round ends, or a flat line if it is not `lit`.
    Rod { ends: [Vec3; 2], radii: [f32; 2], color: Rgba, lit: bool },
    /// Its colours are already lit.
    Face { corners: [Vec3; 3], colors: [Rgba; 3] },
    /// A part of one of the grounds, with the light at each corner.
    Patch { corners: [Vec3; 3], ground: u8, light: [f32; 3] },
}

/// A chequered surface that shadows fall on.
#[derive(Clone, Copy, Debug)]
pub struct Ground {
    pub color: Rgba,
    /// A point's two coordinates, in tiles.
    pub tiles: [Gauge; 2],
    /// It fades from whole at this place to nothing at `reach` from there, in tiles.
    pub middle: Vec2,
    pub reach: f32,
    pub shadowed: bool,
}

/// The bodies as the sky sees them.
#[derive(Clone, Debug)]
pub struct Shadow {
    /// White on black.
    pub map: DrawList,
    /// The pixel of the map that lies over a point.
    pub place: [Gauge; 2],
}

/// A linear function of position in the world, in terms of a pixel and its distance (1 over its nearness).
#[derive(Clone, Copy, Debug)]
pub struct Gauge {
    /// Its change for a unit of distance is this, dotted with (x, y, 1).
    pub along_ray: Vec3,
    pub at_eye: f32,
}

/// The light: a sky, and a sun over the viewer's left shoulder.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    pub sky: Vec3,
    pub sun: Vec3,
    /// The normal that mirrors the sun into the eye.
    pub glint: Vec3,
}

impl Lamp {
    /// How bright a matt surface is: about 1 when it faces the sky.
    #[inline]
    pub(crate) fn brightness(&self, normal: Vec3) -> f32 {
        let facing = normal.dot(self.sun);
        0.66 + 0.07 * normal.dot(self.sky) + 0.06 * facing + 0.17 * (facing + facing.abs())
    }
}
