//! How rigid each island's rows are.
//!
//! Rows are rigid wherever rigid rows have an answer. Two cases have none. A rope stretched straight between two pins
//! would need endless tension to carry its weight, so links between two anchors stretch by a trace. A driven body can
//! pull a chain past its length or crush a ball, so there the rows give way, as a thick liquid would, once their force
//! passes many times what the motion itself explains.

use super::Solver;
use super::pace::free_boxes;
use super::rows::{Goal, Rank, Source};
use crate::model::Model;
use crate::state::{Column, Moment, State};

/// The strain of a link between two anchors, under the whole of its island's weight and swing.
const ELASTIC_STRAIN: f64 = 1e-8;
/// Between a driven body and another anchor, rows give way at this many times their island's weight…
const WEIGHTS: f64 = 100.0;
/// …plus this many times the force that would bring it to the driven body's speed within one link or radius…
const YANKS: f64 = 20.0;
/// …plus this many times the force that would stop it within one.
const SWINGS: f64 = 4.0;
/// In gravity, a driven body passes on no more than this many times that. A faster move is a jump.
const MOST_GRAVITIES: f64 = 1e4;
/// How much stiffer than the other rows a surface stays, so that nothing is pushed out of the world.
const SURFACE_STIFFNESS: f64 = 1e3;
/// A step's residual, as a share of the speed that the forces add in it: for a few bodies, and for a heap.
const TOLERANCE: [f64; 2] = [1e-7, 1e-4];
/// In a heap, a step's solves visit this share of the rows that others may. The next step goes on where they stop.
const EFFORT: f64 = 0.3;
/// An island of more bodies than this is a heap.
const HEAP: usize = 12;
/// How often a solve is done again with softer rows.
pub const SOFTENINGS: usize = 8;
/// The sweeps of each solve in a large scene.
const LARGE_SWEEPS: usize = 4;

/// What an island is made of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub bodies: usize,
    /// How many bodies it counts as. Boxes that knock each other about are one heap, whichever of them touch just now.
    pub crowd: usize,
    rows: usize,
    mass: f64,
    /// The largest that the forces give any of its bodies, or that any driven body on it has.
    pub acceleration: f64,
    kinetic: f64,
    /// Its rows to things that cannot be moved.
    anchors: usize,
    /// The highest speed of a driven body on it, if there is one.
    pub driven: Option<f64>,
    /// The strain of its links for each unit of force.
    pub elasticity: f64,
    /// The force at which it gives way.
    pub most: f64,
    /// The speed at which its rows give way for each unit of force.
    pub yielding: f64,
}

/// The size of the scene's uniform gravity.
pub fn gravity(model: &Model, state: &State) -> f64 {
    let at = Moment::of(model, state);
    model
        .gravity
        .as_ref()
        .map_or(0.0, |gravity| glam::DVec3::from_array(gravity.vector(|input| at.read(input, 0))).length())
}

impl Solver {
    /// Divides the rows into islands, and tallies each.
    pub(super) fn survey(&mut self, model: &Model, state: &State) {
        let (system, bodies) = (&self.system, &state.bodies);
        self.islands.build(system, |_| true);
        self.tallies.clear();
        self.tallies.resize(self.islands.count(), Tally::default());
        let [x, y, z] = Column::ACCELERATION.map(|column| bodies.column(column));
        let boxes = if self.contacts.is_empty() { 0 } else { free_boxes(state) };
        let squared = |row: usize| x[row] * x[row] + y[row] * y[row] + z[row] * z[row];
        for (slot, (mover, twist)) in system.movers.list.iter().zip(&system.movers.twists).enumerate() {
            if let Some(tally) = self.islands.of(slot as u32).map(|island| &mut self.tallies[island]) {
                tally.bodies += 1;
                tally.crowd = tally.crowd.max(tally.bodies).max(if mover.is_ball { 0 } else { boxes });
                tally.mass += mover.mass;
                tally.kinetic += 0.5
                    * mover.mass
                    * (twist.linear.length_squared() + mover.moments.z * twist.angular.length_squared());
                tally.acceleration = tally.acceleration.max(squared(mover.row));
            }
        }
        let mut weight = None;
        for (island, tally) in self.tallies.iter_mut().enumerate() {
            let (forced, mut size) = (tally.acceleration.sqrt(), f64::INFINITY);
            for &block in self.islands.blocks(island) {
                tally.rows += system.blocks[block].rows.len();
                for k in system.blocks[block].gaps() {
                    let (own_size, yielding) = match self.contacts.of(block) {
                        Some(contact) => (contact.pairing.size, contact.yielding),
                        None => (system.ties[k].size, self.loads[k].yielding),
                    };
                    (size, tally.yielding) = (size.min(own_size), tally.yielding.max(yielding));
                    for slot in
                        system.rows[k].sides.iter().filter(|side| side.give == 0.0).map(|side| side.slot as usize)
                    {
                        tally.anchors += 1;
                        if system.movers.list[slot].rank == Rank::Driven {
                            let twist = &system.movers.twists[slot];
                            tally.driven = Some(
                                tally
                                    .driven
                                    .unwrap_or(0.0)
                                    .max(twist.linear.length() + twist.angular.length() * own_size),
                            );
                            tally.acceleration = tally.acceleration.max(squared(system.movers.list[slot].row));
                        }
                    }
                }
            }
            tally.acceleration = tally.acceleration.sqrt();
            let gravity =
                if tally.driven.is_some() { *weight.get_or_insert_with(|| gravity(model, state)) } else { 0.0 };
            tally.weigh(size, state.solver.jammed, if gravity > 0.0 { gravity.max(forced) } else { f64::INFINITY });
        }
    }

    /// Sets the softness of an island's rows, whose impulses act over `duration` in a step of `length`.
    pub(super) fn soften(&mut self, island: usize, duration: f64, length: f64) {
        let Tally { elasticity, yielding, .. } = self.tallies[island];
        if elasticity + yielding == 0.0 {
            return;
        }
        let system = &mut self.system;
        for k in self.islands.blocks(island).iter().flat_map(|&block| system.blocks[block].rows.clone()) {
            let row = &mut system.rows[k];
            row.softness = match row.source {
                Source::Link => yielding + elasticity * system.ties[k].size / length,
                Source::Bodies => yielding,
                Source::Surface => yielding / SURFACE_STIFFNESS,
                Source::Dashpot(_) => continue,
            } / duration;
        }
    }

    /// When the solve of an island in a step of this length is good enough.
    pub(super) fn goal(&self, model: &Model, island: usize, length: f64) -> Goal {
        let tally = &self.tallies[island];
        let tolerance = (TOLERANCE[0] * (tally.crowd as f64 / 3.0).powi(3)).clamp(TOLERANCE[0], TOLERANCE[1]);
        let goal = Goal::for_rows(
            (tally.rows as f64 / if tally.bodies > HEAP { EFFORT } else { 1.0 }) as usize,
            tolerance,
            tally.acceleration * length,
        );
        goal
    }

    /// An island's largest force over the most that it bears, and the speed that asks for it.
    fn overload(&self, island: usize, duration: f64) -> (f64, f64) {
        let (tally, rows) = (&self.tallies[island], || self.system.rows_of(self.islands.blocks(island)));
        let force = rows().map(|row| row.impulse.abs()).fold(0.0, f64::max) / duration;
        (force / tally.most, rows().map(|row| row.bias.abs()).fold(tally.driven.unwrap_or(0.0), f64::max))
    }

    /// Softens an island whose impulses over `duration` are far more than it bears. Returns whether it did, so that the
    /// solve must be done again.
    pub(super) fn give_way(&mut self, island: usize, duration: f64) -> bool {
        if self.tallies[island].most == f64::INFINITY {
            return false;
        }
        let ((overload, speed), tally) = (self.overload(island, duration), &mut self.tallies[island]);
        if overload > 2.0 {
            // With the second, rows in series could take up that speed between them at the largest force.
            tally.yielding = (tally.yielding * overload).max(speed / (tally.most * tally.rows as f64));
            self.system.edit(self.islands.blocks(island), |_, row| row.lossy = true);
        }
        overload > 2.0
    }

    /// Notes in each row how its island is to give way next, after impulses over `duration`: less, where it can.
    pub(super) fn firm_up(&mut self, duration: f64) {
        for island in 0..self.islands.count() {
            let Tally { yielding, most, .. } = self.tallies[island];
            if yielding == 0.0 {
                continue;
            }
            let (overload, speed) = self.overload(island, duration);
            let is_firm = most == f64::INFINITY || (overload < 0.5 && yielding * most * overload <= 1e-3 * speed);
            self.set_yielding(island, if is_firm { 0.0 } else { yielding * overload.max(0.5) });
        }
    }

    pub(super) fn set_yielding(&mut self, island: usize, yielding: f64) {
        for &block in self.islands.blocks(island) {
            match self.contacts.of_mut(block) {
                Some(contact) => contact.yielding = yielding,
                None => self.loads[self.system.blocks[block].rows.clone()]
                    .iter_mut()
                    .for_each(|load| load.yielding = yielding),
            }
        }
    }
}

impl Tally {
    /// Whether it hangs from one fixed place at most, and so can always keep its rows.
    pub fn swings_freely(&self) -> bool {
        self.anchors <= 1 && self.driven.is_none() && !self.is_soft()
    }

    pub fn is_soft(&self) -> bool {
        self.elasticity + self.yielding > 0.0
    }

    /// Works out the elasticity and the largest force, given the shortest of its links and radii.
    fn weigh(&mut self, size: f64, jammed: bool, gravity: f64) {
        let (weight, swing) = (self.mass * self.acceleration, self.kinetic / size);
        if self.anchors >= 2 && weight + swing > 0.0 {
            self.elasticity = ELASTIC_STRAIN / (weight + swing);
        }
        let yank = self.driven.map_or(0.0, |speed| self.mass * speed * speed / size);
        let explained = WEIGHTS * weight + YANKS * yank + SWINGS * swing;
        let can_jam = jammed || (self.driven.is_some() && self.anchors >= 2);
        self.most = if can_jam && explained > 0.0 { explained } else { f64::INFINITY };
        self.most = self.most.min(MOST_GRAVITIES * self.mass * gravity);
    }
}
