//! Islands: the sets of free bodies that links and candidate pairs join, and the mode in which each is stepped.

mod changes;
mod modes;

use std::sync::Arc;

use changes::Snapshot;
#[allow(unused_imports, reason = "for the wide kernel")]
pub use modes::Mode;
pub use modes::Modes;

use crate::collide::{BodyTree, Bounds};
use crate::model::{Collisions, Model};
use crate::state::{Bodies, Mobility, State};

/// The part of the solver's memory that says who is stepped, and how.
#[derive(Clone, Debug, Default)]
pub struct Islands {
    pub modes: Arc<Modes>,
    /// The fixed bodies.
    fixed: Arc<[u32]>,
    /// Those of them that others can meet. The pointer changes only when a fixed body does.
    pub scenery: Arc<BodyTree>,
    /// The state against which changes are looked for.
    seen: Arc<Snapshot>,
    /// Whether something other than a step may have changed the state since.
    disturbed: bool,
}

impl Islands {
    /// Notes that something other than a step may have changed the state.
    #[inline]
    pub fn disturb(&mut self) {
        self.disturbed = true;
    }

    /// The fixed bodies that can be met, and whose own bounds overlap these.
    #[inline]
    pub fn scenery_within<'a>(&'a self, bodies: &'a Bodies, bounds: Bounds) -> impl Iterator<Item = usize> + 'a {
        self.scenery.search(bodies, move |node| node.overlaps(&bounds))
    }

    pub fn bytes(&self) -> usize {
        (self.modes.bytes() / Arc::strong_count(&self.modes)) + self.scenery.bytes() / Arc::strong_count(&self.scenery)
    }
}

/// Takes in what has been born, removed or changed since the last call. Returns whether the exact kernel has to look anew.
#[inline]
pub fn follow(model: &Model, state: &mut State) -> bool {
    let islands = &state.solver.islands;
    (islands.disturbed || !islands.modes.fits(state)) && follow_changes(model, state)
}

fn follow_changes(model: &Model, state: &mut State) -> bool {
    let (mut islands, bodies) = (state.solver.islands.clone(), &state.bodies);
    let is_restructured = !islands.seen.has_the_structure_of(state);
    let mut scenery_changed = !islands.fixed.is_empty() && !islands.seen.changed(bodies, &islands.fixed).is_empty();
    if is_restructured {
        islands.modes = Arc::new(islands.modes.renewed(model, state));
        let fixed = (0..).zip(&bodies.roster.mobility).filter(|(_, mobility)| **mobility == Mobility::Fixed);
        let fixed: Arc<[u32]> = fixed.map(|(body, _)| body).collect();
        scenery_changed |= fixed.len() != islands.fixed.len();
        islands.fixed = fixed;
    }
    if scenery_changed {
        let is_solid = |&body: &usize| model.groups[bodies.roster.group[body] as usize].collisions != Collisions::None;
        let solid = islands.fixed.iter().map(|&body| body as usize).filter(is_solid);
        islands.scenery = Arc::new(BodyTree::new(model.world.dimensions, bodies, solid));
    }
    if is_restructured || scenery_changed {
        islands.seen = Arc::new(Snapshot::of(state, !islands.fixed.is_empty()));
    }
    islands.disturbed = false;
    state.solver.islands = islands;
    is_restructured || scenery_changed
}
