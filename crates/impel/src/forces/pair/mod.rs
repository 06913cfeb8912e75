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
mod stripe;

use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

use super::formula::holds_still;
use super::{Accelerations, Law, Rows, add};
use crate::contact::Neighbours;
use crate::integrate::Paths;
use crate::model::{Input, Pair};
use crate::state::{Column, Moment};
use kernel::Kernel;
use stripe::Stripe;

/// Neighbours are listed this share beyond the cutoff. More makes searches rarer, and the list longer.
const SKIN: f64 = 0.2;

/// The fewest bodies for each stripe that repay a thread's task, with a cutoff and without.
const STRIPE_OF_NEIGHBOURS: usize = 512;
const STRIPE_OF_ALL: usize = 48;

/// Each stripe may keep a sum for every later body, which costs memory and time.
const MOST_STRIPES: usize = 8;

/// Bodies that close at the speed v may feel a force change at the rate of this times v/c, though they feel none yet.
const APPROACH: f64 = 4.0;

pub struct Pairwise {
    force: Kernel,
    potential: Option<Kernel>,
    members: Members,
    stripes: Vec<Stripe>,
    /// The pairs that may cross the cutoff in a step.
    near: Neighbours,
}

/// The bodies that take part, numbered from 0. Tracers do not.
#[derive(Default)]
struct Members {
    rows: Vec<u32>,
    /// Their places in the moment's state, which decide what is within the cutoff.
    anchors: Vec<DVec3>,
    /// Their places at the moment itself; empty if those are the anchors.
    moved: Vec<DVec3>,
    cutoff: Option<f64>,
    /// With a cutoff.
    neighbours: Neighbours,
    /// 0, 1, 2, …, without one.
    numbers: Vec<u32>,
}

impl Pairwise {
    pub fn new(pair: &Pair) -> Self {
        Self {
            force: Kernel::force(pair),
            potential: pair.is_potential.then(|| Kernel::potential(pair)),
            members: Members { cutoff: pair.cutoff, ..Members::default() },
            stripes: Vec::new(),
            near: Neighbours::default(),
        }
    }

    /// Finds the members and their neighbours, and shares them among the stripes.
    fn prepare(&mut self, at: &Moment, on: &Rows) {
        self.members.update(at, on);
        let (members, has_cutoff) = (self.members.rows.len(), self.members.cutoff.is_some());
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

impl Members {
    fn update(&mut self, at: &Moment, on: &Rows) {
        let mass = at.mass();
        self.rows.clear();
        self.rows.extend(on.iter().flat_map(Range::clone).filter(|&row| mass[row] > 0.0).map(|row| row as u32));
        let anchored = if self.cutoff.is_some() { &Moment::of(at.model, at.state) } else { at };
        self.anchors.clear();
        self.anchors.extend(self.rows.iter().map(|&row| anchored.position_of(row as usize)));
        self.moved.clear();
        if !std::ptr::eq(anchored.position[0], at.position[0]) {
            self.moved.extend(self.rows.iter().map(|&row| at.position_of(row as usize)));
        }
        match self.cutoff {
            Some(cutoff) => _ = self.neighbours.update_places(&self.anchors, 0.5 * cutoff, SKIN * cutoff),
            None => self.numbers.extend(self.numbers.len() as u32..self.rows.len() as u32),
        }
    }

    /// The r² from which on there is no force.
    fn limit(&self) -> f64 {
        self.cutoff.map_or(f64::INFINITY, |cutoff| cutoff * cutoff)
    }

    fn places(&self) -> &[DVec3] {
        if self.moved.is_empty() { &self.anchors } else { &self.moved }
    }

    /// The later members that may be within the cutoff of this one, in order.
    #[inline]
    fn candidates(&self, earlier: usize) -> &[u32] {
        match self.cutoff {
            Some(_) => self.neighbours.after(earlier),
            None => &self.numbers[earlier + 1..self.rows.len()],
        }
    }
}

impl Law for Pairwise {
    fn accelerate(&mut self, at: &Moment, on: &Rows, out: &mut Accelerations) {
        self.prepare(at, on);
        self.each_stripe(|stripe, members| stripe.sum_forces(at, members));
        let mass = at.mass();
        for stripe in &self.stripes {
            let reached = self.members.rows[stripe.earlier.start..].iter().zip(&stripe.forces);
            reached.for_each(|(&row, &force)| add(out, row as usize, force * mass[row as usize].recip()));
        }
    }

    fn is_conservative(&self, start: &Moment, _on: &Rows) -> bool {
        let is_still = |&input: &Input| match input {
            Input::Distance => true,
            Input::Other(column) => holds_still(Input::Own(column), start),
            _ => holds_still(input, start),
        };
        self.potential.as_ref().is_some_and(|potential| potential.inputs().iter().all(is_still))
    }

    fn potential(&mut self, at: &Moment, on: &Rows) -> f64 {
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

    fn stiffness_rate(&mut self, at: &Moment) -> f64 {
        let Some(cutoff) = self.members.cutoff else { return 0.0 };
        let spread = |speeds: &[f64]| {
            let others = speeds.iter().map(|speed| speed - speeds[0]);
            let (least, most) =
                others.fold((0.0f64, 0.0f64), |(least, most), speed| (least.min(speed), most.max(speed)));
            most - least
        };
        APPROACH * DVec3::from_array(at.velocity.map(spread)).length() / cutoff
    }

    fn first_edge(&mut self, start: &Moment, on: &Rows, paths: &dyn Paths) -> Option<f64> {
        let cutoff = self.members.cutoff?;
        self.members.update(start, on);
        edge::first_crossing(&self.members, cutoff, paths, &mut self.near)
    }
}
