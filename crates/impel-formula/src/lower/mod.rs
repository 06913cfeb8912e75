//! Checks a formula's names and types, and turns it into scalar nodes.

mod builtins;
mod functions;
mod names;
mod operators;
mod scope;
mod value;

pub use functions::{FUNCTIONS, Function};
pub use scope::{Argument, Lookup, Name, Parameter, Refusal, Scope};
pub use value::{Type, Value};

use crate::syntax::Form;
use crate::{Dimension, Error, ErrorKind, Graph, MAX_NESTING, Node, Span, Syntax, Variable, read_quantity};

impl<I: Variable> Graph<I> {
    /// Adds a formula to the graph, or gives all its mistakes in the order of the text.
    ///
    /// The list is empty if the only trouble was a [`Refusal::Reported`].
    pub fn lower(&mut self, syntax: &Syntax, scope: &mut dyn Scope<I>) -> Result<Value, Vec<Error>> {
        if self.lowering > MAX_NESTING {
            let message = format!("formulas use each other to a depth past the limit of {MAX_NESTING}");
            let error = Error::new(ErrorKind::Limit, 0..syntax.text.len(), message);
            return Err(vec![error.help("shorten the chain of names that leads here")]);
        }
        self.lowering += 1;
        let mut lowering = Lowering { graph: self, scope, syntax, items: Vec::new(), errors: Vec::new() };
        for at in 0..syntax.expressions.len() {
            let item = lowering.item(at).unwrap_or(Item::Failed);
            lowering.items.push(item);
        }
        let value = lowering.value(syntax.expressions.len() - 1);
        let mut errors = lowering.errors;
        self.lowering -= 1;
        errors.sort_by_key(|error| error.span.start);
        errors.dedup();
        value.filter(|_| errors.is_empty()).ok_or(errors)
    }
}

/// The finite value, in SI, of a quantity or of a formula that uses no names: `2 min` or `1/1920`.
pub fn constant(text: &str, expected: Option<Dimension>) -> Result<f64, Vec<Error>> {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    enum Nothing {}
    impl Variable for Nothing {}
    struct NoNames;
    impl Scope<Nothing> for NoNames {
        fn value(&mut self, _: &mut Graph<Nothing>, _: &str) -> Lookup {
            Err(Refusal::Unknown)
        }
    }

    if let Some(quantity) = read_quantity(text, expected, |_| false) {
        return quantity.map(|quantity| quantity.value).map_err(|error| vec![error]);
    }
    let mut graph = Graph::new();
    let (kind, message) = match graph.lower(&Syntax::parse(text)?, &mut NoNames)? {
        Value::Scalar(node) => match graph.as_constant(node) {
            Some(value) if value.is_finite() => return Ok(value),
            _ => (ErrorKind::NotFinite, "this is not a finite number".to_owned()),
        },
        other => (ErrorKind::Type, format!("expected a number, but this is {}", other.kind())),
    };
    Err(vec![Error::new(kind, 0..text.len(), message)])
}

/// What an expression has become.
#[derive(Clone, Copy)]
enum Item<'a> {
    Value(Value),
    /// Not looked up yet, since it may be a thing's name and not a value's.
    Name(Name<'a>),
    Failed,
}

/// Its methods take an expression's index, and give `None` once a mistake in it is reported.
struct Lowering<'a, I> {
    graph: &'a mut Graph<I>,
    scope: &'a mut dyn Scope<I>,
    syntax: &'a Syntax,
    items: Vec<Item<'a>>,
    errors: Vec<Error>,
}

impl<'a, I: Variable> Lowering<'a, I> {
    fn item(&mut self, at: usize) -> Option<Item<'a>> {
        let value = match &self.syntax.expressions[at].form {
            Form::Name(text) => return Some(Item::Name(Name { text, index: None })),
            Form::Index { owner, index } => return self.indexed(at, *owner, *index).map(Item::Name),
            Form::Number(value) => Value::Scalar(self.graph.constant(*value)),
            Form::Member { owner, member } => self.member(at, *owner, member)?,
            Form::Call { function, arguments } => self.call(at, function, arguments)?,
            Form::Vector(components) => self.vector(at, components)?,
            Form::Negate(operand) => self.componentwise(&[*operand], |graph, x| graph.neg(x[0]))?,
            Form::Not(operand) => Value::Condition(self.condition(*operand).map(|x| self.graph.not(x))?),
            Form::Binary(operator, left, right) => self.binary(at, *operator, *left, *right)?,
        };
        Some(Item::Value(value))
    }

    fn value(&mut self, at: usize) -> Option<Value> {
        if let Item::Name(name) = self.items[at] {
            self.items[at] = self.look_up(at, name).map_or(Item::Failed, Item::Value);
        }
        match self.items[at] {
            Item::Value(value) => Some(value),
            _ => None,
        }
    }

    fn scalar(&mut self, at: usize) -> Option<Node> {
        match self.value(at)? {
            Value::Scalar(node) => Some(node),
            other => self.mismatch(at, "a number", other),
        }
    }

    fn condition(&mut self, at: usize) -> Option<Node> {
        match self.value(at)? {
            Value::Condition(node) => Some(node),
            other => self.mismatch(at, "a condition", other),
        }
    }

    /// A number or a vector.
    fn numeric(&mut self, at: usize) -> Option<Value> {
        match self.value(at)? {
            other @ Value::Condition(_) => self.mismatch(at, "a number or a vector", other),
            value => Some(value),
        }
    }

    /// Checks every part, so that all their mistakes are reported.
    fn each<T>(&mut self, parts: &[usize], check: impl Fn(&mut Self, usize) -> Option<T>) -> Option<Vec<T>> {
        let checked: Vec<Option<T>> = parts.iter().map(|&part| check(self, part)).collect();
        checked.into_iter().collect()
    }

    fn vector(&mut self, at: usize, components: &[usize]) -> Option<Value> {
        let nodes = self.each(components, Self::scalar);
        if !matches!(components.len(), 2 | 3) {
            let message = format!("a vector has 2 or 3 components, but this has {}", components.len());
            let help = "write `[x, y]` or `[x, y, z]`, with a point in decimals; group with `(` and `)`";
            return self.fail(ErrorKind::Type, at, message, Some(help.into()));
        }
        Some(Value::from_nodes(&nodes?))
    }

    fn mismatch<T>(&mut self, at: usize, wanted: &str, found: Value) -> Option<T> {
        let text = self.quote(at);
        let help = match found {
            Value::Condition(_) => format!("turn it into a number with `if({text}, 1, 0)`"),
            Value::Scalar(_) if wanted == "a condition" => format!("compare it with something, as in `{text} > 0`"),
            Value::Scalar(_) => format!("write a vector such as `[{text}, 0]`"),
            _ => format!("take its length with `len({text})`, or a component such as `.x`"),
        };
        self.fail(ErrorKind::Type, at, format!("expected {wanted}, but `{text}` is {}", found.kind()), Some(help))
    }

    fn fail<T>(&mut self, kind: ErrorKind, at: usize, message: String, help: Option<String>) -> Option<T> {
        self.errors.push(Error::new(kind, self.span(at), message).maybe_help(help));
        None
    }

    fn span(&self, at: usize) -> Span {
        self.syntax.expressions[at].span.clone()
    }

    /// An expression's text, if it is short enough for a message.
    fn quote(&self, at: usize) -> &'a str {
        const LONGEST: usize = 40;
        Some(&self.syntax.text[self.span(at)]).filter(|text| text.len() <= LONGEST).unwrap_or("…")
    }
}
