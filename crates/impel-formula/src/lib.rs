//! Parses, type-checks, differentiates and evaluates formulas. Internal to Impel.
//!
//! Text becomes a [`Syntax`]. [`Graph::lower`] checks its types, asks a [`Scope`] what its names mean, and splits it
//! into scalar [`Node`]s, which can be combined and differentiated. [`Graph::compile`] turns nodes into a [`Program`].
//!
//! ```
//! use impel_formula::{Graph, Lookup, Refusal, Scope, Syntax, Value, Variable};
//!
//! #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
//! struct X;
//! impl Variable for X {}
//!
//! struct Line;
//! impl Scope<X> for Line {
//!     fn value(&mut self, graph: &mut Graph<X>, name: &str) -> Lookup {
//!         if name == "x" { Ok(Value::Scalar(graph.input(X))) } else { Err(Refusal::Unknown) }
//!     }
//! }
//!
//! let mut graph = Graph::new();
//! let cube = graph.lower(&Syntax::parse("x^3").unwrap(), &mut Line).unwrap();
//! let slope = graph.derivative(cube.nodes()[0], X);
//! assert_eq!(graph.compile(&[slope]).scalar(|X| 2.0), 12.0);
//! ```

mod elementary;
mod error;
mod graph;
mod lower;
mod noise;
mod program;
mod suggest;
mod syntax;
mod units;

pub use error::{Error, ErrorKind, Span};
pub use graph::{
    Comparison, Enclosure, Field, Graph, Interval, Node, Relation, Roughness, Sampling, Switch, Variable, Variation,
};
pub use lower::{Argument, FUNCTIONS, Function, Lookup, Name, Parameter, Refusal, Scope, Type, Value, constant};
pub use program::{BLOCK, Evaluator, Program, Source};
pub use suggest::nearest;
pub use syntax::{MAX_LENGTH, MAX_NESTING, Syntax, is_identifier};
pub use units::{Dimension, Quantity, Unit, power_of_ten, read_quantity};
