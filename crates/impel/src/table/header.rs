//! What a column's heading says.

use impel_formula::Unit;

/// A unit without brackets is looked for after this many words at most.
const MOST_WORDS: usize = 8;

/// A column's heading, taken apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// As it is written, such as `Latest: Position (cm)`. In a table with no headings, the column's place from 1.
    pub text: String,
    /// In small letters, without its unit or the name of its run: `position`.
    pub name: String,
    /// As it is written in the heading or in a row of units below it: `cm`.
    pub unit: Option<String>,
}

impl Header {
    /// Understands `x (cm)`, `x [cm]`, `x / cm` and `x in cm`; and `x_cm`, `x, cm` and `cart x cm`, where `x` is a known name.
    pub(super) fn parse(text: &str, known: &[&str]) -> Self {
        let is_known = |name: &str| known.iter().any(|known| known.to_lowercase() == name.trim().to_lowercase());
        let bare = text.trim_start_matches(['#', '%', ' ']).trim_end_matches(':');
        let bare = bare.rsplit_once(": ").filter(|_| !is_known(bare)).map_or(bare, |(_, heading)| heading);
        let bare = bare.split_once(" Run #").map_or(bare, |(heading, _)| heading);
        let bracketed = [('(', ')'), ('[', ']'), ('（', '）')].into_iter().filter_map(|(open, close)| {
            let (name, rest) = bare.split_once(open)?;
            Some((name, rest.rsplit_once(close)?.0))
        });
        let splits = |joint| {
            bare.match_indices(joint).take(MOST_WORDS).map(|(at, joint)| (&bare[..at], &bare[at + joint.len()..]))
        };
        let has_known = |name: &str| is_known(name) || name.split([' ', '_', '-']).any(is_known);
        let joined = ["/", " in ", ",", "_", " "].into_iter().flat_map(splits);
        let joined = joined.filter(|(name, unit)| has_known(name) && Unit::parse(unit.trim()).is_ok());
        let parts =
            bracketed.min_by_key(|(name, _)| name.len()).or_else(|| joined.min_by_key(|(name, _)| name.trim().len()));
        let (name, unit) = parts.filter(|_| !is_known(bare)).unwrap_or((bare, ""));
        Self {
            text: text.to_owned(),
            name: name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase(),
            unit: Some(unit.trim().to_owned()).filter(|unit| !unit.is_empty()),
        }
    }

    pub(super) fn is_among(&self, known: &[&str]) -> bool {
        known.iter().any(|name| name.to_lowercase() == self.name)
    }
}

/// The unit in a cell of a row of units.
pub fn unit_in(cell: &str) -> &str {
    cell.strip_prefix(['(', '[']).and_then(|inner| inner.strip_suffix([')', ']'])).unwrap_or(cell)
}
