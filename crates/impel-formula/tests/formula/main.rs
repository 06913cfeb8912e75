//! Tests of formulas and quantities, through the crate's public items.

mod derivatives;
mod enclosures;
mod evaluation;
mod meaning;
mod mistakes;
mod reference;
mod support;
mod units;
