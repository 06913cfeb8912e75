//! A string over ideal pulleys: the two runs from its ends to their nearest pulleys add up to a length L.
//!
//! With d each run's length, n the unit vector along it toward the pulley, and r each end's arm:
//!
//! C = L − d₁ − d₂
//! Ċ = n₁·(v₁ + ω₁ × r₁) + n₂·(v₂ + ω₂ × r₂)
//! J = [n₁, r₁ × n₁, n₂, r₂ × n₂]
//!
//! Each end also has a row that stops it just short of its pulley: C = d − d_least ≥ 0, with J = [−n, −r × n].

use glam::DVec3;

use super::{Anchor, Bound, Jacobian, Length, Pose, Row, direction};

/// d_least, as a share of the whole string.
pub(super) const STOP: f64 = 1e-3;
/// An end that has run up to its pulley is taken to swing on this share of the whole string, or steps would vanish.
pub(super) const SHORTEST_RUN: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub struct Pulley {
    anchors: [Anchor; 2],
    /// The nearest to each end.
    pulleys: [DVec3; 2],
    /// L
    runs: f64,
    /// Of the whole string.
    length: Length,
    bound: Bound,
}

impl Pulley {
    /// `via` holds at least one pulley.
    pub(super) fn new(anchors: [Anchor; 2], via: &[DVec3], length: Length, bound: Bound) -> Self {
        let between: f64 = via.array_windows().map(|[a, b]| a.distance(*b)).sum();
        Self { anchors, pulleys: [via[0], via[via.len() - 1]], runs: length.0[0] - between, length, bound }
    }

    pub(super) fn emit(&self, poses: &[Pose], elapsed: f64, mut out: impl FnMut(Row)) {
        let Self { length: Length([length, ..]), bound, .. } = *self;
        let [(first, first_run), (second, second_run)] = [0, 1].map(|end| {
            let (point, arm) = self.anchors[end].at(&poses[end]);
            let (normal, run) = direction(point, self.pulleys[end]);
            (Jacobian::along(normal, arm), run)
        });
        let (error, radius) =
            (self.runs - first_run - second_run, first_run.min(second_run).max(SHORTEST_RUN * length));
        let jacobians = [first, second];
        let mut string = Row::new(error, &jacobians, bound, [length, radius]);
        self.length.wind(&mut string, elapsed);
        out(string);
        for (end, (toward, run)) in [(first, first_run), (second, second_run)].into_iter().enumerate() {
            let mut jacobians = [Jacobian::default(); 2];
            jacobians[end] = Jacobian::along(-toward.linear, toward.arm);
            out(Row::new(run - STOP * length, &jacobians, Bound::AtLeast, [length, radius]));
        }
    }
}
