//! Finds the words for a run that cannot go on.

use super::Engine;
use crate::error::RunError;
use crate::forces::Cause;
use crate::integrate::split_rates;
use crate::integrate::step_control::Scales;
use crate::model::ForceKind;
use crate::state::{Column, Mobility, Moment, State};

/// A speed or distance beyond this has overflowed, or is about to.
const ENORMOUS: f64 = 1e100;
/// Two bodies have met if they are within this share of the scene's first extent. Farther apart, the pole is the formula's own.
const MET: f64 = 1e-3;

impl Engine {
    /// Names what is not finite in a state, by default the run's own.
    #[cold]
    pub(super) fn diagnose(&mut self, state: Option<&State>) -> RunError {
        let state = state.unwrap_or(&self.run.state).clone();
        let context = std::sync::Arc::clone(&self.context);
        let (at, t) = (Moment::of(&context.model, &state), state.t);
        let name = |index| context.model.name_of(&state, index);
        let indices = || 0..state.bodies.len();
        let is_driven = |index: &usize| state.bodies.roster.mobility[*index] == Mobility::Driven;
        if let Some(index) = indices().filter(is_driven).find(|&index| !at.position_of(index).is_finite()) {
            return RunError::NotFinite { t, cause: "the `path`".into(), body: name(index) };
        }
        let size = |index| {
            state
                .bodies
                .vector(Column::POSITION, index)
                .abs()
                .max(state.bodies.vector(Column::VELOCITY, index).abs())
                .max_element()
        };
        if let Some(index) = indices().find(|&index| size(index) > ENORMOUS) {
            return self.overflow(t, name(index));
        }
        // Forces that read a velocity which is already spoilt would all seem guilty.
        let velocity = Moment::of(&context.model, &self.run.state).velocity;
        let at = if indices().all(|index| at.velocity_of(index).is_finite()) { at } else { Moment { velocity, ..at } };
        let mut rates = Vec::new();
        self.parts.dynamics.rates(&at, &mut rates);
        for (_, indices, rates) in split_rates(&context.model, &state, &rates) {
            if let Some((index, _)) = indices.zip(rates).find(|(_, rate)| !rate.is_finite()) {
                return RunError::NotFinite { t, cause: "one of the `rates`".into(), body: name(index) };
            }
        }
        match self.parts.dynamics.forces.strongest(&at) {
            Some((cause, index, f64::INFINITY)) => match self.partner(&at, cause, index) {
                Some(other) if at.position_of(other) == at.position_of(index) => {
                    self.collision(&at, cause, [index, other])
                }
                _ => RunError::NotFinite { t, cause: self.describe(cause), body: name(index) },
            },
            _ => {
                let spoilt = |&index: &usize| {
                    !(at.position_of(index) + state.bodies.vector(Column::VELOCITY, index)).is_finite()
                };
                let fastest = || indices().max_by(|&a, &b| size(a).total_cmp(&size(b)));
                self.overflow(t, indices().find(spoilt).or_else(fastest).map(name).unwrap_or_default())
            }
        }
    }

    fn overflow(&mut self, t: f64, body: String) -> RunError {
        let strongest = self.parts.dynamics.forces.strongest(&Moment::of(&self.context.model, &self.run.state));
        let cause = strongest.map_or("its contacts or links".into(), |(cause, ..)| self.describe(cause));
        RunError::Unstable { t, cause, body }
    }

    /// Names the force that no step can follow.
    #[cold]
    pub(super) fn diagnose_blow_up(&mut self) -> RunError {
        let at = Moment::of(&self.context.model, &self.run.state);
        let (bodies, strongest) = (&at.state.bodies, self.parts.dynamics.forces.strongest(&at));
        let unbounded = |cause, index| RunError::Unbounded { t: at.t, cause, body: at.model.name_of(at.state, index) };
        let of_path = |&index: &usize| bodies.vector(Column::ACCELERATION, index).abs().max_element();
        let driven = self
            .parts
            .dynamics
            .forces
            .driven
            .iter()
            .cloned()
            .flatten()
            .max_by(|a, b| of_path(a).total_cmp(&of_path(b)));
        if let Some(index) = driven.filter(|index| of_path(index) > strongest.map_or(0.0, |(.., size)| size)) {
            return unbounded("the `path`".into(), index);
        }
        let Some((cause, index, _)) = strongest else { return self.diagnose(None) };
        let extent = Scales::of(at.model, &self.start, &Default::default()).extent;
        let has_met =
            |&other: &usize| extent == 0.0 || at.position_of(other).distance(at.position_of(index)) <= MET * extent;
        match self.partner(&at, cause, index).filter(has_met) {
            Some(other) => self.collision(&at, cause, [index, other]),
            None => unbounded(self.describe(cause), index),
        }
    }

    /// The nearest other body, if the cause is a force between bodies.
    fn partner(&self, at: &Moment, cause: Cause, index: usize) -> Option<usize> {
        let Cause::Force(place) = cause else { return None };
        let is_mutual = matches!(at.model.forces.get(place)?.kind, ForceKind::Gravitation(_) | ForceKind::Pair(_));
        let distance = |other: &usize| at.position_of(*other).distance(at.position_of(index));
        let others = (0..at.state.bodies.len()).filter(|&other| is_mutual && other != index);
        others.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn collision(&self, at: &Moment, cause: Cause, [a, b]: [usize; 2]) -> RunError {
        let [body, other] = [a.min(b), a.max(b)].map(|index| at.model.name_of(at.state, index));
        RunError::Collision { t: at.t, cause: self.describe(cause), body, other }
    }

    fn describe(&self, cause: Cause) -> String {
        match cause {
            Cause::Force(place) => format!("the force `{}`", self.context.force_name(place)),
            Cause::Weight => "`gravity`".into(),
            Cause::Link(_) | Cause::Springs => "the pull of a spring".into(),
            Cause::Joint(place) => {
                format!("the spring or damper of `{}`", self.context.account_names().nth(place).unwrap_or_default())
            }
            Cause::Contact(_) => "a contact".into(),
            Cause::Bending => "`bend` or `shear`".into(),
            Cause::Grab => "the pull of the mouse".into(),
        }
    }

    #[cold]
    pub(super) fn endless(&self, fired: &[usize]) -> RunError {
        let rules = fired.iter().map(|&rule| self.context.model.rules[rule].name.clone()).collect();
        RunError::EndlessRules { t: self.run.state.t, rules }
    }

    /// Checks what paths, rates and animated params have done in a step.
    #[inline]
    pub(super) fn check_shifts(&mut self) -> Result<(), RunError> {
        let (model, state) = (&*self.context.model, &self.run.state);
        if let Some(problem) = &state.fault {
            return Err(RunError::BadValue { t: state.t, problem: problem.clone() });
        }
        let mut is_finite = super::fixed::is_finite(model, state, Column::POSITION, &self.parts.dynamics.forces.driven);
        for rate in &model.rates {
            let (values, mut indices) =
                (state.bodies.column(rate.column), state.bodies.roster.ranges[rate.group as usize].clone());
            is_finite &= crate::wide::all_finite(&values[indices.clone()]);
            if let Some(index) = indices.find(|&index| rate.column == Column::MASS && values[index] < 0.0) {
                return Err(RunError::MassUsedUp { t: state.t, body: model.name_of(state, index) });
            }
        }
        if is_finite { Ok(()) } else { Err(self.diagnose(None)) }
    }
}
