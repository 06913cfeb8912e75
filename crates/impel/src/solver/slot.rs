//! The solver's memory as the layers below see it.

use impel_geometry::Shape;

use super::Memory;
use crate::model::Party;
use crate::state::{BodyId, BodyTree, Footprint, Slot, SolverMemory, SolverSlot};

impl Slot for SolverSlot {
    type Content = Memory;
}

impl Footprint for Memory {
    fn bytes(&self) -> usize {
        Self::bytes(self)
    }
}

impl SolverMemory for Memory {
    fn resting_against(&self, body: BodyId) -> impl Iterator<Item = Party> {
        self.touching(body)
    }

    #[inline]
    fn fixed_tree(&self) -> &BodyTree {
        &self.islands.scenery
    }

    #[inline]
    fn size_of(&self, shape: Shape) -> f64 {
        self.scale.size(shape)
    }
}
