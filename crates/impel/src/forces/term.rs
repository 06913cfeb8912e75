//! One law in the sum of forces: whom it acts on, and where its work is entered.

use std::ops::Range;

use glam::{DQuat, DVec3};
use impel_geometry::is_round;
use rayon::prelude::*;

use super::drag::Drag;
use super::{Accelerations, BodyRanges, Law};
use crate::model::{ColliderId, Formula, Input, Members, Model, Selection};
use crate::state::{Account, Column, Mobility, Moment, State};

/// How many bodies a thread takes at a time.
pub const SHARE: usize = 4096;

/// Where a force on a body comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Weight,
    /// An index into the model's forces. Those written in Rust follow them.
    Force(usize),
    /// One rod, string, spring or pin, by its set and index.
    Link([u32; 2]),
    /// All the springs together. A frame lists each by itself, as a link.
    Springs,
    /// The springs and dampers of one `[[joint]]`, by its place among the model's joint sets.
    Joint(usize),
    Contact(ColliderId),
    /// The `bend` and `shear` of ropes and cloth.
    Bending,
    Grab,
}

/// What can change a term's acceleration of a body, between events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variation {
    Nothing,
    /// The body's own motion, or that of the bodies that it is linked to.
    WithMotion,
    /// The time or other bodies, even while it stands still.
    WithTime,
}

impl Variation {
    pub fn of(model: &Model, formula: &Formula) -> Self {
        let of_input = |input: &Input| match *input {
            Input::Param(slot) if !model.keyed_slots.contains(&slot) => Self::Nothing,
            Input::Mouse(_) | Input::MouseDown | Input::GroupSize | Input::SizeOf(_) => Self::Nothing,
            Input::Own(column) if !column.is_motion() && model.rates.is_empty() => Self::Nothing,
            Input::Own(_) | Input::Touching(_) => Self::WithMotion,
            _ => Self::WithTime,
        };
        formula.inputs().iter().map(of_input).max().unwrap_or(Self::Nothing)
    }
}

pub struct Term {
    pub cause: Cause,
    pub law: Box<dyn Law>,
    pub on: Selection,
    /// The bodies that its formulas name. It is off while one is gone.
    pub names: Vec<Members>,
    /// The column that is 1 where its `where` holds. It stays as it is during a step, which keeps the force smooth.
    pub gate: Option<Column>,
    /// For drag, which Verlet takes implicitly, the law again.
    pub drag: Option<Drag>,
    /// Its place among the drags on one body. Drags on different bodies share one.
    pub slot: usize,
    /// None if its potential accounts for its work.
    pub account: Option<Account>,
    pub mutual: bool,
    /// Whether its bodies can be worked out part by part.
    pub local: bool,
    /// What its law is asked about.
    pub indices: Vec<Range<usize>>,
    /// The bodies on which its work is measured.
    pub moved: Vec<Range<usize>>,
    /// While those two leave out sleeping bodies: the same with them.
    with_sleepers: Option<[Vec<Range<usize>>; 2]>,
    pub variation: Variation,
}

impl Term {
    pub fn new(cause: Cause, law: Box<dyn Law>) -> Self {
        let (mutual, local) = (law.is_mutual(), law.fork().is_some());
        let (names, indices, moved) = Default::default();
        Self {
            cause,
            law,
            on: Selection::All,
            names,
            gate: None,
            drag: None,
            slot: 0,
            account: None,
            mutual,
            local,
            indices,
            moved,
            with_sleepers: None,
            variation: if matches!(cause, Cause::Springs | Cause::Joint(_) | Cause::Bending) {
                Variation::WithMotion
            } else {
                Variation::WithTime
            },
        }
    }

    pub fn find_bodies(&mut self, state: &State, free: &BodyRanges) {
        let on = self.law.own_indices(state).unwrap_or_else(|| state.indices_while_present(&self.on, &self.names));
        // A damper's work on a driven body is entered under links too, and once more, reversed, under drives.
        self.moved =
            if matches!(self.cause, Cause::Springs | Cause::Joint(_)) { on.clone() } else { intersect(&on, free) };
        self.indices = if self.mutual { on } else { self.moved.clone() };
        self.with_sleepers = None;
    }

    /// Whether it is on a body, asleep or not.
    pub fn is_on(&self, index: usize) -> bool {
        super::contains(self.with_sleepers.as_ref().map_or(&self.indices, |[indices, _]| indices), index)
    }

    /// Leaves out the bodies that do not move. A mutual law keeps all of its bodies while any moves.
    pub fn narrow(&mut self, moving: &BodyRanges) {
        let own = intersect(&self.indices, moving);
        if !self.mutual || own.is_empty() {
            self.with_sleepers =
                Some([std::mem::replace(&mut self.indices, own.clone()), std::mem::replace(&mut self.moved, own)]);
        }
    }

    pub(super) fn swap_scope(&mut self) {
        if let Some([indices, moved]) = &mut self.with_sleepers {
            std::mem::swap(indices, &mut self.indices);
            std::mem::swap(moved, &mut self.moved);
        }
    }

    /// What its law is asked about when all are awake.
    pub fn all_indices(&self) -> &BodyRanges {
        self.with_sleepers.as_ref().map_or(&self.indices, |[indices, _]| indices)
    }

    /// How many bodies its law is asked about.
    pub fn count(&self) -> usize {
        self.indices.iter().map(Range::len).sum()
    }

    /// Whether what Verlet works out for it before a kick depends on a velocity.
    pub fn needs_foresight(&self) -> bool {
        self.drag.as_ref().map_or_else(|| self.law.reads_velocity(), Drag::terms_read_velocity)
    }

    pub fn open_account(&mut self, start: &Moment) {
        let conserved = self.gate.is_none() && self.law.is_conservative(start, &self.indices);
        self.account = (!conserved).then_some(match self.cause {
            Cause::Force(place) => Account::Named(start.model.joint_sets.len() + place),
            Cause::Joint(place) => Account::Named(place),
            Cause::Grab => Account::Drives,
            _ => Account::Links,
        });
    }

    /// Adds its law's accelerations to `out`, whatever its `where` says.
    #[inline]
    pub fn accelerate(&mut self, at: &Moment, out: &mut Accelerations) {
        if out[0].len() < 2 * SHARE || !self.local || !self.names.is_empty() || self.count() < SHARE {
            self.law.accelerate(at, &self.indices, out);
        } else {
            self.accelerate_on_threads(at, out);
        }
    }

    #[inline(never)]
    fn accelerate_on_threads(&self, at: &Moment, [x, y, z]: &mut Accelerations) {
        let shares = (x.par_chunks_mut(SHARE), y.par_chunks_mut(SHARE), z.par_chunks_mut(SHARE));
        shares.into_par_iter().enumerate().for_each_init(
            || (self.law.fork(), Vec::new()),
            |(law, on), (share, (x, y, z))| {
                let indices = share * SHARE..share * SHARE + x.len();
                clip(&self.indices, &indices, on);
                if let Some(law) = law {
                    law.accelerate(&at.part(indices), on, &mut [x, y, z]);
                }
            },
        );
    }

    /// Adds its angular acceleration of each body that it can turn to `spin_up`, and the power of its torques to their accounts.
    pub fn turn(&mut self, at: &Moment, spin_up: &mut [DVec3], powers: &mut [f64]) {
        let (bodies, gate) = (&at.state.bodies, self.gate.map(|gate| at.column(gate)));
        let mut enter =
            |account: Account, power: f64| powers.get_mut(account.place()).into_iter().for_each(|sum| *sum += power);
        self.law.torques(at, &self.indices, &mut |index, torque| {
            let (mass, is_free) = (at.mass()[index], bodies.roster.mobility[index] == Mobility::Free);
            if gate.is_some_and(|gate| gate[index] == 0.0) || (is_free && mass == 0.0) {
                return;
            }
            let (moments, power) =
                (bodies.moments(at.dimensions(), index) * mass, torque.dot(bodies.vector(Column::SPIN, index)));
            self.account.into_iter().for_each(|account| enter(account, power));
            if is_free && moments.min_element() > 0.0 {
                let rotation = if is_round(moments) {
                    DQuat::IDENTITY
                } else {
                    bodies.principal_axes(index).of(bodies.orientation(3, index))
                };
                spin_up[index] += rotation * (rotation.conjugate() * torque / moments);
            } else {
                // Whatever keeps it turning does the work.
                enter(Account::Drives, -power);
            }
        });
    }

    /// Overwrites its own bodies of `out` with its accelerations alone, and with zero wherever it is off.
    pub fn isolate(&mut self, at: &Moment, out: &mut Accelerations) {
        self.indices.iter().for_each(|indices| out.iter_mut().for_each(|axis| axis[indices.clone()].fill(0.0)));
        if self.indices.is_empty() {
            return;
        }
        self.accelerate(at, out);
        let Some(gate) = self.gate.map(|gate| at.column(gate)) else { return };
        for axis in out {
            for indices in &self.indices {
                let gated = axis[indices.clone()].iter_mut().zip(&gate[indices.clone()]);
                gated.for_each(|(a, &open)| *a = if open == 0.0 { 0.0 } else { *a });
            }
        }
    }
}

/// Σ m·a·v over some bodies.
#[inline]
pub fn power(at: &Moment, on: &BodyRanges, accelerations: &Accelerations) -> f64 {
    let mut sums = [0.0; 4];
    for (accelerations, velocities) in accelerations.iter().zip(at.velocity).take(at.dimensions()) {
        for indices in on {
            let (m, a, v) =
                (&at.mass()[indices.clone()], &accelerations[indices.clone()], &velocities[indices.clone()]);
            for ((m, a), v) in m.chunks(4).zip(a.chunks(4)).zip(v.chunks(4)) {
                sums.iter_mut().zip(m).zip(a).zip(v).for_each(|(((sum, m), a), v)| *sum += m * a * v);
            }
        }
    }
    sums.iter().sum()
}

/// The bodies that are in both.
pub fn intersect(these: &BodyRanges, those: &BodyRanges) -> Vec<Range<usize>> {
    let overlaps = these.iter().flat_map(|this| {
        let first = those.partition_point(|that| that.end <= this.start);
        let near = those[first..].iter().take_while(|that| that.start < this.end);
        near.map(|that| this.start.max(that.start)..this.end.min(that.end))
    });
    overlaps.collect()
}

/// Sets `out` to the bodies within a window, counted from its start.
pub fn clip(indices: &BodyRanges, window: &Range<usize>, out: &mut Vec<Range<usize>>) {
    let first = indices.partition_point(|range| range.end <= window.start);
    let within = indices[first..].iter().take_while(|range| range.start < window.end);
    out.clear();
    out.extend(within.map(|range| range.start.saturating_sub(window.start)..range.end.min(window.end) - window.start));
}
