//! `[[force]]`.

use super::*;

#[test]
fn forces_are_summed_on_the_bodies_that_they_name() {
    let mut run = run(&[
        FALL,
        "body = [{ name = 'a', mass = 2 }, { name = 'b', count = 2, mass = 4, position = [3, 0] }]",
        "force = [{ force = [4, 0] }, { on = ['a', 'b[1]'], acceleration = [0, 1] }, { on = 'b', potential = '2*x^2' }]",
    ]);
    run.is("a.acc", [2, -9]).is("b[0].acc", [-2, -10]).is("b[1].acc", [-2, -9]);
}

#[test]
fn a_force_without_a_name_is_numbered_in_the_ledger() {
    let mut run = run(&["body = [{ mass = 2 }]", "force = [{ name = 'lift', force = [0, 4] }, { force = [2, 0] }]"]);
    run.at(1.0);
    assert!((run.work("lift") - 4.0).abs() < 1e-12 && (run.work("force2") - 1.0).abs() < 1e-12);
}

#[test]
fn drag_adds_its_two_terms_on_the_speed_through_the_fluid() {
    let drag = "force = [{ type = 'drag', linear = 2, quadratic = 0.4, flow = [1, 1] }]";
    run(&["body = [{ name = 'p', mass = 2, velocity = [4, 5] }]", drag]).is("p.acc", [-6, -8]);
}

#[test]
fn gravitation_has_newtons_constant_a_softening_and_sources() {
    let bodies = "body = [{ name = 'a', mass = 1e12 }, { name = 'b', mass = 2e12, position = [4, 0] }, { name = 'c', position = [0, 1e9] }]";
    let pulls = |keys: &str| run(&[bodies, &format!("force = [{{ type = 'gravitation'{keys} }}]")]);
    pulls("").is("[a.acc.x, b.acc.x]", [133.486 / 16.0, -66.743 / 16.0]);
    pulls(", G = 1e-12, softening = 3").is("a.acc.x", [2.0 * 4.0 / 125.0]);
    pulls(", G = 1e-12, sources = 'a'").is("[a.acc.x, b.acc.x]", [0.0, -1.0 / 16.0]);
    pulls(", G = 1e-12, on = ['a', 'c']").is("[a.acc.x, b.acc.x]", [0, 0]);
}

#[test]
fn the_multipole_method_has_the_accuracy_that_is_asked_for() {
    let pulls = |keys: &str| {
        let cloud = "body = [{ count = 3000, position = 'normal([0, 0, 0], 1)' }]";
        let force = format!("force = [{{ type = 'gravitation', G = 1, softening = 0.01, {keys} }}]");
        let frame = run(&["world = { dimensions = 3, integrator = 'euler', step = 1e-9 }", cloud, &force])
            .at(1e-9)
            .simulation
            .frame();
        frame.bodies().map(|body| glam::DVec3::from(body.velocity())).collect::<Vec<_>>()
    };
    let exact = pulls("method = 'direct'");
    for (keys, accuracy) in [("method = 'multipole'", 1e-3), ("method = 'multipole', accuracy = 1e-5", 1e-5)] {
        let mut errors: Vec<f64> =
            pulls(keys).iter().zip(&exact).map(|(got, want)| got.distance(*want) / want.length()).collect();
        errors.sort_by(f64::total_cmp);
        let (median, most) = (errors[1500], errors[2940]);
        assert!(0.0 < median && median <= accuracy && most <= 15.0 * accuracy, "{keys}: {median:e}, {most:e}");
    }
}

#[test]
fn a_pair_counts_once_with_the_earlier_body_as_self() {
    let bodies =
        "body = [{ name = 'a', vars = { q = 3 } }, { name = 'b', mass = 2, position = [2, 0], vars = { q = 1 } }]";
    let pair = |keys: &str| run(&[bodies, &format!("force = [{{ type = 'pair', {keys} }}]")]);
    pair("force = '(10*self.q + other.q)*r'").is("[a.acc.x, b.acc.x]", [-62, 31]);
    pair("potential = 'self.q*r^2'").is("[a.acc.x, b.acc.x]", [12, -6]);
    pair("force = 1, cutoff = 1.5").is("[a.acc.x, b.acc.x]", [0, 0]);
}
