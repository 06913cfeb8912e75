//! Turns one table's values into formulas and numbers.

use glam::DVec3;
use impel_formula::{Error, Node, Syntax, Value, is_identifier, read_quantity};

use super::access::Access;
use super::field::Field;
use super::scope::{BARE, Vocabulary};
use super::{Context, Graph, order};
use crate::limits;
use crate::model::{Bounds, Formula, Input, Selection, Stream, shown, uniform};
use crate::scene::tree::Value as Written;

/// The formulas of one table, which share its helpers and its random draws. Every method that gives `None` has
/// reported why, unless the key is absent.
pub struct FormulaBuilder<'a> {
    pub cx: Context<'a>,
    pub graph: Graph,
    pub scope: Vocabulary<'a>,
    /// What the keys that are worked out once may read.
    pub still: Access,
    /// What the live keys may read.
    pub live: Access,
    stream: Stream,
}

impl<'a> FormulaBuilder<'a> {
    pub fn new(cx: Context<'a>, stream: Stream, still: Access, live: Access) -> Self {
        let scope = Vocabulary {
            cx,
            access: still,
            key: String::new(),
            subjects: Selection::All,
            only_body: None,
            helpers: Default::default(),
            wanted: Vec::new(),
            draws: 0,
        };
        Self { cx, graph: Graph::new(), scope, still, live, stream }
    }

    /// For a table whose keys read nothing but params.
    pub fn plain(cx: Context<'a>) -> Self {
        Self::new(cx, Stream::Other, Access::PARAMS, Access::WORLD)
    }

    /// Reads a table's `let`. What a helper reads is judged where it is used.
    pub fn define_helpers(&mut self, table: Field<'a>) {
        let helpers: Vec<_> = table.key("let").entries().collect();
        for (place, (helper, key_span)) in helpers.iter().enumerate() {
            if !is_identifier(helper.name) || matches!(helper.name, "self" | "other") {
                self.cx.report.error(key_span, unusable(helper.name, "helper"));
            }
            self.scope.helpers.insert(helper.name, (place, None));
        }
        if let Some((_, span)) = helpers.get(limits::HELPERS) {
            return self.cx.report.error(span, format!("this `let` is past the limit of {} helpers", limits::HELPERS));
        }
        let still = std::mem::replace(&mut self.still, Access::ALL);
        let cycles = order::settle(helpers.len(), |place| {
            let value = self.value(helpers[place].0);
            self.scope.helpers.insert(helpers[place].0.name, (place, value));
            std::mem::take(&mut self.scope.wanted)
        });
        self.still = still;
        for cycle in cycles {
            let message = order::cycle_message(cycle.iter().map(|&place| helpers[place].0.name.to_owned()));
            self.cx.report.error(helpers[cycle[0]].1, message);
        }
    }

    /// A value of any type.
    pub fn value(&mut self, field: Field) -> Option<Value> {
        let value = match &field.node.value {
            Written::Bool(flag) => Value::Condition(self.graph.constant(f64::from(*flag))),
            Written::Integer(number) => Value::Scalar(self.graph.constant(*number as f64)),
            Written::Number(number) => Value::Scalar(self.graph.constant(*number)),
            Written::Text(text) => self.text(field, text)?,
            Written::List(items) if matches!(items.len(), 2 | 3) => {
                let nodes: Vec<Option<Node>> = field.items().map(|item| self.scalar(item)).collect();
                return Some(Value::from_nodes(&nodes.into_iter().collect::<Option<Vec<_>>>()?));
            }
            Written::List(items) => {
                let (count, dimensions) = (items.len(), self.cx.dimensions());
                let message = format!(
                    "a vector has 2 or 3 components, but this has {count}, and the scene has {dimensions} dimensions"
                );
                return self.cx.report.fail(field.span(), message);
            }
            Written::Table(_) | Written::Broken => return None,
        };
        self.note_keyed_params(field, value.nodes());
        let known = value.nodes().iter().filter_map(|&node| self.cx.peek(&self.graph, node));
        let bounds = if matches!(value, Value::Condition(_)) { Bounds::Any } else { field.bounds };
        match known.map(|number| bounds.check(field.name, number)).find_map(Result::err) {
            Some(why) => self.cx.report.fail(field.span(), why),
            None => Some(value),
        }
    }

    fn text(&mut self, field: Field, text: &str) -> Option<Value> {
        let param = self.cx.model.param_index(text).filter(|_| !self.scope.helpers.contains_key(text));
        if let Some((is, wanted)) = param.and_then(|param| self.cx.model.params[param].unit).zip(field.unit)
            && is != wanted
        {
            self.cx.report.warn(field.span(), format!("`{text}` is {is}, but `{}` is {wanted}", field.name));
        }
        let is_name = |word: &str| {
            self.scope.helpers.contains_key(word)
                || self.cx.model.param_index(word).is_some()
                || BARE.contains(&word)
                || word == "t"
        };
        match read_quantity(text, field.unit, is_name) {
            Some(Ok(quantity)) => Some(Value::Scalar(self.graph.constant(quantity.value))),
            Some(Err(error)) => self.complain(field, 0, &[error]),
            None => self.lower(field, 0, text),
        }
    }

    /// A formula that starts `offset` bytes into a field's text.
    pub fn lower(&mut self, field: Field, offset: usize, text: &str) -> Option<Value> {
        self.scope.access = if field.live { self.live } else { self.still };
        field.name.clone_into(&mut self.scope.key);
        let lowered = Syntax::parse(text).and_then(|syntax| self.graph.lower(&syntax, &mut self.scope));
        lowered.map_or_else(|errors| self.complain(field, offset, &errors), Some)
    }

    fn complain(&self, field: Field, offset: usize, errors: &[Error]) -> Option<Value> {
        for error in errors {
            let inner = offset + error.span.start..offset + error.span.end;
            let span = if self.cx.report.is_full() { inner } else { self.cx.report.texts.within(field.node, inner) };
            self.cx.report.error(&span, error.to_string());
        }
        None
    }

    /// A number if `count` is 1, or else a vector of that many components.
    pub fn components(&mut self, field: Field, count: usize) -> Option<Vec<Node>> {
        let value = self.value(field)?;
        let (name, dimensions) = (field.name, self.cx.dimensions());
        let (found, is_formula) = (value.nodes().len(), field.node.text().is_some());
        let wanted = if count == 1 { "a number" } else { ["a vector of 2", "a vector of 3"][count - 2] };
        let message = match value {
            Value::Condition(_) => format!("`{name}` takes {wanted}, but this is a condition: use `if(…, a, b)`"),
            _ if found == count => return Some(value.nodes().to_vec()),
            Value::Vector3([x, y, z]) if count == 2 && dimensions == 2 && is_formula && self.vanishes(z) => {
                return Some(vec![x, y]);
            }
            Value::Scalar(_) => {
                let written = field.node.text().map_or_else(|| field.node.inline(), str::to_owned);
                let first = if written.len() < 30 { &written } else { "…" };
                let rest = ", 0".repeat(count - 1);
                format!("`{name}` takes a vector, but this is one number: write \"[{first}{rest}]\"")
            }
            _ if count == 1 => format!("`{name}` takes a number in {dimensions} dimensions, but this is a vector"),
            Value::Vector3(_) if dimensions == 2 => {
                "this has 3 components, but the scene has 2 dimensions: drop one, or set `dimensions = 3`".to_owned()
            }
            _ => format!("`{name}` takes {wanted} in {dimensions} dimensions, but this has {found}"),
        };
        self.cx.report.fail(field.span(), message)
    }

    /// Whether a node is zero wherever it is tried, as the z of a product of a flat vector and one along z is.
    fn vanishes(&self, node: Node) -> bool {
        const TRIALS: u64 = 8;
        let program = self.graph.compile(&[node]);
        (0..TRIALS).all(|trial| {
            let value = program.scalar(|input| match input {
                Input::Param(slot) => self.cx.params[slot as usize],
                _ => {
                    let place = program.inputs().iter().position(|&other| other == input).unwrap_or(0);
                    4.0 * uniform(0, Stream::Other, trial, place as u32) - 1.0
                }
            });
            value == 0.0 || value.is_nan()
        })
    }

    pub fn scalar(&mut self, field: Field) -> Option<Node> {
        self.components(field, 1).map(|nodes| nodes[0])
    }

    /// A component for each of the scene's axes.
    pub fn vector(&mut self, field: Field) -> Option<Vec<Node>> {
        self.components(field, self.cx.dimensions())
    }

    /// An angle or a spin: a number in 2D, and a vector in 3D.
    pub fn turn(&mut self, field: Field) -> Option<Vec<Node>> {
        self.components(field, if self.cx.dimensions() == 2 { 1 } else { 3 })
    }

    pub fn condition(&mut self, field: Field) -> Option<Node> {
        match self.value(field)? {
            Value::Condition(node) => Some(node),
            other => {
                let message =
                    format!("`{}` takes a condition, such as \"y < 0\", but this is {}", field.name, other.kind());
                self.cx.report.fail(field.span(), message)
            }
        }
    }

    /// Of any type.
    pub fn formula(&mut self, field: Field) -> Option<Formula> {
        self.value(field).map(|value| self.graph.compile(value.nodes()))
    }

    pub fn scalar_formula(&mut self, field: Field) -> Option<Formula> {
        self.scalar(field).map(|node| self.graph.compile(&[node]))
    }

    pub fn vector_formula(&mut self, field: Field) -> Option<Formula> {
        self.vector(field).map(|nodes| self.graph.compile(&nodes))
    }

    pub fn condition_formula(&mut self, field: Field) -> Option<Formula> {
        self.condition(field).map(|node| self.graph.compile(&[node]))
    }

    /// The values of a field's nodes, which become part of the model. They may read only params and draws.
    pub fn evaluate(&self, field: Field, nodes: &[Node]) -> Option<Vec<f64>> {
        if let Some(constants) = nodes.iter().map(|&node| self.graph.as_constant(node)).collect() {
            return Some(constants);
        }
        let (program, mut values) = (self.graph.compile(nodes), vec![0.0; nodes.len()]);
        if !program.inputs().iter().all(|input| matches!(input, Input::Param(_) | Input::Draw(_))) {
            return self.cx.report.fail(field.span(), format!("`{}` may use only numbers and params", field.name));
        }
        self.cx.bake(program.inputs());
        program.eval(|input| self.cx.model.read_fixed(input, self.cx.params, self.stream, 0), &mut values);
        let checked = values.into_iter().map(|value| field.bounds.check(field.name, value)).collect();
        self.cx.report.placed(field.span(), checked)
    }

    pub fn numbers(&mut self, field: Field, count: usize) -> Option<Vec<f64>> {
        let nodes = self.components(field, count)?;
        self.evaluate(field, &nodes)
    }

    pub fn number(&mut self, field: Field) -> Option<f64> {
        self.numbers(field, 1).map(|values| values[0])
    }

    pub fn point(&mut self, field: Field) -> Option<DVec3> {
        self.numbers(field, self.cx.dimensions()).map(|values| padded(&values))
    }

    /// Reports a `max` that is not beyond its `min`. A box that `may_be_flat` needs no depth along z.
    pub fn check_corners(&self, table: Field, min: DVec3, max: DVec3, axes: usize, may_be_flat: bool) {
        let is_sound = |axis: usize| min[axis] < max[axis] || (may_be_flat && axis == 2 && min.z == max.z);
        if !(0..axes).all(is_sound) {
            self.cx.report.error(
                table.key("max").span(),
                "`max` must be more than `min` along every axis: this is inside out, or flat",
            );
        }
    }

    /// Whole numbers, each up to a stated limit on `things`.
    pub fn counts(&mut self, field: Field, count: usize, limit: usize, things: &str) -> Option<Vec<usize>> {
        /// A formula such as `0.3/0.1` means a whole number, and misses it by this much at most.
        const ROUND_OFF: f64 = 1e-12;
        let whole = |value: f64| match value.round() {
            rounded if rounded > limit as f64 => Err(format!("{} is past the limit of {limit} {things}", shown(value))),
            rounded if (value - rounded).abs() <= ROUND_OFF * rounded => Ok(rounded as usize),
            _ => Err(format!(
                "`{}` must be a whole number, but it is {}: use `round(…)` or `floor(…)`",
                field.name,
                shown(value)
            )),
        };
        let counts = self.numbers(field, count)?.into_iter().map(whole).collect();
        self.cx.report.placed(field.span(), counts)
    }

    pub fn count(&mut self, field: Field, limit: usize, things: &str) -> Option<usize> {
        self.counts(field, 1, limit, things).map(|counts| counts[0])
    }
}

/// Up to three components, and zero for the rest.
pub fn padded(values: &[f64]) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| values.get(axis).copied().unwrap_or(0.0)))
}

/// Why a word cannot name a param, a helper or a var.
pub fn unusable(name: &str, what: &str) -> String {
    if is_identifier(name) {
        format!("`{name}` already means something in formulas: give this {what} another name")
    } else {
        format!("`{name}` cannot name a {what}: use letters, digits and `_`, and start with a letter")
    }
}
