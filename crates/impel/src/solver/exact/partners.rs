//! For each body, the pairs that it is in.

/// Bodies and pairs go by whatever numbers the caller gives them.
#[derive(Debug, Default)]
pub struct Partners {
    /// Each body with each of its pairs, in order.
    entries: Vec<(u32, u32)>,
    is_filled: bool,
}

impl Partners {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.is_filled = false;
    }

    /// Whether it has been filled since it was cleared, if only with no pairs.
    pub fn is_filled(&self) -> bool {
        self.is_filled
    }

    /// Takes in each pair's number and its two bodies.
    pub fn fill(&mut self, pairs: impl Iterator<Item = (usize, [u32; 2])>) {
        self.entries.clear();
        self.entries.extend(pairs.flat_map(|(pair, bodies)| bodies.map(|body| (body, pair as u32))));
        self.entries.sort_unstable();
        self.is_filled = true;
    }

    /// A body's pairs, in order.
    pub fn of(&self, body: u32) -> impl Iterator<Item = usize> {
        let later = &self.entries[self.entries.partition_point(|&(first, _)| first < body)..];
        later.iter().take_while(move |&&(first, _)| first == body).map(|&(_, pair)| pair as usize)
    }
}
