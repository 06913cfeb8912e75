//! Links, and the ropes and cloth that are made of them.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use impel_geometry::Placed;

use super::{BodyId, Form, Formula, Joint, Paint, Reeving};

/// One rod, string, spring, pin or joint.
#[derive(Clone, Debug)]
pub struct Link {
    pub kind: LinkKind,
    pub ends: [Anchor; 2],
    /// At rest, over any pulleys. If it is live, this is where it starts.
    pub length: f64,
    /// If it follows the time or the params: the length, its first two derivatives, and the part of the first that is due to `t` itself.
    pub live_length: Option<Formula>,
    /// What a link of the kind [`LinkKind::Joint`] is.
    pub joint: Option<Arc<Joint>>,
    /// For a string that runs over bodies.
    pub reeving: Option<Arc<Reeving>>,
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
    Joint,
}

impl Link {
    /// A link that is no joint, keeps its length, and never breaks.
    pub fn plain(kind: LinkKind, ends: [Anchor; 2], length: f64, [set, index]: [u32; 2]) -> Self {
        Self { kind, ends, length, live_length: None, joint: None, reeving: None, breaks_at: f64::INFINITY, set, index }
    }

    /// The body at each end that has one. A joint may have more than two.
    #[inline]
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        let (two, others) = self.all_ends();
        two.into_iter().chain(others.iter().copied()).flatten()
    }

    /// The bodies whose poses it depends on: two, and any others. None is the world.
    #[inline]
    pub fn all_ends(&self) -> ([Option<BodyId>; 2], &[Option<BodyId>]) {
        let listed =
            self.joint.as_ref().map(|joint| &joint.bodies).or(self.reeving.as_ref().map(|reeving| &reeving.bodies));
        match listed.and_then(|bodies| bodies.split_first_chunk()) {
            Some((&two, others)) => (two, others),
            None => (self.ends.map(|end| end.body), &[]),
        }
    }

    /// Whether its rows can change while its bodies stand still.
    #[inline]
    pub fn is_live(&self) -> bool {
        let reads = |joint: &Arc<Joint>| joint.formulas().any(|formula| !formula.inputs().is_empty());
        self.live_length.is_some() || self.joint.as_ref().is_some_and(reads)
    }
}

/// Those of some links that are of one set.
pub fn links_of(links: &[Link], set: u32) -> &[Link] {
    &links[links.partition_point(|link| link.set < set)..links.partition_point(|link| link.set <= set)]
}

/// Takes out the links that have broken, by their sets and indices in order, and the gears on them.
pub fn remove_links(links: &mut Arc<Vec<Link>>, broken: &[[u32; 2]]) {
    let holds = |key: &[u32; 2]| broken.binary_search(key).is_err();
    Arc::make_mut(links).retain(|link| match link.joint.as_ref().map(|joint| &joint.form) {
        _ if !holds(&[link.set, link.index]) => false,
        Some(Form::Gear(gear)) => gear.sides.iter().all(|side| holds(&side.link)),
        _ => true,
    });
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

/// What the links of one `[[link]]`, `[[rope]]`, `[[cloth]]` or `[[joint]]` table share.
#[derive(Clone, Debug, Default)]
pub struct LinkSet {
    pub name: String,
    /// How many links it starts with. Any pins of a rope or cloth come after these.
    pub count: u32,
    /// The pulleys that are fixed points, in order from the first end to the second.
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
