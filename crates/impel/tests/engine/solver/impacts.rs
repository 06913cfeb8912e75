use std::f64::consts::PI;

use super::{FLOOR, G, GRAVITY, Trial};

#[test]
fn an_elastic_ball_bounces_for_ever() {
    let mut trial = Trial::new(&[GRAVITY, FLOOR, "[[body]]; name = 'ball'; position = [0, 10.5]; radius = 0.5"]);
    trial.at(200.0 * (20.0 / G).sqrt()).near("ball.y", 10.5, 1e-9);
}

#[test]
fn a_lossy_ball_comes_to_rest_at_any_scale() {
    for size in [1e-6, 1.0, 1e6] {
        let world = format!("[world]; gravity = [0, {}]", -G * size);
        let ball = format!(
            "[[body]]; name = 'ball'; position = [0, {}]; radius = {}; restitution = 0.8",
            1.1 * size,
            0.1 * size
        );
        let mut trial = Trial::new(&[&world, FLOOR, &ball]);
        trial.at(1.8 * (2.0 / G).sqrt()).near("ball.y", 0.74 * size, 1e-9 * size);
        trial.at(4.1).near("ball.y", 0.1 * size, 1e-9 * size).near("ball.vy", 0.0, 1e-9 * size);
        assert!((trial.work("contacts") / (G * size * size) + 1.0).abs() < 1e-6);
    }
}

#[test]
fn the_smaller_restitution_holds_between_unequal_masses() {
    let light = "[[body]]; name = 'light'; velocity = [2, 0]; radius = 0.5; restitution = 0.5";
    let heavy = "[[body]]; name = 'heavy'; position = [2, 0]; mass = 3; radius = 0.5; restitution = 0.9";
    Trial::new(&[light, heavy]).at(3.0).near("light.vx", -0.25, 1e-12).near("heavy.x", 3.875, 1e-9).balances(1e-12);
}

#[test]
fn a_paddle_does_work_and_is_not_pushed_back() {
    let mut trial = Trial::new(&[
        "[[body]]; path = '[t, 0]'; radius = 0.5",
        "[[body]]; name = 'puck'; position = [2, 0]; radius = 0.5",
    ]);
    trial.at(3.0).near("puck.x", 6.0, 1e-8).balances(1e-12);
    assert!((trial.work("drives") - 2.0).abs() < 1e-12);
}

#[test]
fn a_cradle_passes_on_the_gentlest_blow_even_on_a_floor() {
    for speed in [2.0, 1e-3] {
        let striker =
            format!("[[body]]; name = 'striker'; position = [-1.001, 0.5]; velocity = [{speed}, 0]; radius = 0.5");
        let mut trial = Trial::new(&[
            GRAVITY,
            FLOOR,
            &striker,
            "[[body]]; name = 'ball'; count = 4; position = ['i', 0.5]; radius = 0.5",
        ]);
        trial.at(1.5).near("ball[3].vx", speed, 1e-9 * speed).near(
            "abs(striker.vx) + abs(ball[2].vx)",
            0.0,
            1e-9 * speed,
        );
    }
}

#[test]
fn two_blocks_count_the_digits_of_pi() {
    let mut trial = Trial::new(&[
        "[[body]]; name = 'small'; position = [2, 0]; size = [1, 1]",
        "[[body]]; position = [5, 0]; velocity = [-1, 0]; size = [1, 1]; mass = 1e6",
        "[[surface]]; name = 'wall'; type = 'plane'; normal = [1, 0]",
        "[[rule]]; name = 'click'; on = 'small'; touches = 'wall'; set = { m = 'm' }",
        "[[rule]]; name = 'clack'; on = 'small'; touches = 'body2'; set = { m = 'm' }",
    ]);
    trial.at(20.0).balances(1e-4);
    assert_eq!(trial.simulation.summary().events.len(), (1000.0 * PI) as usize);
}

#[test]
fn nothing_tunnels_at_a_games_step() {
    for radius in [0.05, 0.0] {
        let bullet = format!("[[body]]; name = 'bullet'; velocity = [500, 0]; radius = {radius}");
        let mut trial = Trial::new(&[
            "[world]; step = '1/60'",
            &bullet,
            "[[surface]]; type = 'line'; points = [[20, -5], [20, 5]]",
        ]);
        trial.at(1.0).near("bullet.x", 2.0 * (20.0 - radius) - 500.0, 1e-6);
    }
}

#[test]
fn an_elastic_gas_keeps_its_heat_with_and_without_a_rule_watching() {
    let atoms = "[[body]]; name = 'atom'; count = 64; position = ['mod(i, 8) + 0.5', 'floor(i/8) + 0.5']; radius = 0.2
        velocity = 'polar(5, random(0, 2*pi))'";
    for rule in ["", "[[rule]]; when = 'x > 9'; stop = true"] {
        let mut trial = Trial::new(&[GRAVITY, atoms, rule, "[[surface]]; type = 'walls'; min = [0, 0]; max = [8, 8]"]);
        trial.at(5.0).balances(1e-6);
        assert!(trial.work("contacts").abs() < 1e-6);
        for k in 0..64 {
            trial.below(&format!("max(abs(atom[{k}].x - 4), abs(atom[{k}].y - 4))"), 3.8 + 1e-8);
        }
    }
}

#[test]
fn a_box_that_lands_flat_rebounds_flat() {
    let mut trial =
        Trial::new(&[GRAVITY, FLOOR, "[[body]]; name = 'box'; position = [0, 1.5]; size = [2, 1]; restitution = 0.5"]);
    trial.at(1.5 * (2.0 / G).sqrt()).near("box.y", 0.75, 1e-8).near("box.spin", 0.0, 1e-9);
}

#[test]
fn a_tumbling_elastic_box_keeps_its_energy() {
    let mut trial = Trial::new(&[
        "[world]; dimensions = 3; gravity = [0, -9.81, 0]",
        "[[surface]]; type = 'plane'; normal = [0, 1, 0]",
        "[[body]]; position = [0, 4, 0]; size = [1, 2, 0.5]; spin = [1, 2, 3]",
    ]);
    trial.at(8.0).balances(1e-3);
    assert!(trial.work("contacts").abs() < 1e-6);
}

#[test]
fn overlap_at_birth_gives_no_speed() {
    let mut trial = Trial::new(&["[[body]]; name = 'twin'; count = 7; radius = 0.5"]);
    for k in 1..7 {
        trial.at(1.0).below(&format!("1 - len(twin[0].pos - twin[{k}].pos)"), 1e-6).near(
            &format!("twin[{k}].speed"),
            0.0,
            1e-9,
        );
    }
}

#[test]
fn a_landing_fires_its_rule_once_however_many_tiles_meet() {
    let mut trial = Trial::new(&[
        "[world]; dimensions = 3; gravity = [0, -9.8, 0]",
        "[[body]]; position = [503, 13.5, 507]; size = [25, 25, 25]; mass = 10",
        "[[surface]]; name = 'ground'; type = 'terrain'; min = [0, 0]; max = [1000, 1000]; tiles = [50, 50]; height = 0; restitution = 0",
        "[[rule]]; name = 'pop'; touches = 'ground'; impulse = [0, 500, 0]",
    ]);
    let times: Vec<f64> = trial.at(25.0).simulation.summary().events.iter().map(|event| event.t).collect();
    assert_eq!(times.len(), 3);
    for (k, time) in times.into_iter().enumerate() {
        assert!((time - (2.0_f64 / 9.8).sqrt() - k as f64 * 100.0 / 9.8).abs() < 1e-8, "pop {k} is at {time}");
    }
}

#[test]
fn a_tracer_bounces_and_pushes_nothing() {
    let tracer = "[[body]]; name = 'tracer'; mass = 0; velocity = [1, 0]; radius = 0.5";
    let mut trial = Trial::new(&[tracer, "[[body]]; name = 'ball'; position = [2, 0]; radius = 0.5"]);
    trial.at(2.0).near("tracer.vx", -1.0, 1e-12).near("ball.speed", 0.0, 0.0);
}

#[test]
fn a_merge_keeps_angular_momentum() {
    let discs = "[[body]]; name = 'disc'; count = 2; position = ['3*i', 0]; velocity = ['-i', 0]; spin = '10 - 10*i'; radius = 1; inertia = 'disc'";
    Trial::new(&["[world]; collisions = 'merge'", discs]).at(2.0).near("disc[0].spin", 2.5, 1e-9);
}

#[test]
fn a_condition_that_holds_only_at_a_bounce_fires_once_for_each() {
    let rule = |when: &str| format!("[[rule]]; name = 'hit'; on = 'ball'; when = '{when}'; set = {{ m = 'm' }}");
    for radius in [0.0, 0.1, 0.3, 0.7] {
        let ball = format!("[[body]]; name = 'ball'; position = [0, {}]; radius = {radius:?}", radius + 0.5 * G);
        for when in [format!("y <= {radius:?}"), format!("{radius:?} >= ball.y")] {
            Trial::new(&[GRAVITY, FLOOR, &ball, &rule(&when)]).at(9.5).fired(&[1.0, 3.0, 5.0, 7.0, 9.0]);
        }
        Trial::new(&[GRAVITY, FLOOR, &ball, &rule(&format!("y <= {radius:?} - 1e-6"))]).at(9.5).fired(&[]);
    }
}

#[test]
fn blocks_on_a_floor_count_every_impact_in_any_company() {
    let company = "[[body]]; count = 12; position = ['100 + 2*i', '1 + 0.1*i']; radius = 0.5";
    for company in ["", company] {
        let mut trial = Trial::new(&[
            GRAVITY,
            FLOOR,
            "[[body]]; name = 'small'; position = [1, 0.5]; size = [1, 1]; vars = { hits = 0 }",
            "[[body]]; name = 'big'; position = [2.5, 0.5]; velocity = [-1, 0]; size = [1, 1]; mass = 1e7",
            "[[surface]]; name = 'wall'; type = 'plane'; normal = [1, 0]",
            "[[rule]]; on = 'small'; touches = ['wall', 'big']; set = { hits = 'self.hits + 1' }",
            company,
        ]);
        trial.at(4.0).near("small.hits", (PI / 1e-7_f64.sqrt().atan()).floor(), 0.0).near("big.vx", 1.0, 1e-6);
    }
}
