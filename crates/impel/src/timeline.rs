//! A simulation that can go back in time.

use crate::engine::{Engine, History, Options};
use crate::error::RunError;
use crate::frame::Frame;
use crate::scene::{Compiled, Scene};
use crate::simulation::Simulation;

/// A simulation that can seek to any time, earlier or later.
///
/// It keeps checkpoints as it goes, and replays from the nearest. Seeking gives the same bits as playing straight through.
#[derive(Clone, Debug)]
pub struct Timeline {
    simulation: Simulation,
}

impl Timeline {
    /// Starts a scene at t = 0, with about this many bytes for checkpoints. A smaller budget makes seeking slower, and
    /// the start is kept whatever it costs.
    pub fn new(scene: &Scene, budget: usize) -> Result<Self, RunError> {
        let engine = Engine::new(scene.model(), scene.start(), Options::default(), Some(History::new(budget)))?;
        Ok(Self { simulation: Simulation { engine: Box::new(engine) } })
    }

    /// Goes to a time, or to the start if that is later. It works even after the run has stopped or failed further on.
    pub fn seek(&mut self, t: f64) -> Result<(), RunError> {
        if !t.is_finite() {
            return Err(RunError::request(format!("cannot seek to t = {t}")));
        }
        // A caller may have put a plain simulation in this one's place.
        if self.simulation.engine.history.is_none() {
            self.simulation.check_target(t)?;
        }
        self.simulation.engine.seek(t)
    }

    /// The simulated time.
    pub fn time(&self) -> f64 {
        self.simulation.time()
    }

    /// The world at the present moment.
    pub fn frame(&mut self) -> Frame {
        self.simulation.frame()
    }

    /// The simulation at the present moment, to advance, push or read.
    ///
    /// An input drops only the checkpoints after it, and later inputs still happen. After a force is added, seeking goes
    /// back no further than that moment.
    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// About how many bytes the checkpoints take.
    pub fn bytes(&self) -> usize {
        self.simulation.engine.history.as_ref().map_or(0, History::bytes)
    }
}
