//! The world at one moment, to be looked at.

mod context;
mod inspect;

use std::sync::{Arc, OnceLock};

use glam::DVec3;

pub use self::context::RunContext;
pub use self::inspect::Inspect;
use crate::body::Body;
use crate::forces::Cause;
use crate::model::Members;
use crate::scene::Outside;
use crate::source::SceneError;
use crate::state::{Moment, State};

/// The world at one moment. It shares memory with the run that it came from, and never changes.
#[derive(Clone)]
pub struct Frame {
    context: Arc<RunContext>,
    state: State,
    accelerations: OnceLock<Vec<DVec3>>,
    /// Sorted by body.
    forces: OnceLock<Vec<(usize, Cause, DVec3)>>,
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Frame").field("time", &self.time()).field("bodies", &self.state.bodies.len()).finish()
    }
}

impl Frame {
    pub(crate) fn new(context: &Arc<RunContext>, state: State) -> Self {
        Self { context: Arc::clone(context), state, accelerations: OnceLock::new(), forces: OnceLock::new() }
    }

    /// The simulated time.
    pub fn time(&self) -> f64 {
        self.state.t
    }

    /// Every body, in the scene's order.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = Body<'_>> {
        let at = self.moment();
        (0..self.state.bodies.len()).map(move |index| Body::new(at, index))
    }

    /// The body with this name, such as `ball` or `rope[3]`, or the one that it has merged into.
    pub fn body(&self, name: &str) -> Option<Body<'_>> {
        let named = self.context.model.find(name)?;
        let body =
            self.state.bearer(named).or_else(|| self.state.bearer(Members { index: named.index.or(Some(0)), ..named }));
        Some(Body::new(self.moment(), body?))
    }

    /// The living members of the group with this name.
    pub fn group(&self, name: &str) -> impl ExactSizeIterator<Item = Body<'_>> + use<'_> {
        let (at, indices) =
            (self.moment(), self.context.model.find(name).map(|named| self.state.bodies.indices_of(named)));
        indices.unwrap_or_default().map(move |index| Body::new(at, index))
    }

    /// A param's components: one for a number, two or three for a vector.
    pub fn param(&self, name: &str) -> Option<&[f64]> {
        let model = &self.context.model;
        Some(&self.state.params[model.params[model.param_index(name)?].slots.clone()])
    }

    /// Works out a formula, as `impel plot` would: `"rod.tension"`, `"ball.acc"`, `"contact_force(ball, floor)"`. It
    /// gives one component for a number or a condition, and two or three for a vector; or `None` if it names a body that
    /// is gone.
    pub fn measure(&self, formula: &str) -> Result<Option<Vec<f64>>, SceneError> {
        let formula = Outside { model: &self.context.model, params: &self.state.params }.formula("formula", formula)?;
        let mut values = vec![0.0; formula.outputs()];
        Ok(self.evaluate(&formula, None, &mut values).then_some(values))
    }

    /// A hash of the time and of every body's motion. Within one release, equal runs give equal digests on every
    /// platform, unless they use the multipole method.
    pub fn digest(&self) -> u64 {
        self.state.digest()
    }

    fn moment(&self) -> Moment<'_> {
        Moment::of(&self.context.model, &self.state)
    }
}
