//! How a rigid body resists turning, and how it turns when left alone.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec3};
pub use impel_geometry::is_round;

use crate::state::{Bodies, Column};

/// The inverse of the inertia tensor with these principal moments, in world axes; zero if they are. `rotation` is that of
/// the principal axes.
#[inline]
pub fn inverse_inertia(moments: DVec3, rotation: DQuat) -> DMat3 {
    if moments.min_element() <= 0.0 {
        DMat3::ZERO
    } else if is_round(moments) {
        DMat3::from_diagonal(DVec3::splat(1.0 / moments.x))
    } else {
        let axes = DMat3::from_quat(rotation);
        axes * DMat3::from_diagonal(moments.recip()) * axes.transpose()
    }
}

/// How a body's principal axes lie in the world.
pub fn principal_rotation(dimensions: usize, bodies: &Bodies, body: usize) -> DQuat {
    bodies.principal_axes(body).of(bodies.orientation(dimensions, body))
}

/// Turns one body for `time` with no torque on it.
pub fn turn(dimensions: usize, bodies: &mut Bodies, body: usize, time: f64) {
    let spin = bodies.vector(Column::SPIN, body);
    if spin == DVec3::ZERO {
        return;
    }
    if dimensions == 2 {
        bodies.column_mut(Column::ANGLE)[body] += spin.z * time;
        return;
    }
    let (moments, rotation) = (bodies.moments(3, body), bodies.orientation(3, body));
    let (rotation, spin) = bodies.principal_axes(body).turn_freely(moments, rotation, spin, time);
    bodies.set_orientation(body, rotation);
    bodies.set_vector(Column::SPIN, body, spin);
}

/// Turns some free bodies for `time`. The adaptive stepper moves centres only, and leaves the turning to this.
pub fn turn_all(dimensions: usize, bodies: &mut Bodies, indices: &[Range<usize>], time: f64) {
    let spins = &Column::SPIN[if dimensions == 2 { 2 } else { 0 }..];
    for indices in indices {
        let is_still =
            |&column| bodies.column(column)[indices.clone()].iter().fold(true, |all, &spin| all & (spin == 0.0));
        if !spins.iter().all(is_still) {
            indices.clone().for_each(|body| turn(dimensions, bodies, body, time));
        }
    }
}

/// A body's kinetic energy of rotation.
pub fn spin_energy(dimensions: usize, bodies: &Bodies, body: usize) -> f64 {
    let mut spin = bodies.vector(Column::SPIN, body);
    if dimensions == 3 {
        spin = principal_rotation(3, bodies, body).inverse() * spin;
    }
    0.5 * bodies.column(Column::MASS)[body] * bodies.moments(dimensions, body).dot(spin * spin)
}

/// A body's angular momentum about its own centre.
pub fn angular_momentum(dimensions: usize, bodies: &Bodies, body: usize) -> DVec3 {
    let (rotation, spin) = (principal_rotation(dimensions, bodies, body), bodies.vector(Column::SPIN, body));
    let own = bodies.moments(dimensions, body) * bodies.column(Column::MASS)[body];
    if is_round(own) { own * spin } else { rotation * (own * (rotation.inverse() * spin)) }
}
