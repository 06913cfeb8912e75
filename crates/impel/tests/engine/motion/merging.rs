//! Bodies that become one.

use super::*;

fn merging(bodies: &str) -> String {
    format!("world.collisions = 'merge'\nworld.dimensions = 3\nbody = [{bodies}]\n")
}

#[test]
fn a_merge_keeps_mass_momentum_centre_and_volume() {
    let text = merging(
        "{ name = 'small', position = [-2, 0, 0], velocity = [2, 0, 0], radius = 1 },
        { name = 'big', position = [1, 2, 0], velocity = [0, -1, 0], mass = 3, radius = 1 }",
    );
    let mut simulation = run(&text, 2.0);
    let frame = simulation.frame();
    let [body] = frame.bodies().collect::<Vec<_>>()[..] else { panic!("one body") };
    assert_eq!((body.name(), body.mass(), frame.body("small").unwrap().id()), ("big".into(), 4.0, body.id()));
    close(body.position().into(), [1.25, 0.0], 1e-9);
    close(body.velocity().into(), [0.5, -0.75], 1e-9);
    near(body.radius(), 2_f64.cbrt(), 1e-12);
    near(work(&simulation.summary().energy.unwrap(), "merges"), -1.875, 1e-9);
}

#[test]
fn bodies_too_fast_to_be_seen_overlapping_merge() {
    let text =
        merging("{ name = 'a', radius = 0.1 }, { position = [-5.25, 0, 0], velocity = [100, 0, 0], radius = 0.1 }");
    for world in ["integrator = 'auto'", "step = 0.1"] {
        close(position(&at(&with(&text, world), 0.1), "a"), [2.375, 0.0], 1e-9);
    }
}

#[test]
fn many_merge_at_once_and_tracers_merge_too() {
    let ring =
        "count = 24, mass = 0.01, radius = 0.01, position = '2*[cos(i*pi/12), sin(i*pi/12), 0]', velocity = '-pos/2'";
    let frame = at(&merging(&format!("{{ name = 'a', radius = 1 }}, {{ {ring} }}")), 2.0);
    assert_eq!(frame.bodies().len(), 1);
    near(frame.body("a").unwrap().mass(), 1.24, 1e-12);
    close(velocity(&frame, "a"), [0.0], 1e-9);

    let tracers =
        "{ name = 'a', mass = 0, radius = 1 }, { mass = 0, radius = 1, position = [3, 0, 0], velocity = [-1, 0, 0] }";
    close(velocity(&at(&merging(tracers), 2.0), "a"), [-0.5], 1e-12);
}

#[test]
fn a_spring_passes_to_the_survivor() {
    let bodies = "{ name = 'bob', position = [5, 0, 0], radius = 1 }, { name = 'big', position = [5, 1, 0], mass = 3, radius = 1 }";
    let text = merging(bodies) + "link = [{ type = 'spring', between = [[5, -9, 0], 'bob'], stiffness = 4 }]";
    close(position(&at(&text, 2.0), "big"), [5.0, 0.75 * 2_f64.cos()], 1e-5);
}

#[test]
fn a_disc_accretes_and_keeps_its_mass_momentum_and_ledger() {
    let text = "world.collisions = 'merge'
        force = [{ type = 'gravitation', G = 1 }]
        [[body]]
        count = 60
        position = 'polar(8*sqrt(random(0, 1)), random(0, 2*pi))'
        velocity = '0.1*[-y, x]'
        mass = 'random(0.5, 1.5)'
        radius = '0.2*sqrt(m)'";
    let [mut first, mut last] = [0.0, 10.0].map(|t| run(text, t));
    let mass = |frame: Frame| frame.bodies().map(|body| body.mass()).sum::<f64>();
    near(mass(last.frame()), mass(first.frame()), 1e-10);
    let [first, last] = [first.summary(), last.summary()];
    assert!(first.bodies > 45 && last.bodies < 30, "{} then {}", first.bodies, last.bodies);
    first.momentum.iter().zip(&last.momentum).for_each(|(&first, &last)| near(last, first, 1e-10));
    near(last.energy.unwrap().error, 0.0, 1e-8);
}
