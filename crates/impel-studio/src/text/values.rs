//! Writes params and starts into a scene's text, in the units and the style that it has.

use impel::internal::Param;
use impel::internal::toml::{Node, Value};
use impel_formula::{Dimension, Unit};

use super::patch::Patch;

/// The unit that a value was written in, such as the `deg` of `"45 deg"`.
#[derive(Clone, Debug)]
pub struct WrittenUnit {
    pub symbol: String,
    /// In SI units.
    pub size: f64,
}

impl Default for WrittenUnit {
    fn default() -> Self {
        Self { symbol: String::new(), size: 1.0 }
    }
}

impl WrittenUnit {
    pub fn of(value: &Node) -> Option<Self> {
        const LONGEST_NUMBER: usize = 40;
        let text = value.one_or_more().iter().find_map(Node::text)?.trim();
        let is_number = |&end: &usize| text.get(..end).is_some_and(|start| start.parse::<f64>().is_ok());
        let end = (1..=text.len().min(LONGEST_NUMBER)).rfind(is_number)?;
        let symbol = text[end..].trim();
        let unit = Unit::parse(symbol).ok().filter(|_| symbol.starts_with(|c: char| c.is_alphabetic() || c == '°'))?;
        Some(Self { symbol: symbol.into(), size: unit.to_si(1.0) })
    }
}

/// A number to twelve figures, which hides the round-off of a slider's steps.
pub fn tidy(value: f64) -> String {
    let value = format!("{value:.11e}").parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-4..1e9).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

/// The names and numbers in a value's formulas.
pub fn words(value: &Node) -> impl Iterator<Item = &str> {
    let formulas = value.one_or_more().iter().filter_map(Node::text);
    formulas.flat_map(|formula| formula.split(|letter: char| !letter.is_alphanumeric() && letter != '_'))
}

/// The value that a scene's text gives a param, if it gives one.
pub fn param_value<'a>(scene: &'a Node, name: &str) -> Option<&'a Node> {
    let param = scene.get("params")?.get(name)?;
    if matches!(param.value, Value::Table(_)) { param.get("value") } else { Some(param) }
}

/// The `[[body]]` with this name, which may be the default one.
pub fn body_table<'a>(scene: &'a Node, name: &str) -> Option<&'a Node> {
    let is_it = |(k, body): &(usize, &Node)| match body.get("name") {
        Some(given) => given.text() == Some(name),
        None => *name == format!("body{}", k + 1),
    };
    scene.get("body")?.one_or_more().iter().enumerate().find(is_it).map(|(_, body)| body)
}

/// Gives a param a value in SI units. Of a vector that is written as a list, only the `changed` axes are written.
pub fn set_param(patch: &mut Patch, scene: &Node, param: &Param, value: &[f64], changed: impl Fn(usize) -> bool) {
    let old = param_value(scene, &param.name);
    let is_named = old.is_none_or(|old| old.text().is_some());
    let choice = param.choices.get(value[0] as usize).filter(|_| is_named);
    let new = match (old, choice, value) {
        (_, Some(choice), _) => quoted(patch, old, choice),
        (Some(list), ..) if list.items().len() == value.len() => {
            for (axis, item) in list.items().iter().enumerate().filter(|(axis, _)| changed(*axis)) {
                let new = quantity(patch, Some(item), WrittenUnit::of(item).or(WrittenUnit::of(list)), value[axis]);
                patch.replace(item, new);
            }
            return;
        }
        (.., &[number]) => quantity(patch, old, old.and_then(WrittenUnit::of), number),
        _ => vector(value),
    };
    match (old, scene.get("params").and_then(|params| params.get(&param.name))) {
        (Some(old), _) => patch.replace(old, new),
        (None, Some(table)) => patch.set(table, "value", new),
        (None, None) => {}
    }
}

/// Gives a param the value that another text has for it, letter for letter. `other` is that text and its tree.
pub fn copy_param(patch: &mut Patch, scene: &Node, name: &str, other: (&str, &Node)) {
    match (param_value(scene, name), param_value(other.1, name)) {
        (Some(ours), Some(theirs)) => patch.replace(ours, other.0[theirs.span.clone()].into()),
        (Some(_), None) => scene.get("params").and_then(|all| all.get(name)).into_iter().for_each(|table| {
            patch.remove(table, "value");
        }),
        (None, _) => {}
    }
}

/// Moves a body's start `from` one place `to` another. A formula stays, and gains the difference.
pub fn move_start(patch: &mut Patch, body: &Node, from: &[f64], to: &[f64], round: impl Fn(f64) -> f64) {
    let shift: Vec<_> = from.iter().zip(to).map(|(from, to)| round(to - from)).collect();
    // `position` places a shape's own origin, which need not be its centre of mass.
    let is_off_centre = ["points", "mesh", "parts"].into_iter().any(|key| body.get(key).is_some());
    let Some(old) = body.get("position") else {
        return patch.set(body, "position", vector(if is_off_centre { &shift } else { to }));
    };
    if let Some(formula) = old.text().filter(|_| shift.iter().any(|&part| part != 0.0)) {
        let new = quoted(patch, Some(old), &shifted(formula, &shift));
        patch.replace(old, new);
    }
    for ((item, &shift), &to) in old.items().iter().zip(&shift).zip(to).filter(|((_, shift), _)| **shift != 0.0) {
        let new = match item.text().filter(|text| impel_formula::constant(text, Some(Dimension::LENGTH)).is_err()) {
            Some(formula) => quoted(patch, Some(item), &shifted(formula, &[shift])),
            None => {
                let written = item.text().map_or_else(|| item.inline(), str::to_owned);
                let origin = impel_formula::constant(&written, Some(Dimension::LENGTH)).ok().filter(|_| is_off_centre);
                quantity(patch, Some(item), WrittenUnit::of(item), origin.map_or(to, |origin| origin + shift))
            }
        };
        patch.replace(item, new);
    }
}

/// A formula plus a number or a vector. A last term of that kind takes it in, so that many moves leave one term.
fn shifted(formula: &str, shift: &[f64]) -> String {
    let last_term = |(sign, factor): (&str, f64)| {
        let (rest, term) = formula.trim_end().rsplit_once(sign)?;
        let term = if shift.len() > 1 { term.strip_prefix('[')?.strip_suffix(']')? } else { term };
        let parts = term.split(',').map(|part| Some(factor * part.trim().parse::<f64>().ok()?));
        let parts = parts.collect::<Option<Vec<_>>>().filter(|parts| parts.len() == shift.len())?;
        rest.ends_with(|c: char| c.is_alphanumeric() || c == ')' || c == ']').then_some((rest, parts))
    };
    let (rest, mut sum) =
        [(" + ", 1.0), (" - ", -1.0)].into_iter().find_map(last_term).unwrap_or((formula, vec![0.0; shift.len()]));
    sum.iter_mut().zip(shift).for_each(|(sum, shift)| *sum += shift);
    match sum[..] {
        _ if sum.iter().all(|&part| part == 0.0) => rest.into(),
        [number] => format!("{rest} {} {}", if number < 0.0 { '-' } else { '+' }, tidy(number.abs())),
        _ => format!("{rest} + {}", vector(&sum)),
    }
}

fn vector(components: &[f64]) -> String {
    format!("[{}]", components.iter().map(|&component| tidy(component)).collect::<Vec<_>>().join(", "))
}

fn quantity(patch: &Patch, old: Option<&Node>, unit: Option<WrittenUnit>, value: f64) -> String {
    unit.map_or(tidy(value), |unit| quoted(patch, old, &format!("{} {}", tidy(value / unit.size), unit.symbol)))
}

/// A TOML string, in the kind of quotes that the `old` value has.
fn quoted(patch: &Patch, old: Option<&Node>, text: &str) -> String {
    let can_be_literal = !text.contains(|c: char| c == '\'' || c.is_control());
    match can_be_literal && old.is_some_and(|old| patch.source(old).starts_with('\'')) {
        true => format!("'{text}'"),
        false => Node { value: Value::Text(text.into()), span: 0..0 }.inline(),
    }
}

#[cfg(test)]
mod tests {
    use impel::Scene;
    use impel::internal::Compiled;

    use super::*;

    fn checked(text: Option<String>) -> String {
        let text = text.unwrap();
        Scene::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        text
    }

    #[test]
    fn a_param_is_written_in_its_own_unit_and_style() {
        let set = |text, value: &[f64]| {
            let param = Scene::parse(text).unwrap().model().params[0].clone();
            checked(Patch::apply(text, |tree, patch| set_param(patch, tree, &param, value, |axis| axis == 0)))
        };
        assert_eq!(set("[params]\na   = 1 # m\n", &[0.1 + 0.2]), "[params]\na   = 0.3 # m\n");
        assert_eq!(set("params.a = '1e2cm'", &[2.0]), "params.a = '200 cm'");
        assert_eq!(set("params = { a = [ 1,'b' ], b = 2 }", &[3.0, 2.0]), "params = { a = [ 3,'b' ], b = 2 }");
        assert_eq!(
            set("params.a.choices = ['x', 'y']", &[1.0]),
            "params.a.value = \"y\"\nparams.a.choices = ['x', 'y']"
        );
    }

    #[test]
    fn a_start_keeps_its_formulas() {
        let moved = |text: &str| {
            checked(Patch::apply(text, |tree, patch| {
                move_start(patch, body_table(tree, "body1").unwrap(), &[0.0, 1.0], &[1.0, -2.0], |shift| shift);
            }))
        };
        assert_eq!(moved("[[body]] # one\n"), "[[body]] # one\nposition = [1, -2]\n");
        let wedge = "[[body]]\npoints = [[-1, 0], [1, 0], [0, 9]]\nposition =";
        assert_eq!(moved(&format!("{wedge} ['0 cm', -2]")), format!("{wedge} ['100 cm', -5]"));
        assert_eq!(moved("body = [{}]"), "body = [{ position = [1, -2] }]");
        for (old, new) in [
            ("['0 cm', 'self.radius']", "['100 cm', 'self.radius - 3']"),
            ("['self.m - 1', 'self.m + 1']", "['self.m', 'self.m - 2']"),
            ("'polar(1, pi/2)'", "'polar(1, pi/2) + [1, -3]'"),
            ("'polar(1, 0) + [-1, 1]'", "'polar(1, 0) + [0, -2]'"),
        ] {
            assert_eq!(moved(&format!("[[body]]\nposition = {old}")), format!("[[body]]\nposition = {new}"));
        }
    }
}
