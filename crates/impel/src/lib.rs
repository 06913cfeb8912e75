//! Write down the forces, get the motion.
//!
//! A [`Scene`] describes bodies and forces. A [`Simulation`] runs it, and a [`Frame`] shows it at one moment.
//!
//! ```
//! use impel::{Scene, Simulation};
//!
//! let scene = Scene::parse("world.gravity = [0, -9.8]\nbody = [{ name = 'ball', mass = 2 }]")?;
//! let mut simulation = Simulation::new(&scene)?;
//! simulation.add_force("wind", |_body| [4.0, 0.0, 0.0])?;
//! simulation.push("ball", [0.0, 19.6, 0.0])?;
//! let checkpoint = simulation.clone();
//! simulation.advance(2.0)?;
//! let [x, y, _] = simulation.frame().body("ball").unwrap().position();
//! assert!((x - 4.0).abs() < 1e-12 && y.abs() < 1e-12 && checkpoint.time() == 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Advance by any time, at any rate: looking never changes a bit of the motion. A [`Timeline`] can also go back.

mod batch;
mod body;
#[allow(missing_docs, reason = "internal")]
mod collide;
mod drive;
#[allow(missing_docs, reason = "internal")]
mod engine;
mod error;
mod events;
#[allow(missing_docs, reason = "internal")]
mod forces;
mod forest;
mod frame;
mod gather;
mod integrate;
#[allow(missing_docs, reason = "internal")]
mod joints;
pub mod kinematics;
mod ledger;
mod limits;
#[allow(missing_docs, reason = "internal")]
mod model;
mod period;
mod scene;
mod simulation;
#[allow(missing_docs, reason = "internal")]
mod solver;
mod source;
mod span;
#[allow(missing_docs, reason = "internal")]
mod state;
mod table;
mod timeline;
#[allow(missing_docs, reason = "internal")]
mod view;
mod wide;

pub use body::Body;
pub use error::RunError;
pub use frame::Frame;
pub use ledger::{Energy, Event, Summary};
pub use scene::{GreyImage, KeyValue, Loader, NoFiles, Overrides, Part, Scene, SceneBuilder};
pub use simulation::Simulation;
pub use solver::Counters;
pub use source::{Place, Problem, SceneError};
pub use timeline::Timeline;

/// What Impel's own front ends need beyond the public library. Any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::engine::Options;
    pub use crate::forces::Cause;
    pub use crate::frame::Inspect;
    pub use crate::joints::{Mark, Sketch};
    pub use crate::model::{
        Anchor, Arrows, BodyId, Cloth, ColliderId, Collisions, Column, Formula, Gesture, Group, Input, Link, LinkKind,
        Members, Mobility, Model, Naming, Paint, Param, Rope, Stream, Surface, Trail, Trigger, uniform,
    };
    pub use crate::period::Period;
    pub use crate::scene::{Compiled, EXAMPLES, Example, STARTER, reference, schema};
    pub use crate::simulation::Control;
    pub use crate::source::decode;
    pub use crate::state::{Collider, Moment};
    pub use crate::table::{Grid, Header, Table};
    pub use crate::view::StateView;
    pub use glam;
    pub use impel_geometry::{Outline, Placed, Shape, SurfaceShape, Terrain, slabs};

    /// TOML as people type it, and messages that point into it.
    pub mod toml {
        pub use crate::scene::toml::*;
    }

    /// Every stated limit on input.
    pub mod limits {
        pub use crate::limits::*;
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct LibraryPage;
