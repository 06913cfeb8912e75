//! What `[world]` compiles into.

/// The `[world]` table.
#[derive(Clone, Debug, Default)]
pub struct World {
    pub dimensions: usize,
    pub seed: u64,
    pub integrator: Integrator,
    pub step: Option<f64>,
    pub tolerance: Option<f64>,
    /// Whether the scene trades exactness for real-time speed: `quality`, with `"auto"` settled.
    pub large: bool,
    pub quality: Quality,
}

/// How contacts and links trade exactness for speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// Each island chooses.
    #[default]
    Auto,
    Exact,
    Realtime,
}

/// How time is stepped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Integrator {
    #[default]
    Auto,
    Adaptive,
    Verlet,
    Euler,
}
