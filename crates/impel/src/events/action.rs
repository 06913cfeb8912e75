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

/// Returns the bodies that are still to be removed.
pub fn act_but_for_removal(
    model: &Model,
    state: &mut State,
    agenda: &mut Agenda,
    action: &Action,
) -> Result<Range<usize>, String> {
    let born = action.spawn.then(|| spawn(model, state, agenda, action.bodies.group, 1)).transpose()?;
    let indices = born.map_or_else(|| state.bodies.indices_of(action.bodies), |index| index..index + 1);
    for index in indices.clone() {
        assign(model, state, agenda, index, action.set.iter().map(|change| (&change.columns[..], &change.values[..])))?;
        state.push(index, action.impulse.unwrap_or_default());
    }
    Ok(if action.remove { indices } else { 0..0 })
}
