//! What a program does to a running scene. Each call acts at the present moment, and is recorded as an `[[input]]`.

use glam::DVec3;

use super::{Control, Simulation, record, unknown};
use crate::error::RunError;
use crate::model::{Action, Change, Gesture, Members};
use crate::state::{Column, Effect, Nature, common_reason};

impl Simulation {
    /// Gives momentum to a body, or to each member of a group, once. Only free bodies with mass take it.
    ///
    /// Here and in the other inputs, a request is refused if none of the bodies can take it, or if a rule has stopped
    /// the run. A body that has been removed or merged away is passed over.
    pub fn push(&mut self, bodies: &str, impulse: [f64; 3]) -> Result<(), RunError> {
        self.act(Action { impulse: Some(self.vector(impulse)?), ..Action::on(self.able(bodies, Effect::Momentum)?) })
    }

    /// Puts a body, or each member of a group, in another place. One with a `path` or `keys` cannot leave them.
    pub fn set_position(&mut self, bodies: &str, position: [f64; 3]) -> Result<(), RunError> {
        let set = vec![self.change("pos", Column::POSITION, position)?];
        self.act(Action { set, ..Action::on(self.able(bodies, Effect::Position)?) })
    }

    /// Gives a free body, or each free member of a group, another velocity.
    pub fn set_velocity(&mut self, bodies: &str, velocity: [f64; 3]) -> Result<(), RunError> {
        let set = vec![self.change("vel", Column::VELOCITY, velocity)?];
        self.act(Action { set, ..Action::on(self.able(bodies, Effect::Velocity)?) })
    }

    /// Adds a member to a group, and returns its name. Its other values come from the group's `[[body]]`, which must be
    /// a template: one with `count = 0`, or one that the scene itself spawns.
    ///
    /// Give zero for a vector that the template leaves no say in, such as the velocity of a `fixed` body.
    pub fn spawn(&mut self, group: &str, position: [f64; 3], velocity: [f64; 3]) -> Result<String, RunError> {
        let (model, bodies) = (self.model(), self.find(group)?);
        if bodies.index.is_some() || !model.groups[bodies.group as usize].spawned {
            return Err(RunError::request(format!("`{group}` is not a template: spawn a `[[body]]` with `count = 0`")));
        }
        let (nature, mut set) = (model.template_nature(bodies.group), Vec::new());
        for (name, columns, value) in [("pos", Column::POSITION, position), ("vel", Column::VELOCITY, velocity)] {
            match Effect::of(columns[0]).and_then(|effect| nature.immunity(effect)) {
                None => set.push(self.change(name, columns, value)?),
                Some(_) if value == [0.0; 3] => {}
                Some(why) => {
                    return Err(RunError::request(format!("`{group}` {why}: give zero in place of {value:?}")));
                }
            }
        }
        let index = self.engine.run.agenda.next_index[bodies.group as usize];
        self.act(Action { spawn: true, set, ..Action::on(bodies) })?;
        Ok(self.model().body_name(bodies.group, index))
    }

    /// Takes out a body, or every member of a group, with its links.
    pub fn remove(&mut self, bodies: &str) -> Result<(), RunError> {
        self.act(Action { remove: true, ..Action::on(self.born(bodies)?) })
    }

    /// Changes a param from now on: one component for a number, two or three for a vector. Forces, rules, gravity,
    /// materials and springs follow it. One that only other start values read is refused: begin again with
    /// [`Scene::with`](crate::Scene::with).
    pub fn set_param(&mut self, name: &str, value: &[f64]) -> Result<(), RunError> {
        let (model, names) = (self.model(), self.model().params.iter().map(|param| param.name.as_str()));
        let param = model.param_index(name).ok_or_else(|| unknown("param", name, names))?;
        if model.params[param].is_start_only {
            let problem = format!("only start values read `{name}`, so this run cannot follow it: use `Scene::with`");
            return Err(RunError::request(problem));
        }
        self.check_running()?;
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

    /// Ties one free body to the mouse by a stiff spring, or with `None` lets go.
    pub fn grab(&mut self, body: Option<&str>) -> Result<(), RunError> {
        let one = |name| {
            self.check_running()?;
            let (group, index) = self.model().one(self.able(name, Effect::Velocity)?).map_err(RunError::request)?;
            Ok(Members { group, index: Some(index) })
        };
        let grab_lag = body.map(|_| Gesture::GRAB_LAG * self.model().view.speed);
        self.apply(Gesture { grab: Some(body.map(one).transpose()?), grab_lag, ..Gesture::default() })
    }

    /// Every input, the scene's own and those made since, as `[[input]]` tables. In place of the scene's, they replay this
    /// run exactly, unless a force was added to it.
    pub fn recorded_inputs(&self) -> String {
        self.gestures().iter().map(|gesture| record::table(self.model(), gesture)).collect()
    }

    /// The bodies of a name, unless it is that of a member which is still to be born.
    fn born(&self, name: &str) -> Result<Members, RunError> {
        let bodies = self.find(name)?;
        match bodies.index.zip(self.engine.run.agenda.next_index.get(bodies.group as usize)) {
            Some((index, &next)) if index >= next => Err(RunError::request(format!("`{name}` has not been born yet"))),
            _ => Ok(bodies),
        }
    }

    fn able(&self, name: &str, effect: Effect) -> Result<Members, RunError> {
        self.born(name).and_then(|bodies| self.check_effect(bodies, effect).map(|()| bodies))
    }

    /// Refuses an effect that is lost on every one of some bodies.
    pub(super) fn check_effect(&self, members: Members, effect: Effect) -> Result<(), RunError> {
        let (model, bodies) = (self.model(), &self.engine.run.state.bodies);
        let natures = bodies.indices_of(members).map(|index| Nature::of(model, bodies, index));
        let refusal = |why| Err(RunError::request(format!("`{}` {why}", model.name_of_members(members))));
        common_reason(natures.map(|nature| nature.immunity(effect))).map_or(Ok(()), refusal)
    }

    pub(super) fn check_running(&self) -> Result<(), RunError> {
        if self.has_stopped() {
            return Err(RunError::request("a rule has stopped the run, so nothing more can happen in it".into()));
        }
        Ok(())
    }

    fn act(&mut self, action: Action) -> Result<(), RunError> {
        self.check_running()?;
        self.apply(Gesture { action: Some(action), ..Gesture::default() })
    }

    fn change(&self, name: &str, columns: [Column; 3], value: [f64; 3]) -> Result<Change, RunError> {
        let axes = self.model().world.dimensions;
        let values = self.vector(value)?.to_array()[..axes].to_vec();
        Ok(Change { name: name.to_owned(), columns: columns[..axes].to_vec(), values })
    }

    pub(super) fn vector(&self, components: [f64; 3]) -> Result<DVec3, RunError> {
        match DVec3::from(components) {
            vector if !vector.is_finite() => Err(RunError::request(format!("{components:?} is not finite"))),
            vector if self.model().world.dimensions == 2 && vector.z != 0.0 => {
                Err(RunError::request(format!("{components:?} has a z, but the scene has 2 dimensions")))
            }
            vector => Ok(vector),
        }
    }
}
