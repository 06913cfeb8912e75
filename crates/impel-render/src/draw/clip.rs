//! Cuts shapes down to the picture and a margin, so that whatever is painted has modest coordinates. Points are as the
//! camera sees them, in homogeneous coordinates.

use glam::{DVec3, Vec3};

use crate::camera::{Camera, NEAR};

/// In units of lettering. It hides the ends of cut lines.
const MARGIN: f64 = 64.0;
const SIDES: usize = 5;

/// A corner of a polygon, with a colour or other values that vary linearly along its edges.
pub(super) type Corner = (DVec3, Vec3);

/// How far inside each side of the view a point is.
#[inline]
fn clearances(camera: &Camera, seen: DVec3) -> [f64; SIDES] {
    let half = (0.5 * camera.size + MARGIN * camera.unit) * seen.z;
    [seen.z - NEAR, half.x - seen.x, half.x + seen.x, half.y - seen.y, half.y + seen.y]
}

/// A bit for each side that the point is not inside.
#[inline]
pub(super) fn outside(camera: &Camera, seen: DVec3) -> u8 {
    clearances(camera, seen).iter().fold(0, |bits, &clearance| bits << 1 | u8::from(clearance >= 0.0) ^ 1)
}

/// The part of a polygon that is in view.
pub(super) fn polygon(camera: &Camera, mut corners: Vec<Corner>) -> Vec<Corner> {
    if corners.iter().any(|corner| outside(camera, corner.0) != 0) {
        for side in 0..SIDES {
            corners = cut(&corners, |seen| clearances(camera, seen)[side]);
        }
    }
    corners
}

/// The part of a polygon where a linear function is not negative (Sutherland and Hodgman).
pub(super) fn cut(corners: &[Corner], clearance: impl Fn(DVec3) -> f64) -> Vec<Corner> {
    let mut kept = Vec::with_capacity(corners.len() + 1);
    for (k, &from) in corners.iter().enumerate() {
        let to = corners[(k + 1) % corners.len()];
        let (here, there) = (clearance(from.0), clearance(to.0));
        if here >= 0.0 {
            kept.push(from);
        }
        // From the inner end, so that two polygons that share the edge agree.
        let (inner, outer, depth, overshoot) =
            if here >= 0.0 { (from, to, here, there) } else { (to, from, there, here) };
        if depth >= 0.0 && overshoot < 0.0 && overshoot.is_finite() {
            let share = depth / (depth - overshoot);
            kept.push((inner.0 + (outer.0 - inner.0) * share, inner.1.lerp(outer.1, share as f32)));
        }
    }
    kept
}

/// The part of a segment that is in view.
#[inline]
pub(super) fn segment(camera: &Camera, mut ends: [DVec3; 2]) -> Option<[DVec3; 2]> {
    if outside(camera, ends[0]) | outside(camera, ends[1]) == 0 {
        return Some(ends);
    }
    for side in 0..SIDES {
        let [a, b] = ends.map(|end| clearances(camera, end)[side]);
        match (a >= 0.0, b >= 0.0) {
            (true, true) => {}
            (true, false) => ends[1] = ends[0] + (ends[1] - ends[0]) * (a / (a - b)),
            (false, true) => ends[0] = ends[1] + (ends[0] - ends[1]) * (b / (b - a)),
            (false, false) => return None,
        }
    }
    ends.iter().all(|end| end.is_finite()).then_some(ends)
}
