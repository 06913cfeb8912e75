//! A few bodies keep their accuracy in any company, and nothing jumps at the 1025th body.

use std::f64::consts::PI;

use super::*;

const COMET: &str = r#"
force = [{ type = "gravitation", G = 1, on = ["sun", "comet"] }, { on = "dust", acceleration = "-wind*pos" }]
params.wind = 0
body = [
    { name = "sun", fixed = true },
    { name = "comet", position = [1.9, 0], velocity = [0, "sqrt(0.1/1.9)"] },
    { name = "star", count = 2000, position = ["100 + i", 100], fixed = true },
    { name = "dust", count = DUST, position = ["100 + i", -100], velocity = [0, -1] },
]"#;

#[test]
fn fixed_and_coasting_bodies_leave_an_orbit_to_the_adaptive_stepper() {
    let coasting = COMET.replace(r#", { on = "dust", acceleration = "-wind*pos" }"#, "");
    for dust in ["1", "2000"] {
        let mut simulation = run(&coasting.replace("DUST", dust), 4.0 * PI);
        close(position(&simulation.frame(), "comet"), [1.9, 0.0], 1e-10);
        assert_eq!(simulation.summary().integrator, "adaptive");
    }
}

#[test]
fn a_small_group_keeps_the_fine_step_beside_a_large_one() {
    let miss = |dust: &str| {
        let text = with(&COMET.replace("DUST", dust).replace("wind = 0", "wind = 0.01"), VERLET);
        position(&at(&text, 2.0 * PI), "comet").distance(DVec3::new(1.9, 0.0, 0.0))
    };
    assert!(miss("1") < 1e-3 && miss("4000") < 1e-3, "{} alone, {} in company", miss("1"), miss("4000"));
}

#[test]
fn the_step_of_a_group_coarsens_gradually_with_its_size() {
    let steps = |count: usize| {
        let text = format!(
            "force = [{{ acceleration = '-pos' }}]\nbody = [{{ count = {count}, position = [1, 0], velocity = [0, 1] }}]"
        );
        run(&with(&text, VERLET), 1.0).summary().steps as f64
    };
    near(steps(1025) / steps(1024), 1.0, 0.5);
    assert!(steps(4000) < 0.15 * steps(1024));
}
