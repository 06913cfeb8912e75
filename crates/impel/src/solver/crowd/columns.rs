//! Passes over the state's columns, in tiles that threads share.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Simd, SimdBase};
use glam::{DQuat, DVec3};

use super::cast::Cast;
use super::lanes::{Quad, WIDTH, vectorized};
use super::tree::both;
use super::twists::{Twist, Twists};
use crate::solver::rigid;
use crate::state::{Bodies, Column, Mobility, State};

/// The rows that are worked on together, and the most that are not worth another thread.
const TILE: usize = 256;
const SHARE: usize = 4096;

/// The square of half the angle up to which a turn's series is good to round-off.
const SMALL_TURN: f64 = 0.01;

/// Calls `work` with the first row of each tile and its part of each column, and sums what it returns in a fixed order.
fn in_tiles<const N: usize>(
    bodies: &mut Bodies,
    columns: [Column; N],
    work: &(dyn Fn(usize, [&mut [f64]; N]) -> f64 + Sync),
) -> f64 {
    let columns = bodies.columns.get_disjoint_mut(columns.map(|column| usize::from(column.0)));
    let columns = columns.expect("the columns are distinct").map(|column| Arc::make_mut(column).as_mut_slice());
    split(0, columns, work)
}

fn split<const N: usize>(
    first: usize,
    columns: [&mut [f64]; N],
    work: &(dyn Fn(usize, [&mut [f64]; N]) -> f64 + Sync),
) -> f64 {
    let len = columns[0].len();
    if len <= TILE {
        return work(first, columns);
    }
    let (half, mut high) = ((len / 2).next_multiple_of(8), columns);
    let low = high.each_mut().map(|column| column.split_off_mut(..half).unwrap_or_default());
    let (low, high) = (|| split(first, low, work), || split(first + half, high, work));
    let (low, high) = if len > SHARE { both(low, high) } else { (low(), high()) };
    low + high
}

/// Σ aᵢ bᵢ, in a fixed order that suits vector units.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// The velocity that a body had before the kick that a solve follows.
///
/// An impulse's work is measured at the mean of this and the velocity after the solve. Only then does a body at rest,
/// which each kick sets moving and each solve stops, have no work done on it.
#[derive(Clone, Copy)]
pub struct Before<'a> {
    /// Whose velocities to start from, if not the bodies' own just before the change.
    pub bodies: Option<&'a Bodies>,
    /// For how long the accelerations have acted on those since.
    pub kicked: f64,
}

/// The changes that a solve found, by slot.
#[derive(Clone, Copy)]
pub struct Changes<'a> {
    pub twists: &'a [Quad],
    pub slot_of: &'a [u32],
}

impl Changes<'_> {
    pub fn of<const D: usize>(self, row: usize) -> Twist {
        Twist::at::<D>(self.twists, self.slot_of[row] as usize)
    }

    /// Writes the change of each body in a tile: the axes of its velocity, and then those of its spin.
    #[inline(always)]
    fn tile<S: Simd, const D: usize, const N: usize>(self, simd: S, rows: Range<usize>, tile: &mut [[f32; TILE]; N]) {
        let (batches, rest) = self.slot_of[rows].as_chunks::<WIDTH>();
        let last = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0));
        for (slots, start) in batches.iter().chain([&last]).zip((0..TILE).step_by(WIDTH)) {
            let Twists { velocity, spin } = Twists::<S, D>::gather(simd, self.twists, *slots);
            for (axis, values) in tile.iter_mut().enumerate() {
                let lanes = if axis < D { velocity.0[axis] } else { spin.0[axis % 3] };
                lanes.store_slice(&mut values[start..start + WIDTH]);
            }
        }
    }

    /// Adds the changes to the velocities and, if anything `turns`, to the spins. Returns their work on the velocities.
    ///
    /// `units` are those of speed and of spin.
    pub fn accelerate<const D: usize>(self, bodies: &mut Bodies, turns: bool, units: [f64; 2], before: Before) -> f64 {
        let ([x, y, z], [a, b, c]) = (Column::VELOCITY, Column::SPIN);
        match (D, turns) {
            (2, false) => self.add::<D, 2>(bodies, [x, y], units, before),
            (2, true) => self.add::<D, 3>(bodies, [x, y, c], units, before),
            (_, false) => self.add::<D, 3>(bodies, [x, y, z], units, before),
            (_, true) => self.add::<D, 6>(bodies, [x, y, z, a, b, c], units, before),
        }
    }

    fn add<const D: usize, const N: usize>(
        self,
        bodies: &mut Bodies,
        columns: [Column; N],
        [speed, spin]: [f64; 2],
        before: Before,
    ) -> f64 {
        let shared = |column: Column| bodies.columns[usize::from(column.0)].clone();
        let (mass, accelerations) = (shared(Column::MASS), Column::ACCELERATION.map(shared));
        in_tiles(bodies, columns, &|first, mut columns| {
            let (len, mut gains, mut tile) = (columns[0].len().min(TILE), [0.0; TILE], [[0.0; TILE]; N]);
            vectorized!(simd => {
                self.tile::<_, D, N>(simd, first..first + len, &mut tile);
                for (axis, (velocity, changes)) in columns.iter_mut().zip(&tile).enumerate().take(D) {
                    let (velocity, acceleration) = (&mut velocity[..len], &accelerations[axis][first..][..len]);
                    let earlier = before.bodies.map(|bodies| &bodies.column(Column::VELOCITY[axis])[first..][..len]);
                    for row in 0..len {
                        let change = f64::from(changes[row]) * speed;
                        let earlier = earlier.map_or(velocity[row], |earlier| earlier[row]);
                        let (kicked, after) = (acceleration[row] * before.kicked, velocity[row] + change);
                        (velocity[row], gains[row]) = (after, gains[row] + change * (after + earlier - kicked));
                    }
                }
                for (spins, changes) in columns.iter_mut().zip(&tile).skip(D) {
                    spins.iter_mut().zip(changes).for_each(|(value, &change)| *value += f64::from(change) * spin);
                }
                0.5 * dot(&gains[..len], &mass[first..])
            })
        })
    }
}

/// The velocity that takes a driven body along its path in a step. A jump in the path counts for nothing.
pub fn drift_velocity(from: &Bodies, to: &Bodies, row: usize, time: f64) -> DVec3 {
    let [start, end] = [from, to].map(|bodies| bodies.vector(Column::VELOCITY, row));
    let pulled = [from, to].map(|bodies| bodies.vector(Column::ACCELERATION, row).length() * time);
    let chord = (to.vector(Column::POSITION, row) - from.vector(Column::POSITION, row)) / time;
    if chord.length() <= start.length() + end.length() + pulled[0] + pulled[1] { chord } else { (start + end) * 0.5 }
}

/// Moves and turns every free body at the velocity and spin that it has.
pub fn advance(dimensions: usize, cast: &Cast, state: &mut State, time: f64) {
    let bodies = &mut state.bodies;
    if dimensions == 2 {
        let ([x, y, _], [vx, vy, _]) = (Column::POSITION, Column::VELOCITY);
        if cast.turns {
            return drift(bodies, cast, [x, y, Column::ANGLE], [vx, vy, Column::SPIN[2]], time);
        }
        return drift(bodies, cast, [x, y], [vx, vy], time);
    }
    drift(bodies, cast, Column::POSITION, Column::VELOCITY, time);
    if cast.turns {
        turn(bodies, cast, time);
    }
}

fn drift<const N: usize>(bodies: &mut Bodies, cast: &Cast, places: [Column; N], rates: [Column; N], time: f64) {
    let rates = rates.map(|column| bodies.columns[usize::from(column.0)].clone());
    in_tiles(bodies, places, &|first, places| {
        vectorized!(_simd => for (places, rates) in places.into_iter().zip(&rates) {
            for ((place, rate), &free) in places.iter_mut().zip(&rates[first..]).zip(&cast.free[first..]) {
                *place += if free { rate * time } else { 0.0 };
            }
        });
        0.0
    });
}

/// Bodies that keep their axis of spin turn through a series, which is quicker than sines.
fn turn(bodies: &mut Bodies, cast: &Cast, time: f64) {
    let spins = Column::SPIN.map(|column| bodies.columns[usize::from(column.0)].clone());
    in_tiles(bodies, Column::ORIENTATION, &|first, [x, y, z, w]| {
        let len = x.len();
        let (y, z, w, steady) = (&mut y[..len], &mut z[..len], &mut w[..len], &cast.steady[first..][..len]);
        let [a, b, c] = spins.each_ref().map(|spin| &spin[first..][..len]);
        let half_turn = |row: usize| DVec3::new(a[row], b[row], c[row]) * (0.5 * time);
        let mut large = false;
        vectorized!(_simd => for row in 0..len {
            let (half, rotation) = (half_turn(row), DQuat::from_xyzw(x[row], y[row], z[row], w[row]));
            let s = half.length_squared();
            let sinc = 1.0 + s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362_880.0))));
            let cos = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40_320.0))));
            let turned = DQuat::from_xyzw(half.x * sinc, half.y * sinc, half.z * sinc, cos) * rotation;
            let turned = turned * (1.5 - 0.5 * turned.length_squared());
            let small = steady[row] & (s > 0.0) & (s <= SMALL_TURN);
            large |= s > SMALL_TURN;
            x[row] = if small { turned.x } else { rotation.x };
            y[row] = if small { turned.y } else { rotation.y };
            z[row] = if small { turned.z } else { rotation.z };
            w[row] = if small { turned.w } else { rotation.w };
        });
        for row in
            (0..len).take_while(|_| large).filter(|&row| steady[row] && half_turn(row).length_squared() > SMALL_TURN)
        {
            let turned =
                DQuat::from_scaled_axis(half_turn(row) * 2.0) * DQuat::from_xyzw(x[row], y[row], z[row], w[row]);
            [x[row], y[row], z[row], w[row]] = turned.normalize().to_array();
        }
        0.0
    });
    for &row in &cast.boxes {
        if !cast.steady[row] && cast.actors[row].mobility == Mobility::Free {
            rigid::turn(3, bodies, row, time);
        }
    }
}
