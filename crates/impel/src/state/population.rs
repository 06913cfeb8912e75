//! Births and removals.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Bodies, BodyId, Column, Mobility, Roster, State};
use crate::model::{Members, Selection};

/// Hands out the columns after the vars, in which the engine keeps numbers of its own for each body.
#[derive(Clone, Copy, Debug)]
pub struct Spare {
    next: usize,
}

impl Spare {
    /// For bodies that have no such columns yet.
    pub fn after(bodies: &Bodies) -> Self {
        Self { next: bodies.columns.len() }
    }

    pub fn take(&mut self) -> Column {
        self.next += 1;
        Column(self.next as u16 - 1)
    }

    /// Gives the bodies every column handed out so far. New ones hold zeros, as they do for a body born later.
    pub fn furnish(self, bodies: &mut Bodies) {
        if bodies.columns.len() < self.next {
            let zeros = Arc::new(vec![0.0; bodies.len()]);
            bodies.columns.resize(self.next, zeros);
        }
    }
}

/// Numbers the things that each need a place on some bodies, so that those on different bodies can share one.
#[derive(Default)]
pub struct Layers {
    /// The next free layer on all bodies, and on any.
    everyone: usize,
    deepest: usize,
    /// On a member or on a whole group, and on any member of a group.
    members: HashMap<Members, usize>,
    within: HashMap<u32, usize>,
    columns: Vec<Column>,
}

impl Layers {
    /// The first layer that is free on all of these bodies.
    pub fn take(&mut self, on: &Selection) -> usize {
        let Selection::Listed(listed) = on else {
            self.deepest += 1;
            self.everyone = self.deepest;
            return self.deepest - 1;
        };
        let free = |members: &Members| match members.index {
            Some(_) => self.members.get(members).max(self.members.get(&Members { index: None, ..*members })),
            None => self.within.get(&members.group),
        };
        let layer = listed.iter().filter_map(free).fold(self.everyone, |layer, &free| layer.max(free));
        for &members in listed {
            self.members.insert(members, layer + 1);
            let within = self.within.entry(members.group).or_default();
            *within = (layer + 1).max(*within);
        }
        self.deepest = self.deepest.max(layer + 1);
        layer
    }

    /// The column with this number, which is taken when it is first asked for.
    pub fn column(&mut self, number: usize, spare: &mut Spare) -> Column {
        self.columns.resize_with(self.columns.len().max(number + 1), || spare.take());
        self.columns[number]
    }
}

/// A body about to be born.
#[derive(Clone, Debug)]
pub struct Birth {
    /// By column.
    pub values: Vec<f64>,
    pub mobility: Mobility,
}

impl Roster {
    /// Frees a body that was driven.
    pub fn release(&mut self, body: usize) {
        self.mobility[body] = Mobility::Free;
        self.epoch += 1;
    }

    /// Notes where a body now is.
    fn seat(&mut self, id: BodyId, body: usize) {
        match (self.indices.get_mut(id.0 as usize), self.born.binary_search_by_key(&id, |&(id, _)| id)) {
            (Some(known), _) => *known = body as u32,
            (None, Ok(place)) => self.born[place].1 = body as u32,
            (None, Err(place)) => self.born.insert(place, (id, body as u32)),
        }
    }

    /// Brings the ranges in line with the groups, from this one on.
    fn find_ranges(&mut self, first: u32) {
        let mut start = self.ranges[first as usize].start;
        for (group, range) in (0..).zip(&mut self.ranges).skip(first as usize) {
            *range = start..self.group.partition_point(|&of| of <= group);
            start = range.end;
        }
        self.epoch += 1;
    }
}

impl Bodies {
    /// Each group's indices, those of the bodies that were there at the start apart from those born later. None is empty.
    pub fn stretches(&self) -> impl Iterator<Item = Range<usize>> {
        let Roster { ids, ranges, indices, .. } = &*self.roster;
        let split = |all: &Range<usize>| {
            let born = all.start + ids[all.clone()].partition_point(|id| (id.0 as usize) < indices.len());
            [all.start..born, born..all.end]
        };
        ranges.iter().flat_map(split).filter(|indices| !indices.is_empty())
    }

    /// Bodies with these ones' groups, columns and next id, made of stretches that are in order of group and of id.
    pub fn made_of(&self, stretches: &[(&Self, Range<usize>)], epoch: u64) -> Self {
        fn join<T: Copy>(stretches: &[(&Bodies, Range<usize>)], part: impl Fn(&Bodies) -> &[T]) -> Vec<T> {
            stretches.iter().map(|(bodies, indices)| &part(bodies)[indices.clone()]).collect::<Vec<_>>().concat()
        }
        let ids = join(stretches, |bodies| &bodies.roster.ids);
        let is_born = |id: BodyId| id.0 as usize >= self.roster.indices.len();
        let starters = if ids.iter().copied().all(is_born) { 0 } else { self.roster.indices.len() };
        let mut born: Vec<_> = ids.iter().copied().zip(0..).filter(|&(id, _)| is_born(id)).collect();
        born.sort();
        let mut indices = vec![u32::MAX; starters];
        ids.iter().zip(0..).filter(|&(&id, _)| !is_born(id)).for_each(|(id, body)| indices[id.0 as usize] = body);
        let mut roster = Roster {
            mobility: join(stretches, |bodies| &bodies.roster.mobility),
            group: join(stretches, |bodies| &bodies.roster.group),
            ranges: vec![0..0; self.roster.ranges.len()],
            next_id: self.roster.next_id,
            ids,
            indices,
            born,
            epoch,
        };
        roster.find_ranges(0);
        let columns = (0..self.columns.len()).map(|place| Arc::new(join(stretches, |bodies| &bodies.columns[place])));
        Self { columns: columns.collect(), roster: Arc::new(roster) }
    }
}

impl State {
    /// Adds bodies to the end of a group, and returns the first one's index.
    pub fn add_bodies(&mut self, group: u32, births: &[Birth]) -> usize {
        let ids: Vec<_> = (self.bodies.roster.next_id..).take(births.len()).map(BodyId).collect();
        self.add_bodies_as(group, births, &ids)
    }

    /// The same, with ids that are in order and have never been used.
    pub fn add_bodies_as(&mut self, group: u32, births: &[Birth], ids: &[BodyId]) -> usize {
        let roster = Arc::make_mut(&mut self.bodies.roster);
        let body = roster.ranges[group as usize].end;
        roster.next_id = roster.next_id.max(ids.last().map_or(0, |id| id.0 + 1));
        roster.ids.splice(body..body, ids.iter().copied());
        roster.mobility.splice(body..body, births.iter().map(|birth| birth.mobility));
        roster.group.splice(body..body, births.iter().map(|_| group));
        (body..roster.ids.len()).for_each(|body| roster.seat(roster.ids[body], body));
        roster.find_ranges(group);
        for (place, column) in self.bodies.columns.iter_mut().enumerate() {
            if Arc::strong_count(column) > 1 {
                let mut own = Vec::with_capacity(column.len() + births.len());
                own.extend_from_slice(column);
                *column = Arc::new(own);
            }
            let born = births.iter().map(|birth| birth.values.get(place).copied().unwrap_or(0.0));
            Arc::make_mut(column).splice(body..body, born);
        }
        body
    }

    /// Takes bodies out, and their links with them. The indices are sorted and distinct.
    pub fn remove_bodies(&mut self, indices: &[usize]) {
        let Some(&first) = indices.first() else { return };
        let roster = Arc::make_mut(&mut self.bodies.roster);
        let renumbered = |body: u32| indices.binary_search(&(body as usize)).err().map(|before| body - before as u32);
        for id in &roster.ids[first..] {
            if let Some(body) = roster.indices.get_mut(id.0 as usize) {
                *body = renumbered(*body).unwrap_or(u32::MAX);
            }
        }
        roster.born.retain_mut(|(_, body)| renumbered(*body).map(|new| *body = new).is_some());
        let group = roster.group[first];
        take_out(&mut roster.ids, indices);
        take_out(&mut roster.mobility, indices);
        take_out(&mut roster.group, indices);
        roster.find_ranges(group);
        self.bodies.columns.iter_mut().for_each(|column| take_out(Arc::make_mut(column), indices));

        let lives = |id: BodyId| self.bodies.index_of(id).is_some();
        let holds = |link: &crate::model::Link| link.bodies().all(lives);
        if !self.links.iter().all(holds) {
            Arc::make_mut(&mut self.links).retain(holds);
        }
        self.grabbed = self.grabbed.filter(|&id| lives(id));
    }
}

fn take_out<T: Copy>(values: &mut Vec<T>, indices: &[usize]) {
    let ends = indices[1..].iter().copied().chain([values.len()]);
    for (before, (&body, end)) in indices.iter().zip(ends).enumerate() {
        values.copy_within(body + 1..end, body - before);
    }
    values.truncate(values.len() - indices.len());
}
