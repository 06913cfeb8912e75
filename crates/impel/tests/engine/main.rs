//! The engine, tested from outside against closed forms and conservation laws.

mod contract;
mod layers;
mod motion;
mod pairs;
mod pinned;
mod random;
mod scene;
mod solver;
mod stored;
