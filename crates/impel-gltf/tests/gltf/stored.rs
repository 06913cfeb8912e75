//! Set-up files that a release has read, and that every later one must read alike. Those in `stored/` are never edited.

use glam::DVec3;
use impel_gltf::{Blend, Chain, Collider, Dial, Form, Model, Preset, Setup, Tip, bake};

use crate::support::read;

const VERSION_1: &str = include_str!("stored/setup-1.toml");

fn rig() -> Model {
    read(include_bytes!("stored/rig.gltf").into())
}

fn parse(bytes: &[u8]) -> Result<Setup, String> {
    Setup::parse("setup.toml", bytes, &rig(), Preset::Tail).map_err(|error| error.to_string())
}

/// A chain with these values of the dials, the limit in degrees.
fn chain(bone: usize, mut dials: [f64; 6]) -> Chain {
    let mut chain = Chain::new(bone, Preset::Tail);
    dials[Dial::Limit as usize] = dials[Dial::Limit as usize].to_radians();
    Dial::ALL.into_iter().zip(dials).for_each(|(dial, value)| chain.feel[dial] = vec![value]);
    chain
}

#[test]
fn version_1_means_what_it_meant() {
    let model = rig();
    let bone = |name| model.find_bone(name).unwrap();
    let mut tail = Chain {
        end: Some(bone("Tail3")),
        tip: Tip::Length(0.2),
        down: DVec3::NEG_Z,
        sag: 0.5,
        center: Some(bone("Thigh")),
        blend: Blend { keys: vec![], by_clip: vec![(0, vec![[0.0, 1.0], [0.2, 0.5]]), (1, vec![[0.0, 0.8]])] },
        colliders: Some(vec![0, 1]),
        ..chain(bone("Tail1"), [3.0, 0.4, 0.75, 9.0, 45.0, 0.05])
    };
    tail.feel[Dial::Stiffness].push(1.5);
    let hair = Chain {
        skip: vec![bone("Hair2")],
        tip: Tip::Offset(DVec3::new(0.0, -0.1, 0.0)),
        blend: Blend { keys: vec![[0.0, 0.5], [0.25, 1.0]], by_clip: vec![] },
        ..chain(bone("Hair1"), [1.0, 0.35, 2.0, 30.0, 100.0, 0.03])
    };
    let feeler = Chain {
        blend: Blend { keys: vec![[0.0, 0.7]], by_clip: vec![] },
        ..chain(bone("Feeler1"), [2.0, 0.5, 0.5, 8.0, 70.0, 0.04])
    };
    let collider = |name: &str, bone, offset, form| Collider { name: name.into(), bone, offset, form };
    let leg = Form::Capsule { radius: 0.06, inside: false, to: Some(bone("Shin")), to_offset: DVec3::Y * 0.05 };
    let meant = Setup {
        clips: vec![0, 1],
        fps: 30.0,
        looped: false,
        blend: 0.9,
        wind: DVec3::new(1.0, 0.0, 0.5),
        gusts: 0.25,
        gust_rate: 2.0,
        teleport: 40.0,
        chains: vec![tail, hair, feeler],
        colliders: vec![
            collider("leg", Some(bone("Thigh")), DVec3::Y * -0.05, leg),
            collider("ground", None, DVec3::ZERO, Form::Plane { normal: DVec3::Y }),
            collider("collider3", Some(bone("Hips")), DVec3::ZERO, Form::Sphere { radius: 2.0, inside: true }),
        ],
    };
    assert_eq!(parse(VERSION_1.as_bytes()).as_ref(), Ok(&meant));

    let bakes = bake(&model, &meant, |_| {}).unwrap();
    assert_eq!(bakes.len(), 2);
    for baked in bakes {
        let mut swung: Vec<_> = baked.rotations.iter().map(|(node, _)| model.nodes()[*node].name.as_str()).collect();
        swung.sort_unstable();
        assert_eq!((swung, baked.times.len()), (vec!["Feeler1", "Feeler2", "Hair1", "Hair3", "Tail1", "Tail2"], 9));
    }
}

#[test]
fn a_setup_reads_the_same_however_it_is_saved() {
    let windows = format!("\u{feff}{}", VERSION_1.replace("\r\n", "\n").replace('\n', "\r\n"));
    for bytes in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        [b"# K\xe4tzchen\n", VERSION_1.as_bytes()].concat(),
        VERSION_1.replace('-', "−").replace(" = ", "\u{a0}= ").into_bytes(),
        VERSION_1.replace("drag = 0.75", "drag = '3 × 0.25'").into_bytes(),
    ] {
        assert_eq!(parse(&bytes).unwrap(), parse(VERSION_1.as_bytes()).unwrap());
    }
    assert!(parse(VERSION_1.replace("\"Tail1\"", "“Tail1”").as_bytes()).unwrap_err().contains("curly quotes"));
}
