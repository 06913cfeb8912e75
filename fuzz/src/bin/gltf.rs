//! Models: read, listed, baked and written. Text that is no model is a set-up file for the stored rig.
#![no_main]

use impel::NoFiles;
use impel_fuzz::samples;
use impel_gltf::{Error, Model, Preset, Setup, bake};

const STORED: &str = "crates/impel-gltf/tests/gltf/stored";
const RIG: &[u8] = include_bytes!("../../../crates/impel-gltf/tests/gltf/stored/rig.gltf");
/// A longer clip is only read, since a bake's time rightly grows with it.
const SECONDS: f64 = 3.0;

fn seeds() -> Vec<Vec<u8>> {
    let mut glb = Vec::new();
    rig().write(Vec::new(), &mut glb).unwrap();
    [samples(STORED, "gltf"), samples(STORED, "toml"), vec![glb]].concat()
}

fn rig() -> Model {
    Model::read(RIG.into(), &NoFiles).unwrap()
}

fn avatar() -> Model {
    let bones = r#"{"hips": {"node": 0}, "leftUpperLeg": {"node": 4}, "head": {"node": 6}}"#;
    let start = format!(r#"{{"extensions": {{"VRMC_vrm": {{"humanoid": {{"humanBones": {bones}}}}}}},"#);
    Model::read([start.as_bytes(), &RIG[1..]].concat(), &NoFiles).unwrap()
}

fn run(bytes: &[u8]) {
    if bytes.starts_with(b"{") || bytes.starts_with(b"glTF") {
        _ = as_model(bytes);
    } else {
        let model = rig();
        let Ok(setup) = Setup::parse("setup", bytes, &model, Preset::Tail) else { return };
        _ = write(model, &setup);
    }
}

fn as_model(bytes: &[u8]) -> Result<(), Error> {
    let model = Model::read(with_lengths(bytes.into()), &|_: &str| Ok(bytes.to_vec()))?;
    let pose = if model.clips().is_empty() { Default::default() } else { model.motion(0)? }.pose(&model, 0.1);
    model.shapes().iter().flatten().for_each(|shape| drop(shape.vertices(&pose)));
    _ = avatar().add_motion("motion", &model);
    let mut setup = Setup::default();
    let likely = model.likely_chains().first().map(|chain| chain.bone).or(model.tree().get(1).copied());
    if setup.add_chains(&model, &[], None).is_err() || setup.chains.is_empty() {
        setup.add_chains(&model, likely.as_slice(), None)?;
    }
    write(model, &setup)
}

fn write(model: Model, setup: &Setup) -> Result<(), Error> {
    _ = Setup::parse("saved", setup.to_toml(&model).as_bytes(), &model, Preset::Tail);
    let is_short = model.clips().iter().map(|clip| clip.end - clip.start).sum::<f64>() < SECONDS;
    let (bakes, mut glb) = (if is_short { bake(&model, setup, |_| {})? } else { Vec::new() }, Vec::new());
    if model.write(bakes, &mut glb).is_ok() {
        Model::read(glb, &NoFiles).expect("what was written can be read");
    }
    Ok(())
}

/// Sets the length of a GLB's JSON to what an edit has made it.
fn with_lengths(mut glb: Vec<u8>) -> Vec<u8> {
    if let Some(at @ 24..) = glb.windows(4).position(|kind| kind == b"BIN\0").filter(|_| glb.starts_with(b"glTF")) {
        glb[12..16].copy_from_slice(&(at as u32 - 24).to_le_bytes());
    }
    glb
}

impel_fuzz::target!(seeds, run);
