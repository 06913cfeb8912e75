//! Joints. Each kind is one file, which turns its bodies' poses into rows. No solver knows a joint's kind.
//!
//! A row is one scalar constraint C(x, t) = 0 or C(x, t) ≥ 0, with its Jacobian J, so that Ċ = J·v + ∂C/∂t. A solver keeps it with
//! impulses Jᵀ·λ. A joint emits the same rows in the same order at any poses, so a solver may ask again at the poses
//! that it predicts.

mod articulated;
mod clock;
mod distance;
mod frames;
mod gear;
mod hinge;
mod keep;
mod point;
mod pulley;
mod reeved;
mod sketch;
mod slider;
mod socket;
mod track;
mod weld;

pub use articulated::{Articulated, follow};
use distance::Distance;
pub use frames::Coordinate;
use glam::{DQuat, DVec3};
use point::Point;
use pulley::Pulley;
pub use reeved::{Reeved, follow_strings};
pub use sketch::{Mark, Sketch};
pub use track::Curve;

use crate::model::{self, BodyId, Form, Link, LinkKind};
use crate::state::{Column, Moment};

/// A jerk breaks a joint if it takes more energy than a cord would which breaks at this strain, as a steel cable does.
pub const BREAKING_STRAIN: f64 = 0.01;

/// Where a body is.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
    /// In 2D, with its whole turns.
    pub angle: f64,
}

impl Pose {
    /// The pose for an end that has no body.
    pub const WORLD: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, angle: 0.0 };

    /// That of a body, or of the world.
    pub fn of(at: &Moment, body: Option<BodyId>) -> Self {
        body.and_then(|id| at.state.bodies.index_of(id)).map_or(Self::WORLD, |index| Self {
            position: at.position_of(index),
            rotation: at.state.bodies.orientation(at.dimensions(), index),
            angle: at.column(Column::ANGLE)[index],
        })
    }
}

/// One body's part of J.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jacobian {
    /// Multiplies the velocity.
    pub linear: DVec3,
    /// Multiplies the spin.
    pub angular: DVec3,
    /// From the body's centre to where the row acts, in world axes. It turns with the body, and so does J.
    pub arm: DVec3,
}

/// What a row asks of C.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Bound {
    /// C = 0, with λ of either sign.
    #[default]
    Equal,
    /// C ≥ 0, with λ ≥ 0, and λ = 0 while C > 0. It is met without rebound.
    AtLeast,
    /// Ċ = 0, as far as a force of `most` can keep it so: a motor, or dry friction. Only changes in C mean anything.
    Speed { most: f64 },
}

impl Bound {
    #[inline]
    pub fn is_speed(self) -> bool {
        matches!(self, Self::Speed { .. })
    }
}

/// A motor with no `max` stalls at this many times the force that its load and its speed explain.
pub const STALL: f64 = 2e3;

/// One scalar constraint at some poses.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// C
    pub error: f64,
    /// ∂C/∂t
    pub rate: f64,
    /// The rate at which time itself changes C's course, as an angular frequency.
    pub pace: f64,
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

impl<'a> Row<'a> {
    /// A rigid one that does not depend on the time.
    #[inline(always)]
    fn new(error: f64, jacobians: &'a [Jacobian], bound: Bound, [length, radius]: [f64; 2]) -> Self {
        Self { error, rate: 0.0, pace: 0.0, jacobians, bound, compliance: 0.0, length, radius }
    }
}

/// A link that is rigid, as it is at some moment.
#[derive(Clone, Debug)]
pub enum Joint {
    Distance(Distance),
    Point(Point),
    Pulley(Pulley),
    Reeved(Reeved),
    Articulated(Articulated),
}

impl Joint {
    /// None for a spring, which is a force, and for a link that runs straight from a body to itself. A joint that has no
    /// length of its own is measured against `least_length`.
    #[inline]
    pub fn of(at: &Moment, link: &Link, least_length: f64) -> Option<Self> {
        let bound = match link.kind {
            LinkKind::Spring { .. } => return None,
            LinkKind::Joint => return link.joint.as_ref().map(|joint| Self::Articulated(Articulated::new(at, joint))),
            LinkKind::String => Bound::AtLeast,
            LinkKind::Rod | LinkKind::Pin => Bound::Equal,
        };
        let (model, anchors) = (at.model, link.ends.map(Anchor::of));
        let length =
            Length(if link.live_length.is_some() { at.length_and_rates(link) } else { [link.length, 0.0, 0.0] });
        Some(match &*model.link_sets[link.set as usize].via {
            _ if let Some(reeving) = &link.reeving => Self::Reeved(Reeved::new(at, link, reeving)),
            [] if link.ends[0].body == link.ends[1].body => return None,
            _ if link.length == 0.0 => Self::Point(Point::new(anchors, model.world.dimensions, least_length)),
            [] => Self::Distance(Distance { anchors, length, bound }),
            via => Self::Pulley(Pulley::new(anchors, via, length, bound)),
        })
    }

    /// Whether a link's joint holds only for the step that follows its moment.
    pub fn goes_stale(link: &Link) -> bool {
        let is_followed = |joint: &model::Joint| match &joint.form {
            Form::Hinge(hinge) => hinge.angle.is_some(),
            Form::Gear(_) | Form::Track(_) | Form::Formula(_) => true,
            Form::Slider(_) | Form::Weld(_) | Form::Socket(_) => false,
        };
        link.is_live() || link.reeving.is_some() || link.joint.as_deref().is_some_and(is_followed)
    }

    /// Gives each of its rows to `out`. There is a pose for each of [`Link::all_ends`], and `elapsed` counts from its moment.
    #[inline(always)]
    pub fn emit(&self, poses: &[Pose], elapsed: f64, mut out: impl FnMut(Row)) {
        match self {
            Self::Distance(joint) => joint.emit(poses, elapsed, out),
            Self::Point(joint) => joint.emit(poses, out),
            Self::Pulley(joint) => joint.emit(poses, elapsed, out),
            Self::Reeved(joint) => joint.emit(poses, elapsed, &mut out),
            Self::Articulated(joint) => joint.emit(poses, elapsed, &mut out),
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
            Self::Reeved(joint) => forces.take(joint.sections()).fold(0.0, f64::max),
            Self::Articulated(joint) => joint.load(&mut forces),
        }
    }
}

/// Calls `act` with the pose of each of a joint's ends, given two of them and any others.
#[inline(always)]
pub fn with_poses<E: Copy, T>(
    two: [E; 2],
    others: &[E],
    pose: impl Fn(E) -> Pose,
    act: impl FnOnce(&[Pose]) -> T,
) -> T {
    let (few, many): ([Pose; 2], Vec<Pose>);
    act(if others.is_empty() {
        few = two.map(pose);
        &few
    } else {
        many = two.iter().chain(others).map(|&end| pose(end)).collect();
        &many
    })
}

/// A link's length L, and its first two derivatives with respect to time.
#[derive(Clone, Copy, Debug)]
struct Length([f64; 3]);

impl Length {
    /// Makes a row for which C = L − `used` follow the length, this long after its moment.
    #[inline(always)]
    fn wind(self, row: &mut Row, elapsed: f64) {
        let Self([length, rate, acceleration]) = self;
        if rate != 0.0 || acceleration != 0.0 {
            row.error += (rate + 0.5 * acceleration * elapsed) * elapsed;
            row.rate = rate + acceleration * elapsed;
            row.pace = (rate.abs() / length).max((acceleration.abs() / length).sqrt());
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

/// The length of a simple pendulum that is no slower than a body which hangs at an arm from its centre, given its moment of inertia for
/// each unit of mass. However short the arm is, the body swings no faster than on twice its radius of gyration.
#[inline]
pub fn swinging_arm(arm: f64, moment: f64) -> f64 {
    if 4.0 * arm * arm >= moment { arm } else { 0.5 * moment.sqrt() }
}
