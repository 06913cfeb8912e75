//! Reads JSON values, and says where one is not what the format asks for.

use glam::DVec3;
use serde_json::Value;

use crate::error::{Error, Result};

/// A value, which is null if absent, and its path in the file.
#[derive(Clone, Debug)]
pub struct At<'a> {
    pub value: &'a Value,
    path: String,
}

/// A parsed part of the file.
#[derive(Debug)]
pub struct Part {
    pub value: Value,
    pub path: String,
}

impl Part {
    pub fn at(&self) -> At<'_> {
        At { value: &self.value, path: self.path.clone() }
    }

    pub fn get(&self, key: &str) -> At<'_> {
        At { value: &self.value[key], path: format!("{}.{key}", self.path) }
    }
}

impl<'a> At<'a> {
    pub fn get(&self, key: &str) -> Self {
        Self { value: &self.value[key], path: format!("{}.{key}", self.path) }
    }

    pub fn given(self) -> Option<Self> {
        (!self.value.is_null()).then_some(self)
    }

    pub fn fault(&self, what: impl std::fmt::Display) -> Error {
        Error(format!("the model is damaged: {} {what}; export it again", self.path))
    }

    fn wants(&self, what: &str) -> Error {
        if self.value.is_null() { self.fault("is missing") } else { self.fault(format_args!("is not {what}")) }
    }

    /// The items of a list; none if it is absent.
    pub fn items(&self) -> Result<Vec<Self>> {
        let item = |(k, value)| Self { value, path: format!("{}[{k}]", self.path) };
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => Ok(items.iter().enumerate().map(item).collect()),
            _ => Err(self.wants("a list")),
        }
    }

    /// A size or an offset. The format lets whole numbers be written as `2.0`.
    pub fn whole(&self) -> Result<usize> {
        let number = self.value.as_f64().filter(|x| x.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(x));
        number.map(|number| number as usize).ok_or_else(|| self.wants("a whole number from 0 to 2³² − 1"))
    }

    pub fn whole_or(&self, default: usize) -> Result<usize> {
        if self.value.is_null() { Ok(default) } else { self.whole() }
    }

    /// An index into a list of `count`.
    pub fn index(&self, count: usize) -> Result<usize> {
        let index = self.whole()?;
        if index < count {
            Ok(index)
        } else {
            Err(self.fault(format_args!("is {index}, out of range for a list of {count}")))
        }
    }

    pub fn index_if_given(&self, count: usize) -> Result<Option<usize>> {
        if self.value.is_null() { Ok(None) } else { self.index(count).map(Some) }
    }

    pub fn indices(&self, count: usize) -> Result<Vec<usize>> {
        self.items()?.iter().map(|item| item.index(count)).collect()
    }

    pub fn number_or(&self, default: f64) -> Result<f64> {
        let number = if self.value.is_null() { Some(default) } else { self.value.as_f64() };
        number.filter(|&number| (number as f32).is_finite()).ok_or_else(|| self.wants("a 32-bit number"))
    }

    pub fn number(&self) -> Result<f64> {
        self.number_or(f64::NAN)
    }

    pub fn numbers_or<const N: usize>(&self, default: [f64; N]) -> Result<[f64; N]> {
        if self.value.is_null() {
            return Ok(default);
        }
        let number = |item: &Value| item.as_f64().filter(|&number| (number as f32).is_finite());
        let numbers = self.value.as_array().and_then(|items| items.iter().map(number).collect::<Option<Vec<_>>>());
        numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| self.wants(&format!("a list of {N} numbers")))
    }

    pub fn vector_or(&self, default: DVec3) -> Result<DVec3> {
        self.numbers_or(default.to_array()).map(DVec3::from_array)
    }

    /// Empty if it is no text.
    pub fn text(&self) -> &'a str {
        self.value.as_str().unwrap_or("")
    }
}
