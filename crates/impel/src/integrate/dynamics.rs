//! Everything that makes a state change smoothly: forces, drives and rates.

use std::ops::Range;

use crate::batch::{Batch, reads_any};
use crate::drive::Drives;
use crate::forces::{Closure, Forces};
use crate::model::{Model, Trigger};
use crate::solver::{Solver, rigid};
use crate::state::{Account, Column, Mobility, Moment, Spare, State};

/// The relative change in a mass, var or param over which the potential's slope is measured. Its truncation error and
/// its round-off are then both about 10⁻¹¹.
const NUDGE: f64 = 1e-5;

pub struct Dynamics {
    pub forces: Forces,
    pub drives: Drives,
    /// For each of the model's rates.
    rates: Vec<Batch>,
    /// How long a list of powers is: zero if no ledger is kept.
    pub accounts: usize,
    /// Whether the contact and link solver has anything to do.
    pub solid: bool,
    /// Whether some potential jumps.
    pub has_cliffs: bool,
    reads_angle: bool,
}

impl Dynamics {
    pub fn new(model: &Model, closures: &[Closure], spare: &mut Spare) -> Self {
        let of_forces = model.forces.iter().flat_map(|force| force.formulas().into_iter().chain(&force.region));
        let of_rules = model.rules.iter().filter_map(|rule| match &rule.trigger {
            Trigger::When(condition) => Some(condition),
            _ => None,
        });
        let mut formulas = of_forces.chain(of_rules).chain(model.rates.iter().map(|rate| &rate.formula));
        let turns = [[Column::ANGLE].as_slice(), &Column::ORIENTATION].concat();
        let mut forces = Forces::new(model, closures, spare);
        forces.skips_sleepers = true;
        Self {
            forces,
            drives: Drives::new(model),
            rates: model.rates.iter().map(|rate| Batch::new(rate.formula.clone())).collect(),
            accounts: 0,
            solid: false,
            has_cliffs: false,
            reads_angle: formulas.any(|formula| reads_any(formula, &turns)),
        }
    }

    /// Makes ready for a run from this state, with a ledger of so many named accounts or with none.
    pub fn start(&mut self, model: &Model, state: &State, named: Option<usize>) {
        self.accounts = named.map_or(0, |count| Account::Named(count).place());
        self.forces.open_accounts(&Moment::of(model, state));
    }

    /// Whether formulas can see anything change during a step besides time, positions and velocities.
    pub fn shifts(&self, model: &Model) -> bool {
        !model.animations.is_empty() || !self.rates.is_empty() || (self.solid && self.reads_angle)
    }

    /// Whether dashpots can be solved together with the contacts. The wide kernel solves its contacts apart.
    pub fn solves_dashpots(&self, state: &State) -> bool {
        !(self.solid && Solver::has_wide(state))
    }

    /// Sets `out` to how fast each rate's column changes: its group's bodies, one rate after another.
    pub fn rates(&mut self, at: &Moment, out: &mut Vec<f64>) {
        out.clear();
        for (rate, formula) in at.model.rates.iter().zip(&mut self.rates) {
            let indices = at.state.bodies.roster.ranges[rate.group as usize].clone();
            if at.state.has_all_named_by(&rate.formula) {
                formula.each(at, &[indices], |_, outputs| out.extend_from_slice(outputs.get(0)));
            } else {
                out.extend(indices.map(|_| 0.0));
            }
        }
    }

    /// The columns of one body that have a rate, each with it.
    pub fn rates_of<'a>(&'a mut self, at: &'a Moment, index: usize) -> impl Iterator<Item = (Column, f64)> {
        let group = at.state.bodies.roster.group[index];
        let own = at.model.rates.iter().zip(&mut self.rates).filter(move |(rate, _)| rate.group == group);
        own.map(move |(rate, formula)| {
            (rate.column, if at.state.has_all_named_by(&rate.formula) { formula.one(at, index)[0] } else { 0.0 })
        })
    }

    /// Adds the power that comes with changing masses and vars, and with animated params, in a step begun at `since`.
    pub fn shift_powers(&mut self, at: &Moment, since: f64, rates: &[f64], powers: &mut [f64]) {
        if powers.is_empty() {
            return;
        }
        if !rates.is_empty() {
            powers[Account::Rates.place()] += self.power_of_rates(at, rates);
        }
        let timescales =
            at.model.animations.iter().map(|keyed| keyed.largest / keyed.keys.motion(at.t, since)[1].length());
        let timescale = timescales.fold(f64::INFINITY, f64::min);
        powers[Account::Drives.place()] += self.potential_slope(at, timescale, |state, time| {
            // A nudge past what a param allows leaves the rest of the state as it was.
            let _ = at.model.animate(state, |keys| {
                let [value, rate, _] = keys.motion(at.t, since);
                value + time * rate
            });
        });
    }

    fn power_of_rates(&mut self, at: &Moment, rates: &[f64]) -> f64 {
        let (bodies, mut carried, mut timescale) = (&at.state.bodies, 0.0, f64::INFINITY);
        for (column, indices, rates) in split_rates(at.model, at.state, rates) {
            let largest = |values: &[f64]| values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
            let size = largest(&bodies.column(column)[indices.clone()]);
            timescale = timescale.min(if size > 0.0 { size } else { 1.0 } / largest(rates));
            for (index, rate) in indices.zip(rates).filter(|_| column == Column::MASS) {
                if bodies.roster.mobility[index] == Mobility::Free {
                    let spin = rigid::spin_energy(at.dimensions(), bodies, index);
                    let spin = if spin == 0.0 { 0.0 } else { spin / at.mass()[index] };
                    carried += rate * (0.5 * at.velocity_of(index).length_squared() + spin);
                }
            }
        }
        carried + self.potential_slope(at, timescale, |state, time| apply_rates(at.model, state, rates, time))
    }

    /// How fast the potential changes under `shift`, by a central difference.
    fn potential_slope(&mut self, at: &Moment, timescale: f64, shift: impl Fn(&mut State, f64)) -> f64 {
        if !timescale.is_finite() {
            return 0.0;
        }
        let [before, after] = [-NUDGE, NUDGE].map(|nudge| {
            let mut state = at.state.clone();
            shift(&mut state, nudge * timescale);
            self.forces.potential(&Moment { state: &state, ..*at })
        });
        if self.has_cliffs {
            // A nudge may take a cliff past a body that has just met it. The impulse there has its own entry.
            let now = self.forces.potential(at);
            let (early, late) = (now - before, after - now);
            if (late - early).abs() > early.abs().min(late.abs()) {
                return if early.abs() < late.abs() { early } else { late } / (NUDGE * timescale);
            }
        }
        (after - before) / (2.0 * NUDGE * timescale)
    }
}

/// Each rate's column and bodies, with its share of a list such as [`Dynamics::rates`] gives.
pub fn split_rates<'a>(model: &Model, state: &State, mut values: &'a [f64]) -> Vec<(Column, Range<usize>, &'a [f64])> {
    let share = |rate: &crate::model::Rate| {
        let indices = state.bodies.roster.ranges[rate.group as usize].clone();
        let own = values.split_off(..indices.len()).unwrap_or_default();
        (rate.column, indices, own)
    };
    model.rates.iter().map(share).collect()
}

/// Lets the rates act for a time.
pub fn apply_rates(model: &Model, state: &mut State, rates: &[f64], time: f64) {
    for (column, indices, rates) in split_rates(model, state, rates) {
        state.bodies.column_mut(column)[indices].iter_mut().zip(rates).for_each(|(value, rate)| *value += time * rate);
    }
}
