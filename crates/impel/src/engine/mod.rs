//! The engine: a run, and how it is begun, resumed and given inputs. `step` moves it on.

mod adaptive;
mod cohorts;
mod diagnose;
mod fixed;
mod guard;
mod history;
mod inputs;
mod log;
mod parts;
mod sample;
mod settle;
mod step;
mod stiff;
mod substeps;

use std::sync::Arc;

use self::adaptive::StallDetection;
use self::cohorts::Cohorts;
pub use self::history::History;
use self::inputs::Batch;
use self::log::Heard;
use self::parts::Parts;
use self::step::{Plan, TINY};
use crate::error::RunError;
use crate::events::Agenda;
use crate::forces::Closure;
use crate::frame::RunContext;
use crate::integrate::lookout::Lookout;
use crate::integrate::radau::Radau;
use crate::integrate::stalls::Stalls;
use crate::integrate::step_control::StepController;
use crate::ledger;
use crate::model::{Gesture, Model};
use crate::solver::Solver;
use crate::state::{Spare, State};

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
    heard: Heard,
    /// How many gestures have been applied.
    pub gestures_done: usize,
    /// The last of them, if they are still to be settled.
    batch: Option<Batch>,
    /// The run before they were, for as long as more may join them.
    unsettled: Option<Arc<Self>>,
    /// The bodies that are stepped apart from those of the state.
    pub cohorts: Cohorts,
    /// Whether the state's accelerations and loads are those of its bodies.
    fresh: bool,
    /// Whether the adaptive stepper's polynomials lead up to the state.
    warm: bool,
    /// Whether stiff damping has been looked for since the state last jumped.
    looked: bool,
    /// Whether the contact and link solver has had anything to do.
    solid: bool,
    radau: Radau,
    stall_detection: StallDetection,
    controller: StepController,
    lookout: Lookout,
    stalls: Stalls,
    /// Where the steps of a given length count from, and how many have been taken since.
    grid: (f64, u64),
    /// Adaptive ones, and fixed ones.
    pub steps: [u64; 2],
    pub start_energy: f64,
    /// The highest kinetic energy at the steps' ends that were looked at.
    pub peak_kinetic: f64,
    pub stopped: bool,
    failure: Option<RunError>,
}

pub struct Engine {
    pub context: Arc<RunContext>,
    pub options: Options,
    /// No step is longer than this, unless the scene names one.
    pub longest: f64,
    /// The state from which the run began.
    start: State,
    parts: Parts,
    pub run: Run,
    /// In order of time: the scene's, and those made live.
    pub gestures: Vec<Gesture>,
    pub history: Option<History>,
    /// While someone asks for them: the states just before and just after each jump.
    pub corners: Option<Vec<State>>,
    /// Works on the run's cohorts. It is made when first needed.
    deputy: Option<Box<Self>>,
}

impl Clone for Engine {
    fn clone(&self) -> Self {
        let mut clone = self.sibling();
        (clone.gestures, clone.history) = (self.gestures.clone(), self.history.clone());
        clone.resume(self.run.clone());
        clone
    }
}

impl Engine {
    pub fn new(model: &Arc<Model>, start: State, options: Options, history: Option<History>) -> Result<Self, RunError> {
        let context = RunContext::new(Arc::clone(model), Vec::new(), Spare::after(&start.bodies));
        let mut engine = Self { history, ..Self::assemble(context, State::default(), options) };
        engine.restart(start)?;
        Ok(engine)
    }

    fn assemble(context: Arc<RunContext>, start: State, options: Options) -> Self {
        let (parts, run) = (Parts::new(&context), Run::default());
        Self {
            context,
            options,
            longest: f64::INFINITY,
            start,
            parts,
            run,
            gestures: Vec::new(),
            history: None,
            corners: None,
            deputy: None,
        }
    }

    /// An engine that can resume this one's checkpoints.
    fn sibling(&self) -> Self {
        let mut sibling = Self::assemble(Arc::clone(&self.context), self.start.clone(), self.options);
        sibling.longest = self.longest;
        sibling.open_accounts();
        sibling
    }

    /// Begins again, from another start of the same model.
    pub fn restart(&mut self, mut start: State) -> Result<(), RunError> {
        let model = &*self.context.model;
        self.parts.spare.furnish(&mut start.bodies);
        self.parts.dynamics.drives.pose(model, &mut start, 0.0);
        start.work.named = vec![0.0; if self.options.ledger { self.context.account_names().count() } else { 0 }];
        self.gestures.clone_from(&model.gestures);
        let (agenda, mut radau) = (Agenda::new(model, &start), std::mem::take(&mut self.run.radau));
        radau.stiffness = Default::default();
        self.run = Run { state: start.clone(), solid: Solver::applies(model, &start), agenda, radau, ..Run::default() };
        self.start = start;
        self.parts.solver = Solver::default();
        self.open_accounts();
        if self.options.ledger {
            self.run.start_energy = ledger::total(&self.context.model, &mut self.parts.dynamics.forces, &self.start);
        }
        let settled = self.settle(Vec::new()).and_then(|_| self.refresh());
        self.run.failure = settled.err();
        if let Some(history) = &mut self.history {
            history.begin(&self.run);
        }
        self.advance_to(0.0)
    }

    fn open_accounts(&mut self) {
        self.deputy = None;
        let accounts = self.options.ledger.then(|| self.context.account_names().count());
        self.parts.dynamics.start(&self.context.model, &self.start, accounts);
        self.parts.dynamics.solid = self.run.solid;
    }

    /// Goes on from a checkpoint of this run.
    fn resume(&mut self, run: Run) {
        self.parts.dynamics.solid = run.solid;
        self.run = run;
        self.parts.solver = Solver::default();
        self.parts.follow(&self.context.model, &self.run.state);
        self.parts.layout.fit(&self.context.model, &self.parts.dynamics, &self.run.state, &mut self.parts.stage);
    }

    /// Takes these as the forces written in Rust, from the present moment on. A history begins anew there.
    pub fn set_closures(&mut self, closures: Vec<Closure>) -> Result<(), RunError> {
        self.guarded(|engine| engine.commit(engine.run.now))?;
        self.guarded(|engine| engine.close_batch().and_then(|()| engine.recall_cohorts()))?;
        self.context = RunContext::new(Arc::clone(&self.context.model), closures, self.context.spare);
        self.parts = Parts::new(&self.context);
        self.open_accounts();
        self.run
            .state
            .work
            .named
            .resize(if self.options.ledger { self.context.account_names().count() } else { 0 }, 0.0);
        self.run.disturb();
        self.parts.follow(&self.context.model, &self.run.state);
        if let Some(history) = &mut self.history {
            history.begin(&self.run);
        }
        self.guarded(Self::refresh)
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
}

impl Run {
    /// Notes that the state has jumped, so that nothing worked out from it holds.
    #[inline]
    fn disturb(&mut self) {
        (self.fresh, self.warm, self.looked) = (false, false, false);
        self.state.solver.islands.disturb();
    }
}
