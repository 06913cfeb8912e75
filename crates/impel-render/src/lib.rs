//! Pictures, films and charts for Impel. Internal: any release may change it.
#![allow(missing_docs)]

mod camera;
pub mod cells;
mod chart;
#[cfg(feature = "codecs")]
mod codec;
mod color;
mod draw;
mod font;
mod list;
mod number;
mod raster;
mod shoot;
mod solids;
mod stage;
mod trails;

pub use camera::{Camera, Viewpoint};
pub use chart::{Chart, HeatMap, Mark, Panel, Series};
#[cfg(feature = "codecs")]
pub use codec::{Film, Gif, Mp4, Reel};
pub use color::{Rgba, Theme};
pub use draw::{Layers, Mesh, draw_meshes};
pub use font::FONT;
pub use list::{Align, Disc, DrawList, Finish, Item, Light, Pen, Spark, Text};
pub use number::{round_step, show};
pub use raster::{Canvas, Image};
pub use shoot::Shoot;
pub use solids::{Gauge, Ground, Lamp, Piece, Shadow, Solids};
pub use stage::{Foresight, Keep, Stage};
pub use trails::Trails;
