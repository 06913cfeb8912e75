//! The one definition of the scene format. The checks, the defaults, the JSON Schema and the reference page all
//! come from it.

mod conform;
mod keys;
mod reference;
mod schema;

pub use conform::conform;
use impel_formula::Dimension;
pub use keys::SCENE;
pub use reference::reference;
pub use schema::schema;

use super::tree::Node;
use crate::model::Bounds;

/// A kind of TOML table.
#[derive(Debug)]
pub struct Table {
    /// What messages call it, such as "`[[body]]`".
    pub title: &'static str,
    pub doc: &'static str,
    pub keys: &'static [Key],
    /// Sets of keys of which the table has exactly one. A set counts only where the table's `type` has those keys.
    pub one_of: &'static [&'static [&'static str]],
    /// Keys of which it has one at most.
    pub at_most_one_of: &'static [&'static str],
    /// Keys of which the table has at least one.
    pub any_of: &'static [&'static str],
}

/// What a key's value looks like.
#[derive(Debug)]
pub enum Kind {
    Text,
    Flag,
    /// A whole number, written out.
    Integer,
    /// A number, a quantity or a formula.
    Number,
    /// The same, which comes to a whole number.
    Whole,
    /// An array of numbers, or one formula.
    Vector,
    /// True, false or a formula.
    Condition,
    Color,
    /// The name of something in the scene.
    Name,
    Word(&'static [&'static str]),
    List(&'static Kind),
    /// A table whose keys the user chooses.
    Map(&'static Kind),
    Table(&'static Table),
    /// The first of these that has the value's shape.
    Either(&'static [Kind]),
}

/// What a key is when it is left out.
#[derive(Clone, Copy, Debug)]
pub enum Fallback {
    Nothing,
    Required,
    /// This TOML.
    Is(&'static str),
    /// The zero vector.
    Zero,
    /// This word, and the table's place among those of its kind.
    Numbered(&'static str),
    /// The value of a key of `[world]` or `[view]`.
    From(&'static str, &'static str),
    /// No value says it; these words do.
    Means(&'static str),
}

/// One key of a table.
#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    pub doc: &'static str,
    /// The kind of unit that a quantity must have here. Without one, any will do.
    pub unit: Option<Dimension>,
    pub bounds: Bounds,
    pub fallback: Fallback,
    /// Whether it may use time and state.
    pub live: bool,
    /// The `type`s of table that have it; empty for all.
    pub types: &'static [&'static str],
    /// It means nothing without one of these.
    pub needs: &'static [&'static str],
    /// It contradicts these.
    pub excludes: &'static [&'static str],
    /// With any of these it has no default.
    pub unless: &'static [&'static str],
}

const fn key(name: &'static str, kind: Kind, doc: &'static str) -> Key {
    let (bounds, fallback) = (Bounds::Any, Fallback::Nothing);
    Key {
        name,
        kind,
        doc,
        unit: None,
        bounds,
        fallback,
        live: false,
        types: &[],
        needs: &[],
        excludes: &[],
        unless: &[],
    }
}

impl Key {
    const fn unit(self, unit: Dimension) -> Self {
        Self { unit: Some(unit), ..self }
    }

    const fn bounds(self, bounds: Bounds) -> Self {
        Self { bounds, ..self }
    }

    const fn or(self, fallback: Fallback) -> Self {
        Self { fallback, ..self }
    }

    const fn live(self) -> Self {
        Self { live: true, ..self }
    }

    const fn types(self, types: &'static [&'static str]) -> Self {
        Self { types, ..self }
    }

    const fn needs(self, needs: &'static [&'static str]) -> Self {
        Self { needs, ..self }
    }

    const fn excludes(self, excludes: &'static [&'static str]) -> Self {
        Self { excludes, ..self }
    }

    const fn unless(self, unless: &'static [&'static str]) -> Self {
        Self { unless, ..self }
    }

    fn belongs_to(&self, table_type: &str) -> bool {
        self.types.is_empty() || self.types.contains(&table_type)
    }
}

impl Table {
    /// The key of this name in a table with this `type`.
    pub fn key(&self, name: &str, table: &Node) -> Option<&'static Key> {
        let mut keys = self.keys.iter().filter(|key| key.name == name);
        keys.find(|key| key.types.is_empty() || key.belongs_to(table.word("type")))
    }
}

impl Kind {
    /// The kind of table that such a value is or holds.
    pub fn table(&self) -> Option<&'static Table> {
        match self {
            Self::Table(table) => Some(table),
            Self::List(kind) | Self::Map(kind) => kind.table(),
            Self::Either(kinds) => kinds.iter().find_map(Self::table),
            _ => None,
        }
    }

    /// For messages and the reference page.
    fn describe(&self) -> String {
        match self {
            Self::Text => "text in quotes".into(),
            Self::Flag => "`true` or `false`".into(),
            Self::Integer | Self::Whole => "a whole number".into(),
            Self::Number => "a number".into(),
            Self::Vector => "a vector".into(),
            Self::Condition => "a condition".into(),
            Self::Color => "a colour".into(),
            Self::Name => "a name in quotes".into(),
            Self::Word(words) => crate::source::listed(words.iter().copied(), "or"),
            Self::List(kind) => format!("a list, each item {}", kind.describe()),
            Self::Map(kind) => format!("a table `{{ name = … }}`, each value {}", kind.describe()),
            Self::Table(table) => format!("a table like {}", table.title),
            Self::Either(kinds) => kinds.iter().map(Self::describe).collect::<Vec<_>>().join(", or "),
        }
    }
}

/// Whether a scene has any number of tables of this name, as it has of `[[body]]`.
pub fn is_repeated(name: &str) -> bool {
    SCENE.keys.iter().any(|key| key.name == name && matches!(key.kind, Kind::List(_)))
}
