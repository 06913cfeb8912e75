//! `impel studio`: the live window.

#[cfg(feature = "studio")]
mod desktop;
#[cfg(feature = "studio")]
mod window;

use std::path::PathBuf;

#[cfg(feature = "studio")]
pub use window::main;

const EXAMPLES: &str = "\
Examples:
  impel studio
  impel studio wind
  impel studio ball.toml
  impel studio Fox.glb --setup fox.toml";

#[derive(clap::Args, Debug, Default)]
#[command(after_help = EXAMPLES)]
#[cfg_attr(not(feature = "studio"), allow(dead_code))]
pub struct Args {
    /// A scene file, an example's name, a share link, or a .glb, .gltf or .vrm model [default: the gallery]
    scene: Option<PathBuf>,
    /// Start a model from this bake set-up
    #[arg(long, value_name = "FILE.toml", requires = "scene")]
    setup: Option<PathBuf>,
    /// Give a VRM avatar a clip
    #[arg(long, value_name = "FILE.vrma", requires = "scene")]
    motion: Option<PathBuf>,
}

#[cfg(not(feature = "studio"))]
pub fn main(_: &Args) -> crate::failure::Result<()> {
    Err(crate::failure::Failure::bad_input(
        "this impel was built without its `studio` feature; `impel run` needs no window",
    ))
}
