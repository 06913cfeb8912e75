//! How good a step is, and how long the next should be.
//!
//! Error is measured against the largest acceleration in the whole system, and never below the round-off of a body's own
//! position, so that neither a body in balance nor a close pair far from the origin stalls it.

use glam::DVec4;

use super::polynomial::Block;
use super::table::ORDER;
use super::{GROWTH, LANES, Radau, Shape, Stage, largest};

/// The error allowed in a step where the scene names none.
pub const DEFAULT_TOLERANCE: f64 = 1e-15;
/// An error in an acceleration below this is none. In SI units, two electrons a universe apart pull each other harder, and
/// without it a tail such as exp(−t²) would be followed down into the numbers that have lost their digits.
pub const LEAST_ACCELERATION: f64 = 1e-100;
/// The last coefficient may be this many times the square root of the tolerance: it is of half the method's order.
const LAST_TERM: f64 = 3.0;
/// Beyond this the last coefficient no longer tells the error.
const LARGEST_LAST_TERM: f64 = 1e-2;
/// The last coefficient b moves a body by b·h²/72. Four roundings of its position are lost in the noise.
const NOISE: f64 = 4.0 * 72.0 * f64::EPSILON;
/// The clock's rounding makes the acceleration wrong by its rate of change times that, and the last coefficient by about
/// ten thousand times more.
const CLOCK_NOISE: f64 = 1e4 * f64::EPSILON;
/// The share of a loose tolerance that is left to the sweeps. Near round-off they may use all of it.
const UNSWEPT: f64 = 0.2;
/// A step is idle if the acceleration changes over it by less than this share of itself.
const IDLE: f64 = 1e-3;
/// A sweep's change in the last coefficient shows in the velocity about this much.
const LAST_TERM_WEIGHT: f64 = 1e-5;
/// A step is rough if its last coefficient is this large a share of the acceleration.
const ROUGH: f64 = 0.1;

/// What a step must respect.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub tolerance: f64,
    /// The length to try first.
    pub length: f64,
    /// A step this short is taken whatever its error.
    pub shortest: f64,
    /// The step's start, so that its length can be one that the clock can add exactly.
    pub t: f64,
    /// Whether any acceleration depends on the time, and so on its rounding.
    pub clocked: bool,
}

/// How a step went.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    /// The length that the next step should have.
    pub next: f64,
    /// The largest acceleration.
    pub acceleration: f64,
    /// The polynomial does not follow the acceleration, which jumps or is mere noise.
    pub rough: bool,
    /// The acceleration hardly changes, yet is not smooth enough for the tolerance, as when it is rounded to `f32`.
    pub noisy: bool,
}

/// The share of the accelerations that the iteration within a step may leave unsolved.
#[inline]
pub(super) fn unsolved_share(tolerance: f64) -> f64 {
    (UNSWEPT * tolerance).max(tolerance.clamp(f64::EPSILON, DEFAULT_TOLERANCE))
}

impl Radau {
    /// How much the last sweep changed the polynomials, over the change that would not matter, and whether round-off
    /// could explain it. NaN if they are not finite.
    pub(super) fn change(&self, shape: &Shape, stage: &mut Stage, tolerance: f64) -> (f64, bool) {
        let share = unsolved_share(tolerance);
        let (mut worst, mut is_noise): (f64, bool) = (0.0, true);
        for (part, blocks) in std::iter::once(&shape.motion()).chain(&shape.rates).enumerate() {
            let (mut change, mut size, mut reach, mut check) = (DVec4::ZERO, DVec4::ZERO, DVec4::ZERO, DVec4::ZERO);
            for (block, before) in self.blocks[blocks.clone()].iter().zip(&mut stage.before[blocks.clone()]) {
                let now = [block.mean_change(), block.terms[ORDER - 1]];
                let moved = (now[0] - before[0]).abs() + LAST_TERM_WEIGHT * (now[1] - before[1]).abs();
                (change, check, *before) = (change.max(moved), check + moved, now);
                size = size.max(block.terms[0].abs() + now[0].abs());
                let place = if part == 0 { block.position.abs() } else { DVec4::ZERO };
                reach = reach.max(place + self.length * block.velocity.abs());
            }
            if !check.is_finite() {
                return (f64::NAN, false);
            }
            let (change, slack) = (change.max_element(), share * size.max_element());
            worst = worst.max(change / (slack + share * LEAST_ACCELERATION));
            is_noise &= (change - slack) * self.length * self.length <= f64::EPSILON * reach.max_element();
        }
        (worst, is_noise)
    }

    /// Weighs each body's last coefficient against what is allowed. `floor` tells how much of a component's is noise.
    pub(super) fn judge(
        &self,
        shape: &Shape,
        Bounds { tolerance, t, clocked, .. }: Bounds,
        floor: impl Fn(usize) -> f64,
    ) -> Report {
        let clock_noise = if clocked { CLOCK_NOISE * t / self.length } else { 0.0 };
        let allowed = (LAST_TERM * tolerance.sqrt()).min(LARGEST_LAST_TERM);
        let size = |blocks: &[Block]| largest(blocks, |block| block.terms[0].abs().max(block.acceleration(1.0).abs()));
        let last = |blocks: &[Block]| largest(blocks, |block| block.terms[ORDER - 1]);
        let motion = &self.blocks[shape.motion()];
        let slope = |blocks: &[Block]| largest(blocks, |block| block.terms[1]);
        let slack = |blocks: &[Block], size: f64| allowed * size + clock_noise * slope(blocks) + LEAST_ACCELERATION;
        let (acceleration, noise) = (size(motion), NOISE / (self.length * self.length));
        let shared = slack(motion, acceleration);
        let mut excess: f64 = 0.0;
        for index in 0..shape.indices {
            let (mut term, mut reach, mut blur): (f64, f64, f64) = (0.0, 0.0, 0.0);
            for component in (0..shape.axes).map(|axis| axis * shape.indices + index) {
                let (block, lane) = (&motion[component / LANES], component % LANES);
                term = term.max(block.terms[ORDER - 1][lane].abs());
                blur = blur.max(floor(component));
                reach = reach.max(block.position[lane].abs() + self.length * block.velocity[lane].abs());
            }
            excess = excess.max(term / (shared + noise * reach + blur));
        }
        let mut rough = last(motion) > ROUGH * acceleration + LEAST_ACCELERATION;
        for blocks in &shape.rates {
            let rate = &self.blocks[blocks.clone()];
            let blur = (LANES * blocks.start..LANES * blocks.end).map(&floor).fold(0.0, f64::max);
            let reach = self.length * largest(rate, |block| block.velocity);
            excess = excess.max(last(rate) / (slack(rate, size(rate)) + noise * reach + blur));
            rough |= last(rate) > ROUGH * size(rate) + LEAST_ACCELERATION;
        }
        let change = || largest(motion, |block| block.acceleration(1.0) - block.terms[0]);
        let noisy = last(motion) > allowed * acceleration + LEAST_ACCELERATION && change() < IDLE * acceleration;
        // The excess goes as the seventh power of the step. Its eighth root is cheaper, and steadier.
        Report { next: self.length * (1.0 / excess.sqrt().sqrt().sqrt()).min(GROWTH), acceleration, rough, noisy }
    }
}
