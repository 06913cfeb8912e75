//! Islands: the sets of free bodies that links and candidate pairs join, and the mode in which each is stepped.
//!
//! `review` runs between steps. It takes in outside `changes`, divides the bodies (`partition`), lets each island make its
//! `choice`, puts those at `rest` to `sleep`, and makes wide whatever is within `reach` of a wide body.

pub(crate) mod changes;
mod choice;
mod influences;
mod modes;
mod partition;
mod reach;
mod rest;
mod review;
mod sleep;

use std::sync::Arc;

use changes::Snapshot;
pub use changes::Stamp;
pub use choice::FABRIC;
pub use influences::{Influences, independent_bodies};
pub use modes::{Mode, Modes};
pub use partition::Partition;
pub use rest::holds;

use super::ContactEvent;
use crate::collide::{BodyTree, Bounds};
use crate::model::ColliderId;
use crate::state::{Bodies, BodyId, State};

/// How many of the latest impacts are remembered.
const LATEST_IMPACTS: usize = 16;
/// For how many steps the contacts that a kernel has handed over count as going on.
const CARRIED_STEPS: u32 = 2;

/// The part of the solver's memory that says who is stepped, and how.
#[derive(Clone, Debug, Default)]
pub struct Islands {
    pub modes: Arc<Modes>,
    /// The fixed bodies.
    fixed: Arc<[u32]>,
    /// Those of them that others can meet. The pointer changes only when a fixed body does.
    pub scenery: Arc<BodyTree>,
    pub sleepers: Arc<sleep::Sleepers>,
    pub influences: Arc<Influences>,
    /// The longest wide step in which no wide body can meet any other kind; none if there is no other.
    pub horizon: Option<f64>,

    /// The state against which changes are looked for.
    seen: Arc<Snapshot>,
    /// Whether something other than a step may have changed the state since.
    disturbed: bool,
    /// Whether bodies have fallen asleep since, so that it says nothing about them.
    is_forgotten: bool,
    has_woken: bool,

    /// When the last step ended, and how many have since the last review.
    looked: Option<f64>,
    steps: u32,
    /// Whether bodies have been born since the islands last chose.
    has_newcomers: bool,
    /// A body of each.
    latest_impacts: Vec<BodyId>,
    /// The bodies of small wide islands, in the order of their ids, each with the reviews in a row that have found it so.
    calm: Vec<(BodyId, u8)>,
    watches: Arc<Vec<rest::Watch>>,
    /// The pairs that were at rest when their bodies changed kernel, in order, and for how many more steps they count.
    carried: Option<(Arc<[ContactEvent]>, u32)>,
}

impl Islands {
    /// Notes that something other than a step may have changed the state.
    #[inline]
    pub fn disturb(&mut self) {
        self.disturbed = true;
    }

    #[inline]
    pub fn is_disturbed(&self) -> bool {
        self.disturbed
    }

    fn forget_the_seen(&mut self) {
        (self.disturbed, self.is_forgotten) = (true, true);
    }

    /// The fixed bodies that can be met, and whose own bounds overlap these.
    #[inline]
    pub fn scenery_within<'a>(&'a self, bodies: &'a Bodies, bounds: Bounds) -> impl Iterator<Item = usize> + 'a {
        self.scenery.search(bodies, move |node| node.overlaps(&bounds))
    }

    /// The sleeping bodies whose own bounds overlap these.
    #[inline]
    pub fn sleepers_within<'a>(&'a self, bodies: &'a Bodies, bounds: Bounds) -> impl Iterator<Item = usize> + 'a {
        let found = self.sleepers.tree.search(bodies, move |node| node.overlaps(&bounds));
        found.filter(|&body| self.modes.of(body) == Some(Mode::Asleep))
    }

    /// Returns whether a step has ended since the last call, and counts it.
    fn note_step(&mut self, t: f64) -> bool {
        let is_new = self.looked.replace(t) != Some(t);
        if is_new {
            self.steps += 1;
            self.carried = self.carried.take().filter(|&(_, steps)| steps > 1).map(|(pairs, steps)| (pairs, steps - 1));
        }
        is_new
    }

    fn carry(&mut self, mut pairs: Vec<ContactEvent>) {
        pairs.extend(self.carried.iter().flat_map(|(earlier, _)| earlier.iter()));
        pairs.sort_unstable();
        pairs.dedup();
        self.carried = (!pairs.is_empty()).then(|| (pairs.into(), CARRIED_STEPS));
    }

    /// What a body rested against when it changed kernel, if it has just done so.
    pub fn carried_with(&self, body: BodyId) -> impl Iterator<Item = ColliderId> {
        self.carried.iter().flat_map(|(pairs, _)| pairs.iter()).filter_map(move |pair| match pair.with {
            with if pair.body == body => Some(with),
            with => (with == ColliderId::Body(body)).then_some(ColliderId::Body(pair.body)),
        })
    }

    /// Whether a contact that a kernel takes for new had begun under the other.
    pub fn has_begun(&self, event: ContactEvent) -> bool {
        let key = ContactEvent::of(event.body, event.with);
        self.carried.as_ref().is_some_and(|(pairs, _)| pairs.binary_search(&key).is_ok())
    }

    /// Notes whose contacts the exact kernel has begun.
    pub fn note_impacts(&mut self, state: &Bodies, contact_events: &[ContactEvent]) {
        let is_exact = |id: &BodyId| state.index_of(*id).is_some_and(|body| self.modes.of(body) == Some(Mode::Exact));
        let latest = contact_events.iter().rev().take(LATEST_IMPACTS);
        let ids = latest.filter_map(|event| Some(event.body).filter(is_exact).or(event.with.body().filter(is_exact)));
        self.latest_impacts.extend(ids);
        self.latest_impacts.drain(..self.latest_impacts.len().saturating_sub(LATEST_IMPACTS));
    }

    pub fn bytes(&self) -> usize {
        fn share<T>(shared: &Arc<T>, bytes: usize) -> usize {
            bytes / Arc::strong_count(shared)
        }
        share(&self.modes, self.modes.bytes())
            + share(&self.scenery, self.scenery.bytes())
            + share(&self.sleepers, self.sleepers.bytes())
            + share(&self.watches, size_of_val(self.watches.as_slice()))
    }
}

/// Gives bodies new modes.
fn assign(state: &mut State, changes: impl Iterator<Item = (usize, Mode)>) {
    let modes = state.solver.islands.modes.with(state, changes);
    if !state.solver.islands.watches.is_empty() {
        let old = Arc::clone(&state.solver.islands.modes);
        Arc::make_mut(&mut state.solver.islands.watches).retain(|watch| old.of(watch.body) == modes.of(watch.body));
    }
    state.solver.islands.modes = Arc::new(modes);
    state.solver.sort_the_cache(&state.bodies);
}
