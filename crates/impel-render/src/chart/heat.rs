//! The cells of a heat map.

use std::collections::BTreeMap;

use glam::DVec2;
use vello_cpu::kurbo::{BezPath, Rect, Shape};

use super::HeatMap;
use super::axis::{Axis, drawable};
use crate::color::ramp;
use crate::list::DrawList;

/// Cells of nearly one colour are one path; there are this many colours.
const SHADES: f64 = 255.0;

/// Each column's index and its two edges, which lie half way to its neighbours, in increasing order.
pub(super) fn cells(middles: &[f64]) -> Vec<(usize, [f64; 2])> {
    let mut order: Vec<usize> = (0..middles.len()).filter(|&k| drawable(middles[k])).collect();
    order.sort_by(|&a, &b| middles[a].total_cmp(&middles[b]));
    let at = |place: usize| order.get(place).map(|&k| middles[k]);
    let edges = |place: usize, middle: f64| {
        let (before, after) = (at(place.wrapping_sub(1)).map(|at| middle - at), at(place + 1).map(|at| at - middle));
        let lone = middle.abs().max(1.0);
        [middle - 0.5 * before.or(after).unwrap_or(lone), middle + 0.5 * after.or(before).unwrap_or(lone)]
    };
    order.iter().enumerate().map(|(place, &k)| (k, edges(place, middles[k]))).collect()
}

/// Draws the cells. Their edges are put on whole pixels, so no seams show and cells too thin to see drop out.
pub(super) fn draw(map: &HeatMap, values: &Axis, place: impl Fn([f64; 2]) -> DVec2, list: &mut DrawList) {
    let mut paths: BTreeMap<u8, BezPath> = BTreeMap::new();
    let columns = cells(&map.xs);
    for (j, [bottom, top]) in cells(&map.ys) {
        for &(i, [left, right]) in &columns {
            let (low, high) = (place([left, top]).round(), place([right, bottom]).round());
            let value = map.values.get(j * map.xs.len() + i).filter(|&&value| drawable(value));
            if let Some(&value) = value.filter(|_| low.cmplt(high).all()) {
                let path = paths.entry((values.share(value) * SHADES).round() as u8).or_default();
                path.extend(Rect::new(low.x, low.y, high.x, high.y).path_elements(0.0));
            }
        }
    }
    for (shade, path) in paths {
        list.fill(path, ramp(f64::from(shade) / SHADES));
    }
}

/// Draws the scale of colours, from the bottom of `bar` to its top.
pub(super) fn draw_bar(bar: Rect, list: &mut DrawList) {
    const BANDS: usize = 64;
    for band in 0..BANDS {
        let bottom = bar.y1 - bar.height() * band as f64 / BANDS as f64;
        list.fill(Rect { y1: bottom, ..bar }, ramp((band as f64 + 0.5) / BANDS as f64));
    }
}
