//! A scene as text: the document, its colours, and the changes that the studio makes to it.

mod document;
mod highlight;
mod inputs;
mod patch;
mod snippets;
mod values;
mod version;

pub use document::{Cause, Document};
pub use highlight::{Token, tokens};
#[cfg(not(target_arch = "wasm32"))]
pub use patch::table_under;
pub use patch::{Patch, tree};
pub use snippets::{Snippet, snapped};
pub use values::{WrittenUnit, body_table, copy_param, move_start, param_value, set_param, tidy, words};
pub use version::{Recording, Version};
