//! The middle of a step: the first solve, the move, and the impacts on the way.

use std::borrow::Cow;
use std::sync::Arc;

use glam::DVec3;

use super::contacts::{LOOKOUT, Search};
use super::flight::{Leg, Policy};
use super::hold::Held;
use super::pairing::Pairing;
use super::rows::Twist;
use super::{Drift, Kink, Solver, Stride, drives, pace, rigid, springs};
use crate::model::Model;
use crate::state::{Column, Mobility, State};
use crate::wide::add_scaled_on;

/// A driven body's jump is closed in on until the step is this share of an ordinary one, or of the time so far.
const JUMP_PRECISION: [f64; 2] = [1e-3, 1e-9];
/// How much farther than the fastest body any other may be thrown by a bounce within the step.
const THROW: f64 = 1.5;

impl Solver {
    /// The first solve and the drift of a step.
    ///
    /// `to` arrives as `from` after the first kick, but with driven bodies already where and as fast as they are at the
    /// step's end. It leaves with the free bodies moved and turned, and with the velocities that the second kick adds to.
    pub fn drift(
        &mut self,
        model: &Model,
        from: &State,
        to: &mut State,
        stride: Stride,
        kinks: &mut Vec<Kink>,
    ) -> Drift {
        self.handover.jumped = drives::any_jumps(model, from, to, stride.length);
        if self.handover.jumped && !stride.partial {
            let ordinary = Some(from.solver.needs.step).filter(|step| step.is_finite()).unwrap_or(0.0);
            if stride.length > (JUMP_PRECISION[0] * ordinary).max(JUMP_PRECISION[1] * to.t.abs().max(ordinary))
                && from.t + 0.5 * stride.length > from.t
            {
                return Drift::Retry(0.5 * stride.length);
            }
        }
        springs::Kicks::of(model, from, stride.lead * stride.length).apply(to);
        self.choose_contacts(model, from, to, stride);
        if !self.hold_small(model, from, to, stride) {
            return Drift::Retry(0.5 * stride.length);
        }
        match self.fly(model, from, to, stride, kinks) {
            Some(cut) => Drift::Retry(cut),
            None => {
                self.wide.drift(model, from, to, stride, kinks);
                Drift::Done
            }
        }
    }

    /// Fills `contacts` with the step's rows: the resting ones, and in a busy scene those that would land without a
    /// rebound that counts, which then need no cut.
    fn choose_contacts(&mut self, model: &Model, from: &State, to: &State, stride: Stride) {
        let (memory, bodies) = (&from.solver, &from.bodies);
        if !memory.bustle.is_busy() {
            self.contacts.clone_from(&memory.contacts);
            for contact in self.contacts.iter_mut() {
                // Materials follow the params.
                contact.pairing =
                    Pairing::new(model, from, contact.pairing.row, contact.pairing.other).unwrap_or(contact.pairing);
            }
            return;
        }
        let velocity = |row| to.bodies.vector(Column::VELOCITY, row);
        let whirl = |row| bodies.vector(Column::SPIN, row).length() * bodies.shape(row).turning_radius();
        self.find_pairings(model, from, |row, size| {
            (velocity(row).length() + whirl(row)) * stride.length + LOOKOUT * size
        });
        let grain = memory.bustle.grain();
        let within = |pairing: &Pairing| {
            let second = pairing.second_row();
            let speed = velocity(pairing.row).distance(second.map_or(DVec3::ZERO, velocity))
                + whirl(pairing.row)
                + second.map_or(0.0, whirl);
            let weight = bodies.vector(Column::ACCELERATION, pairing.row).length();
            let lands = pairing.restitution < 1.0
                && (pairing.restitution * speed).powi(2) <= 2.0 * weight * grain * pairing.size;
            if lands && !pairing.merges { speed * stride.length + grain * pairing.size } else { f64::NEG_INFINITY }
        };
        self.find_contacts(model, from, Search { old: &memory.contacts, from, within: &within });
        // A pair that has just bounced still touches, and must be free to come back with another bounce.
        self.contacts.retain(|contact| contact.rested || within(&contact.pairing) >= 0.0);
    }

    /// Solves a small scene's rows and moves its bodies. Returns false if the step is too long.
    fn hold_small(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) -> bool {
        let mut start = Cow::Borrowed(from);
        self.system.clear(from.bodies.len());
        self.handover.stranded = self.dashpots.list.is_empty() && self.hold_strands(model, from, to, stride);
        while !self.handover.stranded {
            self.begin_hold(model, &start, to, stride);
            match self.hold(model, &start, stride) {
                Held::Well => break,
                Held::Badly => return false,
                Held::Breaks(link) => {
                    Arc::make_mut(&mut start.to_mut().links).remove(link);
                    to.links = Arc::clone(&start.links);
                }
            }
        }
        self.end_hold(model, to);
        let stepped = from.solver.modes().stepped();
        for axis in 0..model.world.dimensions {
            let (positions, velocities) = to.bodies.column_mut_beside(Column::POSITION[axis], Column::VELOCITY[axis]);
            add_scaled_on(positions, velocities, stride.length, stepped);
        }
        rigid::turn_all(model.world.dimensions, &mut to.bodies, stepped, stride.length);
        true
    }

    /// Finds the impacts of the drift just made, and returns where the step should end instead, if anywhere.
    fn fly(
        &mut self,
        model: &Model,
        from: &State,
        to: &mut State,
        stride: Stride,
        kinks: &mut Vec<Kink>,
    ) -> Option<f64> {
        self.pairings.clear();
        if !Self::anything_meets(model, from) {
            return None;
        }
        let moving = from.solver.modes().moving();
        self.flight.lay(model, from, stride, moving, |row| {
            let twist = match (from.bodies.roster.mobility[row], self.system.movers.find(row)) {
                (Mobility::Driven, _) => drives::pace(model, from, to, row, stride.length).unwrap_or_else(|jump| jump),
                (Mobility::Free, Some(slot)) => self.system.movers.twists[slot],
                (Mobility::Free, None) => {
                    Twist { angular: from.bodies.vector(Column::SPIN, row), ..Twist::of(&to.bodies, row) }
                }
                _ => Twist::of(&to.bodies, row),
            };
            (twist.linear, twist.angular)
        });
        let paths = std::mem::take(&mut self.flight.paths);
        let policy = if stride.lead < 1.0 && pace::flies_freely(model, from) {
            let range =
                THROW * moving.iter().map(|&row| paths.list[row as usize].travel(stride.length)).fold(0.0, f64::max);
            self.find_pairings(model, from, |_, size| range + LOOKOUT * size);
            Policy::Mixed { range }
        } else {
            self.find_pairings(model, from, |row, size| paths.list[row].travel(stride.length) + LOOKOUT * size);
            Policy::Cut
        };
        self.flight.paths = paths;
        if policy == Policy::Cut && stride.partial {
            return None;
        }
        self.flight.lay_still(model, from, &self.pairings);
        let is_held = |row| self.system.movers.find(row).is_some();
        let leg =
            Leg { model, from, stride, policy, pairings: &self.pairings, contacts: &self.contacts, is_held: &is_held };
        self.flight.fly(&leg, to, kinks)
    }
}
