//! The impact budget: how many impacts are followed exactly, when they come faster than the motion moves on.
//!
//! A settling heap and a gap that a driven body closes have no end of them. Once they pass an allowance the slop widens:
//! the overlap that may build up before a step is cut, and the rebound that is ignored. It narrows again as they thin out.
//! A few free bodies have only so many impacts in any time, and so those are all but free of charge.

use crate::solver::ContactEvent;
use crate::solver::broad_phase::CandidatePair;
use crate::solver::scale::{FINE, TOUCHING};
use crate::solver::step_limits::fastest;
use crate::state::State;

/// The widest slop, as a share of a body's size.
const WIDEST_SLOP: f64 = 0.02;
/// The allowance, in impacts times the bodies and rows that each one has to visit.
const ALLOWANCE: f64 = 20_000.0;
/// The allowance in impacts among a few bodies. Two blocks can count out seven digits of π within it.
const ALLOWANCE_OF_FEW: f64 = 1e7;
/// The most moving bodies that are few.
const FEW: usize = 8;
/// Among more, an elastic pair counts as one of few if it was among this many that struck last.
const RECENT: usize = 4;
/// The slivers of steps that it may take to get from one impact to the next.
const SLIVERS: u8 = 4;
/// How many impacts past the allowance it takes to reach the widest slop.
const RAMP: f64 = 20.0;
/// The impacts that are forgiven in the time of one ordinary step.
const FORGIVEN: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct ImpactBudget {
    /// Both in impacts.
    debt: f64,
    allowance: f64,
    since: f64,
    /// As a share of a body's size.
    slop: f64,
    /// Whether the last impact was one among a few bodies.
    was_among_few: bool,
    /// The pairs that rebounded last, the latest first.
    recent: [Option<ContactEvent>; RECENT],
    /// How many slivers of steps there have been in a row with no impact, and how many of those have ended at a touch.
    slivers: u8,
    stalls: u8,
}

impl Default for ImpactBudget {
    fn default() -> Self {
        Self {
            debt: 0.0,
            allowance: ALLOWANCE,
            since: 0.0,
            slop: TOUCHING,
            was_among_few: true,
            recent: [None; RECENT],
            slivers: 0,
            stalls: 0,
        }
    }
}

impl ImpactBudget {
    /// As a share of a body's size.
    #[inline]
    pub fn slop(&self) -> f64 {
        self.slop
    }

    /// Whether the slop is more than halfway to its widest, and so about as wide as a negligible rebound.
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.debt > self.allowance + 0.5 * RAMP
    }

    /// Takes in an instant's impacts, given the pairs that rebounded and the number of moving bodies.
    pub(super) fn note_impacts<'a>(
        &mut self,
        pairs: impl Iterator<Item = &'a CandidatePair>,
        bodies: usize,
        is_driven: bool,
    ) {
        let mut are_recent = None;
        for candidate in pairs {
            let place = self.recent.iter().position(|&key| key == Some(candidate.key));
            are_recent = Some(are_recent.unwrap_or(true) && place.is_some() && candidate.restitution >= 1.0);
            self.recent[..=place.unwrap_or(RECENT - 1)].rotate_right(1);
            self.recent[0] = Some(candidate.key);
        }
        self.was_among_few = !is_driven && (bodies <= FEW || are_recent == Some(true));
        (self.slivers, self.stalls) = (0, 0);
        self.charge(self.price());
    }

    /// Takes in a step. Slivers cost too, so that no way of making them can stall a run.
    /// Each in a row that ends at a touch costs twice as much as the last, since only a wider slop ends such a run.
    pub(super) fn note_step(&mut self, is_sliver: bool, met: bool, landed: bool) {
        self.stalls = if is_sliver && met { self.stalls.saturating_add(1) } else { 0 };
        self.slivers = if is_sliver { self.slivers.saturating_add(1) } else { 0 };
        if self.stalls > 1 {
            self.charge(f64::from(1_u32 << (self.stalls.min(31) - 1)));
        } else if landed || is_sliver {
            self.charge(if landed || self.slivers > SLIVERS { 1.0 } else { self.price() });
        }
    }

    fn price(&self) -> f64 {
        if self.was_among_few { self.allowance / ALLOWANCE_OF_FEW } else { 1.0 }
    }

    fn charge(&mut self, impacts: f64) {
        self.debt = (self.debt + impacts).clamp(0.0, self.allowance + 2.0 * RAMP);
        let level = ((self.debt - self.allowance) / RAMP).min(1.0);
        self.slop = if level > 0.0 { TOUCHING * libm::pow(WIDEST_SLOP / TOUCHING, level) } else { TOUCHING };
    }
}

/// Forgives the impacts that the time up to a state makes up for. Its bodies have this many rows.
pub(super) fn pass_time(state: &mut State, rows: usize) {
    let mut budget = state.solver.budget;
    budget.allowance = ALLOWANCE / (state.solver.modes().moving().len() + rows).max(1) as f64;
    if budget.debt > 0.0 {
        let step = if rows == 0 && !budget.is_busy() {
            let (speed, acceleration, size) = fastest(state);
            FINE * (size / speed).min((size / acceleration).sqrt())
        } else {
            state.solver.needs.step
        };
        budget.charge(-(FORGIVEN * (state.t - budget.since) / step).max(0.0));
    }
    state.solver.budget = ImpactBudget { since: state.t, ..budget };
}
