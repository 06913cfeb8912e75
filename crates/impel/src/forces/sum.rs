//! The sum of all the forces.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::bulk::gaps;
use super::{Accelerations, Bulk, Cause, Closure, Resistance, Term, axes, catalogue, power};
use super::{Variation, without};
use crate::model::Model;
use crate::state::{Account, Bodies, BodyId, Column, Mobility, Moment, Paths, Roster, Spare, State, joined};

/// Whether a sum includes drag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drags {
    Included,
    LeftOut,
}

/// The bodies, the one that is grabbed, and the number of links.
type Participants = (Arc<Roster>, (Option<BodyId>, usize));

/// A scene's forces, with their working memory.
pub struct Forces {
    pub terms: Vec<Term>,
    /// The indices of the free bodies.
    pub free: Vec<Range<usize>>,
    pub fixed: Vec<Range<usize>>,
    pub driven: Vec<Range<usize>>,
    /// The free bodies that are stepped, and those with the driven ones.
    pub awake: Vec<Range<usize>>,
    pub moving: Vec<Range<usize>>,
    /// Whether the terms leave out sleeping bodies, but for [`Forces::potential`].
    pub skips_sleepers: bool,
    /// Those that they do leave out.
    asleep: Option<Sleepers>,
    /// Grows whenever the bodies are found afresh.
    pub version: u64,
    pub bulk: Bulk,
    /// The most drags that one body can have, and whether some have to share their slots.
    pub drag_slots: usize,
    pub shares_slots: bool,
    /// What the bodies were found for.
    known: Option<Participants>,
    wide: Option<Arc<[u32]>>,
    /// One term's accelerations.
    part: Vec<f64>,
}

/// The sleeping bodies, and the forces' `awake` and `moving` as they would be with them.
struct Sleepers {
    bodies: Arc<[u32]>,
    awake: Vec<Range<usize>>,
    moving: Vec<Range<usize>>,
}

impl Forces {
    pub fn new(model: &Model, closures: &[Closure], spare: &mut Spare) -> Self {
        let terms = catalogue::terms(model, closures, spare);
        let slots = || terms.iter().filter(|term| term.drag.is_some()).map(|term| term.slot + 1);
        let drag_slots = slots().max().unwrap_or(0);
        Self {
            drag_slots,
            shares_slots: drag_slots < slots().count(),
            terms,
            free: Vec::new(),
            fixed: Vec::new(),
            driven: Vec::new(),
            awake: Vec::new(),
            moving: Vec::new(),
            skips_sleepers: false,
            asleep: None,
            version: 0,
            bulk: Bulk::new(model),
            known: None,
            wide: None,
            part: Vec::new(),
        }
    }

    /// Finds whom each force acts on. Call it whenever bodies may have come, gone, woken or been grabbed.
    #[inline]
    pub fn follow(&mut self, state: &State) {
        let (roster, rest) = (&state.bodies.roster, (state.grabbed, state.links.len()));
        let asleep = state.sleeping_bodies().filter(|_| self.skips_sleepers);
        let has_the_sleepers = asleep.map(Arc::as_ptr) == self.asleep.as_ref().map(|known| Arc::as_ptr(&known.bodies));
        let wide = state.wide_bodies();
        if !(has_the_sleepers
            && wide.map(Arc::as_ptr) == self.wide.as_ref().map(Arc::as_ptr)
            && self.known.as_ref().is_some_and(|known| Arc::ptr_eq(&known.0, roster) && known.1 == rest))
        {
            self.known = Some((Arc::clone(roster), rest));
            self.find_bodies(state);
            self.wide = wide.cloned();
            self.bulk.find(state, &self.free, wide.map_or(&[], |wide| wide));
            self.leave_out(asleep);
            self.version += 1;
        }
    }

    fn leave_out(&mut self, asleep: Option<&Arc<[u32]>>) {
        let with_driven = |free: &[Range<usize>]| joined([free, &self.driven].concat());
        let runs = asleep.iter().flat_map(|asleep| asleep.chunk_by(|a, b| a + 1 == *b));
        let indices: Vec<_> = runs.map(|run| run[0] as usize..run[0] as usize + run.len()).collect();
        self.awake = without(&self.free, &indices);
        self.moving = with_driven(&self.awake);
        self.bulk.rest = without(&self.moving, &self.bulk.indices);
        self.asleep = asleep.map(|asleep| Sleepers {
            bodies: Arc::clone(asleep),
            awake: self.free.clone(),
            moving: with_driven(&self.free),
        });
        if asleep.is_some() {
            self.terms.iter_mut().for_each(|term| term.narrow(&self.moving));
        }
    }

    /// Takes the sleeping bodies in, as if they were awake. A second call leaves them out again.
    pub fn swap_scope(&mut self) {
        if let Some(Sleepers { awake, moving, .. }) = &mut self.asleep {
            std::mem::swap(awake, &mut self.awake);
            std::mem::swap(moving, &mut self.moving);
            self.terms.iter_mut().for_each(Term::swap_scope);
        }
    }

    /// Zeroes what mutual laws have given to fixed and sleeping bodies.
    #[inline]
    pub fn clear_inert(&self, out: &mut Accelerations) {
        for indices in gaps(&self.moving, out[0].len()) {
            out.iter_mut().for_each(|axis| axis[indices.clone()].fill(0.0));
        }
    }

    /// Gives `enter` the work that each unvarying force does between two states. It is F·Δx on any path, where the
    /// trapezoid rule would miss a bounce.
    #[inline]
    pub fn uniform_work(&mut self, from: &Moment, to: &Bodies, mut enter: impl FnMut(usize, f64)) {
        for term in self.terms.iter_mut().filter(|term| term.variation == Variation::Nothing) {
            let Some(Account::Named(place)) = term.account else { continue };
            self.part.resize(3 * to.len(), 0.0);
            let mut part = axes(&mut self.part, to.len());
            term.isolate(from, &mut part);
            let along = |axis: usize| {
                let (mass, start, end, part) =
                    (from.mass(), from.position[axis], to.column(Column::POSITION[axis]), &part[axis]);
                term.moved
                    .iter()
                    .cloned()
                    .flatten()
                    .map(|index| mass[index] * part[index] * (end[index] - start[index]))
                    .sum::<f64>()
            };
            enter(place, (0..from.dimensions()).map(along).sum());
        }
    }

    fn find_bodies(&mut self, state: &State) {
        let mut lists = [&mut self.free, &mut self.fixed, &mut self.driven];
        lists.iter_mut().for_each(|list| list.clear());
        let mut start = 0;
        for alike in state.bodies.roster.mobility.chunk_by(|a, b| a == b) {
            let list = match alike[0] {
                Mobility::Free => 0,
                Mobility::Fixed => 1,
                Mobility::Driven => 2,
            };
            lists[list].push(start..start + alike.len());
            start += alike.len();
        }
        self.terms.iter_mut().for_each(|term| term.find_bodies(state, &self.free));
    }

    /// Decides which forces have a potential, and which have their work measured.
    pub fn open_accounts(&mut self, start: &Moment) {
        self.follow(start.state);
        self.terms.iter_mut().for_each(|term| term.open_account(start));
    }

    /// The terms that act on any body.
    pub fn active(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| !term.indices.is_empty())
    }

    /// Whether any force is written in Rust.
    pub fn has_closures(&self, model: &Model) -> bool {
        self.terms.iter().any(|term| matches!(term.cause, Cause::Force(place) if place >= model.forces.len()))
    }

    /// The most bodies that one pair force acts on.
    pub fn most_paired(&self) -> usize {
        self.terms.iter().filter(|term| term.law.members().is_some()).map(Term::count).max().unwrap_or(0)
    }

    /// Whether no acceleration can change between events.
    pub fn is_steady(&self, model: &Model) -> bool {
        model.animations.is_empty() && self.active().all(|term| term.variation == Variation::Nothing)
    }

    /// Fills `out`, which holds zeros, with the free bodies' accelerations. Mutual laws may leave anything in the bodies of
    /// fixed and sleeping bodies.
    ///
    /// Unless `powers` is empty, each account in it gains the rate at which its forces work. That leaves every bit of
    /// `out` as it would be otherwise.
    #[inline]
    pub fn accelerate(&mut self, at: &Moment, drags: Drags, out: &mut Accelerations, powers: &mut [f64]) {
        for term in &mut self.terms {
            if term.indices.is_empty() || (drags == Drags::LeftOut && term.drag.is_some()) {
                continue;
            }
            let apart = term.mutual || term.gate.is_some() || !powers.is_empty();
            let Some(account) = term.account.filter(|_| apart) else {
                term.accelerate(at, out);
                continue;
            };
            add_apart(term, at, &mut self.part, out, powers.get_mut(account.place()));
        }
        if !(powers.is_empty() || (at.model.live_lengths.is_empty() && at.model.joint_sets.is_empty())) {
            powers[Account::Drives.place()] += self.potential_rate(at);
        }
        if !self.driven.is_empty() && !powers.is_empty() {
            powers[Account::Drives.place()] -= power(at, &self.driven, out);
        }
        self.driven.iter().for_each(|indices| out.iter_mut().for_each(|axis| axis[indices.clone()].fill(0.0)));
    }

    /// Sets `spin_up` to each body's angular acceleration, or to nothing if no force has a torque. `powers` are as above.
    #[inline]
    pub fn turn(&mut self, at: &Moment, spin_up: &mut Vec<DVec3>, powers: &mut [f64]) {
        spin_up.clear();
        for term in self.terms.iter_mut().filter(|term| !term.indices.is_empty() && term.law.turns()) {
            spin_up.resize(at.state.bodies.len(), DVec3::ZERO);
            term.turn(at, spin_up, powers);
        }
    }

    /// How fast the potential rises with `t` itself.
    fn potential_rate(&mut self, at: &Moment) -> f64 {
        self.terms.iter_mut().filter(|term| !term.indices.is_empty()).map(|term| term.law.potential_rate(at)).sum()
    }

    /// The potential energy of the forces that have one.
    pub fn potential(&mut self, at: &Moment) -> f64 {
        self.swap_scope();
        let conserved = self.terms.iter_mut().filter(|term| term.account.is_none() && !term.indices.is_empty());
        let sum = conserved.map(|term| term.law.potential(at, &term.indices)).fold(0.0, |sum, energy| sum + energy);
        self.swap_scope();
        sum
    }

    /// The shortest of the steps that `step` gives for each rate that a law knows of beforehand, and its bodies' coarseness.
    /// A decay need only be stable, where a swing must keep its phase, so its step is always the coarse one.
    pub fn shortest_step(&mut self, at: &Moment, step: impl Fn(f64, f64) -> f64) -> f64 {
        let of_term = |term: &mut Term| {
            let rate = term.law.stiffness_rate(at).max(term.law.passing_rate(at, &term.indices));
            step(rate, self.bulk.coarseness_of(&term.indices)).min(step(term.law.decay_rate(at), 1.0))
        };
        self.terms.iter_mut().filter(|term| !term.indices.is_empty()).map(of_term).fold(f64::INFINITY, f64::min)
    }

    /// The fastest rate at which bodies could pass through a force that no formula bounds.
    pub fn passing_rate(&mut self, at: &Moment) -> f64 {
        let active = self.terms.iter_mut().filter(|term| !term.indices.is_empty());
        active.map(|term| term.law.passing_rate(at, &term.indices)).fold(0.0, f64::max)
    }

    /// How long after its start the first law changes its form along a step's paths.
    pub fn first_edge(&mut self, start: &Moment, paths: &dyn Paths) -> Option<f64> {
        let active = self.terms.iter_mut().filter(|term| !term.indices.is_empty());
        active.filter_map(|term| term.law.first_edge(start, &term.indices, paths)).reduce(f64::min)
    }

    /// Hands `take` each drag on each body, with the drag's place among the drags and its slot.
    #[inline]
    pub fn resistances(&mut self, at: &Moment, mut take: impl FnMut([usize; 2], usize, Resistance)) {
        for (place, term) in self.terms.iter_mut().filter(|term| term.drag.is_some()).enumerate() {
            let Some(drag) = term.drag.as_mut().filter(|_| !term.indices.is_empty()) else { continue };
            let gate = term.gate.map(|gate| at.column(gate));
            drag.resistances(at, &term.indices, |index, resistance| {
                if gate.is_none_or(|gate| gate[index] != 0.0) {
                    take([place, term.slot], index, resistance);
                }
            });
        }
    }

    /// The places of the named accounts in which the work of some force is measured.
    pub fn measured(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().filter_map(|term| match term.account {
            Some(Account::Named(place)) => Some(place),
            _ => None,
        })
    }

    /// Each drag's account.
    pub fn drags(&self) -> impl Iterator<Item = Account> {
        self.terms.iter().filter(|term| term.drag.is_some()).filter_map(|term| term.account)
    }

    /// Hands `take` each term's acceleration of each body on which its work is measured.
    pub fn each_part(&mut self, at: &Moment, mut take: impl FnMut(Cause, usize, DVec3)) {
        let len = at.state.bodies.len();
        self.part.resize(3 * len, 0.0);
        for term in self.terms.iter_mut().filter(|term| !term.indices.is_empty()) {
            let mut part = axes(&mut self.part, len);
            term.isolate(at, &mut part);
            for index in term.moved.iter().cloned().flatten() {
                take(term.cause, index, DVec3::new(part[0][index], part[1][index], part[2][index]));
            }
        }
    }

    /// The largest of all the accelerations, a non-finite one first: its cause, its body and its size.
    pub fn strongest(&mut self, at: &Moment) -> Option<(Cause, usize, f64)> {
        let mut found: Option<(Cause, usize, f64)> = None;
        for term in self.terms.iter_mut().filter(|term| !term.indices.is_empty()) {
            term.law.torques(at, &term.indices, &mut |index, torque| {
                if !torque.is_finite() && term.gate.is_none_or(|gate| at.column(gate)[index] != 0.0) {
                    found = found.or(Some((term.cause, index, f64::INFINITY)));
                }
            });
        }
        self.each_part(at, |cause, index, acceleration| {
            let size = if acceleration.is_finite() { acceleration.abs().max_element() } else { f64::INFINITY };
            if found.is_none_or(|(_, _, largest)| size > largest) {
                found = Some((cause, index, size));
            }
        });
        found
    }
}

/// Works a term out by itself, adds it to `out` where it is on, and adds its power to `account`.
#[inline(never)]
fn add_apart(term: &mut Term, at: &Moment, part: &mut Vec<f64>, out: &mut Accelerations, account: Option<&mut f64>) {
    part.resize(3 * out[0].len(), 0.0);
    let mut part = axes(part, out[0].len());
    term.isolate(at, &mut part);
    for (out, part) in out.iter_mut().zip(&part).take(at.dimensions()) {
        for indices in &term.moved {
            out[indices.clone()].iter_mut().zip(&part[indices.clone()]).for_each(|(sum, part)| *sum += part);
        }
    }
    if let Some(account) = account {
        *account += power(at, &term.moved, &part);
    }
}
