//! Sleep saves time, and changes no physics.

use super::{FLOOR, G, GRAVITY, Trial};

const STACK: &str =
    "[[body]]; name = 'box'; count = 3; size = [1, 1]; position = [0, 'i + 0.5']; friction = 0.5; restitution = 0";
const PYRAMID: &str = "[[body]]; name = 'box'; count = 78; size = [1, 1]; friction = 0.6; restitution = 0
    let = { row = 'floor((sqrt(8*i + 1) - 1)/2)' }; position = ['i - row*(row + 2)/2', '11.5 - row']";

#[test]
fn a_stack_at_rest_takes_ever_longer_steps_and_still_tells_its_forces() {
    let mut trial = Trial::new(&[GRAVITY, FLOOR, STACK]);
    trial.at(3600.0).has_modes([0, 0, 3]).takes_at_most(1000).balances(1e-9);
    trial.near("contact_force(box[0], floor).y", 3.0 * G, 1e-5).near("contact_force(box[2], box[1]).y", G, 1e-5);
    Trial::new(&[GRAVITY, "sleep = false", FLOOR, STACK]).at(5.0).has_modes([3, 0, 0]);
}

#[test]
fn a_tall_exact_stack_sleeps() {
    let stack = STACK.replace("count = 3", "count = 15").replace("[0, ", "['0.02*mod(i, 2)', ");
    Trial::new(&[GRAVITY, FLOOR, &stack]).at(6.0).has_modes([0, 0, 15]).near("box[14].y", 14.5, 1e-4);
}

#[test]
fn a_wide_pile_sleeps_and_wakes() {
    let push = "[[rule]]; on = 'box[0]'; at = 50; set = { vy = 5 }";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, PYRAMID, push]);
    let steps = trial.at(20.0).has_modes([0, 0, 78]).counters().wide_steps;
    trial.at(49.0).near("contact_force(box, floor).y", 78.0 * G, 0.5);
    assert_eq!(trial.counters().wide_steps, steps);
    trial.at(50.5).has_modes([0, 78, 0]).near("box[0].vy", 5.0 - 0.5 * G, 0.02);
    assert!(trial.at(70.0).has_modes([0, 0, 78]).simulation.summary().energy.unwrap().closes());
}

#[test]
fn a_hanging_bob_sleeps_with_its_tension() {
    let bob = "[[body]]; name = 'bob'; radius = 0.1; position = [0, -1]; [[link]]; name = 'rod'; type = 'rod'; between = ['bob', [0, 0]]";
    Trial::new(&[GRAVITY, bob]).at(100.0).has_modes([0, 0, 1]).near("rod.tension", G, 1e-6);
}

#[test]
fn slow_is_not_at_rest() {
    for quality in ["quality = 'auto'", "quality = 'realtime'"] {
        let puck = "[[body]]; name = 'puck'; radius = 1; position = [0, 1]; velocity = [1e-5, 0]";
        Trial::new(&[GRAVITY, quality, FLOOR, puck]).at(30.0).near("puck.x", 3e-4, 1e-7);
        let top = "[[body]]; name = 'top'; radius = 1; inertia = 'disc'; position = [0, 1]; spin = 1e-5";
        Trial::new(&[GRAVITY, quality, FLOOR, top]).at(30.0).near("top.angle", 3e-4, 1e-7);
    }
    let pencil = "[[body]]; name = 'bob'; position = [1e-9, 1]; [[link]]; type = 'rod'; between = ['bob', [0, 0]]";
    let [asleep, awake] = ["", "sleep = false"].map(|sleep| Trial::new(&[GRAVITY, sleep, pencil]).at(6.0).get("bob.x"));
    assert!(asleep == awake && awake > 0.01, "{asleep}, {awake}");
}

#[test]
fn whatever_disturbs_a_sleeper_wakes_it_at_that_moment() {
    let shelf = "[[body]]; name = 'shelf'; size = [9, 1]; position = [0, -0.5]; fixed = true; friction = 'mu'";
    let disturbances = [
        "[[rule]]; on = 'box[2]'; at = 9.5; set = { vx = 2 }",
        "[[rule]]; on = 'box[0]'; at = 9.5; remove = true",
        "[[rule]]; on = 'shelf'; at = 9.5; remove = true",
        "[[rule]]; on = 'shelf'; at = 9.5; set = { y = -0.7 }",
        "[[input]]; t = 9.5; params = { g = 1 }",
        "[[input]]; t = 9.5; params = { mu = 0 }",
        "[[force]]; on = 'box[2]'; where = 'mouse.x > 1'; force = [6, 0]; [[input]]; t = 9.5; mouse = [2, 0]",
        "[[body]]; radius = 0.3; position = [-20, 2.5]; velocity = [2, 0]; name = 'ball'
         [[force]]; on = 'ball'; acceleration = [-0.0, '-g']",
        "[[body]]; radius = 0.3; path = '[2*t - 20, 2.5]'",
    ];
    for disturbance in disturbances {
        let [mut asleep, mut awake] = ["true", "false"].map(|sleep| {
            let world = format!("[params]; g = -9.81; mu = 0.5; [world]; gravity = [0, 'g']; sleep = {sleep}");
            Trial::new(&[&world, shelf, STACK, "[[force]]; on = 'box'; force = [0.5, 0]", disturbance])
        });
        assert_eq!(asleep.at(9.4).counters().asleep, 3, "{disturbance}");
        let [x, y] = ["box[2].x", "box[2].y"].map(|axis| awake.at(9.9).get(axis));
        assert!(x.hypot(y - 2.5) > 0.01, "{disturbance} does nothing");
        asleep.at(9.9).near("box[2].x", x, 1e-4).near("box[2].y", y, 1e-4);
    }
}

#[test]
fn a_force_that_follows_the_clock_keeps_its_bodies_awake() {
    let other = "[[body]]; radius = 0.5; position = [10, 0.5]; restitution = 0";
    Trial::new(&[GRAVITY, FLOOR, STACK, other, "[[force]]; on = 'box[2]'; force = '[0.1*t, 0]'"])
        .at(5.0)
        .has_modes([3, 0, 1]);
}

#[test]
fn a_checkpoint_of_sleeping_bodies_goes_on_with_the_same_bits() {
    let kick = "[[rule]]; on = 'box[0]'; at = 20; set = { vx = 1 }";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, PYRAMID, kick]);
    let copy = trial.at(19.0).has_modes([0, 0, 78]).simulation.clone();
    let place = trial.at(21.0).get("box[0].x");
    trial.simulation = copy;
    trial.at(21.0).near("box[0].x", place, 0.0);
}

#[test]
fn a_body_sleeps_on_a_fixed_planet_while_a_param_that_it_does_not_feel_changes() {
    let planet = "[params]; glow = { keys = [{ t = 0, value = 0 }, { t = 100, value = 1 }] }
        [[body]]; name = 'planet'; radius = 10; mass = 1000; fixed = true; color = 'rgb(glow, 0, 0)'
        [[body]]; name = 'rock'; radius = 0.5; position = [0, 10.5]; restitution = 0
        [[force]]; type = 'gravitation'; G = 1; sources = 'planet'";
    Trial::new(&[planet]).at(50.0).has_modes([0, 0, 1]);
}
