//! The distance between convex sets, from the support function of their difference (Gilbert, Johnson and Keerthi, 1988).

use glam::DVec3;

use crate::contact_point::split;

/// Flat shapes take a handful of rounds. On a curved one each gains about a bit of the normal.
const ROUNDS: usize = 48;

/// A direction that separates two sets.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    /// A unit vector from the second to the first.
    pub normal: DVec3,
    /// How far apart they are along it; negative in overlap.
    pub separation: f64,
    /// The first's point that is nearest to the second.
    pub witness: DVec3,
}

/// A point of the difference of the sets, and the first set's part in it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Vertex {
    at: DVec3,
    first: DVec3,
}

/// The part of a simplex that is nearest to the origin.
#[derive(Clone, Copy)]
struct Nearest {
    vertices: [Vertex; 3],
    count: usize,
    /// From the origin to it.
    way: DVec3,
    witness: DVec3,
}

/// The axis along which two sets are farthest apart, to within `noise`; none unless they are apart.
///
/// `support` gives the point of the first that lies least far along a normal, and that of the second that lies farthest.
pub(super) fn distance(support: impl Fn(DVec3) -> [DVec3; 2], mut normal: DVec3, noise: f64) -> Option<Axis> {
    let mut best = Axis { normal, separation: f64::NEG_INFINITY, witness: DVec3::ZERO };
    let mut simplex: Option<Nearest> = None;
    for _ in 0..ROUNDS {
        let [first, second] = support(normal);
        let (new, separation) = (Vertex { at: first - second, first }, normal.dot(first - second));
        if separation >= best.separation {
            (best.normal, best.separation) = (normal, separation);
        }
        let next = match simplex {
            None => Some(point(new)),
            Some(old) if old.way.dot(normal) - best.separation <= noise => break,
            Some(old) if old.vertices[..old.count].contains(&new) => break,
            Some(Nearest { vertices: [a, ..], count: 1, .. }) => Some(segment(new, a)),
            Some(Nearest { vertices: [a, b, _], count: 2, .. }) => Some(triangle(new, a, b)),
            Some(Nearest { vertices, .. }) => tetrahedron(new, vertices),
        };
        let Some((next, (way, _))) = next.and_then(|next| Some((next, split(next.way).filter(|way| way.1 > noise)?)))
        else {
            break;
        };
        (simplex, normal, best.witness) = (Some(next), way, next.witness);
    }
    (best.separation > noise).then_some(best)
}

fn point(a: Vertex) -> Nearest {
    Nearest { vertices: [a; 3], count: 1, way: a.at, witness: a.first }
}

fn segment(a: Vertex, b: Vertex) -> Nearest {
    let along = b.at - a.at;
    match -a.at.dot(along) / along.length_squared() {
        share if share >= 1.0 => point(b),
        share if share > 0.0 => {
            // A second projection leaves it square to the segment however short it is.
            let way = (a.at + along * share).reject_from(along);
            Nearest { vertices: [a, b, b], count: 2, way, witness: a.first.lerp(b.first, share) }
        }
        _ => point(a),
    }
}

fn nearer(a: Nearest, b: Nearest) -> Nearest {
    if b.way.length_squared() < a.way.length_squared() { b } else { a }
}

/// `a` is new, and so belongs to the answer.
fn triangle(a: Vertex, b: Vertex, c: Vertex) -> Nearest {
    let sides = [c.at - b.at, a.at - c.at, b.at - a.at];
    // The two shortest sides of a sliver give the truest normal.
    let longest = DVec3::from_array(sides.map(DVec3::length_squared)).max_position();
    let normal = sides[(longest + 1) % 3].cross(sides[(longest + 2) % 3]);
    let weights = DVec3::from_array([(b, 0), (c, 1), (a, 2)].map(|(from, k)| from.at.cross(sides[k]).dot(normal)));
    match (weights.y > 0.0, weights.z > 0.0) {
        (true, true) if weights.x > 0.0 => {
            let witness = (a.first * weights.x + b.first * weights.y + c.first * weights.z) / weights.element_sum();
            Nearest { vertices: [a, b, c], count: 3, way: a.at.project_onto(normal), witness }
        }
        (true, true) => segment(b, c),
        (true, false) => segment(a, b),
        (false, true) => segment(a, c),
        (false, false) => nearer(segment(a, b), segment(a, c)),
    }
}

/// None if it holds the origin.
fn tetrahedron(new: Vertex, [a, b, c]: [Vertex; 3]) -> Option<Nearest> {
    let faces_origin = |&[p, q, opposite]: &[Vertex; 3]| {
        let normal = (p.at - new.at).cross(q.at - new.at);
        normal.dot(new.at) * normal.dot(opposite.at - new.at) >= 0.0
    };
    [[a, b, c], [b, c, a], [c, a, b]]
        .into_iter()
        .filter(faces_origin)
        .map(|[p, q, _]| triangle(new, p, q))
        .reduce(nearer)
}
