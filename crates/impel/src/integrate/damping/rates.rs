//! Rates that relax their own variable faster than the step: ẏ = f, with γ = −∂f/∂y.
//!
//! This is the exponential Runge–Kutta method of second order (Cox and Matthews 2002), with z = γ·h:
//!
//! y₁ = y₀ + h·φ₁·f₀ + h·φ₂·(f* − f₀ + γ·(y* − y₀))    y* = y₀ + h·(φ₁·f₀ + (1 − φ₁)·trend)
//!
//! Where γ is zero it is the trapezoidal rule that other rates take.

use super::Damping;
use crate::integrate::resist::phi;
use crate::model::Model;
use crate::state::State;

/// γ and the trend, for each entry of a list such as [`Dynamics::rates`](crate::integrate::Dynamics::rates) gives.
#[derive(Clone, Debug)]
pub struct Decays(Vec<[f64; 2]>);

impl Decays {
    /// `decay` gives γ for a rate's place and a body.
    pub fn new(model: &Model, state: &State, damping: &Damping, decay: impl Fn(usize, usize) -> f64) -> Self {
        let mut list = Vec::new();
        for (place, rate) in model.rates.iter().enumerate() {
            let (indices, trend) =
                (state.bodies.roster.ranges[rate.group as usize].clone(), damping.trend(state, rate.column));
            list.extend(indices.map(|index| [decay(place, index), trend(index)]));
        }
        Self(list)
    }

    /// The rates that lead from y₀ to y*. They are also the ones to believe, since f itself magnifies any error in y.
    pub fn leading(&self, start: &[f64], length: f64) -> Vec<f64> {
        let lead = |(rate, &[decay, trend]): (&f64, &[f64; 2])| trend + phi(decay * length)[0] * (rate - trend);
        start.iter().zip(&self.0).map(lead).collect()
    }

    /// Those that lead on from y* to y₁, in the same time.
    pub fn closing(&self, start: &[f64], end: &[f64], length: f64) -> Vec<f64> {
        let close = |(k, lead): (usize, f64)| {
            let z = self.0[k][0] * length;
            let [first, second] = phi(z);
            first * start[k] - lead + second * (end[k] - start[k] + z * lead)
        };
        self.leading(start, length).into_iter().enumerate().map(close).collect()
    }
}
