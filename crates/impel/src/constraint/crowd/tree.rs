//! Visits the patches and seams of a layout, two halves at once.

use super::Other;
use super::faces::Faces;
use super::grip::{Grip, Status};
use super::lanes::{Quad, Twist};
use super::layout::Patch;
use super::manifold::{Manifold, Point};

/// What a patch or seam carries from step to step.
#[derive(Clone, Debug, Default)]
pub struct Held {
    /// For each batch of balls.
    pub status: Vec<Status>,
    pub grips: Vec<Grip>,
    /// For each other pair.
    pub manifolds: Vec<Manifold>,
    pub points: Vec<Point>,
    /// The contacts that began in the last step.
    pub began: Vec<(u32, Other)>,
}

/// What a solve found, in one patch or in all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Some contact is held.
    pub live: bool,
    /// The worst overlap that pushes, and the worst that is excused, as shares of their pairs' sizes.
    pub overlap: f32,
    pub excused: f32,
    /// The most of its skin that any body has used, squared: now, after this step, and after one more.
    pub strayed: [f32; 3],
    /// The work on the bodies' spins, and that of driven bodies, over the square of the unit of speed.
    pub spin_work: f64,
    pub drive_work: f64,
}

impl Tally {
    pub fn and(self, other: &Self) -> Self {
        Self {
            live: self.live | other.live,
            overlap: self.overlap.max(other.overlap),
            excused: self.excused.max(other.excused),
            strayed: [0, 1, 2].map(|k| self.strayed[k].max(other.strayed[k])),
            spin_work: self.spin_work + other.spin_work,
            drive_work: self.drive_work + other.drive_work,
        }
    }
}

/// A patch's or seam's working memory. Neighbours do not share a cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub struct Scratch {
    pub faces: Faces,
    pub bouncy: Vec<(u32, Other)>,
    pub tally: Tally,
}

/// The bodies of a part of the tree.
pub struct Slots<'a> {
    /// What the sweeps work on. A solve leaves its change here.
    pub twists: &'a mut [Twist],
    /// As they were before the solve. A solve leaves its change here too, with spins in radians.
    pub given: &'a mut [Twist],
    /// From where each was when the layout was made.
    pub shifts: &'a mut [Quad],
}

/// One patch or seam, with all that belongs to it.
pub struct Part<'a> {
    /// Its place in the layout.
    pub index: usize,
    pub patch: &'a Patch,
    pub held: &'a mut Held,
    pub scratch: &'a mut Scratch,
    pub slots: Slots<'a>,
}

/// A part of the tree.
pub struct Span<'a> {
    pub first: usize,
    pub patches: &'a [Patch],
    pub held: &'a mut [Held],
    pub scratch: &'a mut [Scratch],
    pub slots: Slots<'a>,
}

/// Whether a seam is visited before or after its halves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    SeamsFirst,
    SeamsLast,
}

/// Does two things, at once if there are threads to spare.
pub fn both<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if rayon::current_num_threads() > 1 { rayon::join(a, b) } else { (a(), b()) }
}

impl Span<'_> {
    pub fn walk(&mut self, order: Order, visit: &(dyn Fn(Part) + Sync)) {
        if order == Order::SeamsFirst {
            visit(self.middle());
        }
        if self.patches.len() > 1 {
            let (mut low, mut high) = self.halves();
            both(|| low.walk(order, visit), || high.walk(order, visit));
        }
        if order == Order::SeamsLast {
            visit(self.middle());
        }
    }

    fn middle(&mut self) -> Part<'_> {
        let (middle, Slots { twists, given, shifts }) = (self.patches.len() / 2, &mut self.slots);
        Part {
            index: self.first + middle,
            patch: &self.patches[middle],
            held: &mut self.held[middle],
            scratch: &mut self.scratch[middle],
            slots: Slots { twists, given, shifts },
        }
    }

    fn halves(&mut self) -> (Span<'_>, Span<'_>) {
        let middle = self.patches.len() / 2;
        let split = self.patches[middle / 2].slots;
        let (held, scratch) = (self.held.split_at_mut(middle), self.scratch.split_at_mut(middle));
        let (twists, given) = (self.slots.twists.split_at_mut(split), self.slots.given.split_at_mut(split));
        let shifts = self.slots.shifts.split_at_mut(split);
        let low = Span {
            first: self.first,
            patches: &self.patches[..middle],
            held: held.0,
            scratch: scratch.0,
            slots: Slots { twists: twists.0, given: given.0, shifts: shifts.0 },
        };
        let high = Span {
            first: self.first + middle + 1,
            patches: &self.patches[middle + 1..],
            held: &mut held.1[1..],
            scratch: &mut scratch.1[1..],
            slots: Slots { twists: twists.1, given: given.1, shifts: shifts.1 },
        };
        (low, high)
    }
}
