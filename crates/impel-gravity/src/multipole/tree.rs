//! The tree of cells, each with its mass and moments, built afresh for every evaluation.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x8, f64x8, prelude::*, u32x8};
use glam::DVec3;
use seq_macro::seq;

use super::BODIES_PER_TASK;
use super::lanes::{LANES, load_some, narrow};
use super::series::{Moments, inverse, monomials};
use super::split::{Entry, Outline, split};
use super::terms::{FIRST_MOMENT, MOMENTS};
use crate::System;

/// A cell, or a single body, as something that pulls.
#[derive(Clone, Copy, Default)]
pub struct Source {
    /// Of mass.
    pub centre: DVec3,
    /// To the farthest body that pulls.
    pub radius: f64,
    pub mass: f64,
    /// The fourth root of the mean fourth power of its mass's distance from the centre.
    pub spread: f64,
    /// The number of its second half; 0 if it has no halves. The first half is the next cell.
    pub second: u32,
    /// The numbers of its halves, with 0 for one that has no mass.
    pub pulling_halves: [u32; 2],
    /// Its first body, in sorted order.
    pub start: u32,
    pub count: u32,
}

/// Eight [`Source`]s.
pub struct Gathered<S: Simd> {
    pub centre: [f64x8<S>; 3],
    pub radius: f64x8<S>,
    pub mass: f64x8<S>,
    pub spread: f64x8<S>,
    pub pulling_halves: [u32x8<S>; 2],
}

/// A cell, or a single body, as a place where the field is wanted.
#[derive(Clone, Copy, Default)]
pub struct Target {
    pub centre: DVec3,
    pub radius: f64,
    /// Whether any of its bodies is pulled.
    pub is_wanted: bool,
}

/// Cells are numbered from the root, 0. The numbers after theirs stand for single bodies, in sorted order.
#[derive(Default)]
pub struct Tree {
    /// The bodies that take any part, sorted.
    pub entries: Vec<Entry>,
    /// Their x, y, z and pulling mass, with spare lanes at the end.
    pub columns: [Vec<f64>; 4],
    pub sources: Vec<Source>,
    pub targets: Vec<Target>,
    /// With one more at the end, all zero, for single bodies.
    moments: Vec<Moments>,
    outlines: Vec<Outline>,
}

/// One cell with everything in it.
struct Branch<'a> {
    number: usize,
    start: usize,
    entries: &'a [Entry],
    outlines: &'a [Outline],
    columns: [&'a mut [f64]; 4],
    sources: &'a mut [Source],
    targets: &'a mut [Target],
    moments: &'a mut [Moments],
}

impl Source {
    #[inline(always)]
    pub fn bodies(&self) -> Range<usize> {
        self.start as usize..(self.start + self.count) as usize
    }
}

impl Tree {
    /// Builds the cells over `entries`, of which there must be some, all finite.
    pub fn build(&mut self, system: &System) {
        self.outlines.clear();
        split(&mut self.entries, 0, &mut self.outlines);
        let (bodies, cells) = (self.entries.len(), self.outlines.len());
        self.sources.resize(cells, Source::default());
        self.targets.resize(cells, Target::default());
        self.moments.resize(cells, Moments::default());
        self.moments.push(Moments::default());
        let columns = self.columns.each_mut().map(|column| {
            column.resize(bodies + LANES, 0.0);
            &mut column[..bodies]
        });
        let Self { entries, outlines, sources, targets, moments, .. } = self;
        Branch { number: 0, start: 0, entries, outlines, columns, sources, targets, moments }.fill(system);
    }

    #[inline(always)]
    pub fn source(&self, number: u32) -> Source {
        match self.sources.get(number as usize) {
            Some(cell) => *cell,
            None => self.body_as_source(number as usize - self.sources.len()),
        }
    }

    #[inline(always)]
    fn body_as_source(&self, body: usize) -> Source {
        let (centre, mass) = (self.place(body), self.columns[3][body]);
        Source { centre, mass, start: body as u32, count: 1, ..Source::default() }
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, numbers: u32x8<S>) -> Gathered<S> {
        let bodies;
        let sources = if numbers.simd_lt(self.sources.len() as u32).all_true() {
            seq!(LANE in 0..8 { [#(&self.sources[numbers[LANE] as usize],)*] })
        } else {
            bodies = self.cells_or_bodies(&numbers);
            bodies.each_ref()
        };
        macro_rules! lanes {
            ($($part:tt)*) => { seq!(LANE in 0..8 { [#(sources[LANE].$($part)*,)*] }).simd_into(simd) };
        }
        Gathered {
            centre: [lanes!(centre.x), lanes!(centre.y), lanes!(centre.z)],
            radius: lanes!(radius),
            mass: lanes!(mass),
            spread: lanes!(spread),
            pulling_halves: [lanes!(pulling_halves[0]), lanes!(pulling_halves[1])],
        }
    }

    #[cold]
    fn cells_or_bodies(&self, numbers: &[u32; LANES]) -> [Source; LANES] {
        numbers.map(|number| self.source(number))
    }

    #[inline(always)]
    pub fn moments(&self, number: u32) -> &Moments {
        &self.moments[(number as usize).min(self.moments.len() - 1)]
    }

    pub fn number_of_body(&self, body: usize) -> u32 {
        (self.sources.len() + body) as u32
    }

    #[inline(always)]
    pub fn place(&self, body: usize) -> DVec3 {
        DVec3::new(self.columns[0][body], self.columns[1][body], self.columns[2][body])
    }
}

impl Branch<'_> {
    fn fill(&mut self, system: &System) {
        let Outline { centre, bodies: count, cells } = self.outlines[0];
        let mut source = Source { start: self.start as u32, count, ..Source::default() };
        let is_wanted;
        if cells == 1 {
            (source.centre, source.mass) = self.copy_bodies(system);
            is_wanted = self.entries.iter().any(|entry| system.role(entry.body()).pulled);
        } else {
            let (mut first, mut second) = self.halves();
            if first.entries.len().min(second.entries.len()) > BODIES_PER_TASK {
                rayon::join(|| first.fill(system), || second.fill(system));
            } else {
                first.fill(system);
                second.fill(system);
            }
            let (a, b) = (first.sources[0], second.sources[0]);
            let (heavy, light) = if a.mass >= b.mass { (a, b) } else { (b, a) };
            source.mass = a.mass + b.mass;
            source.centre = heavy.centre + (light.centre - heavy.centre) * (light.mass * inverse(source.mass));
            source.second = second.number as u32;
            source.pulling_halves =
                [&first, &second].map(|half| if half.sources[0].mass == 0.0 { 0 } else { half.number as u32 });
            is_wanted = first.targets[0].is_wanted || second.targets[0].is_wanted;
        }
        let radius;
        (source.radius, radius) = dispatch!(Level::new(), simd => self.radii(simd, source.centre, centre));
        self.sources[0] = source;
        self.targets[0] = Target { centre, radius, is_wanted };
        self.moments[0] = match cells {
            1 => dispatch!(Level::new(), simd => self.moments_of_bodies(simd)),
            _ => self.moments_of_halves(),
        };
        self.sources[0].spread = source.radius * self.moments[0].spread();
    }

    fn halves(&mut self) -> (Branch<'_>, Branch<'_>) {
        let (bodies, cells) = (self.outlines[1].bodies as usize, self.outlines[1].cells as usize);
        let (entries, outlines) = (self.entries.split_at(bodies), self.outlines[1..].split_at(cells));
        let [x, y, z, mass] = self.columns.each_mut().map(|column| column.split_at_mut(bodies));
        let (sources, targets) = (self.sources[1..].split_at_mut(cells), self.targets[1..].split_at_mut(cells));
        let moments = self.moments[1..].split_at_mut(cells);
        let first = Branch {
            number: self.number + 1,
            start: self.start,
            entries: entries.0,
            outlines: outlines.0,
            columns: [x.0, y.0, z.0, mass.0],
            sources: sources.0,
            targets: targets.0,
            moments: moments.0,
        };
        let second = Branch {
            number: first.number + cells,
            start: self.start + bodies,
            entries: entries.1,
            outlines: outlines.1,
            columns: [x.1, y.1, z.1, mass.1],
            sources: sources.1,
            targets: targets.1,
            moments: moments.1,
        };
        (first, second)
    }

    /// Fills a leaf's columns, and returns its centre of mass and its mass.
    fn copy_bodies(&mut self, system: &System) -> (DVec3, f64) {
        let [x, y, z, masses] = &mut self.columns;
        for (k, entry) in self.entries.iter().enumerate() {
            [x[k], y[k], z[k], _] = entry.0;
            masses[k] = if system.role(entry.body()).pulls { system.mass[entry.body()] } else { 0.0 };
        }
        // Measured from a body that pulls, the centre of sources that share one spot is exactly that spot.
        let origin = DVec3::from_slice(&self.entries[masses.iter().position(|&mass| mass != 0.0).unwrap_or(0)].0);
        let (mut moment, mut total) = (DVec3::ZERO, 0.0);
        for (entry, &mass) in self.entries.iter().zip(masses.iter()) {
            moment += (DVec3::from_slice(&entry.0) - origin) * mass;
            total += mass;
        }
        (origin + moment * inverse(total), total)
    }

    /// The places and masses of up to eight bodies. Spare lanes repeat the first body, massless.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, start: usize) -> [f64x8<S>; 4] {
        let [x, y, z, mass] = &self.columns;
        [
            load_some(simd, &x[start..], x[0]),
            load_some(simd, &y[start..], y[0]),
            load_some(simd, &z[start..], z[0]),
            load_some(simd, &mass[start..], 0.0),
        ]
    }

    /// How far the bodies that pull reach from one point, and all bodies from another.
    #[inline(always)]
    fn radii<S: Simd>(&self, simd: S, source: DVec3, target: DVec3) -> (f64, f64) {
        let zero = f64x8::splat(simd, 0.0);
        let (mut pulling, mut all) = (zero, zero);
        for start in (0..self.entries.len()).step_by(LANES) {
            let [x, y, z, mass] = self.load(simd, start);
            let (dx, dy, dz) = (x - source.x, y - source.y, z - source.z);
            pulling = pulling.max(mass.simd_eq(0.0).select(zero, dx.mul_add(dx, dy.mul_add(dy, dz * dz))));
            let (dx, dy, dz) = (x - target.x, y - target.y, z - target.z);
            all = all.max(dx.mul_add(dx, dy.mul_add(dy, dz * dz)));
        }
        (pulling.reduce_max().sqrt(), all.reduce_max().sqrt())
    }

    #[inline(always)]
    fn moments_of_bodies<S: Simd>(&self, simd: S) -> Moments {
        let Source { centre, radius, mass: total, .. } = self.sources[0];
        let (per_radius, zero) = (-inverse(radius), f64x8::splat(simd, 0.0));
        let mut sums = [f32x8::splat(simd, 0.0); MOMENTS];
        for start in (0..self.entries.len()).step_by(LANES) {
            let [x, y, z, mass] = self.load(simd, start);
            // A body that pulls nothing may lie so far outside the radius that its powers overflow.
            let scale = mass.simd_eq(0.0).select(zero, f64x8::splat(simd, per_radius));
            let u = [narrow((x - centre.x) * scale), narrow((y - centre.y) * scale), narrow((z - centre.z) * scale)];
            let monomials = monomials(narrow(mass * inverse(total)), u);
            seq!(TERM in 4..35 { sums[TERM] += monomials[TERM]; });
        }
        let mut moments = Moments::default();
        for (moment, sum) in moments.0.iter_mut().zip(&sums[FIRST_MOMENT..]) {
            *moment = sum.reduce_sum();
        }
        moments
    }

    fn moments_of_halves(&self) -> Moments {
        let (whole, mut moments) = (self.sources[0], Moments::default());
        let per_radius = inverse(whole.radius);
        for half in [1, whole.second as usize - self.number] {
            let Source { centre, radius, mass, .. } = self.sources[half];
            if mass != 0.0 {
                let shift = (whole.centre - centre) * per_radius;
                moments.add(&self.moments[half], mass / whole.mass, radius * per_radius, shift);
            }
        }
        moments
    }
}
