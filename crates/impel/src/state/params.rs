//! Changes of params during a run, and what follows them.

use std::sync::Arc;

use glam::DVec3;

use super::{Column, State};
use crate::model::{Animation, Bounds, Follower, Follows, Keys, Model, Stream, reads_change};

impl Model {
    /// Gives a param a value, and brings other params, materials and springs up to date with it.
    pub fn set_param(&self, state: &mut State, param: usize, value: &[f64]) -> Result<(), String> {
        let before = state.params.clone();
        self.hold_param(&mut state.params, param, value)?;
        self.follow_params(&before, &mut state.params)?;
        self.follow(state, &before)
    }

    /// Gives every param that has keys a value from them, and brings all that follows up to date.
    pub(crate) fn animate(&self, state: &mut State, value: impl Fn(&Keys) -> DVec3) -> Result<(), String> {
        let before = state.params.clone();
        for Animation { param, width, keys, .. } in &self.animations {
            self.hold_param(&mut state.params, *param, &value(keys).to_array()[..*width])?;
        }
        self.follow_params(&before, &mut state.params)?;
        self.follow(state, &before)
    }

    /// Updates the materials and springs that read a param which has changed since `before`.
    pub(crate) fn follow(&self, state: &mut State, before: &[f64]) -> Result<(), String> {
        for Follower { formula, target } in &self.followers {
            match *target {
                _ if !reads_change(formula, before, &state.params) => {}
                Follows::Param { .. } => {}
                Follows::Bodies { group, column } => {
                    for body in state.bodies.roster.ranges[group as usize].clone() {
                        let value = formula.scalar(|input| self.read_start(input, state, body));
                        state.bodies.set(column, body, material(&self.groups[group as usize].name, column, value)?);
                    }
                }
                Follows::Surface { surface, column } => {
                    let value =
                        formula.scalar(|input| self.read_fixed(input, &state.params, Stream::Surface(surface), 0));
                    let value = Some(material(&self.surfaces[surface as usize].name, column, value)?);
                    let material = &mut state.surface_materials[surface as usize];
                    *if column == Column::FRICTION { &mut material.friction } else { &mut material.restitution } =
                        value;
                }
                Follows::Springs { set } => {
                    let links = Arc::make_mut(&mut state.links);
                    let first = links.partition_point(|link| link.set < set);
                    for link in links[first..].iter_mut().take_while(|link| link.set == set) {
                        let kind = self.spring(formula, &state.params, [set, link.index]);
                        link.kind = kind.map_err(|why| format!("in `{}`, {why}", self.link_sets[set as usize].name))?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn material(owner: &str, column: Column, value: f64) -> Result<f64, String> {
    let name = if column == Column::FRICTION { "friction" } else { "restitution" };
    Bounds::AtLeast(0.0).check(name, value).map_err(|why| format!("in `{owner}`, {why}"))
}
