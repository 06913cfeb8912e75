//! The corners of the patch where two convex shapes face each other, as seen along the axis that separates them.
//!
//! Each shows a facet: a face, a cap, an edge or a point. The patch's corners are the corners of either facet that lie
//! over the other, and the places where their edges cross.

use glam::DVec3;
use smallvec::SmallVec;

use super::convex::Pair;
use super::core::{Core, Kind};
use super::gjk::Axis;
use crate::shape::cylinder::Cylinder;

/// As a share of the pair's size: corners that are closer are one, and edges that are closer lie along each other.
const NEAR: f64 = 1e-2;
/// Likewise: a corner of the patch that is this near to one of the first facet's takes its feature.
const AT_CORNER: f64 = 5e-2;
/// Likewise: the nearest point is a corner of its own if it is nearer than all the others by this much.
const NEARER: f64 = 1e-10;
/// The sine of the angle within which edges are parallel, and have no crossing.
const PARALLEL: f64 = 1e-2;
/// The cosine beyond which a face or an edge is seen too nearly end on to count.
const STEEP: f64 = 0.1;

/// What makes a corner of the patch. It is kept in the low bits of its feature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    FirstVertex,
    SecondVertex,
    Crossing,
    /// The nearest points, where they are none of those.
    Witness,
}

impl Source {
    fn feature(self, number: u64) -> u64 {
        number << 2 | self as u64
    }

    /// That of a feature, with the number of its vertex or edges.
    pub fn of(feature: u64) -> (Self, u64) {
        ([Self::FirstVertex, Self::SecondVertex, Self::Crossing, Self::Witness][feature as usize & 3], feature >> 2)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Corner {
    /// On the first core.
    pub place: DVec3,
    pub separation: f64,
    pub feature: u64,
}

/// A vertex's number and place.
type Vertex = (u64, DVec3);

struct Facet {
    /// Anticlockwise about the normal.
    vertices: SmallVec<[Vertex; 8]>,
    /// Of a face or a cap.
    normal: Option<DVec3>,
    /// A cap's centre and radius.
    disc: Option<(DVec3, f64)>,
    /// Where it is several faces that are all but level: a point on each, and its normal.
    planes: Vec<[DVec3; 2]>,
}

/// Those at which the cores are at most `reach` apart.
pub(super) fn corners(pair: &Pair, axis: &Axis, reach: f64) -> SmallVec<[Corner; 8]> {
    let (normal, near) = (axis.normal, NEAR * pair.size);
    let mut corners = SmallVec::<[Corner; 8]>::new();
    let is_point = |core: &Core| matches!(core.kind, Kind::Segment(DVec3::ZERO));
    if !is_point(&pair.a) && !is_point(&pair.b) {
        let (a, b) = (Facet::of(&pair.a, -normal), Facet::of(&pair.b, normal));
        let is_within =
            |a: DVec3, b: DVec3, distance: f64| (a - b).cross(normal).length_squared() <= distance * distance;
        let mut add = |place: DVec3, separation: f64, feature: u64| {
            match corners.iter_mut().find(|other| is_within(other.place, place, near)) {
                Some(other) if separation < other.separation - pair.noise => {
                    *other = Corner { place, separation, ..*other }
                }
                None if separation <= reach => corners.push(Corner { place, separation, feature }),
                _ => {}
            };
        };
        let mut inside = 0;
        for &(number, place) in &a.vertices {
            if let Some(height) = b.height(place, normal, pair) {
                add(place, height, Source::FirstVertex.feature(number));
                inside += 1;
            }
        }
        if inside < a.vertices.len() || a.disc.is_some() && b.disc.is_none() {
            for &(number, place) in &b.vertices {
                if let Some(height) = a.height(place, normal, pair) {
                    add(place - normal * height, -height, Source::SecondVertex.feature(number));
                }
            }
            if pair.a.dimensions == 3 {
                crossings(&a, &b, normal, |place, separation, edges| {
                    add(place, separation, Source::Crossing.feature(edges))
                });
            }
        }
        // Two faces that are all but lined up then keep their features.
        for &(number, place) in &a.vertices {
            let feature = Source::FirstVertex.feature(number);
            let is_heir = |corner: &&mut Corner| {
                Source::of(corner.feature).0 == Source::Crossing
                    && is_within(corner.place, place, AT_CORNER * pair.size)
            };
            if corners.iter().all(|corner| corner.feature != feature) && b.normal.is_some() {
                corners.iter_mut().find(is_heir).into_iter().for_each(|corner| corner.feature = feature);
            }
        }
    }
    if corners.iter().all(|corner| corner.separation > axis.separation + NEARER * pair.size + 4.0 * pair.noise) {
        let (place, separation) = (axis.witness, axis.separation);
        match corners.iter_mut().find(|corner| corner.place.distance(place) <= near) {
            Some(corner) => *corner = Corner { place, separation, ..*corner },
            None => corners.push(Corner { place, separation, feature: Source::Witness.feature(0) }),
        }
    }
    corners
}

/// Visits each place on the first facet's edges that lies over one of the second's, with its height and their numbers.
fn crossings(a: &Facet, b: &Facet, normal: DVec3, mut visit: impl FnMut(DVec3, f64, u64)) {
    if b.disc.is_some() {
        return b.rim_crossings(a, normal, visit);
    } else if a.disc.is_some() {
        return a.rim_crossings(b, normal, |place, height, edge| visit(place - normal * height, -height, edge));
    }
    for (own, from, along) in a.edges() {
        for (other, start, way) in b.edges() {
            let (area, offset) = (along.cross(way).dot(normal), start - from);
            let [share, of_other] = [way, along].map(|edge| offset.cross(edge).dot(normal) / area);
            let is_skew = area * area > PARALLEL * PARALLEL * along.length_squared() * way.length_squared();
            if is_skew && (0.0..=1.0).contains(&share) && (0.0..=1.0).contains(&of_other) {
                visit(from + along * share, normal.dot(along * share - offset - way * of_other), own << 24 | other);
            }
        }
    }
}

impl Facet {
    /// The one that holds a core's farthest point along a direction, and faces that way most squarely.
    fn of(core: &Core, direction: DVec3) -> Self {
        let own = core.own(direction);
        let edge = |ends: [Vertex; 2]| Self {
            vertices: ends.into_iter().collect(),
            normal: None,
            disc: None,
            planes: Vec::new(),
        };
        match core.kind {
            Kind::Segment(half) => edge([(0, core.centre - half), (1, core.centre + half)]),
            Kind::Cylinder(cylinder) if Cylinder::shows_cap(own) => {
                let normal = core.axes.y_axis * own.y.signum();
                Self {
                    vertices: cylinder.feet(own.y.signum()).map(|(number, foot)| (number, core.place(foot))).collect(),
                    normal: Some(normal),
                    disc: Some((core.centre + normal * cylinder.half_length, cylinder.radius)),
                    planes: Vec::new(),
                }
            }
            Kind::Cylinder(cylinder) => {
                let end = |y: f64| core.place(cylinder.side(own).unwrap_or_default().with_y(y));
                edge([(0, end(-cylinder.half_length)), (1, end(cylinder.half_length))])
            }
            Kind::Polytope(mesh, scale) => {
                let vertex = |number: usize| (number as u64, core.place(mesh.vertices[number] * scale));
                let from = mesh.support(own * scale);
                let rise = |to: usize| ((mesh.vertices[to] - mesh.vertices[from]) * scale).normalize().dot(own);
                let edges = mesh.edges[from].iter().map(|edge| (rise(edge.to), edge));
                let (_, flattest) = edges.max_by(|a, b| a.0.total_cmp(&b.0)).expect("every vertex is on a face");
                let [left, right] = flattest.faces.map(|face| &mesh.faces[face]);
                let face = if right.normal.dot(own) > left.normal.dot(own) { right } else { left };
                if core.dimensions == 2 || face.normal.dot(own) < STEEP {
                    return edge([from, flattest.to].map(vertex));
                }
                let (flush, corners) =
                    face.flush.as_deref().map_or((&[][..], &face.corners), |[faces, rim]| (faces, rim));
                let planes = flush.iter().map(|&face| &mesh.faces[face]);
                Self {
                    vertices: corners.iter().copied().map(vertex).collect(),
                    normal: Some(core.axes * face.normal),
                    disc: None,
                    planes: planes.map(|face| [vertex(face.corners[0]).1, core.axes * face.normal]).collect(),
                }
            }
        }
    }

    /// Each edge's number, which is the same from either side, its start, and the way to its end.
    fn edges(&self) -> impl Iterator<Item = (u64, DVec3, DVec3)> {
        let count = self.vertices.len();
        (0..if count == 2 { 1 } else { count }).map(move |k| {
            let [(a, from), (b, to)] = [self.vertices[k], self.vertices[(k + 1) % count]];
            (a.min(b) << 12 | a.max(b), from, to - from)
        })
    }

    /// How far along the axis a place is from it, if it lies over or under it.
    fn height(&self, place: DVec3, axis: DVec3, pair: &Pair) -> Option<f64> {
        let arm = place - self.vertices[0].1;
        let Some(normal) = self.normal else {
            let along = self.vertices[1].1 - self.vertices[0].1;
            let (across, length) = crate::contact_point::split(along.reject_from_normalized(axis))?;
            let (run, aside) = (arm.dot(across), arm.dot(across.cross(axis)));
            let is_over = (-pair.noise..=length + pair.noise).contains(&run) && aside.abs() <= NEAR * pair.size;
            return (is_over && length >= STEEP * along.length()).then(|| axis.dot(arm - along * (run / length)));
        };
        let height = arm.dot(normal) / axis.dot(normal);
        let foot = place - axis * height;
        let is_over = match self.disc {
            Some((centre, radius)) => foot.distance(centre) <= radius,
            None => self
                .edges()
                .all(|(_, from, along)| along.cross(foot - from).dot(normal) >= -pair.noise * along.length()),
        };
        // Of the planes of a convex surface, the one that a place is farthest outside is the one under it.
        let heights = self.planes.iter().map(|&[on, own]| (place - on).dot(own) / axis.dot(own));
        is_over.then(|| heights.reduce(if axis.dot(normal) > 0.0 { f64::max } else { f64::min }).unwrap_or(height))
    }

    /// Visits each place on another facet's edges that lies over this cap's rim, with its height and a number.
    fn rim_crossings(&self, other: &Self, axis: DVec3, mut visit: impl FnMut(DVec3, f64, u64)) {
        let (Some((centre, radius)), Some(normal)) = (self.disc, self.normal) else { return };
        let height = |vector: DVec3| vector.dot(normal) / axis.dot(normal);
        for (edge, from, along) in other.edges() {
            let [start, way] = [from - centre, along].map(|vector| vector - axis * height(vector));
            let middle = -start.dot(way) / way.length_squared();
            let half = ((radius * radius - (start + way * middle).length_squared()) / way.length_squared()).sqrt();
            for (side, share) in (0..).zip([middle - half, middle + half]).filter(|(_, it)| (0.0..=1.0).contains(it)) {
                visit(from + along * share, height(from + along * share - centre), edge << 1 | side);
            }
        }
    }
}
