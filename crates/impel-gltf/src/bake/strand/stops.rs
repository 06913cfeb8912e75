//! The one-sided rows: angle limits, folds and colliders. Each lets its gap close within a step and no further, so
//! nothing passes through however fast it comes.

use glam::DVec3;

use super::rows::{Row, Rows};
use super::{Bone, Pose, Strand, TURN};

/// The cosine of the sharpest bend between two bones, unless the pose has a sharper one. A bone that doubled back
/// would have no one shortest way to turn there, and would flip about its axis.
const SHARPEST_FOLD: f64 = -0.5;
/// A fold gets a row once its cosine is within this of the sharpest.
const FOLD_MARGIN: f64 = 0.4;
/// The share of the first bone, next to the anchor, that does not collide: it could not give way.
const STUMP: f64 = 0.1;
/// Where the anchor is inside a collider, the strand must come out this steeply.
const WAY_OUT: f64 = 0.5;
/// Strand lengths a second at which an overlap is undone.
const RECOVERY: f64 = 4.0;
/// As a share of a row's inverse effective mass. It bounds the impulses of rows that cannot all be met.
const COMPLIANCE: f64 = 1e-3;

/// What a row stops: a bone, and why.
type Key = (usize, Reason);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Limit,
    Fold,
    Collider(usize),
}

#[derive(Debug, Default)]
pub struct Stops {
    /// One for each of the stops' rows, in order.
    keys: Vec<Key>,
    /// The last step's impulses, scaled to this step.
    earlier: Vec<(Key, f64)>,
    /// The sine and cosine of each bone's limit, and the cosine within which it needs no row.
    cones: Vec<[f64; 3]>,
    /// How deep the anchor is in each collider.
    depths: Vec<f64>,
    time: f64,
    /// The most overlap that this step undoes.
    recovery: f64,
}

impl Stops {
    pub fn new(bones: &[Bone]) -> Self {
        let cone = |limit: f64| [libm::sin(limit), libm::cos(limit), libm::cos((limit - TURN[1]).max(0.0))];
        Self { cones: bones.iter().map(|bone| cone(bone.limit)).collect(), ..Self::default() }
    }

    /// Adds a row with this `gap`, which would shrink by `closing` within the step if the particles stood still.
    fn add(&mut self, rows: &mut Rows, key: Key, ends: [usize; 2], jacobian: [DVec3; 2], gap: f64, closing: f64) {
        let mut row = Row::new(&rows.particles, ends, jacobian);
        row.bias = (gap.max(-self.recovery) - closing) / self.time;
        row.compliance = COMPLIANCE * row.inverse_effective_mass;
        if let Ok(found) = self.earlier.binary_search_by_key(&key, |earlier| earlier.0) {
            row.apply(&mut rows.particles, self.earlier[found].1);
        }
        self.keys.push(key);
        rows.stops.push(row);
    }
}

impl Strand {
    /// Makes the rows that this step may need, and starts them off with their last forces.
    pub(super) fn lay_stops(&mut self, to: &Pose, time: f64, size: f64) {
        self.clear_stops(time, size);
        let (mut head, mut run) = (self.pose.anchor.position, 0.0);
        for k in 0..self.rods.len() {
            self.limit(k, to);
            self.fold(k, to);
            if !to.colliders.is_empty() {
                self.collide(k, to, head, run, size);
                head += self.rods[k].direction * self.rods[k].length;
                run += self.rods[k].length;
            }
        }
    }

    fn clear_stops(&mut self, time: f64, size: f64) {
        let (stops, bones, ratio) = (&mut self.stops, &self.traits.bones, time / self.last_step);
        stops.earlier.clear();
        stops.earlier.extend(stops.keys.drain(..).zip(self.rows.stops.drain(..).map(|row| row.impulse * ratio)));
        (stops.time, stops.recovery) = (time, RECOVERY * size * time);
        let (anchor, radius) = (self.pose.anchor.position, bones[0].radius * size);
        stops.depths.clear();
        stops
            .depths
            .extend(self.pose.colliders.iter().map(|collider| radius - collider.approach(anchor, DVec3::ZERO).gap));
    }

    /// Keeps a bone within a cone about its direction in the pose.
    #[inline]
    fn limit(&mut self, k: usize, to: &Pose) {
        let (rod, [sine, cosine, free]) = (&self.rods[k], self.stops.cones[k]);
        let along = to.spans[k].dot(rod.direction);
        if along > free * rod.next_length {
            return;
        }
        let (inward, across) = (to.spans[k] - rod.direction * along).normalize_and_length();
        if across > 0.0 {
            // Length × sin(limit − angle). The pose's own turning is no overlap, and is followed in full.
            let gap = sine * along - cosine * across;
            let before = self.pose.spans[k];
            let was = sine * before.dot(rod.direction) - cosine * before.cross(rod.direction).length();
            // A tail that slides round the cone's rim goes straight within a step, and so outward.
            let particles = &self.rows.particles;
            let slide = ((particles[k + 1].velocity - particles[k].velocity).dot(inward.cross(rod.direction))
                * self.stops.time)
                .abs();
            let outward = (0.5 * slide * slide * cosine / (sine * rod.length)).min(slide).max(0.0);
            self.stops.add(&mut self.rows, (k, Reason::Limit), [k + 1, k], [inward, -inward], was, was - gap + outward);
        }
    }

    /// Puts any bone that has ended a step outside its cone back on the rim. The rows are linear in the step, and a
    /// solve may run out of sweeps, so they alone hold a limit only roughly.
    pub(super) fn keep_limits(&mut self, to: &Pose) {
        for ((rod, span), &[sine, cosine, _]) in self.rods.iter_mut().zip(&to.spans).zip(&self.stops.cones) {
            if span.dot(rod.direction) < cosine * rod.length
                && let Some(axis) = span.try_normalize().filter(|axis| axis.dot(rod.direction) < cosine)
            {
                let outward = rod.direction.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
                rod.direction = axis * cosine + outward * sine;
            }
        }
    }

    /// Keeps a bone's tail away from the head of the bone before it.
    #[inline]
    fn fold(&mut self, k: usize, to: &Pose) {
        let [inner, outer] = [&self.rods[k.saturating_sub(1)], &self.rods[k]];
        if inner.direction.dot(outer.direction) > SHARPEST_FOLD + FOLD_MARGIN {
            return;
        }
        let (a, b) = (inner.length, outer.length);
        let least = (a * a + b * b + 2.0 * a * b * SHARPEST_FOLD).sqrt().min((to.spans[k - 1] + to.spans[k]).length());
        let (apart, distance) = (inner.direction * a + outer.direction * b).normalize_and_length();
        self.stops.add(&mut self.rows, (k, Reason::Fold), [k + 1, k - 1], [apart, -apart], distance - least, 0.0);
    }

    /// Keeps a bone, whose head is this `run` along the strand, clear of the colliders.
    fn collide(&mut self, k: usize, to: &Pose, head: DVec3, run: f64, size: f64) {
        // The share of the bone, from its head, that does not collide.
        let stump = if self.traits.joints_only {
            1.0
        } else if k == 0 {
            STUMP
        } else {
            0.0
        };
        let rod = self.rods[k];
        let span = rod.direction * rod.length;
        for (index, (collider, later)) in self.pose.colliders.iter().zip(&to.colliders).enumerate() {
            let approach = collider.approach(head + span * stump, span * (1.0 - stump));
            let along = stump + approach.along * (1.0 - stump);
            let allowed = (self.stops.depths[index] - WAY_OUT * run).max(0.0);
            let gap = approach.gap - self.traits.bones[k].radius * size + allowed;
            let closing = collider.advance(later, &approach, head + span * along);
            // However the bones turn, none of this one strays further from the anchor's own path.
            let carried = approach.normal.dot(to.anchor.position - self.pose.anchor.position);
            if gap + carried - closing < TURN[0] * (run + rod.length) {
                let sides = [approach.normal * along, approach.normal * (1.0 - along)];
                self.stops.add(&mut self.rows, (k, Reason::Collider(index)), [k + 1, k], sides, gap, closing);
            }
        }
    }
}
