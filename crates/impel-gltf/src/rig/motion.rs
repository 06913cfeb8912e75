//! Plays a clip, before or after its bake.

use glam::DAffine3;

use super::{Model, Property, Track};
use crate::Baked;
use crate::error::Result;

/// Keys this close, as a share of their size, are the same.
const SAME: f64 = 1e-3;

/// A clip's keys, ready to be sampled at any time and in any order.
#[derive(Clone, Debug, Default)]
pub struct Motion {
    /// Of two for one property, the later holds.
    tracks: Vec<Track>,
}

impl Model {
    /// A clip as the file has it.
    pub fn motion(&self, clip: usize) -> Result<Motion> {
        Ok(Motion { tracks: self.tracks(clip, |_| true)? })
    }

    /// Whether a clip moves this node or one above it, and leaves them all turned as it found them, as a cycle does.
    pub fn ends_as_it_starts(&self, clip: usize, node: usize) -> Result<bool> {
        let (start, end) = (self.clips[clip].start, self.clips[clip].end);
        let tracks = self.tracks(clip, |above| self.is_within(node, above))?;
        let closes = |track: &Track| track.rotation_at(start).dot(track.rotation_at(end)).abs() > 1.0 - SAME * SAME;
        let turning: Vec<_> =
            tracks.iter().filter(|track| track.property == Property::Rotation && track.moves()).collect();
        Ok(!turning.is_empty() && turning.into_iter().all(closes))
    }
}

impl Motion {
    /// The same clip, as it would be written with this bake.
    pub fn with(&self, baked: &Baked) -> Self {
        let new =
            baked.rotations.iter().map(|(node, keys)| Track::of_rotations(*node, baked.times.clone(), keys.clone()));
        Self { tracks: self.tracks.iter().cloned().chain(new).collect() }
    }

    /// For each node, the transform from its own space to the model's, by the keys and the model's constraints.
    pub fn pose(&self, model: &Model, time: f64) -> Vec<DAffine3> {
        let mut locals: Vec<_> = model.nodes.iter().map(|node| node.rest).collect();
        self.tracks.iter().for_each(|track| track.apply(time, &mut locals[track.node]));
        let mut pose = vec![DAffine3::IDENTITY; locals.len()];
        model.constraints.apply(&model.nodes, &mut locals, &mut pose, |_| None);
        for &node in &model.order {
            pose[node] = model.nodes[node].placed(&pose, &locals[node]);
        }
        pose
    }
}
