//! A scene as text: the document, its colours, and the changes that the studio makes to it.

mod document;
mod highlight;
mod patch;
mod snippets;

pub use document::Document;
pub use highlight::{Token, tokens};
pub use patch::{Spot, Tweaks, WrittenUnit, tidy, tree, with_recording};
pub use snippets::{Snippet, snapped};
