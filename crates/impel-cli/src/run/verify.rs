//! `--verify`: a finer twin keeps pace with the run, and the two are compared.
//!
//! The twin must not miss what the run misses. So its steps are shorter and fall elsewhere, none spans more than a small share
//! of the run whatever the formulas' bounds allow, and those bounds cut even a `step` that the scene names.

use std::fmt;

use impel::internal::glam::DVec3;
use impel::internal::{Column, Control, Inspect, Mobility, Options, StateView};
use impel::{Frame, Scene, Simulation};

use crate::failure::{Failure, Result};
use crate::output::Sink;
use crate::words;

/// The runs agree while every position is within this much of the extent of the motion.
const AGREEMENT: f64 = 1e-3;
/// Comparisons start at this share of the run, and each is later by `GROWTH`, up to a gap of `WIDEST_GAP` of the run.
/// So a parting is timed well even if it comes very early, or a rule stops the run long before its end.
const FIRST: f64 = 1e-9;
const GROWTH: f64 = 0.03;
const WIDEST_GAP: f64 = 1e-3;
/// The twin's longest step, as a share of the run. It is no round number, so that its samples keep time with no round period.
const LONGEST_STEP: f64 = 1e-3 * std::f64::consts::FRAC_1_SQRT_2;

pub struct Twin {
    simulation: Simulation,
    end: f64,
    due: f64,
    /// The corners of the box around all that has moved.
    bounds: [DVec3; 2],
    /// At each time compared, the farthest that a body was from its twin.
    gaps: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Agreement {
    pub until: f64,
    to_the_end: bool,
}

impl Twin {
    pub fn new(scene: &Scene, end: f64) -> Result<Self> {
        let mut simulation =
            Simulation::with_options(scene, Options { ledger: false, finer: true }).map_err(Failure::failed)?;
        simulation.limit_steps(LONGEST_STEP * end);
        let bounds = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        Ok(Self { simulation, end, due: 0.0, bounds, gaps: Vec::new() })
    }

    pub fn agreement(&self) -> Agreement {
        let extent = (self.bounds[1] - self.bounds[0]).max_element().max(0.0);
        let agreeing = self.gaps.iter().take_while(|(_, gap)| *gap <= AGREEMENT * extent).count();
        let until = self.gaps[..agreeing].last().map_or(0.0, |(t, _)| *t);
        Agreement { until, to_the_end: agreeing == self.gaps.len() }
    }

    fn widen_bounds(&mut self, bodies: StateView) {
        for row in (0..bodies.len()).filter(|&row| bodies.mobilities()[row] != Mobility::Fixed) {
            let position = bodies.vector(Column::POSITION, row);
            let reach = bodies.extents(row);
            self.bounds = [self.bounds[0].min(position - reach), self.bounds[1].max(position + reach)];
        }
    }

    /// Infinite if the twin has failed, or has other bodies.
    fn gap(&mut self, t: f64, ours: StateView) -> f64 {
        if self.gaps.last().is_some_and(|(_, gap)| gap.is_infinite()) || self.simulation.advance_to(t).is_err() {
            return f64::INFINITY;
        }
        let frame = self.simulation.frame();
        let theirs = frame.view();
        let distance = |row| ours.vector(Column::POSITION, row).distance(theirs.vector(Column::POSITION, row));
        if ours.ranges() == theirs.ranges() { (0..ours.len()).map(distance).fold(0.0, f64::max) } else { f64::INFINITY }
    }
}

impl Sink for Twin {
    fn due(&mut self) -> Option<f64> {
        Some(self.due)
    }

    fn sample(&mut self, frame: &Frame) -> Result<()> {
        let (t, bodies) = (frame.time(), frame.view());
        let gap = self.gap(t, bodies);
        self.gaps.push((t, gap));
        self.widen_bounds(bodies);
        let next = (t + (GROWTH * t).min(WIDEST_GAP * self.end)).max(FIRST * self.end);
        self.due = next.max(t.next_up()).min(self.end);
        Ok(())
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.to_the_end {
            return write!(
                f,
                "A finer run agrees with this one to the end, within a thousandth of the motion's extent."
            );
        }
        write!(
            f,
            "A finer run agrees with this one until t = {}; do not trust the positions after that. \
             Either the step is too coarse, or the motion is chaotic.",
            words::rounded(self.until, 3)
        )
    }
}
