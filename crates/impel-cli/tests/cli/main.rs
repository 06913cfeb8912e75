//! The `impel` command, tried as a user would try it.

mod bake;
mod docs;
mod exports;
mod files;
mod fit;
mod limits;
mod meshes;
mod pictures;
mod run;
mod scenes;
mod solve;
mod support;
mod sweep;
