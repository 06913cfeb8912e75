//! When a run is sampled: the flags, and the times that they give.

use impel::Scene;
use impel::internal::{Compiled, Model, Period, Trigger, limits};
use impel_formula::Dimension;

use crate::failure::{Failure, Result};
use crate::{console, flags, words};

const DEFAULT_FPS: f64 = 60.0;

/// Sample times, increasing.
pub type Times = Box<dyn Iterator<Item = f64>>;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Time")]
pub struct Sampling {
    /// Run for this long, in place of world.duration
    #[arg(long = "for", value_name = "T", value_parser = flags::time, allow_hyphen_values = true)]
    pub duration: Option<f64>,
    /// Take N samples for each second of playback [default: 60]
    #[arg(long, value_name = "N", value_parser = rate, allow_hyphen_values = true)]
    pub fps: Option<f64>,
    /// Take a sample every DT of simulated time
    #[arg(long, value_name = "DT", value_parser = flags::interval, allow_hyphen_values = true, conflicts_with = "fps")]
    pub every: Option<f64>,
    /// Take samples at these times, and end at the last
    #[arg(long, value_name = "T1,T2,…", allow_hyphen_values = true, conflicts_with_all = ["fps", "every"])]
    pub at: Vec<String>,
}

fn rate(text: &str) -> Result<f64, String> {
    flags::positive(text, Some(Dimension::FREQUENCY))
}

impl Sampling {
    /// The schedule for a scene.
    pub fn schedule(&self, scene: &Scene) -> Result<Schedule> {
        let (duration, speed) = (scene.duration(), scene.model().view.speed);
        let time = |text| flags::time(text).map_err(|why| Failure::BadInput(format!("--at {text}: {why}")));
        let mut listed = self.at.iter().flat_map(|list| flags::split(list)).map(time).collect::<Result<Vec<_>>>()?;
        listed.sort_by(f64::total_cmp);
        listed.dedup();
        if !listed.is_empty() && self.duration.is_some() {
            console::warning("--for has no effect beside --at, whose last time ends the run");
        }
        let end = listed.last().copied().or(self.duration).unwrap_or(duration);
        check_steps(scene.model(), end)?;
        let interval = self.every.unwrap_or(speed / self.fps.unwrap_or(DEFAULT_FPS));
        Ok(Schedule { end, interval, speed, listed })
    }
}

/// Refuses a `step`, or a rule's `every`, so short that a run to `end` would never finish.
pub fn check_steps(model: &Model, end: f64) -> Result<()> {
    let periods = model.rules.iter().filter_map(|rule| match rule.trigger {
        Trigger::Every(period) => Some((format!("`every` of rule `{}`", rule.name), period)),
        _ => None,
    });
    let mut lengths = model.world.step.map(|step| ("`step`".to_owned(), step)).into_iter().chain(periods);
    let Some((what, length)) = lengths.find(|(_, length)| end / length > limits::STEPS) else { return Ok(()) };
    let [steps, limit] = [end / length, limits::STEPS].map(|count| words::rounded(count, 3));
    Err(Failure::BadInput(format!(
        "the {what} makes {steps} steps, over the limit of {limit}; lengthen it, or shorten the run"
    )))
}

/// The times at which an output sees the run.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// When the run ends, unless a rule stops it sooner.
    pub end: f64,
    /// Simulated time from one sample to the next, if none are listed.
    pub interval: f64,
    /// Simulated time per second of playback.
    pub speed: f64,
    /// The times of `--at`, sorted.
    pub listed: Vec<f64>,
}

impl Schedule {
    /// The listed times, or else 0, each multiple of the interval, and the end.
    pub fn times(&self) -> Times {
        if !self.listed.is_empty() {
            return Box::new(self.listed.clone().into_iter());
        }
        Box::new(Period::new(self.interval).through(self.end))
    }

    /// About how many times there are.
    pub fn samples(&self) -> f64 {
        if self.listed.is_empty() { self.end / self.interval } else { self.listed.len() as f64 }
    }

    /// Refuses a number of samples that can only be a slip.
    pub fn check_size(&self) -> Result<()> {
        let samples = self.samples();
        if samples > limits::SAMPLES {
            let [samples, limit] = [samples, limits::SAMPLES].map(|count| words::rounded(count, 3));
            let advice = "space them out with --every, or list them with --at";
            return Err(Failure::BadInput(format!("{samples} samples are over the limit of {limit}; {advice}")));
        }
        Ok(())
    }
}
