//! One row of a joint among wide bodies.

use super::body::Body;
use super::graph::ENDS;
use crate::joints::Bound;
use crate::solver::Twist;

/// One body's part in a row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    pub node: usize,
    pub jacobian: Twist,
    /// M⁻¹·Jᵀ
    pub response: Twist,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub terms: [Term; ENDS],
    pub others: Vec<Term>,
    /// J·M⁻¹·Jᵀ, and what the compliance adds to it.
    pub diagonal: f64,
    pub softness: f64,
    pub error: f64,
    /// ∂C/∂t
    pub rate: f64,
    pub length: f64,
    /// b, as in [`impel_wide::Joints`]; one over the radius that its ends swing on; and its pace.
    pub bend: f64,
    pub curvature: f64,
    pub pace: f64,
    pub bias: f64,
    pub bound: Bound,
    /// Of λ in this solve.
    pub bounds: [f64; 2],
    /// Whether the factors have it.
    pub is_active: bool,
    pub impulse: f64,
    /// λ of the last position solve, and the mean force of the last substep.
    pub drifted: f64,
    pub force: f64,
    /// Whether its joint has broken, and the energy that the jerk under way has taken.
    pub is_broken: bool,
    pub jerk: f64,
    /// What it has done so far in this step.
    pub work: f64,
}

impl Row {
    #[inline(always)]
    pub fn is_one_sided(&self) -> bool {
        self.bound == Bound::AtLeast
    }

    #[inline(always)]
    pub fn term(&self, end: usize) -> &Term {
        self.terms.get(end).unwrap_or_else(|| &self.others[end - ENDS])
    }

    #[inline(always)]
    pub fn each_term(&self, mut act: impl FnMut(&Term)) {
        self.terms.iter().for_each(&mut act);
        self.others.iter().for_each(act);
    }

    /// Ċ
    #[inline(always)]
    pub fn speed(&self, bodies: &[Body]) -> f64 {
        let mut speed = self.rate;
        self.each_term(|term| speed += term.jacobian.dot(&bodies[term.node].velocity, true));
        speed
    }

    #[inline(always)]
    pub fn push(&self, bodies: &mut [Body], change: f64) {
        self.each_term(|term| bodies[term.node].velocity = bodies[term.node].velocity + term.response * change);
    }

    /// Sets λ as near to `wanted` as its bounds allow. Returns the change.
    #[inline(always)]
    pub fn set(&mut self, bodies: &mut [Body], wanted: f64) -> f64 {
        let impulse = wanted.max(self.bounds[0]).min(self.bounds[1]);
        let change = impulse - std::mem::replace(&mut self.impulse, impulse);
        self.push(bodies, change);
        change
    }

    /// The work of λ in the solve that has just ended: on all of its bodies, and on those that it cannot move.
    #[inline(always)]
    pub fn last_work(&self, bodies: &[Body]) -> [f64; 2] {
        let mut sums = [0.0; 2];
        self.each_term(|term| {
            let body = &bodies[term.node];
            let done = 0.5 * self.impulse * term.jacobian.dot(&(body.velocity + body.last), true);
            sums = [sums[0] + done, sums[1] + if body.slot == 0 { done } else { 0.0 }];
        });
        sums
    }
}
