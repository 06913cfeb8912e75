//! The solver for contacts and links, as the steppers and the event loop see it.
//!
//! Between steps, [`Solver::resolve`] settles one instant. A Verlet step then calls [`Solver::drift`] after its first
//! kick and [`Solver::solve_velocities`] after its second, which together are RATTLE (Andersen 1983). An adaptive step asks only
//! for [`Solver::first_impact`].

mod broad_phase;
mod continuous;
mod counters;
mod drift;
mod drives;
pub mod exact;
pub mod islands;
mod ldl;
mod memory;
pub mod rigid;
mod scale;
mod slot;
pub mod springs;
mod step_limits;
mod twist;
pub mod wide;

pub use counters::Counters;
use glam::DVec3;
pub use memory::Memory;
pub use twist::Twist;

use crate::collide;
use crate::model::{ColliderId, LinkKind, Model};
use crate::state::{BodyId, Column, State};

/// A contact that has just begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ContactEvent {
    pub body: BodyId,
    pub with: ColliderId,
}

impl ContactEvent {
    /// A pair's key, in which the body with the lower id comes first.
    pub fn of(body: BodyId, with: ColliderId) -> Self {
        match with {
            ColliderId::Body(other) if other < body => Self { body: other, with: ColliderId::Body(body) },
            _ => Self { body, with },
        }
    }
}

/// A contact that began within a Verlet step.
#[derive(Clone, Copy, Debug)]
pub struct TimedContactEvent {
    pub event: ContactEvent,
    /// From the step's start. A bounce has the same time as its kinks.
    pub after: f64,
}

/// A corner in a body's path within a Verlet step.
#[derive(Clone, Copy, Debug)]
pub struct Kink {
    pub body: usize,
    /// From the step's start.
    pub after: f64,
    pub position: DVec3,
    /// Just before and just after.
    pub velocities: [DVec3; 2],
}

/// What the solver asks of the next step.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// Something is linked, resting or tumbling, or impacts are too many to end a step at each.
    pub verlet: bool,
    /// The step that contacts, links and spin call for, where the scene names none.
    pub step: f64,
    /// The longest step that is safe, whatever the scene names.
    pub limit: f64,
}

impl Needs {
    /// What meets both.
    fn and(self, other: Self) -> Self {
        Self {
            verlet: self.verlet || other.verlet,
            step: self.step.min(other.step),
            limit: self.limit.min(other.limit),
        }
    }
}

impl Default for Needs {
    fn default() -> Self {
        Self { verlet: false, step: f64::INFINITY, limit: f64::INFINITY }
    }
}

/// A Verlet or Euler step, as the solver sees it.
#[derive(Clone, Copy, Debug)]
pub struct StepContext {
    pub length: f64,
    /// The share of the step's kick that comes before the drift: ½ for Verlet, 1 for Euler.
    pub lead: f64,
    /// Part of a step that is already accepted, taken again for a sample or up to an event. It is never cut.
    pub partial: bool,
}

/// How a drift went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drift {
    Done,
    /// Take the step again, this long: it meets an impact there, or did not converge.
    Retry(f64),
}

/// Working memory. What it holds at the start of a step never affects a result.
#[derive(Debug, Default)]
pub struct Solver {
    pub exact: exact::Exact,
    pub wide: wide::Wide,
    pairs: broad_phase::Pairs,
    partition: islands::Partition,
    continuous: continuous::ContinuousCollision,
    /// Whether a driven body jumps in this step.
    jumped: bool,
}

impl Solver {
    /// Whether anything in the scene can touch, turn or be held. If not, the steppers skip the solver.
    pub fn applies(model: &Model, state: &State) -> bool {
        !model.surfaces.is_empty()
            || collide::any_can_meet(model, &state.bodies)
            || state.links.iter().any(|link| !matches!(link.kind, LinkKind::Spring { .. }))
            || springs::off_centre(state).next().is_some()
            || model.forces.iter().any(|force| force.torque.is_some())
            || Column::SPIN.iter().any(|&column| state.bodies.column(column).iter().any(|&spin| spin != 0.0))
    }

    /// Whether any body's contacts are solved by the wide kernel.
    pub fn has_wide(state: &State) -> bool {
        !state.solver.modes().bodies(islands::Mode::Wide).is_empty()
    }

    /// Whether the exact kernel has any pair to look for.
    fn anything_meets(model: &Model, state: &State) -> bool {
        let modes = state.solver.modes();
        !modes.moving().is_empty() && (modes.bodies_meet || !model.surfaces.is_empty())
    }

    /// Settles one instant: moves overlapping bodies apart, and resolves the impacts that happen now.
    ///
    /// Call it before every step, with the accelerations fresh, and again after rules or inputs change the state.
    /// `contact_events` gains the contacts that began since the last call; bodies that should merge are among them.
    /// Returns whether any position or velocity changed.
    pub fn resolve(&mut self, model: &Model, state: &mut State, contact_events: &mut Vec<ContactEvent>) -> bool {
        contact_events.append(&mut state.solver.unreported);
        contact_events.extend(state.solver.timed.drain(..).map(|timed| timed.event));
        let moved = !Self::is_resolved(model, state) && self.resolve_afresh(model, state, contact_events);
        state.solver.islands.note_impacts(&state.bodies, contact_events);
        moved | self.wide.resolve(model, state)
    }

    fn is_resolved(model: &Model, state: &State) -> bool {
        state.solver.resolved.is_some_and(|seal| seal == memory::fingerprint(model.world.dimensions, state))
    }

    /// Takes in the sizes of the bodies, if any have been born or removed since the last time.
    fn measure_scale(model: &Model, state: &mut State) {
        let epoch = Some(state.bodies.roster.epoch);
        if state.solver.epoch != epoch && !state.bodies.is_empty() {
            let mut scale = state.solver.scale;
            scale.measure(model, state);
            (state.solver.scale, state.solver.epoch, state.solver.jammed) = (scale, epoch, false);
        }
    }

    /// Resolves a state that something other than a smooth step has changed. Returns whether it changed it further.
    fn resolve_afresh(&mut self, model: &Model, state: &mut State, contact_events: &mut Vec<ContactEvent>) -> bool {
        Self::measure_scale(model, state);
        let twisted = springs::off_centre(state).next().is_some();
        state.solver.twisted = twisted;
        (self.pairs.has_met_sleeper, self.exact.constraints.system.effort) = Default::default();
        let mut begun = Vec::new();
        let (changed, mut needs) = self.exact.resolve(model, state, &mut self.pairs, &mut begun);
        crate::joints::follow(model, state, 0.0);
        // A contact that begins with no impact, as on the next tile, leaves the rates as the last step has measured them.
        if std::mem::take(&mut state.solver.has_measured_rates) && !changed && needs.step.is_finite() {
            needs.step = state.solver.wanted.step;
        }
        contact_events.extend(begun.into_iter().filter(|&event| !state.solver.islands.has_begun(event)));
        // Undoing an overlap may have pushed a body up against one that sleeps.
        if self.pairs.has_met_sleeper {
            state.solver.islands.disturb();
        }
        self.conclude(model, state, needs, !self.pairs.has_met_sleeper);
        changed
    }

    /// The velocity solve, after the second kick (for Euler, straight after the drift).
    pub fn solve_velocities(&mut self, model: &Model, from: &State, to: &mut State, context: StepContext) {
        let mut needs = Needs::default();
        let unresolved =
            self.exact.solve_velocities(exact::Step { model, from, context }, &self.pairs.list, to, &mut needs);
        self.wide.solve_velocities(model, from, to, context);
        to.solver.has_measured_rates = !to.solver.exact.contacts.is_empty() && needs.step.is_finite() && !self.jumped;
        self.conclude(model, to, needs.and(step_limits::of_bodies(model, to)), !unresolved && !self.jumped);
    }

    /// Notes what the next step needs, and whether the state is resolved.
    fn conclude(&self, model: &Model, state: &mut State, needs: Needs, is_resolved: bool) {
        let (memory, effort) = (&mut state.solver, self.exact.constraints.system.effort);
        memory.counters.sweeps += effort.sweeps;
        memory.counters.unconverged += effort.unconverged;
        memory.wanted = needs;
        state.solver.resolved = is_resolved.then(|| memory::fingerprint(model.world.dimensions, state));
    }

    /// Whether the step from this resolved state has to be Verlet's.
    pub fn needs_verlet(state: &State) -> bool {
        state.solver.wanted.verlet || state.solver.wide.longest_step().is_some()
    }
}
