//! One scalar constraint on any number of bodies.
//!
//! A row finds the impulse λ along Jᵀ that makes its residual, J·v + bias + softness·λ, zero; or positive with λ = 0,
//! if it can only push.

use std::ops::Range;

use super::Twist;
use crate::state::{Account, Work};

/// What a row belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// With the account that its work goes to.
    Joint(Account),
    /// A contact between two bodies.
    Bodies,
    /// A contact with a surface.
    Surface,
    /// With the account of the force that it stands in for.
    Dashpot(Account),
}

impl Source {
    #[inline]
    pub fn is_joint(self) -> bool {
        matches!(self, Self::Joint(_))
    }
}

/// One body's part in a row. The world has none.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub jacobian: Twist,
    /// M⁻¹·Jᵀ: the twist that a unit impulse adds.
    pub response: Twist,
    pub slot: u32,
    /// Whether the row moves this body, and does not only follow it.
    pub moves: bool,
}

/// A row as it was before a solve, from which the solve's work follows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub impulse: f64,
    /// J·v, and the part of it that is a driven body's.
    pub speed: f64,
    pub driven_speed: f64,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub(super) terms: Range<u32>,
    /// J·M⁻¹·Jᵀ: the speed that a unit impulse adds.
    pub inverse_effective_mass: f64,
    /// The speed that it has by itself, as a motor's row has. Wherever this module says J·v, that is included.
    pub rate: f64,
    /// The greatest impulse either way, in a block that is bounded.
    pub most: f64,
    pub bias: f64,
    pub softness: f64,
    pub impulse: f64,
    /// What the last sweep added to the impulse, and the direction in which the sweeps have been going.
    pub(super) change: f64,
    pub(super) direction: f64,
    pub mark: Mark,
    pub source: Source,
    /// Whether any body's spin about x or y enters.
    pub(super) tilts: bool,
    /// Whether the impulse is given, and is not to be solved for.
    pub pinned: bool,
    /// Whether the ledger takes in the work that it absorbs. A rod that keeps its length does none.
    pub lossy: bool,
    /// Whether it moves bodies with mass, and not tracers.
    pub has_mass: bool,
    /// Whether a driven body is in it.
    pub is_driven: bool,
    /// Whether it acts on the world, or on a body that it cannot move.
    pub is_anchored: bool,
}

impl Row {
    /// Its part of the terms, or of anything that is listed by term.
    #[inline(always)]
    pub fn terms<'a, T>(&self, all: &'a [T]) -> &'a [T] {
        &all[self.terms.start as usize..self.terms.end as usize]
    }

    /// J·v
    #[inline(always)]
    pub(super) fn speed(&self, terms: &[Term], twists: &[Twist]) -> f64 {
        let part = |term: &Term| term.jacobian.dot(&twists[term.slot as usize], self.tilts);
        match self.terms(terms) {
            [first, second] => part(first) + part(second) + self.rate,
            terms => terms.iter().fold(self.rate, |sum, term| sum + part(term)),
        }
    }

    /// The residual at a speed J·v.
    #[inline(always)]
    pub(super) fn residual(&self, speed: f64) -> f64 {
        speed + (self.bias + self.softness * self.impulse)
    }

    /// How fast the residual grows with the impulse.
    #[inline(always)]
    pub(super) fn diagonal(&self) -> f64 {
        self.inverse_effective_mass + self.softness
    }

    /// Adds to the impulse, and gives the addition to the bodies.
    #[inline(always)]
    pub(super) fn apply(&mut self, terms: &[Term], twists: &mut [Twist], more: f64) {
        self.impulse += more;
        for term in self.terms(terms) {
            twists[term.slot as usize].add_scaled(&term.response, more, self.tilts);
        }
    }

    /// Makes it rigid and idle, as it was when it was made.
    #[inline]
    pub fn reset(&mut self) {
        (self.bias, self.softness, self.impulse, self.most) = (0.0, 0.0, 0.0, 0.0);
        (self.pinned, self.lossy) = (false, !self.source.is_joint());
    }

    /// Enters its work in the ledger.
    pub fn enter(&self, work: &mut Work, done: f64) {
        match self.source {
            Source::Bodies | Source::Surface => work.contacts += done,
            Source::Joint(account) | Source::Dashpot(account) => {
                work.of(account).into_iter().for_each(|sum| *sum += done)
            }
        }
    }
}
