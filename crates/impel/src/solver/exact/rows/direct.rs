//! Solves the joints' bilateral rows directly: A·Δλ = −residual, with A = J·M⁻¹·Jᵀ + softness = L·D·Lᵀ.
//!
//! Two rows have an entry in A if they move the same body. They are eliminated in order of minimum degree (Tinney and
//! Walker 1967), which leaves a chain tridiagonal and a tree without fill. The order is kept for as long as the same
//! rows join the same slots. A set of rows whose factors would cost too much, such as a large cloth, is split into
//! groups that the sweeps reconcile.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use super::islands::Forest;
use super::{Block, Kind, Row, Term, Twist};

/// The multiplications for each row that a factorization may take: of a whole connected set, and of a part of one.
const WHOLE_BUDGET: usize = 1000;
const PART_BUDGET: usize = 30;
/// A row whose pivot is below this share of its diagonal is redundant, and keeps the impulse that it has.
const REDUNDANT: f64 = 1e-13;
/// With a pivot below this share, one solve leaves a residual that is worth another.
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
    /// In the order of elimination.
    pivots: Vec<Pivot>,
    /// L below its diagonal, column by column: each entry's pivot, and its value.
    lower: Vec<(u32, f64)>,
    /// The same entries row by row: each one's column, and its place in `lower`.
    left: Vec<[u32; 2]>,
    /// The products that make up A left of its diagonal, row by row: the column, and two terms on the same body.
    products: Vec<[u32; 3]>,
    /// By pivot.
    x: Vec<f64>,
    is_factored: bool,
    /// Whether one solve leaves only round-off.
    pub is_exact: bool,
}

#[derive(Debug)]
struct Pivot {
    row: usize,
    /// Its parts of the group's lists.
    lower: Range<usize>,
    left: Range<usize>,
    products: Range<usize>,
    /// 1/D, and the softness that it was found with.
    inverse: f64,
    softness: f64,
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

/// Eliminates the nodes of a graph in order of minimum degree. Returns each with the neighbours that it had by then,
/// unless that takes more multiplications than `budget`.
fn eliminate(mut neighbours: Vec<Vec<u32>>, mut budget: usize) -> Option<Vec<(usize, Vec<u32>)>> {
    let mut queue: BinaryHeap<_> = neighbours.iter().enumerate().map(|(node, of)| Reverse((of.len(), node))).collect();
    let (mut order, mut is_done) = (Vec::new(), vec![false; neighbours.len()]);
    while let Some(Reverse((degree, node))) = queue.pop() {
        if is_done[node] || degree != neighbours[node].len() {
            continue;
        }
        (budget, is_done[node]) = (budget.checked_sub(degree * degree / 2)?, true);
        let clique = std::mem::take(&mut neighbours[node]);
        for &other in &clique {
            let own = &mut neighbours[other as usize];
            own.extend(&clique);
            own.retain(|&next| next != other && next as usize != node);
            own.sort();
            own.dedup();
            queue.push(Reverse((own.len(), other as usize)));
        }
        order.push((node, clique));
    }
    Some(order)
}

impl Group {
    /// Lays out the factors of some connected blocks, unless they cost more than `budget` for each row.
    fn new(graph: &Graph, blocks: &[usize], budget: usize) -> Option<Self> {
        let rows: Vec<_> = blocks.iter().flat_map(|&block| graph.blocks[block].rows.clone()).collect();
        let (budget, mut on_slot) = (budget.saturating_mul(rows.len()), BTreeMap::<u32, Vec<[u32; 2]>>::new());
        for (node, &row) in (0..).zip(&rows) {
            graph.moved(row).for_each(|(slot, term)| on_slot.entry(slot).or_default().push([node, term]));
        }
        if on_slot.values().map(|clique| clique.len().saturating_pow(3) / 6).any(|cost| cost > budget) {
            return None;
        }
        let products = |node: usize| {
            let shared =
                |(slot, term)| on_slot[&slot].iter().map(move |&[other, other_term]| [other, term, other_term]);
            graph.moved(rows[node]).flat_map(shared).filter(move |product| product[0] as usize != node)
        };
        let neighbours = (0..rows.len()).map(|node| {
            let mut others: Vec<_> = products(node).map(|[other, ..]| other).collect();
            others.sort_unstable();
            others.dedup();
            others
        });
        let order = eliminate(neighbours.collect(), budget)?;
        let mut place_of = vec![0; rows.len()];
        (0..).zip(&order).for_each(|(place, &(node, _))| place_of[node] = place);

        let mut group = Self { first_block: blocks[0], x: vec![0.0; rows.len()], ..Self::default() };
        let mut left = vec![Vec::new(); rows.len()];
        for (place, (node, below)) in (0..).zip(order) {
            let starts = (group.lower.len(), group.left.len(), group.products.len());
            let mut below: Vec<u32> = below.into_iter().map(|other| place_of[other as usize]).collect();
            below.sort_unstable();
            for later in below {
                left[later as usize].push([place, group.lower.len() as u32]);
                group.lower.push((later, 0.0));
            }
            group.left.append(&mut left[place as usize]);
            let products = products(node).map(|[other, term, other_term]| [place_of[other as usize], term, other_term]);
            group.products.extend(products.filter(|product| product[0] < place));
            group.pivots.push(Pivot {
                row: rows[node],
                lower: starts.0..group.lower.len(),
                left: starts.1..group.left.len(),
                products: starts.2..group.products.len(),
                inverse: 0.0,
                softness: 0.0,
            });
        }
        Some(group)
    }

    /// Finds L and D a row at a time, unless they are up to date.
    pub fn factor(&mut self, rows: &[Row], terms: &[Term]) {
        if self.is_factored && self.pivots.iter().all(|pivot| pivot.softness == rows[pivot.row].softness) {
            return;
        }
        let Self { pivots, lower, left, products, x, .. } = self;
        let mut is_exact = true;
        x.fill(0.0);
        for place in 0..pivots.len() {
            let (pivot, row) = (&pivots[place], &rows[pivots[place].row]);
            for &[column, own, other] in &products[pivot.products.clone()] {
                x[column as usize] += terms[own as usize].jacobian.dot(&terms[other as usize].response, row.tilts);
            }
            let mut diagonal = row.diagonal();
            for [column, entry] in left[pivot.left.clone()].iter().map(|pair| pair.map(|k| k as usize)) {
                let scaled = std::mem::take(&mut x[column]);
                lower[pivots[column].lower.start..entry].iter().for_each(|&(k, value)| x[k as usize] -= value * scaled);
                lower[entry].1 = scaled * pivots[column].inverse;
                diagonal -= scaled * lower[entry].1;
            }
            is_exact &= diagonal > ILL_CONDITIONED * row.diagonal();
            pivots[place].inverse = if diagonal > REDUNDANT * row.diagonal() { diagonal.recip() } else { 0.0 };
            pivots[place].softness = row.softness;
        }
        (self.is_factored, self.is_exact) = (true, is_exact);
    }

    /// Meets its rows, with all other impulses as they are.
    pub fn relax(&mut self, rows: &mut [Row], terms: &[Term], twists: &mut [Twist]) {
        let Self { pivots, lower, x, .. } = self;
        for (pivot, x) in pivots.iter().zip(x.iter_mut()) {
            let row = &rows[pivot.row];
            *x = -row.residual(row.speed(terms, twists));
        }
        for (place, pivot) in pivots.iter().enumerate() {
            let known = x[place];
            lower[pivot.lower.clone()].iter().for_each(|&(later, value)| x[later as usize] -= value * known);
        }
        for (place, pivot) in pivots.iter().enumerate().rev() {
            let below = lower[pivot.lower.clone()].iter().rev();
            x[place] = below.fold(x[place] * pivot.inverse, |sum, &(later, value)| sum - value * x[later as usize]);
            rows[pivot.row].change = x[place];
            rows[pivot.row].apply(terms, twists, x[place]);
        }
    }
}
