//! The studio's controls, worked as a user would, with no display.

mod editing;
mod files;
mod hands;
mod keeping;
mod links;
mod numbers;
mod preview;
mod seeing;
mod support;
mod time;
