//! A whole Verlet or Euler step for bodies that never meet or feel each other, one tile at a time while it is in cache.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Dynamics;
use crate::forces::{Accelerations, Law, SHARE, Term, clear, clip, power};
use crate::model::Model;
use crate::solver::StepContext;
use crate::state::{Column, Moment, State};
use crate::wide::{add_scaled_on, all_finite, kick_and_drift};

/// How many bodies are stepped at a time. Their columns and working memory fit the first-level cache.
const TILE: usize = 256;
/// How many bodies a thread takes at a time.
const BATCH: usize = 4 * SHARE;

/// Whether a scene's step can be fused. Each tile asks every force, so there must not be more of those than it has bodies.
pub fn applies(model: &Model, dynamics: &Dynamics, state: &State) -> bool {
    let is_plain = |term: &Term| term.local && term.names.is_empty() && term.gate.is_none() && term.drag.is_none();
    let forces = &dynamics.forces;
    state.bodies.len() >= SHARE
        && !forces.bulk.is_empty()
        && !dynamics.solid
        && state.damping.is_none()
        && !dynamics.shifts(model)
        && forces.driven.is_empty()
        && forces.active().all(is_plain)
        && forces.terms.len() <= TILE
}

/// Takes a step in place, to the time `end`. Returns whether every value stayed finite; if not, it stops short of
/// spoiling the positions and velocities at which the fault shows.
///
/// Euler finds the accelerations at the step's start, and does not keep them.
pub fn step(model: &Model, dynamics: &Dynamics, state: &mut State, context: StepContext, end: f64) -> bool {
    let (dimensions, len, euler) = (model.world.dimensions, state.bodies.len(), context.lead == 1.0);
    let kinds = [Column::POSITION, Column::VELOCITY, Column::ACCELERATION];
    let moving: Vec<Column> = kinds[..2 + usize::from(!euler)].iter().flat_map(|c| &c[..dimensions]).copied().collect();
    let slot = |column: &Column| usize::from(column.0);
    let mut taken: Vec<Vec<f64>> =
        moving.iter().map(|column| std::mem::take(Arc::make_mut(&mut state.bodies.columns[slot(column)]))).collect();

    let mut cuts: Vec<_> = taken.iter_mut().map(|column| column.chunks_mut(BATCH)).collect();
    let batches: Vec<Vec<&mut [f64]>> =
        (0..len.div_ceil(BATCH)).map(|_| cuts.iter_mut().filter_map(Iterator::next).collect()).collect();
    let job = Job { model, dynamics, state, context, t: if euler { state.t } else { end } };
    let results: Vec<Option<Vec<f64>>> = batches
        .into_par_iter()
        .enumerate()
        .map_init(|| Worker::new(&job), |worker, (batch, columns)| worker.batch(batch * BATCH, columns))
        .collect();

    let t = job.t;
    for (column, values) in moving.iter().zip(taken) {
        *Arc::make_mut(&mut state.bodies.columns[slot(column)]) = values;
    }
    let mut powers = vec![0.0; dynamics.accounts];
    for result in results {
        let Some(part) = result else {
            state.t = t;
            return false;
        };
        powers.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
    }
    state.t = end;
    state.work.accrue(&powers, if euler { context.length } else { 0.5 * context.length });
    if !euler {
        state.work.accrue(&state.loads.powers, 0.5 * context.length);
        Arc::make_mut(&mut state.loads).powers = powers;
    }
    true
}

struct Job<'a> {
    model: &'a Model,
    dynamics: &'a Dynamics,
    /// Without its moving columns.
    state: &'a State,
    context: StepContext,
    /// When the forces are found.
    t: f64,
}

/// One thread's working memory.
struct Worker<'a> {
    job: &'a Job<'a>,
    laws: Vec<(&'a Term, Box<dyn Law>)>,
    on: Vec<Range<usize>>,
    free: Vec<Range<usize>>,
    sum: [[f64; TILE]; 3],
    part: [[f64; TILE]; 3],
    foreseen: [[f64; TILE]; 3],
}

static ZEROS: [f64; TILE] = [0.0; TILE];

impl<'a> Worker<'a> {
    fn new(job: &'a Job<'a>) -> Self {
        let laws = job.dynamics.forces.active().filter_map(|term| Some((term, term.law.fork()?))).collect();
        let blank = [ZEROS; 3];
        Self { job, laws, on: Vec::new(), free: Vec::new(), sum: blank, part: blank, foreseen: blank }
    }

    /// Steps the bodies from index `first` on, and returns the powers. None if a value is not finite.
    fn batch(&mut self, first: usize, mut columns: Vec<&mut [f64]>) -> Option<Vec<f64>> {
        let (dimensions, len) = (self.job.model.world.dimensions, columns[0].len());
        let (position, rest) = columns.split_at_mut(dimensions);
        let (velocity, acceleration) = rest.split_at_mut(dimensions);
        let (h, euler) = (self.job.context.length, self.job.context.lead == 1.0);
        let mut powers = vec![0.0; self.job.dynamics.accounts];
        for start in (0..len).step_by(TILE) {
            let tile = start..len.min(start + TILE);
            let indices = first + tile.start..first + tile.end;
            clip(&self.job.dynamics.forces.free, &indices, &mut self.free);
            for axis in (0..dimensions).filter(|_| !euler) {
                let (x, v) = (&mut position[axis][tile.clone()], &mut velocity[axis][tile.clone()]);
                let (a, foreseen) = (&acceleration[axis][tile.clone()], &mut self.foreseen[axis][..tile.len()]);
                add_scaled_on(v, a, 0.5 * h, &self.free);
                add_scaled_on(x, v, h, &self.free);
                foreseen.copy_from_slice(v);
                add_scaled_on(foreseen, a, 0.5 * h, &self.free);
            }
            let (position_now, velocity_now) = (cut(position, &tile), cut(velocity, &tile));
            self.sum_forces(indices, position_now, euler.then_some(velocity_now), &mut powers)?;
            for axis in 0..dimensions {
                let (v, a) = (&mut velocity[axis][tile.clone()], &self.sum[axis][..tile.len()]);
                if euler {
                    kick_and_drift(&mut position[axis][tile.clone()], v, a, h, &self.free);
                } else {
                    add_scaled_on(v, a, 0.5 * h, &self.free);
                }
                if let Some(kept) = acceleration.get_mut(axis) {
                    kept[tile.clone()].copy_from_slice(a);
                }
            }
        }
        Some(powers)
    }

    /// Sums the forces on one tile, at these velocities or else at the foreseen ones.
    fn sum_forces(
        &mut self,
        indices: Range<usize>,
        position: [&[f64]; 3],
        velocity: Option<[&[f64]; 3]>,
        powers: &mut [f64],
    ) -> Option<()> {
        let (&Job { model, state, t, .. }, len) = (self.job, indices.len());
        let velocity = velocity.unwrap_or(self.foreseen.each_ref().map(|axis| &axis[..len]));
        let at = Moment { model, state, t, position, velocity, first: indices.start };
        let [x, y, z] = &mut self.sum;
        let mut sum = [&mut x[..len], &mut y[..len], &mut z[..len]];
        if self.laws.is_empty() {
            clear(&mut sum, at.dimensions());
        }
        for (place, (term, law)) in self.laws.iter_mut().enumerate() {
            clip(&term.indices, &indices, &mut self.on);
            if place == 0 && matches!(self.on.as_slice(), [all] if all.len() == len) {
                law.assign(&at, &mut sum);
                if let Some(account) = term.account.filter(|_| !powers.is_empty()) {
                    powers[account.place()] += power(&at, &self.on, &sum);
                }
                continue;
            }
            if place == 0 {
                clear(&mut sum, at.dimensions());
            }
            let Some(account) = term.account.filter(|_| !powers.is_empty()) else {
                law.accelerate(&at, &self.on, &mut sum);
                continue;
            };
            let mut part = blank(&mut self.part, at.dimensions(), len);
            law.accelerate(&at, &self.on, &mut part);
            powers[account.place()] += power(&at, &self.on, &part);
            sum.iter_mut()
                .zip(&part)
                .take(at.dimensions())
                .for_each(|(sum, part)| add_scaled_on(sum, part, 1.0, &self.on));
        }
        sum[..at.dimensions()].iter().all(|axis| all_finite(axis)).then_some(())
    }
}

fn blank(buffer: &mut [[f64; TILE]; 3], dimensions: usize, len: usize) -> Accelerations<'_> {
    buffer[..dimensions].fill(ZEROS);
    buffer.each_mut().map(|axis| &mut axis[..len])
}

/// One tile of a vector's columns, with zeros for a 2D scene's third.
#[inline(always)]
fn cut<'a>(columns: &'a [&mut [f64]], tile: &Range<usize>) -> [&'a [f64]; 3] {
    let depth = columns.get(2).map_or(&ZEROS[..tile.len()], |column| &column[tile.clone()]);
    [&columns[0][tile.clone()], &columns[1][tile.clone()], depth]
}
