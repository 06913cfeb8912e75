//! `[[body]]`.

mod inertia;
mod parts;
mod shape;

use std::sync::Arc;

use impel_formula::{Node, nearest};
use shape::Form;
pub use shape::SHAPE_KEYS;

use super::access::Access;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::set::settable;
use super::staging::Draft;
use super::{Compiler, drives, rotation};
use crate::model::{Input, Members, Rate, Selection, Stream};
use crate::scene::files::{BodyFile, Files};
use crate::state::{Column, Mobility};

impl Compiler<'_> {
    pub fn bodies(&mut self, root: Field, listed: &[Option<Arc<BodyFile>>], files: &mut Files) -> Vec<Draft> {
        let tables = root.key("body").items().zip(listed).enumerate();
        let drafts =
            tables.map(|(place, (table, file))| self.body(place as u32, table, file.as_deref(), files)).collect();
        drives::sort(&mut self.model);
        self.model.rate_columns = self.model.rates.iter().map(|rate| rate.column).collect();
        drafts
    }

    fn body(&mut self, group: u32, table: Field, file: Option<&BodyFile>, files: &mut Files) -> Draft {
        let mut draft = Draft::new(&self.model.groups[group as usize]);
        let mut builder = self.group_builder(group);
        builder.define_helpers(table);
        motion(&mut builder, table, &mut draft);
        let centre = shape(&mut builder, table, &mut draft, files);
        for (var, _) in table.key("vars").entries() {
            builder.cx.model.var(var.name).into_iter().for_each(|column| draft.read(&mut builder, column, var));
        }
        list(file, table, &mut builder, &mut draft);
        let drives = drives::read(&mut builder, table, group, &mut draft);
        if let Some(centre) = centre.filter(|_| !draft.group.prescribed[0]) {
            recentre(&mut builder, centre, &mut draft);
        }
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
    let may_turn = ["inertia", "path", "keys"].into_iter().chain(SHAPE_KEYS).any(|key| table.has(key));
    if table.has("spin") && !may_turn && !inertia::is_upright(table) {
        let message = "`spin` has no effect: a ball never turns unless it has an `inertia`, such as \"solid-sphere\"";
        builder.cx.report.warn(table.key("spin").span(), message);
    } else if let Some((columns, _)) = settable("spin", builder.cx.dimensions()) {
        draft.put(columns, spin, table.key("spin"));
    }
}

/// Returns where the centre of mass lies, from the shape's own origin and in its own axes, unless it lies at that.
fn shape(builder: &mut FormulaBuilder, table: Field, draft: &mut Draft, files: &mut Files) -> Option<[Node; 3]> {
    draft.read(builder, Column::MASS, table.key("mass"));
    draft.read(builder, Column::RADIUS, Form::radius(table));
    let keys = [("restitution", Column::RESTITUTION), ("friction", Column::FRICTION)];
    keys.into_iter().for_each(|(key, column)| draft.read(builder, column, table.key(key)));
    let (mut form, summed) = match table.has("parts") {
        true => parts::read(builder, table, &mut draft.group, files)
            .map(|(stored, mass)| (Form::stored(builder, table, stored), mass))?,
        false => (Form::read(builder, table, files)?, None),
    };
    if summed.is_none() && table.has("density") {
        weigh(builder, table, &form, draft);
    } else if !table.has("mass") {
        draft.put(&[Column::MASS], Some(vec![builder.graph.constant(summed.unwrap_or(1.0))]), table.key("parts"));
    }
    inertia::read(builder, table, &mut form, draft);
    for (column, node, field) in form.columns(&mut builder.graph, table) {
        draft.put(&[column], Some(vec![node]), field);
    }
    form.centre(&mut builder.graph)
}

/// Gives a body the mass that its `density` calls for.
fn weigh(builder: &mut FormulaBuilder, table: Field, form: &Form, draft: &mut Draft) {
    let field = table.key("density");
    if matches!(form, Form::Ball) && !table.gives("radius") && !table.has("file") {
        return builder.cx.report.error(field.span(), "a point has no volume: give this body a shape, or a `mass`");
    }
    let (dimensions, radius) = (builder.cx.dimensions(), builder.graph.input(Input::Own(Column::RADIUS)));
    let density = builder.scalar(field.measured_in(field.unit.filter(|_| dimensions == 3)));
    let volume = form.volume(&mut builder.graph, dimensions, radius);
    draft.put(&[Column::MASS], density.map(|density| vec![builder.graph.mul(density, volume)]), field);
}

/// Moves the start position from the shape's own origin to its centre of mass.
fn recentre(builder: &mut FormulaBuilder, centre: [Node; 3], draft: &mut Draft) {
    let (dimensions, graph) = (builder.cx.dimensions(), &mut builder.graph);
    let mut start = |column: Column| match draft.items.iter().find(|item| item.output.column == column) {
        Some(item) => item.nodes[0],
        None => graph.constant(f64::from(column == Column::ORIENTATION[3])),
    };
    let (angle, mut turn) = (start(Column::ANGLE), Column::ORIENTATION.map(start));
    if dimensions == 2 {
        let about_z = rotation::quaternion(graph, &[turn[0], turn[1], angle]);
        turn.copy_from_slice(&about_z);
    }
    for (column, offset) in Column::POSITION.into_iter().zip(rotation::turned(graph, turn, centre)) {
        if let Some(item) = draft.items.iter_mut().find(|item| item.output.column == column) {
            item.nodes[0] = graph.add(item.nodes[0], offset);
        }
    }
}

/// Lays a file's columns over the table's values.
fn list(file: Option<&BodyFile>, table: Field, builder: &mut FormulaBuilder, draft: &mut Draft) {
    for (column, values) in file.iter().flat_map(|file| &file.columns) {
        match draft.items.iter_mut().find(|item| item.output.column == *column) {
            Some(item) => item.output.listed = Some(values.clone()),
            None if builder.cx.report.is_clean() => {
                let message = "this file has a column that the body's shape, a `path` or `keys` leaves no use for";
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
