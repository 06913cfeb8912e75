//! A compiled scene: everything that stays constant during a run.

mod bounds;
mod drive;
mod force;
mod input;
mod link;
mod names;
mod param;
mod random;
mod rule;
mod selection;
mod start;
mod surface;
mod view;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use bounds::{Bounds, shown};
pub use drive::{Animation, Course, Drive, Ease, Keys, Rate};
pub use force::{Drag, Force, ForceKind, Gravitation, Method, Pair};
pub use input::{Formula, Input, Party};
pub use link::{Anchor, Cloth, Link, LinkKind, LinkSet, Rider, Rope};
pub use names::{MemberNames, Naming};
pub(crate) use names::{Names, Thing};
pub use param::Param;
pub(crate) use param::{Follower, Follows};
pub use random::{Stream, uniform};
pub use rule::{Assignment, Gesture, Rule, Trigger};
pub use selection::{Members, Selection, Target};
pub(crate) use start::{Output, Stage};
pub use surface::{Material, Surface, SurfaceShape, Terrain};
pub use view::{Arrows, Color, Paint, Trail, View};

use crate::state::{BodyId, Column, Mobility};

/// A compiled scene.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub title: String,
    pub about: String,
    pub world: World,
    pub params: Vec<Param>,
    pub groups: Vec<Group>,
    /// An output for each axis, from the params.
    pub gravity: Option<Formula>,
    pub forces: Vec<Force>,
    pub rules: Vec<Rule>,
    /// In order of time.
    pub gestures: Vec<Gesture>,
    pub drives: Vec<Drive>,
    pub animations: Vec<Animation>,
    pub rates: Vec<Rate>,
    pub surfaces: Vec<Surface>,
    pub link_sets: Vec<LinkSet>,
    pub ropes: Vec<Rope>,
    pub cloths: Vec<Cloth>,
    pub riders: Vec<Rider>,
    /// Sorted pairs, the smaller id first, that never collide: a rope's or cloth's particle, and an end body or
    /// `pin_to` body that it starts inside.
    pub exempt: Vec<[BodyId; 2]>,
    pub view: View,
    pub(crate) names: Names,
    /// The start values that are not constant, in the order in which they are worked out.
    pub(crate) stages: Arc<[Stage]>,
    /// Params come first, each after those that it uses.
    pub(crate) followers: Vec<Follower>,
}

/// The `[world]` table.
#[derive(Clone, Debug, Default)]
pub struct World {
    pub dimensions: usize,
    pub seed: u64,
    pub integrator: Integrator,
    pub step: Option<f64>,
    pub tolerance: Option<f64>,
    /// Whether the scene trades exactness for real-time speed: `quality`, with `"auto"` settled.
    pub large: bool,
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

/// What happens when two bodies meet. Of two bodies' choices, the greater holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Collisions {
    #[default]
    Bounce,
    Merge,
    None,
}

/// The bodies of one `[[body]]`, `[[rope]]` or `[[cloth]]` table.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub name: String,
    /// With the world's filled in.
    pub collisions: Collisions,
    pub color: Option<Paint>,
    /// With the view's filled in.
    pub trail: Trail,
    pub naming: Naming,
    /// The `i` of the members that are there at the start. A rope's begin at 1 where a body stands in for its first.
    pub indices: Range<u32>,
    /// Whether it is a template, or a rule adds members to it.
    pub spawned: bool,
    /// The columns of the vars that it declares.
    pub vars: Vec<Column>,
    /// What moves its members, unless `fixed` holds for them or they are pinned.
    pub(crate) mobility: Mobility,
    pub(crate) fixed: Option<Formula>,
    /// Each column's start value, where no stage gives one.
    pub(crate) constants: Vec<f64>,
}

impl Group {
    /// Whether it has a member with this `i` at the start, or may gain one.
    pub fn may_have(&self, index: u32) -> bool {
        self.spawned || self.indices.contains(&index)
    }

    fn constant(&self, column: usize) -> f64 {
        self.constants.get(column).copied().unwrap_or(0.0)
    }
}
