//! The words and marks about a picture's edges.

use glam::{DVec2, dvec2};
use vello_cpu::kurbo::Rect;

use super::Sight;
use crate::camera::Camera;
use crate::font;
use crate::list::{Align, DrawList, Pen, Text, line};
use crate::number::{decade, fixed, round_step, show};
use crate::stage::vector;

/// In units of lettering.
const MARGIN: f64 = 18.0;
const ROW: f64 = 28.0;
const READOUT_SIZE: f64 = 18.0;
const GUIDE_SIZE: f64 = 15.0;
const FINEST_GRID: f64 = 56.0;
const FIGURES: i32 = 4;

/// The round length between the grid's lines, which the scale shows.
pub(super) fn grid_step(camera: &Camera) -> f64 {
    round_step(FINEST_GRID * camera.unit / camera.scale)
}

/// Draws a panel in a top corner, for rows this wide. Gives the left end of each row's middle line.
pub(super) fn card(sight: &Sight, corner: Align, width: f64, rows: usize, list: &mut DrawList) -> Vec<DVec2> {
    let (unit, size) = (sight.camera.unit, sight.camera.size);
    let (margin, padding) = (MARGIN * unit, dvec2(14.0, 7.0) * unit);
    let outer = dvec2(width, ROW * unit * rows as f64) + 2.0 * padding;
    let origin = dvec2(if corner == Align::Start { margin } else { size.x - margin - outer.x }, margin).round();
    if rows > 0 {
        let panel = Rect::from_origin_size((origin.x + 0.5, origin.y + 0.5), (outer.x.round(), outer.y.round()));
        let panel = panel.to_rounded_rect(9.0 * unit);
        let paper = if sight.theme.dark {
            sight.theme.tone(0.07)
        } else {
            sight.theme.background.mix(crate::Rgba::WHITE, 0.75)
        };
        list.fill(panel, paper.with_opacity(0.94));
        list.stroke(panel, Pen::new(sight.theme.ink.with_opacity(0.13), 1.0));
    }
    (0..rows).map(|row| origin + padding + DVec2::Y * ROW * unit * (row as f64 + 0.5)).collect()
}

pub(super) fn readouts(sight: &Sight, list: &mut DrawList) {
    let (size, gap) = (READOUT_SIZE * sight.camera.unit, 18.0 * sight.camera.unit);
    let mut widths = [0.0_f64; 2];
    let mut rows = Vec::new();
    for ((label, formula), &(peak, whole)) in sight.model.view.readouts.iter().zip(&sight.stage.peaks.readouts) {
        let spell = |parts: [f64; 3]| {
            let is_count = |part: f64| whole && part == part.round() && (1.0..1e9).contains(&peak.max(part.abs()));
            let digits = |&part: &f64| if is_count(part) { fixed(part, 0) } else { show(part, peak, FIGURES) };
            let parts: Vec<String> = parts[..formula.outputs()].iter().map(digits).collect();
            if parts.len() > 1 { format!("({})", parts.join(", ")) } else { parts.concat() }
        };
        let value = vector(sight.frame, formula).map_or("–".into(), |value| spell(value.to_array()));
        let label = font::fit(label, size, 0.4 * sight.camera.size.x);
        // Room for the widest value seen keeps the panel still.
        let value_width = font::width(&value, size).max(font::width(&spell([-peak; 3]), size));
        widths = [widths[0].max(font::width(&label, size)), widths[1].max(value_width)];
        rows.push((label, value));
    }
    let width = widths[0] + gap + widths[1];
    for (at, (label, value)) in card(sight, Align::Start, width, rows.len(), list).into_iter().zip(rows) {
        list.text(Text::new(label, at, size, sight.theme.tone(0.68), Align::Start));
        list.text(Text::new(value, at + DVec2::X * width, size, sight.theme.ink, Align::End));
    }
}

/// A bar as long as a square of the grid, in 2D, and the time.
pub(super) fn scale_and_clock(sight: &Sight, list: &mut DrawList) {
    let (camera, color) = (sight.camera, sight.theme.tone(0.62));
    let (unit, size) = (camera.unit, GUIDE_SIZE * camera.unit);
    let y = (camera.size.y - 15.0 * unit).floor() + 0.5;
    if sight.is_flat() {
        let step = grid_step(camera);
        let [left, right] = [0.0, step * camera.scale].map(|x| dvec2((MARGIN * unit + x).floor() + 0.5, y));
        let tick = DVec2::Y * (4.0 * unit).round();
        let bar = [[left - tick, left + tick], [left, right], [right - tick, right + tick]].into_iter().flat_map(line);
        list.stroke(bar.collect::<vello_cpu::kurbo::BezPath>(), Pen::new(color, unit.round().max(1.0)));
        list.text(Text::new(show(step, 0.0, 1), right + DVec2::X * 8.0 * unit, size, color, Align::Start));
    }
    // The last figure turns over ten to a hundred times in a second of playback.
    let (t, speed) = (sight.frame.time(), sight.model.view.speed);
    let scale = t.abs().max(speed);
    let time = show(t, scale, (decade(scale) - decade(speed / 10.0) + 1).clamp(2, 7));
    list.text(Text::new(format!("t = {time}"), dvec2(camera.size.x - MARGIN * unit, y), size, color, Align::End));
}
