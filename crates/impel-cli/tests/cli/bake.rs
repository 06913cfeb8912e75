//! `impel bones`, `impel bake`, and `run -o FILE.glb`.

use serde_json::json;

use crate::support::Folder;

/// `model/rig.gltf` has a tail of two bones, whose root moves in the clip `Hop`. Its keys are in `model/keys.bin`.
fn rig(uri: &str) -> Folder {
    let accessor =
        |at, kind| json!({ "bufferView": 0, "byteOffset": at, "componentType": 5126, "count": 3, "type": kind });
    let bone = |name, children| json!({ "name": name, "translation": [0, 0, 1], "children": children });
    let model = json!({
        "asset": { "version": "2.0" },
        "nodes": [bone("Hip", vec![1]), bone("Tail 1", vec![2]), bone("Tail 2", vec![])],
        "buffers": [{ "uri": uri, "byteLength": 48 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "accessors": [accessor(0, "SCALAR"), accessor(12, "VEC3")],
        "animations": [{
            "name": "Hop",
            "samplers": [{ "input": 0, "output": 1 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }],
    });
    let folder = Folder::with(&[]);
    std::fs::create_dir(folder.path("model")).unwrap();
    folder.write("model/rig.gltf", model.to_string());
    folder.write(
        "model/keys.bin",
        [0.0, 0.5, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0].map(f32::to_le_bytes).concat(),
    );
    folder
}

#[test]
fn the_chain_that_bones_suggests_bakes_and_its_saved_setup_bakes_the_same() {
    let folder = rig("keys.bin");
    let listed = folder.ok("bones model/rig.gltf");
    assert!(listed.contains("      Tail 2  (1)\n") && listed.contains("Hop  (1 s)"), "{listed}");
    let flags = listed.lines().last().unwrap();
    let said = folder.ok(&format!("bake model/rig.gltf {flags} --fps 24 --loop --save-setup s.toml -o a.glb"));
    assert_eq!(said, "Baked 2 bones from Tail 1 into Hop at 24 fps: a.glb\n");
    folder.ok("bake model/rig.gltf --setup s.toml -o b.glb");
    assert_eq!(std::fs::read(folder.path("a.glb")).unwrap(), std::fs::read(folder.path("b.glb")).unwrap());
    assert_eq!(folder.json("bones a.glb")["clips"], json!([{ "name": "Hop", "start": 0.0, "end": 1.0 }]));
}

#[test]
fn mistakes_write_nothing() {
    let folder = rig("keys.bin");
    for (flags, said) in [
        ("-o out.glb", "--chain \"Tail 1\""),
        ("--chain Tail1 -o out.glb", "did you mean `Tail 1`?"),
        ("--chain Hip --clip hop -o out.glb", "did you mean `Hop`?"),
        ("--chain Hip --blend 2 -o out.glb", "from 0 to 1"),
        ("--chain Hip -o out.fbx", ".glb or .vrm"),
        ("--chain Hip --save-setup model/keys.bin -o out.glb", "would replace the input"),
        ("--motion model/rig.gltf -o out.glb", "needs a VRM avatar"),
    ] {
        folder.refuses(&format!("bake model/rig.gltf {flags}"), &[said]);
    }
    assert_eq!(folder.files(), ["model"]);
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_out_of_the_models_folder() {
    let folder = rig("link.bin");
    std::fs::rename(folder.path("model/keys.bin"), folder.path("keys.bin")).unwrap();
    std::os::unix::fs::symlink("../keys.bin", folder.path("model/link.bin")).unwrap();
    folder.refuses("bones model/rig.gltf", &["outside the model's folder"]);
}

#[test]
fn a_run_goes_out_as_one_clip_at_the_speed_of_playback() {
    let folder = Folder::with(&[("a.toml", "[view]\nspeed = 4\n[[body]]\nname = 'ball'\nvelocity = [1, 0]")]);
    folder.ok("run a.toml --for 2 -o a.glb");
    let listed = folder.json("bones a.glb");
    assert_eq!((&listed["bones"][1]["name"], &listed["clips"][0]["end"]), (&json!("ball"), &json!(0.5)));
}

#[test]
fn each_flag_reaches_the_bake() {
    let folder = Folder::with(&[("rig.gltf", include_str!("../../../impel-gltf/tests/gltf/stored/rig.gltf"))]);
    let said = folder.ok(
        "bake rig.gltf --chain Tail1 --chain Hair1 --clip Turn --blend 1/2 --preset rope --save-setup s.toml -o a.glb",
    );
    assert_eq!(said, "Baked 6 bones from Tail1 and Hair1 into Turn at 60 fps: a.glb\n");
    assert!(
        ["clips = [\"Turn\"]", "blend = 0.5", "stiffness = 0.3"]
            .iter()
            .all(|line| folder.read("s.toml").contains(line))
    );
    assert_eq!(folder.json("bones a.glb")["clips"], folder.json("bones rig.gltf")["clips"]);
    assert!(folder.ok("bake rig.gltf --setup s.toml --clip Walk --fps 24 -o b.glb").contains("into Walk at 24 fps"));
    let baked = |preset| {
        assert_eq!(folder.ok(&format!("bake rig.gltf --chain Tail1 --preset {preset} -q -o c.glb")), "");
        std::fs::read(folder.path("c.glb")).unwrap()
    };
    assert_eq!(std::collections::BTreeSet::from(["tail", "hair", "antenna", "rope", "skirt"].map(baked)).len(), 5);
    folder.refuses("bake a.glb --chain Tail1 -o a.glb", &["replace the input"]);
}

#[test]
fn an_avatar_needs_no_chain_and_takes_a_motion() {
    let folder = rig("keys.bin");
    let mut model: serde_json::Value = serde_json::from_str(&folder.read("model/rig.gltf")).unwrap();
    let humanoid = json!({ "humanoid": { "humanBones": { "hips": { "node": 0 } } } });
    model["nodes"][0]["translation"] = json!([0, 1, 0]);
    model["extensions"] = json!({ "VRMC_vrm_animation": humanoid });
    folder.write("model/dance.vrma", model.to_string());
    let springs = json!({ "springs": [{ "joints": [{ "node": 1 }, { "node": 2 }] }] });
    (model["extensions"], model["animations"]) =
        (json!({ "VRMC_vrm": humanoid, "VRMC_springBone": springs }), json!([]));
    folder.write("model/avatar.vrm", model.to_string());
    let said = folder.ok("bake model/avatar.vrm --motion model/dance.vrma -o out.vrm");
    assert_eq!(said, "Baked 1 bone from Tail 1 into dance at 60 fps: out.vrm\n");
}

#[test]
fn a_bake_of_a_bake_is_refused_and_what_would_undo_one_is_named() {
    let folder = rig("keys.bin");
    let mut model: serde_json::Value = serde_json::from_str(&folder.read("model/rig.gltf")).unwrap();
    model["nodes"][2]["extensions"] =
        json!({ "VRMC_node_constraint": { "constraint": { "rotation": { "source": 0 } } }, "ACME_jiggle": {} });
    folder.write("model/rig.gltf", model.to_string());
    let said = folder.impel("bake model/rig.gltf --chain Hip -q -o a.glb").err;
    assert!(said.contains("ACME_jiggle, in nodes[2]") && said.contains("baked keys of Tail 2"), "{said}");
    folder.refuses("bake a.glb --chain Hip -o b.glb", &["already baked in clip `Hop`"]);
}
