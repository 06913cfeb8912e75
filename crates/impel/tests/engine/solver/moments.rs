//! Resting, slipping and tension begin and end at their true moment.

use super::{FLOOR, G, GRAVITY, Trial};

const SPACE: &str = "[world]; dimensions = 3; gravity = [0, -9.81, 0]";

#[test]
fn a_ball_stops_touching_a_dome_where_its_normal_force_ends() {
    for start in [0.01_f64, 0.3] {
        let mut trial = Trial::new(&[
            GRAVITY,
            "[[body]]; name = 'dome'; radius = 1; fixed = true",
            &format!("[[body]]; name = 'ball'; radius = 0.1; position = 'polar(1.1, pi/2 - {start})'"),
            "[[rule]]; on = 'ball'; when = 'not touching(dome) and t > 0.01'; stop = true",
        ]);
        trial.at(5.0).near("ball.y/1.1", 2.0 / 3.0 * start.cos(), 1e-4);
    }
}

#[test]
fn a_box_stops_touching_the_floor_when_a_growing_force_lifts_it() {
    let mut trial = Trial::new(&[
        GRAVITY,
        FLOOR,
        "[[body]]; name = 'box'; size = [1, 1]; position = [0, 0.5]",
        "[[force]]; force = '[0, 7*t]'",
        "[[rule]]; on = 'box'; when = 'not touching(floor) and t > 0.01'; stop = true",
    ]);
    trial.at(1.3).balances(1e-7);
    let time = trial.at(5.0).simulation.time();
    assert!((time - G / 7.0).abs() < 1e-4, "it left at {time}");
}

#[test]
fn a_string_jerks_a_weight_off_the_floor_at_any_step() {
    for world in ["", "step = '1/70'", "quality = 'realtime'"] {
        let mut trial = Trial::new(&[
            "[world]; gravity = [0, -10]",
            world,
            FLOOR,
            "[[body]]; name = 'light'; position = [0, 2]; velocity = [0, 3.1]",
            "[[body]]; name = 'heavy'; radius = 0.25; mass = 4; position = [2, 0.25]; restitution = 0",
            "[[link]]; type = 'string'; between = ['light', 'heavy']; via = [[0, 5], [2, 5]]",
        ]);
        // The jerk at 0.62 gives both a fifth of the speed, and they then slow down at 6.
        trial.at(0.72).near("heavy.y", 0.25 + 0.062 - 0.03, 1e-7);
    }
}

#[test]
fn a_sliding_block_stops_where_it_should_at_a_games_step() {
    for (speed, friction) in [(3.0, 0.4), (1.234, 0.9)] {
        let block = format!(
            "[[body]]; name = 'block'; position = [0, 0.1]; size = [1, 0.2]; velocity = [{speed}, 0]; friction = {friction}"
        );
        let mut trial = Trial::new(&[GRAVITY, "step = '1/60'", FLOOR, &block]);
        trial.at(2.0).near("block.x", speed * speed / (2.0 * friction * G), 1e-7);
    }
}

#[test]
fn what_rides_on_a_turntable_stays_put() {
    let table = "[[body]]; size = [1, 0.1, 1]; path = '[0, -0.05, 0]'; spin = [0, 3, 0]; friction = 0.3";
    for coin in ["position = [0.2, 0, 0]", "position = [0.2, 0.01, 0]; size = [0.05, 0.02, 0.05]; spin = [0, 3, 0]"] {
        let mut trial = Trial::new(&[SPACE, table, "[[body]]; name = 'coin'; velocity = [0, 0, -0.6]", coin]);
        trial.at(5.0).near("coin.x", 0.2 * 15_f64.cos(), 2e-5).near("coin.z", -0.2 * 15_f64.sin(), 2e-5);
    }
}

#[test]
fn a_ball_on_a_turntable_circles_at_two_sevenths_of_its_rate() {
    let mut trial = Trial::new(&[
        SPACE,
        "[[body]]; size = [4, 0.1, 4]; path = '[0, -0.05, 0]'; spin = [0, 7, 0]; friction = 1",
        "[[body]]; name = 'ball'; position = [0, 0.1, 0]; radius = 0.1; inertia = 'solid-sphere'; velocity = [0.5, 0, 0]; spin = [0, 0, -5]",
    ]);
    trial.at(std::f64::consts::PI).near("len(ball.pos - [0, 0.1, 0])", 0.0, 1e-5);
}
