//! The same bits on any number of threads and any processor. `.ci/processors` runs this on emulated older ones.

use std::fs;

use impel::{Scene, Simulation};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/pinned");

fn digest(scene: &Scene, t: f64, threads: usize) -> u64 {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        let mut simulation = Simulation::new(scene).unwrap();
        simulation.advance_to(t).unwrap();
        simulation.frame().digest()
    })
}

/// A line of the list, with the digest that its scene now gives.
fn worked_out(line: &str) -> String {
    let [file, t, _] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("not `file time digest`: {line}")
    };
    let scene = Scene::parse(&fs::read_to_string(format!("{FOLDER}/{file}")).unwrap())
        .unwrap_or_else(|error| panic!("{error}"));
    let [alone, shared] = [1, 3].map(|threads| digest(&scene, t.parse().unwrap(), threads));
    assert_eq!(alone, shared, "{file} depends on the number of threads");
    format!("{file} {t} {alone:016x}")
}

#[test]
fn the_pinned_digests_hold() {
    println!("instructions: {:?}", fearless_simd::Level::new());
    let path = format!("{FOLDER}/digests.txt");
    let list = fs::read_to_string(&path).unwrap();
    let lines: Vec<_> =
        list.lines().map(|line| if line.starts_with('#') { line.into() } else { worked_out(line) }).collect();
    if std::env::var_os("UPDATE_DIGESTS").is_some() {
        return fs::write(path, lines.join("\n") + "\n").unwrap();
    }
    let changed: Vec<_> = lines.iter().zip(list.lines()).filter(|(now, pinned)| now != pinned).collect();
    assert!(
        changed.is_empty(),
        "{changed:#?}\nif the change is meant to move the last bits, run this with UPDATE_DIGESTS=1"
    );
}
