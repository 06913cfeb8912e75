//! No step passes over a force or a condition, however narrow or brief.

use std::f64::consts::PI;

use impel::internal::{Stream, uniform};

use super::*;

/// Each stepper, with the error allowed to it.
const STEPPERS: [(&str, f64); 2] = [("integrator = 'auto'", 1e-8), (VERLET, 1e-3)];

#[test]
fn a_hill_turns_a_slow_body_back() {
    let hills = [
        "10*exp(-x^2)",
        "10/cosh(x)^2",
        "10*cosh(x)^-2",
        "10*max(0, 1 - abs(x))",
        "10*max(0, 1 - x^2)^4",
        "10/(1 + exp(-50*x))",
        "1/(0.01 + x^8)",
    ];
    for (hill, (world, tolerance)) in hills.into_iter().flat_map(|hill| STEPPERS.map(|stepper| (hill, stepper))) {
        for far in [22.0, 700.0, 31_000.0] {
            let text = format!(
                "body = [{{ name = 'p', position = [-{far:?}, 0], velocity = [1, 0] }}]\nforce = [{{ potential = '{hill}' }}]"
            );
            let found = velocity(&at(&with(&text, world), 2.0 * far + 5.0), "p").x;
            assert!((found + 1.0).abs() < tolerance, "{hill} from {far}, {world}: {found}");
        }
    }
}

#[test]
fn a_hill_turns_back_each_of_a_crowd() {
    let text = "body = [{ name = 'p', count = 1500, position = ['-200 - i/100', 'i'], velocity = [1, 0] }]
        force = [{ potential = '10*exp(-x^2)' }]";
    for body in at(text, 500.0).bodies() {
        near(body.velocity()[0], -1.0, 0.02);
    }
}

#[test]
fn two_particles_rebound_from_afar() {
    for law in ["100*max(0, 1 - r)^2", "if(r < 1, 100*(1 - r)^2, 0)", "10*exp(-r)/r", "100*exp(-4*(r - 3)^2)", "r^-12"]
    {
        for (world, tolerance) in STEPPERS {
            let text = format!(
                "body = [{{ name = 'p', count = 2, position = ['900*(2*i - 1)', 0], velocity = ['1 - 2*i', 0] }}]
                force = [{{ type = 'pair', potential = '{law}' }}]"
            );
            let found = velocity(&at(&with(&text, world), 1900.0), "p[0]").x;
            assert!((found + 1.0).abs() < tolerance, "{law}, {world}: {found}");
        }
    }
}

#[test]
fn soft_particles_in_a_box_keep_their_energy() {
    let text = "body = [{ count = 6, position = ['3 + 6*mod(i, 3)', '4 + 8*floor(i/3)'], velocity = 'random([-1, -1], [1, 1])' }]
        surface = [{ type = 'walls', min = [0, 0], max = [20, 20] }]
        force = [{ type = 'pair', potential = '100*exp(-4*r^2)' }]";
    let energy = energy(text, 200.0);
    near(energy.error / energy.start, 0.0, 1e-9);
}

#[test]
fn a_pulse_gives_its_whole_impulse_whenever_it_comes() {
    let pulses = [
        ("max(0, 1 - abs(t - T))", 1.0),
        ("exp(-(t - T)^2)", PI.sqrt()),
        ("1e3*exp(-(1e3*(t - T))^2)", PI.sqrt()),
        ("if(abs(t - T) < 0.01, 50, 0)", 1.0),
    ];
    for ((pulse, area), (world, tolerance)) in
        pulses.into_iter().flat_map(|pulse| STEPPERS.map(|stepper| (pulse, stepper)))
    {
        for (when, place) in [(30.0, 0), (3600.0, 0), (30.0, 1000)] {
            let text = format!(
                "params.T = {when:?}\nbody = [{{ name = 'p', position = [{place}, 0] }}]\nforce = [{{ force = '[{pulse}, 0]' }}]"
            );
            let found = velocity(&at(&with(&text, world), when + 10.0), "p").x;
            assert!((found - area).abs() < tolerance * area, "{pulse} at {when}, {world}: {found}");
        }
    }
}

#[test]
fn a_patch_of_drag_takes_its_share_of_the_speed() {
    // dv/dx = −b(x)/m
    let text = "body = [{ name = 'p', position = [-500, 0], velocity = [3, 0] }]\nforce = [{ type = 'drag', linear = 'exp(-x^2)' }]";
    for (world, tolerance) in STEPPERS {
        near(velocity(&at(&with(text, world), 400.0), "p").x, 3.0 - PI.sqrt(), tolerance);
    }
}

#[test]
fn a_brief_rate_is_taken_in_full() {
    let text = "body = [{ name = 'p', rates = { m = 'exp(-(10*(t - 300))^2)' } }]";
    for (world, tolerance) in STEPPERS {
        near(at(&with(text, world), 400.0).body("p").unwrap().mass(), 1.0 + 0.1 * PI.sqrt(), tolerance);
    }
}

#[test]
fn a_paddle_on_a_brief_path_strikes_alike_at_any_time() {
    for (when, (world, tolerance)) in
        [1.0, 10.0, 500.0].into_iter().flat_map(|when| STEPPERS.map(|stepper| (when, stepper)))
    {
        let text = format!(
            "body = [{{ name = 'p', radius = 0.1 }}, {{ radius = 0.1, path = '[-1 + exp(-((t - {when})/0.2)^2), 0]' }}]"
        );
        let speed = 16.0 * 1.25_f64.ln().sqrt();
        near(velocity(&at(&with(&text, world), when + 5.0), "p").x, speed, tolerance * speed);
    }
}

#[test]
fn a_fast_body_is_deflected_by_a_faint_star() {
    // A hyperbola turns through 2·atan(GM/bv²).
    let text = "body = [{ fixed = true }, { name = 'p', position = [-1e5, 1], velocity = [10, 0] }]\nforce = [{ type = 'gravitation', G = 1 }]";
    for (world, _) in STEPPERS {
        let velocity = velocity(&at(&with(text, world), 2e4), "p");
        near(velocity.y.atan2(velocity.x), -2.0 * 0.01_f64.atan(), 1e-5);
    }
}

#[test]
fn a_narrow_condition_is_noticed() {
    let conditions = [
        ("exp(-x^2) > 0.5", 2_f64.ln().sqrt()),
        ("abs(x) < 1e-3", 1e-3),
        ("1/(1 + (100*x)^2) > 0.5", 0.01),
        ("max(0, 1 - abs(x))*cos(x) > 0", 1.0),
    ];
    for (condition, half_width) in conditions {
        for world in [ADAPTIVE, VERLET, "step = 70"] {
            let text = format!(
                "body = [{{ position = [-5000, 0], velocity = [1, 0] }}]\nrule = [{{ name = 'seen', when = '{condition}' }}]"
            );
            let events = run(&with(&text, world), 1e4).summary().events;
            assert_eq!(events.len(), 1, "{condition}, {world}");
            near(events[0].t, 5000.0 - half_width, 1e-8);
        }
    }
}

#[test]
fn a_condition_that_sits_on_its_edge_costs_no_accuracy() {
    let orbit = "body = [{ name = 'p', position = [1, 0], velocity = [0, 1] }]\n[[force]]\npotential = '-1/len(pos)'";
    for watcher in [
        "[[rule]]\nname = 'perihelion'\nwhen = 'dot(pos, vel) > 0'",
        "[[rule]]\nname = 'out'\nwhen = 'len(pos) > 1'",
        "[[force]]\nforce = '-max(0, dot(pos, vel))*pos'",
        "[[force]]\nforce = '-(len(pos) - 1)*pos'\nwhere = 'len(pos) > 1'",
    ] {
        let mut simulation = run(&format!("{orbit}\n{watcher}"), 100.0);
        close(position(&simulation.frame(), "p"), [100_f64.cos(), 100_f64.sin()], 1e-11);
        assert!(simulation.summary().steps < 1500, "{watcher}: {}", simulation.summary().steps);
    }
}

#[test]
fn a_closure_that_declares_its_scales_is_not_passed_over() {
    for (world, tolerance) in STEPPERS {
        let mut simulation = run(&with("body = [{ name = 'p', position = [-900, 0], velocity = [1, 0] }]", world), 0.0);
        simulation
            .add_force("hill", |body| [20.0 * body.position()[0] * (-body.position()[0].powi(2)).exp(), 0.0, 0.0])
            .unwrap();
        assert!(simulation.declare_force_scales("hil", 1.0, 1.0).unwrap_err().to_string().contains("`hill`"));
        assert!(simulation.declare_force_scales("hill", 0.0, 1.0).is_err());
        simulation.declare_force_scales("hill", 1.0, f64::INFINITY).unwrap();
        simulation.advance_to(2000.0).unwrap();
        near(velocity(&simulation.frame(), "p").x, -1.0, tolerance);
    }
}

type Slope = fn(f64) -> f64;

/// The formula of a bump in u, and its slope.
const BUMPS: [(&str, Slope); 5] = [
    ("exp(-u^2)", |u| -2.0 * u * (-u * u).exp()),
    ("1/cosh(u)^2", |u| -2.0 * u.tanh() / u.cosh().powi(2)),
    ("max(0, 1 - u^2)^3", |u| -6.0 * u * (1.0 - u * u).max(0.0).powi(2)),
    ("(1 + tanh(u))/2", |u| 0.5 / u.cosh().powi(2)),
    ("exp(-u^2)*cos(3*u)", |u| (-u * u).exp() * (-2.0 * u * (3.0 * u).cos() - 3.0 * (3.0 * u).sin())),
];

/// The place and the velocity after this long, in units of the bump's width and the first speed, by Runge and Kutta's method.
fn brute_force(slope: Slope, height: f64, start: f64, time: f64) -> [f64; 2] {
    const STEPS: usize = 60_000;
    let (h, rate) = (time / STEPS as f64, |[u, v]: [f64; 2]| [v, -height * slope(u)]);
    let along = |state: [f64; 2], rate: [f64; 2], time: f64| [state[0] + time * rate[0], state[1] + time * rate[1]];
    (0..STEPS).fold([start, 1.0], |state, _| {
        let first = rate(state);
        let second = rate(along(state, first, 0.5 * h));
        let third = rate(along(state, second, 0.5 * h));
        let fourth = rate(along(state, third, h));
        [(first, 1.0), (second, 2.0), (third, 2.0), (fourth, 1.0)]
            .into_iter()
            .fold(state, |sum, (rate, weight)| along(sum, rate, weight * h / 6.0))
    })
}

#[test]
fn random_potentials_keep_energy_and_match_a_fine_step() {
    /// From this many widths on, every bump is flat to round-off.
    const FLAT: f64 = 20.0;
    for seed in 0..60 {
        let between = |draw: u32, low: f64, high: f64| low + (high - low) * uniform(seed, Stream::Other, 0, draw);
        let power = |draw: u32, low: f64, high: f64| 10_f64.powf(between(draw, low, high));
        let (width, speed, mass, far) =
            (power(0, -9.0, 9.0), power(1, -6.0, 6.0), power(2, -20.0, 20.0), power(3, 1.5, 5.0));
        // In units of m·v². One near ½ would leave the body balanced on the top.
        let height = [between(4, -2.0, 0.35), between(4, 0.7, 10.0)][seed as usize % 2];
        let (centre, (bump, slope)) = (width * between(5, -100.0, 100.0), BUMPS[seed as usize % BUMPS.len()]);
        let text = format!(
            "body = [{{ name = 'p', mass = {mass:e}, position = [{:e}, 0], velocity = [{speed:e}, 0] }}]
            force = [{{ let = {{ u = '(x - ({centre:e}))/{width:e}' }}, potential = '{:e}*{bump}' }}]",
            centre - far * width,
            height * mass * speed * speed
        );
        let [place, pace] = brute_force(slope, height, -FLAT, 2.0 * FLAT);
        for (world, tolerance) in [("integrator = 'auto'", 1e-7), (VERLET, 1e-2)] {
            let mut simulation = run(&with(&text, world), (far + FLAT) * width / speed);
            let (frame, energy) = (simulation.frame(), simulation.summary().energy.unwrap());
            let misses = [
                (position(&frame, "p").x - centre) / width - place,
                velocity(&frame, "p").x / speed - pace,
                10.0 * energy.error / energy.start,
            ];
            assert!(misses.iter().all(|miss| miss.abs() < tolerance), "{misses:?}, {world}:\n{text}");
        }
    }
}

#[test]
fn a_quotient_of_two_zeros_is_no_pole() {
    for well in ["-sin(x)/x", "(cos(x) - 1)/x^2", "x/(exp(x) - 1) + x/2"] {
        for (world, _) in STEPPERS {
            let mut simulation = run(
                &with(&format!("body = [{{ position = [1, 0] }}]\nforce = [{{ potential = '{well}' }}]"), world),
                50.0,
            );
            let summary = simulation.summary();
            assert!(
                summary.energy.as_ref().unwrap().error.abs() < 1e-5 && summary.steps < 100_000,
                "{well}, {world}: {summary:?}"
            );
        }
    }
}

#[test]
fn a_narrow_core_is_felt_within_a_wide_trap() {
    let text =
        "body = [{ name = 'p', position = [5, 0] }]\nforce = [{ potential = 'x^2/2 + exp(-1e5*abs(x))/abs(x)' }]";
    near(position(&at(text, PI), "p").x, 5.0, 1e-6);
}

#[test]
fn one_body_of_a_crowd_meets_its_hill_wherever_a_rule_puts_it() {
    let text =
        "body = [{ name = 'p', velocity = [1, 0] }, { count = 1500, position = [0, '50 + i'], velocity = [1, 0] }]
        force = [{ potential = '10*exp(-x^2 - (y + 40)^2)' }]
        rule = [{ on = 'p', at = 5000, set = { x = -20, y = -40 } }]";
    near(velocity(&at(text, 6000.0), "p").x, -1.0, 0.05);
}

#[test]
fn a_brief_path_shakes_a_spring_as_the_same_force_does() {
    for shake in ["0.1*exp(-(t - 20)^2)", "0.1*exp(-((t - 2)/0.1)^2)", "0.1*tanh((t - 5)/0.1) + 0.1"] {
        let bob = "{ name = 'b', position = [1, 0] }";
        let typed = at(&format!("body = [{bob}]\nforce = [{{ force = '[100*({shake} + 1 - x), 0]' }}]"), 21.0);
        for pull in [
            "link = [{ type = 'spring', between = ['p', 'b'], stiffness = 100 }]",
            "force = [{ force = '[100*(p.x + 1 - x), 0]' }]",
        ] {
            let mut driven = run(&format!("body = [{{ name = 'p', path = '[{shake}, 0]' }}, {bob}]\n{pull}"), 21.0);
            near(position(&driven.frame(), "b").x, position(&typed, "b").x, 1e-10);
            assert!(driven.summary().steps < 5000, "{shake}: {:?}", driven.summary());
        }
    }
}

#[test]
fn a_crowd_is_slowed_by_a_region_that_it_crosses() {
    let text = "body = [{ name = 'p', count = 1100, position = [-10, 'i'], velocity = [1, 0] }]
        force = [{ type = 'drag', linear = 0.5, where = '0 < x < 1' }]";
    near(velocity(&at(text, 20.0), "p[7]").x, 0.5, 0.03);
}

#[test]
fn a_crowd_meets_a_hill_that_is_put_in_its_way() {
    let crowd = "{ name = 'p', count = 1500, position = '[0, i/n]', velocity = [1, 0] }";
    for (place, mover) in [
        ("mouse.x", "input = [{ t = 0, mouse = [-100, 0] }, { t = 50, mouse = [51, 0] }]"),
        ("h.x", "rule = [{ on = 'h', when = 't > 50', set = { x = 51 } }]"),
    ] {
        let text = format!(
            "body = [{crowd}, {{ name = 'h', position = [-100, 0] }}]\n{mover}
            force = [{{ on = 'p', potential = '10*exp(-((x - {place})/0.1)^2)' }}]"
        );
        near(velocity(&at(&text, 55.0), "p[0]").x, -1.0, 0.02);
    }
}
