//! Chains against spheres, capsules and planes.

use glam::DVec3;

use crate::support::{Outcome, Rig, frames, largest, sway};

/// Points all along the bones from `b1` to the head of the last.
fn points(outcome: &Outcome, bones: usize, time: f64) -> Vec<DVec3> {
    let heads: Vec<_> = outcome.pose(time)[1..=bones].iter().map(|pose| pose.translation).collect();
    heads.windows(2).flat_map(|ends| frames(1.0, 20.0).map(|share| ends[0].lerp(ends[1], share))).collect()
}

#[test]
fn a_thin_fast_limb_cannot_pass_between_two_joints() {
    for speed in [1.0, 15.0, 60.0] {
        let mut rig = Rig::hanging(4);
        let limb = rig.root("limb", DVec3::new(-0.5, -0.375, 0.0));
        let rig = rig.moved(limb, 1.0, |time| DVec3::X * (speed * time).min(0.7));
        let capsule = "radius = 0.005\nlimit = '160 deg'\n[[collider]]\nshape = 'capsule'\nbone = 'limb'\nradius = 0.01\noffset = [0, 0, -1]\nto_offset = [0, 0, 1]";
        let outcome = rig.baked_with("fps = 240", capsule);
        let depth = |time| {
            largest(
                points(&outcome, 4, time)
                    .iter()
                    .map(|point| 0.015 - (*point - outcome.place(limb, time)).truncate().length()),
            )
        };
        assert!(largest(frames(1.0, 240.0).map(depth)) < 0.005, "at {speed}");
        assert!(outcome.place(3, 1.0).x > 0.2, "at {speed}, the chain is not held aside");
    }
}

#[test]
fn a_chain_lies_still_on_a_floor() {
    let floor = "preset = 'rope'\nsag = 1\nradius = 0.02\n[[collider]]\nshape = 'plane'\noffset = [0, -0.4, 0]";
    let outcome = Rig::chain(12, DVec3::X).moved(0, 1.0, |_| DVec3::ZERO).baked(floor);
    assert!((outcome.place(12, 0.0).y + 0.38).abs() < 1e-3, "{}", outcome.place(12, 0.0));
    assert!(largest(frames(1.0, 60.0).map(|time| outcome.place(12, time).distance(outcome.place(12, 0.0)))) < 2e-3);
}

#[test]
fn a_chain_stays_inside_a_sphere() {
    let rig = Rig::hanging(6).moved(0, 2.0, |time| 2.0 * sway(time));
    let ball = "preset = 'rope'\nradius = 0\n[[collider]]\nshape = 'sphere'\nbone = 'b0'\noffset = [0, -0.7, 0]\nradius = 0.55\ninside = true";
    let furthest = |outcome: Outcome| {
        largest(frames(2.0, 60.0).map(|time| outcome.place(6, time).distance(outcome.place(0, time) - DVec3::Y * 0.7)))
    };
    assert!(furthest(rig.baked("preset = 'rope'")) > 0.7);
    assert!(furthest(rig.baked(&ball.replace("b0", "root"))) < 0.555);
}

#[test]
fn hair_that_grows_from_inside_a_head_comes_out_and_rests() {
    let head = "preset = 'hair'\n[[collider]]\nshape = 'sphere'\nbone = 'root'\noffset = [0.1, -0.35, 0]\nradius = 0.3";
    let outcome = Rig::hanging(8).moved(0, 1.0, |_| DVec3::ZERO).baked(head);
    assert!((5..=8).all(|bone| outcome.place(bone, 0.0).distance(DVec3::new(0.1, -0.225, 0.0)) > 0.32));
    assert!(largest(frames(1.0, 60.0).map(|time| outcome.place(8, time).distance(outcome.place(8, 0.0)))) < 1e-3);
}
