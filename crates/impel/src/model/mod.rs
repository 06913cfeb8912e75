//! A compiled scene: everything that stays constant during a run.

mod bounds;
mod column;
mod drive;
mod force;
mod gesture;
mod group;
mod independence;
mod input;
mod joint;
mod link;
mod names;
mod param;
mod random;
mod reeving;
mod rule;
mod selection;
mod start;
mod surface;
mod uses;
mod view;
mod world;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use bounds::{Bounds, shown};
pub use column::{BodyId, Column, Mobility};
pub use drive::{Animation, Course, Drive, Ease, Keys, Rate};
pub use force::{Drag, Force, ForceKind, Gravitation, Method, Pair};
pub use gesture::{Action, Change, Gesture};
pub use group::{Collisions, Group};
pub use impel_geometry::{SurfaceShape, Terrain};
pub(crate) use independence::Independence;
pub use input::{ColliderId, Formula, Input, reads_own};
pub use joint::{Form, Frames, Gear, Geared, Hinge, Joint, JointSet, Keep, Motor, Slider, Socket, Track, Weld};
pub use link::{Anchor, Cloth, Link, LinkKind, LinkSet, PinnedEnd, Rider, Rope, links_of, remove_links};
pub use names::{MemberNames, Naming};
pub(crate) use names::{Names, Thing};
pub use param::Param;
pub(crate) use param::{Follower, Follows, reads_change};
pub use random::{Stream, uniform};
pub use reeving::{Bend, Reeving};
pub use rule::{Assignment, Rule, Trigger};
pub use selection::{Members, Selection, Target};
pub(crate) use start::{Fault, Output, Stage};
pub use surface::{Material, Surface};
pub use view::{Arrows, Color, Paint, Trail, View};
pub use world::{Integrator, MANY, Quality, World};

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
    /// Each comes after those of the bodies that its path names.
    pub drives: Vec<Drive>,
    pub animations: Vec<Animation>,
    pub rates: Vec<Rate>,
    pub surfaces: Vec<Surface>,
    pub link_sets: Vec<LinkSet>,
    /// Their link sets follow all others.
    pub joint_sets: Vec<JointSet>,
    /// The link sets of strings that run over bodies.
    pub(crate) reeved_sets: Vec<u32>,
    pub ropes: Vec<Rope>,
    pub cloths: Vec<Cloth>,
    pub riders: Vec<Rider>,
    /// Sorted pairs, the smaller id first, that never collide: a rope's or cloth's particle, and an end body or
    /// `pin_to` body that it starts inside.
    pub exempt: Vec<[BodyId; 2]>,
    /// Sorted by body, then by axle.
    pub(crate) pins: Vec<PinnedEnd>,
    /// The pairs that a joint lets pass through each other, the smaller id first, each with its link. Sorted.
    pub(crate) joined: Vec<([BodyId; 2], [u32; 2])>,
    /// Each table that has `ignores`, with each thing that it names, both ways round. Sorted.
    pub(crate) ignored: Vec<[Target; 2]>,
    /// The lengths of links that are live, each with one of its bodies.
    pub(crate) live_lengths: Vec<(Formula, Members)>,
    /// Whether any spring is fastened away from a body's centre.
    pub(crate) has_off_centre_springs: bool,
    pub view: View,
    pub(crate) names: Names,
    /// The start values that are not constant, in the order in which they are worked out.
    pub(crate) stages: Arc<[Stage]>,
    /// Params come first, each after those that it uses.
    pub(crate) followers: Vec<Follower>,
    /// The slots of the params that have `keys`, or follow one that has.
    pub(crate) keyed_slots: BTreeSet<u32>,
    /// The columns that some group has a rate for.
    pub(crate) rate_columns: BTreeSet<Column>,
    /// Whether any rule has a `touches`, and whether any has a `when`.
    pub(crate) has_touches_rules: bool,
    pub(crate) has_when_rules: bool,
    pub(crate) independence: Independence,
}
