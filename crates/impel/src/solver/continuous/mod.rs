//! Continuous collision: the impacts within a step, in order of time.
//!
//! Each is either bounced where it is, which changes the paths of its two bodies alone, or ends the step.

mod ahead;
mod bounce;
mod course;
mod search;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub use course::{Parabola, Parabolas, Turn};
use glam::DVec3;
use impel_geometry::ContactPoint;
pub use search::{Hit, Sweep};

use super::exact::cache::{Contact, take_pair};
use super::exact::partners::Partners;
use super::exact::rows::System;
use super::pairing::Pairing;
use super::{Kink, Stride};
use crate::model::Model;
use crate::state::{Column, Mobility, State};
use impel_wide::Other;

/// What may be done with the impacts of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Policy {
    /// End the step at the first.
    Cut,
    /// Bounce those between bodies that nothing holds, if that takes neither farther than this from where it began.
    Mixed { range: f64 },
}

/// One step's flight: what its bodies did, and the pairs that may meet.
pub struct Leg<'a> {
    pub model: &'a Model,
    pub from: &'a State,
    pub stride: Stride,
    pub policy: Policy,
    pub pairings: &'a [Pairing],
    /// The contacts that are rows, in the order of their keys.
    pub contacts: &'a [Contact],
    /// Whether a body's bounces have to end the step: it has a row, or does not simply fly on a parabola.
    pub is_held: &'a dyn Fn(usize) -> bool,
}

#[derive(Clone, Copy, Debug)]
struct Event {
    pairing: Pairing,
    hit: Hit,
    /// How many bounces each side had had. Another one makes the event stale.
    bounces: [u32; 2],
}

/// Working memory.
#[derive(Debug, Default)]
pub struct ContinuousCollision {
    pub paths: Parabolas,
    pub turns: Vec<Turn>,
    events: Vec<Event>,
    /// The bits of each event's time, which sort as the times do, and its index, which keeps ties in order.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    /// By row.
    bounces: Vec<u32>,
    /// Each row's pairings with other bodies. It is made at the first bounce.
    partners: Partners,
    touches: Vec<ContactPoint>,
    system: System,
    blocks: Vec<usize>,
}

impl ContinuousCollision {
    /// Lays the paths of a drift from a state. `arrival` gives each moving body's mean velocity, and its spin on the way.
    pub fn lay(
        &mut self,
        model: &Model,
        from: &State,
        stride: Stride,
        moving: &[u32],
        arrival: impl Fn(usize) -> (DVec3, DVec3),
    ) {
        let (bodies, length) = (&from.bodies, stride.length);
        self.paths.length = length;
        self.make_room(bodies.len());
        for row in moving.iter().map(|&row| row as usize) {
            let (position, (mean, spin)) = (bodies.vector(Column::POSITION, row), arrival(row));
            let start = bodies.vector(Column::VELOCITY, row);
            let velocity = start;
            let acceleration = (mean - velocity) * (2.0 / length);
            self.paths.list[row] = Parabola { since: 0.0, position, velocity, acceleration };
            let mut turn = Turn::of(model.world.dimensions, bodies, row);
            if turn.shape.is_round() {
                turn.spin = spin;
            } else {
                turn.spin_up = (spin - turn.spin) * (2.0 / length);
            }
            (self.turns[row], self.bounces[row]) = (turn, 0);
        }
    }

    /// Lays the paths of those bodies in some pairs that do not move.
    pub fn lay_still(&mut self, model: &Model, from: &State, pairings: &[Pairing]) {
        let (bodies, modes) = (&from.bodies, from.solver.modes());
        let rows = pairings.iter().filter_map(|pairing| Some([pairing.row, pairing.second_row()?])).flatten();
        for row in rows.filter(|&row| modes.is_inert(row)) {
            self.paths.list[row] = Parabola { position: bodies.vector(Column::POSITION, row), ..Parabola::default() };
            self.turns[row] = Turn::of(model.world.dimensions, bodies, row);
            self.bounces[row] = 0;
        }
    }

    /// Only the entries of moving and paired bodies are ever laid or read.
    fn make_room(&mut self, bodies: usize) {
        self.paths.list.resize(bodies, Parabola::default());
        self.turns.resize(bodies, Turn::NONE);
        self.bounces.resize(bodies, 0);
    }

    /// Goes through the step's impacts, and returns the time at which it should end instead, if any.
    pub fn fly(&mut self, leg: &Leg, to: &mut State, kinks: &mut Vec<Kink>) -> Option<f64> {
        self.events.clear();
        self.queue.clear();
        self.partners.clear();
        let (mut end, mut rest) = (leg.stride.length, leg.contacts);
        for pairing in leg.pairings {
            self.predict(leg, pairing, take_pair(&mut rest, pairing.key), [0.0, end]);
        }
        while let Some(Reverse((_, index))) = self.queue.pop() {
            let event = self.events[index];
            if event.hit.time > end {
                break;
            }
            if event.bounces != self.bounces_of(&event.pairing) {
                continue;
            }
            if self.bounce(leg, &event, to, kinks) {
                self.predict_again(leg, &event, end);
            } else if !leg.stride.partial {
                end = event.hit.cut(leg.stride.length).map_or(end, |cut| cut.min(end));
            }
        }
        (end < leg.stride.length).then_some(end)
    }

    fn bounces_of(&self, pairing: &Pairing) -> [u32; 2] {
        [self.bounces[pairing.row], pairing.second_row().map_or(0, |row| self.bounces[row])]
    }

    fn predict(&mut self, leg: &Leg, pairing: &Pairing, rows: &[Contact], during: [f64; 2]) {
        let sweep = Sweep {
            model: leg.model,
            from: leg.from,
            paths: &self.paths,
            turns: &self.turns,
            slop: leg.from.solver.budget.slop(),
        };
        if let Some(hit) = sweep.time_of_impact(pairing, rows, during, &mut self.touches) {
            self.queue.push(Reverse((hit.time.to_bits(), self.events.len())));
            self.events.push(Event { pairing: *pairing, hit, bounces: self.bounces_of(pairing) });
        }
    }

    /// Looks ahead again for the bodies that have just bounced: to their partners, and to every surface.
    fn predict_again(&mut self, leg: &Leg, event: &Event, end: f64) {
        let (mut partners, during) = (std::mem::take(&mut self.partners), [event.hit.time, end]);
        if !partners.is_filled() {
            let rows = |pairing: &Pairing| Some([pairing.row as u32, pairing.second_row()? as u32]);
            partners.fill(leg.pairings.iter().enumerate().filter_map(|(k, pairing)| Some((k, rows(pairing)?))));
        }
        let rows = std::iter::once(event.pairing.row).chain(event.pairing.second_row());
        for row in rows.filter(|&row| leg.from.bodies.roster.mobility[row] == Mobility::Free) {
            partners.of(row as u32).for_each(|k| self.predict(leg, &leg.pairings[k], &[], during));
            for surface in 0..leg.model.surfaces.len() as u32 {
                if let Some(pairing) = Pairing::new(leg.model, leg.from, row, Other::Surface(surface)) {
                    self.predict(leg, &pairing, &[], during);
                }
            }
        }
        self.partners = partners;
    }
}
