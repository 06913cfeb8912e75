//! A bounding volume hierarchy over bodies, as they stood when it was built.

use impel_geometry::Bounds;

use super::{Bodies, BodyId};

/// A balanced binary tree, split at the median along the longest side. It names bodies by id, so births and removals
/// leave it valid.
#[derive(Clone, Debug, Default)]
pub struct BodyTree {
    /// In depth-first order, so that a search needs no stack.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    bounds: Bounds,
    /// The place of the first node that is not below it. A leaf's is the next.
    skip: u32,
    /// Only a leaf's means anything.
    body: BodyId,
}

impl BodyTree {
    pub fn new(dimensions: usize, bodies: &Bodies, members: impl Iterator<Item = usize>) -> Self {
        let leaf = |body: usize| (Bounds::of(&bodies.placed(dimensions, body)), bodies.roster.ids[body]);
        Self::of_bounds(members.map(leaf).collect())
    }

    pub fn of_bounds(mut leaves: Vec<(Bounds, BodyId)>) -> Self {
        let mut tree = Self { nodes: Vec::with_capacity(2 * leaves.len()) };
        if !leaves.is_empty() {
            tree.grow(&mut leaves);
        }
        tree
    }

    fn grow(&mut self, leaves: &mut [(Bounds, BodyId)]) {
        let (place, bounds) = (self.nodes.len(), leaves.iter().fold(Bounds::EMPTY, |all, leaf| all.union(leaf.0)));
        self.nodes.push(Node { bounds, skip: 0, body: leaves[0].1 });
        if leaves.len() > 1 {
            let centre = |leaf: &(Bounds, BodyId)| leaf.0.min + leaf.0.max;
            let centres = leaves.iter().fold(Bounds::EMPTY, |all, leaf| all.union(Bounds::around(centre(leaf), 0.0)));
            let (axis, half) = ((centres.max - centres.min).max_position(), leaves.len() / 2);
            leaves.select_nth_unstable_by(half, |a, b| centre(a)[axis].total_cmp(&centre(b)[axis]).then(a.1.cmp(&b.1)));
            let (low, high) = leaves.split_at_mut(half);
            self.grow(low);
            self.grow(high);
        }
        self.nodes[place].skip = self.nodes.len() as u32;
    }

    /// The indices of the living members whose bounds pass a test. Any box that holds one that passes must pass too.
    #[inline]
    pub fn search(&self, bodies: &Bodies, test: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            loop {
                let node = self.nodes.get(next)?;
                let passes = test(&node.bounds);
                next = if passes { next + 1 } else { node.skip as usize };
                if passes
                    && next == node.skip as usize
                    && let Some(body) = bodies.index_of(node.body)
                {
                    return Some(body);
                }
            }
        })
    }

    pub fn len(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.nodes.as_slice())
    }
}
