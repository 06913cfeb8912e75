//! The filter and the broad phase.

mod meeting;
mod neighbours;
