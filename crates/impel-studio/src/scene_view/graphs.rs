//! The live plots, side by side.

use eframe::egui::{Label, Stroke, Ui};
use egui_plot::{Corner, GridInput, GridMark, Legend, Line, Plot, Points, VLine};

use crate::look::{self, Icon, icon_button};
use crate::play::{Graph, Response};

/// A plot spans at least this share of its values' size, so that round-off is not magnified.
const FLATTEST: f64 = 1e-6;

/// Potential energy counts from `zero`, as it does in the bars.
pub fn show(ui: &mut Ui, shown: &Response, zero: f64, formulas: &mut Vec<String>) {
    let mut closed = None;
    ui.columns(formulas.len(), |columns| {
        for (place, (ui, formula)) in columns.iter_mut().zip(formulas.iter()).enumerate() {
            ui.horizontal(|ui| {
                if icon_button(ui, Icon::Close, &format!("Close the plot of {formula}"), "").clicked() {
                    closed = Some(place);
                }
                ui.add(Label::new(formula).truncate());
            });
            if let Some(graph) = shown.graphs.iter().find(|graph| graph.formula == *formula) {
                plot(ui, &graph.counted_from(zero), shown.frame.time());
            }
            ui.take_available_space();
        }
    });
    closed.map(|place| formulas.remove(place));
}

fn plot(ui: &mut Ui, graph: &Graph, now: f64) {
    let lines = match &graph.lines {
        Ok(lines) => lines,
        Err(why) => {
            ui.colored_label(ui.visuals().error_fg_color, look::sentence(why));
            return;
        }
    };
    let is_finite = |point: &[f64; 2]| point.iter().all(|part| part.abs() < 1e300);
    let colors = if graph.is_energy { super::energy::HUES } else { [0, 1, 2] }.map(|k| look::series(ui, k));
    let cursor = Stroke::new(1.0, ui.visuals().weak_text_color());
    let mut plot =
        Plot::new(&graph.formula).allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    if let Some(&[_, y]) = lines[0].1.iter().find(|point| is_finite(point)) {
        plot = plot.include_y(y * (1.0 - FLATTEST)).include_y(y * (1.0 + FLATTEST));
    }
    if lines.len() > 1 {
        plot = plot.legend(Legend::default().position(Corner::RightTop).background_alpha(0.7));
    }
    if let Some([start, end]) = graph.span {
        plot = plot.include_x(start).include_x(end).set_margin_fraction([0.0, 0.08].into());
    }
    let plot =
        plot.x_grid_spacer(marks(85.0 / ui.available_width())).y_grid_spacer(marks(32.0 / ui.available_height()));
    let mark = |mark: GridMark, _: &_| crate::text::tidy(mark.value);
    let plot = plot.x_axis_formatter(mark).y_axis_formatter(mark).y_axis_min_width(34.0).min_size([40.0; 2].into());
    let plot = plot.grid_color(ui.visuals().widgets.noninteractive.bg_stroke.color).show(ui, |plot| {
        for ((name, points), color) in lines.iter().zip(colors) {
            for stretch in points.split(|point| !is_finite(point)).filter(|stretch| !stretch.is_empty()) {
                plot.line(Line::new(*name, stretch.to_vec()).color(color).width(1.8));
            }
            let head =
                points.iter().rfind(|point| graph.span.is_none() || point[0] <= now).filter(|point| is_finite(point));
            plot.points(Points::new(*name, Vec::from_iter(head.copied())).color(color).radius(3.5));
        }
        graph.span.inspect(|_| plot.vline(VLine::new("", now).stroke(cursor)));
    });
    look::named(plot.response, &format!("Plot of {}", graph.formula));
}

/// Round numbers along an axis, at least this share of it apart. The library's own go by tens, which can leave just one.
fn marks(share: f32) -> impl Fn(GridInput) -> Vec<GridMark> {
    move |GridInput { bounds: (low, high), .. }| {
        let step_size = impel_render::round_step((high - low) * f64::from(share.clamp(0.02, 0.5)));
        let values = (0..60).map(|k| ((low / step_size).ceil() + f64::from(k)) * step_size);
        values.take_while(|&value| value <= high).map(|value| GridMark { value, step_size }).collect()
    }
}
