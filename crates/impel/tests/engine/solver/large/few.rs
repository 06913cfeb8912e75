//! A few bodies, against closed forms.

use super::{FLAT, FLOOR, G, GROUND, SOLID, Trial, WEIGHTLESS};

const SLOPE: &str = "[[surface]]; type = 'plane'; normal = ['-sin(0.3)', 'cos(0.3)']";

#[test]
fn a_dropped_ball_rests_on_the_floor_with_its_weight() {
    for restitution in [0.0, 0.6] {
        let ball =
            format!("[[body]]; name = 'b'; mass = 3; radius = 0.5; position = [0, 2]; restitution = {restitution}");
        let mut trial = Trial::new(&[FLAT, &ball, FLOOR]);
        trial.at(4.0).near("b.y", 0.5, 1e-3).near("b.vy", 0.0, 1e-5).near("contact_force(b, floor).y", 3.0 * G, 1e-3);
        let lost = 3.0 * G * 1.5;
        assert!((trial.balances(0.01 * lost).work("contacts") + lost).abs() < 0.01 * lost);
    }
}

#[test]
fn a_slider_stops_where_coulomb_says() {
    for shape in ["position = [0, 0]", "radius = 0.5; position = [0, 0.5]", "size = [2, 1]; position = [0, 0.5]"] {
        let body = format!("[[body]]; name = 'b'; {shape}; velocity = [4, 0]; friction = 0.4; restitution = 0");
        let mut trial = Trial::new(&[FLAT, &body, FLOOR]);
        trial.at(2.0).near("b.x", 16.0 / (2.0 * 0.4 * G), 5e-3).near("b.speed", 0.0, 1e-4).balances(0.01);
    }
}

#[test]
fn friction_is_the_same_in_every_direction() {
    let body = "[[body]]; name = 'b'; size = [2, 1, 2]; position = [0, 0.5, 0]; velocity = [3, 0, 4]; friction = 0.4; restitution = 0";
    let way = 25.0 / (2.0 * 0.4 * G);
    Trial::new(&[SOLID, body, GROUND]).at(2.0).near("b.x", 0.6 * way, 0.01).near("b.z", 0.8 * way, 0.01);
}

#[test]
fn a_box_sticks_on_a_slope_that_friction_can_hold() {
    for (friction, acceleration) in [(0.35, 0.0), (0.2, G * (0.3f64.sin() - 0.2 * 0.3f64.cos()))] {
        let body = format!(
            "[[body]]; name = 'b'; size = [2, 1]; angle = 0.3; position = '0.5*[-sin(0.3), cos(0.3)]'; friction = {friction}; restitution = 0"
        );
        Trial::new(&[FLAT, &body, SLOPE]).at(3.0).near("b.speed", 3.0 * acceleration, 5e-3);
    }
}

#[test]
fn a_ball_rolls_down_a_slope() {
    for (inertia, factor) in [("disc", 0.5), ("hoop", 1.0)] {
        let ball = format!(
            "[[body]]; name = 'b'; radius = 0.5; inertia = '{inertia}'; position = '0.5*[-sin(0.3), cos(0.3)]'; friction = 1; restitution = 0"
        );
        let speed = 2.0 * G * 0.3f64.sin() / (1.0 + factor);
        Trial::new(&[FLAT, &ball, SLOPE])
            .at(2.0)
            .near("b.speed", speed, 1e-3)
            .near("b.spin", speed / 0.5, 2e-3)
            .balances(0.01);
    }
}

#[test]
fn a_skidding_sphere_rolls_on_at_five_sevenths_of_its_speed() {
    let ball = "[[body]]; name = 'b'; radius = 0.5; inertia = 'solid-sphere'; position = [0, 0.5, 0]; velocity = [7, 0, -7]; friction = 0.5; restitution = 0";
    Trial::new(&[SOLID, ball, GROUND]).at(2.0).near("b.vx", 5.0, 1e-3).near("b.vz", -5.0, 1e-3).balances(0.01);
}

#[test]
fn a_stack_of_boxes_stands() {
    let stack = "[[body]]; name = 'b'; count = 8; size = [1, 1, 1]; position = ['0.05*mod(i, 2)', 'i + 0.5', 0]; friction = 0.5; restitution = 0";
    let mut trial = Trial::new(&[SOLID, stack, GROUND]);
    trial.at(20.0).near("b[7].y", 7.5, 0.02).near("b[7].x", 0.05, 0.02).near("b[7].speed", 0.0, 5e-3);
    trial.near("contact_force(b[0], floor).y", 8.0 * G, 0.2);
}

#[test]
fn a_brick_that_tumbles_on_to_the_floor_is_accounted_for() {
    let brick = "[[body]]; name = 'b'; size = [2, 0.5, 1]; position = [0, 2, 0]; spin = [3, 5, 1]; friction = 0.5; restitution = 0";
    Trial::new(&[SOLID, brick, GROUND]).at(4.0).near("b.speed", 0.0, 1e-3).balances(0.2);
}

#[test]
fn an_inelastic_blow_shares_momentum() {
    for shape in ["radius = 0.5", "size = [1, 1]"] {
        let pair = format!(
            "[[body]]; name = 'b'; count = 2; {shape}; mass = '1 + 2*i'; position = ['2*i', 0]; velocity = ['4 - 4*i', 0]; restitution = 0"
        );
        let mut trial = Trial::new(&[WEIGHTLESS, &pair]);
        trial.at(1.0).near("b[0].vx + 3*b[1].vx", 4.0, 1e-5).near("b[0].vx", 1.0, 0.05).balances(1e-4);
    }
}

#[test]
fn fast_balls_that_just_miss_do_not_meet() {
    let pair = "[[body]]; name = 'b'; count = 2; radius = 0.5; position = ['7.3*i', '1.02*i']; velocity = ['300*(1 - i)', 0]; restitution = 0";
    Trial::new(&[WEIGHTLESS, "step = 0.01", pair]).at(0.1).near("b[0].vx", 300.0, 0.0).near("b[1].speed", 0.0, 0.0);
}

#[test]
fn nothing_passes_a_thin_line() {
    let line = "[[surface]]; type = 'line'; points = [[-50, 10], [0, 0], [50, 10]]";
    for shape in ["radius = 0", "radius = 0.01", "size = [0.2, 0.1]"] {
        let bullets = format!(
            "[[body]]; name = 'b'; count = 20; {shape}; position = ['i - 9.7', 8]; velocity = [0, '-3^(i/3)']; restitution = 0; friction = 0.5"
        );
        let mut trial = Trial::new(&[FLAT, &bullets, line]);
        for t in [0.1, 1.0, 3.0] {
            trial.at(t).all("b", |at| at.x.abs() > 50.0 || at.y > at.x.abs() / 5.0 - 0.01);
        }
    }
}

#[test]
fn a_tracer_pushes_nothing() {
    let bodies = "[[body]]; name = 'b'; count = 2; radius = 0.5; mass = 'i'; position = ['2*i', 0]; velocity = ['3 - 3*i', 0]; restitution = 0";
    Trial::new(&[WEIGHTLESS, bodies]).at(1.0).near("b[1].speed", 0.0, 0.0).near("b[0].x", 1.0, 1e-3);
}

#[test]
fn a_light_ball_bears_a_heavy_one() {
    let balls =
        "[[body]]; name = 'b'; count = 2; radius = 0.5; mass = '1000^i'; position = [0, '0.5 + i']; restitution = 0";
    Trial::new(&[FLAT, balls, FLOOR]).at(5.0).near("b[1].y", 1.5, 0.15).near("b[1].vy", 0.0, 0.02);
}

#[test]
fn a_lift_does_its_work_as_a_drive() {
    for shape in ["size = [4, 1]", "radius = 0.5"] {
        let lift = format!("[[body]]; {shape}; path = '[0, t^2 - 0.5]'");
        let mut trial =
            Trial::new(&[FLAT, &lift, "[[body]]; name = 'b'; radius = 0.5; position = [0, 0.5]; restitution = 0"]);
        trial.at(2.0).near("b.y", 4.5, 1e-3).balances(0.01);
        assert!((trial.work("drives") - 4.0 * (G + 2.0)).abs() < 0.05 && trial.work("contacts").abs() < 0.05);
    }
}

#[test]
fn a_landing_is_reported_once() {
    let brick = "[[body]]; name = 'b'; size = [2, 1]; position = [0, 1]; restitution = 0; vars = { landings = 0 }";
    let rule = "[[rule]]; touches = 'floor'; set = { landings = 'self.landings + 1' }";
    Trial::new(&[FLAT, brick, FLOOR, rule]).at(2.0).near("b.landings", 1.0, 0.0);
}

#[test]
fn a_blow_passes_along_balls_that_touch_on_the_floor() {
    let balls = "[[body]]; name = 'b'; count = 5; radius = 0.5; position = ['if(i < 1, -1, i)', 0.5]; velocity = ['if(i < 1, 2, 0)', 0]";
    Trial::new(&[FLAT, balls, FLOOR]).at(1.0).near("b[4].vx", 2.0, 1e-3).near("b[0].vx", 0.0, 1e-3);
}

#[test]
fn a_string_that_presses_a_box_down_adds_to_its_friction() {
    // The string pulls down with the weight of 3, so friction can bear 2 g and holds; without it the box would slide.
    let bodies = "[[body]]; name = 'b'; size = [2, 1]; position = [0, 0.5]; friction = 0.5; restitution = 0
                  [[body]]; name = 'w'; mass = 3; position = [0, -5]
                  [[body]]; name = 'table'; fixed = true; size = [20, 1]; position = [0, -0.5]
                  [[link]]; type = 'string'; between = ['b', 'w']
                  [[force]]; on = 'b'; force = '[15*min(t, 1), 0]'";
    Trial::new(&[FLAT, bodies]).at(3.0).near("b.x", 0.0, 5e-3).near("contact_force(b, table).y", 4.0 * G, 0.05);
}

#[test]
fn a_lone_point_falls_beside_a_mechanism() {
    let bodies = "[[body]]; name = 'point'; position = [5, 1]; restitution = 0
        [[body]]; name = 'bob'; position = [1, 3]; radius = 0.2
        [[link]]; type = 'rod'; between = [[0, 3], 'bob']";
    let mut trial = Trial::new(&[FLAT, bodies, FLOOR]);
    trial.at(0.4).has_modes([1, 1, 0]).near("point.y", 1.0 - 0.08 * G, 1e-9);
    trial.at(1.0).near("point.y", 0.0, 1e-3);
}

#[test]
fn slow_pucks_bounce_across_the_floor() {
    let pucks = "[[body]]; name = 'a'; radius = 0.5; position = [0, 0.5]; velocity = [0.01, 0]
        [[body]]; name = 'b'; radius = 0.5; position = [1.01, 0.5]";
    Trial::new(&[FLAT, FLOOR, pucks]).at(2.0).has_modes([0, 2, 0]).near("a.vx", 0.0, 1e-6).near("b.vx", 0.01, 1e-6);
}
