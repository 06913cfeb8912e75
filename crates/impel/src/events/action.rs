//! What an input does to bodies.

use std::ops::Range;

use super::Agenda;
use super::rules::{assign, spawn};
use crate::model::{Action, Model};
use crate::state::State;

pub fn act(model: &Model, state: &mut State, agenda: &mut Agenda, action: &Action) -> Result<(), String> {
    let removed = act_but_for_removal(model, state, agenda, action)?;
    state.remove_bodies(&removed.collect::<Vec<_>>());
    Ok(())
}

/// Returns the rows that are still to be removed.
pub fn act_but_for_removal(
    model: &Model,
    state: &mut State,
    agenda: &mut Agenda,
    action: &Action,
) -> Result<Range<usize>, String> {
    let born = action.spawn.then(|| spawn(model, state, agenda, action.bodies.group, 1)).transpose()?;
    let rows = born.map_or_else(|| state.bodies.indices_of(action.bodies), |row| row..row + 1);
    for row in rows.clone() {
        assign(model, state, agenda, row, action.set.iter().map(|change| (&change.columns[..], &change.values[..])))?;
        state.push(row, action.impulse.unwrap_or_default());
    }
    Ok(if action.remove { rows } else { 0..0 })
}
