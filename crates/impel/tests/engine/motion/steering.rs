//! An hour of input in every frame.

use super::*;

const FRAMES: u32 = 3600 * 60;

fn soak(text: &str, mut steer: impl FnMut(&mut Simulation, u32)) -> Simulation {
    let mut simulation = run(text, 0.0);
    for frame in 0..FRAMES {
        steer(&mut simulation, frame);
        simulation.advance_to(f64::from(frame + 1) / 60.0).unwrap();
    }
    simulation
}

#[test]
fn a_ship_is_pushed_for_an_hour() {
    for world in [ADAPTIVE, VERLET, "integrator = 'euler'", "step = 0.1"] {
        let mut ship =
            soak(&with("body = [{ name = 'ship' }]", world), |ship, _| ship.push("ship", [0.01, 0.0, 0.0]).unwrap());
        let way = 0.01 * f64::from(FRAMES) * f64::from(FRAMES + 1) / 120.0;
        near(position(&ship.frame(), "ship").x, way, 1e-9 * way);
    }
}

#[test]
fn a_param_and_the_mouse_are_set_for_an_hour() {
    let text = "params.thrust = 0\nbody = [{ name = 'ship' }]\nforce = [{ force = '[thrust, mouse.y]' }]";
    for world in [ADAPTIVE, VERLET] {
        let mut ship = soak(&with(text, world), |ship, frame| {
            ship.set_param("thrust", &[f64::from(frame % 2)]).unwrap();
            ship.set_mouse([0.0, f64::from(frame % 3), 0.0]).unwrap();
        });
        close(velocity(&ship.frame(), "ship"), [1800.0, 3600.0], 1e-6);
    }
}

#[test]
fn events_that_cut_every_step_do_not_make_it_grow() {
    let text = "body = [{ name = 'p', velocity = [1, 0] }]\nrule = [{ when = 'x > 1', set = { x = 0 } }]";
    for world in [ADAPTIVE, VERLET] {
        near(position(&at(&with(text, world), 50_000.5), "p").x, 0.5, 1e-5);
    }
}

#[test]
fn a_time_past_the_limit_is_refused() {
    assert!(failure("body = [{ velocity = [1, 0] }]", 1e300).to_string().contains("limit"));
    near(position(&at("body = [{ name = 'p', velocity = [1e-9, 0] }]", 1e100), "p").x, 1e91, 1e78);
}
