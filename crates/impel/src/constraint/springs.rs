//! The torque of springs that are fastened away from a body's centre. Their pull on the centre is a force law.

use glam::DVec3;

use super::rows::{Mover, held_links};
use crate::forces::spring;
use crate::model::{Link, LinkKind, Model};
use crate::state::{Bodies, Column, Moment, State};

/// The springs that have an end away from a body's centre.
pub fn off_centre<'a>(model: &'a Model, state: &'a State) -> impl Iterator<Item = &'a Link> {
    let links = held_links(model, state).map(|(_, link)| link).filter(|link| matches!(link.kind, LinkKind::Spring { .. }));
    links.filter(|link| link.ends.iter().any(|end| end.body.is_some() && end.at != DVec3::ZERO))
}

/// The spin that their torques at a state add to each body over `duration`.
pub fn kicks(model: &Model, state: &State, duration: f64) -> Vec<(usize, DVec3)> {
    let mut kicks = Vec::new();
    for link in off_centre(model, state) {
        let Some(pull) = spring::pull(&Moment::of(model, state), link) else { continue };
        for ((row, arm), sign) in pull.rows.into_iter().zip(pull.arms).zip([1.0, -1.0]) {
            if let Some(row) = row {
                let torque = arm.cross(pull.direction) * (sign * pull.tension());
                kicks.push((row, Mover::of(model.world.dimensions, &state.bodies, row).inverse_inertia() * torque * duration));
            }
        }
    }
    kicks
}

/// Gives the bodies those spins.
pub fn apply(kicks: Vec<(usize, DVec3)>, bodies: &mut Bodies) {
    for (row, more) in kicks {
        bodies.set_vector(Column::SPIN, row, bodies.vector(Column::SPIN, row) + more);
    }
}

/// The square of the highest angular frequency at which they can rock a body.
pub fn rate_squared(model: &Model, state: &State) -> f64 {
    let rate = |link: &Link| {
        let LinkKind::Spring { stiffness, damping } = link.kind else { return 0.0 };
        let ends = link.ends.iter().filter_map(|end| Some((end.at, state.bodies.row(end.body?)?)));
        let movers = ends.map(|(at, row)| (at, Mover::of(model.world.dimensions, &state.bodies, row)));
        let turning = movers.filter(|(_, mover)| mover.moments != DVec3::ZERO);
        let weight: f64 = turning.map(|(at, mover)| at.length_squared() * mover.give / mover.moments.min_element()).sum();
        (stiffness * weight).max((damping * weight).powi(2))
    };
    off_centre(model, state).map(rate).fold(0.0, f64::max)
}
