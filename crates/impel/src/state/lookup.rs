//! From names to indices.

use std::ops::Range;

use super::{Bodies, Column, State};
use crate::model::{ColliderId, Formula, Input, Members, Model, Selection, Target};

/// Sorted ranges of body indices that do not overlap.
pub type BodyRanges = [Range<usize>];

impl Bodies {
    /// A body's group, and its place in that.
    pub fn member(&self, body: usize) -> Members {
        Members { group: self.roster.group[body], index: Some(self.column(Column::INDEX)[body] as u32) }
    }

    /// The indices of those of the members that live.
    #[inline]
    pub fn indices_of(&self, members: Members) -> Range<usize> {
        let group = self.roster.ranges[members.group as usize].clone();
        let Some(index) = members.index else { return group };
        let (indices, wanted) = (&self.column(Column::INDEX)[group.clone()], f64::from(index));
        let place = match indices.get(index as usize) {
            Some(&found) if found == wanted => Ok(index as usize),
            _ => indices.binary_search_by(|found| found.total_cmp(&wanted)),
        };
        place.map_or(0..0, |place| group.start + place..group.start + place + 1)
    }

    /// The indices of a selection, as sorted ranges that neither overlap nor touch, none of them empty.
    pub fn select(&self, selection: &Selection) -> Vec<Range<usize>> {
        joined(match selection {
            Selection::All => std::iter::once(0..self.len()).collect(),
            Selection::Listed(listed) => listed.iter().map(|&members| self.indices_of(members)).collect(),
        })
    }

    /// Whether the body at an index is among a selection.
    pub fn is_among(&self, body: usize, selection: &Selection) -> bool {
        let (Selection::Listed(listed), own) = (selection, self.member(body)) else { return true };
        listed.iter().any(|&members| members == own || members == Members { index: None, ..own })
    }

    /// Whether one side of a contact is the target, or a member of it.
    pub fn is_target(&self, collider: ColliderId, target: Target) -> bool {
        match (collider, target) {
            (ColliderId::Surface(surface), Target::Surface(wanted)) => surface == wanted,
            (ColliderId::Body(id), Target::Bodies(members)) => {
                self.index_of(id).is_some_and(|body| self.indices_of(members).contains(&body))
            }
            _ => false,
        }
    }
}

impl Model {
    /// The name of the body at an index.
    pub fn name_of(&self, state: &State, body: usize) -> String {
        self.body_name(state.bodies.roster.group[body], state.bodies.column(Column::INDEX)[body] as u32)
    }

    /// The name of one member, or of a whole group.
    pub fn name_of_members(&self, Members { group, index }: Members) -> String {
        index.map_or_else(|| self.groups[group as usize].name.clone(), |index| self.body_name(group, index))
    }
}

impl State {
    /// Whether every body that a formula names is still there.
    pub fn has_all_named_by(&self, formula: &Formula) -> bool {
        formula.inputs().iter().all(|input| match *input {
            Input::Named { group, index, .. } => self.bearer(Members { group, index: Some(index) }).is_some(),
            _ => true,
        })
    }

    /// The indices of a selection, or none while one of the named bodies is gone.
    pub fn indices_while_present(&self, on: &Selection, names: &[Members]) -> Vec<Range<usize>> {
        if names.iter().all(|&name| self.bearer(name).is_some()) { self.bodies.select(on) } else { Vec::new() }
    }

    /// The index of the body that a name now means: that body, or the one that it merged into.
    #[inline]
    pub fn bearer(&self, mut name: Members) -> Option<usize> {
        loop {
            if let Some(body) = self.bodies.indices_of(name).next() {
                return Some(body);
            }
            name = *self.heirs.get(&name)?;
        }
    }
}

/// The same indices, as sorted ranges that neither overlap nor touch, none of them empty.
pub fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let joins = later.start <= earlier.end;
        if joins {
            earlier.end = earlier.end.max(later.end);
        }
        joins
    });
    ranges
}
