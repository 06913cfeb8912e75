//! Visits the patches and seams of a layout, two halves at once.

use super::Other;
use super::faces::Faces;
use super::grips::Grips;
use super::lanes::Quad;
use super::layout::Patch;
use super::manifold::{Manifold, Point};

/// What a patch or seam carries from step to step.
#[derive(Clone, Debug, Default)]
pub struct Held {
    pub grips: Grips,
    /// For each pair that is not of two balls.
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
    pub twists: &'a mut [Quad],
    /// As they were before the solve. A solve leaves its change here too, with spins in radians.
    pub given: &'a mut [Quad],
    /// From where each was when the layout was made.
    pub shifts: &'a mut [Quad],
    /// The last step's [`Echo`](super::contacts::Echo), if the solve starts from it; else empty.
    pub echo: &'a [Quad],
}

impl Slots<'_> {
    fn split_at(&mut self, slot: usize) -> [Slots<'_>; 2] {
        let quad = slot * (self.twists.len() / self.shifts.len());
        let (twists, given) = (self.twists.split_at_mut(quad), self.given.split_at_mut(quad));
        let (shifts, echo) = (self.shifts.split_at_mut(slot), self.echo.split_at_checked(quad).unwrap_or_default());
        [
            Slots { twists: twists.0, given: given.0, shifts: shifts.0, echo: echo.0 },
            Slots { twists: twists.1, given: given.1, shifts: shifts.1, echo: echo.1 },
        ]
    }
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

/// Does two things, at once if there are threads to spare.
pub fn both<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if rayon::current_num_threads() > 1 { rayon::join(a, b) } else { (a(), b()) }
}

impl Span<'_> {
    /// Visits each patch and seam twice: a seam `before` its halves and `after` them.
    pub fn walk(&mut self, before: &(dyn Fn(Part) + Sync), after: &(dyn Fn(Part) + Sync)) {
        before(self.middle());
        if self.patches.len() > 1 {
            let (mut low, mut high) = self.halves();
            both(|| low.walk(before, after), || high.walk(before, after));
        }
        after(self.middle());
    }

    pub fn seams_first(&mut self, visit: &(dyn Fn(Part) + Sync)) {
        self.walk(visit, &|_| ());
    }

    pub fn seams_last(&mut self, visit: &(dyn Fn(Part) + Sync)) {
        self.walk(&|_| (), visit);
    }

    fn middle(&mut self) -> Part<'_> {
        let (middle, Slots { twists, given, shifts, echo }) = (self.patches.len() / 2, &mut self.slots);
        Part {
            index: self.first + middle,
            patch: &self.patches[middle],
            held: &mut self.held[middle],
            scratch: &mut self.scratch[middle],
            slots: Slots { twists, given, shifts, echo },
        }
    }

    fn halves(&mut self) -> (Span<'_>, Span<'_>) {
        let middle = self.patches.len() / 2;
        let (held, scratch) = (self.held.split_at_mut(middle), self.scratch.split_at_mut(middle));
        let [low, high] = self.slots.split_at(self.patches[middle / 2].slots);
        let low =
            Span { first: self.first, patches: &self.patches[..middle], held: held.0, scratch: scratch.0, slots: low };
        let high = Span {
            first: self.first + middle + 1,
            patches: &self.patches[middle + 1..],
            held: &mut held.1[1..],
            scratch: &mut scratch.1[1..],
            slots: high,
        };
        (low, high)
    }
}
