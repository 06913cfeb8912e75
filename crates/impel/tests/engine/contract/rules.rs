//! `[[rule]]`.

use super::*;

fn times(run: &mut Run) -> Vec<f64> {
    run.simulation.summary().events.iter().map(|event| event.t).collect()
}

#[test]
fn without_on_a_timed_spawn_or_stop_happens_once_and_any_other_action_for_every_body() {
    let fired = |rule: &str| {
        let bodies = "body = [{ name = 'b', count = 3 }, { name = 'drop', count = 0 }]";
        run(&[bodies, &format!("rule = [{{ name = 'r', at = 1, {rule} }}]")]).at(2.0).simulation.summary()
    };
    for (rule, firings, bodies, t) in [
        ("spawn = 'drop'", 1, 4, 2.0),
        ("spawn = 'drop', on = 'b'", 3, 6, 2.0),
        ("stop = true", 1, 3, 1.0),
        ("remove = true", 3, 0, 2.0),
        ("impulse = [1, 0], where = 'i > 0'", 2, 3, 2.0),
    ] {
        let summary = fired(rule);
        assert_eq!((summary.events.len(), summary.bodies, summary.t), (firings, bodies, t), "{rule}");
    }
}

#[test]
fn when_fires_at_the_start_if_it_is_true_then_and_whenever_it_turns_true() {
    let mut run = run(&["body = [{ path = '[cos(pi*t), 0]' }]", "rule = [{ name = 'r', when = 'x > 0' }]"]);
    let times = times(run.at(4.0));
    assert!(
        times.len() == 3 && times.iter().zip([0.0, 1.5, 3.5]).all(|(got, want)| (got - want).abs() < 1e-12),
        "{times:?}"
    );
}

#[test]
fn every_fires_from_the_first_period_on_and_click_when_the_button_goes_down() {
    assert_eq!(times(run(&["rule = [{ name = 'r', every = 0.5 }]"]).at(1.7)), [0.5, 1.0, 1.5]);
    let clicks = "input = [{ t = 1, mouse_down = true }, { t = 2, mouse_down = true }, { t = 3, mouse_down = false }, { t = 4, mouse_down = true }]";
    assert_eq!(times(run(&["rule = [{ name = 'r', click = true }]", clicks]).at(5.0)), [1.0, 4.0]);
}

#[test]
fn touches_fires_just_after_the_bounce_off_a_surface_or_a_body() {
    let ball =
        "{ name = 'p', position = [0, 3], velocity = [0, -2], radius = 1, restitution = 0.5, vars = { seen = 0 } }";
    let rule = |target: &str| format!("rule = [{{ on = 'p', touches = {target}, set = {{ seen = 'vy + 10*t' }} }}]");
    run(&[&format!("body = [{ball}]"), FLOOR, &rule("'floor'")]).at(2.0).is("p.seen", [11]);
    let post = format!("body = [{ball}, {{ name = 'post', position = [0, 1], fixed = true }}]");
    run(&[&post, FLOOR, &rule("['floor', 'post']")]).at(2.0).is("p.seen", [6]);
}

#[test]
fn set_assigns_each_of_a_bodys_values() {
    let set = |values: &str| {
        let body = "body = [{ name = 'p', radius = 1, inertia = 'disc', vars = { q = 0 } }]";
        run(&["world.dimensions = 3", body, &format!("rule = [{{ at = 1, set = {{ {values} }} }}]")])
    };
    set("x = 1, y = 2, z = 3, vel = [4, 5, 6]").at(1.0).is("p.pos", [1, 2, 3]).is("p.vel", [4, 5, 6]);
    set("pos = [1, 2, 3], vx = 4, vy = 5, vz = 6").at(1.0).is("p.pos", [1, 2, 3]).is("p.vel", [4, 5, 6]);
    set("m = '2 lb', radius = 'm + 1', q = 7").at(1.0).is("[p.m, p.radius, p.q]", [0.90718474, 2.0, 7.0]);
    set("angle = [0, 1, 0], spin = [0, 2, 0]").at(1.5).within(1e-6).is("p.angle", [0, 2, 0]).is("p.spin", [0, 2, 0]);
}

#[test]
fn a_spawns_impulse_goes_to_the_body_that_fired_if_there_is_one() {
    let bodies = "body = [{ name = 'gun', mass = 4 }, { name = 'shot', count = 0, mass = 2 }]";
    let fired = |on: &str| run(&[bodies, &format!("rule = [{{ at = 1, spawn = 'shot', impulse = [4, 0]{on} }}]")]);
    fired(", on = 'gun'").at(1.0).is("[gun.vx, shot[0].vx]", [1, 0]);
    fired("").at(1.0).is("[gun.vx, shot[0].vx]", [0, 2]);
}

#[test]
fn a_rule_that_names_a_removed_body_is_off_and_a_measure_of_it_is_empty() {
    let mut run = run(&[
        "body = [{ name = 'a' }, { name = 'b', position = [1, 0] }]",
        "rule = [{ at = 1.5, on = 'b', remove = true }, { every = 1, on = 'a', set = { y = 'y + b.x' } }]",
    ]);
    run.at(4.0).is("a.y", [1]);
    assert_eq!(run.simulation.frame().measure("b.x"), Ok(None));
}
