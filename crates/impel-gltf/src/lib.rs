//! glTF for Impel: a run as an animation, and swinging bones baked into a rig. Internal: any release may change it.
//!
//! A bake is a pure function. [`Model::read`] takes a file's bytes, a [`Setup`] says what swings and how, and [`bake`]
//! gives the new keys, which [`Motion`] plays and [`Model::write`] stores.

mod bake;
mod error;
mod export;
mod file;
mod rig;
mod setup;
mod vrm;

pub use bake::{Baked, bake};
pub use error::Error;
pub use export::Export;
pub use rig::{Clip, Model, Motion, Node, Shape, Suggestion, Transform};
pub use setup::{Blend, Chain, Collider, Dial, Feel, Form, Limit, Preset, Range, Setup, Spring, Tip};
