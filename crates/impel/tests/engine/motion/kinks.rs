//! Kinks in forces, and cliffs in potentials.

use std::f64::consts::PI;

use super::*;

#[test]
fn a_springy_floor_keeps_energy_and_time() {
    // The ball falls for √(2h/g), and then swings about y = −g/k from the floor's level.
    let (fall, rate) = ((10.0 / 9.81_f64).sqrt(), 1000_f64.sqrt());
    let period = 2.0 * fall + (PI + 2.0 * (1.0 / (rate * fall)).atan()) / rate;
    for floor in [
        "force = '[0, 1000*max(0, -y)]'",
        "potential = '500*min(y, 0)^2'",
        "force = '[0, 500*(abs(y) - y)]'",
        "force = '[0, -1000*clamp(y, -9, 0)]'",
        "force = '[0, if(y < 0, -1000*y, 0)]'",
        "force = '[0, 500*y*(sign(y) - 1)]'",
    ] {
        let text = format!(
            "world.gravity = [0, -9.81]\nbody = [{{ name = 'p', position = [0, 5] }}]\nforce = [{{ {floor} }}]"
        );
        let mut simulation = run(&text, 100.0 * period);
        near(position(&simulation.frame(), "p").y, 5.0, 1e-10);
        near(velocity(&simulation.frame(), "p").y, 0.0, 1e-8);
        assert!(simulation.summary().steps < 4000, "{floor}: {}", simulation.summary().steps);
    }
}

#[test]
fn a_staircase_in_time_is_summed_exactly() {
    for (force, sum) in
        [("floor(t)", 45.0), ("ceil(t)", 55.0), ("round(t)", 50.0), ("mod(t, 2.5)", 12.5), ("(-1)^floor(t) + 1", 10.0)]
    {
        near(
            velocity(&at(&format!("body = [{{ name = 'p' }}]\nforce = [{{ force = '[{force}, 0]' }}]"), 10.0), "p").x,
            sum,
            1e-11,
        );
    }
}

fn crossing(potential: &str, start: f64, world: &str) -> DVec3 {
    let text = format!(
        "body = [{{ name = 'p', position = [{start:?}, 0], velocity = [1, 0.5] }}]\nforce = [{{ potential = '{potential}' }}]"
    );
    let mut simulation = run(&with(&text, world), 20.0);
    near(simulation.summary().energy.unwrap().error, 0.0, 1e-10);
    velocity(&simulation.frame(), "p")
}

#[test]
fn a_cliff_slows_a_body_or_turns_it_back() {
    for world in [ADAPTIVE, VERLET, "step = 0.3"] {
        for (potential, start, speed) in [
            ("if(x > 0, 0.32, 0)", -9.0, 0.6),
            ("if(x >= 0, 10, 0)", -9.0, -1.0),
            ("if(x > 0, -1.5, 0)", -9.0, 2.0),
            ("if(abs(x) < 1e-6, 10, 0)", -9.0, -1.0),
            ("if(abs(x) < 1, 0.4, 0)", -9.0, 1.0),
            ("0.16*sign(x)", -9.0, 0.6),
            ("0.3*sign(x)", -9.0, -1.0),
            // On the edge from the start.
            ("if(x > 0, 0.32, 0)", 0.0, 0.6),
            ("if(x >= 0, 0.32, 0)", 0.0, 1.0),
            ("0.32*floor(min(x, 4.5))", 3.0, 0.6),
        ] {
            let found = crossing(potential, start, world);
            assert!(found.distance(DVec3::new(speed, 0.5, 0.0)) < 1e-10, "{potential}, {world}: {found}");
        }
    }
}

#[test]
fn a_slanted_cliff_refracts() {
    // The velocity along the edge stays, and that across it changes from 1.5/√2 to 0.5/√2.
    close(crossing("if(x + y > 0, 0.5, 0)", -9.0, ADAPTIVE), [0.5, 0.0], 1e-10);
}

#[test]
fn two_cliffs_in_one_place_are_one() {
    let text = "body = [{ name = 'p', position = [-1, 0], velocity = [1, 0] }]
        force = [{ potential = 'if(x > 0, 10, 0)' }, { potential = 'if(x > 0, -9.68, 0)' }]";
    near(velocity(&at(text, 5.0), "p").x, 0.6, 1e-10);
}

#[test]
fn a_moving_cliff_strikes_as_a_bat_does() {
    for (edge, account) in [("2*t", "force1"), ("wall", "drives")] {
        let text = format!(
            "params.wall = {{ keys = [{{ t = 0, value = 0 }}, {{ t = 10, value = 20 }}], ease = 'linear' }}
            body = [{{ name = 'p', position = [3, 0] }}]\nforce = [{{ potential = 'if(x < {edge}, 100, 0)' }}]"
        );
        let mut simulation = run(&text, 5.0);
        near(velocity(&simulation.frame(), "p").x, 4.0, 1e-8);
        let energy = simulation.summary().energy.unwrap();
        near(work(&energy, account), 8.0, 1e-7);
        near(energy.error, 0.0, 1e-7);
    }
}

#[test]
fn a_hard_core_gives_an_elastic_collision() {
    for (cutoff, world) in
        [("", ADAPTIVE), ("", VERLET), (", cutoff = 1", ADAPTIVE), (", cutoff = 2", ADAPTIVE), (", cutoff = 1", VERLET)]
    {
        let text = format!(
            "body = [{{ name = 'a', position = [-30, 0], velocity = [2, 0] }}, {{ name = 'b', mass = 3 }}]
            force = [{{ type = 'pair', potential = 'if(r < 1, 50, 0)'{cutoff} }}]"
        );
        let frame = at(&with(&text, world), 20.0);
        close(velocity(&frame, "a"), [-1.0], 1e-10);
        close(position(&frame, "b"), [5.5], 1e-9);
    }
}

#[test]
fn a_ball_bounces_on_a_cliff_and_comes_to_rest_there() {
    let text = "world.gravity = [0, -10]\nbody = [{ name = 'p', position = [0, 5] }]\n[[force]]\npotential = 'if(y < 0, 1e3, 0)'";
    for world in [ADAPTIVE, VERLET, "step = 0.07"] {
        near(position(&at(&with(text, world), 100.0), "p").y, 5.0, 1e-8);
    }
    let mut simulation = run(&format!("{text}\n[[force]]\ntype = 'drag'\nlinear = 2"), 40.0);
    near(position(&simulation.frame(), "p").y, 0.0, 1e-6);
    assert!(simulation.summary().steps < 200_000, "{:?}", simulation.summary());
}

#[test]
fn a_crowd_stays_in_a_well_with_its_energy() {
    let text = "body = [{ count = 1200, position = 'polar(random(0, 0.9), random(0, 7))', velocity = 'polar(1, random(0, 7))' }]
        force = [{ potential = 'if(len(pos) < 1, 0, 5)' }]";
    for body in at(text, 10.0).bodies() {
        assert!(DVec3::from(body.position()).length() < 1.001);
        near(DVec3::from(body.velocity()).length(), 1.0, 1e-9);
    }
}

#[test]
fn a_pole_is_named_for_what_it_is() {
    let text = "body = [{ name = 'a', velocity = [-1, 0] }, { name = 'b', position = [3, 0] }]
        force = [{ name = 'shell', type = 'pair', force = '1/(r - 5)^2' }]";
    let error = failure(text, 10.0).to_string();
    assert!(error.contains("`shell`") && error.contains("without bound"), "{error}");
    let error =
        failure("world.gravity = [0, -1]\nbody = [{ name = 'a' }, { name = 'b', path = '[1/(1 - t), 0]' }]", 2.0)
            .to_string();
    assert!(error.contains("the `path` on `b`"), "{error}");
}

#[test]
fn a_gas_of_square_wells_keeps_its_energy() {
    for count in [16, 144] {
        let text = format!(
            "body = [{{ count = {count}, position = '1.3*[mod(i, sqrt(n)), floor(i/sqrt(n))]', velocity = 'random([-1, -1], [1, 1])' }}]
            force = [{{ type = 'pair', potential = 'if(r < 1, 100, if(r < 1.2, -0.5, 0))', cutoff = 1.5 }}]"
        );
        let energy = energy(&text, 1.5);
        assert!(energy.potential < -0.4, "{energy:?}");
        near(energy.error, 0.0, 1e-9);
    }
}

#[test]
fn a_kink_that_is_not_in_use_ends_no_step() {
    for force in ["force = '[if(on == 1, abs(sin(t)), 0), 0]'", "force = '[abs(sin(t)), 0]', where = 'on == 1'"] {
        let mut simulation =
            run(&format!("params.on = 0\nbody = [{{ name = 'p' }}]\nforce = [{{ {force} }}]"), 1000.0 * PI);
        assert!(simulation.summary().steps < 20, "{force}");
        simulation.set_param("on", &[1.0]).unwrap();
        simulation.advance(10.0 * PI).unwrap();
        near(velocity(&simulation.frame(), "p").x, 20.0, 1e-10);
    }
}

#[test]
fn a_corner_sends_a_body_straight_back() {
    for well in ["if(max(abs(x), abs(y)) > 1, 100, 0)", "if(abs(x) < 1 and abs(y) < 1, 0, 100)"] {
        for world in [ADAPTIVE, VERLET] {
            let text = format!("body = [{{ name = 'p', velocity = [1, 1] }}]\nforce = [{{ potential = '{well}' }}]");
            close(position(&at(&with(&text, world), 8.5), "p"), [0.5, 0.5], 1e-10);
        }
    }
    let board = "body = [{ position = [0.5, 0.5], velocity = [1, 1] }]\nforce = [{ potential = '0.1*mod(floor(x) + floor(y), 2)' }]";
    near(energy(board, 20.0).error, 0.0, 1e-10);
}

#[test]
fn rods_and_ramps_pass_a_cliffs_impulse_on() {
    let dumbbell = "body = [{ name = 'a', position = [-1, 0], velocity = [1, 0] }, { name = 'b', position = [-9, 0], velocity = [1, 0] }]
        link = [{ type = 'rod', between = ['a', 'b'] }]\nforce = [{ potential = 'if(x > 0, 0.6, 0)' }]";
    near(velocity(&at(dumbbell, 3.0), "b").x, 0.4_f64.sqrt(), 1e-9);
    let pendulum = "body = [{ position = [-0.8, -0.6] }]\nlink = [{ type = 'rod', between = [[0, 0], 'body1'] }]";
    let ramp = "body = [{ position = [-1, 1] }]\nsurface = [{ type = 'plane', normal = [1, 1], restitution = 0 }]";
    for held in [pendulum, ramp] {
        let energy = energy(
            &format!("world.gravity = [0, -9.81]\n{held}\nforce = [{{ potential = 'if(x > 0.3, 100, 0)' }}]"),
            1.3,
        );
        near(energy.kinetic + energy.potential, energy.start, 1e-4);
    }
}

#[test]
fn a_hard_core_may_end_on_the_cutoff() {
    let text = "body = [{ name = 'a', position = [-3, 0], velocity = [1, 0] }, { name = 'b' }]
        force = [{ type = 'pair', potential = 'if(r <= 1, 100, 0)', cutoff = 1 }]";
    close(velocity(&at(text, 10.0), "b"), [1.0], 1e-10);
}

#[test]
fn a_path_that_jumps_does_its_work_under_drives() {
    let text = "body = [{ name = 'p', path = '[if(t > 1, 0.5, 0), 0]' }, { name = 'b', position = [1, 0] }]
        link = [{ type = 'spring', between = ['p', 'b'], stiffness = 100 }]";
    let energy = energy(text, 2.0);
    near(work(&energy, "drives"), 12.5, 1e-10);
    near(energy.error, 0.0, 1e-10);
}

#[test]
fn a_where_that_holds_a_speed_limit_does_not_hang() {
    let text =
        "body = [{ name = 'car' }]\nforce = [{ force = [5, 0], where = 'vx < 10' }, { type = 'drag', linear = 0.1 }]";
    let mut simulation = run(text, 20.0);
    near(velocity(&simulation.frame(), "car").x, 10.0, 0.01);
    assert!(simulation.summary().steps < 100_000, "{:?}", simulation.summary());
}

#[test]
fn a_body_settles_on_the_tip_of_a_cone() {
    for (force, start) in [("potential = 'abs(x)'", "1, 0"), ("acceleration = '-unit(pos)'", "1, 0.5")] {
        let text = format!(
            "body = [{{ name = 'p', position = [{start}] }}]\nforce = [{{ {force} }}, {{ type = 'drag', linear = 1 }}]"
        );
        let mut simulation = run(&text, 60.0);
        close(position(&simulation.frame(), "p"), [0.0], 1e-5);
        assert!(simulation.summary().steps < 1_000_000, "{force}: {:?}", simulation.summary());
    }
}

#[test]
fn a_body_rests_on_an_edge_away_from_zero() {
    let floors =
        ["potential = 'if(y < 1, 100, 0)'", "force = '[0, if(y < 1, 100, 0)]'", "force = [0, 100], where = 'y < 1'"];
    for (floor, speed) in floors.into_iter().flat_map(|floor| [(floor, 0), (floor, 1)]) {
        let text = format!(
            "world.gravity = [0, -9.81]\nbody = [{{ name = 'p', position = [0, 1], velocity = [{speed}, 0] }}]\nforce = [{{ {floor} }}]"
        );
        let mut simulation = run(&text, 0.5);
        close(position(&simulation.frame(), "p"), [0.5 * f64::from(speed), 1.0], 1e-3);
        assert!(simulation.summary().steps < 500_000, "{floor}: {:?}", simulation.summary());
    }
}
