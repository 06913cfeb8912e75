//! Times a program's inputs and frames among resting crates: `cargo run --release --example inputs [CRATES]`.

use std::time::Instant;

use impel::{RunError, Scene, Simulation};

const FRAME: f64 = 1.0 / 60.0;
const FRAMES: u32 = 30;

fn crates(count: usize) -> String {
    format!(
        r#"
        world.gravity = [0, -9.81]
        surface = [{{ type = "plane", normal = [0, 1], friction = 0.5, restitution = 0 }}]
        body = [
            {{ name = "crate", count = {count}, size = [1, 1], position = ["1.5*floor(i/5)", "0.5 + mod(i, 5)"] }},
            {{ name = "ball", count = 0, radius = 0.2 }},
        ]"#
    )
}

/// Prints how long some work takes on a copy of a simulation, for each of so many times.
fn time(
    name: &str,
    start: &Simulation,
    times: u32,
    mut work: impl FnMut(&mut Simulation, u32) -> Result<(), RunError>,
) -> Result<(), RunError> {
    let mut simulation = start.clone();
    simulation.advance(FRAME)?;
    let clock = Instant::now();
    (0..times).try_for_each(|turn| work(&mut simulation, turn))?;
    println!("{name:<44}{:>10.3} ms", 1e3 * clock.elapsed().as_secs_f64() / f64::from(times));
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count = std::env::args().nth(1).map_or(Ok(900), |count| count.parse::<usize>())?.max(1);
    let mut start = Simulation::new(&Scene::parse(&crates(count))?)?;
    start.advance(1.0)?;
    let names: Vec<String> = start.frame().bodies().map(|body| body.name().to_string()).collect();
    let look = |simulation: &mut Simulation| _ = std::hint::black_box(simulation.frame());

    time("advance", &start, FRAMES, |simulation, _| simulation.advance(FRAME))?;
    time("advance, frame", &start, FRAMES, |simulation, _| simulation.advance(FRAME).map(|()| look(simulation)))?;
    time("3 pushes, advance, frame", &start, FRAMES, |simulation, turn| {
        (0..3).try_for_each(|k| simulation.push(&names[(4 + 35 * turn as usize + 5 * k) % count], [0.2, 0.0, 0.0]))?;
        simulation.advance(FRAME).map(|()| look(simulation))
    })?;
    time("a push on each crate, frame", &start, 1, |simulation, _| {
        names.iter().try_for_each(|name| simulation.push(name, [0.1, 0.0, 0.0])).map(|()| look(simulation))
    })?;
    time("100 spawns, frame", &start, 1, |simulation, _| {
        let spawn = |k| simulation.spawn("ball", [f64::from(k), 9.0, 0.0], [0.0; 3]).map(drop);
        (0..100).try_for_each(spawn).map(|()| look(simulation))
    })?;
    time("100 removals, frame", &start, 1, |simulation, _| {
        names.iter().take(100).try_for_each(|name| simulation.remove(name)).map(|()| look(simulation))
    })?;
    Ok(())
}
