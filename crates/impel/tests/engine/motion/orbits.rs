//! Published orbits, the real solar system, and close encounters.

use std::f64::consts::TAU;

use impel::{Loader, Overrides};
use serde_json::{Value, json};

use super::*;

pub fn published(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("data/orbits.json")).unwrap()[name].take()
}

pub fn point_masses(orbit: &Value) -> String {
    let body = |k: usize| {
        let [mass, position, velocity] = ["masses", "start_positions", "start_velocities"].map(|key| &orbit[key][k]);
        format!("{{ name = 'b{k}', mass = {mass}, position = {position}, velocity = {velocity} }},")
    };
    let bodies: String = (0..orbit["masses"].as_array().unwrap().len()).map(body).collect();
    format!("world.dimensions = 3\nforce = [{{ type = 'gravitation', G = 1 }}]\nbody = [{bodies}]")
}

#[test]
fn published_orbits_end_where_they_should() {
    for name in
        ["figure_eight", "pythagorean_t10", "kepler_e09", "benchmarks_game", "three_body_3_3_700", "butterfly_I"]
    {
        let orbit = published(name);
        let frame = at(&point_masses(&orbit), orbit["t"].as_f64().unwrap());
        for (body, want) in frame.bodies().zip(orbit["end_positions"].as_array().unwrap()) {
            close(body.position().into(), [0, 1, 2].map(|axis| want[axis].as_f64().unwrap()), 1e-9);
        }
    }
}

#[test]
fn euler_gives_the_benchmarks_games_energies() {
    let mut simulation =
        run(&with(&point_masses(&published("benchmarks_game")), "integrator = 'euler'; step = 0.01"), 10.0);
    let summary = simulation.summary();
    let energy = summary.energy.unwrap();
    assert_eq!(summary.steps, 1000);
    near(energy.start, -0.169_075_164, 1e-9);
    near(energy.kinetic + energy.potential, -0.169_087_605, 1e-9);
}

#[test]
fn an_eccentric_orbit_keeps_its_energy_for_a_thousand_periods() {
    let energy = energy(&point_masses(&published("kepler_e09")), 1000.0 * TAU);
    near(energy.error / energy.start, 0.0, 1e-12);
}

#[test]
fn orbiters_and_a_tracer_circle_a_fixed_mass() {
    let text = "force = [{ type = 'gravitation', G = 1, sources = 'sun' }]
        body = [
            { name = 'sun', mass = 3, fixed = true },
            { name = 'orbiter', count = 3, mass = '2*i', position = ['i + 1', 0], velocity = '[0, sqrt(3/x)]' },
        ]";
    let mut simulation = run(text, 7.0);
    let frame = simulation.frame();
    assert_eq!(position(&frame, "sun"), DVec3::ZERO);
    for (orbiter, r) in frame.group("orbiter").zip([1.0_f64, 2.0, 3.0]) {
        let angle = 7.0 * (3.0 / r.powi(3)).sqrt();
        close(orbiter.position().into(), [r * angle.cos(), r * angle.sin()], 1e-12);
    }
    assert!(simulation.summary().energy.unwrap().work.is_empty());
}

#[test]
fn burraus_lightest_body_is_thrown_out() {
    let frame = at(&point_masses(&published("pythagorean_t10")), 70.0);
    let thrown = position(&frame, "b0");
    near(thrown.y.atan2(thrown.x).to_degrees(), 71.1, 1.0);
    near(thrown.length(), 21.4, 1.0);
    assert!(position(&frame, "b1").distance(position(&frame, "b2")) < 1.2);
}

#[test]
fn a_very_close_pass_keeps_its_energy_even_far_from_the_origin() {
    let speed = (0.0001 / 1.9999_f64).sqrt() / 2.0;
    for (centre, tolerance) in [(0.0, 1e-10), (1000.0, 1e-4)] {
        let text = point_masses(&json!({
            "masses": [0.5, 0.5],
            "start_positions": [[centre - 0.99995, 0.0, 0.0], [centre + 0.99995, 0.0, 0.0]],
            "start_velocities": [[0.0, -speed, 0.0], [0.0, speed, 0.0]],
        }));
        let summary = run(&text, TAU).summary();
        assert!(summary.steps < 2000 && summary.integrator == "adaptive", "{summary:?}");
        near(summary.energy.unwrap().error, 0.0, tolerance);
    }
}

#[test]
fn a_close_pass_late_in_a_run_is_as_exact_as_an_early_one() {
    let text = "force = [{ type = 'gravitation', G = 1, where = 't > 1e5' }]
        body = [{ fixed = true }, { name = 'comet', position = [1.9999, 0] }]
        rule = [{ on = 'comet', at = 1e5, set = { vy = 'sqrt(0.0001/1.9999)' } }]";
    let frame = at(text, 1e5 + TAU);
    near(0.5 * velocity(&frame, "comet").length_squared() - 1.0 / position(&frame, "comet").length(), -0.5, 1e-9);
}

#[test]
fn two_points_that_fall_into_each_other_say_so() {
    for centre in [0.0, 5.0, 1e6] {
        let text = format!(
            "body = [{{ name = 'p', count = 2, position = ['{centre} + 2*i - 1', 0] }}]
            force = [{{ type = 'gravitation', G = 1 }}]"
        );
        for world in ["integrator = 'auto'", VERLET] {
            let error = failure(&with(&text, world), 10.0);
            let RunError::Collision { t, body, other, .. } = &error else { panic!("{error}") };
            assert_eq!([body, other], ["p[0]", "p[1]"]);
            near(*t, TAU / 8_f64.sqrt(), 1e-4);
            assert!(error.to_string().contains("radius") && error.to_string().contains("softening"));
        }
    }
}

struct Ephemeris;

impl Loader for Ephemeris {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let [start, end] = [include_str!("data/solar-system/2000.csv"), include_str!("data/solar-system/2010.csv")];
        Ok(if path == "2000.csv" { start } else { end }.into())
    }
}

#[test]
fn with_relativity_every_planet_ends_within_five_kilometres_of_jpl() {
    let start = |year: u32| {
        let text = format!(
            "world.dimensions = 3
            params.c = 299792458
            body = [{{ file = '{year}.csv' }}]
            [[force]]
            type = 'gravitation'
            [[force]]
            where = 'i > 0'
            let = {{ d = 'pos - sun.pos', u = 'vel - sun.vel', GM = '6.6743e-11 * sun.m' }}
            acceleration = 'GM/(c^2 * len(d)^3) * ((4*GM/len(d) - len(u)^2)*d + 4*dot(d, u)*u)'"
        );
        Simulation::new(&Scene::load("solar.toml", text.as_bytes(), &Ephemeris, &Overrides::new()).unwrap()).unwrap()
    };
    let mut simulation = start(2000);
    simulation.advance_to(3652.5 * 86400.0).unwrap();
    for (got, want) in simulation.frame().bodies().zip(start(2010).frame().bodies()) {
        close(got.position().into(), want.position(), if got.name() == "moon" { 160e3 } else { 5e3 });
    }
}
