//! Any 3D scene of balls and boxes, in Box3D.

use boxddd_sys::ffi::*;
use impel_bench_peers::rigid::{Body, Engine, FRAME, mix_friction, mix_restitution, play};

fn vector([x, y, z]: [f32; 3]) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn diagonal([x, y, z]: [f32; 3]) -> b3Matrix3 {
    b3Matrix3 { cx: vector([x, 0.0, 0.0]), cy: vector([0.0, y, 0.0]), cz: vector([0.0, 0.0, z]) }
}

struct Box3d(b3WorldId);

// SAFETY, of each call: one thread makes one world, which is never destroyed, and every definition starts from Box3D's
// default. A shape keeps its own copy of a hull.
impl Engine for Box3d {
    type Id = b3BodyId;

    fn new(gravity: [f32; 3], hertz: Option<f32>) -> Self {
        let default = unsafe { b3DefaultWorldDef() };
        let definition = b3WorldDef {
            gravity: vector(gravity),
            contactHertz: hertz.unwrap_or(default.contactHertz),
            enableSleep: false,
            frictionCallback: Some(mix_friction),
            restitutionCallback: Some(mix_restitution),
            ..default
        };
        Box3d(unsafe { b3CreateWorld(&definition) })
    }

    fn add(&mut self, body: &Body) -> b3BodyId {
        let [axis @ .., s] = body.turn;
        let (centre, [x, y, z]) = (vector([0.0; 3]), body.half_size);
        unsafe {
            let definition = b3BodyDef {
                type_: if body.fixed { b3BodyType_b3_staticBody } else { b3BodyType_b3_dynamicBody },
                position: vector(body.position),
                rotation: b3Quat { v: vector(axis), s },
                linearVelocity: vector(body.velocity),
                angularVelocity: vector(body.spin),
                ..b3DefaultBodyDef()
            };
            let id = b3CreateBody(self.0, &definition);
            let mut shape = b3DefaultShapeDef();
            (shape.baseMaterial.friction, shape.baseMaterial.restitution) = (body.friction, body.restitution);
            if body.radius > 0.0 {
                b3CreateSphereShape(id, &shape, &b3Sphere { center: centre, radius: body.radius });
            } else {
                // A hull's arrays follow its header, so the pointer must be to the whole box.
                b3CreateHullShape(id, &shape, std::ptr::from_ref(&b3MakeBoxHull(x, y, z)).cast());
            }
            if !body.fixed {
                b3Body_SetMassData(id, b3MassData { mass: body.mass, center: centre, inertia: diagonal(body.inertia) });
            }
            id
        }
    }

    fn step(&mut self, substeps: i32) {
        unsafe { b3World_Step(self.0, FRAME, substeps) }
    }

    fn pose(&self, id: b3BodyId) -> Vec<f32> {
        let (position, turn) = unsafe { (b3Body_GetPosition(id), b3Body_GetRotation(id)) };
        vec![position.x, position.y, position.z, turn.v.x, turn.v.y, turn.v.z, turn.s]
    }
}

fn main() {
    play::<Box3d>();
}
