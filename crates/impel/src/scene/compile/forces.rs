//! `[[force]]`.

use std::collections::BTreeSet;

use glam::DVec3;
use impel_formula::Node;

use super::access::Access;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::{Compiler, rotation};
use crate::drive::rates_under;
use crate::model::{Drag, Force, ForceKind, Gravitation, Input, Method, Pair, Selection, Stream};
use crate::state::Column;
use crate::{ledger, limits};

impl Compiler<'_> {
    pub fn forces(&mut self, root: Field) {
        let mut names = BTreeSet::new();
        if let Some(table) = root.key("force").items().filter(|table| table.has("where")).nth(limits::REGIONS) {
            let message = format!("this is past the limit of {} forces with a `where`", limits::REGIONS);
            return self.report.error(table.key("where").span(), message);
        }
        for table in root.key("force").items() {
            let (name, span) = (table.word("name"), table.key("name").span());
            if ledger::ACCOUNTS.contains(&name) {
                self.report.error(
                    span,
                    format!("the energy ledger has its own entry for `{name}`: give this force another name"),
                );
            } else if self.model.joint_names().any(|joint| joint == name) {
                self.report.error(span, format!("a joint is named `{name}`, and has that entry in the energy ledger: give this force another name"));
            } else if !names.insert(name) && !table.key("name").node.is_broken() {
                self.report.error(span, format!("another force is named `{name}` already"));
            }
            let force =
                force(&mut FormulaBuilder::new(self.context(), Stream::Other, Access::PARAMS, Access::BODY), table);
            self.model.forces.extend(force);
        }
    }
}

fn force<'a>(builder: &mut FormulaBuilder<'a>, table: Field<'a>) -> Option<Force> {
    let on = builder.selection(table, "on").unwrap_or_default();
    builder.scope.subjects = on.clone();
    builder.define_helpers(table);
    let region = builder.condition_formula(table.key("where"));
    let color = builder.paint(table);
    let mut torque = None;
    let kind = match table.word("type") {
        "formula" => {
            let (kind, nodes) = typed(builder, table)?;
            let turns = |nodes: &[Node; 3]| nodes.iter().any(|&node| builder.graph.as_constant(node) != Some(0.0));
            torque = Some(nodes).filter(turns).map(|nodes| builder.graph.compile(&nodes));
            kind
        }
        "drag" => ForceKind::Drag(drag(builder, table)),
        "gravitation" => ForceKind::Gravitation(gravitation(builder, table, &on)?),
        "pair" => ForceKind::Pair(pair(builder, table)?),
        _ => return None,
    };
    Some(Force { name: table.word("name").to_owned(), on, region, color, kind, torque })
}

/// The law of a table of the type `formula`, and its torque.
fn typed(builder: &mut FormulaBuilder, table: Field) -> Option<(ForceKind, [Node; 3])> {
    let (dimensions, zero) = (builder.cx.dimensions(), builder.graph.constant(0.0));
    if table.has("potential") {
        let energy = builder.scalar(table.key("potential"))?;
        let is_own = |input| matches!(input, Input::Own(_));
        let torque = DVec3::AXES.map(|axis| {
            rates_under(&mut builder.graph, &[energy], |input| is_own(input).then_some([DVec3::ZERO, -axis]))[0]
        });
        return Some((ForceKind::Potential(builder.graph.compile(&[energy])), torque));
    }
    let key = if table.has("acceleration") { "acceleration" } else { "force" };
    let vector = if table.has(key) { builder.vector(table.key(key)) } else { Some(vec![zero; dimensions]) };
    let given = if table.has("torque") { builder.turn(table.key("torque")) } else { Some(vec![zero]) };
    let at = if table.has("at") { builder.vector(table.key("at")) } else { Some(Vec::new()) };
    let (vector, given, at, graph) = (vector?, given?, at?, &mut builder.graph);
    let mut torque = <[Node; 3]>::try_from(given.as_slice()).unwrap_or([zero, zero, given[0]]);
    if !at.is_empty() {
        let ([at, force], turn) = (
            [&at, &vector].map(|nodes| rotation::in_space(graph, nodes)),
            rotation::of_body(graph, dimensions, Input::Own),
        );
        let arm = rotation::turned(graph, turn, at);
        let moment = rotation::cross(graph, arm, force);
        (if dimensions == 2 { 2 } else { 0 }..3).for_each(|axis| torque[axis] = graph.add(torque[axis], moment[axis]));
    }
    let formula = graph.compile(&vector);
    Some((if key == "force" { ForceKind::Force(formula) } else { ForceKind::Acceleration(formula) }, torque))
}

fn drag(builder: &mut FormulaBuilder, table: Field) -> Drag {
    let [linear, quadratic] = ["linear", "quadratic"].map(|key| builder.scalar_formula(table.key(key)));
    let flow = builder.vector(table.key("flow"));
    let moves = |nodes: &Vec<_>| nodes.iter().any(|&node| builder.graph.as_constant(node) != Some(0.0));
    Drag { linear, quadratic, flow: flow.filter(moves).map(|nodes| builder.graph.compile(&nodes)) }
}

fn gravitation(builder: &mut FormulaBuilder, table: Field, on: &Selection) -> Option<Gravitation> {
    let constant = builder.scalar_formula(table.key("G"));
    let [softening, accuracy] = ["softening", "accuracy"].map(|key| builder.number(table.key(key)));
    let sources = builder.selection(table, "sources").unwrap_or_else(|| on.clone());
    let method = match table.word("method") {
        "direct" => Method::Direct,
        "multipole" => Method::Multipole,
        _ => Method::Auto,
    };
    Some(Gravitation { constant: constant?, softening: softening?, sources, method, accuracy: accuracy? })
}

fn pair(builder: &mut FormulaBuilder, table: Field) -> Option<Pair> {
    builder.live = Access::WORLD.and(Access::OWN).and(Access::PAIR);
    let (is_potential, cutoff) = (table.has("potential"), builder.number(table.key("cutoff")));
    let field = table.key(if is_potential { "potential" } else { "force" });
    let formula = builder.scalar_formula(field)?;
    let is_place =
        |input: &Input| matches!(input, Input::Own(column) | Input::Other(column) if Column::POSITION.contains(column));
    if is_potential && formula.inputs().iter().any(is_place) {
        return builder
            .cx
            .report
            .fail(field.span(), "a pair's `potential` may depend on the positions only through `r`");
    }
    Some(Pair { formula, is_potential, cutoff })
}
