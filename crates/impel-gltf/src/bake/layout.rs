//! Divides a chain's tree of bones into unbranched lines.
//!
//! A line goes on through a fork if one branch is much the longest, and otherwise ends there, pointing at the middle of
//! the branches. Spring bones go on through the first branch, as in a VRM player. The other branches ride on the line.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use impel::internal::limits;

use crate::error::{Result, refuse};
use crate::{Chain, Model, Tip};

/// How many times longer than any other a branch must be to carry its line on.
const DOMINANT: f64 = 1.5;
/// A bone shorter than this share of its chain has no direction to speak of, and keeps its keys.
const NO_LENGTH: f64 = 1e-3;
/// A fork whose branches' middle is nearer than this share of their distance has none either.
const NO_MIDDLE: f64 = 0.25;

/// A point in a node's own space.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub node: usize,
    pub at: DVec3,
}

/// A bone that swings.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub node: usize,
    pub tail: Point,
    /// As modelled, in the model's units.
    pub length: f64,
    /// How many above it in the chain swing.
    pub depth: usize,
    /// From 0 at the chain's first bone to 1 at its last.
    pub along: f64,
}

#[derive(Debug, Default)]
pub struct Layout {
    /// Each joint's tail is the next one's head.
    pub lines: Vec<Vec<Joint>>,
    /// The chain's bones that have no direction.
    pub stubs: Vec<usize>,
    /// From the first bone's head to the furthest tip, along the bones.
    pub length: f64,
}

/// One of a chain's nodes.
#[derive(Debug, Default)]
struct Member {
    /// Those that shape the chain.
    children: Vec<usize>,
    /// False for one that only marks a tail, or is skipped.
    swings: bool,
    /// How many above it in the chain swing.
    depth: usize,
    /// In its own space, if it has no children.
    tip: DVec3,
    /// From its head to the furthest tip.
    reach: f64,
}

struct Tree<'a> {
    model: &'a Model,
    members: BTreeMap<usize, Member>,
}

/// Lays a chain out. It stops at any of `others`, where another begins.
pub fn layout(model: &Model, chain: &Chain, others: &BTreeSet<usize>) -> Result<Layout> {
    let tree = Tree::gather(model, chain, others)?;
    let deepest = tree.members.values().filter(|member| member.swings).map(|member| member.depth).max().unwrap_or(0);
    let mut layout = Layout { length: tree.members[&chain.bone].reach, ..Layout::default() };
    let mut starts = vec![chain.bone];
    while let Some(start) = starts.pop() {
        let (path, mut tail) = tree.line_from(start, chain.springs.is_empty(), &mut starts);
        let mut line = Vec::new();
        for &node in path.iter().rev().filter(|node| tree.members[node].swings) {
            let length = tree.place(tail).distance(tree.head(node));
            if length > NO_LENGTH * layout.length && length.is_finite() {
                let depth = tree.members[&node].depth;
                line.push(Joint { node, tail, length, depth, along: depth as f64 / deepest.max(1) as f64 });
                tail = Point { node, at: DVec3::ZERO };
            } else {
                layout.stubs.push(node);
            }
        }
        line.reverse();
        layout.lines.extend(Some(line).filter(|line| !line.is_empty()));
    }
    Ok(layout)
}

impl<'a> Tree<'a> {
    fn gather(model: &'a Model, chain: &Chain, others: &BTreeSet<usize>) -> Result<Self> {
        let (nodes, mut tree) = (model.nodes(), Self { model, members: BTreeMap::new() });
        let (mut waiting, mut order) = (vec![(chain.bone, 0, 1)], Vec::new());
        while let Some((node, depth, count)) = waiting.pop() {
            if count > limits::CHAIN_BONES {
                refuse!(
                    "the chain from `{}` is over the limit of {} bones",
                    nodes[chain.bone].label,
                    limits::CHAIN_BONES
                );
            }
            let marks_end = chain.end == Some(node) || (node != chain.bone && others.contains(&node));
            let belongs = |child: &usize| match chain.end {
                Some(end) => model.is_within(end, *child),
                // A mesh that is parented to a skinned bone is something that it holds.
                None => !(nodes[node].skin.is_some() && nodes[*child].skin.is_none() && nodes[*child].is_prop),
            };
            let children: Vec<_> =
                nodes[node].children.iter().copied().filter(|child| !marks_end && belongs(child)).collect();
            let swings = !marks_end && !chain.skip.contains(&node);
            let tip =
                if children.is_empty() && !marks_end { virtual_tip(model, node, chain.tip)? } else { DVec3::ZERO };
            waiting.extend(children.iter().map(|&child| (child, depth + usize::from(swings), count + 1)));
            tree.members.insert(node, Member { children, swings, depth, tip, reach: 0.0 });
            order.push(node);
        }
        for node in order.into_iter().rev() {
            let member = &tree.members[&node];
            let own = nodes[node].world.transform_vector3(member.tip).length();
            let reach = member.children.iter().map(|&child| tree.reach_through(node, child)).fold(own, f64::max);
            tree.members.entry(node).or_default().reach = reach;
        }
        Ok(tree)
    }

    fn head(&self, node: usize) -> DVec3 {
        self.model.nodes()[node].world.translation
    }

    fn place(&self, point: Point) -> DVec3 {
        self.model.nodes()[point.node].world.transform_point3(point.at)
    }

    fn reach_through(&self, node: usize, child: usize) -> f64 {
        self.head(node).distance(self.head(child)) + self.members[&child].reach
    }

    /// The nodes of a line, and where it ends. The branches that leave it are added to `starts`.
    fn line_from(&self, mut node: usize, by_length: bool, starts: &mut Vec<usize>) -> (Vec<usize>, Point) {
        let mut path = Vec::new();
        loop {
            path.push(node);
            let mut children = self.members[&node].children.clone();
            let reach = |child: usize| self.reach_through(node, child);
            if by_length {
                children.sort_by(|&a, &b| reach(b).total_cmp(&reach(a)));
            }
            match children.as_slice() {
                [] => return (path, Point { node, at: self.members[&node].tip }),
                [longest, next, ..] if by_length && reach(*longest) <= DOMINANT * reach(*next) => {
                    let offsets = children.iter().map(|&child| self.model.nodes()[child].rest.translation);
                    let (sum, spread) = (offsets.clone().sum::<DVec3>(), offsets.map(DVec3::length).sum::<f64>());
                    let at = if sum.length() > NO_MIDDLE * spread { sum / children.len() as f64 } else { DVec3::ZERO };
                    starts.extend(children);
                    return (path, Point { node, at });
                }
                [first, others @ ..] => {
                    starts.extend(others);
                    node = *first;
                }
            }
        }
    }
}

/// Where a bone with no children ends, in its own space.
fn virtual_tip(model: &Model, bone: usize, tip: Tip) -> Result<DVec3> {
    let (nodes, node) = (model.nodes(), &model.nodes()[bone]);
    let mut before = model.lineage(bone).map(|above| node.world.translation - nodes[above].world.translation);
    // With nothing before it, a bone runs along its own y axis, as Blender's do.
    let onward = before.find(|&span| span != DVec3::ZERO).unwrap_or(node.world.matrix3.y_axis);
    let offset = match tip {
        Tip::Offset(offset) => offset,
        Tip::Length(length) => onward.normalize_or_zero() * length,
        Tip::Auto if node.skin.is_none() => onward,
        Tip::Auto => {
            let flesh = model.flesh()?;
            match flesh[bone].map(|middle| node.world.transform_vector3(2.0 * middle)) {
                Some(span)
                    if node.parent.is_some_and(|parent| nodes[parent].children.len() == 1)
                        && span.dot(onward) < 0.0 =>
                {
                    onward.normalize_or_zero() * span.length()
                }
                Some(span) => span,
                // It moves no skin, and only marks where the bone before it ends.
                None if node
                    .parent
                    .is_some_and(|parent| flesh[parent].is_some() && nodes[parent].children.len() == 1) =>
                {
                    DVec3::ZERO
                }
                None => onward,
            }
        }
    };
    Ok(Point::toward(model, bone, offset).at)
}

impl Point {
    /// The point at an offset from a node's head, along the model's axes as it was modelled.
    pub fn toward(model: &Model, node: usize, offset: DVec3) -> Self {
        let at = model.nodes()[node].world.matrix3.inverse() * offset;
        Self { node, at: if at.is_finite() { at } else { DVec3::ZERO } }
    }
}
