//! Contacts where pieces of scenery meet.
//!
//! A piece on its own pushes along the normals of all its edges and sides, even those that a neighbour hides. A body
//! that slides onto it then trips: a ghost collision. So each contact on an edge is checked against the solids that
//! meet there. Its normal stands if the union of them all can push that way: if it is a supporting direction of each
//! (a flat or convex joint), or belongs to a face or an edge that rises clear of the others (a concave one). Otherwise
//! it is turned to the best such direction. The contact keeps its gap while that is the greater, so it closes just as
//! the body arrives, and the piece is never felt early.

use glam::DVec3;

use crate::wedge::{Spot, Wedge};
use crate::{ContactPoint, Placed, ROUND_OFF, Shape, SurfaceShape};

/// Pieces are flush if they miss each other by less than this share of the body's size, or this angle in radians.
pub(crate) const FLUSH: f64 = 2e-3;
/// A body that is sunk by up to this share of its size still slides over a seam.
const DEEPEST: f64 = 0.5;
/// Radians: directions that differ by less are the same but for round-off.
const SAME: f64 = 1e-9;
/// Two faces whose normals have a cosine below this bound a crack rather than a corner.
const OPPOSED: f64 = -0.5;
/// A normal whose cosine with the floor's is below this belongs to the side of a piece.
const SIDEWAYS: f64 = 0.25;

/// One piece of scenery.
#[derive(Clone, Copy, Debug)]
pub enum Solid<'a> {
    Body(Placed),
    Surface(&'a SurfaceShape),
}

impl Solid<'_> {
    /// Visits the wedge of each of its convex parts that holds a spot, with the part's number.
    fn wedges(&self, dimensions: usize, spot: &Spot, visit: &mut impl FnMut(u64, Wedge)) {
        match self {
            Self::Body(whole) if whole.shape.is_compound() => {
                let is_near = |(_, piece): &(u64, Placed)| {
                    piece.position.distance(spot.place) <= piece.shape.bounding_radius() + spot.tolerance
                };
                let wedges = (0..)
                    .zip(whole.pieces())
                    .filter(is_near)
                    .filter_map(|(part, it)| Some((part, it.wedge(dimensions, spot)?)));
                wedges.for_each(|(part, wedge)| visit(part, wedge));
            }
            Self::Body(placed) => placed.wedge(dimensions, spot).into_iter().for_each(|wedge| visit(0, wedge)),
            Self::Surface(surface) => surface.wedges(dimensions, spot, visit),
        }
    }
}

/// A body at one piece of scenery.
pub struct Seams<'a, N> {
    pub dimensions: usize,
    pub body: &'a Placed,
    /// The length that the body's tolerances are measured against.
    pub size: f64,
    /// A place on the body's side of the scenery, such as its centre.
    pub viewpoint: DVec3,
    pub piece: Solid<'a>,
    /// Given a place and a distance, visits at least the other pieces that come that near to it.
    pub neighbours: N,
}

/// What the solids around a contact make of it.
#[derive(Clone, Copy)]
enum Verdict {
    /// No other piece is there.
    Alone,
    Real,
    /// The body meets this plane instead, given as a point and a normal.
    Flush(DVec3, DVec3),
    /// The same, for a point at the foot of a wall. The plane goes on under the floor, or a sunk point would slip by.
    Corner(DVec3, DVec3),
    /// The place is inside the scenery.
    Hidden,
}

impl<N: Fn(DVec3, f64, &mut dyn FnMut(Solid))> Seams<'_, N> {
    /// Corrects the contacts from `start` on, whose normals point to the body.
    pub fn smooth(&self, contacts: &mut Vec<ContactPoint>, start: usize) {
        // The normal of a hidden side, the plane that hides it, and the depth to which the body is sunk in that.
        let mut ghost: Option<(DVec3, [DVec3; 2], f64)> = None;
        let mut note = |contact: &ContactPoint, plane: [DVec3; 2]| {
            if contact.normal.dot(plane[1]) > SIDEWAYS {
                return;
            }
            let depth = ghost.filter(|known| known.0 == contact.normal).map_or(0.0, |known| known.2);
            ghost = Some((contact.normal, plane, depth.max(-self.height_over(contact, plane))));
        };
        let (mut end, mut all_alone) = (start, true);
        for index in start..contacts.len() {
            let (contact, verdict) = (contacts[index], self.judge(&contacts[index]));
            all_alone &= matches!(verdict, Verdict::Alone) && contact.normal == contacts[start].normal;
            contacts[end] = match verdict {
                // A body that starts deep in the scenery needs its contacts to get out.
                Verdict::Hidden if contact.gap > -DEEPEST * self.size => continue,
                Verdict::Flush(point, normal) => {
                    note(&contact, [point, normal]);
                    self.turned(&contact, [point, normal])
                }
                Verdict::Corner(point, normal) => ContactPoint {
                    gap: self.height_over(&contact, [point, normal]),
                    ..self.turned(&contact, [point, normal])
                },
                _ => contact,
            };
            end += 1;
        }
        contacts.truncate(end);

        // A patch on a hidden side may overhang the neighbour at some corners, or at all of them.
        let patch = &mut contacts[start..];
        if all_alone && patch.len() > 1 {
            let share = (patch.len() as f64).recip();
            let point = patch.iter().map(|contact| contact.point * share).sum();
            let middle = ContactPoint { point, gap: patch.iter().map(|contact| contact.gap * share).sum(), ..patch[0] };
            if let Verdict::Flush(point, normal) = self.judge(&middle) {
                note(&middle, [point, normal]);
            }
        }
        let Some((normal, plane, depth)) = ghost else { return };
        for contact in patch.iter_mut().filter(|contact| contact.normal == normal) {
            // The middle of a patch is half as deep as its lower corners.
            if self.height_over(contact, plane) >= -2.0 * depth - FLUSH * self.size {
                *contact = self.turned(contact, plane);
            }
        }
    }

    /// The body's vertex, or the centre of its rounded corner, that makes a contact. On a cylinder's side it is the one
    /// that would meet a plane with this normal instead.
    fn vertex(&self, contact: &ContactPoint, normal: DVec3) -> DVec3 {
        let vertex = contact.point + contact.normal * (0.5 * contact.gap + self.body.shape.rounding());
        let Shape::Cylinder { radius, .. } = self.body.shape else { return vertex };
        let axis = self.body.rotation * DVec3::Y;
        let [outward, inward] = [vertex - self.body.position, normal].map(|way| way.reject_from_normalized(axis));
        let rolls = inward.length() > SIDEWAYS && outward.length() > (1.0 - SAME) * radius;
        if rolls { vertex - outward - inward.normalize() * radius } else { vertex }
    }

    fn height_over(&self, contact: &ContactPoint, [point, normal]: [DVec3; 2]) -> f64 {
        (self.vertex(contact, normal) - point).dot(normal) - self.body.shape.rounding()
    }

    /// The contact that the same part of the body makes with a plane.
    fn turned(&self, contact: &ContactPoint, plane: [DVec3; 2]) -> ContactPoint {
        let (height, normal) = (self.height_over(contact, plane), plane[1]);
        let point = self.vertex(contact, normal) - normal * (0.5 * height + self.body.shape.rounding());
        // A sharp corner that is inside the piece has arrived, and is as deep as the plane says.
        let has_arrived = contact.gap < 0.0 && self.body.shape.rounding() == 0.0;
        ContactPoint {
            point,
            normal,
            gap: if has_arrived { height } else { contact.gap.max(height) },
            feature: contact.feature,
        }
    }

    fn judge(&self, contact: &ContactPoint) -> Verdict {
        let place = contact.point - contact.normal * (0.5 * contact.gap);
        let tolerance = FLUSH * self.size + ROUND_OFF * place.abs().max_element();
        // A sunk body touches a side below its edge, so the edge is looked for first.
        let spot = Spot { place, viewpoint: self.viewpoint, tolerance, reach: tolerance.max(DEEPEST * self.size) };
        let is_plain = |wedge: &Wedge| wedge.normals().len() == 1 && has_face(wedge, contact.normal);
        let Some(own) = self.own_wedge(&spot).filter(|(_, wedge)| !is_plain(wedge)) else { return Verdict::Alone };
        let spot = Spot { reach: tolerance, ..spot };
        match self.judge_at(contact, own, &spot) {
            Verdict::Hidden if own.1.apex.distance(place) > tolerance => {
                // A point that is inside this piece has no other to hold it.
                let holds = contact.gap < 0.0 && self.body.shape.size() <= tolerance;
                self.own_wedge(&spot)
                    .filter(|_| !holds)
                    .map_or(Verdict::Alone, |own| self.judge_at(contact, own, &spot))
            }
            // A normal that leans on a face comes from an edge elsewhere, which may be a seam. The face's own is
            // right in either case.
            Verdict::Alone if own.1.normals().len() == 1 && self.has_company(&spot) => {
                Verdict::Flush(own.1.apex, own.1.normals()[0])
            }
            verdict => verdict,
        }
    }

    /// Whether any other piece is within the body's reach of a spot.
    fn has_company(&self, spot: &Spot) -> bool {
        let distance = 2.0 * self.body.shape.bounding_radius();
        let (spot, mut found) = (Spot { tolerance: distance, reach: distance, ..*spot }, false);
        (self.neighbours)(spot.place, distance, &mut |solid| {
            if !found {
                solid.wedges(self.dimensions, &spot, &mut |_, _| found = true);
            }
        });
        found
    }

    /// The part of the piece on whose boundary a spot lies.
    fn own_wedge(&self, spot: &Spot) -> Option<(u64, Wedge)> {
        let mut nearest: Option<(u64, Wedge)> = None;
        self.piece.wedges(self.dimensions, spot, &mut |part, wedge| {
            if wedge.height >= -spot.tolerance && nearest.is_none_or(|(_, other)| wedge.height < other.height) {
                nearest = Some((part, wedge));
            }
        });
        nearest
    }

    fn judge_at(&self, contact: &ContactPoint, (part, own): (u64, Wedge), spot: &Spot) -> Verdict {
        let spot = Spot { place: own.apex, ..*spot };
        let (mut cones, sight) = (Vec::new(), self.viewpoint - own.apex);
        (self.neighbours)(spot.place, spot.tolerance, &mut |solid| {
            solid.wedges(self.dimensions, &spot, &mut |_, wedge| cones.push(Cone::of(wedge)));
        });
        if cones.is_empty() {
            return Verdict::Alone;
        }
        if !matches!(self.piece, Solid::Body(piece) if !piece.shape.is_compound()) {
            let mut visit = |other, wedge| cones.extend((other != part).then(|| Cone::of(wedge)));
            self.piece.wedges(self.dimensions, &spot, &mut visit);
        }
        cones.push(Cone::of(own));
        let joint = Joint { cones: &cones, sight, tolerance: spot.tolerance, deepest: DEEPEST * self.size };
        let (normal, own_index) = (contact.normal, cones.len() - 1);
        if joint.can_push(own_index, normal, if has_face(&own, normal) { FLUSH } else { SAME }) {
            return Verdict::Real;
        }
        // As among separating axes, the direction that the whole body is least deep along is the best.
        let mut best: Option<(f64, DVec3)> = None;
        for (owner, cone) in cones.iter().enumerate().rev() {
            for candidate in cone.candidates(normal) {
                let separation = (self.body.position - own.apex).dot(candidate) - self.body.extent(-candidate);
                let is_better = |(greatest, known): (f64, DVec3)| {
                    if known.distance_squared(candidate) <= 4.0 * FLUSH * FLUSH {
                        joint.lean(candidate) < joint.lean(known) - SAME
                    } else {
                        separation > greatest + SAME * self.size
                    }
                };
                if best.is_none_or(is_better)
                    && self.height_over(contact, [own.apex, candidate]) > -joint.deepest
                    && cones[own_index].is_supported(candidate, FLUSH)
                    && joint.can_push(owner, candidate, FLUSH)
                {
                    best = Some((separation, candidate));
                }
            }
        }
        let Some((_, normal)) = best else { return Verdict::Hidden };
        let is_corner = cones.iter().any(|other| !other.is_supported(normal, FLUSH));
        if is_corner && self.body.shape.size() <= spot.tolerance {
            Verdict::Corner(own.apex, normal)
        } else {
            Verdict::Flush(own.apex, normal)
        }
    }
}

fn has_face(wedge: &Wedge, normal: DVec3) -> bool {
    wedge.normals().iter().any(|face| face.distance_squared(normal) <= SAME * SAME)
}

/// A wedge with its spokes.
struct Cone {
    wedge: Wedge,
    spokes: [DVec3; 6],
}

impl Cone {
    fn of(wedge: Wedge) -> Self {
        Self { wedge, spokes: wedge.spokes() }
    }

    /// Whether all of it lies behind the plane through its apex with this normal, to within an angle.
    fn is_supported(&self, normal: DVec3, angle: f64) -> bool {
        self.spokes.iter().all(|spoke| spoke.dot(normal) <= angle)
    }

    /// Its faces' normals, and for each of its edges the direction square to it that is nearest to `normal`.
    fn candidates(&self, normal: DVec3) -> impl Iterator<Item = DVec3> {
        let edges = if self.wedge.normals().len() == 3 { &self.spokes[..3] } else { &[] };
        let slanting = edges.iter().filter(move |edge| (SAME..1.0 - FLUSH).contains(&edge.dot(normal).abs()));
        let across = slanting.map(move |&edge| normal.reject_from_normalized(edge).normalize());
        self.wedge.normals().iter().copied().chain(across)
    }
}

/// The solids that meet at one point.
struct Joint<'a> {
    cones: &'a [Cone],
    /// From that point to the viewpoint.
    sight: DVec3,
    tolerance: f64,
    /// How far the viewpoint may be sunk.
    deepest: f64,
}

impl Joint<'_> {
    /// How much of the tolerance for flushness a normal uses up. Of two that are all but the same, the truer uses less.
    fn lean(&self, normal: DVec3) -> f64 {
        let rises = self.cones.iter().flat_map(|cone| cone.spokes).map(|spoke| spoke.dot(normal));
        rises.filter(|&rise| rise <= FLUSH).fold(0.0, f64::max)
    }

    /// Whether the others leave one of the solids free to push along a normal, to within an angle.
    fn can_push(&self, owner: usize, normal: DVec3, angle: f64) -> bool {
        if !self.cones[owner].is_supported(normal, angle) {
            return false;
        }
        let blockers = || {
            let others = self.cones.iter().enumerate().filter(move |&(index, _)| index != owner);
            others.map(|(_, other)| other).filter(move |other| !other.is_supported(normal, angle))
        };
        if blockers().next().is_none() {
            return true;
        }
        // Some way along the face or the edge that pushes has to lead clear of them all: a spoke, or the middle of two.
        let spokes = &self.cones[owner].spokes;
        let pushing =
            |from: usize| (from..spokes.len()).filter(|&k| spokes[k] != DVec3::ZERO && spokes[k].dot(normal) >= -angle);
        let mut ways = pushing(0).flat_map(|a| pushing(a).map(move |b| spokes[a].midpoint(spokes[b])));
        normal.dot(self.sight) > -self.deepest
            && ways.any(|way| blockers().all(|other| self.leads_clear(way, other, normal)))
    }

    /// Whether a way leaves a solid through a face that the body is in front of. A face that is opposed to `normal`
    /// bounds a crack, which a sunk body is not taken to be in.
    fn leads_clear(&self, way: DVec3, solid: &Cone, normal: DVec3) -> bool {
        let faces = solid.wedge.normals();
        let nearest = faces.iter().map(|face| face.dot(self.sight)).fold(f64::NEG_INFINITY, f64::max);
        let is_seen = |face: &&DVec3| {
            let height = face.dot(self.sight);
            height >= nearest.min(0.0) - self.tolerance || (height > -self.deepest && face.dot(normal) > OPPOSED)
        };
        faces.iter().filter(is_seen).any(|face| way.dot(*face) > 0.5 * FLUSH)
    }
}
