//! A large scene's contacts through one step.

use std::sync::Arc;

use super::cast::Cast;
use super::columns::{Before, Changes};
use super::contacts::{Contacts, carry};
use super::grip::{Law, PARTED};
use super::lanes::vectorized;
use super::layout::Layout;
use super::pace::Pace;
use super::solve::{self, Bench, Pass};
use super::tree::{Tally, both};
use super::{Beat, Other, Spares};
use crate::model::Model;
use crate::solver::Meeting;
use crate::state::{Bodies, Column, State};

/// See [`Law`]. A pile sinks in proportion to SOFTNESS / RECOVERY, and below about 0.3 it no longer stops ringing.
const RECOVERY: f32 = 0.1;
const SOFTNESS: f32 = 0.036;

/// A bounce is negligible if it rises by less than this share of the pair's size.
const CALM: f32 = 0.002;

/// How often a solve is repeated on a new layout because it threw a body out of its skin.
const RETRIES: usize = 3;

/// Rounds of parting times the number of bodies: before a run's first step, and between two steps.
const PARTING_BUDGET: [usize; 2] = [2_000_000, 10_000];
const MOST_ROUNDS: usize = 1000;

/// Between two steps, parting goes on while each round leaves less than this share of the worst overlap.
const PROGRESS: f32 = 0.99;

/// What the contacts carry from step to step.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub contacts: Option<Arc<Contacts>>,
    /// The layout will not last another step.
    worn: bool,
    /// Some bodies may overlap by no fault of the solver's.
    parting: bool,
    /// Bodies have been parted since the last step.
    parted: bool,
    /// The contacts that began have not been reported.
    news: bool,
}

/// A step between its two solves.
#[derive(Debug)]
struct Underway {
    old: Arc<Contacts>,
    new: Contacts,
    law: Law,
    tally: Tally,
}

/// Working memory.
#[derive(Debug, Default)]
pub struct Pile {
    bench: Bench,
    spares: Spares<Contacts>,
    underway: Option<Underway>,
    pub bouncy: Vec<(u32, Other)>,
}

/// What a layout is made from.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub model: &'a Model,
    pub cast: &'a Arc<Cast>,
    pub pace: Pace,
}

impl Memory {
    /// Reports the contacts that began since it was last asked.
    pub fn report(&mut self, bodies: &Bodies, meetings: &mut Vec<Meeting>) {
        let news = std::mem::take(&mut self.news);
        let Some(contacts) = self.contacts.as_ref().filter(|contacts| news && contacts.layout.cast.watched) else {
            return;
        };
        let lives = |row: u32| bodies.row(contacts.id(row)).is_some();
        let began = contacts.held.iter().flat_map(|held| &held.began);
        let began = began.filter(|(row, other)| lives(*row) && other.row().is_none_or(lives));
        meetings.extend(began.map(|&(row, other)| Meeting { body: contacts.id(row), with: contacts.party(other) }));
    }

    /// Whether the layout is of these bodies.
    fn current(&self, cast: &Arc<Cast>) -> Option<Arc<Contacts>> {
        self.contacts.clone().filter(|contacts| Arc::ptr_eq(&contacts.layout.cast, cast))
    }
}

impl Pile {
    /// Lays the bodies out afresh, given how far each goes in a step, and carries the old contacts over.
    fn lay_out<const D: usize>(
        &mut self,
        stage: Stage,
        state: &State,
        old: Option<&Contacts>,
        travel: &(dyn Fn(usize) -> f64 + Sync),
    ) -> Arc<Contacts> {
        let unit = stage.pace.unit(stage.cast);
        let (layout, _) =
            both(|| Layout::new(stage.model, state, stage.cast.clone(), unit, travel), || old.map(Contacts::index));
        let (strength, rescale) = old.map_or((0.0, 1.0), |old| (old.strength, (old.layout.unit / unit) as f32));
        let mut new = Contacts::recycled(Arc::new(layout), strength, self.spares.take());
        let mut span = self.bench.span::<D>(&mut new, &[]);
        span.seams_last(&|part| vectorized!(simd => carry::<_, D>(simd, part, old, &state.bodies, rescale)));
        self.spares.share(new)
    }

    /// Moves bodies that were born overlapping apart. Returns whether any moved.
    pub fn part<const D: usize>(&mut self, stage: Stage, state: &mut State, meetings: &mut Vec<Meeting>) -> bool {
        let mut memory = state.solver.crowd.pile.clone();
        let mut old = memory.current(stage.cast).unwrap_or_else(|| {
            let step = if stage.pace.usual > 0.0 { stage.pace.usual } else { stage.pace.step() };
            let travel = |row| Some(speed(&state.bodies, row) * step).filter(|x| x.is_finite()).unwrap_or(0.0);
            (memory.parting, memory.worn, memory.news) = (true, false, true);
            self.lay_out::<D>(stage, state, memory.contacts.as_deref(), &travel)
        });
        memory.contacts = Some(old.clone());
        memory.report(&state.bodies, meetings);
        memory.parted |= memory.parting;
        let (started, mut moved, mut worst) = (stage.pace.usual > 0.0, false, [f32::MAX, f32::INFINITY]);
        for _ in 0..(PARTING_BUDGET[usize::from(started)] / state.bodies.len()).clamp(1, MOST_ROUNDS) {
            // Bodies that have no room must not cost the whole budget at every step.
            if !memory.parting || (started && worst[0] > PROGRESS * worst[1]) {
                break;
            }
            let law = Law { step: 1.0, recovery: 1.0, excuse: true, parting: true, ..Law::default() };
            let unit = old.layout.unit;
            let Underway { old: laid, new, tally, .. } = self.solve::<D>(stage, old, [state, state], law, None);
            if tally.excused > PARTED {
                self.displace::<D>(&new.layout, state, unit);
                moved = true;
            }
            (old, memory.parting, worst) = (laid, tally.excused > PARTED, [tally.excused, worst[0]]);
            self.spares.share(new);
        }
        memory.contacts = Some(old);
        state.solver.crowd.pile = memory;
        moved
    }

    fn displace<const D: usize>(&self, layout: &Layout, state: &mut State, unit: f64) {
        let (changes, bodies) = (Changes { twists: &self.bench.given, slot_of: &layout.slot_of }, &mut state.bodies);
        for row in 0..bodies.len() {
            let (change, position) = (changes.of::<D>(row), bodies.vector(Column::POSITION, row));
            let shift = change.velocity.as_dvec3() * unit;
            bodies.set_vector(Column::POSITION, row, position + shift);
            let weight = bodies.vector(Column::ACCELERATION, row) * bodies.column(Column::MASS)[row];
            state.work.contacts -= weight.dot(shift);
            let turn = change.spin.as_dvec3();
            if turn != glam::DVec3::ZERO && D == 2 {
                bodies.column_mut(Column::ANGLE)[row] += turn.z;
            } else if turn != glam::DVec3::ZERO {
                let turned = (glam::DQuat::from_scaled_axis(turn) * bodies.orientation(3, row)).normalize();
                for (column, value) in Column::ORIENTATION.into_iter().zip(turned.to_array()) {
                    bodies.set(column, row, value);
                }
            }
        }
    }

    /// A first solve, or without a beat a round of parting, on a layout that holds all that it moves.
    fn solve<const D: usize>(
        &mut self,
        stage: Stage,
        mut old: Arc<Contacts>,
        [from, to]: [&State; 2],
        mut law: Law,
        beat: Option<Beat>,
    ) -> Underway {
        let mut retries = 0..RETRIES;
        loop {
            let layout = &*old.layout;
            let unit_speed = layout.unit / beat.map_or(1.0, |beat| beat.usual);
            let strength = beat.map_or(f64::INFINITY, |beat| unit_speed / beat.kick);
            let (model, drift) = (stage.model, beat.map(|beat| beat.length));
            let pass = Pass { model, layout, state: from, moving: &to.bodies, law, speed: unit_speed, drift };
            let mut new = Contacts::recycled(old.layout.clone(), strength, self.spares.take());
            let tally = self.bench.hold::<D>(&pass, &old, &mut new, (old.strength / strength) as f32);
            if tally.strayed[0].max(tally.strayed[1]) <= 1.0 || retries.next().is_none() {
                return Underway { old, new, law, tally };
            }
            law.excuse |= tally.strayed[0] > 1.0;
            self.spares.share(new);
            let given = self.bench.given.clone();
            let changes = Changes { twists: &given, slot_of: &layout.slot_of };
            let travel = |row: usize| {
                let change = f64::from(changes.of::<D>(row).velocity.length()) * layout.unit;
                change + beat.map_or(0.0, |beat| speed(&to.bodies, row) * beat.usual)
            };
            old = self.lay_out::<D>(stage, from, Some(&old), &travel);
        }
    }

    /// The first solve.
    pub fn hold<const D: usize>(&mut self, stage: Stage, from: &State, to: &mut State, beat: Beat) {
        let memory = &from.solver.crowd.pile;
        let current = memory.current(stage.cast);
        let excuse = memory.parting || memory.parted || current.is_none();
        let (old, jumped) = match current {
            Some(contacts) if !memory.worn => (contacts, false),
            current => {
                let travel = |row| speed(&to.bodies, row) * beat.usual;
                let jumped = current.is_some_and(|contacts| solve::is_left::<D>(stage.model, &contacts.layout, from));
                (self.lay_out::<D>(stage, from, memory.contacts.as_deref(), &travel), jumped)
            }
        };
        let law = Law {
            step: beat.share(),
            recovery: RECOVERY / beat.cut,
            softness: SOFTNESS / beat.cut,
            acceleration: (stage.pace.acceleration * beat.usual * beat.usual / old.layout.unit) as f32,
            calm: CALM,
            excuse: excuse || jumped,
            parting: false,
        };
        let underway = self.solve::<D>(stage, old, [from, to], law, Some(beat));
        for pairs in self.bench.bouncy() {
            self.bouncy.extend_from_slice(pairs);
        }
        if underway.tally.live {
            // One kick's impulse is booked once, when it is whole.
            let drives = if beat.second_kick { underway.tally.drive_work } else { 0.0 };
            let tally = Tally { drive_work: drives, ..underway.tally };
            self.apply::<D>(&underway.new.layout, to, tally, beat, Before { bodies: Some(&from.bodies), kicked: 0.0 });
        }
        self.underway = Some(underway);
    }

    /// Forgets a step that was not finished.
    pub fn abandon(&mut self) {
        self.bouncy.clear();
        if let Some(underway) = self.underway.take() {
            self.spares.share(underway.new);
        }
    }

    /// The second solve. Returns what the first one found.
    ///
    /// `kicked` has the velocities just after the second kick, if anything has changed them since.
    pub fn settle<const D: usize>(
        &mut self,
        model: &Model,
        kicked: Option<&Bodies>,
        to: &mut State,
        beat: Beat,
    ) -> Tally {
        let Some(Underway { old, mut new, law, tally }) = self.underway.take() else { return Tally::default() };
        if tally.live {
            let (layout, speed) = (&*old.layout, old.layout.unit / beat.usual);
            let pass = Pass { model, layout, state: to, moving: &to.bodies, law, speed, drift: None };
            let settled = self.bench.settle::<D>(&pass, &old, &mut new, beat);
            self.apply::<D>(layout, to, settled, beat, Before { bodies: kicked, kicked: beat.length - beat.kick });
        }
        if beat.short {
            new.strength = old.strength;
        }
        let (worn, parting) = (tally.strayed[2] > 1.0, tally.excused > PARTED);
        to.solver.crowd.pile =
            Memory { contacts: Some(self.spares.share(new)), worn, parting, parted: false, news: true };
        tally
    }

    /// Gives the bodies what a solve found, and books its work.
    fn apply<const D: usize>(&self, layout: &Layout, to: &mut State, tally: Tally, beat: Beat, before: Before) {
        let (changes, speed) =
            (Changes { twists: &self.bench.given, slot_of: &layout.slot_of }, layout.unit / beat.usual);
        let work = changes.accelerate::<D>(&mut to.bodies, layout.cast.turns, [speed, 1.0 / beat.usual], before);
        to.work.contacts += work + (tally.spin_work - tally.drive_work) * speed * speed;
        to.work.drives += tally.drive_work * speed * speed;
    }
}

fn speed(bodies: &Bodies, row: usize) -> f64 {
    bodies.vector(Column::VELOCITY, row).length()
}
