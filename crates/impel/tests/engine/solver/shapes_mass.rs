//! Mass, centre of mass and inertia of every shape, and how each turns.

use std::f64::consts::PI;

use super::Trial;

const SPACE: &str = "[world]; dimensions = 3";
const ELL: &str = "points = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]";

/// The moment of inertia about a unit spin, from its energy.
#[track_caller]
fn assert_moment(world: &str, shape: &str, spin: &str, expected: f64) {
    let mut trial = Trial::new(&[world, "[[body]]", shape, &format!("spin = {spin}")]);
    let moment = 2.0 * trial.simulation.summary().energy.unwrap().kinetic;
    assert!((moment - expected).abs() < 1e-13 * expected, "{shape}: {moment}, not {expected}");
}

#[test]
fn flat_shapes_have_the_moments_of_uniform_plates() {
    let weights =
        "parts = [{ radius = 0.5, position = [-1, 0], mass = 3 }, { radius = 0.5, position = [3, 0], mass = 1 }]";
    let cases = [
        (&*format!("{ELL}; density = 1"), 11.0 / 6.0),
        (
            "parts = [{ size = [2, 1], position = [1, 0.5] }, { size = [1, 1], position = [0.5, 1.5] }]; mass = 3",
            11.0 / 6.0,
        ),
        (&format!("parts = [{{ {ELL}, angle = 2 }}]; density = 1"), 11.0 / 6.0),
        (weights, 12.5),
        ("points = [[0, 0], [0, 3], [4, 0]]", 25.0 / 18.0),
        ("sides = 6; radius = 2", 5.0 / 3.0),
        ("shape = 'capsule'; radius = 0.5; length = 2; density = 1", 5.0 / 6.0 + PI / 4.0 * (1.125 + 4.0 / (3.0 * PI))),
        ("size = [1, 2]; mass = 3; inertia = 7", 7.0),
    ];
    cases.into_iter().for_each(|(shape, moment)| assert_moment("", shape, "1", moment));
}

#[test]
fn solids_have_the_moments_of_the_tables() {
    let can = "shape = 'cylinder'; radius = 1; length = 3; mass = 2";
    let pill = "shape = 'capsule'; radius = 1; length = 2; density = '1/pi'";
    let cases = [
        (can, "[0, 1, 0]", 1.0),
        (can, "[1, 0, 0]", 2.0),
        (pill, "[0, 1, 0]", 1.0 + 8.0 / 15.0),
        (pill, "[0, 0, 1]", 7.0 / 6.0 + 4.0 / 3.0 * (0.4 + 1.0 + 0.75)),
        ("points = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [0, 0, 0]]", "[0, 0, 1]", 0.4),
        // The corner of a cube, about its axis of symmetry and about an edge's direction.
        ("points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]", "'[1, 1, 1]/sqrt(3)'", 0.1),
        ("points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]", "[1, 0, 0]", 0.075),
        ("radius = 1; inertia = [2, 3, 4]", "[0, 0, 1]", 4.0),
        ("size = [1, 2, 3]; inertia = 5; mass = 2", "[0, 1, 0]", 5.0),
    ];
    cases.into_iter().for_each(|(shape, spin, moment)| assert_moment(SPACE, shape, spin, moment));
}

#[test]
fn a_density_weighs_each_member_by_its_own_size() {
    let mut trial = Trial::new(&[
        "[world]; collisions = 'none'",
        "[[body]]; name = 'p'; count = 2; sides = '4 + 2*i'; radius = '1 + i'; density = 2",
        "[[body]]; name = 'disc'; radius = 2; density = 3",
        "[[body]]; name = 'plate'; size = [2, 3]; density = 3",
        "[[body]]; name = 'mixed'; parts = [{ size = [1, 2] }, { radius = 1, mass = 5 }]; density = 3",
    ]);
    trial.near("p[0].m", 4.0, 1e-14).near("p[1].m", 12.0 * 3.0_f64.sqrt(), 1e-13).near("p[1].radius", 2.0, 0.0);
    trial.near("disc.m", 12.0 * PI, 1e-13).near("plate.m", 18.0, 0.0).near("mixed.m", 11.0, 0.0);
    let can = "[[body]]; name = 'can'; shape = 'cylinder'; radius = 0.1; length = 0.5; density = '2.7 g/cm^3'";
    Trial::new(&[SPACE, can]).near("can.m", 13.5 * PI, 1e-12);
}

#[test]
fn position_and_angle_place_the_origin_and_pos_is_the_centre_of_mass() {
    let mut trial = Trial::new(&["[[body]]; name = 'b'; position = [10, 20]; angle = '90 deg'; spin = 1", ELL]);
    trial.at(1.0).near("len(b.pos - [10 - 5/6, 20 + 5/6])", 0.0, 1e-14).near("b.angle", 1.0 + PI / 2.0, 1e-14);
    let mut trial =
        Trial::new(&["[[body]]; name = 'b'; count = 2; scale = '1 + 2*i'; density = 1; collisions = 'none'", ELL]);
    trial.near("len(b[1].pos - [2.5, 2.5])", 0.0, 1e-14).near("b[1].m", 27.0, 1e-13);
    let corner =
        "[[body]]; name = 'b'; points = [[0, 0, 0], [4, 0, 0], [0, 8, 0], [0, 0, 12]]; angle = ['90 deg', 0, 0]";
    Trial::new(&[SPACE, corner]).near("len(b.pos - [1, -3, 2])", 0.0, 1e-14).near("b.angle.x", PI / 2.0, 1e-14);
}

/// A box that is given as one turned part has its principal axes askew to its own, and must move as the box does.
#[test]
fn a_body_whose_principal_axes_are_askew_moves_as_its_twin_does() {
    for (quality, tolerance) in [("auto", 1e-6), ("realtime", 1e-3)] {
        let torque = "[[force]]; torque = [0.1, -0.2, 0.05]";
        for tether in
            ["", torque, "[[link]]; type = 'rod'; between = ['b', [0, 2, 0]]", "friction = 0.5; restitution = 0"]
        {
            let run = |shape: &str| {
                let world = format!("{SPACE}; gravity = [0, -9.81, 0]; quality = '{quality}'");
                let floor = "[[surface]]; type = 'plane'; normal = [0, 1, 0]";
                let body = "[[body]]; name = 'b'; position = [0.3, 0.8, 0]; spin = [1, 2, 3]";
                let mut trial = Trial::new(&[&world, floor, body, shape, tether]);
                ["b.x", "b.y", "b.z", "b.spin.x", "b.spin.y", "b.spin.z"].map(|formula| trial.at(0.4).get(formula))
            };
            // On a floor the wide kernel has a narrow phase of its own for the box.
            let tolerance = if quality == "realtime" && tether.contains("friction") { 2e-2 } else { tolerance };
            let own = "size = [0.3, 0.5, 0.9], angle = [0.3, 0.7, -0.4]";
            let (plain, askew) = (run(&own.replace(", angle", "; angle")), run(&format!("parts = [{{ {own} }}]")));
            assert!(
                plain.iter().zip(askew).all(|(a, b)| (a - b).abs() < tolerance),
                "{quality} {tether}: {plain:?} {askew:?}"
            );
        }
    }
}

/// Euler's equations turn the spin of a symmetric top about its angular momentum at L / I₁.
#[test]
fn a_ball_with_three_moments_precesses() {
    let mut trial = Trial::new(&[SPACE, "[[body]]; name = 'b'; radius = 1; inertia = [2, 2, 3]; spin = [2, 0, 1]"]);
    // L = (4, 0, 3), and half a turn takes the spin to its mirror image in that line.
    trial.at(PI * 2.0 / 5.0).near("len(b.spin - (2*11/25*[4, 0, 3] - [2, 0, 1]))", 0.0, 1e-9);
}

#[test]
fn an_upright_body_never_turns() {
    for quality in ["auto", "realtime"] {
        let mut trial = Trial::new(&[
            &format!("[world]; quality = '{quality}'"),
            "[[body]]; name = 'b'; size = [1, 4]; upright = true",
            "[[body]]; position = [-2, 1.5]; velocity = [1, 0]; radius = 0.1",
        ]);
        trial.at(2.0).near("b.vx", 1.0, 1e-5).near("b.angle", 0.0, 0.0);
    }
}

#[test]
fn a_polygon_that_merges_keeps_its_proportions_and_gains_the_area() {
    let mut trial = Trial::new(&[
        "[world]; collisions = 'merge'",
        "[[body]]; name = 'b'; sides = 4; radius = 1; mass = 3",
        "[[body]]; size = [2, 3]; position = [4, 0]; velocity = [-4, 0]",
    ]);
    trial.at(1.0).near("b.radius", 2.0, 1e-14).near("b.vx", -1.0, 1e-14);
}
