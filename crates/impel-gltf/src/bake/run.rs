//! Plays a clip through some lines, at a step of their own, and reads keys off between the steps.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::plan::{Dynamics, Line, joints};
use super::pose::Pose;
use super::skeleton::Skeleton;
use super::spring_bones::SpringBones;
use super::strand::Strand;
use crate::rig::mix;
use crate::{Clip, Setup};

/// A key within this share of a step is on it.
const ON_STEP: f64 = 1e-3;
/// The waves that make up gusts: each one's rate as a share of `gust_rate`, and its push along the wind, across it and
/// over it. The rates have no small common multiple.
const GUSTS: [(f64, [f64; 3]); 4] =
    [(0.37, [0.45, 0.0, 0.0]), (1.0, [0.4, 0.0, 0.15]), (1.51, [0.0, 0.35, 0.0]), (2.83, [0.15, 0.1, 0.15])];

/// For each of the lines' joints, its rotation at each key.
pub type Keys = Vec<Vec<[f32; 4]>>;

pub struct Run<'a> {
    setup: &'a Setup,
    /// One of the plan's stages.
    lines: &'a [Line],
    clip: &'a Clip,
    skeleton: Skeleton<'a>,
    /// By line, once it has started.
    states: Vec<State<'a>>,
    poses: Vec<Pose>,
    steps: usize,
    /// Seconds.
    step: f64,
}

enum State<'a> {
    Strand(Box<Strand>),
    SpringBones(Box<SpringBones<'a>>),
}

/// What the lines do at a moment.
#[derive(Clone, Copy)]
enum Move {
    Start,
    StartAgain,
    Follow,
}

impl<'a> State<'a> {
    fn settled(line: &'a Line, skeleton: &Skeleton, pose: &Pose) -> Self {
        match &line.dynamics {
            Dynamics::Strand(traits) => Self::Strand(Strand::settled(traits.clone(), pose).into()),
            Dynamics::SpringBones(traits) => {
                Self::SpringBones(SpringBones::settled(traits, line, skeleton, pose).into())
            }
        }
    }

    fn rotations(&self, line: &Line, skeleton: &Skeleton, out: &mut Vec<DQuat>) {
        match self {
            Self::Strand(strand) => skeleton.rotations(line, |bone, _| strand.direction(bone), out),
            Self::SpringBones(bones) => out.extend(bones.rotations()),
        }
    }
}

impl<'a> Run<'a> {
    pub fn new(setup: &'a Setup, lines: &'a [Line], clip: &'a Clip, skeleton: Skeleton<'a>) -> Self {
        let (duration, rate) = (clip.end - clip.start, lines[0].step_rate());
        // The nearest whole number of steps fills the clip. Spring bones keep a player's very frames, unless they loop.
        let (steps, step) = if lines[0].is_strand() || setup.looped {
            let steps = (duration * rate).round();
            (steps as usize, duration / steps.max(1.0))
        } else {
            ((duration * rate - ON_STEP).ceil() as usize, rate.recip())
        };
        Self {
            setup,
            lines,
            clip,
            skeleton,
            states: Vec::new(),
            poses: vec![Pose::default(); lines.len()],
            steps,
            step,
        }
    }

    pub fn step_times(&self) -> Vec<f32> {
        (0..=self.steps).map(|count| (self.clip.start + count as f64 * self.step) as f32).collect()
    }

    /// Plays the clip once: the first time from rest, and after that on from its end.
    pub fn play(&mut self, times: &[f32]) -> Keys {
        let (start, step, last) = (self.clip.start, self.step, self.steps as f64);
        let in_steps = |&time: &f32| {
            let place = if last > 0.0 { ((f64::from(time) - start) / step).clamp(0.0, last) } else { 0.0 };
            if (place - place.round()).abs() < ON_STEP { place.round() } else { place }
        };
        let mut due = times.iter().map(in_steps).peekable();
        let mut keys: Keys = joints(self.lines).map(|_| Vec::with_capacity(times.len())).collect();
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for count in 0..=self.steps {
            let now = count as f64;
            match count {
                0 if self.states.is_empty() => self.start(),
                0 => self.advance(start, Move::StartAgain),
                _ => self.advance(start + now * step, Move::Follow),
            }
            if due.peek().is_some_and(|&place| place < now + 1.0) {
                std::mem::swap(&mut before, &mut after);
                after.clear();
                let lines = self.lines.iter().zip(&self.states);
                lines.for_each(|(line, state)| state.rotations(line, &self.skeleton, &mut after));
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

    fn start(&mut self) {
        self.advance(self.clip.start, Move::Start);
        // A constraint may follow a bone that has just settled.
        if self.skeleton.has_constraints() {
            self.states.clear();
            self.advance(self.clip.start, Move::Start);
        }
    }

    fn advance(&mut self, time: f64, how: Move) {
        self.skeleton.seek(time);
        let (mut rotations, mut base) = (Vec::new(), None);
        if !self.lines[0].is_strand() {
            self.skeleton.lag();
            // Spring bones are anchored before any swings: a branch that is whipped round has not been teleported.
            for (line, pose) in self.lines.iter().zip(&mut self.poses) {
                pose.anchor = self.skeleton.anchor(line, &mut base);
            }
        }
        for (index, line) in self.lines.iter().enumerate() {
            let wind = self.wind(time, line.chain) * line.scale;
            let (skeleton, pose) = (&self.skeleton, &mut self.poses[index]);
            if line.is_strand() {
                pose.anchor = skeleton.anchor(line, &mut base);
                skeleton.measure(line, pose);
            }
            pose.colliders.clear();
            pose.colliders.extend(line.colliders.iter().map(|&k| skeleton.collider(&self.setup.colliders[k])));
            pose.center = self.setup.chains[line.chain].center.map(|center| skeleton.moved(Some(center)));
            pose.wind = wind;
            match (how, self.states.get_mut(index)) {
                (Move::Start, _) | (_, None) => self.states.push(State::settled(line, skeleton, pose)),
                (Move::StartAgain, Some(State::Strand(strand))) => strand.cut_to(pose),
                (Move::StartAgain, Some(State::SpringBones(bones))) => bones.cut_to(pose),
                (Move::Follow, Some(State::Strand(strand))) => strand.follow(pose, self.step),
                (Move::Follow, Some(State::SpringBones(bones))) => bones.follow(skeleton, pose, self.step),
            }
            if line.riders.is_some() || !line.is_strand() {
                rotations.clear();
                self.states[index].rotations(line, skeleton, &mut rotations);
                self.skeleton.swing(line, &rotations);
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
