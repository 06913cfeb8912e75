//! The shapes of surfaces. In 2D every z is zero.

use std::sync::Arc;

use glam::DVec3;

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
