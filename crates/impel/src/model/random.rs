//! Random draws that depend only on what they are for, never on their order or thread.

/// Whose draws they are: a table of the scene, by its place among those of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Group(u32),
    Rule(u32),
    Param(u32),
    Surface(u32),
    Link(u32),
    /// The tables that may draw nothing.
    Other,
}

/// The `draw`th number, from 0 up to but not including 1, for one body, link or firing.
#[inline]
pub fn uniform(seed: u64, stream: Stream, index: u64, draw: u32) -> f64 {
    let (kind, table) = match stream {
        Stream::Group(table) => (0, table),
        Stream::Rule(table) => (1, table),
        Stream::Param(table) => (2, table),
        Stream::Surface(table) => (3, table),
        Stream::Link(table) => (4, table),
        Stream::Other => (5, 0),
    };
    let bits = [seed, kind << 32 | u64::from(table), u64::from(draw), index].into_iter().fold(0, split_mix);
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}

/// Output number `count` of SplitMix64 from `state` (Steele, Lea and Flood, 2014, with Stafford's mix 13).
#[inline]
fn split_mix(state: u64, count: u64) -> u64 {
    let mut z = state.wrapping_add(count.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}
