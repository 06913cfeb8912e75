//! Writes values into a scene's text. Every other byte stays, so comments and layout do.

use std::ops::Range;

use impel::internal::toml::{self, Node, Value};
use impel_formula::Unit;

/// A value in a scene that the studio's controls can change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spot {
    Param(String),
    /// The `position` of the `[[body]]` with this name, which may be the default one.
    Start(String),
}

/// What the sliders and the mouse have changed, but the text does not say yet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tweaks(Vec<Tweak>);

#[derive(Clone, Debug, PartialEq)]
struct Tweak {
    spot: Spot,
    /// In SI units.
    value: Vec<f64>,
    /// What the text said there. If the user types something else, that wins.
    over: Option<String>,
}

/// A stretch of a text, and what takes its place.
type Splice = (Range<usize>, String);

/// A scene's text as a tree, if it is TOML.
pub fn tree(text: &str) -> Option<Node> {
    toml::read("scene", text.as_bytes(), |tree, _| tree.clone()).ok()
}

impl Tweaks {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `scene` is the tree of the text that the tweak is made to.
    pub fn set(&mut self, scene: &Node, spot: Spot, value: Vec<f64>) {
        self.0.retain(|tweak| tweak.spot != spot);
        self.0.push(Tweak { over: spot.written(scene).map(Node::inline), spot, value });
    }

    /// Gives each changed param the value that it has now.
    pub fn refresh<'a>(&mut self, value_of: impl Fn(&str) -> Option<&'a [f64]>) {
        for tweak in &mut self.0 {
            if let Spot::Param(name) = &tweak.spot
                && let Some(value) = value_of(name)
            {
                tweak.value = value.into();
            }
        }
    }

    /// Drops those that an edit has overtaken.
    pub fn retain_valid(&mut self, scene: &Node) {
        self.0.retain(|Tweak { spot, over, .. }| {
            spot.owner(scene).is_some() && spot.written(scene).map(Node::inline) == *over
        });
    }

    /// The text, whose tree is `scene`, with the values written in.
    pub fn write(&self, text: &str, scene: &Node) -> String {
        let splice = |Tweak { spot, value, .. }: &Tweak| {
            let new = spell(value, spot.written(scene));
            match (spot.written(scene), spot.owner(scene)?) {
                (Some(old), _) => Some((old.span.clone(), new)),
                (None, table) => Some(insert(text, table, spot.key(), &new)),
            }
        };
        apply(text, self.0.iter().filter_map(splice).collect())
    }
}

impl Spot {
    fn key(&self) -> &'static str {
        if matches!(self, Self::Param(_)) { "value" } else { "position" }
    }

    /// The param or the body.
    fn owner<'a>(&self, scene: &'a Node) -> Option<&'a Node> {
        match self {
            Self::Param(name) => scene.get("params")?.get(name),
            Self::Start(name) => {
                let is_it = |(k, body): &(usize, &Node)| match body.get("name") {
                    Some(given) => given.text() == Some(name),
                    None => *name == format!("body{}", k + 1),
                };
                scene.get("body")?.one_or_more().iter().enumerate().find(is_it).map(|(_, body)| body)
            }
        }
    }

    /// The value that the text gives it, if any.
    pub fn written<'a>(&self, scene: &'a Node) -> Option<&'a Node> {
        let owner = self.owner(scene)?;
        if matches!(owner.value, Value::Table(_)) { owner.get(self.key()) } else { Some(owner) }
    }
}

/// The unit that a value was written in, such as the `deg` of `"45 deg"`.
#[derive(Clone, Debug)]
pub struct WrittenUnit {
    pub symbol: String,
    /// In SI units.
    pub size: f64,
}

impl WrittenUnit {
    pub fn of(value: &Node) -> Option<Self> {
        const LONGEST_NUMBER: usize = 40;
        let text = value.one_or_more().iter().find_map(Node::text)?.trim();
        let is_number = |&end: &usize| text.get(..end).is_some_and(|start| start.parse::<f64>().is_ok());
        let end = (1..=text.len().min(LONGEST_NUMBER)).rfind(is_number)?;
        let symbol = text[end..].trim();
        Some(Self {
            symbol: symbol.into(),
            size: Unit::parse(symbol)
                .ok()
                .filter(|_| symbol.starts_with(|c: char| c.is_alphabetic() || c == '°'))?
                .to_si(1.0),
        })
    }
}

/// A value as TOML, in the unit of the one that it replaces.
fn spell(value: &[f64], old: Option<&Node>) -> String {
    let unit = old.and_then(WrittenUnit::of);
    let one = |&component: &f64| match &unit {
        Some(unit) => format!("\"{} {}\"", tidy(component / unit.size), unit.symbol),
        None => tidy(component),
    };
    match value {
        [number] => one(number),
        _ => format!("[{}]", value.iter().map(one).collect::<Vec<_>>().join(", ")),
    }
}

/// A number to twelve figures, which hides the round-off of a slider's steps.
pub fn tidy(value: f64) -> String {
    let value = format!("{value:.11e}").parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-4..1e9).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

fn end_of_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

fn start_of_line(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Adds a key to a table that lacks it, however the table is written.
fn insert(text: &str, table: &Node, key: &str, value: &str) -> Splice {
    let (start, last) = (table.span.start, table.entries().last());
    match (text[start..].chars().next(), last) {
        (Some('{'), _) => (start + 1..start + 1, format!(" {key} = {value}{}", if last.is_some() { "," } else { " " })),
        (Some('['), _) => {
            let end = end_of_line(text, table.get("name").map_or(start, |name| name.span.end));
            (end..end, format!("\n{key} = {value}"))
        }
        // Its keys are dotted, as in `world.gravity`, and the new one goes before the last with the same prefix.
        (_, last) => {
            let at = last.map_or(start, |last| last.key_span.start);
            let line = text[..at].rfind(['\n', '{', ',']).map_or(0, |end| end + 1);
            let joint = if text[..line].ends_with(['{', ',']) { "," } else { "\n" };
            (line..line, format!("{}{key} = {value}{joint}", &text[line..at]))
        }
    }
}

fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(span, _)| span.start);
    let (mut patched, mut done) = (String::with_capacity(text.len()), 0);
    for (span, new) in splices {
        patched.extend([&text[done..span.start.max(done)], &new]);
        done = span.end.max(done);
    }
    patched + &text[done..]
}

/// Where the last of a value, or of all that is under a header, ends.
fn end_of(node: &Node) -> usize {
    let parts = node.entries().iter().map(|entry| &entry.node).chain(node.items());
    parts.map(end_of).fold(node.span.end, usize::max)
}

/// The text less its `[[input]]` tables.
fn without_inputs(text: &str) -> Option<String> {
    let scene = tree(text)?;
    let Some(inputs) = scene.entry("input") else { return Some(text.into()) };
    let cut = |from: usize, node: &Node| {
        let line = start_of_line(text, from);
        let blank = usize::from(text[..line].ends_with("\n\n"));
        (line - blank..(end_of_line(text, end_of(node)) + 1).min(text.len()), String::new())
    };
    let is_headed = text[start_of_line(text, inputs.key_span.start)..].trim_start().starts_with('[');
    let cuts = match is_headed {
        true => inputs.node.one_or_more().iter().map(|table| cut(table.span.start, table)).collect(),
        false => vec![cut(inputs.key_span.start, &inputs.node)],
    };
    Some(apply(text, cuts))
}

/// The text with other `[[input]]` tables, and a `duration` that ends where they do.
pub fn with_recording(text: &str, inputs: &str, duration: f64) -> Option<String> {
    let text = without_inputs(text)?;
    let (scene, duration) = (tree(&text)?, format!("{duration:?}"));
    let splice = match scene.get("world").map(|world| (world, world.get("duration"))) {
        Some((_, Some(old))) => (old.span.clone(), duration),
        Some((world, None)) => insert(&text, world, "duration", &duration),
        None => (text.len()..text.len(), format!("\n\n[world]\nduration = {duration}\n")),
    };
    Some(format!("{}\n{inputs}", apply(&text, vec![splice]).trim_end()))
}

#[cfg(test)]
mod tests {
    use impel::Scene;

    use super::*;

    fn tweaked(text: &str, spot: Spot, value: &[f64]) -> String {
        let (scene, mut tweaks) = (tree(text).unwrap(), Tweaks::default());
        tweaks.set(&scene, spot, value.into());
        let text = tweaks.write(text, &scene);
        Scene::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        text
    }

    #[test]
    fn a_value_is_written_wherever_and_however_its_table_is() {
        let param = |text, value| tweaked(text, Spot::Param("a".into()), &[value]);
        assert_eq!(param("[params]\na   = 1 # m\n", 0.1 + 0.2), "[params]\na   = 0.3 # m\n");
        assert_eq!(param("params.a = '1e2cm'", 2.0), "params.a = \"200 cm\"");
        assert_eq!(
            param("[params]\na = { choices = ['x', 'y'] }", 1.0),
            "[params]\na = { value = 1, choices = ['x', 'y'] }"
        );
        assert_eq!(param("[params]\na.choices = ['x', 'y']", 1.0), "[params]\na.value = 1\na.choices = ['x', 'y']");
        let start = |text, name: &str| tweaked(text, Spot::Start(name.into()), &[1.0, -2e-7]);
        assert_eq!(start("[[body]]\n[[body]] # two\n", "body2"), "[[body]]\n[[body]] # two\nposition = [1, -2e-7]\n");
        assert_eq!(start("body = [{}]", "body1"), "body = [{ position = [1, -2e-7] }]");
        assert_eq!(
            start("[[body]]\nname = 'b'\nposition = [0, −1]", "b"),
            "[[body]]\nname = 'b'\nposition = [1, -2e-7]"
        );
    }

    #[test]
    fn a_recording_replaces_the_old_one_and_nothing_else() {
        let new = "\n[[input]]\nt = 3.0\nmouse_down = true\n";
        for (text, rest) in [
            (
                "[[input]]\nt = 1\n[input.params]\n\n# mine\n[[body]]\n\n[[input]]\nt = 2",
                "\n# mine\n[[body]]\n\n\n[world]\nduration = 4.0",
            ),
            ("input = [\n{ t = 1 },\n]\nworld.seed = 1\n", "world.duration = 4.0\nworld.seed = 1"),
            ("[world]\nduration = '1 min' # long\n", "[world]\nduration = 4.0 # long"),
        ] {
            assert_eq!(with_recording(text, new, 4.0).unwrap(), format!("{rest}\n{new}"));
        }
    }
}
