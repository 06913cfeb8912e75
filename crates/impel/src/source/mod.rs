//! Text as people save it, and messages that point into it.

mod decode;
mod problem;

pub use decode::decode;
pub use problem::{Place, Problem, SceneError};
pub(crate) use problem::{Problems, listed};

/// What word processors make of straight quotes.
pub(crate) const CURLY_QUOTES: [char; 8] = ['“', '”', '„', '‘', '’', '«', '»', '″'];
