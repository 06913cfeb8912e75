//! Colours.

use impel_formula::{Node, Value, is_identifier};

use super::field::Field;
use super::formula_builder::FormulaBuilder;
use crate::model::{Color, Paint};

/// The named colours of CSS Color Module Level 4, section 6.1: a name and its code on each line.
const NAMES: &str = include_str!("css-colors.txt");

impl FormulaBuilder<'_> {
    /// Red, green and blue.
    pub fn color(&mut self, field: Field) -> Option<[Node; 3]> {
        let text = field.node.text()?.trim();
        let is_own = self.scope.helpers.contains_key(text) || self.cx.model.param_index(text).is_some();
        let names = || NAMES.lines().filter_map(|line| line.split_once(' '));
        let code = if text.starts_with('#') {
            text
        } else if is_identifier(&text.replace([' ', '-'], "")) && !is_own {
            let wanted = text.replace([' ', '-', '_'], "");
            let found = names().find(|(name, _)| name.eq_ignore_ascii_case(&wanted));
            if found.is_none() {
                self.cx.report.unknown(field.span(), "colour", text, names().map(|(name, _)| name));
            }
            found?.1
        } else {
            return self.color_formula(field);
        };
        let rgb = from_hex(code)
            .or_else(|| self.cx.report.fail(field.span(), "write a colour as \"#rrggbb\" or \"#rgb\""))?;
        Some(rgb.map(|channel| self.graph.constant(channel)))
    }

    fn color_formula(&mut self, field: Field) -> Option<[Node; 3]> {
        let Value::Vector3(nodes) = self.value(field)? else {
            return self
                .cx
                .report
                .fail(field.span(), "a colour's formula gives `rgb(r, g, b)` or `hsl(degrees, s, l)`");
        };
        if nodes.iter().any(|&node| self.graph.as_constant(node).is_some_and(|value| value >= 2.0)) {
            return self
                .cx
                .report
                .fail(field.span(), "red, green and blue go from 0 to 1: write `rgb(…)/255` for values up to 255");
        }
        Some(nodes)
    }

    pub fn paint_of(&self, nodes: &[Node]) -> Paint {
        match [0, 1, 2].map(|channel| self.graph.as_constant(nodes[channel])) {
            [Some(r), Some(g), Some(b)] => Paint::Solid([r, g, b].map(|value| value.clamp(0.0, 1.0))),
            _ => Paint::Formula(self.graph.compile(nodes)),
        }
    }

    /// A table's `color`.
    pub fn paint(&mut self, table: Field) -> Option<Paint> {
        self.color(table.key("color")).map(|nodes| self.paint_of(&nodes))
    }
}

/// A colour that never changes.
pub fn solid(builder: &mut FormulaBuilder, field: Field) -> Option<Color> {
    let nodes = builder.color(field)?;
    builder.evaluate(field, &nodes).map(|rgb| [0, 1, 2].map(|channel| rgb[channel].clamp(0.0, 1.0)))
}

fn from_hex(code: &str) -> Option<Color> {
    let digits: Vec<u32> = code.chars().skip(1).map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let pairs = match digits[..] {
        [r, g, b] => [[r, r], [g, g], [b, b]],
        [r, s, g, h, b, c] => [[r, s], [g, h], [b, c]],
        _ => return None,
    };
    Some(pairs.map(|[high, low]| f64::from(16 * high + low) / 255.0))
}
