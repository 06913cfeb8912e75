//! The engine's modules form layers, and the front ends read views.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each may use only those before it. The other modules lie wherever they make no circle.
const LAYERS: [&str; 9] = ["model", "state", "collide", "joints", "forces", "solver", "integrate", "events", "engine"];

/// Each Rust file under a crate's `src`, by its path from there, without its comments and its tests.
fn sources(name: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
    let (mut folders, mut files) = (vec![root.clone()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.file_stem().is_some_and(|stem| stem == "tests") {
                continue;
            } else if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let text = fs::read_to_string(&path).unwrap();
                let lines = text.lines().take_while(|line| *line != "mod tests {");
                let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
                files.push((path.strip_prefix(&root).unwrap().to_owned(), code.join("\n")));
            }
        }
    }
    assert!(!files.is_empty(), "{name} has no sources");
    files
}

fn module_of(path: &Path) -> String {
    path.with_extension("").iter().next().unwrap().to_string_lossy().into_owned()
}

/// The first name of each path that starts at `crate`, also within `crate::{a::b, c}`.
fn modules_named_in(code: &str) -> Vec<String> {
    let name = |path: &str| path.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let mut depth = 0;
        for (place, c) in path.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (1, '{' | ',') => names.push(name(&path[place + 1..])),
                (0, _) => {
                    names.push(name(&path[place..]));
                    break;
                }
                _ => {}
            }
        }
    }
    names.retain(|name: &String| !name.is_empty());
    names
}

/// What is left once every module that uses none of the rest has been taken away, again and again.
fn tangled(mut uses: BTreeMap<String, BTreeSet<String>>) -> BTreeMap<String, BTreeSet<String>> {
    while let Some(lowest) = uses.iter().find(|(_, used)| used.is_empty()).map(|(module, _)| module.clone()) {
        uses.remove(&lowest);
        uses.values_mut().for_each(|used| _ = used.remove(&lowest));
    }
    uses
}

#[test]
fn the_checks_see_a_circle() {
    assert_eq!(modules_named_in("use crate::{a::{x, y}, b}; crate::c::f(z, w)"), ["a", "b", "c"]);
    let uses = |edges: &[(&str, &[&str])]| {
        edges.iter().map(|&(from, to)| (from.to_owned(), to.iter().map(|&to| to.to_owned()).collect())).collect()
    };
    assert!(tangled(uses(&[("a", &[]), ("b", &["a"])])).is_empty());
    assert_eq!(tangled(uses(&[("a", &[]), ("b", &["a", "c"]), ("c", &["b"])])).len(), 2);
}

#[test]
fn the_engines_modules_make_no_circle() {
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let layer = |module: &str| LAYERS.iter().position(|&known| known == module);
    for (path, code) in sources("impel").into_iter().filter(|(path, _)| module_of(path) != "lib") {
        let (module, mut used) = (module_of(&path), modules_named_in(&code));
        used.retain(|used| *used != module);
        for used in &used {
            assert!(used.starts_with(char::is_lowercase), "{path:?} should name the module that `{used}` comes from");
            let is_above = layer(&module).zip(layer(used)).is_some_and(|(own, other)| other > own);
            assert!(!is_above, "{path:?} uses `{used}`, which lies above it");
        }
        // A field needs no `use`, so the solver's memory could be reached without one.
        let is_below_solver = layer(&module).is_some_and(|own| Some(own) < layer("solver"));
        assert!(!(is_below_solver && code.contains(".solver.")), "{path:?} should ask through `SolverMemory`");
        uses.entry(module).or_default().extend(used);
    }
    let tangle = tangled(uses);
    assert!(tangle.is_empty(), "there is a circle among {tangle:#?}");
}

#[test]
fn the_front_ends_read_views() {
    for name in ["impel-cli", "impel-gltf", "impel-render", "impel-studio", "impel-web"] {
        for (path, code) in sources(name) {
            for word in [".state()", ".start().", ".roster", "HALF_SIZE"] {
                assert!(!code.contains(word), "{name}'s {path:?} has `{word}`: read a `StateView` instead");
            }
        }
    }
}

#[test]
fn the_solver_asks_shapes_only_for_their_properties() {
    for (path, code) in sources("impel").into_iter().filter(|(path, _)| module_of(path) == "solver") {
        for word in ["HALF_SIZE", "Shape::Ball", "Shape::Cuboid", "SurfaceShape::Line", "SurfaceShape::Terrain"] {
            assert!(!code.contains(word), "{path:?} has `{word}`");
        }
    }
}
