//! A scene's TOML as a plain tree, each node with its place in the text.

use std::fmt::Write;
use std::ops::Range;

use toml_edit::{Item, TableLike};

/// Bytes of the scene's text, or of a setting's; see `Texts`.
pub type Span = Range<usize>;

/// A value, and where it was written.
#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Value {
    Bool(bool),
    Integer(i64),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Table(Vec<Entry>),
    /// A mistake that is already reported. Whatever needs the value gives up without a word.
    Broken,
}

/// A key of a table, with its value.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
    /// False for a default that was filled in.
    pub given: bool,
}

impl Node {
    /// `broken` holds the starts of values that stand in for ones that did not parse.
    pub fn from_toml(item: &Item, around: &Span, broken: &[usize]) -> Self {
        let table = |table: &toml_edit::Table| Self::table(table, table.span().unwrap_or(around.clone()), broken);
        match item {
            Item::Value(value) => Self::from_value(value, around, broken),
            Item::Table(entries) => table(entries),
            Item::ArrayOfTables(tables) => {
                Self { value: Value::List(tables.iter().map(table).collect()), span: around.clone() }
            }
            Item::None => Self { value: Value::Broken, span: around.clone() },
        }
    }

    pub fn from_value(value: &toml_edit::Value, around: &Span, broken: &[usize]) -> Self {
        use toml_edit::Value as Toml;
        let span = value.span().unwrap_or(around.clone());
        let value = match value {
            _ if broken.contains(&span.start) => Value::Broken,
            Toml::String(text) => Value::Text(text.value().clone()),
            Toml::Integer(number) => Value::Integer(*number.value()),
            Toml::Float(number) => Value::Number(*number.value()),
            Toml::Boolean(flag) => Value::Bool(*flag.value()),
            Toml::Datetime(date) => Value::Text(date.value().to_string()),
            Toml::Array(items) => Value::List(items.iter().map(|item| Self::from_value(item, &span, broken)).collect()),
            Toml::InlineTable(table) => return Self::table(table, span, broken),
        };
        Self { value, span }
    }

    fn table(table: &dyn TableLike, span: Span, broken: &[usize]) -> Self {
        let entry = |(key, item): (&str, &Item)| {
            let key_span = table.key(key).and_then(toml_edit::Key::span).unwrap_or(span.clone());
            Entry { key: key.to_owned(), node: Self::from_toml(item, &key_span, broken), key_span, given: true }
        };
        Self { value: Value::Table(table.iter().map(entry).collect()), span }
    }

    /// The same value, with every part of it placed at `span`.
    pub fn placed(mut self, span: &Span) -> Self {
        if let Value::List(items) = &mut self.value {
            *items = items.drain(..).map(|item| item.placed(span)).collect();
        }
        Self { value: self.value, span: span.clone() }
    }

    /// A table's entries; none for any other value.
    pub fn entries(&self) -> &[Entry] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    /// A list's items; none for any other value.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// A list's items, or any other value by itself.
    pub fn one_or_more(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    /// A key's value if the user wrote it.
    pub fn given(&self, key: &str) -> Option<&Node> {
        self.entry(key).filter(|entry| entry.given).map(|entry| &entry.node)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let Value::Table(entries) = &mut self.value else { return None };
        entries.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.node)
    }

    /// Sets a table's key, in place of any value that it had.
    pub fn put(&mut self, key: &str, node: Node) {
        self.remove(key);
        if let Value::Table(entries) = &mut self.value {
            entries.push(Entry { key: key.to_owned(), key_span: node.span.clone(), node, given: true });
        }
    }

    /// The table under a key, which is made if it is not there.
    pub fn table_mut(&mut self, key: &str) -> Option<&mut Node> {
        if self.get(key).is_none() {
            self.put(key, Node { value: Value::Table(Vec::new()), span: 0..0 });
        }
        self.get_mut(key)
    }

    pub fn remove(&mut self, key: &str) {
        if let Value::Table(entries) = &mut self.value {
            entries.retain(|entry| entry.key != key);
        }
    }

    /// The tables of an array such as `[[body]]`.
    pub fn each(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    /// The entries of a table such as `let`.
    pub fn named(&self, key: &str) -> &[Entry] {
        self.get(key).map_or(&[], Node::entries)
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// A key's text; empty if it has none.
    pub fn word(&self, key: &str) -> &str {
        self.get(key).and_then(Node::text).unwrap_or("")
    }

    pub fn flag(&self, key: &str) -> bool {
        self.get(key).is_some_and(|node| matches!(node.value, Value::Bool(true)))
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.value, Value::Broken)
    }

    /// The tree as a TOML file. Numbers read back to the same bits.
    pub fn document(&self) -> String {
        let is_table = |node: &Node| matches!(node.value, Value::Table(_));
        let is_section = |node: &Node| node.one_or_more().first().is_some_and(is_table);
        let line = |entry: &Entry| format!("{}\n", entry.inline());
        let mut text: String = self.entries().iter().filter(|entry| !is_section(&entry.node)).map(line).collect();
        for entry in self.entries().iter().filter(|entry| is_section(&entry.node)) {
            let (open, close) = if is_table(&entry.node) { ("[", "]") } else { ("[[", "]]") };
            for table in entry.node.one_or_more() {
                let _ = write!(text, "\n{open}{}{close}\n", toml_edit::Key::new(&entry.key));
                text.extend(table.entries().iter().map(line));
            }
        }
        text.trim_start().to_owned()
    }

    pub fn inline(&self) -> String {
        match &self.value {
            Value::Bool(flag) => flag.to_string(),
            Value::Integer(number) => number.to_string(),
            Value::Number(number) => format!("{number:?}").to_lowercase(),
            Value::Text(text) => toml_edit::Value::from(text).to_string(),
            Value::List(items) => format!("[{}]", items.iter().map(Node::inline).collect::<Vec<_>>().join(", ")),
            Value::Table(entries) => {
                format!("{{ {} }}", entries.iter().map(Entry::inline).collect::<Vec<_>>().join(", "))
            }
            Value::Broken => "nan".to_owned(),
        }
    }
}

impl Entry {
    fn inline(&self) -> String {
        format!("{} = {}", toml_edit::Key::new(&self.key), self.node.inline())
    }
}
