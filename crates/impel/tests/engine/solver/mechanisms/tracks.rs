//! Beads on curves.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::*;

const WIRE: &str = "[[joint]]; name = 'wire'; type = 'track'; between = ['bead']";
const HOOP: &str = "curve = 'polar(1, u)'; range = [0, '2*pi']";

#[test]
fn a_bead_reaches_the_foot_of_a_cycloid_at_the_same_time_from_any_height() {
    for start in [0.4, 2.0, PI] {
        let bead = format!("[[body]]; name = 'bead'; position = '0.25*[{start} + sin({start}), 1 - cos({start})]'");
        let mut trial =
            Trial::new(&[GRAVITY, &bead, WIRE, "curve = '0.25*[u + sin(u), 1 - cos(u)]'; range = ['-pi', 'pi']"]);
        trial.at(PI * (0.25 / G).sqrt()).near("bead.x", 0.0, 2e-5).near("wire.travel", -(0.5 * start).sin(), 5e-5);
        trial.takes_at_most(20_000);
    }
}

#[test]
fn a_bead_goes_round_a_hoop_which_pulls_with_its_weight_and_more() {
    let bead = "[[body]]; name = 'bead'; position = [0, -1]; velocity = ['sqrt(6*9.81)', 0]";
    let mut trial = Trial::new(&[GRAVITY, bead, WIRE, HOOP, "[[rule]]; when = 'wire.travel > 5*pi'; stop = true"]);
    trial.near("wire.force.y", 7.0 * G, 1e-2);
    trial.at(10.0).near("wire.speed", (2.0 * G).sqrt(), 1e-5).near("bead.x", 0.0, 1e-7).near("wire.force.y", -G, 1e-3);
}

#[test]
fn a_bead_stops_at_the_end_of_an_open_curve() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'bead'; position = [-2, 4]",
        WIRE,
        "curve = '[u, u^2]'; range = [-2, -1]",
    ]);
    let length = |u: f64| 0.5 * u * (1.0 + 4.0 * u * u).sqrt() + 0.25 * (2.0 * u).asinh();
    trial.at(3.0).near("bead.x", -1.0, 1e-7).near("bead.speed", 0.0, 1e-6).near(
        "wire.travel",
        length(2.0) - length(1.0),
        1e-7,
    );
}

#[test]
fn a_bead_slides_down_a_helix() {
    let bead = "[[body]]; name = 'bead'; position = [1, 0, 0]";
    let mut trial =
        Trial::new(&[SPACE_WITH_GRAVITY, bead, WIRE, "curve = '[cos(u), -0.2*u, sin(u)]'; range = [0, 60]"]);
    trial.at(4.0).near("wire.travel", 8.0 * G * 0.2 / 1.04_f64.sqrt(), 1e-4).balances(1e-4);
}

#[test]
fn a_bead_rides_high_on_a_hoop_that_is_spun() {
    let bead = "[[body]]; name = 'bead'; position = '[sqrt(0.75), -0.5, 0]'";
    let hoop =
        "let = { w = 'sqrt(2*9.81)' }; curve = '[sin(u)*cos(w*t), -cos(u), sin(u)*sin(w*t)]'; range = ['-pi', 'pi']";
    let mut trial = Trial::new(&[SPACE_WITH_GRAVITY, bead, WIRE, hoop]);
    trial.at(3.0).near("bead.y", -0.5, 1e-5).near("bead.speed", (1.5 * G).sqrt(), 1e-4).balances(1e-4);
}

#[test]
fn a_free_hoop_and_its_bead_go_round_their_centre_of_mass() {
    let hoop = "[[body]]; name = 'hoop'; radius = 1; inertia = 'hoop'; mass = 3; velocity = [0, -1]";
    let bead = "[[body]]; name = 'bead'; position = [1, 0]; velocity = [0, 3]";
    let mut trial = Trial::new(&[hoop, bead, &WIRE.replace("['bead']", "['hoop', 'bead']"), HOOP]);
    trial.at(FRAC_PI_2 / 4.0).near("bead.y", 0.75, 1e-5).near("hoop.spin", 0.0, 1e-9).near(
        "wire.travel",
        FRAC_PI_2,
        1e-5,
    );
}

#[test]
fn a_motor_drives_a_bead_round_an_ellipse_at_a_steady_speed() {
    let bead = "[[body]]; name = 'bead'; position = [2, 0]";
    let mut trial =
        Trial::new(&[GRAVITY, bead, WIRE, "curve = '[2*cos(u), sin(u)]'; range = [0, '2*pi']; motor = { speed = 1 }"]);
    // The ellipse's perimeter is 8·E(3/4).
    trial.at(9.688_448_220_547_675).near("bead.y", 0.0, 1e-5).near("bead.x", 2.0, 1e-6);
}

#[test]
fn a_spring_and_friction_act_along_a_track() {
    let bead = "[[body]]; name = 'bead'; position = [1, 0]; velocity = [0, 3]";
    Trial::new(&[bead, WIRE, HOOP, "stiffness = 1"]).at(TAU / 12.0).near("wire.travel", 1.5, 1e-5).balances(1e-5);
    Trial::new(&[bead, WIRE, HOOP, "friction = 0.5"]).at(8.0).near("wire.travel", 9.0, 1e-4);
}

#[test]
fn a_bead_that_a_rule_moves_goes_on_from_there() {
    let bead = "[[body]]; name = 'bead'; position = [1, 0]";
    let mut trial = Trial::new(&[bead, WIRE, HOOP, "[[rule]]; at = 1; set = { pos = 'polar(1, 3)' }"]);
    trial.at(2.0).near("wire.travel", 3.0, 1e-7).near("bead.x", 3.0_f64.cos(), 1e-8);
}
