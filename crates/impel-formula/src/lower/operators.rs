//! Arithmetic, comparisons and logic on scalars, vectors and conditions.

use super::{Lowering, Value};
use crate::syntax::Operator;
use crate::{ErrorKind, Graph, Node, Variable};

impl<I: Variable> Lowering<'_, I> {
    pub(super) fn binary(&mut self, at: usize, operator: Operator, left: usize, right: usize) -> Option<Value> {
        let parts = [left, right];
        match operator {
            Operator::And | Operator::Or => {
                let x = self.each(&parts, Self::condition)?;
                let join = if operator == Operator::And { Graph::and } else { Graph::or };
                Some(Value::Condition(join(self.graph, x[0], x[1])))
            }
            Operator::Add | Operator::Subtract => {
                let values = self.each(&parts, Self::numeric)?;
                if values[0].is_vector() != values[1].is_vector() {
                    let number = usize::from(values[0].is_vector());
                    return self.mismatch(parts[number], "a vector, like the other side", values[number]);
                }
                let join = if operator == Operator::Add { Graph::add } else { Graph::sub };
                self.componentwise(&parts, |graph, x| join(graph, x[0], x[1]))
            }
            Operator::Multiply => {
                if self.each(&parts, Self::numeric)?.iter().all(Value::is_vector) {
                    let help = "write `dot(a, b)` or `cross(a, b)`, or scale by a length: `a*len(b)`";
                    return self.fail(
                        ErrorKind::Type,
                        at,
                        "two vectors cannot be multiplied".into(),
                        Some(help.into()),
                    );
                }
                self.componentwise(&parts, |graph, x| graph.mul(x[0], x[1]))
            }
            Operator::Divide => {
                self.numeric(left).zip(self.scalar(right))?;
                self.componentwise(&parts, |graph, x| graph.div(x[0], x[1]))
            }
            Operator::Power => self.each(&parts, Self::scalar).map(|x| Value::Scalar(self.graph.pow(x[0], x[1]))),
            _ => self.each(&parts, Self::scalar).map(|x| Value::Condition(compare(self.graph, operator, x[0], x[1]))),
        }
    }

    /// Applies a scalar function to each component. A number among vectors stands for every component.
    pub(super) fn componentwise(
        &mut self,
        parts: &[usize],
        mut function: impl FnMut(&mut Graph<I>, &[Node]) -> Node,
    ) -> Option<Value> {
        let rows = self.components(parts)?;
        let nodes: Vec<Node> = rows.iter().map(|row| function(self.graph, row)).collect();
        Some(Value::from_nodes(&nodes))
    }

    /// For each axis, that component of every part.
    pub(super) fn components(&mut self, parts: &[usize]) -> Option<Vec<Vec<Node>>> {
        let values = self.each(parts, Self::numeric)?;
        let size = values.iter().map(|value| value.nodes().len()).max()?;
        let flat = values.iter().position(|value| matches!(value, Value::Vector2(_)));
        if let Some(flat) = flat.filter(|_| size == 3 && self.scope.dimensions() != 2) {
            let message = format!("`{}` is a vector of 2, but it meets a vector of 3", self.quote(parts[flat]));
            return self.fail(ErrorKind::Type, parts[flat], message, Some("give it a z: `[x, y, 0]`".into()));
        }
        let mut component = |value: &Value, axis: usize| match value {
            Value::Scalar(node) => *node,
            _ => self.graph.or_zero(value.nodes().get(axis).copied()),
        };
        Some((0..size).map(|axis| values.iter().map(|value| component(value, axis)).collect()).collect())
    }
}

fn compare<I: Variable>(graph: &mut Graph<I>, operator: Operator, a: Node, b: Node) -> Node {
    match operator {
        Operator::Less => graph.less(a, b),
        Operator::Greater => graph.less(b, a),
        Operator::LessOrEqual => graph.less_or_equal(a, b),
        Operator::GreaterOrEqual => graph.less_or_equal(b, a),
        Operator::Equal => graph.equal(a, b),
        _ => {
            let equal = graph.equal(a, b);
            graph.not(equal)
        }
    }
}
