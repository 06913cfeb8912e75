//! Sets of blocks that share no free body, and so can be solved one by one.

use super::{System, WORLD};

const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub struct Islands {
    /// A union–find forest over the slots.
    parents: Vec<u32>,
    /// By a tree's root: its island.
    labels: Vec<u32>,
    /// Blocks, island by island, each island's in their own order.
    order: Vec<usize>,
    /// Where each island begins in `order`, and where the last one ends.
    starts: Vec<usize>,
    members: Vec<(u32, usize)>,
    /// The first block that is a dashpot, if any is.
    first_dashpot: Option<usize>,
}

impl Islands {
    /// Groups those of a system's blocks that `take` accepts.
    pub fn build(&mut self, system: &System, take: impl Fn(usize) -> bool) {
        let slots = system.movers.list.len();
        self.parents.clear();
        self.parents.extend(0..slots as u32);
        self.members.clear();
        self.first_dashpot = (0..system.blocks.len()).rev().take_while(|&block| system.is_dashpot(block)).last();
        for (k, block) in system.blocks.iter().enumerate().filter(|&(k, _)| take(k)) {
            let mut root = WORLD;
            for side in system.rows[block.rows.clone()].iter().flat_map(|row| &row.sides) {
                if system.movers.list[side.slot as usize].is_free() {
                    let other = self.root(side.slot);
                    root = if root == WORLD { other } else { root };
                    self.parents[other as usize] = root;
                }
            }
            self.members.push((root, k));
        }
        self.labels.clear();
        self.labels.resize(slots, NONE);
        let mut count = 0;
        for k in 0..self.members.len() {
            let root = self.root(self.members[k].0) as usize;
            if self.labels[root] == NONE {
                self.labels[root] = count;
                count += 1;
            }
            self.members[k].0 = self.labels[root];
        }
        if count > 1 {
            self.members.sort_unstable();
        }
        self.order.clear();
        self.order.extend(self.members.iter().map(|&(_, block)| block));
        self.starts.clear();
        self.starts.push(0);
        for island in self.members.chunk_by(|a, b| a.0 == b.0) {
            self.starts.push(self.starts[self.starts.len() - 1] + island.len());
        }
    }

    #[inline]
    fn root(&mut self, mut slot: u32) -> u32 {
        while self.parents[slot as usize] != slot {
            let grandparent = self.parents[self.parents[slot as usize] as usize];
            self.parents[slot as usize] = grandparent;
            slot = grandparent;
        }
        slot
    }

    /// The island that a slot's body is in, if any.
    pub fn of(&mut self, slot: u32) -> Option<usize> {
        let root = self.root(slot);
        Some(self.labels[root as usize]).filter(|&label| label != NONE).map(|label| label as usize)
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// An island's links and contacts.
    #[inline]
    pub fn blocks(&self, island: usize) -> &[usize] {
        let all = self.with_dashpots(island);
        self.first_dashpot.map_or(all, |first| &all[..all.partition_point(|&block| block < first)])
    }

    /// All of an island's blocks.
    #[inline]
    pub fn with_dashpots(&self, island: usize) -> &[usize] {
        &self.order[self.starts[island]..self.starts[island + 1]]
    }

    /// Every island's blocks.
    pub fn all(&self) -> &[usize] {
        &self.order
    }
}
