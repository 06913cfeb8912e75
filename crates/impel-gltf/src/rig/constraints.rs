//! Nodes that turn as others do: the roll, aim and rotation constraints of `VRMC_node_constraint` 1.0.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};

use super::nodes::unit;
use super::{Node, Transform, mix};
use crate::error::{Result, refuse};
use crate::file::{At, Document};

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// It takes the source's twist about this axis of its own.
    Roll(DVec3),
    /// It points this axis of its own at the source.
    Aim(DVec3),
    /// It turns about its own axes as the source does about its own.
    Rotation,
}

#[derive(Clone, Copy, Debug)]
struct Constraint {
    kind: Kind,
    source: usize,
    weight: f64,
}

/// Something to work out about a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Rotation(usize),
    /// Its transform to the model's space.
    World(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Constraints {
    /// By destination.
    all: BTreeMap<usize, Constraint>,
    /// Each comes after those that it needs.
    steps: Vec<Step>,
}

impl Constraints {
    pub fn read(document: &Document, nodes: &[Node]) -> Result<Self> {
        let mut constraints = Self::default();
        for item in document.extended("nodes") {
            let (node, part) = item?;
            if let Some(extension) = part.get("extensions").get("VRMC_node_constraint").given() {
                constraints.all.insert(node, constraint(&extension.get("constraint"), nodes.len())?);
            }
        }
        constraints.steps = constraints.order(nodes)?;
        Ok(constraints)
    }

    /// A depth-first topological sort.
    fn order(&self, nodes: &[Node]) -> Result<Vec<Step>> {
        let (mut steps, mut is_done) = (Vec::new(), BTreeMap::new());
        let mut waiting: Vec<_> = self.destinations().map(|node| (Step::Rotation(node), false)).collect();
        while let Some((step, is_ready)) = waiting.pop() {
            match (is_ready, is_done.get(&step), step) {
                (true, ..) => {
                    is_done.insert(step, true);
                    steps.push(step);
                }
                (false, Some(true), _) => {}
                (false, Some(false), Step::Rotation(node) | Step::World(node)) => refuse!(
                    "the model is damaged: through VRMC_node_constraint, `{}` depends on itself; remove a constraint from that circle",
                    nodes[node].label
                ),
                (false, None, _) => {
                    is_done.insert(step, false);
                    waiting.push((step, true));
                    waiting.extend(self.needs(step, nodes).into_iter().flatten().map(|need| (need, false)));
                }
            }
        }
        Ok(steps)
    }

    fn needs(&self, step: Step, nodes: &[Node]) -> [Option<Step>; 2] {
        let above = |node: usize| nodes[node].parent.map(Step::World);
        match step {
            Step::World(node) => [above(node), Some(Step::Rotation(node))],
            Step::Rotation(node) => match self.all.get(&node) {
                Some(&Constraint { kind: Kind::Aim(_), source, .. }) => [above(node), above(source)],
                constraint => [constraint.map(|constraint| Step::Rotation(constraint.source)), None],
            },
        }
    }

    pub fn has(&self, node: usize) -> bool {
        self.all.contains_key(&node)
    }

    /// The constrained nodes.
    pub fn destinations(&self) -> impl Iterator<Item = usize> {
        self.all.keys().copied()
    }

    /// The nodes whose keys the constraints read, with those that these hang from.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.all.iter().flat_map(|(&node, constraint)| [node, constraint.source])
    }

    /// Sets the constrained nodes' rotations in `locals`. `swung` may give the rotation that a node is seen to have in
    /// place of that one. `worlds` is scratch space, by node.
    pub fn apply(
        &self,
        nodes: &[Node],
        locals: &mut [Transform],
        worlds: &mut [DAffine3],
        swung: impl Fn(usize) -> Option<DQuat>,
    ) {
        for &step in &self.steps {
            let seen =
                |node: usize| Transform { rotation: swung(node).unwrap_or(locals[node].rotation), ..locals[node] };
            let node = match step {
                Step::Rotation(node) => node,
                Step::World(node) => {
                    worlds[node] = nodes[node].placed(worlds, &seen(node));
                    continue;
                }
            };
            let Some(&Constraint { kind, source, weight }) = self.all.get(&node) else { continue };
            let (rest, source_rest, turned) =
                (nodes[node].rest.rotation, nodes[source].rest.rotation, seen(source).rotation);
            let target = match kind {
                Kind::Rotation => rest * source_rest.conjugate() * turned,
                Kind::Roll(axis) => {
                    // The twist of a swing–twist decomposition.
                    let turn = rest.conjugate() * turned * source_rest.conjugate() * rest;
                    rest * unit(DQuat::from_vec4((axis * turn.xyz().dot(axis)).extend(turn.w)))
                }
                Kind::Aim(axis) => {
                    let above = nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
                    let place =
                        above.inverse().transform_point3(nodes[source].placed(worlds, &locals[source]).translation);
                    let toward = (place - locals[node].translation).try_normalize();
                    toward.map_or(rest, |toward| DQuat::from_rotation_arc(rest * axis, toward) * rest)
                }
            };
            locals[node].rotation = unit(mix(rest, target, weight));
        }
    }
}

fn constraint(kinds: &At, nodes: usize) -> Result<Constraint> {
    let found = ["roll", "aim", "rotation"].into_iter().find_map(|kind| Some((kind, kinds.get(kind).given()?)));
    let (kind, settings) = found.ok_or_else(|| kinds.fault("is no roll, aim or rotation constraint"))?;
    let axis = |name: &str| Some(DVec3::AXES[["X", "Y", "Z"].iter().position(|known| *known == name)?]);
    let kind = match kind {
        "roll" => {
            let named = settings.get("rollAxis");
            Kind::Roll(axis(named.text()).ok_or_else(|| named.fault("is not X, Y or Z"))?)
        }
        "aim" => {
            let named = settings.get("aimAxis");
            let signed = |(word, sign): (&str, f64)| Some(axis(named.text().strip_prefix(word)?)? * sign);
            let found = [("Positive", 1.0), ("Negative", -1.0)].into_iter().find_map(signed);
            Kind::Aim(found.ok_or_else(|| named.fault("is not an axis such as PositiveX or NegativeZ"))?)
        }
        _ => Kind::Rotation,
    };
    let weight = settings.get("weight").number_or(1.0)?.clamp(0.0, 1.0);
    Ok(Constraint { kind, source: settings.get("source").index(nodes)?, weight })
}
