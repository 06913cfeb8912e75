//! Finds the least-squares minimum, from a guess that may be poor.
//!
//! Each descent is Levenberg–Marquardt with bounds (MINPACK's, by way of MPFIT). Over a long record, oscillations and
//! bounces give many false minima, but over a short one there is only the true one. So a descent starts with the rows
//! that the guess still follows, and takes in more as it improves. If a pattern is left in the residuals, other starts
//! are tried, and the lowest minimum wins.

use rayon::prelude::*;
use rmpfit::{MPConfig, MPFitter, MPPar, MPResult, MPSuccess};

use super::problem::{NUDGE, Problem, Unknown, sum_of_squares};

/// The model has lost the data once it misses by this much of their extent.
const LOST: f64 = 0.7;
/// While rows are left out, changing a param by its whole size costs as much as one miss by this much of the extent.
/// That keeps a param still until the rows have a say in it.
const TETHER: f64 = 0.1;
/// A descent ends when the sum of squares falls by less than this, relatively. With N rows, the params are then within
/// √(N × this) standard errors of the minimum.
const FINE: f64 = 1e-9;
const ROUGH: f64 = 1e-2;
/// A minimum that leaves more than this of the data's spread may be a false one, pattern or not.
const CONVINCING: f64 = 0.3;
/// A pattern is put down to the model once this many other descents have ended in the same minimum.
const CONFIRMATIONS: usize = 3;
/// Minima whose sums of squares differ by less than this, relatively, are the same.
const AS_LOW: f64 = 1e-6;
/// A descent gives up after this many failed runs: the minimum lies where the scene cannot go.
const MOST_FAILURES: usize = 6;
const MOST_ITERATIONS: usize = 200;
const TRIALS_PER_PARAM: usize = 48;
const RESTARTS: usize = 8;
/// Where a param has no bounds, other starts lie within this factor of its guess.
const REACH: f64 = 30.0;
/// The residual of a run that failed, in extents: enough to turn any descent back.
const FAILED: f64 = 1e6;

/// Where a descent ended.
#[derive(Clone, Debug)]
pub struct Minimum {
    pub values: Vec<f64>,
    pub residuals: Vec<f64>,
    /// Why the descent ended short of a true minimum, if it did.
    pub obstacle: Option<String>,
}

impl Minimum {
    fn cost(&self) -> f64 {
        sum_of_squares(&self.residuals)
    }
}

/// The lowest minimum found, or why the model could not be run at all.
pub fn minimum(problem: &Problem, report: &(dyn Fn(f64) + Sync)) -> Result<Minimum, String> {
    let guess: Vec<_> = problem.unknowns.iter().map(|unknown| unknown.guess).collect();
    let is_convincing = |found: &Minimum, confirmations: usize| {
        found.obstacle.is_none()
            && problem.unexplained(&found.residuals) < CONVINCING
            && (confirmations >= CONFIRMATIONS || !problem.leaves_a_pattern(&found.residuals))
    };
    let mut best = follow(problem, guess.clone());
    if best.as_ref().is_ok_and(|best| is_convincing(best, 0)) {
        return best;
    }
    let (mut starts, mut costs) = (promising_starts(problem), Vec::new());
    starts.insert(0, guess);
    for (done, start) in starts.iter().enumerate() {
        report((done + 1) as f64 / (starts.len() + 1) as f64);
        let (direct, gradual) =
            rayon::join(|| refine(problem, start), || (done > 0).then(|| follow(problem, start.clone())));
        for found in [Some(direct), gradual].into_iter().flatten().flatten() {
            costs.push(found.cost());
            if best.as_ref().ok().is_none_or(|best| is_better(&found, best)) {
                best = Ok(found);
            }
        }
        let confirmations = |best: &Minimum| costs.iter().filter(|&&cost| cost <= best.cost() * (1.0 + AS_LOW)).count();
        if best.as_ref().is_ok_and(|best| is_convincing(best, confirmations(best))) {
            break;
        }
    }
    best
}

/// Of two minima that are as low, the earlier stays, since it came from the user's own guess.
fn is_better(found: &Minimum, best: &Minimum) -> bool {
    let margin = if found.obstacle.is_none() && best.obstacle.is_some() { AS_LOW } else { -AS_LOW };
    found.cost() < best.cost() * (1.0 + margin)
}

/// Descends on more and more of the rows.
fn follow(problem: &Problem, mut values: Vec<f64>) -> Result<Minimum, String> {
    let lost = LOST * problem.extent();
    let mut residuals = vec![0.0; problem.measured.len()];
    let mut rows = values.len() + 2;
    loop {
        problem.residuals(&values, &mut residuals)?;
        let followed = residuals.iter().position(|residual| residual.abs() > lost).unwrap_or(residuals.len());
        rows = (followed / problem.columns()).max(2 * rows);
        if rows >= problem.rows() {
            return refine(problem, &values);
        }
        values = Descent::new(problem, &values, rows).run().values;
    }
}

/// Descends on all the rows.
pub fn refine(problem: &Problem, start: &[f64]) -> Result<Minimum, String> {
    let mut descent = Descent::new(problem, start, problem.rows());
    let found = descent.run();
    match descent.failures.pop() {
        Some(failure) if found.residuals[0] == descent.failed_residual => Err(failure),
        _ => Ok(found),
    }
}

/// The best few of many points spread evenly over the params' ranges.
fn promising_starts(problem: &Problem) -> Vec<Vec<f64>> {
    // Roberts's additive sequence: steps by the powers of 1/φ, where φ^(d+1) = φ + 1, fill a cube of any dimension d.
    let dimensions = problem.unknowns.len();
    let phi = (0..50).fold(2.0, |phi: f64, _| (1.0 + phi).powf(1.0 / (dimensions + 1) as f64));
    let trial = |k: usize| {
        let place = |(unknown, power)| spread_over(unknown, (0.5 + k as f64 / phi.powi(power)).fract());
        let values: Vec<_> = problem.unknowns.iter().zip(1..).map(place).collect();
        let mut residuals = vec![0.0; problem.measured.len()];
        problem.residuals(&values, &mut residuals).ok().map(|()| (sum_of_squares(&residuals), values))
    };
    let mut trials: Vec<_> = (0..TRIALS_PER_PARAM * dimensions).into_par_iter().filter_map(trial).collect();
    trials.sort_by(|a, b| a.0.total_cmp(&b.0));
    trials.into_iter().take(RESTARTS).map(|(_, values)| values).collect()
}

/// The value that lies this fraction of the way through a param's range.
fn spread_over(unknown: &Unknown, fraction: f64) -> f64 {
    let (&min, &max) = (unknown.bounds.start(), unknown.bounds.end());
    if min > 0.0 && max.is_finite() {
        min * (max / min).powf(fraction)
    } else if (max - min).is_finite() {
        min + (max - min) * fraction
    } else if unknown.guess == 0.0 {
        unknown.clamp(((2.0 * fraction - 1.0) * REACH.asinh()).sinh())
    } else {
        unknown.clamp(unknown.guess * REACH.powf(2.0 * fraction - 1.0))
    }
}

/// One run of the optimiser, on the first rows. It sees each param as 1 + (value − start)/scale, so that its absolute
/// tolerances suit params of any size.
struct Descent<'a> {
    problem: &'a Problem<'a>,
    start: &'a [f64],
    scales: Vec<f64>,
    cells: usize,
    tether: f64,
    limits: Vec<MPPar>,
    config: MPConfig,
    failed_residual: f64,
    failures: Vec<String>,
}

impl<'a> Descent<'a> {
    fn new(problem: &'a Problem<'a>, start: &'a [f64], rows: usize) -> Self {
        let scales: Vec<_> = problem.unknowns.iter().zip(start).map(|(unknown, &value)| unknown.scale(value)).collect();
        let limit = |(k, unknown): (usize, &Unknown)| {
            let [low, high] =
                [unknown.bounds.start(), unknown.bounds.end()].map(|end| 1.0 + (end - start[k]) / scales[k]);
            let (limited_low, limited_up) = (low.is_finite(), high.is_finite());
            MPPar { limited_low, limited_up, limit_low: low, limit_up: high, step: NUDGE, ..MPPar::new() }
        };
        let (ftol, tether) = if rows == problem.rows() { (FINE, 0.0) } else { (ROUGH, TETHER) };
        let extent = problem.extent();
        Self {
            problem,
            start,
            cells: rows * problem.columns(),
            tether: tether * extent,
            limits: problem.unknowns.iter().enumerate().map(limit).collect(),
            scales,
            config: MPConfig { ftol, step_factor: 1.0, max_iter: MOST_ITERATIONS, ..MPConfig::new() },
            failed_residual: FAILED * extent,
            failures: Vec::new(),
        }
    }

    fn values(&self, scaled: &[f64]) -> Vec<f64> {
        let value = |(k, unknown): (usize, &Unknown)| match scaled[k] {
            at if at <= self.limits[k].limit_low => *unknown.bounds.start(),
            at if at >= self.limits[k].limit_up => *unknown.bounds.end(),
            at => unknown.clamp(self.start[k] + (at - 1.0) * self.scales[k]),
        };
        self.problem.unknowns.iter().enumerate().map(value).collect()
    }

    fn run(&mut self) -> Minimum {
        let mut scaled = vec![1.0; self.start.len()];
        let (mut residuals, ending) = match self.mpfit(&mut scaled) {
            Ok(status) => (status.resid, status.success),
            Err(error) => {
                self.failures.push(error.to_string());
                (vec![self.failed_residual; self.cells], MPSuccess::MaxIter)
            }
        };
        let obstacle = match self.failures.get(MOST_FAILURES - 1) {
            Some(why) => Some(format!(
                "the data lead to values at which the scene fails ({why}), so a param may need a min or a max"
            )),
            None => (ending == MPSuccess::MaxIter).then(|| "the params were still changing after many steps".into()),
        };
        residuals.truncate(self.cells);
        Minimum { values: self.values(&scaled), residuals, obstacle }
    }
}

impl MPFitter for Descent<'_> {
    fn eval(&mut self, scaled: &[f64], deviates: &mut [f64]) -> MPResult<()> {
        let (residuals, tethers) = deviates.split_at_mut(self.cells);
        if self.failures.len() >= MOST_FAILURES {
            residuals.fill(self.failed_residual);
        } else if let Err(failure) = self.problem.residuals(&self.values(scaled), residuals) {
            residuals.fill(self.failed_residual);
            self.failures.push(failure);
        }
        for (pull, at) in tethers.iter_mut().zip(scaled) {
            *pull = self.tether * (at - 1.0);
        }
        Ok(())
    }

    fn number_of_points(&self) -> usize {
        self.cells + self.start.len()
    }

    fn config(&self) -> &MPConfig {
        &self.config
    }

    fn parameters(&self) -> &[MPPar] {
        &self.limits
    }
}
