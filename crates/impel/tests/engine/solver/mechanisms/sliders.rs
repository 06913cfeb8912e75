//! Sliders.

use super::*;

const CART: &str = "[[body]]; name = 'cart'; mass = 2; size = [0.4, 0.2]";
const RAIL: &str = "[[joint]]; name = 'rail'; type = 'slider'; between = ['cart']";

#[test]
fn a_cart_slides_down_a_rail_against_its_friction() {
    let mut trial = Trial::new(&[GRAVITY, CART, RAIL, "axis = [4, -3]; friction = 5"]);
    let acceleration = 0.6 * G - 2.5;
    trial.at(2.0).near("rail.travel", 2.0 * acceleration, 1e-8).near("rail.speed", 2.0 * acceleration, 1e-8);
    trial.near("dot(rail.force, [0.6, 0.8])", 1.6 * G, 1e-6).near("cart.angle", 0.0, 1e-12);
    assert!((trial.work("rail") + 10.0 * acceleration).abs() < 1e-6);
}

#[test]
fn a_cart_stops_dead_at_the_end_of_its_rail() {
    let mut trial = Trial::new(&[
        GRAVITY,
        CART,
        RAIL,
        "axis = [0, 1]; limits = [-2, 1]",
        "[[rule]]; name = 'end'; when = 'rail.travel <= -1.9'",
    ]);
    trial.at(2.0).near("rail.travel", -2.0, 1e-8).near("cart.speed", 0.0, 1e-8).fired(&[(3.8 / G).sqrt()]);
}

#[test]
fn a_sprung_slider_swings_about_its_sag() {
    let mut trial = Trial::new(&[GRAVITY, CART, RAIL, "axis = [0, 1]; stiffness = 50"]);
    trial.at(3.0).near("rail.travel", G / 25.0 * (15.0_f64.cos() - 1.0), 1e-5).balances(1e-5 * G * G / 25.0);
}

#[test]
fn a_lift_raises_its_load_and_the_motor_does_the_work() {
    let load = "[[body]]; name = 'load'; size = [0.2, 0.2]; position = [0, 0.2]; restitution = 0";
    let mut trial = Trial::new(&[GRAVITY, CART, load, RAIL, "axis = [0, 1]; motor = { speed = 't' }"]);
    trial.at(2.0).near("load.y", 2.2, 1e-6).near("rail.force.y", 3.0 * (G + 1.0), 1e-4);
    assert!((trial.work("rail") - 6.0 * (G + 1.0)).abs() < 1e-4);
}

#[test]
fn a_pendulum_on_a_free_cart_keeps_their_centre_of_mass() {
    let bob = "[[body]]; name = 'bob'; position = [1, 0]; [[link]]; type = 'rod'; between = ['cart', 'bob']";
    let mut trial =
        Trial::new(&[GRAVITY, CART, bob, RAIL, "axis = [1, 0]", "[[rule]]; when = 'bob.x < cart.x'; stop = true"]);
    trial.at(2.0).near("cart.x", 1.0 / 3.0, 1e-7).near("bob.vx", -(4.0 * G / 3.0).sqrt(), 1e-5);
}

#[test]
fn a_bead_slides_out_along_a_rod_that_a_motor_turns() {
    let bead = "[[body]]; name = 'bead'; position = [0.1, 0]; [[joint]]; name = 'bore'; type = 'slider'; between = ['rod', 'bead']";
    let mut trial = Trial::new(&[ROD, PIVOT, "motor = { speed = 2 }", bead, "axis = [1, 0]"]);
    trial.at(1.0).near("bore.travel", 0.1 * (2.0_f64.cosh() - 1.0), 1e-5).near(
        "bore.speed",
        0.2 * 2.0_f64.sinh(),
        1e-5,
    );
}

#[test]
fn a_ladder_between_two_rails_falls_as_a_pendulum_does() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'ladder'; size = [0.001, 2]; angle = 0.5; position = ['sin(0.5)', 'cos(0.5)']",
        "[[body]]; name = 'top'; mass = 1e-9; position = [0, '2*cos(0.5)']",
        "[[body]]; name = 'foot'; mass = 1e-9; position = ['2*sin(0.5)', 0]",
        "[[joint]]; type = 'hinge'; between = ['ladder', 'top']; [[joint]]; type = 'hinge'; between = ['ladder', 'foot']",
        "[[joint]]; type = 'slider'; between = ['top']; axis = [0, 1]; [[joint]]; type = 'slider'; between = ['foot']; axis = [1, 0]",
        "[[rule]]; when = 'ladder.angle > 1.2'; stop = true",
    ]);
    trial.at(3.0).near("ladder.spin", (1.5 * G * (0.5_f64.cos() - 1.2_f64.cos())).sqrt(), 1e-4);
}
