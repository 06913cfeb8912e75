//! A `[[body]]`'s file: a table with a body in each row. No value that it gives or lacks turns into a default unseen.

use std::sync::Arc;

use impel_formula::{Dimension, nearest};

use super::tree::Node;
use crate::model::{Bounds, MemberNames};
use crate::source::{CURLY_QUOTES, Problem, Problems, SceneError, listed};
use crate::state::Column;
use crate::table::{Header, Table};

/// What a `[[body]]`'s file holds.
#[derive(Debug)]
pub struct BodyFile {
    pub count: usize,
    pub names: Option<Arc<MemberNames>>,
    /// NaN marks an empty cell.
    pub columns: Vec<(Column, Arc<Vec<f64>>)>,
    pub(super) warnings: Vec<Problem>,
}

/// Something that a body gets from the file, or else from a key, or else by default.
struct Property {
    /// The keys that give it. The first is its name.
    keys: &'static [&'static str],
    /// The heading and the column of each component.
    parts: &'static [(&'static str, Column)],
    kind: Dimension,
    /// Words with which a heading that is not understood still speaks of it.
    hints: &'static [&'static str],
}

const PROPERTIES: [Property; 4] = [
    Property {
        keys: &["mass", "density", "parts"],
        parts: &[("mass", Column::MASS)],
        kind: Dimension::MASS,
        hints: &["mass", "weight", "wt", "masa", "gewicht", "poids", "peso", "kg"],
    },
    Property {
        keys: &["radius", "size", "points", "mesh", "parts"],
        parts: &[("radius", Column::RADIUS)],
        kind: Dimension::LENGTH,
        hints: &["radius", "radii", "rad", "r", "diameter", "diam", "size", "rayon", "durchmesser"],
    },
    Property {
        keys: &["position", "path", "keys"],
        parts: &[("x", Column::POSITION[0]), ("y", Column::POSITION[1]), ("z", Column::POSITION[2])],
        kind: Dimension::LENGTH,
        hints: &["position", "pos", "distance", "height", "altitude", "location"],
    },
    Property {
        keys: &["velocity", "path", "keys"],
        parts: &[("vx", Column::VELOCITY[0]), ("vy", Column::VELOCITY[1]), ("vz", Column::VELOCITY[2])],
        kind: Dimension::SPEED,
        hints: &["velocity", "vel", "speed"],
    },
];

/// A heading that the file may have. One with no column holds the names.
#[derive(Clone, Copy)]
struct Heading<'a> {
    name: &'a str,
    column: Option<Column>,
    /// None for names and vars.
    property: Option<&'static Property>,
}

/// The vars come first, since a user's own name wins.
fn headings<'a>(vars: &[(&'a str, Column)]) -> Vec<Heading<'a>> {
    let built_in =
        PROPERTIES.iter().flat_map(|property| property.parts.iter().map(move |&part| (part, Some(property))));
    let mass = (("m", Column::MASS), Some(&PROPERTIES[0]));
    let numbers = vars.iter().map(|&var| (var, None)).chain(built_in).chain([mass]);
    let numbers = numbers.map(|((name, column), property)| Heading { name, column: Some(column), property });
    numbers.chain(["name", "body"].map(|name| Heading { name, column: None, property: None })).collect()
}

fn words(header: &Header) -> impl Iterator<Item = &str> {
    header.name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The heading that another spelling stands for: `weight (kg)`, `pos_x`, `v_{y}`, `X velocity`, `x0`.
fn plain_spelling(header: &Header) -> Option<String> {
    let joined: String = words(header).collect();
    if joined == "weight" && header.dimension() == Some(Dimension::MASS) {
        return Some("mass".to_owned());
    }
    let joined = joined.strip_suffix('0').unwrap_or(&joined);
    ["x", "y", "z"].into_iter().find_map(|axis| match joined.strip_prefix(axis).or(joined.strip_suffix(axis))? {
        "" | "pos" | "position" => Some(axis.to_owned()),
        "v" | "vel" | "velocity" => Some(format!("v{axis}")),
        _ => None,
    })
}

/// The heading of each of the table's columns. Another spelling counts only where no column has the plain one.
fn understand<'a>(table: &Table, headings: &[Heading<'a>]) -> Vec<Option<Heading<'a>>> {
    let find = |fits: &dyn Fn(&str) -> bool| headings.iter().find(|heading| fits(heading.name)).copied();
    let plain = |header: &Header| {
        find(&|name| name == header.text).or_else(|| find(&|name| name.to_lowercase() == header.name))
    };
    let plain: Vec<_> = table.headers().iter().map(plain).collect();
    let taken: Vec<_> = plain.iter().flatten().map(|heading| heading.column).collect();
    let spelt = |header| {
        let meant = plain_spelling(header)?;
        find(&|name| name == meant).filter(|heading| !taken.contains(&heading.column))
    };
    plain.iter().zip(table.headers()).map(|(plain, header)| plain.or_else(|| spelt(header))).collect()
}

/// Beside `g` and `b`, an `r` is red and no radius.
fn is_red(header: &Header, table: &Table) -> bool {
    let has = |letter| table.headers().iter().any(|other| words(other).any(|word| word == letter));
    words(header).any(|word| word == "r") && has("g") && has("b")
}

impl Property {
    fn is_given_by(&self, body: &Node) -> bool {
        self.keys.iter().any(|key| body.given(key).is_some())
    }

    /// The one that a column seems to hold: by a word of its heading, a slip in typing one, or else its unit.
    fn suggested_by(header: &Header) -> Option<&'static Self> {
        /// Shorter words are too near to too many others.
        const SHORTEST_SLIP: usize = 3;
        let kind = header.dimension();
        let is_hinted = |property: &&Self| {
            let is_slip = |word: &str| word.len() >= SHORTEST_SLIP && nearest(word, [property.keys[0]]).is_some();
            let is_kind = kind.is_none_or(|kind| kind == property.kind || kind == Dimension::FORCE);
            is_kind && words(header).any(|word| property.hints.contains(&word) || is_slip(word))
        };
        // A length that no word explains is more likely a place than a radius.
        PROPERTIES.iter().find(is_hinted).or_else(|| PROPERTIES.iter().rfind(|property| Some(property.kind) == kind))
    }
}

impl BodyFile {
    /// `body` is the scene's table that names the file.
    pub(super) fn read(
        path: &str,
        bytes: Vec<u8>,
        body: &Node,
        vars: &[(&str, Column)],
        dimensions: usize,
    ) -> Result<Self, SceneError> {
        let headings = headings(vars);
        let known: Vec<&str> = headings.iter().map(|heading| heading.name).collect();
        let table = Table::read(path, &bytes, &known)?;
        drop(bytes);
        let mut file =
            Self { count: table.len(), names: None, columns: Vec::new(), warnings: table.warnings().to_vec() };
        let (mut problems, mut unused, mut taken) = (Problems::default(), Problems::default(), Vec::new());
        let understood = understand(&table, &headings);
        let is_default = |property: &&Property| {
            let is_listed = |heading: &Heading| property.parts.iter().any(|part| Some(part.1) == heading.column);
            !property.is_given_by(body) && !understood.iter().flatten().any(is_listed)
        };
        let has_names = understood.iter().flatten().any(|heading| heading.column.is_none());
        for (place, (header, heading)) in table.headers().iter().zip(&understood).enumerate() {
            let is_filled = || (0..table.len()).any(|row| !table.text(row, place).is_empty());
            let not_used = |advice: &str| {
                let called =
                    if header.text.is_empty() { "with no heading".into() } else { format!("`{}`", header.text) };
                table.header_problem(place, format!("the column {called} is not used: {advice}"))
            };
            match heading {
                Some(heading) if dimensions == 3 || !["z", "vz"].contains(&heading.name) => {
                    if taken.contains(&heading.column) {
                        let message = format!("an earlier column gives `{}` already", heading.name);
                        problems.add(|| table.header_problem(place, message));
                    }
                    taken.push(heading.column);
                    file.take(&table, place, heading, body).unwrap_or_else(|error| problems.absorb(error));
                }
                _ if !is_filled() || table.is_index(place) => {}
                Some(_) => unused.add(|| not_used("the scene has 2 dimensions")),
                None => match Property::suggested_by(header).filter(is_default).filter(|_| !is_red(header, &table)) {
                    Some(property) => problems.add(|| not_used(&unclaimed(property, dimensions))),
                    None if table.holds_text(place) => unused.add(|| {
                        not_used(if has_names { "it holds text" } else { "if it names the bodies, head it `name`" })
                    }),
                    None => unused.add(|| match nearest(&header.name, known.iter().copied()) {
                        Some(meant) => not_used(&format!("did you mean `{meant}`?")),
                        None => not_used("to keep it, name it under `vars`"),
                    }),
                },
            }
        }
        if taken.is_empty() {
            problems
                .add(|| table.header_problem(0, format!("no column has a known heading: use {}", listed(known, "or"))));
        } else if table.is_empty() {
            problems.add(|| table.header_problem(0, "there are no rows under these headings"));
        }
        file.warnings.extend(unused.sorted(path));
        problems.into_result(path)?;
        file.refuse_titles(&table, &understood)?;
        Ok(file)
    }

    fn take(&mut self, table: &Table, place: usize, heading: &Heading, body: &Node) -> Result<(), SceneError> {
        let Heading { name, column: Some(column), property } = *heading else { return self.take_names(table, place) };
        let values = table.numbers(place, property.map(|property| property.kind))?;
        let bounds = if [Column::MASS, Column::RADIUS].contains(&column) { Bounds::AtLeast(0.0) } else { Bounds::Any };
        for (row, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            bounds.check(name, value).map_err(|why| table.problem(row, place, why))?;
        }
        if let Some(row) = values.iter().position(|value| value.is_nan()) {
            if let Some(key) = property.filter(|property| !property.is_given_by(body)).map(|property| property.keys[0])
            {
                let message = format!(
                    "this row has no `{name}`: fill it in, or give the `[[body]]` a `{key}` for the rows that lack one. \
                     If the row is a remark, start it with `# `"
                );
                return Err(table.problem(row, place, message).into());
            }
            let message = format!("where `{name}` is missing, as here, it comes from the scene's `[[body]]`");
            self.warnings.push(table.problem(row, place, message));
        }
        self.columns.push((column, Arc::new(values)));
        Ok(())
    }

    fn take_names(&mut self, table: &Table, place: usize) -> Result<(), SceneError> {
        let names = (0..table.len()).map(|row| table.text(row, place).replace(char::is_control, " "));
        let twins = |[first, second]: [usize; 2]| {
            table.problem(second, place, format!("the body on line {} has this name already", table.line(first)))
        };
        self.names = Some(Arc::new(MemberNames::new(names.collect()).map_err(twins)?));
        let curly = (0..table.len()).find(|&row| table.text(row, place).starts_with(CURLY_QUOTES));
        self.warnings.extend(curly.map(|row| table.problem(row, place, "the quotes are taken as part of this name")));
        Ok(())
    }

    /// A row such as `Outer planets,,,` may be a body that takes every value from the keys, or the title of a section.
    fn refuse_titles(&self, table: &Table, understood: &[Option<Heading>]) -> Result<(), Problem> {
        let names = understood.iter().position(|heading| heading.is_some_and(|heading| heading.column.is_none()));
        let Some(place) = names.filter(|_| !self.columns.is_empty()) else { return Ok(()) };
        let is_bare = |&row: &usize| self.columns.iter().all(|(_, values)| values[row].is_nan());
        let title = (0..table.len()).filter(is_bare).find(|&row| table.text(row, place).contains(' '));
        let message = "this row has no values: if it is a body, fill one in; if it is a remark, start it with `# `";
        title.map_or(Ok(()), |row| Err(table.problem(row, place, message)))
    }
}

/// What to do about a column that seems to hold a property for which every body would take the default.
fn unclaimed(property: &Property, dimensions: usize) -> String {
    let (key, names) = (property.keys[0], listed(property.parts.iter().take(dimensions).map(|part| part.0), "or"));
    let kind = property.kind;
    format!(
        "every body would have the default {key}. Head a column that is {kind} with {names}, or give the `[[body]]` a `{key}`"
    )
}
