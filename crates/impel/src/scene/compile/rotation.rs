//! Between rotation vectors and unit quaternions, within formulas. A turn by θ about the unit axis u is the vector θ·u
//! and the quaternion (u·sin(θ/2), cos(θ/2)).

use impel_formula::{Node, Value};

use super::Graph;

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

/// A vector v turned by a quaternion (u, w): v + 2·u × (u × v + w·v).
pub fn turned(graph: &mut Graph, turn: &[Node], vector: [Node; 3]) -> [Node; 3] {
    let cross = |graph: &mut Graph, v: [Node; 3]| {
        [(1, 2), (2, 0), (0, 1)].map(|(j, k)| {
            let (forward, backward) = (graph.mul(turn[j], v[k]), graph.mul(turn[k], v[j]));
            graph.sub(forward, backward)
        })
    };
    let sum = |graph: &mut Graph, a: [Node; 3], factor: Node, b: [Node; 3]| {
        [0, 1, 2].map(|axis| {
            let scaled = graph.mul(factor, b[axis]);
            graph.add(a[axis], scaled)
        })
    };
    let (across, two) = (cross(graph, vector), graph.constant(2.0));
    let inner = sum(graph, across, turn[3], vector);
    let outer = cross(graph, inner);
    sum(graph, vector, two, outer)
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
