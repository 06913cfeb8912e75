//! Checks a tree's shape against the definition, and fills in the defaults.

use super::{Fallback, Key, Kind, SCENE, Table};
use crate::scene::report::Report;
use crate::scene::tree::{Entry, Node, Value};
use crate::source::listed;

/// The newest `format` that this release reads.
const FORMAT: i64 = 1;

/// Words that people reach for, from other programs or from formulas, and the keys that they may mean.
const SYNONYMS: &[(&[&str], &str)] = &[
    (&["x", "y", "z", "pos", "location", "centre", "center"], "position"),
    (&["vx", "vy", "vz", "v", "vel", "speed"], "velocity"),
    (&["m", "weight"], "mass"),
    (&["r", "diameter"], "radius"),
    (&["bounce", "bounciness", "elasticity", "e"], "restitution"),
    (&["mu"], "friction"),
    (&["static", "pinned"], "fixed"),
    (&["k"], "stiffness"),
    (&["g"], "gravity"),
    (&["dt", "timestep"], "step"),
    (&["time"], "t"),
    (&["default"], "value"),
    (&["bodies", "ball", "particle", "object"], "body"),
    (&["spring", "rod"], "link"),
    (&["hinge", "slider", "weld", "constraint"], "joint"),
    (&["anchor", "pivot"], "at"),
    (&["parameters", "constants"], "params"),
    (&["camera"], "view"),
];

/// Reports every unknown key and misshapen value, marks those values as broken, and adds the defaults. Returns false
/// if the scene is in a format or a space in which nothing else can be judged.
pub fn conform(root: &mut Node, report: &Report) -> bool {
    if let Some(Node { value: Value::Integer(format), span }) = root.get("format")
        && *format != FORMAT
    {
        report
            .error(span, format!("this release reads format {FORMAT}, not format {format}: a newer Impel may read it"));
        return false;
    }
    let dimensions = match root.get("world").and_then(|world| world.get("dimensions")) {
        None => 2,
        Some(Node { value: Value::Integer(count @ (2 | 3)), .. }) => *count as usize,
        Some(node) => {
            report.error(&node.span, "`dimensions` must be 2 or 3");
            return false;
        }
    };
    Checker { report, dimensions, shared: Vec::new() }.table(root, &SCENE, 0);
    true
}

struct Checker<'a> {
    report: &'a Report,
    dimensions: usize,
    /// `[world]` and `[view]` once they are checked, for the defaults that come from them.
    shared: Vec<Entry>,
}

impl Checker<'_> {
    fn table(&mut self, node: &mut Node, table: &Table, place: usize) {
        if let Some(key) = table.keys.iter().find(|key| key.name == "type") {
            self.key(node, key, table, place);
        }
        // With no valid type, only the keys that no type has are surely wrong.
        let typed = node.get("type").is_none_or(|kind| !kind.is_broken());
        let all_known = self.drop_unknown(node, table, typed);
        let table_type = node.word("type").to_owned();
        let keys: Vec<&Key> = table.keys.iter().filter(|key| key.belongs_to(&table_type)).collect();
        for key in keys.iter().filter(|key| key.name != "type") {
            // A key that seems to be missing may be the one that was mistyped.
            if all_known || node.get(key.name).is_some() || !matches!(key.fallback, Fallback::Required) {
                self.key(node, key, table, place);
            }
        }
        self.choices(node, table, &keys, all_known);
        if let Value::Table(entries) = &mut node.value {
            entries.sort_by_key(|entry| keys.iter().position(|key| key.name == entry.key));
        }
    }

    fn drop_unknown(&self, node: &mut Node, table: &Table, typed: bool) -> bool {
        let table_type = node.word("type").to_owned();
        let Value::Table(entries) = &mut node.value else { return true };
        let before = entries.len();
        entries.retain(|entry| {
            let named = || table.keys.iter().filter(|key| key.name == entry.key);
            if named().any(|key| key.belongs_to(&table_type)) {
                return true;
            }
            if named().next().is_none() {
                self.unknown(entry, table, &table_type);
            } else if typed {
                let types = named().flat_map(|key| key.types).map(|name| format!("`type = \"{name}\"`"));
                let types = types.collect::<Vec<_>>().join(" or ");
                let message = format!("`{}` needs {types}, but this one's type is \"{table_type}\"", entry.key);
                self.report.error(&entry.key_span, message);
            }
            false
        });
        entries.len() == before
    }

    fn unknown(&self, entry: &Entry, table: &Table, table_type: &str) {
        let word = entry.key.as_str();
        let known = || table.keys.iter().filter(|key| table_type.is_empty() || key.belongs_to(table_type));
        let known = || known().map(|key| key.name);
        let synonym = SYNONYMS.iter().find(|(words, key)| words.contains(&word) && known().any(|name| name == *key));
        let tables = std::iter::once(&SCENE).chain(SCENE.keys.iter().filter_map(|key| key.kind.table()));
        let homes: Vec<&str> = tables.filter(|t| t.keys.iter().any(|key| key.name == word)).map(|t| t.title).collect();
        if let Some((_, key)) = synonym {
            self.report.error(&entry.key_span, format!("unknown key `{word}`: did you mean `{key}`?"));
        } else if !homes.is_empty() && impel_formula::nearest(word, known()).is_none() {
            self.report
                .error(&entry.key_span, format!("`{word}` belongs in {}, not in {}", homes.join(" or "), table.title));
        } else {
            self.report.unknown(&entry.key_span, "key", word, known());
        }
    }

    fn key(&mut self, node: &mut Node, key: &Key, table: &Table, place: usize) {
        let has = |names: &[&'static str]| names.iter().copied().find(|name| node.given(name).is_some());
        let idle = !key.needs.is_empty() && has(key.needs).is_none();
        if let Some(entry) = node.entry(key.name) {
            if let Some(other) = has(key.excludes) {
                self.report.error(&entry.key_span, format!("give `{}` or `{other}`, not both", key.name));
            } else if idle {
                let needs = listed(key.needs.iter().copied(), "or");
                self.report.error(&entry.key_span, format!("`{}` means nothing without {needs}", key.name));
            }
        } else if !idle && has(key.unless).is_none() {
            let span = node.span.clone();
            if let (Some(value), Value::Table(entries)) = (self.fallback(node, key, table, place), &mut node.value) {
                entries.push(Entry { key: key.name.into(), node: value.placed(&span), key_span: span, given: false });
            }
        }
        if let Some(value) = node.get_mut(key.name) {
            self.value(value, &key.kind, key.name, place);
        }
        if std::ptr::eq(table, &SCENE) && matches!(key.kind, Kind::Table(_)) {
            self.shared.extend(node.entry(key.name).cloned());
        }
    }

    fn fallback(&self, node: &Node, key: &Key, table: &Table, place: usize) -> Option<Node> {
        let at = |value| Node { value, span: node.span.clone() };
        match key.fallback {
            Fallback::Nothing | Fallback::Means(_) => None,
            Fallback::Required => {
                self.report.error(&node.span, format!("{} needs `{}`: {}", table.title, key.name, key.kind.describe()));
                Some(at(Value::Broken))
            }
            Fallback::Is(toml) => Some(Node::from_value(&toml.parse().ok()?, &node.span, &[])),
            Fallback::Zero => Some(at(Value::List(vec![at(Value::Integer(0)); self.dimensions]))),
            Fallback::Numbered(word) => Some(at(Value::Text(format!("{word}{}", place + 1)))),
            Fallback::From(table, key) => {
                let shared = self.shared.iter().find(|entry| entry.key == table)?.node.get(key)?;
                Some(shared.clone())
            }
        }
    }

    /// The sets of keys of which a table has one, or at least one.
    fn choices(&self, node: &Node, table: &Table, keys: &[&Key], all_known: bool) {
        let exact = table.one_of.iter().map(|set| (*set, true, true));
        for (set, at_least_one, at_most_one) in
            exact.chain([(table.at_most_one_of, false, true), (table.any_of, true, false)])
        {
            let set: Vec<&str> = set.iter().copied().filter(|name| keys.iter().any(|key| key.name == *name)).collect();
            let mut given = node.entries().iter().filter(|entry| set.contains(&entry.key.as_str()));
            match (given.next(), given.next()) {
                (None, _) if at_least_one && all_known && !set.is_empty() => {
                    self.report
                        .error(&node.span, format!("{} needs {}", table.title, listed(set.iter().copied(), "or")));
                }
                (Some(first), Some(second)) if at_most_one => {
                    let message =
                        format!("give `{}` or `{}`, not both: each needs a table of its own", first.key, second.key);
                    self.report.error(&second.key_span, message);
                }
                _ => {}
            }
        }
    }

    fn value(&mut self, node: &mut Node, kind: &Kind, name: &str, place: usize) {
        if !has_shape(&node.value, kind) {
            self.report.error(&node.span, misshapen(node, kind, name));
            node.value = Value::Broken;
            return;
        }
        match (kind, &mut node.value) {
            (Kind::Either(kinds), value) => {
                let is_free = |kind: &&Kind| !matches!(kind, Kind::Word(_));
                if let Some(kind) = kinds.iter().filter(is_free).find(|kind| has_shape(value, kind)) {
                    self.value(node, kind, name, place);
                }
            }
            (Kind::Word(words), Value::Text(word)) if !words.contains(&word.as_str()) => {
                self.report.unknown(&node.span, &format!("`{name}` value"), word, words.iter().copied());
                node.value = Value::Broken;
            }
            (Kind::Vector, Value::List(items)) => {
                items.iter_mut().for_each(|item| self.value(item, &Kind::Number, name, 0))
            }
            (Kind::List(kind), Value::List(items)) => {
                items.iter_mut().enumerate().for_each(|(place, item)| self.value(item, kind, name, place));
            }
            (Kind::Map(kind), Value::Table(entries)) => {
                entries.iter_mut().for_each(|entry| self.value(&mut entry.node, kind, &entry.key, 0));
            }
            (Kind::Table(table), Value::Table(_)) => self.table(node, table, place),
            _ => {}
        }
    }
}

fn has_shape(value: &Value, kind: &Kind) -> bool {
    use Kind::{Color, Condition, Either, Flag, Integer, List, Map, Name, Number, Table, Text, Vector, Whole, Word};
    match (value, kind) {
        (_, Either(kinds)) => kinds.iter().any(|kind| has_shape(value, kind)),
        (Value::Broken, _)
        | (Value::Bool(_), Flag | Condition)
        | (Value::Integer(_), Integer | Number | Whole)
        | (Value::Number(_), Number | Whole)
        | (Value::Text(_), Text | Number | Whole | Vector | Condition | Color | Name | Word(_))
        | (Value::List(_), Vector | List(_))
        | (Value::Table(_), Map(_) | Table(_)) => true,
        _ => false,
    }
}

fn misshapen(node: &Node, kind: &Kind, name: &str) -> String {
    let found = match (&node.value, kind) {
        (Value::Table(_), Kind::List(Kind::Table(_))) if super::is_repeated(name) => {
            return format!("write `[[{name}]]`, with double brackets, since a scene may have several");
        }
        (Value::List(_), Kind::Table(_) | Kind::Map(_)) if SCENE.keys.iter().any(|key| key.name == name) => {
            return format!("write `[{name}]`, with single brackets, since a scene has only one");
        }
        (Value::Text(word), Kind::List(_)) => return format!("`{name}` takes a list: write [\"{word}\"]"),
        (Value::Integer(_) | Value::Number(_), Kind::Vector) => {
            return format!("`{name}` takes a vector, such as [0, {}], not a single number", node.inline());
        }
        (Value::Bool(flag), _) => flag.to_string(),
        (Value::Integer(_) | Value::Number(_), _) => format!("the number {}", node.inline()),
        (Value::Text(_), _) => "text in quotes".to_owned(),
        (Value::List(_), _) => "a list".to_owned(),
        (Value::Table(_) | Value::Broken, _) => "a table".to_owned(),
    };
    format!("`{name}` takes {}, not {found}", kind.describe())
}
