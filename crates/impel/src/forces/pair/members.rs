//! The bodies that a pair force acts between, and who is near whom.

use glam::DVec3;
use rayon::prelude::*;

use crate::collide::Neighbours;
use crate::forces::{BodyRanges, SHARE};
use crate::state::Moment;

/// Neighbours are listed this share beyond the cutoff. More makes searches rarer, and the list longer.
const SKIN: f64 = 0.2;

/// The bodies that take part, numbered from 0. Tracers do not.
#[derive(Default)]
pub struct Members {
    pub indices: Vec<u32>,
    /// Their places in the moment's state, which decide what is within the cutoff.
    pub anchors: Vec<DVec3>,
    /// Their places at the moment itself; empty if those are the anchors.
    pub moved: Vec<DVec3>,
    pub cutoff: Option<f64>,
    /// With a cutoff.
    neighbours: Neighbours,
    /// 0, 1, 2, …, without one.
    numbers: Vec<u32>,
}

impl Members {
    pub fn new(cutoff: Option<f64>) -> Self {
        Self { cutoff, ..Self::default() }
    }

    pub fn update(&mut self, at: &Moment, on: &BodyRanges) {
        let mass = at.mass();
        self.indices.clear();
        on.iter().for_each(|indices| self.indices.extend(indices.start as u32..indices.end as u32));
        if on.iter().any(|indices| mass[indices.clone()].iter().fold(false, |any, &mass| any | (mass <= 0.0))) {
            self.indices.retain(|&index| mass[index as usize] > 0.0);
        }
        let anchored = if self.cutoff.is_some() { &Moment::of(at.model, at.state) } else { at };
        locate(anchored, &self.indices, &mut self.anchors);
        let has_moved = !std::ptr::eq(anchored.position[0], at.position[0]);
        locate(at, if has_moved { &self.indices } else { &[] }, &mut self.moved);
        match self.cutoff {
            Some(cutoff) => _ = self.neighbours.update_places(&self.anchors, 0.5 * cutoff, SKIN * cutoff),
            None => self.numbers.extend(self.numbers.len() as u32..self.indices.len() as u32),
        }
    }

    /// The r² from which on there is no force.
    pub fn limit(&self) -> f64 {
        self.cutoff.map_or(f64::INFINITY, |cutoff| cutoff * cutoff)
    }

    pub fn places(&self) -> &[DVec3] {
        if self.moved.is_empty() { &self.anchors } else { &self.moved }
    }

    /// Adds the bodies of a member and of each later one that is within the cutoff and passes the test.
    #[inline]
    pub fn list(&self, earlier: usize, keep: impl Fn(usize) -> bool, pairs: &mut Vec<[u32; 2]>) {
        let (place, limit) = (self.anchors[earlier], self.limit());
        let later = self.candidates(earlier).iter().map(|&later| later as usize);
        let kept = later.filter(|&later| keep(later) && place.distance_squared(self.anchors[later]) < limit);
        pairs.extend(kept.map(|later| [self.indices[earlier], self.indices[later]]));
    }

    /// Adds the bodies of every pair that is within the cutoff at this moment.
    pub fn list_all(&mut self, at: &Moment, on: &BodyRanges, pairs: &mut Vec<[u32; 2]>) {
        self.update(at, on);
        (0..self.indices.len()).for_each(|earlier| self.list(earlier, |_| true, pairs));
    }

    /// The later members that may be within the cutoff of this one, in order.
    #[inline]
    pub fn candidates(&self, earlier: usize) -> &[u32] {
        match self.cutoff {
            Some(_) => self.neighbours.after(earlier),
            None => &self.numbers[earlier + 1..self.indices.len()],
        }
    }
}

/// Replaces `places` with those of some bodies.
fn locate(at: &Moment, indices: &[u32], places: &mut Vec<DVec3>) {
    let locate = |(places, indices): (&mut [DVec3], &[u32])| {
        places.iter_mut().zip(indices).for_each(|(place, &index)| *place = at.position_of(index as usize));
    };
    places.resize(indices.len(), DVec3::ZERO);
    if indices.len() <= SHARE {
        locate((places, indices));
    } else {
        places.par_chunks_mut(SHARE).zip(indices.par_chunks(SHARE)).for_each(locate);
    }
}
