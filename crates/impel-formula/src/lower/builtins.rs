//! Calls of functions, built in and the host's.

use std::f64::consts::{PI, TAU};
use std::ops::RangeInclusive;

use super::functions::{Distribution, FOREIGN, Rule};
use super::{Argument, FUNCTIONS, Function, Item, Lowering, Parameter, Value};
use crate::graph::Op;
use crate::noise::noise;
use crate::suggest::did_you_mean;
use crate::{Error, ErrorKind, Graph, Node, Variable};

impl<I: Variable> Lowering<'_, I> {
    pub(super) fn call(&mut self, at: usize, name: &str, parts: &[usize]) -> Option<Value> {
        if let Some(parameters) = self.scope.parameters(name, parts.len()) {
            return self.call_host(at, name, parameters, parts);
        }
        let Some(function) = Function::named(name) else {
            self.unknown_function(at, name);
            return None;
        };
        self.count(at, name, &function.arguments, parts.len(), Some(function.usage))?;
        self.built_in(at, function.rule, parts)
    }

    fn built_in(&mut self, at: usize, rule: Rule, parts: &[usize]) -> Option<Value> {
        match rule {
            Rule::Scalar(op) => self.each(parts, Self::scalar).map(|x| Value::Scalar(self.graph.apply(op, &x))),
            Rule::Componentwise(op) => self.componentwise(parts, |graph, x| graph.apply(op, x)),
            Rule::Fold(op) => {
                self.componentwise(parts, |graph, x| x[1..].iter().fold(x[0], |a, &b| graph.apply(op, &[a, b])))
            }
            Rule::Clamp => self.componentwise(parts, |graph, x| clamp(graph, x[0], x[1], x[2])),
            Rule::Lerp => self.componentwise(parts, |graph, x| lerp(graph, x[0], x[1], x[2])),
            Rule::Radians => self.componentwise(parts, |graph, x| graph.scale(PI / 180.0, x[0])),
            Rule::Degrees => self.componentwise(parts, |graph, x| graph.scale(180.0 / PI, x[0])),
            Rule::If => self.choose(parts),
            Rule::Length => self.numeric(parts[0]).map(|v| Value::Scalar(self.graph.length(v.nodes()))),
            Rule::Unit => {
                let length = self.numeric(parts[0]).map(|v| self.graph.length(v.nodes()))?;
                self.componentwise(parts, |graph, x| graph.div_or_zero(x[0], length))
            }
            Rule::Dot => self.two_vectors(parts).map(|[u, v]| Value::Scalar(self.graph.dot(&u, &v))),
            Rule::Cross => self.two_vectors(parts).map(|[u, v]| cross(self.graph, &u, &v)),
            Rule::Polar => {
                let x = self.each(parts, Self::scalar)?;
                let direction = [self.graph.cos(x[1]), self.graph.sin(x[1])];
                Some(Value::Vector2(direction.map(|component| self.graph.mul(x[0], component))))
            }
            Rule::Noise => self.each(parts, Self::scalar).map(|x| Value::Scalar(self.graph.call(noise(x.len()), &x))),
            Rule::Rgb => self.each(parts, Self::scalar).map(|x| Value::from_nodes(&x)),
            Rule::Hsl => self.each(parts, Self::scalar).map(|x| hsl(self.graph, x[0], x[1], x[2])),
            Rule::Random(distribution) => self.random(at, distribution, parts),
        }
    }

    fn choose(&mut self, parts: &[usize]) -> Option<Value> {
        let (condition, values) = self.condition(parts[0]).zip(self.each(&parts[1..], Self::value))?;
        match (values[0], values[1]) {
            (Value::Condition(a), Value::Condition(b)) => Some(Value::Condition(self.graph.select(condition, a, b))),
            _ => {
                // A plain 0 may stand for the zero vector.
                let number = (0..2).find(|&k| !values[k].is_vector() && values[1 - k].is_vector());
                if let Some(k) = number.filter(|&k| self.graph.as_constant(values[k].nodes()[0]) != Some(0.0)) {
                    return self.mismatch(parts[k + 1], "a vector, like the other branch", values[k]);
                }
                self.componentwise(&parts[1..], |graph, x| graph.select(condition, x[0], x[1]))
            }
        }
    }

    fn two_vectors(&mut self, parts: &[usize]) -> Option<[Vec<Node>; 2]> {
        self.each(parts, |this, part| match this.value(part)? {
            value if value.is_vector() => Some(()),
            other => this.mismatch(part, "a vector", other),
        })?;
        let rows = self.components(parts)?;
        Some([0, 1].map(|k| rows.iter().map(|row| row[k]).collect()))
    }

    fn random(&mut self, at: usize, distribution: Distribution, parts: &[usize]) -> Option<Value> {
        let mut nodes = Vec::new();
        for row in self.components(parts)? {
            let (a, b, u) = (row[0], row[1], self.draw(at)?);
            nodes.push(match distribution {
                Distribution::Uniform => along(self.graph, a, b, u),
                Distribution::Whole => whole_between(self.graph, a, b, u),
                Distribution::Normal => self.draw(at).map(|v| normal(self.graph, a, b, u, v))?,
            });
        }
        Some(Value::from_nodes(&nodes))
    }

    fn draw(&mut self, at: usize) -> Option<Node> {
        let drawn = self.scope.draw(self.graph).map(Value::Scalar);
        self.accept(at, drawn).map(|value| value.nodes()[0])
    }

    fn call_host(&mut self, at: usize, name: &str, parameters: &[Parameter], parts: &[usize]) -> Option<Value> {
        self.count(at, name, &(parameters.len()..=parameters.len()), parts.len(), None)?;
        let mut arguments = Vec::new();
        for (parameter, &part) in parameters.iter().zip(parts) {
            arguments.push(match (parameter, self.items[part]) {
                (Parameter::Scalar, _) => self.scalar(part).map(Argument::Scalar),
                (Parameter::Name, Item::Name(name)) => Some(Argument::Name(name)),
                (Parameter::Name, Item::Failed) => None,
                (Parameter::Name, Item::Value(_)) => {
                    self.fail(ErrorKind::Type, part, format!("`{name}` needs a name here, and not a value"), None)
                }
            });
        }
        let found = self.scope.call(self.graph, name, &arguments.into_iter().collect::<Option<Vec<_>>>()?);
        self.accept(at, found)
    }

    fn count(
        &mut self,
        at: usize,
        name: &str,
        takes: &RangeInclusive<usize>,
        given: usize,
        usage: Option<&str>,
    ) -> Option<()> {
        let wanted = match (*takes.start(), *takes.end()) {
            _ if takes.contains(&given) => return Some(()),
            (1, 1) => "1 argument".to_owned(),
            (least, usize::MAX) => format!("at least {least} arguments"),
            (least, most) if least == most => format!("{least} arguments"),
            (least, most) => format!("{least} to {most} arguments"),
        };
        let message = format!("`{name}` takes {wanted}, but has {given}");
        self.fail(ErrorKind::Type, at, message, usage.map(|usage| format!("write `{usage}`")))
    }

    fn unknown_function(&mut self, at: usize, name: &str) {
        let host = self.scope.functions();
        let help = if self.known_names().iter().any(|known| known == name) {
            Some(format!("a product needs `*`: write `{name}*(…)`"))
        } else if let Some((_, help)) = FOREIGN.iter().find(|(names, _)| names.contains(&name)) {
            Some((*help).to_owned())
        } else {
            let built_in = FUNCTIONS.iter().map(|function| -> &str { function.name() });
            did_you_mean(name, built_in.chain(host.iter().map(String::as_str)))
        };
        self.errors
            .push(Error::new(ErrorKind::Name, self.span(at), format!("unknown function `{name}`")).maybe_help(help));
    }
}

fn clamp<I: Variable>(graph: &mut Graph<I>, x: Node, low: Node, high: Node) -> Node {
    let raised = graph.max(x, low);
    graph.min(raised, high)
}

/// (1 − u)·a + u·b, which is exact at both ends.
fn lerp<I: Variable>(graph: &mut Graph<I>, a: Node, b: Node, u: Node) -> Node {
    let one = graph.constant(1.0);
    let rest = graph.sub(one, u);
    graph.dot(&[rest, u], &[a, b])
}

/// a + u·(b − a), which is exact where a = b.
fn along<I: Variable>(graph: &mut Graph<I>, a: Node, b: Node, u: Node) -> Node {
    let width = graph.sub(b, a);
    let offset = graph.mul(u, width);
    graph.add(a, offset)
}

fn cross<I: Variable>(graph: &mut Graph<I>, u: &[Node], v: &[Node]) -> Value {
    let mut minor = |j: usize, k: usize| {
        let (forward, backward) = (graph.sparse_product(u[j], v[k]), graph.sparse_product(u[k], v[j]));
        let difference = graph.sparse_difference(forward, backward);
        graph.or_zero(difference)
    };
    if u.len() == 2 { Value::Scalar(minor(0, 1)) } else { Value::Vector3([minor(1, 2), minor(2, 0), minor(0, 1)]) }
}

/// One of the whole numbers between a and b, each as likely, from a uniform draw.
fn whole_between<I: Variable>(graph: &mut Graph<I>, a: Node, b: Node, u: Node) -> Node {
    let (low, high, one) = (graph.min(a, b), graph.max(a, b), graph.constant(1.0));
    let (first, last) = (graph.apply(Op::Ceil, &[low]), graph.apply(Op::Floor, &[high]));
    let beyond = graph.add(last, one);
    let place = along(graph, first, beyond, u);
    let whole = graph.apply(Op::Floor, &[place]);
    graph.min(whole, last)
}

/// mean + sd·√(−2 ln(1 − u))·cos 2πv, from two uniform draws (Box and Muller, 1958).
fn normal<I: Variable>(graph: &mut Graph<I>, mean: Node, sd: Node, u: Node, v: Node) -> Node {
    let one = graph.constant(1.0);
    let positive = graph.sub(one, u);
    let logarithm = graph.apply(Op::Ln, &[positive]);
    let (squared, angle) = (graph.scale(-2.0, logarithm), graph.scale(TAU, v));
    let (radius, cosine) = (graph.sqrt(squared), graph.cos(angle));
    let standard = graph.mul(radius, cosine);
    graph.dot(&[mean, sd], &[one, standard])
}

/// Each channel is l − s·min(l, 1 − l)·clamp(min(k − 3, 9 − k), −1, 1), where k = (n + h/30) mod 12 and n is 0, 8 or 4
/// (CSS Color 4, "Converting HSL Colors to sRGB").
fn hsl<I: Variable>(graph: &mut Graph<I>, h: Node, s: Node, l: Node) -> Value {
    let [minus_one, zero, one, three, nine, twelve, thirty] =
        [-1.0, 0.0, 1.0, 3.0, 9.0, 12.0, 30.0].map(|x| graph.constant(x));
    let (s, l) = (clamp(graph, s, zero, one), clamp(graph, l, zero, one));
    let (darkness, sector) = (graph.sub(one, l), graph.div(h, thirty));
    let room = graph.min(l, darkness);
    let amplitude = graph.mul(s, room);
    Value::Vector3([0.0, 8.0, 4.0].map(|n| {
        let n = graph.constant(n);
        let turned = graph.add(n, sector);
        let k = graph.apply(Op::Mod, &[turned, twelve]);
        let (rising, falling) = (graph.sub(k, three), graph.sub(nine, k));
        let ramp = graph.min(rising, falling);
        let wave = clamp(graph, ramp, minus_one, one);
        let shift = graph.mul(amplitude, wave);
        graph.sub(l, shift)
    }))
}
