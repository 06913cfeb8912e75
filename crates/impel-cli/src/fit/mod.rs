//! `impel fit`: the params with which a scene best follows measurements.

mod columns;
mod heading;
mod line;
mod measurements;
mod problem;
mod report;
mod runs;
mod search;
mod track;
mod uncertainty;

use std::path::PathBuf;

use impel::Scene;
use impel::internal::Compiled;

use self::columns::Role;
use self::heading::Kind;
use self::measurements::{DataArgs, Measurements};
use self::problem::{Problem, Unknown, rms};
use self::report::Report;
use self::search::Minimum;
use self::track::Track;
use self::uncertainty::Certainty;
use crate::console::{self, Progress};
use crate::failure::{Failure, Result};
use crate::load::{self, Loaded, SceneArgs};
use crate::output::ChartFile;
use crate::{flags, schedule, words};

const EXAMPLES: &str = "\
Examples:
  impel fit cart.toml track.csv --body cart --vary k,b -o fit.svg
  impel fit drop.toml sonar.csv --vary c --map y=Position --run 2 --start 0.35 --end 1.2

The scene's values are the first guess, and each param's min and max bound the search.";

/// A minimum that leaves a pattern, and more than this of the data's spread, has not found the motion at all.
const HOPELESS: f64 = 0.9;

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    data: DataArgs,
    /// The body that was measured [default: the only one that moves]
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// The params to find
    #[arg(long, value_name = "K,C", value_delimiter = ',', required = true)]
    vary: Vec<String>,
    /// Plot the data, the model and the residuals (.svg, .png). Repeatable
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<()> {
    let Loaded { scene, mut inputs } = args.scene.load()?;
    let names: Vec<_> = args.vary.iter().map(|name| name.trim()).collect();
    flags::each_once(names.iter().copied(), "--vary")?;
    let (params, unknowns): (Vec<_>, Vec<_>) = names.iter().map(|name| unknown(&scene, name)).collect::<Result<_>>()?;
    let body = track::measured_body(&scene, args.body.as_deref())?;
    let mut data = args.data.read(scene.dimensions())?;
    if data.times.len() <= names.len() {
        let (file, needed) = (args.data.data.display(), names.len() + 1);
        let rows = words::count(data.times.len() as u64, "row", "rows");
        let from = args.data.window();
        return Err(Failure::BadInput(format!(
            "{file} has too few rows: {rows} of values{from}, and this fit needs {needed}"
        )));
    }
    schedule::check_steps(scene.model(), data.times[data.times.len() - 1])?;
    inputs.push(args.data.data.clone());
    let charts = args.outputs.iter().map(|path| ChartFile::create(path, &inputs)).collect::<Result<Vec<_>>>()?;

    let track = Track::new(&scene, params, body, &data);
    track.settle_axis(&unknowns, &mut data);
    let model = |values: &[f64], out: &mut [f64]| track.sample(values, &data, out).map(drop);
    let weights = vec![1.0; data.channels.len()];
    let zeroed = data.channels.iter().position(|channel| channel.role == Role { kind: Kind::Position, axis: None });
    let mut problem = Problem { model: &model, unknowns: &unknowns, measured: &data.values, weights, zeroed };
    let minimum = solve(&mut problem, &data)?;
    let uncertainty = uncertainty::uncertainty(&problem, &minimum);
    if uncertainty.params.iter().all(|certainty| *certainty == Certainty::Unseen) {
        let (names, columns) =
            (words::list(&names, "or"), words::list(data.channels.iter().map(|c| c.role.name()), "or"));
        return Err(not_converged(&format!("changing {names} has no effect on the body's {columns}")));
    }

    let report = Report { names: &names, data: &data, track: &track, problem: &problem, minimum, uncertainty };
    charts.into_iter().try_for_each(|file| file.save(&report.chart(scene.title())?))?;
    console::print(if args.json { format!("{:#}", report.json()) } else { report.sentences() })?;
    report.warnings().iter().for_each(console::warning);
    Ok(())
}

/// A param's index, with its guess and bounds.
fn unknown(scene: &Scene, name: &str) -> Result<(usize, Unknown)> {
    let index = load::find_param(scene.model(), name)?;
    let param = &scene.model().params[index];
    let (min, max) = (param.min.unwrap_or(f64::NEG_INFINITY), param.max.unwrap_or(f64::INFINITY));
    if !param.choices.is_empty() {
        return Err(Failure::BadInput(format!("--vary: `{name}` is a menu; fit once for each choice, with --set")));
    }
    if min >= max {
        return Err(Failure::BadInput(format!("--vary: `{name}` has no room between its min and its max; widen them")));
    }
    Ok((index, Unknown { guess: scene.value(index)[0].clamp(min, max), bounds: min..=max }))
}

/// Finds the minimum, or says why there is none to report.
fn solve(problem: &mut Problem, data: &Measurements) -> Result<Minimum> {
    let progress = Progress::new("Trying other starts");
    let cannot_run = |why| Failure::Failed(format!("the fit did not converge, because the scene fails to run: {why}"));
    // The kinds of column are weighed first by their spread, and then by their scatter about the fit.
    let is_mixed = data.channels.iter().any(|channel| channel.role.kind != data.channels[0].role.kind);
    if is_mixed {
        let spreads: Vec<_> = (0..problem.columns()).map(|column| problem.spread(column)).collect();
        balance(problem, data, &spreads);
    }
    let mut minimum = search::minimum(problem, &|fraction| progress.set(fraction)).map_err(cannot_run)?;
    if is_mixed {
        let scatter: Vec<_> =
            (0..problem.columns()).map(|column| rms(problem.column(&minimum.residuals, column))).collect();
        balance(problem, data, &scatter);
        minimum = search::refine(problem, &minimum.values).map_err(cannot_run)?;
    }
    if let Some(obstacle) = &minimum.obstacle {
        return Err(not_converged(obstacle));
    }
    if problem.unexplained(&minimum.residuals) > HOPELESS && problem.leaves_a_pattern(&minimum.residuals) {
        return Err(not_converged("the best motion found is no closer to the data than their mean is"));
    }
    Ok(minimum)
}

/// Reweighs each kind of column, so that `sizes` of theirs count as much as those of the first kind.
fn balance(problem: &mut Problem, data: &Measurements, sizes: &[f64]) {
    let size = |kind| rms(data.channels.iter().zip(sizes).filter(|(c, _)| c.role.kind == kind).map(|(_, &size)| size));
    for (weight, channel) in problem.weights.iter_mut().zip(&data.channels) {
        let ratio = size(data.channels[0].role.kind) / size(channel.role.kind);
        if ratio.is_normal() {
            *weight *= ratio;
        }
    }
}

fn not_converged(why: &str) -> Failure {
    Failure::Failed(format!(
        "the fit did not converge: {why}.\nCheck the columns (--map), their units, the span of time (--start, --end), the scene's \
         start values and the params' bounds, or give a better first guess with --set"
    ))
}
