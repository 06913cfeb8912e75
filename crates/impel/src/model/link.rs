//! Links, and the ropes and cloth that are made of them.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use impel_geometry::Placed;

use super::{BodyId, Paint};

/// One rod, string, spring or pin.
#[derive(Clone, Debug)]
pub struct Link {
    pub kind: LinkKind,
    pub ends: [Anchor; 2],
    /// At rest, over any pulleys.
    pub length: f64,
    /// The tension that breaks it; infinite if none does.
    pub breaks_at: f64,
    /// The table that it came from, as an index into the model's link sets.
    pub set: u32,
    /// Its `i` within that table. Links are kept sorted by set, then index.
    pub index: u32,
}

/// What a link does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkKind {
    Rod,
    String,
    /// Its numbers follow the params.
    Spring {
        stiffness: f64,
        damping: f64,
    },
    /// Holds its two ends together: a particle pinned to a free body.
    Pin,
}

/// One end of a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// None for a point fixed in the world.
    pub body: Option<BodyId>,
    /// From the body's centre, in its own axes; or the fixed point.
    pub at: DVec3,
}

/// One end of a pin, as it is at the start.
#[derive(Clone, Copy, Debug)]
pub struct PinnedEnd {
    pub body: BodyId,
    /// The same for all ends that pins hold at one point.
    pub axle: usize,
    /// The pin's set and index.
    pub link: [u32; 2],
    /// The body's, with the pin at the origin.
    pub collider: Placed,
    /// How far inside the body the pin is; negative outside.
    pub depth: f64,
}

/// What the links of one `[[link]]`, `[[rope]]` or `[[cloth]]` table share.
#[derive(Clone, Debug, Default)]
pub struct LinkSet {
    pub name: String,
    /// How many links it starts with. Any pins of a rope or cloth come after these.
    pub count: u32,
    /// Ideal pulleys, in order from the first end to the second.
    pub via: Arc<[DVec3]>,
    pub color: Option<Paint>,
}

/// A chain of rods. Link `k` of its set joins nodes `k` and `k + 1`.
#[derive(Clone, Debug)]
pub struct Rope {
    pub group: u32,
    pub link_set: u32,
    /// From end to end, end bodies included.
    pub nodes: Vec<BodyId>,
    /// The length of each link.
    pub spacing: f64,
    /// Hertz.
    pub bend: f64,
}

/// A grid of particles. Its link set holds the rods along each row, row by row, then those down each column, column by
/// column.
#[derive(Clone, Debug)]
pub struct Cloth {
    pub group: u32,
    pub link_set: u32,
    /// The particles' ids, row by row.
    pub ids: Range<u32>,
    pub columns: usize,
    pub rows: usize,
    /// From a particle to the next in its row, at rest.
    pub across: DVec3,
    /// From a particle to the next in its column, at rest.
    pub down: DVec3,
    /// Hertz.
    pub shear: f64,
    /// Hertz.
    pub bend: f64,
}

/// A particle pinned to a driven body, and so driven itself.
#[derive(Clone, Copy, Debug)]
pub struct Rider {
    pub particle: BodyId,
    pub carrier: BodyId,
    /// From the carrier's centre, in its own axes.
    pub at: DVec3,
}
