//! Scenes as a release read them, with what they must give in every later one. No file in this folder but this is ever
//! edited: a new key gets a new sample.

use std::collections::BTreeSet;
use std::fs;

use impel::{Overrides, Scene, Simulation};
use serde_json::Value;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/stored");
const SAMPLES: &[&str] = &[
    "format-1-flat",
    "format-1-space",
    "format-1-recorded",
    "format-1-sleep",
    "format-1-shapes",
    "format-1-solids",
    "format-1-joints",
    "format-1-ignores",
];

fn text(file: &str) -> String {
    fs::read_to_string(format!("{FOLDER}/{file}")).unwrap()
}

/// What is wrong with a sample's run. Its `.txt` has lines of `time | formula | values | tolerance | where they come from`.
fn faults(sample: &str) -> Vec<String> {
    let beside = |file: &str| fs::read(format!("{FOLDER}/{file}"));
    let scene = Scene::load(sample, text(&format!("{sample}.toml")).as_bytes(), &beside, &Overrides::new());
    let mut simulation = Simulation::new(&scene.unwrap_or_else(|error| panic!("{error}"))).unwrap();
    let number = |word: &str| word.trim().parse::<f64>().unwrap();
    let fault = |line: &str| {
        let [t, formula, values, tolerance, _] = line.split('|').collect::<Vec<_>>()[..] else { panic!("{line}") };
        simulation.advance_to(number(t)).unwrap();
        let got = simulation.frame().measure(formula).unwrap_or_else(|error| panic!("{error}")).unwrap_or_default();
        let wanted: Vec<f64> = values.split_whitespace().map(number).collect();
        let agrees = got.len() == wanted.len()
            && got.iter().zip(wanted).all(|(got, want)| (got - want).abs() <= number(tolerance));
        (!agrees).then(|| format!("{sample}: {line}: got {got:?}"))
    };
    text(&format!("{sample}.txt")).lines().filter(|line| !line.starts_with('#')).filter_map(fault).collect()
}

#[test]
fn stored_scenes_still_mean_the_same() {
    let faults: Vec<_> = SAMPLES.iter().copied().flat_map(faults).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Adds every key that a part of the schema names, at any depth.
fn defined(schema: &Value, keys: &mut BTreeSet<String>) {
    keys.extend(schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys().cloned()));
    let parts = schema
        .as_object()
        .into_iter()
        .flat_map(|object| object.values())
        .chain(schema.as_array().into_iter().flatten());
    parts.for_each(|part| defined(part, keys));
}

/// Takes out every key that a part of a scene uses, at any depth.
fn strike(value: &toml_edit::Value, keys: &mut BTreeSet<String>) {
    for (key, inner) in value.as_inline_table().into_iter().flatten() {
        keys.remove(key);
        strike(inner, keys);
    }
    value.as_array().into_iter().flatten().for_each(|item| strike(item, keys));
}

#[test]
fn the_samples_use_every_key() {
    let schema: Value = serde_json::from_str(&impel::internal::schema()).unwrap();
    let samples: Vec<toml_edit::DocumentMut> =
        SAMPLES.iter().map(|sample| text(&format!("{sample}.toml")).parse().unwrap()).collect();
    for (table, definition) in schema["properties"].as_object().unwrap() {
        let mut unused = BTreeSet::new();
        defined(definition, &mut unused);
        let uses: Vec<_> = samples.iter().filter_map(|sample| sample.get(table)?.clone().into_value().ok()).collect();
        uses.iter().for_each(|value| strike(value, &mut unused));
        assert!(!uses.is_empty() && unused.is_empty(), "no stored sample has `{table}` with {unused:?}");
    }
}
