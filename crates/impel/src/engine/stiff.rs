//! When Verlet looks for damping that is too stiff for its step.

use super::{Engine, Parts};
use crate::error::RunError;
use crate::integrate::damping::{Damping, Look};
use crate::model::Integrator;
use crate::solver::Needs;
use crate::state::Moment;

/// The steps between two looks, unless the state jumps. The automatic step takes twice as many to double.
const PERIOD: u64 = 16;

impl Engine {
    /// Brings up to date which damping is taken implicitly. Euler takes none so, as the games that it stands for do not.
    #[inline]
    pub(super) fn review_damping(&mut self, needs: Needs) -> Result<(), RunError> {
        let is_due = !std::mem::replace(&mut self.run.looked, true) || self.run.steps[1].is_multiple_of(PERIOD);
        if is_due && self.context.model.world.integrator != Integrator::Euler {
            self.look_for_damping(needs)
        } else {
            Ok(())
        }
    }

    fn look_for_damping(&mut self, needs: Needs) -> Result<(), RunError> {
        self.refresh()?;
        let (model, run, Parts { dynamics, verlet, .. }) = (&*self.context.model, &mut self.run, &mut self.parts);
        // The finer run makes the same choice, so that it differs only in its step.
        let step = model
            .world
            .step
            .unwrap_or_else(|| run.controller.propose(model, &run.state, &dynamics.forces.bulk, needs.step))
            .min(needs.limit);
        let mut look = Look {
            at: Moment::of(model, &run.state),
            has_rows: dynamics.solves_dashpots(&run.state),
            slopes: verlet.slopes(model, &dynamics.forces),
            forces: &mut dynamics.forces,
            step,
            count: run.steps[1].div_ceil(PERIOD) as usize,
        };
        let dampers = look.dampers();
        run.fresh &= !Damping::adopt(&mut run.state, dampers, step);
        self.refresh()
    }
}
