//! Packs rows into batches of eight that share no body, and orders the batches by graph colour.

use super::lanes::WIDTH;

/// Beyond this many colours, as on a big body among small ones, each row takes a batch of its own.
const COLOURS: usize = u64::BITS as usize;

/// Rows are swept tier by tier, so that the last tier has the last word.
pub const TIERS: usize = 3;

/// Working memory for packing.
#[derive(Debug, Default)]
pub struct Packer {
    /// The colours that each slot has taken, in each tier.
    taken: Vec<[u64; TIERS]>,
    /// Each row's tier and colour, and then its place: eight times its batch, plus its lane.
    pub places: Vec<u32>,
}

impl Packer {
    /// Places rows, each given by its tier and its two slots, and returns the number of batches.
    ///
    /// Slot 0 stands for anything that the sweep cannot change, which any number of rows may share.
    pub fn pack(&mut self, slots: usize, rows: impl Iterator<Item = (usize, [u32; 2])>) -> usize {
        self.places.clear();
        let mut counts = [0; TIERS * (COLOURS + 1)];
        for (tier, ends) in rows {
            if self.places.is_empty() {
                self.taken.clear();
                self.taken.resize(slots, [0; TIERS]);
            }
            let (a, b) = (ends[0] as usize, ends[1] as usize);
            let free = !(self.taken[a][tier] | self.taken[b][tier]);
            let lowest = free & free.wrapping_neg();
            self.taken[a][tier] |= lowest;
            self.taken[b][tier] |= lowest;
            self.taken[0][tier] = 0;
            let bin = tier * (COLOURS + 1) + free.trailing_zeros() as usize;
            counts[bin] += stride(bin);
            self.places.push(bin as u32);
        }
        let mut filled = 0;
        for count in &mut counts {
            filled += std::mem::replace(count, filled).next_multiple_of(WIDTH);
        }
        for place in &mut self.places {
            let bin = *place as usize;
            *place = counts[bin] as u32;
            counts[bin] += stride(bin);
        }
        filled / WIDTH
    }
}

fn stride(bin: usize) -> usize {
    if bin % (COLOURS + 1) == COLOURS { WIDTH } else { 1 }
}

/// The batch and the lane of a place.
pub fn unpack(place: u32) -> (usize, usize) {
    (place as usize / WIDTH, place as usize % WIDTH)
}
