//! When a pair first crosses the cutoff along a step's paths.

use super::Members;
use crate::collide::Neighbours;
use crate::state::Paths;

/// A crossing is found in far fewer strides. A pair that needs more lingers at the edge, and is hurried on.
const PATIENCE: u32 = 64;

/// The first moment at which some pair has just crossed. `near` is working memory.
pub fn first_crossing(members: &Members, cutoff: f64, paths: &dyn Paths, near: &mut Neighbours) -> Option<f64> {
    let length = paths.length();
    let travel = |&index: &u32| {
        let [_, v, a] = paths.motion(index as usize, 0.0);
        length * (v.length() + length * (a.length() / 2.0 + length * paths.jerk_bound(index as usize) / 6.0))
    };
    let travels: Vec<f64> = members.indices.iter().map(travel).collect();
    near.update_places(&members.anchors, 0.5 * cutoff + travels.iter().copied().fold(0.0, f64::max), 0.0);
    let mut first = None;
    for [a, b] in near.pairs().map(|pair| pair.map(|member| member as usize)) {
        if (members.anchors[a].distance(members.anchors[b]) - cutoff).abs() <= travels[a] + travels[b] {
            let indices = [a, b].map(|member| members.indices[member] as usize);
            first = crossing(paths, indices, cutoff, first.unwrap_or(length)).or(first);
        }
    }
    first
}

/// Follows s = r² − c² up to `until`, in strides within which it cannot change sign: |s̈| = 2·|v² + d·a| is bounded, where
/// d, v and a are the pair's relative motion. The shortest stride doubles with use, to carry it over the edge.
fn crossing(paths: &dyn Paths, [a, b]: [usize; 2], cutoff: f64, until: f64) -> Option<f64> {
    let jerk = paths.jerk_bound(a) + paths.jerk_bound(b);
    let (mut after, mut shortest, mut was_within) = (0.0, f64::EPSILON * paths.length(), None);
    let mut strides = 0;
    loop {
        let (one, other) = (paths.motion(a, after), paths.motion(b, after));
        let [d, v, a] = [0, 1, 2].map(|k| one[k] - other[k]);
        let s = d.length_squared() - cutoff * cutoff;
        if *was_within.get_or_insert(s < 0.0) != (s < 0.0) {
            return Some(after);
        }
        if after >= until {
            return None;
        }
        let (gap, closing) = (s.abs(), -2.0 * s.signum() * d.dot(v));
        // The bound is taken over no more of the step than the pair needs to move by its own distance.
        let span = (until - after).min(d.length().max(cutoff) / v.length());
        let acceleration = a.length() + span * jerk;
        let speed = v.length() + span * acceleration;
        let bend = 2.0 * (speed * speed + (d.length() + span * speed) * acceleration);
        let root = (closing * closing + 2.0 * bend * gap).sqrt();
        let stride = if closing > 0.0 { 2.0 * gap / (closing + root) } else { (root - closing) / bend };
        let stride = stride.min(span).max(shortest);
        (after, strides) = ((after + stride).min(until), strides + 1);
        if stride == shortest || strides > PATIENCE {
            shortest *= 2.0;
        }
    }
}
