//! Births and removals.

use std::sync::Arc;

use super::{Bodies, BodyId, Column, Mobility, Roster, State};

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

/// A body about to be born.
#[derive(Clone, Debug)]
pub struct Birth {
    /// By column.
    pub values: Vec<f64>,
    pub mobility: Mobility,
}

impl Roster {
    /// Frees a body that was driven.
    pub fn release(&mut self, row: usize) {
        self.mobility[row] = Mobility::Free;
        self.epoch += 1;
    }

    /// Brings the rows and ranges in line with the ids and groups, which are unchanged before row `first`.
    fn renumber(&mut self, first: usize) {
        for (row, id) in self.ids.iter().enumerate().skip(first) {
            self.rows[id.0 as usize] = row as u32;
        }
        let mut start = 0;
        for (group, range) in self.ranges.iter_mut().enumerate() {
            let end = self.group.partition_point(|&of| of as usize <= group);
            *range = start..end;
            start = end;
        }
        self.epoch += 1;
    }
}

impl State {
    /// Adds bodies to the end of a group, and returns the first one's row.
    pub fn add_bodies(&mut self, group: u32, births: &[Birth]) -> usize {
        let roster = Arc::make_mut(&mut self.bodies.roster);
        let (row, first_id) = (roster.ranges[group as usize].end, roster.rows.len());
        roster.rows.resize(first_id + births.len(), u32::MAX);
        roster.ids.splice(row..row, (first_id..first_id + births.len()).map(|id| BodyId(id as u32)));
        roster.mobility.splice(row..row, births.iter().map(|birth| birth.mobility));
        roster.group.splice(row..row, births.iter().map(|_| group));
        roster.renumber(row);
        for (place, column) in self.bodies.columns.iter_mut().enumerate() {
            let born = births.iter().map(|birth| birth.values.get(place).copied().unwrap_or(0.0));
            let mut values = Vec::with_capacity(column.len() + births.len());
            values.extend_from_slice(&column[..row]);
            values.extend(born);
            values.extend_from_slice(&column[row..]);
            *column = Arc::new(values);
        }
        row
    }

    /// Takes bodies out, and their links with them. The rows are sorted and distinct.
    pub fn remove_bodies(&mut self, rows: &[usize]) {
        let Some(&first) = rows.first() else { return };
        let roster = Arc::make_mut(&mut self.bodies.roster);
        rows.iter().for_each(|&row| roster.rows[roster.ids[row].0 as usize] = u32::MAX);
        roster.ids = without(&roster.ids, rows);
        roster.mobility = without(&roster.mobility, rows);
        roster.group = without(&roster.group, rows);
        roster.renumber(first);
        self.bodies.columns.iter_mut().for_each(|column| *column = Arc::new(without(column, rows)));

        let lives = |id: BodyId| self.bodies.row(id).is_some();
        let holds = |link: &crate::model::Link| link.ends.iter().all(|end| end.body.is_none_or(lives));
        if !self.links.iter().all(holds) {
            Arc::make_mut(&mut self.links).retain(holds);
        }
        self.grabbed = self.grabbed.filter(|&id| lives(id));
    }
}

fn without<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    let (mut kept, mut start) = (Vec::with_capacity(values.len() - rows.len()), 0);
    for &row in rows {
        kept.extend_from_slice(&values[start..row]);
        start = row + 1;
    }
    kept.extend_from_slice(&values[start..]);
    kept
}
