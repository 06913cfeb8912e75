//! How the solver has spent its effort.

use super::Solver;
use super::islands::Mode;
use crate::model::Model;
use crate::state::{Mobility, State};

/// How the free bodies are stepped at present, and how much the solver has done since the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The bodies in exact islands.
    pub exact: usize,
    /// Those in wide islands.
    pub wide: usize,
    /// Those that are asleep.
    pub asleep: usize,
    /// Those that can meet nothing and have no link, and so need no solver.
    pub ballistic: usize,
    /// The islands, awake or asleep.
    pub islands: usize,
    /// The pairs of awake bodies, or of such a body and the scenery, that rest against each other.
    pub contacts: usize,
    /// The exact kernel's sweeps over the rows of an island.
    pub sweeps: u64,
    /// Its solves that stopped short of their tolerance.
    pub unconverged: u64,
    /// The wide kernel's steps.
    pub wide_steps: u64,
    /// Their substeps.
    pub wide_substeps: u64,
    /// The steps that were taken again: shorter, as up to an impact, or with more pairs.
    pub retries: u64,
}

impl Solver {
    /// Adds a state's counts to some counters.
    pub fn count(&mut self, model: &Model, state: &State, sum: &mut Counters) {
        let (memory, modes) = (&state.solver, state.solver.modes());
        let wide = memory.wide.kernel.counts;
        sum.sweeps += memory.counters.sweeps;
        sum.unconverged += memory.counters.unconverged;
        sum.retries += memory.counters.retries + wide.retries;
        sum.wide_steps += wide.steps;
        sum.wide_substeps += wide.substeps;
        if !modes.fits(&state.bodies) {
            sum.ballistic += state.bodies.roster.mobility.iter().filter(|&&how| how == Mobility::Free).count();
            return;
        }
        sum.exact += modes.bodies(Mode::Exact).len();
        sum.wide += modes.bodies(Mode::Wide).len();
        sum.asleep += modes.bodies(Mode::Asleep).len();
        sum.ballistic += modes.bodies(Mode::Ballistic).len();
        sum.contacts += memory.resting_pairs().count();
        if let Some(contacts) = memory.wide.contacts() {
            let mut pairs: Vec<_> = contacts.touching().collect();
            pairs.dedup();
            sum.contacts += pairs.len();
        }
        sum.islands += memory.islands.sleepers.islands();
        for mode in [Mode::Exact, Mode::Wide] {
            self.divide(model, state, mode);
            sum.islands += self.partition.islands.len();
        }
    }
}
