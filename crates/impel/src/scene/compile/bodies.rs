//! `[[body]]`.

use std::sync::Arc;

use impel_formula::{Node, is_identifier, nearest};

use super::access::Access;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::set::settable;
use super::staging::Draft;
use super::{Compiler, drives, rotation};
use crate::model::{Input, Members, Rate, Selection, Stream};
use crate::scene::files::BodyFile;
use crate::state::{Column, Mobility};

/// I / (m r²) of each shape that `inertia` names.
const SHAPES: [(&str, f64); 4] = [("solid-sphere", 0.4), ("hollow-sphere", 2.0 / 3.0), ("disc", 0.5), ("hoop", 1.0)];

impl Compiler<'_> {
    pub fn bodies(&mut self, root: Field, files: &[Option<Arc<BodyFile>>]) -> Vec<Draft> {
        let tables = root.key("body").items().zip(files).enumerate();
        let drafts = tables.map(|(place, (table, file))| self.body(place as u32, table, file.as_deref())).collect();
        drives::sort(&mut self.model);
        self.model.rate_columns = self.model.rates.iter().map(|rate| rate.column).collect();
        drafts
    }

    fn body(&mut self, group: u32, table: Field, file: Option<&BodyFile>) -> Draft {
        let mut draft = Draft::new(&self.model.groups[group as usize]);
        let mut builder = self.group_builder(group);
        builder.define_helpers(table);
        motion(&mut builder, table, &mut draft);
        shape(&mut builder, table, &mut draft);
        for (var, _) in table.key("vars").entries() {
            builder.cx.model.var(var.name).into_iter().for_each(|column| draft.read(&mut builder, column, var));
        }
        list(file, table, &mut builder, &mut draft);
        let drives = drives::read(&mut builder, table, group, &mut draft);
        fix(&mut builder, table, &mut draft);
        let rates = rates(&mut builder, table, group, &mut draft);
        looks(&mut builder, table, &mut draft);
        draft.group.trail = builder.trail(table.key("trail"));
        draft.graph = builder.graph;
        self.model.drives.extend(drives);
        self.model.rates.extend(rates);
        self.adopt(group as usize, &mut draft);
        draft
    }

    /// For the table that makes a group.
    pub fn group_builder(&self, group: u32) -> FormulaBuilder<'_> {
        let start = Access::NAMED.and(Access::OWN).and(Access::DRAWS);
        let still = if self.model.groups[group as usize].spawned { start.and(Access::TIME) } else { start };
        let mut builder =
            FormulaBuilder::new(self.context(), Stream::Group(group), still, Access::BODY.and(Access::DRAWS));
        builder.scope.subjects = Selection::Listed(vec![Members { group, index: None }]);
        builder
    }
}

/// The columns of an `angle`, and their values.
pub fn orientation(builder: &mut FormulaBuilder, angle: Option<Vec<Node>>) -> (&'static [Column], Option<Vec<Node>>) {
    match builder.cx.dimensions() {
        2 => (&[Column::ANGLE], angle),
        _ => (&Column::ORIENTATION, angle.map(|vector| rotation::quaternion(&mut builder.graph, &vector))),
    }
}

fn motion(builder: &mut FormulaBuilder, table: Field, draft: &mut Draft) {
    for (key, columns) in [("position", Column::POSITION), ("velocity", Column::VELOCITY)] {
        draft.put(&columns, builder.vector(table.key(key)), table.key(key));
    }
    let angle = builder.turn(table.key("angle"));
    let (columns, nodes) = orientation(builder, angle);
    draft.put(columns, nodes, table.key("angle"));
    let spin = builder.turn(table.key("spin"));
    if table.has("spin") && !["inertia", "size", "path", "keys"].into_iter().any(|key| table.has(key)) {
        let message = "`spin` has no effect: a ball never turns unless it has an `inertia`, such as \"solid-sphere\"";
        builder.cx.report.warn(table.key("spin").span(), message);
    } else if let Some((columns, _)) = settable("spin", builder.cx.dimensions()) {
        draft.put(columns, spin, table.key("spin"));
    }
}

fn shape(builder: &mut FormulaBuilder, table: Field, draft: &mut Draft) {
    let keys = [
        ("mass", Column::MASS),
        ("radius", Column::RADIUS),
        ("restitution", Column::RESTITUTION),
        ("friction", Column::FRICTION),
    ];
    keys.into_iter().for_each(|(key, column)| draft.read(builder, column, table.key(key)));
    let sides = builder.vector(table.key("size"));
    let halves = sides.map(|sides| sides.into_iter().map(|side| builder.graph.scale(0.5, side)).collect());
    draft.put(&Column::HALF_SIZE, halves, table.key("size"));
    let factor = inertia_factor(builder, table);
    draft.put(&[Column::INERTIA_FACTOR], factor.map(|node| vec![node]), table.key("inertia"));
}

fn inertia_factor(builder: &mut FormulaBuilder, table: Field) -> Option<Node> {
    let (field, report) = (table.key("inertia"), builder.cx.report);
    if table.has("inertia") && !table.gives("radius") && !table.has("file") && !table.has("size") {
        return report.fail(field.span(), "a point cannot turn: give this body a `radius` too");
    }
    let text = field.node.text().unwrap_or_default();
    if let Some(&(_, factor)) = SHAPES.iter().find(|(shape, _)| *shape == text) {
        if builder.cx.dimensions() == 3 && !text.ends_with("sphere") {
            let message = format!(
                "in 3 dimensions this body is still a sphere, with a {text}'s moment of inertia, {factor}·m·r², about \
                 every axis. It rolls as a {text} does, but never topples or wobbles; to accept that, write \
                 `inertia = \"{factor}*m*self.radius^2\"`"
            );
            report.warn(field.span(), message);
        }
        return Some(builder.graph.constant(factor));
    }
    let shapes = SHAPES.map(|(shape, _)| shape);
    let is_own =
        builder.scope.helpers.contains_key(text) || builder.cx.model.param_index(text).is_some() || text == "m";
    if !is_own && (is_identifier(text) || (text.len() > 3 && nearest(text, shapes).is_some())) {
        report.unknown(field.span(), "shape", text, shapes);
        return None;
    }
    let moment = builder.scalar(field)?;
    let graph = &mut builder.graph;
    let [mass, radius] = [Column::MASS, Column::RADIUS].map(|column| graph.input(Input::Own(column)));
    let square = graph.mul(radius, radius);
    let hoop = graph.mul(mass, square);
    Some(graph.div(moment, hoop))
}

/// Lays a file's columns over the table's values.
fn list(file: Option<&BodyFile>, table: Field, builder: &mut FormulaBuilder, draft: &mut Draft) {
    for (column, values) in file.iter().flat_map(|file| &file.columns) {
        match draft.items.iter_mut().find(|item| item.output.column == *column) {
            Some(item) => item.output.listed = Some(values.clone()),
            None if builder.cx.report.is_clean() => {
                let message = "this file has a column that a box's `size`, a `path` or `keys` leaves no use for";
                builder.cx.report.warn(table.key("file").span(), message);
            }
            None => {}
        }
    }
}

fn fix(builder: &mut FormulaBuilder, table: Field, draft: &mut Draft) {
    let (field, report) = (table.key("fixed"), builder.cx.report);
    let Some(condition) = builder.condition(field) else { return };
    match builder.graph.as_constant(condition) {
        Some(0.0) => {}
        _ if draft.group.mobility == Mobility::Driven => {
            report.error(field.span(), "a body with a `path` or `keys` cannot be `fixed` too")
        }
        None => draft.group.fixed = Some(builder.graph.compile(&[condition])),
        Some(_) => {
            draft.group.mobility = Mobility::Fixed;
            let is_motion = |column| Column::VELOCITY.contains(&column) || Column::SPIN.contains(&column);
            for item in draft.items.extract_if(.., |item| is_motion(item.output.column)) {
                if builder.graph.as_constant(item.nodes[0]) != Some(0.0) || item.output.listed.is_some() {
                    report.warn(
                        &item.span,
                        format!("a fixed body never moves, so its `{}` has no effect", item.output.key),
                    );
                }
            }
        }
    }
}

fn rates(builder: &mut FormulaBuilder, table: Field, group: u32, draft: &mut Draft) -> Vec<Rate> {
    let own = || table.key("vars").entries().map(|(var, _)| var.name);
    let rate = |(field, key_span): (Field, _)| {
        let is_mass = field.name == "m";
        if !is_mass && !own().any(|var| var == field.name) {
            let meant = nearest(field.name, own()).unwrap_or("m");
            return builder.cx.report.fail(
                key_span,
                format!("`rates` is for `m` and this body's `vars`, not `{}`: did you mean `{meant}`?", field.name),
            );
        }
        let node = builder.scalar(field.measured_in(is_mass.then_some(impel_formula::Dimension::DAMPING)))?;
        let nodes = draft.keep_draws(builder, &[node], field);
        let column = if is_mass { Column::MASS } else { builder.cx.model.var(field.name)? };
        Some(Rate { group, column, formula: builder.graph.compile(&nodes) })
    };
    table.key("rates").entries().filter_map(rate).collect()
}

/// A group's `color`, in which each body keeps its own random draws.
pub fn looks(builder: &mut FormulaBuilder, table: Field, draft: &mut Draft) {
    let field = table.key("color");
    if let Some(nodes) = builder.color(field) {
        let nodes = draft.keep_draws(builder, &nodes, field);
        draft.group.color = Some(builder.paint_of(&nodes));
    }
}
