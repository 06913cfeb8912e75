//! The slopes of the accelerations by position and by velocity, from central differences.

use super::super::{Shape, Stage, System};
use super::pattern::Pattern;

/// A nudge, as a share of a speed or of a step's travel: ∛ε, which balances truncation against round-off.
pub const NUDGE: f64 = 6e-6;
/// The least nudge of a position, as a share of the lengths that it is rounded with: √ε.
const LEAST_SHIFT: f64 = 1.5e-8;
/// The least nudge of a velocity moves a body by this share of those lengths in a step.
const LEAST_TRAVEL: f64 = 1e3 * f64::EPSILON;
/// The nudge where everything is zero.
pub const SMALLEST: f64 = 1e-100;

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Places among the unknowns.
    pub row: usize,
    pub column: usize,
    /// By position, and by velocity.
    pub slopes: [f64; 2],
}

#[derive(Debug, Default)]
pub struct Jacobian {
    pub entries: Vec<Entry>,
    /// The fastest rate at which any one component decays or swings by itself.
    pub rate: f64,
    /// By component: the lengths that its position is rounded with. Zero for any but a free body's axis.
    pub reach: Vec<f64>,
}

impl Jacobian {
    /// At the stage's positions and velocities, for a step of about this length. `farthest` is each component's largest
    /// position so far.
    pub fn measure(
        &mut self,
        system: &mut impl System,
        (shape, pattern): (&Shape, &Pattern),
        stage: &Stage,
        farthest: &[f64],
        length: f64,
    ) {
        let nudges = self.choose_nudges(shape, pattern, stage.flat()[1], farthest, length);
        self.entries.clear();
        for bodies in &pattern.colours {
            for slot in 0..pattern.width(bodies) {
                let nudged: Vec<(usize, usize)> =
                    bodies.iter().filter_map(|&body| Some((body, pattern.places[body].clone().nth(slot)?))).collect();
                let [by_position, by_velocity] = [0, 1].map(|order| {
                    let component = |&(_, place): &(usize, usize)| pattern.unknowns[place];
                    difference(system, stage, order, nudged.iter().map(component).map(|k| (k, nudges[k][order])))
                });
                for (k, &(body, column)) in nudged.iter().enumerate() {
                    for row in pattern.readers[body].iter().flat_map(|&reader| pattern.places[reader].clone()) {
                        let slopes = [&by_position, &by_velocity].map(|found| found.slope(pattern.unknowns[row], k));
                        self.entries.extend((slopes != [0.0; 2]).then_some(Entry { row, column, slopes }));
                    }
                }
            }
        }
        let own = self.entries.iter().filter(|entry| entry.row == entry.column);
        self.rate = own.map(|entry| entry.slopes[0].abs().sqrt().max(entry.slopes[1].abs())).fold(0.0, f64::max);
    }

    /// By component, for its position and its velocity. A force between two bodies is rounded with the values of both.
    fn choose_nudges(
        &mut self,
        shape: &Shape,
        pattern: &Pattern,
        velocity: &[f64],
        farthest: &[f64],
        length: f64,
    ) -> Vec<[f64; 2]> {
        let is_axis = |component: &&usize| **component < shape.indices * shape.axes;
        let mut nudges = vec![[0.0; 2]; velocity.len()];
        self.reach.clear();
        self.reach.resize(velocity.len(), 0.0);
        for (place, body) in pattern.bodies.iter().enumerate() {
            let (mut reach, mut speed) = (body.length, 0.0_f64);
            for &axis in pattern.neighbours(place).flat_map(|other| &pattern.bodies[other].components).filter(is_axis) {
                (reach, speed) = (reach.max(farthest[axis]), speed.max(velocity[axis].abs()));
            }
            for component in &body.components {
                nudges[*component] = if is_axis(&component) {
                    self.reach[*component] = reach;
                    let shift = (NUDGE * speed * length).max(LEAST_SHIFT * reach);
                    [shift, (NUDGE * speed).max(LEAST_TRAVEL * reach / length)].map(|nudge| nudge.max(SMALLEST))
                } else {
                    [0.0, (NUDGE * velocity[*component].abs()).max(LEAST_TRAVEL * farthest[*component]).max(SMALLEST)]
                };
            }
        }
        nudges
    }
}

/// What nudging some components both ways does.
pub struct Difference {
    /// By component: the change in its acceleration.
    pub changes: Vec<f64>,
    /// By nudge: the change in its value, after rounding.
    spans: Vec<f64>,
}

impl Difference {
    /// Zero where there is none, as at the end of a root's domain.
    fn slope(&self, component: usize, nudge: usize) -> f64 {
        Some(self.changes[component] / self.spans[nudge]).filter(|slope| slope.is_finite()).unwrap_or(0.0)
    }
}

/// Nudges the stage's positions (`order` 0) or velocities (1), which are those of a step's start.
pub fn difference(
    system: &mut impl System,
    stage: &Stage,
    order: usize,
    nudges: impl Iterator<Item = (usize, f64)> + Clone,
) -> Difference {
    let start = stage.flat();
    let [after, mut changes] = [1.0, -1.0].map(|sign| {
        let (mut nudged, mut found) = (start[order].to_vec(), vec![0.0; start[order].len()]);
        nudges.clone().for_each(|(component, nudge)| nudged[component] += sign * nudge);
        let [position, velocity] = if order == 0 { [&nudged, start[1]] } else { [start[0], &nudged] };
        system.accelerate(0.0, position, velocity, &mut found);
        found
    });
    changes.iter_mut().zip(after).for_each(|(change, after)| *change = after - *change);
    let span = |(component, nudge): (usize, f64)| (start[order][component] + nudge) - (start[order][component] - nudge);
    Difference { changes, spans: nudges.map(span).collect() }
}
