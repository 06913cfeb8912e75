//! Finds the first moment in a step at which a watched condition turns, however briefly it then holds.
//!
//! A span is halved until the sides' bounds show that none can reach zero unseen. Every side is then sampled at five even
//! times. Their differences bound how far it can stray between them. Where that leaves room for a root that no change of sign
//! shows, the span is halved again. A change of sign is then narrowed down to the rounding of the clock.

use std::ops::Range;

use super::{Precision, Watches};
use crate::span::Track;

/// How often a span is halved although that makes a side no smoother, as at a jump or in noise.
const MOST_STUBBORN: u32 = 16;
/// The same once a search has taken more than a few samples. A jump leaves one half in doubt, and is cheap to follow;
/// noise leaves both.
const MOST_STUBBORN_IN_NOISE: u32 = 4;
const FEW_SAMPLES: usize = 128;
/// The most times that the sides are sampled in one step.
const MOST_SAMPLES: usize = 4096;
/// A step that took more halvings than this should not grow.
const BUSY: usize = 4;
/// After this many spans that no halving resolves, as where a side rests on a kink, the search goes by its samples alone.
const MOST_UNRESOLVED: u32 = 4;
/// A side sits on its edge while it stays below this share of the size of what it reads. Its sign is then round-off.
const SITTING: f64 = 1e-13;

/// Working memory.
#[derive(Default)]
pub struct Search {
    /// The sides at several times, each a slot of the same width.
    values: Vec<f64>,
    halvings: usize,
    /// The sides that sit on their edge throughout the step, and are left out.
    sitting: Vec<usize>,
    roundings: Vec<f64>,
    /// The highest speed so far, whose round-off a velocity may have.
    pub speed: f64,
}

/// A time, and where the sides at that time begin among the values.
#[derive(Clone, Copy)]
struct Sample {
    after: f64,
    slot: usize,
}

/// What the halvings that led to a span have shown.
#[derive(Clone, Copy, Default)]
struct Descent {
    /// The doubt in the span that it is half of, and the largest in any before.
    doubt: f64,
    peak: f64,
    /// How many of them did not lessen it, since it last grew as it does toward a spike.
    stubborn: u32,
    /// Whether the sides' bounds have shown that samples miss nothing.
    is_resolved: bool,
}

impl Descent {
    fn on(self, doubt: f64) -> Self {
        let stubborn = if doubt > 2.0 * self.peak { 0 } else { self.stubborn + u32::from(doubt > 0.7 * self.doubt) };
        Self { doubt, peak: self.peak.max(doubt), stubborn, ..self }
    }
}

struct Hunt<'a> {
    search: &'a mut Search,
    track: &'a mut dyn Track,
    watches: &'a mut Watches,
    precision: Precision,
    /// The rounding of the clock.
    resolution: f64,
    width: usize,
    /// How many sides, from the first, matter only if a condition turns with them.
    conditional: usize,
    samples: usize,
    unresolved: u32,
}

impl Search {
    /// When something first turns in a step of this length. A search that runs out of samples gives how far it has come.
    pub fn first_turn(
        &mut self,
        watches: &mut Watches,
        precision: Precision,
        track: &mut dyn Track,
        length: f64,
    ) -> Option<f64> {
        self.values.clear();
        self.sitting.clear();
        self.halvings = 0;
        let start = track.start();
        let resolution = 2.0 * f64::EPSILON * (start.t.abs() + length);
        watches.begin(&start, precision);
        let mut hunt = Hunt {
            search: self,
            track,
            watches,
            precision,
            resolution,
            width: 0,
            conditional: 0,
            samples: 0,
            unresolved: 0,
        };
        let span = [0.0, 0.5 * length, length].map(|after| hunt.sample(after));
        hunt.scan(span, Descent::default())
    }

    /// Notes that a step needed no search.
    pub fn rest(&mut self) {
        self.halvings = 0;
    }

    /// Whether the last search found the sides hard to follow.
    pub fn was_busy(&self) -> bool {
        self.halvings > BUSY
    }
}

/// −1, 0 or 1, and 2 for NaN.
#[inline]
fn sign(value: f64) -> i8 {
    i8::from(value > 0.0) - i8::from(value < 0.0) + 2 * i8::from(value.is_nan())
}

impl Hunt<'_> {
    fn sample(&mut self, after: f64) -> Sample {
        let (slot, Self { search, track, watches, precision, conditional, .. }) =
            (self.search.values.len(), &mut *self);
        track.visit(after, &mut |at| *conditional = watches.sides(at, *precision, &mut search.values));
        self.width = self.search.values.len() - slot;
        self.samples += 1;
        self.search.sitting.iter().for_each(|side| self.search.values[slot + side] = 1.0);
        Sample { after, slot }
    }

    fn sides(&self, sample: Sample) -> &[f64] {
        &self.search.values[sample.slot..][..self.width]
    }

    fn differ(&self, a: Sample, b: Sample, sides: Range<usize>) -> bool {
        self.sides(a)[sides.clone()].iter().zip(&self.sides(b)[sides]).any(|(&a, &b)| sign(a) != sign(b))
    }

    /// Searches a span, given its ends and its middle.
    fn scan(&mut self, [start, middle, end]: [Sample; 3], mut descent: Descent) -> Option<f64> {
        let kept = self.search.values.len();
        let early = self.sample(0.5 * (start.after + middle.after));
        let late = self.sample(0.5 * (middle.after + end.after));
        let (samples, is_long) = ([start, early, middle, late, end], end.after - start.after > 8.0 * self.resolution);
        descent.is_resolved = descent.is_resolved
            || self.unresolved >= MOST_UNRESOLVED
            || self.watches.is_resolved(self.track, [start.after, end.after], self.precision);
        if descent.is_resolved {
            let mut doubt = self.doubt(samples);
            if self.search.halvings == 0
                && (doubt > 0.0 || self.differ(start, end, 0..self.width))
                && self.find_sitting(samples)
            {
                doubt = self.doubt(samples);
            }
            descent = descent.on(doubt);
        } else if self.samples >= MOST_SAMPLES && start.after > 0.0 {
            return Some(start.after);
        }
        self.unresolved += u32::from(!descent.is_resolved && !is_long);
        let can_halve = descent.stubborn
            <= if self.samples > FEW_SAMPLES { MOST_STUBBORN_IN_NOISE } else { MOST_STUBBORN }
            && self.samples < MOST_SAMPLES;
        let found = if is_long && (!descent.is_resolved || (descent.doubt > 0.0 && can_halve)) {
            self.search.halvings += 1;
            let first = self.scan([start, early, middle], descent);
            first.or_else(|| self.scan([middle, late, end], descent))
        } else {
            samples.windows(2).find_map(|pair| self.first_that_matters(pair[0], pair[1]))
        };
        self.search.values.truncate(kept);
        found
    }

    /// Leaves out the sides that are within round-off of zero at all of these samples. Returns whether there are any.
    fn find_sitting(&mut self, samples: [Sample; 5]) -> bool {
        let Self { search: Search { values, sitting, roundings, speed, .. }, watches, precision, .. } = self;
        roundings.clear();
        self.track.visit(samples[2].after, &mut |at| watches.roundings(at, *precision, *speed, roundings));
        for (side, rounding) in roundings.iter().enumerate().filter(|(_, rounding)| rounding.is_finite()) {
            if samples.iter().all(|sample| values[sample.slot + side].abs() < SITTING * rounding) {
                samples.iter().for_each(|sample| values[sample.slot + side] = 1.0);
                sitting.push(side);
            }
        }
        !sitting.is_empty()
    }

    /// The largest bend among the sides that might hide a root between these samples; zero if none might.
    fn doubt(&self, samples: [Sample; 5]) -> f64 {
        let indices = samples.map(|sample| self.sides(sample));
        let of_side = |side: usize| {
            let g = indices.map(|index| index[side]);
            let first = [g[1] - g[0], g[2] - g[1], g[3] - g[2], g[4] - g[3]];
            let second = [first[1] - first[0], first[2] - first[1], first[3] - first[2]];
            let third = (second[1] - second[0]).abs().max((second[2] - second[1]).abs());
            let bend = second[0].abs().max(second[1].abs()).max(second[2].abs()) + 2.0 * third;
            let is_clear = |k: usize| {
                first[k].abs() >= bend || (sign(g[k]) == sign(g[k + 1]) && g[k].abs().min(g[k + 1].abs()) > 0.5 * bend)
            };
            if bend.is_finite() && !(0..4).all(is_clear) { bend } else { 0.0 }
        };
        (0..self.width).map(of_side).fold(0.0, f64::max)
    }

    /// Goes through the changes of sign between two samples until one turns a condition.
    fn first_that_matters(&mut self, mut start: Sample, end: Sample) -> Option<f64> {
        while self.differ(start, end, 0..self.width) {
            let found = self.narrow(start, end);
            let mut matters = self.samples >= MOST_SAMPLES || self.differ(start, found, self.conditional..self.width);
            let Self { watches, precision, .. } = self;
            self.track.visit(found.after, &mut |at| matters |= watches.has_turned(at, *precision));
            if matters {
                return Some(found.after);
            }
            start = found;
        }
        None
    }

    /// The first sample after the earliest change of sign, by the Illinois form of regula falsi.
    fn narrow(&mut self, mut before: Sample, mut beyond: Sample) -> Sample {
        // The weight of the far end, and how far a guess keeps from either end. Both grow while one end stays put.
        let (mut weight, mut margin, mut moved_far) = (1.0, 0.5 * self.resolution, None);
        loop {
            let changed = self.sides(before).iter().zip(self.sides(beyond)).filter(|&(&a, &b)| sign(a) != sign(b));
            let shares = changed.map(|(&a, &b)| Some(a / (a - weight * b)).filter(|s| s.is_finite()).unwrap_or(0.5));
            let (share, span) = (shares.fold(1.0, f64::min), beyond.after - before.after);
            if span <= self.resolution {
                return beyond;
            }
            let margin_now = margin.min(0.5 * span);
            let guess = self.sample(before.after + (share * span).max(margin_now).min(span - margin_now));
            let is_beyond = self.differ(before, guess, 0..self.width);
            *if is_beyond { &mut beyond } else { &mut before } = guess;
            if moved_far.replace(is_beyond) == Some(is_beyond) {
                (weight, margin) = (if is_beyond { 2.0 * weight } else { 0.5 * weight }, 8.0 * margin);
            } else {
                weight = 1.0;
            }
        }
    }
}
