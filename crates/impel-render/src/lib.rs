//! Pictures, films and charts for Impel. Internal: any release may change it.
#![allow(missing_docs)]

mod chart;
#[cfg(feature = "codecs")]
mod codec;
mod color;
mod font;
mod list;
mod number;
mod raster;

pub use chart::{Chart, HeatMap, Mark, Panel, Series};
#[cfg(feature = "codecs")]
pub use codec::{Film, Gif, Mp4};
pub use color::{Rgba, Theme};
pub use font::FONT;
pub use list::{Align, Disc, DrawList, Finish, Item, Light, Pen, Text};
pub use number::show;
pub use raster::{Canvas, Image};
