//! The filter and the broad phase.

mod filter;
mod neighbours;
