//! The darker rim that sets a flat face off from what lies around it.

use glam::DVec3;

/// A sharp corner moves inward by no more than this many times the rim's width.
const MITRE: f64 = 6.0;

/// A polygon whose corners run anticlockwise about a normal, with each side moved inward by `width`.
pub(super) fn inset(corners: &[DVec3], normal: DVec3, width: f64) -> impl Iterator<Item = DVec3> {
    let count = corners.len();
    let inward = move |side: usize| normal.cross(corners[(side + 1) % count] - corners[side]).normalize_or_zero();
    (0..count).map(move |corner| {
        let (before, after) = (inward((corner + count - 1) % count), inward(corner));
        let mitre = (before + after) / (1.0 + before.dot(after)).max(f64::EPSILON);
        corners[corner] + mitre.clamp_length_max(MITRE) * width
    })
}
