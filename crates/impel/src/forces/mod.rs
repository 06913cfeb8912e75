//! The force laws, a file for each, and their sum.

mod gravitation;
mod law;

pub use law::{Accelerations, Law, Rows, add};
