//! One scalar constraint between two bodies.
//!
//! A row watches a gap g, whose rate is J·v, and finds the impulse λ along Jᵀ that makes J·v + bias + softness·λ zero,
//! or positive with λ = 0 if it can only push. A link's gap is its slack, so its impulse is a pull.

use glam::DVec3;

use super::movers::{Mover, Movers, Rank, Twist};
use crate::state::{Account, Work};

/// What a row belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Link,
    Bodies,
    Surface,
    /// With the account of the force that it stands in for.
    Dashpot(Account),
}

/// One body's part in a row.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub slot: u32,
    /// J's part for the velocity.
    pub along: DVec3,
    /// J's part for the spin.
    pub lever: DVec3,
    /// The inverse mass, as this row feels it.
    pub give: f64,
    /// The spin that a unit impulse adds.
    pub swing: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub sides: [Side; 2],
    pub source: Source,
    /// Whether either lever matters.
    turns: bool,
    /// Whether the ledger takes in the work that it absorbs. A rod that keeps its length does none.
    pub lossy: bool,
    /// Whether the impulse is given, and is not to be solved for.
    pub pinned: bool,
    /// J·M⁻¹·Jᵀ: the speed that a unit impulse adds.
    pub weight: f64,
    pub bias: f64,
    pub softness: f64,
    pub impulse: f64,
}

impl Row {
    /// A row that pushes each body along its own direction, with this lever about its centre.
    #[inline(always)]
    pub fn new(movers: &Movers, source: Source, slots: [u32; 2], along: [DVec3; 2], lever: [DVec3; 2]) -> Self {
        let ends = [&movers.list[slots[0] as usize], &movers.list[slots[1] as usize]];
        let lowest = ends[0].rank.min(ends[1].rank);
        let turns = lever != [DVec3::ZERO; 2];
        let give = |end: &Mover| if end.rank == lowest { end.give } else { 0.0 };
        let swing = DVec3::ZERO;
        let mut sides = [
            Side { slot: slots[0], along: along[0], lever: lever[0], give: give(ends[0]), swing },
            Side { slot: slots[1], along: along[1], lever: lever[1], give: give(ends[1]), swing },
        ];
        for (side, end) in sides.iter_mut().zip(ends).filter(|(side, _)| turns && side.give > 0.0) {
            side.swing = end.inverse_inertia() * side.lever;
        }
        let weight = sides[0].coupling(&sides[0]) + sides[1].coupling(&sides[1]);
        let lossy = source != Source::Link;
        Self { sides, source, turns, lossy, pinned: false, weight, bias: 0.0, softness: 0.0, impulse: 0.0 }
    }

    /// J·v
    #[inline(always)]
    pub fn speed(&self, twists: &[Twist]) -> f64 {
        let [a, b] = &self.sides;
        let (first, second) = (&twists[a.slot as usize], &twists[b.slot as usize]);
        let speed = a.along.dot(first.linear) + b.along.dot(second.linear);
        if self.turns { speed + a.lever.dot(first.angular) + b.lever.dot(second.angular) } else { speed }
    }

    /// The part of J·v that is a driven body's.
    pub fn driven_speed(&self, movers: &Movers, twists: &[Twist]) -> f64 {
        let driven = self.sides.iter().filter(|side| movers.list[side.slot as usize].rank == Rank::Driven);
        driven.map(|side| side.speed(&twists[side.slot as usize])).sum()
    }

    #[inline(always)]
    pub fn residual(&self, twists: &[Twist]) -> f64 {
        self.speed(twists) + self.bias + self.softness * self.impulse
    }

    /// Adds to the impulse, and gives the addition to the bodies.
    #[inline(always)]
    pub fn push(&mut self, twists: &mut [Twist], more: f64) {
        self.impulse += more;
        for side in &self.sides {
            let twist = &mut twists[side.slot as usize];
            twist.linear += side.along * (side.give * more);
            if self.turns {
                twist.angular += side.swing * more;
            }
        }
    }

    /// Enters its work in the ledger.
    pub fn enter(&self, work: &mut Work, done: f64) {
        match self.source {
            Source::Link => work.links += done,
            Source::Bodies | Source::Surface => work.contacts += done,
            Source::Dashpot(account) => work.of(account).into_iter().for_each(|sum| *sum += done),
        }
    }

    /// Whether it moves anything with mass.
    pub fn has_mass(&self, movers: &Movers) -> bool {
        self.sides.iter().all(|side| movers.list[side.slot as usize].rank != Rank::Tracer)
    }
}

impl Side {
    fn speed(&self, twist: &Twist) -> f64 {
        self.along.dot(twist.linear) + self.lever.dot(twist.angular)
    }

    /// The speed that a unit impulse on another side of the same body adds to this one.
    #[inline]
    pub fn coupling(&self, other: &Self) -> f64 {
        self.along.dot(other.along) * other.give + self.lever.dot(other.swing)
    }
}
