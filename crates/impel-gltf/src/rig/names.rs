//! Names as users type them. glTF's may be missing or repeated, so `#` and an index tell such things apart.

use std::collections::HashMap;

use crate::error::{Result, printable, refuse};

/// The most names that a message lists.
const LISTED: usize = 12;

/// For each name, a label that no other has.
pub fn labels<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut uses = HashMap::new();
    names.clone().for_each(|name| *uses.entry(name).or_insert(0) += 1);
    let label = |(index, name): (usize, &str)| match printable(name) {
        shown if shown == name && !name.is_empty() && uses[name] == 1 => shown,
        shown => format!("{shown}#{index}"),
    };
    names.enumerate().map(label).collect()
}

/// Which of some things, each with its name and its label, a word means.
pub fn find<'a>(what: &str, word: &str, things: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> Result<usize> {
    let labels = things.clone().map(|(_, label)| label);
    let numbered = || word.strip_prefix('#')?.parse().ok().filter(|&index| index < labels.clone().count());
    if let Some(index) = labels.clone().position(|label| label == word).or_else(numbered) {
        return Ok(index);
    }
    let is_named = |name: &str| !name.is_empty() && name.trim() == word.trim();
    let namesakes: Vec<_> = things.clone().enumerate().filter(|(_, (name, _))| is_named(name)).collect();
    match namesakes.as_slice() {
        [] => {}
        [(index, _)] => return Ok(*index),
        several => {
            let choices = list(several.iter().map(|(_, (_, label))| *label));
            refuse!("{} {what}s are named `{word}`: which one? Write {choices}", several.len())
        }
    }
    // Rigs prefix and suffix their names: `mixamorig:Head`, `Armature|Walk`, `b_Tail01_012`.
    let part = word.trim().to_lowercase();
    let containing = || labels.clone().find(|label| part.len() >= 3 && label.to_lowercase().contains(&part));
    match impel_formula::nearest(word, labels.clone()).or_else(containing) {
        Some(nearest) => refuse!("there is no {what} `{word}`: did you mean `{nearest}`?"),
        None if labels.clone().next().is_none() => refuse!("there is no {what} `{word}`: the model has none"),
        None if labels.clone().nth(LISTED).is_some() => {
            refuse!("there is no {what} `{word}`: `impel bones` lists them")
        }
        None => refuse!("there is no {what} `{word}`: choose {}", list(labels)),
    }
}

fn list<'a>(labels: impl Iterator<Item = &'a str>) -> String {
    labels.take(LISTED).map(|label| format!("`{label}`")).collect::<Vec<_>>().join(" or ")
}
