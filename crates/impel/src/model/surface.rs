//! The scenery that bodies collide with. In 2D every z is zero.

use std::sync::Arc;

use glam::DVec3;

use super::Paint;

/// One `[[surface]]`. Its material follows the params, so the state holds it.
#[derive(Clone, Debug)]
pub struct Surface {
    pub name: String,
    pub shape: SurfaceShape,
    pub color: Option<Paint>,
}

/// Where a surface is.
#[derive(Clone, Debug)]
pub enum SurfaceShape {
    /// A solid half-space. The unit normal points to the free side.
    Plane {
        point: DVec3,
        normal: DVec3,
    },
    /// The inside of a box. `open[axis]` says which of its low and high sides are left out.
    Walls {
        min: DVec3,
        max: DVec3,
        open: [[bool; 2]; 3],
    },
    /// A thin, two-sided polyline, in 2D.
    Line {
        points: Vec<DVec3>,
    },
    Terrain(Arc<Terrain>),
}

/// Ground given by its heights on an even grid, with +y up.
#[derive(Clone, Debug)]
pub struct Terrain {
    /// Along x and z.
    pub min: [f64; 2],
    pub max: [f64; 2],
    /// Along x and z; none along z in 2D.
    pub tiles: [usize; 2],
    /// At the tiles' corners, x varying fastest.
    pub heights: Vec<f64>,
}

/// What one side brings to a contact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Material {
    pub restitution: Option<f64>,
    pub friction: Option<f64>,
}

impl Material {
    /// The restitution and friction of a contact: the one that is given, or the smaller of two.
    pub fn against(self, other: Self) -> (f64, f64) {
        let smaller = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(f64::min);
        (
            smaller(self.restitution, other.restitution).unwrap_or(1.0),
            smaller(self.friction, other.friction).unwrap_or(0.0),
        )
    }
}
