//! Finds what rules, inputs and merges have done to the bodies that steps pass over.

use std::sync::Arc;

use crate::model::Link;
use crate::state::{Bodies, Column, State};

/// A state's bodies and links as they were last seen. Its columns are shared until they are written.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub bodies: Bodies,
    pub links: Arc<Vec<Link>>,
}

impl Snapshot {
    /// Unless `with_motion`, it leaves out the columns that every step writes.
    pub fn of(state: &State, with_motion: bool) -> Self {
        let kept = |(column, values)| {
            if with_motion || !Column(column).is_motion() { Arc::clone(values) } else { Arc::default() }
        };
        let columns = (0..).zip(&state.bodies.columns[..Column::BUILT_IN]).map(kept).collect();
        Self { bodies: Bodies { columns, roster: Arc::clone(&state.bodies.roster) }, links: Arc::clone(&state.links) }
    }

    /// Whether the same bodies and links are there, with the same shapes, masses and materials.
    pub fn has_the_structure_of(&self, state: &State) -> bool {
        Arc::ptr_eq(&self.bodies.roster, &state.bodies.roster)
            && Arc::ptr_eq(&self.links, &state.links)
            && self.written(&state.bodies).all(Column::is_motion)
    }

    /// Those of some bodies, by their indices in the snapshot, that have since been changed or removed.
    pub fn changed(&self, bodies: &Bodies, among: &[u32]) -> Vec<usize> {
        let among = || among.iter().map(|&body| body as usize);
        let renumbered: Option<Vec<_>> = (!Arc::ptr_eq(&self.bodies.roster, &bodies.roster))
            .then(|| among().map(|body| bodies.row(self.bodies.roster.ids[body])).collect());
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
