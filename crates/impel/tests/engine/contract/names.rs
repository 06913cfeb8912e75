//! What the names in formulas mean.

use super::*;

#[test]
fn a_body_knows_its_own_values_by_bare_names_and_anothers_by_name() {
    let seen = |formula: &str| {
        let body = "{ name = 'b', count = 3, position = [1, '2*i', 3], velocity = [2, 3, 6], mass = 5, radius = 0.1, inertia = 'disc', angle = [0, 0.5, 0], spin = [0, 0, 7], vars = { q = 'i + 8' } }";
        let force = format!("force = [{{ on = 'b[2]', acceleration = '{formula}' }}]");
        run(&["world.dimensions = 3", &format!("body = [{body}]"), &force]).get("b[2].acc")
    };
    for (names, wanted) in [
        ("[@x, @y, @z]", [1.0, 4.0, 3.0]),
        ("@pos", [1.0, 4.0, 3.0]),
        ("[@vx, @vy, @vz]", [2.0, 3.0, 6.0]),
        ("@vel", [2.0, 3.0, 6.0]),
        ("[@m, @i, @n]", [5.0, 2.0, 3.0]),
    ] {
        for owner in ["", "self.", "b[2]."] {
            assert_eq!(seen(&names.replace('@', owner)), wanted, "{owner} {names}");
        }
    }
    for (names, wanted) in
        [("[@radius, @speed, @q]", [0.1, 7.0, 10.0]), ("@spin", [0.0, 0.0, 7.0]), ("@angle", [0.0, 0.5, 0.0])]
    {
        for owner in ["self.", "b[2]."] {
            let got = seen(&names.replace('@', owner));
            assert!(got.iter().zip(wanted).all(|(got, want)| (got - want).abs() < 1e-14), "{owner} {names}: {got:?}");
        }
    }
}

#[test]
fn no_param_or_body_takes_a_bare_name() {
    for name in ["t", "pi", "x", "y", "z", "vx", "vy", "vz", "pos", "vel", "m", "i", "n", "r"] {
        refused(&[&format!("params.{name} = 1")], "another name");
        refused(&[&format!("body = [{{ name = '{name}' }}]")], "another name");
    }
}

#[test]
fn a_users_own_name_wins_over_any_other() {
    run(&[
        "params = { height = 2, noise = 3, mouse = 4, speed = 5, len = 6 }",
        "body = [{ name = 'sin', position = '[height + noise + mouse, speed + len]', vars = { cos = 7 } }]",
    ])
    .is("sin.pos", [9, 11])
    .is("sin.cos + len([3, 4]) + sin(0)", [12]);
}

#[test]
fn a_vector_is_an_array_of_any_values_or_one_formula() {
    run(&[
        "params.size = 2",
        "body = [{ name = 'p', position = ['10cm', '2*size'], velocity = 'cross([0, 0, 1], [size, 0, 0])' }]",
    ])
    .is("p.pos", [0.1, 4.0])
    .is("p.vel", [0, 2]);
    refused(&["body = [{ radius = '2*3 cm' }]"], "unit");
}

#[test]
fn the_mouse_starts_midway_across_the_view_or_at_the_origin() {
    run(&["view = { min = [0, 2], max = [10, 4] }"]).is("mouse", [5, 3]).holds("not mouse_down");
    run(&["view.max = [10, 4]"]).is("mouse", [0, 0]);
}

#[test]
fn draws_depend_on_the_seed_in_start_values_and_in_rules() {
    let drawn = |seed: u64| {
        let body = "body = [{ name = 'p', vars = { a = 'random(2, 3)', b = 'normal(0, 1)', c = 0 } }]";
        let rule = "rule = [{ at = 1, set = { c = 'random(2, 3)' } }]";
        run(&[&format!("world.seed = {seed}"), body, rule]).at(1.0).get("[p.a, p.b, p.c]")
    };
    assert_eq!(drawn(1), drawn(1));
    assert!(drawn(1).iter().zip(drawn(2)).all(|(first, second)| *first != second));
}

#[test]
fn a_helper_draws_once_for_each_body_or_firing() {
    let mut run = run(&[
        "body = [{ name = 'b', count = 2, let = { twice = '2*u', u = 'random(0, 1)' }, position = '[u, twice]', vars = { p = 0, q = 0 } }]",
        "rule = [{ every = 1, let = { u = 'random(0, 1)' }, set = { p = 'u', q = 'u' } }]",
    ]);
    run.holds("b[0].y == 2*b[0].x and b[0].x != b[1].x");
    let first = run.at(1.0).holds("b[0].p == b[0].q and b[0].p != b[1].p").get("b[0].p");
    assert_ne!(run.at(2.0).get("b[0].p"), first);
}

#[test]
fn results_of_the_forces_are_for_looking_at_only() {
    let world = [FALL, FLOOR, "body = [{ name = 'a', mass = 2 }, { name = 'b', position = [0, 1], mass = 3 }]"];
    let world = [&world[..], &["link = [{ name = 'rod', type = 'rod', between = [[0, 2], 'b'] }]"]].concat();
    run(&world).at(1.0).is("a.acc", [0, 0]).is("rod.tension", [30]).is("contact_force(a, floor)", [0, 20]);
    for result in ["a.acc.y", "rod.tension", "contact_force(a, floor).y"] {
        refused(&[&world.join("\n"), &format!("force = [{{ force = '[{result}, 0]' }}]")], "plots");
        refused(&[&world.join("\n"), &format!("rule = [{{ when = '{result} > 1', stop = true }}]")], "plots");
    }
}

#[test]
fn a_force_can_ask_what_a_body_is_touching() {
    let ball = "body = [{ name = 'p', position = [0, 5], restitution = 0 }]";
    let drive = "force = [{ force = [3, 0], where = 'touching(floor)' }]";
    run(&[FALL, FLOOR, ball, drive]).at(0.9).is("p.vx", [0]).at(2.0).is("p.vx", [3]);
}
