//! The points of a plot.

use impel::internal::{Compiled, Control, Formula, Inspect};
use impel::{Energy, Frame, Scene, Simulation};
use impel_render::{Mark, Panel, Series};

use crate::failure::{Failure, Result};

/// The word that stands for the ledger.
const LEDGER: &str = "energy";
/// A range this much smaller than its values is round-off, which is not worth following closely.
const ROUND_OFF: f64 = 1e-9;

/// What one argument plots: a formula's components, or the ledger's entries.
struct Subject {
    text: String,
    /// None for the ledger.
    formula: Option<Formula>,
    series: Vec<Series>,
    range: Range,
}

/// The least and greatest of some values.
#[derive(Clone, Copy)]
struct Range(f64, f64);

impl Range {
    const EMPTY: Self = Self(f64::INFINITY, f64::NEG_INFINITY);

    /// Takes in a value, and tells how far it lies from where two before it were heading, as a share of the range.
    fn swerve(&mut self, [earlier, last, value]: [f64; 3], onward: f64) -> f64 {
        *self = Self(self.0.min(value), self.1.max(value));
        let span = (self.1 - self.0).max(ROUND_OFF * self.0.abs().max(self.1.abs()));
        (value - last - (last - earlier) * onward).abs() / span
    }
}

pub(super) struct Curves {
    against: Formula,
    against_range: Range,
    subjects: Vec<Subject>,
    /// The last two samples' times, events aside; and the first coordinate and each curve's value then.
    recent: [(f64, Vec<f64>); 2],
    pub events: usize,
}

impl Curves {
    pub(super) fn new(scene: &Scene, against: &str, formulas: &[String]) -> Result<Self> {
        let subject = |text: &String| {
            let formula = (text.trim() != LEDGER).then(|| scene.formula("FORMULA", text)).transpose()?;
            let whole = if text.chars().all(|c| c.is_alphanumeric() || "._[]".contains(c)) {
                text.clone()
            } else {
                format!("({text})")
            };
            let labels = match formula.as_ref().map_or(0, Formula::outputs) {
                1 => vec![text.clone()],
                parts => ["x", "y", "z"][..parts].iter().map(|axis| format!("{whole}.{axis}")).collect(),
            };
            let series = labels.into_iter().map(|label| Series::new(label, Mark::Line, Vec::new())).collect();
            Ok(Subject { text: text.clone(), formula, series, range: Range::EMPTY })
        };
        let subjects = formulas.iter().map(subject).collect::<Result<_>>()?;
        let formula = scene.formula("--against", against)?;
        if formula.outputs() != 1 {
            return Err(Failure::BadInput(format!(
                "--against: `{against}` is a vector; pick one part of it with .x or .y"
            )));
        }
        Ok(Self { against: formula, against_range: Range::EMPTY, subjects, recent: Default::default(), events: 0 })
    }

    /// Adds the formulas' points at a moment, and gives their first coordinate.
    fn add_formulas(&mut self, frame: &Frame) -> f64 {
        let x = values(frame, &self.against)[0];
        for Subject { formula, series, .. } in &mut self.subjects {
            let ys = formula.as_ref().map(|formula| values(frame, formula));
            series.iter_mut().zip(ys.into_iter().flatten()).for_each(|(series, y)| series.points.push([x, y]));
        }
        x
    }

    /// Adds a moment just before or after an event, unless `room` have been added.
    pub(super) fn add_event(&mut self, frame: &Frame, room: usize) {
        if self.events < room {
            self.events += 1;
            self.add_formulas(frame);
        }
    }

    /// Adds the present moment. Gives the most that any curve has swerved from a straight line, as a share of its range.
    pub(super) fn add(&mut self, simulation: &mut Simulation) -> f64 {
        let (t, x) = (simulation.time(), self.add_formulas(&simulation.frame()));
        for subject in self.subjects.iter_mut().filter(|subject| subject.formula.is_none()) {
            if let Some(energy) = simulation.energy() {
                add_ledger(&mut subject.series, x, &energy);
            }
        }
        let [(earliest, earlier), (latest, last)] = &self.recent;
        let (onward, mut now, mut most) = ((t - latest) / (latest - earliest), Vec::new(), 0.0_f64);
        let mut follow = |range: &mut Range, value: f64| {
            let before = |values: &[f64]| values.get(now.len()).copied().unwrap_or(value);
            most = most.max(range.swerve([before(earlier), before(last), value], onward));
            now.push(value);
        };
        follow(&mut self.against_range, x);
        for Subject { series, range, .. } in &mut self.subjects {
            series.iter().filter_map(|series| series.points.last()).for_each(|point| follow(range, point[1]));
        }
        self.recent = [std::mem::take(&mut self.recent[1]), (t, now)];
        most
    }

    /// The formulas share a panel unless they are `stacked`. The ledger has its own.
    pub(super) fn into_panels(self, stacked: bool) -> Vec<Panel> {
        let (mut panels, mut shared): (Vec<Panel>, Option<usize>) = (Vec::new(), None);
        for Subject { text, formula, series, .. } in self.subjects {
            let shares = formula.is_some() && !stacked;
            if let Some(panel) = shared.filter(|_| shares).map(|k| &mut panels[k]) {
                panel.y_label.clear();
                panel.series.extend(series);
            } else {
                shared = shared.or(shares.then_some(panels.len()));
                panels.push(Panel { y_label: text, series, ..Panel::default() });
            }
        }
        panels
    }
}

/// NaN where the formula names a body that is gone.
fn values(frame: &Frame, formula: &Formula) -> [f64; 3] {
    let mut values = [0.0; 3];
    if frame.evaluate(formula, None, &mut values[..formula.outputs()]) { values } else { [f64::NAN; 3] }
}

/// A source of work joins when it first does any, and was zero until then.
fn add_ledger(series: &mut Vec<Series>, x: f64, energy: &Energy) {
    let held =
        [("kinetic", energy.kinetic), ("potential", energy.potential), ("total", energy.kinetic + energy.potential)];
    let held = held.map(|(label, value)| (label.to_owned(), Mark::Line, value));
    let work = energy.work.iter().map(|(source, work)| (format!("work by {source}"), Mark::Dashed, *work));
    let before = series.first().map_or(0, |first| first.points.len());
    for (label, mark, value) in held.into_iter().chain(work) {
        match series.iter_mut().find(|series| series.label == label) {
            Some(series) => series.points.push([x, value]),
            None => {
                let zeros =
                    series.iter().take(1).flat_map(|first| &first.points[..before]).map(|point| [point[0], 0.0]);
                series.push(Series::new(label, mark, zeros.chain([[x, value]]).collect()));
            }
        }
    }
}
