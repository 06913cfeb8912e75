//! `[[rule]]`.

use super::Compiler;
use super::access::Access;
use super::field::Field;
use super::scope::{SETTABLE, settable};
use super::workshop::Workshop;
use crate::model::{Assignment, Bounds, Members, Rule, Selection, Stream, Trigger};
use crate::scene::tree::{Span, Value};
use crate::state::Column;

impl Compiler<'_> {
    pub fn rules(&mut self, root: Field) {
        let templates = root.key("body").items().len() as u32;
        for (place, table) in (0..).zip(root.key("rule").items()) {
            let mut workshop = Workshop::new(self.context(), Stream::Rule(place), Access::DRAWS, Access::BODY);
            let rules = rule(&mut workshop, table, place, templates);
            self.model.rules.extend(rules);
        }
    }
}

/// A rule for each thing that it `touches`, or else one.
fn rule<'a>(workshop: &mut Workshop<'a>, table: Field<'a>, place: u32, templates: u32) -> Vec<Rule> {
    let on = workshop.selection(table, "on");
    workshop.scope.subjects = on.clone().unwrap_or_default();
    workshop.define_helpers(table);
    let triggers = triggers(workshop, table);
    let fires_once = on.is_none() && table.has("spawn") && !table.has("when") && !table.has("touches");
    workshop.live = if fires_once { Access::WORLD } else { Access::BODY }.and(Access::DRAWS);
    let (report, spawn) = (workshop.cx.report, workshop.members(table.key("spawn")));
    if spawn.is_some_and(|members| members.index.is_some() || members.group >= templates) {
        report.error(table.key("spawn").span(), "`spawn` takes the name of a `[[body]]`, such as one with `count = 0`");
    }
    if fires_once && table.node.flag("remove") {
        report.error(table.key("remove").span(), "this rule is about no body: say with `on` which to remove");
    }
    let changed = if table.has("spawn") {
        Selection::Listed(spawn.into_iter().collect())
    } else {
        workshop.scope.subjects.clone()
    };
    let guard = workshop.condition_formula(table.key("where"));
    let set = assignments(workshop, table, &changed);
    let impulse = workshop.vector_formula(table.key("impulse"));
    let rule = |trigger| Rule {
        name: if table.has("name") { table.word("name").to_owned() } else { format!("rule{}", place + 1) },
        named: table.has("name"),
        on: on.clone(),
        guard: guard.clone(),
        trigger,
        set: set.clone(),
        impulse: impulse.clone(),
        spawn: spawn.map(|Members { group, .. }| group),
        remove: table.node.flag("remove"),
        stop: table.node.flag("stop"),
    };
    triggers.into_iter().map(rule).collect()
}

fn triggers(workshop: &mut Workshop, table: Field) -> Vec<Trigger> {
    if let Value::Bool(false) = table.key("click").node.value {
        workshop.cx.report.error(
            table.key("click").span(),
            "this rule would never fire: write `click = true`, or give another trigger",
        );
    }
    if table.key("touches").node.one_or_more().is_empty() {
        workshop.cx.report.error(table.key("touches").span(), "this rule would never fire: name a surface or a body");
    }
    let mut triggers: Vec<_> =
        table.key("touches").one_or_more().filter_map(|name| workshop.target(name)).map(Trigger::Touches).collect();
    triggers.extend(workshop.condition_formula(table.key("when")).map(Trigger::When));
    triggers.extend(workshop.number(table.key("at")).map(Trigger::At));
    triggers.extend(workshop.number(table.key("every")).map(Trigger::Every));
    triggers.extend(table.node.flag("click").then_some(Trigger::Click));
    triggers
}

/// A rule's `set`, which changes these bodies.
fn assignments(workshop: &mut Workshop, table: Field, changed: &Selection) -> Vec<Assignment> {
    let mut set: Vec<Assignment> = Vec::new();
    for (field, key_span) in table.key("set").entries() {
        let Some(assignment) = assignment(workshop, field, key_span, changed) else { continue };
        if set.iter().any(|earlier| earlier.columns.iter().any(|column| assignment.columns.contains(column))) {
            let message = format!("this rule sets `{}` twice, by itself and as part of a vector", field.name);
            workshop.cx.report.error(key_span, message);
        }
        set.push(assignment);
    }
    set
}

fn assignment(workshop: &mut Workshop, field: Field, key_span: &Span, changed: &Selection) -> Option<Assignment> {
    const LONG_NAMES: [(&str, &str); 3] = [("position", "pos"), ("velocity", "vel"), ("mass", "m")];
    let (cx, name) = (workshop.cx, field.name);
    let (columns, field) = if let Some((columns, unit)) = settable(name, cx.dimensions()) {
        let bounds = if matches!(name, "m" | "radius") { Bounds::AtLeast(0.0) } else { Bounds::Any };
        (columns.to_vec(), Field { bounds, ..field.measured_in(Some(unit)) })
    } else if let Some(column) = cx.model.var(name) {
        if let Some(group) = cx.lacking(column, changed) {
            return cx.report.fail(
                key_span,
                format!("`{group}` has no var `{name}`: give it one, or say with `on` which bodies are meant"),
            );
        }
        (vec![column], field)
    } else if SETTABLE.contains(&name) {
        return cx.report.fail(key_span, format!("the scene has 2 dimensions, so there is no `{name}` to set"));
    } else if let Some((_, short)) = LONG_NAMES.iter().find(|(long, _)| *long == name) {
        return cx.report.fail(key_span, format!("`set` calls `{name}` by its name in formulas: write `{short}`"));
    } else {
        cx.report.unknown(key_span, "value", name, SETTABLE.into_iter().chain(cx.model.var_names()));
        return None;
    };
    let count = if columns == Column::ORIENTATION { 3 } else { columns.len() };
    workshop.components(field, count).map(|nodes| Assignment { columns, value: workshop.graph.compile(&nodes) })
}
