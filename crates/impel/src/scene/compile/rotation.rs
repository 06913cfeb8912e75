//! Rotations within formulas. A turn by θ about the unit axis u is the vector θ·u
//! and the quaternion (u·sin(θ/2), cos(θ/2)).

use impel_formula::{Node, Value};

use super::Graph;
use crate::model::{Column, Input};

/// As x, y, z, w.
pub fn quaternion(graph: &mut Graph, vector: &[Node]) -> Vec<Node> {
    let angle = graph.length(vector);
    let half = graph.scale(0.5, angle);
    let sine = graph.sin(half);
    let factor = graph.div_or_zero(sine, angle);
    let mut nodes: Vec<Node> = vector.iter().map(|&component| graph.mul(factor, component)).collect();
    nodes.push(graph.cos(half));
    nodes
}

/// The shorter way round, so no longer than π.
pub fn vector(graph: &mut Graph, [x, y, z, w]: [Node; 4]) -> Value {
    let (sine, cosine) = (graph.length(&[x, y, z]), graph.abs(w));
    let half = graph.atan2(sine, cosine);
    let [zero, forward, backward] = [0.0, 2.0, -2.0].map(|value| graph.constant(value));
    let is_flipped = graph.less(w, zero);
    let twice = graph.select(is_flipped, backward, forward);
    let angle = graph.mul(twice, half);
    let factor = graph.div_or_zero(angle, sine);
    Value::Vector3([x, y, z].map(|component| graph.mul(factor, component)))
}

/// The quaternion of a body whose columns are read through `input`.
pub fn of_body(graph: &mut Graph, dimensions: usize, input: impl Fn(Column) -> Input) -> [Node; 4] {
    if dimensions == 3 {
        return Column::ORIENTATION.map(|column| graph.input(input(column)));
    }
    let (zero, angle) = (graph.constant(0.0), graph.input(input(Column::ANGLE)));
    let half = graph.scale(0.5, angle);
    [zero, zero, graph.sin(half), graph.cos(half)]
}

/// a × b
pub fn cross(graph: &mut Graph, a: [Node; 3], b: [Node; 3]) -> [Node; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(next, last)| {
        let (forward, backward) = (graph.mul(a[next], b[last]), graph.mul(a[last], b[next]));
        graph.sub(forward, backward)
    })
}

/// A vector turned by a quaternion (u, w): v + 2·u × (u × v + w·v).
pub fn turned(graph: &mut Graph, [x, y, z, w]: [Node; 4], vector: [Node; 3]) -> [Node; 3] {
    let across = cross(graph, [x, y, z], vector);
    let inner = [0, 1, 2].map(|axis| {
        let along = graph.mul(w, vector[axis]);
        graph.add(across[axis], along)
    });
    let outer = cross(graph, [x, y, z], inner);
    [0, 1, 2].map(|axis| {
        let twice = graph.scale(2.0, outer[axis]);
        graph.add(vector[axis], twice)
    })
}

/// Up to three components, and zero for the rest.
pub fn in_space(graph: &mut Graph, components: &[Node]) -> [Node; 3] {
    [0, 1, 2].map(|axis| components.get(axis).copied().unwrap_or_else(|| graph.constant(0.0)))
}
