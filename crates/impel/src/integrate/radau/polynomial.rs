//! One step's polynomials, four components at a time.

use glam::DVec4;

use super::table::{BASIS, NODES, ONCE, ORDER, POWERS, TWICE};

pub const LANES: usize = 4;

/// Four components of the system. A first-order variable is a velocity whose position nobody reads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    /// At the step's start.
    pub position: DVec4,
    pub velocity: DVec4,
    /// What rounding has so far kept out of those two (Kahan's summation).
    carry: [DVec4; 2],
    /// The acceleration's coefficients: gⱼ while a step is being solved, and bₖ otherwise.
    pub terms: [DVec4; ORDER],
}

impl Block {
    pub fn restart(&mut self, position: DVec4, velocity: DVec4) {
        (self.position, self.velocity, self.carry) = (position, velocity, [DVec4::ZERO; 2]);
    }

    /// Stretches the polynomial to a step this many times as long.
    #[inline]
    pub fn stretch(&mut self, stretch: f64) {
        let mut scale = 1.0;
        for term in &mut self.terms[1..] {
            scale *= stretch;
            *term *= scale;
        }
    }

    /// Stretches the polynomial, and changes from bₖ to gⱼ.
    #[inline]
    pub fn open(&mut self, stretch: f64) {
        self.stretch(stretch);
        for j in (2..ORDER).rev() {
            for (k, power) in POWERS[j][..j].iter().enumerate().skip(1) {
                self.terms[k] -= *power * self.terms[j];
            }
        }
    }

    /// Changes from gⱼ to bₖ.
    #[inline]
    pub fn close(&mut self) {
        for (j, powers) in POWERS.iter().enumerate().take(ORDER).skip(2) {
            for (k, power) in powers[..j].iter().enumerate().skip(1) {
                self.terms[k] += *power * self.terms[j];
            }
        }
    }

    /// Σ weightⱼ·gⱼ. The term found last, at the node before this one, is added last so that the rest need not wait.
    #[inline(always)]
    fn weigh<const NODE: usize>(&self, weights: &[f64; ORDER]) -> DVec4 {
        let newest = NODE - 1;
        let others = (0..ORDER).rev().filter(|&j| j != newest).map(|j| weights[j] * self.terms[j]);
        others.reduce(|sum, term| sum + term).unwrap_or_default() + weights[newest] * self.terms[newest]
    }

    #[inline(always)]
    pub fn position_at<const NODE: usize>(&self, length: f64) -> DVec4 {
        let coasting = NODES[NODE] * length * self.velocity + self.carry[0];
        self.position + (coasting + length * length * self.weigh::<NODE>(&TWICE[NODE]))
    }

    #[inline(always)]
    pub fn velocity_at<const NODE: usize>(&self, length: f64) -> DVec4 {
        self.velocity + (self.carry[1] + length * self.weigh::<NODE>(&ONCE[NODE]))
    }

    /// Makes the polynomial pass through this acceleration at a node.
    #[inline(always)]
    pub fn fit<const NODE: usize>(&mut self, acceleration: DVec4) {
        let known = (1..NODE).fold(DVec4::ZERO, |sum, j| sum + BASIS[NODE][j] * self.terms[j]);
        self.terms[NODE] = (acceleration - self.terms[0] - known) * (1.0 / BASIS[NODE][NODE]);
    }

    /// The mean acceleration over the step, less that at its start.
    #[inline]
    pub fn mean_change(&self) -> DVec4 {
        (1..ORDER).rev().fold(DVec4::ZERO, |sum, j| sum + ONCE[ORDER][j] * self.terms[j])
    }

    /// How far the position and the velocity have changed, `after` the start of a step of this length.
    #[inline]
    fn changes(&self, after: f64, length: f64) -> [DVec4; 2] {
        let s = after / length;
        let (mut twice, mut once) = (DVec4::ZERO, DVec4::ZERO);
        for (k, &term) in self.terms.iter().enumerate().rev() {
            twice = twice * s + term * (1.0 / ((k + 1) * (k + 2)) as f64);
            once = once * s + term * (1.0 / (k + 1) as f64);
        }
        [
            after * self.velocity + (after * (self.carry[1] + after * twice) + self.carry[0]),
            after * once + self.carry[1],
        ]
    }

    /// The position and the velocity.
    #[inline]
    pub fn motion(&self, after: f64, length: f64) -> [DVec4; 2] {
        let [moved, gained] = self.changes(after, length);
        [self.position + moved, self.velocity + gained]
    }

    pub fn acceleration(&self, s: f64) -> DVec4 {
        self.terms.iter().rev().fold(DVec4::ZERO, |sum, &term| sum * s + term)
    }

    /// A bound on |da/ds| over the step.
    pub fn steepest(&self) -> DVec4 {
        self.terms.iter().enumerate().map(|(k, term)| k as f64 * term.abs()).sum()
    }

    /// Moves the step's start along the polynomial, which goes on as the guess for the next step.
    #[inline]
    pub fn advance(&mut self, after: f64, length: f64) {
        let [moved, gained] = self.changes(after, length);
        let (position, velocity) = (self.position + moved, self.velocity + gained);
        self.carry = [moved - (position - self.position), gained - (velocity - self.velocity)];
        (self.position, self.velocity) = (position, velocity);
        let s = after / length;
        for done in 0..ORDER - 1 {
            for k in (done..ORDER - 1).rev() {
                self.terms[k] += s * self.terms[k + 1];
            }
        }
    }
}
