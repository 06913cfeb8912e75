//! The H.264 level that a film needs. A player reads it to know whether it can keep up.

use std::collections::VecDeque;
use std::io;

/// A row of H.264's table A-1.
struct Level {
    idc: u8,
    /// MaxMBPS.
    macroblocks_a_second: f64,
    /// MaxFS.
    macroblocks_a_frame: usize,
    /// MaxBR, in bits a second for the baseline profile. MaxCPB is at least a second of it at each of these levels, so a
    /// film that keeps to this rate in every second never empties the decoder's buffer.
    bit_rate: f64,
    /// MinCR.
    least_compression: f64,
}

const fn level(idc: u8, macroblocks_a_second: u32, macroblocks_a_frame: usize, megabits: u32, min_cr: u32) -> Level {
    Level {
        idc,
        macroblocks_a_second: macroblocks_a_second as f64,
        macroblocks_a_frame,
        bit_rate: megabits as f64 * 1e6,
        least_compression: min_cr as f64,
    }
}

/// Every player has level 3.1, so none below it is listed.
const LEVELS: [Level; 11] = [
    level(31, 108_000, 3_600, 14, 4),
    level(32, 216_000, 5_120, 20, 4),
    level(40, 245_760, 8_192, 20, 4),
    level(41, 245_760, 8_192, 50, 2),
    level(42, 522_240, 8_704, 50, 2),
    level(50, 589_824, 22_080, 135, 2),
    level(51, 983_040, 36_864, 240, 2),
    level(52, 2_073_600, 36_864, 240, 2),
    level(60, 4_177_920, 139_264, 240, 2),
    level(61, 8_355_840, 139_264, 480, 2),
    level(62, 16_711_680, 139_264, 800, 2),
];

/// The bytes of a macroblock before compression: 16 × 16 of luma, and half as many of chroma.
const RAW_MACROBLOCK: f64 = 384.0;
/// The time in which a decoder is held to take in the first frame, in seconds: fR in H.264, A.3.1.
const FIRST_FRAME: f64 = 1.0 / 172.0;

/// What a film asks of a decoder, so far.
pub struct Demand {
    /// In macroblocks.
    sides: [usize; 2],
    /// Frames a second.
    rate: f64,
    frames: usize,
    /// The bytes of the first frame, of the largest after it, and of the fullest second.
    first: usize,
    largest: usize,
    peak: usize,
    /// The start and the bytes of each frame of the last second, and their sum.
    recent: VecDeque<(f64, usize)>,
    recent_bytes: usize,
}

impl Demand {
    pub fn new(sides: [usize; 2], rate: f64) -> Self {
        Self { sides, rate, frames: 0, first: 0, largest: 0, peak: 0, recent: VecDeque::new(), recent_bytes: 0 }
    }

    /// Counts a frame that is shown from `start` seconds on. It is an error if no level allows it.
    pub fn add(&mut self, bytes: usize, start: f64) -> io::Result<()> {
        let largest = if self.frames == 0 { &mut self.first } else { &mut self.largest };
        *largest = bytes.max(*largest);
        self.frames += 1;
        self.recent.push_back((start, bytes));
        self.recent_bytes += bytes;
        while let Some((_, bytes)) = self.recent.pop_front_if(|(earlier, _)| start - *earlier >= 1.0) {
            self.recent_bytes -= bytes;
        }
        self.peak = self.peak.max(self.recent_bytes);
        self.level().map(drop)
    }

    /// The `level_idc` of the lowest level that allows the frames so far.
    pub fn level(&self) -> io::Result<u8> {
        self.lowest(8.0 * self.peak as f64)
    }

    /// The same for the whole film. One that is shorter than a second is held to its mean rate, as far as levels go.
    pub fn final_level(&self) -> io::Result<u8> {
        let seconds = (self.frames.max(1) as f64 / self.rate).min(1.0);
        self.lowest((8.0 * self.peak as f64 / seconds).min(LEVELS[LEVELS.len() - 1].bit_rate))
    }

    /// The limits are those of H.264, A.3.1.
    fn lowest(&self, bit_rate: f64) -> io::Result<u8> {
        let macroblocks = self.sides[0] * self.sides[1];
        let allows = |level: &&Level| {
            let most_bytes = |macroblocks: f64| RAW_MACROBLOCK * macroblocks / level.least_compression;
            macroblocks <= level.macroblocks_a_frame
                && self.sides.iter().all(|side| side * side <= 8 * level.macroblocks_a_frame)
                && macroblocks as f64 * self.rate <= level.macroblocks_a_second
                && bit_rate <= level.bit_rate
                && self.first as f64 <= most_bytes((macroblocks as f64).max(level.macroblocks_a_second * FIRST_FRAME))
                && self.largest as f64 <= most_bytes(level.macroblocks_a_second / self.rate)
        };
        LEVELS.iter().find(allows).map(|level| level.idc).ok_or_else(|| {
            io::Error::other("the film is past H.264's highest level; choose a smaller size or fewer frames a second")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Demand;

    /// The level of a film at 60 frames a second, each of whose seconds has the given megabits.
    fn level(sides: [usize; 2], megabits: &[usize]) -> Option<u8> {
        let mut demand = Demand::new(sides, 60.0);
        for frame in 0..60 * megabits.len() {
            demand.add(megabits[frame / 60] * 125_000 / 60, frame as f64 / 60.0).ok()?;
        }
        demand.final_level().ok()
    }

    #[test]
    fn the_level_covers_size_sides_and_the_fullest_second() {
        assert_eq!(level([80, 45], &[19, 19]), Some(32));
        assert_eq!(level([80, 45], &[38, 38]), Some(41));
        assert_eq!(level([80, 45], &[1, 1, 60, 1, 1]), Some(50));
        assert_eq!(level([120, 68], &[5]), Some(42));
        // 512² is over 8 × MaxFS up to level 5.
        assert_eq!(level([512, 2], &[1]), Some(51));
        assert_eq!(level([2, 256], &[1]), Some(40));
        assert_eq!(level([512, 272], &[900]), None);
    }
}
