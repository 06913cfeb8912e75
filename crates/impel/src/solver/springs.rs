//! How fast springs can rock a body, where they are fastened away from its centre or act on a joint.

use glam::DVec3;

use super::exact::rows::SolverBody;
use super::islands::Mode;
use crate::forces::{joint_spring, spring};
use crate::model::{Anchor, Link, LinkKind, Model, links_of};
use crate::state::{Moment, State};

/// A damper that slows a body this many times as fast as its spring would swing it is taken implicitly.
const OVERDAMPED: f64 = 4.0;

/// The springs that have an end away from a body's centre.
pub fn off_centre(state: &State) -> impl Iterator<Item = &Link> {
    state.links.iter().filter(|link| spring::is_off_centre(link))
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

/// The highest rate at which the joints' springs can swing a wide body, or their dampers slow one.
pub fn rate_of_wide_joints(model: &Model, state: &State) -> f64 {
    /// A decay need only be stable, so it counts as this much slower than a swing.
    const DECAY: f64 = 0.2;
    let is_wide = |id| state.bodies.index_of(id).is_some_and(|body| state.solver.modes().of(body) == Some(Mode::Wide));
    let links = joint_spring::sets(model).flat_map(|(_, set)| links_of(&state.links, set.link_set));
    let rates = links
        .filter(|link| link.bodies().any(is_wide))
        .map(|link| joint_spring::rates(&Moment::of(model, state), link));
    rates.map(|[swing, decay]| swing.max(DECAY * decay)).fold(0.0, f64::max)
}
