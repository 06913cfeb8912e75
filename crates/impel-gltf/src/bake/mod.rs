//! From a model and a set-up to new keys.

mod collider;
mod layout;
mod plan;
mod pose;
mod run;
mod skeleton;
mod spring_bones;
mod strand;
mod teleport;

use std::collections::BTreeMap;

use glam::{DQuat, Quat};
use impel::internal::limits;
pub(crate) use layout::layout;
use plan::{Plan, joints};
use run::{Keys, Run};
use skeleton::Skeleton;

use crate::error::{Result, refuse};
use crate::rig::{Property, Track, mix};
use crate::setup::ease;
use crate::{Model, Setup};

/// A loop is played until its ends are this close, in radians, twice running.
const CLOSED: f64 = 2e-4;
/// Failing that, it is played for this many seconds, but within these numbers of times.
const LOOP_SECONDS: f64 = 30.0;
const LOOP_PASSES: [f64; 2] = [3.0, 300.0];
/// Two keys closer than this share of a frame are one.
const SAME_FRAME: f64 = 0.01;

/// One clip's new keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Baked {
    /// Among the model's.
    pub clip: usize,
    /// Seconds.
    pub times: Vec<f32>,
    /// Each swinging node, and its rotation (x, y, z, w) at each of the times.
    pub rotations: Vec<(usize, Vec<[f32; 4]>)>,
}

/// Bakes each of the set-up's clips. `progress` hears the share that is done.
pub fn bake(model: &Model, setup: &Setup, mut progress: impl FnMut(f64)) -> Result<Vec<Baked>> {
    let clips: Vec<_> =
        (0..model.clips().len()).filter(|clip| setup.clips.is_empty() || setup.clips.contains(clip)).collect();
    let plan = Plan::new(model, setup)?;
    check_size(model, setup, &plan, &clips)?;
    clips.iter().try_for_each(|&clip| check_unbaked(model, &plan, clip))?;
    let one = |(done, &clip): (usize, &usize)| {
        progress(done as f64 / clips.len() as f64);
        bake_planned(model, setup, &plan, clip)
    };
    clips.iter().enumerate().map(one).collect()
}

fn check_size(model: &Model, setup: &Setup, plan: &Plan, clips: &[usize]) -> Result<()> {
    let (mut frames, mut duration) = (0.0, 0.0);
    for clip in clips.iter().map(|&clip| &model.clips()[clip]) {
        let seconds = clip.end - clip.start;
        if seconds > limits::CLIP_SECONDS {
            refuse!("clip `{}` lasts {seconds:.3e} s, over the limit of {} s", clip.label, limits::CLIP_SECONDS);
        }
        (frames, duration) = (frames + seconds * setup.fps + 2.0, f64::max(duration, seconds));
    }
    // A stage that others ride on keeps a key at each of its steps, for one clip at a time.
    let carriers = plan.stages().filter(|stage| stage.1).flat_map(|(lines, _)| joints(lines));
    let keys = frames * (joints(&plan.lines).count() + plan.stubs.len()) as f64
        + duration * carriers.map(|(line, _)| line.step_rate()).sum::<f64>();
    if keys > limits::KEYS as f64 {
        refuse!("{keys:.0} keys are over the limit of {}: lower --fps, or choose a --clip", limits::KEYS);
    }
    Ok(())
}

fn check_unbaked(model: &Model, plan: &Plan, clip: usize) -> Result<()> {
    let baked = model.baked_bones(clip)?;
    if let Some((_, joint)) = joints(&plan.lines).find(|(_, joint)| baked.contains(&joint.node)) {
        refuse!(
            "`{}` is already baked in clip `{}`, and would swing twice: bake from the exported file, or choose another --clip or --chain",
            model.nodes()[joint.node].label,
            model.clips()[clip].label
        );
    }
    Ok(())
}

fn bake_planned(model: &Model, setup: &Setup, plan: &Plan, clip: usize) -> Result<Baked> {
    let mut matters = vec![false; model.nodes().len()];
    plan.nodes.iter().chain(&plan.stubs).for_each(|&node| matters[node] = true);
    let tracks = model.tracks(clip, |node| matters[node])?;
    let turning = tracks.iter().filter(|track| track.property == Property::Rotation);
    let job = Job { model, setup, clip, keyed: turning.map(|track| (track.node, track)).collect() };
    let times = job.times(plan);

    let swung = job.swing(plan, &tracks, &times);
    let mut rotations = Vec::new();
    for ((line, joint), mut keys) in joints(&plan.lines).zip(swung) {
        job.blend(line.chain, joint.node, &times, &mut keys);
        if !keys.as_flattened().iter().all(|part| part.is_finite()) {
            let (bone, clip) = (&model.nodes()[joint.node].label, &model.clips()[clip].label);
            refuse!("`{bone}` cannot be followed in clip `{clip}`: it is moved or scaled past the range of numbers");
        }
        rotations.push((joint.node, keys));
    }
    let unkeyed = plan.stubs.iter().filter(|stub| !job.keyed.contains_key(stub));
    rotations.extend(unkeyed.map(|&stub| (stub, vec![narrow(model.nodes()[stub].rest.rotation); times.len()])));
    Ok(Baked { clip, times, rotations })
}

struct Job<'a> {
    model: &'a Model,
    setup: &'a Setup,
    clip: usize,
    /// By node: the rotation keys that it swings about.
    keyed: BTreeMap<usize, &'a Track>,
}

impl Job<'_> {
    fn share(&self, chain: usize, time: f32) -> f64 {
        self.setup.blend * self.setup.chains[chain].blend.at(self.clip, time.into())
    }

    /// The frames, and the clip's end. Where the swing is blended out, the old keys stay too.
    fn times(&self, plan: &Plan) -> Vec<f32> {
        let (clip, fps) = (&self.model.clips()[self.clip], self.setup.fps);
        let frames = (0..).map(|frame| clip.start + f64::from(frame) / fps).take_while(|&time| time < clip.end);
        let mut times: Vec<_> = frames.map(|time| time as f32).collect();
        for (line, joint) in joints(&plan.lines) {
            let old = self.keyed.get(&joint.node).map_or(&[][..], |track| &track.times);
            times.extend(old.iter().filter(|&&time| time >= 0.0 && self.share(line.chain, time) == 0.0));
        }
        let apart = |earlier: f32, later: f32| f64::from(later - earlier) * fps > SAME_FRAME;
        times.retain(|&time| apart(time, clip.end as f32));
        times.sort_by(f32::total_cmp);
        times.dedup_by(|later, earlier| !apart(*earlier, *later));
        times.push(clip.end as f32);
        times
    }

    /// Plays each stage in turn. To later stages, the swing of one that they ride on is so many keys.
    fn swing(&self, plan: &Plan, tracks: &[Track], times: &[f32]) -> Keys {
        let (mut keys, mut carriers) = (Keys::new(), Vec::new());
        for (lines, is_ridden) in plan.stages() {
            let skeleton = Skeleton::new(self.model, plan, tracks.iter().chain(&carriers));
            let mut run = Run::new(self.setup, lines, &self.model.clips()[self.clip], skeleton);
            let steps = is_ridden.then(|| run.step_times());
            let due = steps.as_deref().unwrap_or(times);
            let swung = if self.setup.looped && due.len() > 1 { play_round(&mut run, due) } else { run.play(due) };
            let Some(steps) = steps else {
                keys.extend(swung);
                continue;
            };
            for ((_, joint), values) in joints(lines).zip(swung) {
                let track = Track::of_rotations(joint.node, steps.clone(), values);
                keys.push(times.iter().map(|&time| narrow(track.rotation_at(time.into()))).collect());
                carriers.push(track);
            }
        }
        keys
    }

    /// Mixes a bone's swung keys with its old ones, and keeps each on the same side of the sphere as the last.
    fn blend(&self, chain: usize, node: usize, times: &[f32], keys: &mut [[f32; 4]]) {
        let (track, rest) = (self.keyed.get(&node), self.model.nodes()[node].rest.rotation);
        let old = |time: f32| track.map_or(rest, |track| track.rotation_at(time.into()));
        let mut last = old(times[0]);
        for (key, &time) in keys.iter_mut().zip(times) {
            let share = self.share(chain, time);
            let rotation = if share < 1.0 { mix(old(time), widen(*key), share).normalize() } else { widen(*key) };
            last = if rotation.dot(last) < 0.0 { -rotation } else { rotation };
            *key = narrow(last);
        }
    }
}

fn widen(key: [f32; 4]) -> DQuat {
    Quat::from_array(key).as_dquat()
}

fn narrow(rotation: DQuat) -> [f32; 4] {
    rotation.as_quat().to_array()
}

/// Plays a clip round until it repeats itself, then fades the last pass into the one before. The result starts where
/// that one ends, so it closes in pose and in speed even if the motion never repeats.
fn play_round(run: &mut Run, times: &[f32]) -> Keys {
    let (start, duration) = (f64::from(times[0]), f64::from(times[times.len() - 1] - times[0]));
    let closes = |keys: &Keys| {
        let ends = keys.iter().map(|keys| (widen(keys[0]), widen(keys[keys.len() - 1])));
        ends.into_iter().all(|(first, last)| 2.0 * (first.conjugate() * last).xyz().length() < CLOSED)
    };
    let (mut earlier, mut last) = (run.play(times), run.play(times));
    for _ in 2..(LOOP_SECONDS / duration).clamp(LOOP_PASSES[0], LOOP_PASSES[1]) as usize {
        if closes(&earlier) && closes(&last) {
            break;
        }
        earlier = last;
        last = run.play(times);
    }
    for (keys, earlier) in last.iter_mut().zip(earlier) {
        for ((key, earlier), &time) in keys.iter_mut().zip(earlier).zip(times) {
            *key = narrow(mix(widen(*key), widen(earlier), ease((f64::from(time) - start) / duration)).normalize());
        }
    }
    last
}
