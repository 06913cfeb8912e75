//! Each body's contacts, by its row.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, u32x8};

use super::Other;
use super::grip::bits;
use super::lanes::{WIDTH, each_lane};
use super::layout::Layout;
use super::tree::Held;

/// The contacts of one body after those of another.
#[derive(Debug)]
pub struct Index {
    /// Where each row's contacts start.
    starts: Vec<u32>,
    /// What each is with, as its [`key`], with a batch of padding.
    others: Vec<u32>,
    entries: Vec<Entry>,
}

/// Where a contact is held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub patch: u32,
    /// The place, and then a bit each for [`Entry::is_ball`] and [`Entry::is_first`].
    packed: u32,
}

impl Entry {
    fn new(patch: u32, place: usize, ball: bool, first: bool) -> Self {
        Self { patch, packed: (place as u32) << 2 | u32::from(ball) << 1 | u32::from(first) }
    }

    /// A lane among the patch's balls, or else one of its manifolds.
    pub fn place(self) -> u32 {
        self.packed >> 2
    }

    pub fn is_ball(self) -> bool {
        self.packed & 2 != 0
    }

    /// Whether the listed body is the contact's first.
    pub fn is_first(self) -> bool {
        self.packed & 1 != 0
    }
}

/// Rows count up from zero, and surfaces down from the top.
fn key(other: Other) -> u32 {
    match other {
        Other::Row(row) => row,
        Other::Surface(surface) => !surface,
    }
}

/// Visits each contact once for each body in it.
#[inline(always)]
fn each_end(layout: &Layout, held: &[Held], mut visit: impl FnMut(u32, Other, Entry)) {
    for ((patch, held), number) in layout.patches.iter().zip(held).zip(0..) {
        for (batch, (rows, status)) in patch.balls.rows.iter().zip(&held.grips.status).enumerate() {
            for lane in each_lane(status.live()) {
                let ([a, b], place) = (rows[lane], batch * WIDTH + lane);
                visit(a, Other::Row(b), Entry::new(number, place, true, true));
                visit(b, Other::Row(a), Entry::new(number, place, true, false));
            }
        }
        for (place, manifold) in held.manifolds.iter().enumerate().filter(|(_, found)| !found.is_empty()) {
            let pair = &patch.pairs[manifold.pair as usize];
            visit(pair.row, pair.other, Entry::new(number, place, false, true));
            if let Other::Row(second) = pair.other {
                visit(second, Other::Row(pair.row), Entry::new(number, place, false, false));
            }
        }
    }
}

impl Index {
    pub fn new(layout: &Layout, held: &[Held]) -> Self {
        let mut starts = vec![0; layout.slot_of.len() + 2];
        each_end(layout, held, |row, _, _| starts[row as usize + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let (mut others, mut entries) = (vec![0; total as usize + WIDTH], vec![Entry::default(); total as usize]);
        each_end(layout, held, |row, other, entry| {
            let next = &mut starts[row as usize + 1];
            (others[*next as usize], entries[*next as usize]) = (key(other), entry);
            *next += 1;
        });
        starts.pop();
        Self { starts, others, entries }
    }

    #[inline(always)]
    fn range(&self, row: u32) -> Range<usize> {
        self.starts[row as usize] as usize..self.starts[row as usize + 1] as usize
    }

    pub fn of(&self, row: u32) -> impl Iterator<Item = (Other, Entry)> {
        let rows = self.starts.len() as u32 - 1;
        let other = move |key: u32| if key < rows { Other::Row(key) } else { Other::Surface(!key) };
        self.range(row).map(move |place| (other(self.others[place]), self.entries[place]))
    }

    /// The contact whose first body is `row`.
    #[inline(always)]
    pub fn find<S: Simd>(&self, simd: S, row: u32, other: Other) -> Option<Entry> {
        let (mut range, mut wanted, mut first) = (self.range(row), key(other), true);
        // A boulder has thousands of contacts, and each grain on it a few.
        if let Some(second) =
            other.row().filter(|&second| range.len() > WIDTH && self.range(second).len() < range.len())
        {
            (range, wanted, first) = (self.range(second), row, false);
        }
        while range.start < range.end {
            let found = bits(u32x8::from_slice(simd, &self.others[range.start..][..WIDTH]).simd_eq(wanted));
            let lane = found.trailing_zeros() as usize;
            if lane < WIDTH.min(range.len()) {
                return Some(self.entries[range.start + lane]).filter(|entry| entry.is_first() == first);
            }
            range.start += WIDTH;
        }
        None
    }
}
