//! Everything that changes during a run. A clone is a checkpoint.

mod bodies;
mod body_tree;
mod collider;
mod digest;
mod footprint;
mod lookup;
mod moment;
mod nature;
mod population;
mod work;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use bodies::{Bodies, BodyId, Column, Mobility, Roster};
pub use body_tree::BodyTree;
use glam::DVec3;
pub use lookup::joined;
pub use moment::Moment;
pub use nature::{Effect, Nature, common_reason};
pub use population::{Birth, Layers, Spare};
pub use work::{Account, Work};

use crate::integrate::damping::Damping;
use crate::integrate::verlet::Loads;
use crate::model::{Link, Material, Members};
use crate::solver;

/// The world at one moment.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub t: f64,
    pub bodies: Bodies,
    pub params: Vec<f64>,
    /// Why an animated param cannot have its present value, if it cannot.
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
    /// Each surface's material, which follows the params.
    pub surface_materials: Vec<Material>,
    /// The driven bodies where they are now. It is built when first needed, and dropped whenever they are placed.
    pub driven_tree: OnceLock<Arc<BodyTree>>,
    pub work: Work,
    pub loads: Arc<Loads>,
    /// None unless Verlet takes some damping implicitly.
    pub damping: Option<Arc<Damping>>,
    /// What the contact and link solver carries from step to step.
    pub solver: solver::Memory,
}
