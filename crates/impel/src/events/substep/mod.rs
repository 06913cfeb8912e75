//! Events of many bodies, each at its own moment, without ending the step for the rest.
//!
//! The common step is taken with every `where` as it was at the start. The few bodies for which something may turn in it are
//! then followed one by one, along that step's path. Where an event changes a body's motion or its forces, it goes on in
//! Verlet substeps of its own, with what contacts, links and mutual forces gave it taken as steady. The other bodies hear of
//! it at the step's end.

mod body;
mod follow;
mod record;
mod screen;

use std::collections::BTreeSet;

use self::body::{Body, Scratch};
use self::follow::Follower;
use self::record::Newborn;
pub use self::record::Record;
pub use self::screen::Screen;
use super::cliff::Drift;
use super::rules::{Effect, admit, touched};
use super::{Agenda, Cliffs, Firing, Rules, Search, Watches};
use crate::batch::named_by;
use crate::error::RunError;
use crate::forces::Forces;
use crate::integrate::Dynamics;
use crate::integrate::hermite::{Chord, Knot};
use crate::model::{Input, Model};
use crate::solver::TimedContactEvent;
use crate::state::{Birth, Column, Spare};

/// A step is too long if its record would list more than this many things for each body, and `SPARE_LISTED` besides.
const MOST_LISTED: usize = 16;
const SPARE_LISTED: usize = 1 << 16;
/// Or if bodies born in it give birth so many times over.
const MOST_GENERATIONS: usize = 64;
/// Or if timers give birth to more than this.
pub const MOST_EMISSIONS: usize = 4096;

/// Working memory.
pub struct Substepper {
    /// Every condition and cliff that can be followed for one body alone.
    watches: Watches,
    search: Search,
    /// The columns on which some force depends.
    felt: BTreeSet<Column>,
    /// Three for each body.
    zeros: Vec<f64>,
}

/// A common step, and what the substeps act through.
pub struct Step<'a> {
    pub model: &'a Model,
    pub chord: Chord<'a>,
    pub dynamics: &'a mut Dynamics,
    pub cliffs: &'a Cliffs,
    pub rules: &'a Rules,
    pub agenda: &'a Agenda,
    /// The highest speed so far.
    pub speed: f64,
}

/// A `touches` rule that is triggered within the step.
#[derive(Clone, Copy)]
struct TouchEvent {
    index: usize,
    after: f64,
    rule: usize,
}

/// A rule's firing whose newborn is still to be made.
struct Spawning {
    after: f64,
    rule: usize,
    effect: Effect,
}

/// The work on one step.
struct Pass<'a> {
    own: &'a mut Substepper,
    scratch: Scratch<'a>,
    dynamics: &'a mut Dynamics,
    cliffs: &'a Cliffs,
    /// Made when a cliff first needs it.
    drift: Option<Drift>,
    rules: &'a Rules,
    /// It has the run's counts, and nothing else.
    agenda: Agenda,
    speed: f64,
    record: Record,
    spawnings: Vec<Spawning>,
    /// The most things that the record may list.
    room: usize,
}

impl Substepper {
    /// `spare` is what the run's own conditions took their columns from.
    pub fn new(model: &Model, forces: &Forces, spare: Spare) -> Self {
        let formulas = model.forces.iter().flat_map(|force| force.formulas());
        let column = |input: &Input| match *input {
            Input::Own(column) | Input::Other(column) | Input::Named { column, .. } => Some(column),
            _ => None,
        };
        let mut felt: BTreeSet<_> = formulas.flat_map(|formula| formula.inputs()).filter_map(column).collect();
        felt.extend((0..Column::INDEX.0).map(Column).chain(forces.terms.iter().filter_map(|term| term.gate)));
        if forces.has_closures(model) {
            felt.extend((0..model.names.vars.len()).map(Column::var));
        }
        Self {
            watches: Watches::for_one_body(model, forces, spare),
            search: Search::default(),
            felt,
            zeros: Vec::new(),
        }
    }

    /// Follows these bodies through a step, and the bodies that these contacts set off, and those to which emitters give
    /// birth at these times. None if so much happens that the step has to be shorter.
    pub fn follow(
        &mut self,
        step: Step,
        mut indices: Vec<usize>,
        contacts: &[TimedContactEvent],
        emissions: &[(f64, usize)],
    ) -> Option<Record> {
        let Step { model, chord, dynamics, cliffs, rules, agenda, speed } = step;
        let Chord { from, to, length, .. } = chord;
        let mut touches = Vec::new();
        let timed = contacts.iter().map(|timed| (timed.event, timed.after.clamp(0.0, length)));
        touched(model, from, timed, |rule, index, after| touches.push(TouchEvent { index, after, rule }));
        touches.sort_by(|a, b| a.index.cmp(&b.index).then(a.after.total_cmp(&b.after)));
        indices.extend(touches.iter().map(|touch| touch.index));
        indices.sort_unstable();
        indices.dedup();

        let changes = |column: &Column| !std::ptr::eq(from.bodies.column(*column), to.bodies.column(*column));
        let turns = [Column::ANGLE].into_iter().chain(Column::ORIENTATION).chain(Column::SPIN).filter(changes);
        let drifting = turns.chain(model.rate_columns.iter().copied()).collect();
        self.search.speed = speed;
        let mut pass = Pass {
            own: self,
            scratch: Scratch { model, chord, state: from.clone(), drifting },
            dynamics,
            cliffs,
            drift: None,
            rules,
            agenda: agenda.counts(),
            speed,
            record: Record { start: from.t, ..Record::default() },
            spawnings: Vec::new(),
            room: MOST_LISTED * from.bodies.len() + SPARE_LISTED,
        };
        let is_done = emissions.len() <= MOST_EMISSIONS && pass.follow_all(&indices, &touches, emissions);
        pass.dynamics.forces.follow(from);
        let Pass { mut record, agenda: counts, .. } = pass;
        record.firings.sort_by(|a, b| a.0.total_cmp(&b.0));
        record.triggered = counts.triggered.iter().zip(&agenda.triggered).map(|(now, was)| now - was).collect();
        record.placed = counts.placed;
        is_done.then_some(record)
    }
}

impl Pass<'_> {
    /// Follows the bodies, then those that they give birth to, and so on. Returns whether there was room for all.
    fn follow_all(&mut self, indices: &[usize], mut touches: &[TouchEvent], emissions: &[(f64, usize)]) -> bool {
        let (mut body, chord) = (Body::default(), self.scratch.chord);
        self.own.zeros.resize(3 * chord.from.bodies.len(), 0.0);
        for &index in indices {
            let own = touches.split_off(..touches.partition_point(|touch| touch.index <= index)).unwrap_or_default();
            (body.index, body.origin) = (index, Some(index));
            Follower::new(self, &mut body, chord.kinks_of(index), own).run(Knot::of(&chord.from.bodies, index, 0.0));
            if self.is_full() {
                return false;
            }
        }
        emissions.iter().for_each(|&(t, rule)| self.emit(t, rule));
        let mut followed = 0;
        for _ in 0..MOST_GENERATIONS {
            if (self.spawnings.is_empty() && followed == self.record.births.len()) || self.is_full() {
                break;
            }
            self.give_birth();
            for born in std::mem::replace(&mut followed, self.record.births.len())..followed {
                let Newborn { id, after, .. } = self.record.births[born];
                let Some(index) = self.scratch.state.bodies.index_of(id).filter(|_| !self.is_full()) else { continue };
                let start = Knot::of(&self.scratch.state.bodies, index, after);
                (body.index, body.origin) = (index, None);
                Follower::new(self, &mut body, &[], &[]).run(start);
            }
        }
        self.spawnings.is_empty() && !self.is_full()
    }

    fn is_full(&self) -> bool {
        self.record.len() + self.spawnings.len() > self.room
    }

    /// How far into the step anything matters.
    fn end(&self) -> f64 {
        self.record.cut.unwrap_or(self.scratch.chord.length)
    }

    /// Ends the step at this time, at the latest.
    fn cut(&mut self, after: f64) {
        if after < self.end() {
            self.record.cut = Some(after);
        }
    }

    fn fail(&mut self, after: f64, failure: RunError) {
        if self.record.failure.as_ref().is_none_or(|(earlier, _)| after < *earlier) {
            self.record.failure = Some((after, failure));
        }
        self.cut(after);
    }

    /// Fires an emitter. Its newborn joins the working state at once, since the next firing may count it.
    fn emit(&mut self, t: f64, place: usize) {
        let (model, after) = (self.scratch.model, t - self.record.start);
        if after > self.end() {
            return;
        }
        self.record.emissions.push(after);
        self.scratch.place_named(self.rules.names(place), after, None);
        self.scratch.state.t = t;
        let Some(effect) = self.rules.work_out(model, &self.scratch.state, &mut self.agenda, place, None) else {
            return;
        };
        if model.rules[place].named {
            self.record.firings.push((after, Firing { t, rule: place, body: None }));
        }
        self.record.note_population(after);
        self.add_or_fail(&[Spawning { after, rule: place, effect }]);
    }

    /// Adds the bodies that are due to the working state and to the record, each group's in order of time.
    fn give_birth(&mut self) {
        let (model, end, mut spawnings) = (self.scratch.model, self.end(), std::mem::take(&mut self.spawnings));
        let group_of = |spawning: &Spawning| model.rules[spawning.rule].spawn.unwrap_or_default();
        spawnings.retain(|spawning| spawning.after <= end);
        spawnings.sort_by(|a, b| group_of(a).cmp(&group_of(b)).then(a.after.total_cmp(&b.after)));
        for alike in spawnings.chunk_by(|a, b| group_of(a) == group_of(b)) {
            self.add_or_fail(alike);
        }
        self.dynamics.forces.follow(&self.scratch.state);
        self.own.zeros.resize(3 * self.scratch.state.bodies.len(), 0.0);
        self.drift = None;
    }

    /// Gives birth to members of one group.
    fn add_or_fail(&mut self, spawnings: &[Spawning]) {
        let mut culprit = &spawnings[0];
        if let Err(problem) = self.add_members(spawnings, &mut culprit) {
            let (t, rule) = (self.record.start + culprit.after, self.scratch.model.rules[culprit.rule].name.clone());
            self.fail(culprit.after, RunError::Rule { t, rule, problem });
        }
    }

    /// It leaves the spawning that it has come to in `present`.
    fn add_members<'b>(&mut self, spawnings: &'b [Spawning], present: &mut &'b Spawning) -> Result<(), String> {
        let (model, scratch) = (self.scratch.model, &mut self.scratch);
        let group = model.rules[present.rule].spawn.unwrap_or_default();
        let names = named_by(model.groups[group as usize].stages.iter().map(|&stage| &model.stages[stage].formula));
        let mut births = Vec::new();
        for (index, spawning) in
            (admit(model, &scratch.state, &mut self.agenda, group, spawnings.len())?..).zip(spawnings)
        {
            *present = spawning;
            scratch.place_named(&names, spawning.after, None);
            births.push(
                model.newborn(&scratch.state, group, index).map(|(values, mobility)| Birth { values, mobility })?,
            );
        }
        for ((body, mut birth), spawning) in (scratch.state.add_bodies(group, &births)..).zip(births).zip(spawnings) {
            *present = spawning;
            let (Spawning { after, effect, .. }, rule) = (spawning, &model.rules[spawning.rule]);
            effect.set(model, &mut scratch.state, &mut self.agenda, rule, body)?;
            if rule.is_emitter() {
                effect.push(model, &mut scratch.state, body)?;
            }
            scratch.read_body(body, &mut birth.values);
            self.record.births.push(Newborn { after: *after, group, id: scratch.state.bodies.roster.ids[body], birth });
        }
        Ok(())
    }
}
