//! Drops the points of a line that cannot be seen, so that a chart's size is bounded by its pixels and not by its
//! data. Every peak and corner stays.

use std::collections::HashSet;

use glam::DVec2;

/// How far a thinned line may stray, in pixels.
const TOLERANCE: f64 = 0.08;
/// A line that still has more points than this is a scribble, and what it draws over again is left out.
const SCRIBBLE: usize = 20_000;

/// The stretches to draw for one unbroken line, given in pixels.
pub(super) fn thin(points: &[DVec2]) -> Vec<Vec<DVec2>> {
    let points = straighten(&keep_extremes(points));
    if points.len() > SCRIBBLE { fresh_stretches(&points) } else { vec![points] }
}

/// Of each run of points within half a pixel's column, the first, lowest, highest and last (Jugel et al., "M4").
fn keep_extremes(points: &[DVec2]) -> Vec<DVec2> {
    let column = |point: &DVec2| (2.0 * point.x) as i64;
    let mut kept = Vec::new();
    for run in points.chunk_by(|a, b| column(a) == column(b)) {
        let by_height = |&a: &usize, &b: &usize| run[a].y.total_cmp(&run[b].y);
        let (low, high) = ((0..run.len()).min_by(by_height), (0..run.len()).max_by(by_height));
        let mut chosen = [0, low.unwrap_or(0), high.unwrap_or(0), run.len() - 1];
        chosen.sort_unstable();
        kept.extend(chosen.map(|k| run[k]));
    }
    kept.dedup();
    kept
}

/// Douglas and Peucker's simplification, a piece at a time so that its worst case stays linear.
fn straighten(points: &[DVec2]) -> Vec<DVec2> {
    const PIECE: usize = 256;
    let mut kept: Vec<DVec2> = points.first().copied().into_iter().collect();
    let last = points.len().saturating_sub(1);
    let mut spans: Vec<_> = (0..last).step_by(PIECE).rev().map(|from| (from, last.min(from + PIECE))).collect();
    while let Some((from, to)) = spans.pop() {
        let (start, chord) = (points[from], points[to] - points[from]);
        let stray = |k: usize| {
            let along = (points[k] - start).dot(chord) / chord.length_squared().max(f64::MIN_POSITIVE);
            (points[k].distance_squared(start + along.clamp(0.0, 1.0) * chord), k)
        };
        match (from + 1..to).map(stray).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((squared, k)) if squared > TOLERANCE * TOLERANCE => spans.extend([(k, to), (from, k)]),
            _ => kept.push(points[to]),
        }
    }
    kept
}

/// The stretches of a line that reach a pixel which no earlier stretch has.
fn fresh_stretches(points: &[DVec2]) -> Vec<Vec<DVec2>> {
    let mut inked = HashSet::new();
    let mut stretches: Vec<Vec<DVec2>> = Vec::new();
    for pair in points.windows(2) {
        let steps = pair[0].distance(pair[1]) as usize + 1;
        let before = inked.len();
        inked.extend((0..steps).map(|k| pair[0].lerp(pair[1], k as f64 / steps as f64).as_ivec2()));
        match stretches.last_mut() {
            _ if inked.len() == before => {}
            Some(stretch) if stretch.last() == Some(&pair[0]) => stretch.push(pair[1]),
            _ => stretches.push(pair.to_vec()),
        }
    }
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_corner_stays_where_it_is() {
        let points: Vec<_> = (0..=80_000).map(|k| DVec2::new(k as f64 / 100.0, (k as f64 - 31_234.0).abs())).collect();
        let kept = thin(&points).concat();
        assert!(kept.len() < 30 && kept.contains(&points[31_234]), "{kept:?}");
    }

    #[test]
    fn a_retraced_loop_is_drawn_once() {
        let points: Vec<_> = (0..300_000).map(|k| 200.0 * DVec2::from_angle(k as f64 * 0.05) + 300.0).collect();
        assert!(thin(&points).concat().len() < 5_000);
    }
}
