//! `KHR_animation_pointer`, and the warnings for extensions that are not followed.

use glam::DQuat;
use impel::NoFiles;
use impel_gltf::Model;
use serde_json::{Value, json};

use crate::support::{Rig, json_of, read, sway};

fn pointer(to: &str) -> Value {
    json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": to } } })
}

#[test]
fn a_pointer_is_another_way_to_write_a_channel() {
    let mut plain = Rig::hanging(3).moved(0, 2.0, sway).turned(1, 2.0, DQuat::from_rotation_x);
    plain.key(0, "scale", 2.0, |time| [1.0 + time; 3]);
    let (mut rig, targets) =
        (plain.clone(), ["/nodes/0/translation", "/nodes/1/rotation", "/nodes/0/scale"].map(pointer));
    (0..3).for_each(|k| rig.json["animations"][0]["channels"][k]["target"] = targets[k].clone());
    rig.json["extensionsUsed"] = json!(["KHR_animation_pointer"]);
    let outcome = rig.baked("");
    assert!(outcome.model.warnings().is_empty());
    assert_eq!(outcome.baked, plain.baked("").baked);
    let bytes = outcome.written("pointers");
    let channels = json_of(&bytes)["animations"][0]["channels"].take();
    assert_eq!((channels.as_array().unwrap().len(), &channels[1]["target"]), (5, &targets[1]));
    let model = read(bytes);
    assert_eq!(model.motion(0).unwrap().pose(&model, 1.3), outcome.pose(1.3));

    // Of two channels for one rotation, the later holds, and the other goes.
    let twice = rig.turned(1, 2.0, |_| DQuat::IDENTITY).baked("");
    let channels = json_of(&twice.written("two-channels"))["animations"][0]["channels"].take();
    assert!(channels.as_array().unwrap().iter().all(|channel| channel["target"] != targets[1]));
    assert!(twice.keys(1).iter().all(|key| key[0].abs() < 1e-6));
}

#[test]
fn a_pointer_that_would_move_a_bone_is_followed_or_named() {
    let said = |to: &str| {
        let mut rig = Rig::hanging(2).moved(0, 0.1, sway);
        rig.json["animations"][0]["channels"][0]["target"] = pointer(to);
        Model::read(rig.bytes(), &NoFiles).map_or_else(|error| error.to_string(), |model| model.warnings().concat())
    };
    for to in [
        "/nodes/0/translation/1",
        "/nodes/0/matrix",
        "/nodes/1/extensions/VRMC_node_constraint/constraint/aim/weight",
        "/extensions/VRMC_springBone/springs/0/joints/0/stiffness",
    ] {
        assert!(said(to).contains(&format!("animations[0] keys {to}")), "{}", said(to));
    }
    assert_eq!(["/materials/0/alphaCutoff", "/nodes/0/weights", "/nodes/0/extras/x"].map(said), ["", "", ""]);
    assert!(said("/nodes/3/rotation").contains("not there") && said("nodes/0/rotation").contains("no JSON pointer"));
}

#[test]
fn an_extension_that_may_move_a_bone_gets_a_warning() {
    let warnings = |change: &dyn Fn(&mut Value)| {
        let mut rig = Rig::hanging(2).moved(0, 0.1, sway).sprung(2, json!({}));
        change(&mut rig.json);
        rig.model().warnings().join("\n")
    };
    for (path, name, place) in [
        ("", "KHR_interactivity", "extensions"),
        ("/nodes/1", "KHR_physics_rigid_bodies", "nodes[1]"),
        ("/animations/0/samplers/0", "ACME_easing", "animations[0]"),
        ("/extensions/VRMC_springBone/springs/0/joints/0", "ACME_wind", "extensions"),
    ] {
        let said = warnings(&|json| json.pointer_mut(path).unwrap()["extensions"][name] = json!({}));
        assert!(said.starts_with(&format!("{name}, in {place}, is kept but not followed")), "{said}");
    }
    assert!(warnings(&|json| json["extensionsRequired"] = json!(["ACME_new"])).contains("ACME_new"));
    assert!(
        warnings(&|json| json["extensions"]["VRMC_springBone"]["specVersion"] = json!("2.0")).contains("version 2.0")
    );
    let looks = |json: &mut Value| {
        json["extensionsUsed"] = json!(["ACME_glitter", "KHR_lights_punctual", "KHR_materials_unlit"]);
        json["materials"] = json!([{ "extensions": { "ACME_glitter": {} } }]);
        json["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
        json["nodes"][1]["extras"] = json!({ "extensions": { "mine": 1 } });
    };
    assert_eq!(warnings(&looks), "");
}
