//! An avatar's spring bones move as they do in a VRM player.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DQuat, DVec3, Quat};
use impel_gltf::{Chain, Preset, Setup};
use serde_json::{Value, json};

use crate::support::{Outcome, Rig, degrees_between, frames, keep, largest, own_setup, sway};

/// Bones of this length, and a last node that marks the tip.
fn chain(bones: usize, span: DVec3, settings: Value) -> Rig {
    Rig::chain(bones + 1, span * (bones + 1) as f64).sprung(bones + 1, settings)
}

/// A sway, a hop and a turn of the root.
fn danced(rig: Rig) -> Rig {
    let hop = |time: f64| sway(time) + DVec3::new(0.0, 0.05, 0.1) * (9.0 * time).sin();
    rig.moved(0, 2.0, hop).turned(0, 2.0, |time| DQuat::from_rotation_x(0.5 * (4.0 * time).sin()))
}

/// The most degrees between the way from `b1` to a tip and that way as modelled, both as the root sees them. The
/// tip is a node, or the point that VRM 0.x adds below it.
fn tip_swing(outcome: &Outcome, tip: usize) -> f64 {
    let nodes = outcome.model.nodes();
    let beyond =
        if outcome.baked.rotations.iter().any(|(node, _)| *node == tip) { DVec3::NEG_Y * 0.07 } else { DVec3::ZERO };
    let rest = nodes[tip].world.transform_point3(beyond) - nodes[1].world.translation;
    let way = |pose: Vec<glam::DAffine3>| {
        pose[0].matrix3.inverse() * (pose[tip].transform_point3(beyond) - pose[1].translation)
    };
    largest(frames(2.0, 60.0).map(|time| way(outcome.pose(time)).angle_between(rest).to_degrees()))
}

fn with_sphere(mut rig: Rig, offset: [f64; 3], radius: f64) -> Rig {
    let springs = &mut rig.json["extensions"]["VRMC_springBone"];
    springs["colliders"] = json!([{ "node": 0, "shape": { "sphere": { "offset": offset, "radius": radius } } }]);
    springs["colliderGroups"] = json!([{ "colliders": [0] }]);
    springs["springs"][0]["colliderGroups"] = json!([0]);
    rig
}

/// The expected swings are three-vrm 3.5.5's at 60 fps, as `bench/js/three-vrm-compare.mjs` measures them.
#[test]
fn chains_swing_as_far_as_in_three_vrm() {
    let settings = |stiffness, drag, gravity| json!({ "stiffness": stiffness, "dragForce": drag, "gravityPower": gravity, "hitRadius": 0.02 });
    let mut centered = chain(5, DVec3::X * 0.1, settings(1.0, 0.3, 0.3));
    centered.json["extensions"]["VRMC_springBone"]["springs"][0]["center"] = 0.into();
    let mut forked = Rig::chain(4, DVec3::NEG_Y * 0.2);
    forked.node("longer", 1, DVec3::X * 0.4);
    let group = json!({ "bones": [1], "center": -1, "stiffiness": 1.5, "dragForce": 0.3, "gravityPower": 0 });
    forked.json["extensions"] = json!({ "VRM": { "secondaryAnimation": { "boneGroups": [group] } } });
    forked.json["extensionsUsed"] = json!(["VRM"]);
    let cases = [
        (chain(1, DVec3::NEG_Y * 0.08, settings(1.0, 1.0, 0.0)), 2, 64.774),
        (chain(6, DVec3::NEG_Y * 0.08, settings(1.0, 0.4, 0.0)), 7, 83.742),
        (chain(12, DVec3::Z * 0.05, settings(3.0, 0.2, 0.1)), 13, 59.487),
        (with_sphere(chain(4, DVec3::NEG_Y * 0.1, settings(0.5, 0.6, 0.5)), [0.1, -0.35, 0.0], 0.12), 5, 63.382),
        (centered, 6, 42.047),
        (forked, 4, 51.092),
    ];
    for (k, (rig, tip, expected)) in cases.into_iter().enumerate() {
        let rig = danced(rig);
        let outcome = rig.baked_as_avatar(|_| {});
        keep(&format!("springs-{k}.before.gltf"), &rig.bytes());
        outcome.written(&format!("springs-{k}"));
        let swing = tip_swing(&outcome, tip);
        assert!((swing - expected).abs() < 0.01, "chain {k} swings {swing}°, not {expected}°");
    }
}

#[test]
fn a_bone_rests_along_the_sum_of_stiffness_and_gravity() {
    let rig = chain(1, DVec3::X * 0.1, json!({ "stiffness": 0.4, "gravityPower": 0.3, "dragForce": 0 }));
    let outcome = rig.moved(0, 2.0, |_| DVec3::ZERO).baked_as_avatar(|_| {});
    let expected = DQuat::from_rotation_z(-(0.3_f64 / 0.4).atan()).as_quat().to_array();
    assert!(largest(outcome.keys(1).iter().map(|key| degrees_between(*key, expected))) < 1e-3);
}

#[test]
fn they_are_the_same_at_any_rate_and_from_a_saved_setup() {
    let rig = danced(chain(6, DVec3::NEG_Y * 0.08, json!({ "dragForce": 0.3 })));
    let at = |fps: f64| rig.baked_as_avatar(|setup| setup.fps = fps);
    for fps in [24.0, 25.0, 60.0] {
        assert!(at(fps).swing() > 10.0 && at(fps).apart(&at(600.0 - 600.0 % fps)) < 1e-2, "{fps}");
    }
    let (model, setup) = (rig.model(), own_setup(&rig.model()));
    assert_eq!(Setup::parse("saved", setup.to_toml(&model).as_bytes(), &model, Preset::Tail).unwrap(), setup);
}

#[test]
fn a_collider_between_two_joints_pushes_nothing_even_under_a_preset() {
    let rig = with_sphere(chain(3, DVec3::NEG_Y * 0.15, json!({ "hitRadius": 0.02 })), [-0.06, -0.375, 0.0], 0.07);
    let rig = rig.moved(0, 1.0, |_| DVec3::ZERO);
    assert!(rig.baked_as_avatar(|_| {}).swing() < 1e-3);
    let mut setup = Setup::default();
    setup.add_chains(&rig.model(), &[], Some(Preset::Hair)).unwrap();
    assert!(Outcome::of(rig.model(), &setup).swing() < 1e-3);
    setup.chains[0].joints_only = false;
    assert!(Outcome::of(rig.model(), &setup).swing() > 3.0);
}

#[test]
fn a_loop_closes_and_a_teleport_does_not_whip() {
    let rig = chain(4, DVec3::NEG_Y * 0.1, json!({ "dragForce": 0.2 }));
    let seconds = 25.0 / 24.0;
    let walk = rig.clone().moved(0, seconds, |time| DVec3::new(0.1 * (TAU * time / seconds).sin(), 0.0, time));
    let outcome = walk.baked_as_avatar(|setup| setup.looped = true);
    let apart = |(_, keys): &(usize, Vec<[f32; 4]>)| degrees_between(keys[0], keys[keys.len() - 1]);
    assert!(outcome.swing() > 5.0 && largest(outcome.baked.rotations.iter().map(apart)) < 1e-3);

    let plain = rig.clone().moved(0, 2.0, sway).baked_as_avatar(|_| {});
    let jumping = rig.moved(0, 2.0, |time| sway(time) + DVec3::Z * if time < 1.0 { 0.0 } else { 5.0 });
    assert!(jumping.baked_as_avatar(|_| {}).apart(&plain) < 0.1 * plain.swing());
}

#[test]
fn wind_blows_them_through_their_drag() {
    let rig = chain(1, DVec3::NEG_Y * 0.5, json!({ "stiffness": 2, "dragForce": 0.5 })).moved(0, 2.0, |_| DVec3::ZERO);
    let outcome = rig.baked_as_avatar(|setup| (setup.wind, setup.gusts) = (DVec3::X * 8.0, 0.0));
    assert!((outcome.swing() - 45.0).abs() < 0.01, "{}", outcome.swing());
}

#[test]
fn spring_bones_and_strands_ride_on_each_other() {
    let rig = danced(chain(4, DVec3::NEG_Y * 0.1, json!({})));
    let springs = Chain { end: None, ..own_setup(&rig.model()).chains.remove(0) };
    for [upper, lower] in [[springs.clone(), Chain::new(1, Preset::Tail)], [Chain::new(1, Preset::Tail), springs]] {
        let [upper, lower] = [Chain { end: Some(3), ..upper }, Chain { bone: 3, end: Some(5), ..lower }];
        let bake = |model, chains, fps| Outcome::of(model, &Setup { chains, fps, ..Setup::default() });
        let both = bake(rig.model(), vec![upper.clone(), lower.clone()], 30.0);
        // The same as to bake the upper one finely, and then the lower one into that file.
        let first = bake(rig.model(), vec![upper], 240.0);
        let second = bake(crate::support::read(first.written("upper")), vec![lower.clone()], 30.0);
        let apart =
            |a: &Outcome, b: &Outcome| largest(a.keys(3).iter().zip(b.keys(3)).map(|(a, b)| degrees_between(*a, *b)));
        assert!(apart(&both, &second) < 0.01, "{}", apart(&both, &second));
        assert!(apart(&both, &bake(rig.model(), vec![lower], 30.0)) > 3.0);
    }
}

#[test]
fn a_branch_may_repeat_the_joints_that_it_shares() {
    let mut rig = chain(2, DVec3::NEG_Y * 0.1, json!({})).moved(0, 2.0, sway);
    let branch = rig.node("branch", 1, DVec3::Z * 0.1);
    let end = rig.node("end", branch, DVec3::Z * 0.1);
    let springs = rig.json["extensions"]["VRMC_springBone"]["springs"].as_array_mut().unwrap();
    springs.push(json!({ "joints": ([1, branch, end].map(|node| json!({ "node": node }))) }));
    assert!(
        largest(rig.baked_as_avatar(|_| {}).keys(branch).iter().map(|key| degrees_between(*key, [0.0, 0.0, 0.0, 1.0])))
            > 3.0
    );
}

fn limited(limit: Value) -> Value {
    json!({ "stiffness": 0, "extensions": { "VRMC_springBone_limit": { "specVersion": "1.0", "limit": limit } } })
}

/// Where a slack bone along `axis` comes to point when gravity pulls it along `pull`.
fn rests_at(axis: DVec3, limit: Value, pull: DVec3) -> DVec3 {
    let mut settings = limited(limit);
    (settings["gravityPower"], settings["gravityDir"]) = (json!(1), json!(pull.to_array()));
    let outcome = chain(1, axis * 0.1, settings).moved(0, 0.1, |_| DVec3::ZERO).baked_as_avatar(|_| {});
    Quat::from_array(outcome.keys(1)[0]).as_dquat() * axis
}

#[test]
fn limits_have_the_shapes_and_axes_of_the_specification() {
    let ((sine, cosine), (yaw_sine, yaw_cosine)) = (0.5_f64.sin_cos(), 0.2_f64.sin_cos());
    let (cone, hinge) = (json!({ "cone": { "angle": 0.5 } }), json!({ "hinge": { "angle": 0.5 } }));
    let spherical = json!({ "spherical": { "pitch": 0.5, "yaw": 0.2 } });
    let turned = |kind: &str, rotation: DQuat| json!({ kind: { "angle": 0.5, "rotation": rotation.to_array() } });
    let aslant = DVec3::new(1.0, 0.0, 1.0);
    for (axis, limit, pull, expected) in [
        (DVec3::Y, cone.clone(), DVec3::X, [sine, cosine, 0.0]),
        (DVec3::Y, cone, DVec3::new(0.28, 0.96, 0.0), [0.28, 0.96, 0.0]),
        (DVec3::Y, hinge.clone(), aslant, [0.0, cosine, sine]),
        (DVec3::Y, spherical, aslant, [yaw_sine, yaw_cosine * cosine, yaw_cosine * sine]),
        // Along −y a hinge still turns about x. The shortest way from y to x takes its axis to −y.
        (DVec3::NEG_Y, hinge.clone(), aslant, [0.0, -cosine, sine]),
        (DVec3::X, hinge, DVec3::new(0.0, 1.0, -1.0), [cosine, 0.0, -sine]),
        // `rotation` is in the limit's own axes.
        (DVec3::X, turned("hinge", DQuat::from_rotation_y(FRAC_PI_2)), DVec3::new(0.0, 1.0, 1.0), [cosine, sine, 0.0]),
        (DVec3::NEG_Y, turned("cone", DQuat::from_rotation_z(1.0)), DVec3::NEG_Y, [-sine, -cosine, 0.0]),
    ] {
        let found = rests_at(axis, limit.clone(), pull);
        assert!(found.distance(expected.into()) < 1e-5, "{axis} in {limit}: {found}");
    }
}

#[test]
fn a_limit_is_measured_from_the_swung_parent_and_wins_over_a_collider() {
    let rig = chain(4, DVec3::NEG_Y * 0.1, limited(json!({ "cone": { "angle": 10_f64.to_radians() } })));
    let outcome = danced(with_sphere(rig, [0.02, -0.3, 0.0], 0.1)).baked_as_avatar(|_| {});
    assert!((outcome.swing() - 10.0).abs() < 1e-3 && tip_swing(&outcome, 5) > 20.0, "{}", outcome.swing());
}
