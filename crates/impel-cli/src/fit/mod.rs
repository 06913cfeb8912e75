//! `impel fit`: the params with which a scene best follows measurements.

mod heading;
mod measurements;
mod problem;
mod report;
mod search;
mod track;
mod uncertainty;

use std::path::PathBuf;

use impel::Scene;
use impel::internal::Compiled;
use impel_formula::Dimension;

use self::measurements::Measurements;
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
  impel fit drop.toml sonar.csv --vary c --map y=Position --start 0.35

The scene's values are the first guess, and each param's min and max bound the search.";

/// A minimum that leaves a pattern, and more than this of the data's spread, has not found the motion at all.
const HOPELESS: f64 = 0.9;

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// A table with a column of times, and any of x, y, z, vx, vy and vz
    #[arg(value_name = "DATA", help_heading = None)]
    data: PathBuf,
    /// The body that was measured [default: the only one that moves]
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// The params to find
    #[arg(long, value_name = "K,C", value_delimiter = ',', required = true)]
    vary: Vec<String>,
    /// Say which column is t, x, y, z, vx, vy or vz, by its heading or number; `none` leaves one out. Repeatable
    #[arg(long, value_name = "x=COLUMN")]
    map: Vec<String>,
    /// The data's time at the scene's 0. Earlier rows are left out [default: the first row's]
    #[arg(long, value_name = "T", value_parser = start, allow_hyphen_values = true)]
    start: Option<f64>,
    /// Plot the data, the model and the residuals (.svg, .png). Repeatable
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn start(text: &str) -> Result<f64, String> {
    flags::number(text, Some(Dimension::TIME))
}

pub fn main(args: &Args) -> Result<()> {
    let Loaded { scene, mut inputs } = args.scene.load()?;
    let names: Vec<_> = args.vary.iter().map(|name| name.trim()).collect();
    flags::each_once(names.iter().copied(), "--vary")?;
    let (params, unknowns): (Vec<_>, Vec<_>) = names.iter().map(|name| unknown(&scene, name)).collect::<Result<_>>()?;
    let body = track::measured_body(&scene, args.body.as_deref())?;
    let data = Measurements::read(&args.data, &args.map, args.start, scene.dimensions())?;
    if data.times.len() <= names.len() {
        let (file, needed) = (args.data.display(), names.len() + 1);
        let rows = words::count(data.times.len() as u64, "row", "rows");
        let from = if args.start.is_some() { " from --start on" } else { "" };
        return Err(Failure::BadInput(format!(
            "{file} has too few rows: {rows} of values{from}, and this fit needs {needed}"
        )));
    }
    schedule::check_steps(scene.model(), data.times[data.times.len() - 1])?;
    inputs.push(args.data.clone());
    let charts = args.outputs.iter().map(|path| ChartFile::create(path, &inputs)).collect::<Result<Vec<_>>>()?;

    let track = Track::new(&scene, params, body, &data);
    let model = |values: &[f64], out: &mut [f64]| track.sample(values, &data.times, out).map(drop);
    let weights = vec![1.0; data.channels.len()];
    let mut problem = Problem { model: &model, unknowns: &unknowns, measured: &data.values, weights };
    let minimum = solve(&mut problem, &data)?;
    let uncertainty = uncertainty::uncertainty(&problem, &minimum);
    if uncertainty.params.iter().all(|certainty| *certainty == Certainty::Unseen) {
        let (names, columns) = (words::list(&names, "or"), words::list(data.channels.iter().map(|c| c.name), "or"));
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
    // Positions and velocities are weighed first by their spread, and then by their scatter about the fit.
    let is_mixed = data.channels.iter().any(|channel| channel.is_velocity != data.channels[0].is_velocity);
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

/// Reweighs the velocities, so that `sizes` of theirs count as much as those of the positions.
fn balance(problem: &mut Problem, data: &Measurements, sizes: &[f64]) {
    let size =
        |velocities| rms(data.channels.iter().zip(sizes).filter(|(c, _)| c.is_velocity == velocities).map(|(_, &s)| s));
    let ratio = size(false) / size(true);
    for (weight, channel) in problem.weights.iter_mut().zip(&data.channels) {
        if channel.is_velocity && ratio.is_normal() {
            *weight *= ratio;
        }
    }
}

fn not_converged(why: &str) -> Failure {
    Failure::Failed(format!(
        "the fit did not converge: {why}.\nCheck the columns (--map), their units, the start time (--start), the scene's \
         start values and the params' bounds, or give a better first guess with --set"
    ))
}
