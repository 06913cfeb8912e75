//! When a pair next meets, by conservative advancement.
//!
//! A gap is bounded from below by g + u·t + a·t²/2 − j·t³/6, with its rate u, the least that its second derivative a
//! can be, and a bound j on the jerk. Nothing meets before that reaches zero, so the search goes there and looks again.

use glam::DVec3;
use impel_geometry::{self as geometry, ContactPoint};

use super::paths::{Moving, Turn};
use crate::model::Model;
use crate::solver::broad_phase::CandidatePair;
use crate::solver::exact::cache::Contact;
use crate::solver::exact::contacts::LOOKOUT;
use crate::solver::scale::{self, NEGLIGIBLE};
use crate::state::{Paths, State};

/// After this many advances the search reports the time that it has reached, and a later one goes on from there.
const MOST_ADVANCES: usize = 256;
/// The share of its size that a pair may move between looks, where its contact points do not show every part that is near.
const BLIND_TRAVEL: f64 = 0.5;

/// Within this many times the touching distance the contact points are always looked at, since a point has a skin.
const NEAR: f64 = 1e3;

/// A step may be this many times the shortest. A step that is taken again has other paths, and its tries would
/// otherwise close in on that length from above without ever reaching it.
const LEEWAY: f64 = 1.2;

/// An impact on the paths. Times count from the step's start.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub time: f64,
    /// How long after that the pair still only touches.
    pub grace: f64,
    /// How long it takes to sink as deep as the slop allows. No step need be shorter.
    pub shortest: f64,
    /// A place on the first body's side of a thin line.
    pub hint: DVec3,
}

impl Hit {
    /// Where a step of this length should end instead, if it overshoots.
    pub fn cut(&self, length: f64) -> Option<f64> {
        (length > (self.time + self.grace).max(LEEWAY * self.shortest)).then_some(self.time.max(self.shortest))
    }
}

/// The motion of a step.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub model: &'a Model,
    /// The state at its start.
    pub from: &'a State,
    pub paths: &'a dyn Paths,
    pub turns: &'a [Turn],
    /// The overlap that is allowed, as a share of a body's size.
    pub slop: f64,
}

/// A pair at one moment, and bounds on how its sides move against each other.
struct Approach {
    first: Moving,
    second: Option<Moving>,
    acceleration: DVec3,
    speed: f64,
    /// A bound on the size of their outlines' relative acceleration, but for the centripetal part.
    acceleration_bound: f64,
    /// The most that turning adds to a gap's second derivative.
    centripetal: f64,
    jerk: f64,
}

impl Approach {
    /// The time that it takes, at least, to move a distance; up to `horizon`.
    fn time_to_travel(&self, distance: f64, horizon: f64) -> f64 {
        safe_time(distance, -self.speed, -self.acceleration_bound, self.jerk, horizon)
    }

    fn travel(&self, time: f64) -> f64 {
        (self.speed + (0.5 * self.acceleration_bound + self.jerk * time / 6.0) * time) * time
    }

    /// How fast that rate grows, but for `centripetal`.
    fn pull(&self, contact: &ContactPoint) -> f64 {
        let second = self.second.map_or(DVec3::ZERO, |second| second.spin_up_at(contact.point));
        contact.normal.dot(self.acceleration + self.first.spin_up_at(contact.point) - second)
    }

    /// How fast a contact point's gap grows.
    fn rate(&self, contact: &ContactPoint) -> f64 {
        let second = self.second.map_or(DVec3::ZERO, |second| second.velocity_at(contact.point));
        contact.normal.dot(self.first.velocity_at(contact.point) - second)
    }
}

impl Sweep<'_> {
    pub fn moving(&self, candidate: &CandidatePair, after: f64) -> (Moving, Option<Moving>) {
        let on = |body| Moving::on(self.paths, self.turns, body, after);
        (on(candidate.body), candidate.second_body().map(on))
    }

    #[inline]
    fn approach(&self, candidate: &CandidatePair, after: f64) -> Approach {
        let (first, second) = self.moving(candidate, after);
        let (mut velocity, mut acceleration) = (first.twist.linear, first.acceleration);
        let mut jerk = self.paths.jerk_bound(candidate.body);
        if let (Some(second), Some(body)) = (&second, candidate.second_body()) {
            velocity -= second.twist.linear;
            acceleration -= second.acceleration;
            jerk += self.paths.jerk_bound(body);
        }
        let (mut speed, mut acceleration_bound, mut spin, mut centripetal) =
            (velocity.length(), acceleration.length(), 0.0, 0.0);
        for side in std::iter::once(&first)
            .chain(&second)
            .filter(|side| side.tumble() != DVec3::ZERO || side.spin_up != DVec3::ZERO)
        {
            let (rate, radius) = (side.tumble().length(), side.placed.shape.bounding_radius());
            speed += rate * radius;
            acceleration_bound += side.spin_up.length() * radius;
            spin += rate;
            // Twice the centripetal part, for the spin of a tumbling box wanders.
            centripetal += 2.0 * rate * rate * radius;
        }
        // A box's face turns under whatever touches it.
        centripetal += if second.is_some() { 2.0 * spin * speed } else { 0.0 };
        Approach { first, second, acceleration, speed, acceleration_bound, centripetal, jerk }
    }

    /// A lower bound on the distance between a pair's sides, tight up to `within`.
    fn distance(&self, candidate: &CandidatePair, at: &Approach, within: f64) -> f64 {
        let (dimensions, first) = (self.model.world.dimensions, &at.first.placed);
        match (at.second, candidate.surface(self.model)) {
            (Some(Moving { placed: second, .. }), _) => {
                let radii = first.shape.bounding_radius() + second.shape.bounding_radius();
                let bound = first.position.distance(second.position) - radii;
                if bound > within.min(radii) { bound } else { geometry::apart(dimensions, first, &second).gap }
            }
            (None, Some(surface)) => geometry::clearance(dimensions, first, surface, within),
            (None, None) => f64::INFINITY,
        }
    }

    /// The first impact of a pair from `start` to `end`, leaving out the contacts in `rows`, which the solver keeps.
    pub fn time_of_impact(
        &self,
        candidate: &CandidatePair,
        rows: &[Contact],
        [start, end]: [f64; 2],
        points: &mut Vec<ContactPoint>,
    ) -> Option<Hit> {
        if rows.first().is_some_and(|contact| contact.clearance == f64::INFINITY) {
            return None;
        }
        let mut at = self.approach(candidate, start);
        if rows.first().is_some_and(|contact| at.travel(end - start) < contact.clearance) {
            return None;
        }
        let sees_all = candidate
            .surface(self.model)
            .is_some_and(|surface| geometry::shows_all(at.first.placed.shape, surface))
            || at.second.is_some_and(|second| geometry::has_sole_contact(at.first.placed.shape, second.placed.shape));
        let blind = if sees_all { f64::INFINITY } else { BLIND_TRAVEL * candidate.size };
        let (mut time, mut safe, mut longest, mut hint) = (start, start, f64::INFINITY, at.first.placed.position);
        if let Some(Contact { point: contact, .. }) = rows.first() {
            hint = contact.point + contact.normal * blind.min(candidate.size);
        }
        for _ in 0..MOST_ADVANCES {
            let (left, touching) = (end - time, scale::touching(candidate.size, at.first.placed.position));
            let travel = at.travel(left) + touching;
            let distance = if sees_all { 0.0 } else { self.distance(candidate, &at, 2.0 * travel) };
            let mut advance = if sees_all { left } else { at.time_to_travel(distance.max(blind), left) };
            let mut met = None;
            if distance < blind.min(travel) + NEAR * touching {
                let sides = (&at.first.placed, at.second.as_ref().map(|second| &second.placed));
                // A resting pair is looked at as `solve_velocities` will, so that both see the same features.
                let margin = travel.min(blind).max(if rows.is_empty() { 0.0 } else { LOOKOUT * candidate.size });
                candidate.contact_points((self.model, self.from), sides, hint, margin, points);
                for contact in
                    points.iter().filter(|contact| rows.iter().all(|row| row.point.feature != contact.feature))
                {
                    let (rate, pull) = (at.rate(contact), at.pull(contact));
                    if !rows.is_empty() && continues_rest(candidate, contact, rate, pull, at.speed, rows) {
                        continue;
                    }
                    if contact.gap <= 0.5 * touching && (rate < 0.0 || candidate.merges) {
                        met = met.filter(|&(gap, _, _)| gap < contact.gap).or(Some((contact.gap, rate, pull)));
                        continue;
                    }
                    let gap = contact.gap.max(0.25 * touching);
                    advance = safe_time(gap, rate, pull - at.centripetal, at.jerk, advance);
                }
            }
            match met {
                Some((gap, ..)) if gap < -touching && at.travel(time - safe) > touching => {
                    longest = 0.5 * (time - safe);
                    time = safe + longest;
                }
                Some((gap, rate, pull)) => {
                    let landing =
                        if rate < 0.0 && gap > 0.0 { safe_time(gap, rate, pull.min(0.0), 0.0, left) } else { 0.0 };
                    let depth = (self.slop * candidate.size).min(candidate.deepest(self.model, &at.first.placed));
                    let sink = |depth: f64| {
                        safe_time(depth, rate.min(0.0), pull.min(0.0) - at.centripetal, at.jerk, self.paths.length())
                    };
                    let shortest = sink(if candidate.merges { touching } else { depth.max(touching) });
                    return Some(Hit { time: time + landing, grace: sink(0.5 * touching), shortest, hint });
                }
                None if left <= 0.0 || (sees_all && advance >= left) || distance > travel => return None,
                None => {
                    (safe, hint) =
                        (time, if rows.is_empty() && distance > 0.0 { at.first.placed.position } else { hint });
                    time = (time + advance.min(longest)).max(time.next_up()).min(end);
                }
            }
            at = self.approach(candidate, time);
        }
        Some(Hit {
            time: safe,
            grace: 0.0,
            shortest: at.time_to_travel(BLIND_TRAVEL * self.slop * candidate.size, end),
            hint,
        })
    }
}

/// Whether a new contact point of a resting pair only carries on its rest, as on the next tile of flat ground.
fn continues_rest(
    candidate: &CandidatePair,
    contact: &ContactPoint,
    rate: f64,
    pull: f64,
    speed: f64,
    rows: &[Contact],
) -> bool {
    let height = NEGLIGIBLE * candidate.size;
    let level = rows.iter().any(|row| row.point.normal.dot(contact.normal) > 1.0 - NEGLIGIBLE);
    let slip = if level { NEGLIGIBLE * speed } else { 0.0 };
    contact.gap <= height && rate * rate <= 2.0 * pull.abs() * height + slip * slip
}

/// A time up to which gap + rate·t + pull·t²/2 − jerk·t³/6 stays positive, and no later than `horizon`.
fn safe_time(gap: f64, rate: f64, pull: f64, jerk: f64, horizon: f64) -> f64 {
    let first_root = |pull: f64| {
        let root = (rate * rate - 2.0 * pull * gap).sqrt();
        if rate < 0.0 && root >= 0.0 {
            2.0 * gap / (root - rate)
        } else if pull < 0.0 {
            (rate + root) / -pull
        } else {
            f64::INFINITY
        }
    };
    // Up to any time T the jerk takes at most j·T/3 off the pull. Too long a T is timid, so try shorter ones.
    let (mut trial, mut best) = (horizon, 0.0_f64);
    for _ in 0..6 {
        let time = first_root(pull - jerk * trial / 3.0);
        best = best.max(time.min(trial));
        if jerk == 0.0 || time >= 0.5 * trial {
            break;
        }
        trial = (trial * time).sqrt();
    }
    best
}
