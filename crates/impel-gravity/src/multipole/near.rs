//! The last step: a leaf's bodies feel their neighbours one by one, and read the rest off the local series.

use std::ops::Range;

use fearless_simd::{f32x8, f64x8, prelude::*};

use super::lanes::{LANES, first, load, narrow, widen};
use super::series::{Local, inverse};
use super::tree::Tree;
use super::{Job, Sum};

/// The relative error of a pull in f32, from the rounding of two places, if the bodies are one leaf radius apart.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// Distances below this, in units of the neighbourhood, have cubes too small for f32.
const LEAST_DISTANCE: f64 = 1e-11;

/// Depths below this, in units of the neighbourhood, may have lost light bodies to underflow.
const LEAST_DEPTH: f32 = 1e-32;

/// A massless place that is well away from every body, in units of the neighbourhood.
const NOWHERE: [f32; 4] = [4.0, 4.0, 4.0, 0.0];

/// The bodies around a leaf in f32, measured from its centre and in units that make the largest values 1.
#[derive(Default)]
pub struct Neighbourhood {
    /// x, y, z and mass; the leaf's own bodies come first.
    columns: [Vec<f32>; 4],
    /// The sorted bodies that they came from.
    runs: Vec<Range<usize>>,
    len: usize,
    length_unit: f64,
    mass_unit: f64,
}

impl Neighbourhood {
    /// Finishes the bodies from `start` on, which lie in `leaf` and in the sphere of `local`. `near` are the other
    /// sources that `local` lacks.
    #[inline(always)]
    pub fn finish<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        (leaf, start): (u32, usize),
        near: &[u32],
        local: &Local,
        sums: &mut [Sum],
    ) {
        read_local(simd, job.tree, local, start, sums);
        self.list(job, leaf, near, local);
        if self.mass_unit == 0.0 {
            return;
        }
        self.copy(simd, job.tree, local);
        let per_length = 1.0 / self.length_unit;
        let softening_squared = (job.softening * per_length).powi(2) as f32;
        let closest = (local.radius * per_length * ROUNDING / job.accuracy).max(LEAST_DISTANCE).powi(2) as f32;
        let depth_unit = self.mass_unit * per_length;
        let units = [depth_unit * per_length, depth_unit * per_length, depth_unit * per_length, depth_unit];
        for (body, sum) in (start..).zip(sums).filter(|&(body, _)| job.is_pulled(body)) {
            let (rough, least_squared) = self.pull_on(simd, body - self.runs[0].start, softening_squared);
            let felt = if least_squared >= closest && rough[3] >= LEAST_DEPTH {
                std::array::from_fn(|part| f64::from(rough[part]) * units[part])
            } else {
                self.exact_pull_on(simd, job, body)
            };
            *sum = std::array::from_fn(|part| sum[part] + felt[part]);
        }
    }

    #[inline(always)]
    fn list(&mut self, job: &Job, leaf: u32, near: &[u32], local: &Local) {
        self.runs.clear();
        let own = job.tree.source(leaf);
        self.runs.push(own.bodies());
        let mut reach = own
            .bodies()
            .fold(job.softening, |reach, body| reach.max((job.tree.place(body) - local.centre).abs().max_element()));
        let (mut mass, mut len) = (own.mass, own.count);
        for &number in near {
            let source = job.tree.source(number);
            self.runs.push(source.bodies());
            let far_side = (source.centre - local.centre).abs().element_sum() + source.radius;
            reach = if far_side > reach { far_side } else { reach };
            (mass, len) = (mass + source.mass, len + source.count);
        }
        (self.length_unit, self.mass_unit, self.len) = (reach, mass, len as usize);
    }

    #[inline(always)]
    fn copy<S: Simd>(&mut self, simd: S, tree: &Tree, local: &Local) {
        let (per_length, per_mass) = (1.0 / self.length_unit, 1.0 / self.mass_unit);
        let room = self.len + LANES;
        let [to_x, to_y, to_z, to_mass] = self.columns.each_mut().map(|column| {
            column.resize(column.len().max(room), 0.0);
            &mut column[..room]
        });
        let [x, y, z, mass] = tree.columns.each_ref().map(|column| &column[..tree.columns[0].len()]);
        let mut end = 0;
        for run in &self.runs {
            // What a run writes past its end, the next one overwrites.
            let (mut from, mut to) = (run.start, end);
            while from < run.end {
                narrow((load(simd, x, from) - local.centre.x) * per_length).store_slice(&mut to_x[to..to + LANES]);
                narrow((load(simd, y, from) - local.centre.y) * per_length).store_slice(&mut to_y[to..to + LANES]);
                narrow((load(simd, z, from) - local.centre.z) * per_length).store_slice(&mut to_z[to..to + LANES]);
                narrow(load(simd, mass, from) * per_mass).store_slice(&mut to_mass[to..to + LANES]);
                (from, to) = (from + LANES, to + LANES);
            }
            end += run.len();
        }
        for (column, nowhere) in self.columns.iter_mut().zip(NOWHERE) {
            column[end..end + LANES].fill(nowhere);
        }
    }

    /// The acceleration and depth at one of its own bodies, and the least softened r².
    #[inline(always)]
    fn pull_on<S: Simd>(&mut self, simd: S, slot: usize, softening_squared: f32) -> ([f32; 4], f32) {
        let own: [f32; 4] = std::array::from_fn(|part| std::mem::replace(&mut self.columns[part][slot], NOWHERE[part]));
        let end = self.len.next_multiple_of(LANES);
        let [x, y, z, mass] = std::array::from_fn(|part| self.columns[part][..end].as_chunks::<LANES>().0);
        let mut sum = [f32x8::splat(simd, 0.0); 4];
        let mut least = f32x8::splat(simd, f32::MAX);
        for (((x, y), z), mass) in x.iter().zip(y).zip(z).zip(mass) {
            let x = f32x8::load_array_ref(simd, x) - own[0];
            let y = f32x8::load_array_ref(simd, y) - own[1];
            let z = f32x8::load_array_ref(simd, z) - own[2];
            let squared = x.mul_add(x, y.mul_add(y, z.mul_add(z, softening_squared)));
            let strength = f32x8::load_array_ref(simd, mass) / (squared * squared.sqrt());
            least = least.min(squared);
            for (sum, part) in sum.iter_mut().zip([x, y, z, squared]) {
                *sum = strength.mul_add(part, *sum);
            }
        }
        for (column, own) in self.columns.iter_mut().zip(own) {
            column[slot] = own;
        }
        ([sum[0].reduce_sum(), sum[1].reduce_sum(), sum[2].reduce_sum(), sum[3].reduce_sum()], least.reduce_min())
    }

    /// The same sum in f64, for a body that f32 cannot tell from its neighbour.
    #[inline(always)]
    fn exact_pull_on<S: Simd>(&self, simd: S, job: &Job, body: usize) -> Sum {
        let ([x, y, z, mass], here, zero) = (&job.tree.columns, job.tree.place(body), f64x8::splat(simd, 0.0));
        let mut sum = [zero; 4];
        let own = [self.runs[0].start..body, body + 1..self.runs[0].end];
        for run in own.iter().chain(&self.runs[1..]) {
            for from in run.clone().step_by(LANES) {
                let (x, y, z) =
                    (load(simd, x, from) - here.x, load(simd, y, from) - here.y, load(simd, z, from) - here.z);
                let squared = x.mul_add(x, y.mul_add(y, z.mul_add(z, job.softening * job.softening)));
                let mass = load(simd, mass, from);
                let pulls = first(simd, run.end - from) & mass.simd_ne(0.0);
                let strength = pulls.select(mass / (squared * squared.sqrt()), zero);
                for (sum, part) in sum.iter_mut().zip([x, y, z, squared]) {
                    *sum = strength.mul_add(part, *sum);
                }
            }
        }
        [sum[0].reduce_sum(), sum[1].reduce_sum(), sum[2].reduce_sum(), sum[3].reduce_sum()]
    }
}

/// Sets the sums of the bodies from `start` on to the local series' values.
#[inline(always)]
fn read_local<S: Simd>(simd: S, tree: &Tree, local: &Local, start: usize, sums: &mut [Sum]) {
    let per_radius = inverse(local.radius);
    for (from, sums) in (start..).step_by(LANES).zip(sums.chunks_mut(LANES)) {
        let mut u = [f32x8::splat(simd, 0.0); 3];
        for (axis, u) in u.iter_mut().enumerate() {
            *u = narrow((load(simd, &tree.columns[axis], from) - local.centre[axis]) * per_radius);
        }
        let [x, y, z, rise] = local.at(simd, u);
        let (x, y, z) = (widen(x) * local.pull, widen(y) * local.pull, widen(z) * local.pull);
        let depth = widen(rise) * (local.radius * local.pull) + local.depth;
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum = [x[lane], y[lane], z[lane], depth[lane]];
        }
    }
}
