//! Undoes overlap and stretch by position alone, so that nothing gains speed from it.
//!
//! The rows are solved for displacements in place of velocities, and made afresh until the errors are gone.

use glam::DQuat;

use super::Solver;
use super::contacts::Search;
use super::memory::Contact;
use super::rows::{Goal, Kind, Source, Twist};
use super::scale::{CORRECTABLE, TOUCHING};
use crate::model::Model;
use crate::state::{Column, State};

/// The rounds of one try, and of a try that follows a failed one. A first try has one more for each link, since a far
/// move of a chain's end is passed on by a link a round.
const ROUNDS: [usize; 2] = [100, 2];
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

/// In a busy scene, as shares of the grain: the overlap that is left, and that which is worth undoing.
const GRAINS: [f64; 2] = [0.5, 1.5];

impl Solver {
    /// The worst of the rows' errors, as a share of its size and as a length.
    fn errors(&self) -> (f64, f64) {
        let links =
            self.system.ties.iter().map(|tie| (if tie.can_slacken { -tie.gap } else { tie.gap.abs() }, tie.size));
        let contacts = self.contacts.iter().map(|contact| (-contact.touch.gap, contact.pairing.size));
        links.chain(contacts).fold((0.0, 0.0), |(share, length), (error, size)| {
            (if error > share * size { error / size } else { share }, error.max(length))
        })
    }

    /// Whether the rows hold more error than steps should put right.
    pub(super) fn is_strained(&self, state: &State) -> bool {
        self.errors().0 > CORRECTABLE.max(GRAINS[1] * state.solver.bustle.grain())
    }

    /// Moves the bodies until no row has an error, or until that gets no better. `old` are the resting contacts.
    pub(super) fn separate(&mut self, model: &Model, state: &mut State, old: &[Contact]) {
        let enough =
            if state.solver.bustle.is_busy() { GRAINS[0] * state.solver.bustle.grain() } else { 0.1 * TOUCHING };
        self.unbury(model, state);
        let from = state.clone();
        for _ in 0..if state.solver.jammed { ROUNDS[1] } else { ROUNDS[0] + self.system.ties.len().min(10 * ROUNDS[0]) }
        {
            self.find_pairings(model, state, |_, size| LOOK_AHEAD * size);
            self.find_contacts(model, state, Search { old, from: &from, within: &|pairing| LOOK_AHEAD * pairing.size });
            self.contacts.iter_mut().for_each(|contact| contact.pairing.friction = 0.0);
            self.make_rows(model, state);
            let (worst, largest) = self.errors();
            if worst <= enough {
                break;
            }
            self.system.movers.twists.fill(Twist::default());
            self.islands.build(&self.system, |_| true);
            for island in 0..self.islands.count() {
                self.find_shifts(island, worst);
            }
            self.shift(model, state);
            if self.system.movers.twists.iter().all(|shift| shift.linear.length() <= STALLED * largest) {
                break;
            }
        }
    }

    /// Leaves an island's displacements in its twists.
    fn find_shifts(&mut self, island: usize, worst: f64) {
        let (system, blocks) = (&mut self.system, self.islands.blocks(island));
        let mut trust = 0.0_f64;
        for &block in blocks {
            for k in system.blocks[block].rows.clone() {
                let (gap, size) = match self.contacts.of(block) {
                    Some(contact) => (contact.touch.gap, contact.pairing.size),
                    None => (system.ties[k].gap, system.ties[k].size),
                };
                let error = if system.blocks[block].kind == Kind::Chain { gap.abs() } else { -gap };
                let row = &mut system.rows[k];
                row.bias = gap;
                row.softness = if row.source == Source::Surface { 0.0 } else { SOFTNESS * worst.min(1.0) * row.weight };
                trust = trust.max(2.0 * error + LOOK_AHEAD * size);
            }
        }
        let goal = Goal::for_rows(system.rows_of(blocks).count(), TOLERANCE, 0.0);
        if !system.solve(blocks, goal) {
            let surfaces: Vec<_> =
                blocks.iter().copied().filter(|&b| system.lead_row(b).source == Source::Surface).collect();
            system.solve(&surfaces, goal);
        }
        // The rows are only right for small moves.
        let sides = || system.rows_of(blocks).flat_map(|row| &row.sides);
        let moves = sides().map(|side| &system.movers.twists[side.slot as usize]);
        let excess = moves
            .map(|shift| (shift.linear.length() / trust).max(shift.angular.length() / MOST_TURN))
            .fold(1.0, f64::max);
        for k in blocks.iter().flat_map(|&block| system.blocks[block].rows.clone()).filter(|_| excess > 1.0) {
            let row = &mut system.rows[k];
            row.push(&mut system.movers.twists, row.impulse * (excess.recip() - 1.0));
        }
    }

    /// Moves the bodies by their twists, and enters the potential energy that they gain.
    fn shift(&self, model: &Model, state: &mut State) {
        let (movers, bodies, mut work) = (&self.system.movers, &mut state.bodies, 0.0);
        for (mover, shift) in movers.list.iter().zip(&movers.twists).filter(|(mover, _)| mover.is_free()) {
            let row = mover.row;
            bodies.set_vector(Column::POSITION, row, mover.position + shift.linear);
            work -= bodies.column(Column::MASS)[row] * bodies.vector(Column::ACCELERATION, row).dot(shift.linear);
            if model.world.dimensions == 2 {
                bodies.set(Column::ANGLE, row, bodies.column(Column::ANGLE)[row] + shift.angular.z);
            } else if shift.angular != glam::DVec3::ZERO {
                let turned = (DQuat::from_scaled_axis(shift.angular) * mover.rotation).normalize();
                Column::ORIENTATION
                    .into_iter()
                    .zip(turned.to_array())
                    .for_each(|(column, value)| bodies.set(column, row, value));
            }
        }
        let pushed = self.system.rows[self.system.ties.len()..].iter().any(|row| row.impulse > 0.0);
        *if pushed { &mut state.work.contacts } else { &mut state.work.links } += work;
    }
}
