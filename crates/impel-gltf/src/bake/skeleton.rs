//! The rig as a clip poses it: poses for the engine's strands, and their directions back as rotations.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use impel::internal::tails::{Collider, Mount, Pose, Strand};

use super::layout::{Joint, Point};
use super::plan::{Line, Plan};
use crate::rig::Track;
use crate::{Form, Model, Transform};

/// The lists are by node, and kept up only for the plan's nodes.
pub struct Skeleton<'a> {
    model: &'a Model,
    /// The plan's nodes, each with its parent.
    nodes: Vec<(usize, Option<usize>)>,
    /// Those that move, a node's together.
    tracks: Vec<&'a Track>,
    keyed: Vec<Transform>,
    local: Vec<DAffine3>,
    world: Vec<DAffine3>,
    /// From the model's axes, as modelled, to the node's.
    unposed: Vec<DMat3>,
}

impl<'a> Skeleton<'a> {
    pub fn new(model: &'a Model, plan: &Plan, all: &'a [Track]) -> Self {
        let mut keyed: Vec<_> = model.nodes().iter().map(|node| node.rest).collect();
        all.iter().for_each(|track| track.apply(0.0, &mut keyed[track.node]));
        let mut tracks: Vec<_> = all.iter().filter(|track| track.moves()).collect();
        tracks.sort_by_key(|track| track.node);
        let local: Vec<_> = keyed.iter().map(Transform::affine).collect();
        let nodes = plan.nodes.iter().map(|&node| (node, model.nodes()[node].parent)).collect();
        let inverse =
            |node: &crate::Node| Some(node.world.matrix3.inverse()).filter(DMat3::is_finite).unwrap_or_default();
        Self {
            model,
            nodes,
            tracks,
            keyed,
            world: local.clone(),
            local,
            unposed: model.nodes().iter().map(inverse).collect(),
        }
    }

    /// Poses it by its keys alone.
    pub fn seek(&mut self, time: f64) {
        for tracks in self.tracks.chunk_by(|a, b| a.node == b.node) {
            let node = tracks[0].node;
            tracks.iter().for_each(|track| track.apply(time, &mut self.keyed[node]));
            self.local[node] = self.keyed[node].affine();
        }
        self.hang(0..self.nodes.len());
    }

    fn hang(&mut self, nodes: std::ops::Range<usize>) {
        for &(node, parent) in &self.nodes[nodes] {
            self.world[node] = parent.map_or(self.local[node], |parent| self.world[parent] * self.local[node]);
        }
    }

    /// What has become of the model's axes and origin, for something that is fixed to a node.
    fn moved(&self, node: Option<usize>) -> DAffine3 {
        let moved =
            |node: usize| DAffine3 { matrix3: self.world[node].matrix3 * self.unposed[node], ..self.world[node] };
        node.map_or(DAffine3::IDENTITY, moved)
    }

    pub fn mount(&self, node: Option<usize>) -> Mount {
        let moved = Transform::of(self.moved(node));
        Mount { position: moved.translation, turn: moved.rotation }
    }

    /// Sets a line's anchor and spans. `base` is its base's mount.
    pub fn aim(&self, line: &Line, base: Mount, pose: &mut Pose) {
        let mut head = self.world[line.path[0]].translation;
        pose.anchor = Mount { position: head, ..base };
        pose.spans.clear();
        pose.spans.extend(line.joints.iter().map(|&Joint { tail: Point { node, at }, .. }| {
            let tail = self.world[node].transform_point3(at);
            tail - std::mem::replace(&mut head, tail)
        }));
    }

    pub fn collider(&self, collider: &crate::Collider) -> Collider {
        let moved = self.moved(collider.bone);
        let (place, axes) = (moved.transform_point3(collider.offset), moved.matrix3);
        let grown =
            || axes.x_axis.length_squared().max(axes.y_axis.length_squared()).max(axes.z_axis.length_squared()).sqrt();
        match collider.form {
            Form::Sphere { radius, inside } => Collider::Capsule { ends: [place; 2], radius: radius * grown(), inside },
            Form::Capsule { radius, inside, to, to_offset } => {
                let end = to.map_or(moved, |to| self.moved(Some(to))).transform_point3(to_offset);
                Collider::Capsule { ends: [place, end], radius: radius * grown(), inside }
            }
            Form::Plane { normal } => {
                Collider::Plane { point: place, normal: (axes.inverse().transpose() * normal).normalize_or(normal) }
            }
        }
    }

    /// Appends the rotations that point a line's bones along its strand.
    ///
    /// Each is the keyed one and then the shortest swing in its parent's space. So no bone twists by itself, and a
    /// parent's scale or mirror is allowed for.
    pub fn rotations(&self, line: &Line, strand: &Strand, out: &mut Vec<DQuat>) {
        let mut frame = line.base.map_or(DMat3::IDENTITY, |base| self.world[base].matrix3);
        let mut joints = line.joints.iter().zip(strand.directions()).peekable();
        for &node in &line.path {
            let mut axes = self.local[node].matrix3;
            if let Some((joint, direction)) = joints.next_if(|(joint, _)| joint.node == node) {
                let swing = shortest_turn(self.span_in_parent(joint), direction_within(&frame, direction));
                out.push(swing * self.keyed[node].rotation);
                axes = DMat3::from_quat(swing) * axes;
            }
            frame *= axes;
        }
    }

    fn span_in_parent(&self, joint: &Joint) -> DVec3 {
        let between = self.model.lineage(joint.tail.node).take_while(|&node| node != joint.node);
        self.local[joint.node].matrix3 * between.fold(joint.tail.at, |at, node| self.local[node].transform_point3(at))
    }

    /// Moves the plan's `riders` as a line's bones take these rotations, until the next `seek`.
    pub fn swing(&mut self, line: &Line, rotations: &[DQuat], riders: std::ops::Range<usize>) {
        for (joint, &rotation) in line.joints.iter().zip(rotations) {
            self.local[joint.node] = Transform { rotation, ..self.keyed[joint.node] }.affine();
        }
        self.hang(riders);
        line.joints.iter().for_each(|joint| self.local[joint.node] = self.keyed[joint.node].affine());
    }
}

/// A vector that some axes turn into one along `direction`: Cramer's rule, without its division.
fn direction_within(axes: &DMat3, direction: DVec3) -> DVec3 {
    let (x, y, z) = (axes.x_axis, axes.y_axis, axes.z_axis);
    let across = y.cross(z);
    DVec3::new(across.dot(direction), z.cross(x).dot(direction), x.cross(y).dot(direction)) * across.dot(x).signum()
}

/// From one vector's direction to another's; none if either has none, or they are opposite.
fn shortest_turn(from: DVec3, to: DVec3) -> DQuat {
    let halfway = (from.length_squared() * to.length_squared()).sqrt() + from.dot(to);
    from.cross(to).extend(halfway).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}
