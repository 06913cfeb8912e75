//! Sorts the bodies so that each cell of a binary tree holds one run of them.

use fearless_simd::{Level, dispatch, f64x4, prelude::*};
use glam::DVec3;

use super::BODIES_PER_TASK;

/// The most bodies in a leaf.
const LEAF: usize = 24;

/// Past this depth cells are halved by count, which bounds the stack. Three cuts halve a length, so it takes
/// bodies spread evenly over forty powers of ten.
const DEEPEST_CUT_BY_PLACE: usize = 400;

/// A body's place, and then its index.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Entry(pub [f64; 4]);

impl Entry {
    pub fn body(&self) -> usize {
        self.0[3] as u32 as usize
    }
}

/// A cell, in a list where each is followed by the cells of its first half and then those of its second.
#[derive(Clone, Copy)]
pub struct Outline {
    /// Of the box around its bodies.
    pub centre: DVec3,
    pub bodies: u32,
    /// Itself and all within it.
    pub cells: u32,
}

/// Sorts the entries and appends their cells.
pub fn split(entries: &mut [Entry], depth: usize, outlines: &mut Vec<Outline>) {
    let own = outlines.len();
    let (centre, half) = dispatch!(Level::new(), simd => cut(simd, entries, depth));
    outlines.push(Outline { centre, bodies: entries.len() as u32, cells: 1 });
    let Some(half) = half else { return };
    let (first, second) = entries.split_at_mut(half);
    if first.len().min(second.len()) > BODIES_PER_TASK {
        let mut later = Vec::new();
        rayon::join(|| split(first, depth + 1, outlines), || split(second, depth + 1, &mut later));
        outlines.append(&mut later);
    } else {
        split(first, depth + 1, outlines);
        split(second, depth + 1, outlines);
    }
    outlines[own].cells = (outlines.len() - own) as u32;
}

/// The middle of the entries' box and, unless they make a leaf, how many lie before a cut across its longest side.
#[inline(always)]
fn cut<S: Simd>(simd: S, entries: &mut [Entry], depth: usize) -> (DVec3, Option<usize>) {
    let start = f64x4::load_array(simd, entries[0].0);
    let (mut low, mut high) = (start, start);
    for entry in entries.iter() {
        let place = f64x4::load_array(simd, entry.0);
        (low, high) = (low.min(place), high.max(place));
    }
    let (low, high) = (DVec3::from_slice(low.as_slice()), DVec3::from_slice(high.as_slice()));
    let centre = low.midpoint(high);
    if entries.len() <= LEAF {
        return (centre, None);
    }
    let axis = (high - low).max_position();
    let mut before = 0;
    if depth < DEEPEST_CUT_BY_PLACE {
        // Swapping every entry, wanted or not, leaves no branch to mispredict.
        for k in 0..entries.len() {
            let entry = entries[k];
            entries[k] = std::mem::replace(&mut entries[before], entry);
            before += usize::from(entry.0[axis] < centre[axis]);
        }
    }
    if before == 0 || before == entries.len() {
        before = entries.len() / 2;
        entries.select_nth_unstable_by(before, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    }
    (centre, Some(before))
}
