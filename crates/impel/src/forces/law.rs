//! What every force law provides.

use std::ops::Range;

use glam::DVec3;

use super::PairMembers;
use crate::model::Formula;
pub use crate::state::BodyRanges;
use crate::state::{Moment, Paths, State};

/// An array for each axis, with a place for every body. In 2D the third is there too, and stays zero.
pub type Accelerations<'a> = [&'a mut [f64]; 3];

/// A force law, with its working memory. What that memory holds never affects a result.
///
/// A law knows nothing of `where`, of the ledger or of non-finite values: its caller sees to those, and discards what it
/// gives to fixed and driven bodies. It may be asked about any moment in any order, and is not asked while a body that
/// its formulas name is gone.
pub trait Law: Send + Sync {
    /// Adds the acceleration of each body in `on` to `out`.
    fn accelerate(&mut self, at: &Moment, on: &BodyRanges, out: &mut Accelerations);

    /// Writes the acceleration of every body of `out`, whatever it held.
    fn assign(&mut self, at: &Moment, out: &mut Accelerations) {
        clear(out, at.dimensions());
        self.accelerate(at, std::slice::from_ref(&(0..out[0].len())), out);
    }

    /// Whether it can give any body a torque.
    fn turns(&self) -> bool {
        false
    }

    /// If so, hands `take` each body of `on` that it does, with the torque about its centre.
    fn torques(&mut self, _at: &Moment, _on: &BodyRanges, _take: &mut dyn FnMut(usize, DVec3)) {}

    /// How fast the potential of a conservative law rises with `t` itself.
    fn potential_rate(&mut self, _at: &Moment) -> f64 {
        0.0
    }

    /// The bodies that it acts on, if it picks them itself. It is asked whenever bodies or links come or go, or one is
    /// grabbed.
    fn own_indices(&self, _state: &State) -> Option<Vec<Range<usize>>> {
        None
    }

    /// Whether the work that it does on `on` is always the fall in [`Law::potential`], while params and masses stay as
    /// they are. It is asked once, at the start. If not, the ledger measures its work.
    fn is_conservative(&self, _start: &Moment, _on: &BodyRanges) -> bool {
        false
    }

    /// The potential energy of a conservative law.
    fn potential(&mut self, _at: &Moment, _on: &BodyRanges) -> f64 {
        0.0
    }

    /// Whether it depends on any velocity.
    fn reads_velocity(&self) -> bool {
        false
    }

    /// Whether it acts between bodies. Then `on` holds the fixed and driven ones too, and what a conservative law gives
    /// to a driven body tells the ledger how much work drives it. Otherwise `on` holds free bodies only.
    fn is_mutual(&self) -> bool {
        false
    }

    /// The fastest angular frequency at which it can make bodies swing, where it knows that beforehand. It bounds the
    /// step that Verlet chooses.
    fn stiffness_rate(&mut self, _at: &Moment) -> f64 {
        0.0
    }

    /// The fastest rate at which it can damp a motion, unless Verlet takes that implicitly. It bounds the step too.
    fn decay_rate(&mut self, _at: &Moment) -> f64 {
        0.0
    }

    /// How often in a unit of time the bodies could pass right through it, where no formula tells. It bounds either stepper's
    /// step.
    fn passing_rate(&mut self, _at: &Moment, _on: &BodyRanges) -> f64 {
        0.0
    }

    /// Its accelerations as a formula, if it is one, so that they can be bounded. A pair's is that of their distance.
    fn acceleration(&self) -> Option<Formula> {
        None
    }

    /// If it acts in pairs, who took part when it was last asked.
    fn members(&self) -> Option<&PairMembers> {
        None
    }

    /// How long after its start an adaptive step has to end, because the law changes its form there.
    fn first_edge(&mut self, _start: &Moment, _on: &BodyRanges, _paths: &dyn Paths) -> Option<f64> {
        None
    }

    /// A copy for another thread, if each body's acceleration depends on no other body.
    fn fork(&self) -> Option<Box<dyn Law>> {
        None
    }
}

/// Adds a vector to one body.
#[inline]
pub fn add(out: &mut Accelerations, index: usize, acceleration: DVec3) {
    out[0][index] += acceleration.x;
    out[1][index] += acceleration.y;
    out[2][index] += acceleration.z;
}

/// Splits a buffer that holds one axis after another.
#[inline]
pub fn axes(buffer: &mut [f64], indices: usize) -> Accelerations<'_> {
    let (x, rest) = buffer.split_at_mut(indices);
    let (y, z) = rest.split_at_mut(indices);
    [x, y, &mut z[..indices]]
}

/// Zeroes the axes that a scene has.
#[inline]
pub fn clear(out: &mut Accelerations, dimensions: usize) {
    out[..dimensions].iter_mut().for_each(|axis| axis.fill(0.0));
}
