//! Any 2D scene of balls and boxes, in Box2D.

use boxdd_sys::ffi::*;
use impel_bench_peers::rigid::{Body, Engine, FRAME, mix_friction, mix_restitution, play};

fn vector([x, y, _]: [f32; 3]) -> b2Vec2 {
    b2Vec2 { x, y }
}

struct Box2d(b2WorldId);

// SAFETY, of each call: one thread makes one world, which is never destroyed, and every definition starts from Box2D's default.
impl Engine for Box2d {
    type Id = b2BodyId;

    fn new(gravity: [f32; 3], hertz: Option<f32>) -> Self {
        let default = unsafe { b2DefaultWorldDef() };
        let definition = b2WorldDef {
            gravity: vector(gravity),
            contactHertz: hertz.unwrap_or(default.contactHertz),
            enableSleep: false,
            frictionCallback: Some(mix_friction),
            restitutionCallback: Some(mix_restitution),
            ..default
        };
        Box2d(unsafe { b2CreateWorld(&definition) })
    }

    fn add(&mut self, body: &Body) -> b2BodyId {
        let (s, c) = body.turn[0].sin_cos();
        let (centre, [x, y, _]) = (vector([0.0; 3]), body.half_size);
        unsafe {
            let definition = b2BodyDef {
                type_: if body.fixed { b2BodyType_b2_staticBody } else { b2BodyType_b2_dynamicBody },
                position: vector(body.position),
                rotation: b2Rot { c, s },
                linearVelocity: vector(body.velocity),
                angularVelocity: body.spin[0],
                ..b2DefaultBodyDef()
            };
            let id = b2CreateBody(self.0, &definition);
            let mut shape = b2DefaultShapeDef();
            (shape.material.friction, shape.material.restitution) = (body.friction, body.restitution);
            if body.radius > 0.0 {
                b2CreateCircleShape(id, &shape, &b2Circle { center: centre, radius: body.radius });
            } else {
                b2CreatePolygonShape(id, &shape, &b2MakeBox(x, y));
            }
            if !body.fixed {
                b2Body_SetMassData(
                    id,
                    b2MassData { mass: body.mass, center: centre, rotationalInertia: body.inertia[0] },
                );
            }
            id
        }
    }

    fn step(&mut self, substeps: i32) {
        unsafe { b2World_Step(self.0, FRAME, substeps) }
    }

    fn pose(&self, id: b2BodyId) -> Vec<f32> {
        let (position, turn) = unsafe { (b2Body_GetPosition(id), b2Body_GetRotation(id)) };
        vec![position.x, position.y, turn.s.atan2(turn.c)]
    }
}

fn main() {
    play::<Box2d>();
}
