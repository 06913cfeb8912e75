//! Values between keys.

use glam::DVec3;

use crate::model::{Ease, Keys};

impl Keys {
    /// The value at `t`, with its first and second derivatives.
    ///
    /// The stretch between two keys is the one that holds `since`, the start of the step. A step that ends on a key so
    /// sees the motion that arrives there, and the next sees the one that leaves.
    pub fn motion(&self, t: f64, since: f64) -> [DVec3; 3] {
        let next = self.times.partition_point(|&time| time <= since);
        if next == 0 || next == self.times.len() {
            return [self.values[next.saturating_sub(1)], DVec3::ZERO, DVec3::ZERO];
        }
        let (start, span) = (self.times[next - 1], self.times[next] - self.times[next - 1]);
        let (from, chord) = (self.values[next - 1], self.slope(next - 1));
        let [leaving, arriving] = match self.ease {
            Ease::Smooth => [DVec3::ZERO; 2],
            Ease::Spline => [self.tangent(next - 1), self.tangent(next)],
            Ease::Linear => return [from + (t - start) * chord, chord, DVec3::ZERO],
        };
        let s = (t - start) / span;
        let (square, cube) = (3.0 * chord - 2.0 * leaving - arriving, leaving + arriving - 2.0 * chord);
        [
            from + (t - start) * (leaving + s * (square + s * cube)),
            leaving + s * (2.0 * square + 3.0 * s * cube),
            (2.0 * square + 6.0 * s * cube) / span,
        ]
    }

    /// From a key to the next.
    fn slope(&self, key: usize) -> DVec3 {
        (self.values[key + 1] - self.values[key]) / (self.times[key + 1] - self.times[key])
    }

    /// A spline's velocity on a key: that of the parabola through it and its neighbours.
    fn tangent(&self, key: usize) -> DVec3 {
        if key == 0 || key + 1 == self.times.len() {
            return DVec3::ZERO;
        }
        let (before, after) = (self.times[key] - self.times[key - 1], self.times[key + 1] - self.times[key]);
        (after * self.slope(key - 1) + before * self.slope(key)) / (before + after)
    }
}
