//! Any scene of balls and boxes, as `harness/bodies.py` describes it, played in any engine.

use crate::{job, number, timed};
use serde_json::{Value, json};

/// In seconds.
pub const FRAME: f32 = 1.0 / 60.0;

/// Stands for a coefficient that the scene does not give. It is above any that is given.
const NOT_GIVEN: f32 = f32::MAX;

/// Impel's rule: the smaller of the values given, and no friction where neither side gives one.
pub extern "C" fn mix_friction(a: f32, _material_a: u64, b: f32, _material_b: u64) -> f32 {
    if a.min(b) == NOT_GIVEN { 0.0 } else { a.min(b) }
}

/// Impel's rule: the smaller of the values given, and elastic where neither side gives one.
pub extern "C" fn mix_restitution(a: f32, _material_a: u64, b: f32, _material_b: u64) -> f32 {
    if a.min(b) == NOT_GIVEN { 1.0 } else { a.min(b) }
}

/// The numbers of a list, padded with zeros.
fn floats<const N: usize>(list: &Value) -> [f32; N] {
    std::array::from_fn(|index| list.get(index).map_or(0.0, number) as f32)
}

/// A ball, or a box if its radius is 0. In 2D a turn, a spin and an inertia are each the first number of their array.
pub struct Body {
    /// The number of frames that are played before it is added.
    born: usize,
    pub fixed: bool,
    pub position: [f32; 3],
    /// An angle, or the quaternion x, y, z, w.
    pub turn: [f32; 4],
    pub velocity: [f32; 3],
    pub spin: [f32; 3],
    pub radius: f32,
    pub half_size: [f32; 3],
    pub mass: f32,
    /// The principal moments, which are 0 for a ball that slides without turning.
    pub inertia: [f32; 3],
    pub friction: f32,
    pub restitution: f32,
}

impl Body {
    fn read(body: &Value) -> Body {
        let coefficient = |key: &str| body[key].as_f64().map_or(NOT_GIVEN, |given| given as f32);
        Body {
            born: number(&body["born"]) as usize,
            fixed: body["fixed"] == true,
            position: floats(&body["position"]),
            turn: floats(&body["turn"]),
            velocity: floats(&body["velocity"]),
            spin: floats(&body["spin"]),
            radius: number(&body["radius"]) as f32,
            half_size: floats(&body["half_size"]),
            mass: number(&body["mass"]) as f32,
            inertia: floats(&body["inertia"]),
            friction: coefficient("friction"),
            restitution: coefficient("restitution"),
        }
    }
}

/// A world on one thread, with sleeping off.
pub trait Engine {
    type Id: Copy;

    /// `hertz` is the stiffness of contacts, if it is not to be the default.
    fn new(gravity: [f32; 3], hertz: Option<f32>) -> Self;
    fn add(&mut self, body: &Body) -> Self::Id;
    /// Advances by [`FRAME`].
    fn step(&mut self, substeps: i32);
    /// The position, and then the turn.
    fn pose(&self, id: Self::Id) -> Vec<f32>;
}

/// Plays the job, whose bodies are in order of birth. Prints their poses after each number of frames in `looks`, and
/// the CPU time of all frames but the first, in which an engine still sets itself up.
pub fn play<E: Engine>() {
    let job = job();
    let list = |key: &str| job[key].as_array().expect("a list").iter();
    let substeps = number(&job["substeps"]) as i32;
    let mut world = E::new(floats(&job["gravity"]), job["hertz"].as_f64().map(|hertz| hertz as f32));
    let bodies: Vec<Body> = list("bodies").map(Body::read).collect();
    let mut ids = Vec::new();
    let add_born = |world: &mut E, ids: &mut Vec<E::Id>, frame: usize| {
        while let Some(body) = bodies.get(ids.len()).filter(|body| body.born <= frame) {
            ids.push(world.add(body));
        }
    };
    add_born(&mut world, &mut ids, 0);
    world.step(substeps);
    add_born(&mut world, &mut ids, 1);
    let (mut played, mut seconds, mut poses) = (1, 0.0, Vec::new());
    for look in list("looks").map(|look| number(look) as usize) {
        let (spent, ()) = timed(|| {
            for frame in played + 1..=look {
                world.step(substeps);
                add_born(&mut world, &mut ids, frame);
            }
        });
        (played, seconds) = (look, seconds + spent);
        poses.push(ids.iter().map(|&id| world.pose(id)).collect::<Vec<_>>());
    }
    println!("{}", json!({ "seconds": seconds, "poses": poses }));
}
