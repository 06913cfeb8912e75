//! The moments known beforehand, and the record of what has fired.

use std::sync::Arc;

use crate::drive::key_times;
use crate::model::{Members, Model, Trigger};
use crate::period::Period;
use crate::state::{Column, State};

/// How many firings of named rules are listed.
const LISTED: usize = 10_000;

/// One firing of a named rule.
#[derive(Clone, Copy, Debug)]
pub struct Firing {
    pub t: f64,
    pub rule: usize,
    pub body: Option<Members>,
}

#[derive(Clone, Debug, Default)]
pub struct Agenda {
    timers: Vec<Timer>,
    keys: Arc<[f64]>,
    /// The earliest of the timers and of the keys still to come.
    next: f64,
    /// How often each rule has been triggered, which numbers its random draws.
    pub triggered: Vec<u64>,
    /// The `i` of each group's next member.
    pub next_index: Vec<u32>,
    pub log: Arc<Vec<Firing>>,
}

#[derive(Clone, Debug)]
struct Timer {
    rule: usize,
    period: Option<Period>,
    rung: u64,
    next: f64,
}

impl Agenda {
    pub fn new(model: &Model, start: &State) -> Self {
        let timers = model.rules.iter().enumerate().filter_map(|(rule, known)| match known.trigger {
            Trigger::At(next) => Some(Timer { rule, period: None, rung: 0, next }),
            Trigger::Every(next) => Some(Timer { rule, period: Some(Period::new(next)), rung: 0, next }),
            _ => None,
        });
        let indices = start.bodies.column(Column::INDEX);
        let after_last =
            |rows: &std::ops::Range<usize>| rows.clone().next_back().map_or(0, |row| indices[row] as u32 + 1);
        let spawns = model.groups.iter().any(|group| group.spawned);
        Self {
            timers: timers.collect(),
            keys: key_times(model).into(),
            next: f64::NEG_INFINITY,
            triggered: vec![0; model.rules.len()],
            next_index: start.bodies.roster.ranges.iter().filter(|_| spawns).map(after_last).collect(),
            log: Arc::default(),
        }
    }

    /// When a step must next end.
    pub fn next(&self) -> f64 {
        self.next
    }

    /// Moves on to `t`, and hands `take` the rules that are due. Returns whether anything was.
    pub fn ring(&mut self, t: f64, mut take: impl FnMut(usize)) -> bool {
        if t < self.next {
            return false;
        }
        self.next = self.keys.get(self.keys.partition_point(|&key| key <= t)).copied().unwrap_or(f64::INFINITY);
        for timer in &mut self.timers {
            if timer.next <= t {
                take(timer.rule);
                timer.rung += 1;
                timer.next = timer.period.map_or(f64::INFINITY, |period| period.times(timer.rung + 1));
            }
            self.next = self.next.min(timer.next);
        }
        true
    }

    pub fn record(&mut self, firing: Firing) {
        if self.log.len() < LISTED {
            Arc::make_mut(&mut self.log).push(firing);
        }
    }
}
