//! The studio's controls, worked as a user would, with no display.

mod editing;
mod files;
mod hands;
mod links;
mod preview;
mod seeing;
mod support;
mod time;
