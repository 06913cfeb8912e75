//! Looks up names and members, and explains those that are unknown.

use std::f64::consts::PI;

use super::{Function, Item, Lookup, Lowering, Name, Refusal, Value};
use crate::suggest::did_you_mean;
use crate::{ErrorKind, Variable};

const AXES: [&str; 3] = ["x", "y", "z"];

/// Words that people expect to be built in.
const EXPECTED: &[(&str, &str)] = &[
    ("e", "write `exp(1)`, and `exp(x)` for its powers"),
    ("g", "make it a param: `g = 9.81`"),
    ("tau", "write `2*pi`"),
];

/// Each longer word for a built-in name, and that name.
const SYNONYMS: &[(&str, &str)] =
    &[("time", "t"), ("mass", "m"), ("position", "pos"), ("velocity", "vel"), ("v", "vel"), ("distance", "r")];

/// Suggestions cost time, and no one reads this many.
const MOST_SUGGESTIONS: usize = 50;

impl<'a, I: Variable> Lowering<'a, I> {
    pub(super) fn look_up(&mut self, at: usize, name: Name) -> Option<Value> {
        let found = match (self.scope.value(self.graph, name.text), name.text) {
            (Err(Refusal::Unknown), "pi") => Ok(Value::Scalar(self.graph.constant(PI))),
            (Err(Refusal::Unknown), word @ ("true" | "false")) => {
                Ok(Value::Condition(self.graph.constant(f64::from(word == "true"))))
            }
            (Err(Refusal::Unknown), word) => Err(self.unknown_name(at, word)),
            (found, _) => found,
        };
        if name.index.is_some() && found.is_ok() {
            return self.not_a_group(at);
        }
        self.accept(at, found)
    }

    pub(super) fn indexed(&mut self, at: usize, owner: usize, index: usize) -> Option<Name<'a>> {
        let index = self.scalar(index);
        match self.items[owner] {
            Item::Name(Name { text, index: None }) => Some(Name { text, index: Some(index?) }),
            Item::Failed => None,
            _ => self.not_a_group(at),
        }
    }

    pub(super) fn member(&mut self, at: usize, owner: usize, member: &str) -> Option<Value> {
        if let Item::Name(name) = self.items[owner] {
            match self.scope.member(self.graph, name, member) {
                Err(Refusal::Unknown) => {}
                found => return self.accept(at, found),
            }
            let members = self.scope.members(name.text);
            if !members.is_empty() {
                let help = suggest(member, &members).unwrap_or_else(|| format!("it has {}", members.join(", ")));
                return self.fail(ErrorKind::Name, at, format!("`{}` has no `{member}`", name.text), Some(help));
            }
        }
        let value = self.value(owner)?;
        let axes = &AXES[..if value.is_vector() { value.nodes().len() } else { 0 }];
        if let Some(axis) = axes.iter().position(|&axis| axis == member) {
            return Some(Value::Scalar(value.nodes()[axis]));
        }
        let text = self.quote(owner);
        let help = value.is_vector().then(|| format!("it has {}; its length is `len({text})`", axes.join(", ")));
        self.fail(ErrorKind::Type, at, format!("`{text}` is {}, which has no `.{member}`", value.kind()), help)
    }

    /// The scope's answer, with its refusal reported.
    pub(super) fn accept(&mut self, at: usize, found: Lookup) -> Option<Value> {
        match found {
            Ok(value) => Some(value),
            Err(Refusal::Reported) => None,
            Err(Refusal::Unknown) => self.fail(ErrorKind::Name, at, format!("`{}` is unknown", self.quote(at)), None),
            Err(Refusal::Because { message, help }) => self.fail(ErrorKind::Name, at, message, help),
        }
    }

    /// The names to suggest from.
    pub(super) fn known_names(&self) -> Vec<String> {
        let mut names = if self.errors.len() < MOST_SUGGESTIONS { self.scope.names() } else { Vec::new() };
        names.push("pi".to_owned());
        names
    }

    fn not_a_group<T>(&mut self, at: usize) -> Option<T> {
        let help = "a vector's components are `.x`, `.y` and `.z`, and a product needs `*`";
        self.fail(ErrorKind::Type, at, "only the name of a group takes an index".into(), Some(help.into()))
    }

    fn unknown_name(&self, at: usize, word: &str) -> Refusal {
        let members = self.scope.members(word);
        if let Some(member) = members.first() {
            let text = self.quote(at);
            return Refusal::because(
                format!("`{text}` is not a value"),
                format!("say which of its values, as in `{text}.{member}`"),
            );
        }
        if let Some(function) = Function::named(word) {
            return Refusal::because(format!("`{word}` is a function"), format!("write `{}`", function.usage));
        }
        let names = self.known_names();
        let own = || self.scope.members("self").iter().any(|member| member == word);
        let help =
            (names.iter().find(|name| name.eq_ignore_ascii_case(word)).map(|name| format!("did you mean `{name}`?")))
                .or_else(|| own().then(|| format!("write `self.{word}` for the body's own")))
                .or_else(|| as_product(word, &names).map(|product| format!("a product needs `*`: write `{product}`")))
                .or_else(|| EXPECTED.iter().find(|(expected, _)| *expected == word).map(|(_, help)| (*help).to_owned()))
                .or_else(|| suggest(word, &names));
        Refusal::Because { message: format!("unknown name `{word}`"), help }
    }
}

fn suggest(word: &str, names: &[String]) -> Option<String> {
    let names = names.iter().map(String::as_str);
    let synonym = SYNONYMS.iter().find(|&&(long, short)| long == word && names.clone().any(|name| name == short));
    did_you_mean(synonym.map_or(word, |(_, short)| short), names)
}

/// `m*g` for `mg`, if the word is two or three names run together and is not more like a slip in one long name.
fn as_product(word: &str, names: &[String]) -> Option<String> {
    let splits = |word| names.iter().filter_map(move |name| Some((name, str::strip_prefix(word, name.as_str())?)));
    if crate::nearest(word, names.iter().map(String::as_str))
        .is_some_and(|name| name.len() > 3 && name.len() >= word.len())
    {
        return None;
    }
    let pair =
        |word| splits(word).find(|(_, rest)| names.iter().any(|name| name == rest)).map(|(a, b)| format!("{a}*{b}"));
    pair(word).or_else(|| splits(word).find_map(|(first, rest)| Some(format!("{first}*{}", pair(rest)?))))
}
