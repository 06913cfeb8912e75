//! A scene's whole text at one point of its history. Every edit, typed or made by hand, turns one version into the next.

use std::sync::Arc;

use impel::internal::toml::Node;

use super::inputs::{self, HEADER};
use super::patch::Patch;
use super::values::tidy;

/// More recorded inputs than this, at the end of a text, are kept out of the editor.
const SHOWN_INPUTS: usize = 30;

/// The text is its three parts, one after the other. A clone is cheap.
#[derive(Clone, Default, PartialEq)]
pub struct Version {
    /// What the editor shows. Lines end in a line feed.
    head: Arc<str>,
    /// A long recording that came with the text.
    tail: Arc<str>,
    take: Option<Arc<Take>>,
}

/// The inputs that have been recorded since the text was opened or saved, and what it takes to forget them again.
#[derive(Clone, PartialEq)]
struct Take {
    inputs: String,
    /// The written inputs that they took over from.
    replaced: String,
    /// If they needed a longer `duration`: the scene's own, and theirs.
    durations: Option<[f64; 2]>,
    /// The text without them, and the head that they made of it.
    before: Version,
    after: Arc<str>,
}

/// A run's inputs.
pub struct Recording {
    /// All of them, as tables.
    pub inputs: String,
    /// How many of the first are as the text has them.
    pub written: usize,
    /// The time of the last.
    pub last: f64,
}

impl Version {
    pub fn new(text: &str) -> Self {
        let (mut at, mut start, mut count) = (text.len(), text.len(), 0);
        for line in text.split_inclusive('\n').rev() {
            at -= line.len();
            match line.trim() {
                HEADER => (start, count) = (at, count + 1),
                // What a person wrote stays in sight.
                other if other.starts_with('[') || other.contains('#') => break,
                _ => {}
            }
        }
        let (head, tail) = text.split_at(if count > SHOWN_INPUTS { start } else { text.len() });
        Self { head: head.into(), tail: tail.into(), take: None }
    }

    pub fn head(&self) -> &str {
        &self.head
    }

    fn parts(&self) -> [&str; 4] {
        let is_parted = self.tail.is_empty() || self.head.ends_with('\n') || self.head.is_empty();
        [&self.head, if is_parted { "" } else { "\n" }, &self.tail, self.take.as_ref().map_or("", |take| &take.inputs)]
    }

    pub fn text(&self) -> String {
        self.parts().concat()
    }

    /// The bytes in the text.
    pub fn size(&self) -> usize {
        self.parts().map(str::len).iter().sum()
    }

    /// How many inputs are kept out of the editor.
    pub fn hidden_inputs(&self) -> usize {
        self.tail.matches(HEADER).count() + self.take_inputs()
    }

    /// How many of the last inputs are the take.
    pub fn take_inputs(&self) -> usize {
        self.parts()[3].matches(HEADER).count()
    }

    /// The byte at which the take begins, if there is one.
    pub fn take_start(&self) -> Option<usize> {
        self.take.as_ref().map(|take| self.size() - take.inputs.len())
    }

    pub fn with_head(&self, head: &str) -> Self {
        Self { head: head.into(), ..self.clone() }
    }

    /// With the changes that `make` asks for, given the tree of the head. None if that is not TOML.
    pub fn patched(&self, make: impl FnOnce(&Node, &mut Patch)) -> Option<Self> {
        Patch::apply(&self.head, make).map(|head| self.with_head(&head))
    }

    /// With a table after the others.
    pub fn with_table(&self, table: &str) -> Self {
        self.with_head(&format!("{}\n\n{table}{}", self.head.trim_end(), if self.tail.is_empty() { "" } else { "\n" }))
    }

    /// With every input in the editor.
    pub fn unfolded(&self) -> Self {
        Self::default().with_head(&self.text())
    }

    pub fn without_hidden_inputs(&self) -> Self {
        let Self { head, tail, .. } = self.without_take();
        let head = if tail.is_empty() { head } else { format!("{}\n", head.trim_end()).into() };
        Self { head, ..Self::default() }
    }

    /// With no input that changes this param.
    pub fn without_changes_of(&self, param: &str) -> Self {
        let drop = |part: &str| inputs::without_changes(part, param).unwrap_or_else(|| part.into());
        let take = self.take.as_deref().map(|take| Take {
            inputs: drop(&take.inputs),
            replaced: drop(&take.replaced),
            durations: take.durations,
            before: take.before.without_changes_of(param),
            after: drop(&take.after).into(),
        });
        let version = Self { head: drop(&self.head).into(), tail: drop(&self.tail).into(), take: take.map(Arc::new) };
        if version.take_inputs() == 0 { version.without_take() } else { version }
    }

    /// With a run's inputs in place of those that differ. The text has `count` inputs, and lasts `duration`. That grows if
    /// need be, to the `end` that a scene of some duration calls for.
    pub fn with_take(&self, run: &Recording, count: usize, duration: f64, end: impl Fn(f64) -> f64) -> Option<Self> {
        let durations = self.take.as_ref().and_then(|take| take.durations).filter(|[_, longer]| *longer == duration);
        let (before, own) = (self.without_take(), durations.map_or(duration, |[own, _]| own));
        let (rest, replaced, kept) =
            inputs::cut(&before.text(), run.written.min(count.saturating_sub(self.take_inputs())))?;
        let mut version = if replaced.is_empty() { before.clone() } else { Self::new(&rest) };
        let durations = Some([own, end(own)]).filter(|[own, end]| end > own);
        if let Some([_, end]) = durations {
            version.head = inputs::with_duration(&version.head, Some(tidy(end)))?.into();
        }
        let first = run.inputs.match_indices(&format!("\n{HEADER}")).nth(kept).map_or(run.inputs.len(), |(at, _)| at);
        let (inputs, after) = (run.inputs[first..].into(), version.head.clone());
        version.take = Some(Arc::new(Take { inputs, replaced, durations, before, after }));
        Some(version)
    }

    /// As if the take had never been recorded. Other edits since then stay.
    pub fn without_take(&self) -> Self {
        let Some(take) = &self.take else { return self.clone() };
        if self.head == take.after {
            return take.before.clone();
        }
        let is_takes = take.durations.is_some_and(|[_, end]| inputs::duration(&self.head) == Some(tidy(end)));
        let head = is_takes.then(|| inputs::with_duration(&self.head, inputs::duration(&take.before.head))).flatten();
        let rest = Self { head: head.map_or(self.head.clone(), Into::into), tail: self.tail.clone(), take: None };
        if take.replaced.is_empty() { rest } else { Self::new(&(rest.text() + &take.replaced)) }
    }
}
