//! Gauss–Radau collocation of order 15 for ẍ = f(t, x, ẋ), with control of the step.
//!
//! The method is Everhart's (1985), and the control by the last coefficient is that of IAS15 (Rein and Spiegel, 2015).

mod control;
mod implicit;
mod polynomial;
mod table;

use std::mem::take;
use std::ops::Range;

pub use control::{Bounds, DEFAULT_TOLERANCE, LEAST_ACCELERATION, Report};
use glam::DVec4;
pub use implicit::Coupling;
use implicit::{Attempt, Implicit, Stiffness};
use polynomial::Block;
pub use polynomial::LANES;
use table::{NODES, ORDER};

/// The share of a step beyond which nothing is sampled.
pub const LAST_NODE: f64 = NODES[ORDER - 1];

const MOST_SWEEPS: usize = 12;
/// The most that a step may grow over the one before.
const GROWTH: f64 = 4.0;
/// A step is taken again if it should have been shorter than this share of itself.
const REJECTION: f64 = 0.55;
/// What is left of a step that did not converge.
const RETREAT: f64 = 0.3;
/// The equations to be integrated.
pub trait System {
    /// Adds every component's acceleration, `after` the step's start, to `out`, which holds zeros.
    fn accelerate(&mut self, after: f64, position: &[f64], velocity: &[f64], out: &mut [f64]);

    /// By body: what an implicit step needs to know of it. None if they are too entangled for such a step.
    fn couplings(&self) -> Option<Vec<Coupling>>;

    /// The length at which a try at a step must be made again, for a reason that its nodes do not show.
    fn shorten(&mut self, _radau: &Radau, _stage: &mut Stage, _length: f64, _is_accurate: bool) -> Option<f64> {
        None
    }
}

/// Where things lie among the components.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// The bodies come first, one axis after another.
    pub indices: usize,
    pub axes: usize,
    /// The blocks of each first-order variable whose error is controlled. Any blocks after them only ride along.
    pub rates: Vec<Range<usize>>,
    pub blocks: usize,
    pub reads_velocity: bool,
}

impl Shape {
    pub fn motion(&self) -> Range<usize> {
        0..(self.indices * self.axes).div_ceil(LANES)
    }
}

/// The components at one instant, and the stepper's working memory.
#[derive(Debug, Default)]
pub struct Stage {
    pub position: Vec<[f64; LANES]>,
    pub velocity: Vec<[f64; LANES]>,
    acceleration: Vec<[f64; LANES]>,
    /// Each block's mean change and last coefficient, as of the sweep before.
    before: Vec<[DVec4; 2]>,
    implicit: Implicit,
}

impl Stage {
    pub fn resize(&mut self, blocks: usize) {
        for buffer in [&mut self.position, &mut self.velocity, &mut self.acceleration] {
            buffer.clear();
            buffer.resize(blocks, [0.0; LANES]);
        }
        self.before.resize(blocks, [DVec4::ZERO; 2]);
    }

    /// The positions and the velocities.
    #[inline]
    pub fn flat(&self) -> [&[f64]; 2] {
        [self.position.as_flattened(), self.velocity.as_flattened()]
    }

    #[inline(always)]
    fn evaluate(&mut self, system: &mut impl System, after: f64) {
        let (position, velocity) = (self.position.as_flattened(), self.velocity.as_flattened());
        system.accelerate(after, position, velocity, self.acceleration.as_flattened_mut());
    }
}

/// The polynomials of the step under way.
#[derive(Clone, Debug, Default)]
pub struct Radau {
    blocks: Vec<Block>,
    pub length: f64,
    pub stiffness: Stiffness,
}

impl Radau {
    /// Starts from the stage's positions and velocities.
    pub fn load(&mut self, stage: &Stage) {
        self.blocks.resize(stage.position.len(), Block::default());
        for (block, (&position, &velocity)) in self.blocks.iter_mut().zip(stage.position.iter().zip(&stage.velocity)) {
            block.restart(position.into(), velocity.into());
        }
    }

    /// Drops the guess at the next step's polynomials.
    pub fn forget(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.terms[1..].fill(DVec4::ZERO));
        self.length = f64::INFINITY;
    }

    /// Sets the first-order variables from this block on to zero.
    pub fn zero_from(&mut self, first: usize) {
        self.blocks[first..].iter_mut().for_each(|block| block.restart(DVec4::ZERO, DVec4::ZERO));
    }

    /// Finds the next step, no longer than `bounds.length`. None if the accelerations at its start are not finite.
    pub fn plan(
        &mut self,
        system: &mut impl System,
        shape: &Shape,
        stage: &mut Stage,
        bounds: Bounds,
    ) -> Option<Report> {
        for (block, (position, velocity)) in self.blocks.iter().zip(stage.position.iter_mut().zip(&mut stage.velocity))
        {
            (*position, *velocity) = (block.position.into(), block.velocity.into());
        }
        if !self.stiffness.is_explicit() {
            self.open_implicit(stage);
        }
        stage.evaluate(system, 0.0);
        self.blocks
            .iter_mut()
            .zip(&mut stage.acceleration)
            .for_each(|(block, found)| block.terms[0] = take(found).into());
        if !self.blocks[..controlled(shape)].iter().all(|block| block.terms[0].is_finite()) {
            return None;
        }
        let mut length = bounds.length;
        loop {
            let report = self.attempt(system, shape, stage, &mut length, bounds);
            if report.is_none() {
                self.forget();
            }
            let is_accurate = report.is_some_and(|report| report.next >= REJECTION * length);
            let cut = if length > bounds.shortest { system.shorten(self, stage, length, is_accurate) } else { None };
            let shorter = match (cut, report) {
                (Some(cut), _) => cut,
                (_, Some(report)) if is_accurate || length <= bounds.shortest => {
                    return Some(self.watch(system, shape, stage, report));
                }
                (_, Some(report)) => report.next.max(length / (GROWTH * GROWTH)),
                (_, None) => RETREAT * length,
            };
            if cut.is_some() || report.is_some_and(|report| report.rough) {
                self.forget();
            }
            if length <= bounds.shortest {
                // Steady acceleration carries the bodies over the edge, where a rule may act or the fault be named.
                self.length = length;
                let acceleration = largest(&self.blocks[shape.motion()], |block| block.terms[0]);
                return Some(Report { next: GROWTH * length, acceleration, rough: true, noisy: false });
            }
            // Rounding to the clock must not bring back the same length.
            let on_the_clock = (bounds.t + shorter) - bounds.t;
            length = if on_the_clock < length { on_the_clock } else { (bounds.t + 0.5 * length) - bounds.t }
                .max(bounds.shortest);
        }
    }

    /// Solves and judges a step, which a failed trial of an implicit one shortens. None if it does not converge.
    #[inline]
    fn attempt(
        &mut self,
        system: &mut impl System,
        shape: &Shape,
        stage: &mut Stage,
        length: &mut f64,
        bounds: Bounds,
    ) -> Option<Report> {
        if !self.stiffness.is_explicit() {
            match self.attempt_implicit(system, shape, stage, *length, bounds) {
                Attempt::Solved(report) => return report,
                Attempt::Declined(most) if most < *length => {
                    *length = ((bounds.t + most) - bounds.t).max(bounds.shortest)
                }
                Attempt::Declined(_) => {}
            }
        }
        self.solve(system, shape, stage, *length, bounds.tolerance).then(|| self.judge(shape, bounds, |_| 0.0))
    }

    /// Sweeps over the nodes until the polynomials settle, and says whether they did.
    fn solve(
        &mut self,
        system: &mut impl System,
        shape: &Shape,
        stage: &mut Stage,
        length: f64,
        tolerance: f64,
    ) -> bool {
        if length > 2.0 * GROWTH * self.length {
            self.forget();
        }
        let stretch = length / self.length;
        self.length = length;
        for (block, before) in self.blocks.iter_mut().zip(&mut stage.before) {
            block.open(stretch);
            *before = [block.mean_change(), block.terms[ORDER - 1]];
        }
        let (mut earlier, mut converged) = (f64::NAN, false);
        for sweep in 0..MOST_SWEEPS {
            self.sweep(system, shape.reads_velocity, stage);
            let (change, is_noise) = self.change(shape, stage, tolerance);
            // Each sweep shrinks the error by about the same factor, so this one's change tells what is left.
            converged = change <= 1.0 || change * change <= earlier;
            if converged || change.is_nan() || (sweep >= 2 && change >= earlier) || sweep + 1 == MOST_SWEEPS {
                converged |= is_noise;
                break;
            }
            earlier = change;
        }
        self.blocks.iter_mut().for_each(Block::close);
        converged
    }

    #[inline]
    fn sweep(&mut self, system: &mut impl System, reads_velocity: bool, stage: &mut Stage) {
        self.visit::<1>(system, reads_velocity, stage);
        self.visit::<2>(system, reads_velocity, stage);
        self.visit::<3>(system, reads_velocity, stage);
        self.visit::<4>(system, reads_velocity, stage);
        self.visit::<5>(system, reads_velocity, stage);
        self.visit::<6>(system, reads_velocity, stage);
        self.visit::<7>(system, reads_velocity, stage);
    }

    #[inline(always)]
    fn visit<const NODE: usize>(&mut self, system: &mut impl System, reads_velocity: bool, stage: &mut Stage) {
        for (block, (position, velocity)) in self.blocks.iter().zip(stage.position.iter_mut().zip(&mut stage.velocity))
        {
            *position = block.position_at::<NODE>(self.length).into();
            if reads_velocity {
                *velocity = block.velocity_at::<NODE>(self.length).into();
            }
        }
        stage.evaluate(system, NODES[NODE] * self.length);
        self.blocks
            .iter_mut()
            .zip(&mut stage.acceleration)
            .for_each(|(block, found)| block.fit::<NODE>(take(found).into()));
    }

    /// Sets the stage to the motion `after` the step's start.
    #[inline]
    pub fn read(&self, after: f64, stage: &mut Stage) {
        for (block, (position, velocity)) in self.blocks.iter().zip(stage.position.iter_mut().zip(&mut stage.velocity))
        {
            [*position, *velocity] = block.motion(after, self.length).map(Into::into);
        }
    }

    /// Makes a moment within the step the start of the next.
    pub fn advance(&mut self, after: f64) {
        self.blocks.iter_mut().for_each(|block| block.advance(after, self.length));
    }

    /// One component's position, velocity and acceleration.
    pub fn component(&self, component: usize, after: f64) -> [f64; 3] {
        let block = &self.blocks[component / LANES];
        let [position, velocity] = block.motion(after, self.length);
        [position, velocity, block.acceleration(after / self.length)].map(|lanes| lanes[component % LANES])
    }

    /// A bound on how fast one component's acceleration changes.
    pub fn jerk_bound(&self, component: usize) -> f64 {
        self.blocks[component / LANES].steepest()[component % LANES] / self.length
    }

    /// The largest component of any body's velocity at the step's start.
    pub fn speed(&self, shape: &Shape) -> f64 {
        largest(&self.blocks[shape.motion()], |block| block.velocity)
    }

    /// The largest component of any body's position at the step's start.
    pub fn extent(&self, shape: &Shape) -> f64 {
        largest(&self.blocks[shape.motion()], |block| block.position)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.blocks.as_slice())
    }
}

fn controlled(shape: &Shape) -> usize {
    shape.rates.last().map_or(shape.motion().end, |blocks| blocks.end)
}

#[inline]
fn largest(blocks: &[Block], of: impl Fn(&Block) -> DVec4) -> f64 {
    blocks.iter().fold(DVec4::ZERO, |largest, block| largest.max(of(block).abs())).max_element()
}
