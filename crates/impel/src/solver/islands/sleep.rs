//! The islands that are asleep.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec3;

use super::Mode;
use crate::collide::BodyTree;
use crate::model::Model;
use crate::solver::rigid;
use crate::state::{BodyId, Column, State};

#[derive(Clone, Copy, Debug)]
pub struct Sleeper {
    pub id: BodyId,
    /// Its island goes by the id of its first body.
    island: BodyId,
    /// The mode in which it wakes.
    pub mode: Mode,
    group: u32,
    /// Whether its island has a link.
    pub is_linked: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Sleepers {
    /// In the order of their ids.
    list: Vec<Sleeper>,
    /// It may also hold bodies that have woken since it was built.
    pub tree: Arc<BodyTree>,
    /// How many of each group wake as wide.
    wide: BTreeMap<u32, usize>,
}

impl Sleepers {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn all(&self) -> &[Sleeper] {
        &self.list
    }

    pub fn islands(&self) -> usize {
        self.list.iter().filter(|sleeper| sleeper.island == sleeper.id).count()
    }

    pub fn wide_members(&self, group: u32) -> usize {
        self.wide.get(&group).copied().unwrap_or(0)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.list.as_slice()) + self.tree.bytes()
    }

    fn new(list: Vec<Sleeper>, tree: Arc<BodyTree>) -> Self {
        let (mut wide, tree) = (BTreeMap::new(), if list.is_empty() { Arc::default() } else { tree });
        for kin in list.chunk_by(|a, b| (a.group, a.mode) == (b.group, b.mode)).filter(|kin| kin[0].mode == Mode::Wide)
        {
            *wide.entry(kin[0].group).or_default() += kin.len();
        }
        Self { list, tree, wide }
    }
}

/// Puts islands to sleep, each given by its bodies and whether it has a link. The ledger takes the last of their speed.
pub fn fall_asleep(model: &Model, state: &mut State, islands: &[(Vec<usize>, bool)]) {
    let (dimensions, mut list) = (model.world.dimensions, state.solver.islands.sleepers.list.clone());
    for (members, is_linked) in islands {
        for &body in members {
            let (bodies, mode) = (&mut state.bodies, state.solver.modes().of(body).unwrap_or(Mode::Exact));
            let [id, island] = [body, members[0]].map(|body| bodies.roster.ids[body]);
            list.push(Sleeper { id, island, mode, group: bodies.roster.group[body], is_linked: *is_linked });
            let kinetic =
                0.5 * bodies.column(Column::MASS)[body] * bodies.vector(Column::VELOCITY, body).length_squared();
            // A scene with no loss keeps a ledger with no entry, so round-off is left out of it.
            if mode == Mode::Wide {
                state.work.contacts -= kinetic + rigid::spin_energy(dimensions, bodies, body);
            }
            bodies.set_vector(Column::VELOCITY, body, DVec3::ZERO);
            bodies.set_vector(Column::SPIN, body, DVec3::ZERO);
        }
    }
    list.sort_by_key(|sleeper| sleeper.id);
    let tree =
        BodyTree::new(dimensions, &state.bodies, list.iter().filter_map(|sleeper| state.bodies.index_of(sleeper.id)));
    state.solver.islands.sleepers = Arc::new(Sleepers::new(list, Arc::new(tree)));
    super::assign(state, islands.iter().flat_map(|(members, _)| members).map(|&body| (body, Mode::Asleep)));
    state.solver.islands.forget_the_seen();
}

/// Wakes the islands of these bodies, which may have been removed. Returns the bodies that woke, and their modes.
pub fn wake(state: &mut State, ids: impl IntoIterator<Item = BodyId>) -> Vec<(usize, Mode)> {
    let old = Arc::clone(&state.solver.islands.sleepers);
    let island = |id| Some(old.list[old.list.binary_search_by_key(&id, |sleeper| sleeper.id).ok()?].island);
    let islands: BTreeSet<_> = ids.into_iter().filter_map(island).collect();
    if islands.is_empty() {
        return Vec::new();
    }
    let (woken, list): (Vec<Sleeper>, _) = old.list.iter().partition(|sleeper| islands.contains(&sleeper.island));
    state.solver.islands.sleepers = Arc::new(Sleepers::new(list, Arc::clone(&old.tree)));
    let woken: Vec<_> =
        woken.iter().filter_map(|sleeper| Some((state.bodies.index_of(sleeper.id)?, sleeper.mode))).collect();
    super::assign(state, woken.iter().copied());
    state.solver.islands.has_woken = true;
    woken
}
