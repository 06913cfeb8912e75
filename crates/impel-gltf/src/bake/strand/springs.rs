//! The rest-pose rows: three soft rows a bone, which hold its span to the pose's.
//!
//! A bone with span d, whose span in the pose is p, pulls its tail with k(p − d) + c(ṗ − ḋ), and its head the other way.
//! With k in proportion to the mass that the bone carries, a strand swings like a chain that hangs along its pose, so
//! bends travel outward and grow. The three axes share one tridiagonal matrix, and are eliminated together.

use std::f64::consts::TAU;

use glam::DVec3;

use super::{Bone, Pose, Strand};

/// Rounds of inverse iteration. Each divides the error in a chain's slowest mode by about five.
const ROUNDS: usize = 12;

/// One bone's constants, for a strand of unit mass and length, and its part of the elimination.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spring {
    /// Of the particle at its tail.
    pub mass: f64,
    /// The mass that it carries, over its length: the stiffness that a unit of gravity would give it.
    load: f64,
    stiffness: f64,
    damping: f64,
    /// Its tail's velocity is `own`, plus this `share` of its head's.
    own: DVec3,
    share: f64,
}

/// Finds the constants that give the bones their frequencies and damping ratios, however many there are.
pub fn tune(bones: &[Bone]) -> Vec<Spring> {
    let total: f64 = bones.iter().map(|bone| bone.length).sum();
    let mut springs = vec![Spring::default(); bones.len()];
    let (mut carried, mut beyond) = (0.0, 0.0);
    for (spring, bone) in springs.iter_mut().zip(bones).rev() {
        let length = bone.length / total;
        spring.mass = 0.5 * (length + beyond);
        carried += spring.mass;
        (spring.load, beyond) = (carried / length, length);
    }
    let slowest = slowest_mode(&springs);
    for (spring, bone) in springs.iter_mut().zip(bones) {
        let rate = TAU * bone.stiffness;
        let hanging = (rate * rate + slowest * bone.gravity).sqrt();
        spring.stiffness = spring.load * rate * rate / slowest;
        spring.damping = spring.load * 2.0 * bone.damping * hanging / slowest;
    }
    springs
}

/// The least ω² of the chain whose stiffnesses are the loads.
fn slowest_mode(springs: &[Spring]) -> f64 {
    let (mut shape, mut tip) = (vec![1.0; springs.len()], 1.0);
    for _ in 0..ROUNDS {
        let mut force = 0.0;
        for (part, spring) in shape.iter_mut().zip(springs).rev() {
            force += spring.mass * *part / tip;
            *part = force / spring.load;
        }
        tip = 0.0;
        for part in &mut shape {
            tip += *part;
            *part = tip;
        }
    }
    tip.recip()
}

impl Strand {
    /// Gives the particles the impulses of weight, air and the rest-pose rows over a step.
    pub(super) fn pull_toward(&mut self, to: &Pose, time: f64, size: f64) {
        // The modelled pose bears the weight that it was modelled under. What ran along a bone still hangs from it.
        let borne = self.pose.anchor.turn * self.traits.down * (1.0 - self.traits.sag);
        let (weight, wind) = ((self.traits.down - borne) * size, to.wind * size);
        let particles = &mut self.rows.particles;
        // What the bones further out add to a particle's mass and momentum.
        let (mut outer_mass, mut outer_momentum) = (0.0, DVec3::ZERO);
        for (k, spring) in self.springs.iter_mut().enumerate().rev() {
            let (bone, rod, span) = (&self.traits.bones[k], &self.rods[k], self.pose.spans[k]);
            let per_length = rod.length.recip();
            let stiffness = spring.stiffness + spring.load * bone.gravity * (borne.dot(span) * per_length).max(0.0);
            // Stiffness needs half a step's worth of damping to be stable. Tension stiffens a chain sideways too
            // (Andrews, Teichmann and Kry 2017).
            let least = 0.5 * time * stiffness + self.rows.rods[k].impulse.abs() * per_length;
            let damping = spring.damping.max(least);
            let pull = (span - rod.direction * rod.length) * (time * stiffness) + (to.spans[k] - span) * damping;

            let air = weight * bone.gravity + wind * bone.drag;
            let mass = spring.mass * (1.0 + time * bone.drag) + outer_mass;
            let momentum = (particles[k + 1].velocity + air * time) * spring.mass + outer_momentum;
            let give = (mass + time * damping).recip();
            (spring.own, spring.share) = ((momentum + pull) * give, time * damping * give);
            (outer_mass, outer_momentum) = (mass * spring.share, momentum - spring.own * mass);
        }
        let mut head = particles[0].velocity;
        for (spring, particle) in self.springs.iter().zip(&mut particles[1..]) {
            head = spring.own + head * spring.share;
            particle.velocity = head;
        }
    }
}
