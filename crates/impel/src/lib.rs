//! Write down the forces, get the motion.
#![allow(dead_code, unused_variables)]

#[allow(missing_docs)]
mod constraint;
mod contact;
mod forces;
mod integrate;
pub mod kinematics;
mod limits;
#[allow(missing_docs)]
mod model;
mod period;
mod scene;
mod source;
#[allow(missing_docs)]
mod state;
mod table;

pub use scene::{GreyImage, Loader, NoFiles, Overrides, Scene};
pub use source::{Place, Problem, SceneError};

/// What Impel's own front ends need beyond the public library. Any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::model::*;
    pub use crate::period::Period;
    pub use crate::scene::{Compiled, EXAMPLES, Example, reference, schema};
    pub use crate::source::decode;
    pub use crate::state::*;
    pub use crate::table::{Grid, Header, Table};
    pub use glam;

    /// Every stated limit on input.
    pub mod limits {
        pub use crate::limits::*;
    }
}
