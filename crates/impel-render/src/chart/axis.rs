//! An axis: its range, its ticks and their labels.

use crate::number::{decade, fixed, round_step, show, times_ten};

/// A range this much smaller than its values is only round-off, and is drawn as a constant.
const ROUND_OFF: f64 = 1e-12;
/// Values past this are left out, so that a range's length is finite.
const HUGE: f64 = 1e300;
/// Tick labels have at most this many figures; what they share beyond that is written once, as an offset.
const FIGURES: i32 = 6;

pub(super) fn drawable(value: f64) -> bool {
    value.abs() < HUGE
}

#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<(f64, String)>,
    /// What turns a tick's label into its value, such as "×10⁶". Often empty.
    pub note: String,
}

impl Axis {
    /// Fits the values, with `margin` of their range to spare at each end and about `ticks` ticks.
    pub fn fit(values: impl Iterator<Item = f64>, margin: f64, ticks: f64) -> Self {
        let ends = values.filter(|&value| drawable(value)).map(|value| (value, value));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let spare = match high - low {
            range if range > (ROUND_OFF * size).max(1.0 / HUGE) => margin * range,
            _ if size > 1.0 / HUGE => 0.1 * size,
            _ => 1.0,
        };
        Self::between(low - spare, high + spare, ticks)
    }

    fn between(low: f64, high: f64, ticks: f64) -> Self {
        let step = round_step((high - low) / ticks.max(5.0));
        let (first, last) = ((low / step - 1e-6).ceil(), (high / step + 1e-6).floor());
        let size = low.abs().max(high.abs());
        let coarse = 10_f64.powi(decade(step) + 2);
        let offset = if decade(size) - decade(step) >= FIGURES { (low / coarse).round() * coarse } else { 0.0 };
        let power = match decade((low - offset).abs().max((high - offset).abs())) {
            -3..6 => 0,
            power => power,
        };
        let label = |value: f64| fixed((value - offset) / 10_f64.powi(power), power - decade(step));
        let ticks = (0..=(last - first) as i64).map(|k| (first + k as f64) * step).map(|at| (at, label(at))).collect();
        let mut note = if power == 0 { String::new() } else { times_ten(power) };
        if offset != 0.0 {
            let figures = decade(offset.abs()) - decade(coarse) + 1;
            let digits = show(offset.abs(), 0.0, figures);
            let digits =
                if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
            note += &format!(" {} {digits}", if offset < 0.0 { '−' } else { '+' });
        }
        Self { low, high, ticks, note: note.trim().into() }
    }

    /// Where a value lies, from 0 at the low end to 1 at the high one.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    /// The axis's label, with its note.
    pub fn caption(&self, label: &str) -> String {
        match (label, &*self.note) {
            (only, "") | ("", only) => only.into(),
            (label, note) => format!("{label}  ({note})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64) -> (String, String) {
        let axis = Axis::fit([low, high].into_iter(), 0.0, 5.0);
        (axis.ticks.iter().map(|(_, label)| label.as_str()).collect::<Vec<_>>().join(" "), axis.note)
    }

    #[test]
    fn ticks_are_round_at_any_scale() {
        assert_eq!(labels(-0.3, 0.61), ("−0.2 0.0 0.2 0.4 0.6".into(), "".into()));
        assert_eq!(labels(0.0, 1.5e11), ("0.0 0.5 1.0 1.5".into(), "×10¹¹".into()));
        assert_eq!(labels(19.62, 19.62 + 2e-9), ("0.0 0.5 1.0 1.5 2.0".into(), "×10⁻⁹ + 19.62".into()));
    }

    #[test]
    fn constants_and_nonsense_get_a_range() {
        for (low, high) in [(0.0, 0.0), (5.0, 5.0), (f64::NAN, f64::INFINITY), (-1e308, 1e308), (0.0, 1e-320)] {
            let axis = Axis::fit([low, high].into_iter(), 0.05, 5.0);
            assert!(axis.high > axis.low && (2..12).contains(&axis.ticks.len()), "{axis:?}");
        }
    }
}
