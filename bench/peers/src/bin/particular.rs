//! The direct sum in f64, by the faster of `particular`'s methods on one thread.

use impel_bench_peers::{job, number, table, timed};
use particular::math::DVec3;
use particular::prelude::*;
use serde_json::json;

fn main() {
    let job = job();
    let softening = number(&job["softening"]);
    let bodies = table(&job["bodies"]).into_iter().map(|[x, y, z, mass]| PointMass::new(DVec3::new(x, y, z), mass));
    let bodies = &bodies.collect::<Vec<_>>()[..];
    let methods: [&dyn Fn() -> Vec<DVec3>; 2] =
        [&|| sequential::BruteForceSoftenedSIMD::<4, _> { softening }.compute(bodies), &|| {
            sequential::BruteForcePairsSoftened { softening }.compute(bodies)
        }];
    let runs = (0..number(&job["repeats"]) as usize).flat_map(|_| methods.map(timed));
    let (seconds, accelerations) = runs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("at least one run");
    let accelerations: Vec<_> = accelerations.iter().map(|a| [a.x, a.y, a.z]).collect();
    println!("{}", json!({ "seconds": seconds, "accelerations": accelerations }));
}
