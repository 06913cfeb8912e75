//! What `-o` writes. A format is a [`Sink`] and a line in [`FORMATS`].

mod chart;
mod csv;
mod file;
mod glb;
mod interrupt;
mod pictures;
mod sync;
mod tables;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

pub use chart::ChartFile;
pub use file::{Older, OutputFile, abandon_drafts, partial_path, record_path};
use impel::{Frame, Scene, Simulation};
use impel_render::Stage;
pub use tables::Tables;

use crate::failure::{Failure, Result};
use crate::schedule::Schedule;
use crate::words;

/// Something that watches a run.
pub trait Sink {
    /// The next time that it wants to see, if any.
    fn due(&mut self) -> Option<f64>;

    /// Takes the frame at the time that was due, or at the moment when a rule stopped the run.
    fn sample(&mut self, frame: &Frame) -> Result<()>;

    /// Whether [`Sink::event`] is worth calling.
    fn wants_events(&self) -> bool {
        false
    }

    /// Takes a frame from just before or just after a bounce or a rule.
    fn event(&mut self, _frame: &Frame) {}

    /// Writes whatever is left, once the run has ended well.
    fn finish(&mut self, _last: &Frame) -> Result<()> {
        Ok(())
    }
}

/// The flags that shape the outputs.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct Options {
    /// Write a file, in the format that its extension names; `-` writes CSV to standard output. Repeatable
    #[arg(short, long = "output", value_name = "FILE")]
    pub outputs: Vec<PathBuf>,
    /// The bodies or groups that the CSV holds [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub bodies: Vec<String>,
    /// The CSV's columns after t and body: x y z vx vy vz ax ay az m radius speed, angle spin (2D), qx qy qz qw wx wy wz
    /// (3D), and vars [default: position and velocity]
    #[arg(long, value_name = "X,VY", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// The size of pictures and films, in pixels, in place of view.size
    #[arg(long, value_name = "WxH", value_parser = pictures::size)]
    pub size: Option<[u32; 2]>,
}

/// What a sink knows before the run.
pub struct Job<'a> {
    pub scene: &'a Scene,
    /// At its start.
    pub simulation: &'a Simulation,
    pub schedule: &'a Schedule,
    pub options: &'a Options,
    /// The view that its pictures share, once one has needed it.
    pub stage: OnceCell<Stage>,
}

type Open = fn(OutputFile, &Job) -> Result<Box<dyn Sink>>;

/// Each extension but `csv`, whose rows are kept even if the run fails.
const FORMATS: &[(&str, Open)] =
    &[("png", pictures::png), ("gif", pictures::gif), ("mp4", pictures::mp4), ("glb", glb::open)];

/// A run's sinks, and the files to commit when they have finished.
#[derive(Default)]
pub struct Outputs {
    pub sinks: Vec<Box<dyn Sink>>,
    pub files: Vec<OutputFile>,
}

impl Outputs {
    /// Checks every output, and then starts each one's sink.
    pub fn open(job: &Job, inputs: &[PathBuf]) -> Result<Self> {
        let known: Vec<_> = ["csv"].into_iter().chain(FORMATS.iter().map(|format| format.0)).collect();
        let (mut tables, mut others) = (Vec::new(), Vec::new());
        for path in &job.options.outputs {
            match format_of(path, &known)?.checked_sub(1) {
                None => tables.push(path.as_path()),
                Some(format) => others.push((OutputFile::create(path, inputs)?, FORMATS[format].1)),
            }
        }
        let layout = csv::Layout::new(job, !tables.is_empty())?;
        let mut outputs = Self::default();
        for (file, open) in others {
            outputs.sinks.push(open(file.clone(), job)?);
            outputs.files.push(file);
        }
        if !tables.is_empty() {
            let tables = Tables::create(&tables, inputs, Older::Spared, !outputs.sinks.is_empty())?;
            outputs.files.extend(tables.files.clone());
            outputs.sinks.push(Box::new(csv::Rows::new(layout, tables, job.schedule)?));
        }
        Ok(outputs)
    }
}

pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Which of the `known` extensions a path has, in any letter case. `-` counts as `csv`.
pub fn format_of(path: &Path, known: &[&str]) -> Result<usize> {
    let extension = if is_stdout(path) { "csv".as_ref() } else { path.extension().unwrap_or_default() };
    known.iter().position(|known| extension.eq_ignore_ascii_case(known)).ok_or_else(|| {
        let choices = words::list(known.iter().map(|extension| format!(".{extension}")), "or");
        Failure::BadInput(format!(
            "cannot write {}: the name must end in {choices}, which picks the format",
            path.display()
        ))
    })
}
