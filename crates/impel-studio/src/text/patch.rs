//! Sets and removes keys in a TOML text. Every other byte stays, so comments and layout do.

use std::ops::Range;

use impel::internal::toml::{self, Node};

/// A text as a tree, if it is TOML.
pub fn tree(text: &str) -> Option<Node> {
    toml::read("scene", text.as_bytes(), |tree, _| tree.clone()).ok()
}

/// A table's keys under a header, after a blank line.
pub fn table_under(header: &str, table: &Node) -> String {
    let lines = table.entries().iter().map(|entry| format!("{} = {}\n", entry.key, entry.node.inline()));
    format!("\n{header}\n{}", lines.collect::<String>())
}

/// Changes to a text, each placed by a node of that text's tree.
pub struct Patch<'a> {
    text: &'a str,
    /// Stretches of the text, and what takes their places.
    splices: Vec<(Range<usize>, String)>,
}

impl<'a> Patch<'a> {
    /// The text with the changes that `make` asks for, given its tree. None if it is not TOML.
    pub fn apply(text: &'a str, make: impl FnOnce(&Node, &mut Self)) -> Option<String> {
        let mut patch = Self { text, splices: Vec::new() };
        make(&tree(text)?, &mut patch);
        patch.splices.sort_by_key(|(span, _)| span.start);
        let (mut patched, mut done) = (String::with_capacity(text.len()), 0);
        for (span, new) in &patch.splices {
            patched.extend([&text[done..span.start.max(done)], new]);
            done = span.end.max(done);
        }
        Some(patched + &text[done..])
    }

    /// A value as it is written.
    pub fn source(&self, value: &Node) -> &'a str {
        &self.text[value.span.clone()]
    }

    /// Puts other TOML in a value's place.
    pub fn replace(&mut self, value: &Node, new: String) {
        self.splices.push((value.span.clone(), new));
    }

    pub fn append(&mut self, new: String) {
        self.splices.push((self.text.len()..self.text.len(), new));
    }

    /// Gives a table's key a value, however the table is written.
    pub fn set(&mut self, table: &Node, key: &str, value: String) {
        if let Some(old) = table.get(key) {
            return self.replace(old, value);
        }
        let (text, start, last) = (self.text, table.span.start, table.entries().last());
        let (at, new) = match text[start..].chars().next() {
            Some('{') => (start + 1, format!(" {key} = {value}{}", if last.is_some() { "," } else { " " })),
            Some('[') => {
                let after = table.get("name").map_or(start, |name| name.span.end);
                (end_of_line(text, after), format!("\n{key} = {value}"))
            }
            // Its keys are dotted, as in `world.gravity`, and the new one goes before the last with the same prefix.
            _ => {
                let at = last.map_or(start, |last| last.key_span.start);
                let (from, is_inline) = start_of_key(text, at);
                (from, format!("{}{key} = {value}{}", &text[from..at], if is_inline { "," } else { "\n" }))
            }
        };
        self.splices.push((at..at, new));
    }

    /// Gives a key of the `root` table a value. A new one goes above the first header.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn set_at_top(&mut self, root: &Node, key: &str, value: String) {
        if let Some(old) = root.get(key) {
            return self.replace(old, value);
        }
        let is_inline =
            |entry: &&toml::Entry| !self.text[start_of_line(self.text, entry.key_span.start)..].starts_with('[');
        match root.entries().iter().filter(is_inline).map(|entry| end_of_line(self.text, end_of(&entry.node))).max() {
            Some(at) => self.splices.push((at..at, format!("\n{key} = {value}"))),
            None => self.splices.push((0..0, format!("{key} = {value}\n"))),
        }
    }

    /// Takes a key out of a table. A table under it must not be spread over several dotted keys.
    pub fn remove(&mut self, table: &Node, key: &str) {
        let Some(entry) = table.entry(key) else { return };
        match start_of_key(self.text, entry.key_span.start) {
            (from, true) => self.remove_inline(from..end_of(&entry.node)),
            (from, false) => _ = self.remove_lines(from, &entry.node),
        }
    }

    /// Takes a table out of its list, and gives what was written under its header, if it had one.
    pub fn remove_table(&mut self, table: &Node) -> Option<&'a str> {
        if self.has_header(table) {
            return Some(self.remove_lines(start_of_line(self.text, table.span.start), table));
        }
        self.remove_inline(table.span.clone());
        None
    }

    pub fn has_header(&self, table: &Node) -> bool {
        self.text[table.span.start..].starts_with('[')
    }

    /// With the blank line above a header.
    fn remove_lines(&mut self, from: usize, node: &Node) -> &'a str {
        let (text, to) = (self.text, (end_of_line(self.text, end_of(node)) + 1).min(self.text.len()));
        let blank = usize::from(text[from..].starts_with('[') && text[..from].ends_with("\n\n"));
        self.splices.push((from - blank..to, String::new()));
        &text[from..to]
    }

    /// With the comma after it, or else the one before.
    fn remove_inline(&mut self, span: Range<usize>) {
        let (before, after) = (self.text[..span.start].trim_end_matches(' '), self.text[span.end..].trim_start());
        let span = match after.strip_prefix(',') {
            Some(rest) => span.start..self.text.len() - rest.len(),
            None => before.strip_suffix(',').map_or(span.start, str::len)..span.end,
        };
        self.splices.push((span, String::new()));
    }
}

fn end_of_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

fn start_of_line(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Where a key's dotted prefix begins, and whether it stands in an inline table.
fn start_of_key(text: &str, at: usize) -> (usize, bool) {
    let from = text[..at].rfind(['\n', '{', ',']).map_or(0, |end| end + 1);
    (from, text[..from].ends_with(['{', ',']))
}

/// Where the last of a value, or of all that is under a header, ends.
fn end_of(node: &Node) -> usize {
    let parts = node.entries().iter().map(|entry| &entry.node).chain(node.items());
    parts.map(end_of).fold(node.span.end, usize::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_set_and_removed_however_its_table_is_written() {
        for (without, with) in [
            ("[a] # mine\nb = 1\n", "[a] # mine\nk = 2\nb = 1\n"),
            ("a = { b = 1 } # mine", "a = { k = 2, b = 1 } # mine"),
            ("# mine\na.b = 1", "# mine\na.k = 2\na.b = 1"),
        ] {
            let set = Patch::apply(without, |tree, patch| patch.set(tree.get("a").unwrap(), "k", "2".into()));
            let removed = Patch::apply(with, |tree, patch| patch.remove(tree.get("a").unwrap(), "k"));
            assert_eq!((set.as_deref(), removed.as_deref()), (Some(with), Some(without)));
        }
    }
}
