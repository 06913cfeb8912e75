//! Polygons, hulls, capsules, cylinders and compounds in contact, in both kernels.

use super::{FLOOR, G, Trial};

const GROUND: &str = "[[surface]]; type = 'plane'; normal = [0, 1, 0]";
const CUBE: &str = "points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]]";
const CAN: &str = "shape = 'cylinder'; radius = 0.1; length = 0.3";
const LYING: &str = "angle = ['90 deg', 0, 0]";

/// Runs a check in a world with this gravity, at each quality. It is given the tolerance for that.
fn in_both_kernels(gravity: &str, [exact, wide]: [f64; 2], check: impl Fn(&str, f64)) {
    let dimensions = gravity.split(',').count();
    for (quality, tolerance) in [("auto", exact), ("realtime", wide)] {
        eprintln!("at the quality {quality}");
        check(
            &format!("[world]; dimensions = {dimensions}; gravity = '9.81*[{gravity}]'; quality = '{quality}'"),
            tolerance,
        );
    }
}

/// Every kind of level ground, with its top at y = 0.
fn grounds(dimensions: usize) -> Vec<String> {
    let body = "[[body]]; fixed = true";
    match dimensions {
        2 => vec![
            FLOOR.into(),
            "[[surface]]; type = 'walls'; min = [-9, 0]; max = [9, 9]; open = ['+y']".into(),
            "[[surface]]; type = 'line'; points = [[-9, 0], [0.7, 0], [9, 0]]".into(),
            "[[surface]]; type = 'terrain'; min = -9; max = 9; tiles = 30; height = 0".into(),
            format!("{body}; count = 20; size = [0.5, 1]; position = ['0.5*i - 2', -0.5]"),
            format!("{body}; count = 20; points = [[0, 0], [0.5, 0], [0.2, -1]]; position = ['0.5*i - 2', 0]"),
            format!("{body}; points = [[-9, 0], [9, 0], [9, -3], [2, -0.2], [1.5, -3], [1, -0.2], [-9, -3]]"),
            format!(
                "{body}; parts = [{{ size = [4, 1], position = [-1, -0.5] }}, {{ size = [8, 2], position = [5, -1] }}]"
            ),
        ],
        _ => vec![
            GROUND.into(),
            "[[surface]]; type = 'terrain'; min = [-9, -2]; max = [9, 2]; tiles = [30, 7]; height = 0".into(),
            format!("{body}; count = 20; size = [0.5, 1, 4]; position = ['0.5*i - 2', -0.5, 0]"),
            format!("{body}; points = [[-9, 0, -9], [-9, 0, 9], [20, 0, 0], [0, -3, 0]]"),
            format!("{body}; shape = 'cylinder'; radius = 9; length = 2; position = [0, -1, 0]"),
        ],
    }
}

#[test]
fn a_free_wedge_recoils_from_the_block_that_slides_down_it() {
    in_both_kernels("0, -1", [1e-7, 5e-3], |world, tolerance| {
        let wedge = "[[body]]; name = 'wedge'; mass = 4; points = [[0, 0], ['2*sqrt(3)', 0], [0, 2]]";
        let block = "[[body]]; size = [0.4, 0.2]; position = '[sqrt(3)/2, 1.5] + 0.05*[1, sqrt(3)]'; angle = '-30 deg'";
        let mut trial = Trial::new(&[world, FLOOR, wedge, block]);
        trial.at(0.5).near("wedge.vx", -0.5 * G * 3.0_f64.sqrt() / 4.0 / 4.25, tolerance);
    });
}

#[test]
fn a_can_and_a_capsule_roll_down_any_slope_without_bumping() {
    // A capsule as long as this has 3/5 of its mass in its middle.
    let shapes = [(CAN, 0.5), ("shape = 'capsule'; radius = 0.1; length = 0.2", 0.6 * 0.5 + 0.4 * 0.4)];
    in_both_kernels("0.28, -0.96, 0", [1e-6, 1e-2], |world, tolerance| {
        for (ground, (shape, gyration)) in grounds(3).iter().flat_map(|ground| shapes.map(|shape| (ground, shape))) {
            eprintln!("{shape} on {ground}");
            let body = "[[body]]; name = 'b'; position = [0, 0.1, 0.1]; friction = 0.5";
            let mut trial = Trial::new(&[world, ground, body, shape, LYING]);
            for t in [0.3, 0.7, 1.0] {
                trial.at(t).near("b.vx", t * G * 0.28 / (1.0 + gyration), tolerance).near("b.vy", 0.0, tolerance);
                trial.near("b.y", 0.1, 0.1 * tolerance).near("b.z", 0.1, tolerance);
            }
        }
    });
}

#[test]
fn every_shape_slides_to_a_stop_on_every_ground_where_coulomb_says() {
    let flat = [
        "points = [[0, 0], [1, 0], [0.4, 0.3]]",
        "shape = 'capsule'; radius = 0.1; length = 0.8; angle = '90 deg'; position = [0, 0.1]",
        "points = [[0, 0], [1, 0], [1, 0.3], [0.5, 0.1], [0, 0.3]]",
        "parts = [{ radius = 0.1, position = [0, 0.1] }, { size = [0.2, 0.2], position = [0.8, 0.1] }]",
    ];
    let solid = [
        CUBE,
        "shape = 'cylinder'; radius = 0.4; length = 0.2; position = [0, 0.1, 0]",
        "shape = 'capsule'; radius = 0.1; length = 0.8; angle = [0, 0, '90 deg']; position = [0, 0.1, 0]",
    ];
    for (gravity, shapes, thrown) in [("0, -1", &flat[..], "[3, 0]"), ("0, -1, 0", &solid, "[3, 0, 0]")] {
        in_both_kernels(gravity, [1e-5, 2e-2], |world, tolerance| {
            for ground in grounds(gravity.split(',').count()) {
                for shape in shapes {
                    eprintln!("{shape} on {ground}");
                    let body = format!("[[body]]; name = 'b'; velocity = {thrown}; friction = 0.2; restitution = 0");
                    let mut trial = Trial::new(&[world, &ground, &body, shape]);
                    let [x, y] = ["b.x", "b.y"].map(|formula| trial.get(formula));
                    trial.at(2.0).near("b.x", x + 9.0 / (0.4 * G), tolerance).near("b.y", y, tolerance);
                }
            }
        });
    }
}

#[test]
fn a_standing_can_tips_once_the_slope_passes_its_radius_over_half_its_length() {
    for (slope, stands) in [(0.6, true), (0.65, true), (0.69, false)] {
        in_both_kernels(&format!("{slope}*0.96, -1, {slope}*0.28"), [1e-6, 2e-3], |world, tolerance| {
            let mut trial =
                Trial::new(&[world, GROUND, "[[body]]; name = 'b'; position = [0, 0.15, 0]; friction = 2", CAN]);
            let moved = trial.at(1.0).get("len(b.pos - [0, 0.15, 0])");
            // In a wide island it may tip as soon as it leans past its eight feet, at 92% of its radius.
            let is_open = world.contains("realtime") && slope == 0.65;
            assert!(is_open || if stands { moved < tolerance } else { moved > 0.05 }, "on {slope} it moves by {moved}");
        });
    }
}

/// The classic result for a hexagonal pencil: each landing keeps 11/17 of the spin.
#[test]
fn a_rolling_hexagon_loses_spin_at_each_corner() {
    let pencil = "[[body]]; name = 'b'; sides = 6; radius = 1; angle = '30 deg'; position = [0, 1]; velocity = [2, 0]";
    let mut trial = Trial::new(&[super::GRAVITY, FLOOR, pencil, "spin = -2; friction = 5; restitution = 0"]);
    let fall = 1.0 - 0.75_f64.sqrt();
    let energy = (11.0_f64 / 17.0).powi(2) * (17.0 / 6.0 + G * fall) - G * fall;
    trial.at(0.4).near("17/24*b.spin^2 + 9.81*(b.y - 1)", energy, 1e-4);
}

/// A disc that rolls round a circle with its centre at rest has Ω² = 4·g / (r·sin α), for a tilt α.
#[test]
fn a_tilted_coin_rolls_round_its_still_centre() {
    let world =
        "[params]; a = 0.4; w = 'sqrt(4*9.81/(0.5*sin(a)))*sin(a)'; [world]; dimensions = 3; gravity = [0, -9.81, 0]";
    let coin =
        "[[body]]; name = 'b'; shape = 'cylinder'; radius = 0.5; length = 1e-5; angle = [0, 0, 'a']; friction = 1";
    let start = "position = [0, '0.5*sin(a) + 5e-6*cos(a)', 0]; spin = 'w*[cos(a), sin(a), 0]'";
    let mut trial = Trial::new(&[world, GROUND, coin, start]);
    for t in [0.3, 0.6, 1.0] {
        trial.at(t).near("len(b.pos - [0, 0.5*sin(a), 0])", 0.0, 1e-3).near("len(b.spin) - w", 0.0, 1e-2);
    }
}

/// An elastic blow at a lever d gives the struck body 2·v / (1 + m/M + m·d²/I).
#[test]
fn a_ball_that_strikes_off_centre_sets_a_capsule_spinning() {
    in_both_kernels("0, 0", [1e-9, 1e-3], |world, tolerance| {
        let bat = "[[body]]; name = 'b'; shape = 'capsule'; radius = 0.1; length = 2; inertia = 0.5";
        let mut trial = Trial::new(&[world, bat, "[[body]]; radius = 0.2; position = [-1, 0.5]; velocity = [1, 0]"]);
        trial.at(1.5).near("b.vx", 0.8, tolerance).near("b.spin", -0.8, tolerance);
    });
}

#[test]
fn every_solid_rests_on_every_other() {
    let solids = [
        "size = [1, 1, 1]; position = [0, 'h + 0.5', 0]".to_owned(),
        format!("{CUBE}; position = [-0.5, 'h', -0.5]"),
        "shape = 'cylinder'; radius = 0.5; length = 1; position = [0, 'h + 0.5', 0]".into(),
        "parts = [{ size = [1, 0.5, 1] }, { shape = 'cylinder', radius = 0.4, length = 0.5, position = [0, 0.5, 0] }]\
         ; position = [0, 'h + 0.25', 0]"
            .into(),
    ];
    in_both_kernels("0, -1, 0", [1e-6, 1e-2], |world, tolerance| {
        for (lower, upper) in solids.iter().flat_map(|lower| solids.iter().map(move |upper| (lower, upper))) {
            eprintln!("{upper} on {lower}");
            let body =
                |name, h| format!("[[body]]; name = '{name}'; let = {{ h = {h} }}; friction = 0.5; restitution = 0");
            let mut trial = Trial::new(&[world, GROUND, &body("a", 0.0), lower, &body("b", 1.1), upper]);
            let y = trial.get("b.y") - 0.1;
            trial.at(1.0).near(&format!("len(b.pos - [0, {y}, 0])"), 0.0, tolerance).below("b.speed", tolerance);
        }
    });
}

#[test]
fn hulls_whose_faces_are_bent_by_rounding_still_stack() {
    let points = "points = [[0, 0, 0], [0.866, 1e-5, 0.5], [-0.5, 0, 0.866], [0.366, 0, 1.366], \
                  [0, 1, 0], [0.866, 1, 0.5], [-0.5, 1.00002, 0.866], [0.366, 1, 1.366]]";
    in_both_kernels("0, -1, 0", [1e-3, 1e-2], |world, tolerance| {
        let stack =
            "[[body]]; name = 'b'; count = 3; position = ['0.1*i', '1.02*i', 0]; friction = 0.5; restitution = 0";
        let mut trial = Trial::new(&[world, GROUND, stack, points]);
        trial.at(3.0).near("len(b[2].pos - [0.383, 2.5, 0.683])", 0.0, tolerance).below("b[2].speed", tolerance);
    });
}

#[test]
fn three_logs_stand_as_a_pyramid_if_friction_is_above_two_less_root_three() {
    for (friction, stands) in [(0.3, true), (0.24, false)] {
        in_both_kernels("0, -1, 0", [1e-6, 3e-3], |world, tolerance| {
            let logs =
                "[[body]]; name = 'log'; count = 3; position = ['0.1*i', '0.1 + 0.1*sqrt(3)*mod(i, 2)', '0.01*i']";
            let material = format!("friction = {friction}; restitution = 0");
            let sunk = 0.1 + 0.03_f64.sqrt()
                - Trial::new(&[world, GROUND, logs, CAN, LYING, &material]).at(1.0).get("log[1].y");
            assert!(if stands { sunk.abs() < tolerance } else { sunk > 0.1 }, "with {friction} it sinks by {sunk}");
        });
    }
}

#[test]
fn a_concave_cup_holds_a_ball_and_hangs_on_a_peg() {
    let cup =
        "points = [[-1, 0], [1, 0], [1, 1], [0.8, 1], [0.8, 0.2], [-0.8, 0.2], [-0.8, 1], [-1, 1]]; restitution = 0";
    in_both_kernels("0, -1", [1e-6, 5e-3], |world, tolerance| {
        let ball = "[[body]]; name = 'b'; radius = 0.3; position = [0, 2]";
        Trial::new(&[world, FLOOR, "[[body]]", cup, ball]).at(1.5).near("b.y", 0.5, tolerance);
        let rail = "[[surface]]; type = 'line'; points = [[-0.5, -0.5], [0.5, -0.5]]";
        let mut trial = Trial::new(&[world, rail, "[[body]]; name = 'cup'; angle = '180 deg'", cup]);
        let y = trial.get("cup.y");
        trial.at(1.0).near("cup.y", y - 0.3, tolerance);
    });
}

#[test]
fn each_part_has_its_own_material() {
    // The feet are level with the centre of mass to 1e-3, so each bears half of the weight.
    let sledge = "[[body]]; name = 'b'; velocity = [3, 0]; friction = 0.1; position = [0, 0.005]\
        ; parts = [{ radius = 0.005, position = [-5, 0], friction = 0.5 }, { radius = 0.005, position = [5, 0] }]";
    let table = "[[body]]; fixed = true\
        ; parts = [{ size = [2, 1], position = [-1, -0.5], restitution = 0.5 }, { size = [2, 1], position = [1, -0.5] }]";
    in_both_kernels("0, -1", [2e-3, 2e-2], |world, tolerance| {
        Trial::new(&[world, FLOOR, sledge]).at(0.5).near("b.vx", 3.0 - 0.15 * G, tolerance);
    });
    in_both_kernels("0, 0", [1e-12, 1e-4], |world, tolerance| {
        let balls = "[[body]]; name = 'b'; count = 2; radius = 0.1; position = ['2*i - 1', 1]; velocity = [0, -2]";
        Trial::new(&[world, table, balls]).at(1.0).near("b[0].vy", 1.0, tolerance).near("b[1].vy", 2.0, tolerance);
    });
}

#[test]
fn a_heap_of_all_shapes_settles_in_its_bin() {
    let flat =
        ["sides = '3 + mod(i, 5)'; radius = 0.2", "points = [[-0.2, -0.2], [0.2, -0.2], [0, -0.05], [-0.2, 0.2]]"];
    let solid = ["points = [[-0.2, 0, -0.1], [0.2, 0, -0.1], [0, 0.1, 0.2], [0, 0.25, 0], [0, -0.15, 0]]", CAN];
    let others = ["shape = 'capsule'; radius = 0.08; length = 0.25", "radius = 0.15"];
    for (dimensions, shapes) in [(2, flat), (3, solid)] {
        let vector = |parts: [&str; 3]| format!("'[{}]'", parts[..dimensions].join(", "));
        let mut tables = vec![
            format!("[world]; dimensions = {dimensions}; gravity = {}", vector(["0", "-9.81", "0"])),
            format!("[[surface]]; type = 'walls'; min = {}; max = {}", vector(["0"; 3]), vector(["3", "20", "1"])),
        ];
        for (k, shape) in shapes.iter().chain(&others).enumerate() {
            let at = vector(["0.4 + 0.55*mod(i, 5)", &format!("0.3 + 0.55*(4*floor(i/5) + {k})"), "random(0.3, 0.7)"]);
            tables.push(format!("[[body]]; count = 25; position = {at}; {shape}; friction = 0.5; restitution = 0.1"));
        }
        let mut trial = Trial::new(&tables.iter().map(String::as_str).collect::<Vec<_>>());
        assert!(trial.at(2.0).counters().wide > 50);
        let energy = trial.at(6.0).simulation.summary().energy.unwrap();
        assert!(energy.kinetic < 1e-5 * energy.start, "{energy:?}");
        assert!(trial.simulation.frame().bodies().all(|body| (0.04..4.0).contains(&body.position()[1])));
    }
}
