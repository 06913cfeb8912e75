//! Undoes overlap and stretch by position alone, so that nothing gains speed from it.
//!
//! The rows are solved for displacements in place of velocities, and made afresh until the errors are gone.

use glam::{DQuat, DVec3};

use super::cache::Contact;
use super::constraints::{Constraints, Gap};
use super::contacts::Search;
use super::rescue;
use super::rows::{Goal, Source, Twist};
use crate::model::Model;
use crate::solver::broad_phase::Pairs;
use crate::solver::scale::{CORRECTABLE, TOUCHING};
use crate::state::{Bodies, Column, State, Work};

/// The rounds of one try. It has one more for each joint row, up to `MOST_ROUNDS`, since a far move of a chain's end is
/// passed on by a link a round.
const ROUNDS: usize = 100;
const MOST_ROUNDS: usize = 1100;
/// The rounds of a try that follows a failed one.
const ROUNDS_WHEN_JAMMED: usize = 2;
/// A try has stalled once a round moves nothing by this share of the largest error.
const STALLED: f64 = 0.01;
/// How far ahead, as a share of a size, a round looks for what its bodies may be pushed into.
const LOOK_AHEAD: f64 = 0.25;
/// The most that a round turns a body, in radians.
const MOST_TURN: f64 = 0.3;
/// Rows between bodies are this much softer than rigid. Where not all can be met, the surfaces then win.
const SOFTNESS: f64 = 1e-3;
/// A round's residual, as a share of the error that it began with.
const TOLERANCE: f64 = 1e-6;
/// In a busy scene, as shares of the slop: the overlap that is worth undoing, and that which is left.
const WORTH_UNDOING: f64 = 1.5;
const LEFT: f64 = 0.5;

/// A move by position alone. The ledger has its energy as force times distance, which only a uniform force makes exact.
#[derive(Debug)]
pub struct Displacement {
    /// Before it and after it, at the same velocities.
    pub bodies: [Bodies; 2],
    /// What was entered for it.
    contacts: f64,
    links: f64,
}

impl Displacement {
    pub(super) fn between(before: State, after: &State) -> Self {
        let (contacts, links) = (after.work.contacts - before.work.contacts, after.work.links - before.work.links);
        Self { bodies: [before.bodies, after.bodies.clone()], contacts, links }
    }

    /// Puts the ledger right, given the energy that the move truly added, if that is known. Where a merge made the overlap,
    /// the energy is the merge's.
    pub fn correct(&self, work: &mut Work, added: Option<f64>, follows_merge: bool) {
        (work.contacts, work.links) = (work.contacts - self.contacts, work.links - self.links);
        let own = if self.links.abs() > self.contacts.abs() { &mut work.links } else { &mut work.contacts };
        *if follows_merge { &mut work.merges } else { own } += added.unwrap_or(self.contacts + self.links);
    }
}

/// The worst of the rows' errors, as a share of its length and as a length.
fn errors(all: &Constraints) -> (f64, f64) {
    all.gaps(0..all.system.blocks.len()).fold((0.0, 0.0), |(share, length), (_, gap)| {
        let error = gap.violation();
        (if error > share * gap.length { error / gap.length } else { share }, error.max(length))
    })
}

/// Whether the rows hold more error than steps should put right.
pub fn is_strained(all: &Constraints, state: &State) -> bool {
    errors(all).0 > CORRECTABLE.max(WORTH_UNDOING * state.solver.budget.slop())
}

/// Moves the bodies until no row has an error, or until that gets no better. `old` are the resting contacts.
pub fn separate(all: &mut Constraints, model: &Model, state: &mut State, pairs: &mut Pairs, old: &[Contact]) {
    let (budget, jammed) = (state.solver.budget, state.solver.jammed);
    let enough = if budget.is_busy() { LEFT * budget.slop() } else { 0.1 * TOUCHING };
    rescue::unbury(&all.contacts.list, model, state);
    let from = state.clone();
    for _ in 0..if jammed { ROUNDS_WHEN_JAMMED } else { (ROUNDS + all.joints.rows.len()).min(MOST_ROUNDS) } {
        pairs.find(model, state, |_, size| LOOK_AHEAD * size);
        let search = Search::touching(&pairs.list, old, &from);
        all.contacts.find(model, state, Search { margin: &|candidate| LOOK_AHEAD * candidate.size, ..search });
        all.contacts.list.iter_mut().for_each(|contact| contact.candidate.friction = 0.0);
        all.build(model, state);
        let (worst, largest) = errors(all);
        if worst <= enough {
            break;
        }
        all.system.bodies.twists.fill(Twist::default());
        all.divide_some(|_, _| true);
        (0..all.islands.count()).for_each(|island| find_shifts(all, island, worst));
        shift(all, model, state);
        if all.system.bodies.twists.iter().all(|shift| shift.linear.length() <= STALLED * largest) {
            break;
        }
    }
}

/// Leaves an island's displacements in its twists.
fn find_shifts(all: &mut Constraints, island: usize, worst: f64) {
    let Constraints { system, joints, contacts, islands, .. } = all;
    let (blocks, mut trust) = (islands.blocks(island), 0.0_f64);
    for &block in blocks {
        for k in system.blocks[block].rows.clone() {
            let (gap, row) = (Gap::of(joints, contacts, block, k), &mut system.rows[k]);
            let softness = if row.source == Source::Surface { 0.0 } else { SOFTNESS * worst.min(1.0) };
            (row.bias, row.softness, row.rate) = (gap.error, softness * row.inverse_effective_mass, 0.0);
            trust = trust.max(2.0 * gap.violation() + LOOK_AHEAD * gap.length);
        }
    }
    let goal = Goal::for_rows(system.rows_of(blocks).count(), TOLERANCE, 0.0);
    if !system.solve(blocks, goal) {
        let is_surface = |&block: &usize| system.rows[system.first_row(block)].source == Source::Surface;
        let surfaces: Vec<_> = blocks.iter().copied().filter(is_surface).collect();
        system.solve(&surfaces, goal);
    }
    // The rows are only right for small moves.
    let (slots, shifts) = (islands.slots(island), &mut system.bodies.twists);
    let excess = |&slot: &usize| (shifts[slot].linear.length() / trust).max(shifts[slot].angular.length() / MOST_TURN);
    let share = slots.iter().map(excess).fold(1.0, f64::max).recip();
    slots.iter().for_each(|&slot| shifts[slot] = shifts[slot] * share);
}

/// Moves the bodies by their twists, and enters the potential energy that they gain.
fn shift(all: &mut Constraints, model: &Model, state: &mut State) {
    let (bodies, mut work) = (&mut state.bodies, 0.0);
    for (body, shift) in all.system.bodies.each().filter(|(body, _)| body.is_free()) {
        let index = body.index;
        bodies.set_vector(Column::POSITION, index, body.pose.position + shift.linear);
        work -= bodies.column(Column::MASS)[index] * bodies.vector(Column::ACCELERATION, index).dot(shift.linear);
        if model.world.dimensions == 2 {
            bodies.set(Column::ANGLE, index, bodies.column(Column::ANGLE)[index] + shift.angular.z);
        } else if shift.angular != DVec3::ZERO {
            bodies.set_orientation(index, (DQuat::from_scaled_axis(shift.angular) * body.pose.rotation).normalize());
        }
    }
    let pushed = all.system.rows[all.joints.rows.len()..].iter().any(|row| row.impulse > 0.0);
    *if pushed { &mut state.work.contacts } else { &mut state.work.links } += work;
}
