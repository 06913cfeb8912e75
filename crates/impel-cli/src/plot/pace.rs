//! When a plot takes its samples.

use impel::internal::limits;

use crate::failure::{Failure, Result};
use crate::schedule::{Sampling, Schedule, Times};
use crate::words;

/// A plot has between this many samples and that many, and as many again at events.
const SAMPLES: [f64; 2] = [3000.0, limits::PLOTTED_SAMPLES];
/// Samples times bodies that a plot may spend on fine detail.
const EFFORT: f64 = 5e7;
/// A curve may turn aside between two samples by this share of its range.
const SWERVE: f64 = 2e-3;

pub(super) struct Pace {
    /// The times that a flag asks for, if one does.
    fixed: Option<Times>,
    end: f64,
    most: f64,
    last: Option<f64>,
    stride: f64,
}

impl Pace {
    pub(super) fn new(sampling: &Sampling, schedule: &Schedule, bodies: usize) -> Result<Self> {
        let regular = sampling.fps.or(sampling.every).is_some();
        if regular && schedule.samples() > SAMPLES[1] {
            let [samples, limit] = [schedule.samples(), SAMPLES[1]].map(|count| words::rounded(count, 3));
            let advice = "leave out --fps and --every, and the plot picks its own";
            return Err(Failure::BadInput(format!("{samples} samples are over a plot's limit of {limit}; {advice}")));
        }
        let fixed = (regular || !schedule.listed.is_empty()).then(|| schedule.times());
        let most = (EFFORT / bodies as f64).clamp(SAMPLES[0], SAMPLES[1]);
        // Strides start short and grow, so they cannot fall in step with a fast oscillation and miss it.
        Ok(Self { fixed, end: schedule.end, most, last: None, stride: schedule.end / most })
    }

    pub(super) fn next(&mut self) -> Option<f64> {
        if let Some(times) = &mut self.fixed {
            return times.next();
        }
        let next = match self.last {
            None => 0.0,
            Some(last) if last < self.end => (last + self.stride).max(last.next_up()).min(self.end),
            Some(_) => return None,
        };
        self.last = Some(next);
        self.last
    }

    /// Sets the next stride from how far the last sample lay off a straight line, which goes as the stride's square.
    pub(super) fn adapt(&mut self, swerve: f64) {
        let change = (SWERVE / swerve).sqrt().clamp(0.5, 1.2);
        self.stride = (self.stride * change).clamp(self.end / self.most, self.end / SAMPLES[0]);
    }

    /// How many events may be taken in; none where a flag sets the times.
    pub(super) fn most_events(&self) -> usize {
        if self.fixed.is_some() { 0 } else { self.most as usize }
    }
}
