//! The torque of springs that are fastened away from a body's centre. Their pull on the centre is a force law.

use glam::DVec3;

use super::exact::rows::{Rank, SolverBody};
use super::islands::Mode;
use crate::forces::spring;
use crate::model::{Anchor, Link, LinkKind, Model};
use crate::state::{Column, Moment, State};

/// A damper that slows a body this many times as fast as its spring would swing it is taken implicitly.
const OVERDAMPED: f64 = 4.0;

/// The springs that have an end away from a body's centre.
pub fn off_centre(state: &State) -> impl Iterator<Item = &Link> {
    let links = state.links.iter().filter(|link| matches!(link.kind, LinkKind::Spring { .. }));
    links.filter(|link| link.ends.iter().any(|end| end.body.is_some() && end.at != DVec3::ZERO))
}

/// What their torques do over some time.
#[derive(Debug, Default)]
pub struct Kicks {
    /// Each body's index, and the spin that it gains.
    spins: Vec<(usize, DVec3)>,
    /// The work of the dampers, and of turning driven bodies against the springs.
    damped: f64,
    driven: f64,
}

impl Kicks {
    /// From the torques at a state.
    pub fn of(model: &Model, state: &State, duration: f64) -> Self {
        let mut kicks = Self::default();
        if !state.solver.twisted {
            return kicks;
        }
        for mut pull in off_centre(state).filter_map(|link| spring::pull(&Moment::of(model, state), link)) {
            if state.damps_springs_implicitly() {
                pull.viscous = 0.0;
            }
            for ((index, arm), sign) in pull.indices.into_iter().zip(pull.arms).zip([duration, -duration]) {
                let Some(index) = index.filter(|&index| state.solver.modes().of(index) != Some(Mode::Asleep)) else {
                    continue;
                };
                let (body, twist) =
                    (SolverBody::of(model.world.dimensions, &state.bodies, index), arm.cross(pull.direction) * sign);
                let turn = twist.dot(state.bodies.vector(Column::SPIN, index));
                kicks.damped += pull.viscous * turn;
                if body.rank == Rank::Massive && body.moments != DVec3::ZERO {
                    kicks.spins.push((index, body.inverse_inertia() * twist * pull.tension()));
                } else {
                    kicks.driven -= pull.tension() * turn;
                }
            }
        }
        kicks
    }

    pub fn apply(self, state: &mut State) {
        for (body, more) in self.spins {
            state.bodies.set_vector(Column::SPIN, body, state.bodies.vector(Column::SPIN, body) + more);
        }
        state.work.links += self.damped;
        state.work.drives += self.driven;
    }
}

/// The angular acceleration that they give each body; none if there are no such springs.
pub fn spin_up(model: &Model, state: &State) -> Vec<DVec3> {
    let mut rates = vec![DVec3::ZERO; if state.solver.twisted { state.bodies.len() } else { 0 }];
    Kicks::of(model, state, 1.0).spins.into_iter().for_each(|(body, rate)| rates[body] += rate);
    rates
}

/// Σ r²/I and Σ r/I over a link's ends, with r the arm and I the least moment of inertia.
fn rocking_weights(model: &Model, state: &State, link: &Link) -> [f64; 2] {
    let ends = link.ends.iter().filter_map(|end| Some((end.at, state.bodies.index_of(end.body?)?)));
    let bodies = ends.map(|(at, index)| (at, SolverBody::of(model.world.dimensions, &state.bodies, index)));
    bodies.filter(|(_, body)| body.moments != DVec3::ZERO).fold([0.0; 2], |[weight, turning], (at, body)| {
        let moment = body.moments.min_element();
        [weight + at.length_squared() * body.inverse_mass / moment, turning + at.length() * body.inverse_mass / moment]
    })
}

/// Whether the damping of one of them is far faster than its swing.
pub fn is_overdamped(model: &Model, state: &State) -> bool {
    let is_overdamped = |link: &Link| {
        let LinkKind::Spring { stiffness, damping } = link.kind else { return false };
        damping * damping * rocking_weights(model, state, link)[0] > OVERDAMPED * OVERDAMPED * stiffness
    };
    state.solver.twisted && off_centre(state).any(is_overdamped)
}

/// The square of the highest rate at which they can rock a body in a mode. An implicit damper leaves the rate k/c of its creep, and
/// the swing that the tension gives about the spring's end.
pub fn rate_squared(model: &Model, state: &State, mode: Mode) -> f64 {
    let is_implicit = state.damps_springs_implicitly();
    let rate = |link: &Link| {
        let LinkKind::Spring { stiffness, damping } = link.kind else { return 0.0 };
        let [weight, turning] = rocking_weights(model, state, link);
        if !is_implicit {
            return (stiffness * weight).max((damping * weight).powi(2));
        }
        let tension = spring::pull(&Moment::of(model, state), link).map_or(0.0, |pull| pull.tension().abs());
        (stiffness * weight).min((stiffness / damping).powi(2)).max(tension * turning)
    };
    let is_in_mode =
        |end: &Anchor| end.body.and_then(|id| state.solver.modes().of(state.bodies.index_of(id)?)) == Some(mode);
    let springs = state.solver.twisted.then(|| off_centre(state)).into_iter().flatten();
    springs.filter(|link| link.ends.iter().any(is_in_mode)).map(rate).fold(0.0, f64::max)
}
