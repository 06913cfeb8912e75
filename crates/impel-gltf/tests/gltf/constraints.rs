//! `VRMC_node_constraint`.

use glam::{DQuat, DVec3};
use impel::NoFiles;
use impel_gltf::Model;
use serde_json::{Value, json};

use crate::support::{Rig, frames, largest, sway};

fn constrain(rig: &mut Rig, node: usize, constraint: Value) {
    rig.json["nodes"][node]["extensions"]["VRMC_node_constraint"] =
        json!({ "specVersion": "1.0", "constraint": constraint });
}

#[test]
fn each_kind_gives_the_rotation_of_the_specification() {
    let (rest, source_rest) = (DQuat::from_rotation_z(0.7), DQuat::from_rotation_y(-1.1));
    // In its parent's axes, the source twists by 0.8 about the destination's y, and then swings about its x.
    let turned = rest * DQuat::from_rotation_x(0.6) * DQuat::from_rotation_y(0.8) * rest.inverse() * source_rest;
    let local = source_rest.inverse() * turned;
    for (constraint, expected) in [
        (json!({ "rotation": { "source": 2 } }), rest * local),
        (
            json!({ "rotation": { "source": 2, "weight": 0.25 } }),
            rest * DQuat::from_scaled_axis(0.25 * local.to_scaled_axis()),
        ),
        (json!({ "roll": { "source": 2, "rollAxis": "Y", "weight": 0.5 } }), rest * DQuat::from_rotation_y(0.4)),
        (
            json!({ "aim": { "source": 2, "aimAxis": "NegativeY" } }),
            DQuat::from_rotation_z(std::f64::consts::FRAC_PI_4),
        ),
    ] {
        let mut rig = Rig::hanging(1);
        let source = rig.node("source", 0, DVec3::new(1.0, -2.0, 0.0));
        rig.json["nodes"][1]["rotation"] = json!(rest.to_array());
        rig.json["nodes"][source]["rotation"] = json!(source_rest.to_array());
        constrain(&mut rig, 1, constraint.clone());
        let model = rig.turned(source, 0.1, |_| turned).model();
        let found = DQuat::from_mat3(&model.motion(0).unwrap().pose(&model, 0.0)[1].matrix3);
        assert!(found.angle_between(expected) < 1e-6, "{constraint}: {found}");
    }
}

#[test]
fn a_chain_swings_from_a_constrained_node_as_from_a_keyed_one() {
    let nod = |time: f64| DQuat::from_rotation_z(2.0 * sway(time).x);
    let keyed = Rig::hanging(4).turned(0, 2.0, nod).baked("");
    // The root's source comes later in the file, and is itself constrained.
    let mut rig = Rig::hanging(4);
    let [middle, driver] = ["middle", "driver"].map(|name| rig.root(name, DVec3::X));
    constrain(&mut rig, 0, json!({ "rotation": { "source": middle } }));
    constrain(&mut rig, middle, json!({ "roll": { "source": driver, "rollAxis": "Z" } }));
    assert!(keyed.swing() > 5.0 && rig.turned(driver, 2.0, nod).baked("").apart(&keyed) < 1e-3);
}

#[test]
fn a_constraint_follows_a_bone_that_swings() {
    let mut rig = Rig::hanging(2).moved(0, 2.0, sway);
    let follower = rig.root("follower", DVec3::X);
    let bone = rig.node("bone", follower, DVec3::NEG_Y);
    constrain(&mut rig, follower, json!({ "rotation": { "source": 1 } }));
    let outcome = rig.baked("[[chain]]\nbone = 'bone'");
    assert!(largest(outcome.keys(bone).iter().map(|key| f64::from(key[2].abs()))) > 0.02);
    let apart = |time| (outcome.pose(time)[follower].matrix3.y_axis - outcome.pose(time)[1].matrix3.y_axis).length();
    assert!(largest(frames(2.0, 10.0).map(apart)) < 1e-6);
}

#[test]
fn a_circle_or_a_wrong_axis_is_refused() {
    for (constraint, said) in [
        (json!({ "rotation": { "source": 1 } }), "`b1` depends on itself"),
        (json!({ "aim": { "source": 2, "aimAxis": "PositiveX" } }), "depends on itself"),
        (json!({ "roll": { "source": 0, "rollAxis": "W" } }), "rollAxis is not X, Y or Z"),
        (json!({ "rotation": { "source": 9 } }), "out of range"),
        (json!({ "position": {} }), "no roll, aim or rotation"),
    ] {
        let mut rig = Rig::hanging(2);
        constrain(&mut rig, 1, constraint);
        let refusal = Model::read(rig.bytes(), &NoFiles).unwrap_err().to_string();
        assert!(refusal.contains(said), "{refusal}");
    }
}
