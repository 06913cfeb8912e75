//! The top of a scene, `[params]`, `[world]` and `[view]`.

use super::*;

const SPRING: &str = "body = [{ name = 'p', position = [1, 0] }]\nforce = [{ force = '-pos' }]";

#[test]
fn a_scene_has_only_what_it_names() {
    let plain = scene(&["body = [{ name = 'p', velocity = [1e12, 1e-12] }]"]);
    assert_eq!(
        (plain.dimensions(), plain.duration(), plain.seed(), plain.title(), plain.about()),
        (2, 10.0, 0, "", "")
    );
    Run::of(&plain).at(1000.0).within(0.0).is("p.vel", [1e12, 1e-12]);
    let named = scene(&["format = 1", "title = '=1 <b>'", "about = 'Watch.'", "world.duration = '2 min'"]);
    assert_eq!((named.title(), named.about(), named.duration()), ("=1 <b>", "Watch.", 120.0));
}

#[test]
fn neither_the_view_nor_the_duration_nor_a_colour_changes_a_bit() {
    let motion = |looks: &str, paint: &str| {
        let body = format!(
            "body = [{{ name = 'b', count = 3, position = '[i, random(1, 2)]', radius = 0.3, restitution = 0.5{paint} }}]"
        );
        let input = "input = [{ t = 0.5, mouse = [1, 2], grab = 'b[0]' }]";
        run(&[FALL, FLOOR, &body, input, looks]).at(1.0).digest()
    };
    let view = "world.duration = 0.1
        view = { min = [-3, 0], max = [9, 4], y_down = true, speed = 60, size = [64, 48], follow = 'b[1]', offset = [1, 0], trails = 2, arrows = ['forces'], readout = { a = 'b[0].acc' }, guides = false, background = 'navy' }";
    assert_eq!(motion("", ""), motion(view, ", trail = true, color = 'hsl(random(0, 360) + t, 1, 0.5)'"));
}

#[test]
fn only_live_keys_may_use_the_time() {
    scene(&[
        "view = { follow = '[t, 0]', readout = { now = 't' } }",
        "body = [{ path = '[t, 0]' }, { rates = { m = 't' }, color = 'rgb(t, 0, 0)' }, { count = 0, mass = '1 + t' }]",
        "force = [{ force = '[t, 0]', where = 't > 1' }, { acceleration = '[t, 0]' }, { potential = 't*x' },
            { type = 'drag', linear = 't', quadratic = 't', flow = '[t, 0]' }, { type = 'pair', force = 't' }]",
        "rule = [{ when = 't > 1', where = 't < 2', set = { x = 't' }, impulse = '[t, 0]' }]",
    ]);
    for still in [
        "params.p = 't'",
        "world.gravity = '[0, t]'",
        "world.step = 't'",
        "view.speed = 't'",
        "body = [{ position = '[t, 0]' }]",
        "body = [{ radius = 't' }]",
        "body = [{ friction = 't' }]",
        "body = [{ fixed = 't > 1' }]",
        "body = [{ vars = { q = 't' } }]",
        "force = [{ type = 'gravitation', G = 't' }]",
        "surface = [{ type = 'plane', normal = '[t, 1]' }]",
        "surface = [{ type = 'terrain', min = 0, max = 1, height = 't' }]",
        "body = [{}]\nlink = [{ type = 'spring', between = [[0, 1], 'body1'], stiffness = 't' }]",
        "body = [{}]\nlink = [{ type = 'rod', between = [[0, 1], 'body1'], breaks_at = 't' }]",
        "rope = [{ from = [0, 0], to = '[t, 1]' }]",
        "rule = [{ every = 't', stop = true }]",
        "input = [{ t = 1, mouse = '[t, 0]' }]",
    ] {
        refused(&[still], "`t` cannot be used here");
    }
}

#[test]
fn gravity_g_and_live_keys_follow_a_param_at_once_and_start_values_wait() {
    let mut run = run(&[
        "params.k = 1\nworld.gravity = [0, '-k']",
        "body = [{ name = 'p', position = ['k', 0], mass = 'k' }, { name = 'sun', position = [1, 2], fixed = true }]",
        "force = [{ force = '[k, 0]' }, { type = 'gravitation', G = '8*k' }]",
    ]);
    run.is("p.acc", [1, 1]).simulation.set_param("k", &[3.0]).unwrap();
    run.is("p.acc", [3, 3]).is("[p.x, p.m]", [1, 1]);
}

#[test]
fn materials_and_springs_follow_a_param_in_mid_run() {
    let change = "params.k = 1\ninput = [{ t = 0.5, params = { k = 0.25 } }]";
    let ball = "body = [{ name = 'p', position = [0, 4], velocity = [0, -4], restitution = 'k' }]";
    run(&[change, ball, FLOOR]).at(2.0).is("p.vy", [1]);
    let floor = "surface = [{ type = 'plane', normal = [0, 1], friction = 'k' }]";
    run(&[change, FALL, "body = [{ name = 'p', velocity = [10, 0] }]", floor]).at(1.5).is("p.vx", [2.5]);
    let spring = "link = [{ name = 's', type = 'spring', between = [[0, 3], 'p'], length = 1, stiffness = '8*k' }]";
    run(&[change, "body = [{ name = 'p', fixed = true }]", spring]).is("s.tension", [16]).at(1.0).is("s.tension", [4]);
}

#[test]
fn params_are_sliders_menus_or_animations() {
    let scene = scene(&[
        "params.area = 'side^2'",
        "params.side = { value = '30 cm', min = 0, max = 1, step = 0.1, label = 'Side' }",
        "params.law = { choices = ['1/d', '1/d²'] }",
        "params.gust = { keys = [{ t = 1, value = 2 }, { t = 3, value = 4 }] }",
    ]);
    assert_eq!(scene.param_names().collect::<Vec<_>>(), ["area", "side", "law", "gust"]);
    Run::of(&scene).is("[area, law, gust]", [0.09, 0.0, 2.0]).at(1.5).is("gust", [2.3125]).at(9.0).is("gust", [4]);
    let beyond = scene.with(&Overrides::new().set("side", "5").set("law", "1/d²")).unwrap();
    Run::of(&beyond).is("[area, law]", [25, 1]);
}

#[test]
fn the_weights_potential_is_zero_at_the_origin() {
    let mut run = run(&["world.gravity = [1, -10]", "body = [{ position = [4, 3], mass = 2 }]"]);
    assert_eq!(run.simulation.summary().energy.unwrap().potential, 52.0);
}

#[test]
fn euler_takes_the_velocity_first() {
    run(&["world = { integrator = 'euler', step = 0.5 }", SPRING]).at(1.0).is("[p.x, p.vx]", [0.3125, -0.875]);
}

#[test]
fn a_step_means_verlet_and_only_events_shorten_it() {
    let mut plain = run(&["world.step = 0.5", SPRING]);
    let summary = plain.at(1.0).is("p.x", [0.53125]).simulation.summary();
    assert_eq!((summary.integrator, summary.steps), ("verlet", 2));
    let mut cut = run(&["world.step = 0.5", SPRING, "rule = [{ name = 'tick', at = 0.2 }]"]);
    assert_eq!(cut.at(1.0).simulation.summary().steps, 3);
}

#[test]
fn a_looser_tolerance_takes_fewer_steps() {
    let steps = |world: &str, error: f64| {
        run(&[world, SPRING]).at(100.0).within(error).is("p.x", [100_f64.cos()]).simulation.summary().steps
    };
    assert!(steps("world = { integrator = 'adaptive', tolerance = 1e-6 }", 1e-4) < steps("", 1e-12));
}

#[test]
fn quality_overrules_the_size_of_a_scene() {
    for (count, quality, integrator) in
        [(1000, "auto", "adaptive"), (2000, "auto", "verlet"), (2000, "exact", "adaptive"), (1, "realtime", "verlet")]
    {
        let world = format!("world.quality = '{quality}'\nbody = [{{ count = {count} }}]");
        assert_eq!(run(&[&world, FALL]).at(0.1).simulation.summary().integrator, integrator, "{count}, {quality}");
    }
}
