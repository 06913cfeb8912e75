//! What a scene or a program asks for happens, or it is told why not.

use std::f64::consts::{E, PI};

use impel::RunError;

use super::*;

const STEPPERS: [&str; 3] = ["", "world.step = 1e-3", "world.step = 1e-3\nworld.quality = 'realtime'"];

#[test]
fn a_driven_body_turns_at_its_spin() {
    for world in STEPPERS {
        for drive in ["path = '[t, 0]'", "keys = [{ t = 0, position = [0, 0] }, { t = 9, position = [1, 0] }]"] {
            let body = format!("body = [{{ name = 'p', size = [2, 0.1], angle = 1, spin = 2, {drive} }}]");
            let mut run = run(&[world, &body, "rule = [{ at = 2, set = { spin = -1 } }]"]);
            run.at(0.7505).is("p.angle", [2.501]).at(3.0).is("[p.angle, p.spin]", [4, -1]);
        }
    }
    // A free box would tumble about this axis.
    let top = "body = [{ name = 'p', size = [1, 2, 3], path = '[0, 0, 0]', spin = [0.6, 0.8, 0] }]";
    run(&["world.dimensions = 3", top]).at(2.0).is("p.angle", [1.2, 1.6, 0.0]);
}

#[test]
fn a_turning_paddle_strikes_and_a_turning_roller_drags() {
    let paddle = "body = [{ size = [4, 0.2], path = '[0, 0]', spin = 2 }, { name = 'p', position = [0.1, 1] }]";
    run(&[paddle]).at(PI / 4.0 + 0.01).within(0.05).is("p.speed", [4]);
    let roller = "body = [{ radius = 100, path = '[0, -100]', spin = -0.01, friction = 0.5 }, { name = 'p' }]";
    run(&[FALL, roller]).at(0.1).within(1e-3).is("p.vx", [0.5]);
}

#[test]
fn a_path_has_the_velocity_and_acceleration_of_all_that_it_reads() {
    let pen = |rate: &str| format!("body = [{{ name = 'p', vars.a = 1, rates.a = '{rate}', path = '[self.a, 0]' }}]");
    for rate in ["self.a", "x"] {
        run(&[&pen(rate)]).at(1.0).is("[p.x, p.vx, p.acc.x]", [E; 3]);
    }
    let other = "body = [{ name = 'p', path = '[tank.m^2, 0]' }, { name = 'tank', rates.m = 't' }]";
    run(&[other]).at(2.0).is("[p.x, p.vx, p.acc.x]", [9, 12, 14]);
    let params =
        "params = { k = { keys = [{ t = 0, value = 0 }, { t = 2, value = 4 }], ease = 'linear' }, area = 'k^2' }";
    run(&[params, "body = [{ name = 'p', path = '[k, area]' }]"]).at(1.0).is("p.vel", [2, 8]).is("p.acc", [0, 8]);
    let top = "body = [{ name = 'p', path = 'top.angle' }, { name = 'top', size = [1, 1, 1], angle = [0.1, 0.2, 0.2], spin = [0.2, 0.4, 0.4] }]";
    run(&["world = { dimensions = 3, collisions = 'none' }", top]).at(1.0).is("p.vel", [0.2, 0.4, 0.4]);
}

#[test]
fn a_path_sees_where_a_later_driven_body_is_now() {
    let bodies = "body = [{ name = 'moon', path = 'earth.pos + [1, 0]' }, { name = 'earth', path = '[t^2, 0]' }]";
    for world in STEPPERS {
        run(&[world, bodies]).at(2.0).is("[moon.x, moon.vx, moon.acc.x]", [5, 4, 2]);
    }
}

#[test]
fn a_path_keeps_up_with_a_free_body() {
    let bodies = "body = [{ name = 'tag', path = 'ball.pos + [0, 1]' }, { name = 'ball', velocity = [3, 0] }]";
    for world in STEPPERS {
        run(&[world, FALL, bodies]).at(2.0).is("tag.pos", [6, -19]);
    }
}

fn events(run: &mut Run) -> Vec<f64> {
    run.simulation.take_events().iter().map(|event| (event.t * 1e4).round() / 1e4).collect()
}

#[test]
fn another_piece_of_a_line_or_of_terrain_begins_a_contact() {
    let hits = |surface: &str, restitution: f64, until: f64| {
        let ball = "body = [{ radius = 0.1, position = [2, 0.1], velocity = [2, 0] }]";
        let surface = format!("surface = [{{ name = 's', restitution = {restitution}, {surface} }}]");
        events(run(&[FALL, ball, &surface, "rule = [{ name = 'hit', touches = 's' }]"]).at(until))
    };
    let trough = "type = 'line', points = [[0, 4], [0, 0], [4, 0], [4, 4]]";
    assert_eq!(hits(trough, 1.0, 3.0), [0.0, 0.95, 2.85]);
    assert_eq!(hits(trough, 0.0, 3.0), [0.0, 0.95]);
    let large =
        [FALL, "world.quality = 'realtime'", "body = [{ radius = 0.1, position = [2, 0.1], velocity = [2, 0] }]"];
    let surface = format!("surface = [{{ name = 's', {trough} }}]\nrule = [{{ name = 'hit', touches = 's' }}]");
    let times = events(run(&[&large.join("\n"), &surface]).at(3.0));
    assert!(times.len() == 3 && times.iter().zip([0.0, 0.95, 2.85]).all(|(a, b)| (a - b).abs() < 0.01), "{times:?}");
    // The ball meets a ramp of slope 3/4 a third of its radius before the corner.
    for ramp in [
        "type = 'line', points = [[0, 0], [4, 0], [8, 3]]",
        "type = 'terrain', min = 0, max = 8, tiles = 2, height = 'max(0, 0.75*(x - 4))'",
    ] {
        assert_eq!(hits(ramp, 1.0, 1.0), [0.0, 0.9833]);
        assert_eq!(hits(ramp, 0.0, 1.0), [0.0]);
    }
}

#[test]
fn a_body_too_large_for_its_walls_stays_in_them() {
    for world in ["", "world.quality = 'realtime'", FALL] {
        for shape in ["radius = 10", "size = [10, 10]"] {
            let body = format!("body = [{{ name = 'p', {shape}, position = [2, 2] }}]");
            let mut run = run(&[world, &body, "surface = [{ type = 'walls', min = [0, 0], max = [4, 4] }]"]);
            run.is("p.pos", [2, 2]).at(0.5).within(1e-4).is("p.pos", [2, 2]);
        }
    }
}

/// One string of length L breaks if ½·m·v² is more than ½·0.01·L·`breaks_at`, whatever hangs in line with it.
#[test]
fn whether_a_jerk_breaks_a_link_does_not_depend_on_the_step() {
    let thrown = "body = [{ name = 'p', position = [0.7, 0], velocity = [1, 0] }]";
    let cases = [
        [thrown, "link = [{ type = 'string', between = [[0, 0], 'p'], length = 1, breaks_at = MOST }]"],
        [
            "body = [{ name = 'p', position = [1, 0] }]\nrule = [{ at = 0.3, impulse = [1, 0] }]",
            "link = [{ type = 'rod', between = [[0, 0], 'p'], breaks_at = MOST }]",
        ],
        [
            "body = [{ name = 'p', position = [0.7, 0], velocity = [1, 0] }, { name = 'knot', mass = 1e-3 }]",
            "link = [{ type = 'rod', between = [[-1, 0], 'knot'], breaks_at = MOST }, { type = 'string', between = ['knot', 'p'], length = 1 }]",
        ],
        [
            "body = [{ name = 'p', position = [1, 0], velocity = [0, 0] }, { name = 'hand', ease = 'linear', keys = [{ t = 0.3, position = [0, 0] }, { t = 2.3, position = [-2, 0] }] }]",
            "link = [{ type = 'rod', between = ['hand', 'p'], breaks_at = MOST }]",
        ],
    ];
    let steps = ["", "world.step = 0.07", "world.step = 0.011", "world.step = 1e-4", STEPPERS[2]];
    for ([bodies, links], world) in cases.into_iter().flat_map(|case| steps.map(|world| (case, world))) {
        for (most, breaks) in [("95", true), ("105", false)] {
            let speed = run(&[world, bodies, &links.replace("MOST", most)]).at(1.0).get("p.vx")[0];
            let unhindered = if bodies.contains("hand") { 0.0 } else { 1.0 };
            assert_eq!((speed - unhindered).abs() < 0.1, breaks, "{speed} with {world} at {most}: {links}");
        }
    }
}

#[test]
fn a_pin_breaks_whichever_way_it_is_pulled() {
    for way in ["[3, 4]", "[-3, -4]"] {
        let pin = "link = [{ type = 'rod', between = [[0, 0], 'p'], breaks_at = 5 }]";
        let mut run =
            run(&["world.step = 1e-3", "body = [{ name = 'p' }]", pin, &format!("force = [{{ force = 't*{way}' }}]")]);
        run.at(0.99).within(1e-6).is("p.pos", [0, 0]).at(2.0).within(0.01).is("p.speed", [7.5]);
    }
}

#[test]
fn a_rod_whose_ends_coincide_to_round_off_is_a_pin() {
    for (place, point) in
        [("['0.1 + 0.2', 0]", "[0.3, 0]"), ("'polar(1, pi/2)'", "[0, 1]"), ("['sin(pi)', 0]", "[0, 0]")]
    {
        let body = format!("body = [{{ name = 'p', position = {place} }}]");
        let rod = format!("link = [{{ name = 'pin', type = 'rod', between = [{point}, 'p'] }}]");
        run(&[FALL, &body, &rod]).at(1.0).within(1e-6).is(&format!("p.pos - {point}"), [0, 0]).is("pin.tension", [10]);
    }
    refused(&["rope = [{ from = ['0.1 + 0.2', 0], to = [0.3, 0] }]"], "one place");
}

#[test]
fn a_request_that_can_have_no_effect_is_refused() {
    let mut run = run(&[
        "params = { height = 1, wind = 0 }",
        "body = [
            { name = 'post', fixed = true, position = [0, 'height'] }, { name = 'lift', path = '[0, t]' },
            { name = 'dust', mass = 0 }, { name = 'row', count = 2, fixed = 'i == 0' },
            { name = 'stake', count = 0, fixed = true },
        ]",
        "force = [{ force = '[wind, 0]' }]",
        "rule = [{ at = 1, stop = true }]",
    ]);
    let (simulation, up) = (&mut run.simulation, [0.0, 1.0, 0.0]);
    let check = |refusal: Result<(), RunError>, words: &str| {
        assert!(matches!(&refusal, Err(RunError::Request { problem, .. }) if problem.contains(words)), "{refusal:?}");
    };
    check(simulation.set_velocity("post", up), "`fixed`");
    check(simulation.set_velocity("row[0]", up), "`fixed`");
    check(simulation.set_position("lift", up), "`path`");
    check(simulation.push("dust", up), "`mass = 0`");
    check(simulation.push("stake[3]", up), "not been born");
    check(simulation.grab(Some("lift")), "driven");
    check(simulation.spawn("stake", up, up).map(drop), "give zero");
    check(simulation.set_param("height", &[2.0]), "`Scene::with`");
    check(simulation.add_force_on("tug", "post", move |_| up), "`fixed`");
    check(simulation.add_force("tug", |_| [0.0, 0.0, 1.0]), "2 dimensions");
    assert_eq!(simulation.recorded_inputs(), "");
    simulation
        .set_position("post", up)
        .and(simulation.set_velocity("dust", up))
        .and(simulation.push("row", up))
        .unwrap();
    simulation.spawn("stake", up, [0.0; 3]).unwrap();
    let simulation = &mut run.at(2.0).is("[row[0].y, row[1].y, stake[0].y]", [0, 1, 1]).simulation;
    for refusal in [simulation.push("row", up), simulation.remove("row"), simulation.set_param("wind", &[1.0])] {
        check(refusal, "stopped");
    }
}

#[test]
fn a_rule_that_puts_thousands_of_balls_on_one_spot_ends_the_run() {
    let bodies =
        "body = [{ name = 'parent', count = 5000, position = ['i', 9] }, { name = 'ball', count = 0, radius = 0.1 }]";
    let scene = scene(&[bodies, "rule = [{ at = 0.5, on = 'parent', spawn = 'ball' }]"]);
    let failure = Simulation::new(&scene).unwrap().advance(1.0).unwrap_err().to_string();
    assert!(failure.contains("t = 0.5") && failure.contains("`position`"), "{failure}");
}
