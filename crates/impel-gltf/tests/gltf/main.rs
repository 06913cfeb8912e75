//! Reading, baking, rewriting and exporting, on rigs that the tests build.

mod colliders;
mod constraints;
mod export;
mod extensions;
mod files;
mod setup;
mod springs;
mod stored;
mod support;
mod swing;
mod vrm;
