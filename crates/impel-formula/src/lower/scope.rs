//! What the host tells a formula about its names.

use super::Value;
use crate::{Graph, Node};

/// What a name stands for, or why it stands for nothing.
pub type Lookup = Result<Value, Refusal>;

/// Why a scope gives no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It has no such name. The error suggests the nearest that it has.
    Unknown,
    /// The name's own definition is at fault, and the host has reported that. No error is added.
    Reported,
    /// The name cannot be used here, or in this way.
    Because {
        /// What is wrong.
        message: String,
        /// What to do about it.
        help: Option<String>,
    },
}

impl Refusal {
    /// A refusal with a reason and a remedy.
    pub fn because(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Because { message: message.into(), help: Some(help.into()) }
    }
}

/// The name of a thing, such as `ball` or `rope[3]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    /// The word, without any quotes.
    pub text: &'a str,
    /// The scalar in square brackets. [`Graph::as_constant`] tells whether it is known yet.
    pub index: Option<Node>,
}

/// What a host's function takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// The name of a thing.
    Name,
    /// A number.
    Scalar,
}

/// What a host's function is given. It always matches the [`Parameter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument<'a> {
    /// The name of a thing, which the host must check.
    Name(Name<'a>),
    /// A number.
    Scalar(Node),
}

/// The names that a formula may use. `pi`, `true` and `false` are supplied where the scope does not know them.
///
/// A name that is itself defined by a formula is lowered by calling [`Graph::lower`] again from within the lookup. The
/// scope should remember the result, so that its draws are made once, and must detect cycles.
pub trait Scope<I> {
    /// A bare name, such as `t` or a param.
    fn value(&mut self, graph: &mut Graph<I>, name: &str) -> Lookup;

    /// The bare names and the names of things, for suggestions.
    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    /// `owner.member`. If this is [`Refusal::Unknown`] and the owner has no [`members`](Self::members), the owner is
    /// looked up as a vector.
    fn member(&mut self, _graph: &mut Graph<I>, _owner: Name, _member: &str) -> Lookup {
        Err(Refusal::Unknown)
    }

    /// What may follow `owner.`; empty if it names no thing.
    fn members(&self, _owner: &str) -> Vec<String> {
        Vec::new()
    }

    /// A new random number, uniform from 0 up to but not including 1.
    fn draw(&mut self, _graph: &mut Graph<I>) -> Result<Node, Refusal> {
        Err(Refusal::because(
            "random numbers can be drawn only in start values and rules",
            "for smooth randomness use `noise`, as in `noise(t, i)`",
        ))
    }

    /// What the host's function of this name takes, if it has one. `given` arguments pick among its forms.
    fn parameters(&self, _function: &str, _given: usize) -> Option<&'static [Parameter]> {
        None
    }

    /// The names of the host's functions, for suggestions.
    fn functions(&self) -> Vec<String> {
        Vec::new()
    }

    /// Calls one of the host's functions.
    fn call(&mut self, _graph: &mut Graph<I>, _function: &str, _arguments: &[Argument]) -> Lookup {
        Err(Refusal::Unknown)
    }

    /// The number of axes. Where it is 2, a 2-vector that meets a 3-vector gains a zero z; otherwise that is an error.
    fn dimensions(&self) -> usize {
        2
    }
}
