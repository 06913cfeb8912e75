//! Which joints join which wide bodies. It serves for as long as the bodies, their modes and the links stay the same.

use std::collections::BTreeMap;
use std::ops::Range;

use impel_wide::{Properties, Roster};

use crate::forest::Forest;
use crate::joints::{self, Joint, Pose};
use crate::model::{BodyId, Link, Model};
use crate::solver::islands::Mode;
use crate::solver::ldl::Ldl;
use crate::state::{Moment, State};

/// The bodies of most joints. Any more are kept apart, as others.
pub const ENDS: usize = 2;

/// A mechanism is solved directly if factoring takes no more multiplications than this for each row…
const ROW_BUDGET: usize = 60;
/// …or than this in all.
const WHOLE_BUDGET: usize = 20_000;

/// A bounce is passed on through a mechanism of at most this many rows.
const MOST_STRUCK: usize = 64;

/// A tracer counts as this much lighter than the lightest other body of its mechanism.
const TRACER: f64 = 1e6;

/// A body in a mechanism.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub index: u32,
    pub properties: Properties,
}

/// A joint in a mechanism, whose nodes and rows count from the mechanism's first.
#[derive(Clone, Debug)]
pub struct Edge {
    pub joint: Joint,
    /// If it holds for one step only: its place among those that are made afresh.
    pub renewed: Option<usize>,
    pub link: Link,
    pub nodes: [usize; ENDS],
    pub others: Vec<usize>,
    pub rows: Range<usize>,
    /// Where its ends begin among those of all edges.
    pub first_end: usize,
}

impl Edge {
    pub fn all_nodes(&self) -> impl Iterator<Item = usize> {
        self.nodes.into_iter().chain(self.others.iter().copied())
    }

    /// The body at each of its ends, and that end's place among those of all edges.
    pub fn ends(&self) -> impl Iterator<Item = (Option<BodyId>, usize)> {
        let (two, others) = self.link.all_ends();
        two.into_iter().chain(others.iter().copied()).zip(self.first_end..)
    }
}

/// Free bodies that joints join, and the scenery that they hang from.
#[derive(Debug)]
pub struct Mechanism {
    /// Its parts of the graph's lists. The first node is the world.
    pub nodes: Range<usize>,
    pub edges: Range<usize>,
    pub rows: Range<usize>,
    /// None if it is swept.
    pub ldl: Option<Ldl>,
    /// A term's number is its row's, shifted left by this, plus its end's.
    pub shift: u32,
    pub can_break: bool,
    /// All scenery counts as one body for this.
    pub has_loop: bool,
}

#[derive(Debug, Default)]
pub struct Graph {
    /// Those that are awake.
    pub mechanisms: Vec<Mechanism>,
    pub nodes: Vec<Option<Node>>,
    /// Those of the mechanisms, and then those that are asleep.
    pub edges: Vec<Edge>,
    /// Each edge's link's set and index, its place, and its first row among all. In the order of the links.
    pub keys: Vec<([u32; 2], usize, usize)>,
    pub rows: usize,
    pub ends: usize,
    /// The places of the edges that are made afresh for each step.
    pub renewed: Vec<usize>,
    /// Whether any edge has a motor with no `max`.
    pub can_stall: bool,
    /// Each body whose bounces are passed on, in order: its index, its mechanism, and its node there.
    struck: Vec<(u32, usize, usize)>,
}

impl Graph {
    /// Of those of some links that hold a wide body, or that `old` has and are asleep.
    pub fn new<'a>(
        model: &Model,
        state: &State,
        roster: Option<&Roster>,
        links: impl Iterator<Item = &'a Link>,
        old: &Self,
    ) -> Self {
        let (at, index) = (Moment::of(model, state), |id| state.bodies.index_of(id));
        let in_mode = |link: &'a Link, mode| {
            link.bodies().filter_map(index).filter(move |&body| state.solver.modes().of(body) == Some(mode))
        };
        let (mut awake, mut asleep, mut forest) = (Vec::new(), Vec::new(), Forest::default());
        for link in links {
            let Some(joint) = Joint::of(&at, link, state.solver.scale.point) else { continue };
            if let Some(first) = in_mode(link, Mode::Wide).next() {
                if awake.is_empty() {
                    forest.reset(state.bodies.len());
                }
                in_mode(link, Mode::Wide).for_each(|other| forest.join(first as u32, other as u32));
                awake.push((first as u32, joint, link));
            } else if in_mode(link, Mode::Asleep).next().is_some() && old.find([link.set, link.index]).is_some() {
                asleep.push((joint, link));
            }
        }
        awake.iter_mut().for_each(|(root, ..)| *root = forest.root(*root));
        awake.sort_by_key(|&(root, ..)| root);

        let mut own = Self::default();
        for (joints, roster) in awake.chunk_by(|a, b| a.0 == b.0).zip(roster.into_iter().cycle()) {
            let (starts, mut known) = ([own.nodes.len(), own.edges.len(), own.rows], BTreeMap::new());
            own.nodes.push(None);
            for (_, joint, link) in joints {
                let mut node = |body: usize| {
                    *known.entry(body).or_insert_with(|| {
                        own.nodes.push(Some(Node { index: body as u32, properties: *roster.of(body as u32) }));
                        own.nodes.len() - 1 - starts[0]
                    })
                };
                let ((two, others), mut node) =
                    (link.all_ends(), |end: Option<BodyId>| end.and_then(index).map_or(0, &mut node));
                let nodes = (two.map(&mut node), others.iter().map(|&end| node(end)).collect());
                if Joint::goes_stale(link) {
                    own.renewed.push(own.edges.len());
                }
                own.add(joint.clone(), link, nodes, starts[2]);
            }
            own.close(starts);
        }
        for (joint, link) in asleep {
            own.add(joint, link, ([0; ENDS], vec![0; link.all_ends().1.len()]), 0);
        }
        own.keys.sort_unstable();
        own.struck.sort_unstable();
        own
    }

    fn add(&mut self, joint: Joint, link: &Link, (nodes, others): ([usize; ENDS], Vec<usize>), origin: usize) {
        let first = self.rows;
        joints::with_poses(nodes, &others, |_| Pose::WORLD, |poses| joint.emit(poses, 0.0, |_| self.rows += 1));
        self.keys.push(([link.set, link.index], self.edges.len(), first));
        let renewed = (self.renewed.last() == Some(&self.edges.len())).then(|| self.renewed.len() - 1);
        let (rows, first_end) = (first - origin..self.rows - origin, self.ends);
        self.ends += ENDS + others.len();
        self.can_stall |= link.joint.iter().flat_map(|joint| &joint.motor).any(|motor| motor.most.is_none());
        self.edges.push(Edge { joint, renewed, link: link.clone(), nodes, others, rows, first_end });
    }

    /// Makes a mechanism of all that has been added since the lists had these lengths.
    fn close(&mut self, [first_node, first_edge, first_row]: [usize; 3]) {
        let (nodes, edges) = (&mut self.nodes[first_node..], &self.edges[first_edge..]);
        let inverse_masses = nodes.iter().flatten().map(|node| node.properties.inverse_mass);
        let lightest = inverse_masses.filter(|inverse| inverse.is_normal()).reduce(f64::max).unwrap_or(TRACER);
        for Node { properties, .. } in nodes.iter_mut().flatten() {
            properties.inverse_mass = properties.inverse_mass.min(TRACER * lightest);
        }
        let ends: Vec<_> = edges.iter().flat_map(|edge| edge.rows.clone().map(move |_| edge)).collect();
        let shift =
            edges.iter().map(|edge| ENDS + edge.others.len()).fold(ENDS, usize::max).next_power_of_two().ilog2();
        let is_free = |node: usize| nodes[node].is_some_and(|node| node.properties.inverse_mass > 0.0);
        let moved = |row: usize| {
            let terms = ends[row].all_nodes().zip(row << shift..).filter(|&(node, _)| is_free(node));
            terms.map(|(node, term)| (node as u32, term as u32))
        };
        let has_loop = edges.len() > (0..nodes.len()).filter(|&node| is_free(node)).count();
        let ldl = Ldl::new(ends.len(), moved, ROW_BUDGET.max(WHOLE_BUDGET / ends.len()));
        if ldl.is_some() && ends.len() <= MOST_STRUCK {
            let free = (0..nodes.len()).filter(|&node| is_free(node));
            self.struck.extend(free.filter_map(|node| Some((nodes[node]?.index, self.mechanisms.len(), node))));
        }
        self.mechanisms.push(Mechanism {
            ldl,
            shift,
            can_break: edges.iter().any(|edge| edge.link.breaks_at < f64::INFINITY),
            has_loop,
            nodes: first_node..self.nodes.len(),
            edges: first_edge..self.edges.len(),
            rows: first_row..self.rows,
        });
    }

    /// The mechanism that passes on a body's bounces, and its node there.
    #[inline]
    pub fn carrier(&self, index: u32) -> Option<(usize, usize)> {
        let (_, mechanism, node) = self.struck[self.struck.binary_search_by_key(&index, |&(index, ..)| index).ok()?];
        Some((mechanism, node))
    }

    /// A link's edge, by its set and index, with its rows among all.
    pub fn find(&self, key: [u32; 2]) -> Option<(&Edge, Range<usize>)> {
        let (_, place, first) = self.keys[self.keys.binary_search_by_key(&key, |&(key, ..)| key).ok()?];
        Some((&self.edges[place], first..first + self.edges[place].rows.len()))
    }
}
