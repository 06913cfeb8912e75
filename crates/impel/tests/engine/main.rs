//! The engine, tested from outside against closed forms and conservation laws.

mod pairs;
mod scene;
mod solver;
mod motion;
