//! Params, and what follows them during a run.

use std::ops::Range;

use impel_formula::Dimension;

use super::{Bounds, Column, Formula, Input, LinkKind, Model, Stream, uniform};

/// One entry of `[params]`.
#[derive(Clone, Debug, Default)]
pub struct Param {
    pub name: String,
    /// What a slider shows: the `label`, or else the name.
    pub label: String,
    /// Its one to three components among the state's params.
    pub slots: Range<usize>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    /// A menu's entries, valued 0, 1, …
    pub choices: Vec<String>,
    /// The kind of unit that it was written in, if any.
    pub unit: Option<Dimension>,
    /// Whether it has `keys`.
    pub is_keyed: bool,
    /// Whether start values read it and nothing else does, so that a change during a run is lost.
    pub is_start_only: bool,
    /// If it follows other params: its slot `held`, as in [`Follows::Param`].
    pub(crate) held: Option<usize>,
}

impl Param {
    /// Why it cannot have this value, if it cannot.
    pub(crate) fn refusal(&self, value: &[f64]) -> Option<String> {
        let (name, count) = (&self.name, self.choices.len());
        match value {
            _ if value.len() != self.slots.len() && self.slots.len() == 1 => Some(format!("`{name}` is one number")),
            _ if value.len() != self.slots.len() => Some(format!("`{name}` is a vector of {}", self.slots.len())),
            [place] if count > 0 && !(0..count).any(|choice| choice as f64 == *place) => {
                let choices = crate::source::listed(self.choices.iter().map(String::as_str), "or");
                Some(format!("`{name}` must be {choices}, or its place from 0 to {}", count - 1))
            }
            _ => value.iter().find_map(|&component| Bounds::Any.check(name, component).err()),
        }
    }
}

/// A value that is worked out again whenever a param that it reads changes.
#[derive(Clone, Debug)]
pub(crate) struct Follower {
    pub formula: Formula,
    pub target: Follows,
}

/// Where a follower's value goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Follows {
    /// Another param. Its slot `held` is 1 once it has been set for itself, and it then follows no more.
    Param { param: usize, held: usize },
    /// The restitution or friction of a group's bodies.
    Bodies { group: u32, column: Column },
    /// A surface's restitution or friction.
    Surface { surface: u32, column: Column },
    /// The stiffness and damping of a set's springs.
    Springs { set: u32 },
}

/// Whether a formula reads a param that differs between two sets of values.
pub(crate) fn reads_change(formula: &Formula, before: &[f64], after: &[f64]) -> bool {
    let differs = |slot: usize| before[slot].to_bits() != after[slot].to_bits();
    formula.inputs().iter().any(|&input| matches!(input, Input::Param(slot) if differs(slot as usize)))
}

impl Model {
    pub(crate) fn hold_param(&self, values: &mut [f64], index: usize, value: &[f64]) -> Result<(), String> {
        self.params[index].refusal(value).map_or(Ok(()), Err)?;
        values[self.params[index].slots.clone()].copy_from_slice(value);
        if let Some(held) = self.params[index].held {
            values[held] = 1.0;
        }
        Ok(())
    }

    pub(crate) fn follow_params(&self, before: &[f64], values: &mut [f64]) -> Result<(), String> {
        for Follower { formula, target } in &self.followers {
            let Follows::Param { param, held } = *target else { continue };
            if values[held] == 0.0 && reads_change(formula, before, values) {
                let value = formula.vector(|input| self.read_fixed(input, values, Stream::Param(param as u32), 0));
                let (param, value) = (&self.params[param], &value[..formula.outputs()]);
                param.refusal(value).map_or(Ok(()), Err)?;
                values[param.slots.clone()].copy_from_slice(value);
            }
        }
        Ok(())
    }

    /// A spring, from the formula of its stiffness and damping.
    pub(crate) fn spring(&self, formula: &Formula, params: &[f64], [set, index]: [u32; 2]) -> Result<LinkKind, String> {
        let [stiffness, damping, _] = formula.vector(|input| self.read_fixed(input, params, Stream::Link(set), index));
        let check = |name, value| Bounds::AtLeast(0.0).check(name, value);
        Ok(LinkKind::Spring { stiffness: check("stiffness", stiffness)?, damping: check("damping", damping)? })
    }

    /// What a formula of params, draws and `i` reads.
    pub(crate) fn read_fixed(&self, input: Input, params: &[f64], stream: Stream, index: u32) -> f64 {
        match input {
            Input::Param(slot) => params[slot as usize],
            Input::Draw(draw) => uniform(self.world.seed, stream, index.into(), draw),
            Input::Own(Column::INDEX) => index.into(),
            _ => f64::NAN,
        }
    }
}
