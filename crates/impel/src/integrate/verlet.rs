//! Velocity Verlet with constraints, and the semi-implicit Euler method, which differs only in kicking once.

use std::mem::take;
use std::sync::Arc;

use glam::DVec3;

use super::damping::{Damping, Decays, Slopes, StiffLoads};
use super::packing::zeroed;
use super::resist::Trend;
use super::{Dynamics, apply_rates, resist};
use crate::forces::{BodyRanges, Dashpot, Drags, Forces, Resistance, Term, axes};
use crate::model::Model;
use crate::solver::exact::Step;
use crate::solver::islands::{Mode, Stamp};
use crate::solver::{Drift, Kink, Solver, StepContext, rigid};
use crate::state::{Column, Footprint, LoadsSlot, Moment, Slot, State};
use crate::wide::add_scaled_on;

/// What was found along with a state's accelerations, and the next kick needs.
#[derive(Clone, Debug, Default)]
pub struct Loads {
    /// Each body's acceleration without drag and dashpots. Empty if the scene has neither.
    pub(super) dry: Vec<DVec3>,
    /// Every drag on the first body, then on the second, and so on.
    resistances: Vec<Resistance>,
    /// Likewise each one's place among the drags, if that is not its slot.
    sources: Vec<u32>,
    /// As [`Dynamics::rates`] gives them.
    rates: Vec<f64>,
    /// None unless some damping is stiff.
    pub(super) stiff: Option<Box<StiffLoads>>,
    /// Each body's angular acceleration under the forces. Empty unless one of them has a torque.
    pub spin_up: Vec<DVec3>,
    /// Of each account, without drag and dashpots.
    pub powers: Vec<f64>,
}

impl Slot for LoadsSlot {
    type Content = Loads;
}

impl Footprint for Loads {
    fn bytes(&self) -> usize {
        size_of_val(self.dry.as_slice())
            + size_of_val(self.resistances.as_slice())
            + size_of_val(self.sources.as_slice())
            + size_of_val(self.rates.as_slice())
            + size_of_val(self.spin_up.as_slice())
            + size_of_val(self.dashpots())
    }
}

impl Loads {
    fn dashpots(&self) -> &[Dashpot] {
        self.stiff.as_ref().map_or(&[], |stiff| &stiff.dashpots)
    }

    fn decays(&self) -> Option<&Decays> {
        self.stiff.as_ref()?.decays.as_ref()
    }

    pub fn rates(&self) -> &[f64] {
        &self.rates
    }

    /// γ in a = −γ·u, for all the drags on a body.
    pub fn drag_rate(&self, state: &State, index: usize) -> f64 {
        if index >= self.dry.len() {
            return 0.0;
        }
        let velocity = state.bodies.vector(Column::VELOCITY, index);
        self.drags_on(index).iter().map(|drag| drag.rate(velocity)).sum()
    }

    /// The place among the drags of the one in a body's slot.
    #[inline]
    fn source(&self, index: usize, slot: usize) -> usize {
        if self.sources.is_empty() {
            slot
        } else {
            self.sources[index * (self.sources.len() / self.dry.len()) + slot] as usize
        }
    }

    fn drags_on(&self, index: usize) -> &[Resistance] {
        let drags = self.resistances.len() / self.dry.len();
        &self.resistances[index * drags..][..drags]
    }

    pub(super) fn drags_on_mut(&mut self, index: usize) -> &mut [Resistance] {
        let drags = self.resistances.len() / self.dry.len();
        &mut self.resistances[index * drags..][..drags]
    }
}

/// A step's last state, and the corners on the way there.
#[derive(Clone, Debug)]
pub struct Taken {
    pub to: State,
    /// Sorted by body, then by time.
    pub kinks: Vec<Kink>,
}

/// The stepper's working memory.
#[derive(Default)]
pub struct Verlet {
    /// The accelerations, one axis after another.
    sum: Vec<f64>,
    /// Likewise, the velocities that the forces at a step's end are told.
    foreseen: Vec<f64>,
    foreseen_for: Stamp,
    /// A step that is no longer needed, whose memory the next one reuses.
    spent: Option<Box<Taken>>,
    /// Made when first needed.
    slopes: Option<Slopes>,
}

/// Why a step was not finished.
pub enum Halt {
    /// The solver wants it taken again, this long.
    Retry(f64),
    /// A force at its end is no number.
    NotFinite,
}

/// One step, and what it acts through.
pub struct Stepping<'a> {
    pub model: &'a Model,
    pub dynamics: &'a mut Dynamics,
    pub from: &'a State,
    pub context: StepContext,
    /// Working memory: the acceleration that contacts and links give each awake body. Empty unless drag needs to know.
    pub reactions: &'a mut Vec<DVec3>,
}

impl Stepping<'_> {
    /// Takes the step. `to` starts as a copy of its first state, with the time of its end. `find_forces` works out the forces
    /// there, and says whether they are finite.
    pub fn run(
        &mut self,
        solver: &mut Solver,
        Taken { to, kinks }: &mut Taken,
        find_forces: impl FnOnce(&mut Self, &mut State, &[Kink]) -> bool,
    ) -> Result<(), Halt> {
        self.foresee_reactions(solver, to.t);
        self.first_kick(solver, to);
        self.start_rates(to);
        self.dynamics.drives.pose_ahead(self.model, to, self.from.t);
        self.solve_positions_and_drift(solver, to, kinks)?;
        if !find_forces(self, to, kinks) {
            return Err(Halt::NotFinite);
        }
        self.second_kick(solver, to);
        self.finish_rates(to);
        self.enter_work(to);
        self.solve_velocities(solver, to);
        Ok(())
    }

    /// An exact body is taken to have the reactions of the last step. Those of a wide one are already planned.
    ///
    /// Drag relaxes a body toward its terminal velocity under all that acts on it. Left to its own weight, a light
    /// parachute would come to rest in every kick, and so never hold up the load that drags it on.
    fn foresee_reactions(&mut self, solver: &mut Solver, end: f64) {
        let (from, awake, reactions) = (self.from, &self.dynamics.forces.awake, &mut *self.reactions);
        solver.wide.take_share(self.model, from, end, self.context);
        if !self.dynamics.solid || from.loads.dry.is_empty() {
            return reactions.clear();
        }
        reactions.resize(from.bodies.len(), DVec3::ZERO);
        awake.iter().for_each(|bodies| reactions[bodies.clone()].fill(DVec3::ZERO));
        let mass = from.bodies.column(Column::MASS);
        from.solver.exact_reactions(from, |body, force| {
            reactions[body] += if mass[body] > 0.0 { force / mass[body] } else { DVec3::ZERO };
        });
        solver.wide.reactions(self.model, from, self.context, reactions);
    }

    fn first_kick(&self, solver: &mut Solver, to: &mut State) {
        if let Some(damping) = &self.from.damping {
            solver.exact.constraints.dashpots.forces.clone_from(&damping.forces);
        }
        self.kick(to, &self.from.loads, true, solver);
    }

    fn start_rates(&self, to: &mut State) {
        let (loads, length) = (&self.from.loads, self.context.length);
        if let Some(decays) = loads.decays() {
            apply_rates(self.model, to, &decays.leading(&loads.rates, length), length);
        } else if !loads.rates.is_empty() {
            apply_rates(self.model, to, &loads.rates, length);
        }
    }

    /// The impacts on the way are part of it.
    fn solve_positions_and_drift(
        &self,
        solver: &mut Solver,
        to: &mut State,
        kinks: &mut Vec<Kink>,
    ) -> Result<(), Halt> {
        let (model, from, context) = (self.model, self.from, self.context);
        if self.dynamics.solid {
            return match solver.drift(model, from, to, context, kinks) {
                Drift::Done => Ok(()),
                Drift::Retry(length) => Err(Halt::Retry(length)),
            };
        }
        if !from.loads.dashpots().is_empty() {
            solver.exact.solve_dashpots_ahead(Step { model, from, context }, to);
        }
        advance(model, to, [Column::POSITION, Column::VELOCITY], &self.dynamics.forces.awake, context.length);
        Ok(())
    }

    /// Euler has none.
    fn second_kick(&self, solver: &mut Solver, to: &mut State) {
        if self.context.lead < 1.0 && self.context.length > 0.0 {
            let loads = Arc::clone(&to.loads);
            self.kick(to, &loads, false, solver);
        }
    }

    fn finish_rates(&self, to: &mut State) {
        let (model, start, StepContext { length, lead, .. }) = (self.model, &self.from.loads, self.context);
        let (end, rest) = (Arc::clone(&to.loads), (1.0 - lead) * length);
        if let Some(decays) = start.decays() {
            apply_rates(model, to, &decays.closing(&start.rates, &end.rates, length), length);
        } else if !end.rates.is_empty() {
            apply_rates(model, to, &start.rates, -rest);
            apply_rates(model, to, &end.rates, rest);
        }
    }

    fn enter_work(&mut self, to: &mut State) {
        let from = self.from;
        to.work.accrue(&from.loads.powers, 0.5 * self.context.length);
        to.work.accrue(&to.loads.powers, 0.5 * self.context.length);
        if self.dynamics.accounts > 0 {
            let enter = |place: usize, work: f64| to.work.named[place] = from.work.named[place] + work;
            self.dynamics.forces.uniform_work(&Moment::of(self.model, from), &to.bodies, enter);
        }
    }

    fn solve_velocities(&self, solver: &mut Solver, to: &mut State) {
        let (model, from, context) = (self.model, self.from, self.context);
        if self.dynamics.solid {
            solver.solve_velocities(model, from, to, context);
        } else if !to.loads.dashpots().is_empty() {
            solver.exact.solve_dashpots_behind(Step { model, from, context }, to);
        }
        if let Some(damping) = &from.damping {
            let forces = take(&mut solver.exact.constraints.dashpots.forces);
            to.damping = Some(Arc::new(damping.after(model, [from, to], context.length, forces)));
        }
    }

    /// Hands a kick's dashpots to the solver. Returns the acceleration that they last gave each body.
    fn hand_over(&self, damping: &Damping, loads: &Loads, leads: bool, time: f64, solver: &mut Solver) -> Vec<DVec3> {
        let (from, dashpots) = (self.from, &mut solver.exact.constraints.dashpots);
        let trends = [Column::VELOCITY, Column::SPIN].map(|columns| damping.vector_trend(from, columns));
        dashpots.list.extend(loads.dashpots().iter().map(|dashpot| {
            let ahead =
                if leads { time * dashpot.speed(|index| trends.each_ref().map(|trend| trend(index))) } else { 0.0 };
            (*dashpot, -dashpot.rest_speed - ahead)
        }));
        dashpots.duration = time;
        if dashpots.forces.len() != dashpots.list.len() {
            dashpots.forces.clear();
        }
        let (mass, mut pushes) = (from.bodies.column(Column::MASS), vec![DVec3::ZERO; from.bodies.len()]);
        for (dashpot, force) in loads.dashpots().iter().zip(&dashpots.forces) {
            dashpot
                .ends()
                .filter(|&(index, ..)| mass[index] > 0.0)
                .for_each(|(index, _, way)| pushes[index] += force / mass[index] * way);
        }
        pushes
    }

    /// The kick before the drift if it `leads`, and else the one after.
    #[inline]
    fn kick(&self, state: &mut State, loads: &Loads, leads: bool, solver: &mut Solver) {
        let time = if leads { self.context.lead } else { 1.0 - self.context.lead } * self.context.length;
        if loads.dry.is_empty() {
            solver.exact.constraints.yields.clear();
        }
        solver.exact.constraints.dashpots.list.clear();
        if !loads.spin_up.is_empty() {
            for axis in if self.model.world.dimensions == 2 { 2 } else { 0 }..3 {
                let (spins, awake) = (state.bodies.column_mut(Column::SPIN[axis]), self.dynamics.forces.awake.iter());
                awake.cloned().flatten().for_each(|index| spins[index] += time * loads.spin_up[index][axis]);
            }
        }
        if loads.dry.is_empty() {
            advance(self.model, state, [Column::VELOCITY, Column::ACCELERATION], &self.dynamics.forces.awake, time);
        } else if let Some(damping) = &self.from.damping {
            let (pushes, trend) = (
                self.hand_over(damping, loads, leads, time, solver),
                damping.vector_trend(self.from, Column::VELOCITY),
            );
            let stiff = |index: usize| Some((pushes[index], Trend { rate: trend(index), leads }));
            self.kick_through_drag(state, loads, time, &mut solver.exact.constraints.yields, stiff);
        } else {
            self.kick_through_drag(state, loads, time, &mut solver.exact.constraints.yields, |_| None);
        }
    }

    /// It leaves the kick's mean acceleration in the state, which unlike drag's own is never wild. The solver adds the
    /// dashpots' part. Under stiff damping, `stiff` gives the acceleration that they last gave a body, and its trend.
    ///
    /// Drag acts on what the rows add too. Exact rows are told so through `yields`. Wide ones are not,
    /// and the kick makes up for that, since it knows their impulses.
    #[inline(never)]
    fn kick_through_drag(
        &self,
        state: &mut State,
        loads: &Loads,
        time: f64,
        yields: &mut Vec<f64>,
        stiff: impl Fn(usize) -> Option<(DVec3, Trend)>,
    ) {
        let forces = &self.dynamics.forces;
        let (mass, ledger) =
            (Arc::clone(&state.bodies.columns[usize::from(Column::MASS.0)]), self.dynamics.accounts > 0);
        let accounts = || forces.drags().chain(loads.stiff.iter().flat_map(|stiff| &stiff.drags).copied());
        let mut work = vec![0.0; if ledger { accounts().count() } else { 0 }];
        yields.resize(if loads.dashpots().is_empty() { self.reactions.len() } else { mass.len() }, 1.0);
        let wide = Solver::has_wide(self.from).then(|| self.from.solver.modes());
        let ([vx, vy, vz], [ax, ay, az]) = (Column::VELOCITY, Column::ACCELERATION);
        let [vx, vy, vz, ax, ay, az] = state.bodies.columns_mut([vx, vy, vz, ax, ay, az]);
        for index in forces.awake.iter().cloned().flatten() {
            let velocity = DVec3::new(vx[index], vy[index], vz[index]);
            let enter =
                ledger.then_some(|slot: usize, done: f64| work[loads.source(index, slot)] += mass[index] * done);
            let reaction = self.reactions.get(index).copied().unwrap_or_default();
            let (push, trend) = stiff(index).unzip();
            let held = push.map_or(reaction, |push| reaction + push);
            let (mean, kept) =
                resist::mean_acceleration(velocity, loads.dry[index] + held, loads.drags_on(index), time, trend, enter);
            let mut foreseen = held;
            if let Some(share) =
                yields.get_mut(index).filter(|_| wide.is_none_or(|modes| modes.of(index) != Some(Mode::Wide)))
            {
                (*share, foreseen) = (kept, kept * held);
            }
            [vx[index], vy[index], vz[index]] = (velocity + time * (mean - foreseen)).to_array();
            [ax[index], ay[index], az[index]] =
                push.map_or(mean - held, |push| mean - reaction - kept * push).to_array();
        }
        for (account, done) in accounts().zip(work) {
            state.work.of(account).into_iter().for_each(|sum| *sum += done);
        }
    }
}

/// Adds `time` times the second vector to the first, for the free bodies.
fn advance(model: &Model, state: &mut State, [values, rates]: [[Column; 3]; 2], free: &BodyRanges, time: f64) {
    for axis in 0..model.world.dimensions {
        let (values, rates) = state.bodies.column_mut_beside(values[axis], rates[axis]);
        add_scaled_on(values, rates, time, free);
    }
}

/// Gives the bodies the spins that the first half of a step points to. Returns the columns that they had.
/// A wide body's spin holds all of its contacts' impulses by now, and lacks only the second kick.
fn foresee_spins(step: &Stepping, to: &mut State, kinks: &[Kink]) -> [Arc<Vec<f64>>; 3] {
    let midway = Column::SPIN.map(|column| Arc::clone(&to.bodies.columns[usize::from(column.0)]));
    let (dimensions, start) = (step.model.world.dimensions, &step.from.bodies);
    let mut bounced: Vec<_> = kinks.iter().map(|kink| kink.body).collect();
    bounced.sort_unstable();
    for index in step
        .from
        .solver
        .modes()
        .stepped()
        .iter()
        .cloned()
        .flatten()
        .filter(|index| bounced.binary_search(index).is_err())
    {
        let (moments, mut free) = (start.moments(dimensions, index), start.vector(Column::SPIN, index));
        if !rigid::is_round(moments) {
            free = start
                .principal_axes(index)
                .turn_freely(moments, start.orientation(3, index), free, step.context.length)
                .1;
        }
        to.bodies.set_vector(Column::SPIN, index, 2.0 * to.bodies.vector(Column::SPIN, index) - free);
    }
    for index in step.from.solver.modes().each(Mode::Wide) {
        let rest = step.from.loads.spin_up[index] * (0.5 * step.context.length);
        to.bodies.set_vector(Column::SPIN, index, to.bodies.vector(Column::SPIN, index) + rest);
    }
    midway
}

/// Makes a state that is no longer needed a copy of another, with columns of motion that are its own where it can. Unless its
/// fixed and sleeping bodies differ, only the `moving` bodies are written. `steady` accelerations stay shared.
fn copy_over(from: &mut State, spent: &mut State, moving: &BodyRanges, steady: bool) {
    let (has_the_inert, mut columns) = (Stamp::is_shared(from, spent), take(&mut spent.bodies.columns));
    let source = take(&mut from.bodies.columns);
    *spent = from.clone();
    from.bodies.columns = source;
    columns.resize_with(from.bodies.columns.len(), Arc::default);
    for ((column, source), name) in columns.iter_mut().zip(&from.bodies.columns).zip((0..).map(Column)) {
        if Arc::ptr_eq(column, source) {
            continue;
        }
        let is_written = name.is_motion() && !(steady && Column::ACCELERATION.contains(&name));
        match Arc::get_mut(column).filter(|_| is_written) {
            Some(values) if has_the_inert => {
                moving.iter().for_each(|indices| values[indices.clone()].copy_from_slice(&source[indices.clone()]))
            }
            Some(values) => values.clone_from(source),
            None => *column = Arc::clone(source),
        }
    }
    spent.bodies.columns = columns;
}

impl Verlet {
    /// Keeps a step's memory for [`Verlet::copy`].
    pub fn recycle(&mut self, spent: Box<Taken>) {
        self.spent = Some(spent);
    }

    pub fn slopes(&mut self, model: &Model, forces: &Forces) -> &Slopes {
        self.slopes.get_or_insert_with(|| Slopes::new(model, forces))
    }

    /// A step that has not left this state yet. The columns that will move are its own already.
    pub fn copy(&mut self, from: &mut State, moving: &BodyRanges, steady: bool) -> Box<Taken> {
        let Some(mut taken) = self.spent.take() else { return Box::new(Taken { to: from.clone(), kinks: Vec::new() }) };
        taken.kinks.clear();
        let loads = Arc::clone(&taken.to.loads);
        copy_over(from, &mut taken.to, moving, steady);
        if !steady {
            taken.to.loads = loads;
        }
        taken
    }

    /// Works out a state's accelerations and loads afresh. Those of sleeping bodies can change only if it has been disturbed.
    pub fn refresh(&mut self, model: &Model, dynamics: &mut Dynamics, state: &mut State) {
        let is_disturbed = state.solver.islands.is_disturbed();
        if is_disturbed {
            dynamics.forces.swap_scope();
        }
        self.evaluate(model, dynamics, state, state.t, false);
        if is_disturbed {
            dynamics.forces.swap_scope();
        }
    }

    /// Works out the accelerations and loads at a step's end, between the drift and the second kick.
    ///
    /// Forces that depend on velocity are told the one that the first half of the step points to, contacts and links
    /// included. It is wrong by the square of the step, which keeps the method second order. Under stiff damping
    /// the first half may hold a whole transient, so the trend points the way instead.
    pub fn evaluate_end(&mut self, step: &mut Stepping, to: &mut State, kinks: &[Kink]) {
        let forces = &step.dynamics.forces;
        let felt = step.dynamics.accounts > 0 || !step.model.rates.is_empty();
        let foresee = step.context.lead < 1.0 && (felt || forces.active().any(Term::needs_foresight));
        if foresee {
            let all = 0..to.bodies.len();
            let stale = if self.foreseen_for.renew(step.from) { &forces.moving } else { std::slice::from_ref(&all) };
            self.foreseen.resize(3 * all.end, 0.0);
            for (foreseen, column) in axes(&mut self.foreseen, to.bodies.len()).into_iter().zip(Column::VELOCITY) {
                let (start, midway) = (step.from.bodies.column(column), to.bodies.column(column));
                stale.iter().for_each(|indices| foreseen[indices.clone()].copy_from_slice(&midway[indices.clone()]));
                let trend = step.from.damping.as_ref().map(|damping| damping.trend(step.from, column));
                for indices in &forces.awake {
                    match &trend {
                        Some(trend) => indices
                            .clone()
                            .for_each(|index| foreseen[index] += 0.5 * step.context.length * trend(index)),
                        None => foreseen[indices.clone()]
                            .iter_mut()
                            .zip(&start[indices.clone()])
                            .for_each(|(v, start)| *v += *v - start),
                    }
                }
                kinks.iter().for_each(|kink| foreseen[kink.body] = midway[kink.body]);
            }
        }
        let midway =
            (step.context.lead < 1.0 && !step.from.loads.spin_up.is_empty()).then(|| foresee_spins(step, to, kinks));
        self.evaluate(step.model, step.dynamics, to, step.from.t, foresee);
        for (column, values) in Column::SPIN.into_iter().zip(midway.into_iter().flatten()) {
            to.bodies.columns[usize::from(column.0)] = values;
        }
    }

    fn evaluate(&mut self, model: &Model, dynamics: &mut Dynamics, state: &mut State, since: f64, foreseen: bool) {
        let len = state.bodies.len();
        let mut loads = Arc::get_mut(&mut state.loads).map(take).unwrap_or_default();
        let mut at = Moment::of(model, state);
        if foreseen {
            at.velocity = std::array::from_fn(|axis| &self.foreseen[axis * len..][..len]);
        }
        // Stiff damping looks at every body. Otherwise those of fixed and sleeping bodies are never read.
        let all = Some(0..len).filter(|_| state.damping.is_some());
        let mut sum = zeroed(&mut self.sum, len, if all.is_some() { all.as_slice() } else { &dynamics.forces.moving });
        loads.powers.clear();
        loads.powers.resize(dynamics.accounts, 0.0);
        dynamics.forces.accelerate(&at, Drags::LeftOut, &mut sum, &mut loads.powers);
        dynamics.forces.turn(&at, &mut loads.spin_up, &mut loads.powers);
        dynamics.rates(&at, &mut loads.rates);
        loads.stiff = state.damping.as_ref().map(|damping| {
            let slopes = self.slopes.get_or_insert_with(|| Slopes::new(model, &dynamics.forces));
            Box::new(slopes.stiff_loads(&at, &dynamics.forces, damping))
        });
        let steadied = loads
            .decays()
            .zip(state.damping.as_ref())
            .map(|(decays, damping)| decays.leading(&loads.rates, damping.step));
        dynamics.shift_powers(&at, since, steadied.as_ref().unwrap_or(&loads.rates), &mut loads.powers);

        let drags = dynamics.forces.drag_slots + loads.stiff.as_ref().map_or(0, |stiff| stiff.drags.len());
        if drags == 0 && loads.stiff.is_none() {
            loads.dry.clear();
        } else {
            loads.dry.resize(len, DVec3::ZERO);
            loads.resistances.resize(drags * len, Resistance::default());
            if all.is_some() {
                dynamics.forces.clear_inert(&mut sum);
            }
            for indices in if all.is_some() { all.as_slice() } else { &dynamics.forces.moving } {
                indices
                    .clone()
                    .for_each(|index| loads.dry[index] = DVec3::new(sum[0][index], sum[1][index], sum[2][index]));
                loads.resistances[drags * indices.start..drags * indices.end].fill(Resistance::default());
            }
            loads.sources.clear();
            if dynamics.forces.shares_slots {
                let skipped = dynamics.forces.drags().count() - dynamics.forces.drag_slots;
                loads.sources.extend((0..drags * len).map(|slot| (slot % drags + skipped) as u32));
            }
            dynamics.forces.resistances(&at, |[drag, slot], index, resistance| {
                loads.resistances[index * drags + slot] = resistance;
                loads.sources.get_mut(index * drags + slot).into_iter().for_each(|source| *source = drag as u32);
                if !foreseen {
                    crate::forces::add(&mut sum, index, resistance.acceleration(at.velocity_of(index)));
                }
            });
        }
        if let (Some(damping), Some(slopes)) = (&state.damping, &mut self.slopes) {
            slopes.linearize(&at, &dynamics.forces, damping, &mut loads, dynamics.solves_dashpots(state));
        }
        for (sum, column) in sum.iter().zip(Column::ACCELERATION).take(model.world.dimensions) {
            let column = state.bodies.column_mut(column);
            dynamics
                .forces
                .awake
                .iter()
                .for_each(|indices| column[indices.clone()].copy_from_slice(&sum[indices.clone()]));
        }
        match Arc::get_mut(&mut state.loads) {
            Some(own) => *own = loads,
            None => state.loads = Arc::new(loads),
        }
    }
}
