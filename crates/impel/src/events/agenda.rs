//! The moments known beforehand, and the record of what has fired.

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::sync::Arc;

use crate::drive::key_times;
use crate::model::{Input, Members, Model, Rule, Trigger};
use crate::period::Period;
use crate::state::{Column, State};

/// How many firings of named rules are listed.
pub const LISTED: usize = 10_000;

/// One firing of a named rule.
#[derive(Clone, Copy, Debug)]
pub struct Firing {
    pub t: f64,
    pub rule: usize,
    pub body: Option<Members>,
}

#[derive(Clone, Debug, Default)]
pub struct Agenda {
    /// The earliest on top.
    timers: BinaryHeap<Reverse<Timer>>,
    /// Likewise those of the rules that only spawn, again and again.
    emitters: BinaryHeap<Reverse<Timer>>,
    keys: Arc<[f64]>,
    /// The earliest of the timers and of the keys still to come, without the emitters.
    next: f64,
    /// How often each rule has been triggered, which numbers its random draws.
    pub triggered: Vec<u64>,
    /// The `i` of each group's next member.
    pub next_index: Vec<u32>,
    pub log: Arc<Vec<Firing>>,
    /// How many bodies have been born, moved or resized since the last look at how crowded they are.
    pub placed: usize,
    /// How many bodies are away in cohorts.
    pub away: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Timer {
    /// The bits of its next time, which sort as times do.
    next: u64,
    rule: usize,
    rung: u64,
}

impl Timer {
    /// A rule's timer after it has rung so often, if it is to ring again.
    fn of(model: &Model, rule: usize, rung: u64) -> Option<Reverse<Self>> {
        let next = match model.rules[rule].trigger {
            Trigger::At(time) | Trigger::Every(time) if rung == 0 => time,
            Trigger::Every(period) => Period::new(period).times(rung + 1),
            _ => return None,
        };
        Some(Reverse(Self { next: next.abs().to_bits(), rule, rung }))
    }

    fn next(&self) -> f64 {
        f64::from_bits(self.next)
    }
}

/// The groups whose size is read by anything but an emitter, and which has to hear of each birth at once. None stands for a
/// body's own group, whichever that is.
fn counted_groups(model: &Model) -> BTreeSet<Option<u32>> {
    let of_emitters = model.rules.iter().filter(|rule| rule.is_emitter()).flat_map(Rule::formulas);
    let mut readers = BTreeMap::new();
    for (formula, weight) in model.moving_formulas().zip(std::iter::repeat(1)).chain(of_emitters.map(|of| (of, -1))) {
        for &input in formula.inputs() {
            match input {
                Input::SizeOf(group) => *readers.entry(Some(group)).or_insert(0) += weight,
                Input::GroupSize => *readers.entry(None).or_insert(0) += weight,
                _ => {}
            }
        }
    }
    readers.into_iter().filter(|&(_, count)| count > 0).map(|(group, _)| group).collect()
}

/// Rings the first of some timers, and returns its time and its rule.
fn emit(timers: &mut BinaryHeap<Reverse<Timer>>, model: &Model) -> Option<(f64, usize)> {
    let Reverse(timer) = timers.pop()?;
    timers.extend(Timer::of(model, timer.rule, timer.rung + 1));
    Some((timer.next(), timer.rule))
}

impl Agenda {
    pub fn new(model: &Model, start: &State) -> Self {
        let timers = (0..model.rules.len()).filter_map(|rule| Timer::of(model, rule, 0));
        let counted = counted_groups(model);
        let is_emitter = |rule: &Rule| rule.is_emitter() && !counted.contains(&None) && !counted.contains(&rule.spawn);
        let (emitters, timers) = timers.partition(|timer| is_emitter(&model.rules[timer.0.rule]));
        let indices = start.bodies.column(Column::INDEX);
        let after_last =
            |rows: &std::ops::Range<usize>| rows.clone().next_back().map_or(0, |index| indices[index] as u32 + 1);
        let spawns = model.groups.iter().any(|group| group.spawned);
        Self {
            timers,
            emitters,
            keys: key_times(model).into(),
            next: f64::NEG_INFINITY,
            triggered: vec![0; model.rules.len()],
            next_index: start.bodies.roster.ranges.iter().filter(|_| spawns).map(after_last).collect(),
            ..Self::default()
        }
    }

    /// For a part of the bodies that no timed rule concerns.
    pub fn without_timers(&self) -> Self {
        Self { keys: Arc::clone(&self.keys), next: f64::NEG_INFINITY, ..Self::default() }
    }

    /// One that has only what numbers the random draws and the births.
    pub fn counts(&self) -> Self {
        Self {
            triggered: self.triggered.clone(),
            next_index: self.next_index.clone(),
            away: self.away,
            ..Self::default()
        }
    }

    /// Exchanges the counts and the log of what has fired.
    pub fn swap_records(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.triggered, &mut other.triggered);
        std::mem::swap(&mut self.log, &mut other.log);
    }

    /// About how much memory a clone takes.
    pub fn bytes(&self) -> usize {
        (self.timers.len() + self.emitters.len()) * size_of::<Timer>() + size_of_val(self.triggered.as_slice())
    }

    /// When a step must next end.
    pub fn next(&self) -> f64 {
        self.emitters.peek().map_or(self.next, |timer| self.next.min(timer.0.next()))
    }

    /// The same, if emitters act within steps.
    pub fn next_but_for_emitters(&self) -> f64 {
        self.next
    }

    pub fn has_emitters(&self) -> bool {
        !self.emitters.is_empty()
    }

    /// The first of the emitters' firings before some time, each with its rule.
    pub fn emissions(&self, model: &Model, before: f64, most: usize) -> Vec<(f64, usize)> {
        let mut emitters = self.emitters.clone();
        std::iter::from_fn(|| emit(&mut emitters, model)).take_while(|&(t, _)| t < before).take(most).collect()
    }

    /// Passes over so many of those.
    pub fn skip_emissions(&mut self, model: &Model, count: usize) {
        (0..count).for_each(|_| _ = emit(&mut self.emitters, model));
    }

    /// Moves on to `t`, and hands `take` the rules that are due. Returns whether anything was.
    pub fn ring(&mut self, model: &Model, t: f64, mut take: impl FnMut(usize)) -> bool {
        if t < self.next() {
            return false;
        }
        for timers in [&mut self.timers, &mut self.emitters] {
            let mut again = Vec::new();
            while let Some(timer) = timers.peek_mut().filter(|timer| timer.0.next() <= t) {
                let Reverse(Timer { rule, rung, .. }) = PeekMut::pop(timer);
                take(rule);
                again.extend(Timer::of(model, rule, rung + 1));
            }
            timers.extend(again);
        }
        let key = self.keys.get(self.keys.partition_point(|&key| key <= t)).copied().unwrap_or(f64::INFINITY);
        self.next = self.timers.peek().map_or(key, |timer| key.min(timer.0.next()));
        true
    }

    pub fn record(&mut self, firing: Firing) {
        if self.log.len() < LISTED {
            Arc::make_mut(&mut self.log).push(firing);
        }
    }
}
