//! Each law against its closed form, and the ledger of each.

use impel::internal::{Cause, Inspect};

use super::*;

#[test]
fn weight_counts_once_and_only_forces_care_about_mass() {
    let text = "world.gravity = [0, -9.8]
        body = [{ name = 'cube', mass = 10 }, { name = 'ball', count = 3, mass = '10^i' }, { name = 'mote', mass = 0 }]
        force = [{ on = 'cube', force = [0, 98] }, { on = ['ball', 'mote'], force = [4, 0] }]";
    for world in [ADAPTIVE, "step = 0.05", VERLET] {
        let frame = at(&with(text, world), 2.0);
        close(position(&frame, "cube"), [0.0, 0.0], 1e-10);
        close(position(&frame, "mote"), [0.0, -19.6], 1e-10);
        for (ball, x) in frame.group("ball").zip([8.0, 0.8, 0.08]) {
            close(ball.position().into(), [x, -19.6], 1e-10);
        }
        close(frame.accelerations()[1], [4.0, -9.8], 1e-12);
        let arrows = [(Cause::Weight, DVec3::new(0.0, -98.0, 0.0)), (Cause::Force(0), DVec3::new(0.0, 98.0, 0.0))];
        assert!(
            frame.forces_on(0).iter().zip(arrows).all(|(got, want)| got.0 == want.0 && got.1.distance(want.1) < 1e-12)
        );
    }
}

const DRAG: &str = "world.gravity = [0, -9.81]
    body = [{ name = 'diver', mass = 80 }, { name = 'leaf', mass = 0.002 }, { name = 'stone', position = [0, 5] }]
    force = [
        { type = 'drag', on = 'diver', quadratic = 0.25 },
        { type = 'drag', on = 'leaf', linear = 0.002, flow = [2, 0] },
        { type = 'drag', on = 'stone', where = 'y < 0', quadratic = 2 },
    ]";

#[test]
fn drag_gives_terminal_velocity_a_moving_fluid_and_an_exact_splash() {
    for (world, tolerance) in [(ADAPTIVE, 1e-11), ("step = 0.0005", 1e-4)] {
        let mut simulation = run(&with(DRAG, world), 3.0);
        let frame = simulation.frame();
        let limit = (80.0 * 9.81 / 0.25_f64).sqrt();
        near(position(&frame, "diver").y, -limit * limit / 9.81 * (9.81 * 3.0 / limit).cosh().ln(), tolerance);
        near(velocity(&frame, "leaf").x, 2.0 * (1.0 - (-3.0_f64).exp()), tolerance);
        let (entry, limit) = ((10.0 / 9.81_f64).sqrt(), (9.81 / 2.0_f64).sqrt());
        let phase = (limit / (9.81 * entry)).atanh();
        let depth = limit * limit / 9.81 * ((9.81 * (3.0 - entry) / limit + phase).sinh() / phase.sinh()).ln();
        near(position(&frame, "stone").y, -depth, tolerance);
        near(simulation.summary().energy.unwrap().error, 0.0, 100.0 * tolerance);
    }
}

#[test]
fn drag_slows_a_light_body_steadily_at_a_long_step() {
    let text = "world.step = '1/60'
        body = [{ name = 'seed', mass = 0.001, velocity = [10, 0] }]
        force = [{ type = 'drag', quadratic = 0.1 }]";
    let (mut simulation, mut speed) = (run(text, 0.0), 10.0);
    for frame in 1..=60 {
        simulation.advance_to(f64::from(frame) / 60.0).unwrap();
        let now = velocity(&simulation.frame(), "seed").x;
        assert!(0.0 < now && now < speed);
        speed = now;
    }
    near(speed, 10.0 / 1001.0, 1e-4);
}

#[test]
fn stiff_drags_together_give_the_exact_terminal_velocity() {
    let text = "world.gravity = [0, -10]
        body = [{ name = 'dust', mass = 1e-9 }]
        force = [{ type = 'drag', quadratic = 0.004 }, { type = 'drag', quadratic = 0.006 }]";
    for world in ["step = 0.1", "integrator = 'euler'; step = 0.1", "integrator = 'auto'"] {
        let mut simulation = run(&with(text, world), 100.0);
        near(velocity(&simulation.frame(), "dust").y, -1e-3, 1e-12);
        near(position(&simulation.frame(), "dust").y, -0.1, 1e-4);
        assert!(simulation.summary().steps < 20_000, "{:?}", simulation.summary());
    }
}

const HELIX: &str = "world.dimensions = 3
    body = [{ name = 'ion', mass = 4, velocity = [1, 0, 0.5], vars = { charge = 2 } }]
    force = [{ force = 'self.charge * cross(vel, [0, 0, 3])' }]";

#[test]
fn a_charge_spirals_in_a_magnetic_field() {
    let want = [30_f64.sin() / 1.5, (30_f64.cos() - 1.0) / 1.5, 10.0];
    close(position(&at(HELIX, 20.0), "ion"), want, 1e-12);
    close(position(&at(&with(HELIX, "step = 0.001"), 20.0), "ion"), want, 1e-4);
}

#[test]
fn verlet_is_second_order_with_velocity_dependent_forces_and_rates() {
    let crosswinds = "body = [{ name = 'ion', velocity = [3, 1], rates = { m = '-0.1*m*len(vel)' } }]
        force = [{ type = 'drag', quadratic = 0.3, flow = '[0, sin(t)]' }, { type = 'drag', quadratic = 0.2, linear = 0.1 }]";
    for text in [HELIX, crosswinds] {
        let exact = position(&at(text, 2.0), "ion");
        let miss = |step: f64| position(&at(&with(text, &format!("step = {step}")), 2.0), "ion").distance(exact);
        near(miss(0.01) / miss(0.005), 4.0, 0.3);
    }
}

const OSCILLATOR: &str = "body = [{ name = 'block', mass = 2, position = [1, 0] }]
    force = [{ potential = '8*x^2/2' }, { name = 'air', type = 'drag', linear = 0.4 }]";

#[test]
fn the_ledger_follows_a_damped_oscillator() {
    let w = (4.0 - 0.01_f64).sqrt();
    let x = (-1.0_f64).exp() * ((10.0 * w).cos() + 0.1 / w * (10.0 * w).sin());
    let v = -(-1.0_f64).exp() * 4.0 / w * (10.0 * w).sin();
    for (world, tolerance) in [(ADAPTIVE, 1e-12), (VERLET, 1e-4)] {
        let text = with(OSCILLATOR, world);
        near(position(&at(&text, 10.0), "block").x, x, tolerance);
        let energy = energy(&text, 10.0);
        assert_eq!((energy.start, energy.work.len()), (4.0, 1));
        near(energy.kinetic, v * v, tolerance);
        near(work(&energy, "air"), v * v + 4.0 * x * x - 4.0, tolerance);
        near(energy.error, 0.0, tolerance);
    }
}

#[test]
fn the_ledger_owns_up_to_a_coarse_step() {
    assert!(energy(&with(OSCILLATOR, "integrator = 'euler'; step = 0.2"), 1.0).error.abs() > 1e-3);
}

#[test]
fn a_rocket_follows_tsiolkovsky_and_its_exhaust_is_accounted_for() {
    let text = "world.gravity = [0, -1]
        body = [{ name = 'rocket', mass = 100, rates = { m = -2 } }]
        force = [{ force = [600, 0] }]";
    for (world, tolerance) in [(ADAPTIVE, 1e-11), ("step = 0.01", 1e-6)] {
        let mut simulation = run(&with(text, world), 20.0);
        near(velocity(&simulation.frame(), "rocket").x, 300.0 * (100.0 / 60.0_f64).ln(), 10.0 * tolerance);
        near(simulation.frame().body("rocket").unwrap().mass(), 60.0, 1e-10);
        let energy = simulation.summary().energy.unwrap();
        near(energy.error / work(&energy, "rates"), 0.0, tolerance);
    }
}

#[test]
fn a_damped_spring_joins_two_bodies() {
    let text = "body = [{ name = 'a' }, { name = 'b', position = [1.5, 0], mass = 3 }]
        link = [{ type = 'spring', between = ['a', 'b'], length = 1, stiffness = 12, damping = 0.3 }]";
    let w = (16.0 - 0.04_f64).sqrt();
    let stretch = 0.5 * (-0.4_f64).exp() * ((2.0 * w).cos() + 0.2 / w * (2.0 * w).sin());
    for (world, tolerance) in [("integrator = 'auto'", 1e-5), (VERLET, 1e-5)] {
        let mut simulation = run(&with(text, world), 2.0);
        let [a, b] = ["a", "b"].map(|name| position(&simulation.frame(), name).x);
        near(b - a, 1.0 + stretch, tolerance);
        near(a + 3.0 * b, 4.5, 1e-12);
        let energy = simulation.summary().energy.unwrap();
        assert!(work(&energy, "links") < -0.5);
        near(energy.error, 0.0, 10.0 * tolerance);
    }
}

#[test]
fn a_spring_breaks_at_the_moment_that_it_is_overloaded() {
    let text = "body = [{ name = 'bob', position = [1, 0], velocity = [2, 0] }]
        link = [{ type = 'spring', between = [[0, 0], 'bob'], stiffness = 1, breaks_at = 1 }]";
    for (world, tolerance) in [("integrator = 'auto'", 1e-12), (VERLET, 1e-5)] {
        let mut simulation = run(&with(text, world), 3.0);
        near(velocity(&simulation.frame(), "bob").x, 3_f64.sqrt(), tolerance);
        near(work(&simulation.summary().energy.unwrap(), "links"), -0.5, tolerance);
    }
}

#[test]
fn a_force_that_names_a_removed_body_is_off() {
    let text = "body = [{ name = 'moth' }, { name = 'lamp', position = [100, 0] }]
        force = [{ on = 'moth', acceleration = 'unit(lamp.pos - pos)' }]
        rule = [{ on = 'lamp', at = 2, remove = true }]";
    close(velocity(&at(text, 5.0), "moth"), [2.0, 0.0], 1e-12);
}

#[test]
fn a_crowd_of_free_bodies_moves_as_each_would_alone() {
    let crowd = |count: usize, world: &str| {
        let bodies =
            format!("body = [{{ name = 'p', count = {count}, position = '[sin(i), cos(2*i)]', fixed = 'i == 3' }}]");
        with(&format!("{bodies}\nforce = [{{ potential = 'x^4 + y^2' }}, {{ force = '[t, 0] - 0.1*vel' }}]"), world)
    };
    for world in ["step = 0.01; gravity = [0, -1]", "step = 0.01; integrator = 'euler'"] {
        let (mut many, few) = (run(&crowd(5000, world), 0.5), at(&crowd(300, world), 0.5));
        for (got, want) in many.frame().bodies().zip(few.bodies()) {
            close(got.position().into(), want.position(), 1e-13);
        }
        let energy = many.summary().energy.unwrap();
        near(energy.error / energy.start, 0.0, if world.contains("euler") { 2e-2 } else { 1e-4 });
    }
}

#[test]
fn each_bodys_own_drag_has_its_own_entry() {
    let own: String =
        (0..4).map(|k| format!("[[force]]\nname = 'own{k}'\ntype = 'drag'\non = 'p[{k}]'\nlinear = {k}\n")).collect();
    let text = format!(
        "body = [{{ name = 'p', count = 4, velocity = [2, 0] }}]\n{own}[[force]]\nname = 'air'\ntype = 'drag'\nlinear = 1"
    );
    let energy = energy(&with(&text, VERLET), 20.0);
    (0..4).for_each(|k| near(work(&energy, &format!("own{k}")), -2.0 * f64::from(k) / f64::from(k + 1), 1e-4));
    near(work(&energy, "air"), -2.0 * 25.0 / 12.0, 1e-4);
}
