//! A formula's values over time.

use std::borrow::Cow;
use std::collections::VecDeque;

use impel::internal::{Compiled, Control, Formula, Inspect};
use impel::{Frame, Scene, Simulation};

use super::FRAMES;

/// Samples across a plot: as many as there are frames, but within these numbers.
const ACROSS: [f64; 2] = [600.0, 3000.0];
/// With more samples than this, the oldest go. At one a frame, it is over an hour.
const MOST_SAMPLES: usize = 250_000;

/// A name, and points. One that is not finite is a gap.
type Line = (&'static str, Vec<[f64; 2]>);

/// What to draw of a trace.
#[derive(Clone, Debug)]
pub struct Graph {
    pub formula: String,
    /// Its lines, or why there are none.
    pub lines: Result<Vec<Line>, String>,
    /// The times that it spans, if it is against time.
    pub span: Option<[f64; 2]>,
    pub is_energy: bool,
}

impl Graph {
    /// With potential energy, and so the total, counted from this value.
    pub fn counted_from(&self, zero: f64) -> Cow<'_, Self> {
        let mut graph = Cow::Borrowed(self);
        if self.is_energy && zero != 0.0 {
            let lines = graph.to_mut().lines.iter_mut().flat_map(|lines| &mut lines[1..]);
            lines.flat_map(|(_, points)| points).for_each(|point| point[1] -= zero);
        }
        graph
    }
}

enum Source {
    Formula(Formula),
    Energy,
}

pub struct Trace {
    pub formula: String,
    /// What goes up, and what goes across if time does not.
    sources: Result<(Source, Option<Formula>), String>,
    /// The time, what goes across, and up to three values.
    samples: VecDeque<[f64; 5]>,
    span: f64,
    interval: f64,
}

/// Why a text cannot be plotted, if it cannot.
pub fn mistake_in_plot(scene: &Scene, text: &str) -> Option<String> {
    Trace::new(scene, text).sources.err()
}

impl Trace {
    /// Reads `FORMULA`, `FORMULA against FORMULA` or `energy`.
    pub fn new(scene: &Scene, text: &str) -> Self {
        let compile =
            |text: &str| scene.formula("plot", text).map_err(|error| error.problems()[0].message().to_owned());
        let (up, across) = text.split_once(" against ").map_or((text, None), |(up, across)| (up, Some(across)));
        let up = compile(up)
            .map(Source::Formula)
            .or_else(|why| (up.trim() == "energy").then_some(Source::Energy).ok_or(why));
        let across = across.map(compile).transpose().and_then(|across| match across {
            Some(vector) if vector.outputs() > 1 => Err("after `against`, give one number, such as `ball.x`".into()),
            _ => Ok(across),
        });
        let speed = scene.model().view.speed;
        let span = scene.duration().max(speed);
        let fewest = if scene.model().is_crowded() { 1.0 } else { ACROSS[0] };
        let interval = span / (FRAMES * span / speed).clamp(fewest, ACROSS[1]);
        let sources = up.and_then(|up| Ok((up, across?)));
        Self { formula: text.into(), sources, samples: VecDeque::new(), span, interval }
    }

    /// The next time to record.
    pub fn due(&self) -> Option<f64> {
        let next = self.samples.back().map_or(0.0, |&[last, ..]| (last + self.interval).max(last.next_up()));
        self.sources.is_ok().then_some(next)
    }

    pub fn record(&mut self, frame: &Frame, simulation: &mut Simulation) {
        let Ok((up, across)) = &self.sources else { return };
        let read = |formula: &Formula| {
            let mut value = [f64::NAN; 3];
            let is_known = frame.evaluate(formula, None, &mut value[..formula.outputs()]);
            if is_known { value } else { [f64::NAN; 3] }
        };
        let [a, b, c] = match up {
            Source::Formula(formula) => read(formula),
            Source::Energy => simulation
                .energy()
                .map_or([f64::NAN; 3], |energy| [energy.kinetic, energy.potential, energy.kinetic + energy.potential]),
        };
        if self.samples.len() == MOST_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back([frame.time(), across.as_ref().map_or(frame.time(), |across| read(across)[0]), a, b, c]);
    }

    pub fn forget_after(&mut self, t: f64) {
        self.samples.truncate(self.samples.partition_point(|sample| sample[0] <= t));
    }

    /// One `duration` of it, or a second of playback if that is longer, up to this time at least.
    pub fn graph(&self, now: f64) -> Graph {
        let is_timed = !matches!(self.sources, Ok((_, Some(_))));
        let start = (now - self.span).max(0.0);
        let end = if is_timed { start + self.span } else { now };
        let [first, last] = [start, end.next_up()].map(|t| self.samples.partition_point(|sample| sample[0] < t));
        let lines = self.sources.as_ref().map_err(String::clone).map(|(up, _)| {
            let names: &[_] = match up {
                Source::Energy => &["kinetic", "potential", "total"],
                Source::Formula(formula) if formula.outputs() == 1 => &[""],
                Source::Formula(formula) => &["x", "y", "z"][..formula.outputs()],
            };
            let points = |k: usize| self.samples.range(first..last).map(|sample| [sample[1], sample[2 + k]]).collect();
            names.iter().enumerate().map(|(k, &name)| (name, points(k))).collect()
        });
        let is_energy = matches!(self.sources, Ok((Source::Energy, _)));
        Graph { formula: self.formula.clone(), lines, is_energy, span: is_timed.then_some([start, end]) }
    }
}
