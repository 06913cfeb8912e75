//! A central force between every two bodies, typed as a formula: F = f(r)·(x₁ − x₂)/r on the earlier body and −F on the
//! later, where f is given or is −dU/dr.
//!
//! Beyond a cutoff c there is no force, so the potential energy that goes with it is U(r) − U(c) within, and 0 beyond.
//! Within an adaptive step the pairs stay those of its start, which keeps the force smooth, and the step ends where one
//! crosses.
//!
//! The pairs are cut into stripes by their earlier body. Each stripe sums its own pairs in sorted order, and the stripes
//! are added in order, so that the result depends neither on the threads nor on when the neighbours were listed.

mod edge;
mod kernel;
mod members;
mod stripe;

use glam::DVec3;
use rayon::prelude::*;

use super::formula::holds_still;
use super::{Accelerations, BodyRanges, Law, SHARE, add};
use crate::collide::Neighbours;
use crate::model::{Formula, Input, Model, Pair};
use crate::state::{Column, Moment, Paths};
use kernel::Kernel;
pub use kernel::between_positions;
pub use members::Members;
use stripe::Stripe;

/// The fewest bodies for each stripe that repay a thread's task, with a cutoff and without.
const STRIPE_OF_NEIGHBOURS: usize = 512;
const STRIPE_OF_ALL: usize = 48;

/// Each stripe may keep a sum for every later body, which costs memory and time. With too few, a thread that is done
/// waits long for the last.
const MOST_STRIPES: usize = 16;

/// Bodies that close at the speed v may feel a force change at the rate of this times v/c, though they feel none yet.
const APPROACH: f64 = 4.0;

pub struct Pairwise {
    acceleration: Formula,
    force: Kernel,
    potential: Option<Kernel>,
    members: Members,
    stripes: Vec<Stripe>,
    /// The pairs that may cross the cutoff in a step.
    near: Neighbours,
}

impl Pairwise {
    pub fn new(model: &Model, pair: &Pair) -> Self {
        Self {
            acceleration: between_positions(model, &pair.acceleration()),
            force: Kernel::force(pair),
            potential: pair.is_potential.then(|| Kernel::potential(pair)),
            members: Members::new(pair.cutoff),
            stripes: Vec::new(),
            near: Neighbours::default(),
        }
    }

    /// Finds the members and their neighbours, and shares them among the stripes.
    fn prepare(&mut self, at: &Moment, on: &BodyRanges) {
        self.members.update(at, on);
        let (members, has_cutoff) = (self.members.indices.len(), self.members.cutoff.is_some());
        let count = (members / if has_cutoff { STRIPE_OF_NEIGHBOURS } else { STRIPE_OF_ALL }).clamp(1, MOST_STRIPES);
        self.stripes.resize_with(count, || Stripe::new(self.force.clone(), self.potential.clone()));
        // Without a cutoff the pairs fill a triangle, which is cut into equal areas.
        let edge = |stripe: usize| {
            let later = (count - stripe) as f64 / count as f64;
            members - (members as f64 * if has_cutoff { later } else { later.sqrt() }) as usize
        };
        for (place, stripe) in self.stripes.iter_mut().enumerate() {
            stripe.earlier = edge(place)..edge(place + 1);
        }
    }

    fn each_stripe(&mut self, work: impl Fn(&mut Stripe, &Members) + Sync) {
        let members = &self.members;
        match &mut self.stripes[..] {
            [only] => work(only, members),
            stripes => stripes.par_iter_mut().with_max_len(1).for_each(|stripe| work(stripe, members)),
        }
    }
}

/// Adds what the stripes found, in their order, to the accelerations of the bodies from `first` on.
fn add_stripes(stripes: &[Stripe], indices: &[u32], mass: &[f64], first: usize, out: &mut Accelerations) {
    let [start, end] =
        [first, first + out[0].len()].map(|edge| indices.partition_point(|&index| (index as usize) < edge));
    for stripe in stripes.iter().filter(|stripe| stripe.earlier.start < end) {
        let start = start.max(stripe.earlier.start);
        let forces = stripe.forces.get(start - stripe.earlier.start..).unwrap_or_default();
        for (&index, &force) in indices[start..end].iter().zip(forces) {
            add(out, index as usize - first, force * mass[index as usize].recip());
        }
    }
}

impl Law for Pairwise {
    fn accelerate(&mut self, at: &Moment, on: &BodyRanges, out: &mut Accelerations) {
        self.prepare(at, on);
        self.each_stripe(|stripe, members| stripe.sum_forces(at, members));
        let (stripes, indices, mass) = (&self.stripes, &self.members.indices, at.mass());
        if mass.len() <= SHARE {
            return add_stripes(stripes, indices, mass, 0, out);
        }
        let [x, y, z] = out;
        let shares = (x.par_chunks_mut(SHARE), y.par_chunks_mut(SHARE), z.par_chunks_mut(SHARE)).into_par_iter();
        shares.enumerate().for_each(|(k, (x, y, z))| add_stripes(stripes, indices, mass, k * SHARE, &mut [x, y, z]));
    }

    fn is_conservative(&self, start: &Moment, _on: &BodyRanges) -> bool {
        let is_still = |&input: &Input| match input {
            Input::Distance => true,
            Input::Other(column) => holds_still(Input::Own(column), start),
            _ => holds_still(input, start),
        };
        self.potential.as_ref().is_some_and(|potential| potential.inputs().iter().all(is_still))
    }

    fn potential(&mut self, at: &Moment, on: &BodyRanges) -> f64 {
        self.prepare(at, on);
        self.each_stripe(|stripe, members| stripe.sum_energy(at, members));
        self.stripes.iter().map(|stripe| stripe.energy).sum()
    }

    fn reads_velocity(&self) -> bool {
        self.force.inputs().iter().any(|input| match input {
            Input::Own(column) | Input::Other(column) | Input::Named { column, .. } => {
                Column::VELOCITY.contains(column)
            }
            _ => false,
        })
    }

    fn is_mutual(&self) -> bool {
        true
    }

    fn acceleration(&self) -> Option<Formula> {
        Some(self.acceleration.clone())
    }

    fn members(&self) -> Option<&Members> {
        Some(&self.members)
    }

    fn passing_rate(&mut self, at: &Moment, _on: &BodyRanges) -> f64 {
        let Some(cutoff) = self.members.cutoff else { return 0.0 };
        let spread = |speeds: &[f64]| {
            let others = speeds.iter().map(|speed| speed - speeds[0]);
            let (least, most) =
                others.fold((0.0f64, 0.0f64), |(least, most), speed| (least.min(speed), most.max(speed)));
            most - least
        };
        APPROACH * DVec3::from_array(at.velocity.map(spread)).length() / cutoff
    }

    fn first_edge(&mut self, start: &Moment, on: &BodyRanges, paths: &dyn Paths) -> Option<f64> {
        let cutoff = self.members.cutoff?;
        self.members.update(start, on);
        edge::first_crossing(&self.members, cutoff, paths, &mut self.near)
    }
}
