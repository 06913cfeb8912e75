//! Writes a set-up over the text of an earlier one, so that its comments and layout stay.

use impel::internal::toml::Node;

use crate::text::{self, Patch};

/// The `written` text with what differs between two set-ups, each as `Setup::to_toml` gives it.
pub fn rewritten(written: &str, before: &str, after: &str) -> Option<String> {
    let (before, after) = (text::tree(before)?, text::tree(after)?);
    Patch::apply(written, |written, patch| {
        for (key, value) in changes(&before, &after).filter(|(key, _)| *key != "chain") {
            patch.set_at_top(written, key, value);
        }
        for table in written.each("chain").iter().filter(|table| twin(&after, table).is_none()) {
            twin(&before, table).inspect(|_| _ = patch.remove_table(table));
        }
        for chain in after.each("chain") {
            match (twin(&before, chain), twin(written, chain)) {
                (Some(old), Some(table)) => {
                    changes(old, chain).for_each(|(key, value)| patch.set(table, key, value));
                    let gone = old.entries().iter().filter(|entry| chain.get(&entry.key).is_none());
                    gone.for_each(|entry| patch.remove(table, &entry.key));
                }
                (Some(old), None) if changes(old, chain).next().is_none() => {}
                _ => patch.append(text::table_under("[[chain]]", chain)),
            }
        }
    })
}

/// A set-up's chain that starts at the same bone.
fn twin<'a>(setup: &'a Node, chain: &Node) -> Option<&'a Node> {
    setup.each("chain").iter().find(|other| other.word("bone") == chain.word("bone"))
}

/// The keys that have another value in the `new` table, with that value.
fn changes<'a>(old: &'a Node, new: &'a Node) -> impl Iterator<Item = (&'a str, String)> {
    let values = new.entries().iter().map(|entry| (entry.key.as_str(), entry.node.inline()));
    values.filter(|(key, value)| old.get(key).is_none_or(|old| old.inline() != *value))
}
