//! What an input does to bodies.

use super::Agenda;
use super::rules::{assign, spawn};
use crate::model::{Action, Model};
use crate::state::State;

pub fn act(model: &Model, state: &mut State, agenda: &mut Agenda, action: &Action) -> Result<(), String> {
    let born = action.spawn.then(|| spawn(model, state, agenda, action.bodies.group, 1)).transpose()?;
    let rows = born.map_or_else(|| state.bodies.rows_of(action.bodies), |row| row..row + 1);
    for row in rows.clone() {
        assign(model, state, row, action.set.iter().map(|change| (&change.columns[..], &change.values[..])))?;
        state.push(row, action.impulse.unwrap_or_default());
    }
    if action.remove {
        state.remove_bodies(&rows.collect::<Vec<_>>());
    }
    Ok(())
}
