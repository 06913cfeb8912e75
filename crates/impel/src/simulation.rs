//! A scene in motion.

use std::fmt::Write;
use std::sync::Arc;

use glam::DVec3;

use crate::body::Body;
use crate::engine::{Engine, Options};
use crate::error::RunError;
use crate::forces::Closure;
use crate::frame::Frame;
use crate::ledger::{Energy, Event, Summary};
use crate::model::{Gesture, Integrator, Members, Model, Selection};
use crate::scene::{Compiled, Scene};
use crate::state::Moment;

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
        Frame::new(&self.engine.lens, state)
    }

    /// What the run has come to, with its energy ledger.
    pub fn summary(&mut self) -> Summary {
        let (bodies, momentum, energy) = self.engine.accounts();
        let (model, run) = (self.model(), &self.engine.run);
        let event = |firing: &crate::events::Firing| Event {
            t: firing.t,
            rule: model.rules[firing.rule].name.clone(),
            body: firing.body.map(|body| model.name_of_members(body)),
        };
        let steps = self.engine.steps();
        let integrator = match (model.world.integrator, steps.map(|count| count > 0)) {
            (Integrator::Euler, _) => "euler",
            (_, [true, true]) => "adaptive+verlet",
            (Integrator::Verlet, _) | (_, [false, true]) => "verlet",
            (Integrator::Auto, [false, false]) if model.world.step.is_some() || model.world.large => "verlet",
            _ => "adaptive",
        };
        let events = run.agenda.log.iter().map(event).collect();
        Summary { t: run.now, steps: steps.iter().sum(), bodies, integrator, momentum, energy, events }
    }

    /// Adds a force on every free body that has mass, from now on. The ledger lists its work under `name`.
    ///
    /// It is asked about many moments, in any order, so it must depend on nothing but the body that it is given.
    pub fn add_force(
        &mut self,
        name: &str,
        force: impl Fn(&Body) -> [f64; 3] + Send + Sync + 'static,
    ) -> Result<(), RunError> {
        self.engine.add_closure(Closure { name: name.into(), on: Selection::All, force: Arc::new(force) })
    }

    /// Adds a force on one body or group only.
    pub fn add_force_on(
        &mut self,
        name: &str,
        bodies: &str,
        force: impl Fn(&Body) -> [f64; 3] + Send + Sync + 'static,
    ) -> Result<(), RunError> {
        let on = Selection::Listed(vec![self.find(bodies)?]);
        self.engine.add_closure(Closure { name: name.into(), on, force: Arc::new(force) })
    }

    /// Gives momentum to a body, or to each member of a group, once.
    pub fn push(&mut self, bodies: &str, impulse: [f64; 3]) -> Result<(), RunError> {
        self.apply(Gesture { push: Some((self.find(bodies)?, self.vector(impulse)?)), ..Gesture::default() })
    }

    /// Changes a param from now on: one component for a number, two or three for a vector.
    pub fn set_param(&mut self, name: &str, value: &[f64]) -> Result<(), RunError> {
        let (model, names) = (self.model(), self.model().params.iter().map(|param| param.name.as_str()));
        let param = model.param_index(name).ok_or_else(|| unknown("param", name, names))?;
        self.apply(Gesture { params: vec![(param, value.to_vec())], ..Gesture::default() })
    }

    /// Moves the mouse, in the world's units.
    pub fn set_mouse(&mut self, position: [f64; 3]) -> Result<(), RunError> {
        self.apply(Gesture { mouse: Some(self.vector(position)?), ..Gesture::default() })
    }

    /// Presses or releases the mouse button.
    pub fn set_mouse_down(&mut self, down: bool) -> Result<(), RunError> {
        self.apply(Gesture { mouse_down: Some(down), ..Gesture::default() })
    }

    /// Ties a body to the mouse by a stiff spring, or with `None` lets go.
    pub fn grab(&mut self, body: Option<&str>) -> Result<(), RunError> {
        let grab_lag = body.map(|_| Gesture::GRAB_LAG * self.model().view.speed);
        self.apply(Gesture {
            grab: Some(body.map(|body| self.find(body)).transpose()?),
            grab_lag,
            ..Gesture::default()
        })
    }

    /// Every input, the scene's own and those made since, as `[[input]]` tables. In place of the scene's, they replay this
    /// run exactly.
    pub fn recorded_inputs(&self) -> String {
        self.gestures().iter().map(|gesture| table(self.model(), gesture)).collect()
    }

    fn model(&self) -> &Model {
        &self.engine.lens.model
    }

    fn find(&self, name: &str) -> Result<Members, RunError> {
        self.model().find(name).ok_or_else(|| unknown("body", name, self.model().body_names()))
    }

    fn vector(&self, components: [f64; 3]) -> Result<DVec3, RunError> {
        match DVec3::from(components) {
            vector if !vector.is_finite() => Err(RunError::Request(format!("{components:?} is not finite"))),
            vector if self.model().world.dimensions == 2 && vector.z != 0.0 => {
                Err(RunError::Request(format!("{components:?} has a z, but the scene has 2 dimensions")))
            }
            vector => Ok(vector),
        }
    }

    #[inline]
    fn check_target(&self, t: f64) -> Result<(), RunError> {
        match self.time() {
            _ if !t.is_finite() => Err(RunError::Request(format!("cannot run until t = {t}"))),
            now if t < now => Err(RunError::Request(format!("cannot go back from t = {now} to {t}; a Timeline can"))),
            _ => Ok(()),
        }
    }
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> RunError {
    let hint = impel_formula::nearest(name, known).map(|near| format!("; did you mean `{near}`?"));
    RunError::Request(format!("the scene has no {kind} `{name}`{}", hint.unwrap_or_default()))
}

/// A gesture as TOML. Its numbers read back to the same bits.
fn table(model: &Model, gesture: &Gesture) -> String {
    let vector = |vector: DVec3| format!("{:?}", &vector.to_array()[..model.world.dimensions]);
    let name = |members| toml_edit::Value::from(model.name_of_members(members)).to_string();
    let param = |(param, value): &(usize, Vec<f64>)| match (toml_edit::Key::new(&model.params[*param].name), &value[..])
    {
        (key, [number]) => format!("{key} = {number:?}"),
        (key, _) => format!("{key} = {value:?}"),
    };
    let params: Vec<_> = gesture.params.iter().map(param).collect();
    let keys = [
        ("t", Some(format!("{:?}", gesture.t))),
        ("mouse", gesture.mouse.map(vector)),
        ("mouse_down", gesture.mouse_down.map(|down| down.to_string())),
        ("grab", gesture.grab.map(|body| body.map_or("false".into(), name))),
        ("grab_lag", gesture.grab_lag.map(|lag| format!("{lag:?}"))),
        ("params", (!params.is_empty()).then(|| format!("{{ {} }}", params.join(", ")))),
        ("push", gesture.push.map(|(bodies, _)| name(bodies))),
        ("impulse", gesture.push.map(|(_, impulse)| vector(impulse))),
    ];
    keys.into_iter().fold(String::from("\n[[input]]\n"), |mut text, (key, value)| {
        value.into_iter().for_each(|value| writeln!(text, "{key} = {value}").unwrap_or_default());
        text
    })
}

/// What Impel's own front ends do with a simulation.
pub trait Control: Sized {
    fn with_options(scene: &Scene, options: Options) -> Result<Self, RunError>;

    /// Begins again with another scene and the same options. It is cheap if the two share their model.
    fn restart(&mut self, scene: &Scene) -> Result<(), RunError>;

    /// Runs on until a time, and shows `look` the frames just before and just after each bounce or event on the way. A
    /// large scene shows none.
    fn advance_watching(&mut self, t: f64, look: &mut dyn FnMut(&Frame)) -> Result<(), RunError>;

    /// Takes at most one step toward a time, and says whether there is further to go.
    fn step_toward(&mut self, t: f64) -> Result<bool, RunError>;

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
        if Arc::ptr_eq(scene.model(), &self.engine.lens.model) {
            return self.engine.restart(scene.start());
        }
        let (options, history) = (self.engine.options, self.engine.history.clone());
        *self.engine = Engine::new(scene.model(), scene.start(), options, history)?;
        Ok(())
    }

    fn advance_watching(&mut self, t: f64, look: &mut dyn FnMut(&Frame)) -> Result<(), RunError> {
        if self.model().world.large {
            return self.advance_to(t);
        }
        self.check_target(t)?;
        loop {
            self.engine.corners = Some(Vec::new());
            let outcome = self.engine.step_toward(t);
            let corners = self.engine.corners.take().unwrap_or_default();
            corners.into_iter().for_each(|state| look(&Frame::new(&self.engine.lens, state)));
            if !outcome? {
                return Ok(());
            }
        }
    }

    fn step_toward(&mut self, t: f64) -> Result<bool, RunError> {
        self.check_target(t)?;
        self.engine.step_toward(t)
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
                if model.animations.iter().any(|keyed| keyed.param == *param) {
                    return Err(format!(
                        "`{}` follows its `keys`, so an input cannot set it",
                        model.params[*param].name
                    ));
                }
                model.set_param(&mut trial, *param, value)
            };
            gesture.params.iter().try_for_each(set).map_err(RunError::Request)?;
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
