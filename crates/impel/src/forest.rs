//! Disjoint sets of numbers: union–find with path halving.

#[derive(Debug, Default)]
pub struct Forest {
    parents: Vec<u32>,
}

impl Forest {
    /// With this many numbers, each a set by itself.
    pub fn of(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// Makes each of this many numbers a set by itself.
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
    }

    /// The least number in a number's set.
    #[inline]
    pub fn root(&mut self, mut node: u32) -> u32 {
        while self.parents[node as usize] != node {
            let grandparent = self.parents[self.parents[node as usize] as usize];
            self.parents[node as usize] = grandparent;
            node = grandparent;
        }
        node
    }

    #[inline]
    pub fn join(&mut self, first: u32, second: u32) {
        let (first, second) = (self.root(first), self.root(second));
        self.parents[first.max(second) as usize] = first.min(second);
    }
}
