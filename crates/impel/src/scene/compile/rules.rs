//! `[[rule]]`.

use super::Compiler;
use super::access::Access;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::set::assignments;
use crate::model::{Members, Rule, Selection, Stream, Trigger};
use crate::scene::tree::Value;

impl Compiler<'_> {
    pub fn rules(&mut self, root: Field) {
        let templates = root.key("body").items().len() as u32;
        for (place, table) in (0..).zip(root.key("rule").items()) {
            let mut builder = FormulaBuilder::new(self.context(), Stream::Rule(place), Access::DRAWS, Access::BODY);
            let rules = rule(&mut builder, table, place, templates);
            self.model.rules.extend(rules);
        }
        let triggers = || self.model.rules.iter().map(|rule| &rule.trigger);
        self.model.has_touches_rules = triggers().any(|trigger| matches!(trigger, Trigger::Touches(_)));
        self.model.has_when_rules = triggers().any(|trigger| matches!(trigger, Trigger::When(_)));
    }
}

/// A rule for each thing that it `touches`, or else one.
fn rule<'a>(builder: &mut FormulaBuilder<'a>, table: Field<'a>, place: u32, templates: u32) -> Vec<Rule> {
    let on = builder.selection(table, "on");
    builder.scope.subjects = on.clone().unwrap_or_default();
    builder.define_helpers(table);
    let triggers = triggers(builder, table);
    let fires_once = on.is_none() && table.has("spawn") && !table.has("when") && !table.has("touches");
    builder.live = if fires_once { Access::WORLD } else { Access::BODY }.and(Access::DRAWS);
    let (report, spawn) = (builder.cx.report, template(builder, table, templates));
    if fires_once && table.node.flag("remove") {
        report.error(table.key("remove").span(), "this rule is about no body: say with `on` which to remove");
    }
    let changed = if table.has("spawn") {
        Selection::Listed(spawn.into_iter().collect())
    } else {
        builder.scope.subjects.clone()
    };
    let guard = builder.condition_formula(table.key("where"));
    let set = assignments(builder, table, &changed);
    let impulse = builder.vector_formula(table.key("impulse"));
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

/// The group that a table's `spawn` names: one of the first `templates`, which are those of `[[body]]` tables.
pub fn template(builder: &mut FormulaBuilder, table: Field, templates: u32) -> Option<Members> {
    let (field, report) = (table.key("spawn"), builder.cx.report);
    builder.members(field).inspect(|members| {
        if members.index.is_some() || members.group >= templates {
            report.error(field.span(), "`spawn` takes the name of a `[[body]]`, such as one with `count = 0`");
        }
    })
}

fn triggers(builder: &mut FormulaBuilder, table: Field) -> Vec<Trigger> {
    if let Value::Bool(false) = table.key("click").node.value {
        builder.cx.report.error(
            table.key("click").span(),
            "this rule would never fire: write `click = true`, or give another trigger",
        );
    }
    if table.key("touches").node.one_or_more().is_empty() {
        builder.cx.report.error(table.key("touches").span(), "this rule would never fire: name a surface or a body");
    }
    let mut triggers: Vec<_> =
        table.key("touches").one_or_more().filter_map(|name| builder.target(name)).map(Trigger::Touches).collect();
    triggers.extend(builder.condition_formula(table.key("when")).map(Trigger::When));
    triggers.extend(builder.number(table.key("at")).map(Trigger::At));
    triggers.extend(builder.number(table.key("every")).map(Trigger::Every));
    triggers.extend(table.node.flag("click").then_some(Trigger::Click));
    triggers
}
