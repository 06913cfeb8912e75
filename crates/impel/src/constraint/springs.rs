//! The torque of springs that are fastened away from a body's centre. Their pull on the centre is a force law.

use glam::DVec3;

use super::rows::{Mover, Rank, held_links};
use crate::forces::spring;
use crate::model::{Link, LinkKind, Model};
use crate::state::{Column, Moment, State};

/// The springs that have an end away from a body's centre.
pub fn off_centre<'a>(model: &'a Model, state: &'a State) -> impl Iterator<Item = &'a Link> {
    let links =
        held_links(model, state).map(|(_, link)| link).filter(|link| matches!(link.kind, LinkKind::Spring { .. }));
    links.filter(|link| link.ends.iter().any(|end| end.body.is_some() && end.at != DVec3::ZERO))
}

/// What their torques do over some time.
#[derive(Debug, Default)]
pub struct Kicks {
    /// Each body's row, and the spin that it gains.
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
        for pull in off_centre(model, state).filter_map(|link| spring::pull(&Moment::of(model, state), link)) {
            for ((row, arm), sign) in pull.rows.into_iter().zip(pull.arms).zip([duration, -duration]) {
                let Some(row) = row else { continue };
                let (mover, twist) =
                    (Mover::of(model.world.dimensions, &state.bodies, row), arm.cross(pull.direction) * sign);
                let turn = twist.dot(state.bodies.vector(Column::SPIN, row));
                kicks.damped += pull.viscous * turn;
                if mover.rank == Rank::Massive && mover.moments != DVec3::ZERO {
                    kicks.spins.push((row, mover.inverse_inertia() * twist * pull.tension()));
                } else {
                    kicks.driven -= pull.tension() * turn;
                }
            }
        }
        kicks
    }

    pub fn apply(self, state: &mut State) {
        for (row, more) in self.spins {
            state.bodies.set_vector(Column::SPIN, row, state.bodies.vector(Column::SPIN, row) + more);
        }
        state.work.links += self.damped;
        state.work.drives += self.driven;
    }
}

/// The square of the highest angular frequency at which they can rock a body.
pub fn rate_squared(model: &Model, state: &State) -> f64 {
    let rate = |link: &Link| {
        let LinkKind::Spring { stiffness, damping } = link.kind else { return 0.0 };
        let ends = link.ends.iter().filter_map(|end| Some((end.at, state.bodies.row(end.body?)?)));
        let movers = ends.map(|(at, row)| (at, Mover::of(model.world.dimensions, &state.bodies, row)));
        let turning = movers.filter(|(_, mover)| mover.moments != DVec3::ZERO);
        let weight: f64 =
            turning.map(|(at, mover)| at.length_squared() * mover.give / mover.moments.min_element()).sum();
        (stiffness * weight).max((damping * weight).powi(2))
    };
    off_centre(model, state).map(rate).fold(0.0, f64::max)
}
