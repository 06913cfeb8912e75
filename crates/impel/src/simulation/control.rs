//! What Impel's own front ends do with a simulation.

use std::sync::Arc;

use super::Simulation;
use crate::engine::{Engine, Options};
use crate::error::RunError;
use crate::frame::Frame;
use crate::ledger::Energy;
use crate::model::Gesture;
use crate::scene::{Compiled, Scene};
use crate::state::Moment;

/// The methods of a [`Simulation`] that are outside the public library.
#[doc(hidden)]
pub trait Control: Sized {
    fn with_options(scene: &Scene, options: Options) -> Result<Self, RunError>;

    /// Begins again with another scene and the same options. It is cheap if the two share their model.
    fn restart(&mut self, scene: &Scene) -> Result<(), RunError>;

    /// Runs on until a time, and shows `look` the frames just before and just after each bounce or event on the way. A
    /// run of many bodies shows none, nor does one whose spawned bodies have come to be stepped in cohorts.
    fn advance_watching(&mut self, t: f64, look: &mut dyn FnMut(&Frame)) -> Result<(), RunError>;

    /// Takes at most one step toward a time, and says whether there is further to go.
    fn step_toward(&mut self, t: f64) -> Result<bool, RunError>;

    /// Takes no automatic step longer than this.
    fn limit_steps(&mut self, longest: f64);

    /// How many steps have been begun.
    fn steps(&self) -> u64;

    /// The ledger alone, if one is kept.
    fn energy(&mut self) -> Option<Energy>;

    /// Looks at the present moment. It is much cheaper than a frame, but knows no accelerations.
    fn peek<T>(&mut self, look: impl FnOnce(&Moment) -> T) -> T;

    /// Applies a gesture at the present moment, whatever time it names, and records it.
    fn apply(&mut self, gesture: Gesture) -> Result<(), RunError>;

    /// Every gesture, the scene's own and those made since, in order.
    fn gestures(&self) -> &[Gesture];

    /// Drops the gestures that are still to come.
    fn forget_later_gestures(&mut self);
}

impl Control for Simulation {
    fn with_options(scene: &Scene, options: Options) -> Result<Self, RunError> {
        Ok(Self { engine: Box::new(Engine::new(scene.model(), scene.start(), options, None)?) })
    }

    fn restart(&mut self, scene: &Scene) -> Result<(), RunError> {
        if Arc::ptr_eq(scene.model(), &self.engine.context.model) {
            return self.engine.restart(scene.start());
        }
        let (options, history) = (self.engine.options, self.engine.history.clone());
        *self.engine = Engine::new(scene.model(), scene.start(), options, history)?;
        Ok(())
    }

    fn advance_watching(&mut self, t: f64, look: &mut dyn FnMut(&Frame)) -> Result<(), RunError> {
        if self.engine.has_many() {
            return self.advance_to(t);
        }
        self.check_target(t)?;
        loop {
            self.engine.corners = self.engine.run.cohorts.is_empty().then(Vec::new);
            let outcome = self.engine.step_toward(t);
            let corners = self.engine.corners.take().filter(|_| self.engine.run.cohorts.is_empty()).unwrap_or_default();
            corners.into_iter().for_each(|state| look(&Frame::new(&self.engine.context, state)));
            if !outcome? {
                return Ok(());
            }
        }
    }

    fn step_toward(&mut self, t: f64) -> Result<bool, RunError> {
        self.check_target(t)?;
        self.engine.step_toward(t)
    }

    fn limit_steps(&mut self, longest: f64) {
        self.engine.longest = longest;
    }

    fn steps(&self) -> u64 {
        self.engine.steps().iter().sum()
    }

    fn energy(&mut self) -> Option<Energy> {
        self.engine.accounts().2
    }

    #[inline]
    fn peek<T>(&mut self, look: impl FnOnce(&Moment) -> T) -> T {
        let (mut look, mut seen) = (Some(look), None);
        self.engine.peek(&mut |at| seen = look.take().map(|look| look(at)));
        seen.expect("the engine shows the moment once")
    }

    fn apply(&mut self, gesture: Gesture) -> Result<(), RunError> {
        if !gesture.params.is_empty() {
            let (model, mut trial) = (self.model(), self.engine.run.state.clone());
            let set = |(param, value): &(usize, Vec<f64>)| {
                if model.params[*param].is_keyed {
                    return Err(format!(
                        "`{}` follows its `keys`, so an input cannot set it",
                        model.params[*param].name
                    ));
                }
                model.set_param(&mut trial, *param, value)
            };
            gesture.params.iter().try_for_each(set).map_err(RunError::request)?;
        }
        self.engine.apply(gesture)
    }

    fn gestures(&self) -> &[Gesture] {
        &self.engine.gestures
    }

    fn forget_later_gestures(&mut self) {
        if self.engine.gestures.len() > self.engine.run.gestures_done {
            self.engine.gestures.truncate(self.engine.run.gestures_done);
            self.engine.forget_future();
        }
    }
}
