//! Scalar expressions in which equal parts are one node.

mod build;
mod derivative;
mod edges;
mod enclose;
mod interval;
mod op;
mod regroup;
mod rewrite;

use std::collections::{BinaryHeap, HashMap};
use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

pub use edges::{Comparison, Relation, Switch};
pub use enclose::{Enclosure, Sampling, Variation};
pub use interval::Interval;
pub(crate) use op::Op;

/// Names a scalar that formulas read.
pub trait Variable: Copy + Eq + Hash + Debug {
    /// Whether it is the same for every body of a block, so that what follows from it is worked out once.
    fn is_uniform(&self) -> bool {
        false
    }
}

/// A function of up to three scalars that the host supplies, such as a terrain's height.
pub trait Field: Debug + Send + Sync {
    /// Its value, differentiated `orders[k]` times by argument k. Arguments that it does not take are zero.
    fn derivative(&self, at: [f64; 3], orders: [u8; 3]) -> f64;

    /// How quickly that derivative can change.
    fn roughness(&self, orders: [u8; 3]) -> Roughness;
}

/// The size of a [`Field`]'s smallest features.
#[derive(Clone, Copy, Debug)]
pub struct Roughness {
    /// Along each argument, the distance over which it may rise and fall again. Infinite for one that it does not take.
    pub cell: [f64; 3],
    /// Its greatest slope, for each cell.
    pub change: f64,
    /// Its greatest second derivative, likewise. None if it has corners.
    pub bend: Option<f64>,
}

/// One scalar expression in a [`Graph`]. A node is greater than its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

impl Node {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term<I> {
    /// The number's bits.
    Constant(u64),
    Input(I),
    /// The first `arity` operands count; the rest repeat the first.
    Apply {
        op: Op,
        arity: u8,
        operands: [Node; 3],
    },
    Call {
        field: u32,
        orders: [u8; 3],
        operands: [Node; 3],
    },
}

impl<I> Term<I> {
    pub fn operands(&self) -> &[Node] {
        match self {
            Self::Constant(_) | Self::Input(_) => &[],
            Self::Apply { arity, operands, .. } => &operands[..usize::from(*arity)],
            Self::Call { operands, .. } => operands,
        }
    }
}

/// Expressions over inputs named by `I`. A condition is a node whose value is 0 or 1.
///
/// Constants are folded as nodes are made; no other simplification changes a bit of any result. Nothing here recurses,
/// so a graph may be of any depth.
#[derive(Clone)]
pub struct Graph<I> {
    terms: Vec<Term<I>>,
    nodes: HashMap<Term<I>, Node>,
    fields: Vec<Arc<dyn Field>>,
    /// How many formulas are being lowered inside each other.
    pub(crate) lowering: usize,
}

/// The terms alone, so that equal graphs print the same.
impl<I: std::fmt::Debug> std::fmt::Debug for Graph<I> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_list().entries(&self.terms).finish()
    }
}

impl<I> Default for Graph<I> {
    fn default() -> Self {
        Self { terms: Vec::new(), nodes: HashMap::new(), fields: Vec::new(), lowering: 0 }
    }
}

impl<I: Variable> Graph<I> {
    /// A graph with no nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The node's value, if it reads no input.
    pub fn as_constant(&self, node: Node) -> Option<f64> {
        match self.term(node) {
            Term::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The input, if the node is just that.
    pub fn as_input(&self, node: Node) -> Option<I> {
        match self.term(node) {
            Term::Input(input) => Some(input),
            _ => None,
        }
    }

    /// Every input that these nodes read, once each.
    pub fn inputs(&self, roots: &[Node]) -> Vec<I> {
        self.reachable(roots).into_iter().filter_map(|node| self.as_input(node)).collect()
    }

    /// Whether the node reads any input that passes the test.
    pub fn depends_on(&self, node: Node, test: impl FnMut(I) -> bool) -> bool {
        self.inputs(&[node]).into_iter().any(test)
    }

    pub(crate) fn term(&self, node: Node) -> Term<I> {
        self.terms[node.index()]
    }

    pub(crate) fn len(&self) -> usize {
        self.terms.len()
    }

    pub(crate) fn field(&self, field: u32) -> &Arc<dyn Field> {
        &self.fields[field as usize]
    }

    /// The roots and all that they are made of, operands first.
    pub(crate) fn reachable(&self, roots: &[Node]) -> Vec<Node> {
        let mut waiting: BinaryHeap<Node> = roots.iter().copied().collect();
        let mut found = Vec::new();
        while let Some(node) = waiting.pop() {
            if found.last() != Some(&node) {
                found.push(node);
                waiting.extend(self.term(node).operands());
            }
        }
        found.reverse();
        found
    }

    /// For the roots and all that they are made of, whether one of these operations goes into it.
    fn holding(&self, roots: &[Node], ops: &[Op]) -> Visited<bool> {
        let mut holds = Visited::new();
        for node in self.reachable(roots) {
            let term = self.term(node);
            let is_one = matches!(term, Term::Apply { op, .. } if ops.contains(&op));
            holds.push(node, is_one || term.operands().iter().any(|&operand| holds.get(operand)));
        }
        holds
    }

    fn intern(&mut self, term: Term<I>) -> Node {
        *self.nodes.entry(term).or_insert_with(|| {
            self.terms.push(term);
            Node(self.terms.len() as u32 - 1)
        })
    }
}

/// A value for each node of a walk, added in the walk's order.
struct Visited<T> {
    entries: Vec<(Node, T)>,
}

impl<T: Copy> Visited<T> {
    fn new() -> Self {
        Self { entries: Vec::new() }
    }

    fn push(&mut self, node: Node, value: T) {
        self.entries.push((node, value));
    }

    fn get(&self, node: Node) -> T {
        self.entries[self.entries.partition_point(|&(earlier, _)| earlier < node)].1
    }
}
