//! Avatars and their animations.

use glam::{DQuat, DVec3};
use impel_gltf::{Form, Spring, Tip};
use serde_json::json;

use crate::support::{Outcome, Rig, frames, json_of, largest, own_setup, sway};

#[test]
fn version_0_brings_its_chains_and_colliders() {
    let mut rig = Rig::hanging(4).moved(0, 2.0, sway);
    let springs = json!({
        "boneGroups": [{ "bones": [1], "center": -1, "colliderGroups": [0], "stiffiness": 2, "dragForce": 0.4, "hitRadius": 0.041 }],
        "colliderGroups": [{ "node": 0, "colliders": [{ "radius": 0.1, "offset": { "x": 0, "y": -0.5, "z": 0.3 } }] }],
    });
    (rig.json["extensionsUsed"], rig.json["extensions"]) =
        (json!(["VRM"]), json!({ "VRM": { "secondaryAnimation": springs } }));
    let setup = own_setup(&rig.model());
    let chain = &setup.chains[0];
    assert_eq!((chain.bone, chain.tip, setup.colliders[0].offset), (1, Tip::Length(0.07), DVec3::new(0.0, -0.5, -0.3)));
    assert_eq!(chain.springs, [Spring { stiffness: 2.0, drag_force: 0.4, hit_radius: 0.041, ..Spring::default() }]);
    let outcome = Outcome::of(rig.model(), &setup);
    assert!(outcome.swing() > 3.0);
    assert_eq!(json_of(&outcome.written("avatar"))["extensions"], rig.json["extensions"]);
}

#[test]
fn version_1_skips_nodes_and_prefers_extended_colliders() {
    let mut rig = Rig::hanging(5).moved(0, 2.0, sway);
    let plane = json!({ "shape": { "plane": { "offset": [-0.05, 0, 0], "normal": [1, 0, 0] } } });
    let joints = [1, 2, 4, 5].map(|node| json!({ "node": node, "stiffness": 0.1 * f64::from(node) }));
    rig.json["extensions"] = json!({ "VRMC_springBone": {
        "colliders": [{ "node": 0, "shape": { "sphere": { "radius": 9 } }, "extensions": { "VRMC_springBone_extended_collider": plane } }],
        "colliderGroups": [{ "colliders": [0] }],
        "springs": [{ "joints": joints, "colliderGroups": [0] }],
    } });
    let setup = own_setup(&rig.model());
    assert_eq!((setup.colliders[0].form, setup.chains[0].springs.len()), (Form::Plane { normal: DVec3::X }, 3));
    let outcome = Outcome::of(rig.model(), &setup);
    assert_eq!(outcome.baked.rotations.iter().map(|(node, _)| *node).collect::<Vec<_>>(), [1, 2, 4]);
    let leftmost = largest(frames(2.0, 60.0).map(|time| outcome.place(0, time).x - outcome.place(5, time).x));
    assert!((leftmost - 0.05).abs() < 2e-3, "{leftmost}");
}

#[test]
fn a_motion_poses_an_avatar_alike_whatever_its_axes_height_and_bones() {
    // The actor's hips, chest and head stand 1 apart, with odd axes. The avatar is half as tall, and has no chest.
    let (odd, nod) = (DQuat::from_rotation_z(2.0), DQuat::from_rotation_x(0.3));
    let mut actor = Rig::chain(2, odd.inverse() * DVec3::Y * 2.0);
    actor.json["nodes"][0] = json!({ "translation": [0, 1, 0], "rotation": odd.to_array(), "children": [1] });
    let bones = json!({ "hips": { "node": 0 }, "chest": { "node": 1 }, "head": { "node": 2 } });
    actor.json["extensions"] = json!({ "VRMC_vrm_animation": { "humanoid": { "humanBones": bones } } });
    let actor = [1, 2].iter().fold(actor.moved(0, 1.0, |time| DVec3::Z * time), |actor, &node| {
        actor.turned(node, 1.0, |_| odd.inverse() * nod * odd)
    });

    let versions = [
        (
            json!({ "VRMC_vrm": { "humanoid": { "humanBones": { "hips": { "node": 0 }, "head": { "node": 1 } } } } }),
            1.0,
        ),
        (
            json!({ "VRM": { "humanoid": { "humanBones": [{ "bone": "hips", "node": 0 }, { "bone": "head", "node": 1 }] } } }),
            -1.0,
        ),
    ];
    for (extensions, facing) in versions {
        let (mut rig, own) = (Rig::chain(1, DVec3::Y), DQuat::from_rotation_y(0.8));
        (rig.json["nodes"][0]["translation"], rig.json["nodes"][1]["rotation"]) =
            (json!([0, 0.5, 0]), json!(own.to_array()));
        rig.json["extensions"] = extensions;
        let mut avatar = rig.model();
        let clip = avatar.add_motion("nod", &actor.model()).unwrap();
        let (_, turn, place) = avatar.motion(clip).unwrap().pose(&avatar, 1.0)[1].to_scale_rotation_translation();
        assert!(place.distance(DVec3::new(0.0, 1.5, 0.5 * facing)) < 1e-6, "{place}");
        assert!(turn.abs_diff_eq(DQuat::from_rotation_x(0.6 * facing) * own, 1e-6), "{turn}");
    }
}
