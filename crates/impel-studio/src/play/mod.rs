//! Everything that runs a scene. None of it knows the window, and all of it can leave the window's thread.

mod effect;
mod export;
mod launch;
mod painter;
mod player;
mod reply;
mod trace;

pub use export::{Export, Format};
pub use launch::{Checked, Framing, Launched, Refusal, Source};
pub use painter::{Look, Painter};
pub use player::{Halt, Player};
pub use reply::{Order, Request, Response};
pub use trace::{Graph, mistake_in_plot};

/// Frames in a second of playback: what a step forward moves by, and a CSV's samples.
pub const FRAMES: f64 = 60.0;
