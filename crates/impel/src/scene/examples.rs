//! The built-in examples.

/// A scene that is compiled in.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// What `impel run` and `impel new --from` call it.
    pub name: &'static str,
    /// Its file.
    pub text: &'static str,
}

impl Example {
    /// The `title` on its first line.
    pub fn title(&self) -> &'static str {
        self.text.lines().find_map(|line| line.strip_prefix("title = \"")?.strip_suffix('"')).unwrap_or(self.name)
    }
}

/// The scene that a new file begins as.
pub const STARTER: &str = include_str!("starter.toml");

macro_rules! examples {
    ($($name:literal,)*) => {
        &[$(Example { name: $name, text: include_str!(concat!("../../scenes/", $name, ".toml")) }),*]
    };
}

/// Every example, the classics first.
pub const EXAMPLES: &[Example] = examples![
    "bouncing-ball",
    "two-gravities",
    "wind",
    "three-masses",
    "friction",
    "friction-crowd",
    "liquid",
    "attractor",
    "binary",
    "three-body",
    "sun-and-two",
    "accretion",
    "invented-forces",
    "popping-cube",
    "hover",
    "chain",
    "projectile",
    "oscillator",
    "pendulum",
    "double-pendulum",
    "cradle",
    "rolling-race",
    "atwood",
    "wedge",
    "block-and-tackle",
    "yo-yo",
    "ladder",
    "gyroscope",
    "steam-engine",
    "walking-linkage",
    "car",
    "ragdoll",
    "galton-board",
    "rocket",
    "wave",
    "fountain",
    "figure-eight",
    "solar-system",
    "galaxies",
    "charges",
    "gas",
    "pile",
    "box-stack",
    "flag",
    "bridge",
];
