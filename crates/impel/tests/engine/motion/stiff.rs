//! Damping that is far faster than the motion. Each of these takes 400,000 explicit steps a second, or many more.

use impel::Summary;

use super::*;

const AUTO: &str = "integrator = 'auto'";
/// Each stepper, with the error and the number of steps that it is allowed for a creep of about one unit.
const STEPPERS: [(&str, f64, u64); 2] = [(AUTO, 1e-10, 400), (VERLET, 1e-5, 20_000)];
const FLOOR: &str = "world.gravity = [0, -10]\nsurface = [{ type = 'plane', normal = [0, 1] }]";

/// x(t) for m·ẍ + c·ẋ + k·x = 0, from x = 1 at rest, once the fast root has died away.
fn creep(m: f64, c: f64, k: f64, t: f64) -> f64 {
    let fast = -(c + (c * c - 4.0 * m * k).sqrt()) / (2.0 * m);
    let slow = k / (m * fast);
    fast / (fast - slow) * (slow * t).exp()
}

/// A spring of length 1 that creeps at the rate 1.
fn damper(between: &str) -> String {
    format!("{{ type = 'spring', between = [{between}], length = 1, stiffness = 100, damping = 100 }}")
}

/// Runs a scene in at most so many steps.
#[track_caller]
fn brisk(text: &str, t: f64, steps: u64) -> (Frame, Summary) {
    let mut simulation = run(text, 0.0);
    for part in 1..=100 {
        simulation.advance_to(t * f64::from(part) / 100.0).unwrap();
        let summary = simulation.summary();
        assert!(summary.steps <= steps, "{text}\n{summary:?}");
    }
    (simulation.frame(), simulation.summary())
}

/// Checks `p.x` on both steppers, and that the ledger closes to the same share of this energy.
#[track_caller]
fn arrives(text: &str, t: f64, x: f64, energy: f64) {
    for (world, tolerance, steps) in STEPPERS {
        let (frame, summary) = brisk(&with(text, world), t, steps);
        near(position(&frame, "p").x, x, tolerance);
        near(summary.energy.unwrap().error / energy, 0.0, 10.0 * tolerance);
    }
}

#[test]
fn a_light_body_creeps_home_whatever_damps_it() {
    let spring = "link = [{ type = 'spring', between = [[0, 0], 'p'], length = 1, stiffness = 100 }]";
    let dampers = [
        format!("link = [{}]", damper("[0, 0], 'p'")),
        format!("{spring}\nforce = [{{ type = 'drag', linear = 100 }}]"),
        format!("{spring}\nforce = [{{ force = '-100*vel' }}]"),
        "force = [{ potential = '50*(x - 1)^2' }, { force = '[-100*vx, 0]' }]".into(),
    ];
    for (damper, mass) in dampers.iter().flat_map(|damper| [1e-3, 1e-6, 1e-9].map(|mass| (damper, mass))) {
        let text = format!("body = [{{ name = 'p', mass = {mass:e}, position = [2, 0] }}]\n{damper}");
        arrives(&text, 3.0, 1.0 + creep(mass, 100.0, 100.0, 3.0), 50.0);
    }
}

#[test]
fn two_light_bodies_creep_together_while_they_fall() {
    let bodies = "world.dimensions = 3
        world.gravity = [-1, 0, 0]
        body = [{ name = 'q', mass = 1e-3 }, { name = 'p', mass = 1e-3, position = ['2/3', '4/3', '4/3'] }]";
    let pair =
        "force = [{ type = 'pair', force = '-100*(r - 1) - 100*dot(self.vel - other.vel, self.pos - other.pos)/r' }]";
    for damper in [format!("link = [{}]", damper("'q', 'p'")), pair.into()] {
        arrives(&format!("{bodies}\n{damper}"), 2.0, (3.0 + creep(5e-4, 100.0, 100.0, 2.0)) / 6.0 - 2.0, 50.0);
    }
}

#[test]
fn a_damper_leaves_the_other_axis_free() {
    let text = "world.gravity = [-1, -1]
        body = [{ name = 'p', mass = 1e-3, velocity = [0, 3] }]
        force = [{ force = '[0, -100*vy]' }]";
    arrives(text, 2.0, -2.0, 5e-3);
}

#[test]
fn a_chain_of_dampers_creeps_link_by_link() {
    let names: Vec<_> = (0..20).map(|k| format!("'b[{k}]'")).collect();
    let ends = [&["[0, 0]".into()], &names[..], &["'p'".into()]].concat();
    let links: Vec<_> = ends.windows(2).map(|ends| damper(&ends.join(", "))).collect();
    let chain = "{ name = 'b', count = 20, mass = 1e-5, position = '[1.05*(i + 1), 0]' }";
    let text = format!(
        "body = [{chain}, {{ name = 'p', mass = 1e-5, position = [22.05, 0] }}]\nlink = [{}]",
        links.join(", ")
    );
    // The normal modes of 21 masses with one end held are sin(nθ), with θ an odd multiple of π/43.
    let mode = |j: i32| {
        let angle = f64::from(2 * j + 1) * std::f64::consts::PI / 43.0;
        let start: f64 = (1..=21).map(f64::from).map(|n| 0.05 * n * (n * angle).sin() * 4.0 / 43.0).sum();
        let stiffness = 400.0 * (0.5 * angle).sin().powi(2);
        start * (21.0 * angle).sin() * creep(1e-5, stiffness, stiffness, 1.0)
    };
    arrives(&text, 1.0, 21.0 + (0..21).map(mode).sum::<f64>(), 2.6);
}

#[test]
fn a_network_of_dampers_shrinks_to_its_own_shape() {
    let side = 5;
    let mut links = Vec::new();
    for (row, column) in (0..side * side).map(|k| (k / side, k % side)) {
        for (down, across) in [(0, 1), (1, 0), (1, 1)].into_iter().filter(|(a, b)| row + a < side && column + b < side)
        {
            let ends = format!("'b[{}]', 'b[{}]'", row * side + column, (row + down) * side + column + across);
            links.push(damper(&ends).replace("length = 1", &format!("length = 'sqrt({})'", down + across)));
        }
    }
    let text = format!(
        "body = [{{ name = 'b', count = 25, mass = 1e-4, position = '1.1*[floor(i/5), i - 5*floor(i/5)]' }}]\nlink = [{}]",
        links.join(", ")
    );
    for (world, tolerance, steps) in STEPPERS {
        let (frame, summary) = brisk(&with(&text, world), 1.0, steps);
        let diagonal = position(&frame, "b[24]").distance(position(&frame, "b[0]"));
        // Inertia delays the creep by a few times m/c.
        near(diagonal, 32_f64.sqrt() * (1.0 + 0.1 * (-1.0_f64).exp()), tolerance + 1e-6);
        near(summary.energy.unwrap().error / 36.0, 0.0, 10.0 * tolerance);
    }
}

#[test]
fn a_light_body_follows_what_drags_it() {
    let cart = "body = [{ name = 'cart', position = [1, 0] }, { name = 'p', mass = 1e-4, position = [1, 0] }]
        force = [{ on = 'cart', force = '-pos' }, { on = 'p', force = '-100*(vel - cart.vel)' }]";
    arrives(cart, 3.0, 3_f64.cos() + 1e-6 * 3_f64.sin(), 0.5);
    let shaken = "body = [{ name = 'p', mass = 1e-4 }]\nforce = [{ force = '[100*cos(t), 0] - 100*vel' }]";
    arrives(shaken, 3.0, 3_f64.sin() - 1e-6 * 3_f64.cos(), 5e-5);
    let towed = format!(
        "body = [{{ name = 'hand', path = '[1 - cos(t), 0]' }}, {{ name = 'p', mass = 1e-9, position = [2, 0] }}]\nlink = [{}]",
        damper("'hand', 'p'")
    );
    arrives(&towed, 3.0, 2.0 - 3_f64.cos() + (-3.0_f64).exp(), 50.0);
}

#[test]
fn two_bodies_that_follow_each_other_gain_no_mass() {
    let text = "world.gravity = [1, 0]
        body = [{ name = 'q', mass = 0.1 }, { name = 'p', mass = 0.1, velocity = [1, 0] }]
        force = [{ on = 'q', force = '-100*(vel - p.vel)' }, { on = 'p', force = '-100*(vel - q.vel)' }]";
    arrives(text, 1.0, 1.0 + 2.5e-4, 0.2);
}

#[test]
fn typed_quadratic_drag_gives_its_terminal_velocity() {
    let text =
        "world.gravity = [10, 0]\nbody = [{ name = 'p', mass = 1e-9 }]\nforce = [{ force = '-0.01*len(vel)*vel' }]";
    arrives(text, 1000.0, 1.0 - 1e-7 * 2_f64.ln(), 1e-8);
}

#[test]
fn a_stiff_rate_follows_its_target() {
    let text = "body = [{ name = 'p', vars = { u = 0 }, rates = { u = '1e6*(cos(t) - self.u)' } }]
        force = [{ force = '[self.u, 0]' }]";
    arrives(text, 1.0, 1.0 - 1_f64.cos() - 1e-6 * 1_f64.sin(), 0.35);
}

#[test]
fn a_stiff_damper_breaks_at_its_load() {
    let link = damper("[0, 0], 'p'").replace(" }", ", breaks_at = 1 }");
    let text = format!(
        "body = [{{ name = 'p', mass = 1e-3, position = [1, 0] }}]\nforce = [{{ force = '[t, 0]' }}]\nlink = [{link}]"
    );
    // The tension lags the force by m·a, with a = exp(−t)/100.
    let breaks = 1.0 + 1e-5 * (-1.0_f64).exp();
    for (world, _, steps) in STEPPERS {
        let (frame, _) = brisk(&with(&text, world), 1.1, steps);
        let speed = 0.01 * (1.0 - (-1.0_f64).exp()) + 500.0 * (1.1 * 1.1 - breaks * breaks);
        near(velocity(&frame, "p").x, speed, 1e-4);
    }
}

#[test]
fn a_light_bob_swings_on_a_stiff_damper_as_on_a_rod() {
    // The quarter period from the level is K(½)·√(L/g).
    let quarter = 1.854_074_677_301_372 / 10_f64.sqrt();
    let bob = "world.gravity = [0, -10]\nbody = [{ name = 'p', mass = 1e-6, position = [1, 0] }]";
    let text = format!("{bob}\nlink = [{}]", damper("[0, 0], 'p'"));
    // The tension stretches it by a tenth of a micrometre meanwhile.
    for (world, integrator, tolerance) in [(AUTO, "adaptive", 3e-7), (VERLET, "verlet", 5e-5)] {
        let (frame, summary) = brisk(&with(&text, world), quarter, 5000);
        close(position(&frame, "p"), [0.0, -1.0], tolerance);
        assert_eq!(summary.integrator, integrator);
    }
}

/// Van der Pol's, whose period is (3 − 2·ln 2)·μ + 7.01432·μ^(−1/3) − O(ln μ/μ).
#[test]
fn a_relaxation_oscillator_keeps_its_period_through_every_jump() {
    let text = "body = [{ name = 'p', position = [2, 0] }]
        force = [{ force = '[1000*(1 - x^2)*vx - x, 0]' }]
        rule = [{ name = 'jump', when = 'x < 0', set = { y = 't' } }]";
    let [first, second] = [1000.0, 2500.0].map(|t| {
        let (frame, summary) = brisk(text, t, 2000);
        assert_eq!(summary.integrator, "adaptive");
        position(&frame, "p").y
    });
    near(second - first, (3.0 - 2.0 * 2_f64.ln()) * 1000.0 + 0.701432, 0.01);
}

#[test]
fn a_stone_stops_in_a_stiff_patch_and_creeps_on() {
    let text = "world.gravity = [-10, 0]
        body = [{ name = 'p', mass = 1e-3, position = [1, 0] }]
        force = [{ force = '-100*vel', where = 'x < 0' }]";
    arrives(text, 3.0, -1e-5 * 20_f64.sqrt() - 1e-4 * (3.0 - 0.2_f64.sqrt() - 1e-5), 1e-2);
}

#[test]
fn a_motion_that_has_died_away_costs_next_to_nothing() {
    for (place, damper) in [("[1.2, 1.6]", damper("[0, 0], 'p'")), ("[1, 0]", damper("[-1, 0], 'p'"))] {
        let text = format!("body = [{{ name = 'p', mass = 1e-3, position = {place} }}]\nlink = [{damper}]");
        let (frame, summary) = brisk(&text, 1e4, 400);
        near(velocity(&frame, "p").length(), 0.0, 1e-10);
        near(work(&summary.energy.unwrap(), "links"), -50.0, 1e-10);
    }
}

#[test]
fn a_damper_that_presses_a_body_on_the_floor_creeps_as_they_allow() {
    let link = damper("[0, -1], 'p'").replace("length = 1", "length = 2");
    let text = format!("{FLOOR}\nbody = [{{ name = 'p', mass = 1e-5, position = [3, 0] }}]\nlink = [{link}]");
    let (frame, summary) = brisk(&text, 3.0, 20_000);
    let distance = 2.0 + (10_f64.sqrt() - 2.0) * (-3.0_f64).exp();
    close(position(&frame, "p"), [(distance * distance - 1.0).sqrt(), 0.0], 1e-5);
    near(summary.energy.unwrap().error / 67.0, 0.0, 1e-4);
}

#[test]
fn a_light_wheel_carries_a_load_through_its_damper() {
    let bodies = "body = [{ name = 'wheel', mass = 1e-3, radius = 0.5, position = [0, 0.5] }, { name = 'p', position = [0, 1.5] }]";
    let (frame, summary) = brisk(&format!("{FLOOR}\n{bodies}\nlink = [{}]", damper("'wheel', 'p'")), 1.0, 40_000);
    near(position(&frame, "p").y, 1.4 + 0.1 * creep(1.0, 100.0, 100.0, 1.0), 1e-6);
    near(summary.energy.unwrap().error, 0.0, 1e-5);
}

#[test]
fn a_light_body_on_a_rod_creeps_round() {
    let (bob, rod) =
        ("body = [{ name = 'p', mass = 1e-6, position = [0, -1] }]", "{ type = 'rod', between = [[0, 0], 'p'] }");
    let link = damper("[2, -1], 'p'").replace("length = 1", "length = 1.5");
    let (frame, summary) = brisk(&format!("{bob}\nlink = [{rod}, {link}]"), 3.0, 20_000);
    near(position(&frame, "p").distance(DVec3::new(2.0, -1.0, 0.0)), 1.5 + 0.5 * (-3.0_f64).exp(), 1e-5);
    near(summary.energy.unwrap().error / 12.5, 0.0, 1e-4);
    // Without inertia the angle grows at 5·cos θ, and so sin θ = tanh 5t.
    let (frame, _) = brisk(&format!("{bob}\nlink = [{rod}]\nforce = [{{ force = '[5, 0] - vel' }}]"), 0.2, 20_000);
    near(position(&frame, "p").x, 1_f64.tanh(), 1e-5);
}

#[test]
fn dampers_off_the_centre_turn_a_light_box_as_they_creep() {
    let corner = |x: f64| format!("[{x}, 0], {{ body = 'p', at = [{x}, 0.5] }}");
    let links = [damper(&corner(-0.5)), damper(&corner(0.5)).replace("damping = 100", "damping = 50")];
    let text = format!(
        "body = [{{ name = 'p', mass = 1e-5, size = [1, 1], position = [0, -2] }}]\nlink = [{}]",
        links.join(", ")
    );
    let (frame, summary) = brisk(&text, 1.0, 20_000);
    let turn = glam::DQuat::from_rotation_z(frame.body("p").unwrap().angle());
    for (x, rate) in [(-0.5, 1.0_f64), (0.5, 2.0)] {
        let corner = position(&frame, "p") + turn * DVec3::new(x, 0.5, 0.0);
        near(corner.distance(DVec3::new(x, 0.0, 0.0)), 1.0 + 0.5 * (-rate).exp(), 1e-5);
    }
    near(summary.energy.unwrap().error / 25.0, 0.0, 1e-4);
}

#[test]
fn a_large_scene_creeps_too() {
    let bodies = "world.quality = 'realtime'\nbody = [{ name = 'p', mass = 1e-4, position = [2, 0] }]";
    let typed = "force = [{ potential = '50*(x - 1)^2' }, { force = '-100*vel' }]";
    for damper in [typed.into(), format!("link = [{}]", damper("[0, 0], 'p'"))] {
        let (frame, _) = brisk(&format!("{bodies}\n{damper}"), 3.0, 5000);
        near(position(&frame, "p").x, 1.0 + (-3.0_f64).exp(), 2e-3);
    }
}

#[test]
fn a_named_step_is_second_order_however_stiff_the_damping() {
    let dampers = [
        format!("link = [{}]", damper("[0, 0], 'p'")),
        "force = [{ potential = '50*(x - 1)^2' }, { force = '-100*vel' }]".into(),
        "force = [{ potential = '50*(x - 1)^2' }, { type = 'drag', linear = 100 }]".into(),
    ];
    for damper in dampers {
        let text = format!("body = [{{ name = 'p', mass = 1e-9, position = [2, 0] }}]\n{damper}");
        let miss =
            |step: f64| position(&at(&with(&text, &format!("step = {step}")), 1.0), "p").x - 1.0 - (-1.0_f64).exp();
        near(miss(0.01), 0.0, 1e-4);
        near(miss(0.01) / miss(0.005), 4.0, 0.3);
    }
}

#[test]
fn a_stiff_run_is_the_same_from_a_clone_and_without_a_ledger() {
    let text = format!(
        "world.gravity = [0, -1]\nbody = [{{ name = 'p', mass = 1e-4, position = [2, 0] }}]\nlink = [{}]\nforce = [{{ force = '-1e-3*vel' }}]",
        damper("[0, 0], 'p'")
    );
    for world in [AUTO, VERLET] {
        let text = with(&text, world);
        let whole = at(&text, 1.0).digest();
        let mut simulation = run(&text, 0.0);
        for t in [1e-6, 1e-5, 3e-5, 1e-4, 1e-3, 0.1, 0.5, 1.0] {
            simulation = simulation.clone();
            simulation.advance_to(t).unwrap();
        }
        assert_eq!(simulation.frame().digest(), whole);
        let mut bare = Simulation::without_ledger(&scene(&text)).unwrap();
        bare.advance_to(1.0).unwrap();
        assert_eq!(position(&bare.frame(), "p"), position(&simulation.frame(), "p"));
    }
}

#[test]
fn a_creep_turns_at_each_kink_of_its_force() {
    let body = "body = [{ name = 'p', mass = 1e-9 }]";
    let pushed = |push: &str| format!("{body}\nforce = [{{ force = '[100*{push}, 0]' }}, {{ force = '-100*vel' }}]");
    // The work of each force is the integral of 100·v².
    arrives(&pushed("min(t, 1)"), 2.0, 1.5 - 1e-11, 133.0);
    arrives(&pushed("max(1, 2*x)"), 1.0, 0.5 * 1_f64.exp(), 210.0);
}

#[test]
fn a_creep_misses_no_pulse_and_follows_a_changing_wind() {
    let body = "body = [{ name = 'p', mass = 1e-9 }]";
    let pulse = "force = [{ force = '[1e4*exp(-(100*(t - 5))^2), 0] - 100*vel' }]";
    for (world, tolerance, steps) in [(AUTO, 1e-10, 2000), (VERLET, 1e-4, 40_000)] {
        let (frame, _) = brisk(&with(&format!("{body}\n{pulse}"), world), 10.0, steps);
        near(position(&frame, "p").x, std::f64::consts::PI.sqrt(), tolerance);
    }
    let wind = "body = [{ name = 'p', mass = 1e-4 }]\nforce = [{ type = 'drag', linear = 100, flow = '[cos(t), 0]' }]";
    arrives(wind, 3.0, 3_f64.sin() - 1e-6 * 3_f64.cos(), 5e-5);
}

#[test]
fn each_body_may_have_a_stiff_force_of_its_own() {
    let forces: Vec<_> = (0..12).map(|k| format!("{{ on = 'b[{k}]', force = '-{}*vel' }}", k + 1)).collect();
    let bodies = "world.gravity = [1, 0]\nworld.step = 0.01\nbody = [{ name = 'b', count = 12, mass = 1e-6 }]";
    let frame = at(&format!("{bodies}\nforce = [{}]", forces.join(", ")), 1.0);
    for k in 0..12 {
        near(velocity(&frame, &format!("b[{k}]")).x * f64::from(k + 1), 1e-6, 1e-15);
    }
}

#[test]
fn a_brisk_exchange_between_two_vars_keeps_their_sum() {
    let text = "world.step = 0.01\nbody = [{ name = 'p', vars = { q = 1, r = 0 }, rates = { q = '-60*self.q', r = '60*self.q' } }]
        force = [{ force = '[self.q + self.r, 0]' }]";
    near(velocity(&at(text, 1.0), "p").x, 1.0, 1e-12);
}
