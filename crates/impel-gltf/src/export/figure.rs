//! One node's motion, sample by sample.

use std::ops::Range;

use glam::{DQuat, DVec3, Quat, Vec3};

use super::Color;
use crate::Transform;

/// A mesh that figures share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Ball,
    Box,
    Rod,
    Coil,
    /// Any other shape of a body, by its number.
    Shape(usize),
}

impl Form {
    /// The scale, along an axis where a figure has none, as a number of gauges.
    pub fn girth(self) -> f64 {
        match self {
            Self::Ball => 4.0,
            Self::Box | Self::Rod | Self::Shape(_) => 1.0,
            Self::Coil => 5.0,
        }
    }
}

/// A value for each sample, stored once for as long as it has never changed.
#[derive(Clone, Debug)]
pub struct Series<const N: usize>(pub Vec<[f32; N]>);

impl<const N: usize> Series<N> {
    /// `count` is how many samples came before.
    fn push(&mut self, count: usize, value: [f32; N]) {
        if self.0 != [value] {
            self.0.resize(count, self.0.first().copied().unwrap_or(value));
            self.0.push(value);
        }
    }

    /// Past the last sample, it holds.
    pub fn get(&self, sample: usize) -> [f32; N] {
        self.0[sample.min(self.0.len() - 1)]
    }

    pub fn changes(&self) -> bool {
        self.0.len() > 1
    }
}

#[derive(Clone, Debug)]
pub struct Figure {
    pub name: String,
    /// None for a joint of a rope or cloth.
    pub look: Option<(Form, Color)>,
    /// The samples that it is in. There is at least one.
    pub life: Range<usize>,
    pub translation: Series<3>,
    pub rotation: Series<4>,
    pub scale: Series<3>,
}

impl Figure {
    pub fn new(name: String, look: Option<(Form, Color)>, first: usize) -> Self {
        Self {
            name,
            look,
            life: first..first,
            translation: Series(vec![]),
            rotation: Series(vec![]),
            scale: Series(vec![]),
        }
    }

    pub fn push(&mut self, pose: Transform) {
        let rotation = if pose.rotation.dot(self.last_rotation()) < 0.0 { -pose.rotation } else { pose.rotation };
        self.translation.push(self.life.len(), pose.translation.as_vec3().to_array());
        self.rotation.push(self.life.len(), rotation.as_quat().to_array());
        self.scale.push(self.life.len(), pose.scale.as_vec3().to_array());
        self.life.end += 1;
    }

    /// Counted from its own first sample.
    pub fn pose(&self, sample: usize) -> Transform {
        Transform {
            translation: Vec3::from_array(self.translation.get(sample)).as_dvec3(),
            rotation: Quat::from_array(self.rotation.get(sample)).as_dquat(),
            scale: Vec3::from_array(self.scale.get(sample)).as_dvec3(),
        }
    }

    fn last_rotation(&self) -> DQuat {
        self.rotation.0.last().map_or(DQuat::IDENTITY, |&last| Quat::from_array(last).as_dquat())
    }

    /// Its last rotation, turned the shortest way to lay its y axis along a vector.
    pub fn turned_toward(&self, axis: DVec3) -> DQuat {
        turned(self.last_rotation(), axis)
    }
}

/// A rotation, turned the shortest way to lay its y axis along a vector.
pub fn turned(rotation: DQuat, axis: DVec3) -> DQuat {
    let own = rotation.normalize() * DVec3::Y;
    (DQuat::from_rotation_arc(own, axis.normalize_or(own)) * rotation).normalize()
}
