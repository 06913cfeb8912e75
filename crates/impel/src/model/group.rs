//! What the bodies of one table share.

use std::ops::Range;

use super::{Color, Column, Formula, Material, Mobility, Naming, Paint, Trail};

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
    /// Whether it is a template, or a rule or an input adds members to it.
    pub spawned: bool,
    /// The columns of the vars that it declares.
    pub vars: Vec<Column>,
    /// The different materials that its members' parts give. By part, the place of its own among them, and its colour.
    pub(crate) materials: Vec<Material>,
    pub(crate) part_materials: Vec<usize>,
    pub(crate) part_colors: Vec<Option<Color>>,
    /// What moves its members, unless `fixed` holds for them or they are pinned.
    pub(crate) mobility: Mobility,
    /// Whether a `path` or `keys` give its members' position, and whether `keys` give their angle.
    pub(crate) prescribed: [bool; 2],
    pub(crate) fixed: Option<Formula>,
    /// Each column's start value, where no stage gives one.
    pub(crate) constants: Vec<f64>,
    /// About how much memory a run takes for each member.
    pub(crate) bytes: usize,
    /// Its places among the model's stages.
    pub(crate) stages: Vec<usize>,
}

impl Group {
    /// Whether it has a member with this `i` at the start, or may gain one.
    pub fn may_have(&self, index: u32) -> bool {
        self.spawned || self.indices.contains(&index)
    }

    pub(crate) fn constant(&self, column: usize) -> f64 {
        self.constants.get(column).copied().unwrap_or(0.0)
    }
}
