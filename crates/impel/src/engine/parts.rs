//! What an engine builds from its model, and its working memory.

use crate::batch::reads_time;
use crate::constraint::Solver;
use crate::events::{Rules, Search, Watches};
use crate::frame::Lens;
use crate::integrate::Dynamics;
use crate::integrate::adaptive::Layout;
use crate::integrate::radau::Stage;
use crate::integrate::verlet::Verlet;
use crate::model::{ForceKind, Input, Method, Model};
use crate::state::{Spare, State};

/// None of it affects a result.
pub struct Parts {
    pub dynamics: Dynamics,
    pub watches: Watches,
    pub rules: Rules,
    /// The columns that the parts have taken.
    pub spare: Spare,
    pub solver: Solver,
    pub search: Search,
    pub verlet: Verlet,
    pub layout: Layout,
    pub stage: Stage,
    /// Positions and velocities within a fixed step.
    pub probe: Vec<f64>,
    pub traits: Traits,
}

/// What the forces' formulas say about how to step.
pub struct Traits {
    /// Some force is approximate in a way that jumps.
    pub noisy: bool,
    pub cut_off: bool,
    pub reads_touching: bool,
    /// Some force may stir at a time or place that nothing announces.
    pub may_stir: bool,
    /// Some acceleration or rate may depend on the time.
    pub clocked: bool,
}

impl Parts {
    pub fn new(lens: &Lens) -> Self {
        let (model, mut spare) = (&*lens.model, lens.spare);
        let dynamics = Dynamics::new(model, &lens.closures, &mut spare);
        let watches = Watches::new(model, &dynamics.forces, &mut spare);
        let kinds = || model.forces.iter().map(|force| &force.kind);
        let typed = model.forces.iter().filter(|force| !matches!(force.kind, ForceKind::Pair(_)));
        let formulas = typed.flat_map(|force| force.formulas()).chain(model.rates.iter().map(|rate| &rate.formula));
        let inputs: Vec<Input> = formulas.flat_map(|formula| formula.inputs()).copied().collect();
        let moves = |input: &Input| matches!(input, Input::Own(column) if column.is_motion()) || *input == Input::Time;
        let traits = Traits {
            noisy: kinds().any(|kind| matches!(kind, ForceKind::Gravitation(law) if law.method == Method::Multipole)),
            cut_off: kinds().any(|kind| matches!(kind, ForceKind::Pair(pair) if pair.cutoff.is_some())),
            reads_touching: inputs.iter().any(|input| matches!(input, Input::Touching(_))),
            clocked: inputs.contains(&Input::Time)
                || model.forces.iter().flat_map(|force| force.formulas()).any(reads_time)
                || !(lens.closures.is_empty() && model.drives.is_empty() && model.animations.is_empty()),
            may_stir: inputs.iter().any(moves) || !lens.closures.is_empty() || !model.drives.is_empty(),
        };
        let (solver, search, verlet, layout, stage, probe) = Default::default();
        Self {
            dynamics,
            watches,
            rules: Rules::new(model),
            spare,
            solver,
            search,
            verlet,
            layout,
            stage,
            probe,
            traits,
        }
    }

    #[inline]
    pub fn follow(&mut self, model: &Model, state: &State) {
        self.dynamics.forces.follow(state);
        self.watches.follow(model, state);
    }
}
