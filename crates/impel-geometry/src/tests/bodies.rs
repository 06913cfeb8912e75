//! Bodies against each other, planes and walls.

use std::f64::consts::{FRAC_PI_4, SQRT_2};

use super::*;
use crate::{apart, clearance};

#[test]
fn balls_touch_along_their_line_of_centres() {
    let contact = pair(2, &ball(1.0, [3.0, 4.0, 0.0]), &ball(2.0, [0.0; 3]), 2.0)[0];
    assert_eq!((contact.gap, contact.normal), (2.0, DVec3::new(0.6, 0.8, 0.0)));
    assert!(contact.point.abs_diff_eq(DVec3::new(1.8, 2.4, 0.0), 1e-15));
    assert!(pair(2, &ball(1.0, [3.0, 4.0, 0.0]), &ball(2.0, [0.0; 3]), 1.99).is_empty());
    let twins = pair(3, &ball(1.0, [7.0; 3]), &ball(1.0, [7.0; 3]), 0.0)[0];
    assert_eq!((twins.gap, twins.normal), (-2.0, DVec3::X));
}

#[test]
fn a_ball_or_point_leaves_a_box_by_the_nearest_way() {
    let block = cuboid([2.0, 1.0, 0.0], [0.0; 3]);
    let inside = pair(2, &ball(0.0, [0.5, -0.75, 0.0]), &block, 0.0)[0];
    assert_eq!((inside.gap, inside.normal), (-0.25, DVec3::NEG_Y));
    let at_corner = pair(2, &block, &ball(1.0, [5.0, 5.0, 0.0]), 9.0)[0];
    assert_eq!((at_corner.gap, at_corner.normal), (4.0, DVec3::new(-0.6, -0.8, 0.0)));
}

#[test]
fn each_corner_meets_each_closed_side_of_walls() {
    let walls = SurfaceShape::Walls { min: DVec3::ZERO, max: DVec3::splat(2.0), open: [[false, true]; 3] };
    assert_eq!(on(3, &cuboid([1.0; 3], [1.0; 3]), &walls, 0.0).len(), 12);
    assert_eq!(on(2, &cuboid([1.0, 1.0, 0.0], [1.0, 1.0, 0.0]), &walls, 0.0).len(), 4);
    assert!(on(3, &ball(0.0, [9.0; 3]), &walls, 1.0).is_empty());
    let diamond = Placed { rotation: DQuat::from_rotation_z(FRAC_PI_4), ..cuboid([1.0, 1.0, 0.0], [9.0, 2.0, 0.0]) };
    let floor = SurfaceShape::Plane { point: DVec3::ZERO, normal: DVec3::Y };
    assert!((on(2, &diamond, &floor, 1.0)[0].gap - (2.0 - SQRT_2)).abs() < 1e-15);
    let wide = SurfaceShape::Walls { min: DVec3::ZERO, max: DVec3::splat(20.0), open: [[false, true]; 3] };
    assert!((clearance(2, &diamond, &wide, 9.0) - (2.0 - SQRT_2)).abs() < 1e-15);
    // The narrow box's floor ends at its opening, well short of the diamond.
    assert!(clearance(2, &diamond, &walls, 9.0) > 5.0);
}

/// How far a place is outside a box, or less than zero.
fn outside(dimensions: usize, place: DVec3, body: &Placed) -> f64 {
    apart(dimensions, &ball(0.0, place.into()), body).gap
}

#[test]
fn boxes_give_their_true_distance_and_touch_on_their_surfaces() {
    let mut dice = Dice(1);
    for trial in 0..6000 {
        let dimensions = 2 + trial % 2;
        let (a, mut b) = (dice.cuboid(dimensions, 1.3), dice.cuboid(dimensions, 1.3));
        if trial % 3 == 0 {
            b.rotation = a.rotation * dice.turn(dimensions, [0.0, 1e-9, 1e-3][trial / 6 % 3]);
        }
        let nearest = apart(dimensions, &a, &b);
        let along = (a.position - b.position).dot(nearest.normal) - a.extent(nearest.normal) - b.extent(nearest.normal);
        assert!((along - nearest.gap).abs() < 1e-9, "{along} {nearest:?}");
        let contacts = pair(dimensions, &a, &b, 0.5);
        for contact in contacts.iter().chain((nearest.gap > 0.0).then_some(&nearest)) {
            let half = contact.normal * contact.gap / 2.0;
            assert!(outside(dimensions, contact.point + half, &a).abs() < 1e-11, "{a:?} {b:?} {contact:?}");
            assert!(outside(dimensions, contact.point - half, &b).abs() < 1e-11, "{a:?} {b:?} {contact:?}");
        }
        match nearest.gap {
            0.5.. => assert!(contacts.is_empty()),
            0.0.. => assert!((least_gap(&contacts) - nearest.gap).abs() < 1e-11, "{a:?} {b:?}"),
            _ => assert!((nearest.gap - 1e-11..0.0).contains(&least_gap(&contacts)), "{a:?} {b:?} {contacts:?}"),
        }
    }
}

#[test]
fn boxes_touch_alike_when_scaled_turned_and_shifted() {
    let mut dice = Dice(2);
    for trial in 0..1200 {
        let (dimensions, scale) = (2 + trial % 2, [1e-6, 3.0, 1e11][trial % 3]);
        let bodies = [dice.cuboid(dimensions, 1.0), dice.cuboid(dimensions, 1.0)];
        let (turn, shift) = (dice.turn(dimensions, 3.0), dice.vector(dimensions, -50.0, 50.0));
        let [a, b] = bodies.map(|body| {
            scaled(&Placed { position: turn * body.position + shift, rotation: turn * body.rotation, ..body }, scale)
        });
        let (plain, moved) = (pair(dimensions, &bodies[0], &bodies[1], 0.2), pair(dimensions, &a, &b, 0.2 * scale));
        assert_eq!(features(&plain), features(&moved));
        for (plain, moved) in plain.iter().zip(&moved) {
            assert!((plain.gap - moved.gap / scale).abs() < 1e-11);
            assert!((turn * plain.normal).abs_diff_eq(moved.normal, 1e-10));
            assert!((turn * plain.point + shift).abs_diff_eq(moved.point / scale, 1e-10));
        }
    }
}

#[test]
fn a_trembling_stack_keeps_the_same_corners() {
    let mut dice = Dice(3);
    for (dimensions, offset) in [(2, 0.0), (2, 0.1), (3, 0.0), (3, 0.1)] {
        let half = [0.5, 0.5, if dimensions == 3 { 0.5 } else { 0.0 }];
        let (below, above) = (cuboid(half, [0.0; 3]), cuboid(half, [offset, 1.0, 0.0]));
        let at_rest = pair(dimensions, &above, &below, 0.0);
        assert_eq!(at_rest.len(), 2 * (dimensions - 1));
        assert!(at_rest.iter().all(|contact| contact.gap == 0.0 && contact.normal == DVec3::Y));
        for trial in 0..600 {
            let size = [1e-15, 1e-9, 1e-5][trial % 3];
            let position = above.position + dice.vector(dimensions, -size, size);
            let shaken = Placed { position, rotation: dice.turn(dimensions, size), ..above };
            let found = features(&pair(dimensions, &shaken, &below, 0.01));
            assert!(features(&at_rest).iter().all(|feature| found.contains(feature)), "{shaken:?} {found:?}");
            assert!(found.len() <= at_rest.len() + 1, "{shaken:?} {found:?}");
        }
    }
}
