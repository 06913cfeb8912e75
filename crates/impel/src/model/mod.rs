//! A compiled scene: everything that stays constant during a run.

mod drive;
mod force;
mod input;
mod link;
mod rule;
mod selection;
mod surface;
mod view;

pub use drive::{Animation, Course, Drive, Ease, Keys, Rate};
pub use force::{Drag, Force, ForceKind, Gravitation, Method, Pair};
pub use input::{Formula, Input, Party};
pub use link::{Anchor, Cloth, Link, LinkKind, LinkSet, Rider, Rope};
pub use rule::{Assignment, Gesture, Rule, Trigger};
pub use selection::{Members, Selection, Target};
pub use surface::{Material, Surface, SurfaceShape, Terrain};
pub use view::{Arrows, Color, Paint, Trail, View};

use crate::state::BodyId;

/// A compiled scene.
#[derive(Clone, Debug)]
pub struct Model {
    pub title: String,
    pub about: String,
    pub world: World,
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
}

/// The `[world]` table.
#[derive(Clone, Debug)]
pub struct World {
    pub dimensions: usize,
    pub duration: f64,
    pub seed: u64,
    pub integrator: Integrator,
    pub step: Option<f64>,
    pub tolerance: Option<f64>,
    /// Whether the scene trades exactness for real-time speed: `quality`, with `"auto"` settled.
    pub large: bool,
}

/// How time is stepped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integrator {
    Auto,
    Adaptive,
    Verlet,
    Euler,
}

/// What happens when two bodies meet. Of two bodies' choices, the greater holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Collisions {
    Bounce,
    Merge,
    None,
}

/// The bodies of one `[[body]]`, `[[rope]]` or `[[cloth]]` table.
#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    /// With the world's filled in.
    pub collisions: Collisions,
    pub color: Option<Paint>,
    /// With the view's filled in.
    pub trail: Trail,
}
