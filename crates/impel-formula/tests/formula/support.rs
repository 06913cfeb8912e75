//! A small host for formulas, and a maker of random ones.

use std::sync::Arc;

use impel_formula::{
    Argument, Error, Field, Graph, Lookup, Name, Node, Parameter, Refusal, Scope, Syntax, Value, Variable,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    X,
    Y,
    T,
    Draw(u32),
}

impl Variable for Input {
    fn is_uniform(&self) -> bool {
        *self == Self::T
    }
}

/// Reads x, y and t from an array. Every draw is x.
pub fn at([x, y, t]: [f64; 3]) -> impl Fn(Input) -> f64 {
    move |input| match input {
        Input::X | Input::Draw(_) => x,
        Input::Y => y,
        Input::T => t,
    }
}

/// The height a·b².
#[derive(Debug)]
struct Hill;

impl Field for Hill {
    fn derivative(&self, [a, b, _]: [f64; 3], [by_a, by_b, _]: [u8; 3]) -> f64 {
        let pick = |derivatives: &[f64], order: u8| derivatives.get(usize::from(order)).copied().unwrap_or(0.0);
        pick(&[a, 1.0], by_a) * pick(&[b * b, 2.0 * b, 2.0], by_b)
    }

    fn roughness(&self, _orders: [u8; 3]) -> impel_formula::Roughness {
        unreachable!("no test encloses the hill")
    }
}

#[derive(Default)]
pub struct Host {
    pub flat: bool,
    /// How many draws have been made; `None` forbids them.
    pub draws: Option<u32>,
}

impl Scope<Input> for Host {
    fn value(&mut self, graph: &mut Graph<Input>, name: &str) -> Lookup {
        let definition = match name {
            "x" => return Ok(Value::Scalar(graph.input(Input::X))),
            "y" => return Ok(Value::Scalar(graph.input(Input::Y))),
            "t" => return Ok(Value::Scalar(graph.input(Input::T))),
            "broken" => return Err(Refusal::Reported),
            "pos" => "[x, y]",
            "m" => "2",
            "g" => "10",
            "delay" => "3",
            "endless" => "1 + endless",
            _ => return Err(Refusal::Unknown),
        };
        let lowered = graph.lower(&Syntax::parse(definition).unwrap(), self);
        lowered.map_err(|errors| Refusal::Because { message: errors[0].message.clone(), help: None })
    }

    fn names(&self) -> Vec<String> {
        ["x", "y", "t", "pos", "m", "g", "delay", "rope"].map(String::from).into()
    }

    fn member(&mut self, graph: &mut Graph<Input>, owner: Name, member: &str) -> Lookup {
        let index = owner.index.unwrap_or_else(|| graph.constant(0.0));
        match (owner.text, member) {
            ("rope" | "old rope", "pos") => Ok(Value::Vector2([index, graph.constant(7.0)])),
            _ => Err(Refusal::Unknown),
        }
    }

    fn members(&self, owner: &str) -> Vec<String> {
        if owner == "rope" { vec!["pos".into()] } else { Vec::new() }
    }

    fn draw(&mut self, graph: &mut Graph<Input>) -> Result<Node, Refusal> {
        let draws = self.draws.as_mut().ok_or(Refusal::because("no draws here", "use `noise`"))?;
        *draws += 1;
        Ok(graph.input(Input::Draw(*draws - 1)))
    }

    fn parameters(&self, function: &str, _: usize) -> Option<&'static [Parameter]> {
        (function == "height").then_some(&[Parameter::Name, Parameter::Scalar, Parameter::Scalar])
    }

    fn call(&mut self, graph: &mut Graph<Input>, _: &str, arguments: &[Argument]) -> Lookup {
        let &[Argument::Name(Name { text: "hill", .. }), Argument::Scalar(a), Argument::Scalar(b)] = arguments else {
            return Err(Refusal::Unknown);
        };
        Ok(Value::Scalar(graph.call(&(Arc::new(Hill) as Arc<dyn Field>), &[a, b])))
    }

    fn dimensions(&self) -> usize {
        if self.flat { 2 } else { 3 }
    }
}

pub fn lower_in(host: &mut Host, text: &str) -> Result<(Graph<Input>, Value), Vec<Error>> {
    let mut graph = Graph::new();
    let value = graph.lower(&Syntax::parse(text)?, host)?;
    Ok((graph, value))
}

pub fn lower(text: &str) -> (Graph<Input>, Value) {
    lower_in(&mut Host { flat: true, draws: Some(0) }, text).unwrap_or_else(|errors| panic!("{text}: {errors:?}"))
}

pub fn evaluate(text: &str, inputs: [f64; 3]) -> Vec<f64> {
    let (graph, value) = lower(text);
    graph.compile(value.nodes()).vector(at(inputs))[..value.nodes().len()].to_vec()
}

/// Knuth's linear congruential generator for MMIX.
pub struct Random(pub u64);

impl Random {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0.0, choices.len() as f64) as usize]
    }

    /// A formula made of the templates, in which each `#` stands for a smaller one.
    pub fn formula(&mut self, templates: &[&str], depth: u32) -> String {
        if depth == 0 {
            return self.pick(&["x", "y", "t", "x", "y", "0.5", "2", "1.3"]).to_owned();
        }
        let mut pieces = self.pick(templates).split('#');
        let mut text = format!("({}", pieces.next().unwrap());
        for piece in pieces {
            let smaller = self.pick(&[depth - 1, depth - 1, depth / 2]);
            text += &(self.formula(templates, smaller) + piece);
        }
        text + ")"
    }
}
