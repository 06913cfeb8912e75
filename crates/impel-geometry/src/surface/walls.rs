//! The sides of a box. If it is closed, all that lies outside it is solid. If not, each side is a thin slab that ends
//! at the opening.

use glam::{DQuat, DVec3};

use crate::wedge::{Spot, Wedge};
use crate::{Placed, Shape};

/// How thick a slab is, as a share of the box's least width. It lies outside, so that the inside is as given.
const THICKNESS: f64 = 0.01;

/// One side, as a body finds it.
pub(crate) enum Side {
    /// The body is inside and clear of the side's rim, and so may take it for a half-space that its centre is `height`
    /// in front of.
    Flat {
        normal: DVec3,
        height: f64,
    },
    Slab(Placed),
}

pub(crate) struct Walls<'a> {
    dimensions: usize,
    corners: [&'a DVec3; 2],
    open: &'a [[bool; 2]; 3],
}

impl<'a> Walls<'a> {
    #[inline]
    pub fn new(dimensions: usize, min: &'a DVec3, max: &'a DVec3, open: &'a [[bool; 2]; 3]) -> Self {
        Self { dimensions, corners: [min, max], open }
    }

    /// Visits each side that is there, with its number.
    #[inline]
    pub fn sides(&self, body: &Placed, mut visit: impl FnMut(u64, Side)) {
        let mut heights = [body.position - *self.corners[0], *self.corners[1] - body.position];
        let mut is_flat = [true; 3];
        if *self.open != [[false; 2]; 3] {
            is_flat = self.flat_axes(body, heights);
        } else {
            // A body that is too wide however it turns has no way out of overlap, so the walls give it just the room.
            let half_widths = 0.5 * (*self.corners[1] - *self.corners[0]);
            let excess = (body.shape.inner_radius() - half_widths).max(DVec3::ZERO);
            heights = heights.map(|height| height + excess);
        }
        for (axis, end) in self.ends().filter(|&(axis, end)| !self.open[axis][end]) {
            let normal = inward(axis, end);
            let side = if is_flat[axis] {
                Side::Flat { normal, height: heights[end][axis] }
            } else {
                Side::Slab(self.slab(axis, end))
            };
            visit((2 * axis + end) as u64, side);
        }
    }

    /// Visits the wedge of each side that holds a spot, with the side's number.
    pub fn wedges(&self, spot: &Spot, visit: &mut impl FnMut(u64, Wedge)) {
        for (axis, end) in self.ends().filter(|&(axis, end)| !self.open[axis][end]) {
            let normal = inward(axis, end);
            let height = (spot.place - *self.corners[end]).dot(normal);
            let wedge = match spot.half_space(normal, height) {
                Some(_) if *self.open != [[false; 2]; 3] => self.slab(axis, end).wedge(self.dimensions, spot),
                wedge => wedge,
            };
            wedge.into_iter().for_each(|wedge| visit((2 * axis + end) as u64, wedge));
        }
    }

    /// Both ends of each axis.
    #[inline]
    fn ends(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..2 * self.dimensions).map(|side| (side / 2, side % 2))
    }

    fn thickness(&self) -> f64 {
        let widths = (*self.corners[1] - *self.corners[0]).to_array();
        THICKNESS * widths.into_iter().take(self.dimensions).fold(f64::INFINITY, f64::min)
    }

    /// For each axis, whether a body may take the sides across it for half-spaces.
    fn flat_axes(&self, body: &Placed, heights: [DVec3; 2]) -> [bool; 3] {
        let mut is_flat = [true; 3];
        for (axis, end) in self.ends() {
            let (height, extent) = (heights[end][axis], body.extent(-inward(axis, end)));
            if self.open[axis][end] {
                // A ball touches where its centre is, and a box with any corner.
                let overhangs = height < if body.shape.is_round() { 0.0 } else { extent };
                is_flat = std::array::from_fn(|other| is_flat[other] && (other == axis || !overhangs));
            } else if height < 0.0 && height < -0.5 * (self.thickness() + body.extent(inward(axis, end))) {
                // It has come at least halfway to lying against the outside.
                return [false; 3];
            }
        }
        is_flat
    }

    fn slab(&self, axis: usize, end: usize) -> Placed {
        let [low, high] = self.slab_corners(axis, end);
        let shape = Shape::Cuboid { half: 0.5 * (high - low) };
        Placed { shape, position: low.midpoint(high), rotation: DQuat::IDENTITY }
    }

    fn slab_corners(&self, axis: usize, end: usize) -> [DVec3; 2] {
        let ([mut low, mut high], thickness) = (self.corners.map(|corner| *corner), self.thickness());
        for other in 0..self.dimensions {
            low[other] -= if self.open[other][0] { 0.0 } else { thickness };
            high[other] += if self.open[other][1] { 0.0 } else { thickness };
        }
        *if end == 0 { &mut high[axis] } else { &mut low[axis] } = self.corners[end][axis];
        [low, high]
    }
}

/// The normal of the low (0) or high (1) side along an axis.
#[inline]
fn inward(axis: usize, end: usize) -> DVec3 {
    if end == 0 { DVec3::AXES[axis] } else { DVec3::ZERO - DVec3::AXES[axis] }
}

/// The corners of the slabs that a box with an opening is made of.
pub fn slabs(dimensions: usize, min: &DVec3, max: &DVec3, open: &[[bool; 2]; 3]) -> Vec<[DVec3; 2]> {
    let walls = Walls::new(dimensions, min, max, open);
    walls.ends().filter(|&(axis, end)| !open[axis][end]).map(|(axis, end)| walls.slab_corners(axis, end)).collect()
}
