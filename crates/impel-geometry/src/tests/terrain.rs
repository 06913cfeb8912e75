//! Bodies against terrain.

use std::sync::Arc;

use super::*;
use crate::Terrain;
use crate::clearance;

/// From `-half` to `half` along x, and along z in 3D.
fn ground(dimensions: usize, half: f64, tiles: usize, mut height: impl FnMut(f64, f64) -> f64) -> Terrain {
    let (rows, depth) = if dimensions == 3 { (tiles, half) } else { (0, 0.0) };
    let place = |k: usize| (2 * k) as f64 / tiles as f64 - 1.0;
    let nodes = (0..=rows).flat_map(|j| (0..=tiles).map(move |i| (place(i) * half, place(j) * depth)));
    let heights = nodes.map(|(x, z)| height(x, z)).collect();
    Terrain { min: [-half, -depth], max: [half, depth], tiles: [tiles, rows], heights }
}

fn surface(terrain: &Terrain) -> SurfaceShape {
    SurfaceShape::Terrain(Arc::new(terrain.clone()))
}

#[test]
fn heights_follow_the_triangles_and_hold_beyond_the_rim() {
    let tent = Terrain { min: [0.0; 2], max: [2.0, 4.0], tiles: [1, 1], heights: vec![0.0, 0.0, 0.0, 8.0] };
    assert_eq!((tent.height(1.0, 2.0), tent.height(1.5, 1.0), tent.height(0.5, 3.0)), (4.0, 2.0, 2.0));
    assert_eq!((tent.slope(1.5, 1.0), tent.slope(0.5, 3.0)), ([0.0, 2.0], [4.0, 0.0]));
    assert_eq!((tent.height(9.0, 1.0), tent.slope(1.0, 9.0), tent.slope(-1.0, 9.0)), (2.0, [4.0, 0.0], [0.0; 2]));
    let ramp = ground(2, 2.0, 4, |x, _| 3.0 * x);
    assert_eq!((ramp.height(0.5, 7.0), ramp.slope(0.5, 0.0)), (1.5, [3.0, 0.0]));
    assert_eq!(ramp.vertex(3, 0), DVec3::new(1.0, 3.0, 0.0));
}

#[test]
fn flat_tiles_act_as_one_plane() {
    let mut dice = Dice(5);
    for (dimensions, tiles, size) in [(2, 50, 12.5), (3, 50, 12.5), (3, 50, 100.0), (3, 7, 0.5), (2, 400, 30.0)] {
        let flat = surface(&ground(dimensions, 500.0, tiles, |_, _| 2.0));
        let block = cuboid([size, size, if dimensions == 3 { size } else { 0.0 }], [0.0; 3]);
        for (body, lift) in [(ball(0.0, [0.0; 3]), 0.0), (ball(size, [0.0; 3]), size), (block, size)] {
            let at = |place: DVec3, gap: f64| {
                on(dimensions, &Placed { position: place.with_y(2.0 + lift + gap), ..body }, &flat, size)
            };
            let first = at(DVec3::ZERO, 0.0);
            assert_eq!(first.len(), if body == block { 2 * (dimensions - 1) } else { 1 });
            for trial in 0..150 {
                let (place, gap) = (dice.vector(dimensions, -200.0, 200.0), [0.0, 0.125, -0.125][trial % 3]);
                let contacts = at(if trial % 2 == 0 { place } else { (place / 2.5).round() * 2.5 }, gap);
                assert_eq!(features(&contacts), features(&first));
                assert!(
                    contacts.iter().all(|contact| contact.normal == DVec3::Y && contact.gap == gap),
                    "{contacts:?}"
                );
            }
        }
    }
}

#[test]
fn a_tiled_slope_has_no_seams() {
    let mut dice = Dice(6);
    let slope = surface(&ground(3, 9.0, 70, |x, z| 0.3 * x - 0.7 * z));
    let normal = DVec3::new(-0.3, 1.0, 0.7).normalize();
    for _ in 0..200 {
        let position = dice.vector(3, -4.0, 4.0).reject_from(normal) + normal;
        let block =
            Placed { position, rotation: DQuat::from_rotation_arc(DVec3::Y, normal), ..cuboid([1.0; 3], [0.0; 3]) };
        for (body, count) in [(block, 4), (ball(1.0, position.into()), 1)] {
            let contacts = on(3, &body, &slope, 0.5);
            assert_eq!(contacts.len(), count);
            assert!(
                contacts.iter().all(|contact| contact.normal.abs_diff_eq(normal, 1e-13) && contact.gap.abs() < 1e-13)
            );
        }
    }
}

#[test]
fn bodies_touch_rough_ground_and_its_rim_just_when_they_reach_it() {
    let mut dice = Dice(7);
    let mut hits = 0;
    for trial in 0..3000 {
        let (dimensions, roughness) = (2 + trial % 2, [0.02, 0.3, 1.0][trial % 3]);
        let mut terrain = ground(dimensions, 4.0, 9, |_, _| dice.range(-roughness, roughness));
        terrain.max[1] *= [1.0, 0.3, 3.0][trial / 7 % 3];
        let mut body = if trial % 8 < 6 { dice.cuboid(dimensions, 0.0) } else { ball(dice.range(0.0, 1.5), [0.0; 3]) };
        if trial % 5 == 0 {
            body.rotation = dice.turn(dimensions, 0.02);
        }
        body.position = dice.vector(dimensions, -5.0, 5.0).with_y(3.0);
        let direction = dice.vector(dimensions, -1.0, 1.0).with_y(-1.0).normalize();
        if advance(dimensions, &mut body, direction, &surface(&terrain)) {
            hits += 1;
            for contact in on(dimensions, &body, &surface(&terrain), 1e-8) {
                let rims = [(contact.point.x.abs(), 4.0), (contact.point.z, -4.0), (contact.point.z, terrain.max[1])];
                let on_rim = rims[..2 * dimensions - 3].iter().any(|(place, rim)| (place - rim).abs() < 1e-7);
                let over = contact.point.y - terrain.height(contact.point.x, contact.point.z);
                assert!(over.abs() < 1e-7 || on_rim, "{contact:?}");
            }
        }
    }
    assert!(hits > 1800, "{hits}");
}

#[test]
fn a_ball_is_as_far_from_hills_as_their_nearest_point_at_any_scale() {
    let mut dice = Dice(8);
    let hills = ground(3, 3.0, 6, |_, _| dice.range(-0.5, 0.5));
    let places = (0..=240).flat_map(|i| (0..=240).map(move |j| [i, j].map(|k| f64::from(k) / 40.0 - 3.0)));
    let samples: Vec<_> = places.map(|[x, z]| DVec3::new(x, hills.height(x, z), z)).collect();
    for trial in 0..90 {
        let body = ball(0.4, dice.vector(3, -4.0, 4.0).with_y(dice.range(0.8, 1.5)).into());
        let sampled = samples.iter().map(|p| p.distance_squared(body.position)).fold(9.0, f64::min).sqrt() - 0.4;
        let scale = [1e-6, 1.0, 1e11][trial % 3];
        let heights = hills.heights.iter().map(|height| height * scale).collect();
        let hills = surface(&Terrain { min: [-3.0 * scale; 2], max: [3.0 * scale; 2], tiles: [6, 6], heights });
        let gap = least_gap(&on(3, &scaled(&body, scale), &hills, 3.0 * scale)) / scale;
        assert!((sampled - 2e-3..sampled + 1e-12).contains(&gap), "{gap} {sampled}");
        assert!((clearance(3, &scaled(&body, scale), &hills, 3.0 * scale) / scale - gap).abs() < 1e-12);
    }
}

#[test]
fn a_box_is_held_by_a_ridge_an_edge_or_many_peaks() {
    let slab = cuboid([3.2, 0.5, 3.2], [0.1, 0.5, 0.0]);
    let span = |height: &dyn Fn(f64, f64) -> f64| {
        let contacts = on(3, &slab, &surface(&ground(3, 8.0, 32, height)), 0.05);
        assert!(contacts.len() <= 8 && contacts.iter().all(|t| t.normal == DVec3::Y && t.gap == 0.0), "{contacts:#?}");
        let points = contacts.iter().map(|contact| contact.point);
        [points.clone().reduce(DVec3::min), points.reduce(DVec3::max)].map(|p| p.map(|p| (p * 10.0).round().to_array()))
    };
    assert_eq!(span(&|x, _| -x.abs()), [Some([0.0, 0.0, -32.0]), Some([0.0, 0.0, 32.0])]);
    assert_eq!(span(&|x, _| -9.0 * (x - 1.0).max(0.0)), [Some([-31.0, 0.0, -32.0]), Some([10.0, 0.0, 32.0])]);
    assert_eq!(span(&|x, z| -x.fract().abs() - z.fract().abs()), [Some([-30.0, 0.0, -30.0]), Some([30.0, 0.0, 30.0])]);
}

#[test]
fn terrain_is_solid_below_and_ends_at_its_rim() {
    let flat = surface(&ground(3, 50.0, 10, |_, _| 0.0));
    let way_out = |place| on(3, &ball(1.0, place), &flat, 0.0).first().map(|contact| (contact.normal, contact.gap));
    assert_eq!(way_out([3.0, -20.0, 4.0]), Some((DVec3::Y, -21.0)));
    assert_eq!(way_out([50.5, -20.0, 4.0]), Some((DVec3::X, -0.5)));
    assert_eq!(way_out([3.0, -20.0, -49.0]), Some((DVec3::NEG_Z, -2.0)));
    assert_eq!(way_out([52.0, 0.0, 4.0]), None);
    assert_eq!(way_out([f64::NAN; 3]), None);
    assert_eq!(least_gap(&on(3, &cuboid([1.0; 3], [3.0, -20.0, 4.0]), &flat, 0.0)), -21.0);
    assert!(clearance(3, &cuboid([1.0; 3], [3.0, -20.0, 4.0]), &flat, 1.0) < 0.0);
}
