//! The pairs whose earlier bodies lie in one range: picked out, worked out in blocks, and summed in order.

use std::ops::Range;

use glam::DVec3;
use impel_formula::BLOCK;

use super::Members;
use super::kernel::{Block, Kernel};
use crate::state::Moment;

/// The room for pairs that wait for their block. Less than a block waits when at most a block of candidates is added.
const QUEUE: usize = 2 * BLOCK;

/// Two threads' stripes share no cache line.
#[repr(align(128))]
pub struct Stripe {
    pub earlier: Range<usize>,
    /// On each member from the stripe's first on, as far as its pairs reach.
    pub forces: Vec<DVec3>,
    pub energy: f64,
    force: Kernel,
    potential: Option<Kernel>,
    queue: Box<Queue>,
}

/// Pairs that are within the cutoff.
struct Queue {
    earlier: [u32; QUEUE],
    later: [u32; QUEUE],
    distance_squared: [f64; QUEUE],
}

impl Stripe {
    pub fn new(force: Kernel, potential: Option<Kernel>) -> Self {
        let queue = Box::new(Queue { earlier: [0; QUEUE], later: [0; QUEUE], distance_squared: [0.0; QUEUE] });
        Self { earlier: 0..0, forces: Vec::new(), energy: 0.0, force, potential, queue }
    }

    pub fn sum_forces(&mut self, at: &Moment, members: &Members) {
        let Self { earlier, forces, force, queue, .. } = self;
        let reach = earlier.clone().filter_map(|member| members.candidates(member).last()).max();
        forces.clear();
        forces.resize(reach.map_or(0, |&last| last as usize + 1 - earlier.start), DVec3::ZERO);
        force.begin(at);
        queue.each_block(members, earlier.clone(), |pairs| {
            let (firsts, seconds) = (pairs.earlier, pairs.later);
            let squares = pairs.distance_squared;
            let mut finite;
            let mut per_length = force.eval(at, &members.indices, pairs);
            if !members.moved.is_empty() {
                finite = [0.0; BLOCK];
                // Beyond the cutoff the formula need not be a number.
                for ((finite, &found), &square) in finite.iter_mut().zip(per_length).zip(squares) {
                    *finite = if found.is_finite() || square < members.limit() { found } else { 0.0 };
                }
                per_length = &finite;
            }
            scatter(firsts, seconds, per_length, members.places(), earlier.start, forces);
        });
    }

    pub fn sum_energy(&mut self, at: &Moment, members: &Members) {
        let Self { earlier, energy, potential: Some(potential), queue, .. } = self else { return };
        *energy = 0.0;
        potential.begin(at);
        queue.each_block(members, earlier.clone(), |pairs| {
            *energy += potential.eval(at, &members.indices, pairs).iter().sum::<f64>();
        });
    }
}

/// Adds each pair's force to its earlier body, and takes it from the later. `forces` begins with member `offset`.
fn scatter(earlier: &[u32], later: &[u32], per_length: &[f64], places: &[DVec3], offset: usize, forces: &mut [DVec3]) {
    let mut start = 0;
    for run in earlier.chunk_by(|a, b| a == b) {
        let (first, pairs) = (run[0] as usize, start..start + run.len());
        let (place, mut sum) = (places[first], forces[first - offset]);
        start = pairs.end;
        for (&second, &per_length) in later[pairs.clone()].iter().zip(&per_length[pairs]) {
            let force = (place - places[second as usize]) * per_length;
            sum += force;
            forces[second as usize - offset] -= force;
        }
        forces[first - offset] = sum;
    }
}

impl Queue {
    /// Visits the pairs within the cutoff in order. Every block but the last is full, whatever else was a candidate.
    fn each_block(&mut self, members: &Members, earlier: Range<usize>, mut visit: impl FnMut(Block)) {
        let limit = members.limit();
        let mut waiting = 0;
        for first in earlier {
            for candidates in members.candidates(first).chunks(BLOCK) {
                waiting = self.admit(waiting, first, candidates, &members.anchors, limit);
                if waiting >= BLOCK {
                    visit(self.front(BLOCK, members));
                    self.earlier.copy_within(BLOCK..waiting, 0);
                    self.later.copy_within(BLOCK..waiting, 0);
                    self.distance_squared.copy_within(BLOCK..waiting, 0);
                    waiting -= BLOCK;
                }
            }
        }
        if waiting > 0 {
            visit(self.front(waiting, members));
        }
    }

    /// Adds the candidates whose r² is below the limit, and returns how many pairs then wait. Which ones pass is hard
    /// to foresee, so each is written down and only then counted, with no branch.
    #[inline]
    fn admit(&mut self, mut waiting: usize, first: usize, candidates: &[u32], places: &[DVec3], limit: f64) -> usize {
        let place = places[first];
        for &second in candidates {
            let (slot, distance_squared) = (waiting % QUEUE, place.distance_squared(places[second as usize]));
            (self.earlier[slot], self.later[slot], self.distance_squared[slot]) =
                (first as u32, second, distance_squared);
            waiting += usize::from(distance_squared < limit);
        }
        waiting
    }

    fn front(&mut self, len: usize, Members { moved, .. }: &Members) -> Block<'_> {
        if !moved.is_empty() {
            for slot in 0..len {
                let (first, second) = (moved[self.earlier[slot] as usize], moved[self.later[slot] as usize]);
                self.distance_squared[slot] = first.distance_squared(second);
            }
        }
        Block {
            earlier: &self.earlier[..len],
            later: &self.later[..len],
            distance_squared: &self.distance_squared[..len],
        }
    }
}
