//! The shapes of colliders. Each is one file that implements [`Convex`], and one line in `with_convex!`.

mod ball;
mod capsule;
mod compound;
mod cuboid;
pub(crate) mod cylinder;
pub(crate) mod frame;
mod hull;
mod mass;
mod outline;
mod polygon;
mod polytope;
mod stored;

use ball::Ball;
use capsule::Capsule;
use compound::{Assembly, Compound};
use cuboid::Cuboid;
use cylinder::Cylinder;
use glam::{DQuat, DVec3};
pub use outline::Outline;
pub use polytope::Mesh;
use polytope::Polytope;
pub(crate) use stored::unit_box;
pub use stored::{Flaw, MOST_SIDES, Stored};

use crate::PrincipalAxes;
use crate::wedge::{Spot, Wedge};

/// A thin shape's size is at least this share of half its length.
const THINNEST: f64 = 0.1;

/// A collider's shape, about its centre of mass and in its own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A point is a ball of radius zero.
    Ball { radius: f64 },
    /// In a 2D scene it has no depth.
    Cuboid { half: DVec3 },
    /// Along y. Its length is that between the centres of its caps.
    Capsule { radius: f64, half_length: f64 },
    /// Along y, in 3D.
    Cylinder { radius: f64, half_length: f64 },
    /// A convex polygon or polyhedron.
    Polytope { mesh: &'static Mesh, scale: f64 },
    /// Several convex pieces.
    Compound { assembly: &'static Assembly, scale: f64 },
}

/// Evaluates an expression with a shape's own type in place of the enum.
macro_rules! with_convex {
    ($shape:expr, $convex:ident => $body:expr) => {
        with_convex!(@arms $shape, $convex, $body;
            Ball { radius }
            Cuboid { half }
            Capsule { radius, half_length }
            Cylinder { radius, half_length }
            Polytope { mesh, scale }
            Compound { assembly, scale }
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
/// A compound answers for all its pieces together.
trait Convex {
    fn bounding_radius(&self) -> f64;
    fn inner_radius(&self) -> f64;
    #[inline]
    fn rounding(&self) -> f64 {
        0.0
    }
    fn size(&self) -> f64;
    #[inline]
    fn is_round(&self) -> bool {
        false
    }
    fn outline(&self) -> Outline;
    fn volume(&self, dimensions: usize) -> f64;
    fn with_volume(&self, dimensions: usize, added: f64) -> Shape;
    fn moments(&self, dimensions: usize) -> DVec3;
    #[inline]
    fn principal_axes(&self) -> PrincipalAxes {
        PrincipalAxes::OWN
    }
    fn extent(&self, rotation: DQuat, direction: DVec3) -> f64;
    fn vertices(&self, dimensions: usize, rotation: DQuat, toward: DVec3, visit: impl FnMut(u64, DVec3));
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

    /// That of the largest ball about its centre that lies inside it.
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
        matches!(*self, Self::Ball { radius: 0.0 })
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

    /// The principal moments of inertia of the uniform solid, for each unit of mass. In 2D all three are the one about z.
    /// A compound's parts keep the masses that they were given.
    #[inline]
    pub fn uniform_moments(&self, dimensions: usize) -> DVec3 {
        with_convex!(*self, shape => shape.moments(dimensions))
    }

    /// The axes that those moments are about.
    #[inline]
    pub fn principal_axes(&self) -> PrincipalAxes {
        with_convex!(*self, shape => shape.principal_axes())
    }

    /// The same shape with every length multiplied.
    pub fn scaled(&self, by: f64) -> Self {
        match *self {
            Self::Ball { radius } => Self::Ball { radius: radius * by },
            Self::Cuboid { half } => Self::Cuboid { half: half * by },
            Self::Capsule { radius, half_length } => {
                Self::Capsule { radius: radius * by, half_length: half_length * by }
            }
            Self::Cylinder { radius, half_length } => {
                Self::Cylinder { radius: radius * by, half_length: half_length * by }
            }
            Self::Polytope { mesh, scale } => Self::Polytope { mesh, scale: scale * by },
            Self::Compound { assembly, scale } => Self::Compound { assembly, scale: scale * by },
        }
    }

    /// Half the sides of the box about its centre that holds it, in its own axes.
    pub fn half_bounds(&self) -> DVec3 {
        let upright = Placed { shape: *self, position: DVec3::ZERO, rotation: DQuat::IDENTITY };
        DVec3::from_array(DVec3::AXES.map(|axis| upright.extent(axis).max(upright.extent(-axis))))
    }

    /// Whether it has a curved side, over which a contact point moves as it turns.
    pub fn is_curved(&self) -> bool {
        match self {
            Self::Ball { .. } | Self::Capsule { .. } | Self::Cylinder { .. } => true,
            Self::Cuboid { .. } | Self::Polytope { .. } => false,
            Self::Compound { assembly, .. } => assembly.parts.iter().any(|part| part.shape.is_curved()),
        }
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
    /// A cylinder's are those that lead `toward` a unit vector.
    #[inline]
    pub fn vertices(&self, dimensions: usize, toward: DVec3, visit: impl FnMut(u64, DVec3)) {
        with_convex!(self.shape, shape => shape.vertices(dimensions, self.rotation, toward, visit));
    }

    /// Whether the line through a place along a unit vector passes through it. In 2D that line is along z.
    pub fn is_pierced(&self, dimensions: usize, place: DVec3, direction: DVec3) -> bool {
        let line = match dimensions {
            2 => Self { shape: Shape::POINT, position: place.with_z(0.0), rotation: DQuat::IDENTITY },
            _ => Self {
                shape: Shape::Capsule { radius: 0.0, half_length: 2.0 * self.shape.bounding_radius() },
                position: place + direction * direction.dot(self.position - place),
                rotation: DQuat::from_rotation_arc(DVec3::Y, direction),
            },
        };
        line.position.distance(self.position) <= self.shape.bounding_radius()
            && crate::apart(dimensions, &line, self).gap <= 0.0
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
