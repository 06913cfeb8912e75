//! Bodies against terrain, which is solid below its triangles and ends in sheer sides at its rim.
//!
//! Only ridges and peaks can touch as edges and vertices, so a flat stretch acts as one plane however it is tiled.

use glam::DVec3;
use parry3d_f64::math::Pose;
use parry3d_f64::query::{PointQueryWithLocation, sat};
use parry3d_f64::shape::{Cuboid, Triangle, TrianglePointLocation};

use super::convex::Visitor;
use super::ground::{Facet, Ground, Node, Patch};
use crate::Terrain;
use crate::contact_point::{Part, Probe, is_same_way, retain_from, split};
use crate::pairs::convex::distance_to;
use crate::pairs::core::Core;
use crate::shape::frame::{Frame, signs};
use crate::wedge::{Spot, Wedge};
use crate::{ContactPoint, Placed, ROUND_OFF, Shape};

/// The edges that leave a node toward greater numbers, each with the third corner of a triangle beside it.
const EDGES: [[Node; 2]; 3] = [[Node::X, Node::ONE], [Node::Y, Node::ONE], [Node::ONE, Node::X]];

/// The steps along all of a node's edges.
const SPOKES: [Node; 6] = [Node::X, Node::NEG_X, Node::Y, Node::NEG_Y, Node::ONE, Node::NEG_ONE];

/// A box keeps this many contact points with ridges and peaks without any being sifted out.
const FEW: usize = 4;

/// Radians: the least and the greatest tilt for which the sifted contact points still hold a box up.
const TILTS: [f64; 2] = [1e-4, 0.1];

/// A corner that is sunk by less than this share of its depth under the box's centre rests on the terrain.
const RESTING: f64 = 0.25;

/// In tiles: how far around a body `clearance` looks, so that a body high in the air costs little.
const LOOKOUT: f64 = 6.0;

pub(crate) fn contact_points(
    dimensions: usize,
    body: &Placed,
    terrain: &Terrain,
    margin: f64,
    out: &mut Vec<ContactPoint>,
) {
    let ground = Ground::new(terrain);
    let start = out.len();
    match body.shape {
        Shape::Ball { radius } => ball(&ground, DVec3::ZERO, &mut Probe::new(body.position, radius, margin, 0, out)),
        Shape::Cuboid { .. } => cuboid(&ground, &Frame::of(dimensions, body), margin, out),
        _ => convex(&ground, dimensions, body, margin, out),
    }
    if ground.is_strip() {
        for contact in &mut out[start..] {
            (contact.point.z, contact.normal.z) = (0.0, 0.0);
        }
    }
}

/// `inward` leads from a box's corner to its centre, and is zero for a ball.
fn ball(ground: &Ground, inward: DVec3, probe: &mut Probe) {
    let centre = probe.centre;
    let noise = ROUND_OFF * (centre.abs().max_element() + ground.size() + probe.radius);
    let reach = probe.reach() + noise;
    let patch = ground.patch(centre, DVec3::splat(reach));
    if centre.y - reach > ground.summit(patch) || !centre.is_finite() {
        return;
    }
    let (facet, top) = ground.under(centre);
    if top.x == centre.x && top.z == centre.z {
        if centre.y <= top.y + noise {
            return buried(ground, &facet, inward, noise, probe);
        }
    } else if let Some((normal, distance)) = split((centre - top).with_y(0.0)).filter(|_| centre.y <= top.y) {
        probe.flat(normal, distance);
    }
    for tile in patch.tiles() {
        for second in [false, true] {
            let facet = ground.facet(tile, second);
            let (upward, rise) = (facet.upward(), centre.y - facet.level(centre));
            let share = rise / upward.length_squared();
            let outside = ground.outside(&facet, centre - upward * share).max(0.0);
            if rise * share + outside * outside > reach * reach {
                continue;
            }
            if outside > noise {
                ball_on_outline(ground, &facet, noise, probe);
            } else if rise >= 0.0 {
                face(ground, &facet, noise, probe);
            }
        }
    }
}

/// Adds the way out for a centre that is on or under a triangle: up, or through the rim if that is nearer.
fn buried(ground: &Ground, facet: &Facet, inward: DVec3, noise: f64, probe: &mut Probe) {
    let (_, height) = facet.plane(probe.centre);
    let (low, high) = (ground.min - probe.centre, probe.centre - ground.max);
    let sides = [(DVec3::NEG_X, low.x), (DVec3::X, high.x), (DVec3::NEG_Z, low.z), (DVec3::Z, high.z)];
    let sides = sides.into_iter().take(if ground.is_strip() { 2 } else { 4 });
    // A box that rests on the terrain is not pushed off it by a corner that is sunk near the rim.
    let rests = |normal: DVec3| normal.dot(inward) < 0.0 && -height < RESTING * inward.y;
    match sides.filter(|side| side.1 > height + noise && !rests(side.0)).max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((normal, height)) => probe.flat(normal, height),
        None => face(ground, facet, noise, probe),
    }
}

/// Adds the nearest point on a triangle's outline, unless the surface leads on from there to somewhere nearer.
fn ball_on_outline(ground: &Ground, facet: &Facet, noise: f64, probe: &mut Probe) {
    let facet = facet.nodes();
    let corner = |k: usize| ground.vertex(facet[k]) - probe.centre;
    let (nearest, location) = nearest_on([corner(0), corner(1), corner(2)], ground.size());
    let Some((away, distance)) = split(-nearest).filter(|&(away, distance)| distance <= probe.reach() && away.y >= 0.0)
    else {
        return;
    };
    let falls_away = |spoke: DVec3| distance * away.dot(spoke) <= 0.1 * noise * spoke.abs().max_element();
    match location {
        TrianglePointLocation::OnVertex(corner) => {
            let node = facet[corner as usize];
            if SPOKES.iter().all(|&step| falls_away(ground.spoke(node, step))) {
                probe.add(Part::Sharp(4 * ground.number(node)), away, distance);
            }
        }
        TrianglePointLocation::OnEdge(edge, _) => {
            let [a, b, c] = turns(facet)[edge as usize];
            if ground.bulge([a, b], [c, a + b - c]) > 0.0 && falls_away(ground.spoke(a, b - c)) {
                probe.add(edge_part(ground, a, b), away, distance);
            }
        }
        _ => {}
    }
}

/// Adds a triangle's plane. Across a valley the next triangle bounds the same hollow, and is added too: the centre can
/// reach it without ever having been square to it.
fn face(ground: &Ground, facet: &Facet, noise: f64, probe: &mut Probe) {
    let (normal, height) = facet.plane(probe.centre);
    probe.flat(normal, height);
    let reach = probe.reach() + noise - 2.0 * height.min(0.0);
    let inside = ground.outside(facet, probe.centre - normal * height).min(0.0);
    if inside * inside + height * height > reach * reach {
        return;
    }
    for [a, b, c] in turns(facet.nodes()) {
        let (arm, along, wing) = (probe.centre - ground.vertex(a), ground.spoke(a, b - a), a + b - c);
        let near = arm.cross(along).length_squared() <= reach * reach * along.length_squared();
        if near && ground.bulge([a, b], [c, wing]) < 0.0 {
            let (normal, distance) = ground.facet_of([a, b, wing]).plane(probe.centre);
            if height <= noise || distance >= height {
                probe.flat(normal, distance);
            }
        }
    }
}

/// A triangle's corners, starting from each in turn.
#[inline]
fn turns([a, b, c]: [Node; 3]) -> [[Node; 3]; 3] {
    [[a, b, c], [b, c, a], [c, a, b]]
}

/// The point of a triangle that is nearest to the origin. `size` is about that of the triangle.
fn nearest_on([a, b, c]: [DVec3; 3], size: f64) -> (DVec3, TrianglePointLocation) {
    let scale = size.recip();
    let (projection, location) =
        Triangle::new(a * scale, b * scale, c * scale).project_local_point_and_get_location(DVec3::ZERO, true);
    (projection.point * size, location)
}

fn edge_part(ground: &Ground, a: Node, b: Node) -> Part {
    let step = (b - a).abs();
    Part::Sharp(4 * ground.number(a.min(b)) + (step.x + 2 * step.y) as u64)
}

fn cuboid(ground: &Ground, frame: &Frame, margin: f64, out: &mut Vec<ContactPoint>) {
    let bounds = (frame.bounds() + margin) * (1.0 + ROUND_OFF);
    let patch = ground.patch(frame.centre, bounds);
    let summit = ground.summit(patch) + ROUND_OFF * (frame.centre.y.abs() + bounds.y);
    if frame.centre.y - bounds.y > summit {
        return;
    }
    frame.corner_touches(margin, out, |probe| {
        if probe.centre.y - margin <= summit {
            ball(ground, frame.centre - probe.centre, probe);
        }
    });
    let start = out.len();
    for node in patch.nodes().filter(|node| node.y == 0 || !ground.is_strip()) {
        let place = frame.place(ground.vertex(node));
        out.extend(peak(ground, node, frame, place, margin));
        if !ground.is_strip() {
            ridges(ground, patch, node, frame, place, margin, out);
        }
    }
    if out.len() - start > FEW {
        sift(frame, out, start);
    }
}

fn convex(ground: &Ground, dimensions: usize, body: &Placed, margin: f64, out: &mut Vec<ContactPoint>) {
    let (frame, visitor) = (Frame::of(dimensions, body), Visitor::new(dimensions, body, margin));
    let bounds = (frame.bounds() + margin) * (1.0 + ROUND_OFF);
    let patch = ground.patch(frame.centre, bounds);
    if frame.centre.y - bounds.y > ground.summit(patch) + ROUND_OFF * (frame.centre.y.abs() + bounds.y) {
        return;
    }
    let search = |_, probe: &mut Probe| ball(ground, frame.centre - probe.centre, probe);
    if let Shape::Cylinder { .. } = body.shape {
        let normals = normals_near(ground, patch, body, margin);
        normals.into_iter().for_each(|normal| visitor.vertex_touches(Some(normal), out, search));
    } else {
        visitor.vertex_touches(None, out, search);
    }
    let first = out.len();
    let at = |node: Node| (Part::Sharp(4 * ground.number(node)), SPOKES.map(|step| ground.spoke(node, step)));
    for node in patch.nodes().filter(|node| node.y == 0 || !ground.is_strip()) {
        let vertex = ground.vertex(node);
        if ground.is_strip() {
            if ground.bulge([node, node], [node - Node::X, node + Node::X]) > 0.0 {
                let (part, spokes) = at(node);
                out.extend(visitor.peak_touch(vertex.with_z(0.0), &spokes[..2], part));
            }
            continue;
        }
        for [step, wing] in EDGES.into_iter().filter(|[step, _]| (node + *step).cmple(patch.last + 1).all()) {
            let (end, ends) = (node + step, [vertex, ground.vertex(node + step)]);
            if frame.may_reach(frame.place(ends[0]), frame.place(ends[1]), margin)
                && ground.bulge([node, end], [node + wing, end - wing]) > 0.0
            {
                let wings = [ground.spoke(node, wing), ground.spoke(node, step - wing)];
                visitor.ridge_touches((ends, wings, edge_part(ground, node, end)), |k| at([node, end][k]), out, first);
            }
        }
        if let Some((depth, wings, part)) = rim_corner(ground, node, &frame) {
            visitor.ridge_touches(([vertex, vertex - DVec3::Y * depth], wings, part), |_| at(node), out, first);
        }
    }
}

/// The different normals of the triangles and sheer sides whose planes a body comes within `margin` of.
fn normals_near(ground: &Ground, patch: Patch, body: &Placed, margin: f64) -> Vec<DVec3> {
    let (low, high) = (ground.min - body.position, body.position - ground.max);
    let sides = [(DVec3::NEG_X, low.x), (DVec3::X, high.x), (DVec3::NEG_Z, low.z), (DVec3::Z, high.z)];
    let sides = sides.into_iter().filter(|&(_, height)| height >= -body.shape.bounding_radius());
    let facets = patch.tiles().flat_map(|tile| [false, true].map(|second| ground.facet(tile, second)));
    let mut normals: Vec<DVec3> = Vec::new();
    for (normal, height) in facets.map(|facet| facet.plane(body.position)).chain(sides) {
        if height - body.extent(-normal) <= margin && !normals.iter().any(|&known| is_same_way(known, normal)) {
            normals.push(normal);
        }
    }
    normals
}

/// The upright edge where two of the sheer sides meet, if a node is a corner of the rim: how far down it matters to a
/// body, its wings, and its part.
fn rim_corner(ground: &Ground, node: Node, frame: &Frame) -> Option<(f64, [DVec3; 2], Part)> {
    (node.cmpeq(Node::ZERO) | node.cmpeq(ground.tiles)).all().then(|| {
        let depth = (ground.level(node) - frame.centre.y).max(0.0) + frame.half.element_sum();
        let inward = (ground.min + ground.max) * 0.5 - ground.vertex(node);
        let part = Part::Sharp(4 * ground.number(node + Node::Y * (ground.tiles + 1)) + 1);
        (depth, [DVec3::X, DVec3::Z].map(|axis| axis * inward), part)
    })
}

/// The contact point of a box's face with a node that stands out in every direction. `place` is the node in the box's axes.
#[inline]
fn peak(ground: &Ground, node: Node, frame: &Frame, place: DVec3, margin: f64) -> Option<ContactPoint> {
    let stands_out = |[step, _]: &[Node; 2]| ground.bulge([node, node], [node - *step, node + *step]) > 0.0;
    let part = Part::Sharp(4 * ground.number(node));
    let vertex = ground.vertex(node);
    if ground.is_strip() {
        let spokes = [Node::X, Node::NEG_X].map(|step| ground.spoke(node, step));
        stands_out(&EDGES[0]).then(|| frame.vertex_touch(vertex.with_z(0.0), &spokes, DVec3::Y, margin, part))?
    } else {
        // A peak that has gone right through a thin box is still under it.
        let near = frame.may_reach(place, place - frame.vector(DVec3::Y) * frame.half.max_element(), margin);
        (near && EDGES.iter().all(stands_out))
            .then(|| frame.vertex_touch(vertex, &SPOKES.map(|step| ground.spoke(node, step)), DVec3::Y, margin, part))?
    }
}

/// Appends the contact points of a box's edges with the ridges that start at a node.
#[inline]
fn ridges(
    ground: &Ground,
    patch: Patch,
    node: Node,
    frame: &Frame,
    place: DVec3,
    margin: f64,
    out: &mut Vec<ContactPoint>,
) {
    for [step, wing] in EDGES {
        let end = node + step;
        if end.x > patch.last.x + 1 || end.y > patch.last.y + 1 {
            continue;
        }
        let ends = [place, frame.place(ground.vertex(end))];
        if frame.may_reach(ends[0], ends[1], margin) && ground.bulge([node, end], [node + wing, end - wing]) > 0.0 {
            let wings = [frame.vector(ground.spoke(node, wing)), frame.vector(ground.spoke(node, step - wing))];
            frame.ridge_touches(ends, wings, margin, edge_part(ground, node, end), out);
        }
    }
    if let Some((depth, wings, part)) = rim_corner(ground, node, frame) {
        let ends = [place, place - frame.vector(DVec3::Y) * depth];
        frame.ridge_touches(ends, wings.map(|wing| frame.vector(wing)), margin, part, out);
    }
}

/// Keeps, of the contact points from `start` on, the deepest and those that would be the deepest if the box were tipped a
/// little or a lot toward any of its corners. They span the rest, so they hold it up as all would.
fn sift(frame: &Frame, out: &mut Vec<ContactPoint>, start: usize) {
    const TRIALS: usize = 1 + 8 * TILTS.len();
    let mut deepest = [(f64::INFINITY, 0); TRIALS];
    for (index, contact) in out[start..].iter().enumerate() {
        let place = frame.place(contact.point);
        for (trial, best) in deepest.iter_mut().enumerate() {
            let gap = contact.gap - TILTS.get(trial / 8).map_or(0.0, |tilt| tilt * place.dot(signs(trial as u64)));
            if gap < best.0 {
                *best = (gap, index);
            }
        }
    }
    retain_from(out, start, |index, _| deepest.iter().any(|best| best.1 == index));
}

/// Visits the wedge of the column under each triangle that holds a spot.
pub(crate) fn wedges(terrain: &Terrain, spot: &Spot, visit: &mut impl FnMut(u64, Wedge)) {
    let ground = Ground::new(terrain);
    let inner = Spot { reach: spot.tolerance, ..*spot };
    for tile in ground.patch(spot.place, DVec3::splat(spot.tolerance)).tiles() {
        for second in [false, true].into_iter().take(if ground.is_strip() { 1 } else { 2 }) {
            let facet = ground.facet(tile, second);
            let (up, height) = facet.plane(spot.place);
            if height > spot.tolerance {
                continue;
            }
            // Each side's outward normal, the spot's height over it, and whether it is part of the rim.
            let side = |[a, b, c]: [Node; 3]| {
                let normal = ground.spoke(a, b - a).cross(DVec3::Y).normalize();
                (normal, (spot.place - ground.vertex(a)).dot(normal), !ground.has(a + b - c))
            };
            let mut sides = turns(facet.nodes()).map(side);
            if ground.is_strip() {
                sides[0] = (DVec3::NEG_X, facet.origin.x - spot.place.x, tile.x == 0);
                sides[2].1 = f64::NEG_INFINITY;
            }
            sides.sort_by(|a, b| b.1.total_cmp(&a.1));
            let Some(mut wedge) = spot.within(height.max(sides[0].1)) else { continue };
            for (normal, height, is_rim) in sides.into_iter().take(2) {
                wedge.offer(if is_rim { spot } else { &inner }, normal, height);
            }
            let (foot, count) = (wedge.apex, wedge.normals().len());
            wedge.offer(spot, up, height);
            if wedge.normals().len() > count {
                wedge.apex = foot.with_y(facet.level(foot));
            }
            visit(2 * ground.number(tile) + u64::from(second), wedge);
        }
    }
}

pub(crate) fn clearance(dimensions: usize, body: &Placed, terrain: &Terrain, within: f64) -> f64 {
    let ground = Ground::new(terrain);
    let frame = Frame::of(dimensions, body);
    let (centre, bounds) = (body.position, frame.bounds());
    let beside = ((ground.min - centre).max(centre - ground.max) - bounds).with_y(f64::NEG_INFINITY).max_element();
    let lookout = within.min(LOOKOUT * ground.size() + bounds.max_element());
    if beside >= lookout || !centre.is_finite() {
        return beside.min(within);
    }
    let mut least = lookout.min(over_ground(&ground, body, &frame));
    let patch = ground.patch(centre, bounds + least.max(0.0));
    if centre.y - bounds.y - ground.summit(patch) >= least {
        return least;
    }
    for tile in patch.tiles() {
        let far = ground.vertex(tile + 1).with_y(ground.summit(Patch { first: tile, last: tile }));
        let near = (far - ground.tile).with_y(f64::NEG_INFINITY);
        let outside = ((near - centre).max(centre - far) - bounds).max(DVec3::ZERO);
        if outside.length_squared().sqrt() <= least.max(0.0) {
            solid_faces(&ground, tile, centre.y - bounds.y, |corners| {
                least = match body.shape {
                    Shape::Ball { radius } => {
                        least.min(nearest_on(corners.map(|corner| corner - centre), ground.size()).0.length() - radius)
                    }
                    Shape::Cuboid { .. } => separation(&frame, corners, least),
                    _ if separation(&frame, corners, least) >= least => least,
                    _ => least.min(distance_to(&Core::of(dimensions, body), corners)),
                };
            });
        }
    }
    least
}

/// The least distance of a ball, or of another shape's vertices, from the plane of the triangle that each is over or under.
fn over_ground(ground: &Ground, body: &Placed, frame: &Frame) -> f64 {
    let height = |place: DVec3| {
        let (facet, top) = ground.under(place);
        let over = top.with_y(place.y) == place;
        let rise = place.y - top.y;
        match body.shape {
            _ if !over => f64::INFINITY,
            shape if rise > 0.0 && (shape.is_round() || shape.rounding() > 0.0) => rise,
            _ => facet.plane(place).1,
        }
    };
    match body.shape {
        Shape::Ball { radius } => height(body.position) - radius,
        Shape::Cuboid { .. } => (0..frame.corners())
            .map(|corner| height(frame.centre + frame.axes * frame.corner(corner)))
            .fold(f64::INFINITY, f64::min),
        shape => {
            let mut least = f64::INFINITY;
            body.vertices(frame.dimensions, DVec3::NEG_Y, |_, arm| least = least.min(height(body.position + arm)));
            least - shape.rounding()
        }
    }
}

/// Visits a tile's triangles, and those of the sheer side below it, down past `floor`, where it lies on the rim.
fn solid_faces(ground: &Ground, tile: Node, floor: f64, mut visit: impl FnMut([DVec3; 3])) {
    for second in [false, true] {
        let nodes = ground.facet(tile, second).nodes();
        visit([ground.vertex(nodes[0]), ground.vertex(nodes[1]), ground.vertex(nodes[2])]);
        for [a, b, c] in turns(nodes) {
            let along_strip = ground.is_strip() && a.y == b.y;
            if !ground.has(a + b - c) && !along_strip {
                let (a, b) = (ground.vertex(a), ground.vertex(b));
                let floor = floor.min(a.y).min(b.y) - ground.size();
                visit([a, b, b.with_y(floor)]);
                visit([a, b.with_y(floor), a.with_y(floor)]);
            }
        }
    }
}

/// How far a triangle is from a box along the axis that separates them best, or `limit` if that is less.
fn separation(frame: &Frame, corners: [DVec3; 3], limit: f64) -> f64 {
    let [a, b, c] = [frame.place(corners[0]), frame.place(corners[1]), frame.place(corners[2])];
    let mut best = (a.min(b).min(c).max(-a.max(b).max(c)) - frame.half).max_element();
    if let Some((normal, _)) = split((b - a).cross(c - a)) {
        best = best.max(normal.dot(a).abs() - normal.abs().dot(frame.half));
    }
    if best < limit {
        let size = (b - a).abs().max_element();
        let (cuboid, triangle) = (Cuboid::new(frame.half / size), Triangle::new(a / size, b / size, c / size));
        let (across, _) = sat::cuboid_triangle_find_local_separating_edge_twoway(&cuboid, &triangle, &Pose::IDENTITY);
        best = best.max(across * size);
    }
    best.min(limit)
}
