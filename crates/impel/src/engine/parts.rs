//! What an engine builds from its model, and its working memory.

use std::sync::Arc;

use glam::DVec3;

use crate::batch::reads_time;
use crate::events::substep::Substepper;
use crate::events::{Cliffs, Rules, Search, Watches};
use crate::forces::Cause;
use crate::frame::RunContext;
use crate::integrate::Dynamics;
use crate::integrate::adaptive::Layout;
use crate::integrate::radau::Stage;
use crate::integrate::reach::Reach;
use crate::integrate::verlet::Verlet;
use crate::model::{ForceKind, Input, Method, Model, Quality};
use crate::solver::Solver;
use crate::solver::islands::Influences;
use crate::state::{Spare, State};

/// None of it affects a result.
pub struct Parts {
    pub dynamics: Dynamics,
    pub watches: Watches,
    pub kinks: Watches,
    pub cliffs: Cliffs,
    /// For each stepper, made when it first needs it.
    pub adaptive_reach: Option<Reach>,
    pub verlet_reach: Option<Reach>,
    pub reach_ahead: Option<Reach>,
    pub rules: Rules,
    /// The columns that the parts have taken.
    pub spare: Spare,
    /// The first of them that the conditions took.
    pub latches: Spare,
    /// Made when first needed.
    pub substepper: Option<Substepper>,
    pub solver: Solver,
    /// With the version of the forces' bodies that they were found for.
    pub influences: (Arc<Influences>, u64),
    pub search: Search,
    pub verlet: Verlet,
    pub layout: Layout,
    pub stage: Stage,
    /// Positions and velocities within a fixed step.
    pub probe: Vec<f64>,
    /// What contacts and links do to each body, for the kicks.
    pub reactions: Vec<DVec3>,
    pub traits: Traits,
}

/// What the forces' formulas say about how to step.
pub struct Traits {
    /// Some force is approximate in a way that jumps.
    pub noisy: bool,
    pub cut_off: bool,
    /// Some force ends a step wherever a pair crosses a distance.
    pub pairs_cross: bool,
    /// Some force says how fast it can be passed through, and the adaptive stepper needs to know.
    pub passing: bool,
    pub reads_touching: bool,
    /// Some force is written in Rust, and has not said how brief or narrow it can be.
    pub opaque: bool,
    /// Some torque, joint or link follows the time, which no formula's bounds look ahead for.
    pub unbounded: bool,
    /// Some acceleration or rate may depend on the time.
    pub clocked: bool,
}

impl Parts {
    pub fn new(context: &RunContext) -> Self {
        let (model, mut spare) = (&*context.model, context.spare);
        let mut dynamics = Dynamics::new(model, &context.closures, &mut spare);
        let latches = spare;
        let watches = Watches::conditions(model, &dynamics.forces, &mut spare);
        let (kinks, cliffs) = (Watches::kinks(model, &dynamics.forces), Cliffs::new(model, &dynamics.forces));
        dynamics.has_cliffs = !cliffs.is_empty();
        let kinds = || model.forces.iter().map(|force| &force.kind);
        let typed = model.forces.iter().filter(|force| !matches!(force.kind, ForceKind::Pair(_)));
        let formulas = typed.flat_map(|force| force.formulas()).chain(model.rates.iter().map(|rate| &rate.formula));
        let inputs: Vec<Input> = formulas.flat_map(|formula| formula.inputs()).copied().collect();
        let cut_off = kinds().any(|kind| matches!(kind, ForceKind::Pair(pair) if pair.cutoff.is_some()));
        let mechanical =
            model.joints().flat_map(|joint| joint.formulas()).chain(model.live_lengths.iter().map(|live| &live.0));
        let mut mechanical = mechanical.chain(model.forces.iter().flat_map(|force| &force.torque));
        let unbounded = mechanical.any(|formula| {
            reads_time(formula)
                || formula
                    .inputs()
                    .iter()
                    .any(|input| matches!(input, Input::Param(slot) if model.keyed_slots.contains(slot)))
        });
        let traits = Traits {
            unbounded,
            noisy: kinds().any(|kind| matches!(kind, ForceKind::Gravitation(law) if law.method == Method::Multipole)),
            cut_off,
            pairs_cross: cut_off || kinks.has_pairs(),
            passing: cut_off || context.closures.iter().any(|closure| closure.scales.is_some()),
            reads_touching: inputs.iter().any(|input| matches!(input, Input::Touching(_))),
            clocked: unbounded
                || inputs.contains(&Input::Time)
                || model.forces.iter().flat_map(|force| force.formulas()).any(reads_time)
                || !(context.closures.is_empty() && model.drives.is_empty() && model.animations.is_empty()),
            opaque: context.closures.iter().any(|closure| closure.scales.is_none()),
        };
        let (solver, search, verlet, layout, stage, probe) = Default::default();
        Self {
            dynamics,
            watches,
            kinks,
            cliffs,
            adaptive_reach: None,
            verlet_reach: None,
            reach_ahead: None,
            rules: Rules::new(model),
            spare,
            latches,
            substepper: None,
            solver,
            influences: Default::default(),
            search,
            verlet,
            layout,
            stage,
            probe,
            reactions: Vec::new(),
            traits,
        }
    }

    #[inline]
    pub fn follow(&mut self, model: &Model, state: &State) {
        let forces = &mut self.dynamics.forces;
        forces.follow(state);
        if self.dynamics.solid && self.influences.1 != forces.version {
            self.influences = (Arc::new(Influences::new(model, state, forces)), forces.version);
        }
        self.watches.follow(model, state, &self.dynamics.forces.bulk);
        self.kinks.follow(model, state, &self.dynamics.forces.bulk);
    }

    /// Whether a bulk of bodies calls for fixed steps. One that only coasts or falls, beside a few bodies that feel more,
    /// takes no part in that choice.
    #[inline]
    pub fn has_active_bulk(&self, model: &Model, state: &State) -> bool {
        let (forces, groups) = (&self.dynamics.forces, &state.bodies.roster.ranges);
        let bulk = &forces.bulk;
        !bulk.is_empty()
            && (model.world.quality == Quality::Realtime
                || forces.is_steady(model)
                || self.watches.is_lax()
                || forces.active().any(|term| term.cause != Cause::Weight && bulk.holds_any(&term.indices))
                || model.rates.iter().any(|rate| bulk.holds_any(std::slice::from_ref(&groups[rate.group as usize]))))
    }
}
