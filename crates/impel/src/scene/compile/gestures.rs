//! `[[input]]`.

use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::{Compiler, rules, set};
use crate::model::{Action, Assignment, Change, Gesture, Members, Selection, shown};
use crate::scene::tree::{Span, Value};

impl Compiler<'_> {
    pub fn gestures(&mut self, root: Field) {
        let mut builder = FormulaBuilder::plain(self.context());
        let templates = root.key("body").items().len() as u32;
        let mut gestures: Vec<Gesture> = Vec::new();
        for table in root.key("input").items() {
            let Some(gesture) = gesture(&mut builder, table, templates) else { continue };
            if let Some(last) = gestures.last().filter(|last| last.t > gesture.t) {
                self.report.error(
                    table.key("t").span(),
                    format!("inputs go in order of time, and the one before this is at {}", shown(last.t)),
                );
            }
            gestures.push(gesture);
        }
        self.model.gestures = gestures;
    }
}

fn gesture(builder: &mut FormulaBuilder, table: Field, templates: u32) -> Option<Gesture> {
    let grab = table.key("grab");
    Some(Gesture {
        mouse: builder.point(table.key("mouse")),
        mouse_down: table.has("mouse_down").then(|| table.node.flag("mouse_down")),
        grab: match grab.node.value {
            Value::Bool(false) => Some(None),
            Value::Bool(true) => {
                builder.cx.report.fail(grab.span(), "name the body to grab, or write `false` to let go")
            }
            _ => builder.body(grab).map(|(group, index)| Some(Members { group, index: Some(index) })),
        },
        grab_lag: builder.number(table.key("grab_lag")),
        params: table
            .key("params")
            .entries()
            .filter_map(|(field, key_span)| change(builder, field, key_span))
            .collect(),
        action: action(builder, table, templates),
        t: builder.number(table.key("t"))?,
    })
}

fn action(builder: &mut FormulaBuilder, table: Field, templates: u32) -> Option<Action> {
    let spawn = table.has("spawn");
    let bodies = if spawn { rules::template(builder, table, templates) } else { builder.members(table.key("on")) }?;
    let assignments = set::assignments(builder, table, &Selection::Listed(vec![bodies]));
    let fixed = |((field, _), Assignment { columns, value }): ((Field, _), _)| {
        let nodes = builder.graph.import(&value);
        Some(Change { name: field.name.to_owned(), columns, values: builder.evaluate(field, &nodes)? })
    };
    let set = table.key("set").entries().zip(assignments).filter_map(fixed).collect();
    Some(Action { bodies, spawn, set, impulse: builder.point(table.key("impulse")), remove: table.node.flag("remove") })
}

/// A param's place, and its new value.
fn change(builder: &mut FormulaBuilder, field: Field, key_span: &Span) -> Option<(usize, Vec<f64>)> {
    let (model, report) = (builder.cx.model, builder.cx.report);
    let Some(place) = model.param_index(field.name) else {
        report.unknown(key_span, "param", field.name, model.params.iter().map(|param| param.name.as_str()));
        return None;
    };
    if model.params[place].is_keyed {
        return report.fail(key_span, format!("`{}` follows its `keys`, so an input cannot set it", field.name));
    }
    let formula = builder.param_value(place, field).filter(|_| !model.params[place].slots.is_empty())?;
    let nodes = builder.graph.import(&formula);
    let value = builder.evaluate(field, &nodes)?;
    report.placed(field.span(), model.params[place].refusal(&value).map_or(Ok((place, value)), Err))
}
