//! Sets of blocks that share no free body, and so can be solved one by one.

use super::{Source, System};
use crate::forest::Forest;

const NONE: u32 = u32::MAX;

/// Numbers, sorted by the island that each is in.
#[derive(Debug, Default)]
struct Members {
    sorted: Vec<usize>,
    /// Where each island's begin, and where the last one's end.
    starts: Vec<usize>,
}

impl Members {
    /// A counting sort, given each number's island or `NONE`.
    fn fill(&mut self, islands: usize, labels: &[u32]) {
        let members = || labels.iter().enumerate().filter(|&(_, &label)| label != NONE);
        self.starts.clear();
        self.starts.resize(islands + 1, 0);
        members().for_each(|(_, &label)| self.starts[label as usize] += 1);
        (1..=islands).for_each(|island| self.starts[island] += self.starts[island - 1]);
        self.sorted.resize(self.starts[islands], 0);
        for (member, &label) in members().rev() {
            self.starts[label as usize] -= 1;
            self.sorted[self.starts[label as usize]] = member;
        }
    }

    #[inline]
    fn of(&self, island: usize) -> &[usize] {
        &self.sorted[self.starts[island]..self.starts[island + 1]]
    }
}

#[derive(Debug, Default)]
pub struct Islands {
    forest: Forest,
    /// The island of each slot, and of each block.
    of_slot: Vec<u32>,
    of_block: Vec<u32>,
    slots: Members,
    blocks: Members,
    count: usize,
    /// The first block that is a dashpot, if any is.
    first_dashpot: Option<usize>,
}

impl Islands {
    /// Groups those of a system's blocks that `take` accepts.
    pub fn build(&mut self, system: &System, take: impl Fn(usize) -> bool) {
        let bodies = &system.bodies.list;
        self.forest.reset(bodies.len());
        self.of_block.clear();
        for (k, block) in system.blocks.iter().enumerate() {
            let mut first = NONE;
            if take(k) {
                for term in block.normal_rows().flat_map(|row| system.terms(row)) {
                    if bodies[term.slot as usize].is_free() {
                        first = if first == NONE { term.slot } else { first };
                        self.forest.join(first, term.slot);
                    }
                }
            }
            self.of_block.push(first);
        }
        self.of_slot.clear();
        self.of_slot.resize(bodies.len(), NONE);
        self.count = 0;
        for label in self.of_block.iter_mut().filter(|slot| **slot != NONE) {
            let island = &mut self.of_slot[self.forest.root(*label) as usize];
            if *island == NONE {
                (*island, self.count) = (self.count as u32, self.count + 1);
            }
            *label = *island;
        }
        (0..bodies.len()).for_each(|slot| self.of_slot[slot] = self.of_slot[self.forest.root(slot as u32) as usize]);
        self.slots.fill(self.count, &self.of_slot);
        self.blocks.fill(self.count, &self.of_block);
        let is_dashpot = |&block: &usize| matches!(system.rows[system.first_row(block)].source, Source::Dashpot(_));
        self.first_dashpot = (0..system.blocks.len()).rev().take_while(is_dashpot).last();
    }

    /// The island that a slot's body is in, if any.
    #[inline]
    pub fn of(&self, slot: u32) -> Option<usize> {
        Some(self.of_slot[slot as usize]).filter(|&label| label != NONE).map(|label| label as usize)
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The slots of an island's free bodies.
    #[inline]
    pub fn slots(&self, island: usize) -> &[usize] {
        self.slots.of(island)
    }

    /// An island's joints and contacts.
    #[inline]
    pub fn blocks(&self, island: usize) -> &[usize] {
        let all = self.with_dashpots(island);
        self.first_dashpot.map_or(all, |first| &all[..all.partition_point(|&block| block < first)])
    }

    /// All of an island's blocks.
    #[inline]
    pub fn with_dashpots(&self, island: usize) -> &[usize] {
        self.blocks.of(island)
    }
}
