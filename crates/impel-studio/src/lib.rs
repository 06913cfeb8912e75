//! Impel's live studio: one program for the desktop and the browser. Internal: any release may change it.
//!
//! It has no physics of its own. Data flows one way:
//!
//! ```text
//! Document ─launch→ Player ─(Request)→ Response ─→ the SceneView's panels ─→ the next Request, and edits of the Document
//! ```
//!
//! A `Player` holds a scene's `Timeline`. Each frame it is lent to a `Task` with what the user asks for, and comes back
//! with what to show, so that no step of a heavy scene can hold up the controls. All that differs between the desktop and
//! the browser is behind [`Host`].

mod app;
mod fields;
mod gallery;
mod host;
pub mod link;
mod look;
mod play;
#[cfg(not(target_arch = "wasm32"))]
mod rig;
mod scene_view;
mod screen;
mod task;
mod text;

pub use app::{Opening, Studio};
pub use host::{Arrival, Disk, Host, Output, Pace, Sink, Visit};
#[cfg(not(target_arch = "wasm32"))]
pub use rig::Rig;
