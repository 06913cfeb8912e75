//! Balls fall between walls, or boxes on terrain, in Rapier at its default settings, with sleeping off.

use impel_bench_peers::{job, number, table, timed};
use serde_json::{Value, json};

/// The same scene in the dimensions of either crate. `$bodies` are builders, and `$more` is further scenery.
macro_rules! simulate {
    ($job:ident, $dimensions:literal, $bodies:expr, $shape:expr, $more:expr) => {{
        let (mut world, friction) = (PhysicsWorld::new(), number(&$job["friction"]) as f32);
        let mut scenery: Vec<ColliderBuilder> = $more;
        if let Some(wall) = $job["wall"].as_f64() {
            let slab = |centre: Vector, axis: usize| {
                let mut half = Vector::splat(wall as f32 + 200.0);
                half[axis] = 1.0;
                ColliderBuilder::new(SharedShape::new(Cuboid::new(half))).translation(centre)
            };
            scenery.push(slab(-Vector::Y, 1));
            for axis in (0..$dimensions).filter(|&axis| axis != 1) {
                scenery.extend([-1.0, 1.0].map(|side| slab(Vector::AXES[axis] * side * (wall as f32 + 1.0), axis)));
            }
        }
        for collider in scenery {
            world.insert_collider(collider.friction(friction), None);
        }
        let insert = |body: RigidBodyBuilder| world.insert(body.can_sleep(false), $shape.friction(friction)).0;
        let handles: Vec<_> = $bodies.map(insert).collect();
        let (seconds, ()) = timed(|| (0..number(&$job["frames"]) as usize).for_each(|_| world.step()));
        let ends: Vec<_> = handles.iter().map(|&handle| world.bodies[handle].translation().to_array()).collect();
        json!({ "seconds": seconds, "positions": ends })
    }};
}

fn flat(job: &Value) -> Value {
    use rapier2d::prelude::*;
    let place = |[x, y]: [f64; 2]| RigidBodyBuilder::dynamic().translation(Vector::new(x as f32, y as f32));
    simulate!(job, 2, table(&job["bodies"]).into_iter().map(place), ColliderBuilder::ball(0.5), Vec::new())
}

fn solid(job: &Value) -> Value {
    use rapier3d::prelude::*;
    let place = |body: [f64; 6]| {
        let [x, y, z, spin @ ..] = body.map(|value| value as f32);
        RigidBodyBuilder::dynamic().translation(Vector::new(x, y, z)).angvel(Vector::from_array(spin))
    };
    // A row of heights for each z, a unit apart, centred on the origin.
    let terrain = job["heights"].as_array().map(|rows| {
        let heights = Array2::from_fn(rows.len(), rows.len(), |z, x| number(&rows[z][x]) as f32);
        let side = rows.len() as f32 - 1.0;
        ColliderBuilder::heightfield_with_flags(
            heights,
            Vector::new(side, 1.0, side),
            HeightFieldFlags::FIX_INTERNAL_EDGES,
        )
    });
    let shape = if terrain.is_some() { ColliderBuilder::cuboid(0.5, 0.5, 0.5) } else { ColliderBuilder::ball(0.5) };
    simulate!(job, 3, table(&job["bodies"]).into_iter().map(place), shape.clone(), terrain.into_iter().collect())
}

fn main() {
    let job = job();
    println!("{}", if number(&job["dimensions"]) == 2.0 { flat(&job) } else { solid(&job) });
}
