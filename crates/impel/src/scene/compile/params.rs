//! `[params]`.

use impel_formula::{Dimension, Value, is_identifier, read_quantity};

use super::access::Access;
use super::field::Field;
use super::formula_builder::{FormulaBuilder, padded, unusable};
use super::scope::BARE;
use super::{Compiler, drives, order};
use crate::limits;
use crate::model::{Animation, Follower, Follows, Formula, Input, Keys, Param, Stream, shown};
use crate::scene::tree::Node;

/// Whether formulas have this word already, so that no param or body may take it.
pub fn is_reserved(name: &str) -> bool {
    BARE.contains(&name) || ["t", "pi", "r", "self", "other"].contains(&name)
}

impl Compiler<'_> {
    pub fn params(&mut self, root: Field) {
        let params: Vec<_> = root.key("params").entries().take(limits::PARAMS + 1).collect();
        if let Some((_, span)) = params.get(limits::PARAMS) {
            self.report.error(span, format!("the scene is past the limit of {} params", limits::PARAMS));
        }
        for (place, &(field, key_span)) in params.iter().enumerate() {
            if is_reserved(field.name) || !is_identifier(field.name) {
                self.report.error(key_span, unusable(field.name, "param"));
            }
            self.model.names.params.insert(field.name.to_owned(), place);
            self.model.params.push(Param {
                name: field.name.to_owned(),
                label: field.node.get("label").and_then(Node::text).unwrap_or(field.name).to_owned(),
                choices: field.node.each("choices").iter().filter_map(Node::text).map(str::to_owned).collect(),
                unit: unit_of(field.node),
                is_keyed: field.has("keys"),
                ..Param::default()
            });
        }
        for cycle in order::settle(params.len(), |place| self.param(place, params[place].0)) {
            let message = order::cycle_message(cycle.iter().map(|&place| params[place].0.name.to_owned()));
            self.report.error(params[cycle[0]].1, message);
        }
        for (place, &(field, _)) in params.iter().enumerate() {
            self.slider(place, field);
            self.animation(place, field);
        }
        self.model.find_keyed_slots();
    }

    /// Works out one param, unless it must wait for others, which it returns.
    fn param(&mut self, place: usize, param: Field) -> Vec<usize> {
        let stream = Stream::Param(place as u32);
        let mut builder = FormulaBuilder::new(self.context(), stream, Access::DRAWS, Access::PARAMS);
        let first_key = param.key("keys").items().next();
        let table = first_key.or(Some(param).filter(|param| !param.node.entries().is_empty()));
        let field = Field { name: param.name, ..table.map_or(param, |table| table.key("value")) };
        let formula = match table {
            Some(table) if !table.has("value") && table.has("choices") => Some(Formula::constant(&[0.0])),
            _ => builder.param_value(place, field),
        };
        let Some(formula) = formula else { return builder.scope.wanted };
        let values = &mut self.start.params;
        let value = formula.vector(|input| self.model.read_fixed(input, values, stream, 0));
        let slots = values.len()..values.len() + formula.outputs();
        values.extend(&value[..slots.len()]);
        let entry = &mut self.model.params[place];
        entry.slots = slots;
        if let Some(why) = entry.refusal(&value[..formula.outputs()]) {
            self.report.error(if field.node.is_broken() { param.span() } else { field.span() }, why);
        }
        if formula.inputs().iter().any(|input| matches!(input, Input::Draw(_))) {
            self.baked.seed.set(true);
        }
        if !formula.inputs().is_empty() && first_key.is_none() {
            self.model
                .followers
                .push(Follower { formula, target: Follows::Param { param: place, held: values.len() } });
            self.model.params[place].held = Some(values.len());
            values.push(0.0);
        }
        Vec::new()
    }

    fn slider(&mut self, place: usize, param: Field) {
        let mut builder = FormulaBuilder::plain(self.context());
        let unit = self.model.params[place].unit;
        let [min, max, step] = ["min", "max", "step"].map(|key| builder.number(param.key(key).measured_in(unit)));
        if let (Some(min), Some(max)) = (min, max)
            && min >= max
        {
            self.report
                .error(param.key("max").span(), format!("`max` must be more than `min`, which is {}", shown(min)));
        }
        if param.has("choices") && param.key("choices").items().len() == 0 && !param.key("choices").node.is_broken() {
            self.report.error(param.key("choices").span(), "a menu needs at least one choice");
        }
        let entry = &mut self.model.params[place];
        (entry.min, entry.max, entry.step) = (min, max, step);
    }

    fn animation(&mut self, place: usize, param: Field) {
        let mut builder = FormulaBuilder::plain(self.context());
        let (width, unit) = (self.model.params[place].slots.len(), self.model.params[place].unit);
        let Some(times) = drives::key_times(&mut builder, param).filter(|_| width > 0) else { return };
        let values = param.key("keys").items().map(|key| builder.numbers(key.key("value").measured_in(unit), width));
        let values: Vec<_> = values.map(|value| padded(&value.unwrap_or_default())).collect();
        self.model.animations.push(Animation {
            param: place,
            width,
            largest: values.iter().map(|value| value.length()).fold(0.0, f64::max),
            keys: Keys { times, values, ease: drives::ease(param) },
        });
    }
}

impl FormulaBuilder<'_> {
    /// A value for a param: one of its choices, a number or a vector.
    pub fn param_value(&mut self, place: usize, field: Field) -> Option<Formula> {
        let Param { choices, unit, .. } = &self.cx.model.params[place];
        if let Some(text) = field.node.text().filter(|_| !choices.is_empty()) {
            if let Some(choice) = choices.iter().position(|choice| choice == text) {
                return Some(Formula::constant(&[choice as f64]));
            }
            if text.trim().parse::<f64>().is_err() {
                self.cx.report.unknown(field.span(), "choice", text, choices.iter().map(String::as_str));
                return None;
            }
        }
        match self.value(field.measured_in(*unit))? {
            Value::Condition(_) => {
                self.cx.report.fail(field.span(), "a param is a number or a vector: write 1 or 0, or use `if(…, 1, 0)`")
            }
            value => Some(self.graph.compile(value.nodes())),
        }
    }
}

/// The kind of the first quantity in a param's definition.
fn unit_of(node: &Node) -> Option<Dimension> {
    let own =
        node.text().and_then(|text| read_quantity(text, None, |_| false)?.ok()).map(|quantity| quantity.dimension);
    let keys = ["min", "max", "value", "keys"].into_iter().filter(|_| node.get("choices").is_none());
    let mut parts = keys.filter_map(|key| node.get(key)).chain(node.items());
    own.filter(|&kind| kind != Dimension::NONE).or_else(|| parts.find_map(unit_of))
}
