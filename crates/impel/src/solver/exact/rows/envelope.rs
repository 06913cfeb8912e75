//! A symmetric matrix that is the identity plus a sum of outer products, solved by Cholesky's method.
//!
//! Each row is kept from its first entry to the diagonal, since the factors fill in nowhere else (Jennings 1966).

/// A sparse vector: places in rising order, each with its value.
pub type Sparse = [(usize, f64)];

#[derive(Debug, Default)]
pub struct Envelope {
    /// By row: the first column that is kept, and where that is among the values.
    firsts: Vec<usize>,
    starts: Vec<usize>,
    values: Vec<f64>,
}

impl Envelope {
    /// Makes room for the outer products of these vectors. Returns about how many multiplications a solve takes.
    pub fn shape<'a>(&mut self, size: usize, vectors: impl Iterator<Item = &'a Sparse>) -> usize {
        self.firsts.clear();
        self.firsts.extend(0..size);
        for vector in vectors {
            vector.iter().for_each(|&(row, _)| self.firsts[row] = self.firsts[row].min(vector[0].0));
        }
        let (mut end, mut work) = (0, 0);
        self.starts.clear();
        for (row, first) in self.firsts.iter().enumerate() {
            let width = row - first + 1;
            self.starts.push(end);
            (end, work) = (end + width, work + width * width / 2);
        }
        self.starts.push(end);
        work
    }

    /// Makes it the identity.
    pub fn reset(&mut self) {
        self.values.clear();
        self.values.resize(self.starts[self.firsts.len()], 0.0);
        self.starts[1..].iter().for_each(|end| self.values[end - 1] = 1.0);
    }

    /// Adds weight·g·gᵀ.
    pub fn add(&mut self, g: &Sparse, weight: f64) {
        for (count, &(row, left)) in g.iter().enumerate() {
            let (values, first) = (&mut self.values[self.starts[row]..self.starts[row + 1]], self.firsts[row]);
            g[..=count].iter().for_each(|&(column, right)| values[column - first] += weight * left * right);
        }
    }

    /// Turns b into the x of H·x = b. That leaves L in place of H = L·Lᵀ, with its diagonal inverted.
    pub fn solve(&mut self, b: &mut [f64]) {
        for (row, &first) in self.firsts.iter().enumerate() {
            let (above, own) = self.values[..self.starts[row + 1]].split_at_mut(self.starts[row]);
            for column in first..row {
                let (other, known) = (&above[self.starts[column]..self.starts[column + 1]], column - first);
                let (last, shared) = (other.len() - 1, known.min(other.len() - 1));
                own[known] = (own[known] - dot(&own[known - shared..known], &other[last - shared..last])) * other[last];
            }
            let (lower, diagonal) = own.split_at_mut(row - first);
            // Only round-off can take a pivot below the identity's.
            diagonal[0] = (diagonal[0] - dot(lower, lower)).max(1.0).sqrt().recip();
            b[row] = (b[row] - dot(lower, &b[first..row])) * diagonal[0];
        }
        for (row, &first) in self.firsts.iter().enumerate().rev() {
            let own = &self.values[self.starts[row]..self.starts[row + 1]];
            let x = b[row] * own[row - first];
            b[row] = x;
            b[first..row].iter_mut().zip(own).for_each(|(b, lower)| *b -= lower * x);
        }
    }
}

/// Two lanes, since one would wait on each sum in turn.
#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<2>(), b.as_chunks::<2>());
    let last = a_rest.first().zip(b_rest.first()).map_or(0.0, |(a, b)| a * b);
    let [even, odd] = a.iter().zip(b).fold([last, 0.0], |sum, (a, b)| [sum[0] + a[0] * b[0], sum[1] + a[1] * b[1]]);
    even + odd
}
