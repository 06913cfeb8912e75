//! The broad phase: which spheres overlap.
//!
//! Spheres are sorted into levels by size, each level with a grid to suit. A sphere looks for partners in its own
//! level and in those of larger spheres, where it covers only a few cells. A grid is a plain array if its spheres
//! fill their bounds well, and otherwise has its rows scattered by a hash, so its memory is linear either way.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

/// Up to this many spheres, testing every pair is quicker than a grid.
const FEW: usize = 48;

/// The spheres that one task looks up.
const CHUNK: usize = 1024;

/// Cells are this many times as short along x, where a run of them costs no more to look up than one.
const FINE: f64 = 4.0;

/// A grid is a plain array while it has at most this many cells a sphere.
const SPARSE: f64 = 16.0;

/// Look-ups go this share further, so that round-off in cell numbers never loses a pair.
const SAFETY: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sphere {
    pub centre: DVec3,
    pub radius: f64,
    /// Two spheres that are both aloof are never paired.
    pub aloof: bool,
}

impl Sphere {
    /// One that is not overlaps nothing.
    pub fn is_sound(&self) -> bool {
        self.centre.is_finite() && self.radius >= 0.0
    }

    /// Spheres within a factor of two in size share a level.
    fn level(&self) -> (u64, bool) {
        (self.radius.abs().to_bits() >> (f64::MANTISSA_DIGITS - 1), self.aloof)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let reach = self.radius + other.radius;
        self.centre.distance_squared(other.centre) <= reach * reach
            && !(self.aloof && other.aloof)
            && self.is_sound()
            && other.is_sound()
    }
}

/// Pairs of indices in sorted order, grouped by the first, which is the smaller.
#[derive(Clone, Debug, Default)]
pub(super) struct Pairs {
    /// Where each first's group ends.
    ends: Vec<usize>,
    seconds: Vec<u32>,
}

impl Pairs {
    #[inline]
    pub fn after(&self, first: usize) -> &[u32] {
        let start = first.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.seconds[start..self.ends[first]]
    }

    pub fn len(&self) -> usize {
        self.seconds.len()
    }

    fn close_group(&mut self) {
        self.ends.push(self.seconds.len());
    }
}

/// Replaces `pairs` with those of the spheres that overlap or touch.
pub(super) fn search(spheres: &[Sphere], pairs: &mut Pairs) {
    pairs.ends.clear();
    pairs.seconds.clear();
    if spheres.len() <= FEW {
        for (first, sphere) in spheres.iter().enumerate() {
            let later = (first + 1..spheres.len()).filter(|&second| sphere.overlaps(&spheres[second]));
            pairs.seconds.extend(later.map(|second| second as u32));
            pairs.close_group();
        }
        return;
    }
    let mut members = BTreeMap::<_, Vec<u32>>::new();
    for (index, sphere) in (0..).zip(spheres).filter(|(_, sphere)| sphere.is_sound()) {
        members.entry(sphere.level()).or_default().push(index);
    }
    let levels: Vec<Level> = members.iter().map(|(&key, members)| Level::new(key, spheres, members)).collect();
    let look_up = |(chunk, spheres)| look_up(&levels, chunk * CHUNK, spheres);
    let found: Vec<Found> = if spheres.len() <= CHUNK {
        vec![look_up((0, spheres))]
    } else {
        spheres.par_chunks(CHUNK).enumerate().map(look_up).collect()
    };
    gather(&found, spheres.len(), pairs);
}

/// What a run of spheres found.
#[derive(Default)]
struct Found {
    /// The later partners of each.
    own: Pairs,
    /// The pairs whose first is a larger sphere that did not look for them.
    strays: Vec<[u32; 2]>,
}

fn look_up(levels: &[Level], offset: usize, spheres: &[Sphere]) -> Found {
    let mut found = Found::default();
    let mut near = Near::default();
    for (index, sphere) in (offset as u32..).zip(spheres) {
        if sphere.is_sound() {
            near.count = 0;
            let key = sphere.level();
            for level in levels.iter().filter(|level| level.key >= key && !(level.key.1 && sphere.aloof)) {
                let least = if level.key == key { index + 1 } else { 0 };
                level.runs(sphere, |run| near.test(sphere, least, level, run));
            }
            let near = &mut near.indices[..near.count];
            near.sort_unstable();
            // Hashed rows may share cells, so a partner can turn up twice.
            let mut last = None;
            for &other in near.iter().filter(|&&other| last.replace(other) != Some(other)) {
                if other > index {
                    found.own.seconds.push(other);
                } else {
                    found.strays.push([other, index]);
                }
            }
        }
        found.own.close_group();
    }
    found
}

/// Joins what was found into one sorted list.
fn gather(found: &[Found], count: usize, pairs: &mut Pairs) {
    let strays = || found.iter().flat_map(|found| &found.strays);
    let (starts, order) = counting_sort(count, strays().map(|&[first, second]| (first as usize, second)));
    for first in 0..count {
        let start = pairs.seconds.len();
        let own = found[first / CHUNK].own.after(first % CHUNK);
        pairs.seconds.extend_from_slice(own);
        pairs.seconds.extend_from_slice(&order[starts[first] as usize..starts[first + 1] as usize]);
        if pairs.seconds.len() > start + own.len() {
            pairs.seconds[start..].sort();
        }
        pairs.close_group();
    }
}

/// Orders values by their keys, which are below `keys`. Returns where each key's values start, and the values.
fn counting_sort(keys: usize, items: impl Iterator<Item = (usize, u32)> + Clone) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0; keys + 2];
    items.clone().for_each(|(key, _)| starts[key + 2] += 1);
    let mut total = 0;
    for start in &mut starts {
        total += *start;
        *start = total;
    }
    let mut values = vec![0; total as usize];
    items.for_each(|(key, value)| {
        values[starts[key + 1] as usize] = value;
        starts[key + 1] += 1;
    });
    (starts, values)
}

/// The partners of one sphere. `indices` is longer than `count`, so that they can be written without a branch.
#[derive(Default)]
struct Near {
    indices: Vec<u32>,
    count: usize,
}

impl Near {
    /// Adds those of a run of a level's spheres that overlap `sphere`, and whose index is at least `least`.
    #[inline]
    fn test(&mut self, sphere: &Sphere, least: u32, level: &Level, run: Range<usize>) {
        if self.indices.len() < self.count + run.len() {
            self.indices.resize(2 * (self.count + run.len()), 0);
        }
        let (slots, mut count) = (&mut self.indices[..], self.count);
        for (&(centre, radius), &index) in level.spheres[run.clone()].iter().zip(&level.indices[run]) {
            let reach = sphere.radius + radius;
            slots[count] = index;
            count += usize::from((sphere.centre.distance_squared(centre) <= reach * reach) & (index >= least));
        }
        self.count = count;
    }
}

/// The spheres of about one size, in the order of their cells.
struct Level {
    key: (u64, bool),
    /// The greatest radius.
    radius: f64,
    cells: Cells,
    /// Where each slot's spheres start.
    starts: Vec<u32>,
    indices: Vec<u32>,
    spheres: Vec<(DVec3, f64)>,
}

impl Level {
    fn new(key: (u64, bool), spheres: &[Sphere], members: &[u32]) -> Self {
        let sphere = |index: &u32| &spheres[*index as usize];
        let (mut low, mut high, mut radius) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0.0f64);
        for member in members.iter().map(sphere) {
            (low, high, radius) = (low.min(member.centre), high.max(member.centre), radius.max(member.radius));
        }
        // Spheres of no size meet only where they coincide, so any cells will do that are fine enough to part them.
        let side = if radius > 0.0 { 2.0 * radius } else { (high - low).max_element() * SAFETY };
        let cells = Cells::new(low, high, side.max(f64::MIN_POSITIVE * FINE), members.len());
        let slots: Vec<usize> = members.iter().map(|member| cells.slot(cells.of(sphere(member).centre))).collect();
        let (starts, indices) = counting_sort(cells.slots, slots.into_iter().zip(members.iter().copied()));
        let spheres = indices.iter().map(sphere).map(|sphere| (sphere.centre, sphere.radius)).collect();
        Self { key, radius, cells, starts, indices, spheres }
    }

    /// Visits runs of spheres that hold all that overlap `sphere`.
    #[inline]
    fn runs(&self, sphere: &Sphere, mut visit: impl FnMut(Range<usize>)) {
        let cells = &self.cells;
        let reach = (sphere.radius + self.radius) * (1.0 + SAFETY);
        let (low, high) = (cells.of(sphere.centre - reach), cells.of(sphere.centre + reach));
        let [low, high] = [[0, 1, 2].map(|k| low[k].max(cells.low[k])), [0, 1, 2].map(|k| high[k].min(cells.high[k]))];
        if low[0] > high[0] {
            return;
        }
        let width = (high[0].abs_diff(low[0])).min(cells.slots as u64 - 1) as usize + 1;
        for z in low[2]..=high[2] {
            for y in low[1]..=high[1] {
                let first = cells.slot([low[0], y, z]);
                let end = first + width;
                visit(self.starts[first] as usize..self.starts[end.min(cells.slots)] as usize);
                if end > cells.slots {
                    visit(0..self.starts[end - cells.slots] as usize);
                }
            }
        }
    }
}

/// A grid, and where its cells are kept. Cells that follow each other along x have slots that do.
struct Cells {
    per_length: DVec3,
    /// The cells that hold any sphere lie within these.
    low: [i64; 3],
    high: [i64; 3],
    slots: usize,
    hashed: bool,
}

impl Cells {
    fn new(low: DVec3, high: DVec3, side: f64, spheres: usize) -> Self {
        let per_length = DVec3::new(FINE, 1.0, 1.0) / side;
        let mut cells = Self { per_length, low: [0; 3], high: [0; 3], slots: 0, hashed: false };
        (cells.low, cells.high) = (cells.of(low), cells.of(high));
        let count: f64 = (0..3).map(|k| cells.high[k].abs_diff(cells.low[k]) as f64 + 1.0).product();
        cells.hashed = count > SPARSE * spheres as f64;
        cells.slots = if cells.hashed { (SPARSE as usize / 2 * spheres).next_power_of_two() } else { count as usize };
        cells
    }

    /// A cell's numbers never fall as a coordinate grows, even where they are too large to count.
    #[inline]
    fn of(&self, place: DVec3) -> [i64; 3] {
        (place * self.per_length).to_array().map(|cells| {
            let whole = cells as i64;
            whole.saturating_sub(i64::from((whole as f64) > cells))
        })
    }

    #[inline]
    fn slot(&self, cell: [i64; 3]) -> usize {
        let [x, y, z] = [0, 1, 2].map(|k| cell[k].wrapping_sub(self.low[k]) as u64);
        if self.hashed {
            // The fractional bits of the golden ratio, as in Knuth's multiplicative hashing.
            const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
            let row = (y.wrapping_mul(GOLDEN).rotate_left(29) ^ z).wrapping_mul(GOLDEN);
            (row >> 32).wrapping_add(x) as usize & (self.slots - 1)
        } else {
            let [columns, rows] = [0, 1].map(|k| self.high[k].abs_diff(self.low[k]) + 1);
            (x + columns * (y + rows * z)) as usize
        }
    }
}
