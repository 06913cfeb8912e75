//! When a run is sampled: the flags, and the times that they give.

use impel::internal::Period;
use impel_formula::Dimension;

use crate::failure::{Failure, Result};
use crate::{flags, words};

const DEFAULT_FPS: f64 = 60.0;
/// The most sample times that one output may have.
const MOST_SAMPLES: f64 = 1e9;
/// A time on the grid this close to the end, relative to the run's length, is the end but for round-off.
const SAME_TIME: f64 = 1e-12;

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
    /// The schedule for a scene with this `world.duration` and `view.speed`.
    pub fn schedule(&self, duration: f64, speed: f64) -> Result<Schedule> {
        let time = |text| flags::time(text).map_err(|why| Failure::BadInput(format!("--at {text}: {why}")));
        let mut listed = self.at.iter().flat_map(|list| flags::split(list)).map(time).collect::<Result<Vec<_>>>()?;
        listed.sort_by(f64::total_cmp);
        listed.dedup();
        let end = listed.last().copied().or(self.duration).unwrap_or(duration);
        let interval = self.every.unwrap_or(speed / self.fps.unwrap_or(DEFAULT_FPS));
        Ok(Schedule { end, interval, speed, listed })
    }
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
        let (period, end) = (Period::new(self.interval), self.end);
        let grid = (0..).map(move |k| period.times(k));
        Box::new(grid.take_while(move |&t| t < end * (1.0 - SAME_TIME)).chain([end]))
    }

    /// Refuses a number of samples that can only be a slip.
    pub fn check_size(&self) -> Result<()> {
        let samples = self.end / self.interval;
        if self.listed.is_empty() && samples > MOST_SAMPLES {
            let [samples, limit] = [samples, MOST_SAMPLES].map(|count| words::rounded(count, 3));
            let advice = "space them out with --every, or list them with --at";
            return Err(Failure::BadInput(format!("{samples} samples are over the limit of {limit}; {advice}")));
        }
        Ok(())
    }
}
