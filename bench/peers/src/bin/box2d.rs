//! Discs fall between two walls, in Box2D on one thread, with sleeping off.

use boxdd_sys::ffi::*;
use impel_bench_peers::{job, number, table, timed};
use serde_json::json;

const SUBSTEPS: i32 = 8;

/// The stiffest contacts that so many substeps allow. At the default of 30 the pile sinks four times as far.
const HERTZ: f32 = 60.0;

fn vector(x: f64, y: f64) -> b2Vec2 {
    b2Vec2 { x: x as f32, y: y as f32 }
}

fn main() {
    let job = job();
    let (wall, frames) = (number(&job["wall"]), number(&job["frames"]) as usize);
    // SAFETY: one thread makes one world, every definition starts from Box2D's default, and no id outlives the world.
    let (seconds, ends) = unsafe {
        let world = b2CreateWorld(&b2WorldDef {
            gravity: vector(0.0, -9.81),
            enableSleep: false,
            contactHertz: HERTZ,
            ..b2DefaultWorldDef()
        });
        let mut shape = b2DefaultShapeDef();
        shape.material.friction = number(&job["friction"]) as f32;
        let ground = b2CreateBody(world, &b2DefaultBodyDef());
        for (centre, half) in [(vector(0.0, -1.0), vector(wall + 2.0, 1.0))]
            .into_iter()
            .chain([-1.0, 1.0].map(|side| (vector(side * (wall + 1.0), 100.0), vector(1.0, 100.0))))
        {
            b2CreatePolygonShape(ground, &shape, &b2MakeOffsetBox(half.x, half.y, centre, b2Rot { c: 1.0, s: 0.0 }));
        }
        let disc = |[x, y]: [f64; 2]| {
            let definition =
                b2BodyDef { type_: b2BodyType_b2_dynamicBody, position: vector(x, y), ..b2DefaultBodyDef() };
            let body = b2CreateBody(world, &definition);
            b2CreateCircleShape(body, &shape, &b2Circle { center: vector(0.0, 0.0), radius: 0.5 });
            body
        };
        let discs: Vec<_> = table(&job["bodies"]).into_iter().map(disc).collect();
        let (seconds, ()) = timed(|| (0..frames).for_each(|_| b2World_Step(world, 1.0 / 60.0, SUBSTEPS)));
        let ends: Vec<_> = discs.iter().map(|&disc| b2Body_GetPosition(disc)).map(|end| [end.x, end.y]).collect();
        (seconds, ends)
    };
    println!("{}", json!({ "seconds": seconds, "positions": ends }));
}
