//! The formulas of start values.

use std::sync::Arc;

use super::{Bounds, Column, Formula};

/// Start values of one group that can be worked out together. A stage reads only what earlier stages wrote.
#[derive(Clone, Debug)]
pub(crate) struct Stage {
    pub group: u32,
    pub formula: Formula,
    /// One for each of the formula's.
    pub outputs: Vec<Output>,
}

/// Where one start value goes.
#[derive(Clone, Debug)]
pub(crate) struct Output {
    pub column: Column,
    /// The key that it comes from.
    pub key: String,
    pub bounds: Bounds,
    /// Each member's value in a file, which takes the formula's place unless it is NaN.
    pub listed: Option<Arc<Vec<f64>>>,
}

/// A start value that its key does not allow.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub output: usize,
    pub message: String,
}
