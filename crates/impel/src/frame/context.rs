//! What the frames of one run share.

use std::sync::{Arc, Mutex};

use crate::forces::{Closure, Forces};
use crate::model::Model;
use crate::state::{Moment, Spare, State};

/// Enough to work the forces out again when someone asks for them.
pub struct RunContext {
    pub model: Arc<Model>,
    pub closures: Vec<Closure>,
    /// Where the engine's own columns begin.
    pub spare: Spare,
    /// Made when first needed.
    forces: Mutex<Option<Forces>>,
}

impl RunContext {
    pub fn new(model: Arc<Model>, closures: Vec<Closure>, spare: Spare) -> Arc<Self> {
        Arc::new(Self { model, closures, spare, forces: Mutex::default() })
    }

    /// Those of the ledger's named accounts, in order.
    pub fn account_names(&self) -> impl Iterator<Item = &str> {
        let forces = self.model.forces.iter().map(|force| &force.name).chain(self.closures.iter().map(|c| &c.name));
        self.model.joint_names().chain(forces.map(String::as_str))
    }

    pub fn force_name(&self, place: usize) -> &str {
        let typed = self.model.forces.len();
        if place < typed { &self.model.forces[place].name } else { &self.closures[place - typed].name }
    }

    /// No lock is held meanwhile, since a law's threads may pick up another frame's work.
    pub(super) fn with_forces<T>(&self, state: &State, act: impl FnOnce(&mut Forces, &Moment) -> T) -> T {
        let at = Moment::of(&self.model, state);
        let kept = self.forces.lock().ok().and_then(|mut kept| kept.take());
        let mut forces = kept.unwrap_or_else(|| Forces::new(&self.model, &self.closures, &mut { self.spare }));
        forces.open_accounts(&at);
        let result = act(&mut forces, &at);
        if let Ok(mut kept) = self.forces.lock() {
            *kept = Some(forces);
        }
        result
    }
}
