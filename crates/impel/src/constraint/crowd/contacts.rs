//! The contacts that a state remembers, and how they are looked up and carried to a new layout.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};

use super::Other;
use super::colours::unpack;
use super::grip::{Grip, Status};
use super::lanes::{WIDTH, each_lane, lane_of, set_lane, vectorized};
use super::layout::{Layout, NOBODY, Patch};

use super::tree::Held;
use crate::model::Party;
use crate::state::{Bodies, BodyId, Column};

/// Every contact at one moment.
#[derive(Debug)]
pub struct Contacts {
    pub layout: Arc<Layout>,
    /// For each patch and seam.
    pub held: Vec<Held>,
    /// The relative acceleration that a stored impulse of one stands for.
    pub strength: f64,
    /// Made when it is first asked for.
    index: OnceLock<Index>,
}

/// Each body's contacts, as linked lists.
#[derive(Debug)]
struct Index {
    heads: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    other: Other,
    patch: u32,
    /// A lane among the patch's balls, or else one of its pairs.
    place: u32,
    ball: bool,
    /// Whether the listed body is the contact's first.
    first: bool,
    next: u32,
}

impl Contacts {
    /// Contacts whose content is yet to be written, in the memory of some that are no longer needed.
    pub fn recycled(layout: Arc<Layout>, strength: f64, spare: Option<Self>) -> Self {
        let mut held = spare.map(|spare| spare.held).unwrap_or_default();
        held.resize_with(layout.patches.len(), Held::default);
        Self { layout, held, strength, index: OnceLock::new() }
    }

    /// Roughly, with the layout.
    pub fn bytes(&self) -> usize {
        let of_patch = |(patch, held): (&Patch, &Held)| {
            let laid = size_of_val(&*patch.seats) + size_of_val(&*patch.balls) + size_of_val(&*patch.ball_rows);
            let faces = size_of_val(&*patch.pairs) + size_of_val(&*held.manifolds) + size_of_val(&*held.points);
            laid + faces + size_of_val(&*held.grips)
        };
        self.layout.patches.iter().zip(&self.held).map(of_patch).sum()
    }

    /// Makes the index now, so that looking things up need not wait for it.
    pub fn prepare(&self) {
        self.index();
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let lanes: u32 =
                self.held.iter().flat_map(|held| &held.status).map(|status| status.live.count_ones()).sum();
            let room = 2 * (lanes as usize + self.held.iter().map(|held| held.manifolds.len()).sum::<usize>());
            let mut index = Index { heads: vec![NOBODY; self.layout.slot_of.len()], entries: Vec::with_capacity(room) };
            for ((patch, held), number) in self.layout.patches.iter().zip(&self.held).zip(0..) {
                for ((rows, status), batch) in patch.ball_rows.iter().zip(&held.status).zip(0..) {
                    for lane in each_lane(status.live) {
                        let [a, b] = rows[lane];
                        index.add(a, Other::Row(b), number, batch * WIDTH as u32 + lane as u32, true);
                    }
                }
                for (manifold, place) in held.manifolds.iter().zip(0..) {
                    let pair = &patch.pairs[manifold.pair as usize];
                    if manifold.points[0] != manifold.points[1] {
                        index.add(pair.row, pair.other, number, place, false);
                    }
                }
            }
            index
        })
    }

    fn row(&self, body: BodyId) -> Option<u32> {
        self.layout.cast.seal.roster.rows.get(body.0 as usize).copied().filter(|&row| row != NOBODY)
    }

    /// What a row or a surface of the layout stands for.
    pub fn party(&self, other: Other) -> Party {
        match other {
            Other::Row(row) => Party::Body(self.id(row)),
            Other::Surface(surface) => Party::Surface(surface),
        }
    }

    pub fn id(&self, row: u32) -> BodyId {
        self.layout.cast.seal.roster.ids[row as usize]
    }

    /// Everything that a body touches, with the force that it feels from it.
    pub fn on(&self, body: BodyId) -> impl Iterator<Item = (Party, DVec3)> {
        self.row(body).into_iter().flat_map(move |row| {
            self.index().of(row).filter_map(move |entry| {
                let held = &self.held[entry.patch as usize];
                let (touching, impulse) = if entry.ball {
                    let (batch, lane) = unpack(entry.place);
                    (held.status[batch].touching >> lane & 1 == 1, held.grips[batch].impulse(lane))
                } else {
                    let manifold = &held.manifolds[entry.place as usize];
                    (manifold.touching, manifold.of(&held.points).iter().map(|point| point.impulse).sum::<Vec3>())
                };
                let scale = self.layout.cast.reduced_mass(row, entry.other) * self.strength;
                touching
                    .then(|| (self.party(entry.other), impulse.as_dvec3() * if entry.first { scale } else { -scale }))
            })
        })
    }

    /// Where a pair of a new layout is among these contacts.
    #[inline]
    fn find(&self, bodies: &Bodies, row: u32, other: Other, ball: bool) -> Option<(&Held, u32)> {
        let same = self.layout.cast.seal.roster.epoch == bodies.roster.epoch;
        let then = |row: u32| if same { Some(row) } else { self.row(bodies.roster.ids[row as usize]) };
        let (mut row, mut other, mut first) = (then(row)?, other, true);
        if let Other::Row(second) = other {
            // The smaller of the two has the shorter list.
            let (second, actors) = (then(second)?, &self.layout.cast.actors);
            first = actors[row as usize].radius <= actors[second as usize].radius;
            (row, other) = if first { (row, Other::Row(second)) } else { (second, Other::Row(row)) };
        }
        let entry = self.index().of(row).find(|entry| entry.other == other)?;
        (entry.ball == ball && entry.first == first).then(|| (&self.held[entry.patch as usize], entry.place))
    }
}

impl Index {
    #[inline]
    fn add(&mut self, row: u32, other: Other, patch: u32, place: u32, ball: bool) {
        let mut link = |row: u32, other, first| {
            let next = std::mem::replace(&mut self.heads[row as usize], self.entries.len() as u32);
            self.entries.push(Entry { other, patch, place, ball, first, next });
        };
        link(row, other, true);
        if let Other::Row(second) = other {
            link(second, Other::Row(row), false);
        }
    }

    fn of(&self, row: u32) -> impl Iterator<Item = &Entry> {
        let at = |place: u32| self.entries.get(place as usize);
        std::iter::successors(at(self.heads[row as usize]), move |entry| at(entry.next))
    }
}

/// Gives a new patch or seam what the old contacts knew of its pairs. `rescale` is the old unit over the new.
pub fn carry(patch: &Patch, held: &mut Held, old: Option<&Contacts>, bodies: &Bodies, rescale: f32) {
    let Held { status, grips, manifolds, points, began } = held;
    status.clear();
    status.resize(patch.balls.len(), Status::default());
    grips.resize(patch.balls.len(), Grip::default());
    began.clear();
    for (((balls, rows), status), grip) in patch.balls.iter().zip(&patch.ball_rows).zip(status).zip(grips) {
        began.extend(balls.merging_now().map(|lane| (rows[lane][0], Other::Row(rows[lane][1]))));
        for lane in each_lane(vectorized!(simd => balls.close(simd))) {
            let [a, b] = rows[lane];
            let Some((held, place)) = old.and_then(|old| old.find(bodies, a, Other::Row(b), true)) else { continue };
            let (batch, from) = unpack(place);
            if status.live == 0 {
                *grip = Grip::default();
            }
            let old = &held.grips[batch];
            status.live |= 1 << lane;
            status.touching |= (held.status[batch].touching >> from & 1) << lane;
            (grip.push[lane], grip.excused[lane]) = (old.push[from], old.excused[from] * rescale);
            set_lane(&mut grip.normal, lane, lane_of(&old.normal, from));
            set_lane(&mut grip.rub, lane, lane_of(&old.rub, from));
        }
    }
    points.clear();
    manifolds.clear();
    manifolds.extend(patch.pairs.iter().zip(0..).filter_map(|(pair, index)| {
        let (held, place) = old?.find(bodies, pair.row, pair.other, false)?;
        let mut manifold = held.manifolds[place as usize].moved(&held.points, points);
        (manifold.pair, manifold.excused) = (index, manifold.excused * rescale);
        manifold.expire(bodies.vector(Column::POSITION, pair.row as usize));
        Some(manifold)
    }));
}
