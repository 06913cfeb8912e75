//! The many like rows of a large scene: resting and inelastic contacts, and cloth.

use glam::DVec3;

use super::{Meeting, Needs, Stride};
use crate::model::{Model, Party};
use crate::state::{BodyId, State};

/// What the crowd carries from step to step. A clone shares everything.
#[derive(Clone, Debug, Default)]
pub struct Memory {}

impl Memory {
    /// Everything that a body rests against.
    pub fn touching(&self, body: BodyId) -> impl Iterator<Item = Party> {
        std::iter::empty()
    }

    /// The force on a body from each thing that it rests against.
    pub fn contact_forces(&self, body: BodyId) -> impl Iterator<Item = (Party, DVec3)> {
        std::iter::empty()
    }

    /// The tension in a cloth's edge, by its set and index; none for any other link.
    pub fn tension(&self, link: [u32; 2]) -> Option<f64> {
        None
    }

    /// Adds the force of the crowd's rows on each body, in the bodies' order.
    pub fn reactions(&self, state: &State, sums: &mut [DVec3]) {}
}

/// What a body may bounce off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Other {
    /// A body, by its row.
    Row(u32),
    /// An index into the model's surfaces.
    Surface(u32),
}

/// Working memory. What it holds never affects a result.
#[derive(Debug, Default)]
pub struct Crowd {
    bouncy: Vec<(u32, Other)>,
}

impl Crowd {
    /// Moves bodies that were born overlapping apart, and reports the contacts that began. Returns whether any moved.
    pub fn resolve(&mut self, model: &Model, state: &mut State, meetings: &mut Vec<Meeting>) -> bool {
        false
    }

    /// The step that the rows call for.
    pub fn needs(&mut self, model: &Model, state: &State) -> Needs {
        Needs { verlet: true, step: f64::INFINITY, limit: f64::INFINITY }
    }

    /// The first solve: changes the velocities in `to` so that the drift keeps the rows.
    pub fn hold(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) {}

    /// Moves and turns every free body at the velocity that it has in `to`.
    pub fn advance(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) {}

    /// The pairs that `hold` left to bounce or merge, and that could meet during this step. The first of each is free,
    /// unless they merge.
    pub fn bouncy(&self) -> &[(u32, Other)] {
        &self.bouncy
    }

    /// The second solve.
    pub fn settle(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) {}
}
