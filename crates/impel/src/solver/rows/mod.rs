//! Rows: the one form in which rods, strings, pins, contacts and friction are solved.

mod envelope;
mod islands;
mod movers;
mod newton;
mod row;
mod sweep;
mod ties;

use std::ops::Range;

use glam::DVec3;
use impel_geometry::ContactPoint;
pub use islands::Islands;
pub use movers::{Mover, Movers, Rank, Twist, WORLD};
pub use row::{Row, Source};
pub use sweep::Goal;
pub use ties::Tie;

use crate::state::Work;

/// Rows that are solved together, exactly, within a sweep.
#[derive(Clone, Debug)]
pub struct Block {
    pub rows: Range<usize>,
    pub kind: Kind,
}

impl Block {
    /// Its rows, but for those of friction.
    #[inline]
    pub fn gaps(&self) -> Range<usize> {
        self.rows.start..if self.kind == Kind::Chain { self.rows.end } else { self.rows.start + 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Rods end to end. Each shares a body with the next and with no other, so their matrix is tridiagonal.
    Chain,
    /// A row that can only push, then any friction rows.
    Push { friction: f64 },
}

/// A set of rows, with the bodies that they act on.
#[derive(Debug, Default)]
pub struct System {
    pub movers: Movers,
    pub rows: Vec<Row>,
    pub blocks: Vec<Block>,
    /// The links' rows come first, one for each of these.
    pub ties: Vec<Tie>,
    /// By slot: one past the last link row that can move it.
    last_tie: Vec<usize>,
    /// The slot between the last two rods of the last chain.
    joint: u32,
    sweep: sweep::Scratch,
    newton: newton::Newton,
    /// By row: its impulse, speed and driven speed when `mark` was called.
    marks: Vec<[f64; 3]>,
    /// The lossy rows, each with the speed that a step's second kick gave it.
    kicks: Vec<(usize, f64)>,
}

impl System {
    /// Empties it, ready for a state with this many bodies.
    pub fn clear(&mut self, bodies: usize) {
        self.movers.clear(bodies);
        self.rows.clear();
        self.blocks.clear();
        self.ties.clear();
        self.last_tie.clear();
    }

    /// Adds a contact's rows, and returns their block's index.
    pub fn add_contact(&mut self, dimensions: usize, slots: [u32; 2], touch: &ContactPoint, friction: f64) -> usize {
        let source = if slots[1] == WORLD { Source::Surface } else { Source::Bodies };
        let (a, b) = (&self.movers.list[slots[0] as usize], &self.movers.list[slots[1] as usize]);
        let arm = |end: &Mover| {
            let turns = end.moments != DVec3::ZERO || end.rank == Rank::Driven;
            if turns { touch.point - end.position } else { DVec3::ZERO }
        };
        let (first, arms) = (self.rows.len(), [arm(a), arm(b)]);
        let (across, over) = if dimensions == 2 {
            (DVec3::Z.cross(touch.normal), DVec3::Z)
        } else {
            touch.normal.any_orthonormal_pair()
        };
        for (k, &way) in [touch.normal, across, over][..if friction > 0.0 { dimensions } else { 1 }].iter().enumerate()
        {
            // A ball's normal goes through its centre; round-off must not set it turning.
            let lever = |end: &Mover, arm: DVec3| if k == 0 && end.is_ball { DVec3::ZERO } else { arm.cross(way) };
            self.rows.push(Row::new(&self.movers, source, slots, [way, -way], [lever(a, arms[0]), -lever(b, arms[1])]));
        }
        self.blocks.push(Block { rows: first..self.rows.len(), kind: Kind::Push { friction } });
        self.blocks.len() - 1
    }

    /// The first row of a block: a contact's normal.
    pub fn lead_row(&self, block: usize) -> &Row {
        &self.rows[self.blocks[block].rows.start]
    }

    /// Whether a block is a dashpot. Those come last.
    pub fn is_dashpot(&self, block: usize) -> bool {
        matches!(self.lead_row(block).source, Source::Dashpot(_))
    }

    /// A contact's impulse on its first body.
    pub fn impulse_of(&self, block: usize) -> DVec3 {
        self.rows[self.blocks[block].rows.clone()].iter().map(|row| row.sides[0].along * row.impulse).sum()
    }

    /// The rows of some blocks.
    pub fn rows_of<'a>(&'a self, blocks: &'a [usize]) -> impl Iterator<Item = &'a Row> {
        blocks.iter().flat_map(|&block| &self.rows[self.blocks[block].rows.clone()])
    }

    /// Changes each row of some blocks, given its index.
    #[inline]
    pub fn edit(&mut self, blocks: &[usize], mut change: impl FnMut(usize, &mut Row)) {
        for &block in blocks {
            self.blocks[block].rows.clone().for_each(|k| change(k, &mut self.rows[k]));
        }
    }

    /// Notes the impulses of some blocks, and their speeds under `twists` (by default the present ones), for `book`.
    pub fn mark(&mut self, blocks: &[usize], twists: Option<&[Twist]>) {
        let twists = twists.unwrap_or(&self.movers.twists);
        self.marks.resize(self.rows.len(), [0.0; 3]);
        for k in blocks.iter().flat_map(|&block| self.blocks[block].rows.clone()) {
            let row = &self.rows[k];
            self.marks[k] = [row.impulse, row.speed(twists), row.driven_speed(&self.movers, twists)];
        }
    }

    /// Works something out, and then puts the rows, their marks and the twists back as they were.
    pub fn on_trial<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.rows.clone(), self.marks.clone(), self.movers.twists.clone());
        let outcome = work(self);
        (self.rows, self.marks, self.movers.twists) = before;
        outcome
    }

    /// A row's speed when it was marked.
    pub fn marked_speed(&self, row: usize) -> f64 {
        self.marks[row][1]
    }

    /// Counts the impulses of some marked rows from zero again, and leaves the bodies as they are.
    pub fn restart(&mut self, rows: Range<usize>) {
        rows.for_each(|k| (self.rows[k].impulse, self.marks[k][0]) = (0.0, 0.0));
    }

    /// Takes the impulses of some blocks back from the bodies.
    pub fn retract(&mut self, blocks: &[usize]) {
        for k in blocks.iter().flat_map(|&block| self.blocks[block].rows.clone()) {
            let row = &mut self.rows[k];
            row.push(&mut self.movers.twists, -row.impulse);
        }
    }

    /// Biases soft rows so that they keep, for a whole step, the force that gave their marked impulse in this share of it.
    pub fn keep_marked_forces(&mut self, blocks: &[usize], share: f64) {
        for k in blocks.iter().flat_map(|&block| self.blocks[block].rows.clone()) {
            self.rows[k].bias = -self.rows[k].softness * self.marks[k][0] / share;
        }
    }

    /// Notes what a kick has added to the rows' speeds since they were marked, for `book_kick`.
    pub fn note_kick(&mut self) {
        let lossy = self.rows.iter().enumerate().filter(|(_, row)| row.lossy && row.has_mass(&self.movers));
        self.kicks.clear();
        self.kicks.extend(lossy.map(|(k, row)| (k, row.speed(&self.movers.twists) - self.marks[k][1])));
    }

    /// Enters the work that a row does against the forces when a step's two impulses differ, as they do where it lifts
    /// a body out of an overlap.
    pub fn book_kick(&self, work: &mut Work) {
        for &(k, kick) in &self.kicks {
            let row = &self.rows[k];
            row.enter(work, 0.5 * kick * (row.impulse - 2.0 * self.marks[k][0]));
        }
    }

    /// Enters the work of the impulses added since `mark`: each one times the mean of its row's speeds then and now.
    pub fn book(&self, blocks: &[usize], work: &mut Work) {
        let twists = &self.movers.twists;
        for k in blocks.iter().flat_map(|&block| self.blocks[block].rows.clone()) {
            let (row, [impulse, speed, driven_speed]) = (&self.rows[k], self.marks[k]);
            let half = 0.5 * (row.impulse - impulse);
            if half == 0.0 || !row.has_mass(&self.movers) {
                continue;
            }
            work.drives -= half * (driven_speed + row.driven_speed(&self.movers, twists));
            if row.lossy {
                row.enter(work, half * (speed + row.speed(twists)));
            }
        }
    }
}
