//! Sparse A = L·D·Lᵀ for A = J·M⁻¹·Jᵀ + softness, which has an entry wherever two rows move the same body.
//!
//! Rows are eliminated in order of minimum degree (Tinney and Walker 1967), which leaves a chain tridiagonal and a tree
//! without fill. A *term* is one row's part on one body; the caller numbers them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

/// A row whose pivot is below this share of its diagonal is redundant, and its unknown is zero.
const REDUNDANT: f64 = 1e-13;

/// Where the factors have entries. It depends only on which rows move which bodies.
#[derive(Debug, Default)]
pub struct Ldl {
    /// In the order of elimination.
    pivots: Vec<Pivot>,
    /// L below its diagonal, column by column: each entry's pivot.
    below: Vec<u32>,
    /// The same entries row by row: each one's column, and its place in `below`.
    left: Vec<[u32; 2]>,
    /// The products that make up A left of its diagonal, row by row: the column, and two terms on the same body.
    products: Vec<[u32; 3]>,
}

#[derive(Debug)]
struct Pivot {
    row: usize,
    /// Its parts of the three lists.
    below: Range<usize>,
    left: Range<usize>,
    products: Range<usize>,
}

/// The values of L and 1/D, and working memory.
#[derive(Debug, Default)]
pub struct Factors {
    lower: Vec<f64>,
    inverses: Vec<f64>,
    x: Vec<f64>,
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

impl Ldl {
    /// Lays out the factors of `rows` rows, unless finding them takes more than `budget` multiplications for each.
    /// `moved` gives the body and the number of each of a row's terms that moves its body.
    pub fn new<I: Iterator<Item = (u32, u32)>>(rows: usize, moved: impl Fn(usize) -> I, budget: usize) -> Option<Self> {
        let (budget, mut on_body) = (budget.saturating_mul(rows), BTreeMap::<u32, Vec<[u32; 2]>>::new());
        for row in 0..rows {
            moved(row).for_each(|(body, term)| on_body.entry(body).or_default().push([row as u32, term]));
        }
        if on_body.values().any(|clique| clique.len().saturating_pow(3) / 6 > budget) {
            return None;
        }
        let products = |row: usize| {
            let shared = |(body, term)| on_body[&body].iter().map(move |&[other, theirs]| [other, term, theirs]);
            moved(row).flat_map(shared).filter(move |product| product[0] as usize != row)
        };
        let neighbours = (0..rows).map(|row| {
            let mut others: Vec<_> = products(row).map(|[other, ..]| other).collect();
            others.sort_unstable();
            others.dedup();
            others
        });
        let order = eliminate(neighbours.collect(), budget)?;
        let mut place_of = vec![0; rows];
        (0..).zip(&order).for_each(|(place, &(row, _))| place_of[row] = place);

        let (mut own, mut left) = (Self::default(), vec![Vec::new(); rows]);
        for (place, (row, below)) in (0..).zip(order) {
            let starts = (own.below.len(), own.left.len(), own.products.len());
            own.below.extend(below.into_iter().map(|other| place_of[other as usize]));
            own.below[starts.0..].sort_unstable();
            for (entry, &later) in own.below.iter().enumerate().skip(starts.0) {
                left[later as usize].push([place, entry as u32]);
            }
            own.left.append(&mut left[place as usize]);
            let products = products(row).map(|[other, term, theirs]| [place_of[other as usize], term, theirs]);
            own.products.extend(products.filter(|product| product[0] < place));
            own.pivots.push(Pivot {
                row,
                below: starts.0..own.below.len(),
                left: starts.1..own.left.len(),
                products: starts.2..own.products.len(),
            });
        }
        Some(own)
    }

    /// Finds L and D a row at a time. `product` gives J·M⁻¹·Jᵀ of two terms, and a row whose `diagonal` is infinite is left
    /// out. Returns the least share of its diagonal that a pivot has, which says how well A is conditioned.
    #[inline]
    pub fn factor(
        &self,
        Factors { lower, inverses, x }: &mut Factors,
        product: impl Fn(usize, usize) -> f64,
        diagonal: impl Fn(usize) -> f64,
    ) -> f64 {
        lower.resize(self.below.len(), 0.0);
        inverses.clear();
        x.clear();
        x.resize(self.pivots.len(), 0.0);
        let mut least = 1.0_f64;
        for pivot in &self.pivots {
            for &[column, own, other] in &self.products[pivot.products.clone()] {
                x[column as usize] += product(own as usize, other as usize);
            }
            let whole = diagonal(pivot.row);
            let mut rest = whole;
            for [column, entry] in self.left[pivot.left.clone()].iter().map(|pair| pair.map(|k| k as usize)) {
                let (scaled, above) = (std::mem::take(&mut x[column]), self.pivots[column].below.start..entry);
                for (&k, value) in self.below[above.clone()].iter().zip(&lower[above]) {
                    x[k as usize] -= value * scaled;
                }
                lower[entry] = scaled * inverses[column];
                rest -= scaled * lower[entry];
            }
            least = least.min(rest / whole);
            inverses.push(if rest > REDUNDANT * whole { rest.recip() } else { 0.0 });
        }
        least
    }

    /// Solves A·x = b, where `b` gives each row's part. [`Self::solution`] then has x.
    #[inline]
    pub fn solve(&self, Factors { lower, inverses, x }: &mut Factors, b: impl Fn(usize) -> f64) {
        self.pivots.iter().zip(x.iter_mut()).for_each(|(pivot, x)| *x = b(pivot.row));
        let column = |pivot: &Pivot| self.below[pivot.below.clone()].iter().zip(&lower[pivot.below.clone()]);
        for (place, pivot) in self.pivots.iter().enumerate() {
            let known = x[place];
            column(pivot).for_each(|(&later, value)| x[later as usize] -= value * known);
        }
        for (place, pivot) in self.pivots.iter().enumerate().rev() {
            let scaled = x[place] * inverses[place];
            x[place] = column(pivot).rev().fold(scaled, |sum, (&later, value)| sum - value * x[later as usize]);
        }
    }

    /// Each row, with its part of the last solution.
    #[inline]
    pub fn solution(&self, factors: &Factors) -> impl Iterator<Item = (usize, f64)> {
        self.pivots.iter().map(|pivot| pivot.row).zip(factors.x.iter().copied())
    }
}
