//! Plays a minute of `chain` once, and prints the longest that seeking back within it then takes, in seconds.

use std::time::Instant;

use impel::{Scene, Timeline};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut timeline = Timeline::new(&Scene::example("chain")?, 64 << 20)?;
    timeline.seek(60.0)?;
    let mut longest = 0.0_f64;
    for k in (0..200).rev() {
        let start = Instant::now();
        timeline.seek(0.2999 * f64::from(k))?;
        timeline.frame();
        longest = longest.max(start.elapsed().as_secs_f64());
    }
    println!("{longest}");
    Ok(())
}
