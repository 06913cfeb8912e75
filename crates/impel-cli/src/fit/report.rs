//! A finished fit: in words, as JSON, and as a plot.

use std::fmt::Write;

use impel_render::{Chart, Mark, Panel, Series};
use serde_json::{Map, Value, json};

use super::heading::Kind;
use super::measurements::Measurements;
use super::problem::{Problem, rms};
use super::search::Minimum;
use super::track::Track;
use super::uncertainty::{Certainty, Uncertainty};
use crate::failure::{Failure, Result};
use crate::words::{self, number};

/// Points on the model's curve, besides the measured times.
const CURVE_POINTS: usize = 2000;

pub struct Report<'a> {
    pub names: &'a [&'a str],
    pub data: &'a Measurements,
    pub track: &'a Track<'a>,
    pub problem: &'a Problem<'a>,
    pub minimum: Minimum,
    pub uncertainty: Uncertainty,
}

impl Report<'_> {
    pub fn json(&self) -> Value {
        let param = |(k, name): (usize, &&str)| {
            (name.to_string(), json!({ "value": self.minimum.values[k], "error": self.error(k) }))
        };
        let columns = self.data.channels.iter().enumerate().map(|(column, channel)| {
            (channel.role.name().to_string(), json!({ "heading": channel.heading, "rms": rms(self.residuals(column)) }))
        });
        json!({
            "params": self.names.iter().enumerate().map(param).collect::<Map<_, _>>(),
            "rms": self.rms(),
            "rows": self.data.times.len(),
            "columns": columns.collect::<Map<_, _>>(),
            "warnings": self.warnings(),
        })
    }

    pub fn sentences(&self) -> String {
        let mut text = format!("Fitted to {} rows, with standard errors:\n", self.data.times.len());
        (0..self.names.len()).for_each(|k| _ = writeln!(text, "  {}", self.result(k)));
        text += "Root-mean-square residuals:\n";
        for (column, channel) in self.data.channels.iter().enumerate() {
            let source = if channel.heading == channel.role.name() {
                String::new()
            } else {
                format!(" (from `{}`)", channel.heading)
            };
            _ = writeln!(text, "  {}: {}{source}", channel.role.name(), words::rounded(rms(self.residuals(column)), 3));
        }
        text
    }

    fn error(&self, k: usize) -> Option<f64> {
        if let Certainty::StandardError(error) = self.uncertainty.params[k] { Some(error) } else { None }
    }

    fn result(&self, k: usize) -> String {
        match self.error(k) {
            Some(error) => format!("{} = {}", self.names[k], words::with_error(self.minimum.values[k], error)),
            None => format!("{} is not determined", self.names[k]),
        }
    }

    /// Measured less model, in the column's own unit.
    fn residuals(&self, column: usize) -> impl Iterator<Item = f64> {
        self.problem
            .column(&self.minimum.residuals, column)
            .map(move |residual| residual / self.problem.weights[column])
    }

    /// Of the first kind that was measured: positions, velocities or accelerations.
    fn rms(&self) -> f64 {
        let channels = &self.data.channels;
        let alike = (0..channels.len()).filter(|&column| channels[column].role.kind == channels[0].role.kind);
        rms(alike.flat_map(|column| self.residuals(column)))
    }

    /// Reasons to doubt the result.
    pub fn warnings(&self) -> Vec<String> {
        let named = |kind| {
            self.names.iter().zip(&self.uncertainty.params).filter(move |(_, c)| **c == kind).map(|(name, _)| name)
        };
        let unseen = named(Certainty::Unseen)
            .map(|name| format!("{name} has no effect on what was measured; leave it out of --vary"));
        let mut warnings: Vec<_> = unseen.collect();
        if named(Certainty::Entangled).next().is_some() {
            warnings.push(format!(
                "the data cannot tell {} apart: a change in one is made up by the rest, so many values fit equally well. \
                 Measure one of them another way, and leave it out of --vary",
                words::list(named(Certainty::Entangled), "and")
            ));
        }
        for &(a, b, correlation) in &self.uncertainty.correlated {
            let (a, b, correlation) = (self.names[a], self.names[b], words::rounded(correlation, 5));
            warnings.push(format!(
                "the data can hardly tell {a} and {b} apart (correlation {correlation}), so both errors are wide"
            ));
        }
        for k in (0..self.names.len()).filter(|&k| self.error(k).is_some()) {
            let (name, unknown, value) = (self.names[k], &self.problem.unknowns[k], &self.minimum.values[k]);
            let bounds = [("min", unknown.bounds.start()), ("max", unknown.bounds.end())];
            if let Some((side, _)) = bounds.iter().find(|(_, bound)| *bound == value) {
                warnings.push(format!(
                    "{name} stopped at its {side} of {}; a better fit may lie beyond that bound",
                    number(*value)
                ));
            }
        }
        if self.problem.leaves_a_pattern(&self.minimum.residuals) {
            let advice = "so the model misses something and the errors are too small; see them with -o fit.svg";
            warnings.push(format!("the residuals follow a pattern, {advice}"));
        }
        warnings.extend(
            self.early_end().map(|t| format!("the model's motion ends at t = {}, before the data do", number(t))),
        );
        warnings
    }

    fn early_end(&self) -> Option<f64> {
        let (times, mut unused) = (&self.data.times, self.data.values.clone());
        let ended = self.track.sample(&self.minimum.values, self.data, &mut unused).ok().flatten();
        // A stop between the last two rows is the end of the measured motion too.
        ended.filter(|&t| t < times[times.len() - 2])
    }

    /// For each kind of column: the data with the model's curve, and the residuals under them.
    pub fn chart(&self, title: &str) -> Result<Chart> {
        let (data, columns) = (self.data, self.data.channels.len());
        let end = data.times[data.times.len() - 1];
        let mut times: Vec<_> = (0..CURVE_POINTS).map(|k| end * k as f64 / CURVE_POINTS as f64).collect();
        times.extend(&data.times);
        times.sort_by(f64::total_cmp);
        let curve = self.track.curve(&self.minimum.values, data, &times).map_err(Failure::Failed)?;
        let weights = self.problem.weights.iter().cycle();
        let misses = self.minimum.residuals.iter().zip(&data.values).zip(weights);
        let misses: Vec<_> =
            misses.map(|((miss, value), weight)| if value.is_nan() { *value } else { miss / weight }).collect();

        let mut panels = Vec::new();
        for (label, kind) in ["position", "velocity", "acceleration"].into_iter().zip(Kind::ALL) {
            let mut main = Panel { y_label: label.into(), ..Panel::default() };
            let mut residuals = Panel { y_label: "residual".into(), short: true, ..Panel::default() };
            for (column, channel) in data.channels.iter().enumerate().filter(|(_, c)| c.role.kind == kind) {
                let series = |label: String, mark, times: &[f64], table: &[f64]| {
                    let points = times.iter().zip(table.chunks(columns)).map(|(&t, row)| [t, row[column]]).collect();
                    Series { color: Some(column), ..Series::new(label, mark, points) }
                };
                main.series.push(series(
                    format!("{}, data", channel.role.name()),
                    Mark::Points,
                    &data.times,
                    &data.values,
                ));
                main.series.push(series(format!("{}, model", channel.role.name()), Mark::Line, &times, &curve));
                residuals.series.push(series(String::new(), Mark::Points, &data.times, &misses));
            }
            panels.extend([main, residuals].into_iter().filter(|panel| !panel.series.is_empty()));
        }
        let results = (0..self.names.len()).map(|k| self.result(k)).collect::<Vec<_>>().join(", ");
        let title = if title.is_empty() { results } else { format!("{title}: {results}") };
        Ok(Chart { title, x_label: "t".into(), panels })
    }
}
