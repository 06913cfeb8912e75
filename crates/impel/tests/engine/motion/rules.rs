//! Rules, recorded inputs, and the edges of conditions.

use super::*;

fn times(text: &str, t: f64) -> Vec<f64> {
    run(text, t).summary().events.iter().map(|event| event.t).collect()
}

#[test]
fn a_projectile_stops_at_the_moment_that_it_lands() {
    let text = "world.gravity = [0, -9.81]
        body = [{ name = 'ball', velocity = 'polar(10, pi/4)' }]
        rule = [{ name = 'landed', when = 'y < 0', stop = true }]";
    for world in [ADAPTIVE, "step = 0.1"] {
        let mut simulation = run(&with(text, world), 10.0);
        assert!(simulation.has_stopped());
        near(simulation.time(), 200_f64.sqrt() / 9.81, 1e-13);
        close(position(&simulation.frame(), "ball"), [100.0 / 9.81, 0.0], 1e-12);
        let [event] = &simulation.summary().events[..] else { panic!("one landing") };
        assert_eq!((event.t, &*event.rule, event.body.as_deref()), (simulation.time(), "landed", Some("ball")));
    }
}

#[test]
fn every_trigger_and_action() {
    let text = "body = [
            { name = 'cart', velocity = [1, 2] }, { name = 'rocket', mass = 2 },
            { name = 'spark', velocity = [0, 1] }, { name = 'shuttle', velocity = [1, 0] },
        ]
        rule = [
            { on = 'cart', at = 1, set = { vx = 'vy', vy = 'vx' } },
            { on = 'rocket', every = 0.5, impulse = [4, 0] },
            { on = 'spark', when = 'y > 3', remove = true },
            { on = 'shuttle', when = 'x > 2', set = { vx = '-vx' } },
        ]";
    for world in [ADAPTIVE, VERLET, "integrator = 'euler'; step = 0.3"] {
        let text = &with(text, world);
        close(velocity(&at(text, 0.999), "cart"), [1.0, 2.0], 1e-12);
        close(velocity(&at(text, 1.0), "cart"), [2.0, 1.0], 1e-12);
        close(position(&at(text, 2.2), "rocket"), [7.6, 0.0], 1e-12);
        assert!(at(text, 2.9).body("spark").is_some() && at(text, 3.1).body("spark").is_none());
        close(position(&at(text, 5.0), "shuttle"), [-1.0, 0.0], 1e-12);
        let energy = energy(text, 5.0);
        near(work(&energy, "rules"), 400.0 - 0.5, 1e-10);
        near(energy.error, 0.0, 1e-10);
    }
}

#[test]
fn recorded_input_blows_and_spawns() {
    let text = "view = { min = [0, 0], max = [500, 500] }
        body = [{ name = 'ball' }, { name = 'drop', count = 0, velocity = [0, 1] }]
        force = [{ on = 'ball', force = '[lerp(-2.5, 2.5, mouse.x/500), 0]' }]
        rule = [{ click = true, spawn = 'drop', set = { pos = 'mouse' } }]
        input = [
            { t = 1, mouse = [500, 100], mouse_down = true },
            { t = 2, mouse = [125, 50], mouse_down = false },
            { t = 3, mouse_down = true },
        ]";
    let frame = at(text, 4.0);
    near(velocity(&frame, "ball").x, 0.0, 1e-12);
    assert_eq!(frame.group("drop").len(), 2);
    close(position(&frame, "drop[0]"), [500.0, 103.0], 1e-10);
    close(position(&frame, "drop[1]"), [125.0, 51.0], 1e-10);
}

#[test]
fn a_condition_is_found_however_briefly_it_holds() {
    let watched = |when: &str| {
        format!("body = [{{ velocity = [1, 0] }}]\nrule = [{{ name = 'r', when = '{when}', set = {{ m = 1 }} }}]")
    };
    for (when, moment) in [
        ("abs(x - 50) < 1e-6", 50.0 - 1e-6),
        ("len(pos - [70, 6e-4]) < 1e-3", 70.0 - 8e-4),
        ("(x - 30)^2 < 1e-12", 30.0 - 1e-6),
        ("t > 40 and t < 40.00001", 40.0),
        ("1/len(pos - [20, 0.006]) > 100", 20.0 - 0.008),
    ] {
        for world in [ADAPTIVE, "step = 7"] {
            let found = times(&with(&watched(when), world), 100.0);
            assert_eq!(found.len(), 1, "{when} with {world}");
            near(found[0], moment, 1e-9);
        }
    }
    assert_eq!(times(&watched("sin(50*t) > 0.99999"), 100.0).len(), 796);
    assert_eq!(times(&watched("sin(50*x) > 0.99999"), 100.0).len(), 796);
    assert_eq!(times(&watched("mod(t, 1) < 0.001"), 99.5).len(), 100);
}

#[test]
fn a_brief_force_is_never_stepped_over() {
    let pushed =
        |force: &str| velocity(&at(&format!("body = [{{ name = 'p' }}]\nforce = [{{ {force} }}]"), 100.0), "p").x;
    near(pushed("force = [1000, 0], where = 't > 50 and t < 50.001'"), 1.0, 1e-9);
    near(pushed("force = '[if(t > 50 and t < 50.001, 1000, 0), 0]'"), 1.0, 1e-7);
    near(pushed("force = '[exp(-(t - 50)^2), 0]'"), std::f64::consts::PI.sqrt(), 1e-9);
}

#[test]
fn a_when_fires_at_birth_and_draws_differ_between_firings() {
    let text = "body = [{ name = 'drop', count = 0, position = [0, 1] }]
        rule = [
            { every = 0.1, spawn = 'drop', set = { vx = 'random(1, 2)' } },
            { name = 'born', when = 'y > 0', set = { vy = 1 } },
        ]";
    assert_eq!(times(text, 0.3), [0.1, 0.2, 0.3]);
    let speeds: Vec<_> = at(text, 0.3).bodies().map(|drop| drop.velocity()[0]).collect();
    assert!(speeds.iter().all(|speed| (1.0..2.0).contains(speed)) && speeds[0] != speeds[1]);
}

#[test]
fn a_guard_and_a_spawn_see_the_body_that_fired() {
    let text = "body = [{ name = 'shell', count = 3, position = ['i', 0] }, { name = 'shard', count = 0 }]
        rule = [{ on = 'shell', at = 1, where = 'x > 0', spawn = 'shard', set = { y = '10*x' }, remove = true }]";
    let frame = at(text, 2.0);
    assert_eq!(frame.bodies().map(|body| body.name()).collect::<Vec<_>>(), ["shell[0]", "shard[0]", "shard[1]"]);
    assert_eq!(frame.group("shard").map(|shard| shard.position()[1]).collect::<Vec<_>>(), [10.0, 20.0]);
}

#[test]
fn rules_that_never_let_time_pass_are_named() {
    let at_once = "body = [{ position = [1, 0] }]
        rule = [{ name = 'ping', when = 'x > 0', set = { x = -1 } }, { name = 'pong', when = 'x < 0', set = { x = 1 } }]";
    let creeping = "world.gravity = [0, -1]\nbody = [{ position = [0, 2] }]
        rule = [{ name = 'ping', when = 'y < 1', set = { y = 1 } }]";
    let bouncing = "world.gravity = [0, -10]\nbody = [{ position = [0, 1] }]
        rule = [{ name = 'ping', when = 'y < 0', set = { y = 0, vy = '-0.8*vy' } }]";
    let breeding = "body = [{ name = 'cell', count = 1 }]
        rule = [{ name = 'ping', when = 'x < 1', spawn = 'cell' }, { when = 'y < 1', spawn = 'cell' }]";
    for text in [at_once, creeping, &with(creeping, "step = 0.01"), bouncing, breeding] {
        let error = failure(text, 10.0);
        assert!(matches!(error, RunError::EndlessRules { .. }) && error.to_string().contains("`ping`"), "{error}");
    }
}

#[test]
fn a_rule_that_sets_nonsense_is_named() {
    let error = failure("body = [{ name = 'p' }]\nrule = [{ name = 'diet', at = 1, set = { m = 'm - 2' } }]", 2.0);
    assert!(["`diet`", "`p`", "negative mass"].iter().all(|word| error.to_string().contains(word)), "{error}");
}

#[test]
fn in_a_large_scene_each_body_still_turns_at_its_own_moment() {
    let text = "world.step = 0.25
        body = [{ count = 3000, position = ['i/n', 0], velocity = [1, 0] }]
        rule = [{ name = 'turn', when = 'x > 2', set = { vx = '-vx' } }]";
    let mut simulation = run(text, 5.0);
    for body in simulation.frame().bodies() {
        near(body.position()[0], -1.0 - body.index() as f64 / 3000.0, 1e-12);
    }
    let summary = simulation.summary();
    assert_eq!((summary.steps, summary.events.len()), (20, 3000));
    near(summary.events[0].t, 1.0 + 1.0 / 3000.0, 1e-12);
}

#[test]
fn many_rules_on_one_quantity_each_fire_at_their_own_moment() {
    // Each body passes every number on its way out, and again on its way back.
    let numbers = || (0..200).map(|k| f64::from((k * 77) % 200) / 200.0);
    let conditions =
        |number: f64| [format!("x > {number:?}"), format!("{number:?} >= x and t > {:?}", 1.0 + number / 9.0)];
    let rules: String = numbers()
        .flat_map(conditions)
        .enumerate()
        .map(|(k, when)| format!("[[rule]]\nname = 'r{k}'\nwhen = '{when}'\n"))
        .collect();
    let text = format!(
        "world.gravity = [-2, 0]\nbody = [{{ count = 2, position = [0, 'i'], velocity = ['2 + i', 0] }}]\n{rules}"
    );
    let events = run(&text, 4.0).summary().events;
    assert_eq!(events.len(), 2 * 400);
    for event in events {
        let (rule, speed): (usize, f64) =
            (event.rule[1..].parse().unwrap(), if event.body.unwrap().ends_with("[0]") { 2.0 } else { 3.0 });
        let (number, way) = (numbers().nth(rule / 2).unwrap(), if rule % 2 == 0 { -1.0 } else { 1.0 });
        let moment = 0.5 * (speed + way * (speed * speed - 4.0 * number).sqrt());
        near(event.t, if rule % 2 == 0 { moment } else { moment.max(1.0 + number / 9.0) }, 1e-12);
    }
}

#[test]
fn conditions_on_different_bodies_keep_apart() {
    let each = |k: usize| {
        format!(
            "[[force]]\non = 'p[{k}]'\nwhere = 't < {k}'\nforce = [1, 0]\n[[rule]]\non = 'p[{k}]'\nwhen = 't > {k}'\nimpulse = [0, {k}]\n"
        )
    };
    let all = "[[force]]\nwhere = 't > 9'\nforce = [1, 0]\n[[rule]]\non = 'p'\nwhen = 't > 0.5'\nimpulse = [0, 1]\n";
    let text = format!(
        "body = [{{ name = 'p', count = 6 }}]\n{}{all}{}",
        (0..3).map(each).collect::<String>(),
        (3..6).map(each).collect::<String>()
    );
    let frame = at(&text, 10.0);
    (0..6).for_each(|k| close(velocity(&frame, &format!("p[{k}]")), [f64::from(k + 1); 2], 1e-12));
}
