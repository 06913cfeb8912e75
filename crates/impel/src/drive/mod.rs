//! Puts what is prescribed where it belongs: driven bodies, the particles that ride on them, and animated params.

mod keys;
mod path;

use glam::{DQuat, DVec3};

use self::path::Jet;
pub use self::path::{Derivatives, rates_in_time, rates_under};
use crate::batch::named_by;
use crate::model::{Course, Keys, Members, Model};
use crate::state::{Bodies, Column, Mobility, Moment, State};

const MOTION: [[Column; 3]; 3] = [Column::POSITION, Column::VELOCITY, Column::ACCELERATION];
/// Below this angle, in radians, a series replaces the quotients that lose their digits.
const SMALL_ANGLE: f64 = 1e-4;

/// A scene's drives, with their working memory.
pub struct Drives {
    /// For each of the model's drives that has a path: its position, velocity and acceleration.
    paths: Vec<Option<Jet>>,
    /// The bodies that paths name.
    leaders: Vec<Members>,
    /// Whether any path or joint reads a value that follows `rates` or `keys`.
    varies: bool,
    derivatives: Derivatives,
}

impl Drives {
    pub fn new(model: &Model) -> Self {
        let motion = |course: &Course| match course {
            Course::Path(path) => Some(Jet::new(model, path, 2)),
            Course::Keys { .. } => None,
        };
        let paths: Vec<_> = model.drives.iter().map(|drive| motion(&drive.course)).collect();
        let varies = model.reads_param_rates() || paths.iter().flatten().any(Jet::varies);
        let leaders = named_by(paths.iter().flatten().map(|path| &path.formula));
        Self {
            leaders,
            paths,
            varies,
            derivatives: if varies { Derivatives::new(model) } else { Derivatives::default() },
        }
    }

    /// Poses everything for the state's time. It was last posed at `since`, when the step began.
    ///
    /// Keys that give a material or a spring an impossible value leave a fault in the state.
    #[inline]
    pub fn pose(&mut self, model: &Model, state: &mut State, since: f64) {
        for drive in model.drives.iter().filter(|drive| !matches!(drive.course, Course::Keys { angle: Some(_), .. })) {
            for index in state.bodies.indices_of(drive.bodies) {
                turn_steadily(model.world.dimensions, &mut state.bodies, index, state.t - since);
            }
        }
        self.place(model, state, since);
    }

    /// The same, for a state whose free bodies are still to drift from where they were at `since`. Paths that follow
    /// them see where their velocities take them.
    #[inline]
    pub fn pose_ahead(&mut self, model: &Model, state: &mut State, since: f64) {
        let indices = self.leaders.iter().filter_map(|&leader| state.bearer(leader));
        let free = indices.filter(|&index| state.bodies.roster.mobility[index] == Mobility::Free);
        let starts: Vec<_> = free.map(|index| (index, state.bodies.vector(Column::POSITION, index))).collect();
        for &(index, start) in &starts {
            let end = start + state.bodies.vector(Column::VELOCITY, index) * (state.t - since);
            state.bodies.set_vector(Column::POSITION, index, end);
        }
        self.pose(model, state, since);
        starts.into_iter().for_each(|(index, start)| state.bodies.set_vector(Column::POSITION, index, start));
    }

    /// As [`Drives::pose`], for a state in which the bodies that have a `spin` are turned already.
    #[inline]
    pub fn place(&mut self, model: &Model, state: &mut State, since: f64) {
        if !model.animations.is_empty() {
            let t = state.t;
            let outcome = model.animate(state, |keys| keys.motion(t, since)[0]);
            state.fault = outcome.err().or(state.fault.take());
        }
        if self.varies {
            self.derivatives.update(&Moment::of(model, state), since);
            if model.reads_param_rates() {
                state.param_rates.clone_from(&self.derivatives.params);
            }
        }
        state.driven_tree.take();
        for (drive, path) in model.drives.iter().zip(&self.paths) {
            for index in state.bodies.indices_of(drive.bodies) {
                match (&drive.course, path) {
                    (Course::Keys { position, angle }, _) => follow_keys(model, state, index, [position, angle], since),
                    (_, Some(path)) => follow_path(model, state, index, path, &self.derivatives),
                    _ => {}
                }
            }
        }
        for rider in &model.riders {
            if let Some(index) = state.bodies.index_of(rider.particle) {
                let carrier = state.bodies.index_of(rider.carrier);
                ride(model.world.dimensions, &mut state.bodies, index, carrier, rider.at);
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

/// Turns a driven body about its axis of spin, which stays put in the world.
#[inline]
fn turn_steadily(dimensions: usize, bodies: &mut Bodies, index: usize, time: f64) {
    let turn = bodies.vector(Column::SPIN, index) * time;
    if turn != DVec3::ZERO && dimensions == 2 {
        bodies.column_mut(Column::ANGLE)[index] += turn.z;
    } else if turn != DVec3::ZERO {
        bodies.set_orientation(index, (DQuat::from_scaled_axis(turn) * bodies.orientation(3, index)).normalize());
    }
}

fn set_motion(bodies: &mut Bodies, index: usize, motion: [DVec3; 3]) {
    MOTION.into_iter().zip(motion).for_each(|(columns, value)| bodies.set_vector(columns, index, value));
}

fn halt(bodies: &mut Bodies, index: usize) {
    let position = bodies.vector(Column::POSITION, index);
    set_motion(bodies, index, [position, DVec3::ZERO, DVec3::ZERO]);
}

fn follow_path(model: &Model, state: &mut State, index: usize, path: &Jet, derivatives: &Derivatives) {
    if !state.has_all_named_by(&path.formula) {
        return halt(&mut state.bodies, index);
    }
    // A rate may read the body's own position, and its derivative the velocity, so each takes a pass to come right.
    for _ in 0..if path.varies() { MOTION.len() } else { 1 } {
        let [position, velocity, acceleration] = derivatives.motion(path, &Moment::of(model, state), index);
        // A path such as sqrt(t) has a place at every moment, but not a velocity.
        let or_still = |rate: DVec3| if rate.is_finite() { rate } else { DVec3::ZERO };
        set_motion(&mut state.bodies, index, [position, or_still(velocity), or_still(acceleration)]);
    }
}

fn follow_keys(model: &Model, state: &mut State, index: usize, [position, angle]: [&Option<Keys>; 2], since: f64) {
    match position {
        Some(keys) => set_motion(&mut state.bodies, index, keys.motion(state.t, since)),
        None => halt(&mut state.bodies, index),
    }
    if let Some(keys) = angle {
        let [turn, rate, _] = keys.motion(state.t, since);
        state.bodies.set_turn(model.world.dimensions, index, turn);
        state.bodies.set_vector(Column::SPIN, index, spin(turn, rate));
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

fn ride(dimensions: usize, bodies: &mut Bodies, index: usize, carrier: Option<usize>, at: DVec3) {
    let Some(carrier) = carrier else {
        if bodies.roster.mobility[index] == Mobility::Driven {
            std::sync::Arc::make_mut(&mut bodies.roster).release(index);
        }
        return;
    };
    let (arm, spin) = (bodies.orientation(dimensions, carrier) * at, bodies.vector(Column::SPIN, carrier));
    let [position, velocity, acceleration] = MOTION.map(|columns| bodies.vector(columns, carrier));
    set_motion(bodies, index, [position + arm, velocity + spin.cross(arm), acceleration + spin.cross(spin.cross(arm))]);
}

/// Two or three components as a vector.
pub fn vector(components: &[f64]) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|axis| components.get(axis).copied().unwrap_or(0.0)))
}
