//! A body that is dragged about, with a new place for the mouse in every frame.

use super::{FLOOR, GRAVITY, Trial};

/// Swings the mouse about a body for a second, and then holds it where the body began. Nothing may outrun the hand by far.
fn drag(tables: &[&str], name: &str) -> Trial {
    let mut trial = Trial::new(tables);
    let [x, y, z] = trial.simulation.frame().body(name).unwrap().position();
    trial.simulation.set_mouse([x, y, z]).and_then(|()| trial.simulation.grab(Some(name))).unwrap();
    for frame in 1..=60 {
        let phase = f64::from(frame) / 60.0 * std::f64::consts::TAU;
        trial
            .at(f64::from(frame) / 60.0)
            .simulation
            .set_mouse([x + 0.5 * phase.sin(), y + 0.3 * (2.0 * phase).sin(), z])
            .unwrap();
        for body in trial.simulation.frame().bodies() {
            assert!(body.velocity().iter().all(|speed| speed.abs() < 40.0), "{body:?} is flung");
        }
    }
    trial.at(1.5).near(&format!("len({name}.pos - mouse)"), 0.0, 0.05);
    trial
}

#[test]
fn a_dragged_body_keeps_its_links_in_a_few_steps_a_frame() {
    let rod = "[[link]]; type = 'rod'; between = [[0, 0], 'bob']";
    let mut trial = drag(&[GRAVITY, "[[body]]; name = 'bob'; position = [0, -1]", rod], "bob");
    trial.near("len(bob.pos)", 1.0, 1e-9).takes_at_most(90 * 15);
    let rope = "[[rope]]; name = 'rope'; from = [0, 0]; to = [0, -1]; links = 20; pin = [0]";
    drag(&[GRAVITY, rope], "rope[20]").near("len(rope[20].pos - rope[19].pos)", 0.05, 1e-7).takes_at_most(90 * 30);
}

#[test]
fn a_dragged_body_shoves_others_and_stays_above_the_floor() {
    for world in ["", "quality = 'realtime'"] {
        for shape in ["radius = 0.2", "size = [0.4, 0.4]"] {
            let row = format!(
                "[[body]]; name = 'it'; count = 3; position = ['0.5*i', 0.2]; {shape}; restitution = 0.2; friction = 0.3"
            );
            drag(&[GRAVITY, world, FLOOR, &row], "it[1]").below("-it[1].y", -0.19).below("it[0].x", -0.3);
        }
    }
}

#[test]
fn a_dragged_corner_takes_its_cloth_along() {
    let cloth = "[[cloth]]; name = 'cloth'; corner = [0, 2, 0]; across = [1, 0, 0]; down = [0, -1, 0]; grid = [8, 8]; pin = [0, 7]";
    drag(&["[world]; dimensions = 3; gravity = [0, -9.81, 0]; quality = 'realtime'", cloth], "cloth[63]");
}
