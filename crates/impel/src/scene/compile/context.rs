//! What every part of the compiler can see: the model so far, the params' values, and where mistakes go.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use impel_formula::Node;

use super::Graph;
use crate::model::{Collisions, Input, Members, Model, Selection, Stream};
use crate::scene::report::Report;
use crate::scene::tree::Span;
use crate::state::{Column, State};

/// What has shaped the model itself, so that a change to it takes a new compilation.
#[derive(Debug, Default)]
pub struct Baked {
    /// Slots of the params.
    pub params: RefCell<BTreeSet<u32>>,
    pub seed: Cell<bool>,
    /// The bodies' start values.
    pub start: Cell<bool>,
    /// The keys that are worked out once, and read a param that changes with time: each one's place and name, and the
    /// param's slot.
    pub keyed: RefCell<Vec<(Span, String, u32)>>,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub report: &'a Report,
    pub model: &'a Model,
    pub params: &'a [f64],
    pub baked: &'a Baked,
}

impl<'a> Context<'a> {
    pub fn dimensions(&self) -> usize {
        self.model.world.dimensions
    }

    /// Notes that the model now holds something worked out from these inputs.
    pub fn bake(&self, inputs: &[Input]) {
        for input in inputs {
            match *input {
                Input::Param(slot) => drop(self.baked.params.borrow_mut().insert(slot)),
                Input::Time | Input::Along => {}
                Input::Draw(_) => self.baked.seed.set(true),
                _ => self.baked.start.set(true),
            }
        }
    }

    /// A node's present value, if it reads nothing but params.
    pub fn peek(&self, graph: &Graph, node: Node) -> Option<f64> {
        graph.as_constant(node).or_else(|| {
            let is_fixed = !graph.depends_on(node, |input| !matches!(input, Input::Param(_)));
            is_fixed.then(|| {
                graph.compile(&[node]).scalar(|input| self.model.read_fixed(input, self.params, Stream::Other, 0))
            })
        })
    }

    /// A member of a group by its index, or the same bodies if there is no index.
    pub fn member(&self, members: Members, index: Option<u32>) -> Result<Members, String> {
        let group = &self.model.groups[members.group as usize];
        let (name, indices) = (&group.name, &group.indices);
        match (index, members.index) {
            (None, _) => Ok(members),
            (Some(_), Some(own)) => {
                Err(format!("`{}` is one body, and takes no index", self.model.body_name(members.group, own)))
            }
            (Some(index), None) if group.may_have(index) => Ok(Members { index: Some(index), ..members }),
            (Some(index), None) if indices.is_empty() => {
                Err(format!("there is no `{name}[{index}]`: `{name}` has no members"))
            }
            (Some(index), None) => Err(format!(
                "there is no `{name}[{index}]`: the members are `{name}[{}]` to `{name}[{}]`",
                indices.start,
                indices.end - 1
            )),
        }
    }

    /// The row of a body that must be there from the start.
    pub fn start_row(&self, start: &State, (group, index): (u32, u32)) -> Result<usize, String> {
        let row = start.bodies.indices_of(Members { group, index: Some(index) }).next();
        row.ok_or_else(|| format!("`{}` is not there at the start", self.model.body_name(group, index)))
    }

    /// Fails if one of some bodies could merge with another, which `what` cannot follow.
    pub fn check_unmerging(
        &self,
        start: &State,
        mut bodies: impl Iterator<Item = usize>,
        what: &str,
    ) -> Result<(), String> {
        let groups = &self.model.groups;
        let meets = |&body: &usize| groups[start.bodies.roster.group[body] as usize].collisions != Collisions::None;
        match groups.iter().any(|group| group.collisions == Collisions::Merge).then(|| bodies.find(meets)).flatten() {
            Some(body) => Err(format!(
                "`{}` could merge with another body, and {what} cannot follow that: give it `collisions = \"none\"`, or let nothing merge",
                self.model.name_of(start, body)
            )),
            None => Ok(()),
        }
    }

    /// The groups with a member among these bodies.
    pub fn groups_of(&self, selection: &Selection) -> Vec<u32> {
        match selection {
            Selection::All => (0..self.model.groups.len() as u32).collect(),
            Selection::Listed(listed) => listed.iter().map(|members| members.group).collect(),
        }
    }

    /// The name of a group among these bodies that does not declare a var.
    pub fn lacking(&self, var: Column, selection: &Selection) -> Option<&'a str> {
        let mut groups = self.groups_of(selection).into_iter().map(|group| &self.model.groups[group as usize]);
        groups.find(|group| !group.vars.contains(&var)).map(|group| group.name.as_str())
    }

    /// The names of the things that a body can touch.
    pub fn target_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.model.surfaces.iter().map(|surface| surface.name.as_str()).chain(self.model.body_names())
    }
}
