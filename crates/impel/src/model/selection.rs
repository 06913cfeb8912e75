//! Which bodies a name means.

/// One member of a group, or all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Members {
    pub group: u32,
    /// The member's `i`. None means every member, those born later included.
    pub index: Option<u32>,
}

/// The bodies that an `on` or `sources` key lists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    #[default]
    All,
    /// In any order. They may overlap.
    Listed(Vec<Members>),
}

/// What `touches`, `ignores`, `touching()` and `contact_force()` name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Bodies(Members),
    /// An index into the model's surfaces.
    Surface(u32),
}
