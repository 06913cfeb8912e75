//! Sets aside the bounds of a formula that allow no step at all, since they then tell nothing.

use std::collections::BTreeMap;

/// How many steps in a row may stall, and for how many a formula is then first set aside. That doubles each time.
const MOST_STALLS: u32 = 64;
const FIRST_ABSENCE: u64 = 4096;

#[derive(Clone, Debug, Default)]
pub struct Stalls {
    steps: u64,
    in_a_row: u32,
    /// By the number that a [`Reach`](super::reach::Reach) gives a formula: until which step it is set aside, and how often
    /// it has been.
    aside: BTreeMap<usize, (u64, u32)>,
}

impl Stalls {
    /// The formulas whose bounds do not limit the step at present.
    pub fn set_aside(&self) -> impl Iterator<Item = usize> {
        self.aside.iter().filter(|(_, (until, _))| self.steps < *until).map(|(&formula, _)| formula)
    }

    /// Notes the formula whose bounds allowed no step, if any. Returns whether it is now set aside.
    pub fn note(&mut self, stalled: Option<usize>) -> bool {
        self.steps += 1;
        self.in_a_row = stalled.map_or(0, |_| self.in_a_row + 1);
        let Some(formula) = stalled.filter(|_| self.in_a_row > MOST_STALLS) else { return false };
        let (until, times) = self.aside.entry(formula).or_default();
        (*until, *times, self.in_a_row) = (self.steps + (FIRST_ABSENCE << (*times).min(32)), *times + 1, 0);
        true
    }
}
