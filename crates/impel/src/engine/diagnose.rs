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
        let name = |row| context.model.name_of(&state, row);
        let rows = || 0..state.bodies.len();
        let is_driven = |row: &usize| state.bodies.roster.mobility[*row] == Mobility::Driven;
        if let Some(row) = rows().filter(is_driven).find(|&row| !at.position_of(row).is_finite()) {
            return RunError::NotFinite { t, cause: "the `path`".into(), body: name(row) };
        }
        let size = |row| {
            state
                .bodies
                .vector(Column::POSITION, row)
                .abs()
                .max(state.bodies.vector(Column::VELOCITY, row).abs())
                .max_element()
        };
        if let Some(row) = rows().find(|&row| size(row) > ENORMOUS) {
            return self.overflow(t, name(row));
        }
        // Forces that read a velocity which is already spoilt would all seem guilty.
        let velocity = Moment::of(&context.model, &self.run.state).velocity;
        let at = if rows().all(|row| at.velocity_of(row).is_finite()) { at } else { Moment { velocity, ..at } };
        let mut rates = Vec::new();
        self.parts.dynamics.rates(&at, &mut rates);
        for (_, rows, rates) in split_rates(&context.model, &state, &rates) {
            if let Some((row, _)) = rows.zip(rates).find(|(_, rate)| !rate.is_finite()) {
                return RunError::NotFinite { t, cause: "one of the `rates`".into(), body: name(row) };
            }
        }
        match self.parts.dynamics.forces.strongest(&at) {
            Some((cause, row, f64::INFINITY)) => match self.partner(&at, cause, row) {
                Some(other) if at.position_of(other) == at.position_of(row) => self.collision(&at, cause, [row, other]),
                _ => RunError::NotFinite { t, cause: self.describe(cause), body: name(row) },
            },
            _ => {
                let spoilt =
                    |&row: &usize| !(at.position_of(row) + state.bodies.vector(Column::VELOCITY, row)).is_finite();
                let fastest = || rows().max_by(|&a, &b| size(a).total_cmp(&size(b)));
                self.overflow(t, rows().find(spoilt).or_else(fastest).map(name).unwrap_or_default())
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
        let unbounded = |cause, row| RunError::Unbounded { t: at.t, cause, body: at.model.name_of(at.state, row) };
        let of_path = |&row: &usize| bodies.vector(Column::ACCELERATION, row).abs().max_element();
        let driven = self
            .parts
            .dynamics
            .forces
            .driven
            .iter()
            .cloned()
            .flatten()
            .max_by(|a, b| of_path(a).total_cmp(&of_path(b)));
        if let Some(row) = driven.filter(|row| of_path(row) > strongest.map_or(0.0, |(.., size)| size)) {
            return unbounded("the `path`".into(), row);
        }
        let Some((cause, row, _)) = strongest else { return self.diagnose(None) };
        let extent = Scales::of(at.model, &self.start, &Default::default()).extent;
        let has_met =
            |&other: &usize| extent == 0.0 || at.position_of(other).distance(at.position_of(row)) <= MET * extent;
        match self.partner(&at, cause, row).filter(has_met) {
            Some(other) => self.collision(&at, cause, [row, other]),
            None => unbounded(self.describe(cause), row),
        }
    }

    /// The nearest other body, if the cause is a force between bodies.
    fn partner(&self, at: &Moment, cause: Cause, row: usize) -> Option<usize> {
        let Cause::Force(place) = cause else { return None };
        let is_mutual = matches!(at.model.forces.get(place)?.kind, ForceKind::Gravitation(_) | ForceKind::Pair(_));
        let distance = |other: &usize| at.position_of(*other).distance(at.position_of(row));
        let others = (0..at.state.bodies.len()).filter(|&other| is_mutual && other != row);
        others.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn collision(&self, at: &Moment, cause: Cause, [a, b]: [usize; 2]) -> RunError {
        let [body, other] = [a.min(b), a.max(b)].map(|row| at.model.name_of(at.state, row));
        RunError::Collision { t: at.t, cause: self.describe(cause), body, other }
    }

    fn describe(&self, cause: Cause) -> String {
        match cause {
            Cause::Force(place) => format!("the force `{}`", self.context.force_name(place)),
            Cause::Weight => "`gravity`".into(),
            Cause::Link(_) | Cause::Springs => "the pull of a spring".into(),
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
            let (values, mut rows) =
                (state.bodies.column(rate.column), state.bodies.roster.ranges[rate.group as usize].clone());
            is_finite &= crate::wide::all_finite(&values[rows.clone()]);
            if let Some(row) = rows.find(|&row| rate.column == Column::MASS && values[row] < 0.0) {
                return Err(RunError::MassUsedUp { t: state.t, body: model.name_of(state, row) });
            }
        }
        if is_finite { Ok(()) } else { Err(self.diagnose(None)) }
    }
}
