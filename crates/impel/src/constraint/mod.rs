//! The solver for contacts and links, as the steppers and the event loop see it.

mod crowd;
pub mod rigid;

use glam::DVec3;

use crate::integrate::Paths;
use crate::model::{Model, Party};
use crate::state::{BodyId, State};

/// What the solver carries from step to step: warm starts, and who touches whom.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    crowd: crowd::Memory,
}

impl Memory {
    /// Everything that a body touches now.
    pub fn touching(&self, body: BodyId) -> impl Iterator<Item = Party> {
        std::iter::empty()
    }

    /// The force on a body from each thing that it rests against.
    pub fn contact_forces(&self, body: BodyId) -> impl Iterator<Item = (Party, DVec3)> {
        std::iter::empty()
    }

    /// The force on a body from each rod, string and pin, with the link's set and index.
    pub fn link_forces(&self, body: BodyId) -> impl Iterator<Item = ([u32; 2], DVec3)> {
        std::iter::empty()
    }

    /// The tension in a rod or string, by its set and index. A pushing rod's is negative.
    pub fn tension(&self, link: [u32; 2]) -> f64 {
        0.0
    }

    /// The sum of the contact and link forces on each body, in the bodies' order.
    pub fn reactions(&self, state: &State) -> Vec<DVec3> {
        vec![DVec3::ZERO; state.bodies.len()]
    }
}

/// A contact that has just begun.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meeting {
    pub body: BodyId,
    pub with: Party,
}

/// A corner in a body's path within a Verlet step.
#[derive(Clone, Copy, Debug)]
pub struct Kink {
    pub row: usize,
    /// From the step's start.
    pub after: f64,
    pub position: DVec3,
    /// Just before and just after.
    pub velocities: [DVec3; 2],
}

/// What the solver asks of the next step.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// Something is linked, resting or tumbling, or impacts are too many to end a step at each.
    pub verlet: bool,
    /// The step that contacts, links and spin call for, where the scene names none.
    pub step: f64,
    /// The longest step that is safe, whatever the scene names.
    pub limit: f64,
}

/// A Verlet or Euler step, as the solver sees it.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub length: f64,
    /// The share of the step's kick that comes before the drift: ½ for Verlet, 1 for Euler.
    pub lead: f64,
    /// Part of a step that is already accepted, taken again for a sample or up to an event. It is never cut.
    pub partial: bool,
}

/// How a drift went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drift {
    Done,
    /// Take the step again, this long: it meets an impact there, or did not converge.
    Retry(f64),
}

/// Working memory. What it holds never affects a result.
#[derive(Debug, Default)]
pub struct Solver {}

impl Solver {
    /// Whether anything in the scene can ever touch, turn or be held. If not, the steppers skip the solver.
    pub fn applies(model: &Model, state: &State) -> bool {
        false
    }

    /// Settles one instant: moves overlapping bodies apart, and resolves the impacts that happen now.
    ///
    /// Call it before every step, with the accelerations fresh, and again after rules or inputs change the state.
    /// `meetings` gains the contacts that began since the last call; bodies that should merge are among them.
    /// Returns whether any position or velocity changed.
    pub fn resolve(&mut self, model: &Model, state: &mut State, meetings: &mut Vec<Meeting>) -> bool {
        false
    }

    /// What the step from this resolved state must respect.
    pub fn needs(&mut self, model: &Model, state: &State) -> Needs {
        Needs { verlet: false, step: f64::INFINITY, limit: f64::INFINITY }
    }

    /// When the first impact on an adaptive step's paths happens, from the step's start.
    pub fn first_impact(&mut self, model: &Model, from: &State, paths: &dyn Paths) -> Option<f64> {
        None
    }

    /// The first solve and the drift of a step.
    ///
    /// `to` arrives as `from` after the first kick, but with driven bodies already where and as fast as they are at the
    /// step's end. It leaves with the free bodies moved and turned, and with the velocities that the second kick adds to.
    pub fn drift(
        &mut self,
        model: &Model,
        from: &State,
        to: &mut State,
        stride: Stride,
        kinks: &mut Vec<Kink>,
    ) -> Drift {
        Drift::Done
    }

    /// The second solve, after the second kick (for Euler, straight after the drift).
    pub fn settle(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) {}
}
