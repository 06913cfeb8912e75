//! Joints in three dimensions.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::*;

const BEAM: &str = "[[body]]; name = 'beam'; mass = 2; size = [1, 0.02, 0.02]; position = [0.5, 0, 0]";

#[test]
fn a_door_on_a_leaning_hinge_swings_in_the_part_of_gravity_across_it() {
    let hinge = "[[joint]]; name = 'pin'; type = 'hinge'; between = ['beam']; at = [0, 0, 0]; axis = [0, 4, -3]";
    let quarter = FRAC_PI_2 * (ROD_INERTIA / (0.6 * G)).sqrt() * period_factor(FRAC_PI_2);
    let mut trial = Trial::new(&[SPACE_WITH_GRAVITY, BEAM, hinge]);
    trial.at(quarter).near("pin.angle", FRAC_PI_2, 1e-5).near("dot(beam.pos, [0, 4, -3])", 0.0, 1e-8);
}

#[test]
fn a_hinge_counts_whole_turns_however_fast_it_spins() {
    let wheel = "[[body]]; name = 'wheel'; radius = 1; inertia = 1";
    let axle = "[[joint]]; name = 'axle'; type = 'hinge'; between = ['wheel']; axis = [1, 2, -2]";
    let mut trial = Trial::new(&[SPACE, wheel, axle, "motor = { speed = 500 }"]);
    trial.at(2.0).near("axle.angle", 1000.0, 1e-6).near("axle.speed", 500.0, 1e-6);
    let mut trial = Trial::new(&[SPACE, wheel, "spin = [10, 20, -20]", axle, "limits = [-1, 20]"]);
    trial.at(2.0).near("axle.angle", 20.0, 1e-7);
}

#[test]
fn a_weld_in_space_bears_bending_and_torsion() {
    let weld = "[[joint]]; name = 'root'; type = 'weld'; between = ['beam']; at = [0, 0, 0.3]";
    let mut trial = Trial::new(&[SPACE_WITH_GRAVITY, BEAM, weld]);
    trial.at(1.0).near("len(root.torque - 9.81*[0.6, 0, 1])", 0.0, 1e-5).near("len(beam.angle)", 0.0, 1e-8);
}

#[test]
fn a_gyroscope_precesses_steadily() {
    // Level, with the spin ω about its axle, it goes round at m·g·d / (I·ω).
    let precession = G * 0.5 / (0.1 * 40.0);
    let wheel = format!(
        "[[body]]; name = 'wheel'; radius = 0.2; inertia = 0.1; position = [0.5, 0, 0]; spin = [40, {precession}, 0]; velocity = [0, 0, {}]",
        -0.5 * precession
    );
    let mut trial =
        Trial::new(&[SPACE_WITH_GRAVITY, &wheel, "[[joint]]; type = 'socket'; between = ['wheel']; at = [0, 0, 0]"]);
    trial.at(0.25 * TAU / precession).near("wheel.y", 0.0, 1e-5).near("wheel.z", -0.5, 1e-5);
}

#[test]
fn a_socket_stops_at_its_swing_and_its_twist() {
    let socket = "[[joint]]; type = 'socket'; between = ['beam']; at = [0, 0, 0]; axis = [1, 0, 0]";
    Trial::new(&[SPACE_WITH_GRAVITY, BEAM, socket, "swing = '30 deg'"]).at(2.0).near("beam.y", -0.25, 1e-7);
    Trial::new(&[SPACE, BEAM, "spin = [-3, 0, 0]", socket, "twist = [-2, 0.5]"]).at(2.0).near(
        "beam.angle.x",
        -2.0,
        1e-7,
    );
}

#[test]
fn a_slider_in_space_lets_nothing_turn() {
    let slider = "[[joint]]; name = 'rail'; type = 'slider'; between = ['beam']; axis = [2, -1, 2]";
    let mut trial = Trial::new(&[SPACE_WITH_GRAVITY, BEAM, slider, "[[force]]; torque = [1, 2, 3]"]);
    trial.at(3.0).near("rail.travel", 1.5 * G, 1e-7).near("len(beam.angle)", 0.0, 1e-9).near(
        "rail.torque.y",
        -2.0,
        1e-6,
    );
}

#[test]
fn bevel_gears_turn_about_different_axes() {
    let mut trial = Trial::new(&[
        SPACE,
        "[[body]]; name = 'wheel'; count = 2; radius = 0.5; inertia = 1; position = ['3*i', 0, 0]",
        "[[joint]]; name = 'axle'; type = 'hinge'; count = 2; between = ['wheel[i]']; axis = ['i', '1 - i', 0]",
        "[[joint]]; type = 'gear'; between = ['axle[0]', 'axle[1]']; ratio = 2",
        "[[force]]; on = 'wheel[0]'; torque = [0, 5, 0]",
    ]);
    trial.at(6.0).near("axle[1].angle", 36.0, 1e-5).near("wheel[1].spin.x", 12.0, 1e-6);
}

#[test]
fn two_hinged_bodies_in_free_space_keep_their_energy() {
    let other = "[[body]]; name = 'flap'; size = [0.5, 0.1, 0.4]; position = [1.25, 0, 0]; spin = [3, 1, 4]";
    let hinge =
        "[[joint]]; type = 'hinge'; between = ['beam', 'flap']; at = [1, 0, 0]; axis = [0, 0, 1]; stiffness = 0.3";
    Trial::new(&[SPACE, BEAM, other, hinge]).at(5.0).balances(1e-5);
}
