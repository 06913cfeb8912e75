//! `impel sweep`: many runs over a grid of params, a row for each.

mod grid;
mod in_order;
mod plot;
mod resume;
mod trial;

use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::{Path, PathBuf};

use impel::Scene;
use impel::internal::Compiled;

use self::grid::{Axis, Grid, Shard};
use self::resume::Record;
use self::trial::{Batch, Measure, Trials};
use crate::console::{self, Progress};
use crate::failure::{Failure, Result};
use crate::load::{self, Loaded, SceneArgs, Seed};
use crate::output::{self, ChartFile, Older, OutputFile, Tables};
use crate::{flags, schedule, words};

const EXAMPLES: &str = "\
Examples:
  impel sweep projectile --vary \"angle=20 deg:70 deg:11\" --measure range=ball.x -o range.csv -o range.svg
  impel sweep dice.toml --vary seed=0:999:1000 --measure x=die.x --shard 0/4 -o part0.csv";

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A param or `seed`, and its values: FROM:TO:COUNT or A,B,C. Repeatable; the last varies fastest
    #[arg(long, value_name = "NAME=VALUES", required = true)]
    vary: Vec<String>,
    /// A formula to work out at the end of each run. Repeatable
    #[arg(long, value_name = "NAME=FORMULA", required = true)]
    measure: Vec<String>,
    /// Write a table (.csv, or `-` for standard output) or a plot (.svg, .png). Repeatable [default: -]
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,
    /// Do only the runs whose number is K modulo N, with K from 0
    #[arg(long, value_name = "K/N", value_parser = Shard::parse)]
    shard: Option<Shard>,
    /// Go on from the partial file of an interrupted sweep
    #[arg(long)]
    resume: bool,
    /// Throw away the partial file of an interrupted sweep, and start from the first run
    #[arg(long, conflicts_with = "resume")]
    restart: bool,
    /// Run each for this long, in place of world.duration
    #[arg(long = "for", value_name = "T", value_parser = flags::time, allow_hyphen_values = true)]
    duration: Option<f64>,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn main(args: &Args) -> Result<()> {
    let record = Record::default();
    let Loaded { scene, inputs } = args.scene.load_watching(&|what, bytes| record.add(what, bytes))?;
    args.describe(&scene, &record)?;
    let trials = args.trials(&scene)?;
    let header = trials.header()?;
    let (tables, charts) = args.destinations()?;
    if !charts.is_empty() {
        plot::check(&trials.grid, args.shard.is_some())?;
    }
    let charts = charts.iter().map(|path| ChartFile::create(path, &inputs)).collect::<Result<Vec<_>>>()?;
    let mut tally = Tally { keeps_values: !charts.is_empty(), ..Tally::default() };
    let kept = match (args.resume, args.restart) {
        (true, _) => resume::read(&tables, &header, &trials, &record, &mut tally)?,
        (_, true) => 0,
        _ => resume::spare(&tables).map(|()| 0)?,
    };

    let rows_on_screen = tables.iter().any(|path| output::is_stdout(path)) && io::stdout().is_terminal();
    let older = Older::Continued { kept, record: &record.text() };
    let mut tables = Tables::create(&tables, &inputs, older, !charts.is_empty())?;
    if kept == 0 {
        tables.write(&header)?;
    }
    let progress = if rows_on_screen { Progress::hidden() } else { Progress::new("Sweeping") };
    let todo = tally.runs..trials.shard.share(trials.grid.runs);
    let Range { start, end } = todo;
    in_order::in_order(
        todo,
        args.scene.thread_count(),
        || trials.worker(),
        |batch: Batch| {
            tally.add(&batch);
            progress.set((tally.runs - start) as f64 / (end - start) as f64);
            tables.write(&batch.rows)
        },
    )?;
    drop(progress);
    tables.flush()?;

    charts.into_iter().try_for_each(|file| file.save(&plot::chart(&trials, &tally.values)))?;
    OutputFile::commit_all(tables.files.clone())?;
    if let Some((run, why)) = &tally.first_failure {
        let all = words::count(tally.runs, "run", "runs");
        console::warning(format_args!(
            "{} of {all} failed, as the error column says. Run {run}: {why}",
            tally.failures
        ));
    }
    Ok(())
}

impl Args {
    /// Adds the version and the flags that decide the rows. The patterns name every field, so that none is forgotten.
    fn describe(&self, scene: &Scene, record: &Record) -> Result<()> {
        let Self { vary: _, shard: _, outputs: _, resume: _, restart: _, measure, duration, scene: flags } = self;
        let SceneArgs { scene: _, threads: _, set: _, seed: _, step, integrator } = flags;
        let mut settings = flags.settings()?;
        settings.sort_by_key(|&(name, _)| name);
        for (what, value) in [
            ("the version of impel", env!("CARGO_PKG_VERSION").to_owned()),
            ("--set", format!("{settings:?}")),
            ("the seed", scene.seed().to_string()),
            ("--step", format!("{step:?}")),
            ("--integrator", format!("{integrator:?}")),
            ("--for", format!("{duration:?}")),
            ("--measure", format!("{measure:?}")),
        ] {
            record.add(what, value.as_bytes());
        }
        Ok(())
    }

    fn trials<'a>(&self, scene: &'a Scene) -> Result<Trials<'a>> {
        let axes = self.vary.iter().map(|text| axis(scene, text)).collect::<Result<Vec<_>>>()?;
        let set = self.scene.settings()?.into_iter().map(|(name, _)| name).chain(self.scene.seed.map(|_| "seed"));
        let mut fixed = set.filter(|name| axes.iter().any(|axis| axis.name == *name));
        if let Some(name) = fixed.next() {
            return Err(Failure::BadInput(format!("`{name}` is both set and varied; keep one")));
        }
        if self.scene.seed == Some(Seed::Random) && (self.resume || self.shard.is_some()) {
            return Err(Failure::bad_input("the parts of a sweep need the same seed; give --seed a number"));
        }
        let measures = self.measure.iter().map(|text| Measure::new(scene, text)).collect::<Result<_>>()?;
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        schedule::check_steps(scene.model(), self.duration.unwrap_or(scene.duration()))?;
        Ok(Trials { scene, grid: Grid::new(axes)?, shard, measures, duration: self.duration })
    }

    /// The tables and the plots.
    fn destinations(&self) -> Result<(Vec<&Path>, Vec<&Path>)> {
        let (mut tables, mut charts) = (Vec::new(), Vec::new());
        for path in &self.outputs {
            let is_table = output::format_of(path, &["csv", "svg", "png"])? == 0;
            if is_table { &mut tables } else { &mut charts }.push(path.as_path());
        }
        if self.outputs.is_empty() {
            tables.push(Path::new("-"));
        }
        Ok((tables, charts))
    }
}

fn axis(scene: &Scene, text: &str) -> Result<Axis> {
    const LARGEST_SEED: u64 = 1 << f64::MANTISSA_DIGITS;
    let (name, values) = flags::assignment(text, "--vary angle=20:70:11")?;
    if name == "seed" && scene.model().param_index(name).is_none() {
        let seed = |text: &str| match flags::whole(text) {
            Ok(seed @ ..=LARGEST_SEED) => Ok(seed as f64),
            _ => Err(Failure::BadInput(format!(
                "--vary seed: `{text}` is not a whole number from 0 to the limit of 2^53"
            ))),
        };
        return Axis::new(name, None, values, &seed);
    }
    let index = load::find_param(scene.model(), name)?;
    let param = &scene.model().params[index];
    let value = |text: &str| match param.choices.iter().position(|choice| choice == text) {
        Some(choice) => Ok(choice as f64),
        None => Ok(scene.number(&format!("--vary {name}"), text, param.unit)?),
    };
    let axis = Axis::new(name, Some(index), values, &value)?;
    let is_outside = |value| param.min.is_some_and(|min| value < min) || param.max.is_some_and(|max| value > max);
    let has_no_units = param.unit.is_some() && !values.contains(char::is_alphabetic);
    if has_no_units && [0, axis.count() - 1].into_iter().any(|k| is_outside(axis.value(k))) {
        let advice = "plain numbers are in SI units and radians, so add a unit if you meant another";
        console::warning(format_args!("--vary {text} goes past the param's min or max; {advice}"));
    }
    Ok(axis)
}

/// What is remembered of the finished runs.
#[derive(Default)]
struct Tally {
    runs: u64,
    failures: u64,
    first_failure: Option<(u64, String)>,
    /// Only a plot needs them.
    keeps_values: bool,
    values: Vec<f64>,
}

impl Tally {
    fn add(&mut self, batch: &Batch) {
        self.runs += batch.runs;
        self.failures += batch.failures.len() as u64;
        self.first_failure = self.first_failure.take().or_else(|| batch.failures.first().cloned());
        if self.keeps_values {
            self.values.extend(&batch.values);
        }
    }
}
