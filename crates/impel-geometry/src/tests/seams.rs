//! Scenery made of pieces, against the one solid that they make together.

use std::sync::Arc;

use super::*;
use crate::{Seams, Solid, Terrain};

/// The size that a point is taken to have.
const POINT: f64 = 0.01;

/// A body's contacts with each piece, smoothed against the rest.
fn contacts(dimensions: usize, body: &Placed, pieces: &[Solid], margin: f64) -> Vec<ContactPoint> {
    let mut all = Vec::new();
    for (own, &piece) in pieces.iter().enumerate() {
        all.extend(checked(dimensions, f64::INFINITY, |out| {
            match piece {
                Solid::Body(other) => between(dimensions, body, &other, margin, out),
                Solid::Surface(surface) => against(dimensions, body, surface, margin, out),
            }
            let neighbours = |_, _, visit: &mut dyn FnMut(Solid)| {
                pieces.iter().enumerate().filter(|&(other, _)| other != own).for_each(|(_, &solid)| visit(solid));
            };
            let size = body.shape.size().max(POINT);
            Seams { dimensions, body, size, viewpoint: body.position, piece, neighbours }.smooth(out, 1);
        }));
    }
    all
}

/// A box between two corners.
fn block(low: [f64; 3], high: [f64; 3]) -> Solid<'static> {
    let (low, high) = (DVec3::from(low), DVec3::from(high));
    Solid::Body(cuboid((0.5 * (high - low)).into(), low.midpoint(high).into()))
}

/// Two layers of blocks of uneven sizes, whose top is the plane y = 0 from −3 to 3.
fn paving(dimensions: usize, dice: &mut Dice) -> Vec<Solid<'static>> {
    let mut cuts = || {
        let mut cuts = vec![-3.0];
        while cuts[cuts.len() - 1] < 3.0 {
            cuts.push(cuts[cuts.len() - 1] + [0.25, 0.5, 1.5][dice.range(0.0, 3.0) as usize]);
        }
        cuts
    };
    let mut blocks = Vec::new();
    for x in cuts().windows(2) {
        let depth = 0.05 + (x[0] + 3.0) % 0.4;
        for z in if dimensions == 2 { vec![0.0; 2] } else { cuts() }.windows(2) {
            blocks.push(block([x[0], -depth, z[0]], [x[1], 0.0, z[1]]));
            blocks.push(block([x[0], -1.0, z[0]], [x[1], -depth, z[1]]));
        }
    }
    blocks
}

/// A point, a ball or a box, with its lowest point `depth` under the plane y = 0.
fn sunk_body(dimensions: usize, dice: &mut Dice, trial: usize, spread: f64) -> (Placed, f64) {
    let mut body = match trial % 4 {
        0 => ball(if trial.is_multiple_of(16) { 0.0 } else { dice.range(0.1, 0.6) }, [0.0; 3]),
        kind => {
            let shape = Shape::Cuboid { half: dice.vector(dimensions, 0.2, 0.6) };
            let yaw = DQuat::from_rotation_y(if dimensions == 3 { dice.range(-3.0, 3.0) } else { 0.0 });
            Placed { shape, position: DVec3::ZERO, rotation: yaw * dice.turn(dimensions, [0.0, 0.02, 1.0][kind - 1]) }
        }
    };
    let depth = body.shape.size().max(POINT) * [0.0, 0.01, 0.08, -0.1][trial / 16 % 4];
    body.position = dice.vector(dimensions, -spread, spread).with_y(body.extent(DVec3::Y) - depth);
    (body, depth)
}

/// Checks that the pieces push a body only along `up`, and that it is as deep in them as in their plane.
#[track_caller]
fn acts_as_a_plane(dimensions: usize, body: &Placed, depth: f64, up: DVec3, pieces: &[Solid]) {
    let found = contacts(dimensions, body, pieces, 0.3);
    for contact in found.iter().filter(|contact| contact.gap < 0.1) {
        assert!(contact.normal.distance(up) < 1e-8, "a ghost: {body:?} {depth} {up} {contact:?}");
    }
    let least = least_gap(&found);
    // The patch of a sunk box that stands on a corner may leave that corner out at a seam, and hold it beside it.
    let lies_flat = (body.rotation.conjugate() * up).max_element() > 1.0 - 1e-12 || body.shape.is_round();
    let greatest = if lies_flat || depth <= 0.0 { -depth } else { 0.0 };
    assert!((-depth - 1e-9..greatest + 1e-9).contains(&least), "{least} is not {}: {body:?}", -depth);
}

#[test]
fn paving_is_one_plane_at_any_slope() {
    let mut dice = Dice(31);
    for round in 0..40 {
        let dimensions = 2 + round % 2;
        let turn = dice.turn(dimensions, if round < 10 { 0.0 } else { 3.0 });
        let turned = |body: Placed| Placed { position: turn * body.position, rotation: turn * body.rotation, ..body };
        let mut pieces = paving(dimensions, &mut dice);
        for piece in &mut pieces {
            if let Solid::Body(block) = piece {
                *block = turned(*block);
            }
        }
        for trial in 0..128 {
            let (body, depth) = sunk_body(dimensions, &mut dice, trial, 1.5);
            acts_as_a_plane(dimensions, &turned(body), depth, turn * DVec3::Y, &pieces);
        }
    }
}

fn flat_terrain(dimensions: usize, from: f64, to: f64) -> SurfaceShape {
    let tiles = [5, if dimensions == 3 { 7 } else { 0 }];
    let heights = vec![0.0; (tiles[0] + 1) * (tiles[1] + 1)];
    SurfaceShape::Terrain(Arc::new(Terrain { min: [from, -3.0], max: [to, 3.0], tiles, heights }))
}

#[test]
fn any_two_kinds_of_scenery_join() {
    let mut dice = Dice(32);
    for dimensions in [2, 3] {
        let z = if dimensions == 3 { 3.0 } else { 0.0 };
        let surfaces = [[-3.0, 0.0], [0.0, 3.0]].map(|[from, to]| {
            let open = [[true; 2], [false, true], [true; 2]];
            let mut kinds = vec![
                flat_terrain(dimensions, from, to),
                SurfaceShape::Walls { min: DVec3::new(from, 0.0, -z), max: DVec3::new(to, 30.0, z), open },
                SurfaceShape::Plane { point: DVec3::ZERO, normal: DVec3::Y },
            ];
            let line = SurfaceShape::Line { points: vec![DVec3::X * from, DVec3::X * to] };
            kinds.extend((dimensions == 2).then_some(line));
            (kinds, block([from, -0.5, -z], [to, 0.0, z]))
        });
        let [left, right] =
            [0, 1].map(|k| surfaces[k].0.iter().map(Solid::Surface).chain([surfaces[k].1]).collect::<Vec<_>>());
        for pieces in left.iter().flat_map(|&left| right.iter().map(move |&right| [left, right])) {
            // A point under a thin line needs a hint to say where it belongs.
            for trial in (0..512).filter(|trial| trial % 16 != 0) {
                let (body, depth) = sunk_body(dimensions, &mut dice, trial, 0.7);
                acts_as_a_plane(dimensions, &body, depth, DVec3::Y, &pieces);
            }
        }
    }
}

#[test]
fn a_wall_or_a_step_on_paving_still_blocks() {
    let mut dice = Dice(33);
    for round in 0..240 {
        let (dimensions, height) = (2 + round % 2, [3.0, 0.05][round / 2 % 2]);
        let z = if dimensions == 3 { 3.0 } else { 0.0 };
        let mut pieces = paving(dimensions, &mut dice);
        let rows = if height > 1.0 { 6 } else { 1 };
        let level = |row: usize| height * row as f64 / rows as f64;
        pieces.extend((0..rows).map(|row| block([0.5, level(row), -z], [1.0, level(row + 1), z])));
        for trial in (0..128).filter(|trial| trial % 4 == 1 || (trial % 4 == 0 && height > 1.0)) {
            let (mut body, depth) = sunk_body(dimensions, &mut dice, trial, 1.0);
            if depth < 0.0 {
                continue;
            }
            body.position.x = 0.5 - body.extent(DVec3::X) + 1e-4;
            let found = contacts(dimensions, &body, &pieces, 0.05);
            let deepest = |normal: DVec3| {
                let along = found.iter().filter(|contact| contact.normal.distance(normal) < 1e-8);
                along.map(|contact| -contact.gap).fold(f64::NEG_INFINITY, f64::max)
            };
            assert!((deepest(DVec3::NEG_X) - 1e-4).abs() < 1e-9, "no wall: {body:?} {found:?}");
            assert!((deepest(DVec3::Y) - depth).abs() < 1e-9, "no floor: {body:?} {found:?}");
        }
    }
}

#[test]
fn the_edge_of_a_row_of_blocks_is_one_edge() {
    let pieces: Vec<_> = (-3..3).map(|k| block([k.into(), -1.0, -1.0], [(k + 1).into(), 0.0, 0.0])).collect();
    let out = DVec3::new(0.0, 0.6, 0.8);
    for k in 0..100 {
        let body = ball(0.5, (out * 0.49 + DVec3::X * (0.0137 * f64::from(k))).into());
        acts_as_a_plane(3, &body, 0.01, out, &pieces);
    }
}

#[test]
fn pieces_that_meet_at_an_angle_push_as_one_bent_line_does() {
    for angle in [-0.8, -0.1, 0.1, 0.8] {
        let turn = DQuat::from_rotation_z(angle);
        let (far, near) = (turn * DVec3::X * 3.0, DVec3::X * -3.0);
        let whole = SurfaceShape::Line { points: vec![near, DVec3::ZERO, far] };
        let halves = [near, far].map(|end| SurfaceShape::Line { points: vec![end, DVec3::ZERO] });
        let position = turn * DVec3::new(1.5, -0.1, 0.0);
        let ramp = Solid::Body(Placed { position, rotation: turn, ..cuboid([1.5, 0.1, 0.0], [0.0; 3]) });
        let floor = block([-3.0, -0.2, 0.0], [0.0; 3]);
        for pieces in [halves.each_ref().map(Solid::Surface), [floor, ramp]] {
            for k in -60..60 {
                let mut body = ball(0.5, [0.013 * f64::from(k), 2.0, 0.0]);
                assert!(advance(2, &mut body, DVec3::NEG_Y, &whole));
                body.position.y -= 0.02;
                let expected = on(2, &body, &whole, 0.2);
                let found = contacts(2, &body, &pieces, 0.2);
                assert!((least_gap(&found) - least_gap(&expected)).abs() < 1e-9);
                for contact in found {
                    let normals = expected.iter().map(|own| own.normal).chain([DVec3::Y, turn * DVec3::Y]);
                    assert!(normals.into_iter().any(|own| own.distance(contact.normal) < 1e-8), "{body:?} {contact:?}");
                }
            }
        }
    }
}

#[test]
fn a_wide_box_passes_from_a_plank_onto_a_platform() {
    let pieces = [block([-3.0, -1.0, -0.2], [0.0, 0.0, 0.2]), block([0.0, -1.0, -3.0], [3.0, 0.0, 3.0])];
    for k in -20..20 {
        let body = cuboid([0.5, 0.5, 1.0], [-0.5 + 0.003 * f64::from(k), 0.47, 0.1]);
        acts_as_a_plane(3, &body, 0.03, DVec3::Y, &pieces);
    }
}

#[test]
fn a_plank_tips_over_the_last_tile_as_over_a_slab() {
    let pieces = [block([-3.0, -1.0, 0.0], [-0.5, 0.0, 0.0]), block([-0.5, -1.0, 0.0], [0.0; 3])];
    for (angle, length) in [(0.01, 1.0), (0.2, 1.0), (0.2, 0.3), (1.4, 1.0)] {
        let rotation = DQuat::from_rotation_z(-angle);
        let plank = Placed { rotation, ..cuboid([length, 0.1, 0.0], (rotation * DVec3::Y * 0.1).into()) };
        let mut found = contacts(2, &plank, &pieces, 0.3);
        found.retain(|contact| contact.gap < 1e-9);
        assert!(matches!(found[..], [only] if only.normal.distance(rotation * DVec3::Y) < 1e-12), "{found:?}");
    }
}
