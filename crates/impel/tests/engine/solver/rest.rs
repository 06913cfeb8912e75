use super::{FLOOR, G, GRAVITY, Trial};

fn slope(angle: f64) -> String {
    format!("[world]; gravity = [{}, {}]", G * angle.sin(), -G * angle.cos())
}

#[test]
fn friction_stops_holds_and_lets_go() {
    let puck = |speed: f64| {
        format!(
            "[[body]]; name = 'puck'; position = [0, 0.1]; velocity = [{speed}, 0]; mass = 3; radius = 0.1; friction = 0.5"
        )
    };
    let mut trial = Trial::new(&[GRAVITY, FLOOR, &puck(5.0)]);
    trial.at(0.5).near("contact_force(puck, floor).x", -1.5 * G, 1e-6).near(
        "contact_force(puck, floor).y",
        3.0 * G,
        1e-6,
    );
    trial.at(3.0).near("puck.x", 25.0 / G, 1e-6).near("puck.speed", 0.0, 1e-12).balances(1e-6);
    Trial::new(&[&slope(0.46), FLOOR, &puck(0.0)]).at(10.0).near("puck.x", 0.0, 1e-10);
    Trial::new(&[&slope(0.6), FLOOR, &puck(0.0)]).at(2.0).near(
        "puck.x",
        2.0 * G * (0.6_f64.sin() - 0.5 * 0.6_f64.cos()),
        1e-8,
    );
}

#[test]
fn the_normal_force_is_known_from_the_start() {
    let ball = "[[body]]; name = 'ball'; position = [0, 0.5]; radius = 0.5; mass = 2";
    Trial::new(&[GRAVITY, FLOOR, ball]).near("contact_force(ball, floor).y", 2.0 * G, 1e-9).near(
        "len(ball.acc)",
        0.0,
        1e-9,
    );
}

#[test]
fn friction_in_3d_points_against_the_sliding() {
    let mut trial = Trial::new(&[
        "[world]; dimensions = 3; gravity = [0, -9.81, 0]",
        "[[surface]]; type = 'plane'; normal = [0, 1, 0]; friction = 0.25",
        "[[body]]; name = 'box'; position = [0, 0.25, 0]; velocity = [3, 0, 4]; size = [1, 0.5, 2]",
    ]);
    trial.at(3.0).near("box.x", 0.6 * 50.0 / G, 1e-3).near("box.z", 0.8 * 50.0 / G, 1e-3).near("box.speed", 0.0, 1e-7);
}

#[test]
fn balls_roll_as_their_inertia_says() {
    for (inertia, factor) in [("solid-sphere", 0.4), ("hoop", 1.0)] {
        let ball = |speed: f64| {
            format!(
                "[[body]]; name = 'ball'; position = [0, 0.2]; velocity = [{speed}, 0]; radius = 0.2; friction = 0.5; inertia = '{inertia}'"
            )
        };
        Trial::new(&[&slope(0.3), FLOOR, &ball(0.0)]).at(2.0).near(
            "ball.x",
            2.0 * G * 0.3_f64.sin() / (1.0 + factor),
            1e-8,
        );
        Trial::new(&[GRAVITY, FLOOR, &ball(7.0)]).at(2.0).near("ball.vx", 7.0 / (1.0 + factor), 1e-9).near(
            "ball.spin",
            -35.0 / (1.0 + factor),
            1e-8,
        );
    }
}

#[test]
fn a_puck_leaves_a_dome_at_two_thirds_of_its_height() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'dome'; radius = 0.9; fixed = true",
        "[[body]]; name = 'puck'; position = 'polar(1, pi/2 - 0.1)'; radius = 0.1",
    ]);
    // From then on it keeps the level part of its speed: v·cos θ, with cos θ = (2/3)·cos θ₀ and v² = g·R·cos θ.
    let cos = 2.0 / 3.0 * 0.1_f64.cos();
    trial.at(1.5).near("puck.vx", (G * cos).sqrt() * cos, 1e-4).balances(1e-3);
}

#[test]
fn a_box_topples_only_past_its_corner() {
    let tall = "[[body]]; name = 'box'; position = [0, 1]; size = [1, 2]; friction = 2; restitution = 0";
    Trial::new(&[&slope(0.5_f64.atan() - 0.01), FLOOR, tall]).at(3.0).near("box.angle", 0.0, 1e-7);
    Trial::new(&[&slope(0.5_f64.atan() + 0.01), FLOOR, tall]).at(3.0).below("box.angle", -1.5);
}

#[test]
fn a_stack_stands_under_a_thousand_times_its_weight() {
    let mut trial = Trial::new(&[
        "[world]; dimensions = 3; gravity = [0, -9.81, 0]",
        "[[surface]]; name = 'floor'; type = 'plane'; normal = [0, 1, 0]",
        "[[body]]; name = 'box'; count = 5; position = ['0.05*mod(i, 2)', 'i + 0.5', 0]; size = [1, 1, 1]; friction = 0.5; restitution = 0
        mass = 'if(i == 4, 1000, 1)'",
    ]);
    trial.at(3.0).near("len(box[4].pos - [0, 4.5, 0])", 0.0, 1e-4).near(
        "contact_force(box[0], floor).y",
        1004.0 * G,
        1.0,
    );
}

#[test]
fn flat_terrain_has_no_seams() {
    let mut trial = Trial::new(&[
        "[world]; dimensions = 3; gravity = [0, -9.81, 0]",
        "[[surface]]; type = 'terrain'; min = [-16, -16]; max = [16, 16]; tiles = [32, 32]; height = 0",
        "[[body]]; name = 'box'; position = [-10, 0.5, 0.3]; velocity = [10, 0, 3]; size = [1, 1, 1]",
        "[[body]]; name = 'ball'; position = [-10, 0.5, -10]; velocity = [10, 0, 3]; radius = 0.5",
    ]);
    trial.at(1.5).near("len(box.pos - [5, 0.5, 4.8])", 0.0, 1e-6).near("len(ball.pos - [5, 0.5, -5.5])", 0.0, 1e-6);
}

#[test]
fn a_point_slides_down_a_thin_ramp_and_stays_on_it() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[surface]]; type = 'line'; points = [[0, 1], [1, 0], [100, 0]]; restitution = 0",
        "[[body]]; name = 'bead'; position = [0.2, 0.8001]",
    ]);
    // The corner takes all but the level part of its speed.
    trial.at(2.0).near("bead.y", 0.0, 1e-6).near("bead.vx", (G * 0.8).sqrt(), 1e-3);
}

#[test]
fn a_rolling_ball_rebounds_from_the_side_of_its_walls() {
    let ball = "[[body]]; name = 'ball'; position = [1, 0.5]; velocity = [2, 0]; radius = 0.5; restitution = 0.5";
    let mut trial = Trial::new(&[GRAVITY, ball, "[[surface]]; type = 'walls'; min = [0, 0]; max = [3.5, 5]"]);
    trial.at(2.0).near("ball.x", 2.0, 1e-8).near("ball.y", 0.5, 1e-9);
}

#[test]
fn a_free_box_keeps_its_energy() {
    let mut trial = Trial::new(&["[world]; dimensions = 3", "[[body]]; size = [1, 2, 3]; mass = 6; spin = [3, 4, 5]"]);
    trial.at(5.0).balances(1e-3);
}

#[test]
fn a_heap_settles() {
    for restitution in [0.0, 0.5] {
        let balls = format!(
            "[[body]]; name = 'ball'; count = 40; position = ['0.7 + 1.1*mod(i, 5) + random(0, 0.05)', '1 + 1.1*floor(i/5)']
            radius = 0.5; inertia = 'disc'; friction = 0.3; restitution = {restitution}"
        );
        let mut trial = Trial::new(&[GRAVITY, &balls, "[[surface]]; type = 'walls'; min = [0, 0]; max = [5.9, 20]"]);
        trial.at(8.0).balances(1.0);
        for k in 0..40 {
            trial.below(&format!("ball[{k}].speed"), 0.2).below(&format!("0.5 - ball[{k}].y"), 1e-3);
        }
    }
}

#[test]
fn dominoes_fall_to_the_last() {
    let dominoes = "[[body]]; name = 'domino'; count = 15; position = ['0.6*i', 0.5]; size = [0.1, 1]; friction = 0.4
        restitution = 0.1; spin = 'if(i == 0, -3, 0)'; velocity = ['if(i == 0, 1.5, 0)', 0]";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, dominoes]);
    trial.at(4.0).near("domino[14].y", 0.05, 1e-5).near("domino[7].speed", 0.0, 1e-3).balances(1e-6);
}

#[test]
fn a_row_of_flush_boxes_has_no_seams() {
    let tiles = "[[body]]; count = 4; fixed = true; size = [1, 1]; position = ['i', -0.5]";
    let mut trial = Trial::new(&[
        GRAVITY,
        tiles,
        "[[body]]; name = 'box'; size = [0.4, 0.4]; position = [0, 0.2]; velocity = [2, 0]",
    ]);
    trial.at(1.5).near("box.x", 3.0, 1e-6).near("box.y", 0.2, 1e-6);
}

#[test]
fn a_ball_born_under_terrain_is_lifted_out() {
    let ground = "[[surface]]; type = 'terrain'; min = -3; max = 3; tiles = 6; height = 5";
    Trial::new(&[GRAVITY, ground, "[[body]]; name = 'ball'; radius = 0.1"]).at(1.0).near(
        "len(ball.pos - [0, 5.1])",
        0.0,
        1e-6,
    );
}

#[test]
fn a_stack_stands_under_any_load() {
    for (shape, offset, load) in
        [("size = [1, 1, 1]", 0.05, 1e4), ("size = [1, 1, 1]", 0.05, 1e6), ("radius = 0.5", 0.0, 1e8)]
    {
        let stack = format!(
            "[[body]]; name = 'it'; count = 5; position = ['{offset:?}*mod(i, 2)', 'i + 0.5', 0]; {shape}; friction = 0.5
            restitution = 0; mass = 'if(i == 4, {load:?}, 1)'"
        );
        let floor = "[[surface]]; name = 'floor'; type = 'plane'; normal = [0, 1, 0]";
        let mut trial = Trial::new(&["[world]; dimensions = 3; gravity = [0, -9.81, 0]", floor, &stack]);
        trial.at(3.0).near("len(it[4].pos - [0, 4.5, 0])", 0.0, 1e-5);
    }
}

#[test]
fn a_body_whose_nearest_way_out_is_blocked_takes_another() {
    let ball = "[[body]]; name = 'ball'; position = [0.3, 0.3]; radius = 0.2";
    let step = "[[body]]; fixed = true; size = [10, 1]; position = [0, 0.5]";
    Trial::new(&[GRAVITY, FLOOR, step, ball]).at(0.2).near("len(ball.pos - [0.3, 1.2])", 0.0, 1e-8).balances(1e-9);
    let pillars = "[[body]]; count = 2; fixed = true; size = [1, 3]; position = ['i - 0.5', 0]";
    let cube = "[[body]]; name = 'box'; position = [0.05, 0.3]; size = [0.4, 0.4]";
    Trial::new(&[pillars, cube]).at(1.0).near("len(box.pos - [1.2, 0.3])", 0.0, 1e-8);
}

#[test]
fn the_ledger_has_the_true_energy_of_undoing_an_overlap() {
    let mut trial = Trial::new(&[
        "[[body]]; name = 'ball'; count = 0; radius = 0.5; position = [0.1, 0]",
        "[[body]]; radius = 0.5; fixed = true",
        "[[force]]; potential = 'x^2'",
        "[[rule]]; at = 0.1; spawn = 'ball'",
    ]);
    assert!((trial.at(0.2).balances(1e-6).work("contacts") - 0.99).abs() < 1e-6);
}

#[test]
fn a_rule_that_changes_a_mass_or_a_radius_is_felt_at_once() {
    let ball = "[[body]]; name = 'ball'; position = [0, 0.5]; velocity = [1, 0]; radius = 0.5; restitution = 0";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, ball, "[[rule]]; at = 0.1; on = 'ball'; set = { m = 3 }"]);
    trial.at(0.2).near("contact_force(ball, floor).y", 3.0 * G, 1e-6);
    let mut trial = Trial::new(&[GRAVITY, FLOOR, ball, "[[rule]]; at = 0.1; on = 'ball'; set = { radius = 0.7 }"]);
    trial.at(0.1001).near("ball.y", 0.7, 1e-8).near("ball.vy", 0.0, 1e-8);
}

#[test]
fn a_tall_stack_at_rest_does_no_work() {
    let stack = "[[body]]; count = 15; size = [1, 1]; position = ['0.02*mod(i, 2)', 'i + 0.5']; friction = 0.5; restitution = 0";
    Trial::new(&[GRAVITY, "quality = 'exact'; sleep = false", FLOOR, stack]).at(2.0).balances(1e-7);
}

#[test]
fn lifting_a_merged_ball_out_of_the_floor_is_the_merges_work() {
    let balls = "[[body]]; name = 'ball'; count = 2; radius = 0.5; position = ['2*i', 0.5]; velocity = ['1 - 2*i', 0]";
    let mut trial = Trial::new(&[GRAVITY, "collisions = 'merge'", FLOOR, balls]);
    assert!(trial.at(1.0).below("0.6 - ball[0].y", 0.0).balances(1e-6).work("contacts").abs() < 1e-6);
}
