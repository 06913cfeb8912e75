//! A glTF file as JSON and buffers. The JSON is kept as it was written, and a part is parsed only when it is needed, so
//! whatever is not edited is written back to the letter.

mod accessor;
mod json;
mod meshopt;
mod read;
mod uri;
mod write;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub use accessor::Accessor;
pub use json::{At, Part};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
pub use uri::Folder;

use crate::error::{Result, refuse};

/// The accessors' component types.
pub const UNSIGNED_SHORT: usize = 5123;
pub const UNSIGNED_INT: usize = 5125;
pub const FLOAT: usize = 5126;

/// The extensions that pack a buffer view.
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The top-level arrays, by item.
    lists: BTreeMap<String, Vec<Box<RawValue>>>,
    /// Everything else at the top level.
    members: BTreeMap<String, Box<RawValue>>,
    /// None for a placeholder that meshopt's views unpack into.
    buffers: Vec<Option<Vec<u8>>>,
    /// By buffer view.
    unpacked: Vec<OnceLock<Result<Vec<u8>>>>,
}

fn raw(value: &Value) -> Box<RawValue> {
    to_raw_value(value).expect("a JSON value can be written")
}

fn parse(text: Option<&RawValue>, path: String) -> Result<Part> {
    match text.map_or(Ok(Value::Null), |text| serde_json::from_str(text.get())) {
        Ok(value) => Ok(Part { value, path }),
        Err(error) => refuse!("the model is damaged: {path} cannot be read ({error}); export it again"),
    }
}

impl Document {
    /// The length of a top-level array.
    pub fn count(&self, list: &str) -> usize {
        self.lists.get(list).map_or(0, Vec::len)
    }

    /// One object of a top-level array.
    pub fn item(&self, list: &str, index: usize) -> Result<Part> {
        let text = self.lists.get(list).and_then(|items| items.get(index));
        let part = parse(text.map(AsRef::as_ref), format!("{list}[{index}]"))?;
        if part.value.is_object() { Ok(part) } else { Err(part.at().fault("is not an object")) }
    }

    /// The object of a top-level array that an index refers to.
    pub fn follow(&self, list: &str, index: &At) -> Result<Part> {
        self.item(list, index.index(self.count(list))?)
    }

    pub fn items(&self, list: &str) -> impl Iterator<Item = Result<Part>> {
        (0..self.count(list)).map(move |index| self.item(list, index))
    }

    /// The objects of a top-level array that may have extensions, with their indices. The rest are not parsed.
    pub fn extended(&self, list: &str) -> impl Iterator<Item = Result<(usize, Part)>> {
        let items = self.lists.get(list).into_iter().flatten().enumerate();
        let extended = items.filter(|(_, text)| text.get().contains("extensions"));
        extended.map(move |(index, _)| Ok((index, self.item(list, index)?)))
    }

    /// The names in `extensionsUsed` or `extensionsRequired`.
    pub fn names(&self, list: &str) -> impl Iterator<Item = String> {
        self.lists.get(list).into_iter().flatten().filter_map(|text| serde_json::from_str(text.get()).ok())
    }

    /// A top-level value that is no array.
    pub fn member(&self, key: &str) -> Result<Part> {
        parse(self.members.get(key).map(AsRef::as_ref), key.into())
    }

    pub fn set_member(&mut self, key: &str, value: &Value) {
        self.members.insert(key.into(), raw(value));
    }

    pub fn replace(&mut self, list: &str, index: usize, value: &Value) {
        self.lists.entry(list.into()).or_default()[index] = raw(value);
    }

    /// Adds to a top-level array, and returns the index.
    pub fn push(&mut self, list: &str, value: &Value) -> usize {
        let items = self.lists.entry(list.into()).or_default();
        items.push(raw(value));
        items.len() - 1
    }

    /// Stores bytes in a buffer of their own, and returns their view.
    pub fn push_view(&mut self, bytes: Vec<u8>, target: Option<usize>) -> usize {
        let buffer = self.push("buffers", &json!({ "byteLength": bytes.len() }));
        let mut view = json!({ "buffer": buffer, "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.buffers.push(Some(bytes));
        self.unpacked.push(OnceLock::new());
        self.push("bufferViews", &view)
    }

    /// Stores floats, `width` to an element, and returns their accessor. Only scalars and points get bounds.
    pub fn push_floats(&mut self, floats: &[f32], width: usize, target: Option<usize>) -> usize {
        let view = self.push_view(floats.iter().flat_map(|float| float.to_le_bytes()).collect(), target);
        let mut accessor = describe(view, FLOAT, floats.len() / width, width);
        if width == 1 || (width == 3 && target.is_some()) {
            let bound = |pick: fn(f32, f32) -> f32| -> Vec<_> {
                (0..width).map(|axis| floats.iter().skip(axis).step_by(width).copied().reduce(pick)).collect()
            };
            (accessor["min"], accessor["max"]) = (json!(bound(f32::min)), json!(bound(f32::max)));
        }
        self.push("accessors", &accessor)
    }

    /// Stores whole numbers as a component type, and returns their accessor.
    pub fn push_wholes(&mut self, wholes: &[u32], component: usize, width: usize, target: usize) -> usize {
        let size = if component == UNSIGNED_SHORT { 2 } else { 4 };
        let bytes = wholes.iter().flat_map(|whole| whole.to_le_bytes().into_iter().take(size));
        let view = self.push_view(bytes.collect(), Some(target));
        self.push("accessors", &describe(view, component, wholes.len() / width, width))
    }
}

const TYPES: [(&str, usize); 5] = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];

fn describe(view: usize, component: usize, count: usize, width: usize) -> Value {
    json!({ "bufferView": view, "componentType": component, "count": count, "type": type_name(width) })
}

fn type_name(width: usize) -> &'static str {
    TYPES.iter().find(|kind| kind.1 == width).map_or("", |kind| kind.0)
}
