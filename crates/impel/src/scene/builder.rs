//! Scenes made in code. A builder writes a scene file, which then goes through the same checks as any other.

use super::tree::{Node, Value as Written};
use super::{Loader, NoFiles, Overrides, Scene};
use crate::source::SceneError;

/// What a key is set to: a number, a flag, a text (a name, a quantity or a formula), an array of these, or a [`Part`].
#[derive(Clone, Debug)]
pub struct KeyValue(Written);

macro_rules! values {
    ($($from:ty => $make:expr,)*) => {$(
        impl From<$from> for KeyValue {
            fn from(value: $from) -> Self {
                Self($make(value))
            }
        }
    )*};
}

values! {
    bool => Written::Bool,
    f64 => Written::Number,
    f32 => |number| Written::Number(f64::from(number)),
    i32 => |number| Written::Integer(i64::from(number)),
    i64 => Written::Integer,
    u32 => |number| Written::Integer(i64::from(number)),
    u64 => |number| Written::Integer(u64::cast_signed(number)),
    usize => |number| Written::Integer(number as i64),
    &str => |text| Written::Text(str::to_owned(text)),
    String => Written::Text,
    Part => |Part(node)| node.value,
}

impl<T: Into<KeyValue>> From<Vec<T>> for KeyValue {
    fn from(items: Vec<T>) -> Self {
        Self(Written::List(items.into_iter().map(node).collect()))
    }
}

impl<T: Into<KeyValue>, const N: usize> From<[T; N]> for KeyValue {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

fn node(value: impl Into<KeyValue>) -> Node {
    Node { value: value.into().0, span: 0..0 }
}

/// One table of a scene, such as a body or a force. Its keys are those of the scene reference.
#[derive(Clone, Debug)]
#[must_use]
pub struct Part(Node);

impl Default for Part {
    fn default() -> Self {
        Self(Node { value: Written::Table(Vec::new()), span: 0..0 })
    }
}

impl Part {
    /// A table with no keys.
    pub fn new() -> Self {
        Self::default()
    }

    /// A table with a `name`.
    pub fn named(name: &str) -> Self {
        Self::new().set("name", name)
    }

    /// Sets a key, in place of any value that it had.
    pub fn set(mut self, key: &str, value: impl Into<KeyValue>) -> Self {
        self.0.put(key, node(value));
        self
    }
}

/// Makes a [`Scene`] in code.
///
/// ```
/// use impel::{Part, SceneBuilder};
///
/// let scene = SceneBuilder::new()
///     .param("wind", 0.5)
///     .world("gravity", [0.0, -9.81])
///     .body(Part::named("ball").set("position", [0, 2]).set("radius", "10 cm"))
///     .surface(Part::new().set("type", "plane").set("normal", [0, 1]))
///     .force(Part::named("breeze").set("force", "[wind, 0]"))
///     .build()?;
/// assert!(scene.text().contains("[[body]]"));
/// # Ok::<(), impel::SceneError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SceneBuilder(Part);

impl SceneBuilder {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the `title`.
    pub fn title(self, title: &str) -> Self {
        Self(self.0.set("title", title))
    }

    /// Sets the `about`.
    pub fn about(self, about: &str) -> Self {
        Self(self.0.set("about", about))
    }

    /// Adds a param: a value, or a [`Part`] with `value`, `min` and the like.
    pub fn param(self, name: &str, value: impl Into<KeyValue>) -> Self {
        self.within("params", name, node(value))
    }

    /// Sets a key of `[world]`.
    pub fn world(self, key: &str, value: impl Into<KeyValue>) -> Self {
        self.within("world", key, node(value))
    }

    /// Sets a key of `[view]`.
    pub fn view(self, key: &str, value: impl Into<KeyValue>) -> Self {
        self.within("view", key, node(value))
    }

    /// Adds a `[[body]]`.
    pub fn body(self, body: Part) -> Self {
        self.append("body", body)
    }

    /// Adds a `[[force]]`.
    pub fn force(self, force: Part) -> Self {
        self.append("force", force)
    }

    /// Adds a `[[surface]]`.
    pub fn surface(self, surface: Part) -> Self {
        self.append("surface", surface)
    }

    /// Adds a `[[link]]`.
    pub fn link(self, link: Part) -> Self {
        self.append("link", link)
    }

    /// Adds a `[[rope]]`.
    pub fn rope(self, rope: Part) -> Self {
        self.append("rope", rope)
    }

    /// Adds a `[[cloth]]`.
    pub fn cloth(self, cloth: Part) -> Self {
        self.append("cloth", cloth)
    }

    /// Adds a `[[rule]]`.
    pub fn rule(self, rule: Part) -> Self {
        self.append("rule", rule)
    }

    /// Checks and compiles the scene. Its mistakes are placed in the text that the builder has written.
    pub fn build(&self) -> Result<Scene, SceneError> {
        self.build_with(&NoFiles)
    }

    /// The same, for a scene that names files.
    pub fn build_with(&self, loader: &dyn Loader) -> Result<Scene, SceneError> {
        Scene::load("scene", self.0.0.document().as_bytes(), loader, &Overrides::new())
    }

    fn within(mut self, table: &str, key: &str, value: Node) -> Self {
        self.0.0.table_mut(table).into_iter().zip([value]).for_each(|(table, value)| table.put(key, value));
        self
    }

    fn append(mut self, kind: &str, Part(table): Part) -> Self {
        match self.0.0.get_mut(kind) {
            Some(Node { value: Written::List(tables), .. }) => tables.push(table),
            _ => self.0.0.put(kind, node([Part(table)])),
        }
        self
    }
}
