//! `impel plot`: graphs of formulas and of the energy ledger.

mod curves;
mod pace;

use std::path::PathBuf;

use impel::internal::{Compiled, Control};
use impel::{Scene, Simulation};
use impel_render::{Chart, Mark};

use self::curves::Curves;
use self::pace::Pace;
use crate::console::Progress;
use crate::failure::{Failure, Result};
use crate::load::{Loaded, SceneArgs};
use crate::output::ChartFile;
use crate::run::warn_of_open_ledger;
use crate::schedule::{Sampling, Schedule};

const EXAMPLES: &str = "\
Examples:
  impel plot oscillator energy -o energy.png
  impel plot ball.toml ball.y ball.vy -o ball.svg
  impel plot ball.toml ball.vx --against ball.x -o phase.svg

Unless --fps, --every or --at is given, samples come as closely as the curves need.";

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// What to plot: a formula such as ball.y, or `energy` for the ledger. Put one that starts with a minus in brackets
    #[arg(value_name = "FORMULA", required = true, help_heading = None)]
    formulas: Vec<String>,
    /// The graph, as .svg or .png
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: PathBuf,
    /// What goes along the bottom
    #[arg(long, value_name = "FORMULA", default_value = "t", allow_hyphen_values = true, help_heading = "Output")]
    against: String,
    /// Give each formula axes of its own
    #[arg(long, help_heading = "Output")]
    stacked: bool,
    #[command(flatten)]
    sampling: Sampling,
}

pub fn main(args: &Args) -> Result<()> {
    let Loaded { scene, inputs } = args.scene.load()?;
    let schedule = args.sampling.schedule(&scene)?;
    let fresh = || Curves::new(&scene, &args.against, &args.formulas);
    let bodies = scene.start_view().len();
    let (mut curves, pace) = (fresh()?, Pace::new(&args.sampling, &schedule, bodies)?);
    let file = ChartFile::create(&args.output, &inputs)?;
    let picks_its_times = pace.most_events() > 0;
    let mut simulation = trace(&scene, &mut curves, pace, schedule.end)?;
    warn_of_open_ledger(simulation.energy().as_ref());
    let stop = simulation.has_stopped().then(|| simulation.time());
    // A run that stops long before its end has had too few samples.
    if let Some(stop) = stop.filter(|&stop| picks_its_times && stop < 0.5 * schedule.end) {
        let shorter = Schedule { end: stop, ..schedule.clone() };
        curves = fresh()?;
        trace(&scene, &mut curves, Pace::new(&args.sampling, &shorter, bodies)?, stop)?;
    }

    let mut panels = curves.into_panels(args.stacked);
    for series in panels.iter_mut().flat_map(|panel| &mut panel.series).filter(|_| !schedule.listed.is_empty()) {
        series.mark = Mark::LineAndPoints;
    }
    file.save(&Chart { title: scene.title().into(), x_label: args.against.clone(), panels })
}

/// Runs the scene into the curves.
fn trace(scene: &Scene, curves: &mut Curves, mut pace: Pace, end: f64) -> Result<Simulation> {
    let mut simulation = Simulation::new(scene).map_err(Failure::failed)?;
    let progress = Progress::new("Plotting");
    while let Some(t) = pace.next() {
        // Both sides of each bounce keep its corner sharp.
        let outcome = match pace.most_events() {
            most if curves.events < most => simulation.advance_watching(t, &mut |frame| curves.add_event(frame, most)),
            _ => simulation.advance_to(t),
        };
        outcome.map_err(Failure::failed)?;
        pace.adapt(curves.add(&mut simulation));
        progress.set(t / end);
        if simulation.has_stopped() {
            break;
        }
    }
    Ok(simulation)
}
