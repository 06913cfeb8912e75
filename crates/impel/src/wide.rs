//! Loops over columns, in the widest instructions that the CPU has. The choice changes no bit.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

/// A shorter loop is over before the choice would pay.
const SHORTEST: usize = 32;

/// Adds `scale` times the rates to the values.
#[inline]
pub fn add_scaled(values: &mut [f64], rates: &[f64], scale: f64) {
    #[inline(always)]
    fn plain(values: &mut [f64], rates: &[f64], scale: f64) {
        values.iter_mut().zip(rates).for_each(|(value, rate)| *value += scale * rate);
    }
    fn wide(values: &mut [f64], rates: &[f64], scale: f64) {
        dispatch!(Level::new(), _ => plain(values, rates, scale));
    }
    if values.len() < SHORTEST { plain(values, rates, scale) } else { wide(values, rates, scale) }
}

/// The same, on some bodies.
#[inline]
pub fn add_scaled_on(values: &mut [f64], rates: &[f64], scale: f64, on: &[Range<usize>]) {
    on.iter().for_each(|indices| add_scaled(&mut values[indices.clone()], &rates[indices.clone()], scale));
}

/// Euler's step on some bodies, in one pass: adds `time` times the accelerations to the velocities, and then `time` times
/// those to the positions.
pub fn kick_and_drift(
    positions: &mut [f64],
    velocities: &mut [f64],
    accelerations: &[f64],
    time: f64,
    on: &[Range<usize>],
) {
    #[inline(always)]
    fn plain(positions: &mut [f64], velocities: &mut [f64], accelerations: &[f64], time: f64) {
        for ((x, v), a) in positions.iter_mut().zip(velocities).zip(accelerations) {
            // Both are read before either is written: columns share their low address bits, which stalls a later read.
            let velocity = *v + time * a;
            (*x, *v) = (*x + time * velocity, velocity);
        }
    }
    #[inline(never)]
    fn wide(positions: &mut [f64], velocities: &mut [f64], accelerations: &[f64], time: f64) {
        dispatch!(Level::new(), _ => plain(positions, velocities, accelerations, time));
    }
    for indices in on {
        wide(&mut positions[indices.clone()], &mut velocities[indices.clone()], &accelerations[indices.clone()], time);
    }
}

/// Whether no value is infinite or NaN.
#[inline]
pub fn all_finite(values: &[f64]) -> bool {
    /// Zero times a finite number is zero, of either sign. With no early exit, this becomes vector instructions.
    #[inline(always)]
    fn plain(values: &[f64]) -> bool {
        values.iter().fold(0, |bits, value| bits | (0.0 * value).to_bits()) << 1 == 0
    }
    fn wide(values: &[f64]) -> bool {
        dispatch!(Level::new(), _ => plain(values))
    }
    if values.len() < SHORTEST { plain(values) } else { wide(values) }
}
