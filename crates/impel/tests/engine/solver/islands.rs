//! How islands choose between the exact kernel and the wide one.

use super::{FLOOR, G, GRAVITY, Trial};

const BOX: &str = "size = [1, 1]; friction = 0.5; restitution = 0";
const DISC: &str = "radius = 0.5; friction = 0.3; restitution = 0";

/// Discs that settle far away.
fn company() -> String {
    format!(
        "[[body]]; name = 'far'; count = 200; position = ['1000 + 1.05*mod(i, 50)', '0.5 + 1.05*floor(i/50)']; {DISC}"
    )
}

#[test]
fn a_small_experiment_stays_exact_beside_a_heap() {
    let toppling = "[[body]]; name = 'box'; size = [1, 2]; angle = -0.6; friction = 2; restitution = 0
        position = ['-0.5*cos(0.6) + sin(0.6)', '0.5*sin(0.6) + cos(0.6)']";
    let alone = Trial::new(&[GRAVITY, FLOOR, toppling]).at(0.6).get("box.angle");
    Trial::new(&[GRAVITY, FLOOR, toppling, &company()]).at(0.6).has_modes([1, 200, 0]).near("box.angle", alone, 2e-5);
}

#[test]
fn quality_overrules_the_choice() {
    let pendulum = "[[body]]; name = 'bob'; position = [1, 5]; [[link]]; type = 'rod'; between = ['bob', [0, 5]]";
    let ball = "[[body]]; radius = 0.5; position = [-5, 5]";
    for (quality, modes) in [("exact", [202, 0, 0]), ("auto", [2, 200, 0]), ("realtime", [1, 201, 0])] {
        let world = format!("{GRAVITY}; quality = '{quality}'");
        Trial::new(&[&world, FLOOR, pendulum, ball, &company()]).at(0.05).has_modes(modes);
    }
}

#[test]
fn the_islands_of_one_table_count_together_but_mechanisms_do_not() {
    let apart = format!("[[body]]; count = 60; position = ['5*i', 0.5]; {BOX}");
    let mut trial = Trial::new(&[GRAVITY, "sleep = false", FLOOR, &apart]);
    assert_eq!(trial.at(0.3).has_modes([0, 60, 0]).counters().islands, 60);

    let bob = |k: usize| {
        let rod = format!("[[link]]; type = 'rod'; between = ['bob[{k}]', [{}, 5]]", 3 * k);
        if k == 0 {
            format!("[[body]]; name = 'bob'; count = 200; radius = 0.8; position = ['3*i + 1', 5]; {rod}")
        } else {
            rod
        }
    };
    let pendulums: Vec<_> = (0..200).map(bob).collect();
    Trial::new(&[GRAVITY, &pendulums.join("\n")]).at(0.05).has_modes([200, 0, 0]);
}

#[test]
fn separate_tables_count_together_where_they_are_near() {
    let tables: Vec<_> = (0..80).map(|k| format!("[[body]]; position = [{}, 0.5]; {BOX}", 3 * k)).collect();
    let lone = format!("[[body]]; position = [-100, 0.5]; {BOX}");
    Trial::new(&[GRAVITY, "sleep = false", FLOOR, &tables.join("\n"), &lone]).at(0.3).has_modes([1, 80, 0]);
}

#[test]
fn fixed_and_passing_bodies_do_not_count() {
    let others = "[[body]]; count = 2000; radius = 0.4; position = ['i', -5]; fixed = true
        [[body]]; count = 2000; collisions = 'none'; velocity = [1, 0]";
    let mut trial = Trial::new(&["[[body]]; count = 2; radius = 0.5; position = ['2*i', 0]", others]);
    assert_eq!(trial.at(0.1).has_modes([2, 0, 0]).counters().ballistic, 2000);
}

#[test]
fn a_body_is_wide_while_a_heap_can_reach_it_and_exact_again_long_after() {
    let row = "[[body]]; name = 'row'; count = 200; radius = 0.5; position = ['1.01*i', 0]; mass = 1e6";
    let ball = "[[body]]; name = 'ball'; radius = 0.5; position = [-5, 0]; velocity = [2, 0]";
    let mut trial = Trial::new(&["[world]; sleep = false; step = 0.02", row, ball]);
    trial.at(0.5).has_modes([1, 200, 0]).at(2.05).has_modes([0, 201, 0]);
    trial.at(30.0).has_modes([1, 200, 0]).near("ball.vx", -2.0, 1e-3);
}

#[test]
fn a_fast_body_born_beside_a_heap_does_not_pass_through_it() {
    let wall = format!("[[body]]; count = 200; position = ['i', 0.5]; {BOX}");
    let shot = "[[body]]; name = 'shot'; count = 0; radius = 0.1; mass = 0.001; restitution = 0
        [[rule]]; at = 0.1234; spawn = 'shot'; set = { pos = [50, 1.5], vel = [0, -500] }";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, &wall, shot]);
    trial.at(0.2).near("shot[0].y", 1.1, 0.05);
}

#[test]
fn a_contact_that_changes_kernel_does_not_begin_again() {
    let boxes = "[[body]]; count = 60; position = ['5*i', 0.5]; vars = { hits = 0 }; name = 'box'; size = [1, 1]";
    let rule = "[[rule]]; touches = 'floor'; set = { hits = 'self.hits + 1' }";
    Trial::new(&[GRAVITY, "sleep = false", FLOOR, boxes, rule]).at(0.5).has_modes([0, 60, 0]).near(
        "box[7].hits",
        1.0,
        0.0,
    );
}

#[test]
fn a_gas_bounces_within_steps_however_its_weight_is_written() {
    let gas = "[[body]]; count = 64; radius = 0.2; position = ['1 + mod(i, 8)', '1 + floor(i/8)']
        velocity = ['5*sin(i)', '5*cos(3*i)']; [[surface]]; type = 'walls'; min = [0, 0]; max = [9, 9]";
    let steps = Trial::new(&[GRAVITY, gas]).at(2.0).balances(1e-9).simulation.summary().steps;
    let weights =
        [format!("force = '[0, -{G}*m]'"), format!("acceleration = [0, -{G}]"), format!("potential = '{G}*m*y'")];
    for weight in weights {
        Trial::new(&[gas, "[[force]]", &weight]).at(2.0).balances(1e-9).takes_at_most(steps + steps / 2);
    }
}

#[test]
fn many_fixed_tiles_change_no_bounce() {
    let ball = "[[body]]; name = 'ball'; radius = 0.25; position = [3.3, 2]; velocity = [1, 0]; restitution = 0.8";
    let drag = "[[force]]; type = 'drag'; linear = 0.1";
    let slab = "[[body]]; size = [100, 1]; position = [49.5, -0.5]; fixed = true";
    let tiles =
        "[[body]]; count = 1000; size = [1, 1]; position = ['mod(i, 100)', '-0.5 - floor(i/100)']; fixed = true";
    let height = Trial::new(&[GRAVITY, ball, slab, drag]).at(3.0).get("ball.y");
    Trial::new(&[GRAVITY, tiles, ball, drag]).at(3.0).near("ball.y", height, 1e-7);
}

#[test]
fn the_counters_tell_what_each_kernel_did() {
    let stack = format!("[[body]]; count = 3; position = [0, '1.1*i + 0.5']; {BOX}");
    let counters = Trial::new(&[GRAVITY, "sleep = false", FLOOR, &stack]).at(1.0).counters();
    assert_eq!((counters.islands, counters.contacts, counters.wide_steps), (1, 3, 0));
    assert!(counters.sweeps > 0 && counters.retries > 0, "{counters:?}");
    let counters = Trial::new(&[GRAVITY, FLOOR, &company()]).at(0.3).counters();
    assert!(
        counters.sweeps == 0 && counters.wide_substeps >= counters.wide_steps && counters.wide_steps > 0,
        "{counters:?}"
    );
}

#[test]
fn drag_on_a_pendulum_is_the_same_beside_a_heap() {
    let pendulum = "[[body]]; name = 'bob'; position = [1, 5]; [[link]]; type = 'rod'; between = ['bob', [0, 5]]
        [[force]]; type = 'drag'; linear = 1";
    let world = [GRAVITY, "sleep = false", FLOOR, pendulum].join("\n");
    let alone = Trial::new(&[&world]).at(1.0).get("bob.x");
    Trial::new(&[&world, &company()]).at(1.0).has_modes([1, 200, 0]).near("bob.x", alone, 1e-5);
}

#[test]
fn a_cloth_is_wide_if_there_is_anything_for_it_to_meet() {
    let cloth = "[world]; dimensions = 3; gravity = [0, -9.81, 0]
        [[cloth]]; corner = [0, 0, 0]; across = [1.9, 0, 0]; down = [0, -1.1, 0]; grid = [20, 12]; radius = 0.02; pin = [0, 19]";
    Trial::new(&[cloth]).has_modes([238, 0, 0]);
    Trial::new(&[cloth, "[[body]]; radius = 0.2; position = [1, 0, 9]"]).has_modes([1, 238, 0]);
}

#[test]
fn small_tiles_take_no_more_steps_than_a_slab_but_their_edge_is_followed() {
    let ball = "[[body]]; name = 'ball'; radius = 0.25; position = [1, 0.25]; velocity = [1, 0]; restitution = 0";
    let floor = |tiles: usize| {
        format!(
            "[[body]]; count = {tiles}; size = ['10/{tiles}', 0.5]; position = ['(i + 0.5)*10/{tiles}', -0.25]; fixed = true"
        )
    };
    let steps = Trial::new(&[GRAVITY, ball, &floor(1)]).at(8.0).simulation.summary().steps;
    let mut trial = Trial::new(&[GRAVITY, ball, &floor(20)]);
    trial.at(8.0).takes_at_most(2 * steps).near("ball.vx", 1.0, 1e-6);
    // It leaves the edge where cos θ = (2 + v²/gr)/3, at a speed of √(gr·cos θ).
    let cosine = (2.0 + 1.0 / (G * 0.25)) / 3.0;
    trial.at(10.0).near("ball.vx", cosine * (G * 0.25 * cosine).sqrt(), 2e-3);
}
