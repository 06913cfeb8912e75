//! Links whose length is live.

use super::*;

#[test]
fn a_puck_that_is_wound_in_keeps_its_angular_momentum() {
    let puck = "[[body]]; name = 'puck'; position = [1, 0]; velocity = [0, 1]";
    let length = "[params]; L = { keys = [{ t = 0, value = 1 }, { t = 2, value = 0.5 }] }";
    let mut trial = Trial::new(&[length, puck, "[[link]]; type = 'rod'; between = [[0, 0], 'puck']; length = 'L'"]);
    trial.at(3.0).near("len(puck.pos)", 0.5, 1e-7).near("puck.speed", 2.0, 1e-6);
    assert!((trial.work("drives") - 1.5).abs() < 1e-5);
}

#[test]
fn a_crane_hoists_with_more_than_the_weight() {
    let cable = "[[link]]; name = 'cable'; type = 'string'; between = [[0, 0], 'load']; length = '10 - t^2'";
    let mut trial = Trial::new(&[GRAVITY, "[[body]]; name = 'load'; mass = 3; position = [0, -10]", cable]);
    trial.at(2.0).near("load.y", -6.0, 1e-7).near("cable.tension", 3.0 * (G + 2.0), 1e-5).balances(1e-5);
}

#[test]
fn a_cable_that_is_paid_out_faster_than_its_load_falls_goes_slack() {
    let cable = "[[link]]; type = 'string'; between = [[0, 0], 'load']; length = '1 + 9.81*t'";
    let mut trial = Trial::new(&[GRAVITY, "[[body]]; name = 'load'; position = [0, -1]", cable]);
    trial.at(1.5).near("load.vy", -1.5 * G, 1e-8).at(3.0).near("load.vy", -G, 1e-7);
}

#[test]
fn a_spring_whose_length_is_shaken_drives_its_mass() {
    let spring = "[[link]]; type = 'spring'; between = [[0, 0], 'mass1']; stiffness = 4; length = '5 + 0.3*sin(t)'";
    let mut trial = Trial::new(&["[[body]]; name = 'mass1'; position = [5, 0]", spring]);
    trial.at(4.0).near("mass1.x", 5.0 + 0.4 * 4.0_f64.sin() - 0.2 * 8.0_f64.sin(), 1e-10).balances(1e-9);
}

#[test]
fn a_length_follows_a_param_that_is_changed() {
    let rod = "[[link]]; type = 'rod'; between = [[0, 0], 'bob']; length = 'L'";
    let change = "[[input]]; t = 2; params = { L = 2 }";
    let mut trial =
        Trial::new(&["[params]; L = 1", GRAVITY, "[[body]]; name = 'bob'; position = [0, -1]", rod, change]);
    trial.at(3.0).near("bob.y", -2.0, 1e-7).below("bob.speed", 1e-6).balances(1e-6);
}

#[test]
fn a_winch_is_at_the_end_that_is_held() {
    let bodies = "[[body]]; name = 'load'; mass = 100; position = [0, -5]; \
                  [[body]]; name = 'sheave'; radius = 0.25; mass = 5; inertia = 'disc'; position = [0.25, 0]";
    let hinge = "[[joint]]; type = 'hinge'; between = ['sheave']";
    for ends in ["'load', [3, 0.25]", "[3, 0.25], 'load'"] {
        let cable =
            format!("[[link]]; type = 'string'; between = [{ends}]; via = ['sheave']; length = '7.75 + pi/8 - t/2'");
        Trial::new(&[GRAVITY, bodies, hinge, &cable]).at(3.0).near("load.vy", 0.5, 1e-6).near(
            "sheave.spin",
            -2.0,
            1e-6,
        );
    }
}

#[test]
fn a_tackle_that_is_wound_past_the_top_says_so() {
    let blocks = "[[body]]; name = 'low'; radius = 0.2; mass = 50; position = [0, -3]; \
                  [[body]]; name = 'high'; radius = 0.1; fixed = true; position = [0.3, 0]";
    let fall =
        "[[link]]; type = 'string'; between = [[-0.2, 0], [0.4, -2]]; via = ['low', 'high']; length = '8 + 0.3*pi - t'";
    let mut trial = Trial::new(&[GRAVITY, blocks, fall]);
    trial.at(5.0).near("low.y", -0.5, 1e-6);
    let error = trial.simulation.advance_to(6.5).unwrap_err().to_string();
    assert!(error.contains("wound in as far as its pulleys allow"), "{error}");
}
