//! The shapes of colliders. Each is one file that implements [`Convex`], and one line in `with_convex!`.

mod ball;
mod cuboid;
pub(crate) mod frame;

use ball::Ball;
use cuboid::Cuboid;
use glam::{DQuat, DVec3};

use crate::wedge::{Spot, Wedge};

/// A collider's shape, about its centre and in its own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A point is a ball of radius zero.
    Ball { radius: f64 },
    /// In a 2D scene it has no depth.
    Cuboid { half: DVec3 },
}

/// A shape as it is drawn, in its own axes. Shapes that look alike share a variant, so a painter needs only these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outline {
    Sphere { radius: f64 },
    Box { half: DVec3 },
}

/// Evaluates an expression with a shape's own type in place of the enum.
macro_rules! with_convex {
    ($shape:expr, $convex:ident => $body:expr) => {
        with_convex!(@arms $shape, $convex, $body;
            Ball { radius }
            Cuboid { half }
        )
    };
    (@arms $shape:expr, $convex:ident, $body:expr; $($name:ident { $($field:ident),* })*) => {
        match $shape {
            $(Shape::$name { $($field),* } => {
                let $convex = $name { $($field),* };
                $body
            })*
        }
    };
}

/// What a shape has to provide. The methods of the same names on [`Shape`] and [`Placed`] say what each means.
trait Convex {
    fn bounding_radius(&self) -> f64;
    fn inner_radius(&self) -> f64;
    fn rounding(&self) -> f64;
    fn size(&self) -> f64;
    fn is_round(&self) -> bool;
    fn outline(&self) -> Outline;
    fn volume(&self, dimensions: usize) -> f64;
    fn with_volume(&self, dimensions: usize, added: f64) -> Shape;
    fn moments(&self, dimensions: usize, inertia_factor: f64) -> DVec3;
    fn extent(&self, rotation: DQuat, direction: DVec3) -> f64;
    fn vertices(&self, dimensions: usize, rotation: DQuat, visit: impl FnMut(u64, DVec3));
    /// The spot and the result are in the shape's own axes.
    fn wedge(&self, dimensions: usize, spot: &Spot) -> Option<Wedge>;
}

impl Shape {
    pub const POINT: Self = Self::Ball { radius: 0.0 };

    /// How far it reaches from its centre.
    #[inline]
    pub fn bounding_radius(&self) -> f64 {
        with_convex!(*self, shape => shape.bounding_radius())
    }

    /// That of the largest ball inside it.
    #[inline]
    pub fn inner_radius(&self) -> f64 {
        with_convex!(*self, shape => shape.inner_radius())
    }

    /// The radius of its corners: a shape is the hull of its vertices, grown by this much.
    #[inline]
    pub fn rounding(&self) -> f64 {
        with_convex!(*self, shape => shape.rounding())
    }

    /// The length that tolerances are measured against: the inner radius, or more for a thin plate or stick.
    #[inline]
    pub fn size(&self) -> f64 {
        with_convex!(*self, shape => shape.size())
    }

    /// Whether turning leaves its outline as it is. The normal of any contact then passes through its centre.
    #[inline]
    pub fn is_round(&self) -> bool {
        with_convex!(*self, shape => shape.is_round())
    }

    #[inline]
    pub fn is_point(&self) -> bool {
        *self == Self::POINT
    }

    /// How fast its outline can move for each unit of angular speed.
    #[inline]
    pub fn turning_radius(&self) -> f64 {
        if self.is_round() { 0.0 } else { self.bounding_radius() }
    }

    #[inline]
    pub fn outline(&self) -> Outline {
        with_convex!(*self, shape => shape.outline())
    }

    /// An area in 2D.
    pub fn volume(&self, dimensions: usize) -> f64 {
        with_convex!(*self, shape => shape.volume(dimensions))
    }

    /// A shape of the same proportions, with this much more volume.
    pub fn with_volume(&self, dimensions: usize, added: f64) -> Self {
        with_convex!(*self, shape => shape.with_volume(dimensions, added))
    }

    /// Its principal moments of inertia for each unit of mass. In 2D all three are the one about z.
    ///
    /// They are those of the uniform solid, but a ball's are `inertia_factor` · r².
    #[inline]
    pub fn moments(&self, dimensions: usize, inertia_factor: f64) -> DVec3 {
        with_convex!(*self, shape => shape.moments(dimensions, inertia_factor))
    }
}

/// A shape in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    pub shape: Shape,
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Placed {
    /// A ball of this radius in place of a point; any other shape as it is.
    #[inline]
    pub fn with_skin(&self, radius: f64) -> Self {
        if self.shape.is_point() { Self { shape: Shape::Ball { radius }, ..*self } } else { *self }
    }

    /// The smallest ball about its centre that holds it however it turns.
    #[inline]
    pub fn bounding_ball(&self) -> Self {
        let shape = Shape::Ball { radius: self.shape.bounding_radius() };
        Self { shape, position: self.position, rotation: DQuat::IDENTITY }
    }

    /// Its support function: how far it reaches from its centre along a unit vector.
    #[inline]
    pub fn extent(&self, direction: DVec3) -> f64 {
        with_convex!(self.shape, shape => shape.extent(self.rotation, direction))
    }

    /// Visits each vertex's number, and its offset from the centre in world axes. See [`Shape::rounding`].
    #[inline]
    pub fn vertices(&self, dimensions: usize, visit: impl FnMut(u64, DVec3)) {
        with_convex!(self.shape, shape => shape.vertices(dimensions, self.rotation, visit));
    }

    /// Its faces around a spot, unless the spot lies outside it.
    pub(crate) fn wedge(&self, dimensions: usize, spot: &Spot) -> Option<Wedge> {
        let local = |place: DVec3| self.rotation.conjugate() * (place - self.position);
        let spot = Spot { place: local(spot.place), viewpoint: local(spot.viewpoint), ..*spot };
        let wedge = with_convex!(self.shape, shape => shape.wedge(dimensions, &spot))?;
        Some(wedge.moved(self.position, self.rotation))
    }
}

/// The length whose square (in 2D) or cube (in 3D) is given.
fn root(dimensions: usize, volume: f64) -> f64 {
    if dimensions == 2 { volume.sqrt() } else { libm::cbrt(volume) }
}
