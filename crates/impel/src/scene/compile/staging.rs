//! Puts start values in an order in which each follows those that it uses, and works them out.

use std::collections::BTreeMap;
use std::sync::Arc;

use impel_formula::Node;

use super::fabric::Fabric;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::{Compiler, Graph, order};
use crate::limits;
use crate::model::{Follower, Follows, Formula, Group, Input, Output, Stage};
use crate::scene::tree::Span;
use crate::state::{Column, Mobility};

/// One column's start value, for one group.
pub struct Item {
    /// The value; or, for a place that a rope or cloth lays out, all that the layout reads.
    pub nodes: Vec<Node>,
    pub is_laid: bool,
    pub output: Output,
    pub span: Span,
}

/// What one group's table says, before its start values are ordered.
pub struct Draft {
    pub group: Group,
    pub graph: Graph,
    pub items: Vec<Item>,
    /// The draws that live keys use, each kept in a column after the vars.
    pub kept_draws: Vec<u32>,
}

impl Draft {
    pub fn new(group: &Group) -> Self {
        Self { group: group.clone(), graph: Graph::new(), items: Vec::new(), kept_draws: Vec::new() }
    }

    /// Gives some columns their start values, if the key has any.
    pub fn put(&mut self, columns: &[Column], nodes: Option<Vec<Node>>, field: Field) {
        for (&column, node) in columns.iter().zip(nodes.into_iter().flatten()) {
            self.items.retain(|item| item.output.column != column);
            let output = Output { column, key: field.name.to_owned(), bounds: field.bounds, listed: None };
            self.items.push(Item { nodes: vec![node], is_laid: false, output, span: field.span().clone() });
        }
    }

    /// Reads a key that is one number into its column.
    pub fn read(&mut self, builder: &mut FormulaBuilder, column: Column, field: Field) {
        self.put(&[column], builder.components(field, 1), field);
    }

    /// A live key's nodes, reading each random draw from a column in which the body keeps it.
    pub fn keep_draws(&mut self, builder: &mut FormulaBuilder, nodes: &[Node], field: Field) -> Vec<Node> {
        let (first, report) = (builder.cx.model.var_names().count(), builder.cx.report);
        builder.graph.substitute(nodes, |graph, input| {
            let Input::Draw(draw) = input else { return None };
            if !self.kept_draws.contains(&draw) && self.kept_draws.len() < limits::VARS {
                let column = Column::var(first + self.kept_draws.len());
                self.kept_draws.push(draw);
                self.put(&[column], Some(vec![graph.input(input)]), Field::loose(field.node, field.name));
            }
            let place = self.kept_draws.iter().position(|&kept| kept == draw).or_else(|| {
                report.fail(
                    field.span(),
                    format!("this body's live keys are past the limit of {} random draws", limits::VARS),
                )
            })?;
            Some(graph.input(Input::Own(Column::var(first + place))))
        })
    }
}

impl Compiler<'_> {
    /// Takes a finished draft into the model. What is constant needs no stage.
    pub fn adopt(&mut self, place: usize, draft: &mut Draft) {
        let Draft { group, graph, items, kept_draws } = draft;
        let vars = self.model.var_names().count() + kept_draws.len();
        self.model.names.vars.resize(vars.max(self.model.names.vars.len()), String::new());
        group.constants = vec![0.0; Column::BUILT_IN + vars];
        group.constants[usize::from(Column::ORIENTATION[3].0)] = 1.0;
        [Column::RESTITUTION, Column::FRICTION]
            .iter()
            .for_each(|column| group.constants[usize::from(column.0)] = f64::NAN);
        items.retain(|Item { nodes, is_laid, output, .. }| {
            let constant = graph.as_constant(nodes[0]).filter(|_| !is_laid && output.listed.is_none());
            constant.map(|value| group.constants[usize::from(output.column.0)] = value).is_none()
        });
        for Item { nodes, output, .. } in items.iter() {
            let is_material = [Column::RESTITUTION, Column::FRICTION].contains(&output.column);
            if is_material && graph.depends_on(nodes[0], |input| matches!(input, Input::Param(_))) {
                let target = Follows::Bodies { group: place as u32, column: output.column };
                self.model.followers.push(Follower { formula: graph.compile(nodes), target });
            }
        }
        self.model.groups[place] = group.clone();
    }

    /// Makes the bodies, if nothing is wrong so far. Returns whether it did.
    pub fn stage(&mut self, drafts: &[Draft], fabrics: &mut [Fabric]) -> bool {
        let ordered = self.ordered(drafts);
        if !self.report.is_clean() {
            return false;
        }
        self.start.bodies = self.model.unstaged_bodies();
        let mut stages = Vec::new();
        for batch in ordered.chunk_by(|a, b| (a.0, a.1, a.2.is_laid) == (b.0, b.1, b.2.is_laid)) {
            let (_, group, first) = batch[0];
            if first.is_laid {
                fabrics[group as usize + fabrics.len() - drafts.len()].lay(self);
                continue;
            }
            let nodes: Vec<Node> = batch.iter().map(|(.., item)| item.nodes[0]).collect();
            let outputs = batch.iter().map(|(.., item)| item.output.clone()).collect();
            let stage = Stage { group, formula: drafts[group as usize].graph.compile(&nodes), outputs };
            if let Err(fault) = stage.run(&self.model, &mut self.start) {
                self.report.error(&batch[fault.output].2.span, fault.message);
            }
            self.model.groups[group as usize].stages.push(stages.len());
            stages.push(stage);
        }
        self.model.stages = stages.into();
        for group in 0..self.model.groups.len() {
            if let Some(condition) = self.model.groups[group].fixed.clone() {
                self.context().bake(condition.inputs());
                self.baked.start.set(true);
                self.bodies_where(group as u32, &condition)
                    .into_iter()
                    .for_each(|index| self.hold(index, Mobility::Fixed));
            }
        }
        self.report.is_clean()
    }

    /// Each item with its depth and group. It uses only items of a lesser depth, which come before it.
    fn ordered<'d>(&self, drafts: &'d [Draft]) -> Vec<(usize, u32, &'d Item)> {
        let groups = (0..).zip(drafts);
        let mut items: Vec<_> =
            groups.flat_map(|(group, draft)| draft.items.iter().map(move |item| (0, group, item))).collect();
        let places: BTreeMap<_, _> =
            items.iter().enumerate().map(|(k, (_, group, item))| ((*group, item.output.column), k)).collect();
        let cycles = order::settle(items.len(), |place| {
            let (_, own, item) = items[place];
            let draft = &drafts[own as usize];
            let source = |input| match input {
                Input::Own(column) => places.get(&(own, column)),
                // A template's members are born later, when every other body is there already.
                Input::Named { group, column, .. } if item.is_laid || !draft.group.indices.is_empty() => {
                    places.get(&(group, column))
                }
                _ => None,
            };
            let used: Vec<usize> = draft.graph.inputs(&item.nodes).into_iter().filter_map(source).copied().collect();
            items[place].0 = used.iter().map(|&other| items[other].0 + 1).max().unwrap_or(0);
            used
        });
        for cycle in cycles {
            let name = |&place: &usize| {
                format!("{}.{}", drafts[items[place].1 as usize].group.name, items[place].2.output.key)
            };
            self.report.error(&items[cycle[0]].2.span, order::cycle_message(cycle.iter().map(name)));
        }
        items.sort_by_key(|&(depth, group, item)| (depth, group, item.is_laid));
        items
    }

    /// The indices of a group's members for which a condition on their start values holds.
    pub fn bodies_where(&self, group: u32, condition: &Formula) -> Vec<usize> {
        let indices = self.start.bodies.roster.ranges[group as usize].clone();
        indices
            .filter(|&index| condition.scalar(|input| self.model.read_start(input, &self.start, index)) != 0.0)
            .collect()
    }

    /// Takes a body out of the forces' hands.
    pub fn hold(&mut self, index: usize, mobility: Mobility) {
        Arc::make_mut(&mut self.start.bodies.roster).mobility[index] = mobility;
        self.start.bodies.set_vector(Column::VELOCITY, index, glam::DVec3::ZERO);
        self.start.bodies.set_vector(Column::SPIN, index, glam::DVec3::ZERO);
    }
}
