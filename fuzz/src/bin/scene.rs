//! Scenes: parsed, compiled, written out again and run for a few steps.
#![no_main]

use impel::internal::Control;
use impel::{NoFiles, Overrides, Scene, Simulation};
use impel_fuzz::{blocks, samples};

const STEPS: usize = 3;

fn seeds() -> Vec<Vec<u8>> {
    let folders = ["crates/impel/scenes", "crates/impel/tests/engine/scene", "crates/impel-gltf/tests/gltf/scenes"];
    let texts = folders.into_iter().flat_map(|folder| samples(folder, "toml")).chain(blocks("toml"));
    let is_remark =
        |line: &&[u8]| line.starts_with(b"#") || line.starts_with(b"about = \"") && line.ends_with(b".\"\n");
    let bare = |text: Vec<u8>| {
        text.split_inclusive(|&byte| byte == b'\n').filter(|line| !is_remark(line)).collect::<Vec<_>>().concat()
    };
    texts.map(bare).collect()
}

fn run(bytes: &[u8]) {
    let scene = match Scene::load("scene", bytes, &NoFiles, &Overrides::new()) {
        Ok(scene) => scene,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    if let Err(error) = Scene::parse(&scene.resolved()) {
        panic!("the resolved scene is refused: {error}");
    }
    if let Ok(mut simulation) = Simulation::new(&scene) {
        _ = (0..STEPS).try_for_each(|_| simulation.step_toward(scene.duration()).map(drop));
        simulation.frame();
        simulation.summary();
    }
}

impel_fuzz::target!(seeds, run);
