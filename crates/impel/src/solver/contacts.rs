//! Finds the contacts of a state, and makes rows of them.

use std::ops::{Deref, DerefMut};

use glam::DVec3;
use impel_geometry::{ContactPoint, has_sole_contact};

use super::Solver;
use super::memory::{Contact, Load, take_pair};
use super::pairing::Pairing;
use super::rows::WORLD;
use super::scale::{self, NEGLIGIBLE};
use crate::model::Model;
use crate::state::{Column, State};

/// How far, as a share of its size, the search looks round a pair that already rests.
pub const LOOKOUT: f64 = 0.1;
/// The cosine of the angle within which a contact on a new tile or corner carries on an old one.
pub const SAME_NORMAL: f64 = 0.995;
/// How many others a body is parted from at once, of those that it lies deep inside. A thousand bodies born at one
/// point would otherwise make half a million rows.
const MOST_ENGULFED: u8 = 12;

/// A body is deep inside another from this share of their size on.
const ENGULFED: f64 = 0.5;

/// The contacts that are rows, in the order of their keys. Each is one block, and they follow the links' blocks.
#[derive(Debug, Default)]
pub struct Contacts {
    list: Vec<Contact>,
    pub first_block: usize,
}

impl Contacts {
    /// The contact that a block stands for, unless it is a link's.
    #[inline]
    pub fn of(&self, block: usize) -> Option<&Contact> {
        self.list.get(block.checked_sub(self.first_block)?)
    }

    pub fn of_mut(&mut self, block: usize) -> Option<&mut Contact> {
        self.list.get_mut(block.checked_sub(self.first_block)?)
    }

    /// The block of the contact at this place in the list.
    #[inline]
    pub fn block(&self, contact: usize) -> usize {
        self.first_block + contact
    }
}

impl Deref for Contacts {
    type Target = Vec<Contact>;

    fn deref(&self) -> &Vec<Contact> {
        &self.list
    }
}

impl DerefMut for Contacts {
    fn deref_mut(&mut self) -> &mut Vec<Contact> {
        &mut self.list
    }
}

/// What a search is after, besides the contacts that touch or carry a load.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The contacts to carry on, in the order of their keys.
    pub old: &'a [Contact],
    /// The state that the bodies came from.
    pub from: &'a State,
    /// The gap up to which a pair's touches count although they are open.
    pub within: &'a dyn Fn(&Pairing) -> f64,
}

impl Solver {
    /// Fills `contacts` from `pairings`, and `merging` with the pairs that touch and should merge.
    pub(super) fn find_contacts(&mut self, model: &Model, state: &State, search: Search) {
        let (dimensions, mut rest) = (model.world.dimensions, search.old);
        self.contacts.clear();
        self.merging.clear();
        self.engulfed.clear();
        self.engulfed.resize(if self.pairings.is_empty() { 0 } else { state.bodies.len() }, 0);
        for pairing in &self.pairings {
            let old = take_pair(&mut rest, pairing.key);
            let first = state.bodies.placed(dimensions, pairing.row);
            let second = pairing.second_row().map(|row| state.bodies.placed(dimensions, row));
            let open = (search.within)(pairing).max(scale::touching(pairing.size, first.position));
            let margin = open + if old.is_empty() { NEGLIGIBLE } else { LOOKOUT } * pairing.size;
            let hint = match old.first() {
                Some(Contact { touch, .. }) => touch.point + touch.normal * (LOOKOUT * pairing.size),
                None => search.from.bodies.vector(Column::POSITION, pairing.row),
            };
            pairing.touches((model, state), (&first, second.as_ref()), hint, margin, &mut self.touches);
            if old.is_empty() && self.touches.iter().all(|touch| touch.gap > open) {
                continue;
            }
            if pairing.merges {
                self.merging.push(pairing.key);
                continue;
            }
            if let Some(row) =
                pairing.second_row().filter(|_| self.touches.iter().any(|touch| touch.gap < -ENGULFED * pairing.size))
            {
                if self.engulfed[pairing.row].min(self.engulfed[row]) >= MOST_ENGULFED {
                    continue;
                }
                [pairing.row, row]
                    .into_iter()
                    .for_each(|row| self.engulfed[row] = self.engulfed[row].saturating_add(1));
            }
            let one_touch = second.is_some_and(|second| has_sole_contact(first.shape, second.shape));
            let (start, mut clear) = (self.contacts.len(), if one_touch { f64::INFINITY } else { margin });
            for touch in &self.touches {
                let earlier = predecessor(touch, old, &self.touches);
                let holds = earlier
                    .is_some_and(|old| old.force + old.given != DVec3::ZERO || touch.gap <= NEGLIGIBLE * pairing.size);
                if holds || touch.gap <= open || is_flush(touch, &self.touches, open, pairing.size) {
                    let fresh = Contact {
                        pairing: *pairing,
                        touch: *touch,
                        force: DVec3::ZERO,
                        given: DVec3::ZERO,
                        yielding: 0.0,
                        rested: false,
                        clear,
                    };
                    self.contacts.push(earlier.map_or(fresh, |old| Contact {
                        pairing: *pairing,
                        touch: *touch,
                        ..*old
                    }));
                } else {
                    clear = clear.min(touch.gap);
                }
            }
            self.contacts[start..].iter_mut().for_each(|contact| contact.clear = clear);
        }
    }

    /// Makes the rows of a state's links, and of `contacts`. `loads` gets what each link row carried before.
    pub(super) fn make_rows(&mut self, model: &Model, state: &State) {
        let (dimensions, system) = (model.world.dimensions, &mut self.system);
        system.clear(state.bodies.len());
        system.movers.yields.clone_from(&self.yields);
        system.add_links(model, state, state.solver.scale.extent);
        self.loads.clear();
        let mut old = state.solver.loads.iter().peekable();
        for (tie, row) in system.ties.iter().zip(&system.rows) {
            let link = &state.links[tie.link];
            let key = [link.set, link.index];
            while old.next_if(|load| load.key < key).is_some() {}
            let (tension, yielding) =
                old.next_if(|load| load.key == key).map_or((0.0, 0.0), |load| (load.tension, load.yielding));
            let body =
                |slot: u32| (slot != WORLD).then(|| state.bodies.roster.ids[system.movers.list[slot as usize].row]);
            let ([a, b], is_axis) = (&row.sides, tie.is_axis());
            let (ends, along) = ([body(a.slot), body(b.slot)], [a.along, b.along]);
            self.loads.push(Load { key, ends, along, tension, is_axis, yielding });
        }
        self.contacts.first_block = system.blocks.len();
        for Contact { pairing, touch, .. } in self.contacts.iter() {
            let first = system.movers.slot(dimensions, &state.bodies, pairing.row);
            let second = pairing.second_row().map_or(WORLD, |row| system.movers.slot(dimensions, &state.bodies, row));
            system.add_contact(dimensions, [first, second], touch, pairing.friction);
        }
        self.add_dashpots(model, state);
    }
}

/// The old contact that a touch carries on: the one on the same features, or else the nearest of those whose features
/// are gone, if it faces the same way and the touch is its nearest.
fn predecessor<'a>(touch: &ContactPoint, old: &'a [Contact], touches: &[ContactPoint]) -> Option<&'a Contact> {
    let is_new = |touch: &&ContactPoint| old.iter().all(|contact| contact.touch.feature != touch.feature);
    old.iter().find(|contact| contact.touch.feature == touch.feature).or_else(|| {
        old.iter().find(|Contact { touch: gone, pairing, .. }| {
            let distance = |touch: &&ContactPoint| touch.point.distance_squared(gone.point);
            let heir = touches.iter().filter(is_new).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            touches.iter().all(|touch| touch.feature != gone.feature)
                && heir.is_some_and(|heir| heir.feature == touch.feature)
                && touch.normal.dot(gone.normal) > SAME_NORMAL
                && touch.gap <= gone.gap.max(0.0) + scale::CORRECTABLE * pairing.size
        })
    })
}

/// Whether a touch lies on one face with another that is within `open`, and is itself as good as closed. A face that
/// lands flat but for round-off would otherwise land corner by corner, and start to spin.
pub fn is_flush(touch: &ContactPoint, touches: &[ContactPoint], open: f64, size: f64) -> bool {
    touch.gap <= NEGLIGIBLE * size
        && touches.iter().any(|other| other.gap <= open && other.normal.dot(touch.normal) > SAME_NORMAL)
}
