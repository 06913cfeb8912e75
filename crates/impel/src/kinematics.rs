//! Motion in a line under constant acceleration, solved any way round.
//!
//! ```text
//! v = u + a·t      s = u·t + a·t²/2      s = v·t - a·t²/2      s = (u + v)·t/2      v² = u² + 2·a·s      F = m·a
//! ```
//!
//! A ball thrown up at 20 m/s passes a height of 15 m twice:
//!
//! ```
//! use impel::kinematics::{Variable::*, solve};
//!
//! let solutions = solve(&[(InitialVelocity, 20.0), (Acceleration, -10.0), (Displacement, 15.0)])?;
//! let times: Vec<_> = solutions.iter().map(|solution| solution.get(Time)).collect();
//! assert_eq!(times, [Some(1.0), Some(3.0)]);
//! # Ok::<(), impel::kinematics::Error>(())
//! ```

use Variable::{Acceleration, Displacement, FinalVelocity, Force, InitialVelocity, Mass, Time};

/// How far the two sides of an equation may differ, relative to its terms: far above round-off, and far below a slip.
const AGREEMENT: f64 = 1e-9;
/// A square this small, relative to its terms, is the round-off of zero: the two roots are one.
const DOUBLE_ROOT: f64 = 4.0 * f64::EPSILON;

/// One letter of the equations. Any consistent units will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Variable {
    /// s
    Displacement,
    /// u
    InitialVelocity,
    /// v
    FinalVelocity,
    /// a
    Acceleration,
    /// t, which is never negative
    Time,
    /// F, the net force
    Force,
    /// m, which is positive
    Mass,
}

impl Variable {
    /// Every variable, in the order s, u, v, a, t, F, m.
    pub const ALL: &[Self] = &[Displacement, InitialVelocity, FinalVelocity, Acceleration, Time, Force, Mass];

    /// The letter that stands for it.
    pub fn symbol(self) -> char {
        ['s', 'u', 'v', 'a', 't', 'F', 'm'][self as usize]
    }
}

/// Why [`solve`] has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One variable has two entries.
    #[error("{} is given twice; leave one out", .0.symbol())]
    Repeated(Variable),
    /// A given is not finite, or is a negative time, or is a mass that is not positive.
    #[error("{} is out of range: t cannot be negative, m must be positive, and every value must be finite", .0.symbol())]
    OutOfRange(Variable),
    /// The givens break an equation.
    #[error(
        "the givens contradict each other: {equation} would need {left} to equal {right}; correct one or leave it out"
    )]
    #[non_exhaustive]
    Contradiction {
        /// The equation that does not hold.
        equation: &'static str,
        /// The value of its left side.
        left: f64,
        /// The value of its right side.
        right: f64,
    },
    /// No motion fits the givens.
    #[error("there is no solution: {} = {formula} {reason}; check the values and their signs", .variable.symbol())]
    #[non_exhaustive]
    NoSolution {
        /// The unknown that can have no value.
        variable: Variable,
        /// What it would have to equal.
        formula: &'static str,
        /// What is wrong with that, as the end of a sentence.
        reason: &'static str,
    },
    /// Nothing more follows from the givens.
    #[error("the givens determine nothing more; give three of s, u, v, a and t, or two of F, m and a")]
    Undetermined,
}

/// How one unknown was found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The unknown.
    pub variable: Variable,
    /// The equation used, as textbooks write it.
    pub equation: &'static str,
    /// What the unknown equals, in the symbols of the givens and of earlier steps.
    pub formula: &'static str,
}

/// One motion that fits the givens.
#[derive(Clone, Debug)]
pub struct Solution {
    values: Values,
    steps: Vec<Step>,
}

/// Finds all that follows from the givens: a solution for each root with t ≥ 0, earliest first.
///
/// # Errors
/// If the givens contradict each other, fit no motion, or determine nothing more.
pub fn solve(givens: &[(Variable, f64)]) -> Result<Vec<Solution>, Error> {
    let mut start = Solution { values: [f64::NAN; 7], steps: Vec::new() };
    for &(variable, value) in givens {
        if start.get(variable).is_some() {
            return Err(Error::Repeated(variable));
        }
        if objection(variable, value).is_some() {
            return Err(Error::OutOfRange(variable));
        }
        start.values[variable as usize] = value;
    }
    let outcomes: Vec<_> = start.deduce()?.roots()?.into_iter().map(Solution::deduce).collect();
    let mut solutions: Vec<_> = outcomes.iter().flatten().cloned().collect();
    solutions.retain(|solution| !solution.steps.is_empty());
    solutions.sort_by(|a, b| a.values[Time as usize].total_cmp(&b.values[Time as usize]));
    if solutions.is_empty() {
        return Err(outcomes.into_iter().find_map(Result::err).unwrap_or(Error::Undetermined));
    }
    Ok(solutions)
}

impl Solution {
    /// The value of a variable, if it was given or follows from the givens.
    pub fn get(&self, variable: Variable) -> Option<f64> {
        Some(self.values[variable as usize]).filter(|value| !value.is_nan())
    }

    /// The working, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Applies the rearrangements in rounds, so that each unknown comes from the givens by the shortest way.
    fn deduce(mut self) -> Result<Self, Error> {
        loop {
            let (known, found) = (self.values, self.steps.len());
            EQUATIONS.iter().try_for_each(|equation| equation.check(known))?;
            for &(variable, equation, formula, evaluate) in REARRANGEMENTS {
                let value = evaluate(known);
                if self.get(variable).is_none() && !value.is_nan() {
                    self.record(Step { variable, equation, formula }, value)?;
                }
            }
            if self.steps.len() == found {
                return Ok(self);
            }
        }
    }

    /// Branches on the sign of the missing velocity, where only its square is known.
    fn roots(self) -> Result<Vec<Self>, Error> {
        let [s, u, v, a, ..] = self.values;
        let (variable, other, change, formulas) = match (u.is_nan(), v.is_nan()) {
            (false, true) => (FinalVelocity, u, 2.0 * a * s, ["√(u² + 2·a·s)", "-√(u² + 2·a·s)"]),
            (true, false) => (InitialVelocity, v, -2.0 * a * s, ["√(v² - 2·a·s)", "-√(v² - 2·a·s)"]),
            _ => return Ok(vec![self]),
        };
        let square = other * other + change;
        let roots = match square {
            _ if square.is_nan() => return Ok(vec![self]),
            _ if square.is_finite() && square.abs() <= DOUBLE_ROOT * other * other => vec![0.0],
            0.0.. => vec![square.sqrt(), -square.sqrt()],
            _ => {
                let reason = "is the root of a negative number, so the body never gets that far";
                return Err(Error::NoSolution { variable, formula: formulas[0], reason });
            }
        };
        let branch = |(root, formula)| {
            let mut branch = self.clone();
            branch.record(Step { variable, equation: WITHOUT_T, formula }, root).map(|()| branch)
        };
        roots.into_iter().zip(formulas).map(branch).collect()
    }

    fn record(&mut self, step: Step, value: f64) -> Result<(), Error> {
        if let Some(reason) = objection(step.variable, value) {
            return Err(Error::NoSolution { variable: step.variable, formula: step.formula, reason });
        }
        // Adding zero turns -0 into 0.
        self.values[step.variable as usize] = value + 0.0;
        self.steps.push(step);
        Ok(())
    }
}

fn objection(variable: Variable, value: f64) -> Option<&'static str> {
    match variable {
        _ if !value.is_finite() => Some("has no finite value"),
        Time if value < 0.0 => Some("is negative, which is before the start"),
        Mass if value <= 0.0 => Some("is not positive"),
        _ => None,
    }
}

/// s, u, v, a, t, F, m. An unknown is NaN, and so is whatever needs it, and 0/0, which says nothing either.
type Values = [f64; 7];

/// A product in which zero times an unknown is zero.
fn product(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

const WITHOUT_S: &str = "v = u + a·t";
const WITHOUT_V: &str = "s = u·t + a·t²/2";
const WITHOUT_U: &str = "s = v·t - a·t²/2";
const WITHOUT_A: &str = "s = (u + v)·t/2";
const WITHOUT_T: &str = "v² = u² + 2·a·s";
const SECOND_LAW: &str = "F = m·a";

/// An equation, with its left side and the two terms of its right side.
struct Equation(&'static str, fn(Values) -> [f64; 3]);

const EQUATIONS: &[Equation] = &[
    Equation(WITHOUT_S, |[_, u, v, a, t, ..]| [v, u, product(a, t)]),
    Equation(WITHOUT_V, |[s, u, _, a, t, ..]| [s, product(u, t), product(a, t * t) / 2.0]),
    Equation(WITHOUT_U, |[s, _, v, a, t, ..]| [s, product(v, t), -product(a, t * t) / 2.0]),
    Equation(WITHOUT_A, |[s, u, v, _, t, ..]| [s, product(u, t) / 2.0, product(v, t) / 2.0]),
    Equation(WITHOUT_T, |[s, u, v, a, ..]| [v * v, u * u, 2.0 * product(a, s)]),
    Equation(SECOND_LAW, |[.., a, _, f, m]| [f, product(m, a), 0.0]),
];

impl Equation {
    fn check(&self, values: Values) -> Result<(), Error> {
        let [left, first, second] = self.1(values);
        let right = first + second;
        if (left - right).abs() > AGREEMENT * (first.abs() + second.abs()) {
            return Err(Error::Contradiction { equation: self.0, left, right });
        }
        Ok(())
    }
}

type Rearrangement = (Variable, &'static str, &'static str, fn(Values) -> f64);

/// Where several give one unknown, the first wins. None divides by `a` if another way is open, so a tiny `a` is safe.
const REARRANGEMENTS: &[Rearrangement] = &[
    (Acceleration, SECOND_LAW, "F/m", |[.., f, m]| if f == 0.0 { 0.0 } else { f / m }),
    (FinalVelocity, WITHOUT_S, "u + a·t", |[_, u, _, a, t, ..]| u + product(a, t)),
    (FinalVelocity, WITHOUT_A, "2·s/t - u", |[s, u, _, _, t, ..]| 2.0 * s / t - u),
    (FinalVelocity, WITHOUT_U, "s/t + a·t/2", |[s, _, _, a, t, ..]| s / t + a * t / 2.0),
    (InitialVelocity, WITHOUT_S, "v - a·t", |[_, _, v, a, t, ..]| v - product(a, t)),
    (InitialVelocity, WITHOUT_A, "2·s/t - v", |[s, _, v, _, t, ..]| 2.0 * s / t - v),
    (InitialVelocity, WITHOUT_V, "s/t - a·t/2", |[s, _, _, a, t, ..]| s / t - a * t / 2.0),
    // u + v cancels when the body has turned back, and v - u when it has not.
    (
        Time,
        WITHOUT_A,
        "2·s/(u + v)",
        |[s, u, v, a, ..]| {
            if u * v < 0.0 && !a.is_nan() { f64::NAN } else { 2.0 * s / (u + v) }
        },
    ),
    (Time, WITHOUT_S, "(v - u)/a", |[_, u, v, a, ..]| (v - u) / a),
    (Displacement, WITHOUT_V, "u·t + a·t²/2", |[_, u, _, a, t, ..]| product(u + product(a, t) / 2.0, t)),
    (Displacement, WITHOUT_U, "v·t - a·t²/2", |[_, _, v, a, t, ..]| product(v - product(a, t) / 2.0, t)),
    (Displacement, WITHOUT_A, "(u + v)·t/2", |[_, u, v, _, t, ..]| product(u + v, t) / 2.0),
    (Displacement, WITHOUT_T, "(v² - u²)/(2·a)", |[_, u, v, a, ..]| (v - u) * (v + u) / (2.0 * a)),
    (Acceleration, WITHOUT_S, "(v - u)/t", |[_, u, v, _, t, ..]| (v - u) / t),
    (Acceleration, WITHOUT_V, "2·(s - u·t)/t²", |[s, u, _, _, t, ..]| 2.0 * (s - u * t) / (t * t)),
    (Acceleration, WITHOUT_U, "2·(v·t - s)/t²", |[s, _, v, _, t, ..]| 2.0 * (v * t - s) / (t * t)),
    (Acceleration, WITHOUT_T, "(v² - u²)/(2·s)", |[s, u, v, ..]| (v - u) * (v + u) / (2.0 * s)),
    (Force, SECOND_LAW, "m·a", |[.., a, _, _, m]| product(m, a)),
    (Mass, SECOND_LAW, "F/a", |[.., a, _, f, _]| f / a),
];

#[cfg(test)]
mod tests {
    use super::*;

    /// Solves givens written as `u=0 a=9.8`.
    fn solved(givens: &str) -> Result<Vec<Solution>, Error> {
        let given = |word: &str| {
            let variable = Variable::ALL.iter().find(|variable| word.starts_with(variable.symbol())).unwrap();
            (*variable, word[2..].parse().unwrap())
        };
        solve(&givens.split(' ').map(given).collect::<Vec<_>>())
    }

    fn all(givens: &str, variable: Variable) -> Vec<f64> {
        solved(givens).unwrap().iter().filter_map(|solution| solution.get(variable)).collect()
    }

    #[test]
    fn any_three_of_five_and_a_mass_give_back_the_motion() {
        for (u, a, t) in [(3.0, 2.0, 1.5), (20.0, -9.8, 3.1), (-4.0, 0.3, 7.0), (0.0, -1.0, 2.0), (1e9, 3e7, 1e3)] {
            let truth: Values = [u * t + a * t * t / 2.0, u, u + a * t, a, t, 2.5 * a, 2.5];
            for chosen in (0..32u32).filter(|bits| bits.count_ones() >= 3) {
                let given = |k: &usize| (chosen | 1 << Mass as u32) >> k & 1 == 1;
                let givens: Vec<_> = (0..7).filter(given).map(|k| (Variable::ALL[k], truth[k])).collect();
                let fits = |found: &Solution| {
                    found.values.iter().zip(truth).all(|(got, want)| (got - want).abs() <= 1e-12 * (1.0 + want.abs()))
                };
                assert!(solve(&givens).unwrap().iter().any(fits), "{givens:?}");
            }
        }
    }

    #[test]
    fn a_tiny_acceleration_loses_no_digits() {
        assert_eq!(all("s=10 u=2 a=0", Time), [5.0]);
        assert_eq!(all("s=10 u=2 a=1e-20", Time), [5.0]);
        assert_eq!(all("s=10 u=2 a=-1e-20", Time), [5.0, 4e20]);
        assert!((all("s=10 v=2 a=-1e-10", Time)[0] - (5.0 - 6.25e-10)).abs() < 2e-15);
    }

    #[test]
    fn the_top_of_a_throw_is_one_root_and_the_start_is_a_root_too() {
        assert_eq!(all("u=0.7 a=-0.1 s=2.45", FinalVelocity), [0.0]);
        assert_eq!(all("u=10 a=-10 s=0", Time), [0.0, 2.0]);
    }

    #[test]
    fn zeros_determine_what_they_can() {
        assert_eq!(all("u=3 a=0", FinalVelocity), [3.0]);
        assert_eq!(all("F=0 u=3 t=2", Displacement), [6.0]);
        assert_eq!(all("u=3 v=-3", Displacement), [0.0]);
        assert!(all("u=3 t=0", Acceleration).is_empty());
    }

    #[test]
    fn bad_givens_are_told_apart() {
        for givens in ["u=20 a=-10 s=25", "u=1 v=0 a=1", "u=0 a=0 s=1", "u=5 v=-5 s=3", "F=1 a=-1", "u=1 a=1 s=-0.1"] {
            assert!(matches!(solved(givens), Err(Error::NoSolution { .. } | Error::Contradiction { .. })), "{givens}");
        }
        assert!(matches!(solved("u=0 a=2 t=3 v=7"), Err(Error::Contradiction { left: 7.0, right: 6.0, .. })));
        assert_eq!(solved("u=3 m=2").unwrap_err(), Error::Undetermined);
        assert_eq!(solved("u=3 u=3").unwrap_err(), Error::Repeated(InitialVelocity));
        assert_eq!(solved("u=3 a=1 t=-1").unwrap_err(), Error::OutOfRange(Time));
    }
}
