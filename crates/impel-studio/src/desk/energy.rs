//! The ledger as bars: where the energy is, and where it went.

use eframe::egui::{Label, Rect, Sense, Stroke, Ui, vec2};
use impel_render::show as spell;

use super::Run;
use super::inspector::line;
use crate::look;

/// The most entries of the ledger that get bars: those that have done the most work.
const MOST_BARS: usize = 8;

pub fn show(ui: &mut Ui, run: &mut Run) {
    let Some(energy) = &run.remote.shown.energy else { return };
    let mut work: Vec<_> = energy.work.iter().collect();
    if work.len() > MOST_BARS {
        work.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    }
    let mut bars = vec![("Kinetic".to_owned(), energy.kinetic, 2), ("Potential".into(), energy.potential, 0)];
    bars.extend(work.into_iter().take(MOST_BARS).map(|(name, done)| {
        let name = if name == "drives" { "hand and drives" } else { name };
        if *done > 0.0 { (format!("From {name}"), *done, 4) } else { (format!("Lost to {name}"), -done, 3) }
    }));
    bars.push(("At the start".into(), energy.start, 7));
    let finite = bars.iter().map(|bar| bar.1).filter(|value| value.is_finite());
    run.energy_scale = finite.fold(run.energy_scale, |[low, high], value| [low.min(value), high.max(value)]);
    let [low, high] = run.energy_scale;
    let share = |value: f64| if high > low { ((value - low) / (high - low)) as f32 } else { 0.0 };

    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 17.0);
    for (label, value, hue) in bars {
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
    line(ui, &spell(energy.error, 0.0, 1), |ui| {
        ui.weak("Numerical error").on_hover_text("Kinetic + potential + lost − gained − the start");
    });
}
