//! The engine, tested from outside against closed forms and conservation laws.

mod motion;
mod pairs;
mod scene;
mod solver;
