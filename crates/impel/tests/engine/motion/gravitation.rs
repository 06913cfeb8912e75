//! Who pulls whom, the ledger's account of it, and the choice of method.

use super::*;

const G: &str = "type = 'gravitation', G = 1";

/// A fixed sun of mass 4, and two planets of masses 1 and 2 that are 3, 4 and 5 apart from it and each other.
fn triangle(keys: &str, sun_is_fixed: bool) -> String {
    format!(
        "body = [
            {{ name = 'sun', mass = 4, fixed = {sun_is_fixed} }},
            {{ name = 'planet', count = 2, mass = '1 + i', position = '[3 - 3*i, 4*i]', velocity = '[-y, x]/3' }},
        ]
        force = [{{ {G}, {keys} }}]"
    )
}

fn cluster(count: usize, keys: &str) -> String {
    format!(
        "world.dimensions = 3
        body = [{{ count = {count}, mass = 'random(0, 2)/n', position = 'normal([0, 0, 0], 1)' }}]
        force = [{{ {G}, softening = 0.2, {keys} }}]"
    )
}

#[test]
fn each_pair_that_acts_has_its_potential_energy_once() {
    let (from_sun, between_planets) = (-4.0 / 3.0 - 2.0, -0.4);
    for method in ["direct", "multipole"] {
        for (keys, want) in [
            ("on = ['planet', 'sun']", from_sun + between_planets),
            ("sources = 'sun'", from_sun),
            ("on = 'planet', sources = 'sun'", from_sun),
            ("on = 'planet'", between_planets),
            ("on = 'planet', sources = ['sun', 'planet']", from_sun + between_planets),
        ] {
            let text = triangle(&format!("method = '{method}', {keys}"), true);
            near(energy(&text, 0.0).potential, want, 1e-6);
            let later = energy(&text, 1.0);
            assert!(later.work.is_empty(), "{keys}: {later:?}");
            near(later.error, 0.0, 1e-5);
        }
    }
}

#[test]
fn a_moving_source_that_is_not_pulled_back_does_work() {
    for keys in ["sources = 'sun'", "on = 'planet', sources = ['sun', 'planet']"] {
        let energy = energy(&triangle(keys, false), 2.0);
        assert_eq!(energy.potential, 0.0);
        near(work(&energy, "force1"), energy.kinetic - energy.start, 1e-10);
    }
}

#[test]
fn auto_takes_the_multipole_method_only_for_many_bodies_in_real_time() {
    let moved = |count, world: &str, method: &str| {
        let frame = at(&with(&cluster(count, &format!("method = '{method}'")), world), 0.01);
        frame.bodies().map(|body| body.velocity()).collect::<Vec<_>>()
    };
    for (count, world, taken, left) in [
        (2000, "step = 0.01", "direct", "multipole"),
        (4000, "step = 0.01", "multipole", "direct"),
        (4000, "step = 0.01; quality = 'exact'", "direct", "multipole"),
    ] {
        let auto = moved(count, world, "auto");
        assert!(auto == moved(count, world, taken) && auto != moved(count, world, left), "{count}, {world}");
    }
}

#[test]
fn a_collapsing_cluster_keeps_its_energy_and_momentum() {
    for (count, world) in [(300, "integrator = 'auto'"), (3000, "step = 0.025")] {
        let summary = run(&with(&cluster(count, "method = 'multipole'"), world), 2.0).summary();
        let energy = summary.energy.as_ref().unwrap();
        assert!(summary.steps < 2000 && energy.kinetic > 0.1 * energy.start.abs(), "{summary:?}");
        near(energy.error / energy.start, 0.0, 1e-4);
        close(DVec3::from_slice(&summary.momentum), [0.0; 3], 1e-14);
    }
}
