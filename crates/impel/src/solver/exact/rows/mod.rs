//! Rows: the one form in which joints, contacts, friction and dashpots are solved.

mod bodies;
mod direct;
mod envelope;
mod islands;
mod newton;
mod row;
mod sweep;

use std::ops::Range;

pub use bodies::{Rank, SolverBodies, SolverBody, WORLD};
use glam::DVec3;
use impel_geometry::ContactPoint;
pub use islands::Islands;
pub use row::{Mark, Row, Source, Term};
pub use sweep::{Effort, Goal};

pub use crate::solver::Twist;
use crate::state::{Account, Work};

/// Rows of one joint or contact that have the same kind of bound.
#[derive(Clone, Debug)]
pub struct Block {
    pub rows: Range<usize>,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Rows that push and pull.
    Bilateral,
    /// A row that can only push, then any friction rows.
    Unilateral { friction: f64 },
    /// One row, which pushes and pulls with no more than its `most`.
    Bounded,
}

impl Block {
    #[inline]
    pub fn is_bilateral(&self) -> bool {
        self.kind == Kind::Bilateral
    }

    /// Its rows, but for those of friction.
    #[inline]
    pub fn normal_rows(&self) -> Range<usize> {
        self.rows.start..if self.is_bilateral() { self.rows.end } else { self.rows.start + 1 }
    }
}

/// A set of rows, with the bodies that they act on. Joints come first, then contacts, then dashpots.
#[derive(Debug, Default)]
pub struct System {
    pub bodies: SolverBodies,
    pub effort: Effort,
    pub rows: Vec<Row>,
    pub terms: Vec<Term>,
    pub blocks: Vec<Block>,
    direct: direct::Direct,
    newton: newton::Newton,
}

impl System {
    /// Empties it, ready for a state with this many bodies.
    pub fn clear(&mut self, bodies: usize) {
        self.bodies.clear(bodies);
        self.rows.clear();
        self.terms.clear();
        self.blocks.clear();
    }

    /// Adds a row with a Jacobian for each of some slots, unless it could move none. Returns whether it did.
    #[inline(always)]
    pub fn add_row(&mut self, source: Source, parts: impl Iterator<Item = (u32, Twist)> + Clone) -> bool {
        let ranks = parts.clone().map(|(slot, _)| self.bodies.list[slot as usize].rank);
        let (lowest, highest) = ranks.fold((Rank::Driven, Rank::Tracer), |(a, b), rank| (a.min(rank), b.max(rank)));
        if lowest > Rank::Massive {
            return false;
        }
        let (first, mut inverse_effective_mass, mut tilts) = (self.terms.len() as u32, 0.0, false);
        for (slot, jacobian) in parts.filter(|&(slot, _)| slot != WORLD) {
            let (body, mut response) = (&self.bodies.list[slot as usize], Twist::default());
            if body.rank == lowest {
                let angular = self.bodies.inverse_inertias[slot as usize] * jacobian.angular;
                response = Twist { angular, linear: jacobian.linear * body.inverse_mass };
                inverse_effective_mass += jacobian.dot(&response, true);
            }
            tilts |= [jacobian, response].iter().any(|part| part.angular.x != 0.0 || part.angular.y != 0.0);
            self.terms.push(Term { jacobian, response, slot, moves: body.rank == lowest });
        }
        self.rows.push(Row {
            terms: first..self.terms.len() as u32,
            inverse_effective_mass,
            rate: 0.0,
            most: 0.0,
            bias: 0.0,
            softness: 0.0,
            impulse: 0.0,
            change: 0.0,
            direction: 0.0,
            mark: Mark::default(),
            source,
            tilts,
            pinned: false,
            lossy: !source.is_joint(),
            has_mass: lowest == Rank::Massive,
            is_driven: highest == Rank::Driven,
            is_anchored: highest > lowest || self.terms.len() == first as usize + 1,
        });
        true
    }

    /// Makes a block of the rows that are in none yet, and returns its index.
    #[inline]
    pub fn add_block(&mut self, kind: Kind) -> usize {
        let first = self.blocks.last().map_or(0, |block| block.rows.end);
        self.blocks.push(Block { rows: first..self.rows.len(), kind });
        self.blocks.len() - 1
    }

    /// Says that the rows so far are all the joints', whose bilateral ones are then solved directly.
    pub fn end_joints(&mut self) {
        self.direct.analyse(&self.blocks, &self.rows, &self.terms);
    }

    /// Adds a contact's normal and friction rows, and returns their block's index. One of its bodies is free.
    pub fn add_contact(&mut self, dimensions: usize, slots: [u32; 2], point: &ContactPoint, friction: f64) -> usize {
        let source = if slots[1] == WORLD { Source::Surface } else { Source::Bodies };
        let (arms, normal) = (self.arms(slots, point.point), point.normal);
        let (first, second) =
            if dimensions == 2 { (DVec3::Z.cross(normal), DVec3::Z) } else { normal.any_orthonormal_pair() };
        for (k, &linear) in [normal, first, second][..if friction > 0.0 { dimensions } else { 1 }].iter().enumerate() {
            let part = |side: usize, sign: f64| {
                // A ball's normal goes through its centre; round-off must not set it turning.
                let is_central = k == 0 && self.bodies.list[slots[side] as usize].is_round;
                let angular = if is_central { DVec3::ZERO } else { arms[side].cross(linear) };
                (slots[side], Twist { angular, linear } * sign)
            };
            self.add_row(source, [part(0, 1.0), part(1, -1.0)].into_iter());
        }
        self.add_block(Kind::Unilateral { friction })
    }

    /// From the centre of each of two bodies to a point; zero for a body whose spin does not count.
    #[inline]
    pub fn arms(&self, slots: [u32; 2], point: DVec3) -> [DVec3; 2] {
        slots.map(|slot| match &self.bodies.list[slot as usize] {
            body if body.turns() || body.rank == Rank::Driven => point - body.pose.position,
            _ => DVec3::ZERO,
        })
    }

    /// Removes the blocks from this one on.
    pub fn truncate(&mut self, blocks: usize) {
        self.blocks.truncate(blocks);
        self.rows.truncate(self.blocks.last().map_or(0, |block| block.rows.end));
        self.terms.truncate(self.rows.last().map_or(0, |row| row.terms.end as usize));
    }

    /// The index of a block's first row: a contact's normal.
    #[inline]
    pub fn first_row(&self, block: usize) -> usize {
        self.blocks[block].rows.start
    }

    #[inline]
    pub fn terms(&self, row: usize) -> &[Term] {
        self.rows[row].terms(&self.terms)
    }

    /// The slots of a contact's two sides.
    #[inline]
    pub fn slots(&self, block: usize) -> [u32; 2] {
        let terms = self.terms(self.first_row(block));
        [terms[0].slot, terms.get(1).map_or(WORLD, |term| term.slot)]
    }

    /// J·v
    #[inline]
    pub fn speed(&self, row: usize) -> f64 {
        self.rows[row].speed(&self.terms, &self.bodies.twists)
    }

    #[inline]
    pub fn residual(&self, row: usize) -> f64 {
        self.rows[row].residual(self.speed(row))
    }

    /// The part of J·v that is a driven body's.
    #[inline]
    pub fn driven_speed(&self, row: usize, twists: &[Twist]) -> f64 {
        if !self.rows[row].is_driven {
            return 0.0;
        }
        let driven = self.terms(row).iter().filter(|term| self.bodies.list[term.slot as usize].rank == Rank::Driven);
        driven.map(|term| term.jacobian.dot(&twists[term.slot as usize], true)).sum()
    }

    /// Adds to a row's impulse, and gives the addition to the bodies.
    #[inline]
    pub fn apply(&mut self, row: usize, more: f64) {
        self.rows[row].apply(&self.terms, &mut self.bodies.twists, more);
    }

    /// The direction in which a row pushes its first body.
    #[inline]
    pub fn direction(&self, row: usize) -> DVec3 {
        self.terms[self.rows[row].terms.start as usize].jacobian.linear
    }

    /// A contact's impulse on its first body.
    #[inline]
    pub fn impulse_of(&self, block: usize) -> DVec3 {
        self.blocks[block].rows.clone().map(|row| self.direction(row) * self.rows[row].impulse).sum()
    }

    /// The indices of the rows of some blocks.
    #[inline]
    pub fn rows_of<'a>(&'a self, blocks: &'a [usize]) -> impl Iterator<Item = usize> + Clone {
        blocks.iter().flat_map(|&block| self.blocks[block].rows.clone())
    }

    /// Does something for each row of some blocks, given its index.
    #[inline]
    pub fn for_rows(&mut self, blocks: &[usize], mut act: impl FnMut(&mut Self, usize)) {
        for &block in blocks {
            self.blocks[block].rows.clone().for_each(|row| act(self, row));
        }
    }

    /// Notes a row's impulse, and its speeds under `twists` (by default the present ones), for [`System::book`].
    #[inline]
    pub fn mark(&mut self, row: usize, twists: Option<&[Twist]>) {
        let twists = twists.unwrap_or(&self.bodies.twists);
        let (speed, driven_speed) = (self.rows[row].speed(&self.terms, twists), self.driven_speed(row, twists));
        self.rows[row].mark = Mark { impulse: self.rows[row].impulse, speed, driven_speed };
    }

    /// Takes the impulses of some blocks back from the bodies.
    pub fn retract(&mut self, blocks: &[usize]) {
        self.for_rows(blocks, |system, row| system.apply(row, -system.rows[row].impulse));
    }

    /// Enters the work of the impulses added since the mark: each one times the mean of its row's speeds then and now.
    /// Returns the sum of all that it entered.
    pub fn book(&self, blocks: &[usize], work: &mut Work) -> f64 {
        let mut total = 0.0;
        for k in self.rows_of(blocks) {
            let row = &self.rows[k];
            let half = 0.5 * (row.impulse - row.mark.impulse);
            if half == 0.0 || !row.has_mass {
                continue;
            }
            let driving = -half * (row.mark.driven_speed + self.driven_speed(k, &self.bodies.twists));
            let absorbed = if row.lossy { half * (row.mark.speed + self.speed(k)) } else { 0.0 };
            work.drives += driving;
            row.enter(work, absorbed);
            total += driving + absorbed;
            if row.rate != 0.0 {
                // A winch has no account of its own.
                let account = match row.source {
                    Source::Joint(account @ Account::Named(_)) => account,
                    _ => Account::Drives,
                };
                work.of(account).into_iter().for_each(|sum| *sum -= 2.0 * half * row.rate);
                total -= 2.0 * half * row.rate;
            }
        }
        total
    }

    /// Works something out, and then puts the rows and the twists back as they were.
    pub fn on_trial<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.rows.clone(), self.bodies.twists.clone());
        let outcome = work(self);
        (self.rows, self.bodies.twists) = before;
        outcome
    }
}
