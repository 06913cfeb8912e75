//! Where each part of a chart goes. Lengths are in the SVG's units until they are multiplied by `scale`.

use std::collections::HashSet;

use glam::{DVec2, dvec2};
use vello_cpu::kurbo::{BezPath, Circle, Rect, Shape};

use super::axis::{Axis, drawable};
use super::{Chart, Mark, Panel, Series, heat, thin};
use crate::color::{Rgba, Theme, ramp};
use crate::font;
use crate::list::{Align, DrawList, Pen, Text, add_line, line, point};

const WIDTH: f64 = 900.0;
const MARGIN: f64 = 26.0;
const PANEL_GAP: f64 = 22.0;
const LEGEND_ROW: f64 = 22.0;
const LEGEND_ROWS: usize = 4;
/// Room for a colour bar, its ticks and its label.
const BAR_ROOM: f64 = 100.0;
const TITLE_SIZE: f64 = 19.0;
const LABEL_SIZE: f64 = 14.0;
const TICK_SIZE: f64 = 12.5;
/// A line with more points than this does not mark them.
const MARKED: usize = 60;

struct Page {
    list: DrawList,
    theme: Theme,
    scale: f64,
    /// The panels' left and right edges.
    sides: [f64; 2],
    x: Axis,
}

pub(super) fn draw(chart: &Chart, scale: f64) -> DrawList {
    let tall = chart.panels.iter().filter(|panel| !panel.short).count();
    let height = |panel: &Panel| if panel.short { 120.0 } else { (760.0 / (tall + 1) as f64).max(170.0).round() };
    let ys: Vec<Axis> = chart.panels.iter().map(|panel| axis(std::slice::from_ref(panel), 1, height(panel))).collect();
    let labels = ys.iter().flat_map(|axis| &axis.ticks).map(|(_, label)| font::width(label, TICK_SIZE));
    let has_bar = chart.panels.iter().any(|panel| panel.heat_map.is_some());
    let sides =
        [(MARGIN + 34.0 + labels.fold(0.0, f64::max)).round(), WIDTH - MARGIN - if has_bar { BAR_ROOM } else { 6.0 }];
    let theme = Theme::on(Rgba::WHITE);
    let x = axis(&chart.panels, 0, 0.7 * (sides[1] - sides[0]));
    let mut page = Page { list: DrawList::new([0; 2], theme.background), theme, scale, sides, x };

    let mut top = MARGIN;
    if !chart.title.is_empty() {
        let title = font::fit(&chart.title, TITLE_SIZE, WIDTH - MARGIN - sides[0]);
        page.write(Text::new(title, dvec2(sides[0], top + 6.0), TITLE_SIZE, theme.ink, Align::Start));
        top += 30.0;
    }
    for (panel, y) in chart.panels.iter().zip(&ys) {
        top += page.legend(panel, top);
        page.panel(panel, y, Rect::new(sides[0], top, sides[1], top + height(panel)));
        top += height(panel) + PANEL_GAP;
    }
    page.x_labels(&chart.x_label, top - PANEL_GAP);
    page.list.size = [WIDTH, top + 42.0].map(|side| (side * scale).round() as u32);
    page.list
}

/// The axis that fits the panels' `k`th coordinate along this length.
fn axis(panels: &[Panel], k: usize, length: f64) -> Axis {
    let series = || panels.iter().flat_map(|panel| &panel.series);
    let points = series().flat_map(|series| &series.points).filter(|point| point.iter().all(|&at| drawable(at)));
    let maps = || panels.iter().filter_map(|panel| panel.heat_map.as_ref());
    let edges = maps().flat_map(|map| heat::cells([&map.xs, &map.ys][k])).flat_map(|(_, edges)| edges);
    let runs_across = |series: &Series| {
        matches!(series.mark, Mark::Line | Mark::Dashed) && !series.points.windows(2).any(|two| two[1][0] < two[0][0])
    };
    let margin = match k {
        _ if maps().next().is_some() => 0.0,
        0 if series().all(runs_across) => 0.0,
        0 => 0.03,
        _ => 0.06,
    };
    Axis::fit(points.map(|point| point[k]).chain(edges), margin, length / 42.0 - 1.0 + k as f64)
}

impl Page {
    fn write(&mut self, text: Text) {
        self.list.text(Text { at: text.at * self.scale, size: text.size * self.scale, ..text });
    }

    /// A hairline, on whole pixels.
    fn rule(&mut self, from: DVec2, to: DVec2, strength: f32) {
        let ends = [from, to].map(|end| (end * self.scale).floor() + 0.5);
        self.list.stroke(line(ends), Pen::new(self.theme.tone(strength), 1.0));
    }

    fn across(&self, value: f64) -> f64 {
        self.sides[0] + self.x.share(value) * (self.sides[1] - self.sides[0])
    }

    fn color(&self, panel: &Panel, k: usize) -> Rgba {
        match panel.series[k].color {
            None if panel.series.len() > Theme::SERIES => ramp(0.9 * k as f64 / (panel.series.len() - 1) as f64),
            place => self.theme.series(place.unwrap_or(k)),
        }
    }

    /// Names the panel's series in rows from `top` down, and gives the height that they take.
    fn legend(&mut self, panel: &Panel, top: f64) -> f64 {
        const KEY: f64 = 22.0;
        let named: Vec<_> = panel.series.iter().enumerate().filter(|(_, series)| !series.label.is_empty()).collect();
        if named.iter().all(|(_, series)| series.label == panel.y_label) {
            return 0.0;
        }
        let [left, right] = self.sides;
        let (mut x, mut row) = (left, 0);
        for (shown, &(k, series)) in named.iter().enumerate() {
            let label = font::fit(&series.label, LABEL_SIZE, right - left - 2.0 * KEY);
            let width = KEY + 7.0 + font::width(&label, LABEL_SIZE);
            if x > left && x + width > right {
                (x, row) = (left, row + 1);
            }
            let y = top + 8.0 + row as f64 * LEGEND_ROW;
            if row == LEGEND_ROWS {
                let rest = format!("and {} more", named.len() - shown);
                self.write(Text::new(rest, dvec2(x, y), LABEL_SIZE, self.theme.tone(0.65), Align::Start));
                break;
            }
            let [from, middle, to] = [0.0, 0.5, 1.0].map(|share| dvec2(x + share * KEY, y) * self.scale);
            self.mark(series, self.color(panel, k), vec![vec![from, to]], &[middle]);
            self.write(Text::new(label, dvec2(x + KEY + 7.0, y), LABEL_SIZE, self.theme.ink, Align::Start));
            x += width + 22.0;
        }
        (row + 1) as f64 * LEGEND_ROW + 6.0
    }

    fn panel(&mut self, panel: &Panel, y: &Axis, frame: Rect) {
        let down = |value: f64| frame.y1 - y.share(value) * frame.height();
        let grid = panel.heat_map.is_none();
        for x in self.x.ticks.iter().map(|&(value, _)| self.across(value)).collect::<Vec<_>>() {
            self.rule(dvec2(x, if grid { frame.y0 } else { frame.y1 }), dvec2(x, frame.y1), 0.07);
            self.rule(dvec2(x, frame.y1), dvec2(x, frame.y1 + 5.0), 0.5);
        }
        for (value, label) in &y.ticks {
            let at = dvec2(frame.x0, down(*value));
            if grid {
                self.rule(at, at.with_x(frame.x1), if *value == 0.0 { 0.3 } else { 0.1 });
            } else {
                self.rule(at, at - dvec2(5.0, 0.0), 0.5);
            }
            self.write(Text::new(label, at - dvec2(9.0, 0.0), TICK_SIZE, self.theme.tone(0.72), Align::End));
        }
        self.rule(dvec2(frame.x0, frame.y1), dvec2(frame.x1, frame.y1), 0.5);
        self.side_label(&y.caption(&panel.y_label), MARGIN + 4.0, frame);

        let (x, scale) = (self.x.clone(), self.scale);
        let place = |[u, v]: [f64; 2]| dvec2(frame.x0 + x.share(u) * frame.width(), down(v)) * scale;
        if let Some(map) = &panel.heat_map {
            let values = Axis::fit(map.values.iter().copied(), 0.0, frame.height() / 50.0);
            heat::draw(map, &values, place, &mut self.list);
            self.color_bar(&map.label, &values, frame);
        }
        for (k, series) in panel.series.iter().enumerate() {
            let runs = series.points.split(|point| !point.iter().all(|&at| drawable(at)));
            let runs: Vec<Vec<DVec2>> = runs.map(|run| run.iter().copied().map(place).collect()).collect();
            let lines = runs.iter().filter(|_| series.mark != Mark::Points).flat_map(|run| thin::thin(run));
            self.mark(series, self.color(panel, k), lines.collect(), &runs.concat());
        }
    }

    /// Draws a series as its lines, its points or both. These are in pixels.
    fn mark(&mut self, series: &Series, color: Rgba, lines: Vec<Vec<DVec2>>, points: &[DVec2]) {
        let mut dots: Vec<DVec2> = Vec::new();
        if series.mark != Mark::Points {
            let mut path = BezPath::new();
            for stretch in lines {
                if stretch.len() > 1 { add_line(&mut path, stretch) } else { dots.extend(stretch) }
            }
            self.list.stroke(path, Pen { color, width: 2.0 * self.scale, dashed: series.mark == Mark::Dashed });
        }
        let many = series.points.len() > MARKED;
        if series.mark == Mark::Points || series.mark == Mark::LineAndPoints && !many {
            let mut taken = HashSet::new();
            dots = points.iter().copied().filter(|at| taken.insert((*at / (1.5 * self.scale)).as_ivec2())).collect();
        }
        let (radius, opacity) = if many { (2.2, 0.6) } else { (3.5, 1.0) };
        let path: BezPath =
            dots.iter().flat_map(|&at| Circle::new(point(at), radius * self.scale).to_path(0.1)).collect();
        self.list.fill(path, color.with_opacity(opacity));
    }

    fn color_bar(&mut self, label: &str, values: &Axis, frame: Rect) {
        let bar = Rect { x0: frame.x1 + 16.0, x1: frame.x1 + 32.0, ..frame };
        heat::draw_bar(bar.scale_from_origin(self.scale).round(), &mut self.list);
        for (value, label) in &values.ticks {
            let at = dvec2(bar.x1 + 7.0, bar.y1 - values.share(*value) * bar.height());
            self.write(Text::new(label, at, TICK_SIZE, self.theme.tone(0.72), Align::Start));
        }
        self.side_label(&values.caption(label), WIDTH - MARGIN, frame);
    }

    fn side_label(&mut self, words: &str, x: f64, frame: Rect) {
        let words = font::fit(words, LABEL_SIZE, frame.height() + PANEL_GAP);
        let text = Text::new(words, dvec2(x, frame.center().y), LABEL_SIZE, self.theme.ink, Align::Middle);
        self.write(Text { upright: true, ..text });
    }

    fn x_labels(&mut self, label: &str, bottom: f64) {
        for (value, label) in self.x.ticks.clone() {
            let at = dvec2(self.across(value), bottom + 17.0);
            self.write(Text::new(label, at, TICK_SIZE, self.theme.tone(0.72), Align::Middle));
        }
        let [left, right] = self.sides;
        let words = font::fit(&self.x.caption(label), LABEL_SIZE, right - left);
        self.write(Text::new(
            words,
            dvec2(0.5 * (left + right), bottom + 41.0),
            LABEL_SIZE,
            self.theme.ink,
            Align::Middle,
        ));
    }
}
