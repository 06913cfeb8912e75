//! Solves the joints' bilateral rows directly: A·Δλ = −residual, with A = J·M⁻¹·Jᵀ + softness = L·D·Lᵀ.
//!
//! The layout of the factors is kept for as long as the same rows join the same slots. A set of rows whose factors would
//! cost too much, such as a large cloth, is split into groups that the sweeps reconcile.

use std::collections::BTreeMap;

use super::{Block, Kind, Row, Term, Twist};
use crate::forest::Forest;
use crate::solver::ldl::{Factors, Ldl};

/// The multiplications for each row that a factorization may take: of a whole connected set, and of a part of one.
const WHOLE_BUDGET: usize = 1000;
const PART_BUDGET: usize = 30;
/// With a pivot below this share of its diagonal, one solve leaves a residual that is worth another.
const ILL_CONDITIONED: f64 = 1e-4;

#[derive(Debug, Default)]
pub struct Direct {
    /// The joints' rows and slots, for which the groups were made; and the same of the present rows.
    topology: Vec<u32>,
    scratch: Vec<u32>,
    groups: Vec<Group>,
    /// By block: its group, if it is in one.
    group_of: Vec<Option<u32>>,
}

/// Rows that are solved at once.
#[derive(Debug, Default)]
pub struct Group {
    /// The block at which a sweep solves them all.
    pub first_block: usize,
    /// Each row, and the softness that the factors were found with.
    rows: Vec<(usize, f64)>,
    layout: Ldl,
    factors: Factors,
    is_factored: bool,
    /// Whether one solve leaves only round-off.
    pub is_exact: bool,
}

impl Direct {
    /// Takes in new rows of joints.
    pub fn analyse(&mut self, blocks: &[Block], rows: &[Row], terms: &[Term]) {
        self.scratch.clear();
        self.scratch.extend([blocks.len() as u32, rows.len() as u32]);
        self.scratch
            .extend(blocks.iter().map(|block| 2 * block.rows.end as u32 + u32::from(block.kind == Kind::Bilateral)));
        self.scratch.extend(rows.iter().map(|row| row.terms.end));
        self.scratch.extend(terms.iter().map(|term| 2 * term.slot + u32::from(term.moves)));
        if self.scratch == self.topology {
            return self.groups.iter_mut().for_each(|group| group.is_factored = false);
        }
        std::mem::swap(&mut self.topology, &mut self.scratch);
        self.groups.clear();
        self.group_of.clear();
        self.group_of.resize(blocks.len(), None);
        let bilateral: Vec<_> = (0..blocks.len()).filter(|&block| blocks[block].kind == Kind::Bilateral).collect();
        self.divide(&Graph { blocks, rows, terms }, &bilateral, WHOLE_BUDGET);
    }

    /// Makes a group of each connected set among some blocks, or groups of its halves if it is too costly.
    fn divide(&mut self, graph: &Graph, blocks: &[usize], budget: usize) {
        for set in graph.connected_sets(blocks) {
            match Group::new(graph, &set, if set.len() == 1 { usize::MAX } else { budget }) {
                Some(group) => {
                    set.iter().for_each(|&block| self.group_of[block] = Some(self.groups.len() as u32));
                    self.groups.push(group);
                }
                None => set.chunks(set.len().div_ceil(2)).for_each(|half| self.divide(graph, half, PART_BUDGET)),
            }
        }
    }

    /// The group that a block is in, if any.
    #[inline]
    pub fn group(&mut self, block: usize) -> Option<&mut Group> {
        Some(&mut self.groups[(*self.group_of.get(block)?)? as usize])
    }
}

/// Which rows move which bodies.
struct Graph<'a> {
    blocks: &'a [Block],
    rows: &'a [Row],
    terms: &'a [Term],
}

impl Graph<'_> {
    /// The slot and the index of each of a row's terms that moves its body.
    fn moved(&self, row: usize) -> impl Iterator<Item = (u32, u32)> {
        let terms = self.rows[row].terms.clone().map(|k| (&self.terms[k as usize], k));
        terms.filter(|(term, _)| term.moves).map(|(term, k)| (term.slot, k))
    }

    fn connected_sets(&self, blocks: &[usize]) -> impl Iterator<Item = Vec<usize>> + use<> {
        let (mut forest, mut first_on_slot) = (Forest::default(), BTreeMap::new());
        forest.reset(blocks.len());
        for (place, &block) in (0..).zip(blocks) {
            for (slot, _) in self.blocks[block].rows.clone().flat_map(|row| self.moved(row)) {
                forest.join(*first_on_slot.entry(slot).or_insert(place), place);
            }
        }
        let mut sets = BTreeMap::<u32, Vec<usize>>::new();
        (0..).zip(blocks).for_each(|(place, &block)| sets.entry(forest.root(place)).or_default().push(block));
        sets.into_values()
    }
}

impl Group {
    /// Lays out the factors of some connected blocks, unless they cost more than `budget` for each row.
    fn new(graph: &Graph, blocks: &[usize], budget: usize) -> Option<Self> {
        let rows: Vec<_> =
            blocks.iter().flat_map(|&block| graph.blocks[block].rows.clone()).map(|k| (k, 0.0)).collect();
        let layout = Ldl::new(rows.len(), |place| graph.moved(rows[place].0), budget)?;
        Some(Self { first_block: blocks[0], rows, layout, ..Self::default() })
    }

    /// Finds L and D, unless they are up to date.
    pub fn factor(&mut self, rows: &[Row], terms: &[Term]) {
        if self.is_factored && self.rows.iter().all(|&(k, softness)| softness == rows[k].softness) {
            return;
        }
        self.rows.iter_mut().for_each(|(k, softness)| *softness = rows[*k].softness);
        let product = |own: usize, other: usize| terms[own].jacobian.dot(&terms[other].response, true);
        let least = self.layout.factor(&mut self.factors, product, |place| rows[self.rows[place].0].diagonal());
        (self.is_factored, self.is_exact) = (true, least > ILL_CONDITIONED);
    }

    /// Meets its rows, with all other impulses as they are.
    pub fn relax(&mut self, rows: &mut [Row], terms: &[Term], twists: &mut [Twist]) {
        self.layout.solve(&mut self.factors, |place| {
            let row = &rows[self.rows[place].0];
            -row.residual(row.speed(terms, twists))
        });
        for (place, change) in self.layout.solution(&self.factors) {
            let row = &mut rows[self.rows[place].0];
            row.change = change;
            row.apply(terms, twists, change);
        }
    }
}
