//! Joints. Each kind is one file, which turns its bodies' poses into rows. No solver knows a joint's kind.
//!
//! A row is one scalar constraint C(x) = 0 or C(x) ≥ 0, with its Jacobian J, so that Ċ = J·v. A solver keeps it with
//! impulses Jᵀ·λ. A joint emits the same rows in the same order at any poses, so a solver may ask again at the poses
//! that it predicts.

mod distance;
mod point;
mod pulley;

use distance::Distance;
use glam::{DQuat, DVec3};
use point::Point;
use pulley::Pulley;

use crate::model::{self, Link, LinkKind, Model};

/// A jerk breaks a joint if it takes more energy than a cord would which breaks at this strain, as a steel cable does.
pub const BREAKING_STRAIN: f64 = 0.01;

/// Where a body is.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    /// The pose for an end that has no body.
    pub const WORLD: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY };
}

/// One body's part of J.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jacobian {
    /// Multiplies the velocity.
    pub linear: DVec3,
    /// Multiplies the spin.
    pub angular: DVec3,
    /// From the body's centre to where the row acts, in world axes.
    pub arm: DVec3,
}

/// What a row asks of C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// C = 0, with λ of either sign.
    Equal,
    /// C ≥ 0, with λ ≥ 0, and λ = 0 while C > 0. It is met without rebound.
    AtLeast,
}

/// One scalar constraint at some poses.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// C
    pub error: f64,
    /// One for each pose.
    pub jacobians: &'a [Jacobian],
    pub bound: Bound,
    /// −C for each unit of force; zero if it is rigid.
    pub compliance: f64,
    /// The length that C is measured against.
    pub length: f64,
    /// The radius that its ends swing on, which sets how fast J turns. It is infinite if J's linear part never does.
    pub radius: f64,
}

/// A link that is rigid.
#[derive(Clone, Copy, Debug)]
pub enum Joint {
    Distance(Distance),
    Point(Point),
    Pulley(Pulley),
}

impl Joint {
    /// None for a spring, which is a force, and for a link that runs straight from a body to itself. A joint that has no
    /// length of its own is measured against `least_length`.
    #[inline]
    pub fn of(model: &Model, link: &Link, least_length: f64) -> Option<Self> {
        let bound = match link.kind {
            LinkKind::Spring { .. } => return None,
            LinkKind::String => Bound::AtLeast,
            LinkKind::Rod | LinkKind::Pin => Bound::Equal,
        };
        let anchors = link.ends.map(Anchor::of);
        Some(match &*model.link_sets[link.set as usize].via {
            [] if link.ends[0].body == link.ends[1].body => return None,
            _ if link.length == 0.0 => Self::Point(Point::new(anchors, model.world.dimensions, least_length)),
            [] => Self::Distance(Distance { anchors, length: link.length, bound }),
            via => Self::Pulley(Pulley::new(anchors, via, link.length, bound)),
        })
    }

    /// Gives each of its rows to `out`. There is a pose for each of the link's ends.
    #[inline(always)]
    pub fn emit(&self, poses: &[Pose], out: impl FnMut(Row)) {
        match self {
            Self::Distance(joint) => joint.emit(poses, out),
            Self::Point(joint) => joint.emit(poses, out),
            Self::Pulley(joint) => joint.emit(poses, out),
        }
    }

    /// Whether it is a rigid rod from centre to centre, or to a fixed point. A chain of those can be packed.
    pub fn is_central_rod(&self) -> bool {
        matches!(self, Self::Distance(Distance { anchors, bound: Bound::Equal, .. }) if anchors.iter().all(|end| end.arm == DVec3::ZERO))
    }

    /// The force that formulas read and that `breaks_at` limits, from the λ of each of its rows. A push is negative.
    #[inline]
    pub fn tension(&self, mut forces: impl Iterator<Item = f64>) -> f64 {
        match self {
            Self::Point(_) => forces.map(|force| force * force).sum::<f64>().sqrt(),
            Self::Distance(_) | Self::Pulley(_) => forces.next().unwrap_or(0.0),
        }
    }
}

/// A point that is fixed in a body or in the world.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    /// From the body's centre, in its own axes.
    arm: DVec3,
    /// From the world's origin, if there is no body.
    fixed: DVec3,
}

impl Anchor {
    #[inline]
    fn of(end: model::Anchor) -> Self {
        match end.body {
            Some(_) => Self { arm: end.at, fixed: DVec3::ZERO },
            None => Self { arm: DVec3::ZERO, fixed: end.at },
        }
    }

    /// Where it is in the world, and its arm r in world axes.
    #[inline(always)]
    fn at(&self, pose: &Pose) -> (DVec3, DVec3) {
        let arm = if self.arm == DVec3::ZERO { self.arm } else { pose.rotation * self.arm };
        (pose.position + self.fixed + arm, arm)
    }
}

impl Jacobian {
    /// Of a point's coordinate along a direction n: n·(v + ω × r) = n·v + (r × n)·ω.
    #[inline(always)]
    fn along(direction: DVec3, arm: DVec3) -> Self {
        Self { linear: direction, angular: arm.cross(direction), arm }
    }
}

/// The unit vector from one point to another, and their distance. Points that coincide get the x axis.
#[inline(always)]
fn direction(from: DVec3, to: DVec3) -> (DVec3, f64) {
    let distance = from.distance(to);
    (if distance > 0.0 { (to - from) * distance.recip() } else { DVec3::X }, distance)
}
