//! What the animation gives a line of bones at each step.

use glam::{DAffine3, DQuat, DVec3};

use super::collider::Collider;
use crate::Transform;

/// A place, and a rotation away from the modelled one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mount {
    pub position: DVec3,
    pub turn: DQuat,
}

impl Mount {
    /// A transform, without its scale.
    pub fn of(affine: DAffine3) -> Self {
        let Transform { translation, rotation, .. } = Transform::of(affine);
        Self { position: translation, turn: rotation }
    }

    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.turn, self.position)
    }
}

/// Where the animation puts a line and its surroundings at one moment.
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// The first bone's head.
    pub anchor: Mount,
    /// From each bone's head to its tail. Only strands need them.
    pub spans: Vec<DVec3>,
    /// The same ones, in the same order, at every moment.
    pub colliders: Vec<Collider>,
    /// Lengths of the line a second.
    pub wind: DVec3,
    /// The space that the line rides in without feeling it move.
    pub center: Option<DAffine3>,
}
