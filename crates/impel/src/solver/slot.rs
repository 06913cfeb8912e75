//! The solver's memory as the layers below see it.

use std::sync::Arc;

use impel_geometry::Shape;

use super::Memory;
use super::islands::Mode;
use crate::model::ColliderId;
use crate::state::{Bodies, BodyId, BodyTree, Footprint, Slot, SolverMemory, SolverSlot};

impl Slot for SolverSlot {
    type Content = Memory;
}

impl Footprint for Memory {
    fn bytes(&self) -> usize {
        Self::bytes(self)
    }
}

impl SolverMemory for Memory {
    fn resting_against(&self, body: BodyId) -> impl Iterator<Item = ColliderId> {
        self.touching(body)
    }

    #[inline]
    fn fixed_tree(&self) -> &BodyTree {
        &self.islands.scenery
    }

    #[inline]
    fn sleeping_bodies(&self, bodies: &Bodies) -> Option<&Arc<[u32]>> {
        Some(self.modes().bodies(Mode::Asleep)).filter(|asleep| !asleep.is_empty() && self.modes().fits(bodies))
    }

    #[inline]
    fn wide_bodies(&self, bodies: &Bodies) -> Option<&Arc<[u32]>> {
        Some(self.modes().bodies(Mode::Wide)).filter(|wide| !wide.is_empty() && self.modes().fits(bodies))
    }

    #[inline]
    fn size_of(&self, shape: Shape) -> f64 {
        self.scale.size(shape)
    }
}
