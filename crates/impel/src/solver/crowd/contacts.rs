//! The contacts that a state remembers, and how they are looked up and carried to a new layout.

use std::sync::{Arc, OnceLock};

use fearless_simd::Simd;
use glam::{DVec3, Vec3};

use super::Other;
use super::colours::unpack;
use super::grip::{Grip, Status};
use super::index::Index;
use super::lanes::{Quad, each_lane, set_lane};
use super::layout::{Layout, NOBODY, Patch};
use super::tree::{Held, Part};
use crate::model::Party;
use crate::state::{Bodies, BodyId, Column};

/// Every contact at one moment.
#[derive(Debug)]
pub struct Contacts {
    pub layout: Arc<Layout>,
    /// For each patch and seam.
    pub held: Vec<Held>,
    pub echo: Echo,
    /// The relative acceleration that a stored impulse of one stands for.
    pub strength: f64,
    /// Made when it is first asked for.
    index: OnceLock<Index>,
}

/// What the impulses between balls add to each slot's twist.
///
/// A step's second solve leaves it behind, which spares the next step's warm start a pass over all the contacts.
#[derive(Debug, Default)]
pub struct Echo {
    pub changes: Vec<Quad>,
    /// The steps since it was summed from the impulses; zero if there is none.
    pub age: u32,
}

impl Echo {
    pub fn changes(&self) -> Option<&[Quad]> {
        (self.age > 0).then_some(&self.changes)
    }
}

impl Contacts {
    /// Contacts whose content is yet to be written, in the memory of some that are no longer needed.
    pub fn recycled(layout: Arc<Layout>, strength: f64, spare: Option<Self>) -> Self {
        let (mut held, echo) = spare.map(|spare| (spare.held, spare.echo)).unwrap_or_default();
        held.resize_with(layout.patches.len(), Held::default);
        Self { layout, held, echo: Echo { age: 0, ..echo }, strength, index: OnceLock::new() }
    }

    /// Roughly, with the layout.
    pub fn bytes(&self) -> usize {
        let of_patch = |(patch, held): (&Patch, &Held)| {
            let faces = size_of_val(&*patch.pairs) + size_of_val(&*held.manifolds) + size_of_val(&*held.points);
            patch.seats.bytes() + patch.balls.bytes() + held.grips.bytes() + faces
        };
        size_of_val(&*self.echo.changes) + self.layout.patches.iter().zip(&self.held).map(of_patch).sum::<usize>()
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.layout, &self.held))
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
            self.index().of(row).filter_map(move |(other, entry)| {
                let held = &self.held[entry.patch as usize];
                let (touching, impulse) = if entry.is_ball() {
                    let (batch, lane) = unpack(entry.place());
                    let lane = held.grips.lane(batch, lane);
                    (lane.touching, lane.normal * lane.push + lane.rub)
                } else {
                    let manifold = &held.manifolds[entry.place() as usize];
                    (manifold.touching, manifold.of(&held.points).iter().map(|point| point.impulse).sum::<Vec3>())
                };
                let scale = self.layout.cast.reduced_mass(row, other) * self.strength;
                touching
                    .then(|| (self.party(other), impulse.as_dvec3() * if entry.is_first() { scale } else { -scale }))
            })
        })
    }

    /// Where a pair of a new layout is among these contacts.
    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, bodies: &Bodies, row: u32, other: Other, ball: bool) -> Option<(&Held, u32)> {
        let same = self.layout.cast.seal.roster.epoch == bodies.roster.epoch;
        let then = |row: u32| if same { Some(row) } else { self.row(bodies.roster.ids[row as usize]) };
        let other = match other {
            Other::Row(second) => Other::Row(then(second)?),
            surface => surface,
        };
        let entry = self.index().find(simd, then(row)?, other).filter(|entry| entry.is_ball() == ball)?;
        Some((&self.held[entry.patch as usize], entry.place()))
    }
}

/// Gives a new patch or seam what the old contacts knew of its pairs. `rescale` is the old unit over the new.
#[inline(always)]
pub fn carry<S: Simd, const D: usize>(simd: S, part: Part, old: Option<&Contacts>, bodies: &Bodies, rescale: f32) {
    let (patch, Held { grips, manifolds, points, began }) = (part.patch, part.held);
    grips.reset(D, patch.balls.rows.len());
    began.clear();
    points.clear();
    manifolds.clear();
    for (batch, rows) in patch.balls.rows.iter().enumerate() {
        let [close, merging] = patch.balls.close::<S, D>(simd, batch);
        began.extend(each_lane(merging).map(|lane| (rows[lane][0], Other::Row(rows[lane][1]))));
        let Some(old) = old.filter(|_| close != 0) else { continue };
        let (mut status, mut grip) = (Status::default(), Grip::default());
        for lane in each_lane(close) {
            let [a, b] = rows[lane];
            let Some((held, place)) = old.find(simd, bodies, a, Other::Row(b), true) else { continue };
            let known = held.grips.lane(unpack(place).0, unpack(place).1);
            status.touching |= u8::from(known.touching) << lane;
            status.excused |= u8::from(known.excused > 0.0) << lane;
            (grip.push[lane], grip.excused[lane]) = (known.push, known.excused * rescale);
            set_lane(&mut grip.normal, lane, known.normal);
            set_lane(&mut grip.rub, lane, known.rub);
        }
        grips.set::<D>(batch, status, &grip);
    }
    let Some(old) = old else { return };
    for (pair, index) in patch.pairs.iter().zip(0..) {
        let Some((held, place)) = old.find(simd, bodies, pair.row, pair.other, false) else { continue };
        let mut manifold = held.manifolds[place as usize].moved(&held.points, points);
        (manifold.pair, manifold.excused) = (index, manifold.excused * rescale);
        manifold.expire(bodies.vector(Column::POSITION, pair.row as usize));
        manifolds.push(manifold);
    }
}
