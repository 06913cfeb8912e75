//! Write down the forces, get the motion.
#![allow(dead_code, unused_variables)]

mod batch;
mod body;
#[allow(missing_docs)]
mod constraint;
mod contact;
mod drive;
#[allow(missing_docs)]
mod engine;
mod error;
mod events;
#[allow(missing_docs)]
mod forces;
#[allow(missing_docs)]
mod frame;
mod integrate;
pub mod kinematics;
mod ledger;
mod limits;
#[allow(missing_docs)]
mod model;
mod period;
mod scene;
#[allow(missing_docs)]
mod simulation;
mod source;
#[allow(missing_docs)]
mod state;
mod table;
mod timeline;
mod wide;

pub use body::Body;
pub use error::RunError;
pub use frame::Frame;
pub use ledger::{Energy, Event, Summary};
pub use scene::{GreyImage, KeyValue, Loader, NoFiles, Overrides, Part, Scene, SceneBuilder};
pub use simulation::Simulation;
pub use source::{Place, Problem, SceneError};
pub use timeline::Timeline;

/// What Impel's own front ends need beyond the public library. Any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::contact::{Placed, against, apart};
    pub use crate::engine::Options;
    pub use crate::forces::Cause;
    pub use crate::frame::Inspect;
    pub use crate::model::*;
    pub use crate::period::Period;
    pub use crate::scene::{Compiled, EXAMPLES, Example, reference, schema};
    pub use crate::simulation::Control;
    pub use crate::source::decode;
    pub use crate::state::*;
    pub use crate::table::{Grid, Header, Table};
    pub use glam;

    /// Every stated limit on input.
    pub mod limits {
        pub use crate::limits::*;
    }
}
