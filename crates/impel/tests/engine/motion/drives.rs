//! Paths, keys, animated params and the mouse's hold.

use impel::internal::Inspect;

use super::*;

#[test]
fn a_path_gives_position_velocity_and_acceleration() {
    let frame = at("body = [{ name = 'p', path = 'polar(2, 3*t)' }]", 1.0);
    let (sin, cos) = 3_f64.sin_cos();
    close(position(&frame, "p"), [2.0 * cos, 2.0 * sin], 1e-14);
    close(velocity(&frame, "p"), [-6.0 * sin, 6.0 * cos], 1e-14);
    close(frame.accelerations()[0], [-18.0 * cos, -18.0 * sin], 1e-13);
}

#[test]
fn keys_ease_as_they_say_and_hold_still_outside() {
    let keyed = |ease: &str, t: f64| {
        let keys = "[{ t = 1, position = [0, 0] }, { t = 2, position = [1, 0] }, { t = 3, position = [2, 0] }]";
        let frame = at(&format!("body = [{{ name = 'p', ease = '{ease}', keys = {keys} }}]"), t);
        (position(&frame, "p").x, velocity(&frame, "p").x)
    };
    assert_eq!([keyed("smooth", 1.25), keyed("smooth", 2.0)], [(0.15625, 1.125), (1.0, 0.0)]);
    assert_eq!(
        [keyed("linear", 1.0), keyed("linear", 2.5), keyed("linear", 3.0)],
        [(0.0, 1.0), (1.5, 1.0), (2.0, 0.0)]
    );
    assert_eq!(
        [keyed("spline", 0.5), keyed("spline", 2.0), keyed("spline", 9.0)],
        [(0.0, 0.0), (1.0, 1.0), (2.0, 0.0)]
    );
}

#[test]
fn a_keyed_bodys_spin_is_the_rate_of_its_turning() {
    let text = "world.dimensions = 3
        body = [{ name = 'p', size = [1, 1, 1], keys = [
            { t = 0, position = [0, 0, 0], angle = [1, 0, 0] }, { t = 1, position = [0, 0, 0], angle = [0, 2, 1] },
        ] }]";
    let turn = |t| glam::DQuat::from_array(at(text, t).body("p").unwrap().orientation());
    let spin = (turn(0.400_01) * turn(0.399_99).inverse()).to_scaled_axis() / 2e-5;
    close(spin, at(text, 0.4).body("p").unwrap().spin(), 1e-5);
}

#[test]
fn a_shaken_spring_resonates_and_the_drive_pays() {
    let text = "body = [{ name = 'hand', path = '[sin(t), 0]' }, { name = 'bob', position = [50, 0] }]
        link = [{ type = 'spring', between = ['hand', 'bob'], stiffness = 1 }]";
    for (world, tolerance) in [("integrator = 'auto'", 1e-11), (VERLET, 1e-4)] {
        let mut simulation = run(&with(text, world), 10.0);
        near(position(&simulation.frame(), "bob").x, 50.0 + 0.5 * (10_f64.sin() - 10.0 * 10_f64.cos()), tolerance);
        let energy = simulation.summary().energy.unwrap();
        near(work(&energy, "drives"), energy.kinetic + energy.potential, 10.0 * tolerance);
    }
}

#[test]
fn an_animated_param_moves_what_follows_it() {
    let text = "params.g = { keys = [{ t = 0, value = 0 }, { t = 2, value = 2 }], ease = 'linear' }
        params.twice = '2*g'
        world.gravity = [0, '-twice']
        body = [{ name = 'p' }]";
    for (world, tolerance) in [(ADAPTIVE, 1e-9), (VERLET, 1e-3)] {
        let mut simulation = run(&with(text, world), 3.0);
        near(velocity(&simulation.frame(), "p").y, -8.0, tolerance);
        let energy = simulation.summary().energy.unwrap();
        near(work(&energy, "drives"), -8.0 / 3.0, tolerance);
        near(energy.error, 0.0, tolerance);
    }
    assert!(run(text, 1.0).set_param("g", &[0.0]).unwrap_err().to_string().contains("`keys`"));
}

#[test]
fn a_grabbed_body_goes_to_the_mouse_and_keeps_its_velocity_when_let_go() {
    let text = "body = [{ name = 'ball', mass = 3 }]
        input = [{ t = 1, mouse = [2, 0], grab = 'ball' }, { t = 2, mouse = [2, 1] }, { t = 2.02, grab = false }]";
    close(position(&at(text, 2.0), "ball"), [2.0, 0.0], 1e-9);
    let mut simulation = run(text, 5.0);
    close(velocity(&simulation.frame(), "ball"), [0.0, 50.0 * (-1_f64).exp()], 1e-9);
    let energy = simulation.summary().energy.unwrap();
    near(work(&energy, "drives"), energy.kinetic, 1e-8);
    close(position(&at(&with(text, "step = '1/60'"), 2.0), "ball"), [2.0, 0.0], 1e-4);
}

#[test]
fn a_grab_is_as_stiff_as_its_input_says_whatever_the_view() {
    let text = |speed: f64, lag: &str| {
        format!(
            "view.speed = {speed:?}\nbody = [{{ name = 'ball' }}]\ninput = [{{ t = 0, mouse = [1, 0], grab = 'ball'{lag} }}]"
        )
    };
    // Critically damped: x = 1 − (1 + t/τ)·exp(−t/τ).
    let after_one_lag = [1.0 - 2.0 * (-1_f64).exp(), 0.0];
    for speed in [1.0, 60.0] {
        close(position(&at(&text(speed, ""), 0.02), "ball"), after_one_lag, 1e-12);
        close(position(&at(&text(speed, ", grab_lag = '2 min'"), 120.0), "ball"), after_one_lag, 1e-12);
    }
    let mut live = run("view.speed = 60\nbody = [{ name = 'ball' }]", 0.0);
    live.set_mouse([1.0, 0.0, 0.0]).and_then(|()| live.grab(Some("ball"))).and_then(|()| live.advance(1.2)).unwrap();
    close(position(&live.frame(), "ball"), after_one_lag, 1e-12);
    let replay = at(&format!("body = [{{ name = 'ball' }}]\n{}", live.recorded_inputs()), 1.2);
    assert_eq!(position(&replay, "ball"), position(&live.frame(), "ball"));
}
