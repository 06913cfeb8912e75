//! Graph colouring: packs contacts into batches of eight that share no body.

use crate::lanes::WIDTH;

/// Beyond this many colours, as on a big body among small ones, each contact takes a batch of its own.
const COLOURS: usize = u32::BITS as usize;

/// Contacts with the scenery come after the others, so that they have the last word.
const TIERS: usize = 2;

/// Working memory.
#[derive(Debug, Default)]
pub struct Colouring {
    /// By slot: the colours that it has taken in each tier. All zero between calls.
    taken: Vec<[u32; TIERS]>,
    bins: Vec<u8>,
    batches: Vec<[u32; WIDTH]>,
}

impl Colouring {
    /// Batches the contacts that are numbered from `first`, each given by the slots of its free bodies, or 0 for scenery.
    /// Empty lanes hold the number 0.
    pub fn pack(
        &mut self,
        slots: usize,
        first: usize,
        ends: impl Iterator<Item = [u32; 2]> + Clone,
    ) -> &[[u32; WIDTH]] {
        let stride = |bin: usize| if bin % (COLOURS + 1) == COLOURS { WIDTH as u32 } else { 1 };
        let mut counts = [0; TIERS * (COLOURS + 1)];
        self.taken.resize(slots, [0; TIERS]);
        self.bins.clear();
        self.bins.extend(ends.clone().map(|[a, b]| {
            let (tier, a, b) = (usize::from(b == 0), a as usize, b as usize);
            let free = !(self.taken[a][tier] | self.taken[b][tier]);
            let lowest = free & free.wrapping_neg();
            self.taken[a][tier] |= lowest;
            self.taken[b][0] |= if b == 0 { 0 } else { lowest };
            let bin = tier * (COLOURS + 1) + free.trailing_zeros() as usize;
            counts[bin] += stride(bin);
            bin as u8
        }));
        if self.bins.len() > slots / WIDTH {
            self.taken.fill([0; TIERS]);
        } else {
            ends.flatten().for_each(|slot| self.taken[slot as usize] = [0; TIERS]);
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
