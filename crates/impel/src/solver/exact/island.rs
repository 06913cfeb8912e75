//! One island of rows: what it is made of, and how well it is solved.

use super::constraints::{Constraints, Gap};
use super::contacts::Contacts;
use super::joints::Joints;
use super::rows::{Goal, Rank, System};
use super::strength::{Burden, Strength};
use crate::model::Model;
use crate::state::{Column, State};

/// A step's residual, as a share of the speed that the forces add in it, for up to `FEW` bodies. It grows with the cube
/// of their number, up to `HEAP_TOLERANCE`.
const TOLERANCE: f64 = 1e-7;
const FEW: f64 = 3.0;
const HEAP_TOLERANCE: f64 = 1e-4;
/// An island of more bodies than this is a heap.
const HEAP: usize = 12;
/// In a heap, a step's solves visit this share of the rows that others may. The next step goes on where they stop.
const EFFORT: f64 = 0.3;
/// Against a dashpot, a creeping speed is the small remainder of forces that nearly cancel. So it needs this share of the
/// usual residual, and gets at least this many sweeps for that.
const CREEP_TOLERANCE: f64 = 1e-4;
const CREEP_SWEEPS: usize = 200;

/// What an island is made of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub bodies: usize,
    /// How many bodies it counts as. Boxes that knock each other about are one heap, whichever of them touch just now.
    pub heap_size: usize,
    pub rows: usize,
    pub mass: f64,
    /// The largest that the forces give any of its bodies, or that any driven body on it has.
    pub acceleration: f64,
    /// The shortest length that any of its rows is measured against.
    pub length: f64,
    /// Its joints and contacts with things that it cannot move.
    pub anchors: usize,
    /// The highest speed of a driven body on it, or of a joint that moves by itself, if there is one.
    pub driven: Option<f64>,
    pub strength: Strength,
}

impl Tally {
    /// `boxes` is the number of free boxes in the scene.
    pub(super) fn of(all: &Constraints, island: usize, model: &Model, state: &State, boxes: usize) -> Self {
        let (system, slots, blocks) = (&all.system, all.islands.slots(island), all.islands.blocks(island));
        let [x, y, z] = Column::ACCELERATION.map(|column| state.bodies.column(column));
        let squared = |body: usize| x[body] * x[body] + y[body] * y[body] + z[body] * z[body];
        let mut tally = Self { bodies: slots.len(), heap_size: slots.len(), length: f64::INFINITY, ..Self::default() };
        let (mut kinetic, mut yielding, mut inner_joints) = (0.0, 0.0_f64, 0);
        for &slot in slots {
            let (body, twist) = (&system.bodies.list[slot], &system.bodies.twists[slot]);
            tally.heap_size = tally.heap_size.max(if body.is_round { 0 } else { boxes });
            tally.mass += body.mass;
            kinetic +=
                0.5 * body.mass * (twist.linear.length_squared() + body.moments.z * twist.angular.length_squared());
            tally.acceleration = tally.acceleration.max(squared(body.index));
            if let Some(spin_up) = state.loads.spin_up.get(body.index) {
                tally.acceleration = tally.acceleration.max(spin_up.length_squared() * body.moments.max_element());
            }
        }
        let (forced, mut motor_speed) = (tally.acceleration.sqrt(), 0.0_f64);
        for &block in blocks {
            let k = system.first_row(block);
            let (row, gap) = (&system.rows[k], Gap::of(&all.joints, &all.contacts, block, k));
            tally.rows += system.blocks[block].rows.len();
            (tally.length, yielding) = (tally.length.min(gap.length), yielding.max(gap.yielding));
            let joint = all.joints.rows.get(k).map(|row| &all.joints.members[row.member]);
            if joint.is_none_or(|joint| joint.rows.start == k) {
                tally.anchors += usize::from(row.is_anchored);
                inner_joints += usize::from(!row.is_anchored && joint.is_some());
            }
            for (own, row) in
                system.blocks[block].rows.clone().filter_map(|k| Some((all.joints.rows.get(k)?, &system.rows[k])))
            {
                let speed = row.rate.abs().max(own.pace * own.length);
                if own.bound.is_speed() {
                    motor_speed = motor_speed.max(speed);
                } else if speed > 0.0 {
                    tally.driven = Some(tally.driven.map_or(speed, |other| other.max(speed)));
                }
            }
            for slot in system.terms(k).iter().filter(|_| row.is_driven).map(|term| term.slot as usize) {
                let (body, twist) = (&system.bodies.list[slot], &system.bodies.twists[slot]);
                if body.rank == Rank::Driven {
                    let speed = twist.linear.length() + twist.angular.length() * gap.length;
                    tally.driven = Some(tally.driven.map_or(speed, |other| other.max(speed)));
                    tally.acceleration = tally.acceleration.max(squared(body.index));
                }
            }
        }
        tally.acceleration = tally.acceleration.sqrt();
        let has_loop = tally.anchors >= 2 || inner_joints >= tally.bodies;
        let burden = Burden { kinetic, forced, yielding, has_loop, motor_speed };
        Self { strength: Strength::of(&tally, burden, model, state), ..tally }
    }

    /// When its solve in a step of this length is good enough.
    pub fn goal(&self, length: f64) -> Goal {
        let tolerance = (TOLERANCE * (self.heap_size as f64 / FEW).powi(3)).clamp(TOLERANCE, HEAP_TOLERANCE);
        let effort = if self.bodies > HEAP { EFFORT } else { 1.0 };
        Goal::for_rows((self.rows as f64 / effort) as usize, tolerance, self.acceleration * length)
    }
}

/// One island, and all that its solve may change.
pub struct Island<'a> {
    pub system: &'a mut System,
    pub joints: &'a mut Joints,
    pub contacts: &'a mut Contacts,
    pub tally: &'a mut Tally,
    /// Of its free bodies.
    pub slots: &'a [usize],
    /// Its joints and contacts; its joints alone; and all of its blocks.
    pub blocks: &'a [usize],
    pub joint_blocks: &'a [usize],
    pub with_dashpots: &'a [usize],
}

impl<'a> Island<'a> {
    pub fn contact_blocks(&self) -> &'a [usize] {
        &self.blocks[self.joint_blocks.len()..]
    }

    pub fn has_dashpots(&self) -> bool {
        self.with_dashpots.len() > self.blocks.len()
    }

    /// Solves its rows for a step of this length. Returns whether that met the goal.
    #[inline]
    pub fn solve(&mut self, length: f64) -> bool {
        let mut goal = self.tally.goal(length);
        if self.has_dashpots() {
            let (tolerance, sweeps) = (CREEP_TOLERANCE * goal.tolerance, goal.sweeps.max(CREEP_SWEEPS));
            goal = Goal { tolerance, speed: 0.0, sweeps, newton: true };
        }
        self.system.solve(self.with_dashpots, goal)
    }

    /// Finds its joints' curvatures over a drift of `time`. The bodies that it cannot move are predicted already.
    pub fn find_curvatures(&mut self, time: f64) {
        self.joints.predict(self.system, self.slots.iter().copied(), time);
        self.joints.find_curvatures(self.system, self.joint_blocks, time);
    }
}
