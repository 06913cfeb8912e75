//! Any two convex shapes: the axis that separates them best is found, and then the patch where they face each other.
//!
//! Faces and round sides are tried first, since their normals are exact. Failing those, GJK gives the axis of cores that
//! are apart. Cores that overlap are moved just apart along the best axis so far, where GJK finds a better one; a few
//! such rounds end on the shortest way out nearby.

use glam::DVec3;

use super::core::Core;
use super::gjk::{self, Axis};
use super::{Manifold, patch};
use crate::contact_point::split;
use crate::{ContactPoint, Placed, ROUND_OFF};

/// As a share of the pair's size: how far cores that overlap are moved apart, round by round. Each shrinks the error in
/// a curved surface's normal by about that share, with the depth added.
const PARTED: [f64; 6] = [1e-3, 1e-4, 1e-5, 1e-6, 1e-6, 1e-6];
/// Cores that overlap are shrunk about their centres by each of these in turn, until they part and so give a first axis.
const SHRUNK: [f64; 4] = [0.998, 0.97, 0.8, 0.4];
/// As a share of the pair's size: round sides that overlap by more may have a shorter way out over a rim.
const SHALLOW: f64 = 0.05;

pub(super) struct Convexes;

impl Manifold for Convexes {
    #[inline(never)]
    fn contacts(dimensions: usize, a: &Placed, b: &Placed, margin: f64, out: &mut Vec<ContactPoint>) {
        Pair::new(&Core::of(dimensions, a), &Core::of(dimensions, b)).contacts(margin, out);
    }

    #[inline(never)]
    fn nearest(dimensions: usize, a: &Placed, b: &Placed) -> ContactPoint {
        Pair::new(&Core::of(dimensions, a), &Core::of(dimensions, b)).nearest()
    }
}

/// Two cores, placed from the second's centre.
pub(crate) struct Pair {
    pub(super) a: Core,
    pub(super) b: Core,
    origin: DVec3,
    /// The smaller of their sizes.
    pub(super) size: f64,
    /// The length below which differences are round-off.
    pub(super) noise: f64,
}

impl Pair {
    pub fn new(a: &Core, b: &Core) -> Self {
        let (origin, offset) = (b.centre, a.centre - b.centre);
        Self {
            a: Core { centre: offset, ..*a },
            b: Core { centre: DVec3::ZERO, ..*b },
            origin,
            size: if a.size.min(b.size) > 0.0 { a.size.min(b.size) } else { a.size.max(b.size) },
            noise: 0.1 * ROUND_OFF * (a.radius + b.radius + offset.abs().max_element()),
        }
    }

    /// Appends the contact points whose gap is at most `margin`.
    pub fn contacts(&self, margin: f64, out: &mut Vec<ContactPoint>) {
        let reach = margin + self.a.rounding + self.b.rounding;
        let axis = self.axis(reach);
        if axis.separation <= reach {
            let corners = patch::corners(self, &axis, reach);
            let contacts = corners.iter().map(|it| self.contact(it.place, axis.normal, it.separation, it.feature));
            out.extend(contacts.filter(|contact| contact.gap <= margin));
        }
    }

    pub fn nearest(&self) -> ContactPoint {
        let axis = self.axis(f64::INFINITY);
        self.contact(axis.witness, axis.normal, axis.separation, 0)
    }

    /// Of a point on the first core that is so far along the normal from the second.
    fn contact(&self, place: DVec3, normal: DVec3, separation: f64, feature: u64) -> ContactPoint {
        ContactPoint::of_ball(self.origin + place, self.a.rounding, normal, separation - self.b.rounding, feature)
    }

    /// The best axis, or any along which the cores are more than `reach` apart.
    fn axis(&self, reach: f64) -> Axis {
        let (plain, is_best) = self.plain_axis(reach);
        if is_best || plain.separation > reach {
            return plain;
        }
        let found = match self.apart(DVec3::ZERO, plain.normal) {
            Some(found) if found.separation > PARTED[1] * self.size => found,
            // GJK's normal is poor where curved cores all but touch.
            Some(found) => self.refined(found),
            None => self.refined(self.way_out(plain)),
        };
        if found.separation > plain.separation + self.noise { found } else { Axis { witness: found.witness, ..plain } }
    }

    fn along(&self, normal: DVec3) -> Axis {
        let witness = self.a.support(-normal);
        Axis { normal, separation: normal.dot(witness - self.b.support(normal)), witness }
    }

    /// The best among the normals of faces and of round sides, and whether no other axis is better.
    fn plain_axis(&self, reach: f64) -> (Axis, bool) {
        let (a, b, noise) = (&self.a, &self.b, self.noise);
        let mut best = self.along(split(a.centre).map_or(DVec3::X, |(normal, _)| normal));
        let mut is_on_sides = false;
        if let Some((side, distance)) = self.between_spines() {
            is_on_sides = side.separation >= distance - noise && distance > -SHALLOW * self.size;
            if is_on_sides && distance >= 0.0 {
                return (side, true);
            }
            best = if side.separation >= best.separation - noise { side } else { best };
        }
        // The face's owner, and the other's point that is nearest to it.
        let mut face = None;
        for (owner, other, sign) in [(b, a, 1.0), (a, b, -1.0)] {
            owner.planes(|normal, level| {
                // A face wins a tie with what is no face.
                let least = best.separation + if face.is_some() { noise } else { -noise };
                if best.separation <= reach && normal.dot(other.centre - owner.centre) - level >= least {
                    let point = other.support(-normal);
                    let separation = normal.dot(point - owner.centre) - level;
                    if separation >= least {
                        let foot = point - normal * separation;
                        best =
                            Axis { normal: normal * sign, separation, witness: if sign > 0.0 { point } else { foot } };
                        face = Some((owner, point, foot));
                    }
                }
            });
        }
        let is_best = face.map_or(is_on_sides && best.separation <= 0.0, |(owner, point, foot)| {
            best.separation <= reach
                && owner.holds(foot, noise)
                && (best.separation >= 0.0 || a.dimensions == 2 || owner.holds(point, noise))
        });
        (best, is_best)
    }

    /// For two shapes that are round about segments: the axis between those, and the cores' distance if their sides meet.
    fn between_spines(&self) -> Option<(Axis, f64)> {
        let ((u, own), (v, other)) = (self.a.spine()?, self.b.spine()?);
        let offset = self.a.centre;
        let share = |toward: DVec3, half: DVec3| {
            if half == DVec3::ZERO { 0.0 } else { (toward.dot(half) / half.length_squared()).clamp(-1.0, 1.0) }
        };
        let square = u.cross(v);
        let is_skew = square.length_squared() > ROUND_OFF * ROUND_OFF * u.length_squared() * v.length_squared();
        let start =
            if is_skew { (v.cross(offset).dot(square) / square.length_squared()).clamp(-1.0, 1.0) } else { 0.0 };
        let on_b = v * share(offset + u * start, v);
        let on_a = offset + u * share(on_b - offset, u);
        let (normal, distance) =
            split(on_a - on_b).filter(|&(_, distance)| distance > self.noise).unwrap_or_else(|| {
                let longer = if u.length_squared() > v.length_squared() { u } else { v }.normalize_or(DVec3::Y);
                match self.a.dimensions {
                    2 => (longer.cross(DVec3::Z), 0.0),
                    _ => (if is_skew { square.normalize() } else { longer.any_orthonormal_vector() }, 0.0),
                }
            });
        // Beyond a cylinder's end the way between the segments is not square to it, and meets no side.
        let leaves_side = |half: DVec3, radius: f64| radius == 0.0 || normal.dot(half).abs() <= self.noise;
        let distance = if leaves_side(u, own) && leaves_side(v, other) { distance } else { f64::INFINITY };
        Some((Axis { witness: on_a - normal * own, ..self.along(normal) }, distance - own - other))
    }

    /// The axis of the cores if the first were shifted, unless they would still overlap. It is given for the cores as they are.
    fn apart(&self, shift: DVec3, guess: DVec3) -> Option<Axis> {
        let support = |normal: DVec3| [self.a.support(-normal), self.b.support(normal) - shift];
        let axis = gjk::distance(support, guess, self.noise)?;
        Some(Axis { separation: axis.separation - axis.normal.dot(shift), ..axis })
    }

    /// A first axis for cores that touch or overlap.
    fn way_out(&self, plain: Axis) -> Axis {
        // Shrinking both about their centres is the same as moving the centres apart.
        let shrunk = SHRUNK.into_iter().find_map(|share| self.apart(self.a.centre * (1.0 / share - 1.0), plain.normal));
        shrunk.filter(|shrunk| shrunk.separation > plain.separation).unwrap_or(plain)
    }

    fn refined(&self, mut best: Axis) -> Axis {
        for parted in PARTED {
            let shift = best.normal * (parted * self.size - best.separation).max(0.0);
            let Some(next) = self.apart(shift, best.normal) else { break };
            if next.separation <= best.separation + self.noise {
                return Axis { witness: next.witness, ..best };
            }
            best = next;
        }
        best
    }
}

/// A lower bound on the distance from a convex shape to a triangle, which is tight; zero in overlap.
pub(crate) fn distance_to(core: &Core, corners: [DVec3; 3]) -> f64 {
    let (corners, core) = (corners.map(|corner| corner - core.centre), Core { centre: DVec3::ZERO, ..*core });
    let support = |normal: DVec3| {
        let farthest = DVec3::from_array(corners.map(|corner| corner.dot(normal))).max_position();
        [core.support(-normal), corners[farthest]]
    };
    let noise = 0.1 * ROUND_OFF * corners.iter().fold(core.radius, |most, corner| most.max(corner.length()));
    gjk::distance(support, DVec3::Y, noise).map_or(0.0, |axis| axis.separation) - core.rounding
}
