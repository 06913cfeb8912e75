//! A simplified Newton iteration for the accelerations at the right-hand Radau nodes.
//!
//! The polynomial gives a, v and x at each node, and the system gives f there. For each eigenvalue λ of integration, the
//! correction z to a solves (1 − hλ·∂f/∂v − h²λ²·∂f/∂x)·z = f − a.

use std::array::from_fn;

use num_complex::Complex64;

use super::super::polynomial::Block;
use super::super::table::ORDER;
use super::super::{LANES, LEAST_ACCELERATION, Shape, System, largest};
use super::jacobian::Jacobian;
use super::modes::{EIGENVALUES, MODES, PAIRS};
use super::pattern::Pattern;
use super::skyline::Skyline;

const MOST_ITERATIONS: usize = 20;
/// The first corrections may grow, where a damper turns during the step. Each later one must be less than this share of
/// the one before last.
const FIRST_ITERATIONS: usize = 3;
const CONTRACTION: f64 = 0.5;
/// The jitter that stands for round-off, as a share of a value.
const JITTER: f64 = 2.0 * f64::EPSILON;
/// A correction within this many times what the jitter gives is round-off.
const NOISE_MARGIN: f64 = 4.0;

/// The step to be solved.
pub struct Problem<'a> {
    pub shape: &'a Shape,
    pub pattern: &'a Pattern,
    pub jacobian: &'a Jacobian,
    pub length: f64,
    /// The share of the accelerations by which the last correction may change them.
    pub share: f64,
    /// The rounding of the clock, if the system reads it.
    pub tick: f64,
}

/// Working memory.
#[derive(Debug, Default)]
pub struct Newton {
    factors: [Skyline; PAIRS],
    /// By node, then by component.
    forces: [Vec<f64>; ORDER],
    residuals: [Vec<f64>; ORDER],
    /// By pair, then by component.
    amplitudes: [Vec<Complex64>; PAIRS],
    unknowns: Vec<Complex64>,
    position: Vec<f64>,
    velocity: Vec<f64>,
    /// By component: how far round-off leaves its acceleration at the nodes uncertain.
    pub noise: Vec<f64>,
}

impl Newton {
    /// Corrects the blocks' polynomials until they settle. Returns how many iterations that took.
    pub fn solve(&mut self, system: &mut impl System, problem: &Problem, blocks: &mut [Block]) -> Option<usize> {
        self.factor(problem);
        let mut changes: Vec<f64> = Vec::new();
        for iteration in 0..MOST_ITERATIONS {
            self.evaluate(system, problem, blocks, false);
            // A wild guess has wild round-off, so the noise that ends the iteration is measured at its end.
            let measures = iteration == 1 || is_nearly_done(&changes);
            if measures {
                self.measure_noise(system, problem, blocks);
            }
            for ((residuals, forces), node) in self.residuals.iter_mut().zip(&self.forces).zip(MODES.nodes) {
                residuals.clear();
                residuals.extend(blocks.iter().flat_map(|block| block.acceleration(node).to_array()));
                residuals.iter_mut().zip(forces).for_each(|(residual, force)| *residual = force - *residual);
            }
            self.find_amplitudes(problem.pattern);
            self.correct(blocks);
            if iteration == 0 {
                continue;
            }
            let change = self.change(problem, blocks);
            if change <= 1.0 && measures {
                return Some(iteration + 1);
            }
            let stalls = iteration >= FIRST_ITERATIONS && change > 1.0 && change > CONTRACTION * changes[iteration - 3];
            if stalls || change.is_nan() {
                break;
            }
            changes.push(change);
        }
        None
    }

    fn factor(&mut self, Problem { pattern, jacobian, length, .. }: &Problem) {
        for (matrix, eigenvalue) in self.factors.iter_mut().zip(EIGENVALUES) {
            let once = length * eigenvalue;
            matrix.reset(&pattern.profile);
            for entry in &jacobian.entries {
                *matrix.entry(&pattern.profile, entry.row, entry.column) -=
                    once * (once * entry.slopes[0] + entry.slopes[1]);
            }
            matrix.factor(&pattern.profile);
        }
    }

    /// Sets `forces` to the system's accelerations at the nodes, or `residuals` to those with a jitter.
    fn evaluate(&mut self, system: &mut impl System, problem: &Problem, blocks: &[Block], jitters: bool) {
        let (length, found) = (problem.length, if jitters { &mut self.residuals } else { &mut self.forces });
        for (node, found) in found.iter_mut().enumerate() {
            let mut after = MODES.nodes[node] * length;
            self.position.clear();
            self.velocity.clear();
            for block in blocks {
                // Radau IIA integrates the velocity's values at the nodes, which leave out its part along π.
                let [position, velocity] = block.motion(after, length);
                let excess = length * length * MODES.excess[node] * block.terms[ORDER - 1];
                self.position.extend((position - excess).to_array());
                self.velocity.extend(velocity.to_array());
            }
            // The last node is left alone, since it often lies on an edge.
            if jitters && node + 1 < ORDER {
                for (component, (position, velocity)) in self.position.iter_mut().zip(&mut self.velocity).enumerate() {
                    let [x, v] = [0, 1].map(|order| JITTER * scatter((2 * component + order) * ORDER + node));
                    *position += x * problem.jacobian.reach[component].max(position.abs());
                    *velocity += v * *velocity;
                }
                after += problem.tick * scatter(node);
            }
            found.clear();
            found.resize(LANES * blocks.len(), 0.0);
            system.accelerate(after, &self.position, &self.velocity, found);
        }
    }

    /// Finds the correction that a jitter in the last bits of the motion would call for. In a stiff system the forces
    /// nearly cancel, so their round-off cannot be told from the size of their sum.
    fn measure_noise(&mut self, system: &mut impl System, problem: &Problem, blocks: &[Block]) {
        self.evaluate(system, problem, blocks, true);
        for (jittered, forces) in self.residuals.iter_mut().zip(&self.forces) {
            for (jittered, force) in jittered.iter_mut().zip(forces) {
                *jittered = Some(*jittered - force).filter(|change| change.is_finite()).unwrap_or(0.0);
            }
        }
        self.find_amplitudes(problem.pattern);
        self.noise = (0..LANES * blocks.len()).map(|component| self.correction(component)).collect();
    }

    /// Solves for the correction to `residuals`. No acceleration depends on a component that is not an unknown.
    fn find_amplitudes(&mut self, pattern: &Pattern) {
        for ((amplitudes, weights), factor) in self.amplitudes.iter_mut().zip(&MODES.weights).zip(&self.factors) {
            amplitudes.clear();
            amplitudes.resize(self.residuals[0].len(), Complex64::ZERO);
            for (residuals, weight) in self.residuals.iter().zip(weights) {
                amplitudes.iter_mut().zip(residuals).for_each(|(amplitude, residual)| *amplitude += weight * residual);
            }
            self.unknowns.clear();
            self.unknowns.extend(pattern.unknowns.iter().map(|&component| amplitudes[component]));
            factor.solve(&pattern.profile, &mut self.unknowns);
            pattern.unknowns.iter().zip(&self.unknowns).for_each(|(&component, &found)| amplitudes[component] = found);
        }
    }

    /// Σ Re(z·p) for one component, given each pair's coefficients or values p.
    fn combine(&self, component: usize, eigenvectors: &[[Complex64; ORDER]; PAIRS]) -> [f64; ORDER] {
        let amplitudes: [Complex64; PAIRS] = from_fn(|pair| self.amplitudes[pair][component]);
        from_fn(|k| amplitudes.iter().zip(eigenvectors).map(|(amplitude, vector)| (amplitude * vector[k]).re).sum())
    }

    /// The largest correction to a component's acceleration at any node.
    fn correction(&self, component: usize) -> f64 {
        self.combine(component, &MODES.values).into_iter().fold(0.0, |largest, value| largest.max(value.abs()))
    }

    fn correct(&self, blocks: &mut [Block]) {
        for component in 0..LANES * blocks.len() {
            let (terms, changes) = (&mut blocks[component / LANES].terms, self.combine(component, &MODES.coefficients));
            terms.iter_mut().zip(changes).for_each(|(term, change)| term[component % LANES] += change);
        }
    }

    /// The last correction, over the one that would not matter. NaN if the polynomials are not finite.
    fn change(&self, problem: &Problem, blocks: &[Block]) -> f64 {
        let mut worst: f64 = 0.0;
        for part in std::iter::once(&problem.shape.motion()).chain(&problem.shape.rates) {
            let own = &blocks[part.clone()];
            if !own.iter().all(|block| block.acceleration(1.0).is_finite()) {
                return f64::NAN;
            }
            let size = largest(own, |block| block.terms[0].abs().max(block.acceleration(1.0).abs()));
            let speed = largest(own, |block| block.velocity);
            let slack = problem.share * (size + LEAST_ACCELERATION) + f64::EPSILON * speed / problem.length;
            for component in LANES * part.start..LANES * part.end {
                worst = worst.max(self.correction(component) / (slack + NOISE_MARGIN * self.noise[component]));
            }
        }
        worst
    }
}

/// Whether, at the rate at which these changes fall, the next one will not matter.
fn is_nearly_done(changes: &[f64]) -> bool {
    match changes {
        [] => false,
        [_] => true,
        [.., earlier, last] => *last <= 1.0 || last * last <= *earlier,
    }
}

/// A number from ½ to 1 or from −1 to −½, with no pattern from one index to the next.
pub fn scatter(index: usize) -> f64 {
    let mut bits = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let share = f64::from((bits >> 48) as u16) / 65536.0;
    if share < 0.5 { share - 1.0 } else { share }
}
