//! The bodies as forces and formulas see them, at a step's ends or anywhere along it.

use std::ops::Range;

use glam::DVec3;

use super::{Column, State};
use crate::model::{Input, Link, Members, Model};

/// A state with the time, positions and velocities of one instant laid over it.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub model: &'a Model,
    /// Everything else. Its own time, positions and velocities may be those of another instant.
    pub state: &'a State,
    pub t: f64,
    pub position: [&'a [f64]; 3],
    pub velocity: [&'a [f64]; 3],
    /// The state's body index that is 0 here. It is zero unless a law that can be forked is given a part of the bodies.
    pub first: usize,
}

impl<'a> Moment<'a> {
    /// A state just as it is.
    #[inline]
    pub fn of(model: &'a Model, state: &'a State) -> Self {
        let columns = |[x, y, z]: [Column; 3]| [state.bodies.column(x), state.bodies.column(y), state.bodies.column(z)];
        let (position, velocity) = (columns(Column::POSITION), columns(Column::VELOCITY));
        Self { model, state, t: state.t, position, velocity, first: 0 }
    }

    /// The index of the body that a name now means.
    pub fn bearer(&self, name: Members) -> Option<usize> {
        self.state.bearer(name)
    }

    /// The same moment for some of the indices, which count from 0 again.
    pub fn part(&self, indices: Range<usize>) -> Self {
        let within = |axis: &'a [f64]| &axis[indices.clone()];
        let (position, velocity) = (self.position.map(within), self.velocity.map(within));
        Self { position, velocity, first: self.first + indices.start, ..*self }
    }

    #[inline]
    pub fn dimensions(&self) -> usize {
        self.model.world.dimensions
    }

    #[inline]
    pub fn column(&self, column: Column) -> &'a [f64] {
        match usize::from(column.0) {
            axis @ 0..3 => self.position[axis],
            place @ 3..6 => self.velocity[place - 3],
            _ => &self.state.bodies.column(column)[self.first..],
        }
    }

    #[inline]
    pub fn mass(&self) -> &'a [f64] {
        self.column(Column::MASS)
    }

    #[inline]
    pub fn position_of(&self, body: usize) -> DVec3 {
        DVec3::new(self.position[0][body], self.position[1][body], self.position[2][body])
    }

    #[inline]
    pub fn velocity_of(&self, body: usize) -> DVec3 {
        DVec3::new(self.velocity[0][body], self.velocity[1][body], self.velocity[2][body])
    }

    /// A link's length at rest. One that is live never falls below a thousandth of what it was at the start.
    #[inline]
    pub fn length_of(&self, link: &Link) -> f64 {
        link.live_length.as_ref().map_or(link.length, |_| self.length_and_rates(link)[0])
    }

    /// The same, with its first two derivatives with respect to time.
    pub fn length_and_rates(&self, link: &Link) -> [f64; 3] {
        const SHORTEST: f64 = 1e-3;
        match link.live_length.as_ref().map(|length| length.vector(|input| self.read(input, 0))) {
            Some(length) if length[0] >= SHORTEST * link.length => length,
            Some(_) => [SHORTEST * link.length, 0.0, 0.0],
            None => [link.length, 0.0, 0.0],
        }
    }

    /// What a formula reads for the body at an index. What this moment cannot tell, such as a removed body's place, is NaN.
    #[inline]
    pub fn read(&self, input: Input, body: usize) -> f64 {
        match input {
            Input::Own(column) => self.column(column)[body],
            Input::Param(slot) => self.state.params[slot as usize],
            Input::Time => self.t,
            _ => self.look_up(input, body),
        }
    }

    fn look_up(&self, input: Input, body: usize) -> f64 {
        let bodies = &self.state.bodies;
        match input {
            Input::Mouse(axis) => self.state.mouse[usize::from(axis)],
            Input::ParamRate { slot, order } => {
                self.state.param_rates.get(slot as usize).map_or(0.0, |rates| rates[usize::from(order) - 1])
            }
            Input::MouseDown => f64::from(self.state.mouse_down),
            Input::GroupSize => bodies.roster.ranges[bodies.roster.group[self.first + body] as usize].len() as f64,
            Input::SizeOf(group) => bodies.roster.ranges[group as usize].len() as f64,
            Input::Named { group, index, column } => {
                let bearer = self.state.bearer(Members { group, index: Some(index) });
                bearer.map_or(f64::NAN, |body| self.column(column)[body - self.first])
            }
            Input::Touching(target) => {
                let mut touched = self.state.resting_against(bodies.roster.ids[self.first + body]);
                f64::from(touched.any(|collider| bodies.is_target(collider, target)))
            }
            _ => f64::NAN,
        }
    }
}
