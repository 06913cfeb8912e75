//! Pair forces, against closed forms, conservation laws and a plain sum.

use impel::internal::Inspect;
use impel::internal::glam::DVec3;
use impel::{Scene, Simulation};

/// From a scene in which "; " stands for a new line.
fn start(text: &str) -> Simulation {
    Simulation::new(&Scene::parse(&text.replace("; ", "\n")).unwrap_or_else(|error| panic!("{error}"))).unwrap()
}

fn run(text: &str, t: f64) -> Simulation {
    let mut simulation = start(text);
    simulation.advance_to(t).unwrap_or_else(|error| panic!("{error}"));
    simulation
}

fn position(simulation: &mut Simulation, body: &str) -> DVec3 {
    simulation.frame().body(body).unwrap().position().into()
}

/// Two bodies that start 101 apart and close at speed 1, with a cutoff of 1.
fn head_on(world: &str, law: &str) -> String {
    format!(
        "[world]; {world}; [[body]]; name = 'a'; position = [-50.5, 0]; velocity = [0.5, 0]
         [[body]]; position = [50.5, 0]; velocity = [-0.5, 0]; [[force]]; type = 'pair'; cutoff = 1; {law}"
    )
}

/// A crowd in no order, of which some are tracers and some are not named by the force.
const CROWD: &str = "[world]; dimensions = 3; step = 0.01
    [[body]]; name = 'aside'; count = 5; position = 'random([0, 0, 0], 9)'
    [[body]]; name = 'p'; count = 1600; position = 'random([0, 0, 0], 9)'; velocity = 'normal([0, 0, 0], 1)'
    mass = 'mod(i, 4)'; vars = { q = 'random(-1, 1)' }
    [[force]]; type = 'pair'; on = 'p'; force = '(self.q + 2*other.q)/(1 + r^2)'";

#[test]
fn opposite_charges_circle() {
    for law in ["force = 'self.q*other.q/r^2'", "potential = 'self.q*other.q/r'"] {
        let ions = "[[body]]; name = 'ion'; count = 2; position = ['2*i - 1', 0]; velocity = '[0, x]'";
        let mut simulation = run(&format!("{ions}; vars = {{ q = '2*x' }}; [[force]]; type = 'pair'; {law}"), 10.0);
        assert!(
            position(&mut simulation, "ion[1]").distance(DVec3::new(10f64.cos(), 10f64.sin(), 0.0)) < 1e-11,
            "{law}"
        );
    }
}

/// A push of 1 turns each body round in a time of 1, so at t = 103 it has been moving away for 2.
#[test]
fn the_cutoff_is_crossed_exactly_after_a_long_flight() {
    for law in ["force = 1", "potential = '7 - r'"] {
        let mut simulation = run(&head_on("", law), 100.5);
        let energy = simulation.summary().energy.unwrap();
        assert!(energy.kinetic < 1e-20 && energy.error.abs() < 1e-12, "{law}: {energy:?}");
        simulation.advance_to(103.0).unwrap();
        assert!((position(&mut simulation, "a").x + 1.5).abs() < 1e-11, "{law}");
    }
    let x = position(&mut run(&head_on("integrator = 'verlet'", "force = 1"), 103.0), "a").x;
    assert!((x + 1.5).abs() < 0.05, "{x}");
}

#[test]
fn a_formula_need_not_be_a_number_beyond_the_cutoff() {
    let mut simulation = run(&head_on("", "potential = '4*(1 - r)^2.5'"), 110.0);
    assert!((simulation.frame().body("a").unwrap().velocity()[0] + 0.5).abs() < 1e-9);
    assert_eq!(simulation.summary().integrator, "adaptive");
}

#[test]
fn a_small_gas_keeps_its_energy_through_many_crossings() {
    let gas = "[[body]]; count = 6; position = '1.2*[mod(i, 3), floor(i/3)]'; velocity = 'normal([0, 0], 0.6)'
        [[force]]; type = 'pair'; potential = '4*(r^-12 - r^-6)'; cutoff = 1.8";
    let energy = run(gas, 20.0).summary().energy.unwrap();
    assert!(energy.work.is_empty() && energy.error.abs() < 1e-11, "{energy:?}");
}

#[test]
fn bodies_in_one_place_feel_no_finite_push_and_are_named_if_it_is_infinite() {
    let twins = "[[body]]; name = 'twin'; count = 2; [[force]]; type = 'pair'; force = ";
    assert_eq!(position(&mut run(&format!("{twins}'1 - r'"), 1.0), "twin[0]"), DVec3::ZERO);
    let scene = Scene::parse(&format!("{twins}'1/r^2'").replace("; ", "\n")).unwrap();
    let error = Simulation::new(&scene).and_then(|mut simulation| simulation.advance_to(1.0)).unwrap_err();
    assert!(error.to_string().contains("twin["), "{error}");
}

#[test]
fn a_crowd_feels_the_plain_sum_over_its_pairs() {
    for (key, cutoff) in [("", f64::INFINITY), ("cutoff = 1.5", 1.5)] {
        let frame = run(&format!("{CROWD}; {key}"), 0.03).frame();
        let bodies: Vec<_> = frame.bodies().map(|b| (DVec3::from(b.position()), b.mass(), b.var("q"))).collect();
        let mut expected = vec![DVec3::ZERO; bodies.len()];
        let members = || bodies.iter().enumerate().skip(5).filter(|(_, body)| body.1 > 0.0);
        for (a, &(here, m, q)) in members() {
            for (b, &(there, other_m, other_q)) in members().filter(|&(b, _)| b > a) {
                let r = here.distance(there);
                let push = if r < cutoff { (q.unwrap() + 2.0 * other_q.unwrap()) / (1.0 + r * r) } else { 0.0 };
                expected[a] += push / m * (here - there) / r;
                expected[b] -= push / other_m * (here - there) / r;
            }
        }
        assert!(
            frame.accelerations().iter().zip(expected).all(|(found, truth)| found.distance(truth) < 1e-12),
            "{key}"
        );
    }
}

#[test]
fn neither_threads_nor_the_age_of_the_neighbour_list_change_a_bit() {
    let scene = format!("{CROWD}; cutoff = 1.5");
    let digest = |threads, renew: bool| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut simulation = start(&scene);
            for step in 1..=20 {
                simulation.advance_to(0.01 * f64::from(step)).unwrap();
                if renew {
                    // A copy starts with no list.
                    simulation = simulation.clone();
                }
            }
            simulation.frame().digest()
        })
    };
    assert_eq!([digest(3, false), digest(1, true)], [digest(1, false); 2]);
}

#[test]
fn a_row_of_many_threads_shares_feels_just_its_neighbours() {
    // Two neighbours push each other with the earlier one's q. Every seventh body is a tracer, and the last one sets off
    // toward the rest from well beyond their list.
    let row =
        "[world]; step = 0.01; [[body]]; count = 9000; position = ['i', 0]; mass = '1e12*mod(i, 7)'; vars = { q = 'i' }
        [[body]]; position = [9005, 0]; velocity = [-100, 0]; mass = 1e12; vars = { q = 0 }
        [[force]]; type = 'pair'; force = '1e3*self.q'; cutoff = 1.5";
    let frame = run(row, 0.05).frame();
    let push = |earlier: usize| if (1..6).contains(&(earlier % 7)) { 1e3 * earlier as f64 } else { 0.0 };
    for (i, (body, acceleration)) in frame.bodies().zip(frame.accelerations().iter()).enumerate().skip(1) {
        let expected = push(i - 1) - if i < 9000 { push(i) } else { 0.0 };
        assert!((acceleration.x * body.mass() - expected).abs() < 1e-6, "{i}: {acceleration}");
    }
}
