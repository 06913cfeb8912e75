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

impl Target {
    /// The whole group of a member; anything else as it is.
    fn whole(self) -> Self {
        match self {
            Self::Bodies(members) => Self::Bodies(Members { index: None, ..members }),
            surface => surface,
        }
    }
}

impl super::Model {
    /// Whether either of two things, or its group, lists the other or its group under `ignores`.
    pub(crate) fn ignores(&self, a: Target, b: Target) -> bool {
        // One side of each listed pair is a whole table.
        [[a.whole(), b], [a, b.whole()], [a.whole(), b.whole()]]
            .iter()
            .any(|pair| self.ignored.binary_search(pair).is_ok())
    }
}
