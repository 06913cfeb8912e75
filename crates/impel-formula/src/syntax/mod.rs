//! Reads a formula's text.

mod lexer;
mod parser;

pub(crate) use lexer::{is_minus, number_length, superscript};

use crate::{Error, ErrorKind, Span};

/// The most characters in a formula.
pub const MAX_LENGTH: usize = 50_000;

/// How deep brackets, calls, signs and powers may lie inside each other, and likewise formulas that use each other.
pub const MAX_NESTING: usize = 100;

/// A formula that is well formed. Its names and types are checked when it is lowered.
#[derive(Clone, Debug)]
pub struct Syntax {
    pub(crate) text: String,
    /// Each comes after its parts, and the last is the whole formula.
    pub(crate) expressions: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub form: Form,
    pub span: Span,
}

/// Parts are indices into the expressions.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    Number(f64),
    Name(String),
    Index { owner: usize, index: usize },
    Member { owner: usize, member: String },
    Call { function: String, arguments: Vec<usize> },
    Vector(Vec<usize>),
    Negate(usize),
    Not(usize),
    Binary(Operator, usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

impl Syntax {
    /// Reads a formula, or gives its mistakes in the order of the text.
    pub fn parse(text: &str) -> Result<Self, Vec<Error>> {
        if let Some((start, last)) = text.char_indices().nth(MAX_LENGTH) {
            let message = format!("this formula is longer than the limit of {MAX_LENGTH} characters");
            let error = Error::new(ErrorKind::Limit, start..start + last.len_utf8(), message);
            return Err(vec![error.help("name its parts with `let`, or make bodies with `count` or `file`")]);
        }
        let mut errors = Vec::new();
        let tokens = lexer::tokens(text, &mut errors);
        let expressions = parser::parse(text, &tokens, &mut errors);
        errors.sort_by_key(|error| error.span.start);
        errors.dedup_by_key(|error| error.span.start);
        if errors.is_empty() { Ok(Self { text: text.to_owned(), expressions }) } else { Err(errors) }
    }

    /// The text that was read.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Every name that it mentions, with its place, apart from functions and what follows a dot.
    pub fn names(&self) -> impl Iterator<Item = (&str, Span)> {
        self.expressions.iter().filter_map(|expression| match &expression.form {
            Form::Name(name) => Some((name.as_str(), expression.span.clone())),
            _ => None,
        })
    }
}

/// Whether a formula can use this as a name without quoting it.
pub fn is_identifier(word: &str) -> bool {
    word.starts_with(lexer::starts_name)
        && word.chars().all(lexer::continues_name)
        && lexer::keyword(&word.to_ascii_lowercase()).is_none()
}
