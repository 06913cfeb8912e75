//! The convex hull of points in space.
//!
//! The point that lies farthest outside is added, and replaces the triangles that it can see, until none is left or
//! [`MOST_SIDES`] have been added (Quickhull). What a point sees is decided exactly, on whole-number coordinates, so the
//! surface always closes. Triangles that lie in one plane then become one face.

use std::collections::BTreeSet;

use glam::DVec3;

use super::polytope::{Face, Mesh};
use super::stored::{FLAT, Flaw, MOST_SIDES, STRAIGHT, unit_sized};
use crate::seam::FLUSH;

/// Steps of the grid in the points' extent: as many as leave a determinant room in 128 bits.
const GRID: f64 = (1_u64 << 39) as f64;

struct Triangle {
    corners: [usize; 3],
    /// Points, each after its height over it.
    outside: Vec<(f64, usize)>,
}

/// The hull, and where its centroid lies among the points.
pub(super) fn hull(given: &[DVec3]) -> Result<(Mesh, DVec3), Flaw> {
    if given.len() < 4 {
        return Err(Flaw::TooFew);
    }
    let points = unit_sized(given)?;
    let mut triangles = triangles(&points)?;
    let upward = |&[a, b, c]: &[usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]);
    // The largest have the truest planes, and a sliver along an edge is taken up by a face beside it.
    triangles.sort_by(|a, b| upward(a).length_squared().total_cmp(&upward(b).length_squared()));
    let used: BTreeSet<usize> = triangles.iter().flatten().copied().collect();
    let mut faces = Vec::new();
    while let Some(triangle) = triangles.pop() {
        let normal = upward(&triangle) / upward(&triangle).length();
        let is_level = |&point: &usize| normal.dot(points[point] - points[triangle[0]]).abs() <= STRAIGHT;
        triangles.retain(|other| !other.iter().all(is_level));
        let corners = outline(&points, used.iter().copied().filter(is_level).collect(), normal);
        faces.extend((corners.len() > 2).then_some(Face { normal, corners, flush: None }));
    }
    let kept: Vec<usize> =
        BTreeSet::from_iter(faces.iter().flat_map(|face| &face.corners).copied()).into_iter().collect();
    for corner in faces.iter_mut().flat_map(|face| &mut face.corners) {
        *corner = kept.partition_point(|point| point < corner);
    }
    let points: Vec<_> = kept.iter().map(|&point| points[point]).collect();
    for own in 0..faces.len() {
        let normal = faces[own].normal;
        let flush: Vec<_> = (0..faces.len()).filter(|&other| faces[other].normal.distance(normal) <= FLUSH).collect();
        if flush.len() > 1 {
            let members = BTreeSet::from_iter(flush.iter().flat_map(|&face| &faces[face].corners).copied());
            faces[own].flush = Some(Box::new([flush, outline(&points, members.into_iter().collect(), normal)]));
        }
    }
    Ok(Mesh::new(3, &kept.iter().map(|&point| given[point]).collect::<Vec<_>>(), faces))
}

/// Anticlockwise, seen from outside.
fn triangles(points: &[DVec3]) -> Result<Vec<[usize; 3]>, Flaw> {
    let farthest = |distance: &dyn Fn(DVec3) -> f64| {
        let best = (0..points.len()).max_by(|&a, &b| distance(points[a]).total_cmp(&distance(points[b])));
        best.filter(|&point| distance(points[point]) > FLAT).ok_or(Flaw::Flat)
    };
    let a = farthest(&|point| point.length())?;
    let b = farthest(&|point| point.distance(points[a]))?;
    let along = (points[b] - points[a]).normalize();
    let c = farthest(&|point| along.cross(point - points[a]).length())?;
    let normal = along.cross(points[c] - points[a]).normalize();
    let d = farthest(&|point| normal.dot(point - points[a]).abs())?;

    let grid: Vec<_> = points.iter().map(|point| (*point * GRID).round().to_array().map(|part| part as i128)).collect();
    let sees = |point: usize, [a, b, c]: [usize; 3]| {
        let [u, v, w] = [b, c, point].map(|corner| [0, 1, 2].map(|axis| grid[corner][axis] - grid[a][axis]));
        w[0] * (u[1] * v[2] - u[2] * v[1]) + w[1] * (u[2] * v[0] - u[0] * v[2]) + w[2] * (u[0] * v[1] - u[1] * v[0]) > 0
    };
    let (b, c) = if sees(d, [a, b, c]) { (c, b) } else { (b, c) };
    // Each point that is still outside is kept with one triangle that it sees, the farthest last.
    let share_out = |mut outside: Vec<usize>, corners: Vec<[usize; 3]>| -> Vec<Triangle> {
        let triangle = |corners @ [a, b, c]: [usize; 3]| {
            let normal = (points[b] - points[a]).cross(points[c] - points[a]).normalize_or_zero();
            let seeing = outside.extract_if(.., |point| sees(*point, corners));
            let mut seeing: Vec<_> = seeing.map(|point| (normal.dot(points[point] - points[a]), point)).collect();
            seeing.sort_by(|a, b| a.0.total_cmp(&b.0));
            Triangle { corners, outside: seeing }
        };
        corners.into_iter().map(triangle).collect()
    };
    let mut triangles = share_out((0..points.len()).collect(), vec![[a, b, c], [b, a, d], [c, b, d], [a, c, d]]);
    for _ in 4..MOST_SIDES {
        let farthest =
            triangles.iter().filter_map(|triangle| triangle.outside.last()).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(_, point)) = farthest else { break };
        let seen: Vec<_> = triangles.extract_if(.., |triangle| sees(point, triangle.corners)).collect();
        let edges: BTreeSet<_> =
            seen.iter().map(|it| it.corners).flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        let horizon = edges.iter().filter(|&&(from, to)| !edges.contains(&(to, from)));
        let outside = seen.iter().flat_map(|triangle| &triangle.outside).map(|&(_, point)| point).collect();
        triangles.extend(share_out(outside, horizon.map(|&(from, to)| [from, to, point]).collect()));
    }
    Ok(triangles.into_iter().map(|triangle| triangle.corners).collect())
}

/// The corners among points that lie in one plane, anticlockwise about its normal (Andrew's monotone chain).
fn outline(points: &[DVec3], mut members: Vec<usize>, normal: DVec3) -> Vec<usize> {
    let (across, up) = normal.any_orthonormal_pair();
    let key = |&point: &usize| (points[point].dot(across) + 0.0, points[point].dot(up) + 0.0);
    members.sort_by(|a, b| key(a).0.total_cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
    let bulge = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]).dot(normal);
    let mut corners = Vec::new();
    for _ in 0..2 {
        let start = corners.len();
        for &point in &members {
            while matches!(corners[start..], [.., a, b] if bulge([a, b, point]) <= 0.0) {
                corners.pop();
            }
            corners.push(point);
        }
        corners.pop();
        members.reverse();
    }
    super::polygon::straighten(points, &mut corners);
    corners
}
