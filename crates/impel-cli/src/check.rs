//! `impel check`: a scene's errors, without a run.

use impel::internal::Compiled;

use crate::failure::Result;
use crate::load::SceneArgs;
use crate::{console, words};

const EXAMPLES: &str = "\
Examples:
  impel check ball.toml
  impel check projectile --resolved";

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print the scene with every default filled in
    #[arg(long)]
    resolved: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn main(args: &Args) -> Result<()> {
    let scene = args.scene.load()?.scene;
    if args.resolved {
        return console::print(scene.resolved());
    }
    let bodies = words::count(scene.start_view().len() as u64, "body", "bodies");
    let (name, duration) = (args.scene.scene.display(), words::number(scene.duration()));
    console::print(format_args!("{name} is ready to run: {bodies} in {}D, until t = {duration}.", scene.dimensions()))
}
