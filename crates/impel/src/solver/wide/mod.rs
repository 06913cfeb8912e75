//! Runs the wide kernel: plans its steps, and gives each of the engine's own steps its share of one.

mod joints;
mod memory;
mod scene;

use std::sync::Arc;

use glam::DVec3;
use impel_wide::{Arrivals, Drift, Kernel, Motion, Plan, Share, World};
pub use memory::Memory;
use memory::{Basis, Step, collider_id};

use super::islands::Mode;
use super::{ContactEvent, Kink, StepContext, TimedContactEvent, springs};
use crate::model::{Collisions, Model, remove_links};
use crate::state::{BodyId, Column, State};

/// Rounds of parting times the number of bodies: before the first wide step, and between two.
const FIRST_PARTING: usize = 2_000_000;
const LATER_PARTING: usize = 10_000;
const MOST_ROUNDS: usize = 1000;

/// Between two steps, parting goes on while each round leaves less than this share of the worst overlap.
const PROGRESS: f32 = 0.99;

/// A wide step takes the accelerations as steady, so it is short enough for them to change by only this share.
const STEADY: f64 = 0.1;

/// A wide step follows the step that the scene names, up to this many times the length that it would choose.
pub const STRETCH: f64 = 2.0;

/// Up to this many wide bodies merge at their own moments, and so many more do at the end of the wide step.
const MERGE_AT_ONCE: usize = 32;
const MERGE_AT_THE_END: usize = 500;

/// Less than this share of a wide step is none.
const SLIVER: f64 = 1e-6;

/// Working memory. What it holds at the start of a step never affects a result.
#[derive(Debug, Default)]
pub struct Wide {
    kernel: Kernel,
    share: Share,
    /// The times that it lies between, from the plan's start.
    during: [f64; 2],
    joints: joints::Scratch,
}

impl Wide {
    /// Takes in what has changed, and moves bodies that were born overlapping apart. Returns whether any moved.
    pub fn resolve(&mut self, model: &Model, state: &mut State) -> bool {
        follow(model, state, false);
        let memory = &state.solver.wide;
        let is_first = memory.contacts().is_none();
        let Some(basis) = memory.basis.clone().filter(|_| memory.is_between_steps()) else { return false };
        let budget = if is_first { FIRST_PARTING } else { LATER_PARTING };
        let (mut worst, mut moved) =
            (if is_first { Some(f32::INFINITY) } else { memory.kernel.overlap_from_birth() }, false);
        if is_first {
            state.solver.wide.kernel.review(&basis.roster, &scene::motion(model, &state.bodies));
        }
        for round in 0..(budget / basis.roster.members.len()).clamp(1, MOST_ROUNDS) {
            let Some(before) = worst else { break };
            let usual = Some(state.solver.wide.kernel.step()).filter(|step| step.is_finite()).unwrap_or(1.0);
            let (plan, _) = self.call(model, state, &basis, usual, true);
            worst = state.solver.wide.kernel.overlap_from_birth();
            if worst.is_some() {
                displace(model, state, &basis, &plan, &mut self.share);
                moved = true;
            }
            // Bodies that have no room must not cost the whole budget at every step.
            worst = worst.filter(|&worst| is_first || round == 0 || worst < PROGRESS * before);
        }
        if moved {
            state.solver.wide.seen = Some(Arc::new(state.bodies.clone()));
        }
        moved
    }

    /// Looks at how the wide bodies move. Call it once before each step.
    pub fn review(model: &Model, state: &mut State) {
        follow(model, state, true);
        let memory = &mut state.solver.wide;
        if let (Some(basis), None) = (&memory.basis, &memory.step) {
            memory.kernel.review(&basis.roster, &scene::motion(model, &state.bodies));
        }
    }

    /// Plans a wide step unless one is under way. Returns the length nearest to the one that the engine would take which
    /// ends where the wide step does, after a whole number of steps. `scale` is the share of the usual steps that it takes.
    pub fn plan(&mut self, model: &Model, state: &mut State, length: f64, scale: f64) -> f64 {
        let Some(basis) = state.solver.wide.basis.clone() else { return length };
        if state.solver.wide.is_between_steps() {
            let wanted = scale * state.solver.wide.kernel.step();
            let whole = match model.world.step {
                Some(step) => scale * step / (scale * step / (STRETCH * wanted)).ceil().max(1.0),
                None => Some(steady_for(model, state, &basis).max(length).min(wanted))
                    .filter(|whole| whole.is_finite())
                    .unwrap_or(length),
            };
            let whole = whole.min(state.solver.islands.horizon.unwrap_or(f64::INFINITY));
            let (plan, links) = self.call(model, state, &basis, whole, false);
            let accelerations =
                Column::ACCELERATION.map(|column| Arc::clone(&state.bodies.columns[usize::from(column.0)]));
            let memory = &mut state.solver.wide;
            memory.step = Some(Step {
                plan: Arc::new(plan),
                links,
                start: state.t,
                basis: Arc::clone(&basis),
                renumbered: None,
                reported: 0,
            });
            memory.last = Some((state.t, accelerations));
            memory.last_spin_up.clone_from(&state.loads.spin_up);
            if memory.shown.is_none() {
                memory.shown = memory.kernel.contacts.clone().map(|contacts| (contacts, basis));
            }
            memory.seen.get_or_insert_with(|| Arc::new(state.bodies.clone()));
        }
        let left = state.solver.wide.step.as_ref().map_or(length, |step| step.plan.length() - (state.t - step.start));
        let even = left / (left / length - SLIVER).ceil().max(1.0);
        let length = if (even - length).abs() <= SLIVER * length { length } else { even };
        state.solver.wide.step.as_ref().map_or(length, |step| length.min(until_merge(step, state.t)))
    }

    /// Takes a wide step of some length, or a round of parting before one.
    fn call(
        &mut self,
        model: &Model,
        state: &mut State,
        basis: &Basis,
        length: f64,
        is_parting: bool,
    ) -> (Plan, joints::Outcome) {
        let mut memory = std::mem::take(&mut state.solver.wide);
        let mut placed: Vec<_> =
            memory.placed.drain(..).filter_map(|id| Some(state.bodies.index_of(id)? as u32)).collect();
        placed.sort_unstable();
        let world = World {
            scene: &scene::View { model, state },
            roster: &basis.roster,
            motion: Motion { spin_up: &state.loads.spin_up, ..scene::motion(model, &state.bodies) },
            arrivals: Arrivals { placed: &placed, asleep: &memory.asleep },
            is_watched: model.has_touches_rules
                || model.groups.iter().any(|group| group.collisions == Collisions::Merge),
        };
        let mut joints = joints::Joints::new(model, state, &basis.roster, &mut memory.joints, &mut self.joints);
        let done = match is_parting {
            true => (self.kernel.part(&mut memory.kernel, &world, &mut joints, length), joints::Outcome::default()),
            false => (self.kernel.step(&mut memory.kernel, &world, &mut joints, length), joints.finish()),
        };
        if !placed.is_empty() {
            memory.forget_the_woken(state);
        }
        state.solver.wide = memory;
        done
    }

    /// Reads the share of the plan that falls to a step, which ends at `end`. Call it before the step's first kick.
    pub fn take_share(&mut self, model: &Model, from: &State, end: f64, context: StepContext) {
        let Some(step) = &from.solver.wide.step else { return };
        let (start, whole) = (from.t - step.start, step.plan.length());
        self.during = [start, if start + context.length >= (1.0 - SLIVER) * whole { whole } else { end - step.start }];
        step.plan.share(model.world.dimensions, self.during, &mut self.share);
    }

    /// Sets the mean acceleration that contacts and links give each wide body in that step, bounces apart.
    pub fn reactions(&self, model: &Model, from: &State, context: StepContext, reactions: &mut [DVec3]) {
        let Some(step) = from.solver.wide.step.as_ref().filter(|_| context.length > 0.0) else { return };
        let drift = drift(model, from, step, [&[]; 3], context);
        for body in from.solver.modes().each(Mode::Wide) {
            reactions[body] = self.share.smooth_change(&drift, body) / context.length;
        }
    }

    /// Moves the wide bodies through a step, after its first kick.
    pub fn drift(&mut self, model: &Model, from: &State, to: &mut State, context: StepContext, kinks: &mut Vec<Kink>) {
        let Some(step) = &from.solver.wide.step else { return };
        let (plan, during) = (&*step.plan, self.during);
        let is_last = during[1] == plan.length();
        let accelerations = Column::ACCELERATION.map(|column| Arc::clone(&to.bodies.columns[usize::from(column.0)]));
        let drift = drift(model, from, step, accelerations.each_ref().map(|column| column.as_slice()), context);
        let work =
            self.share.drift(&drift, scene::columns_mut(model.world.dimensions, step.basis.turns, &mut to.bodies));
        let part = (during[1] - during[0]) / plan.length();
        let driven = (plan.drive_work + step.links.drive_work) * part;
        let links = step.links.work.map_or(work - driven, |links| links * part);
        to.work.contacts += work - driven - links;
        to.work.links += links;
        to.work.drives += driven;
        for &(account, done) in &step.links.accounted {
            to.work.links -= done * part;
            to.work.of(account).into_iter().for_each(|sum| *sum += done * part);
        }
        list_kinks(from, plan, during, |body| self.share.smooth_change(&drift, body) / context.length, kinks);

        let due = plan.beginnings.partition_point(|beginning| is_last || beginning.time <= during[1]);
        report(to, step, due, Some(during[0]), |_, _| true);
        if is_last && !step.links.broken.is_empty() {
            remove_links(&mut to.links, &step.links.broken);
        }
        let memory = &mut to.solver.wide;
        memory.step = (!is_last).then(|| Step { reported: due, ..step.clone() });
        if is_last {
            memory.shown = memory.kernel.contacts.clone().map(|contacts| (contacts, Arc::clone(&step.basis)));
        }
    }

    /// Ends a step, after its second kick: gives the bodies what is left of their impulses.
    pub fn solve_velocities(&self, model: &Model, from: &State, to: &mut State, context: StepContext) {
        let Some(step) = &from.solver.wide.step else { return };
        let drift = drift(model, from, step, [&[]; 3], context);
        if drift.defers {
            self.share.finish(&drift, scene::columns_mut(model.world.dimensions, false, &mut to.bodies));
        }
        to.solver.wide.seen = Some(Arc::new(to.bodies.clone()));
    }
}

/// How long it is until two bodies of a wide step merge. That ends the step, so among many bodies it waits for others.
fn until_merge(step: &Step, now: f64) -> f64 {
    let earliest_share = step.basis.roster.members.len().saturating_sub(MERGE_AT_ONCE) as f64 / MERGE_AT_THE_END as f64;
    let next = step.plan.beginnings[step.reported..].iter().find(|beginning| beginning.is_sensor);
    let time = next.map_or(f64::INFINITY, |next| next.time.max(earliest_share * step.plan.length()));
    (time - (now - step.start)).max(0.0) + SLIVER * step.plan.length()
}

fn drift<'a>(
    model: &Model,
    from: &State,
    step: &'a Step,
    acceleration: [&'a [f64]; 3],
    context: StepContext,
) -> Drift<'a> {
    let may_read_velocity =
        !(model.forces.is_empty() && model.rates.is_empty() && from.links.is_empty() && from.grabbed.is_none());
    Drift {
        dimensions: model.world.dimensions,
        plan: &step.plan,
        renumbered: step.renumbered.as_deref(),
        acceleration,
        length: context.length,
        lead: context.lead,
        defers: context.lead < 1.0 && may_read_velocity,
    }
}

fn follow(model: &Model, state: &mut State, is_review: bool) {
    if state.solver.wide.basis.is_none()
        && state.solver.wide.asleep.is_empty()
        && state.solver.wide.joints.is_empty()
        && state.solver.modes().bodies(Mode::Wide).is_empty()
    {
        return;
    }
    let mut memory = std::mem::take(&mut state.solver.wide);
    // The next step takes over the contacts that an unfinished one would have ended with, so those have begun.
    if let (Some(step), Some(contacts)) = (memory.follow(model, state, is_review), memory.contacts()) {
        let lasts = |body: u32, with| contacts.of(body).any(|record| collider_id(record.other, BodyId) == with);
        report(state, &step, step.plan.beginnings.len(), None, lasts);
    }
    state.solver.wide = memory;
}

/// Reports those of a step's contacts that begin before the one numbered `due`, and pass a test. Their times count
/// from `since`, if they lie within an engine's step that starts so long into this one.
fn report(
    state: &mut State,
    step: &Step,
    due: usize,
    since: Option<f64>,
    test: impl Fn(u32, crate::model::ColliderId) -> bool,
) {
    let id = |body: u32| BodyId(step.plan.roster().ids[body as usize]);
    for beginning in &step.plan.beginnings[step.reported..due] {
        let lives = |body: u32| state.bodies.index_of(id(body)).is_some();
        let with = collider_id(beginning.other, id);
        if lives(beginning.body)
            && beginning.other.body().is_none_or(lives)
            && test(beginning.body, with)
            && !state.solver.islands.has_begun(ContactEvent { body: id(beginning.body), with })
        {
            let event = ContactEvent { body: id(beginning.body), with };
            match since {
                Some(since) => state.solver.timed.push(TimedContactEvent { event, after: beginning.time - since }),
                None => state.solver.unreported.push(event),
            }
        }
    }
}

/// The corners that bounces put in the paths of a step from a state. Between them a body has its `reaction` besides the forces.
fn list_kinks(from: &State, plan: &Plan, during: [f64; 2], reaction: impl Fn(usize) -> DVec3, kinks: &mut Vec<Kink>) {
    let mut bounces: Vec<_> = plan.bounces(during).collect();
    bounces.sort_by_cached_key(|&(body, ..)| body);
    for own in bounces.chunk_by(|a, b| a.0 == b.0) {
        let Some(index) = from.bodies.index_of(BodyId(plan.roster().ids[own[0].0 as usize])) else { continue };
        let [mut position, mut velocity, acceleration] = [Column::POSITION, Column::VELOCITY, Column::ACCELERATION]
            .map(|columns| from.bodies.vector(columns, index));
        let (acceleration, mut now) = (acceleration + reaction(index), during[0]);
        for &(_, time, change) in own {
            let wait = time - std::mem::replace(&mut now, time);
            position += (velocity + acceleration * (0.5 * wait)) * wait;
            let before = velocity + acceleration * wait;
            velocity = before + change;
            kinks.push(Kink { body: index, after: time - during[0], position, velocities: [before, velocity] });
        }
    }
}

/// Moves the bodies as a round of parting says, and enters the potential energy that they gain.
fn displace(model: &Model, state: &mut State, basis: &Basis, plan: &Plan, share: &mut Share) {
    let (dimensions, before) = (model.world.dimensions, state.bodies.clone());
    let rates = || Column::VELOCITY.into_iter().chain(Column::SPIN).map(|column| usize::from(column.0));
    rates().for_each(|column| state.bodies.columns[column] = Arc::new(vec![0.0; before.len()]));
    plan.share(dimensions, [0.0, plan.length()], share);
    let acceleration = Column::ACCELERATION.map(|column| before.column(column));
    let drift =
        Drift { dimensions, plan, renumbered: None, acceleration, length: plan.length(), lead: 0.5, defers: false };
    state.work.contacts += share.drift(&drift, scene::columns_mut(dimensions, basis.turns, &mut state.bodies));
    rates().for_each(|column| state.bodies.columns[column] = Arc::clone(&before.columns[column]));
}

/// For how long the wide bodies' accelerations may be taken as steady, to judge by the last wide step.
fn steady_for(model: &Model, state: &State, basis: &Basis) -> f64 {
    let Some((since, before)) = &state.solver.wide.last else { return 0.0 };
    let (mut change, mut size) = (0.0, 0.0);
    for (then, column) in before.iter().zip(Column::ACCELERATION).take(model.world.dimensions) {
        let now = state.bodies.column(column);
        // After a birth or a removal the indices differ, and the members are not compared.
        for &body in basis.roster.members.iter().filter(|_| !std::ptr::eq(&then[..], now) && then.len() == now.len()) {
            change += (now[body as usize] - then[body as usize]).powi(2);
            size += now[body as usize].powi(2);
        }
    }
    // An angular acceleration counts as that of the body's rim.
    let (before, now) = (&state.solver.wide.last_spin_up, &state.loads.spin_up);
    for body in
        basis.roster.members.iter().filter(|_| !now.is_empty() && before.len() == now.len()).map(|&body| body as usize)
    {
        let squared = basis.roster.of(body as u32).radius.powi(2);
        change += now[body].distance_squared(before[body]) * squared;
        size += now[body].length_squared() * squared;
    }
    let linear = if change == 0.0 { f64::INFINITY } else { STEADY * (state.t - since) * (size / change).sqrt() };
    linear.min(
        STEADY / springs::rate_squared(model, state, Mode::Wide).sqrt().max(springs::rate_of_wide_joints(model, state)),
    )
}
