//! `[[body]]`.

use super::*;

#[test]
fn a_body_is_a_point_of_mass_one_at_rest_at_the_origin() {
    let mut run = run(&["body = [{}, { count = 2 }, { count = 0 }, {}]"]);
    assert_eq!(run.names(), ["body1", "body2[0]", "body2[1]", "body4"]);
    run.is("body1.pos", [0, 0]).is("body1.vel", [0, 0]).is("[body1.m, body1.radius]", [1, 0]);
    run.is("[body1.angle, body1.spin]", [0, 0]);
}

#[test]
fn a_file_names_its_members_and_takes_what_it_lacks_from_the_table() {
    let body = "body = [{ name = 'moon', file = 'moons.csv', velocity = [0, 'm'], vars = { q = 0, age = 4 } }]";
    let scene = load(&[body], "name,m,x,radius,q,colour\nio,2,5,0.5,-1,red\neuropa,3,9,0.25,1,white\n").unwrap();
    assert!(matches!(scene.warnings(), [unused] if unused.message().contains("`colour`")));
    let mut run = Run::of(&scene);
    assert_eq!(run.names(), ["io", "europa"]);
    run.is("[io.x, io.vy, io.q]", [5, 2, -1]).is("[moon[1].radius, europa.age, moon.n]", [0.25, 4.0, 2.0]);
}

#[test]
fn a_tracer_follows_gravity_and_acceleration_only_and_pulls_nothing() {
    let bodies =
        "body = [{ name = 'dust', mass = 0, velocity = [1, 1] }, { name = 'sun', position = [2, 0], mass = 8 }]";
    let forces = "force = [{ on = 'dust', force = [5, 5] }, { on = 'dust', potential = 'x + y' },
        { on = 'dust', type = 'drag', linear = 1, quadratic = 1 }, { on = 'dust', acceleration = [0, 3] },
        { type = 'gravitation', G = 1 }, { type = 'pair', force = 7 }]";
    run(&[FALL, bodies, forces]).is("dust.acc", [2, -7]).is("sun.acc", [0, -10]);
}

#[test]
fn two_points_never_meet_but_a_point_meets_a_ball() {
    let pair = |radius: f64| {
        format!("body = [{{ name = 'a', velocity = [1, 0] }}, {{ position = [2, 0], radius = {radius} }}]")
    };
    run(&[&pair(0.0)]).at(4.0).is("a.x", [4]);
    run(&[&pair(0.5)]).at(4.0).is("a.x", [1.5]);
}

#[test]
fn a_box_is_given_by_its_full_sides() {
    run(&[FALL, FLOOR, "body = [{ name = 'b', size = [4, 2], position = [0, 3], restitution = 0 }]"])
        .at(2.0)
        .within(1e-6)
        .is("b.y", [1]);
}

#[test]
fn a_skidding_ball_rolls_on_as_its_inertia_says_and_without_one_it_never_turns() {
    let skid = |inertia: &str| {
        let ball = format!(
            "body = [{{ name = 'b', position = [0, 2], velocity = [6, 0], mass = 3, radius = 2, friction = 0.5{inertia} }}]"
        );
        run(&[FALL, FLOOR, &ball])
    };
    for (inertia, k) in
        [("'solid-sphere'", 0.4), ("'hollow-sphere'", 2.0 / 3.0), ("'disc'", 0.5), ("'hoop'", 1.0), ("3", 0.25)]
    {
        let speed = 6.0 / (1.0 + k);
        skid(&format!(", inertia = {inertia}")).at(2.0).within(1e-6).is("[b.vx, b.spin]", [speed, -speed / 2.0]);
    }
    skid("").at(2.0).is("[b.vx, b.spin, b.angle]", [0, 0, 0]);
    skid(", spin = 1").at(2.0).is("[b.vx, b.spin, b.angle]", [0, 0, 0]);
    run(&["body = [{ name = 'b', radius = 1 }]", "rule = [{ at = 1, set = { spin = 1 } }]"]).at(2.0).is("b.angle", [0]);
}

#[test]
fn angles_run_from_x_toward_y_and_spin_in_3d_is_in_world_axes() {
    let bar = "body = [{ name = 'b', size = [2, 0.1], angle = '90 deg', spin = 0.5 }]";
    let thread = "link = [{ name = 's', type = 'spring', between = [{ body = 'b', at = [1, 0] }, [0, 4]], length = 0, stiffness = 1 }]";
    run(&[bar, thread]).is("s.tension", [3]);
    run(&[bar]).at(2.0).is("b.angle - pi/2", [1]);

    let cube = "body = [{ name = 'b', size = [1, 1, 1], angle = ['90 deg', 0, 0], spin = [0, 0, 'pi/2'] }]";
    let turned = run(&["world.dimensions = 3", cube]).at(1.0).simulation.frame().body("b").unwrap().orientation();
    assert!(turned.iter().all(|part| (part - 0.5).abs() < 1e-5), "{turned:?}");
}

#[test]
fn a_contact_takes_the_material_that_is_given_or_the_smaller() {
    let key = |name: &str, value: Option<f64>| value.map(|value| format!(", {name} = {value}")).unwrap_or_default();
    for (own, floors, holds) in [
        (None, None, None),
        (Some(0.5), None, Some(0.5)),
        (None, Some(0.5), Some(0.5)),
        (Some(0.5), Some(0.25), Some(0.25)),
    ] {
        let world = |name: &str, start: &str| {
            let floor = format!("surface = [{{ type = 'plane', normal = [0, 1]{} }}]", key(name, floors));
            format!("body = [{{ name = 'p', {start}{} }}]\n{floor}", key(name, own))
        };
        let drop = world("restitution", "position = [0, 1], velocity = [0, -1]");
        run(&[&drop]).at(2.0).is("p.vy", [holds.unwrap_or(1.0)]);
        let slide = world("friction", "velocity = [10, 0]");
        run(&[FALL, &slide]).at(1.0).is("p.vx", [10.0 - 10.0 * holds.unwrap_or(0.0)]);
    }
}

#[test]
fn none_wins_over_merge_and_that_over_bounce_but_surfaces_always_collide() {
    for (first, second, speed) in [
        ("bounce", "bounce", 0.0),
        ("bounce", "merge", 0.5),
        ("merge", "bounce", 0.5),
        ("merge", "none", 1.0),
        ("none", "bounce", 1.0),
    ] {
        let bodies = format!(
            "world.collisions = '{first}'
            body = [{{ name = 'a', radius = 1, velocity = [1, 0] }}, {{ radius = 1, position = [3, 0], collisions = '{second}' }}]"
        );
        run(&[&bodies]).at(2.0).is("a.vx", [speed]);
    }
    let ghost = "body = [{ name = 'p', position = [0, 1], velocity = [0, -1], collisions = 'none' }]";
    run(&[ghost, FLOOR]).at(2.0).is("p.vy", [1]);
}

#[test]
fn a_fixed_body_pulls_and_blocks_and_never_moves() {
    let row = "body = [{ name = 'b', count = 2, position = ['4*i', 0], radius = 1, fixed = 'i == 0' }]";
    let mut run = run(&[row, "force = [{ type = 'gravitation', G = 16 }]"]);
    run.is("b[1].acc", [-1, 0]).at(2.5).is("b[0].pos", [0, 0]).holds("b[1].vx > 0");
}

#[test]
fn nothing_pushes_a_driven_body() {
    let paddle = "{ name = 'paddle', path = '[t, 0]', radius = 1 }";
    let bodies = format!("body = [{paddle}, {{ name = 'rock', position = [3, 0], radius = 1, mass = 1e6 }}]");
    let shoves = "force = [{ on = 'paddle', force = [0, 9] }]\nrule = [{ at = 0.5, on = 'paddle', impulse = [0, 9] }]";
    run(&[&bodies, shoves]).at(2.0).is("paddle.pos", [2, 0]).is("paddle.vel", [1, 0]).is("rock.vel", [2, 0]);
}

#[test]
fn rates_change_mass_and_vars_and_give_no_thrust() {
    run(&[
        "body = [{ name = 'p', mass = 10, velocity = [1, 0], vars = { q = 1 }, rates = { m = -2, q = '-self.q' } }]",
    ])
    .at(2.0)
    .is("[p.m, p.q, p.vx]", [6.0, (-2_f64).exp(), 1.0]);
}

#[test]
fn bodies_that_start_inside_each_other_merge_at_once_keeping_their_area_and_at_a_tie_the_first_name() {
    let bodies =
        "body = [{ name = 'a', radius = 3 }, { name = 'b', radius = 4, position = [2, 0], velocity = [2, 0] }]";
    let mut run = run(&["world.collisions = 'merge'", bodies]);
    assert_eq!(run.names(), ["a"]);
    run.is("[a.radius, a.m]", [5, 2]).is("[a.x, a.vx]", [1, 1]);
}
