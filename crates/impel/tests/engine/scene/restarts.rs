//! Other params and seeds, before a run and during one.

use std::sync::Arc;

use impel::internal::{Column, Compiled, LinkKind};
use impel::{NoFiles, Overrides, Scene};

use super::{EVERYTHING, parsed, start_of};

const THROW: &str = "[params]\nspeed = 2\nfast = '2*speed'\nballs = 9\n\
                     [[body]]\ncount = 'balls'\nvelocity = 'polar(fast, random(0, 1))'\nposition = 'vel/2'\nfriction = 'speed'";

#[test]
fn a_restart_equals_a_fresh_compilation() {
    for (text, names) in [(THROW, ["speed", "fast", "balls"]), (EVERYTHING, ["stiffness", "lift", "beads"])] {
        for seed in [0, 3] {
            let (mut scene, mut all) = (parsed(text), Overrides::new().seed(seed));
            for (name, value) in names.into_iter().cycle().zip([3.0, 4.0, 5.0, 6.0]) {
                scene = scene.with(&Overrides::new().set_number(name, value).seed(seed)).unwrap();
                all = all.set(name, value.to_string());
                assert_eq!(
                    start_of(&scene),
                    start_of(&Scene::load("", text.as_bytes(), &NoFiles, &all).unwrap()),
                    "{name}"
                );
                assert_eq!(start_of(&scene), start_of(&parsed(&scene.resolved())), "{name}");
            }
        }
    }
}

#[test]
fn a_restart_keeps_the_model_unless_the_param_shapes_it() {
    for (text, name, keeps) in [(THROW, "speed", true), (THROW, "balls", false), (EVERYTHING, "stiffness", true)] {
        let scene = parsed(text);
        let varied = scene.with(&Overrides::new().set_number(name, 4.0)).unwrap();
        assert_eq!(Arc::ptr_eq(scene.model(), varied.model()), keeps, "{name}");
    }
}

#[test]
fn materials_springs_and_other_params_follow_a_param() {
    let scene = parsed(EVERYTHING);
    let (model, mut state) = (scene.model(), scene.start());
    let [stiffness, grip] = ["stiffness", "grip"].map(|name| model.param_index(name).unwrap());
    model.set_param(&mut state, stiffness, &[80.0]).unwrap();
    assert_eq!(state.bodies.column(Column::FRICTION)[0], 0.8);
    assert_eq!(state.surface_materials[0].restitution, Some(0.4));
    assert_eq!(state.links[0].kind, LinkKind::Spring { stiffness: 80.0, damping: 0.0 });

    model.set_param(&mut state, grip, &[0.1]).unwrap();
    model.set_param(&mut state, stiffness, &[50.0]).unwrap();
    assert_eq!(state.bodies.column(Column::FRICTION)[0], 0.1);
    assert!(model.set_param(&mut state, grip, &[-1.0]).unwrap_err().contains("0 or more"));
}

#[test]
fn a_value_is_found_in_the_text() {
    let scene = parsed(EVERYTHING).with(&Overrides::new().set("stiffness", "1")).unwrap();
    let written = |path: &[&str]| scene.span_of(path).map(|span| &scene.text()[span]);
    assert_eq!(written(&["params", "stiffness", "value"]), Some("\"40 N/m\""));
    assert_eq!(written(&["body", "0", "size"]), Some("[1, 0.5]"));
    assert_eq!(written(&["body", "0", "mass"]), None);
}
