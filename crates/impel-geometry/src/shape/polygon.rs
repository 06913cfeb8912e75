//! Simple polygons: their checks, and their convex pieces.
//!
//! A concave one is cut into triangles by clipping ears, and neighbours are joined again wherever the result is convex
//! (Hertel and Mehlhorn).

use glam::DVec3;

use super::polytope::{Face, Mesh};
use super::stored::{FLAT, Flaw, STRAIGHT, unit_sized};

/// A polygon that neither crosses nor touches itself.
pub(super) struct Simple {
    /// Anticlockwise.
    pub corners: Vec<DVec3>,
    /// The corners of each convex piece, likewise.
    pub pieces: Vec<Vec<DVec3>>,
}

pub(super) fn simple(given: &[DVec3]) -> Result<Simple, Flaw> {
    if given.len() < 3 {
        return Err(Flaw::TooFew);
    }
    let points = unit_sized(given)?;
    check(&points)?;
    let mut ring: Vec<usize> = (0..points.len()).collect();
    let area: f64 = ring.iter().map(|&k| points[k].cross(points[(k + 1) % points.len()]).z).sum();
    if area.abs() <= FLAT {
        return Err(Flaw::Flat);
    } else if area < 0.0 {
        ring.reverse();
    }
    straighten(&points, &mut ring);
    let mut pieces =
        if is_convex(&points, &ring) { vec![ring.clone()] } else { joined(&points, ears(&points, &ring)?) };
    pieces.iter_mut().for_each(|piece| straighten(&points, piece));
    pieces.retain(|piece| piece.len() > 2);
    let places = |ring: &Vec<usize>| ring.iter().map(|&point| given[point]).collect();
    Ok(Simple { corners: places(&ring), pieces: pieces.iter().map(places).collect() })
}

/// The mesh of a convex polygon whose corners run anticlockwise, and where its centroid lies among them.
pub(super) fn convex(corners: &[DVec3]) -> (Mesh, DVec3) {
    let face = |from: usize| {
        let to = (from + 1) % corners.len();
        let along = corners[to] - corners[from];
        Face { normal: DVec3::new(along.y, 0.0 - along.x, 0.0) / along.length(), corners: vec![from, to], flush: None }
    };
    Mesh::new(2, corners, (0..corners.len()).map(face).collect())
}

fn distance(point: DVec3, [from, to]: [DVec3; 2]) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

/// How far a point lies to the left of the line through two others.
fn left_of(point: DVec3, [from, to]: [DVec3; 2]) -> f64 {
    (to - from).cross(point - from).z / from.distance(to)
}

fn check(points: &[DVec3]) -> Result<(), Flaw> {
    let count = points.len();
    let pairs = || (1..count).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    if let Some((earlier, later)) = pairs().find(|&(a, b)| points[a].distance(points[b]) <= STRAIGHT) {
        return Err(Flaw::Repeated { earlier, later });
    }
    let farthest =
        points.iter().fold(points[0], |a, &b| if b.distance(points[0]) > a.distance(points[0]) { b } else { a });
    if points.iter().all(|&point| left_of(point, [points[0], farthest]).abs() <= FLAT) {
        return Err(Flaw::Flat);
    }
    let ends = |side: usize| [side, (side + 1) % count];
    let line = |side: usize| ends(side).map(|point| points[point]);
    let touches = |a: usize, b: usize| {
        ends(a).iter().any(|end| !ends(b).contains(end) && distance(points[*end], line(b)) <= STRAIGHT)
    };
    let straddles = |a: usize, b: usize| {
        let [from, to] = line(a).map(|end| left_of(end, line(b)));
        from.min(to) < -STRAIGHT && from.max(to) > STRAIGHT
    };
    match pairs().find(|&(a, b)| touches(a, b) || touches(b, a) || (straddles(a, b) && straddles(b, a))) {
        Some((earlier, later)) => Err(Flaw::Crossing { earlier, later }),
        None => Ok(()),
    }
}

/// The corner at a place in a ring, between those before and after it.
fn around(ring: &[usize], place: usize) -> [usize; 3] {
    [ring.len() - 1, 0, 1].map(|step| ring[(place + step) % ring.len()])
}

/// Drops the corners at which a ring of points of unit extent runs straight on.
pub(super) fn straighten(points: &[DVec3], ring: &mut Vec<usize>) {
    for place in (0..ring.len()).rev() {
        let [before, here, after] = around(ring, place).map(|point| points[point]);
        if distance(here, [before, after]) <= STRAIGHT {
            ring.remove(place);
        }
    }
}

fn is_convex(points: &[DVec3], ring: &[usize]) -> bool {
    let corners = (0..ring.len()).map(|place| around(ring, place).map(|point| points[point]));
    corners.into_iter().all(|[before, here, after]| left_of(here, [before, after]) <= STRAIGHT)
}

/// Triangles that fill a ring. The ear with the shortest cut goes first, which avoids slivers.
fn ears(points: &[DVec3], ring: &[usize]) -> Result<Vec<Vec<usize>>, Flaw> {
    let (mut ring, mut triangles) = (ring.to_vec(), Vec::new());
    while ring.len() > 3 {
        let corners = |place: usize| around(&ring, place).map(|point| points[point]);
        let cut = |place: usize| corners(place)[0].distance_squared(corners(place)[2]);
        let is_ear = |&place: &usize| {
            let [a, b, c] = corners(place);
            let is_inside = |&point: &usize| {
                [[c, a], [a, b], [b, c]].into_iter().all(|side| left_of(points[point], side) >= -0.5 * STRAIGHT)
            };
            let own = around(&ring, place);
            left_of(b, [a, c]) < 0.0 && !ring.iter().filter(|point| !own.contains(point)).any(is_inside)
        };
        let mut places: Vec<_> = (0..ring.len()).map(|place| (cut(place), place)).collect();
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ear = places.into_iter().map(|(_, place)| place).find(is_ear).ok_or(Flaw::Flat)?;
        triangles.push(around(&ring, ear).to_vec());
        ring.remove(ear);
    }
    triangles.push(ring);
    Ok(triangles)
}

/// Joins each ear to the later piece across its cut, if the two are convex together.
fn joined(points: &[DVec3], mut pieces: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let cuts: Vec<_> = pieces.iter().map(|ear| [ear[2], ear[0]]).collect();
    for [from, to] in cuts {
        // A piece that has a side, with its corners from that side's end round to its start.
        let beside = |from: usize, to: usize| {
            pieces.iter().enumerate().find_map(|(number, piece)| {
                let end = (0..piece.len()).find(|&place| around(piece, place)[..2] == [from, to])?;
                Some((number, [&piece[end..], &piece[..end]].concat()))
            })
        };
        let (Some((own, first)), Some((other, second))) = (beside(from, to), beside(to, from)) else { continue };
        let both = [&first[1..], &second[1..]].concat();
        if is_convex(points, &both) {
            pieces[own] = both;
            pieces.remove(other);
        }
    }
    pieces
}
