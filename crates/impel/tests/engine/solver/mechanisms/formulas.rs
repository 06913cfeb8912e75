//! Constraints that are typed as formulas.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::*;

fn keep(formula: &str) -> String {
    format!("[[joint]]; name = 'kept'; type = 'formula'; keep = '{formula}'")
}

#[test]
fn a_yo_yo_falls_slowly_and_its_string_bears_the_rest() {
    let yoyo = "[[body]]; name = 'yoyo'; radius = 0.03; inertia = 'disc'";
    let mut trial = Trial::new(&[GRAVITY, yoyo, &keep("yoyo.y == 0.01*yoyo.angle")]);
    trial.near("kept.force.y", G * 4.5 / 5.5, 1e-7).at(1.0).near("yoyo.vy", -G / 5.5, 1e-8);
}

#[test]
fn however_a_circle_is_written_the_pendulum_is_the_same() {
    let quarter = FRAC_PI_2 * G.recip().sqrt() * period_factor(FRAC_PI_2);
    for circle in ["len(p.pos) == 1", "1e6*(p.x^2 + p.y^2) == 1e6", "exp(1 - len(p.pos)) >= 1"] {
        let mut trial = Trial::new(&[GRAVITY, "[[body]]; name = 'p'; position = [1, 0]", &keep(circle)]);
        trial.at(quarter).near("p.x", 0.0, 1e-5).near("kept.force.y", 3.0 * G, 1e-3);
    }
}

#[test]
fn a_turning_rod_does_work_on_its_bead() {
    let bead = "[[body]]; name = 'bead'; position = [1, 0]; velocity = [0, 2]";
    let mut trial = Trial::new(&[bead, &keep("cross(polar(1, 2*t), bead.pos) == 0")]);
    trial.at(1.0).near("len(bead.pos)", 2.0_f64.cosh(), 2e-5);
    assert!((trial.work("kept") - 4.0 * 2.0_f64.sinh().powi(2)).abs() < 1e-3);
}

#[test]
fn a_particle_leaves_a_dome_at_two_thirds_of_its_height() {
    let mut trial =
        Trial::new(&[GRAVITY, "[[body]]; name = 'p'; position = '[sin(0.2), cos(0.2)]'", &keep("len(p.pos) >= 1")]);
    let height = 2.0 / 3.0 * 0.2_f64.cos();
    trial.at(2.0).near("p.vx", height * (G * height).sqrt(), 1e-5);
}

#[test]
fn a_one_sided_constraint_is_met_at_its_moment_without_rebound() {
    let mut trial =
        Trial::new(&[GRAVITY, "[[body]]; name = 'p'; position = [0, 100]; velocity = [1, 0]", &keep("p.y >= 0")]);
    trial
        .at(4.5)
        .near("p.y", 100.0 - 0.5 * G * 4.5 * 4.5, 1e-9)
        .at(6.0)
        .near("p.y", 0.0, 1e-7)
        .near("p.speed", 1.0, 1e-9);
    assert!((trial.work("kept") + 100.0 * G).abs() < 1e-6);
}

#[test]
fn a_slack_constraint_may_start_where_it_has_no_gradient() {
    Trial::new(&[GRAVITY, "[[body]]; name = 'p'", &keep("p.x^2 + p.y^2 <= 1")]).at(2.0).near("p.y", -1.0, 1e-7);
}

#[test]
fn a_shaking_floor_throws_its_load_once_it_falls_faster_than_gravity() {
    // It lets go at sin(ωt) = g/(A·ω²) = 1/2, and the load then rises by v²/2g.
    let (frequency, lift_off) = ((20.0 * G).sqrt(), TAU / 12.0);
    let (floor, speed) = (keep("p.y >= 0.1*sin(sqrt(20*9.81)*t)"), 0.1 * frequency * lift_off.cos());
    let mut trial = Trial::new(&[GRAVITY, "[[body]]; name = 'p'", &floor]);
    trial.at(lift_off / frequency + speed / G).near("p.y", 0.05 + speed * speed / (2.0 * G), 1e-5);
}

#[test]
fn three_weights_make_a_double_atwood_machine() {
    let weights = "[[body]]; name = 'a'; mass = 4; [[body]]; name = 'b'; mass = 3; [[body]]; name = 'c'";
    let mut trial = Trial::new(&[GRAVITY, weights, &keep("2*a.y + b.y + c.y == 0")]);
    trial.at(1.0).near("a.vy", -G / 7.0, 1e-8).near("c.vy", 5.0 * G / 7.0, 1e-8).near("c.acc.y", 5.0 * G / 7.0, 1e-6);
}

#[test]
fn a_chain_of_formulas_picks_its_bodies_by_index() {
    let beads = "[[body]]; name = 'p'; count = 4; position = ['i', 0]; velocity = ['if(i == 0, 8, 0)', 0]";
    Trial::new(&[beads, &keep("p[i + 1].x - p[i].x == 1"), "count = 3"]).at(1.0).near("p[3].x", 5.0, 1e-9);
}

#[test]
fn a_constraint_follows_an_animated_param() {
    let lift = "[params]; h = { keys = [{ t = 0, value = 0 }, { t = 2, value = 3 }] }";
    let mut trial = Trial::new(&[lift, GRAVITY, "[[body]]; name = 'p'", &keep("p.y == h")]);
    trial.at(1.0).near("p.y", 1.5, 1e-6).at(3.0).near("p.y", 3.0, 1e-6).near("p.vy", 0.0, 1e-6).balances(1e-4);
    assert!((trial.work("kept") - 3.0 * G).abs() < 1e-3);
}

#[test]
fn a_cam_ties_a_follower_to_a_joints_angle() {
    let mut trial = Trial::new(&[
        DISC,
        "[[body]]; name = 'p'; position = [2, 0]",
        AXLE,
        "motor = { speed = 3 }",
        &keep("p.y == 0.2*sin(2*axle.angle)"),
    ]);
    trial.at(1.0).near("p.y", 0.2 * 6.0_f64.sin(), 1e-6).near("p.vy", 1.2 * 6.0_f64.cos(), 1e-5);
}

#[test]
fn a_bead_on_a_wavy_wire_keeps_its_energy() {
    let bead = "[[body]]; name = 'p'; velocity = [10, 10]";
    Trial::new(&[GRAVITY, bead, &keep("p.y == sin(p.x)")]).at(5.0).near("p.speed^2 + 2*9.81*p.y", 200.0, 2e-3);
}

#[test]
fn constraints_that_come_to_contradict_each_other_stay_tame() {
    let other = "[[joint]]; type = 'formula'; keep = 'p.x == 0'";
    let mut trial = Trial::new(&[GRAVITY, "[[body]]; name = 'p'", &keep("p.x == 0.1*t^2"), other]);
    trial.at(2.0).below("abs(p.x)", 0.41).near("p.vy", -2.0 * G, 1e-6).takes_at_most(50_000);
}
