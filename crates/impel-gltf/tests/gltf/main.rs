//! Reading, baking, rewriting and exporting, on rigs that the tests build.

mod colliders;
mod export;
mod files;
mod setup;
mod stored;
mod support;
mod swing;
mod vrm;
