//! Joints in wide islands. Each mechanism has company that is hinged to it, so that it is too large to stay exact.

use super::*;

/// Sixty specks, each pinned to the next, which hang on a body's centre and weigh next to nothing.
fn wide(gravity: f64, body: &str, tables: &[&str]) -> Trial {
    let world = format!("[world]; gravity = [0, {}]; quality = 'realtime'", -gravity);
    let specks = format!(
        "[[body]]; name = 'speck'; count = 60; mass = 1e-7; position = '{body}.pos'; velocity = '{body}.vel'; collisions = 'none'; \
         [[joint]]; type = 'hinge'; between = ['{body}', 'speck[0]']; \
         [[joint]]; type = 'hinge'; count = 59; between = ['speck[i]', 'speck[i + 1]']"
    );
    let mut trial = Trial::new(&[&[world.as_str()], tables, &[&specks]].concat());
    assert!(trial.at(1e-3).counters().wide > 60, "{:?}", trial.counters());
    trial
}

#[test]
fn a_motor_with_a_max_does_its_work() {
    let mut trial = wide(0.0, "disc", &[DISC, AXLE, "motor = { speed = 10, max = 2 }"]);
    trial.at(1.0).near("axle.speed", 4.0, 0.01).near("axle.torque", 2.0, 1e-3).at(4.0).near("axle.angle", 27.5, 0.05);
    assert!((trial.work("axle") - 25.0).abs() < 0.1);
}

#[test]
fn a_motor_with_no_max_lifts_its_load_and_stalls_at_a_stop() {
    let mut trial = wide(G, "rod", &[ROD, PIVOT, "motor = { speed = 1 }; limits = [-1, 1.2]"]);
    trial.at(1.0).near("pivot.angle", 1.0, 1e-3).at(3.0).near("pivot.angle", 1.2, 0.01).near("len(rod.pos)", 0.5, 0.01);
}

#[test]
fn a_limit_and_friction_stop_a_rod() {
    wide(G, "rod", &[ROD, PIVOT, "limits = [-0.5, 0]"]).at(2.0).near("pivot.angle", -0.5, 1e-3).near(
        "pivot.torque",
        G * 0.5_f64.cos(),
        0.05,
    );
    wide(0.0, "disc", &[DISC, "spin = 3", AXLE, "friction = 0.5"]).at(5.0).near("axle.angle", 4.5, 0.02);
}

#[test]
fn a_torsion_spring_keeps_its_period() {
    wide(0.0, "disc", &[DISC, "spin = 3", AXLE, "stiffness = 2"]).at(5.0).near(
        "axle.angle",
        1.5 * 10.0_f64.sin(),
        0.03,
    );
}

#[test]
fn a_rack_turns_its_pinion() {
    let rack = "[[body]]; name = 'rack'; mass = 3; size = [0.1, 4]; position = [1.05, 0]; \
        [[joint]]; name = 'guide'; type = 'slider'; between = ['rack']; axis = [0, 1]; \
        [[joint]]; type = 'gear'; between = ['axle', 'guide']; ratio = 1";
    wide(G, "rack", &[DISC, rack, AXLE]).at(1.0).near("rack.vy", -3.0 * G / 3.5, 0.01).near(
        "axle.angle - rack.y",
        0.0,
        1e-3,
    );
}

#[test]
fn a_formula_ties_three_bodies_and_moves_with_time() {
    let weights = "[[body]]; name = 'a'; mass = 4; [[body]]; name = 'b'; mass = 3; [[body]]; name = 'c'";
    let keep = "[[joint]]; type = 'formula'; keep = '2*a.y + b.y + c.y == 0'";
    wide(G, "a", &[weights, keep]).at(1.0).near("c.vy", 5.0 * G / 7.0, 0.01);
    let keep = "[[joint]]; type = 'formula'; keep = 'a.y == 1 - cos(2*t)'";
    wide(G, "a", &[weights, keep]).at(2.0).near("a.y", 1.0 - 4.0_f64.cos(), 2e-3);
}

#[test]
fn a_bead_goes_round_its_hoop() {
    let bead = "[[body]]; name = 'bead'; position = [0, -1]; velocity = [8, 0]; \
        [[joint]]; name = 'wire'; type = 'track'; between = ['bead']; curve = 'polar(1, u)'; range = [0, '2*pi']";
    let mut trial = wide(G, "bead", &[bead]);
    trial.at(3.0).near("len(bead.pos)", 1.0, 1e-3).near("bead.speed^2 + 2*9.81*(bead.y + 1)", 64.0, 1.0);
    trial.near("sin(wire.travel) - bead.x", 0.0, 2e-3);
}

#[test]
fn a_heavy_pulley_turns_with_its_string() {
    let weights =
        "[[body]]; name = 'a'; mass = 3; position = [-1, -30]; [[body]]; name = 'b'; mass = 2; position = [1, -30]";
    let cord = "[[link]]; type = 'string'; between = ['a', 'b']; via = ['disc']";
    wide(G, "a", &[DISC, "mass = 4", weights, AXLE, cord]).at(4.0).near("axle.angle", 8.0 * G / 7.0, 0.02);
}

#[test]
fn a_winch_hoists() {
    let load = "[[body]]; name = 'load'; position = [0, -10]; [[link]]; type = 'string'; between = [[0, 0], 'load']; length = '10 - t^2'";
    let mut trial = wide(G, "load", &[load]);
    trial.at(2.0).near("load.y", -6.0, 0.01);
    assert!((trial.work("drives") - (4.0 * G + 8.0)).abs() < 0.3);
}

#[test]
fn a_paddle_stirs_a_heap_at_its_own_speed() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[surface]]; type = 'walls'; min = [-4, -3]; max = [4, 20]",
        "[[body]]; name = 'paddle'; size = [4, 0.3]; mass = 5",
        "[[body]]; count = 300; radius = 0.15; inertia = 'disc'; friction = 0.3; restitution = 0; position = ['0.35*mod(i, 20) - 3.3', '1 + 0.35*floor(i/20)']",
        "[[joint]]; name = 'shaft'; type = 'hinge'; between = ['paddle']; motor = { speed = 1 }",
    ]);
    trial.at(5.0).near("shaft.angle", 5.0, 0.01).below("len(paddle.pos)", 1e-3).has_modes([0, 301, 0]);
}
