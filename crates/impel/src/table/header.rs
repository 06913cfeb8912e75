//! What a column's heading says.

use impel_formula::{Dimension, Unit};

/// A unit without brackets is looked for after this many words at most.
const MOST_WORDS: usize = 8;
const OPENING: [char; 3] = ['(', '[', '（'];
const CLOSING: [char; 3] = [')', ']', '）'];

/// A column's heading, taken apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// As it is written, such as `Latest: Position (cm)`. In a table with no headings, the column's place from 1.
    pub text: String,
    /// In small letters, without its unit or the name of its run: `position`.
    pub name: String,
    /// As it is written in the heading or in a row of units below it: `cm`.
    pub unit: Option<String>,
    /// The run or data set that it belongs to: `Latest`, or `Run #2`.
    pub run: Option<String>,
}

impl Header {
    /// Understands `x (cm)`, `x [cm]`, `x / cm` and `x in cm`; and `x_cm`, `x, cm` and `cart x cm`, where `x` is a known name.
    pub(super) fn parse(text: &str, known: &[&str]) -> Self {
        let is_known = |name: &str| known.iter().any(|known| known.to_lowercase() == name.trim().to_lowercase());
        let bare = text.trim_start_matches(['#', '%', ' ']).trim_end_matches(':');
        let is_closed = |text: &str| text.matches(OPENING).count() <= text.matches(CLOSING).count();
        let before = bare.rsplit_once(": ").filter(|(run, _)| !is_known(bare) && is_closed(run));
        let (run, bare) = before.map_or((None, bare), |(run, heading)| (Some(run), heading));
        let (run, bare) = bare.find(" Run #").map_or((run, bare), |at| (Some(&bare[at + 1..]), &bare[..at]));
        let splits = |joint| {
            bare.match_indices(joint).take(MOST_WORDS).map(|(at, joint)| (&bare[..at], &bare[at + joint.len()..]))
        };
        let has_known = |name: &str| is_known(name) || name.split([' ', '_', '-']).any(is_known);
        let joined = ["/", " in ", ",", "_", " "].into_iter().flat_map(splits);
        let joined = joined.filter(|(name, unit)| has_known(name) && Unit::parse(unit.trim()).is_ok());
        let joined = joined.filter(|_| !is_known(bare));
        let parts = bracketed(bare).or_else(|| joined.min_by_key(|(name, _)| name.trim().len()));
        let (name, unit) = parts.unwrap_or((bare, ""));
        Self {
            text: text.to_owned(),
            name: name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase(),
            unit: Some(unit.trim().to_owned()).filter(|unit| !unit.is_empty()),
            run: run.map(|run| run.trim().to_owned()),
        }
    }

    /// What its unit measures, if it has one that is known.
    pub fn dimension(&self) -> Option<Dimension> {
        read_unit(self.unit.as_ref()?).ok().map(Unit::dimension)
    }

    /// Whether it says in which unit of this kind the column is.
    pub fn has_unit_of(&self, kind: Dimension) -> bool {
        self.dimension() == Some(kind) || (self.unit.is_none() && self.unit_in_name(kind).is_some())
    }

    /// The unit of this kind that the name is, or ends with: `millis`, `range_mm`. A lone letter is only a name.
    pub(super) fn unit_in_name(&self, kind: Dimension) -> Option<Unit> {
        let joints = self.name.rmatch_indices(['_', ' ', '/', ',', '-']).take(MOST_WORDS);
        let starts = joints.map(|(at, _)| at + 1).chain((self.name.len() > 1).then_some(0));
        let as_written = |end: &str| self.text.get(self.text.len().checked_sub(end.len())?..);
        starts.map(|start| &self.name[start..]).find_map(|end| {
            let spellings = as_written(end).filter(|text| text.eq_ignore_ascii_case(end)).into_iter().chain([end]);
            spellings.filter_map(|text| Unit::parse(symbol_for(text)).ok()).find(|unit| unit.dimension() == kind)
        })
    }

    pub(super) fn is_among(&self, known: &[&str]) -> bool {
        known.iter().any(|name| name.to_lowercase() == self.name || *name == self.text)
    }
}

/// What comes before the first bracket, and the last of the bracketed parts that is a unit: `Time (velocity) (s)`.
fn bracketed(heading: &str) -> Option<(&str, &str)> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in heading.char_indices() {
        if OPENING.contains(&letter) {
            start = if depth == 0 { at + letter.len_utf8() } else { start };
            depth += 1;
        } else if CLOSING.contains(&letter) && depth > 0 {
            depth -= 1;
            parts.extend((depth == 0).then(|| &heading[start..at]));
        }
    }
    let unit = parts.iter().rfind(|part| read_unit(part.trim()).is_ok()).or(parts.last())?;
    Some((&heading[..heading.find(OPENING)?], unit))
}

/// A column's unit, which may have a factor before it: `10^24 kg`, `×10⁶ km`, `1000 km`.
pub fn read_unit(written: &str) -> Result<Unit, impel_formula::Error> {
    let scaled = || {
        let rest = written.trim_start_matches(['×', 'x', '*', ' ']);
        let factor = |text: &str| impel_formula::read_quantity(text, None, |_| false)?.ok();
        let quantity = factor(&format!("1×{rest}")).or_else(|| factor(rest)).filter(|quantity| quantity.value > 0.0)?;
        Some(Unit::parse(&quantity.dimension.si_unit()).ok()?.scaled(quantity.value))
    };
    Unit::parse(symbol_for(written)).or_else(|error| scaled().ok_or(error))
}

/// The symbol for a unit of time as loggers spell it. Any other text is left as it is.
fn symbol_for(written: &str) -> &str {
    match written.to_lowercase().as_str() {
        "millis" | "msec" | "msecs" => "ms",
        "micros" | "usec" | "usecs" | "µsec" => "us",
        "nanos" | "nsec" | "nsecs" => "ns",
        _ => written,
    }
}

/// The unit in a cell of a row of units.
pub fn unit_in(cell: &str) -> &str {
    cell.strip_prefix(['(', '[']).and_then(|inner| inner.strip_suffix([')', ']'])).unwrap_or(cell)
}
