//! What the solver and the steppers keep in a state, so that a checkpoint holds it.
//!
//! They lie above this module, so it does not name their types. It declares a slot for each, and what the lower layers
//! may ask of it. The owner fills the slot by implementing [`Slot`]. That is settled at compile time, and costs nothing.

use std::sync::Arc;

use impel_geometry::Shape;

use super::{Bodies, BodyId, BodyTree, State};
use crate::model::ColliderId;

/// A place in a state, whose type a higher layer chooses.
pub trait Slot {
    type Content: Footprint + Clone + Default + std::fmt::Debug;
}

/// For the warm starts of contacts and joints, and the modes of islands.
pub enum SolverSlot {}
/// For what Verlet found along with the accelerations.
pub enum LoadsSlot {}
/// For the history of stiff damping.
pub enum DampingSlot {}

pub trait Footprint {
    /// About how much memory it holds.
    fn bytes(&self) -> usize;
}

/// What the layers below the solver may ask of its memory. The methods of [`State`] say what each means.
pub trait SolverMemory {
    fn resting_against(&self, body: BodyId) -> impl Iterator<Item = ColliderId>;
    fn fixed_tree(&self) -> &BodyTree;
    fn sleeping_bodies(&self, bodies: &Bodies) -> Option<&Arc<[u32]>>;
    fn wide_bodies(&self, bodies: &Bodies) -> Option<&Arc<[u32]>>;
    fn size_of(&self, shape: Shape) -> f64;
}

/// What the layers below the steppers may ask of stiff damping.
pub trait DampingMemory {
    fn holds_springs(&self) -> bool;
}

impl State {
    /// Everything that a body rests against.
    pub fn resting_against(&self, body: BodyId) -> impl Iterator<Item = ColliderId> {
        SolverMemory::resting_against(&self.solver, body)
    }

    /// The fixed bodies that others can meet.
    #[inline]
    pub fn fixed_tree(&self) -> &BodyTree {
        SolverMemory::fixed_tree(&self.solver)
    }

    /// The indices of the bodies that are asleep, in order, if any are known to be. The pointer changes only when they do.
    #[inline]
    pub fn sleeping_bodies(&self) -> Option<&Arc<[u32]>> {
        SolverMemory::sleeping_bodies(&self.solver, &self.bodies)
    }

    /// Likewise those whose contacts the wide kernel solves.
    #[inline]
    pub fn wide_bodies(&self) -> Option<&Arc<[u32]>> {
        SolverMemory::wide_bodies(&self.solver, &self.bodies)
    }

    /// A shape's size, or for a point the one that it is taken to have in this scene.
    #[inline]
    pub fn size_of(&self, shape: Shape) -> f64 {
        SolverMemory::size_of(&self.solver, shape)
    }

    /// Whether the springs' damping is too stiff for an explicit step.
    #[inline]
    pub fn damps_springs_implicitly(&self) -> bool {
        self.damping.as_deref().is_some_and(DampingMemory::holds_springs)
    }

    /// About how much memory the slots hold.
    pub(super) fn slot_bytes(&self) -> usize {
        Footprint::bytes(&*self.loads)
            + self.damping.as_deref().map_or(0, Footprint::bytes)
            + Footprint::bytes(&self.solver)
    }
}
