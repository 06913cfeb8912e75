//! The event loop: plan a step, find the first event on it, commit, and settle that instant.
//!
//! The state always stands at the start of a step. The clock that callers see may lie further on, within the planned
//! step, and frames are read off that plan. So how a run is looked at never changes its motion.

mod adaptive;
mod diagnose;
mod fixed;
mod history;
mod late;
mod sample;
mod settle;

use std::sync::Arc;

use self::adaptive::Health;
pub use self::history::History;
use crate::batch::reads_time;
use crate::constraint::{Needs, Solver};
use crate::error::RunError;
use crate::events::{Agenda, Rules, Search, Watches};
use crate::forces::Closure;
use crate::frame::Lens;
use crate::integrate::Dynamics;
use crate::integrate::adaptive::{Layout, When};
use crate::integrate::pace::Pace;
use crate::integrate::radau::{Radau, Stage};
use crate::integrate::verlet::{Taken, Verlet};
use crate::ledger;
use crate::model::{ForceKind, Gesture, Input, Integrator, Method, Model};
use crate::state::{Spare, State};

/// From this many bodies on, the loop runs within the thread pool, where forking is cheap.
const CROWD: usize = 2000;
/// A cutoff is a jump in the force on every pair that crosses it, and an adaptive step ends at each. Beyond this many
/// bodies, Verlet is the quicker.
const FEW_PAIRED: usize = 100;
/// A step gets nowhere if it is this small a share of the one intended, or the square of that of the time so far.
const TINY: f64 = 1e-6;
const UNHINDERED: Needs = Needs { verlet: false, step: f64::INFINITY, limit: f64::INFINITY };

/// How a run is made, beyond what its scene says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Keep the energy ledger. The motion is the same without it.
    pub ledger: bool,
    /// Take shorter steps than usual, to see how far the usual ones can be trusted.
    pub finer: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { ledger: true, finer: false }
    }
}

/// Everything on which the rest of a run depends. A clone is a checkpoint.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub state: State,
    /// The time that callers see: the state's, or one within the planned step.
    pub now: f64,
    plan: Option<Plan>,
    pub agenda: Agenda,
    /// How many gestures have been applied.
    pub gestures_done: usize,
    /// Whether the state's accelerations and loads are those of its bodies.
    fresh: bool,
    /// Whether the adaptive stepper's polynomials lead up to the state.
    warm: bool,
    /// Whether the contact and link solver has had anything to do.
    solid: bool,
    radau: Radau,
    health: Health,
    pace: Pace,
    /// Where the steps of a given length count from, and how many have been taken since.
    grid: (f64, u64),
    /// Adaptive ones, and fixed ones.
    pub steps: [u64; 2],
    pub start_energy: f64,
    pub stopped: bool,
    failure: Option<RunError>,
}

/// A step that has been worked out, up to the first event on it.
#[derive(Clone, Debug)]
struct Plan {
    end: When,
    /// How long it would have been without that event.
    intended: f64,
    /// Whether a condition that turns ends it so soon that, step after step, the run would hardly move.
    flickers: bool,
    /// A fixed step's last state and corners. An adaptive step's polynomials stay in the stepper.
    fixed: Option<Box<Taken>>,
}

/// What is built from the model, and working memory. None of it affects a result.
struct Parts {
    dynamics: Dynamics,
    watches: Watches,
    rules: Rules,
    /// The columns that the parts have taken.
    spare: Spare,
    solver: Solver,
    search: Search,
    verlet: Verlet,
    layout: Layout,
    stage: Stage,
    /// Positions and velocities within a fixed step.
    probe: Vec<f64>,
    traits: Traits,
}

/// What the forces' formulas say about how to step.
struct Traits {
    /// Some force is approximate in a way that jumps.
    noisy: bool,
    cut_off: bool,
    reads_touching: bool,
    /// Some force may stir at a time or place that nothing announces.
    may_stir: bool,
    /// Some acceleration or rate may depend on the time.
    clocked: bool,
}

impl Parts {
    fn new(lens: &Lens) -> Self {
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
    fn follow(&mut self, model: &Model, state: &State) {
        self.dynamics.forces.follow(state);
        self.watches.follow(model, state);
    }
}

pub struct Engine {
    pub lens: Arc<Lens>,
    pub options: Options,
    /// The state from which the run began.
    start: State,
    parts: Parts,
    pub run: Run,
    /// In order of time: the scene's, and those made live.
    pub gestures: Vec<Gesture>,
    pub history: Option<History>,
    /// While someone asks for them: the states just before and just after each jump.
    pub corners: Option<Vec<State>>,
}

impl Clone for Engine {
    fn clone(&self) -> Self {
        let mut clone = Self::assemble(Arc::clone(&self.lens), self.start.clone(), self.options);
        (clone.gestures, clone.history) = (self.gestures.clone(), self.history.clone());
        clone.open_accounts();
        clone.resume(self.run.clone());
        clone
    }
}

impl Engine {
    pub fn new(model: &Arc<Model>, start: State, options: Options, history: Option<History>) -> Result<Self, RunError> {
        let lens = Lens::new(Arc::clone(model), Vec::new(), Spare::after(&start.bodies));
        let mut engine = Self { history, ..Self::assemble(lens, State::default(), options) };
        engine.restart(start)?;
        Ok(engine)
    }

    fn assemble(lens: Arc<Lens>, start: State, options: Options) -> Self {
        let (parts, run) = (Parts::new(&lens), Run::default());
        Self { lens, options, start, parts, run, gestures: Vec::new(), history: None, corners: None }
    }

    /// Begins again, from another start of the same model.
    pub fn restart(&mut self, mut start: State) -> Result<(), RunError> {
        let model = &*self.lens.model;
        self.parts.spare.furnish(&mut start.bodies);
        self.parts.dynamics.drives.pose(model, &mut start, 0.0);
        start.work.forces = vec![0.0; if self.options.ledger { self.lens.force_count() } else { 0 }];
        self.gestures.clone_from(&model.gestures);
        let (agenda, radau) = (Agenda::new(model, &start), std::mem::take(&mut self.run.radau));
        self.run = Run { state: start.clone(), solid: Solver::applies(model, &start), agenda, radau, ..Run::default() };
        self.start = start;
        self.parts.solver = Solver::default();
        self.open_accounts();
        if self.options.ledger {
            self.run.start_energy = ledger::total(&self.lens.model, &mut self.parts.dynamics.forces, &self.start);
        }
        let settled = self.settle(Vec::new()).and_then(|_| self.refresh());
        self.run.failure = settled.err();
        if let Some(history) = &mut self.history {
            history.begin(&self.run);
        }
        self.advance_to(0.0)
    }

    fn open_accounts(&mut self) {
        let accounts = self.options.ledger.then(|| self.lens.force_count());
        self.parts.dynamics.start(&self.lens.model, &self.start, accounts);
        self.parts.dynamics.solid = self.run.solid;
    }

    /// Goes on from a checkpoint of this run.
    fn resume(&mut self, run: Run) {
        self.parts.dynamics.solid = run.solid;
        self.run = run;
        self.parts.solver = Solver::default();
        self.parts.follow(&self.lens.model, &self.run.state);
        self.parts.layout.fit(&self.lens.model, &self.parts.dynamics, &self.run.state, &mut self.parts.stage);
    }

    /// Adds a force from the present moment on. A history begins anew there.
    pub fn add_closure(&mut self, closure: Closure) -> Result<(), RunError> {
        self.guarded(|engine| engine.commit(engine.run.now))?;
        let closures = self.lens.closures.iter().cloned().chain([closure]).collect();
        self.lens = Lens::new(Arc::clone(&self.lens.model), closures, self.lens.spare);
        self.parts = Parts::new(&self.lens);
        self.open_accounts();
        self.run.state.work.forces.extend(self.options.ledger.then_some(0.0));
        self.run.disturb();
        self.parts.follow(&self.lens.model, &self.run.state);
        if let Some(history) = &mut self.history {
            history.begin(&self.run);
        }
        self.guarded(Self::refresh)
    }

    /// Applies a gesture at the present moment, and records it.
    pub fn apply(&mut self, gesture: Gesture) -> Result<(), RunError> {
        let (now, done) = (self.run.now, self.run.gestures_done);
        self.gestures.insert(done, Gesture { t: now, ..gesture });
        self.forget_future();
        self.advance_to(now)
    }

    /// Drops the checkpoints that a change at the present moment makes wrong.
    pub fn forget_future(&mut self) {
        if let Some(history) = &mut self.history {
            history.drop_from(self.run.now);
        }
    }

    /// How many adaptive and fixed steps have been begun.
    pub fn steps(&self) -> [u64; 2] {
        let mut steps = self.run.steps;
        self.run.plan.iter().for_each(|plan| steps[usize::from(plan.fixed.is_some())] += 1);
        steps
    }

    /// Runs on until the clock shows `target`, or a rule stops it.
    pub fn advance_to(&mut self, target: f64) -> Result<(), RunError> {
        let run = |engine: &mut Self| {
            while engine.step_toward(target)? {}
            Ok(())
        };
        let is_far = self.run.plan.as_ref().is_none_or(|plan| plan.end.t <= target);
        if is_far && self.run.state.bodies.len() >= CROWD { rayon::scope(|_| run(self)) } else { run(self) }
    }

    /// Takes one step if it ends by `target`, and says whether it did. If not, the clock moves on to `target`.
    pub fn step_toward(&mut self, target: f64) -> Result<bool, RunError> {
        self.guarded(|engine| engine.step(target))
    }

    /// Does something that may fail. A run that has failed stays so.
    #[inline]
    fn guarded<T>(&mut self, act: impl FnOnce(&mut Self) -> Result<T, RunError>) -> Result<T, RunError> {
        if let Some(failure) = &self.run.failure {
            return Err(failure.clone());
        }
        act(self).inspect_err(|failure| {
            (self.run.now, self.run.plan, self.run.failure) = (self.run.state.t, None, Some(failure.clone()));
        })
    }

    fn step(&mut self, target: f64) -> Result<bool, RunError> {
        if self.run.stopped {
            return Ok(false);
        }
        let gesture = self.gestures.get(self.run.gestures_done).map_or(f64::INFINITY, |gesture| gesture.t);
        if gesture <= self.run.state.t {
            return self.take_gesture().map(|()| true);
        }
        if target <= self.run.state.t {
            return Ok(false);
        }
        if self.run.plan.is_none() {
            self.keep_history();
            self.plan(target.min(gesture))?;
        }
        // A gesture cuts a finished step, live or recorded alike.
        let end = self.run.plan.as_ref().map_or(self.run.state.t, |plan| plan.end.t.min(gesture));
        if end > target {
            self.move_clock(target);
            return Ok(false);
        }
        self.commit(end).map(|()| true)
    }

    /// Works out the next step. One that ends by `horizon` will never be looked into.
    fn plan(&mut self, horizon: f64) -> Result<(), RunError> {
        let (model, Parts { dynamics, solver, traits, .. }) = (&*self.lens.model, &mut self.parts);
        let needs = if dynamics.solid { solver.needs(model, &self.run.state) } else { UNHINDERED };
        let world = &model.world;
        let adaptive = match world.integrator {
            Integrator::Adaptive if needs.verlet => return Err(RunError::NeedsVerlet { t: self.run.state.t }),
            Integrator::Adaptive => true,
            Integrator::Auto => {
                let jumps = traits.noisy || (traits.cut_off && self.run.state.bodies.len() > FEW_PAIRED);
                world.step.is_none() && !world.large && !needs.verlet && !jumps
            }
            Integrator::Verlet | Integrator::Euler => false,
        };
        if adaptive && self.run.health.is_well() { self.plan_adaptive(needs) } else { self.plan_fixed(needs, horizon) }
    }

    /// Moves the state on to a moment of the planned step, and settles it there.
    fn commit(&mut self, t: f64) -> Result<(), RunError> {
        let Some(plan) = self.run.plan.take() else { return Ok(()) };
        let when = if t < plan.end.t { When::at(self.run.state.t, t) } else { plan.end };
        let is_event = t == plan.end.t && when.after < plan.intended;
        let is_tiny = is_event && when.after < (TINY * plan.intended).max(TINY * TINY * t);
        let flickers = is_event && plan.flickers;
        self.run.steps[usize::from(plan.fixed.is_some())] += 1;
        match plan.fixed {
            Some(_) => self.commit_fixed(plan, when)?,
            None => self.commit_adaptive(when, is_event),
        }
        self.run.now = t;
        self.check_shifts()?;
        let fired = self.settle(Vec::new())?;
        self.mind_progress(is_tiny, flickers, &fired)
    }
}

impl Run {
    /// Notes that the state has jumped, so that nothing worked out from it holds.
    #[inline]
    fn disturb(&mut self) {
        (self.fresh, self.warm) = (false, false);
    }
}
