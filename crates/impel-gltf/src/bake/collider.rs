//! What bones keep out of, or inside.

use glam::DVec3;

/// Segments count as parallel where the squared sine of their angle is below this.
const PARALLEL: f64 = 1e-9;

/// A shape at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collider {
    /// A sphere is one whose ends are the same. With `inside`, bones stay within it.
    Capsule { ends: [DVec3; 2], radius: f64, inside: bool },
    /// The unit normal points to the free side.
    Plane { point: DVec3, normal: DVec3 },
}

/// Where a bone's axis comes nearest to a collider.
#[derive(Clone, Copy, Debug)]
pub struct Approach {
    /// From the bone's head (0) to its tail (1).
    pub along: f64,
    /// The way out, as a unit vector.
    pub normal: DVec3,
    pub gap: f64,
    /// From one end of a capsule (0) to the other (1).
    across: f64,
}

impl Collider {
    /// The nearest approach of the segment from `head` over `span`. A half-space and a capsule's inside are convex, so
    /// there the tails alone need testing.
    pub fn approach(&self, head: DVec3, span: DVec3) -> Approach {
        match *self {
            Self::Plane { point, normal } => {
                Approach { along: 1.0, normal, gap: normal.dot(head + span - point), across: 0.0 }
            }
            Self::Capsule { ends: [a, b], radius, inside } => {
                let [along, across] = if inside {
                    [1.0, share_along(head + span - a, b - a)]
                } else {
                    nearest_shares(head - a, span, b - a)
                };
                let apart = head + span * along - a.lerp(b, across);
                let distance = apart.length();
                let normal =
                    if distance > 0.0 { apart / distance } else { span.any_orthogonal_vector().normalize_or(DVec3::Y) };
                let side = if inside { -1.0 } else { 1.0 };
                Approach { along, normal: normal * side, gap: (distance - radius) * side, across }
            }
        }
    }

    /// How far its surface comes on, along the normal of an approach to `place`, by the time that it is `later`.
    pub fn advance(&self, later: &Self, approach: &Approach, place: DVec3) -> f64 {
        match (*self, *later) {
            (Self::Capsule { ends, radius, inside }, Self::Capsule { ends: next, radius: next_radius, .. }) => {
                let shift = (next[0] - ends[0]).lerp(next[1] - ends[1], approach.across);
                approach.normal.dot(shift) + (next_radius - radius) * if inside { -1.0 } else { 1.0 }
            }
            _ => approach.gap - later.approach(place, DVec3::ZERO).gap,
        }
    }

    /// The furthest that any of its surface within `reach` of `place` moves, apart from `shift`, by `later`.
    pub fn travel(&self, later: &Self, place: DVec3, reach: f64, shift: DVec3) -> f64 {
        match (*self, *later) {
            (Self::Capsule { ends, .. }, Self::Capsule { ends: next, .. }) => {
                (next[0] - ends[0] - shift).length_squared().max((next[1] - ends[1] - shift).length_squared()).sqrt()
            }
            _ => {
                let [now, then] = [self.approach(place, DVec3::ZERO), later.approach(place + shift, DVec3::ZERO)];
                (now.gap - then.gap).abs() + reach * now.normal.distance(then.normal)
            }
        }
    }

    /// This `share` of the way to `later`.
    pub fn toward(&self, later: &Self, share: f64) -> Self {
        match (*self, *later) {
            (Self::Capsule { ends, radius, inside }, Self::Capsule { ends: next, radius: next_radius, .. }) => {
                let ends = [0, 1].map(|k| ends[k].lerp(next[k], share));
                Self::Capsule { ends, radius: radius + (next_radius - radius) * share, inside }
            }
            (Self::Plane { point, normal }, Self::Plane { point: next, normal: next_normal }) => Self::Plane {
                point: point.lerp(next, share),
                normal: normal.lerp(next_normal, share).normalize_or(normal),
            },
            _ => *later,
        }
    }

    /// Moves it rigidly, given what becomes of each place.
    pub fn carry(&mut self, moved: impl Fn(DVec3) -> DVec3, turn: glam::DQuat) {
        match self {
            Self::Capsule { ends, .. } => *ends = ends.map(moved),
            Self::Plane { point, normal } => (*point, *normal) = (moved(*point), turn * *normal),
        }
    }
}

/// How far along a segment from the origin over `span` the point nearest to `place` is.
fn share_along(place: DVec3, span: DVec3) -> f64 {
    let length_squared = span.length_squared();
    if length_squared > 0.0 { (place.dot(span) / length_squared).clamp(0.0, 1.0) } else { 0.0 }
}

/// The s and t, each from 0 to 1, that bring `start` + s·`first` nearest to t·`second` (Ericson 2005, §5.1.9).
fn nearest_shares(start: DVec3, first: DVec3, second: DVec3) -> [f64; 2] {
    let normal = first.cross(second);
    let area_squared = normal.length_squared();
    let skew = area_squared > PARALLEL * first.length_squared() * second.length_squared();
    let guess = if skew { (second.cross(start).dot(normal) / area_squared).clamp(0.0, 1.0) } else { 1.0 };
    let t = share_along(start + first * guess, second);
    [share_along(second * t - start, first), t]
}
