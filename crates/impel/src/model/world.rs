//! What `[world]` compiles into.

use super::{Group, Members, Mobility, Model, Selection};

/// With `quality = "auto"`, more bodies than this are many. At the second number they are stepped as coarsely as with
/// `"realtime"`.
pub const MANY: usize = 1024;
const VERY_MANY: usize = 3 * MANY;

/// The `[world]` table.
#[derive(Clone, Debug, Default)]
pub struct World {
    pub dimensions: usize,
    pub seed: u64,
    pub integrator: Integrator,
    pub step: Option<f64>,
    pub tolerance: Option<f64>,
    pub quality: Quality,
    /// Whether islands at rest are passed over.
    pub sleep: bool,
}

/// The user's override of how exactness is traded for speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    #[default]
    Auto,
    Exact,
    Realtime,
}

impl World {
    /// Whether this number of bodies or links is to be treated for speed, and not for exactness.
    pub fn is_many(&self, count: usize) -> bool {
        match self.quality {
            Quality::Auto => count > MANY,
            Quality::Exact => false,
            Quality::Realtime => true,
        }
    }

    /// How far accuracy gives way for this number of them, from 0 to 1.
    pub fn coarseness(&self, count: usize) -> f64 {
        match self.quality {
            Quality::Auto => (count.saturating_sub(MANY) as f64 / (VERY_MANY - MANY) as f64).min(1.0),
            Quality::Exact => 0.0,
            Quality::Realtime => 1.0,
        }
    }
}

impl Model {
    /// Whether many of these bodies can move at the start. It is for choices that hold for a whole run.
    pub fn starts_with_many(&self, on: &Selection) -> bool {
        let moving = |group: &Group, size: usize| if group.mobility == Mobility::Fixed { 0 } else { size };
        let of_members = |members: &Members| {
            let group = &self.groups[members.group as usize];
            moving(group, members.index.map_or(group.indices.len(), |_| 1))
        };
        self.world.is_many(match on {
            Selection::All => self.groups.iter().map(|group| moving(group, group.indices.len())).sum(),
            Selection::Listed(listed) => listed.iter().map(of_members).sum(),
        })
    }

    /// Whether many bodies can move at the start, so that a run is dear.
    pub fn is_crowded(&self) -> bool {
        self.starts_with_many(&Selection::All)
    }
}

/// How time is stepped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Integrator {
    #[default]
    Auto,
    Adaptive,
    Verlet,
    Euler,
}
