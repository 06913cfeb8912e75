//! Works out start values: of every body when a run begins, and of one when a rule spawns it.

use std::sync::Arc;

use impel_formula::{BLOCK, Source, Variable};

use super::{Bodies, BodyId, Column, Mobility, Moment, Roster, State};
use crate::model::{Fault, Input, Model, Output, Stage, Stream, reads_change, uniform};

impl Stage {
    pub fn run(&self, model: &Model, state: &mut State) -> Result<(), Fault> {
        /// Setting up blocks costs about as much as this many bodies taken singly.
        const FEW: usize = 4;
        let indices = state.bodies.roster.ranges[self.group as usize].clone();
        if indices.len() <= FEW {
            let mut values = vec![0.0; self.outputs.len()];
            for body in indices.clone() {
                self.formula.eval(|input| model.read_start(input, state, body), &mut values);
                self.outputs
                    .iter()
                    .zip(&values)
                    .for_each(|(to, &value)| state.bodies.column_mut(to.column)[body] = value);
            }
        } else {
            self.run_in_blocks(model, state);
        }
        for (place, output) in self.outputs.iter().enumerate() {
            let values = &mut state.bodies.column_mut(output.column)[indices.clone()];
            let listed = values.iter_mut().zip(output.listed.iter().flat_map(|listed| listed.iter()));
            listed.filter(|(_, listed)| !listed.is_nan()).for_each(|(value, listed)| *value = *listed);
            let first = model.groups[self.group as usize].indices.start;
            (first..).zip(values.iter()).try_for_each(|(index, &value)| self.check(model, place, index, value))?;
        }
        Ok(())
    }

    fn run_in_blocks(&self, model: &Model, state: &mut State) {
        let indices = state.bodies.roster.ranges[self.group as usize].clone();
        let first_index = u64::from(model.groups[self.group as usize].indices.start);
        let mut evaluator = self.formula.evaluator();
        evaluator.set_uniforms(|input| model.read_start(input, state, indices.start));
        let varying = self.formula.inputs().iter().filter(|input| !input.is_uniform());
        let mut draws: Vec<(u32, [f64; BLOCK])> = varying
            .filter_map(|&input| if let Input::Draw(draw) = input { Some((draw, [0.0; BLOCK])) } else { None })
            .collect();
        draws.sort_by_key(|&(draw, _)| draw);
        for start in indices.clone().step_by(BLOCK) {
            let len = BLOCK.min(indices.end - start);
            for (draw, values) in &mut draws {
                let drawn = |index| uniform(model.world.seed, Stream::Group(self.group), index, *draw);
                values
                    .iter_mut()
                    .zip(first_index + (start - indices.start) as u64..)
                    .for_each(|(value, index)| *value = drawn(index));
            }
            evaluator.eval(len, |input| match input {
                Input::Own(column) => Source::Column(&state.bodies.column(column)[start..]),
                Input::Draw(draw) => Source::Column(&draws[draws.partition_point(|&(other, _)| other < draw)].1),
                _ => Source::Uniform(model.read_start(input, state, start)),
            });
            for (place, output) in self.outputs.iter().enumerate() {
                state.bodies.column_mut(output.column)[start..start + len]
                    .copy_from_slice(&evaluator.output(place)[..len]);
            }
        }
    }

    #[inline]
    fn check(&self, model: &Model, output: usize, index: u32, value: f64) -> Result<(), Fault> {
        let Output { key, bounds, .. } = &self.outputs[output];
        let fault = |why| Fault { output, message: format!("{why} for `{}`", model.body_name(self.group, index)) };
        bounds.check(key, value).map(|_| ()).map_err(fault)
    }
}

impl Model {
    /// What a start value of the body at an index reads.
    pub(crate) fn read_start(&self, input: Input, state: &State, body: usize) -> f64 {
        let Input::Draw(draw) = input else { return Moment::of(self, state).read(input, body) };
        let index = state.bodies.column(Column::INDEX)[body] as u64;
        uniform(self.world.seed, Stream::Group(state.bodies.roster.group[body]), index, draw)
    }

    /// Every body with its constant start values. Columns that hold one value throughout share their memory.
    pub(crate) fn unstaged_bodies(&self) -> Bodies {
        let mut roster = Roster::default();
        for (place, group) in self.groups.iter().enumerate() {
            let indices = roster.group.len()..roster.group.len() + group.indices.len();
            roster.group.resize(indices.end, place as u32);
            roster.mobility.resize(indices.end, group.mobility);
            roster.ranges.push(indices);
        }
        let count = roster.group.len();
        (roster.indices, roster.next_id) = ((0..count as u32).collect(), count as u32);
        roster.ids = (0..count as u32).map(BodyId).collect();
        let mut shared: Vec<(u64, Arc<Vec<f64>>)> = Vec::new();
        let mut even = |value: f64| {
            let place = shared.iter().position(|(bits, _)| *bits == value.to_bits()).unwrap_or_else(|| {
                shared.push((value.to_bits(), Arc::new(vec![value; count])));
                shared.len() - 1
            });
            shared[place].1.clone()
        };
        let groups = || self.groups.iter().filter(|group| !group.indices.is_empty());
        let column = |place: usize| {
            let first = groups().next().map_or(0.0, |group| group.constant(place));
            if place == usize::from(Column::INDEX.0) {
                Arc::new(groups().flat_map(|group| group.indices.clone().map(f64::from)).collect())
            } else if groups().all(|group| group.constant(place).to_bits() == first.to_bits()) {
                even(first)
            } else {
                let mut values = Vec::with_capacity(count);
                groups().for_each(|group| values.resize(values.len() + group.indices.len(), group.constant(place)));
                Arc::new(values)
            }
        };
        Bodies {
            columns: (0..Column::BUILT_IN + self.names.vars.len()).map(column).collect(),
            roster: Arc::new(roster),
        }
    }

    /// Works out again the start values that a change of params or of the seed reaches.
    pub(crate) fn restage(&self, state: &mut State, before: &[f64], reseeded: bool) -> Result<(), Fault> {
        let mut any = false;
        for stage in self.stages.iter() {
            let is_stale = |input: &Input| match input {
                Input::Draw(_) => reseeded,
                Input::Own(_) | Input::Named { .. } => any,
                _ => false,
            };
            if reads_change(&stage.formula, before, &state.params) || stage.formula.inputs().iter().any(is_stale) {
                stage.run(self, state)?;
                any = true;
            }
        }
        Ok(())
    }

    /// A new member's value in each of the scene's columns, and what moves it.
    pub fn newborn(&self, state: &State, group: u32, index: u32) -> Result<(Vec<f64>, Mobility), String> {
        let template = &self.groups[group as usize];
        let mut values: Vec<f64> =
            (0..Column::BUILT_IN + self.names.vars.len()).map(|k| template.constant(k)).collect();
        values[usize::from(Column::INDEX.0)] = index.into();
        let read = |input, values: &[f64]| match input {
            Input::Own(column) => values[usize::from(column.0)],
            Input::GroupSize => (state.bodies.roster.ranges[group as usize].len() + 1) as f64,
            Input::Draw(draw) => uniform(self.world.seed, Stream::Group(group), index.into(), draw),
            _ => self.read_start(input, state, 0),
        };
        for stage in template.stages.iter().map(|&place| &self.stages[place]) {
            let mut results = vec![0.0; stage.outputs.len()];
            stage.formula.eval(|input| read(input, &values), &mut results);
            for (place, (output, result)) in stage.outputs.iter().zip(results).enumerate() {
                stage.check(self, place, index, result).map_err(|fault| fault.message)?;
                values[usize::from(output.column.0)] = result;
            }
        }
        if template.fixed.as_ref().is_some_and(|fixed| fixed.scalar(|input| read(input, &values)) != 0.0) {
            Column::VELOCITY.iter().chain(&Column::SPIN).for_each(|column| values[usize::from(column.0)] = 0.0);
            return Ok((values, Mobility::Fixed));
        }
        Ok((values, template.mobility))
    }
}

impl Bodies {
    /// Whether two starts of one model differ at most in restitution and friction.
    pub(crate) fn same_but_for_materials(&self, other: &Self) -> bool {
        let is_material = |place| [Column::RESTITUTION, Column::FRICTION].contains(&Column(place));
        let mut columns = (0..).zip(self.columns.iter().zip(&other.columns));
        columns.all(|(place, (own, other))| is_material(place) || Arc::ptr_eq(own, other) || own == other)
    }
}
