//! Gears.

use super::*;

const LARGE: &str = "[[body]]; name = 'large'; radius = 2; mass = 4; inertia = 'disc'; position = [3, 0]; \
    [[joint]]; name = 'shaft'; type = 'hinge'; between = ['large']";
const MESH: &str = "[[joint]]; name = 'mesh'; type = 'gear'; between = ['axle', 'shaft']; ratio = -0.5";

#[test]
fn a_torque_turns_the_inertia_of_both_wheels() {
    let mut trial = Trial::new(&[DISC, LARGE, AXLE, MESH, "[[force]]; on = 'disc'; torque = 1"]);
    trial
        .at(5.0)
        .near("axle.speed", 2.0, 1e-7)
        .near("shaft.angle", -2.5, 1e-6)
        .near("mesh.torque", -1.6, 1e-6)
        .balances(1e-6);
}

#[test]
fn a_falling_rack_turns_its_pinion() {
    let rack = "[[body]]; name = 'rack'; mass = 3; size = [0.1, 4]; position = [1.05, 0]; \
        [[joint]]; name = 'guide'; type = 'slider'; between = ['rack']; axis = [0, 1]";
    let mesh = "[[joint]]; type = 'gear'; between = ['axle', 'guide']; ratio = 1";
    Trial::new(&[GRAVITY, DISC, rack, AXLE, mesh]).at(1.0).near("rack.vy", -3.0 * G / 3.5, 1e-6);
}

#[test]
fn a_planet_wheel_rolls_round_a_fixed_sun() {
    let mut trial = Trial::new(&[
        ROD,
        "[[body]]; name = 'planet'; radius = 0.25; inertia = 'disc'; position = [1, 0]",
        PIVOT,
        "motor = { speed = 1 }",
        "[[joint]]; name = 'pin'; type = 'hinge'; between = ['rod', 'planet']",
        "[[joint]]; type = 'gear'; between = ['pivot', 'pin']; ratio = 3",
    ]);
    trial.at(2.0).near("planet.angle", 8.0, 1e-5).near("planet.y", 2.0_f64.sin(), 1e-6);
}

#[test]
fn a_gear_goes_with_a_joint_that_breaks() {
    let large = LARGE.replace("['large']", "['large']; breaks_at = 4");
    let mut trial = Trial::new(&[
        DISC,
        &large,
        AXLE,
        MESH,
        "[[force]]; on = 'disc'; torque = 1",
        "[[force]]; on = 'large'; force = '[4*t, 0]'",
    ]);
    trial.at(2.0).near("large.spin", -0.2, 1e-3).near("disc.spin", 2.4, 1e-2);
}
