//! Values that take the place of a scene's own.

use impel_formula::read_quantity;

use super::report::Report;
use super::tree::{Node, Span, Value};

/// Params and `[world]` keys to change in a scene. A text may be a number, a quantity or a formula, as in a file.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Overrides {
    pub(super) params: Vec<(String, Setting)>,
    pub(super) seed: Option<u64>,
    /// Keys of `[world]`.
    pub(super) world: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Setting {
    Number(f64),
    Text(String),
}

impl Overrides {
    /// Changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a param a value such as `"30 deg"`, `"[1, 0]"` or one of its choices.
    pub fn set(mut self, param: impl Into<String>, value: impl Into<String>) -> Self {
        self.params.push((param.into(), Setting::Text(value.into())));
        self
    }

    /// Gives a param a number, in SI units.
    pub fn set_number(mut self, param: impl Into<String>, value: f64) -> Self {
        self.params.push((param.into(), Setting::Number(value)));
        self
    }

    /// Sets `world.seed`.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Sets a key of `[world]` that takes text, as in `.world("step", "1/240")` or `.world("quality", "realtime")`.
    pub fn world(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.world.push((key.into(), value.into()));
        self
    }

    /// Writes the values into a scene's tree, so that they go through the same checks as its own.
    pub(super) fn apply(&self, root: &mut Node, report: &mut Report) {
        for (name, setting) in &self.params {
            let (text, value) = match setting {
                Setting::Number(number) => (number.to_string(), Value::Number(*number)),
                Setting::Text(text) => (text.clone(), Value::Text(text.clone())),
            };
            let whole = report.texts.add("setting", &format!("{name}={text}"));
            let span = whole.end - text.len()..whole.end;
            let list = text
                .parse()
                .ok()
                .filter(toml_edit::Value::is_array)
                .map(|list| Node::from_value(&list, &span, &[]).placed(&span));
            if let Some(param) = root.get_mut("params").and_then(|params| params.get_mut(name)) {
                replace(param, list.unwrap_or(Node { value, span }), report);
            } else {
                let known = root.named("params").iter().map(|entry| entry.key.as_str());
                report.unknown(&(whole.start..whole.start + name.len()), "param", name, known);
            }
        }
        let seed = self.seed.map(|seed| ("seed", Node { value: Value::Integer(seed.cast_signed()), span: 0..0 }));
        let texts = self.world.iter().map(|(key, text)| {
            (key.as_str(), Node { value: Value::Text(text.clone()), span: report.texts.add(key, text) })
        });
        for (key, node) in texts.chain(seed) {
            root.table_mut("world").into_iter().for_each(|world| world.put(key, node.clone()));
        }
    }
}

/// Gives a param another value, of the kind that it had.
fn replace(param: &mut Node, mut new: Node, report: &Report) {
    let old = param.get("value").unwrap_or(param);
    let kind = |node: &Node| {
        read_quantity(node.one_or_more().first()?.text()?, None, |_| false)?.ok().map(|quantity| quantity.dimension)
    };
    let is_number = |node: &Node| matches!(node.value, Value::Integer(_) | Value::Number(_));
    let has_unit = |node: &Node| kind(node).filter(|&kind| kind != impel_formula::Dimension::NONE);
    let why = match (has_unit(old), has_unit(&new), old.items().len(), new.items().len()) {
        (Some(was), Some(is), ..) if was != is => Some(format!("this is {is}, but the param is {was}")),
        (.., was @ 1.., is) if is != was && (is > 0 || is_plain_number(&new) || is_number(&new)) => {
            Some(format!("the param is a vector of {was}, such as {}", old.inline()))
        }
        (.., 0, 1..) if is_number(old) => Some("the param is one number, not a vector".to_owned()),
        _ => None,
    };
    if let Some(why) = why {
        let span: Span = new.span.clone();
        report.error(&span, why);
        new.value = Value::Broken;
    }
    if matches!(param.value, Value::Table(_)) {
        ["keys", "ease"].into_iter().for_each(|key| param.remove(key));
        param.put("value", new);
    } else {
        *param = new;
    }
}

fn is_plain_number(node: &Node) -> bool {
    node.text().is_some_and(|text| text.trim().parse::<f64>().is_ok())
}
