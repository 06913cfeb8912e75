//! The constants of collocation at the eight right-hand Radau nodes (Radau IIA).
//!
//! With π the monic polynomial whose roots are the nodes, integrating from 0 maps values at the nodes to values at the
//! nodes. Its eigenvalues λ are the roots of Σ λᵏ·π⁽ᵏ⁾(0), and its eigenvectors are the polynomials Σ λᵏ·π⁽ᵏ⁺¹⁾. They
//! are four conjugate pairs, so a Newton step for all the nodes is four complex systems of one node's size (Butcher 1976).

use std::array::from_fn;
use std::ops::{Add, Mul};
use std::sync::LazyLock;

use num_complex::Complex64;

use super::super::table::{NODES as LEFT_NODES, ORDER};
use super::skyline::{Profile, Skyline};

pub const PAIRS: usize = ORDER / 2;

/// The coefficients of 12870·π: the eighth Legendre polynomial on [0, 1], less the seventh.
const NODAL: [f64; ORDER + 1] = [2.0, -128.0, 2016.0, -13440.0, 46200.0, -88704.0, 96096.0, -54912.0, 12870.0];

/// One of each pair.
pub const EIGENVALUES: [Complex64; PAIRS] = [
    Complex64::new(0.028_190_572_226_676_824, 0.072_262_399_177_771_68),
    Complex64::new(0.059_547_189_748_672_42, 0.064_411_736_066_137_07),
    Complex64::new(0.083_115_020_474_097_08, 0.043_908_175_343_952_32),
    Complex64::new(0.095_813_884_217_217_84, 0.015_538_351_834_313_817),
];

pub struct Modes {
    pub nodes: [f64; ORDER],
    /// The integral of π/8 from 0 to each node.
    pub excess: [f64; ORDER],
    /// By pair: its eigenvector's coefficients, and its values at the nodes.
    pub coefficients: [[Complex64; ORDER]; PAIRS],
    pub values: [[Complex64; ORDER]; PAIRS],
    /// By pair: the weights of the values at the nodes in its amplitude z, such that they are Σ Re(z·eigenvector).
    pub weights: [[Complex64; ORDER]; PAIRS],
}

pub static MODES: LazyLock<Modes> = LazyLock::new(|| {
    let nodes: [f64; ORDER] = from_fn(|node| 1.0 - LEFT_NODES[ORDER - 1 - node]);
    let nodal = NODAL.map(|coefficient| coefficient / NODAL[ORDER]);
    let coefficients = EIGENVALUES.map(|eigenvalue| {
        // p = π′ + λ·p′, from the highest power down.
        let (mut coefficients, mut higher) = ([Complex64::ZERO; ORDER], Complex64::ZERO);
        for k in (0..ORDER).rev() {
            higher = (k + 1) as f64 * (nodal[k + 1] + eigenvalue * higher);
            coefficients[k] = higher;
        }
        coefficients
    });
    let values = coefficients.map(|coefficients| nodes.map(|node| value(&coefficients, node)));
    let excess = nodes.map(|node| integral(&nodal, node) / ORDER as f64);
    Modes { nodes, excess, coefficients, values, weights: weights(&values) }
});

/// Inverts the matrix of the eigenvectors and their conjugates.
fn weights(values: &[[Complex64; ORDER]; PAIRS]) -> [[Complex64; ORDER]; PAIRS] {
    let (profile, mut matrix) = (Profile::new(vec![0; ORDER]), Skyline::default());
    matrix.reset(&profile);
    for (pair, values) in values.iter().enumerate() {
        for (node, value) in values.iter().enumerate() {
            *matrix.entry(&profile, node, 2 * pair) = *value;
            *matrix.entry(&profile, node, 2 * pair + 1) = value.conj();
        }
    }
    matrix.factor(&profile);
    let columns: [[Complex64; ORDER]; ORDER] = from_fn(|node| {
        let mut unit = [Complex64::ZERO; ORDER];
        unit[node] = Complex64::ONE;
        matrix.solve(&profile, &mut unit);
        unit
    });
    from_fn(|pair| from_fn(|node| columns[node][2 * pair] + columns[node][2 * pair + 1].conj()))
}

trait Number: Copy + Default + Add<Output = Self> + Mul<f64, Output = Self> {}
impl Number for f64 {}
impl Number for Complex64 {}

fn value<T: Number>(coefficients: &[T], s: f64) -> T {
    coefficients.iter().rev().fold(T::default(), |sum, &coefficient| sum * s + coefficient)
}

/// From 0 to `s`.
fn integral<T: Number>(coefficients: &[T], s: f64) -> T {
    let raised = coefficients.iter().enumerate().map(|(k, &coefficient)| coefficient * (1.0 / (k + 1) as f64));
    value(&raised.collect::<Vec<T>>(), s) * s
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_modes_are_those_of_integration_at_the_nodes() {
        for (node, &s) in MODES.nodes.iter().enumerate() {
            assert!(value(&NODAL, s).abs() < 1e-10);
            for (pair, eigenvalue) in EIGENVALUES.iter().enumerate() {
                let miss = integral(&MODES.coefficients[pair], s) - eigenvalue * MODES.values[pair][node];
                assert!(miss.l1_norm() < 1e-14, "{miss}");
            }
            for other in 0..ORDER {
                let sum: f64 = (0..PAIRS).map(|pair| (MODES.weights[pair][other] * MODES.values[pair][node]).re).sum();
                assert!((sum - f64::from(node == other)).abs() < 1e-10, "{sum}");
            }
        }
    }
}
