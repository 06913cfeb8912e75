//! A VRM animation's body motion, as a clip of an avatar.
//!
//! The method is that of the specification's note on pose data compatibility. A bone's rotation is taken to the model's
//! axes, as a turn away from its T-pose, and from there to the axes of the avatar's bone.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3, DVec4, Vec4};

use crate::error::{Result, refuse};
use crate::file::At;
use crate::rig::{Interpolation, Property, Track};
use crate::{Model, Transform};

/// Half a turn about y: VRM 0.x avatars face the other way.
const ABOUT_TURN: DQuat = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);

/// The nodes of the humanoid bones, by their VRM 1.0 names.
type Humanoid = BTreeMap<String, usize>;

fn humanoid(model: &Model, extension: &At) -> Result<Humanoid> {
    let bones = extension.get("humanoid").get("humanBones");
    let named = match bones.value.as_object() {
        Some(members) => members.keys().map(|name| (name.clone(), bones.get(name))).collect(),
        // VRM 0.x lists them, and counts the thumb's bones from one further out.
        None => {
            let renamed = |name: &str| {
                name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
            };
            bones.items()?.into_iter().map(|bone| (renamed(bone.get("bone").text()), bone)).collect::<Vec<_>>()
        }
    };
    let present = named.into_iter().filter(|(_, bone)| bone.value["node"] != -1);
    present.map(|(name, bone)| Ok((name, bone.get("node").index(model.nodes().len())?))).collect()
}

/// A node's parent's space, in the T-pose.
fn above(model: &Model, node: usize) -> DAffine3 {
    model.nodes()[node].parent.map_or(DAffine3::IDENTITY, |parent| model.nodes()[parent].world)
}

/// The same track with other values. `change` is affine, so that it serves for cubic tangents too.
fn changed(track: &Track, node: usize, change: impl Fn(DVec4) -> DVec4) -> Track {
    let value = |(k, value): (usize, &[f32; 4])| {
        let is_tangent = track.interpolation == Interpolation::Cubic && k % 3 != 1;
        let origin = if is_tangent { change(DVec4::ZERO) } else { DVec4::ZERO };
        (change(Vec4::from_array(*value).as_dvec4()) - origin).as_vec4().to_array()
    };
    Track { node, times: track.times.clone(), values: track.values.iter().enumerate().map(value).collect(), ..*track }
}

fn between(before: DQuat, track: &Track, after: DQuat, node: usize) -> Track {
    changed(track, node, |value| (before * DQuat::from_vec4(value) * after).into())
}

/// The product of several rotation tracks, the innermost first, with a key wherever any has one.
fn product(tracks: &[&Track]) -> Track {
    let mut times: Vec<f32> = tracks.iter().flat_map(|track| &track.times).copied().collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    let at = |&time: &f32| {
        tracks.iter().rev().map(|track| track.rotation_at(time.into())).product::<DQuat>().as_quat().to_array()
    };
    Track { values: times.iter().map(at).collect(), times, interpolation: Interpolation::Linear, ..*tracks[0] }
}

impl Model {
    /// Adds the body motion of a .vrma file as a clip with this name, and returns its index.
    pub fn add_motion(&mut self, name: &str, motion: &Model) -> Result<usize> {
        let (ours, theirs) = (self.document.member("extensions")?, motion.document.member("extensions")?);
        let (avatar, facing) = match (ours.get("VRMC_vrm").given(), ours.get("VRM").given()) {
            (Some(avatar), _) => (humanoid(self, &avatar)?, DQuat::IDENTITY),
            (None, Some(avatar)) => (humanoid(self, &avatar)?, ABOUT_TURN),
            (None, None) => refuse!("a motion needs a VRM avatar, and the model is none"),
        };
        let Some(animation) = theirs.get("VRMC_vrm_animation").given().filter(|_| !motion.clips().is_empty()) else {
            refuse!("this is no VRM animation: give a .vrma file");
        };
        let (actor, tracks) = (humanoid(motion, &animation)?, motion.tracks(0, |_| true)?);
        let pairs: BTreeMap<_, _> = actor.iter().filter_map(|(bone, &from)| Some((from, *avatar.get(bone)?))).collect();

        let mut turns = BTreeMap::new();
        for track in tracks.iter().filter(|track| track.property == Property::Rotation) {
            let [parent, own] = [above(motion, track.node), motion.nodes()[track.node].world]
                .map(|space| facing * Transform::of(space).rotation);
            turns.insert(track.node, between(parent, track, own.conjugate(), track.node));
        }
        let mut moved = Vec::new();
        for (&from, &to) in &pairs {
            // A bone also takes the turns of those just above it that the avatar lacks.
            let own = motion.lineage(from).take_while(|node| *node == from || !pairs.contains_key(node));
            let turn = match own.filter_map(|node| turns.get(&node)).collect::<Vec<_>>()[..] {
                [] => continue,
                [only] => only.clone(),
                ref several => product(several),
            };
            let [parent, own] = [above(self, to), self.nodes()[to].world].map(|space| Transform::of(space).rotation);
            moved.push(between(parent.conjugate(), &turn, own, to));
        }
        let hips = actor.get("hips").zip(avatar.get("hips"));
        let steps = tracks
            .iter()
            .find(|track| track.property == Property::Translation && hips.is_some_and(|hips| *hips.0 == track.node));
        moved.extend(steps.zip(hips).map(|(steps, (_, &to))| self.stride(to, motion, steps, facing)));
        if moved.is_empty() {
            refuse!("this animation moves none of the avatar's bones");
        }
        // The clip is as long as the animation, even where only the face moves at its end.
        hold_until(&mut moved[0], motion.clips()[0].end as f32);
        self.add_clip(name, &moved)
    }

    /// The hips' translation, in proportion to their height.
    fn stride(&self, hips: usize, motion: &Model, steps: &Track, facing: DQuat) -> Track {
        let ratio = self.nodes()[hips].world.translation.y / motion.nodes()[steps.node].world.translation.y;
        let size = DVec3::splat(if ratio.is_finite() && ratio > 0.0 { ratio } else { 1.0 });
        let turned = DAffine3::from_scale_rotation_translation(size, facing, DVec3::ZERO);
        let change = above(self, hips).inverse() * turned * above(motion, steps.node);
        changed(steps, hips, |value| change.transform_point3(value.truncate()).extend(0.0))
    }
}

fn hold_until(track: &mut Track, end: f32) {
    let count = track.values.len();
    if track.times.last().is_some_and(|&last| last < end) {
        track.times.push(end);
        if track.interpolation == Interpolation::Cubic {
            track.values[count - 1] = [0.0; 4];
            track.values.extend([[0.0; 4], track.values[count - 2], [0.0; 4]]);
        } else {
            track.values.push(track.values[count - 1]);
        }
    }
}
