//! What a set-up comes to for a model, whichever clip is baked.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::DVec3;

use super::layout::{Joint, layout};
use super::{spring_bones, strand};
use crate::error::{Result, refuse};
use crate::{Dial, Form, Model, Setup};

/// Metres. No avatar's skeleton counts as smaller than this in telling a teleport.
const LEAST_AVATAR: f64 = 1.0;

/// How a line moves.
#[derive(Debug)]
pub enum Dynamics {
    Strand(strand::Traits),
    SpringBones(spring_bones::Traits),
}

/// One unbranched line of a chain.
#[derive(Debug)]
pub struct Line {
    /// Among the set-up's.
    pub chain: usize,
    pub joints: Vec<Joint>,
    /// The nodes from the first joint to the last, those between that do not swing included.
    pub path: Vec<usize>,
    /// The first joint's parent.
    pub base: Option<usize>,
    pub dynamics: Dynamics,
    /// Its chain's length over its own.
    pub scale: f64,
    pub colliders: Vec<usize>,
    /// Which of the plan's nodes hang from it, if another line, a collider or a constraint rides on one of them.
    pub riders: Option<Range<usize>>,
}

#[derive(Debug)]
pub struct Plan {
    /// Each comes after those that it rides on.
    pub lines: Vec<Line>,
    /// The chains' bones that have no direction.
    pub stubs: Vec<usize>,
    /// Every node whose place matters, in the tree's order.
    pub nodes: Vec<usize>,
}

impl Plan {
    pub fn new(model: &Model, setup: &Setup) -> Result<Self> {
        let firsts: BTreeSet<_> = setup.chains.iter().map(|chain| chain.bone).collect();
        let (mut lines, mut stubs, sizes) = (Vec::new(), Vec::new(), skeleton_sizes(model));
        for (index, chain) in setup.chains.iter().enumerate() {
            let (layout, first) = (layout(model, chain, &firsts)?, &model.nodes()[chain.bone]);
            if layout.lines.is_empty() {
                refuse!(
                    "nothing swings from `{}`, which has no length: start at its parent, or give it a `tip` in a set-up file",
                    first.label
                );
            }
            let least = if chain.springs.is_empty() { layout.length } else { layout.length.max(LEAST_AVATAR) };
            let jump = setup.teleport * first.skin.map_or(0.0, |skin| sizes[skin]).max(least);
            lines.extend(
                layout.lines.into_iter().map(|joints| Line::new(model, setup, index, joints, layout.length, jump)),
            );
            stubs.extend(layout.stubs);
        }
        let mut plan = Self { lines, stubs, nodes: Vec::new() };
        plan.arrange(model, setup);
        Ok(plan)
    }

    /// Finds the nodes that matter, and which lines others ride on.
    fn arrange(&mut self, model: &Model, setup: &Setup) {
        let centers = setup.chains.iter().filter_map(|chain| chain.center);
        let carriers = setup.colliders.iter().flat_map(|collider| collider.bones());
        let mounts: Vec<_> = self
            .lines
            .iter()
            .filter_map(|line| line.base)
            .chain(centers)
            .chain(carriers)
            .chain(model.constraints().inputs())
            .collect();
        let tails = self.lines.iter().flat_map(|line| &line.joints).map(|joint| joint.tail.node);
        let mut matters = vec![false; model.nodes().len()];
        for node in tails.chain(mounts.iter().copied()) {
            model.lineage(node).find(|&above| std::mem::replace(&mut matters[above], true));
        }
        self.nodes = model.tree().iter().copied().filter(|&node| matters[node]).collect();

        let places = |node: usize| model.nodes()[node].places.clone();
        let mounts: BTreeSet<_> = mounts.iter().map(|&node| places(node).start).collect();
        for line in &mut self.lines {
            let below = places(line.path[0]);
            let first_from = |place| self.nodes.partition_point(|&node| places(node).start < place);
            line.riders = mounts.range(below.clone()).next().map(|_| first_from(below.start)..first_from(below.end));
        }
        self.lines.sort_by_key(|line| (line.riders.is_none().then(|| line.is_strand()), places(line.path[0]).start));
    }

    /// The lines in runs of one kind. The kinds differ in their steps, so each stage plays the clip by itself. With it
    /// comes whether a later stage may ride on it.
    pub fn stages(&self) -> impl Iterator<Item = (&[Line], bool)> {
        let mut left = self.lines.len();
        self.lines.chunk_by(|a, b| a.is_strand() == b.is_strand()).map(move |lines| {
            left -= lines.len();
            (lines, left > 0 && lines[0].riders.is_some())
        })
    }
}

pub fn joints(lines: &[Line]) -> impl Iterator<Item = (&Line, &Joint)> {
    lines.iter().flat_map(|line| line.joints.iter().map(move |joint| (line, joint)))
}

impl Line {
    fn new(model: &Model, setup: &Setup, index: usize, joints: Vec<Joint>, chain_length: f64, jump: f64) -> Self {
        let (chain, first) = (&setup.chains[index], joints[0].node);
        let length = joints.iter().map(|joint| joint.length).sum::<f64>();
        let scale = chain_length / length;
        let bone = |joint: &Joint| {
            let [stiffness, damping, drag, gravity, limit, radius] =
                Dial::ALL.map(|dial| chain.feel.at(dial, joint.along));
            // A short branch swings faster, as a short pendulum does, and so bends no further than the whole chain.
            let (stiffness, gravity, radius) = (stiffness * scale.sqrt(), gravity * scale, radius * scale);
            strand::Bone { length: joint.length, stiffness, damping, drag, gravity, limit, radius }
        };
        let dynamics = if let Some(last) = chain.springs.last() {
            let springs = joints.iter().map(|joint| *chain.springs.get(joint.depth).unwrap_or(last)).collect();
            Dynamics::SpringBones(spring_bones::Traits { springs, length, jump })
        } else {
            let (bones, joints_only) = (joints.iter().map(bone).collect(), chain.joints_only);
            Dynamics::Strand(strand::Traits { bones, down: chain.down, sag: chain.sag, jump, joints_only })
        };
        let base = model.nodes()[first].parent;
        let mut path: Vec<_> =
            model.lineage(joints[joints.len() - 1].node).take_while(|&node| Some(node) != base).collect();
        path.reverse();
        let mut colliders = chain.colliders.clone().unwrap_or_else(|| (0..setup.colliders.len()).collect());
        colliders.retain(|&collider| !setup.colliders[collider].bones().any(|bone| model.is_within(bone, first)));
        Self { chain: index, joints, path, base, dynamics, scale, colliders, riders: None }
    }

    pub fn is_strand(&self) -> bool {
        matches!(self.dynamics, Dynamics::Strand(_))
    }

    /// Steps a second, whatever the rate of the keys.
    pub fn step_rate(&self) -> f64 {
        if self.is_strand() { strand::STEP_RATE } else { spring_bones::STEP_RATE }
    }
}

impl crate::Collider {
    fn bones(&self) -> impl Iterator<Item = usize> {
        self.bone.into_iter().chain(if let Form::Capsule { to, .. } = self.form { to } else { None })
    }
}

/// By skin: the diagonal of the box around its joints.
fn skeleton_sizes(model: &Model) -> Vec<f64> {
    let mut boxes = vec![(DVec3::INFINITY, DVec3::NEG_INFINITY); model.document.count("skins")];
    for node in model.nodes() {
        if let Some((low, high)) = node.skin.map(|skin| &mut boxes[skin]) {
            (*low, *high) = (low.min(node.world.translation), high.max(node.world.translation));
        }
    }
    boxes.iter().map(|(low, high)| low.distance(*high)).collect()
}
