//! Plays a scene file at 60 frames a second on one thread, and prints the seconds that each `advance` takes.

use std::time::Instant;

use impel::{Scene, Simulation};

const FRAME: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args_os().nth(1).ok_or("name a scene file")?;
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let scene = Scene::parse(&std::fs::read_to_string(file)?)?;
    let mut simulation = Simulation::without_ledger(&scene)?;
    let mut times = Vec::new();
    while simulation.time() + FRAME / 2.0 < scene.duration() && !simulation.has_stopped() {
        let start = Instant::now();
        simulation.advance(FRAME)?;
        times.push(start.elapsed().as_secs_f64());
    }
    println!("{times:?}");
    Ok(())
}
