//! Plays a clip through the engine's strands, at a step of its own, and reads keys off between the steps.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use impel::internal::tails::{Pose, Strand};

use super::plan::Plan;
use super::skeleton::Skeleton;
use crate::rig::mix;
use crate::{Clip, Setup};

/// Steps a second, whatever the rate of the keys. A clip takes the nearest whole number of them.
const STEP_RATE: f64 = 240.0;
/// A key within this share of a step is on it.
const ON_STEP: f64 = 1e-3;
/// The waves that make up gusts: each one's rate as a share of `gust_rate`, and its push along the wind, across it and
/// over it. The rates have no small common multiple.
const GUSTS: [(f64, [f64; 3]); 4] =
    [(0.37, [0.45, 0.0, 0.0]), (1.0, [0.4, 0.0, 0.15]), (1.51, [0.0, 0.35, 0.0]), (2.83, [0.15, 0.1, 0.15])];

/// For each of the plan's joints, its rotation at each key.
pub type Keys = Vec<Vec<[f32; 4]>>;

pub struct Run<'a> {
    setup: &'a Setup,
    plan: &'a Plan,
    clip: &'a Clip,
    skeleton: Skeleton<'a>,
    /// By line, once it has started.
    strands: Vec<Strand>,
    poses: Vec<Pose>,
    steps: usize,
}

/// What the strands do at a moment.
#[derive(Clone, Copy)]
enum Move {
    Start,
    StartAgain,
    Follow(f64),
}

impl<'a> Run<'a> {
    pub fn new(setup: &'a Setup, plan: &'a Plan, clip: &'a Clip, skeleton: Skeleton<'a>) -> Self {
        let steps = ((clip.end - clip.start) * STEP_RATE).round() as usize;
        Self { setup, plan, clip, skeleton, strands: Vec::new(), poses: vec![Pose::default(); plan.lines.len()], steps }
    }

    /// Plays the clip once: the first time from rest, and after that on from its end.
    pub fn play(&mut self, times: &[f32]) -> Keys {
        let step = (self.clip.end - self.clip.start) / self.steps.max(1) as f64;
        let (start, last) = (self.clip.start, self.steps as f64);
        let in_steps = |&time: &f32| {
            let place = if last > 0.0 { ((f64::from(time) - start) / step).clamp(0.0, last) } else { 0.0 };
            if (place - place.round()).abs() < ON_STEP { place.round() } else { place }
        };
        let mut due = times.iter().map(in_steps).peekable();
        let mut keys: Keys = self.plan.joints().map(|_| Vec::with_capacity(times.len())).collect();
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for count in 0..=self.steps {
            let now = count as f64;
            let first = if self.strands.is_empty() { Move::Start } else { Move::StartAgain };
            self.advance(start + now * step, if count == 0 { first } else { Move::Follow(step) });
            if due.peek().is_some_and(|&place| place < now + 1.0) {
                std::mem::swap(&mut before, &mut after);
                after.clear();
                let lines = self.plan.lines.iter().zip(&self.strands);
                lines.for_each(|(line, strand)| self.skeleton.rotations(line, strand, &mut after));
            }
            while let Some(place) = due.next_if(|&place| place <= now) {
                for (joint, keys) in keys.iter_mut().enumerate() {
                    let rotation =
                        if place == now { after[joint] } else { mix(after[joint], before[joint], now - place) };
                    keys.push(rotation.as_quat().to_array());
                }
            }
        }
        keys
    }

    fn advance(&mut self, time: f64, how: Move) {
        self.skeleton.seek(time);
        let (mut rotations, mut mount) = (Vec::<DQuat>::new(), None);
        for (index, line) in self.plan.lines.iter().enumerate() {
            let wind = self.wind(time, line.chain) * line.scale;
            let pose = &mut self.poses[index];
            // Lines side by side often share their base.
            let (_, base) =
                mount.filter(|&(base, _)| base == line.base).unwrap_or_else(|| (None, self.skeleton.mount(line.base)));
            mount = Some((line.base, base));
            self.skeleton.aim(line, base, pose);
            pose.colliders.clear();
            pose.colliders.extend(line.colliders.iter().map(|&k| self.skeleton.collider(&self.setup.colliders[k])));
            pose.vehicle = self.setup.chains[line.chain].center.map(|center| self.skeleton.mount(Some(center)));
            pose.wind = wind;
            match how {
                Move::Start => self.strands.push(Strand::settled(line.traits.clone(), pose)),
                Move::StartAgain => self.strands[index].cut_to(pose),
                Move::Follow(step) => self.strands[index].follow(pose, step),
            }
            if let Some(riders) = line.riders.clone() {
                rotations.clear();
                self.skeleton.rotations(line, &self.strands[index], &mut rotations);
                self.skeleton.swing(line, &rotations, riders);
            }
        }
    }

    /// Each chain meets the gusts at a moment of its own. In a loop, a whole number of each wave fits the clip.
    fn wind(&self, time: f64, chain: usize) -> DVec3 {
        let Setup { wind, gusts, gust_rate, looped, .. } = *self.setup;
        if wind == DVec3::ZERO || gust_rate == 0.0 {
            return wind;
        }
        let (across, over) = wind.normalize().any_orthonormal_pair();
        let (duration, speed) = (self.clip.end - self.clip.start, wind.length());
        let wave = |(share, [along, sideways, upward]): (f64, [f64; 3])| {
            let rate = share * gust_rate;
            let rate = if looped && duration > 0.0 { (rate * duration).round().max(1.0) / duration } else { rate };
            let push = wind * along + (across * sideways + over * upward) * speed;
            push * libm::sin(TAU * rate * time + share * (1.0 + chain as f64))
        };
        wind + GUSTS.into_iter().map(wave).sum::<DVec3>() * gusts
    }
}
