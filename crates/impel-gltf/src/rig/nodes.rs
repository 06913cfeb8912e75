//! The tree of nodes.

use std::ops::Range;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use impel::internal::limits;

use super::names;
use crate::error::{Result, refuse};
use crate::file::{Document, Part};

/// A node's place in its parent's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Applied last.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Applied first.
    pub scale: DVec3,
}

impl Transform {
    /// The three as one.
    #[inline]
    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Takes a matrix apart. A mirror goes into the scale.
    pub(crate) fn of(affine: DAffine3) -> Self {
        let axes = [0, 1, 2].map(|axis| affine.matrix3.col(axis));
        let mirror = if affine.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale = DVec3::from_array(axes.map(DVec3::length)) * DVec3::new(mirror, 1.0, 1.0);
        let [x, y, z] = [0, 1, 2].map(|axis| axes[axis] / scale[axis]);
        Self { translation: affine.translation, rotation: unit(DQuat::from_mat3(&DMat3::from_cols(x, y, z))), scale }
    }
}

/// The rotation that a quaternion of any length stands for; none if it has no length.
#[inline]
pub(crate) fn unit(rotation: DQuat) -> DQuat {
    glam::DVec4::from(rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// From one vector's direction to another's; none if either has none, or they are opposite.
#[inline]
pub(crate) fn shortest_turn(from: DVec3, to: DVec3) -> DQuat {
    let halfway = (from.length_squared() * to.length_squared()).sqrt() + from.dot(to);
    from.cross(to).extend(halfway).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// A bone, or any other node.
#[derive(Clone, Debug)]
pub struct Node {
    /// Empty if it has none.
    pub name: String,
    /// Its name, with `#` and its index if that is needed to tell it apart.
    pub label: String,
    /// None for a root.
    pub parent: Option<usize>,
    /// In the file's order.
    pub children: Vec<usize>,
    /// As modelled.
    pub rest: Transform,
    /// From its own space to the model's, as modelled.
    pub world: DAffine3,
    /// The first skin that has it as a joint.
    pub skin: Option<usize>,
    /// Whether it holds a mesh or a camera.
    pub is_prop: bool,
    /// Where it and all that hang from it are in the tree's order.
    pub(crate) places: Range<usize>,
}

impl Node {
    /// From its own space to the model's, given its transform and its parent's in `worlds`.
    pub(super) fn placed(&self, worlds: &[DAffine3], local: &Transform) -> DAffine3 {
        self.parent.map_or(local.affine(), |parent| worlds[parent] * local.affine())
    }
}

/// The nodes, and their order in the tree.
pub fn read(document: &Document) -> Result<(Vec<Node>, Vec<usize>)> {
    let count = document.count("nodes");
    if count > limits::MODEL_NODES {
        refuse!("the model has {count} nodes, over the limit of {}", limits::MODEL_NODES);
    }
    let mut nodes = document.items("nodes").map(|part| node(&part?, count)).collect::<Result<Vec<_>>>()?;
    let labels = names::labels(nodes.iter().map(|node| node.name.as_str()));
    nodes.iter_mut().zip(labels).for_each(|(node, label)| node.label = label);
    for (index, skin) in document.items("skins").enumerate() {
        for joint in skin?.get("joints").indices(count)? {
            nodes[joint].skin.get_or_insert(index);
        }
    }
    let order = arrange(&mut nodes)?;
    Ok((nodes, order))
}

fn node(part: &Part, count: usize) -> Result<Node> {
    let rest = match part.get("matrix").given() {
        Some(matrix) => Transform::of(DAffine3::from_mat4(DMat4::from_cols_array(&matrix.numbers_or([0.0; 16])?))),
        None => Transform {
            translation: part.get("translation").vector_or(DVec3::ZERO)?,
            rotation: unit(DQuat::from_array(part.get("rotation").numbers_or([0.0, 0.0, 0.0, 1.0])?)),
            scale: part.get("scale").vector_or(DVec3::ONE)?,
        },
    };
    Ok(Node {
        name: part.get("name").text().into(),
        label: String::new(),
        parent: None,
        children: part.get("children").indices(count)?,
        rest,
        world: rest.affine(),
        skin: None,
        is_prop: ["mesh", "camera"].iter().any(|key| part.value[key].is_u64()),
        places: 0..0,
    })
}

/// Links children to their parents, and lists the tree from its roots.
fn arrange(nodes: &mut [Node]) -> Result<Vec<usize>> {
    for parent in 0..nodes.len() {
        for k in 0..nodes[parent].children.len() {
            let child = nodes[parent].children[k];
            if let Some(other) = nodes[child].parent.replace(parent) {
                let [child, other, parent] = [child, other, parent].map(|node| &nodes[node].label);
                refuse!(
                    "the model is damaged: `{child}` is a child of both `{other}` and `{parent}`, so its nodes have a cycle or are no tree"
                );
            }
        }
    }
    let mut waiting: Vec<_> = (0..nodes.len()).rev().filter(|&node| nodes[node].parent.is_none()).collect();
    let mut order = Vec::with_capacity(nodes.len());
    while let Some(node) = waiting.pop() {
        if let Some(parent) = nodes[node].parent {
            nodes[node].world = nodes[parent].world * nodes[node].world;
        }
        nodes[node].places = order.len()..order.len() + 1;
        order.push(node);
        waiting.extend(nodes[node].children.iter().rev());
    }
    if let Some(node) = nodes.iter().find(|node| node.places.is_empty()) {
        refuse!("the model is damaged: `{}` hangs from a cycle of nodes that are each other's parents", node.label);
    }
    for &node in order.iter().rev() {
        if let Some(&last) = nodes[node].children.last() {
            nodes[node].places.end = nodes[last].places.end;
        }
    }
    Ok(order)
}
