//! Where a potential can jump. The events find the crossings, and the steppers keep from stepping far over one.

use impel_formula::{Graph, Node, Switch};

use super::between_positions;
use crate::model::{Column, Force, ForceKind, Formula, Input, Model};

/// Which of `self` and `other` an input is a position of, and along which axis.
pub fn place_of(input: Input) -> Option<(usize, usize)> {
    let (body, column) = match input {
        Input::Own(column) => (0, column),
        Input::Other(column) => (1, column),
        _ => return None,
    };
    Some((body, Column::POSITION.iter().position(|&axis| axis == column)?))
}

/// Whether a potential can jump at this switch as its bodies move.
pub fn is_cliff(graph: &Graph<Input>, switch: &Switch) -> bool {
    switch.jumps && graph.depends_on(switch.side, |input| place_of(input).is_some())
}

/// The smooth edges at which it can.
pub fn cliff_edges(graph: &mut Graph<Input>, energy: &[Node]) -> Vec<Switch> {
    let mut edges = graph.switches_of_value(energy[0]);
    edges.retain(|switch| is_cliff(graph, switch));
    edges = edges.into_iter().flat_map(|edge| graph.faces(edge)).collect();
    edges.retain(|switch| is_cliff(graph, switch));
    edges.sort_by_key(|edge| edge.side);
    edges.dedup();
    edges
}

/// A force's potential, if that can jump. A pair's is in the two bodies' positions, and is zero beyond its cutoff.
pub fn cliff_energy(model: &Model, force: &Force) -> Option<Formula> {
    let has_edges = |energy: &Formula| {
        let mut graph = Graph::new();
        let roots = graph.import(energy);
        !cliff_edges(&mut graph, &roots).is_empty()
    };
    match &force.kind {
        ForceKind::Potential(energy) => has_edges(energy).then(|| energy.clone()),
        ForceKind::Pair(pair) if pair.is_potential => has_edges(&between_positions(model, &pair.formula))
            .then(|| between_positions(model, &pair.cut_off_energy())),
        _ => None,
    }
}
