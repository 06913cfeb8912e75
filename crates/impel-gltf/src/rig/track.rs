//! Keys, and the values between them, as appendix C of the glTF 2.0 specification defines those.

use glam::{DQuat, DVec4, Vec4};

use super::clips::{Channel, Property};
use super::nodes::unit;
use super::{Model, Transform};
use crate::error::{Result, refuse};

/// Above this cosine, a straight line between two quaternions is within 0.0001° of the arc.
const NEARLY_SAME: f64 = 0.9995;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Interpolation {
    pub fn name(self) -> &'static str {
        ["STEP", "LINEAR", "CUBICSPLINE"][self as usize]
    }
}

/// One property of one node over time.
#[derive(Clone, Debug)]
pub struct Track {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one.
    pub times: Vec<f32>,
    /// One a key; for a cubic track, its incoming tangent, its value and its outgoing tangent.
    pub values: Vec<[f32; 4]>,
}

/// This `share` of the shorter way from one rotation to another.
#[inline]
pub fn mix(from: DQuat, to: DQuat, share: f64) -> DQuat {
    if from.dot(to).abs() > NEARLY_SAME { from.lerp(to, share) } else { from.slerp(to, share) }
}

impl Track {
    /// With linear interpolation.
    pub fn of_rotations(node: usize, times: Vec<f32>, values: Vec<[f32; 4]>) -> Self {
        Self { node, property: Property::Rotation, interpolation: Interpolation::Linear, times, values }
    }

    /// Whether its value ever changes.
    pub fn moves(&self) -> bool {
        self.interpolation == Interpolation::Cubic || self.values.iter().any(|value| *value != self.values[0])
    }

    /// The value at a time. Before the first key and after the last, it holds.
    pub fn at(&self, time: f64) -> DVec4 {
        let next = self.times.partition_point(|&key| f64::from(key) <= time);
        let (last, value) = (next.saturating_sub(1), |k: usize| Vec4::from_array(self.values[k]).as_dvec4());
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(if self.interpolation == Interpolation::Cubic { 3 * last + 1 } else { last });
        }
        let span = f64::from(self.times[next]) - f64::from(self.times[last]);
        let t = (time - f64::from(self.times[last])) / span;
        match (self.interpolation, self.property) {
            (Interpolation::Cubic, _) => {
                let slopes = value(3 * last + 2) * (1.0 - t) - value(3 * next) * t;
                value(3 * last + 1).lerp(value(3 * next + 1), t * t * (3.0 - 2.0 * t)) + slopes * (span * t * (1.0 - t))
            }
            (_, Property::Rotation) => {
                let [from, to] = [last, next].map(|k| unit(DQuat::from_vec4(value(k))));
                mix(from, to, t).into()
            }
            _ => value(last).lerp(value(next), t),
        }
    }

    pub fn rotation_at(&self, time: f64) -> DQuat {
        unit(DQuat::from_vec4(self.at(time)))
    }

    /// Sets its property to its value at a time.
    pub fn apply(&self, time: f64, transform: &mut Transform) {
        match self.property {
            Property::Translation => transform.translation = self.at(time).truncate(),
            Property::Rotation => transform.rotation = self.rotation_at(time),
            Property::Scale => transform.scale = self.at(time).truncate(),
        }
    }
}

impl Model {
    /// Reads a clip's keys for the nodes that are wanted.
    pub(crate) fn tracks(&self, clip: usize, wanted: impl Fn(usize) -> bool) -> Result<Vec<Track>> {
        let channels = self.clips[clip].channels.iter().filter(|channel| wanted(channel.node));
        channels.map(|channel| self.track(clip, channel)).collect()
    }

    fn track(&self, clip: usize, &Channel { node, property, sampler, .. }: &Channel) -> Result<Track> {
        let times: Vec<_> = self.document.accessor(sampler.input)?.iter().map(|[time]| time as f32).collect();
        let values: Vec<[f32; 4]> = if property == Property::Rotation {
            self.document.accessor(sampler.output)?.iter().map(|value| value.map(|part| part as f32)).collect()
        } else {
            self.document
                .accessor(sampler.output)?
                .iter()
                .map(|[x, y, z]| [x as f32, y as f32, z as f32, 0.0])
                .collect()
        };
        let wanted = times.len() * if sampler.interpolation == Interpolation::Cubic { 3 } else { 1 };
        let fault = match values.as_flattened().iter().all(|part| part.is_finite()) {
            false => "a value that is no number".into(),
            true if values.len() != wanted => format!("{} values where its times need {wanted}", values.len()),
            true => return Ok(Track { node, property, interpolation: sampler.interpolation, times, values }),
        };
        let (clip, bone) = (&self.clips[clip].label, &self.nodes[node].label);
        refuse!(
            "the model is damaged: in clip `{clip}`, the {} of `{bone}` has {fault}; export it again",
            property.path()
        )
    }
}
