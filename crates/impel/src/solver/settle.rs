//! The second solve of a step: impulses that leave no row closing at its end.
//!
//! It solves for each row's impulse over the whole step, so it may take back some of the first. That is how an error
//! gets put right without leaving any speed behind, and how friction stops a body without turning it round.

use glam::DVec3;

use super::contacts::Search;
use super::hold::{SHORTEST, ordinary, trust};
use super::memory::Contact;
use super::rows::{Movers, Twist};
use super::scale::{NEGLIGIBLE, TOUCHING};
use super::strength::SOFTENINGS;
use super::{Needs, Solver, Stride, springs};
use crate::model::Model;
use crate::state::State;

/// What a step's first solve hands to its second.
#[derive(Debug, Default)]
pub struct Handover {
    /// Whether a driven body jumped.
    pub jumped: bool,
    /// Whether the links were solved as strands.
    pub stranded: bool,
    contacts: Vec<Contact>,
    /// Each link row's key, impulse, whether it is lossy, and how it gives way.
    links: Vec<([u32; 2], f64, bool, f64)>,
    /// The bodies, with their velocities during the drift.
    movers: Movers,
    /// Those velocities, by the slots of the second solve.
    twists: Vec<Twist>,
}

impl Solver {
    /// The second solve, after the second kick (for Euler, straight after the drift).
    pub fn settle(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) {
        springs::Kicks::of(model, to, (1.0 - stride.lead) * stride.length).apply(to);
        self.wide.settle(model, from, to, stride);
        let (needs, unresolved) = if self.handover.stranded {
            self.find_contacts(model, to, Search { old: &[], from, within: &|_| 0.0 });
            let met = self.contacts.drain(..).count() + self.merging.len() > 0;
            let mut needs = self.pace(model, to, None);
            let strained = self.settle_strands(model, from, to, stride, &mut needs);
            self.note_bustle(to, false);
            (needs, met || strained)
        } else {
            self.settle_rows(model, from, to, stride)
        };
        self.remember(model, to, needs);
        if unresolved || self.handover.jumped {
            to.solver.resolved = None;
        }
    }

    /// Returns what the next step needs, and whether anything is left for `resolve`.
    fn settle_rows(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) -> (Needs, bool) {
        let (met, landed) = self.carry_rows_over(model, from, to);
        if !self.system.rows.is_empty() {
            self.solve_end(model, to, stride);
            self.record_forces(stride.length, trust(model, from, stride));
        }
        let mut needs = self.pace(model, to, Some((from, stride.length)));
        let shortest = (SHORTEST * needs.step).min(stride.length);
        needs.limit = needs.limit.min(self.time_to_break(from, to, stride).max(shortest));
        let strained = self.is_strained(to);
        to.solver.jammed &= strained;
        // Slivers of steps count too, so that no way of making them can stall a run.
        let sliver = stride.length < SHORTEST * ordinary(model, from, stride);
        let stalls = &mut to.solver.bustle.stalls;
        *stalls = if sliver && met && !stride.partial { stalls.saturating_add(1) } else { 0 };
        self.note_bustle(to, landed || sliver);
        to.solver.strands = self.find_strands(model, to);
        self.contacts
            .retain(|contact| contact.force != DVec3::ZERO || contact.touch.gap <= NEGLIGIBLE * contact.pairing.size);
        (needs, met || strained)
    }

    /// Makes the rows of the step's end, each with the impulse that the first solve gave it. Returns whether anything
    /// else touches, which is for `resolve` to see to, and whether any row closed during the step.
    pub(super) fn carry_rows_over(&mut self, model: &Model, from: &State, to: &mut State) -> (bool, bool) {
        let (mut first, mut landed) = (std::mem::take(&mut self.handover.contacts), false);
        first.clear();
        for (k, contact) in self.contacts.iter().enumerate() {
            let given = self.system.impulse_of(self.contacts.block(k));
            if contact.rested || given != DVec3::ZERO {
                first.push(Contact { given, ..*contact });
            }
        }
        for pair in first
            .chunk_by(|a, b| a.pairing.key == b.pairing.key)
            .filter(|pair| pair.iter().any(|contact| !contact.rested && contact.is_new(model, pair, false)))
        {
            to.solver.unreported.push(pair[0].pairing.key);
            landed = true;
        }
        self.find_contacts(model, to, Search { old: &first, from, within: &|_| 0.0 });
        self.handover.contacts = first;
        let found = self.contacts.len();
        self.contacts.retain(|contact| contact.rested || contact.given != DVec3::ZERO);
        let met = self.contacts.len() < found || !self.merging.is_empty();

        self.handover.links.clear();
        self.handover.links.extend(
            self.system
                .rows
                .iter()
                .zip(&self.loads)
                .map(|(row, load)| (load.key, row.impulse, row.lossy, load.yielding)),
        );
        std::mem::swap(&mut self.system.movers, &mut self.handover.movers);
        self.make_rows(model, to);
        let mut given = self.handover.links.iter().peekable();
        for ((row, load), tie) in self.system.rows.iter_mut().zip(&mut self.loads).zip(&self.system.ties) {
            while given.next_if(|given| given.0 < load.key).is_some() {}
            if let Some(&(_, impulse, lossy, yielding)) = given.next_if(|given| given.0 == load.key) {
                (row.impulse, row.lossy, load.yielding) = (impulse, lossy, yielding);
            }
            row.pinned = tie.can_slacken && row.impulse == 0.0 && tie.gap > TOUCHING * tie.size;
        }
        for (block, contact) in self.system.blocks[self.contacts.first_block..].iter().zip(self.contacts.iter_mut()) {
            let given = std::mem::take(&mut contact.given);
            self.system.rows[block.rows.clone()].iter_mut().for_each(|row| row.impulse = given.dot(row.sides[0].along));
        }
        self.handover.twists.clear();
        self.handover.twists.push(Twist::default());
        self.handover.twists.extend(self.system.movers.list[1..].iter().map(|mover| {
            match self.handover.movers.find(mover.row) {
                Some(slot) => self.handover.movers.twists[slot],
                None => Twist::of(&from.bodies, mover.row),
            }
        }));
        (met, landed)
    }

    /// Half of the time that the first link to break would take, were its tension to go on rising as it does.
    fn time_to_break(&self, from: &State, to: &State, stride: Stride) -> f64 {
        let limits = self.system.ties.iter().map(|tie| to.links[tie.link].breaks_at);
        let times = self.loads.iter().zip(limits).filter(|(_, limit)| limit.is_finite()).filter_map(|(load, limit)| {
            let rise = load.tension - from.solver.tension(load.key);
            (rise > 0.0).then(|| 0.5 * stride.length * ((limit - load.tension) / rise - 0.5))
        });
        times.fold(f64::INFINITY, f64::min)
    }

    pub(super) fn solve_end(&mut self, model: &Model, to: &mut State, stride: Stride) {
        self.survey(model, to);
        self.system.mark(self.islands.all(), Some(&self.handover.twists));
        self.system.note_kick();
        self.warm_start(stride.length);
        self.start_dashpots();
        for island in 0..self.islands.count() {
            for _ in 0..SOFTENINGS {
                self.soften(island, stride.length, stride.length);
                if self.tallies[island].is_soft() {
                    self.system.keep_marked_forces(self.islands.blocks(island), stride.lead);
                }
                self.solve_island(island, self.goal(model, island, stride.length));
                if !self.give_way(island, stride.length) {
                    break;
                }
            }
        }
        self.firm_up(stride.length);
        self.system.book(self.islands.all(), &mut to.work);
        self.system.movers.scatter(model.world.dimensions, &mut to.bodies);
        // What a kick gives a light body, a dashpot takes back: no row works against that.
        if self.dashpots.list.is_empty() {
            self.system.book_kick(&mut to.work);
        } else {
            self.finish_dashpots(model, to);
        }
    }
}
