//! Everything that changes during a run. A clone is a checkpoint.

mod bodies;
mod body_tree;
mod collider;
mod digest;
mod footprint;
mod lookup;
mod memory;
mod moment;
mod nature;
mod params;
mod paths;
mod population;
mod start;
mod work;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use bodies::{Bodies, Roster};
pub use body_tree::BodyTree;
pub use collider::Collider;
use glam::DVec3;
pub use lookup::{BodyRanges, joined};
pub use memory::{DampingMemory, DampingSlot, Footprint, LoadsSlot, Slot, SolverMemory, SolverSlot};
pub use moment::Moment;
pub use nature::{Effect, Nature, common_reason};
pub use paths::Paths;
pub use population::{Birth, Layers, Spare};
pub use work::{Account, Work};

use crate::model::{Bend, Link, Material, Members};
pub use crate::model::{BodyId, Column, Mobility};

/// The world at one moment.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub t: f64,
    pub bodies: Bodies,
    pub params: Vec<f64>,
    /// The first two derivatives of each, if any formula reads them.
    pub param_rates: Vec<[f64; 2]>,
    /// Why an animated param or a winch cannot have its present value, if it cannot.
    pub fault: Option<String>,
    pub mouse: DVec3,
    pub mouse_down: bool,
    /// The body that the mouse holds.
    pub grabbed: Option<BodyId>,
    /// The last `grab_lag` that an input gave.
    pub grab_lag: Option<f64>,
    /// What each merged body became: the body that took it in, which may since have merged too.
    pub heirs: Arc<BTreeMap<Members, Members>>,
    /// The links that still hold, the rods of ropes and cloth among them.
    pub links: Arc<Vec<Link>>,
    /// By link: the course that each string over bodies has come to.
    pub courses: Arc<BTreeMap<[u32; 2], Vec<Bend>>>,
    /// Each surface's material, which follows the params.
    pub surface_materials: Vec<Material>,
    /// The driven bodies where they are now. It is built when first needed, and dropped whenever they are placed.
    pub driven_tree: OnceLock<Arc<BodyTree>>,
    pub work: Work,
    pub loads: Arc<<LoadsSlot as Slot>::Content>,
    /// None unless Verlet takes some damping implicitly.
    pub damping: Option<Arc<<DampingSlot as Slot>::Content>>,
    /// What the contact and link solver carries from step to step.
    pub solver: <SolverSlot as Slot>::Content,
}
