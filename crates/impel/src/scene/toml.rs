//! The scenes' TOML reader, for other files that people type.

use super::report::Texts;
pub use super::report::{Report, unknown};
use super::syntax;
pub use super::tree::{Entry, Node, Value};
use crate::limits;
use crate::source::{Problem, SceneError, decode};

/// Parses a file and hands its tree to `read`, which reports what else is wrong with it.
pub fn read<T>(name: &str, bytes: &[u8], read: impl FnOnce(&Node, &Report) -> T) -> Result<T, SceneError> {
    if bytes.len() > limits::SCENE_BYTES {
        return Err(
            Problem::of(name, format!("this file is over the limit of {} MiB", limits::SCENE_BYTES >> 20)).into()
        );
    }
    let report = Report::new(Texts::new(name, &decode(bytes).map_err(|why| Problem::of(name, why))?));
    let result = syntax::parse(&report).map(|tree| read(&tree, &report));
    report.finish(result).map(|(result, _)| result)
}
