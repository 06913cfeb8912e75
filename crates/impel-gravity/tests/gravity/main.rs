//! The gravity kernels against plain sums and conservation laws.

mod cloud;
mod direct;
mod multipole;
mod shapes;
