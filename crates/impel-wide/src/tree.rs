//! Visits the nodes of a layout, two halves at once.

use crate::bodies::SolverBodies;
use crate::layout::Node;

/// Does two things, at once if asked to.
pub fn both<A: Send, B: Send>(at_once: bool, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if at_once { rayon::join(a, b) } else { (a(), b()) }
}

/// Whether a node is visited before its halves or after them.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    LeavesLast,
    LeavesFirst,
}

/// A subtree, with working memory for each of its nodes.
pub struct Subtree<'a, W> {
    pub nodes: &'a [Node],
    pub work: &'a mut [W],
    pub bodies: SolverBodies<'a>,
    pub is_parallel: bool,
}

impl<W: Send> Subtree<'_, W> {
    pub fn walk(&mut self, order: Order, visit: &(dyn Fn(&Node, &mut W, &mut SolverBodies) + Sync)) {
        let (middle, is_parallel) = (self.nodes.len() / 2, self.is_parallel);
        if order == Order::LeavesLast {
            visit(&self.nodes[middle], &mut self.work[middle], &mut self.bodies);
        }
        if middle > 0 {
            let (low_work, high_work) = self.work.split_at_mut(middle);
            let [low, high] = self.bodies.split_at(self.nodes[middle / 2].slots.len());
            let mut low = Subtree { nodes: &self.nodes[..middle], work: low_work, bodies: low, is_parallel };
            let mut high =
                Subtree { nodes: &self.nodes[middle + 1..], work: &mut high_work[1..], bodies: high, is_parallel };
            both(is_parallel, || low.walk(order, visit), || high.walk(order, visit));
        }
        if order == Order::LeavesFirst {
            visit(&self.nodes[middle], &mut self.work[middle], &mut self.bodies);
        }
    }
}
