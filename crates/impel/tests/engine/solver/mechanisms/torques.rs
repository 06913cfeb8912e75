//! Torques, forces at a point, and potentials of the angle.

use super::*;

#[test]
fn a_steady_torque_does_its_work() {
    let mut trial = Trial::new(&[DISC, "[[force]]; name = 'hand'; torque = 2"]);
    trial.at(3.0).near("disc.angle", 18.0, 1e-9);
    assert!((trial.work("hand") - 36.0).abs() < 1e-9);
}

#[test]
fn a_viscous_torque_slows_a_flywheel_exponentially() {
    let mut trial = Trial::new(&[DISC, "spin = 10", "[[force]]; torque = '-0.5*self.spin'"]);
    trial.at(2.0).near("disc.spin*exp(2)/10", 1.0, 1e-5).balances(1e-4);
}

#[test]
fn a_torque_that_starts_from_nothing_is_not_missed() {
    Trial::new(&[DISC, "[[force]]; torque = 'sin(3*t)'"]).at(2.0).near("disc.spin", (1.0 - 6.0_f64.cos()) / 1.5, 1e-5);
    Trial::new(&[DISC, "[[force]]; torque = 1; where = 't > 1 and t < 1.5'"]).at(2.0).near("disc.angle", 0.75, 1e-8);
    Trial::new(&[DISC, "[[force]]; torque = 'if(t > 1, 1, 0)'"]).at(2.0).near("disc.spin", 2.0, 1e-4);
}

#[test]
fn a_compass_needle_swings_in_its_potential() {
    let period = std::f64::consts::TAU * (0.5_f64 / 3.0).sqrt() * period_factor(2.0);
    let mut trial = Trial::new(&[DISC, "angle = 2", "[[force]]; potential = '-3*cos(self.angle)'"]);
    trial.at(2.25 * period).near("disc.angle", 0.0, 1e-4).balances(1e-5 * 3.0 * (1.0 - 2.0_f64.cos()));
}

#[test]
fn a_tiny_torsional_swing_keeps_its_period() {
    Trial::new(&[DISC, "angle = 1e-6", "[[force]]; potential = '200*self.angle^2'"]).at(1.0).near(
        "1e6*disc.angle",
        800.0_f64.sqrt().cos(),
        1e-4,
    );
}

#[test]
fn a_force_at_a_point_both_pushes_and_turns() {
    let mut trial = Trial::new(&[DISC, "[[force]]; force = [2, 0]; at = [0, 0.5]"]);
    // The point swings toward the force as a pendulum does.
    let quarter = std::f64::consts::FRAC_PI_2 * 0.5_f64.sqrt() * period_factor(std::f64::consts::FRAC_PI_2);
    trial.at(quarter).near("disc.x", quarter * quarter, 1e-9).near("disc.spin", -2.0, 1e-5).balances(1e-5);
}

#[test]
fn a_spool_rolls_toward_the_hand_that_pulls_its_thread() {
    let thread = "[[force]]; force = [1, 0]; at = '[-0.5*sin(self.angle), -0.5*cos(self.angle)]'";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, "friction = 1", DISC, "position = [0, 1]", thread]);
    trial.at(3.0).near("disc.vx", 1.0, 1e-6);
}

#[test]
fn a_crate_pushed_at_its_top_tips_at_half_its_weight() {
    let crate_ = "[[body]]; name = 'crate'; mass = 10; size = [1, 1]; position = [0, 0.5]";
    let pushed = |push: f64| {
        let push = format!("[[force]]; force = [{push}, 0]; at = [-0.5, 0.5]");
        Trial::new(&[GRAVITY, FLOOR, "friction = 0.8; restitution = 0", crate_, &push])
    };
    pushed(48.5).at(2.0).near("crate.angle", 0.0, 1e-7);
    pushed(52.0).at(1.0).below("crate.angle", -0.05);
}

#[test]
fn a_torque_in_space_adds_to_the_angular_momentum() {
    let brick = "[[body]]; name = 'b'; size = [1, 2, 3]; mass = 12";
    Trial::new(&[SPACE, brick, "[[force]]; torque = [0, 5, 0]"]).at(2.0).near("b.spin.y", 1.0, 1e-9).balances(1e-8);
}

#[test]
fn a_potential_of_the_angle_in_space_gives_a_torque() {
    let ball = "[[body]]; name = 'b'; radius = 1; inertia = 1; angle = [0.3, 0, 0.4]";
    let mut trial = Trial::new(&[SPACE, ball, "[[force]]; potential = '2*dot(self.angle, self.angle)'"]);
    trial.at(1.0).near("b.angle.z", 0.4 * 2.0_f64.cos(), 1e-5).balances(1e-5);
}
