//! The ledger as bars: where the energy is, and where it went.

use eframe::egui::{Label, Rect, Sense, Stroke, Ui, vec2};
use impel::Energy;
use impel_render::show as spell;

use super::inspector::line;
use crate::look;

/// The places in the series of colours for kinetic energy, potential energy and their total.
pub const HUES: [usize; 3] = [2, 0, 7];
/// The most entries of the ledger that get bars: those that have done the most work.
const MOST_BARS: usize = 8;
/// Work that is this small a share of the longest bar is round-off.
const NEGLIGIBLE: f64 = 1e-9;

pub struct Bars {
    /// The ends of the longest so far, to either side.
    reach: [f64; 2],
    /// The least potential energy, foreseen or seen, where that is worth counting from.
    lowest: Option<f64>,
    /// Whether to count from it, if the user has said. By default, only to keep the bar from going negative.
    chosen: Option<bool>,
    is_sunken: bool,
}

impl Bars {
    pub fn new(lowest: Option<f64>, earlier: Option<&Self>) -> Self {
        let is_sunken = lowest.is_some_and(|lowest| lowest < 0.0);
        Self { reach: [0.0; 2], lowest, chosen: earlier.and_then(|earlier| earlier.chosen), is_sunken }
    }

    /// The potential energy that counts as none, here and in the plot.
    pub fn zero(&self) -> f64 {
        self.lowest.filter(|_| self.chosen.unwrap_or(self.is_sunken)).unwrap_or(0.0)
    }

    pub fn show(&mut self, ui: &mut Ui, energy: &Energy) {
        self.lowest = self.lowest.map(|lowest| lowest.min(energy.potential));
        let mut is_shifted = self.chosen.unwrap_or(self.is_sunken);
        let bars = self.entries(energy, self.zero());
        let finite = bars.iter().map(|bar| bar.1).filter(|value| value.is_finite());
        self.reach = finite.fold(self.reach, |[low, high], value| [low.min(value), high.max(value)]);

        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 17.0);
        bars.into_iter().for_each(|(label, value, hue)| self.bar(ui, &label, value, hue));
        line(ui, &spell(energy.error, 0.0, 1), |ui| {
            ui.weak("Numerical error").on_hover_text("Kinetic + potential + lost − gained − the start");
        });
        ui.add_space(3.0);
        if self.lowest.is_some() && ui.checkbox(&mut is_shifted, "Count potential from its lowest").changed() {
            (self.chosen, self.reach) = (Some(is_shifted), [0.0; 2]);
        }
    }

    /// Each bar's label, its value, and its colour in the series. Potential energy counts from `zero`.
    fn entries(&self, energy: &Energy, zero: f64) -> Vec<(String, f64, usize)> {
        let least = NEGLIGIBLE * (self.reach[1] - self.reach[0]);
        let mut work: Vec<_> = energy.work.iter().filter(|(_, done)| done.abs() > least).collect();
        if work.len() > MOST_BARS {
            work.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        }
        let of_work = |(name, done): &(String, f64)| {
            let name = match name.as_str() {
                "drives" => "the hand and drives",
                "rates" => "changing mass",
                name => name,
            };
            if *done > 0.0 { (format!("From {name}"), *done, 4) } else { (format!("Lost to {name}"), -done, 3) }
        };
        let held = [
            ("Kinetic", energy.kinetic, HUES[0]),
            ("Potential", energy.potential - zero, HUES[1]),
            ("At the start", energy.start - zero, HUES[2]),
        ];
        let [kinetic, potential, start] = held.map(|(label, value, hue)| (label.to_owned(), value, hue));
        [kinetic, potential].into_iter().chain(work.into_iter().take(MOST_BARS).map(of_work)).chain([start]).collect()
    }

    fn bar(&self, ui: &mut Ui, label: &str, value: f64, hue: usize) {
        let [low, high] = self.reach;
        let share = |value: f64| if high > low { ((value - low) / (high - low)) as f32 } else { 0.0 };
        line(ui, &spell(value, high.max(-low), 4), |ui| _ = ui.add(Label::new(label).truncate()));
        let (track, _) = ui.allocate_exact_size(vec2(ui.available_width(), 8.0), Sense::hover());
        let [zero, end] = [0.0, value].map(|value| track.left() + track.width() * share(value));
        ui.painter().rect_filled(track, 3.0, ui.visuals().faint_bg_color);
        if value.is_finite() {
            let bar = Rect::from_x_y_ranges(zero.min(end)..=zero.max(end), track.y_range());
            ui.painter().rect_filled(bar, 3.0, look::series(ui, hue));
        }
        ui.painter().vline(zero, track.y_range().expand(1.0), Stroke::new(1.0, ui.visuals().weak_text_color()));
        ui.add_space(2.0);
    }
}
