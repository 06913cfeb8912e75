//! `impel run`: simulate, write the outputs, and print a summary.

mod summary;
mod verify;

use std::io::{self, IsTerminal};

use impel::Simulation;
use impel::internal::{Control, Options};

pub use self::summary::warn_of_open_ledger;
use self::verify::Twin;
use crate::console::{self, Progress};
use crate::failure::{Failure, Result};
use crate::load::{Loaded, SceneArgs};
use crate::output::{self, Job, OutputFile, Outputs, Sink};
use crate::playback;
use crate::schedule::Sampling;

const EXAMPLES: &str = "\
Examples:
  impel run projectile
  impel run ball.toml --for \"2 min\" --set wind=2 -o ball.csv
  impel run binary --at 10,20 --columns x,y,speed -o -
  impel run three-body --verify";

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Print no summary, and spend no work on one
    #[arg(short, long, conflicts_with_all = ["json", "verify"])]
    quiet: bool,
    /// Run again, finer, and say until when the two runs agree
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    output: output::Options,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn main(args: &Args) -> Result<()> {
    let Loaded { scene, inputs } = args.scene.load()?;
    let schedule = args.sampling.schedule(&scene)?;
    // With the rows on standard output, a summary goes to standard error, and only on request.
    let rows_on_stdout = args.output.outputs.iter().any(|path| output::is_stdout(path));
    let wants_summary = args.json || args.verify || !rows_on_stdout;

    let options = Options { ledger: !args.quiet, finer: false };
    let mut simulation = Simulation::with_options(&scene, options).map_err(Failure::failed)?;
    let job = Job {
        scene: &scene,
        simulation: &simulation,
        schedule: &schedule,
        options: &args.output,
        stage: Default::default(),
    };
    let Outputs { mut sinks, files } = Outputs::open(&job, &inputs)?;
    if args.output.size.is_some() && job.stage.get().is_none() {
        console::warning("--size has no effect without a picture or a film; add `-o FILE.png`");
    }
    let mut twin = args.verify.then(|| Twin::new(&scene, schedule.end)).transpose()?;

    let mut watchers: Vec<_> = sinks.iter_mut().map(|sink| sink.as_mut() as &mut dyn Sink).collect();
    watchers.extend(twin.as_mut().map(|twin| twin as &mut dyn Sink));
    let progress =
        if rows_on_stdout && io::stdout().is_terminal() { Progress::hidden() } else { Progress::new("Running") };
    playback::play(&mut simulation, schedule.end, &mut watchers, &progress)?;
    drop(progress);
    OutputFile::commit_all(files)?;

    if args.quiet {
        return Ok(());
    }
    let (summary, agreement) = (simulation.summary(), twin.map(|twin| twin.agreement()));
    warn_of_open_ledger(summary.energy.as_ref());
    if !wants_summary {
        return Ok(());
    }
    let text = if args.json {
        format!("{:#}", summary::json(&summary, scene.dimensions(), agreement))
    } else {
        summary::sentences(&summary, scene.dimensions(), simulation.has_stopped(), agreement)
    };
    if rows_on_stdout {
        console::aside(text.trim_end());
        return Ok(());
    }
    console::print(text)
}
