//! The rig as a clip poses it: poses for its lines, and their directions back as rotations.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::collider::Collider;
use super::layout::{Joint, Point};
use super::plan::{Line, Plan};
use super::pose::{Mount, Pose};
use crate::rig::{Track, shortest_turn};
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
    /// The rotations that `swing` last gave.
    swung: Vec<Option<DQuat>>,
    /// As `world`, but with those rotations. Only spring bones need it.
    lagging: Vec<DAffine3>,
}

/// A bone that has its keyed rotation, below bones that have swung.
#[derive(Clone, Copy, Debug)]
pub struct Unswung<'a> {
    pub head: DVec3,
    /// From its head to its tail.
    pub span: DVec3,
    /// From its parent's space to the model's, and from its own to its parent's.
    pub axes: [&'a DMat3; 2],
    /// In its own space.
    pub tail: DVec3,
}

impl<'a> Skeleton<'a> {
    /// Of two tracks for one property, the later holds.
    pub fn new(model: &'a Model, plan: &Plan, all: impl Iterator<Item = &'a Track>) -> Self {
        let all: BTreeMap<_, _> = all.map(|track| ((track.node, track.property), track)).collect();
        let mut keyed: Vec<_> = model.nodes().iter().map(|node| node.rest).collect();
        all.values().for_each(|track| track.apply(0.0, &mut keyed[track.node]));
        let tracks = all.into_values().filter(|track| track.moves()).collect();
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
            lagging: local.clone(),
            local,
            unposed: model.nodes().iter().map(inverse).collect(),
            swung: vec![None; model.nodes().len()],
        }
    }

    /// Poses it by its keys and constraints. As in a player, a constraint sees the swing of the step before.
    pub fn seek(&mut self, time: f64) {
        for tracks in self.tracks.chunk_by(|a, b| a.node == b.node) {
            let node = tracks[0].node;
            tracks.iter().for_each(|track| track.apply(time, &mut self.keyed[node]));
            self.local[node] = self.keyed[node].affine();
        }
        let constraints = self.model.constraints();
        constraints.apply(self.model.nodes(), &mut self.keyed, &mut self.world, |node| self.swung[node]);
        constraints.destinations().for_each(|node| self.local[node] = self.keyed[node].affine());
        self.hang(0..self.nodes.len());
    }

    /// Poses it a second time, with the present keys and the swing of the step before.
    pub fn lag(&mut self) {
        for &(node, parent) in &self.nodes {
            let swung = self.swung[node].map(|rotation| Transform { rotation, ..self.keyed[node] }.affine());
            let local = swung.as_ref().unwrap_or(&self.local[node]);
            self.lagging[node] = parent.map_or(*local, |parent| self.lagging[parent] * *local);
        }
    }

    /// Where `lag` put the node that a bone points at, if it points at one.
    #[inline]
    pub fn lagging_tail(&self, joint: &Joint) -> Option<DVec3> {
        let Point { node, at } = joint.tail;
        (node != joint.node).then(|| self.lagging[node].transform_point3(at))
    }

    pub fn has_constraints(&self) -> bool {
        self.model.constraints().destinations().next().is_some()
    }

    fn hang(&mut self, nodes: std::ops::Range<usize>) {
        for &(node, parent) in &self.nodes[nodes] {
            self.world[node] = parent.map_or(self.local[node], |parent| self.world[parent] * self.local[node]);
        }
    }

    /// What has become of the model's axes and origin, for something that is fixed to a node.
    pub fn moved(&self, node: Option<usize>) -> DAffine3 {
        let moved =
            |node: usize| DAffine3 { matrix3: self.world[node].matrix3 * self.unposed[node], ..self.world[node] };
        node.map_or(DAffine3::IDENTITY, moved)
    }

    /// A line's anchor. Lines side by side often share their base, so `last` keeps that of the line before.
    pub fn anchor(&self, line: &Line, last: &mut Option<(Option<usize>, Mount)>) -> Mount {
        last.take_if(|(base, _)| *base != line.base);
        let (_, base) = *last.get_or_insert_with(|| (line.base, Mount::of(self.moved(line.base))));
        Mount { position: self.world[line.path[0]].translation, ..base }
    }

    /// Sets a line's spans.
    pub fn measure(&self, line: &Line, pose: &mut Pose) {
        let mut head = self.world[line.path[0]].translation;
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

    /// Goes down a line, and appends the rotations that point its bones where `aim` says, given each one's number.
    ///
    /// Each is the keyed one and then the shortest swing in its parent's space. So no bone twists by itself, and a
    /// parent's scale or mirror is allowed for.
    #[inline]
    pub fn rotations(&self, line: &Line, mut aim: impl FnMut(usize, &Unswung) -> DVec3, out: &mut Vec<DQuat>) {
        let mut frame = line.base.map_or(DAffine3::IDENTITY, |base| self.world[base]);
        let mut joints = line.joints.iter().enumerate().peekable();
        for &node in &line.path {
            let DAffine3 { matrix3: mut axes, translation } = self.local[node];
            let head = frame.transform_point3(translation);
            if let Some((number, joint)) = joints.next_if(|(_, joint)| joint.node == node) {
                let tail = self.own_tail(joint);
                let (span, above) = (axes * tail, &frame.matrix3);
                let direction = aim(number, &Unswung { head, span: *above * span, axes: [above, &axes], tail });
                let swing = shortest_turn(span, direction_within(above, direction));
                out.push(swing * self.keyed[node].rotation);
                axes = DMat3::from_quat(swing) * axes;
            }
            frame = DAffine3 { matrix3: frame.matrix3 * axes, translation: head };
        }
    }

    #[inline]
    fn own_tail(&self, joint: &Joint) -> DVec3 {
        let between = self.model.lineage(joint.tail.node).take_while(|&node| node != joint.node);
        between.fold(joint.tail.at, |at, node| self.local[node].transform_point3(at))
    }

    /// Notes a line's rotations, and moves whatever rides on it, until the next `seek`.
    pub fn swing(&mut self, line: &Line, rotations: &[DQuat]) {
        line.joints.iter().zip(rotations).for_each(|(joint, &rotation)| self.swung[joint.node] = Some(rotation));
        let Some(riders) = line.riders.clone() else { return };
        for (joint, &rotation) in line.joints.iter().zip(rotations) {
            self.local[joint.node] = Transform { rotation, ..self.keyed[joint.node] }.affine();
        }
        self.hang(riders);
        line.joints.iter().for_each(|joint| self.local[joint.node] = self.keyed[joint.node].affine());
    }
}

/// A vector that some axes turn into one along `direction`: Cramer's rule, without its division.
#[inline]
fn direction_within(axes: &DMat3, direction: DVec3) -> DVec3 {
    let (x, y, z) = (axes.x_axis, axes.y_axis, axes.z_axis);
    let across = y.cross(z);
    DVec3::new(across.dot(direction), z.cross(x).dot(direction), x.cross(y).dot(direction)) * across.dot(x).signum()
}
