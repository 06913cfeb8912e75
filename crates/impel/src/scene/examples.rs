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

macro_rules! examples {
    ($($name:literal,)*) => {
        &[$(Example { name: $name, text: include_str!(concat!("../../scenes/", $name, ".toml")) }),*]
    };
}

/// Every example, the classics first.
pub const EXAMPLES: &[Example] = examples!["projectile", "charges", "gas",];
