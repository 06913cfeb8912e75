//! Bodies against thin lines.

use super::*;
use crate::against_from;

fn line(points: &[[f64; 2]]) -> SurfaceShape {
    SurfaceShape::Line { points: points.iter().map(|&[x, y]| DVec3::new(x, y, 0.0)).collect() }
}

#[test]
fn nothing_catches_on_the_joints_of_a_straight_line() {
    let floor = line(&[[-9.0, 0.0], [-1.0, 0.0], [0.0, 0.0], [0.0, 0.0], [0.3, 0.0], [1.0, 0.0], [9.0, 0.0]]);
    for side in [1.0, -1.0] {
        for (body, count) in [(ball(0.5, [0.0; 3]), 1), (cuboid([0.5, 0.5, 0.0], [0.0; 3]), 2)] {
            let at = |x: f64| on(2, &Placed { position: DVec3::new(x, 0.5 * side, 0.0), ..body }, &floor, 0.4);
            for step in -40..40 {
                let contacts = at(f64::from(step) * 0.05);
                assert_eq!((contacts.len(), features(&contacts)), (count, features(&at(5.0))));
                assert!(contacts.iter().all(|contact| contact.gap == 0.0 && contact.normal == DVec3::Y * side));
            }
        }
    }
}

#[test]
fn a_hint_keeps_a_point_on_its_side() {
    let floor = line(&[[-1.0, 0.0], [0.0, 0.0], [1.0, 0.0]]);
    let from = |hint: [f64; 3], place| {
        checked(2, 0.0, |out| against_from(2, &ball(0.0, place), hint.into(), &floor, 0.0, out))
    };
    for side in [1.0, -1.0] {
        for (x, depth) in [(0.5, 0.0), (0.0, 0.25), (0.5, 40.0)] {
            let contacts = from([x, side, 0.0], [x, -side * depth, 0.0]);
            assert_eq!((contacts.len(), contacts[0].gap, contacts[0].normal), (1, -depth, DVec3::Y * side));
        }
    }
    assert!(from([3.0, 1.0, 0.0], [0.9, -0.1, 0.0]).is_empty(), "it went round the end");
    assert_eq!(on(2, &ball(0.0, [0.5, 0.0, 0.0]), &floor, 0.0)[0].normal, DVec3::Y);
}

#[test]
fn a_point_that_slides_into_a_hollow_sees_its_far_side() {
    let closed = line(&[[0.0, 0.0], [4.0, 3.0], [-4.0, 3.0], [0.0, 0.0]]);
    let contacts = on(2, &ball(0.0, [0.04, 0.03, 0.0]), &closed, 0.1);
    assert_eq!(contacts.len(), 2);
    assert!(
        contacts[1].normal.abs_diff_eq(DVec3::new(0.6, 0.8, 0.0), 1e-15) && (contacts[1].gap - 0.048).abs() < 1e-15
    );
}

#[test]
fn a_box_rests_on_the_ends_of_a_short_line_and_slides_off_a_post() {
    let plank = cuboid([2.0, 0.5, 0.0], [0.0, 0.5, 0.0]);
    let places: Vec<_> = on(2, &plank, &line(&[[-1.0, 0.0], [1.0, 0.0]]), 0.1).iter().map(|t| t.point.x).collect();
    assert_eq!(places, [-1.0, 1.0]);
    let contacts = on(2, &plank, &line(&[[1.95, -1.0], [1.95, 1e-3]]), 0.1);
    assert_eq!((contacts.len(), contacts[0].normal), (1, DVec3::Y));
}

#[test]
fn bodies_touch_a_jagged_line_just_when_they_reach_it() {
    let mut dice = Dice(4);
    let mut hits = 0;
    for trial in 0..2000 {
        let points: Vec<_> = (-5..=5).map(|k| [f64::from(k) + dice.range(-0.4, 0.4), dice.range(-1.0, 1.0)]).collect();
        let side = if trial % 4 < 2 { 1.0 } else { -1.0 };
        let mut body = if trial % 2 == 0 { dice.cuboid(2, 0.0) } else { ball(dice.range(0.01, 1.5), [0.0; 3]) };
        body.position = DVec3::new(dice.range(-6.0, 6.0), 3.0 * side, 0.0);
        let direction = DVec3::new(dice.range(-1.0, 1.0), -side, 0.0).normalize();
        hits += usize::from(advance(2, &mut body, direction, &line(&points)));
    }
    assert!(hits > 1500, "{hits}");
}

#[test]
fn a_spike_that_dents_a_plank_does_not_catch_its_corner() {
    let plank = cuboid([2.0, 0.05, 0.0], [0.0, 0.05, 0.0]);
    for spike in [line(&[[1.8, -1.0], [1.8, 0.01]]), line(&[[1.5, -1.0], [1.8, 0.01], [2.1, -1.0]])] {
        let contacts = on(2, &plank, &spike, 0.0);
        assert!(contacts.len() == 1 && contacts[0].normal == DVec3::Y, "{contacts:?}");
    }
}
