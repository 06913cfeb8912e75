//! Takes a strand from pose to pose: settling, teleports, and steps short enough for what moves fast.

use glam::DVec3;

use super::{Strand, TURN, Traits};
use crate::bake::pose::{Mount, Pose};
use crate::bake::teleport::Movement;

/// The most parts that one step is divided into.
const MOST_PARTS: f64 = 32.0;
/// Settling: its step, the share of their speed that particles keep in each, and the most steps.
const SETTLING: (f64, f64, usize) = (1.0 / 240.0, 0.97, 2400);
/// Radians a second below which a strand is still.
const STILL: f64 = 1e-4;

impl Strand {
    /// A strand that has come to rest in a pose.
    pub fn settled(traits: Traits, pose: &Pose) -> Self {
        let (mut strand, (time, kept, most)) = (Self::new(traits, pose), SETTLING);
        let mut was_still = false;
        for _ in 0..most {
            strand.step(pose, time);
            strand.rows.particles.iter_mut().for_each(|particle| particle.velocity *= kept);
            let is_still = strand.turning < STILL;
            if is_still && was_still {
                break;
            }
            was_still = is_still;
        }
        strand
    }

    /// Advances by `time`, to the pose in `to`, which is left holding an older one.
    pub fn follow(&mut self, to: &mut Pose, time: f64) {
        if let (Some(from), Some(center)) = (self.pose.center, to.center) {
            self.carry(Mount::of(from), Mount::of(center));
        }
        let jerk = self.ride_out_jumps(to, time);
        let parts = self.parts(to, time, jerk);
        for left in (2..=parts).rev() {
            let next = between(&self.pose, to, (left as f64).recip());
            self.step(&next, time / parts as f64);
            self.pose = next;
        }
        self.step(to, time / parts as f64);
        std::mem::swap(&mut self.pose, to);
    }

    /// Moves it, with all its motion, to a pose that it does not feel itself reach: a loop's start, from its end.
    pub fn cut_to(&mut self, pose: &Pose) {
        self.carry(self.pose.anchor, pose.anchor);
        self.pose.clone_from(pose);
    }

    /// Moves everything rigidly, as from one mount to another.
    fn carry(&mut self, from: Mount, to: Mount) {
        let turn = (to.turn * from.turn.conjugate()).normalize();
        let moved = |place: DVec3| to.position + turn * (place - from.position);
        let Pose { anchor, spans, colliders, .. } = &mut self.pose;
        *anchor = Mount { position: moved(anchor.position), turn: turn * anchor.turn };
        colliders.iter_mut().for_each(|collider| collider.carry(moved, turn));
        let directions = self.rods.iter_mut().map(|rod| &mut rod.direction);
        let velocities = self.rows.particles.iter_mut().map(|particle| &mut particle.velocity);
        for vector in spans.iter_mut().chain(directions).chain(velocities) {
            *vector = turn * *vector;
        }
        self.course.turn(turn);
    }

    /// Carries it through a teleport as if the anchor had kept its course. Returns the change of speed that it feels.
    fn ride_out_jumps(&mut self, to: &Pose, time: f64) -> f64 {
        let Movement { gain, jerk } = self.course.follow(self.pose.anchor, to.anchor, time, self.traits.jump);
        if gain != DVec3::ZERO {
            self.rows.particles.iter_mut().for_each(|particle| particle.velocity += gain);
        }
        jerk.unwrap_or_else(|| {
            self.carry(self.pose.anchor, to.anchor);
            self.pose.colliders.clone_from(&to.colliders);
            self.carry(to.anchor, self.course.before(to.anchor, time));
            0.0
        })
    }

    /// How many parts a step needs, for no bone to turn far in one.
    fn parts(&self, to: &Pose, time: f64, jerk: f64) -> usize {
        let (size, anchor) = (self.length(), self.pose.anchor.position);
        let mut blow = jerk * time;
        for (collider, later) in self.pose.colliders.iter().zip(&to.colliders) {
            let travel = collider.travel(later, anchor, size, to.anchor.position - anchor);
            if travel > blow && collider.approach(anchor, DVec3::ZERO).gap < size + travel {
                blow = travel;
            }
        }
        let turn = (self.turning * time).max(blow * self.rods.len() as f64 / size);
        ((turn / TURN[0]).min(MOST_PARTS - 1.0)) as usize + 1
    }
}

/// The pose this `share` of the way from one to another.
fn between(from: &Pose, to: &Pose, share: f64) -> Pose {
    let span = |(a, b): (&DVec3, &DVec3)| {
        a.lerp(*b, share).normalize_or_zero() * (a.length() + (b.length() - a.length()) * share)
    };
    Pose {
        anchor: Mount {
            position: from.anchor.position.lerp(to.anchor.position, share),
            turn: from.anchor.turn.lerp(to.anchor.turn, share),
        },
        spans: from.spans.iter().zip(&to.spans).map(span).collect(),
        colliders: from.colliders.iter().zip(&to.colliders).map(|(now, later)| now.toward(later, share)).collect(),
        wind: to.wind,
        center: to.center,
    }
}
