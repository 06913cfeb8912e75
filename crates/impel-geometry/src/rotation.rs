//! How a rigid body turns when left alone.

use glam::{DQuat, DVec3};

/// Whether a body with these moments keeps its axis of spin, as balls, cubes and all 2D bodies do.
#[inline]
pub fn is_round(moments: DVec3) -> bool {
    moments.x == moments.y && moments.y == moments.z
}

/// The rotation and spin of a body after it has turned for `time` with no torque on it.
///
/// With Iᵣ the middle moment, the kinetic energy is L²/2Iᵣ + Σ (1/Iₖ − 1/Iᵣ) Lₖ²/2. Each term alone is a steady turn,
/// and the first commutes with the others, which are composed symmetrically. That keeps angular momentum to round-off,
/// is second order in energy, and is exact when two moments are equal.
pub fn turn_freely(moments: DVec3, rotation: DQuat, spin: DVec3, time: f64) -> (DQuat, DVec3) {
    if spin == DVec3::ZERO {
        return (rotation, spin);
    }
    if is_round(moments) {
        return ((DQuat::from_scaled_axis(spin * time) * rotation).normalize(), spin);
    }
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| moments[a].total_cmp(&moments[b]));
    let [least, middle, most] = order;
    let momentum = rotation * (moments * (rotation.inverse() * spin));
    let mut turned = DQuat::from_scaled_axis(momentum * (time / moments[middle])) * rotation;
    for (axis, share) in [(least, 0.5), (most, 1.0), (least, 0.5)] {
        let rate = (turned.inverse() * momentum)[axis] * (1.0 / moments[axis] - 1.0 / moments[middle]);
        turned *= DQuat::from_axis_angle(DVec3::AXES[axis], rate * share * time);
    }
    let turned = turned.normalize();
    (turned, turned * (turned.inverse() * momentum / moments))
}

/// How the principal axes of a body's inertia lie in its own axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PrincipalAxes(pub(crate) Option<&'static DQuat>);

impl PrincipalAxes {
    /// They are its own axes, as for all but lopsided hulls and compounds in 3D.
    pub const OWN: Self = Self(None);

    #[inline]
    pub fn is_own(self) -> bool {
        self.0.is_none()
    }

    /// How they lie in the world, for a body that is turned so.
    #[inline]
    pub fn of(self, rotation: DQuat) -> DQuat {
        self.0.map_or(rotation, |axes| rotation * *axes)
    }

    /// As [`turn_freely`], for a body whose moments are about these axes.
    #[inline]
    pub fn turn_freely(self, moments: DVec3, rotation: DQuat, spin: DVec3, time: f64) -> (DQuat, DVec3) {
        let Some(axes) = self.0.filter(|_| spin != DVec3::ZERO) else {
            return turn_freely(moments, rotation, spin, time);
        };
        let (turned, spin) = turn_freely(moments, rotation * *axes, spin, time);
        (turned * axes.conjugate(), spin)
    }
}
