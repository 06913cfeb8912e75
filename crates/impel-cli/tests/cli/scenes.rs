//! Finding, starting and checking scenes, and the verbs that describe the command itself.

use crate::support::{Folder, THROW, assert_near, numbers};

#[test]
fn every_example_can_be_copied_and_checked() {
    let here = Folder::with(&[]);
    let (examples, listing) = (here.json("examples"), here.ok("examples"));
    assert!(!examples.as_array().unwrap().is_empty());
    for example in examples.as_array().unwrap() {
        let (name, title) = (example["name"].as_str().unwrap(), example["title"].as_str().unwrap());
        assert!(!title.is_empty() && listing.contains(title), "{name}");
        here.ok(&format!("new {name}.toml --from {name}"));
        assert_eq!(here.ends_with(0, &format!("check {name}.toml"), &[]).err, "");
    }
}

#[test]
fn new_starts_a_scene_that_runs_and_replaces_nothing() {
    let here = Folder::with(&[("mine.toml", "precious")]);
    here.refuses("new mine.toml", &["exists"]);
    assert_eq!(here.read("mine.toml"), "precious");
    here.refuses("new other.toml --from projectil", &["`projectile`"]);
    here.ok("new other.toml");
    assert_eq!(here.json("run other.toml")["t"], 5.0);
}

#[test]
fn a_missing_scene_gets_the_nearest_name() {
    let here = Folder::with(&[("throw.toml", THROW)]);
    here.refuses("run throw", &["`throw.toml`"]);
    here.refuses("run projectlie", &["`projectile`"]);
    here.refuses("run .", &["cannot read"]);
}

#[test]
fn check_gives_every_mistake_its_place() {
    let here = Folder::with(&[("a.toml", "[[body]]\nmas = 1\nvelocty = [1, 0]\n")]);
    here.refuses("check a.toml", &["a.toml:2:1", "mass", "a.toml:3:1", "velocity"]);
}

#[test]
fn an_empty_scene_is_pointed_out() {
    Folder::with(&[("a.toml", "")]).ends_with(0, "run a.toml", &["no bodies"]);
}

#[test]
fn a_resolved_scene_moves_as_the_original_does() {
    let here = Folder::with(&[("throw.toml", THROW)]);
    here.write("resolved.toml", here.ok("check throw.toml --resolved"));
    assert!(here.read("resolved.toml").contains("duration = 10"));
    assert_eq!(here.ok("run resolved.toml -o -"), here.ok("run throw.toml -o -"));
}

#[test]
fn files_are_read_beside_the_scene() {
    let scene = "[[body]]\nfile = 'data\\bodies.csv'\n";
    let here = Folder::with(&[("lab/a.toml", scene), ("lab/data/bodies.csv", "x\n3\n"), ("data/bodies.csv", "x\n4\n")]);
    assert_eq!(numbers(&here.ok("run lab/a.toml --at 0 -o -"), "x"), [3.0]);
}

#[test]
fn a_grey_picture_gives_the_same_heights_at_any_depth() {
    use png::{BitDepth::*, ColorType::*};
    let scene = "[world]\ndimensions = 3\n[[surface]]\nname = 'hill'\ntype = 'terrain'\nmin = [0, 0]\nmax = [1, 1]\n\
                 file = 'hill.png'\n[[body]]\nposition = [5, 'height(hill, 1, 0)', 5]\n";
    let here = Folder::with(&[("a.toml", scene)]);
    let save = |color, depth, pixels: &[u8]| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
        encoder.set_color(color);
        encoder.set_depth(depth);
        encoder.write_header().unwrap().write_image_data(&pixels.repeat(2)).unwrap();
        here.write("hill.png", bytes);
    };
    for (color, depth, row) in [
        (Grayscale, Eight, &[0, 51][..]),
        (Grayscale, Sixteen, &[0, 0, 51, 51]),
        (Grayscale, Four, &[0x03]),
        (Rgba, Eight, &[0, 0, 0, 255, 51, 51, 51, 255]),
    ] {
        save(color, depth, row);
        assert_near(numbers(&here.ok("run a.toml --at 0 -o -"), "y")[0], 0.2, 1e-15);
    }
    save(Rgb, Eight, &[0, 0, 0, 200, 30, 30]);
    here.refuses("check a.toml", &["hill.png", "colours"]);
}

#[test]
fn every_verb_has_an_example_and_completes() {
    let here = Folder::with(&[]);
    let (help, completions) = (here.ok("--help"), here.ok("completions bash"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let verbs: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|verb| *verb != "help").collect();
    assert!(verbs.len() >= 12, "{help}");
    assert!(
        ["zsh", "fish", "elvish", "powershell"]
            .iter()
            .all(|shell| here.ok(&format!("completions {shell}")).contains("verify"))
    );
    for verb in verbs {
        assert!(here.ok(&format!("{verb} --help")).contains(&format!("\n  impel {verb}")), "{verb}");
        assert!(completions.contains(verb));
    }
}

#[test]
fn the_manual_has_every_flag() {
    let here = Folder::with(&[]);
    let page = |name| std::fs::read_to_string(format!("{}/../../docs/{name}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let manual = ["command-line", "pictures", "baking"].map(page).concat();
    for verb in "run studio check examples new plot solve sweep fit bones bake".split(' ') {
        let help = here.ok(&format!("{verb} --help"));
        let mut flags = help.split(|c: char| c != '-' && !c.is_alphabetic()).filter(|word| word.starts_with("--"));
        assert_eq!(flags.find(|flag| !manual.contains(flag)), None, "{verb}");
    }
}

#[test]
fn the_schema_is_json() {
    let schema: serde_json::Value = serde_json::from_str(&Folder::with(&[]).ok("schema")).unwrap();
    assert!(schema["properties"]["world"].is_object());
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_studio_points_to_run() {
    let cause = if cfg!(feature = "studio") { "no display" } else { "built without" };
    ["", "studio", "studio projectile"].iter().for_each(|call| Folder::with(&[]).refuses(call, &[cause, "impel run"]));
}
