//! Finds what rules, inputs and merges have done to the bodies that steps pass over.

use std::sync::Arc;

use super::{Mode, Modes, rest, sleep};
use crate::collide::{self, BodyTree, Bounds};
use crate::forces::BodyRanges;
use crate::model::{Link, Material, Model};
use crate::state::{Bodies, BodyId, Column, Mobility, State};

/// Tells whether two states have the same fixed and sleeping bodies, in the same places.
#[derive(Default)]
pub struct Stamp(Option<(Arc<Snapshot>, Arc<Modes>)>);

impl Stamp {
    /// Takes a state's stamp, and returns whether it is the one that it had.
    #[inline]
    pub fn renew(&mut self, state: &State) -> bool {
        let is_same = Self::agree(self.0.as_ref().map(|(seen, modes)| (seen, modes)), Self::of(state));
        if !is_same {
            self.0 = Self::of(state).map(|(seen, modes)| (Arc::clone(seen), Arc::clone(modes)));
        }
        is_same
    }

    #[inline]
    pub fn is_shared(a: &State, b: &State) -> bool {
        Self::agree(Self::of(a), Self::of(b))
    }

    fn of(state: &State) -> Option<(&Arc<Snapshot>, &Arc<Modes>)> {
        let islands = &state.solver.islands;
        (!islands.disturbed && islands.modes.fits(&state.bodies)).then_some((&islands.seen, &islands.modes))
    }

    fn agree(a: Option<(&Arc<Snapshot>, &Arc<Modes>)>, b: Option<(&Arc<Snapshot>, &Arc<Modes>)>) -> bool {
        a.zip(b).is_some_and(|(a, b)| Arc::ptr_eq(a.0, b.0) && Arc::ptr_eq(a.1, b.1))
    }
}

/// A state's bodies and links as they were last seen. Its columns are shared until they are written.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub bodies: Bodies,
    pub links: Arc<Vec<Link>>,
    materials: Vec<Material>,
}

impl Snapshot {
    /// Unless `with_motion`, it leaves out the columns that every step writes.
    pub fn of(state: &State, with_motion: bool) -> Self {
        let kept = |(column, values)| {
            if with_motion || !Column(column).is_motion() { Arc::clone(values) } else { Arc::default() }
        };
        let columns = (0..).zip(&state.bodies.columns[..Column::BUILT_IN]).map(kept).collect();
        Self {
            bodies: Bodies { columns, roster: Arc::clone(&state.bodies.roster) },
            links: Arc::clone(&state.links),
            materials: state.surface_materials.clone(),
        }
    }

    /// Whether the same bodies and links are there, with the same shapes, masses and materials.
    pub fn has_the_structure_of(&self, state: &State) -> bool {
        Arc::ptr_eq(&self.bodies.roster, &state.bodies.roster)
            && Arc::ptr_eq(&self.links, &state.links)
            && self.written(&state.bodies).all(Column::is_motion)
    }

    /// Those of some bodies, by their indices in the snapshot, that have since been changed or removed.
    pub fn changed(&self, bodies: &Bodies, among: &[u32]) -> Vec<usize> {
        if among.is_empty() {
            return Vec::new();
        }
        let among = || among.iter().map(|&body| body as usize);
        let renumbered: Option<Vec<_>> = (!Arc::ptr_eq(&self.bodies.roster, &bodies.roster))
            .then(|| among().map(|body| bodies.index_of(self.bodies.roster.ids[body])).collect());
        let mut changed = Vec::new();
        for column in self.written(bodies) {
            let (then, now) = (self.bodies.column(column), bodies.column(column));
            let differs = |old: usize, new: usize| then[old].to_bits() != now[new].to_bits();
            match &renumbered {
                None => changed.extend(among().filter(|&body| differs(body, body))),
                Some(new) => {
                    let pairs = among().zip(new).filter(|&(old, new)| new.is_none_or(|new| differs(old, new)));
                    changed.extend(pairs.map(|(old, _)| old));
                }
            }
        }
        changed.sort_unstable();
        changed.dedup();
        changed
    }

    /// The columns that may have been written.
    fn written(&self, bodies: &Bodies) -> impl Iterator<Item = Column> {
        let columns = (0..).zip(self.bodies.columns.iter().zip(&bodies.columns));
        columns.filter(|(_, (then, now))| !Arc::ptr_eq(then, now)).map(|(column, _)| Column(column))
    }
}

/// Takes in what has been born, removed or changed since the last call, and wakes the islands that it concerns. Returns
/// whether bodies, links or shapes have changed.
#[inline]
pub fn follow(model: &Model, state: &mut State, unsteady: &BodyRanges) -> bool {
    let islands = &state.solver.islands;
    (islands.disturbed || !islands.modes.fits(&state.bodies)) && follow_changes(model, state, unsteady)
}

fn follow_changes(model: &Model, state: &mut State, unsteady: &BodyRanges) -> bool {
    let (seen, old) = (Arc::clone(&state.solver.islands.seen), Arc::clone(&state.solver.islands.modes));
    let is_restructured = !seen.has_the_structure_of(state);
    let moved = seen.changed(&state.bodies, &state.solver.islands.fixed);
    let mut scenery: Vec<_> =
        moved.iter().map(|&body| Bounds::of(&seen.bodies.placed(model.world.dimensions, body))).collect();
    let mut arrived: Vec<_> =
        moved.iter().filter_map(|&body| state.bodies.index_of(seen.bodies.roster.ids[body])).collect();
    if is_restructured {
        state.solver.islands.modes = Arc::new(old.renewed(model, state));
        let roster = &state.bodies.roster;
        let fixed = (0..).zip(&roster.mobility).filter(|(_, mobility)| **mobility == Mobility::Fixed);
        state.solver.islands.fixed = fixed.map(|(body, _)| body).collect();
        let is_new = |&body: &usize| seen.bodies.index_of(roster.ids[body]).is_none();
        arrived.extend(state.solver.islands.fixed.iter().map(|&body| body as usize).filter(is_new));
        let mut watches = state.solver.islands.watches.to_vec();
        rest::renumber(state, &mut watches);
        state.solver.islands.watches = Arc::new(watches);
    }
    scenery.extend(arrived.iter().map(|&body| Bounds::of(&state.bodies.placed(model.world.dimensions, body))));
    if !scenery.is_empty() {
        plant_scenery(model, state);
    }
    let is_forgotten = std::mem::take(&mut state.solver.islands.is_forgotten);
    if !(state.solver.islands.sleepers.is_empty() || is_forgotten) {
        let changed = seen.changed(&state.bodies, old.bodies(Mode::Asleep));
        let mut ids: Vec<_> = changed.into_iter().map(|body| seen.bodies.roster.ids[body]).collect();
        ids.extend(upset(state, &seen, &scenery, unsteady));
        sleep::wake(state, ids);
    }
    let has_changed = is_restructured || !scenery.is_empty();
    if has_changed || is_forgotten || seen.materials != state.surface_materials {
        let has_inert = !(state.solver.islands.fixed.is_empty() && state.solver.islands.sleepers.is_empty());
        state.solver.islands.seen = Arc::new(Snapshot::of(state, has_inert));
    }
    // A rule or an input may have changed what a joint or a length reads.
    let has_live_links = !(model.joint_sets.is_empty() && model.live_lengths.is_empty());
    if has_changed || (has_live_links && state.links.iter().any(Link::is_live)) {
        state.solver.resolved = None;
    }
    (state.solver.islands.disturbed, state.solver.has_measured_rates) = (false, false);
    is_restructured
}

fn plant_scenery(model: &Model, state: &mut State) {
    let (bodies, islands) = (&state.bodies, &mut state.solver.islands);
    let is_solid = |&body: &usize| collide::is_solid(model, bodies, body);
    let solid = islands.fixed.iter().map(|&body| body as usize).filter(is_solid);
    islands.scenery = Arc::new(BodyTree::new(model.world.dimensions, bodies, solid));
}

/// The sleepers whose supports, links or forces have changed. `scenery` is where changed fixed bodies were, and are.
fn upset(state: &State, seen: &Snapshot, scenery: &[Bounds], unsteady: &BodyRanges) -> Vec<BodyId> {
    /// As a share of a fixed body's size. A soft contact or an exact one has no gap to speak of.
    const MARGIN: f64 = 0.1;
    let (bodies, islands) = (&state.bodies, &state.solver.islands);
    let surfaces_changed = seen.materials != state.surface_materials;
    let links_changed = !(Arc::ptr_eq(&seen.links, &state.links) && scenery.is_empty() && state.damping.is_none());
    let asleep = islands.modes.bodies(Mode::Asleep);
    let pulled = unsteady.iter().flat_map(|indices| {
        let later = asleep[asleep.partition_point(|&body| (body as usize) < indices.start)..].iter();
        later.map(|&body| body as usize).take_while(|&body| body < indices.end)
    });
    let near = scenery.iter().flat_map(|bounds| {
        let margin = MARGIN * (bounds.max - bounds.min).max_element().max(state.solver.scale.point);
        islands.sleepers_within(bodies, bounds.grown(margin))
    });
    let all = if surfaces_changed || links_changed { islands.sleepers.all() } else { &[] };
    let held = all.iter().filter(|sleeper| surfaces_changed || sleeper.is_linked).map(|sleeper| sleeper.id);
    pulled.chain(near).map(|body| bodies.roster.ids[body]).chain(held).collect()
}
