//! Graph colouring: packs contacts into batches of eight that share no body.

use crate::lanes::WIDTH;

/// Beyond this many colours, as on a big body among small ones, each contact takes a batch of its own.
const COLOURS: usize = u32::BITS as usize;

/// Batches are swept tier by tier.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tier {
    /// Pairs that are some way apart, whose batches can mostly be skipped.
    Apart,
    #[default]
    Close,
    /// These come last, so that the scenery has the last word.
    Scenery,
}
const TIERS: usize = 3;

/// Working memory.
#[derive(Debug, Default)]
pub struct Colouring {
    /// By slot: the colours that it has taken in each tier. All zero between calls.
    taken: Vec<[u32; TIERS]>,
    bins: Vec<u8>,
    batches: Vec<[u32; WIDTH]>,
}

impl Colouring {
    /// Batches the contacts that are numbered from `first`, each given by its tier and its bodies' slots.
    /// Empty lanes hold the number 0.
    pub fn pack(
        &mut self,
        slots: usize,
        first: usize,
        ends: impl Iterator<Item = (Tier, [u32; 2])> + Clone,
    ) -> &[[u32; WIDTH]] {
        let stride = |bin: usize| if bin % (COLOURS + 1) == COLOURS { WIDTH as u32 } else { 1 };
        let mut counts = [0; TIERS * (COLOURS + 1)];
        self.taken.resize(slots, [0; TIERS]);
        self.bins.clear();
        self.bins.extend(ends.clone().map(|(tier, [a, b])| {
            // Any number of contacts may share the scenery, whose stand-in is slot 0.
            let (a, b, tier) = (a as usize, if tier == Tier::Scenery { 0 } else { b as usize }, tier as usize);
            let free = !(self.taken[a][tier] | self.taken[b][tier]);
            let lowest = free & free.wrapping_neg();
            self.taken[a][tier] |= lowest;
            self.taken[b][tier] |= lowest;
            self.taken[0][tier] = 0;
            let bin = tier * (COLOURS + 1) + free.trailing_zeros() as usize;
            counts[bin] += stride(bin);
            bin as u8
        }));
        if self.bins.len() > slots / WIDTH {
            self.taken.fill([0; TIERS]);
        } else {
            ends.flat_map(|(_, slots)| slots).for_each(|slot| self.taken[slot as usize] = [0; TIERS]);
        }

        let mut filled = 0;
        for count in &mut counts {
            filled += std::mem::replace(count, filled).next_multiple_of(WIDTH as u32);
        }
        self.batches.clear();
        self.batches.resize(filled as usize / WIDTH, [0; WIDTH]);
        let lanes = self.batches.as_flattened_mut();
        for (&bin, contact) in self.bins.iter().zip(first as u32..) {
            lanes[counts[usize::from(bin)] as usize] = contact;
            counts[usize::from(bin)] += stride(usize::from(bin));
        }
        &self.batches
    }
}
