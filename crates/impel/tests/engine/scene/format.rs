//! What comes from the one definition of the format, and the ways to write a scene.

use impel::internal::{EXAMPLES, limits, reference, schema};
use impel::{NoFiles, Overrides, Part, Scene, SceneBuilder};

use super::{EVERYTHING, parsed, start_of};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");

#[test]
fn the_reference_page_is_current() {
    let path = format!("{DOCS}/scene-reference.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, reference()).unwrap();
    }
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(page == reference().replace("\r\n", "\n"), "run this test again with UPDATE_DOCS=1");
}

#[test]
fn the_limits_page_states_the_limits() {
    let page = std::fs::read_to_string(format!("{DOCS}/limits.md")).unwrap().replace(',', "");
    let counts =
        [limits::BODIES, limits::TABLE_CELLS, limits::TERRAIN_TILES, limits::PARAMS, limits::VARS, limits::OVERLAPS];
    let others = [impel_formula::MAX_LENGTH, impel_formula::MAX_NESTING, limits::PICTURE_SIDE as usize];
    for limit in counts.into_iter().chain(others).chain([limits::SCENE_BYTES >> 20, limits::FILE_BYTES >> 20]) {
        assert!(page.contains(&format!("| {limit} ")), "{limit} is not on the page");
    }
}

#[test]
fn the_schema_has_keys_defaults_and_types() {
    let schema: serde_json::Value = serde_json::from_str(&schema()).unwrap();
    let body = &schema["properties"]["body"]["items"];
    assert_eq!(body["properties"]["mass"]["default"], 1);
    assert_eq!(body["properties"]["mass"]["minimum"], 0.0);
    assert_eq!(body["additionalProperties"], false);
    let plane = &schema["properties"]["surface"]["items"]["allOf"][0];
    assert_eq!(plane["then"]["required"], serde_json::json!(["type", "normal"]));
}

#[test]
fn a_resolved_scene_starts_the_same_and_resolves_to_itself() {
    for text in EXAMPLES.iter().map(|example| example.text).chain([EVERYTHING]) {
        let scene = parsed(text).with(&Overrides::new().seed(u64::MAX - 1)).unwrap();
        let resolved = parsed(&scene.resolved());
        assert!(start_of(&resolved) == start_of(&scene), "{}", scene.title());
        assert_eq!(resolved.resolved(), scene.resolved());
        assert_eq!(resolved.warnings().len(), scene.warnings().len());
    }
    let resolved = parsed("[[body]]").resolved();
    for line in ["format = 1", "duration = 10", "name = \"body1\"", "position = [0, 0]", "collisions = \"bounce\""] {
        assert!(resolved.lines().any(|other| other == line), "{line} is not in\n{resolved}");
    }
}

#[test]
fn every_example_is_titled_explained_and_free_of_warnings() {
    for example in EXAMPLES {
        let scene = Scene::example(example.name).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(scene.title(), example.title());
        assert!(!scene.about().is_empty(), "{}", example.name);
        assert_eq!(scene.warnings(), []);
    }
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes")).unwrap();
    assert_eq!(files.count(), EXAMPLES.len());
    assert!(Scene::example("projectle").unwrap_err().to_string().contains("`projectile`"));
}

#[test]
fn a_scene_reads_the_same_however_it_is_saved_or_typeset() {
    let clean = "[world]\ngravity = [0, -9.81]\n[[body]]\nname = \"Söl\"\nposition = [\"2*3\", \"-50 cm\"]\nvelocity = [-1e-3, -2]\n";
    let want = start_of(&parsed(clean));
    for bytes in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.chars().map(|letter| letter as u8).collect(),
        clean.replace('-', "−").replace("2*3", "2 × 3").into_bytes(),
        clean.replace(' ', "\u{a0}").into_bytes(),
        format!("```toml\n{clean}```\n").into_bytes(),
    ] {
        let scene = Scene::load("scene", &bytes, &NoFiles, &Overrides::new()).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(start_of(&scene), want);
        assert!(scene.resolved().contains("Söl"));
    }
}

#[test]
fn a_built_scene_equals_its_file_and_is_checked_alike() {
    let ball = Part::named("a \"ball\"").set("position", [0.1, 1e-300]).set("vars", Part::new().set("q", "2*k"));
    let builder =
        SceneBuilder::new().param("k", Part::new().set("value", 3).set("max", 5)).body(ball).body(Part::new());
    let file = "[params]\nk = 3\n[[body]]\nposition = [0.1, 1e-300]\nvars = { q = 6 }\n[[body]]";
    assert_eq!(start_of(&builder.build().unwrap()), start_of(&parsed(file)));
    let error = builder.force(Part::new().set("forse", [1, 0])).build().unwrap_err().to_string();
    assert!(error.contains("did you mean `force`?") && error.contains("forse = [1, 0]"), "{error}");
}
