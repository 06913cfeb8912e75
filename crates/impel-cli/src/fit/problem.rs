//! A least-squares problem: measured columns, a model of them, and the params to find.

use std::ops::RangeInclusive;

/// Fills `rows × columns` values, a row after another, for as many rows as fit in the slice.
pub type Model<'a> = dyn Fn(&[f64], &mut [f64]) -> Result<(), String> + Sync + 'a;

/// A param to find.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub guess: f64,
    pub bounds: RangeInclusive<f64>,
}

impl Unknown {
    /// The size of a large change, near this value.
    pub fn scale(&self, value: f64) -> f64 {
        /// A param that passes through zero keeps this much of its first scale.
        const FLOOR: f64 = 1e-2;
        let width = self.bounds.end() - self.bounds.start();
        let first = [self.guess.abs(), width / 10.0].into_iter().find(|size| size.is_normal()).unwrap_or(1.0);
        if value == self.guess { first } else { value.abs().max(FLOOR * first) }
    }

    pub fn clamp(&self, value: f64) -> f64 {
        value.clamp(*self.bounds.start(), *self.bounds.end())
    }
}

pub struct Problem<'a> {
    pub model: &'a Model<'a>,
    pub unknowns: &'a [Unknown],
    /// A row after another; NaN in a gap.
    pub measured: &'a [f64],
    /// What each column's residuals are multiplied by, so that columns in different units can be summed.
    pub weights: Vec<f64>,
    /// The column whose zero the model takes from the data, which costs a degree of freedom.
    pub zeroed: Option<usize>,
}

/// The relative change of a param by which derivatives are taken. It stands clear of the integrator's own noise.
pub const NUDGE: f64 = 1e-5;
/// Residuals this small, relative to the data's spread, leave nothing to explain.
const PERFECT: f64 = 1e-4;
/// The von Neumann ratio Σ(Δr)²/Σr² is 2 for independent errors, and falls to 0 for a smooth pattern.
const LEAST_RANDOM: f64 = 1.0;

impl Problem<'_> {
    pub fn columns(&self) -> usize {
        self.weights.len()
    }

    pub fn rows(&self) -> usize {
        self.measured.len() / self.columns()
    }

    /// Writes weight × (measured − model) for the first rows, and zero in the gaps.
    pub fn residuals(&self, values: &[f64], out: &mut [f64]) -> Result<(), String> {
        (self.model)(values, out)?;
        for ((residual, measured), weight) in out.iter_mut().zip(self.measured).zip(self.weights.iter().cycle()) {
            *residual = if measured.is_nan() { 0.0 } else { weight * (measured - *residual) };
        }
        Ok(())
    }

    /// The entries of one column of a table shaped like the data, without the gaps.
    pub fn column<'t>(&'t self, table: &'t [f64], column: usize) -> impl Iterator<Item = f64> + Clone + 't {
        let pairs = table.iter().zip(self.measured).skip(column).step_by(self.columns());
        pairs.filter(|(_, measured)| !measured.is_nan()).map(|(&entry, _)| entry)
    }

    /// The weighted standard deviation of one measured column.
    pub fn spread(&self, column: usize) -> f64 {
        let values = self.column(self.measured, column);
        let mean = values.clone().sum::<f64>() / values.clone().count() as f64;
        self.weights[column] * rms(values.map(|value| value - mean))
    }

    /// The size of the motion, in weighted units. Data that stand still have their own size.
    pub fn extent(&self) -> f64 {
        let largest = |size: &dyn Fn(usize) -> f64| (0..self.columns()).map(size).fold(0.0, f64::max);
        let spread = largest(&|column| self.spread(column));
        let size = largest(&|column| self.weights[column] * rms(self.column(self.measured, column)));
        [spread, size].into_iter().find(|&extent| extent > size * f64::EPSILON.sqrt()).unwrap_or(1.0)
    }

    /// Whether the residuals follow a pattern, which is a sign of a false minimum or of a model that misses something.
    pub fn leaves_a_pattern(&self, residuals: &[f64]) -> bool {
        let jumps = (0..self.columns()).flat_map(|column| {
            let entries = self.column(residuals, column);
            entries.clone().zip(entries.skip(1)).map(|(before, after)| (after - before).powi(2))
        });
        rms(residuals.iter().copied()) > PERFECT * self.extent()
            && jumps.sum::<f64>() < LEAST_RANDOM * sum_of_squares(residuals)
    }

    /// The share of its spread that is left in the column that the model follows best.
    pub fn unexplained(&self, residuals: &[f64]) -> f64 {
        let share = |column| rms(self.column(residuals, column)) / self.spread(column);
        (0..self.columns()).map(share).fold(f64::INFINITY, f64::min)
    }
}

pub fn sum_of_squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

pub fn rms(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value * value));
    if count == 0.0 { 0.0 } else { (sum / count).sqrt() }
}
