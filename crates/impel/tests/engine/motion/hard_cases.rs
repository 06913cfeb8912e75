//! Forces that flip, blow up or stop being numbers.

use super::*;

#[test]
fn a_force_that_stops_being_a_number_is_named_after_the_samples_before_it() {
    let text = "body = [{ name = 'probe' }]\nforce = [{ name = 'fading', force = '[sqrt(1 - t), 0]' }]";
    for world in [ADAPTIVE, VERLET, "step = 0.01"] {
        let mut simulation = run(&with(text, world), 0.75);
        let error = simulation.advance_to(2.0).unwrap_err();
        let RunError::NotFinite { t, cause, body, .. } = &error else { panic!("{error}") };
        assert!(cause.contains("`fading`") && body == "probe");
        near(*t, 1.0, 0.011);
        near(velocity(&simulation.frame(), "probe").x, 2.0 / 3.0, 1e-3);
        assert_eq!(simulation.advance(1.0), Err(error));
    }
}

#[test]
fn a_crowds_fault_names_its_body() {
    let text = "body = [{ name = 'p', count = 5000 }]\nforce = [{ name = 'f', force = '[if(i == 4321, sqrt(0.05 - t), 0), 0]' }]";
    for world in ["step = 0.01", "step = 0.01; integrator = 'euler'"] {
        let error = failure(&with(text, world), 1.0).to_string();
        assert!(error.contains("`f` on `p[4321]`"), "{error}");
    }
}

#[test]
fn nonsense_where_a_force_is_off_or_a_rule_has_stopped_the_run_does_no_harm() {
    let falling = "body = [{ name = 'p', position = [0, 1], velocity = [0, -1] }]";
    let gated = format!("{falling}\nforce = [{{ force = '[sqrt(y), 0]', where = 'y > 0' }}]");
    let stopped =
        format!("{falling}\nforce = [{{ force = '[sqrt(y), 0]' }}]\nrule = [{{ when = 'y < 0', stop = true }}]");
    for (text, tolerance) in [(gated.clone(), 1e-9), (with(&gated, "step = 0.003"), 1e-4), (stopped, 1e-9)] {
        near(velocity(&at(&text, 3.0), "p").x, 2.0 / 3.0, tolerance);
    }
}

#[test]
fn a_force_that_flips_at_rest_never_stalls() {
    let flips = [
        "{ force = '-0.5*unit(vel)' }",
        "{ force = '[-0.5*sign(vx), 0]' }",
        "{ force = [-0.5, 0], where = 'vx > 0' }, { force = [0.5, 0], where = 'vx < 0' }",
    ];
    for (forces, world) in flips.into_iter().flat_map(|forces| [(forces, "integrator = 'auto'"), (forces, VERLET)]) {
        let text = with(&format!("body = [{{ name = 'puck', velocity = [2, 0] }}]\nforce = [{forces}]"), world);
        let mut simulation = run(&text, 30.0);
        assert!(simulation.summary().steps < 100_000, "{forces}: {:?}", simulation.summary());
        near(position(&simulation.frame(), "puck").x, 4.0, 1e-2);
        near(velocity(&simulation.frame(), "puck").x, 0.0, 1e-3);
    }
}

#[test]
fn a_push_too_weak_for_such_a_force_gets_nowhere() {
    let mut simulation = run("body = [{ name = 'puck' }]\nforce = [{ force = '[0.2, 0] - 0.5*unit(vel)' }]", 5.0);
    assert!(simulation.summary().steps < 100_000, "{:?}", simulation.summary());
    near(position(&simulation.frame(), "puck").x, 0.0, 1e-2);
}

#[test]
fn a_body_in_balance_takes_long_steps() {
    let text = "world.gravity = [0, -9.81]
        body = [{ name = 'bob', position = [0, 3] }]
        force = [{ potential = '7*(y - 3)^2/2' }, { force = '-2*vel' }]";
    let mut simulation = run(text, 1000.0);
    assert!(simulation.summary().steps < 5000, "{:?}", simulation.summary());
    near(position(&simulation.frame(), "bob").y, 3.0 - 9.81 / 7.0, 1e-12);
}

#[test]
fn a_force_without_bound_and_a_spent_mass_are_named() {
    let error = failure("body = [{ name = 'p' }]\nforce = [{ name = 'pole', force = '[1/(1 - t)^2, 0]' }]", 2.0);
    assert!(error.to_string().contains("`pole` on `p`"), "{error}");
    let error = failure("body = [{ name = 'p', rates = { m = -1 } }]", 2.0);
    assert!(matches!(error, RunError::MassUsedUp { t, .. } if (t - 1.0).abs() < 1e-12), "{error}");
}

#[test]
fn a_step_too_long_for_the_forces_says_so() {
    let error = failure("world.step = 1\nbody = [{ position = [1, 0] }]\nforce = [{ force = '-100*pos' }]", 1000.0);
    assert!(matches!(error, RunError::Unstable { .. }), "{error}");
}

#[test]
fn the_motion_is_the_same_at_any_scale() {
    for (length, time) in [(1.0, 1.0), (1e-9, 1e-12), (1e11, 1e7)] {
        let text = format!(
            "params = {{ L = {length:e}, T = {time:e} }}
            body = [{{ name = 'p', position = ['L', 0] }}]
            force = [{{ acceleration = '-pos/T^2', where = 'x > 0' }}]"
        );
        for (world, tolerance) in [(ADAPTIVE, 1e-12), (VERLET, 1e-5)] {
            let x = position(&at(&with(&text, world), 3.0 * time), "p").x / length;
            near(x, std::f64::consts::FRAC_PI_2 - 3.0, tolerance);
        }
    }
}

#[test]
fn an_empty_scene_runs() {
    for world in [ADAPTIVE, VERLET] {
        assert_eq!(run(&with("", world), 10.0).summary().bodies, 0);
    }
}

#[test]
fn the_clocks_rounding_late_in_a_run_does_not_shorten_the_step() {
    let text = "body = [{ name = 'p' }]\nforce = [{ force = '[1e4*cos(100*t), 0]', where = 't > 1e6' }]";
    let summary = run(text, 1e6 + 1.0).summary();
    assert!(summary.steps < 2000 && summary.integrator == "adaptive", "{summary:?}");
}

#[test]
fn a_force_rounded_to_single_precision_does_not_stall() {
    let mut simulation = run("body = [{ name = 'p', position = [1, 0] }]", 0.0);
    simulation.add_force("spring", |body| body.position().map(|x| f64::from(-x as f32))).unwrap();
    simulation.advance(10.0).unwrap();
    assert!(simulation.summary().steps < 20_000, "{:?}", simulation.summary());
    near(position(&simulation.frame(), "p").x, 10_f64.cos(), 1e-4);
}

#[test]
fn a_float_that_bobs_ever_faster_across_an_edge_comes_to_rest() {
    let text = "world.gravity = [0, -10]
        body = [{ name = 'cork', position = [0, 1] }]
        force = [{ force = [0, 20], where = 'y < 0' }, { type = 'drag', linear = 10 }]";
    for world in ["integrator = 'auto'", "step = 0.001"] {
        let mut simulation = run(&with(text, world), 6.0);
        assert!(simulation.summary().steps < 300_000, "{:?}", simulation.summary());
        near(position(&simulation.frame(), "cork").y, 0.0, 1e-3);
    }
}

#[test]
fn a_switch_that_no_bound_can_decide_does_not_stall() {
    let text = "body = [{ name = 'p', position = [0, 1], velocity = [1, 1] }]\nforce = [{ potential = 'if(y < abs(y), 1, 2)' }]";
    let mut simulation = run(&with(text, VERLET), 3.0);
    close(position(&simulation.frame(), "p"), [3.0, 4.0], 1e-12);
    assert!(simulation.summary().steps < 20_000, "{:?}", simulation.summary());
}

#[test]
fn a_var_that_slides_along_its_own_switch_does_not_stall() {
    let text = "body = [{ name = 'p', velocity = [0, 0.5], rates = { m = 'if(m < 2 + y, 3, -2)' } }]";
    let mut simulation = run(text, 3.0);
    near(simulation.frame().body("p").unwrap().mass(), 3.5, 0.02);
    assert!(simulation.summary().steps < 200_000, "{:?}", simulation.summary());
}

#[test]
fn a_potential_whose_quotient_cancels_keeps_its_energy() {
    for potential in ["(cos(x) - 1)/x^2", "(1 - exp(-x^2))/(-x^2)"] {
        for (x, vx) in [(-1.0, 0.5), (-0.01, 0.0)] {
            let text = format!(
                "body = [{{ position = [{x}, 0], velocity = [{vx}, 0] }}]\nforce = [{{ potential = '{potential}' }}]"
            );
            let energy = energy(&text, 50.0);
            assert!(energy.error.abs() < 1e-5 * energy.turnover, "{potential} from {x}: {energy:?}");
        }
    }
}
