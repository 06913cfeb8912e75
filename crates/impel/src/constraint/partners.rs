//! For each body, the pairs that it is in.

/// Bodies and pairs go by whatever numbers the caller gives them.
#[derive(Debug, Default)]
pub struct Partners(Vec<(u32, u32)>);

impl Partners {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes in each pair's number and its two bodies.
    pub fn fill(&mut self, pairs: impl Iterator<Item = (usize, [u32; 2])>) {
        self.0.clear();
        self.0.extend(pairs.flat_map(|(pair, bodies)| bodies.map(|body| (body, pair as u32))));
        self.0.sort_unstable();
    }

    /// A body's pairs, in order.
    pub fn of(&self, body: u32) -> impl Iterator<Item = usize> {
        let later = &self.0[self.0.partition_point(|&(first, _)| first < body)..];
        later.iter().take_while(move |&&(first, _)| first == body).map(|&(_, pair)| pair as usize)
    }
}
