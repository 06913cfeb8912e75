//! The grips of a patch's balls, as they are stored.
//!
//! A large pile's time goes into moving these to and from memory. So a 2D scene stores no z, and excuses, which are
//! rare, lie apart.

use glam::Vec3;

use super::grip::{Grip, Status};
use super::lanes::{Line, WIDTH};

/// For each batch of balls, who touches and how.
#[derive(Clone, Debug, Default)]
pub struct Grips {
    pub status: Vec<Status>,
    /// For each batch: push, rub, normal and gap. They mean nothing unless the batch is live.
    lines: Vec<Line>,
    /// These mean nothing unless some lane of the batch is excused.
    excused: Vec<Line>,
    dimensions: usize,
}

/// What one lane remembers.
#[derive(Clone, Copy, Debug)]
pub struct Lane {
    pub push: f32,
    pub rub: Vec3,
    pub normal: Vec3,
    pub excused: f32,
    pub touching: bool,
}

const fn lines_each(dimensions: usize) -> usize {
    2 + 2 * dimensions
}

impl Grips {
    /// Makes room for some batches, none of which is live.
    pub fn reset(&mut self, dimensions: usize, batches: usize) {
        self.dimensions = dimensions;
        self.status.clear();
        self.status.resize(batches, Status::default());
        grow(&mut self.lines, batches * lines_each(dimensions));
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.status) + size_of_val(&*self.lines) + size_of_val(&*self.excused)
    }

    pub fn any_live(&self) -> bool {
        self.status.iter().any(|status| status.live() != 0)
    }

    /// The grip of a live batch.
    #[inline(always)]
    pub fn get<const D: usize>(&self, batch: usize) -> Grip {
        let lines = &self.lines[batch * lines_each(D)..][..lines_each(D)];
        let vector = |first: usize| [lines[first].0, lines[first + 1].0, lines[first + D - 1].0];
        Grip {
            push: lines[0].0,
            rub: vector(1),
            normal: vector(1 + D),
            gap: lines[1 + 2 * D].0,
            excused: if self.status[batch].excused == 0 { [0.0; WIDTH] } else { self.excused[batch].0 },
        }
    }

    #[inline(always)]
    pub fn set<const D: usize>(&mut self, batch: usize, status: Status, grip: &Grip) {
        self.status[batch] = status;
        self.set_impulses::<D>(batch, grip);
        let lines = &mut self.lines[batch * lines_each(D)..][..lines_each(D)];
        for axis in 0..D {
            lines[1 + D + axis].0 = grip.normal[axis];
        }
        lines[1 + 2 * D].0 = grip.gap;
        if status.excused != 0 {
            grow(&mut self.excused, self.status.len());
            self.excused[batch].0 = grip.excused;
        }
    }

    /// Stores only the push and the rub, which are all that a sweep changes.
    #[inline(always)]
    pub fn set_impulses<const D: usize>(&mut self, batch: usize, grip: &Grip) {
        let lines = &mut self.lines[batch * lines_each(D)..][..lines_each(D)];
        lines[0].0 = grip.push;
        for axis in 0..D {
            lines[1 + axis].0 = grip.rub[axis];
        }
    }

    /// One lane of a live batch.
    #[inline(always)]
    pub fn lane(&self, batch: usize, lane: usize) -> Lane {
        let (status, dimensions) = (self.status[batch], self.dimensions);
        let lines = &self.lines[batch * lines_each(dimensions)..][..lines_each(dimensions)];
        let vector = |first: usize| {
            let z = if dimensions == 3 { lines[first + 2].0[lane] } else { 0.0 };
            Vec3::new(lines[first].0[lane], lines[first + 1].0[lane], z)
        };
        Lane {
            push: lines[0].0[lane],
            rub: vector(1),
            normal: vector(1 + dimensions),
            excused: if status.excused == 0 { 0.0 } else { self.excused[batch].0[lane] },
            touching: status.touching >> lane & 1 == 1,
        }
    }
}

/// Lengthens a list if it must, with little to spare.
#[inline(always)]
fn grow(lines: &mut Vec<Line>, len: usize) {
    if lines.len() < len {
        lines.reserve_exact(len - lines.len());
        lines.resize(len, Line::default());
    }
}
