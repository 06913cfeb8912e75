//! The definition as the reference page, `docs/scene-reference.md`.

use std::fmt::Write;

use impel_formula::Dimension;

use super::{Bounds, Fallback, Key, Kind, SCENE, Table};
use crate::source::listed;

/// The scene reference, in Markdown.
pub fn reference() -> String {
    let mut page = include_str!("introduction.md").to_owned();
    section(&mut page, &SCENE, 0);
    page
}

fn section(page: &mut String, table: &Table, depth: usize) {
    let mut title = table.title.to_owned();
    title[..1].make_ascii_uppercase();
    let _ = write!(page, "\n{} {title}\n\n{}\n\n", "#".repeat(depth.max(1) + 1), table.doc);
    for set in table.one_of {
        let _ = writeln!(page, "{}\n", choice(table, set, "exactly one"));
    }
    for (set, how_many) in [(table.any_of, "at least one"), (table.at_most_one_of, "at most one")] {
        if !set.is_empty() {
            let _ = writeln!(page, "{}\n", choice(table, set, how_many));
        }
    }
    page.push_str("| key | takes | default | meaning |\n|---|---|---|---|\n");
    for key in table.keys.iter().filter(|key| depth > 0 || key.kind.table().is_none()) {
        let _ = writeln!(page, "| `{}` | {} | {} | {} |", key.name, takes(key), default(key), meaning(key));
    }
    for inner in table.keys.iter().filter_map(|key| key.kind.table()) {
        section(page, inner, depth + 1);
    }
}

fn choice(table: &Table, set: &[&str], how_many: &str) -> String {
    let typed = table.keys.iter().any(|key| set.contains(&key.name) && !key.types.is_empty());
    let condition = if typed { ", where the type has them" } else { "" };
    format!("Give {how_many} of {}{condition}.", listed(set.iter().copied(), "and"))
}

fn takes(key: &Key) -> String {
    let mut notes = Vec::new();
    notes.extend(key.unit.filter(|&unit| unit != Dimension::NONE).map(|unit| unit.to_string()));
    notes.extend((key.bounds != Bounds::Any).then(|| key.bounds.describe()));
    notes.extend(key.live.then(|| "live".to_owned()));
    let kind = if matches!(key.kind, Kind::Text) { "text".to_owned() } else { key.kind.describe() };
    let kind = kind.replace(" in quotes", "");
    if notes.is_empty() { kind } else { format!("{kind} ({})", notes.join(", ")) }
}

fn default(key: &Key) -> String {
    match key.fallback {
        Fallback::Nothing => String::new(),
        Fallback::Required => "required".to_owned(),
        Fallback::Is(toml) => format!("`{}`", toml.replace('\'', "\"")),
        Fallback::Zero => "zero".to_owned(),
        Fallback::Numbered(word) => format!("`{word}1`, `{word}2`, …"),
        Fallback::From(table, key) => format!("`{table}.{key}`"),
        Fallback::Means(words) => words.to_owned(),
    }
}

fn meaning(key: &Key) -> String {
    let list = |words: &[&str]| listed(words.iter().copied(), "or");
    let mut meaning = if key.types.is_empty() { String::new() } else { format!("For {}: ", list(key.types)) };
    meaning += key.doc;
    for (lead, words) in [("Needs", key.needs), ("Not with", key.excludes)] {
        if !words.is_empty() {
            let _ = write!(meaning, " {lead} {}.", list(words));
        }
    }
    meaning
}
