//! The narrow phase: finds the contact points of a state, and carries the cached ones over to them.

use std::collections::BTreeMap;

use glam::DVec3;
use impel_geometry::{ContactPoint, has_sole_contact};

use super::cache::{Contact, take_pair};
use crate::model::Model;
use crate::solver::ContactEvent;
use crate::solver::broad_phase::CandidatePair;
use crate::solver::scale::{self, NEGLIGIBLE};
use crate::state::{Column, State};

/// How far, as a share of its size, the search looks round a pair that already rests.
pub const LOOKOUT: f64 = 0.1;
/// The cosine of the angle within which a contact on a new tile or corner carries on an old one.
pub const SAME_NORMAL: f64 = 0.995;
/// A body is deep inside another from this share of their size on.
const ENGULFED: f64 = 0.5;
/// How many others a body is parted from at once, of those that it lies deep inside. A thousand bodies born at one
/// point would otherwise make half a million rows.
const MOST_ENGULFED: usize = 12;

/// What a search is after, besides the contacts that touch or carry a load.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// Both in the order of their keys: the candidate pairs, and the contacts to carry on.
    pub pairs: &'a [CandidatePair],
    pub old: &'a [Contact],
    /// The state that the bodies came from.
    pub from: &'a State,
    /// The time since then, if it is long enough to tell how fast the points move.
    pub elapsed: Option<f64>,
    /// The speculative margin: the gap up to which a pair's points count although they are open.
    pub margin: &'a dyn Fn(&CandidatePair) -> f64,
}

impl<'a> Search<'a> {
    /// For what touches.
    pub fn touching(pairs: &'a [CandidatePair], old: &'a [Contact], from: &'a State) -> Self {
        Self { pairs, old, from, elapsed: None, margin: &|_| 0.0 }
    }
}

/// The contacts that are rows. Each is one block, and they follow the joints' blocks.
#[derive(Debug, Default)]
pub struct Contacts {
    /// In the order of their keys.
    pub list: Vec<Contact>,
    pub first_block: usize,
    /// The pairs that touch and should merge.
    pub merging: Vec<ContactEvent>,
    points: Vec<ContactPoint>,
}

impl Contacts {
    /// The contact that a block stands for, if any.
    #[inline]
    pub fn of(&self, block: usize) -> Option<&Contact> {
        self.list.get(block.checked_sub(self.first_block)?)
    }

    #[inline]
    pub fn of_mut(&mut self, block: usize) -> Option<&mut Contact> {
        self.list.get_mut(block.checked_sub(self.first_block)?)
    }

    /// Fills `list` and `merging`.
    pub fn find(&mut self, model: &Model, state: &State, search: Search) {
        let (dimensions, mut rest, mut engulfed) = (model.world.dimensions, search.old, BTreeMap::new());
        self.list.clear();
        self.merging.clear();
        for candidate in search.pairs {
            let old = take_pair(&mut rest, candidate.key);
            let first = state.bodies.placed(dimensions, candidate.body);
            let second = candidate.second_body().map(|body| state.bodies.placed(dimensions, body));
            let open = (search.margin)(candidate).max(scale::touching(candidate.size, first.position));
            let margin = open + if old.is_empty() { NEGLIGIBLE } else { LOOKOUT } * candidate.size;
            let hint = match old.first() {
                Some(Contact { point, .. }) => point.point + point.normal * (LOOKOUT * candidate.size),
                None => search.from.bodies.vector(Column::POSITION, candidate.body),
            };
            candidate.contact_points((model, state), (&first, second.as_ref()), hint, margin, &mut self.points);
            if old.is_empty() && self.points.iter().all(|point| point.gap > open) {
                continue;
            }
            if candidate.merges {
                self.merging.push(candidate.key);
                continue;
            }
            let is_deep = || self.points.iter().any(|point| point.gap < -ENGULFED * candidate.size);
            if let Some(both) = candidate.second_body().filter(|_| is_deep()).map(|body| [candidate.body, body]) {
                if both.iter().all(|body| engulfed.get(body).is_some_and(|&count| count >= MOST_ENGULFED)) {
                    continue;
                }
                both.into_iter().for_each(|body| *engulfed.entry(body).or_insert(0) += 1);
            }
            let has_one_point = second.is_some_and(|second| has_sole_contact(first.shape, second.shape));
            let clearance = if has_one_point { f64::INFINITY } else { margin };
            self.add_pair((model, state), &search, candidate, old, [open, clearance]);
        }
    }

    /// Adds those of a pair's `points` that are within `open` or carry a load. Any others are beyond `clearance`.
    fn add_pair(
        &mut self,
        (model, state): (&Model, &State),
        search: &Search,
        candidate: &CandidatePair,
        old: &[Contact],
        gaps: [f64; 2],
    ) {
        let (start, [open, mut clearance]) = (self.list.len(), gaps);
        let timing = search.elapsed.filter(|_| candidate.friction > 0.0 || candidate.has_compound).map(|elapsed| {
            let place = |state: &State, body| state.bodies.vector(Column::POSITION, body);
            let travel = |body| place(state, body) - place(search.from, body);
            (elapsed.recip(), [travel(candidate.body), candidate.second_body().map_or(DVec3::ZERO, travel)])
        });
        for point in &self.points {
            let earlier = predecessor(point, old, &self.points);
            let is_near = point.gap <= NEGLIGIBLE * candidate.size;
            let holds = earlier.is_some_and(|old| is_near || old.force + old.impulse != DVec3::ZERO);
            if !(holds || point.gap <= open || is_flush(point, &self.points, open, candidate.size)) {
                clearance = clearance.min(point.gap);
                continue;
            }
            let mut contact = earlier.map_or_else(|| Contact::new(*candidate, *point), |old| *old);
            if let Some((per_time, travels)) =
                timing.filter(|_| earlier.is_some_and(|old| old.point.feature == point.feature))
            {
                contact.arm_rates = travels.map(|travel| (point.point - contact.point.point - travel) * per_time);
            }
            self.list.push(Contact { candidate: candidate.at(model, state, point), point: *point, ..contact });
        }
        self.list[start..].iter_mut().for_each(|contact| contact.clearance = clearance);
    }
}

/// The old contact that a point carries on: the one on the same features, or else the nearest of those whose features
/// are gone, if it faces the same way and the point is its nearest.
fn predecessor<'a>(point: &ContactPoint, old: &'a [Contact], points: &[ContactPoint]) -> Option<&'a Contact> {
    let is_new = |point: &&ContactPoint| old.iter().all(|contact| contact.point.feature != point.feature);
    old.iter().find(|contact| contact.point.feature == point.feature).or_else(|| {
        old.iter().find(|Contact { point: gone, candidate, .. }| {
            let distance = |point: &&ContactPoint| point.point.distance_squared(gone.point);
            let heir = points.iter().filter(is_new).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            points.iter().all(|point| point.feature != gone.feature)
                && heir.is_some_and(|heir| heir.feature == point.feature)
                && point.normal.dot(gone.normal) > SAME_NORMAL
                && point.gap <= gone.gap.max(0.0) + scale::CORRECTABLE * candidate.size
        })
    })
}

/// Whether a point lies on one face with another that is within `open`, and is itself as good as closed. A face that
/// lands flat but for round-off would otherwise land corner by corner, and start to spin.
pub fn is_flush(point: &ContactPoint, points: &[ContactPoint], open: f64, size: f64) -> bool {
    point.gap <= NEGLIGIBLE * size
        && points.iter().any(|other| other.gap <= open && other.normal.dot(point.normal) > SAME_NORMAL)
}
