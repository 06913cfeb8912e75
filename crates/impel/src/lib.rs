//! Write down the forces, get the motion.
#![allow(dead_code, unused_variables)]

#[allow(missing_docs)]
mod constraint;
mod contact;
mod forces;
mod integrate;
pub mod kinematics;
#[allow(missing_docs)]
mod model;
mod period;
#[allow(missing_docs)]
mod state;

/// What Impel's own front ends need beyond the public library. Any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::model::*;
    pub use crate::period::Period;
    pub use crate::state::*;
    pub use glam;
}
