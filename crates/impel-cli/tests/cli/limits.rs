//! Past each limit, the refusal takes little time or memory, and names a figure that the manual states.

use std::fs::{self, File};

use impel::internal::limits::*;
use impel_formula::{MAX_LENGTH, MAX_NESTING};
use serde_json::json;

use crate::support::{Folder, Said, THROW};

/// 400 MB of memory, the main stack that Windows gives, and an end to any hang.
const CAPS: &str = "ulimit -d 400000; ulimit -s 1024; ulimit -t 60";

fn capped(here: &Folder, arguments: &str) -> Said {
    if cfg!(unix) { here.after(CAPS, arguments) } else { here.impel(arguments) }
}

#[track_caller]
fn assert_past(here: &Folder, arguments: &str, limit: impl ToString) {
    let (said, limit) = (capped(here, arguments), limit.to_string());
    assert!(said.status == Some(2) && said.err.contains(&format!("limit of {limit}")), "{arguments}: {said:?}");
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/limits.md")).unwrap();
    let figure = limit.parse::<f64>().unwrap();
    assert!(page.replace(',', "").contains(&format!("| {figure} ")), "{figure} is not in the manual");
}

/// `count` lines, with each one's number in place of `#`, and the number before it in place of `<`.
fn lines(count: usize, line: &str) -> String {
    (1..=count).map(|k| line.replace('#', &k.to_string()).replace('<', &(k - 1).to_string()) + "\n").collect()
}

fn force(formula: String) -> String {
    format!("[[body]]\n[[force]]\nforce = '[{formula}, 0]'")
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + inner + &close.repeat(depth)
}

#[test]
fn a_scene_past_a_limit() {
    let terrain = "world.dimensions = 3\n[[surface]]\ntype = 'terrain'\nmin = [0, 0]\nmax = [1, 1]\nheight = 'x'";
    for (scene, limit) in [
        ("[[body]]\ncount = 1e15".to_owned(), BODIES),
        ("[[body]]\ncount = 9e6\nposition = ['i', 0]\n".repeat(50), BODIES),
        ("[[rope]]\nfrom = [0, 0]\nto = [1, 0]\nlinks = 1e9".into(), LINKS),
        (format!("{terrain}\ntiles = [5000, 5000]"), TERRAIN_TILES),
        (format!("[params]\n{}", lines(PARAMS + 1, "p# = 1")), PARAMS),
        (format!("[[body]]\n[[force]]\nforce = [0, 0]\n{}", lines(HELPERS + 1, "let.h# = 1")), HELPERS),
        (format!("[[body]]\n{}", lines(VARS + 1, "vars.q# = 1")), VARS),
        (force("x+".repeat(MAX_LENGTH) + "x"), MAX_LENGTH),
        (force(nested("(", "x", ")", 10_000)), MAX_NESTING),
        (format!("title = {}", nested("[", "1", "]", 100_000)), 80),
        ("view.size = [100000, 100000]".into(), PICTURE_SIDE as usize),
        ("[[body]]\nmas = 1\n".repeat(10_000), PROBLEMS_SHOWN),
        (" ".repeat(SCENE_BYTES + 1), SCENE_BYTES >> 20),
    ] {
        assert_past(&Folder::with(&[("a.toml", &scene)]), "check a.toml --threads 1", limit);
    }
}

#[test]
fn the_deepest_scenes_fit_a_small_stack() {
    for scene in [
        force(nested("sin(", "x", ")", MAX_NESTING - 2)),
        force("x+".repeat(MAX_LENGTH / 2 - 9) + "x"),
        format!("{}\nlet.h0 = 'x'\n{}", force(format!("h{}", HELPERS - 1)), lines(HELPERS - 1, "let.h# = 'sin(h<)'")),
        format!("[params]\np0 = 1\n{}[[body]]", lines(PARAMS - 1, "p# = 'p< + 1'")),
    ] {
        let said = capped(&Folder::with(&[("a.toml", &scene)]), "run a.toml --for 0.001 --threads 1");
        assert_eq!(said.status, Some(0), "{said:?}");
    }
}

#[test]
fn a_file_past_a_limit() {
    let here = Folder::with(&[("a.toml", "[[body]]\nfile = 'a.csv'")]);
    here.write("a.csv", "x,".repeat(TABLE_COLUMNS + 1));
    assert_past(&here, "check a.toml --threads 1", TABLE_COLUMNS);
    // Where the file system has holes, these take no room.
    File::create(here.path("a.csv")).unwrap().set_len(FILE_BYTES as u64 + 1).unwrap();
    assert_past(&here, "check a.toml --threads 1", FILE_BYTES >> 20);
    File::create(here.path("a.glb")).unwrap().set_len(MODEL_BYTES as u64 + 1).unwrap();
    assert_past(&here, "bones a.glb", 4);
    here.write("a.gltf", format!(r#"{{"asset": {{"version": "2.0"}}, "nodes": [{}{{}}]}}"#, "{},".repeat(MODEL_NODES)));
    assert_past(&here, "bones a.gltf", MODEL_NODES);
}

#[test]
fn a_bake_past_a_limit() {
    let here = Folder::with(&[]);
    for (bones, seconds, limit) in
        [(CHAIN_BONES + 1, 1.0, CHAIN_BONES as f64), (2, 1e9, CLIP_SECONDS), (100, 3e4, KEYS as f64)]
    {
        let bone = |k| json!({ "translation": [0, 1, 0], "children": if k < bones { vec![k] } else { vec![] } });
        let model = json!({
            "asset": { "version": "2.0" },
            "nodes": (1..=bones).map(bone).collect::<Vec<_>>(),
            "buffers": [{ "uri": "keys.bin", "byteLength": 8 }],
            "bufferViews": [{ "buffer": 0, "byteLength": 8 }],
            "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR" }],
            "animations": [{ "samplers": [{ "input": 0, "output": 0 }], "channels": [{ "sampler": 0, "target": {} }] }],
        });
        here.write("a.gltf", model.to_string());
        here.write("keys.bin", [0.0, seconds].map(f32::to_le_bytes).concat());
        assert_past(&here, "bake a.gltf --chain '#0' -o a.glb", limit);
    }
}

#[test]
fn a_command_past_a_limit() {
    let here =
        Folder::with(&[("a.toml", THROW), ("a.csv", "t,x\n0,0\n1,1\n2,2"), ("many.toml", "[[body]]\ncount = 1000")]);
    let sweep = "sweep a.toml --measure t --vary";
    for (arguments, limit) in [
        ("run a.toml --size 9000x9 -o a.png", PICTURE_SIDE.to_string()),
        ("run a.toml --every 1e-9 -o b.csv", format!("{SAMPLES:e}")),
        ("run a.toml --for 1e6 -o a.gif", FILM_SECONDS.to_string()),
        ("run many.toml --for 1e4 -o a.glb", KEYS.to_string()),
        ("plot a.toml t --every 1e-6 -o a.svg", PLOTTED_SAMPLES.to_string()),
        ("run a.toml --step 1e-20", format!("{STEPS:e}")),
        ("fit a.toml a.csv --vary speed --step 1e-20", format!("{STEPS:e}")),
        (&format!("{sweep} speed=1 --step 1e-20"), format!("{STEPS:e}")),
        (&format!("{sweep} speed=0:1:1e15"), RUNS.to_string()),
        (&format!("{sweep} speed=0:1:1e8 -o a.svg"), PLOTTED_RUNS.to_string()),
    ] {
        assert_past(&here, &format!("{arguments} --threads 1"), limit);
    }
    assert_past(&here, "run a.toml --threads 1e6", THREADS);
    assert_eq!(here.files(), ["a.csv", "a.toml", "many.toml"]);
}
