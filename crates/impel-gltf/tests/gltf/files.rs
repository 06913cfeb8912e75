//! Reading every kind of key, refusing damage, and rewriting without loss.

use glam::{DMat4, DQuat, DVec3};
use impel::{Loader, NoFiles};
use impel_gltf::{Model, Setup, bake};
use serde_json::{Value, json};

use crate::support::{Rig, data_uri, float_bytes, frames, json_of, keep, largest, read, sway};

fn root_at(model: &Model, time: f64) -> DVec3 {
    model.motion(0).unwrap().pose(model, time)[0].translation
}

/// What is said of a file that cannot be read or baked.
fn refusal(bytes: Vec<u8>) -> Option<String> {
    let baked = Model::read(bytes, &NoFiles).and_then(|model| {
        let mut setup = Setup::default();
        setup.add_chains(&model, &[model.find_bone("b1")?], None)?;
        let bakes = bake(&model, &setup, |_| {})?;
        model.write(bakes, &mut Vec::new()).unwrap();
        Ok(())
    });
    baked.err().map(|error| error.to_string())
}

#[test]
fn whatever_is_not_baked_survives() {
    let mut rig = Rig::hanging(3).moved(0, 2.0, sway).turned(2, 2.0, DQuat::from_rotation_x);
    let matrix =
        DMat4::from_scale_rotation_translation(DVec3::new(-1.0, 2.0, 2.0), DQuat::from_rotation_y(1.0), DVec3::NEG_Y);
    rig.json["nodes"][1] =
        json!({ "name": "b1", "children": [2], "matrix": matrix.to_cols_array(), "extras": { "z": 1, "a": [0.1] } });
    let other = rig.root("other", DVec3::X);
    let channels = rig.json["animations"][0]["channels"].as_array_mut().unwrap();
    channels.push(json!({ "sampler": 1, "target": { "node": other, "path": "rotation" }, "extras": "shared" }));
    (rig.json["extensionsUsed"], rig.json["extensions"]) =
        (json!(["ACME_new"]), json!({ "ACME_new": { "id": "LONG" } }));
    let text = String::from_utf8(rig.bytes()).unwrap().replace("\"LONG\"", "123456789012345678901234567890");
    keep("lossless.before.gltf", text.as_bytes());

    let mut outcome = rig.baked("");
    outcome.model = read(text.into_bytes());
    let bytes = outcome.written("lossless");
    let (json, model) = (json_of(&bytes), read(bytes.clone()));
    assert!(String::from_utf8_lossy(&bytes).contains("123456789012345678901234567890"));
    assert!(json["nodes"][1]["matrix"].is_null());
    assert_eq!(json["nodes"][1]["extras"].to_string(), r#"{"z":1,"a":[0.1]}"#);
    assert!(model.nodes()[1].world.abs_diff_eq(outcome.model.nodes()[1].world, 1e-12));
    assert_eq!(json["animations"][0]["channels"][2], rig.json["animations"][0]["channels"][2]);
    assert_eq!(json["animations"][0]["samplers"][1], rig.json["animations"][0]["samplers"][1]);
    assert!(bytes.windows(rig.binary.len()).any(|window| window == rig.binary));
    assert_eq!(model.motion(0).unwrap().pose(&model, 1.23)[other], outcome.pose(1.23)[other]);
    assert!(model.motion(0).unwrap().pose(&model, 1.23)[3].abs_diff_eq(outcome.pose(1.23)[3], 1e-12));
}

#[test]
fn step_cubic_sparse_and_quantised_keys_are_read() {
    let mut rig = Rig::hanging(2);
    let cubic = rig.floats(&[0.0, 0.0, 0.0, 12.0, 8.0, 0.0].map(|x| [x, 0.0, 0.0]));
    rig.channel(0, "translation", "CUBICSPLINE", &[0.0, 2.0], cubic);
    let shorts = rig.view(&[0, 0, 0, 32767, 0, 0, -32768, 0].map(i16::to_le_bytes).concat());
    let shorts = rig.push(
        "accessors",
        json!({ "bufferView": shorts, "componentType": 5122, "normalized": true, "count": 2, "type": "VEC4" }),
    );
    rig.channel(0, "rotation", "STEP", &[0.0, 1.0], shorts);
    let (indices, values) = (rig.view(&[1]), rig.view(&float_bytes(&[0.0, -4.0, 0.0])));
    let sparse = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    let sparse = rig.push("accessors", json!({ "componentType": 5126, "count": 2, "type": "VEC3", "sparse": sparse }));
    rig.channel(2, "translation", "LINEAR", &[0.0, 2.0], sparse);

    let model = rig.model();
    assert!(largest(frames(2.0, 7.0).map(|time| (root_at(&model, time).x - time.powi(3)).abs())) < 1e-12);
    for (time, expected) in [(0.9, -2.3), (1.5, 3.5)] {
        assert!((model.motion(0).unwrap().pose(&model, time)[2].translation.y - expected).abs() < 1e-9);
    }
    keep("kinds.before.gltf", &rig.bytes());
    rig.baked("").written("kinds");
}

/// Packs up to 16 elements in meshopt's first format, with 4-bit deltas and whole bytes for those that do not fit.
fn packed(bytes: &[u8], stride: usize) -> Vec<u8> {
    let mut stream = vec![0xa0];
    for position in 0..stride {
        let column: Vec<_> = bytes.iter().skip(position).step_by(stride).collect();
        let delta = |k: usize| column.get(k).map_or(0, |byte| byte.wrapping_sub(*column[k.saturating_sub(1)]) as i8);
        let deltas: Vec<_> = (0..16).map(delta).map(|delta| ((delta << 1) ^ (delta >> 7)) as u8).collect();
        stream.push(2);
        stream.extend(deltas.chunks(2).map(|pair| (pair[0].min(15) << 4) | pair[1].min(15)));
        stream.extend(deltas.iter().filter(|&&delta| delta >= 15));
    }
    stream.extend([&vec![0; 32 - stride], &bytes[..stride]].concat());
    stream
}

#[test]
fn meshopt_keys_are_read_and_stay_packed() {
    let mut rig = Rig::hanging(2);
    // Each is a mantissa, times 2⁻².
    let words = [0, 0, 0, 1001, -6, 3].map(|mantissa: i32| (mantissa & 0xff_ffff) | (-2 << 24));
    let view = rig.view(&packed(&words.map(i32::to_le_bytes).concat(), 12));
    let mut packing = rig.json["bufferViews"][view].take();
    for (key, value) in [
        ("byteStride", json!(12)),
        ("count", json!(2)),
        ("mode", json!("ATTRIBUTES")),
        ("filter", json!("EXPONENTIAL")),
    ] {
        packing[key] = value;
    }
    rig.json["bufferViews"][view] =
        json!({ "buffer": 1, "byteLength": 24, "extensions": { "EXT_meshopt_compression": packing } });
    rig.json["buffers"] =
        json!([{ "byteLength": 24, "extensions": { "EXT_meshopt_compression": { "fallback": true } } }]);
    let output =
        rig.push("accessors", json!({ "bufferView": view, "componentType": 5126, "count": 2, "type": "VEC3" }));
    rig.channel(0, "translation", "LINEAR", &[0.0, 1.0], output);
    rig.json["extensionsUsed"] = json!(["EXT_meshopt_compression"]);
    let bytes = rig.baked("").written("packed");
    keep("packed.before.gltf", &rig.bytes());
    assert_eq!(json_of(&bytes)["bufferViews"][view], rig.json["bufferViews"][view]);
    assert_eq!(root_at(&read(bytes), 1.0), DVec3::new(250.25, -1.5, 0.75));

    // The fallback's file is not needed, whether or not it is tagged as one. Readers then need the extension.
    rig.json["buffers"][0]["uri"] = "absent.bin".into();
    for tag in [rig.json["buffers"][0]["extensions"].take(), json!({})] {
        rig.json["buffers"][0]["extensions"] = tag;
        let bytes = rig.baked("").written("no-fallback");
        assert_eq!(json_of(&bytes)["extensionsRequired"], json!(["EXT_meshopt_compression"]));
        assert_eq!(root_at(&read(bytes), 1.0), DVec3::new(250.25, -1.5, 0.75));
    }
    rig.push("bufferViews", json!({ "buffer": 1, "byteLength": 4 }));
    assert!(refusal(rig.bytes()).unwrap().contains("absent.bin"));
}

#[test]
fn a_baked_bone_is_not_baked_again_but_others_are() {
    let mut rig = Rig::hanging(3).moved(0, 1.0, sway);
    let other = rig.node("other", 0, DVec3::X);
    let bytes = rig.baked("").written("once");
    assert!(refusal(bytes.clone()).unwrap().contains("`b1` is already baked in clip `act`"));
    let (model, mut setup) = (read(bytes), Setup::default());
    setup.add_chains(&model, &[other], None).unwrap();
    assert_eq!(bake(&model, &setup, |_| {}).unwrap()[0].rotations.len(), 1);
}

/// Has every file that it is asked for, with these bytes.
struct Anything(Vec<u8>);

impl Loader for Anything {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        Ok(if path == "tex/a b.png" { b"\x89PNG!".to_vec() } else { self.0.clone() })
    }
}

#[test]
fn files_beside_the_model_are_taken_in_and_no_others() {
    let mut rig = Rig::hanging(2).moved(0, 0.5, |time| DVec3::X * time);
    rig.json["images"] = json!([{ "uri": "tex/a%20b.png" }, { "uri": "../secret.png" }]);
    let with_uri = |uri: &str| {
        let mut json = rig.json.clone();
        json["buffers"] =
            json!([{ "byteLength": 3, "uri": data_uri(b"abc") }, { "byteLength": rig.binary.len(), "uri": uri }]);
        json["bufferViews"].as_array_mut().unwrap().iter_mut().for_each(|view| view["buffer"] = json!(1));
        Model::read(json.to_string().into_bytes(), &Anything(rig.binary.clone()))
    };
    for uri in [
        "../a.bin",
        "a/../../b.bin",
        "%2e%2e%2fa.bin",
        "..\\a.bin",
        "/a.bin",
        "C:\\a.bin",
        "file:///a.bin",
        "https://example.invalid/a",
        "//host/a",
    ] {
        assert!(with_uri(uri).unwrap_err().to_string().contains("outside the model's folder"), "{uri}");
    }
    let (model, mut bytes) = (with_uri("./a/../keys.bin").unwrap(), Vec::new());
    assert!(matches!(model.warnings(), [only] if only.contains("images[1]")));
    model.write(Vec::new(), &mut bytes).unwrap();
    let images = &json_of(&bytes)["images"];
    assert_eq!(
        (&images[0]["mimeType"], &images[0]["uri"], &images[1]["uri"]),
        (&json!("image/png"), &Value::Null, &json!("../secret.png"))
    );
    assert_eq!(root_at(&read(bytes), 0.5).x, 0.5);
}

#[test]
fn damage_is_named() {
    let rig = Rig::hanging(3).moved(0, 0.1, sway);
    for (pointer, value, said) in [
        ("/nodes/2/children", json!([3, 0]), "cycle"),
        ("/nodes/2/children", json!([1]), "cycle"),
        ("/nodes/1/children/0", json!(9), "nodes[1].children[0] is 9, out of range"),
        ("/nodes/1/translation", json!([1, 2]), "3 numbers"),
        ("/accessors/0/count", json!(4_000_000_000_u32), "past the end"),
        ("/accessors/0/count", json!(3), "3 values where its times need 25"),
        ("/bufferViews/0/byteLength", json!(99_999), "past the end"),
        ("/animations/0/channels/0/target/node", json!(4), "out of range"),
        ("/asset/version", json!("1.0"), "glTF 2.0"),
    ] {
        let mut rig = rig.clone();
        *rig.json.pointer_mut(pointer).unwrap() = value;
        let refusal = refusal(rig.bytes()).unwrap();
        assert!(refusal.contains(said), "{pointer}: {refusal}");
    }
    let glb = rig.baked("").written("whole");
    assert!((4..glb.len()).step_by(7).all(|length| refusal(glb[..length].to_vec()).unwrap().contains("cut short")));
}

/// The path to every value in some JSON.
fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .for_each(|(k, item)| pointers(item, format!("{path}/{k}"), found));
    value.as_object().into_iter().flatten().for_each(|(key, item)| pointers(item, format!("{path}/{key}"), found));
    found.push(path);
}

#[test]
fn no_wrong_value_anywhere_causes_a_panic() {
    let (mut all, rig) = (Vec::new(), Rig::hanging(2).moved(0, 0.05, sway).turned(1, 0.05, DQuat::from_rotation_x));
    let json: Value = serde_json::from_slice(&rig.bytes()).unwrap();
    pointers(&json, String::new(), &mut all);
    let mut refused = 0;
    for pointer in &all {
        for wrong in [json!(null), json!(0), json!(-1), json!(1), json!(3e38), json!("x"), json!([]), json!({})] {
            let mut json = json.clone();
            *json.pointer_mut(pointer).unwrap() = wrong;
            refused += usize::from(refusal(json.to_string().into_bytes()).is_some());
        }
    }
    assert!(refused > 3 * all.len());
}
