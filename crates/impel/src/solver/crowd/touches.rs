//! Finds the touches with boxes, driven bodies and surfaces that matter in a step.

use glam::{DMat3, DQuat, DVec3, Vec3};
use impel_geometry::{Placed, Shape};

use super::Other;
use super::cast::Actor;
use super::grip::Law;
use super::manifold::{Manifold, Pair, Point, Pose};
use super::solve::Pass;
use super::tree::{Held, Part, Slots};
use super::twists::Twist;
use crate::solver::rigid;
use crate::state::Column;

/// A box's touch is solved if it is within this many steps' travel, and this share of the pair's size.
const LOOK_AHEAD: f32 = 1.5;
const NEAR: f32 = 0.04;

/// One touch, on its way into a batch.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub manifold: u32,
    pub point: u32,
    pub gap: f32,
    pub normal: Vec3,
    pub arms: [Vec3; 2],
    pub inertias: [[f32; 6]; 2],
}

/// Brings the manifolds up to date, and batches the touches that matter in this step.
pub fn find<const D: usize>(part: &mut Part, old: &Held, pass: &Pass) {
    let (Held { manifolds, points, .. }, faces) = (&mut *part.held, &mut part.scratch.faces);
    manifolds.clear();
    points.clear();
    faces.rows.clear();
    let (mut known, unit) = (old.manifolds.iter().peekable(), pass.layout.unit);
    let mut columns = None;
    for (pair, index) in part.patch.pairs.iter().zip(0..) {
        let known = known.next_if(|manifold| manifold.pair == index);
        let Some(needed) = needed::<D>(pair, &part.slots, &pass.law) else { continue };
        let columns = columns.get_or_insert_with(|| Columns::new(pass));
        let pose = Pose::new(columns.placed::<D>(pair.row), pair.other.row().map(|row| columns.placed::<D>(row)));
        let (first, lengths) = (&columns.actors[pair.row as usize], [pair.size, needed].map(|x| f64::from(x) * unit));
        let manifold = match known {
            Some(known) if known.serves(&pose, first.radius, lengths) => known.moved(&old.points, points),
            _ => {
                let (known, lists) = (known.copied().unwrap_or(Manifold::new(index)), (&old.points[..], &mut *points));
                known.renewed((pass.model, pair.other, &pose), lengths, lists, &mut faces.touches)
            }
        };
        let mut inertias = None;
        for place in manifold.points[0]..manifold.points[1] {
            let point = &mut points[place as usize];
            let gap = ((point.normal.dot(pose.position + pose.rotation * point.arm) - point.level) / unit) as f32;
            if gap > needed {
                point.impulse = Vec3::ZERO;
                continue;
            }
            let (normal, arms) = arms(pair, &pose, point, columns.actors);
            let inertias = *inertias.get_or_insert_with(|| both_inertias::<D>(pair, &pose, pass));
            faces.rows.push(Row { manifold: manifolds.len() as u32, point: place, gap, normal, arms, inertias });
        }
        manifolds.push(manifold);
    }
    faces.batch(part.patch.slots, &part.patch.pairs, part.held);
}

/// The columns that say where a body is.
struct Columns<'a> {
    actors: &'a [Actor],
    position: [&'a [f64]; 3],
    half: [&'a [f64]; 3],
    angle: &'a [f64],
    orientation: [&'a [f64]; 4],
}

impl<'a> Columns<'a> {
    fn new(pass: &Pass<'a>) -> Self {
        let column = |column| pass.state.bodies.column(column);
        Self {
            actors: &pass.layout.cast.actors,
            position: Column::POSITION.map(column),
            half: Column::HALF_SIZE.map(column),
            angle: column(Column::ANGLE),
            orientation: Column::ORIENTATION.map(column),
        }
    }

    #[inline(always)]
    fn placed<const D: usize>(&self, row: u32) -> Placed {
        let (row, [x, y, z, w]) = (row as usize, self.orientation);
        let vector = |[x, y, z]: [&[f64]; 3]| DVec3::new(x[row], y[row], z[row]);
        let (shape, rotation) = match self.actors[row] {
            Actor { is_box: false, radius, .. } => (Shape::Ball { radius }, DQuat::IDENTITY),
            _ if D == 2 => (Shape::Cuboid { half: vector(self.half) }, DQuat::from_rotation_z(self.angle[row])),
            _ => (Shape::Cuboid { half: vector(self.half) }, DQuat::from_xyzw(x[row], y[row], z[row], w[row])),
        };
        Placed { shape, position: vector(self.position), rotation }
    }
}

/// The widest gap that a pair could close in this step, unless it is plainly further apart.
///
/// A small ball could be knocked through a thin wall in one step, so it looks as far as it could ever go.
#[inline(always)]
fn needed<const D: usize>(pair: &Pair, slots: &Slots, law: &Law) -> Option<f32> {
    let (a, b) = (pair.slots[0] as usize, pair.slots[1] as usize);
    let (first, second) = (Twist::at::<D>(slots.given, a), Twist::at::<D>(slots.given, b));
    let speed = (first.velocity - second.velocity).length();
    let mut needed = LOOK_AHEAD * law.step * speed + NEAR * pair.size;
    if !pair.boxes[0] || law.parting {
        needed = needed.max(pair.skin);
    }
    let apart = pair.offset + Vec3::from_slice(&slots.shifts[a]) - Vec3::from_slice(&slots.shifts[b]);
    if pair.merging || apart.length_squared() > (pair.reach + needed) * (pair.reach + needed) {
        return None;
    }
    let turning = |is_box: bool, twist: Twist| if is_box { twist.spin.length() } else { 0.0 };
    Some(needed + LOOK_AHEAD * law.step * (turning(pair.boxes[0], first) + turning(pair.boxes[1], second)))
}

/// A touch's normal in world axes, and the way to it from each centre over that body's rim.
#[inline(always)]
fn arms(pair: &Pair, pose: &Pose, point: &Point, actors: &[Actor]) -> (Vec3, [Vec3; 2]) {
    let normal = pose.second.map_or(point.normal, |second| second.rotation * point.normal);
    let radius = actors[pair.row as usize].radius;
    let first = if pair.boxes[0] { pose.first.rotation * point.arm * (1.0 / radius) } else { -normal };
    let second = match (pair.other, &pose.second) {
        (Other::Row(row), Some(second)) if pair.boxes[1] => {
            (first * radius + (pose.first.position - second.position)) * (1.0 / actors[row as usize].radius)
        }
        _ => normal,
    };
    (normal.as_vec3(), [first.as_vec3(), second.as_vec3()])
}

#[inline(always)]
fn both_inertias<const D: usize>(pair: &Pair, pose: &Pose, pass: &Pass) -> [[f32; 6]; 2] {
    let inertia = |row: u32, placed: &Placed, share: f32| {
        let actor = &pass.layout.cast.actors[row as usize];
        if pass.layout.cast.steady[row as usize] || share == 0.0 {
            let turn = actor.turn * share;
            return [turn, turn, turn, 0.0, 0.0, 0.0];
        }
        let moments = rigid::moments(D, &pass.state.bodies, row as usize) / (actor.radius * actor.radius);
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = rigid::inverse_inertia(moments, placed.rotation);
        [z.z, x.x, y.y, x.y, x.z, y.z].map(|entry| entry as f32 * share)
    };
    let second = pair.other.row().zip(pose.second.as_ref());
    [
        inertia(pair.row, &pose.first, pair.shares[0]),
        second.map_or([0.0; 6], |(row, placed)| inertia(row, placed, pair.shares[1])),
    ]
}
