//! A complex matrix whose entries lie near its diagonal, solved by LU decomposition.
//!
//! Each row is kept from its first entry to the diagonal, and each column likewise, since the factors fill in nowhere
//! else. No pivot is sought: the Newton matrix of a motion that decays needs none, and any other shows as a solve that
//! does not converge.

use num_complex::Complex64;

/// Which entries are kept. It is symmetric.
#[derive(Debug, Default)]
pub struct Profile {
    /// By row: the first column that is kept, and where that is among the values.
    firsts: Vec<usize>,
    starts: Vec<usize>,
}

impl Profile {
    pub fn new(firsts: Vec<usize>) -> Self {
        let mut starts = vec![0];
        for (row, first) in firsts.iter().enumerate() {
            starts.push(starts[row] + row - first);
        }
        Self { firsts, starts }
    }

    /// How many entries lie below the diagonal.
    pub fn entries(&self) -> usize {
        self.starts[self.firsts.len()]
    }

    /// About how many complex products a factorization takes.
    pub fn work(&self) -> f64 {
        self.starts.windows(2).map(|row| ((row[1] - row[0]) as f64).powi(2)).sum()
    }

    /// Where a row's entries from column `from` up to `to` are among the values, or a column's from row to row.
    fn span(&self, line: usize, from: usize, to: usize) -> std::ops::Range<usize> {
        let start = self.starts[line] + from - self.firsts[line];
        start..start + to - from
    }
}

#[derive(Debug, Default)]
pub struct Skyline {
    /// By rows.
    lower: Vec<Complex64>,
    /// By columns.
    upper: Vec<Complex64>,
    diagonal: Vec<Complex64>,
}

impl Skyline {
    /// Makes it the identity.
    pub fn reset(&mut self, profile: &Profile) {
        for half in [&mut self.lower, &mut self.upper] {
            half.clear();
            half.resize(profile.entries(), Complex64::ZERO);
        }
        self.diagonal.clear();
        self.diagonal.resize(profile.firsts.len(), Complex64::ONE);
    }

    pub fn entry(&mut self, profile: &Profile, row: usize, column: usize) -> &mut Complex64 {
        match row.cmp(&column) {
            std::cmp::Ordering::Greater => &mut self.lower[profile.span(row, column, row).start],
            std::cmp::Ordering::Less => &mut self.upper[profile.span(column, row, column).start],
            std::cmp::Ordering::Equal => &mut self.diagonal[row],
        }
    }

    /// Replaces it by L, whose diagonal is 1, and U, whose diagonal is kept inverted (Doolittle's method).
    pub fn factor(&mut self, profile: &Profile) {
        let Self { lower, upper, diagonal } = self;
        for (line, &first) in profile.firsts.iter().enumerate() {
            for (other, inverse) in (first..line).zip(&diagonal[first..line]) {
                let from = first.max(profile.firsts[other]);
                let (own, theirs) = (profile.span(line, from, other), profile.span(other, from, other));
                let left = dot(&lower[own.clone()], &upper[theirs.clone()]);
                let above = dot(&lower[theirs], &upper[own.clone()]);
                lower[own.end] = (lower[own.end] - left) * inverse;
                upper[own.end] -= above;
            }
            let own = profile.span(line, first, line);
            diagonal[line] = (diagonal[line] - dot(&lower[own.clone()], &upper[own])).inv();
        }
    }

    /// Turns b into the x of L·U·x = b.
    pub fn solve(&self, profile: &Profile, b: &mut [Complex64]) {
        for (row, &first) in profile.firsts.iter().enumerate() {
            let known = dot(&self.lower[profile.span(row, first, row)], &b[first..row]);
            b[row] -= known;
        }
        for (column, &first) in profile.firsts.iter().enumerate().rev() {
            let x = b[column] * self.diagonal[column];
            b[column] = x;
            let above = &self.upper[profile.span(column, first, column)];
            b[first..column].iter_mut().zip(above).for_each(|(b, above)| *b -= above * x);
        }
    }
}

pub fn dot(a: &[Complex64], b: &[Complex64]) -> Complex64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
