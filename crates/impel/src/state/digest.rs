//! A fingerprint of a state.

use super::{Column, State};

/// The offset and the prime of the 64-bit FNV-1a hash.
const FNV: [u64; 2] = [0xcbf2_9ce4_8422_2325, 0x0100_0000_01b3];

impl State {
    /// A hash of the time and of who is where, how fast, how turned and how heavy. It is the same on every platform.
    pub fn digest(&self) -> u64 {
        let kept = [Column::MASS, Column::RADIUS, Column::ANGLE];
        let columns = [&Column::POSITION[..], &Column::VELOCITY, &kept, &Column::ORIENTATION, &Column::SPIN].concat();
        let numbers = columns.into_iter().flat_map(|column| self.bodies.column(column)).chain([&self.t]);
        // Adding zero makes the two zeros one.
        let words =
            numbers.map(|value| (value + 0.0).to_bits()).chain(self.bodies.roster.ids.iter().map(|id| id.0.into()));
        words.flat_map(u64::to_le_bytes).fold(FNV[0], |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV[1]))
    }
}
