//! Continuous collision: the impacts within a step, in order of time.
//!
//! Each is either bounced where it is, which changes the paths of its two bodies alone, or ends the step.

mod ahead;
mod bounce;
mod paths;
mod time_of_impact;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use impel_geometry::ContactPoint;
pub use paths::{Parabola, Parabolas, Turn};
pub use time_of_impact::{Hit, Sweep};

use super::broad_phase::CandidatePair;
use super::exact::cache::{Contact, take_pair};
use super::exact::partners::Partners;
use super::exact::rows::System;
use super::{Kink, StepContext};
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

/// One step's drift: what its bodies did, and the pairs that may meet.
pub struct DriftContext<'a> {
    pub model: &'a Model,
    pub from: &'a State,
    pub context: StepContext,
    pub policy: Policy,
    pub candidates: &'a [CandidatePair],
    /// The contacts that are rows, in the order of their keys.
    pub contacts: &'a [Contact],
    /// Whether a body's bounces have to end the step: it has a row, or does not simply fly on a parabola.
    pub is_held: &'a dyn Fn(usize) -> bool,
}

#[derive(Clone, Copy, Debug)]
struct Event {
    candidate: CandidatePair,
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
    /// By body index.
    bounces: Vec<u32>,
    /// Each body's pairs with other bodies. It is made at the first bounce.
    partners: Partners,
    points: Vec<ContactPoint>,
    system: System,
    blocks: Vec<usize>,
}

impl ContinuousCollision {
    /// Sets the paths of a drift from a state. `arrival` gives each moving body's mean velocity, and its spin on the way.
    pub fn set_paths(
        &mut self,
        model: &Model,
        from: &State,
        context: StepContext,
        moving: &[u32],
        arrival: impl Fn(usize) -> (DVec3, DVec3),
    ) {
        let (bodies, length) = (&from.bodies, context.length);
        self.paths.length = length;
        self.make_room(bodies.len());
        for body in moving.iter().map(|&body| body as usize) {
            let (position, (mean, spin)) = (bodies.vector(Column::POSITION, body), arrival(body));
            let velocity = bodies.vector(Column::VELOCITY, body);
            let acceleration = (mean - velocity) * (2.0 / length);
            self.paths.list[body] = Parabola { since: 0.0, position, velocity, acceleration };
            let mut turn = Turn::of(model.world.dimensions, bodies, body);
            if turn.shape.is_round() {
                turn.spin = spin;
            } else {
                turn.spin_up = (spin - turn.spin) * (2.0 / length);
            }
            (self.turns[body], self.bounces[body]) = (turn, 0);
        }
    }

    /// Sets the paths of those bodies in some pairs that do not move.
    pub fn set_still_paths(&mut self, model: &Model, from: &State, candidates: &[CandidatePair]) {
        let (bodies, modes) = (&from.bodies, from.solver.modes());
        let ends = candidates.iter().filter_map(|candidate| Some([candidate.body, candidate.second_body()?])).flatten();
        for body in ends.filter(|&body| modes.is_inert(body)) {
            self.paths.list[body] = Parabola { position: bodies.vector(Column::POSITION, body), ..Parabola::default() };
            self.turns[body] = Turn::of(model.world.dimensions, bodies, body);
            self.bounces[body] = 0;
        }
    }

    /// Only the entries of moving and paired bodies are ever set or read.
    fn make_room(&mut self, bodies: usize) {
        self.paths.list.resize(bodies, Parabola::default());
        self.turns.resize(bodies, Turn::NONE);
        self.bounces.resize(bodies, 0);
    }

    /// Goes through the step's impacts, and returns the time at which it should end instead, if any.
    pub fn find_impacts(&mut self, drift: &DriftContext, to: &mut State, kinks: &mut Vec<Kink>) -> Option<f64> {
        self.events.clear();
        self.queue.clear();
        self.partners.clear();
        let (mut end, mut rest) = (drift.context.length, drift.contacts);
        for candidate in drift.candidates {
            self.predict(drift, candidate, take_pair(&mut rest, candidate.key), [0.0, end]);
        }
        while let Some(Reverse((_, index))) = self.queue.pop() {
            let event = self.events[index];
            if event.hit.time > end {
                break;
            }
            if event.bounces != self.bounces_of(&event.candidate) {
                continue;
            }
            if self.bounce(drift, &event, to, kinks) {
                self.predict_again(drift, &event, end);
            } else if !drift.context.partial {
                end = event.hit.cut(drift.context.length).map_or(end, |cut| cut.min(end));
            }
        }
        (end < drift.context.length).then_some(end)
    }

    fn bounces_of(&self, candidate: &CandidatePair) -> [u32; 2] {
        [self.bounces[candidate.body], candidate.second_body().map_or(0, |body| self.bounces[body])]
    }

    fn predict(&mut self, drift: &DriftContext, candidate: &CandidatePair, rows: &[Contact], during: [f64; 2]) {
        let sweep = Sweep {
            model: drift.model,
            from: drift.from,
            paths: &self.paths,
            turns: &self.turns,
            slop: drift.from.solver.budget.slop(),
        };
        if let Some(hit) = sweep.time_of_impact(candidate, rows, during, &mut self.points) {
            self.queue.push(Reverse((hit.time.to_bits(), self.events.len())));
            self.events.push(Event { candidate: *candidate, hit, bounces: self.bounces_of(candidate) });
        }
    }

    /// Looks ahead again for the bodies that have just bounced: to their partners, and to every surface.
    fn predict_again(&mut self, drift: &DriftContext, event: &Event, end: f64) {
        let (mut partners, during) = (std::mem::take(&mut self.partners), [event.hit.time, end]);
        if !partners.is_filled() {
            let ends = |candidate: &CandidatePair| Some([candidate.body as u32, candidate.second_body()? as u32]);
            partners.fill(drift.candidates.iter().enumerate().filter_map(|(k, candidate)| Some((k, ends(candidate)?))));
        }
        let ends = std::iter::once(event.candidate.body).chain(event.candidate.second_body());
        for body in ends.filter(|&body| drift.from.bodies.roster.mobility[body] == Mobility::Free) {
            partners.of(body as u32).for_each(|k| self.predict(drift, &drift.candidates[k], &[], during));
            for surface in 0..drift.model.surfaces.len() as u32 {
                if let Some(candidate) = CandidatePair::new(drift.model, drift.from, body, Other::Surface(surface)) {
                    self.predict(drift, &candidate, &[], during);
                }
            }
        }
        self.partners = partners;
    }
}
