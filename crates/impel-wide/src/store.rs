//! The persistent contacts: what one step leaves for the next, how it is looked up, and how it passes to a new layout.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3A};

use crate::lanes::{Quad, quad, xyz};
use crate::layout::{Entry, Layout, Node};
use crate::narrow::Cache;
use crate::scene::{NOBODY, Other};

/// A pair whose bounding balls are this share of its size apart starts afresh in a new layout.
const NEAR: f32 = 0.2;

/// One manifold of a pair, with its impulses on the first body over half a substep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    /// From the second body to the first. Then the overlap that the pair was born with, which does not push.
    pub normal: Quad,
    /// Along the normal, at each point.
    pub impulses: Quad,
    /// Across the normal. Then the angular impulse about it.
    pub friction: Quad,
    /// Its place among the node's pairs.
    pub pair: u32,
    pub is_touching: bool,
    /// See [`Law::fatigue`](crate::law::Law::fatigue).
    pub fatigue: u8,
}

impl Contact {
    pub fn load(&self) -> f32 {
        self.impulses.iter().sum()
    }

    /// Whether it holds anything that a fresh one would lack.
    #[inline(always)]
    fn matters(&self) -> bool {
        self.is_touching || self.fatigue > 0 || self.normal[3] > 0.0
    }

    fn impulse(&self) -> Vec3A {
        xyz(&self.normal) * self.load() + xyz(&self.friction)
    }

    fn scaled(self, force: f32, length: f32) -> Self {
        let friction = quad(xyz(&self.friction) * force, self.friction[3] * force * length);
        let normal = quad(xyz(&self.normal), self.normal[3] * length);
        Self { normal, impulses: self.impulses.map(|impulse| impulse * force), friction, ..self }
    }
}

/// The contacts of one node.
#[derive(Clone, Debug, Default)]
pub struct Store {
    /// In the order of their pairs, after a blank one that empty lanes point to.
    pub contacts: Vec<Contact>,
    /// For the pairs of the general entry.
    pub cache: Cache,
}

/// A contact of a body, in a form that outlives its layout.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    /// What it is with. A body goes by its id.
    pub other: Other,
    /// On the body.
    pub force: DVec3,
    /// If the body is its first, with the acceleration that an impulse of one stands for and the unit of length.
    contact: Option<(Contact, [f64; 2])>,
}

/// Every contact at the end of a step.
#[derive(Debug)]
pub struct Contacts {
    pub(crate) layout: Arc<Layout>,
    pub(crate) stores: Vec<Store>,
    /// The relative acceleration that a stored impulse of one stands for.
    pub(crate) strength: f64,
    index: OnceLock<Index>,
}

/// Each body's contacts, as linked lists.
#[derive(Debug)]
pub struct Index {
    /// By body index.
    heads: Vec<u32>,
    links: Vec<Link>,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    other: Other,
    node: u32,
    contact: u32,
    next: u32,
}

impl Index {
    /// Lists each contact under its first body, and if asked under its second too.
    pub fn new(of: &Contacts, both_ends: bool) -> Self {
        let mut heads = vec![NOBODY; of.layout.slot_of.len()];
        let mut links = Vec::with_capacity(of.stores.iter().map(|store| store.contacts.len()).sum());
        for ((node, store), number) in of.layout.nodes.iter().zip(&of.stores).zip(0..) {
            for (place, contact) in store.contacts.iter().enumerate().rev().filter(|(_, contact)| contact.matters()) {
                let pair = &node.pairs[contact.pair as usize];
                let mut add = |body: u32, other| {
                    let next = std::mem::replace(&mut heads[body as usize], links.len() as u32);
                    links.push(Link { other, node: number, contact: place as u32, next });
                };
                add(pair.body, pair.other);
                pair.other
                    .body()
                    .into_iter()
                    .filter(|_| both_ends)
                    .for_each(|second| add(second, Other::Body(pair.body)));
            }
        }
        Self { heads, links }
    }

    #[inline(always)]
    fn of(&self, body: u32) -> impl Iterator<Item = &Link> {
        let first = self.heads.get(body as usize).and_then(|&head| self.links.get(head as usize));
        std::iter::successors(first, |link| self.links.get(link.next as usize))
    }
}

impl Contacts {
    pub(crate) fn new(layout: Arc<Layout>, stores: Vec<Store>, strength: f64) -> Self {
        Self { layout, stores, strength, index: OnceLock::new() }
    }

    /// The bodies that its indices are of.
    pub fn roster(&self) -> &Arc<crate::Roster> {
        &self.layout.roster
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        let of_store = |store: &Store| size_of_val(&*store.contacts) + store.cache.bytes();
        self.layout.bytes() + self.stores.iter().map(of_store).sum::<usize>()
    }

    /// The candidate pairs.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, Other)> {
        self.layout.nodes.iter().flat_map(|node| &node.pairs).map(|pair| (pair.body, pair.other))
    }

    /// The pair of each manifold, whether it touches or only may.
    pub(crate) fn close(&self) -> impl Iterator<Item = (u32, Other)> {
        self.layout.nodes.iter().zip(&self.stores).flat_map(|(node, store)| {
            let pairs = store.contacts.iter().skip(1).map(|contact| &node.pairs[contact.pair as usize]);
            pairs.map(|pair| (pair.body, pair.other))
        })
    }

    /// The pair of each manifold that touches.
    pub fn touching(&self) -> impl Iterator<Item = (u32, Other)> {
        self.forces().map(|(body, other, _)| (body, other))
    }

    /// Each manifold that touches: its pair, and its force on the first body.
    pub fn forces(&self) -> impl Iterator<Item = (u32, Other, DVec3)> {
        self.layout.nodes.iter().zip(&self.stores).flat_map(move |(node, store)| {
            store.contacts.iter().filter(|contact| contact.is_touching).map(move |contact| {
                let pair = &node.pairs[contact.pair as usize];
                (pair.body, pair.other, self.force(node, contact))
            })
        })
    }

    fn force(&self, node: &Node, contact: &Contact) -> DVec3 {
        let constants = &node.constants[node.pairs[contact.pair as usize].constants as usize];
        contact.impulse().as_dvec3() * (self.strength * constants.mass)
    }

    /// Visits the bodies that may enter some bounds while the candidate pairs stay the same.
    pub fn each_within(&self, bounds: &crate::Bounds, visit: impl FnMut(u32)) {
        self.layout.each_within(bounds, visit);
    }

    /// Each manifold in which a body touches something.
    pub fn of(&self, body: u32) -> impl Iterator<Item = Record> {
        self.index.get_or_init(|| Index::new(self, true)).of(body).filter_map(move |link| {
            let node = &self.layout.nodes[link.node as usize];
            let contact = self.stores[link.node as usize].contacts[link.contact as usize];
            let (is_first, force) = (node.pairs[contact.pair as usize].body == body, self.force(node, &contact));
            contact.is_touching.then(|| Record {
                other: by_id(link.other, &self.layout),
                force: if is_first { force } else { -force },
                contact: is_first.then_some((contact, [self.strength, self.layout.unit])),
            })
        })
    }
}

fn by_id(other: Other, layout: &Layout) -> Other {
    other.body().map_or(other, |index| Other::Body(layout.roster.ids[index as usize]))
}

/// How the bodies of a new layout differ from those of the last.
#[derive(Clone, Copy, Default)]
pub struct Arrivals<'a> {
    /// The indices of those that something else has put in place, in order. Their overlaps are undone by position alone.
    pub placed: &'a [u32],
    /// The contacts that some had when they fell asleep, in the order of their ids.
    pub asleep: &'a [(u32, Record)],
}

/// Gives a new layout what was known of its pairs.
pub struct Carry<'a> {
    pub layout: &'a Layout,
    pub strength: f64,
    pub old: Option<(&'a Contacts, Index)>,
    /// By index: the one that a body had before, unless they are all the same.
    pub old_indices: Option<Vec<u32>>,
    pub arrivals: Arrivals<'a>,
}

impl Carry<'_> {
    pub fn store(&self, node: &Node) -> Store {
        let (mut store, [general, flat]) =
            (Store::default(), [Entry::General, Entry::HalfSpace].map(|entry| node.pairs_of(entry)));
        store.contacts.reserve(node.pairs.len() + 1);
        store.contacts.push(Contact::default());
        let old_index = |index: u32| self.old_indices.as_ref().map_or(index, |indices| indices[index as usize]);
        let is_placed = |index: u32| self.arrivals.placed.binary_search(&index).is_ok();
        for (pair, number) in node.pairs.iter().zip(0..) {
            let (start, is_general) = (store.contacts.len(), general.contains(&(number as usize)));
            // Each side of a surface that is made of half-spaces is a pair of its own.
            let is_own = |contact: &Contact| {
                !flat.contains(&(number as usize)) || xyz(&contact.normal).dot(xyz(&pair.offset)) > 0.5
            };
            if !self.arrivals.placed.is_empty() && (is_placed(pair.body) || pair.other.body().is_some_and(is_placed)) {
                store.contacts.extend(
                    self.woken(pair.body, pair.other).filter(is_own).map(|contact| Contact { pair: number, ..contact }),
                );
                if store.contacts.len() == start {
                    store.contacts.push(Contact {
                        normal: [0.0, 0.0, 0.0, f32::INFINITY],
                        pair: number,
                        ..Contact::default()
                    });
                }
                continue;
            }
            let constants = &node.constants[pair.constants as usize];
            let is_near = pair.slots[1] == 0
                || xyz(&pair.offset).length_squared() <= (constants.reach() + NEAR * constants.size()).powi(2);
            let Some((old, index)) = self.old.as_ref().filter(|_| is_near) else { continue };
            let other = pair.other.body().map_or(pair.other, |second| Other::Body(old_index(second)));
            for link in index.of(old_index(pair.body)).filter(|link| link.other == other) {
                let (source, place) = (&old.stores[link.node as usize], link.contact as usize);
                let mut contact = source.contacts[place];
                if !is_own(&contact) {
                    continue;
                }
                if old.layout.unit != self.layout.unit {
                    contact = contact.scaled(1.0, (old.layout.unit / self.layout.unit) as f32);
                } else if is_general {
                    store.cache.carry(
                        &source.cache,
                        [contact.pair, number],
                        [link.contact, store.contacts.len() as u32],
                    );
                }
                store.contacts.push(Contact { pair: number, ..contact });
            }
        }
        store
    }

    /// The contacts that a pair had when it fell asleep.
    fn woken(&self, body: u32, other: Other) -> impl Iterator<Item = Contact> {
        let (id, other, asleep) =
            (self.layout.roster.ids[body as usize], by_id(other, self.layout), self.arrivals.asleep);
        let own = asleep[asleep.partition_point(|(of, _)| *of < id)..].iter().take_while(move |(of, _)| *of == id);
        own.filter(move |(_, record)| record.other == other).filter_map(|(_, record)| {
            let (contact, [strength, unit]) = record.contact?;
            Some(contact.scaled((strength / self.strength) as f32, (unit / self.layout.unit) as f32))
        })
    }
}
