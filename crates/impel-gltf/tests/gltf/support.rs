//! Builds small rigs, and reads results back.

use std::f64::consts::{PI, TAU};

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DAffine3, DQuat, DVec3, Quat};
use impel::NoFiles;
use impel_gltf::{Baked, Model, Motion, Preset, Setup, bake};
use serde_json::{Value, json};

/// A glTF file with one buffer and one clip.
#[derive(Clone)]
pub struct Rig {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Rig {
    /// Node 0 is `root`. From it runs a chain `b1`, `b2`, …, with the same indices, 1 long in all with its tip.
    pub fn chain(bones: usize, direction: DVec3) -> Self {
        let mut rig =
            Self { json: json!({ "asset": { "version": "2.0" }, "nodes": [{ "name": "root" }] }), binary: vec![] };
        (1..=bones).for_each(|k| _ = rig.node(&format!("b{k}"), k - 1, direction / bones as f64));
        rig.json["nodes"][0]["translation"] = json!((-direction / bones as f64).to_array());
        rig
    }

    pub fn hanging(bones: usize) -> Self {
        Self::chain(bones, DVec3::NEG_Y)
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        append(&mut self.json[list], item)
    }

    pub fn node(&mut self, name: &str, parent: usize, translation: DVec3) -> usize {
        let node = self.root(name, translation);
        append(&mut self.json["nodes"][parent]["children"], node.into());
        node
    }

    pub fn root(&mut self, name: &str, translation: DVec3) -> usize {
        self.push("nodes", json!({ "name": name, "translation": translation.to_array() }))
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f64; N]]) -> usize {
        let view = self.view(&float_bytes(values.as_flattened()));
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let bound = |pick: fn(f32, f32) -> f32| -> Vec<_> {
            (0..N).map(|k| values.iter().map(|value| value[k] as f32).reduce(pick)).collect()
        };
        let accessor = json!({ "bufferView": view, "componentType": 5126, "count": values.len(), "type": kind, "min": bound(f32::min), "max": bound(f32::max) });
        self.push("accessors", accessor)
    }

    pub fn channel(&mut self, node: usize, path: &str, interpolation: &str, times: &[f64], output: usize) {
        let input = self.floats(times.as_chunks::<1>().0);
        if self.json["animations"].is_null() {
            self.json["animations"] = json!([{ "name": "act" }]);
        }
        let clip = &mut self.json["animations"][0];
        let sampler =
            append(&mut clip["samplers"], json!({ "input": input, "output": output, "interpolation": interpolation }));
        append(&mut clip["channels"], json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
    }

    /// Keys a property at 240 a second.
    pub fn key<const N: usize>(&mut self, node: usize, path: &str, seconds: f64, value: impl Fn(f64) -> [f64; N]) {
        let times: Vec<_> = frames(seconds, 240.0).collect();
        let output = self.floats(&times.iter().map(|&time| value(time)).collect::<Vec<_>>());
        self.channel(node, path, "LINEAR", &times, output);
    }

    /// Moves a node by an offset from where it was modelled.
    pub fn moved(mut self, node: usize, seconds: f64, offset: impl Fn(f64) -> DVec3) -> Self {
        let rest =
            DVec3::from_array([0, 1, 2].map(|k| self.json["nodes"][node]["translation"][k].as_f64().unwrap_or(0.0)));
        self.key(node, "translation", seconds, |time| (rest + offset(time)).to_array());
        self
    }

    pub fn turned(mut self, node: usize, seconds: f64, rotation: impl Fn(f64) -> DQuat) -> Self {
        self.key(node, "rotation", seconds, |time| rotation(time).to_array());
        self
    }

    /// As .gltf text, with its buffer embedded.
    pub fn bytes(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        if !self.binary.is_empty() {
            let first = json!({ "byteLength": self.binary.len(), "uri": data_uri(&self.binary) });
            json["buffers"] =
                [first].into_iter().chain(self.json["buffers"].as_array().cloned().unwrap_or_default()).collect();
        }
        json.to_string().into_bytes()
    }

    pub fn model(&self) -> Model {
        read(self.bytes())
    }

    /// Bakes the chain from `b1`, with these lines added to its table in a set-up file.
    pub fn baked(&self, lines: &str) -> Outcome {
        self.baked_with("", lines)
    }

    /// Makes the chain from `b1` to node `end` a VRM 1.0 spring, with the same settings for each joint.
    pub fn sprung(mut self, end: usize, settings: Value) -> Self {
        let joint = |node: usize| {
            let mut joint = settings.clone();
            joint["node"] = node.into();
            joint
        };
        let springs = json!([{ "joints": (1..=end).map(joint).collect::<Value>() }]);
        self.json["extensions"]["VRMC_springBone"] = json!({ "specVersion": "1.0", "springs": springs });
        self.push("extensionsUsed", json!("VRMC_springBone"));
        self
    }

    /// Bakes the avatar's own spring bones.
    pub fn baked_as_avatar(&self, change: impl FnOnce(&mut Setup)) -> Outcome {
        let model = self.model();
        let mut setup = own_setup(&model);
        change(&mut setup);
        Outcome::of(model, &setup)
    }

    pub fn baked_with(&self, top: &str, lines: &str) -> Outcome {
        let (model, text) = (self.model(), format!("version = 1\n{top}\n[[chain]]\nbone = 'b1'\n{lines}"));
        let setup =
            Setup::parse("setup.toml", text.as_bytes(), &model, Preset::Tail).unwrap_or_else(|error| panic!("{error}"));
        Outcome::of(model, &setup)
    }
}

fn append(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let items = list.as_array_mut().unwrap();
    items.push(item);
    items.len() - 1
}

pub fn float_bytes(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as f32).to_le_bytes()).collect()
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

pub fn read(bytes: Vec<u8>) -> Model {
    Model::read(bytes, &NoFiles).unwrap_or_else(|error| panic!("{error}"))
}

/// The set-up that an avatar brings.
pub fn own_setup(model: &Model) -> Setup {
    let mut setup = Setup::default();
    setup.add_chains(model, &[], None).unwrap();
    setup
}

pub fn frames(seconds: f64, rate: f64) -> impl Iterator<Item = f64> + Clone {
    (0..=(seconds * rate).round() as u32).map(move |frame| f64::from(frame) / rate)
}

/// Two swings along x, which start and end gently.
pub fn sway(time: f64) -> DVec3 {
    DVec3::X * if time < 2.0 { 0.3 * (TAU * time).sin() * (PI * time / 2.0).sin().powi(2) } else { 0.0 }
}

pub fn degrees_between(a: [f32; 4], b: [f32; 4]) -> f64 {
    let [a, b] = [a, b].map(|key| Quat::from_array(key).as_dquat().normalize());
    2.0 * (a.conjugate() * b).xyz().length().min(1.0).asin().to_degrees()
}

pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().inspect(|value| assert!(value.is_finite())).reduce(f64::max).unwrap()
}

/// The JSON of a GLB file.
pub fn json_of(glb: &[u8]) -> Value {
    serde_json::from_slice(&glb[20..][..u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize]).unwrap()
}

/// Leaves a file for `.ci/gltf` to validate.
pub fn keep(name: &str, bytes: &[u8]) {
    if let Some(folder) = std::env::var_os("GLTF_SAMPLES") {
        std::fs::write(std::path::Path::new(&folder).join(name), bytes).unwrap();
    }
}

/// A model, and the bake of its first clip.
pub struct Outcome {
    pub model: Model,
    pub baked: Baked,
    after: Motion,
}

impl Outcome {
    pub fn of(model: Model, setup: &Setup) -> Self {
        let baked = bake(&model, setup, |_| {}).unwrap_or_else(|error| panic!("{error}")).remove(0);
        Self { after: model.motion(0).unwrap().with(&baked), model, baked }
    }

    pub fn pose(&self, time: f64) -> Vec<DAffine3> {
        self.after.pose(&self.model, time)
    }

    pub fn place(&self, node: usize, time: f64) -> DVec3 {
        self.pose(time)[node].translation
    }

    pub fn keys(&self, node: usize) -> &[[f32; 4]] {
        &self.baked.rotations.iter().find(|(own, _)| *own == node).unwrap().1
    }

    /// The most degrees by which a key differs from another bake's.
    pub fn apart(&self, other: &Self) -> f64 {
        let every = (other.baked.times.len() - 1) / (self.baked.times.len() - 1);
        let pairs = self
            .baked
            .rotations
            .iter()
            .flat_map(|(node, keys)| keys.iter().zip(other.keys(*node).iter().step_by(every)));
        largest(pairs.map(|(a, b)| degrees_between(*a, *b)))
    }

    /// The most degrees by which a key differs from the modelled pose.
    pub fn swing(&self) -> f64 {
        let rest = |node: usize| self.model.nodes()[node].rest.rotation.as_quat().to_array();
        largest(
            self.baked
                .rotations
                .iter()
                .flat_map(|(node, keys)| keys.iter().map(|key| degrees_between(*key, rest(*node)))),
        )
    }

    /// The baked file, which is also kept under a name.
    pub fn written(&self, name: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.model.clone().write(vec![self.baked.clone()], &mut bytes).unwrap();
        keep(&format!("{name}.glb"), &bytes);
        bytes
    }
}
