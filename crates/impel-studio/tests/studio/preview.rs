//! A model's clip before and after its bake.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use eframe::egui::{Key, Modifiers, Pos2};
use impel_gltf::{Dial, Model, Preset, Setup};
use impel_studio::{Arrival, Opening};
use serde_json::json;

use crate::support::{IN_STEP, Window};

/// A root that jerks to one side and back in a second, with three bones hanging from it.
fn window() -> Window {
    window_with(json!({}))
}

fn window_with(extensions: serde_json::Value) -> Window {
    let keys = [0.0_f32, 0.3, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0].map(f32::to_le_bytes).concat();
    let down = [0, -1, 0];
    let model = json!({
        "asset": { "version": "2.0" },
        "extensions": extensions,
        "nodes": [
            { "name": "root", "children": [1] },
            { "name": "top", "translation": down, "children": [2] },
            { "name": "middle", "translation": down, "children": [3] },
            { "name": "end", "translation": down },
        ],
        "buffers": [{ "byteLength": 48, "uri": format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(keys)) }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "SCALAR", "min": [0], "max": [1] },
            { "bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 3, "type": "VEC3" },
        ],
        "animations": [{
            "samplers": [{ "input": 0, "output": 1 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }],
    });
    Window::new(IN_STEP, [1200.0, 900.0], |folder| {
        fs::write(folder.join("rig.gltf"), model.to_string()).unwrap();
        Opening::File(folder.join("rig.gltf"))
    })
}

/// Where a joint is in the picture of the bake.
fn joint(window: &Window, name: &str) -> Pos2 {
    [0, 1].map(|axis| window.report()["rig"]["joints"][name][axis].as_f64().unwrap() as f32).into()
}

/// The same, with one chain, whose set-up is saved.
fn saved() -> Window {
    let mut window = window();
    window.key(Key::Home);
    window.click_at(joint(&window, "top"));
    window.click("Save the set-up…");
    window.key(Key::Enter);
    window
}

#[test]
fn a_clicked_chain_swings_the_same_in_any_order_of_scrubbing() {
    let mut window = window();
    window.slide("Scrub", 0.4);
    let (top, stiff) = (joint(&window, "top"), joint(&window, "end"));
    window.click_at(top);
    let swung = joint(&window, "end");
    assert!(joint(&window, "top") == top && swung.distance(stiff) > 10.0);
    [0.9, 0.1, 0.6, 0.4].into_iter().for_each(|share| window.slide("Scrub", share));
    assert_eq!(joint(&window, "end"), swung);
    window.slide("Stiffness slider", 1.0);
    assert!(joint(&window, "end").distance(stiff) < swung.distance(stiff));
    window.click("Remove top");
    assert_eq!(joint(&window, "end"), stiff);
}

#[test]
fn the_saved_set_up_bakes_the_file_that_the_studio_does() {
    let mut window = window();
    window.key(Key::Space);
    window.click_at(joint(&window, "top"));
    window.click("rope");
    window.enter("Damping value", "0.25");
    assert!(window.says("not saved"));
    for button in ["Save the set-up…", "Bake…"] {
        window.click(button);
        window.key(Key::Enter);
        window.frames(3);
    }
    assert!(!window.says("not saved"));

    let (model, _) = Model::open(&window.path("rig.gltf")).unwrap();
    let setup = Setup::parse("setup", window.read("rig-setup.toml").as_bytes(), &model, Preset::Tail).unwrap();
    assert_eq!([Dial::Damping, Dial::Stiffness].map(|dial| setup.chains[0].feel[dial][0]), [0.25, 0.3]);
    let (bakes, mut expected) = (impel_gltf::bake(&model, &setup, |_| ()).unwrap(), Vec::new());
    model.write(bakes, &mut expected).unwrap();
    assert!(fs::read(window.path("rig-baked.glb")).unwrap() == expected);
}

#[test]
fn an_avatars_springs_have_their_own_sliders_until_a_preset_replaces_them() {
    let joints = [1, 2, 3].map(|node| json!({ "node": node, "dragForce": 0.1 * f64::from(node) }));
    let mut window = window_with(json!({ "VRMC_springBone": { "springs": [{ "joints": joints }] } }));
    window.slide("Scrub", 0.4);
    let own = joint(&window, "end");
    window.slide("Stiffness slider", 1.0);
    assert!(window.says("Drag force") && joint(&window, "end").distance(own) > 1.0);
    window.click("rope");
    assert!(window.says("Damping") && !window.says("Drag force"));
}

#[test]
fn a_set_up_that_is_edited_elsewhere_reloads_and_is_not_saved_over() {
    let mut window = saved();
    let path = window.path("rig-setup.toml");
    let theirs = window.read("rig-setup.toml") + "\n[[chain]]\nbone = 'middle'\n";
    fs::write(&path, &theirs).unwrap();
    window.arrivals.borrow_mut().push(Arrival::Changed(path.clone()));
    window.frames(3);
    assert_eq!(window.report()["rig"]["chains"], 2);

    window.click("hair");
    fs::write(&path, theirs + "# more").unwrap();
    window.keys(Modifiers::COMMAND, Key::S);
    assert!(window.says("The file has changed") && window.read("rig-setup.toml").ends_with("# more"));
}

#[test]
fn saving_a_set_up_keeps_its_comments_and_its_fields_take_units() {
    let mut window = saved();
    let path = window.path("rig-setup.toml");
    let mine =
        "# my rig\nversion = 1\nfps = 30 # for the game\n\n[[chain]] # the tail\nbone = 'top'\ndamping = 0.5 # soft\n";
    fs::write(&path, mine).unwrap();
    window.arrivals.borrow_mut().push(Arrival::Changed(path));
    window.frames(3);
    for (field, typed) in [("Damping", "0,25"), ("Angle limit", "30 deg"), ("Wind x", "36 km/h"), ("Damping", "11")] {
        window.enter(&format!("{field} value"), typed);
    }
    assert!(window.says("must be at most 10"));
    window.keys(Modifiers::COMMAND, Key::S);
    let expected = mine.replace("0.5", "0.25").replace("tail\n", "tail\nlimit = \"30 deg\"\n");
    assert_eq!(window.read("rig-setup.toml"), expected.replace("game\n", "game\nwind = [10.0, 0.0, 0.0]\n"));
}
