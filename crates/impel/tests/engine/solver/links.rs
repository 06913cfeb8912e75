use std::f64::consts::TAU;

use super::{FLOOR, G, GRAVITY, Trial};

/// The period of a pendulum, by the arithmetic–geometric mean.
fn period(length: f64, amplitude: f64) -> f64 {
    let (mean, _) =
        (0..8).fold((1.0, (0.5 * amplitude).cos()), |(a, b): (f64, f64), _| (0.5 * (a + b), (a * b).sqrt()));
    TAU * (length / G).sqrt() / mean
}

#[test]
fn a_pendulum_keeps_its_period_and_shows_its_tension() {
    let rod = "[[link]]; name = 'rod'; type = 'rod'; between = [[0, 0], 'bob']";
    let mut trial = Trial::new(&[GRAVITY, "[[body]]; name = 'bob'; position = 'polar(2, radians(30))'", rod]);
    trial.near("rod.tension", -0.5 * G, 1e-6);
    trial.at(100.25 * period(2.0, TAU / 3.0)).near("bob.x", 0.0, 2e-3).near("len(bob.pos)", 2.0, 1e-9).near(
        "rod.tension",
        4.0 * G,
        1e-3,
    );
    assert_eq!(trial.balances(1e-4).work("links"), 0.0);
}

#[test]
fn a_box_hung_by_a_point_swings_as_a_compound_pendulum() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'bar'; position = [1, 0]; size = [2, 0.2]",
        "[[link]]; type = 'rod'; between = [[0, 0], { body = 'bar', at = [-1, 0] }]",
    ]);
    let length = 1.0 + (4.0 + 0.04) / 12.0;
    trial.at(2.25 * period(length, TAU / 4.0)).near("bar.x", 0.0, 1e-4).near("bar.y", -1.0, 1e-6).balances(1e-3);
}

#[test]
fn a_double_pendulum_keeps_its_energy() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'bob'; count = 2; position = ['i + 1', 0]",
        "[[link]]; type = 'rod'; between = [[0, 0], 'bob[0]']",
        "[[link]]; type = 'rod'; between = ['bob[0]', 'bob[1]']",
    ]);
    assert_eq!(trial.at(20.0).balances(5e-4).work("links"), 0.0);
}

#[test]
fn atwoods_machine() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'heavy'; mass = 3",
        "[[body]]; position = [1, 0]; mass = 2",
        "[[link]]; name = 'cord'; type = 'string'; between = ['heavy', 'body2']; via = [[0, 2], [1, 2]]",
    ]);
    trial.at(1.0).near("heavy.y", -0.1 * G, 1e-9).near("cord.tension", 2.4 * G, 1e-6);
}

#[test]
fn a_string_goes_taut_without_rebound_and_the_ledger_shows_it() {
    let mut trial = Trial::new(&[
        "[[body]]; name = 'ball'; position = [0, 0.6]; velocity = [0.8, 0]",
        "[[link]]; type = 'string'; between = [[0, 0], 'ball']; length = 1",
    ]);
    trial.at(0.9).near("ball.x", 0.72, 1e-12).at(2.0).near("ball.speed", 0.48, 1e-9).balances(1e-5);
    assert!((trial.work("links") - 0.5 * (0.48 * 0.48 - 0.64)).abs() < 1e-5);
}

#[test]
fn a_rod_breaks_when_its_tension_passes_the_limit() {
    let mut trial = Trial::new(&[
        "[[body]]; name = 'load'; position = [1, 0]",
        "[[link]]; type = 'rod'; between = [[0, 0], 'load']; breaks_at = 6",
        "[[force]]; force = '[4*t, 0]'",
    ]);
    trial.at(1.49).near("load.x", 1.0, 1e-9).at(2.0).near("load.vx", 3.5, 1e-3);
}

#[test]
fn a_thread_that_snaps_does_not_stop_the_fall() {
    let thread = "[[link]]; type = 'string'; between = [[0, 0], 'load']; length = 2; breaks_at = 20";
    Trial::new(&[GRAVITY, "[[body]]; name = 'load'; position = [0, -1]", thread]).at(1.0).near("load.vy", -G, 0.05);
}

#[test]
fn a_cradle_on_strings_sends_off_its_last_ball() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'ball'; count = 5; radius = 0.1; position = '[0.2*i, 0] + if(i == 0, polar(1, -pi/2 - 0.5), [0, -1])'",
        "[[link]]; type = 'string'; count = 5; between = [['0.2*i', 0], 'ball[i]']",
    ]);
    trial.at(4.5 * period(1.0, 0.5)).near("ball[4].x", 0.8 + 0.5_f64.sin(), 1e-4).near(
        "ball[0].speed + ball[2].speed",
        0.0,
        1e-4,
    );
}

#[test]
fn a_frame_with_a_rod_too_many_falls_and_stands() {
    let rod = |a: usize, b: usize| format!("[[link]]; type = 'rod'; between = ['joint[{a}]', 'joint[{b}]']");
    let rods = [(0, 1), (1, 3), (3, 2), (2, 0), (0, 3), (1, 2)].map(|(a, b)| rod(a, b)).join("; ");
    let joints = "[[body]]; name = 'joint'; count = 4; position = ['mod(i, 2)', '1 + floor(i/2) + 0.1*mod(i, 2)']; restitution = 0; friction = 1";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, joints, &rods]);
    trial
        .at(3.0)
        .near("len(joint[0].pos - joint[3].pos)", 1.1_f64.hypot(1.0), 1e-6)
        .near("joint[3].speed", 0.0, 1e-6)
        .balances(1e-3);
}

#[test]
fn a_spring_on_a_corner_turns_its_box_and_keeps_the_energy() {
    let mut trial = Trial::new(&[
        "[[body]]; name = 'box'; position = [2, 0]; size = [1, 1]",
        "[[link]]; type = 'spring'; between = [[0, 0], { body = 'box', at = [0, 0.5] }]; length = 1; stiffness = 10",
    ]);
    trial.at(0.2).below("-box.spin", -1.0).at(5.0).balances(1e-3);
}

#[test]
fn a_weight_stops_at_its_pulley() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'light'; position = [-1, -1]",
        "[[body]]; name = 'heavy'; position = [1, -1]; mass = 2",
        "[[link]]; name = 'cord'; type = 'string'; between = ['light', 'heavy']; via = [[-1, 0], [1, 0]]",
    ]);
    trial.at(2.0).near("heavy.y", -1.996, 1e-6).near("heavy.speed", 0.0, 1e-6).near("cord.tension", 2.0 * G, 1e-3);
    assert!((trial.balances(1e-3).work("links") + 0.996 * G).abs() < 1e-3);
}

#[test]
fn a_light_parachute_holds_up_a_heavy_load_at_any_step() {
    for step in ["", "step = '1/60'"] {
        let mut trial = Trial::new(&[
            GRAVITY,
            step,
            "[[body]]; name = 'load'; mass = 80",
            "[[body]]; name = 'chute'; position = [0, 5]",
            "[[link]]; type = 'string'; between = ['load', 'chute']",
            "[[force]]; on = 'chute'; type = 'drag'; quadratic = 25",
        ]);
        trial.at(6.0).near("load.vy", -(81.0 * G / 25.0).sqrt(), 1e-6).balances(0.005 * 81.0 * G * 30.0);
    }
}

#[test]
fn a_speck_on_a_rod_creeps_round_in_a_stiff_wind() {
    let mut trial = Trial::new(&[
        "[[body]]; name = 'speck'; mass = 1e-6; position = [0, -1]",
        "[[link]]; type = 'rod'; between = [[0, 0], 'speck']",
        "[[force]]; type = 'drag'; linear = 1; flow = [5, 0]",
    ]);
    // Without inertia the angle grows at 5·cos θ, and so sin θ = tanh 5t.
    trial.at(0.2).near("speck.x", 1_f64.tanh(), 1e-4).at(2.0).takes_at_most(30_000);
}

#[test]
fn an_overdamped_spring_creeps_home_in_steps_that_are_only_stable() {
    let spring = "[[link]]; type = 'spring'; between = [[0, 0], 'bob']; length = 1; stiffness = 100; damping = 200";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, "[[body]]; name = 'bob'; position = [2, 0]", spring]);
    let root = 9900_f64.sqrt();
    trial.at(5.0).near("bob.x", 1.0 + (5.0 * (root - 100.0)).exp() * (100.0 + root) / (2.0 * root), 1e-7);
    trial.takes_at_most(20_000);
}
