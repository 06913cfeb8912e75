//! Trails in 2D: a whole path is a line, and a recent one tapers to nothing.

use glam::DVec2;
use vello_cpu::kurbo::BezPath;

use crate::draw::{Sight, clip, trail_radius};
use crate::list::{DrawList, Pen, add_polygon};
use crate::trails::{Mark, Trails};

pub(super) fn draw(sight: &Sight, trails: &Trails, list: &mut DrawList) {
    for (id, path) in trails.paths() {
        let (radius, mut outline) = (trail_radius(sight, trails, path), BezPath::new());
        path.trace(id, sight.frame, sight.camera.scale, &mut |marks| {
            if path.span.is_finite() {
                taper(sight, marks, radius, &mut outline);
            } else {
                outline.extend(sight.lines(marks.iter().map(|mark| mark.0)));
            }
        });
        if path.span.is_finite() {
            list.fill(outline, path.color.with_opacity(if sight.theme.dark { 0.62 } else { 0.48 }));
        } else {
            list.stroke(outline, Pen::new(path.color.with_opacity(0.7), 2.0 * radius));
        }
    }
}

/// Adds the outline of a ribbon whose half-width falls with age from `radius`.
fn taper(sight: &Sight, marks: &[Mark], radius: f64, outline: &mut BezPath) {
    let camera = sight.camera;
    let mut spine: Vec<(DVec2, f64)> = Vec::with_capacity(marks.len());
    let mut close = |spine: &mut Vec<(DVec2, f64)>| {
        let side = |k: usize| {
            let (before, after) = (spine[k.saturating_sub(1)].0, spine[(k + 1).min(spine.len() - 1)].0);
            let along = (spine[k].0 - before).normalize_or_zero() + (after - spine[k].0).normalize_or_zero();
            along.normalize_or(DVec2::X).perp() * spine[k].1
        };
        let sides: Vec<DVec2> = (0..spine.len()).map(side).collect();
        let edge = |sign: f64| spine.iter().zip(&sides).map(move |(at, &side)| at.0 + side * sign);
        add_polygon(outline, edge(1.0).chain(edge(-1.0).rev()));
        spine.clear();
    };
    for pair in marks.windows(2) {
        let Some(ends) = clip::segment(camera, [pair[0].0, pair[1].0].map(|at| camera.see(at))) else {
            close(&mut spine);
            continue;
        };
        for (end, mark) in ends.into_iter().zip(pair).skip(usize::from(!spine.is_empty())) {
            let at = camera.pixel(end);
            if spine.last().is_none_or(|last| last.0.distance_squared(at) > 1.0) {
                spine.push((at, radius * (1.0 - mark.1)));
            }
        }
    }
    close(&mut spine);
}
