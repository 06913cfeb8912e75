//! What a checkpoint costs in memory.

use std::sync::Arc;

use super::State;

impl State {
    /// About how much memory it holds that an earlier state does not share.
    pub fn bytes_beyond(&self, earlier: Option<&Self>) -> usize {
        fn unless_shared<T>(this: &Arc<T>, that: Option<&Arc<T>>, bytes: usize) -> usize {
            if that.is_some_and(|that| Arc::ptr_eq(this, that)) { 0 } else { bytes }
        }
        let (len, roster) = (self.bodies.len(), &self.bodies.roster);
        let columns = self.bodies.columns.iter().enumerate().map(|(place, column)| {
            size_of_val(column)
                + unless_shared(column, earlier.and_then(|that| that.bodies.columns.get(place)), 8 * len)
        });
        size_of::<Self>()
            + columns.sum::<usize>()
            + unless_shared(
                roster,
                earlier.map(|that| &that.bodies.roster),
                9 * len + 4 * roster.indices.len() + 8 * roster.born.len(),
            )
            + unless_shared(&self.links, earlier.map(|that| &that.links), size_of_val(self.links.as_slice()))
            + unless_shared(&self.heirs, earlier.map(|that| &that.heirs), 32 * self.heirs.len())
            + self.slot_bytes()
    }
}
