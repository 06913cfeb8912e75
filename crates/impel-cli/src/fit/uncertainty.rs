//! Standard errors, and which params the data cannot settle.
//!
//! With J the derivatives of the residuals and A = (JᵀJ)⁻¹, the covariance is A·(Σ σ²·JᵀJ)·A, where the sum is over the
//! measured columns, each with its own rows of J and its own scatter σ. For one column that is the usual σ²·A.

use rayon::prelude::*;

use super::problem::{NUDGE, Problem, sum_of_squares};
use super::search::Minimum;

/// A param is unseen if changing it by its whole size moves the model by less than this of the data's extent.
const UNSEEN: f64 = 1e-8;
/// Params are entangled if leaving the others free multiplies a variance by more than this. Derivatives by central
/// differences cannot resolve more.
const ENTANGLED: f64 = 1e7;
/// Added to the diagonal of the normalised JᵀJ, so that entangled params leave the others their errors.
const RIDGE: f64 = 1e-10;
/// Beyond this correlation, the data hardly tell two params apart.
const CORRELATED: f64 = 0.999;

/// How well the data settle one param.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certainty {
    StandardError(f64),
    /// Others can make up for any change in it.
    Entangled,
    /// It has no effect on what was measured.
    Unseen,
}

pub struct Uncertainty {
    pub params: Vec<Certainty>,
    /// Pairs of settled params that go closely together, with their correlation.
    pub correlated: Vec<(usize, usize, f64)>,
}

type Matrix = Vec<Vec<f64>>;

pub fn uncertainty(problem: &Problem, minimum: &Minimum) -> Uncertainty {
    let count = minimum.values.len();
    let (norms, slopes): (Vec<f64>, Matrix) = (0..count).into_par_iter().map(|k| slope(problem, minimum, k)).unzip();
    let grams: Vec<Matrix> = (0..problem.columns())
        .map(|column| {
            let entries = |k: usize| problem.column(&slopes[k], column);
            matrix(count, |i, j| entries(i).zip(entries(j)).map(|(a, b)| a * b).sum())
        })
        .collect();
    let ridge = |i: usize, j: usize| if i == j { RIDGE } else { 0.0 };
    let inverse = invert(matrix(count, |i, j| ridge(i, j) + grams.iter().map(|gram| gram[i][j]).sum::<f64>()));
    let variances = grams.iter().enumerate().map(|(column, gram)| {
        let residuals: Vec<_> = problem.column(&minimum.residuals, column).collect();
        let absorbed = product(&inverse, gram).iter().enumerate().map(|(k, row)| row[k]).sum::<f64>();
        let absorbed = absorbed + f64::from(problem.zeroed == Some(column));
        sum_of_squares(&residuals) / (residuals.len() as f64 - absorbed).max(1.0)
    });
    let variances: Vec<_> = variances.collect();
    let scatter =
        matrix(count, |i, j| grams.iter().zip(&variances).map(|(gram, variance)| variance * gram[i][j]).sum());
    let covariance = product(&product(&inverse, &scatter), &inverse);

    let certainty = |k: usize| match norms[k] {
        0.0 => Certainty::Unseen,
        _ if inverse[k][k] > ENTANGLED => Certainty::Entangled,
        norm => Certainty::StandardError(covariance[k][k].max(0.0).sqrt() / norm),
    };
    let params: Vec<_> = (0..count).map(certainty).collect();
    let settled = |k: usize| matches!(params[k], Certainty::StandardError(_));
    let pairs = (0..count).flat_map(|i| (i + 1..count).map(move |j| (i, j))).filter(|&(i, j)| settled(i) && settled(j));
    let correlations = pairs.map(|(i, j)| (i, j, inverse[i][j] / (inverse[i][i] * inverse[j][j]).sqrt()));
    let correlated = correlations.filter(|pair| pair.2.abs() > CORRELATED).collect();
    Uncertainty { params, correlated }
}

/// The derivative of the residuals by one param, as a length and a direction. Both are zero if the param is unseen.
fn slope(problem: &Problem, minimum: &Minimum, k: usize) -> (f64, Vec<f64>) {
    let (unknown, value) = (&problem.unknowns[k], minimum.values[k]);
    let scale = unknown.scale(value);
    let [(low, below), (high, above)] = [-1.0, 1.0].map(|side| {
        let (mut values, mut residuals) = (minimum.values.clone(), minimum.residuals.clone());
        values[k] = unknown.clamp(value + side * NUDGE * scale);
        match problem.residuals(&values, &mut residuals) {
            Ok(()) => (values[k], residuals),
            Err(_) => (value, minimum.residuals.clone()),
        }
    });
    let changes: Vec<_> = above.iter().zip(&below).map(|(above, below)| above - below).collect();
    let change = sum_of_squares(&changes).sqrt();
    let norm = change / (high - low);
    if norm * scale > UNSEEN * problem.extent() * (changes.len() as f64).sqrt() {
        (norm, changes.iter().map(|entry| entry / change).collect())
    } else {
        (0.0, vec![0.0; changes.len()])
    }
}

fn matrix(size: usize, entry: impl Fn(usize, usize) -> f64) -> Matrix {
    (0..size).map(|i| (0..size).map(|j| entry(i, j)).collect()).collect()
}

fn product(a: &Matrix, b: &Matrix) -> Matrix {
    matrix(a.len(), |i, j| a[i].iter().zip(b).map(|(entry, row)| entry * row[j]).sum())
}

/// Gauss–Jordan elimination in place. A positive definite matrix needs no pivoting.
fn invert(mut a: Matrix) -> Matrix {
    for k in 0..a.len() {
        let pivot = std::mem::replace(&mut a[k][k], 1.0);
        a[k].iter_mut().for_each(|entry| *entry /= pivot);
        let pivot_row = a[k].clone();
        for (_, row) in a.iter_mut().enumerate().filter(|&(i, _)| i != k) {
            let factor = std::mem::take(&mut row[k]);
            row.iter_mut().zip(&pivot_row).for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
    }
    a
}
