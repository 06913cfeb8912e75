//! Puts what is prescribed where it belongs: driven bodies, the particles that ride on them, and animated params.

mod keys;

use glam::DVec3;
use impel_formula::{Graph, Node};

use crate::batch::Batch;
use crate::model::{Course, Formula, Input, Keys, Model};
use crate::state::{Bodies, Column, Mobility, Moment, State};

const MOTION: [[Column; 3]; 3] = [Column::POSITION, Column::VELOCITY, Column::ACCELERATION];
/// Below this angle, in radians, a series replaces the quotients that lose their digits.
const SMALL_ANGLE: f64 = 1e-4;

/// A scene's drives, with their working memory.
pub struct Drives {
    /// For each of the model's drives that has a path: its position, velocity and acceleration.
    paths: Vec<Option<Batch>>,
}

impl Drives {
    pub fn new(model: &Model) -> Self {
        let motion = |course: &Course| match course {
            Course::Path(path) => Some(with_derivatives(path)),
            Course::Keys { .. } => None,
        };
        Self { paths: model.drives.iter().map(|drive| motion(&drive.course)).collect() }
    }

    /// Poses everything for the state's time, in a step that began at `since`.
    ///
    /// Keys that give a material or a spring an impossible value leave a fault in the state.
    #[inline]
    pub fn pose(&mut self, model: &Model, state: &mut State, since: f64) {
        for animation in &model.animations {
            let [value, ..] = animation.keys.motion(state.t, since);
            let outcome = model.set_param(state, animation.param, &value.to_array()[..animation.width]);
            state.fault = outcome.err().or(state.fault.take());
        }
        for (drive, path) in model.drives.iter().zip(&mut self.paths) {
            for row in state.bodies.rows_of(drive.bodies) {
                match (&drive.course, path.as_mut()) {
                    (Course::Keys { position, angle }, _) => follow_keys(model, state, row, [position, angle], since),
                    (_, Some(path)) => follow_path(model, state, row, path),
                    _ => {}
                }
            }
        }
        for rider in &model.riders {
            if let Some(row) = state.bodies.row(rider.particle) {
                let carrier = state.bodies.row(rider.carrier);
                ride(model.world.dimensions, &mut state.bodies, row, carrier, rider.at);
            }
        }
    }
}

/// Every moment at which a keyed motion has a corner, in order.
pub fn key_times(model: &Model) -> Vec<f64> {
    let of_bodies = model.drives.iter().flat_map(|drive| match &drive.course {
        Course::Keys { position, angle } => [position.as_ref(), angle.as_ref()],
        Course::Path(_) => [None, None],
    });
    let all = of_bodies.flatten().chain(model.animations.iter().map(|animation| &animation.keys));
    let mut times: Vec<f64> = all.flat_map(|keys| keys.times.iter().copied()).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// A path may follow another body, whose motion then enters by the chain rule.
fn with_derivatives(path: &Formula) -> Batch {
    fn rate(graph: &mut Graph<Input>, input: Input) -> Option<Node> {
        match input {
            Input::Time => Some(graph.constant(1.0)),
            Input::Named { group, index, column } => {
                let column = match column {
                    Column::ANGLE => Column::SPIN[2],
                    _ if column < Column::ACCELERATION[0] => Column(column.0 + 3),
                    _ => return None,
                };
                Some(graph.input(Input::Named { group, index, column }))
            }
            _ => None,
        }
    }
    Batch::derived(path, |graph, position| {
        let velocity = graph.rates(&position, rate);
        let acceleration = graph.rates(&velocity, rate);
        [position, velocity, acceleration].concat()
    })
}

fn set_motion(bodies: &mut Bodies, row: usize, motion: [DVec3; 3]) {
    MOTION.into_iter().zip(motion).for_each(|(columns, value)| bodies.set_vector(columns, row, value));
}

fn halt(bodies: &mut Bodies, row: usize) {
    let position = bodies.vector(Column::POSITION, row);
    set_motion(bodies, row, [position, DVec3::ZERO, DVec3::ZERO]);
}

fn follow_path(model: &Model, state: &mut State, row: usize, path: &mut Batch) {
    if !state.has_all_named_by(path.formula()) {
        return halt(&mut state.bodies, row);
    }
    let mut vectors = path.one(&Moment::of(model, state), row).chunks(model.world.dimensions).map(vector);
    let [position, velocity, acceleration] = std::array::from_fn(|_| vectors.next().unwrap_or_default());
    // A path such as sqrt(t) has a place at every moment, but not a velocity.
    let or_still = |rate: DVec3| if rate.is_finite() { rate } else { DVec3::ZERO };
    set_motion(&mut state.bodies, row, [position, or_still(velocity), or_still(acceleration)]);
}

fn follow_keys(model: &Model, state: &mut State, row: usize, [position, angle]: [&Option<Keys>; 2], since: f64) {
    match position {
        Some(keys) => set_motion(&mut state.bodies, row, keys.motion(state.t, since)),
        None => halt(&mut state.bodies, row),
    }
    if let Some(keys) = angle {
        let [turn, rate, _] = keys.motion(state.t, since);
        state.bodies.set_turn(model.world.dimensions, row, turn);
        state.bodies.set_vector(Column::SPIN, row, spin(turn, rate));
    }
}

/// The angular velocity of a rotation vector θ that changes at θ̇:
/// ω = θ̇ + (1 − cos|θ|)/|θ|² θ×θ̇ + (|θ| − sin|θ|)/|θ|³ θ×(θ×θ̇).
fn spin(turn: DVec3, rate: DVec3) -> DVec3 {
    let angle = turn.length();
    let (first, second) = if angle < SMALL_ANGLE {
        (0.5, 1.0 / 6.0)
    } else {
        ((1.0 - libm::cos(angle)) / (angle * angle), (angle - libm::sin(angle)) / (angle * angle * angle))
    };
    rate + first * turn.cross(rate) + second * turn.cross(turn.cross(rate))
}

fn ride(dimensions: usize, bodies: &mut Bodies, row: usize, carrier: Option<usize>, at: DVec3) {
    let Some(carrier) = carrier else {
        if bodies.roster.mobility[row] == Mobility::Driven {
            std::sync::Arc::make_mut(&mut bodies.roster).release(row);
        }
        return;
    };
    let (arm, spin) = (bodies.orientation(dimensions, carrier) * at, bodies.vector(Column::SPIN, carrier));
    let [position, velocity, acceleration] = MOTION.map(|columns| bodies.vector(columns, carrier));
    set_motion(bodies, row, [position + arm, velocity + spin.cross(arm), acceleration + spin.cross(spin.cross(arm))]);
}

/// Two or three components as a vector.
pub fn vector(components: &[f64]) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|axis| components.get(axis).copied().unwrap_or(0.0)))
}
