//! How chains move.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DQuat, DVec3, Vec4};
use impel_gltf::Preset;
use serde_json::json;

use crate::support::{Outcome, Rig, degrees_between, frames, largest, sway};

const NO_AIR: &str = "drag = 0\ngravity = 0\n";

/// The frequency and the damping ratio of the last bone's swing along x, from its peaks after a second.
fn ringing(outcome: &Outcome, last: usize, seconds: f64) -> (f64, f64) {
    let swing: Vec<_> =
        frames(seconds, 240.0).map(|time| outcome.place(last, time).x - outcome.place(0, time).x).collect();
    let peaks: Vec<_> = (240..swing.len() - 1).filter(|&k| swing[k] > swing[k - 1].max(swing[k + 1])).collect();
    let (first, last, cycles) = (peaks[0], peaks[peaks.len() - 1], peaks.len() as f64 - 1.0);
    (cycles * 240.0 / (last - first) as f64, (swing[first] / swing[last]).ln() / (TAU * cycles))
}

fn nudged(bones: usize, seconds: f64) -> Rig {
    Rig::hanging(bones).moved(0, seconds, |time| DVec3::X * 0.02 * (4.0 * time).min(1.0))
}

#[test]
fn stiffness_is_in_hertz_and_damping_is_a_ratio_whatever_the_number_of_bones() {
    for bones in [2, 5, 30] {
        let outcome = nudged(bones, 4.0).baked_with("fps = 240", &format!("{NO_AIR}stiffness = 2\ndamping = 0.1"));
        let (frequency, ratio) = ringing(&outcome, bones, 4.0);
        assert!(
            (frequency / 2.0 - 1.0).abs() < 0.02 && (ratio / 0.1 - 1.0).abs() < 0.05,
            "{bones}: {frequency} Hz, {ratio}"
        );
    }
}

#[test]
fn a_slack_chain_swings_as_bernoulli_found() {
    let outcome = nudged(20, 12.0).baked_with("fps = 240", "stiffness = 0\ndrag = 0\ndamping = 0.1\ngravity = 9.8");
    // ω = ½ j₀ √(g/L), where j₀ is the first zero of Bessel's J₀.
    let expected = 0.5 * 2.404_826 * 9.8_f64.sqrt() / TAU * (1.0 - 0.1_f64.powi(2)).sqrt();
    let (frequency, _) = ringing(&outcome, 20, 12.0);
    assert!((frequency / expected - 1.0).abs() < 0.01, "{frequency} Hz, not {expected}");
}

#[test]
fn wind_holds_a_bone_at_the_angle_where_drag_and_weight_balance() {
    let outcome = Rig::hanging(1)
        .moved(0, 0.5, |_| DVec3::ZERO)
        .baked_with("wind = [3, 0, 0]\ngusts = 0", "stiffness = 0\ndrag = 2\ngravity = 10");
    let expected = DQuat::from_rotation_z((2.0 * 3.0 / 10.0_f64).atan()).as_quat().to_array();
    assert!(largest(outcome.keys(1).iter().map(|key| degrees_between(*key, expected))) < 0.05);
}

#[test]
fn the_motion_is_the_same_at_any_rate_and_any_size() {
    let usual = Rig::hanging(10).moved(0, 3.0, sway).baked_with("fps = 25", "");
    assert!(usual.swing() > 3.0);
    assert!(usual.apart(&Rig::hanging(10).moved(0, 3.0, sway).baked_with("fps = 1000", "")) < 1e-3);
    for size in [1e-3, 1e3] {
        let other = Rig::chain(10, DVec3::NEG_Y * size).moved(0, 3.0, |time| sway(time) * size);
        assert!(usual.apart(&other.baked_with("fps = 25", "")) < 1e-2);
    }
}

#[test]
fn a_chain_at_rest_keeps_its_modelled_pose_unless_it_sags() {
    for direction in [DVec3::X, DVec3::Y, DVec3::new(0.6, -0.8, 0.0)] {
        let mut rig = Rig::chain(6, direction).moved(0, 1.0, |_| DVec3::ZERO);
        rig.json["nodes"][3]["rotation"] = json!(DQuat::from_rotation_z(0.7).to_array());
        assert!(largest(Preset::ALL.map(|preset| rig.baked(&format!("preset = '{}'", preset.name())).swing())) < 1e-3);
    }
    let sagging = Rig::chain(6, DVec3::X).moved(0, 1.0, |_| DVec3::ZERO).baked("preset = 'rope'\nsag = 1");
    assert!(sagging.place(6, 0.0).y < -0.8 && sagging.place(6, 0.0).distance(sagging.place(6, 1.0)) < 1e-3);
}

#[test]
fn hair_falls_when_the_head_tilts() {
    let outcome = Rig::hanging(5).turned(0, 1.0, |_| DQuat::from_rotation_z(FRAC_PI_2)).baked("preset = 'hair'");
    assert!(outcome.place(5, 0.0).y < outcome.place(1, 0.0).y - 0.4);
}

#[test]
fn a_teleport_does_not_whip() {
    let run = |time: f64| DVec3::Z * time + sway(time);
    let plain = Rig::hanging(8).moved(0, 2.0, run).baked(NO_AIR);
    for seconds in [1.0 / 240.0, 1.0 / 24.0] {
        let jumping = Rig::hanging(8)
            .moved(0, 2.0, |time| run(time) + DVec3::Z * 50.0 * ((time - 1.0) / seconds).clamp(0.0, 1.0));
        assert!(jumping.baked(NO_AIR).apart(&plain) < 0.3 * plain.swing());
    }
    let cut = Rig::chain(8, DVec3::X).turned(0, 1.0, |time| DQuat::from_rotation_y(if time < 0.5 { 0.0 } else { 3.0 }));
    assert!(cut.baked("").swing() < 0.01);
    let flying = Rig::hanging(8).moved(0, 1.0, |time| DVec3::Z * 500.0 * time + sway(2.0 * time)).baked(NO_AIR);
    assert!((3.0..45.0).contains(&flying.swing()), "{}", flying.swing());
}

#[test]
fn a_chain_does_not_feel_its_center_move() {
    assert!(Rig::hanging(5).moved(0, 2.0, sway).baked("center = 'root'").swing() < 1e-3);
}

#[test]
fn a_loop_closes_in_pose_and_speed_even_as_it_travels_in_gusts() {
    let rig = Rig::hanging(6).moved(0, 1.0, |time| DVec3::new(0.2 * (TAU * time).sin(), 0.0, 2.0 * time));
    for preset in Preset::ALL {
        let outcome =
            rig.baked_with("loop = true\nfps = 120\nwind = [1, 0, 0]", &format!("preset = '{}'", preset.name()));
        for (_, keys) in &outcome.baked.rotations {
            let bend = |keys: &[[f32; 4]]| {
                f64::from((Vec4::from(keys[0]) - 2.0 * Vec4::from(keys[1]) + Vec4::from(keys[2])).length())
            };
            assert!(degrees_between(keys[0], keys[120]) < 1e-3);
            assert!(bend(&[keys[119], keys[0], keys[1]]) < 1.5 * largest(keys.windows(3).map(bend)));
        }
    }
}

#[test]
fn the_swing_is_layered_over_the_keys_by_a_keyed_blend() {
    let keyed = |time: f64| DQuat::from_rotation_x(0.5 * (TAU * time).sin());
    let rig = Rig::hanging(4).moved(0, 2.0, sway).turned(2, 2.0, keyed);
    let (full, faded) = (rig.baked(""), rig.baked("blend = { act = [[0.5, 0], [1, 1]] }"));
    for (key, &time) in faded.keys(2).iter().zip(&faded.baked.times).filter(|(_, time)| **time <= 0.5) {
        assert!(degrees_between(*key, keyed(time.into()).as_quat().to_array()) < 1e-3);
    }
    assert!(faded.place(4, 1.3).distance(full.place(4, 1.3)) < 1e-6);
    let stiff = rig.baked("stiffness = 60\ndamping = 1");
    assert!(degrees_between(stiff.keys(2)[75], keyed(1.25).as_quat().to_array()) < 0.5);
}

#[test]
fn a_curve_softens_the_tip() {
    let rig = Rig::hanging(8).moved(0, 2.0, sway);
    let bend =
        |outcome: &Outcome| largest(outcome.keys(7).iter().map(|key| degrees_between(*key, [0.0, 0.0, 0.0, 1.0])));
    assert!(bend(&rig.baked("stiffness = [4, 0.5]")) > 3.0 * bend(&rig.baked("stiffness = 4")));
}

#[test]
fn violent_motion_keeps_the_limit_and_never_twists_or_snaps() {
    let shake = |time: f64| DVec3::new((19.0 * time).sin(), (23.0 * time).sin(), (13.0 * time).cos()) * 0.6;
    // The motion is chaotic, so each size of shake is another trial.
    let cases = [(3, 20.0), (12, 45.0), (12, 160.0), (60, 160.0)];
    for ((bones, limit), size) in cases.into_iter().flat_map(|case| [1.0, 1.001, 1.1].map(|size| (case, size))) {
        let outcome = Rig::hanging(bones)
            .moved(0, 2.0, |time| shake(time) * size)
            .baked_with("fps = 240", &format!("preset = 'rope'\nlimit = '{limit} deg'"));
        let poses = frames(2.0, 240.0).flat_map(|time| outcome.pose(time));
        let widest = largest(poses.map(|pose| pose.matrix3.y_axis.angle_between(DVec3::Y).to_degrees()));
        assert!(widest > 0.9 * limit && widest < limit + 0.01, "{bones} bones reach {widest}° of {limit}°");
        for (_, keys) in &outcome.baked.rotations {
            assert!(keys.iter().all(|key| key[1].abs() < 1e-6), "a bone twists about its own axis");
            assert!(keys.windows(2).all(|pair| Vec4::from(pair[0]).dot(Vec4::from(pair[1])) > 0.0));
        }
        assert!(outcome.swing() < 165.0, "{bones} bones fold by {}°", outcome.swing());
    }
}

#[test]
fn a_scaled_or_mirrored_parent_changes_nothing_in_the_world() {
    let plain = Rig::hanging(5).moved(0, 2.0, sway).baked("");
    for scale in [[-1.0, 1.0, 1.0], [0.01, 0.01, -0.01], [-4.0, -4.0, -4.0]] {
        let mut rig = Rig::chain(5, DVec3::NEG_Y / scale[1]);
        (rig.json["nodes"][0]["scale"], rig.json["nodes"][0]["translation"]) = (json!(scale), json!([0.0, 0.2, 0.0]));
        let outcome = rig.moved(0, 2.0, sway).baked("");
        assert!(largest(frames(2.0, 10.0).map(|time| outcome.place(5, time).distance(plain.place(5, time)))) < 1e-5);
    }
    let mut squashed = Rig::hanging(5).moved(0, 2.0, sway);
    squashed.json["nodes"][0]["scale"] = json!([3.0, 1.0, 0.5]);
    let (outcome, way) =
        (squashed.baked(""), |outcome: &Outcome, time| outcome.place(5, time) - outcome.place(4, time));
    assert!(largest(frames(2.0, 10.0).map(|time| way(&outcome, time).angle_between(way(&plain, time)))) < 1e-4);
}

#[test]
fn a_rig_that_is_scaled_to_nothing_and_back_stays_sound() {
    let mut rig = Rig::hanging(5).moved(0, 4.0, sway);
    rig.key(0, "scale", 4.0, |time| [if (0.5..1.0).contains(&time) { 0.0 } else { 1.0 }; 3]);
    let outcome = rig.baked("");
    assert!(outcome.swing() < 75.0 && outcome.place(5, 4.0).x.abs() < 1e-2, "{}", outcome.swing());
}

#[test]
fn branches_and_bones_of_no_length_swing() {
    let mut rig = Rig::hanging(3);
    let hub = rig.node("hub", 3, DVec3::ZERO);
    let forks = [1.0, -1.0].map(|side| rig.node(&format!("fork{side}"), hub, DVec3::new(0.0, -0.2, 0.1 * side)));
    let ends = forks.map(|fork| rig.node(&format!("end{fork}"), fork, DVec3::NEG_Y * 0.2));
    let outcome = rig.moved(0, 2.0, sway).baked("");
    assert_eq!(outcome.baked.rotations.len(), 8);
    assert!(outcome.keys(3).iter().all(|key| *key == [0.0, 0.0, 0.0, 1.0]));
    assert!(largest(outcome.keys(forks[0]).iter().map(|key| degrees_between(*key, [0.0, 0.0, 0.0, 1.0]))) > 1.0);
    let mirrored =
        |time| (outcome.place(ends[0], time) * DVec3::new(1.0, 1.0, -1.0)).distance(outcome.place(ends[1], time));
    assert!(largest(frames(2.0, 10.0).map(mirrored)) < 1e-6);
    outcome.written("branches");
}

#[test]
fn a_last_bone_reaches_as_far_as_its_skin() {
    let mut rig = Rig::hanging(1).moved(0, 2.0, sway);
    let places = rig.floats(&[[0.0, 0.0, 0.0], [0.1, 0.0, 0.6], [-0.1, 0.0, 0.6]]);
    let (joints, weights) = (rig.view(&[0; 12]), rig.floats(&[[1.0, 0.0, 0.0, 0.0]; 3]));
    let joints =
        rig.push("accessors", json!({ "bufferView": joints, "componentType": 5121, "count": 3, "type": "VEC4" }));
    rig.push(
        "meshes",
        json!({ "primitives": [{ "attributes": { "POSITION": places, "JOINTS_0": joints, "WEIGHTS_0": weights } }] }),
    );
    rig.push("skins", json!({ "joints": [1] }));
    rig.push("nodes", json!({ "mesh": 0, "skin": 0 }));
    let outcome = rig.baked("");
    assert!(outcome.swing() > 3.0 && outcome.apart(&rig.baked("tip = [0, 0, 0.8]")) < 1e-3);
    let (pose, shapes) = (outcome.pose(1.2), outcome.model.shapes().unwrap());
    assert!(
        shapes[0].vertices(&pose)[1].as_dvec3().distance(pose[1].transform_point3(DVec3::new(0.1, 0.0, 0.6))) < 1e-6
    );
    outcome.written("skinned");
}
