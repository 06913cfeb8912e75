//! The free bodies that are stepped in bulk: judged by their root mean square, and with no step ended for one of them.
//!
//! The smallest groups keep the fine accuracy, as many as hold [`MANY`](crate::model::MANY) free bodies together. The other
//! free bodies are the bulk. So is a body that a mutual force ties to many of those, since it can be no more exact than they,
//! and one whose contacts the wide kernel solves.

use std::ops::Range;

use super::{BodyRanges, intersect};
use crate::batch::named_by;
use crate::model::{ForceKind, Integrator, Members, Model, Selection, World};
use crate::state::{Column, State, joined};

/// Beside a bulk, a condition ends a step for each of up to this many bodies, and for the members of so small a group.
const FEW: usize = 16;

/// How many bodies there are.
pub fn count(indices: &BodyRanges) -> usize {
    indices.iter().map(Range::len).sum()
}

/// Whether a body is among them.
#[inline]
pub fn contains(indices: &BodyRanges, index: usize) -> bool {
    indices.get(indices.partition_point(|indices| indices.end <= index)).is_some_and(|indices| indices.start <= index)
}

/// The indices of `all` that are not among `those`.
pub fn without(all: &BodyRanges, those: &BodyRanges) -> Vec<Range<usize>> {
    intersect(all, &gaps(those, usize::MAX).collect::<Vec<_>>())
}

/// The bodies below `len` that are not among these.
pub(super) fn gaps(indices: &BodyRanges, len: usize) -> impl Iterator<Item = Range<usize>> {
    let (starts, ends) = (indices.iter().map(|indices| indices.end), indices.iter().map(|indices| indices.start));
    [0].into_iter().chain(starts).zip(ends.chain([len])).map(|(start, end)| start..end).filter(|gap| !gap.is_empty())
}

#[derive(Default)]
pub struct Bulk {
    pub indices: Vec<Range<usize>>,
    /// The other bodies that move.
    pub rest: Vec<Range<usize>>,
    /// From 0, for the accuracy of a few bodies, to 1.
    pub coarseness: f64,
    /// Grows whenever it is found afresh.
    pub version: u64,
    /// Its bodies and those of all but the smallest groups beside it, without the bodies that a live formula names.
    anonymous: Vec<Range<usize>>,
    names: Vec<Members>,
    world: World,
    /// For each mutual force, the bodies that feel it, and those whose mass exerts it. A pair force needs no mass.
    mutual: Vec<(Selection, Option<Selection>)>,
}

impl Bulk {
    pub fn new(model: &Model) -> Self {
        let mutual = model.forces.iter().filter_map(|force| match &force.kind {
            ForceKind::Gravitation(law) => Some((force.on.clone(), Some(law.sources.clone()))),
            ForceKind::Pair(_) => Some((force.on.clone(), None)),
            _ => None,
        });
        Self {
            world: model.world.clone(),
            mutual: mutual.collect(),
            names: named_by(model.moving_formulas()),
            ..Self::default()
        }
    }

    /// Finds the bulk among a state's free bodies.
    pub fn find(&mut self, state: &State, free: &BodyRanges, wide: &[u32]) {
        self.find_large_groups(state, free);
        if !wide.is_empty() {
            let runs = wide.chunk_by(|a, b| a + 1 == *b).map(|run| run[0] as usize..run[0] as usize + run.len());
            self.indices = joined(runs.chain(std::mem::take(&mut self.indices)).collect());
            self.coarseness = self.coarseness.max(wide.len() as f64 / count(&self.indices) as f64);
        }
        self.anonymous.clear();
        if !self.is_empty() && self.world.integrator != Integrator::Adaptive {
            let named = self.names.iter().filter_map(|&name| state.bearer(name)).map(|index| index..index + 1);
            let groups: Vec<_> =
                state.bodies.roster.ranges.iter().filter(|indices| indices.len() > FEW).cloned().collect();
            let indices = joined([intersect(&groups, free), self.indices.clone()].concat());
            self.anonymous = without(&indices, &joined(named.collect()));
        }
        self.version += 1;
    }

    /// Those of a condition's bodies that are followed one by one, so that no step ends for them.
    pub fn substepped(&self, indices: &BodyRanges) -> Vec<Range<usize>> {
        Some(intersect(indices, &self.anonymous)).filter(|indices| count(indices) > FEW).unwrap_or_default()
    }

    fn find_large_groups(&mut self, state: &State, free: &BodyRanges) {
        let (bodies, world) = (&state.bodies, &self.world);
        self.indices.clear();
        self.coarseness = world.coarseness(count(free));
        if !world.is_many(count(free)) {
            return;
        }
        let groups = bodies.roster.ranges.iter().map(|group| intersect(std::slice::from_ref(group), free));
        let mut groups: Vec<_> = groups.map(|indices| (count(&indices), indices)).collect();
        groups.sort_by_key(|&(size, _)| size);
        let mut total = 0;
        for alike in groups.chunk_by(|a, b| a.0 == b.0) {
            total += alike.len() * alike[0].0;
            self.indices.extend(alike.iter().filter(|_| world.is_many(total)).flat_map(|(_, indices)| indices.clone()));
        }
        self.indices = joined(std::mem::take(&mut self.indices));
        for (on, sources) in &self.mutual {
            let exerting = intersect(&bodies.select(sources.as_ref().unwrap_or(on)), free).into_iter().flatten();
            if world.is_many(
                exerting.filter(|&index| sources.is_none() || bodies.column(Column::MASS)[index] != 0.0).count(),
            ) {
                self.indices =
                    joined([intersect(&bodies.select(on), free), std::mem::take(&mut self.indices)].concat());
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// Whether any of these bodies is in the bulk.
    pub fn holds_any(&self, indices: &BodyRanges) -> bool {
        !self.is_empty() && !intersect(indices, &self.indices).is_empty()
    }

    /// The coarseness of something that acts on all of these bodies at once.
    pub fn coarseness_of(&self, indices: &BodyRanges) -> f64 {
        if self.holds_any(indices) { self.coarseness } else { 0.0 }
    }
}

/// A tolerance that is fine for a few bodies, and coarse for a bulk.
#[derive(Clone, Copy)]
pub struct Accuracy {
    pub fine: f64,
    pub coarse: f64,
}

impl Accuracy {
    /// Its value at a coarseness between 0 and 1.
    pub fn at(self, coarseness: f64) -> f64 {
        let Self { fine, coarse } = self;
        (1.0 - coarseness) * fine + coarseness * coarse
    }
}
