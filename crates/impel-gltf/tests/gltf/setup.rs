//! Set-up files, and names as people type them.

use glam::DVec3;
use impel_gltf::{Model, Preset, Setup, Suggestion};

use crate::support::{Rig, sway};

fn parse(model: &Model, text: &str) -> Result<Setup, String> {
    Setup::parse("s.toml", text.as_bytes(), model, Preset::Tail).map_err(|error| error.to_string())
}

#[test]
fn a_saved_setup_reads_back_the_same() {
    let model = Rig::hanging(5).moved(0, 1.0, sway).model();
    let text = "version = 1\nclips = 'act'\nloop = true\nwind = [1, 2, 3]\ngust_rate = '2 Hz'
        [[chain]]\nbone = 'b1'\npreset = 'Hair'\nlimit = ['20 deg', '160 deg']\nend = 'b4'\nskip = 'b2'\ncenter = 'root'
        blend = { act = [[0, 1], [0.5, 0]] }\ncolliders = ['a \"ball\"']\ndown = [0, 0, -2]
        [[chain]]\nbone = 'b5'\ntip = [0, 1, 0]\nblend = 0.5\njoints_only = true
        [[chain]]\nbone = 'b3'\n[[chain.spring]]\ncone = '20 deg'\nrotation = [1, 0, 0, 1]\ngravity_dir = [1, 0, 0]
        [[chain.spring]]\npitch = 1\nyaw = 0\nstiffness = 2\ndrag_force = 0.1\ngravity_power = 3\nhit_radius = 0.2
        [[collider]]\nname = 'a \"ball\"'\nshape = 'sphere'\nradius = 1\ninside = true
        [[collider]]\nshape = 'capsule'\nbone = 'root'\nto = 'b1'\nradius = 0.1\n[[collider]]\nshape = 'plane'";
    let setup = parse(&model, text).unwrap();
    assert_eq!(parse(&model, &setup.to_toml(&model)), Ok(setup));
}

#[test]
fn mistakes_are_placed_and_explained() {
    let model = Rig::hanging(3).moved(0, 1.0, sway).model();
    for (lines, said) in [
        ("stifness = 2", "s.toml:4:1: unknown key `stifness`: did you mean `stiffness`?"),
        ("limit = 45", "\"45 deg\""),
        ("damping = -1", "from 0 to 10"),
        ("stiffness = '2 kg'", "s.toml:4:13"),
        ("stiffness = 2,5", "write 2.5"),
        ("stiffness = []", "give a number"),
        ("fps = 30", "top of the file"),
        ("end = 'root'", "does not hang from"),
        ("center = 'rot'", "did you mean `root`?"),
        ("blend = [[1, 0], [0, 1]]", "later"),
        ("blend = { acts = 1 }", "did you mean `act`?"),
        ("colliders = ['hip']", "the file has none"),
        ("[[chain]]\nbone = 'b1'", "same bone"),
        ("spring = { stiffness = 1 }\ndamping = 1", "s.toml:5:11: `damping` does nothing"),
        ("spring = { drag_forse = 1 }", "did you mean `drag_force`?"),
        ("spring = { cone = 1, yaw = 1 }", "either `cone`"),
        ("spring = { rotation = [0, 0, 0, 1] }", "turns a limit"),
        ("spring = []", "give a table"),
        ("[[collider]]\nshape = 'sphere'", "needs `radius`"),
    ] {
        let refusal = parse(&model, &format!("version = 1\n[[chain]]\nbone = 'b1'\n{lines}")).unwrap_err();
        assert!(refusal.contains(said), "{refusal}");
    }
    assert!(parse(&model, "fps = 30").unwrap_err().contains("version = 1"));
    assert!(parse(&model, "version = 2\nnew = 1").unwrap_err().ends_with('^'));
}

#[test]
fn a_name_used_twice_asks_which() {
    let mut rig = Rig::hanging(2);
    rig.node("b2", 0, DVec3::X);
    let model = rig.model();
    assert!(model.find_bone("b2").unwrap_err().to_string().contains("`b2#2` or `b2#3`"));
    assert_eq!((model.find_bone("b2#3"), model.find_bone("#1")), (Ok(3), Ok(1)));
}

#[test]
fn chains_are_suggested_by_name_and_by_shape_but_limbs_are_not() {
    let mut rig = Rig::hanging(3);
    let arm = rig.node("LeftForeArm", 0, DVec3::X);
    ["Hand", "Index1", "Index2"].iter().fold(arm, |parent, name| rig.node(name, parent, DVec3::X));
    let ear = rig.node("b_RightEar_02", 0, DVec3::Y);
    let expected =
        [(1, Preset::Tail), (ear, Preset::Antenna)].map(|(bone, preset)| Suggestion { bone, preset: Some(preset) });
    assert_eq!(rig.model().likely_chains(), expected);
}

#[test]
fn the_manual_shows_the_presets_and_a_sound_setup() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/baking.md")).unwrap();
    for preset in Preset::ALL {
        let shown = |dial| {
            if dial == impel_gltf::Dial::Limit {
                format!("{:.0}°", preset.feel()[dial][0].to_degrees())
            } else {
                preset.feel()[dial][0].to_string()
            }
        };
        let row = format!("| `{}` | {} |", preset.name(), impel_gltf::Dial::ALL.map(shown).join(" | "));
        assert!(manual.contains(&row), "{row}");
    }
    let mut rig = Rig::hanging(1).moved(0, 1.0, sway);
    rig.json["animations"][0]["name"] = "Run".into();
    ["Tail1", "Thigh.L", "Shin.L"].iter().for_each(|name| _ = rig.node(name, 0, DVec3::X));
    let example = |name: &str| {
        let text = manual.split(&format!("```toml,file={name}")).nth(1).unwrap().split("```").next().unwrap();
        parse(&rig.model(), text).unwrap()
    };
    assert_eq!((example("fox.toml").colliders.len(), example("avatar.toml").chains[0].springs.len()), (2, 2));
}
