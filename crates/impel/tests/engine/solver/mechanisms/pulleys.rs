//! Strings over pulleys that move and turn, and round pegs.

use super::*;

const WEIGHTS: &str =
    "[[body]]; name = 'a'; mass = 3; position = [-1, -30]; [[body]]; name = 'b'; mass = 2; position = [1, -30]";
const CORD: &str = "[[link]]; name = 'cord'; type = 'string'; between = ['a', 'b']; via = ['disc']";

#[test]
fn a_heavy_pulley_slows_atwoods_machine_and_its_two_tensions_differ() {
    let (mut trial, fall) = (Trial::new(&[GRAVITY, DISC, "mass = 4", WEIGHTS, AXLE, CORD]), G / 7.0);
    trial.at(4.0).near("a.vy", -4.0 * fall, 1e-6).near("axle.angle", 8.0 * fall, 1e-6).near("a.x", -1.0, 1e-9);
    trial.near("cord.tension", 3.0 * (G - fall), 1e-5).near("axle.force.y", 9.0 * G - fall, 1e-5).balances(1e-5);
}

#[test]
fn a_string_slides_over_a_ball_with_no_inertia() {
    let post = "[[body]]; name = 'disc'; radius = 1; fixed = true";
    Trial::new(&[GRAVITY, post, WEIGHTS, CORD]).at(2.0).near("a.vy", -0.4 * G, 1e-7);
}

#[test]
fn a_heavy_pulley_works_in_any_upright_plane_of_space() {
    let weights = "[[body]]; name = 'a'; mass = 3; position = [-0.6, -30, -0.8]; [[body]]; name = 'b'; mass = 2; position = [0.6, -30, 0.8]";
    let wheel = "[[body]]; name = 'disc'; radius = 1; inertia = 2";
    let mut trial = Trial::new(&[SPACE_WITH_GRAVITY, wheel, weights, AXLE, "axis = [-0.8, 0, 0.6]", CORD]);
    trial.at(4.0).near("a.vy", -4.0 * G / 7.0, 1e-6).near("axle.angle", 8.0 * G / 7.0, 1e-6);
}

#[test]
fn a_movable_pulley_halves_the_pull() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'block'; mass = 3; radius = 0.2; inertia = 'disc'; position = [0, -2]",
        "[[body]]; name = 'weight'; mass = 2; position = [1, -1]",
        "[[link]]; type = 'string'; between = [[-0.2, 0], 'weight']; via = ['block', [0.2, 0], [1, 0]]",
    ]);
    trial.at(1.0).near("block.vy", G / 12.5, 1e-6).near("block.spin", 5.0 * G / 12.5, 1e-5);
}

#[test]
fn a_pulley_that_is_hauled_up_to_the_beam_stops_there() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'block'; radius = 0.2; position = [0, -2]; [[body]]; name = 'weight'; mass = 2; position = [1, -1]",
        "[[link]]; type = 'string'; between = [[-0.2, 0], 'weight']; via = ['block', [0.2, 0], [1, 0]]",
    ]);
    trial.at(4.0).below("abs(block.y)", 1.0).below("abs(weight.y + 4.7)", 2.0).takes_at_most(200_000);
}

#[test]
fn a_wheel_rolls_along_a_string_that_is_tied_at_both_ends() {
    // Its centre keeps to an ellipse whose foci are the ends, but for the wheel's small radius.
    let wheel = "[[body]]; name = 'wheel'; radius = 1e-6; position = [3, -3.2]";
    let mut trial =
        Trial::new(&[GRAVITY, wheel, "[[link]]; type = 'string'; between = [[-3, 0], [3, 0]]; via = ['wheel']"]);
    trial.at(5.0).near("(wheel.x/5)^2 + (wheel.y/4)^2", 1.0, 1e-5).balances(1e-4);
}

#[test]
fn a_motor_on_a_capstan_hoists_the_heavier_weight() {
    let mut trial = Trial::new(&[GRAVITY, DISC, WEIGHTS, AXLE, "motor = { speed = '-t' }", CORD]);
    trial.at(3.0).near("a.y", -25.5, 1e-6).near("axle.torque", -(G + 5.5), 1e-4);
}

#[test]
fn a_winch_hauls_over_a_pulley() {
    let cord = "[[link]]; type = 'string'; between = [[-1, -5], 'b']; via = ['disc']; length = '35 + pi - t^2'";
    Trial::new(&[GRAVITY, DISC, WEIGHTS, AXLE, cord])
        .at(2.0)
        .near("b.y", -26.0, 1e-6)
        .near("axle.speed", 4.0, 1e-6)
        .balances(1e-5);
}

const PEGGED: &str = "[[body]]; name = 'bob'; position = [1, 0]; [[link]]; name = 'cord'; type = 'string'; between = [[0, 0], 'bob']; around = 'peg'";

#[test]
fn a_pendulum_that_catches_on_a_peg_rises_as_high_and_comes_back() {
    let peg = "[[body]]; name = 'peg'; position = [0, -0.3]; radius = 0.05; fixed = true";
    let pegged = PEGGED.replace("[1, 0]", "[0.8, -0.6]");
    let turning = |side: &str| format!("[[rule]]; on = 'bob'; when = 'vy < 0 and t > 0.6 and {side}'; stop = true");
    Trial::new(&[GRAVITY, peg, &pegged, &turning("x < -0.1")]).at(3.0).near("bob.y", -0.6, 1e-5).below("-bob.x", 0.7);
    Trial::new(&[GRAVITY, peg, &pegged, &turning("x > 0.1")]).at(3.0).near("len(bob.pos - [0.8, -0.6])", 0.0, 1e-5);
}

#[test]
fn a_bob_goes_over_a_thin_peg_that_is_low_enough() {
    let peg = "[[body]]; name = 'peg'; position = [0, -0.7]; fixed = true";
    let mut trial =
        Trial::new(&[GRAVITY, peg, PEGGED, "[[rule]]; on = 'bob'; when = 'vy < 0 and t > 0.62'; stop = true"]);
    trial.at(3.0).near("bob.y", -0.4, 1e-6).near("bob.speed", (0.8 * G).sqrt(), 1e-4).near(
        "cord.tension",
        G * (0.8 / 0.3 - 1.0),
        0.01,
    );
}

#[test]
fn a_tetherball_winds_round_its_pole_at_a_steady_speed() {
    // The free length falls as ℓ² = ℓ₀² − 2·r·v·t, from when the string meets the pole.
    let pole = "[[body]]; name = 'peg'; position = [0, 0.02]; radius = 0.02; fixed = true";
    let pegged = PEGGED.replace("[1, 0]", "[1, 0]; velocity = [0, 2]").replace("[[0, 0],", "[[-1, 0],");
    let mut trial = Trial::new(&[pole, &pegged]);
    trial.at(9.375).near("bob.speed", 2.0, 1e-4).near("len(bob.pos - peg.pos)^2", 0.25 + 0.0004, 1e-4);
}

#[test]
fn a_rope_of_strings_cannot_push() {
    let rope = "[[rope]]; name = 'rope'; from = [0, 0]; to = [0, 1]; links = 4; pin = [0]";
    Trial::new(&[GRAVITY, rope]).at(0.1).near("rope[4].y", 1.0, 1e-9);
    Trial::new(&[GRAVITY, rope, "made_of = 'strings'"]).at(0.1).near("rope[4].y", 1.0 - 0.005 * G, 1e-9);
}
