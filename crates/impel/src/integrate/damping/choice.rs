//! Which damping is stiff at the step that the rest of the motion asks for.

use std::sync::Arc;

use super::slopes::{Slope, members, own_slope, pair_slope, rate_of};
use super::{Damper, Damping, Slopes};
use crate::batch::reads_any;
use crate::forces::{BodyRanges, Cause, Forces, Term, spring};
use crate::integrate::step_control::stiff_step;
use crate::model::{Input, Members};
use crate::solver::springs::is_overdamped;
use crate::state::{Column, Moment, State};

/// The product of rate and step from which damping is taken implicitly. An explicit step is stable up to about twice
/// this, and cannot hold the step down before it gets there.
const STIFF: f64 = 0.45;
/// Below this it is taken explicitly again.
const STILL_STIFF: f64 = 0.1;
/// A var that feeds another's rate counts as this much less stiff. An explicit step keeps their sum, so it is taken for almost
/// as long as it is stable.
const EXCHANGE: f64 = 0.25;
/// The springs' damping holds the automatic step down by itself. Its rows pay for themselves from this many times that.
const GAIN: f64 = 4.5;
/// How many bodies of each term a glance takes in. It moves on through the rest.
const GLANCE: usize = 8;
/// Damping must be stiff at this many times the present speeds too. Dry friction, which is so only near rest, has no slope
/// to follow.
const BOOST: f64 = 64.0;

/// One look at a state's damping.
pub struct Look<'a> {
    pub at: Moment<'a>,
    pub forces: &'a mut Forces,
    pub slopes: &'a Slopes,
    /// The step that the scene names, or that its motion asks for but for the springs.
    pub step: f64,
    /// Whether dashpots can be solved together with the scene's contacts.
    pub has_rows: bool,
    /// How many looks came before. The first takes in every body.
    pub count: usize,
}

impl Look<'_> {
    /// The dampers that are stiff.
    pub fn dampers(&mut self) -> Vec<Damper> {
        let terms = (0..self.forces.terms.len()).map(Damper::Term);
        let all = [Damper::Springs].into_iter().chain(terms).chain((0..self.slopes.rates.len()).map(Damper::Rate));
        let mut stiff: Vec<Damper> = all.filter(|&damper| self.is_stiff(damper)).collect();
        if !stiff.is_empty() {
            self.drop_answered(&mut stiff);
        }
        stiff
    }

    fn is_stiff(&mut self, damper: Damper) -> bool {
        let was = self.at.state.damping.as_ref().is_some_and(|damping| damping.dampers.binary_search(&damper).is_ok());
        let turn = match damper {
            Damper::Springs => self.turn_of_springs(),
            Damper::Term(place) => self.step * self.rate_of_term(place, was),
            Damper::Rate(place) => {
                let group = self.at.state.bodies.roster.ranges[self.at.model.rates[place].group as usize].clone();
                let indices = self.glance(&[group], was).into_iter();
                let (rates, column) = (&self.at.model.rates, self.at.model.rates[place].column);
                let feeds_another =
                    rates.iter().any(|rate| rate.column != column && reads_any(&rate.formula, &[column]));
                let turn =
                    self.step * indices.map(|index| self.slopes.decay(&self.at, place, index)).fold(0.0, f64::max);
                if feeds_another { EXCHANGE * turn } else { turn }
            }
        };
        turn > if was { STILL_STIFF } else { STIFF }
    }

    /// Some of these bodies, or all.
    fn glance(&self, indices: &BodyRanges, all: bool) -> Vec<usize> {
        let len: usize = indices.iter().map(ExactSizeIterator::len).sum();
        let (indices, stride) =
            (indices.iter().cloned().flatten(), if all || self.count == 0 { 1 } else { len.div_ceil(GLANCE).max(1) });
        indices.skip(self.count % stride).step_by(stride).collect()
    }

    fn turn_of_springs(&self) -> f64 {
        let (at, state) = (&self.at, self.at.state);
        let is_active = self.forces.active().any(|term| term.cause == Cause::Springs);
        let Some(rate) = (self.has_rows && is_active).then(|| spring::damping_rate(at)).flatten() else { return 0.0 };
        if at.model.world.step.is_some() {
            0.5 * rate * self.step
        } else if is_overdamped(at.model, state) {
            f64::INFINITY
        } else {
            let swing = spring::swing_rate(at, state.links.iter(), true);
            rate * self.step.min(stiff_step(state, swing, self.forces.bulk.coarseness)) / GAIN
        }
    }

    fn rate_of_term(&mut self, place: usize, was: bool) -> f64 {
        let (at, term) = (&self.at, &self.forces.terms[place]);
        if term.drag.is_none() && self.slopes.terms[place].is_none() {
            return 0.0;
        }
        let indices: Vec<usize> = members(at, term, self.glance(&term.indices, was).into_iter()).collect();
        match (&self.slopes.terms[place], term.account) {
            (Some(Slope::Own { formula, is_force }), _) => {
                let rate = |index: usize| {
                    let size = |columns| at.state.bodies.vector(columns, index).length();
                    let boost = BOOST * (size(Column::VELOCITY) + self.step * size(Column::ACCELERATION));
                    let rate = |boost| own_slope(formula, *is_force, at, index, boost).1.diagonal().max_element();
                    let present = rate(0.0);
                    if present * self.step > STILL_STIFF { present.min(rate(boost)) } else { present }
                };
                indices.into_iter().map(rate).fold(0.0, f64::max)
            }
            (Some(Slope::Pair { formula, cutoff }), Some(account)) if self.has_rows => {
                let rate = |&index: &usize| -> f64 {
                    let others = members(at, term, term.indices.iter().cloned().flatten());
                    let pairs = others.map(|other| [index.min(other), index.max(other)]);
                    let dashpots = pairs.filter_map(|pair| pair_slope(formula, *cutoff, at, pair, account));
                    dashpots.map(|(dashpot, _)| rate_of(at, &dashpot)).sum()
                };
                // Each body is tried against all the others, so even a full look takes in only some.
                indices.iter().step_by(indices.len().div_ceil(GLANCE).max(1)).map(rate).fold(0.0, f64::max)
            }
            _ => {
                let (indices, mut rate): (Vec<_>, f64) =
                    (indices.into_iter().map(|index| index..index + 1).collect(), 0.0);
                if let Some(drag) = &mut self.forces.terms[place].drag {
                    drag.resistances(at, &indices, |index, drag| rate = rate.max(drag.rate(at.velocity_of(index))));
                }
                rate
            }
        }
    }

    /// Drops each typed force that follows the velocity of a body which in turn follows another's. Each would lag behind
    /// the other, which acts as added mass.
    fn drop_answered(&self, stiff: &mut Vec<Damper>) {
        let followed = |term: &Term| -> Vec<usize> {
            let formulas = if let Cause::Force(place) = term.cause { self.at.model.forces.get(place) } else { None };
            let inputs = formulas.into_iter().flat_map(|force| force.formulas()).flat_map(|formula| formula.inputs());
            let body = |input: &Input| match *input {
                Input::Named { group, index, column } if Column::VELOCITY.contains(&column) => {
                    self.at.state.bearer(Members { group, index: Some(index) })
                }
                _ => None,
            };
            inputs.filter_map(body).collect()
        };
        let mut follows = vec![false; self.at.state.bodies.len()];
        for (term, leaders) in
            self.forces.active().map(|term| (term, followed(term))).filter(|(_, leaders)| !leaders.is_empty())
        {
            term.indices
                .iter()
                .cloned()
                .flatten()
                .for_each(|body| follows[body] |= leaders.iter().any(|&leader| leader != body));
        }
        stiff.retain(|damper| match *damper {
            Damper::Term(place) if matches!(self.slopes.terms[place], Some(Slope::Own { .. })) => {
                !followed(&self.forces.terms[place]).into_iter().any(|leader| follows[leader])
            }
            _ => true,
        });
    }
}

impl Damping {
    /// Makes these the stiff dampers of a state, for steps of about this length. Returns whether its loads are now stale.
    pub fn adopt(state: &mut State, dampers: Vec<Damper>, step: f64) -> bool {
        let changes = dampers != state.damping.as_ref().map_or(&[][..], |damping| &damping.dampers);
        if dampers.is_empty() {
            state.damping = None;
        } else {
            let damping = Arc::make_mut(state.damping.get_or_insert_default());
            (damping.dampers, damping.step) = (dampers, step);
        }
        changes
    }
}
