//! A scene in motion.

mod control;
mod inputs;
mod record;

use std::sync::Arc;

pub use self::control::Control;
use crate::body::Body;
use crate::engine::{Engine, Options};
use crate::error::RunError;
use crate::events::Firing;
use crate::forces::Closure;
use crate::frame::Frame;
use crate::ledger::{self, Event, Summary};
use crate::limits;
use crate::model::{Integrator, Members, Model, Selection};
use crate::scene::Scene;
use crate::state::{Effect, Moment, Nature};

/// A scene in motion. A clone is a checkpoint, and goes on with the same bits.
///
/// The simulation chooses its own steps. Advancing and reading frames only look at them, so the motion is the same at any
/// frame rate. Vectors have three components, and in a 2D scene the last must be zero.
#[derive(Clone)]
pub struct Simulation {
    pub(crate) engine: Box<Engine>,
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Simulation").field("title", &self.model().title).field("time", &self.time()).finish()
    }
}

impl Simulation {
    /// Starts a scene at t = 0. It fails if the scene already cannot go on there.
    pub fn new(scene: &Scene) -> Result<Self, RunError> {
        Self::with_options(scene, Options::default())
    }

    /// The same motion with no energy ledger, which spares each step the sums.
    pub fn without_ledger(scene: &Scene) -> Result<Self, RunError> {
        Self::with_options(scene, Options { ledger: false, ..Options::default() })
    }

    /// The simulated time.
    pub fn time(&self) -> f64 {
        self.engine.run.now
    }

    /// Whether a rule has ended the run. The time then stays at that moment.
    pub fn has_stopped(&self) -> bool {
        self.engine.run.stopped
    }

    /// Runs on for a time. A run that fails stays at its last good moment, and gives the same error from then on.
    pub fn advance(&mut self, dt: f64) -> Result<(), RunError> {
        self.advance_to(self.time() + dt)
    }

    /// Runs on until a time.
    pub fn advance_to(&mut self, t: f64) -> Result<(), RunError> {
        self.check_target(t)?;
        self.engine.advance_to(t)
    }

    /// The world at the present moment.
    pub fn frame(&mut self) -> Frame {
        let state = self.engine.present();
        Frame::new(&self.engine.context, state)
    }

    /// What the run has come to, with its energy ledger.
    pub fn summary(&mut self) -> Summary {
        let ((bodies, momentum, energy), counters) = (self.engine.accounts(), self.engine.counters());
        let firings = self.engine.firings();
        let (world, steps) = (&self.model().world, self.engine.steps());
        let integrator = match (world.integrator, steps.map(|count| count > 0)) {
            (Integrator::Euler, _) => "euler",
            (_, [true, true]) => "adaptive+verlet",
            (Integrator::Verlet, _) | (_, [false, true]) => "verlet",
            (Integrator::Auto, [false, false]) if world.step.is_some() || self.engine.has_many() => "verlet",
            _ => "adaptive",
        };
        let events = self.events(&firings);
        Summary { t: self.time(), steps: steps.iter().sum(), bodies, integrator, momentum, energy, counters, events }
    }

    /// The firings of named rules since this was last called, in order. At most 10,000 wait to be taken, and those that
    /// are taken leave the [`Summary`]. After a [`Timeline`](crate::Timeline) has gone back, earlier ones may come again.
    pub fn take_events(&mut self) -> Vec<Event> {
        let log = self.engine.take_firings();
        self.events(&log)
    }

    /// Adds a force on every free body that has mass, from now on. The ledger lists its work under `name`, which no other
    /// force may have.
    ///
    /// It is asked about many moments, in any order, so it must depend on nothing but the body that it is given. If it can be
    /// narrow or brief, say so with [`declare_force_scales`](Self::declare_force_scales).
    pub fn add_force(
        &mut self,
        name: &str,
        force: impl Fn(&Body) -> [f64; 3] + Send + Sync + 'static,
    ) -> Result<(), RunError> {
        self.add_closure(Closure { name: name.into(), on: Selection::All, force: Arc::new(force), scales: None })
    }

    /// Adds a force on one body or group only.
    pub fn add_force_on(
        &mut self,
        name: &str,
        bodies: &str,
        force: impl Fn(&Body) -> [f64; 3] + Send + Sync + 'static,
    ) -> Result<(), RunError> {
        let bodies = self.find(bodies)?;
        self.check_effect(bodies, Effect::Momentum)?;
        self.add_closure(Closure {
            name: name.into(),
            on: Selection::Listed(vec![bodies]),
            force: Arc::new(force),
            scales: None,
        })
    }

    /// Says how narrow and how brief a force added in Rust can be: the shortest `distance` and the shortest `time` over which
    /// it rises or falls. No automatic step then passes over it. Give infinity for what it does not depend on.
    ///
    /// A typed formula needs none of this, since the engine can read it. A closure it can only sample.
    pub fn declare_force_scales(&mut self, name: &str, distance: f64, time: f64) -> Result<(), RunError> {
        let mut closures = self.engine.context.closures.to_vec();
        let Some(place) = closures.iter().position(|closure| closure.name == name) else {
            return Err(unknown(
                "force added in Rust named",
                name,
                closures.iter().map(|closure| closure.name.as_str()),
            ));
        };
        if !(distance > 0.0 && time > 0.0) {
            return Err(RunError::request(format!(
                "a force's distance and time must be more than 0, but they are {distance} and {time}"
            )));
        }
        closures[place].scales = Some([distance, time]);
        self.engine.set_closures(closures)
    }

    fn add_closure(&mut self, closure: Closure) -> Result<(), RunError> {
        if self.engine.context.account_names().chain(ledger::ACCOUNTS).any(|name| name == closure.name) {
            let problem = format!("the ledger has an entry `{}` already: give this force another name", closure.name);
            return Err(RunError::request(problem));
        }
        self.check_running()?;
        let at = Moment::of(self.model(), &self.engine.run.state);
        let feels = |&index: &usize| Nature::of(at.model, &at.state.bodies, index).immunity(Effect::Momentum).is_none();
        let indices = at.state.bodies.select(&closure.on).into_iter().flatten().filter(|_| at.dimensions() == 2);
        if let Some(force) =
            indices.filter(feels).map(|index| (closure.force)(&Body::new(at, index))).find(|force| force[2].abs() > 0.0)
        {
            self.vector(force)?;
        }
        self.engine.set_closures(self.engine.context.closures.iter().cloned().chain([closure]).collect())
    }

    fn events(&self, log: &[Firing]) -> Vec<Event> {
        let event = |firing: &Firing| Event {
            t: firing.t,
            rule: self.model().rules[firing.rule].name.clone(),
            body: firing.body.map(|body| self.model().name_of_members(body)),
        };
        log.iter().map(event).collect()
    }

    fn model(&self) -> &Model {
        &self.engine.context.model
    }

    fn find(&self, name: &str) -> Result<Members, RunError> {
        self.model().find(name).ok_or_else(|| unknown("body", name, self.model().body_names()))
    }

    #[inline]
    pub(crate) fn check_target(&self, t: f64) -> Result<(), RunError> {
        match self.time() {
            _ if !t.is_finite() => Err(RunError::request(format!("cannot run until t = {t}"))),
            _ if t > limits::TIME => {
                Err(RunError::request(format!("t = {t:e} is past the limit of {:e} on a run's time", limits::TIME)))
            }
            now if t < now => Err(RunError::request(format!("cannot go back from t = {now} to {t}; a Timeline can"))),
            _ => Ok(()),
        }
    }
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> RunError {
    let hint = impel_formula::nearest(name, known).map(|near| format!("; did you mean `{near}`?"));
    RunError::request(format!("the scene has no {kind} `{name}`{}", hint.unwrap_or_default()))
}
