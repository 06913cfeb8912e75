//! The broad phase: which spheres overlap.
//!
//! Spheres are sorted into levels by size, each level with a grid to suit. A sphere looks for partners in its own
//! level and in those of larger spheres, where it covers only a few cells. A grid is a plain array if its spheres
//! fill their bounds well, and otherwise has its rows scattered by a hash, so its memory is linear either way.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::{Simd, SimdBase, SimdMask, dispatch, f64x8, u32x8};
use glam::{DVec3, I64Vec3};
use rayon::prelude::*;

/// Up to this many spheres, testing every pair is quicker than a grid.
const FEW: usize = 48;

/// The spheres that one task looks up.
const CHUNK: usize = 1024;

/// The spheres that are tested at once.
const LANES: usize = 8;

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
///
/// Each chunk of firsts keeps what its own task found, so no one thread has to join the lists.
#[derive(Clone, Debug, Default)]
pub(super) struct Pairs(Vec<Chunk>);

#[derive(Clone, Debug, Default)]
struct Chunk {
    /// Where each first's group ends.
    ends: Vec<usize>,
    seconds: Vec<u32>,
    /// The pairs that its spheres found with earlier, larger ones, which did not look for them.
    strays: Vec<[u32; 2]>,
}

impl Pairs {
    #[inline]
    pub fn after(&self, first: usize) -> &[u32] {
        self.0[first / CHUNK].after(first % CHUNK)
    }

    /// Does something with each chunk and the index of its first sphere.
    fn each_chunk(&mut self, work: impl Fn(usize, &mut Chunk) + Sync) {
        match &mut self.0[..] {
            [only] => work(0, only),
            chunks => chunks.par_iter_mut().with_max_len(1).enumerate().for_each(|(k, chunk)| work(k * CHUNK, chunk)),
        }
    }
}

/// Replaces `pairs` with those of the spheres that overlap or touch, unless there are more than `most`. Returns whether
/// it did.
pub(super) fn search(spheres: &[Sphere], most: usize, pairs: &mut Pairs) -> bool {
    pairs.0.resize_with(spheres.len().div_ceil(CHUNK).max(1), Chunk::default);
    pairs.0.iter_mut().for_each(Chunk::clear);
    if spheres.len() <= FEW {
        pairs.0[0].test_all(spheres);
        return true;
    }
    let (levels, best) = (Level::all(spheres), fearless_simd::Level::new());
    let found = AtomicUsize::new(0);
    let has_room = |more: usize| found.fetch_add(more, Ordering::Relaxed) + more <= most;
    pairs.each_chunk(|offset, chunk| {
        let own = &spheres[offset..spheres.len().min(offset + CHUNK)];
        dispatch!(best, simd => chunk.look_up(simd, &levels, offset, own, &has_room));
    });
    if !has_room(0) {
        *pairs = Pairs::default();
        return false;
    }
    if pairs.0.iter().any(|chunk| !chunk.strays.is_empty()) {
        let strays = pairs.0.iter().flat_map(|chunk| &chunk.strays).map(|&[first, second]| (first as usize, second));
        let (starts, seconds) = counting_sort(spheres.len(), strays);
        pairs.each_chunk(|offset, chunk| chunk.take_in(&starts[offset..], &seconds));
    }
    true
}

impl Chunk {
    #[inline]
    fn after(&self, first: usize) -> &[u32] {
        let start = first.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.seconds[start..self.ends[first]]
    }

    fn clear(&mut self) {
        self.ends.clear();
        self.seconds.clear();
        self.strays.clear();
    }

    fn close_group(&mut self) {
        self.ends.push(self.seconds.len());
    }

    fn test_all(&mut self, spheres: &[Sphere]) {
        for (first, sphere) in spheres.iter().enumerate() {
            let later = (first + 1..spheres.len()).filter(|&second| sphere.overlaps(&spheres[second]));
            self.seconds.extend(later.map(|second| second as u32));
            self.close_group();
        }
    }

    /// It tells `has_room` of the pairs that it finds, many at a time, and gives up when that says no.
    #[inline(always)]
    fn look_up<S: Simd>(
        &mut self,
        simd: S,
        levels: &[Level],
        offset: usize,
        spheres: &[Sphere],
        has_room: &impl Fn(usize) -> bool,
    ) {
        /// Threads would fight over a count that they added to more often.
        const UNTOLD: usize = 1 << 14;
        if !has_room(0) {
            return;
        }
        let mut told = 0;
        // The lists' headers lie beside those of other threads' chunks, so they are worked on elsewhere.
        let (mut own, mut near, mut runs) = (std::mem::take(self), Near::default(), Vec::new());
        for (index, sphere) in (offset as u32..).zip(spheres) {
            if sphere.is_sound() {
                near.count = 0;
                let key = sphere.level();
                for level in levels.iter().filter(|level| level.key >= key && !(level.key.1 && sphere.aloof)) {
                    let least = if level.key == key { index + 1 } else { 0 };
                    level.runs(sphere, &mut runs);
                    near.test(simd, sphere, least, level, &runs);
                }
                let near = &mut near.indices[..near.count];
                near.sort_unstable();
                // Hashed rows may share cells, so a partner can turn up twice.
                let mut last = None;
                for &other in near.iter().filter(|&&other| last.replace(other) != Some(other)) {
                    if other > index {
                        own.seconds.push(other);
                    } else {
                        own.strays.push([other, index]);
                    }
                }
            }
            own.close_group();
            let found = own.seconds.len() + own.strays.len();
            if found > told + UNTOLD && !has_room(found - std::mem::replace(&mut told, found)) {
                break;
            }
        }
        has_room(own.seconds.len() + own.strays.len() - told);
        *self = own;
    }

    /// Adds to each first's group the `seconds` from its place in `starts` to the next.
    fn take_in(&mut self, starts: &[u32], seconds: &[u32]) {
        let found = std::mem::take(self);
        for (first, range) in starts.windows(2).take(found.ends.len()).enumerate() {
            let start = self.seconds.len();
            self.seconds.extend_from_slice(found.after(first));
            self.seconds.extend_from_slice(&seconds[range[0] as usize..range[1] as usize]);
            self.seconds[start..].sort();
            self.close_group();
        }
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

/// For each byte, the places of its set bits, in order.
static SET_BITS: [[u32; LANES]; 256] = {
    let mut table = [[0; LANES]; 256];
    let mut byte = 1;
    while byte < table.len() {
        let highest = byte.ilog2();
        table[byte] = table[byte - (1 << highest)];
        table[byte][byte.count_ones() as usize - 1] = highest;
        byte += 1;
    }
    table
};

/// The partners of one sphere. `indices` is longer than `count`, so that they can be written without a branch.
#[derive(Default)]
struct Near {
    indices: Vec<u32>,
    count: usize,
}

impl Near {
    /// Adds those in runs of a level's spheres that overlap `sphere`, and whose index is at least `least`.
    #[inline(always)]
    fn test<S: Simd>(&mut self, simd: S, sphere: &Sphere, least: u32, level: &Level, runs: &[Range<usize>]) {
        let most = self.count + runs.iter().map(Range::len).sum::<usize>() + LANES;
        if self.indices.len() < most {
            self.indices.resize(2 * most, 0);
        }
        let (found, mut count) = (&mut self.indices[..], self.count);
        let (Sphere { centre, radius, .. }, least) = (*sphere, u32x8::splat(simd, least));
        let indices = &level.indices[..];
        let [xs, ys, zs, radii] = &level.columns;
        let (xs, ys, zs) = (&xs[..indices.len()], &ys[..indices.len()], &zs[..indices.len()]);
        let radii = &radii[..indices.len()];
        for run in runs {
            let mut start = run.start;
            while start < run.end {
                let block = start..start + LANES;
                let later = least.simd_le(u32x8::from_slice(simd, &indices[block.clone()])).to_bitmask();
                let x = f64x8::from_slice(simd, &xs[block.clone()]) - centre.x;
                let y = f64x8::from_slice(simd, &ys[block.clone()]) - centre.y;
                let z = f64x8::from_slice(simd, &zs[block.clone()]) - centre.z;
                let reach = f64x8::from_slice(simd, &radii[block]) + radius;
                let within = (x * x + y * y + z * z).simd_le(reach * reach).to_bitmask();
                let hits = (within & later & ((1 << (run.end - start).min(LANES)) - 1)) as u8;
                let places = u32x8::from_slice(simd, &SET_BITS[usize::from(hits)]) + start as u32;
                places.store_slice(&mut found[count..count + LANES]);
                count += hits.count_ones() as usize;
                start += LANES;
            }
        }
        for place in &mut found[self.count..count] {
            *place = indices[*place as usize];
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
    /// These, and the columns of x, y, z and radius, are padded so that a block can start at any sphere.
    indices: Vec<u32>,
    columns: [Vec<f64>; 4],
}

impl Level {
    /// From the smallest spheres up.
    fn all(spheres: &[Sphere]) -> Vec<Self> {
        let (mut members, mut start) = (BTreeMap::<_, Vec<u32>>::new(), 0);
        for run in spheres.chunk_by(|a, b| a.level() == b.level()) {
            let sound = (start..).zip(run).filter(|(_, sphere)| sphere.is_sound());
            members.entry(run[0].level()).or_default().extend(sound.map(|(index, _)| index));
            start += run.len() as u32;
        }
        members.retain(|_, members| !members.is_empty());
        members.iter().map(|(&key, members)| Self::new(key, spheres, members)).collect()
    }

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
        let (starts, mut indices) = counting_sort(cells.slots, slots.into_iter().zip(members.iter().copied()));
        indices.extend([0; LANES]);
        let column = |k: usize| indices.iter().map(sphere).map(|s| s.centre.extend(s.radius)[k]).collect();
        Self { key, radius, cells, starts, columns: std::array::from_fn(column), indices }
    }

    /// Replaces `runs` with runs of spheres that hold all that overlap `sphere`.
    #[inline]
    fn runs(&self, sphere: &Sphere, runs: &mut Vec<Range<usize>>) {
        runs.clear();
        let cells = &self.cells;
        let reach = (sphere.radius + self.radius) * (1.0 + SAFETY);
        let low = cells.of(sphere.centre - reach).max(cells.low);
        let high = cells.of(sphere.centre + reach).min(cells.high);
        if low.x > high.x {
            return;
        }
        let width = (high.x.abs_diff(low.x)).min(cells.slots as u64 - 1) as usize + 1;
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                let first = cells.slot(I64Vec3::new(low.x, y, z));
                let end = first + width;
                runs.push(self.starts[first] as usize..self.starts[end.min(cells.slots)] as usize);
                if end > cells.slots {
                    runs.push(0..self.starts[end - cells.slots] as usize);
                }
            }
        }
    }
}

/// A grid, and where its cells are kept. Cells that follow each other along x have slots that do.
struct Cells {
    per_length: DVec3,
    /// The cells that hold any sphere lie within these.
    low: I64Vec3,
    high: I64Vec3,
    slots: usize,
    hashed: bool,
}

impl Cells {
    fn new(low: DVec3, high: DVec3, side: f64, spheres: usize) -> Self {
        let per_length = DVec3::new(FINE, 1.0, 1.0) / side;
        let mut cells = Self { per_length, low: I64Vec3::ZERO, high: I64Vec3::ZERO, slots: 0, hashed: false };
        (cells.low, cells.high) = (cells.of(low), cells.of(high));
        let count: f64 = (0..3).map(|k| cells.high[k].abs_diff(cells.low[k]) as f64 + 1.0).product();
        cells.hashed = count > SPARSE * spheres as f64;
        cells.slots = if cells.hashed { (SPARSE as usize / 2 * spheres).next_power_of_two() } else { count as usize };
        cells
    }

    /// A cell's numbers never fall as a coordinate grows, even where they are too large to count.
    #[inline]
    fn of(&self, place: DVec3) -> I64Vec3 {
        let cells = place * self.per_length;
        let whole = cells.as_i64vec3();
        whole.saturating_sub(whole.as_dvec3().cmpgt(cells).into())
    }

    #[inline]
    fn slot(&self, cell: I64Vec3) -> usize {
        let [x, y, z] = cell.wrapping_sub(self.low).as_u64vec3().to_array();
        if self.hashed {
            // The fractional bits of the golden ratio, as in Knuth's multiplicative hashing.
            const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
            let row = (y.wrapping_mul(GOLDEN).rotate_left(29) ^ z).wrapping_mul(GOLDEN);
            (row >> 32).wrapping_add(x) as usize & (self.slots - 1)
        } else {
            let [columns, rows, _] = (self.high - self.low + 1).as_u64vec3().to_array();
            (x + columns * (y + rows * z)) as usize
        }
    }
}
