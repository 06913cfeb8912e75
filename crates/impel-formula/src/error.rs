//! What can be wrong with a formula or a quantity.

/// A range of bytes in the text that was read.
pub type Span = std::ops::Range<usize>;

/// One mistake: where it is, what it is, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}", help.as_ref().map(|help| format!("; {help}")).unwrap_or_default())]
pub struct Error {
    /// The class of mistake.
    pub kind: ErrorKind,
    /// The part of the text at fault. It lies on character boundaries.
    pub span: Span,
    /// What is wrong, in lower case and with no full stop.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

/// The classes of mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text is not a formula.
    Syntax,
    /// It is longer or deeper than the stated limits.
    Limit,
    /// A name is unknown, or cannot be used here.
    Name,
    /// A scalar, vector or condition stands where another belongs, or a function has the wrong arguments.
    Type,
    /// A unit is unknown, ambiguous or of the wrong kind.
    Unit,
    /// A number is infinite or undefined.
    NotFinite,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, span: Span, message: impl Into<String>) -> Self {
        Self { kind, span, message: message.into(), help: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub(crate) fn maybe_help(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }
}
