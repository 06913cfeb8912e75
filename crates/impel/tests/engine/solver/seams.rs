//! Scenery that meets flush is one floor, at either kernel.

use super::{G, Trial};

const QUALITIES: [(&str, f64); 2] = [("exact", 1e-4), ("realtime", 3e-3)];

fn world(dimensions: usize, quality: &str, gravity: &str) -> String {
    format!("[world]; dimensions = {dimensions}; quality = '{quality}'; gravity = {gravity}")
}

/// Checks that a body moves over each floor as it does over a plane.
fn moves_as_on_a_plane(dimensions: usize, floors: &[&str]) {
    let vector = |[x, y, z]: [f64; 3]| if dimensions == 3 { format!("[{x}, {y}, {z}]") } else { format!("[{x}, {y}]") };
    let cube = format!("size = {}; restitution = 0.5", vector([0.6; 3]));
    let wheel = "radius = 0.3; inertia = 'solid-sphere'; friction = 0.5; restitution = 0.5";
    let plane = format!("[[surface]]; type = 'plane'; normal = {}", vector([0.0, 1.0, 0.0]));
    for (quality, tolerance) in QUALITIES {
        let world = world(dimensions, quality, &vector([0.0, -G, 0.0]));
        for (shape, height) in [("radius = 0.3", 0.3), (wheel, 0.3), (wheel, 0.5), (&cube, 0.3), (&cube, 0.5)] {
            let (position, velocity) = (vector([0.1, height, 0.2]), vector([3.5, 0.0, 0.3]));
            let body = format!("[[body]]; name = 'it'; {shape}; position = {position}; velocity = {velocity}");
            let mut expected = Trial::new(&[&world, &body, &plane]);
            for floor in floors {
                println!("{world}; {body}; {floor}");
                let mut trial = Trial::new(&[&world, &body, floor]);
                for formula in ["it.x", "it.y", "it.vx", "it.vy"] {
                    trial.at(2.0).near(formula, expected.at(2.0).get(formula), tolerance);
                }
            }
        }
    }
}

#[test]
fn any_flush_floor_is_a_plane_in_2d() {
    let line = |from, to| format!("[[surface]]; type = 'line'; points = [[{from}, 0], [{to}, 0]]");
    let mixed = format!(
        "{}; {}; [[body]]; fixed = true; size = [1, 0.1]; position = [3.5, -0.05]
        [[surface]]; type = 'terrain'; min = 4; max = 9; tiles = 3; height = 0",
        line(-1, 1),
        line(3, 1)
    );
    let uneven = "[[body]]; count = 5; fixed = true; size = ['2*i + 1', 'i + 1']; position = ['i*i + i', '-(i + 1)/2']";
    moves_as_on_a_plane(2, &[&mixed, uneven]);
}

#[test]
fn any_flush_floor_is_a_plane_in_3d() {
    let tiles =
        "[[body]]; count = 30; fixed = true; size = [1, 1, 1]; position = ['mod(i, 10)', -0.5, 'floor(i/10) - 1']";
    let mixed = "[[body]]; fixed = true; size = [1, 1, 4]; position = [2.5, -0.5, 0]
        [[surface]]; type = 'terrain'; min = [-2, -3]; max = [2, 3]; tiles = [4, 4]; height = 0
        [[surface]]; type = 'terrain'; min = [3, -3]; max = [9, 3]; tiles = [3, 5]; height = 0";
    moves_as_on_a_plane(3, &[tiles, mixed]);
}

#[test]
fn a_ramp_of_tiles_and_a_raft_of_driven_ones_are_smooth() {
    for (quality, tolerance) in QUALITIES {
        let world = world(2, quality, "[0, -9.81]");
        let ramp = "[[body]]; count = 12; fixed = true; size = [1, 0.4]; angle = -0.3
            position = ['i*cos(0.3) - 0.2*sin(0.3)', '-i*sin(0.3) - 0.2*cos(0.3)']";
        let ball = "[[body]]; name = 'it'; radius = 0.25; position = ['0.25*sin(0.3)', '0.25*cos(0.3)']";
        Trial::new(&[&world, ball, ramp]).at(2.0).near("it.speed", 2.0 * G * 0.3_f64.sin(), tolerance);

        let raft = "[[body]]; count = 12; size = [1, 1]; path = ['i - 2*t', -0.5]";
        let ball = "[[body]]; name = 'it'; radius = 0.25; position = [0, 0.25]; velocity = [2, 0]";
        Trial::new(&[&world, raft, ball]).at(2.0).near("len(it.vel - [2, 0])", 0.0, tolerance);
    }
}

#[test]
fn removing_a_tile_uncovers_the_side_of_the_next() {
    for (quality, _) in QUALITIES {
        let tiles = "[[body]]; name = 'tile'; count = 2; fixed = true; size = [1, 1]; position = ['i', 0]";
        let ball = "[[body]]; name = 'it'; radius = 0.1; position = [-2, 0.49]; velocity = [1, 0]";
        let mut trial = Trial::new(&[&world(2, quality, "[0, 0]"), tiles, ball]);
        trial.at(0.5).simulation.remove("tile[0]").unwrap();
        trial.at(3.0).near("it.vx", -1.0, 1e-3).near("it.x", -0.2, 0.02);
    }
}

#[test]
fn tracers_merge_and_a_wheel_stays_in_its_chassis() {
    for (quality, tolerance) in QUALITIES {
        let world = world(2, quality, "[0, 0]");
        let tracers = "[[body]]; count = 2; radius = 0.5; mass = 0; collisions = 'merge'
            position = ['3*i', 0]; velocity = ['1 - 2*i', 0]";
        assert_eq!(Trial::new(&[&world, tracers]).at(2.0).simulation.frame().bodies().len(), 1);

        let car = "[[body]]; name = 'chassis'; size = [2, 0.3]
            [[body]]; name = 'wheel'; position = [0.8, -0.1]; radius = 0.4
            [[link]]; type = 'rod'; length = 0; between = ['wheel', { body = 'chassis', at = [0.8, -0.1] }]";
        Trial::new(&[&world, car]).at(1.0).near("len(wheel.pos - [0.8, -0.1]) + len(chassis.pos)", 0.0, tolerance);
    }
}

#[test]
fn a_box_rebounds_flat_from_several_tiles() {
    // Far bodies in flight make the engine bounce pairs within a step.
    for company in [0, 40] {
        let wall = "[[body]]; count = 6; fixed = true; size = [1, 0.25]; position = [4, '0.25*(i + 0.5)']";
        let cube =
            "[[body]]; name = 'it'; size = [0.6, 0.6]; position = [0, 0.62]; velocity = [3, 0]; restitution = 0.5";
        let far = format!("[[body]]; count = {}; size = [1, 1]; spin = 1; position = ['5*i', 50]", company + 1);
        let mut trial = Trial::new(&[&world(2, "exact", "[0, 0]"), wall, cube, &far]);
        trial.at(1.5).near("it.vx", -1.5, 1e-8).near("it.spin", 0.0, 1e-8);
    }
}

#[test]
fn a_point_slides_from_line_to_line() {
    for (quality, tolerance) in QUALITIES {
        let line = |from, to| format!("[[surface]]; type = 'line'; points = [[{from}, 0], [{to}, 0]]");
        let point = "[[body]]; name = 'it'; position = [0, 0.1]; velocity = [3, 0]; restitution = 0";
        let mut trial = Trial::new(&[&world(2, quality, "[0, -9.81]"), point, &line(-2, 2), &line(9, 2)]);
        trial.at(1.5).near("len(it.pos - [4.5, 0])", 0.0, tolerance);
    }
}
