//! Hinges and welds in the plane.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use super::*;

#[test]
fn a_rod_swings_with_the_period_of_a_physical_pendulum() {
    let period = TAU * (ROD_INERTIA / G).sqrt() * period_factor(FRAC_PI_2);
    let mut trial = Trial::new(&[GRAVITY, ROD, PIVOT]);
    trial.at(3.25 * period).near("pivot.angle", -FRAC_PI_2, 1e-4).near(
        "pivot.speed",
        -(2.0 * G / ROD_INERTIA).sqrt(),
        1e-5,
    );
    trial.at(3.5 * period).near("pivot.angle", -PI, 1e-5).balances(1e-5);
}

#[test]
fn the_pivot_of_a_rod_let_go_level_bears_a_quarter_of_its_weight() {
    let mut trial = Trial::new(&[GRAVITY, ROD, PIVOT]);
    trial.near("pivot.force.y", 2.0 * G - G / ROD_INERTIA, 1e-6).near("pivot.torque", 0.0, 1e-9);
}

#[test]
fn a_blow_at_the_centre_of_percussion_keeps_the_momentum() {
    let ball = format!("[[body]]; name = 'ball'; position = [{ROD_INERTIA}, -1]; velocity = [0, 2]; radius = 0.05");
    Trial::new(&[ROD, PIVOT, &ball]).at(0.4700001).near("ball.vy + 2*rod.vy", 2.0, 1e-9);
}

#[test]
fn a_ball_that_stops_against_a_hinged_rod_keeps_its_angular_momentum() {
    let ball = "[[body]]; name = 'ball'; position = [0.9, -1]; velocity = [0, 2]; radius = 0.05; restitution = 0";
    Trial::new(&[ROD, PIVOT, ball]).at(0.4701).near("pivot.speed", 1.8 / (ROD_INERTIA + 0.81), 1e-3);
}

#[test]
fn a_limit_stops_it_dead_and_takes_its_energy() {
    let mut trial = Trial::new(&[GRAVITY, ROD, PIVOT, "limits = ['-45 deg', 0]"]);
    trial.at(3.0).near("pivot.angle", -FRAC_PI_4, 1e-8).near("pivot.speed", 0.0, 1e-7);
    trial.near("pivot.torque", G * FRAC_PI_4.cos(), 1e-5).balances(1e-5);
    assert!((trial.work("pivot") + G * FRAC_PI_4.sin()).abs() < 1e-4);
}

#[test]
fn a_welded_beam_bears_its_load_and_its_moment() {
    let load =
        "[[body]]; name = 'load'; mass = 3; position = [1, 0]; [[joint]]; type = 'weld'; between = ['rod', 'load']";
    let mut trial = Trial::new(&[GRAVITY, ROD, &PIVOT.replace("hinge", "weld"), load]);
    trial.at(1.0).near("pivot.force.y", 5.0 * G, 1e-5).near("pivot.torque", 4.0 * G, 1e-5).near("load.y", 0.0, 1e-8);
}

#[test]
fn a_strut_and_a_cable_share_a_sign() {
    let cable = "[[link]]; name = 'cable'; type = 'string'; between = [[0, 0.75], { body = 'rod', at = [0.5, 0] }]";
    let mut trial = Trial::new(&[GRAVITY, ROD, PIVOT, cable]);
    trial.at(0.5).near("cable.tension", G / 0.6, 1e-4).near("pivot.force.x", 0.8 * G / 0.6, 1e-4);
}

#[test]
fn a_motor_with_a_max_reaches_its_speed_at_the_true_moment() {
    let mut trial = Trial::new(&[DISC, AXLE, "motor = { speed = 10, max = 2 }"]);
    trial.at(1.0).near("axle.speed", 4.0, 1e-9).near("axle.torque", 2.0, 1e-7).at(4.0).near("axle.angle", 27.5, 1e-6);
    assert!((trial.balances(1e-7).work("axle") - 25.0).abs() < 1e-6);
}

#[test]
fn a_motor_with_no_max_follows_a_speed_that_changes() {
    let mut trial = Trial::new(&[GRAVITY, ROD, PIVOT, "motor = { speed = '2*cos(3*t)' }"]);
    trial.near("pivot.speed", 2.0, 1e-9).at(5.0).near("pivot.angle", 2.0 / 3.0 * 15.0_f64.sin(), 1e-6).balances(1e-4);
}

#[test]
fn a_motor_switches_at_the_true_moment() {
    Trial::new(&[DISC, AXLE, "motor = { speed = 'if(t > 1, 3, 0)' }"]).at(2.0).near("axle.angle", 3.0, 1e-7);
    Trial::new(&[DISC, AXLE, "motor = { speed = 'if(t > 1, 30, 0)', max = 1 }"]).at(2.0).near("axle.angle", 1.0, 1e-7);
    Trial::new(&[DISC, AXLE, "motor = { speed = 30, max = 'if(t < 1, 1, 0)' }"]).at(2.0).near("axle.angle", 3.0, 1e-7);
}

#[test]
fn a_motor_that_reads_its_own_angle_is_a_servo() {
    let mut trial = Trial::new(&[GRAVITY, ROD, PIVOT, "motor = { speed = '2*(1 - pivot.angle)' }"]);
    trial.at(1.5).near("pivot.angle", 1.0 - (-3.0_f64).exp(), 1e-5);
}

#[test]
fn a_weak_motor_is_dragged_back_by_its_load() {
    let mut trial = Trial::new(&[GRAVITY, ROD, PIVOT, "motor = { speed = 1, max = 4 }"]);
    trial.at(0.01).near("pivot.speed", 0.01 * (4.0 - G) / ROD_INERTIA, 1e-7);
}

#[test]
fn a_motor_against_a_stop_stalls() {
    for motor in ["motor = { speed = 3 }", "motor = { speed = 3, max = 50 }"] {
        let mut trial = Trial::new(&[GRAVITY, ROD, PIVOT, "limits = [-1, 1]", motor]);
        trial.at(3.0).near("pivot.angle", 1.0, 1e-4).near("pivot.speed", 0.0, 1e-3).near("len(rod.pos)", 0.5, 1e-5);
        trial.takes_at_most(100_000);
    }
}

#[test]
fn two_motors_that_contradict_each_other_stay_tame() {
    let other = "[[joint]]; type = 'hinge'; between = ['disc']; motor = { speed = -2 }";
    let mut trial = Trial::new(&[DISC, AXLE, "motor = { speed = 3 }", other]);
    trial.at(2.0).below("abs(axle.speed)", 3.001).below("len(disc.pos)", 1e-6).takes_at_most(20_000);
}

#[test]
fn a_torsion_spring_rings_down_as_its_damper_says() {
    let mut trial = Trial::new(&[DISC, "spin = 3", AXLE, "stiffness = 2; damping = 0.2"]);
    let frequency = (4.0_f64 - 0.04).sqrt();
    trial.at(5.0).near("axle.angle", 3.0 / frequency * (-1.0_f64).exp() * (5.0 * frequency).sin(), 1e-5).balances(1e-5);
    let expected = trial.get("-2*axle.angle - 0.2*axle.speed");
    trial.near("axle.torque", expected, 1e-9);
}

#[test]
fn dry_friction_takes_the_same_from_each_swing_and_then_holds() {
    // Each half swing ends 2·friction/stiffness nearer, from 1.4 to −0.9 to 0.4 to 0.1, where it stays.
    let mut trial = Trial::new(&[DISC, "spin = 'sqrt(4*1.4^2 + 2*1.4)'", AXLE, "stiffness = 2; friction = 0.5"]);
    trial.at(10.0).near("axle.angle", 0.1, 1e-5).near("axle.speed", 0.0, 1e-9).balances(1e-5);
}

#[test]
fn friction_holds_until_the_torque_passes_it() {
    let mut trial = Trial::new(&[DISC, AXLE, "friction = 1", "[[force]]; torque = 't'"]);
    trial.at(0.99).near("axle.angle", 0.0, 1e-9).at(2.0).near("axle.speed", 1.0, 1e-5);
}

#[test]
fn a_crank_drives_a_piston_through_a_closed_loop() {
    let mut trial = Trial::new(&[
        GRAVITY,
        DISC,
        "[[body]]; name = 'rod'; size = [3, 0.1]; position = [2.5, 0]",
        "[[body]]; name = 'piston'; size = [0.5, 0.5]; position = [4, 0]; mass = 20",
        AXLE,
        "motor = { speed = 7 }",
        "[[joint]]; type = 'hinge'; between = ['disc', 'rod']; at = [1, 0]",
        "[[joint]]; type = 'hinge'; between = ['rod', 'piston']",
        "[[joint]]; type = 'slider'; between = ['piston']; axis = [1, 0]",
    ]);
    let turn = 7.0 * 3.3_f64;
    trial.at(3.3).near("piston.x", turn.cos() + (9.0 - turn.sin().powi(2)).sqrt(), 1e-5).balances(0.02);
}

#[test]
fn a_parallelogram_with_a_redundant_bar_swings_as_a_pendulum() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'bar'; count = 3; size = [0.02, 1]; position = ['i + 0.5*sin(1)', '-0.5*cos(1)']; angle = 1",
        "[[body]]; name = 'seat'; size = [2.2, 0.1]; position = ['1 + sin(1)', '-cos(1)']; mass = 2",
        "[[joint]]; type = 'hinge'; count = 3; between = ['bar[i]']; at = ['i', 0]",
        "[[joint]]; type = 'hinge'; count = 3; between = ['bar[i]', 'seat']; at = ['i + sin(1)', '-cos(1)']",
    ]);
    let period = TAU * ((3.0 * (1.0004 / 12.0 + 0.25) + 2.0) / (3.5 * G)).sqrt() * period_factor(1.0);
    trial.at(1.25 * period).near("bar[1].angle", 0.0, 1e-4).near("seat.angle", 0.0, 1e-6);
}

#[test]
fn a_light_arm_holds_a_load_a_million_times_its_mass() {
    let load =
        "[[body]]; name = 'load'; mass = 2e6; position = [1, 0]; [[joint]]; type = 'hinge'; between = ['rod', 'load']";
    let quarter = FRAC_PI_2 * G.recip().sqrt() * period_factor(FRAC_PI_2);
    Trial::new(&[GRAVITY, ROD, PIVOT, load]).at(quarter).near("load.x", 0.0, 1e-4).near("load.y", -1.0, 1e-7);
}

#[test]
fn a_hinge_breaks_when_its_force_reaches_the_limit() {
    // The pull on a disc that is spun round at 1 m is m·ω², so it lets go at ω = 3, and keeps that speed.
    let mut trial = Trial::new(&[
        "[[body]]; name = 'disc'; radius = 0.1; inertia = 'disc'; position = [1, 0]",
        AXLE,
        "at = [0, 0]; breaks_at = 'sqrt(82)'; motor = { speed = 't' }",
    ]);
    trial.at(5.0).near("disc.speed", 3.0, 1e-3).near("len(axle.force)", 0.0, 0.0);
}

#[test]
fn joined_bodies_pass_through_each_other_unless_they_are_to_collide() {
    let arm = "[[body]]; name = 'post'; fixed = true; size = [0.2, 0.6]; position = [-0.11, -0.7]";
    let joint = "[[joint]]; name = 'pivot'; type = 'hinge'; between = ['post', 'rod']; at = [0, 0]";
    Trial::new(&[GRAVITY, ROD, arm, joint]).at(0.9).below("pivot.angle", -3.0);
    let mut trial = Trial::new(&[GRAVITY, ROD, "restitution = 0", arm, joint, "collide = true"]);
    trial.at(0.9).near("pivot.angle", -FRAC_PI_2, 1e-6);
}

#[test]
fn a_car_gains_speed_as_its_torque_and_its_inertia_say() {
    let mut trial = Trial::new(&[
        GRAVITY,
        FLOOR,
        "friction = 0.9; restitution = 0",
        "[[body]]; name = 'chassis'; mass = 10; size = [2, 0.3]; position = [0, 0.5]",
        "[[body]]; name = 'wheel'; count = 2; radius = 0.4; inertia = 'disc'; position = ['1.6*i - 0.8', 0.4]",
        "[[joint]]; name = 'axle'; type = 'hinge'; count = 2; between = ['chassis', 'wheel[i]']",
        "motor = { speed = -100, max = 2.6 }",
    ]);
    trial.at(2.0).near("chassis.vx", 2.0, 1e-6).near("axle[1].angle", -5.0, 1e-5);
    assert!((trial.work("axle") - 26.0).abs() < 1e-4);
}

#[test]
fn a_mechanism_moves_alike_at_any_scale() {
    for scale in [1e-4, 1e4] {
        let rod = format!(
            "[[body]]; name = 'rod'; mass = {}; size = [{scale}, {}]; position = [{}, 0]",
            1.0 / scale,
            0.02 * scale,
            0.5 * scale
        );
        let quarter = FRAC_PI_2 * (scale * ROD_INERTIA / G).sqrt() * period_factor(FRAC_PI_2);
        Trial::new(&[GRAVITY, &rod, PIVOT, "limits = [-2, 1]"]).at(quarter).near("pivot.angle", -FRAC_PI_2, 1e-5);
    }
}

#[test]
fn a_mechanism_at_rest_sleeps_and_still_tells_its_force() {
    let mut trial = Trial::new(&[GRAVITY, ROD, PIVOT, "friction = 20"]);
    trial.at(5.0).has_modes([0, 0, 1]).near("pivot.torque", G, 1e-5);
}
