//! Nodes of the tree, paired with what the definition says of them.

use impel_formula::Dimension;

use crate::model::Bounds;
use crate::scene::definition::{SCENE, Table};
use crate::scene::tree::{Entry, Node, Span, Value};

/// Stands for a key that is left out, so that whatever reads it gives up as it does on a mistake.
static ABSENT: Node = Node { value: Value::Broken, span: 0..0 };

/// A key's value, or a part of one.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub node: &'a Node,
    pub name: &'a str,
    pub unit: Option<Dimension>,
    pub bounds: Bounds,
    pub live: bool,
    /// The kind of table that it is or holds.
    pub table: Option<&'static Table>,
}

impl<'a> Field<'a> {
    pub fn root(node: &'a Node) -> Self {
        Self { table: Some(&SCENE), ..Self::loose(node, "") }
    }

    /// A value that belongs to no table.
    pub fn loose(node: &'a Node, name: &'a str) -> Self {
        Self { node, name, unit: None, bounds: Bounds::Any, live: false, table: None }
    }

    /// One of this table's keys, whether it is there or not.
    pub fn key(self, name: &'a str) -> Self {
        let node = self.node.get(name).unwrap_or(&ABSENT);
        match self.table.and_then(|table| table.key(name, self.node)) {
            Some(key) => {
                Self { node, name, unit: key.unit, bounds: key.bounds, live: key.live, table: key.kind.table() }
            }
            None => Self::loose(node, name),
        }
    }

    pub fn has(self, name: &str) -> bool {
        self.node.get(name).is_some()
    }

    /// Whether the user wrote this key.
    pub fn gives(self, name: &str) -> bool {
        self.node.given(name).is_some()
    }

    pub fn word(self, name: &str) -> &'a str {
        self.node.word(name)
    }

    pub fn span(self) -> &'a Span {
        &self.node.span
    }

    /// A list's items.
    pub fn items(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.node.items().iter().map(move |node| Self { node, ..self })
    }

    /// Of the root: the tables that make groups of bodies, in the order of the model's groups.
    pub fn groups(self) -> impl Iterator<Item = Self> + Clone {
        ["body", "rope", "cloth"].into_iter().flat_map(move |kind| self.key(kind).items())
    }

    /// A list's items, or any other value by itself.
    pub fn one_or_more(self) -> impl Iterator<Item = Self> {
        self.node.one_or_more().iter().map(move |node| Self { node, ..self })
    }

    /// The values of a table whose keys the user chooses, each named after its key and with that key's place.
    pub fn entries(self) -> impl Iterator<Item = (Self, &'a Span)> {
        let field = move |entry: &'a Entry| (Self { node: &entry.node, name: &entry.key, ..self }, &entry.key_span);
        self.node.entries().iter().map(field)
    }

    pub fn measured_in(self, unit: Option<Dimension>) -> Self {
        Self { unit, ..self }
    }
}
