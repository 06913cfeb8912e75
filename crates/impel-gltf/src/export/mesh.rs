//! Triangle meshes, all built of grids.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};

use super::figure::Form;

/// Faces round a tube, and round a ball.
pub const SIDES: usize = 10;
pub const MERIDIANS: usize = 32;
/// A coil's turns, the faces in each, and the half-thickness of its wire across and along it.
const TURNS: usize = 10;
const TURN_FACES: usize = 16;
const WIRE: [f64; 2] = [0.15, 0.006];

#[derive(Debug, Default)]
pub struct Mesh {
    pub places: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
}

/// A unit vector square to y, this `share` of the way round from z to x.
pub fn spoke(share: f64) -> DVec3 {
    let (sine, cosine) = libm::sincos(TAU * share.fract());
    DVec3::new(sine, 0.0, cosine)
}

impl Mesh {
    pub fn vertex(&mut self, place: DVec3, normal: DVec3) {
        self.places.push(place.as_vec3().to_array());
        self.normals.push(normal.normalize_or(DVec3::Y).as_vec3().to_array());
    }

    /// Two triangles. Seen from the front, the corners go anticlockwise; it is cut from the first to the third.
    pub fn quad(&mut self, [a, b, c, d]: [usize; 4]) {
        self.indices.extend([a, b, c, a, c, d].map(|index| index as u32));
    }

    /// Faces in a grid, given each corner's place and normal. Seen from the front, i runs right and j runs up.
    pub fn grid(&mut self, [across, up]: [usize; 2], corner: impl Fn(usize, usize) -> (DVec3, DVec3)) {
        let first = self.places.len();
        for (i, j) in (0..=up).flat_map(|j| (0..=across).map(move |i| (i, j))) {
            let (place, normal) = corner(i, j);
            let here = first + j * (across + 1) + i;
            self.vertex(place, normal);
            if i < across && j < up {
                self.quad([here, here + 1, here + across + 2, here + across + 1]);
            }
        }
    }

    /// A rectangle, from its middle to the middles of two sides. It faces along their cross product.
    pub fn panel(&mut self, middle: DVec3, right: DVec3, up: DVec3) {
        let side = |k: usize| 2.0 * k as f64 - 1.0;
        self.grid([1, 1], |i, j| (middle + right * side(i) + up * side(j), right.cross(up)));
    }

    /// A tube with closed ends.
    pub fn rod(&mut self, from: DVec3, to: DVec3, radius: f64) {
        let axis = (to - from).normalize_or(DVec3::Y);
        let turn = DQuat::from_rotation_arc(DVec3::Y, axis);
        let out = |i: usize| turn * spoke(i as f64 / SIDES as f64);
        self.grid([SIDES, 1], |i, j| (from + out(i) * radius * j as f64, -axis));
        self.grid([SIDES, 1], |i, j| ([from, to][j] + out(i) * radius, out(i)));
        self.grid([SIDES, 1], |i, j| (to + out(i) * radius * (1 - j) as f64, axis));
    }

    /// A ball or a box reaches 1 from its centre. A rod or a coil has a radius of 1, and runs 1 along y. Any other
    /// shape has meshes of its own.
    pub fn of(form: Form) -> Self {
        let mut mesh = Self::default();
        match form {
            Form::Ball => mesh.grid([MERIDIANS, MERIDIANS / 2], |i, j| {
                let (sine, cosine) = libm::sincos(2.0 * PI * j as f64 / MERIDIANS as f64);
                let place = spoke(i as f64 / MERIDIANS as f64) * sine - DVec3::Y * cosine;
                (place, place)
            }),
            Form::Box => {
                for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
                    let [out, right, up] = [0, 1, 2].map(|k| DVec3::AXES[(axis + k) % 3]);
                    mesh.panel(out * side, right * side, up);
                }
            }
            Form::Shape(_) => {}
            Form::Rod => mesh.rod(DVec3::ZERO, DVec3::Y, 1.0),
            Form::Coil => mesh.grid([TURNS * TURN_FACES, SIDES], |i, j| {
                let (out, along) = (spoke(i as f64 / TURN_FACES as f64), i as f64 / (TURNS * TURN_FACES) as f64);
                let (round, taper) =
                    (spoke(j as f64 / SIDES as f64), (along.min(1.0 - along) * 2.0 * TURNS as f64).min(1.0));
                let place = out * (taper + WIRE[0] * round.z) + DVec3::Y * (along + WIRE[1] * round.x);
                (place, out * round.z / WIRE[0] + DVec3::Y * round.x / WIRE[1])
            }),
        }
        mesh
    }
}
