//! Exercises that mix contacts, friction and links, at several scales.

use std::f64::consts::TAU;

use super::{FLOOR, G, GRAVITY, Trial};

const SPACE: &str = "[world]; dimensions = 3; gravity = [0, -9.81, 0]";
const GROUND: &str = "[[surface]]; type = 'plane'; normal = [0, 1, 0]";

#[test]
fn a_sliding_plank_drags_a_block_up_to_their_common_speed() {
    let plank = "[[body]]; position = [0, 0.1]; size = [10, 0.2]; mass = 4; velocity = [3, 0]; friction = 0.4";
    let block = "[[body]]; name = 'block'; position = [0, 0.3]; size = [0.4, 0.2]; friction = 0.4";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, "friction = 0", plank, block]);
    trial.at(0.5).near("block.vx", 0.2 * G, 1e-6).at(1.0).near("block.vx", 2.4, 1e-9);
}

#[test]
fn a_hanging_weight_pulls_a_block_along_a_rough_table() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; fixed = true; size = [4, 1]; position = [-2.2, -0.6]",
        "[[body]]; name = 'block'; position = [-3, 0]; size = [0.4, 0.2]; mass = 3; friction = 0.25",
        "[[body]]; name = 'weight'; position = [0, -1]; mass = 2",
        "[[link]]; type = 'string'; between = ['block', 'weight']; via = [[0, 0]]",
    ]);
    trial.at(0.5).near("weight.y", -1.0 - 0.125 * G * (2.0 - 0.25 * 3.0) / 5.0, 1e-7);
}

#[test]
fn a_tiny_conical_pendulum_keeps_its_period() {
    let bob = "[[body]]; name = 'bob'; position = [0.006, -0.008, 0]; velocity = [0, 0, 'sqrt(9.81*0.006*0.75)']; mass = 1e-9";
    let mut trial = Trial::new(&[SPACE, bob, "[[link]]; type = 'string'; between = [[0, 0, 0], 'bob']"]);
    trial.at(2.0 * TAU * (0.008 / G).sqrt()).near("len(bob.pos - [0.006, -0.008, 0])", 0.0, 1e-7);
}

#[test]
fn a_ball_with_backspin_comes_back() {
    let ball =
        "[[body]]; name = 'ball'; position = [0, 0.03, 0]; velocity = [1, 0, 0]; spin = [0, 0, 150]; radius = 0.03";
    let mut trial = Trial::new(&[SPACE, GROUND, "friction = 0.2", ball, "inertia = 'solid-sphere'"]);
    trial.at(1.0).near("ball.vx", (5.0 - 2.0 * 0.03 * 150.0) / 7.0, 1e-9);
}

#[test]
fn a_light_ball_on_a_heavy_one_leaves_at_nearly_three_times_its_speed() {
    let heavy = "[[body]]; position = [0, 1.2]; radius = 0.2; mass = 1e4";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, heavy, "[[body]]; name = 'top'; position = [0, 1.45]; radius = 0.05"]);
    let leaving = (2.0 * G).sqrt() * (3e4 - 1.0) / (1e4 + 1.0);
    trial.at((2.0 / G).sqrt() + 0.1).near("top.vy", leaving - 0.1 * G, 1e-9);
}
