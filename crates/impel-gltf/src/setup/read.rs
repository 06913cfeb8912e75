//! From a set-up file to a set-up, with every mistake in it placed.

use std::f64::consts::{FRAC_PI_2, PI};
use std::ops::RangeInclusive;

use glam::{DQuat, DVec3, DVec4};
use impel::SceneError;
use impel::internal::toml::{self, Node, Report, Value};
use impel_formula::Dimension;

use super::{Blend, Chain, Collider, Dial, Form, LARGEST, Limit, Preset, Range, Setup, Spring, Tip, VERSION};
use crate::Model;

const SETUP_KEYS: &str = "version clips fps loop blend wind gusts gust_rate teleport chain collider";
const CHAIN_KEYS: &str = "bone preset stiffness damping drag gravity limit radius down sag joints_only spring blend end \
                          skip tip center colliders";
/// Those of a chain's keys that mean nothing beside `spring`, with the dials.
const STRAND_KEYS: [&str; 4] = ["preset", "down", "sag", "joints_only"];
const SPRING_KEYS: &str = "stiffness drag_force gravity_power gravity_dir hit_radius cone pitch yaw rotation";
/// Each shape, and the keys that it has beside those of all colliders.
const SHAPES: [(&str, &str); 3] =
    [("sphere", "radius inside"), ("capsule", "radius inside to to_offset"), ("plane", "normal")];

const SHARE: RangeInclusive<f64> = 0.0..=1.0;

impl Setup {
    /// Reads a set-up file for a model. A chain that names no preset starts from this one.
    pub fn parse(name: &str, bytes: &[u8], model: &Model, preset: Preset) -> Result<Self, SceneError> {
        toml::read(name, bytes, |tree, report| Reader { model, report, preset }.setup(tree))
    }
}

/// Each method reports what is wrong with its node, and then gives nothing or a stand-in.
struct Reader<'a> {
    model: &'a Model,
    report: &'a Report,
    preset: Preset,
}

impl Reader<'_> {
    fn setup(&self, tree: &Node) -> Setup {
        let mut setup = Setup::default();
        match tree.get("version").map(|node| (node, self.number(node, Dimension::NONE, 1.0..=LARGEST))) {
            None => self.report.error(&(0..0), format!("a set-up file begins with the line `version = {VERSION}`")),
            Some((node, Some(version))) if version != VERSION as f64 => {
                self.report.error(&node.span, format!("this Impel reads version {VERSION} of set-up files: update it"));
                return setup;
            }
            Some(_) => {}
        }
        self.check_keys(tree, SETUP_KEYS);
        let number =
            |key, kind, range, value: &mut f64| *value = self.number_at(tree, key, kind, range).unwrap_or(*value);
        number("fps", Dimension::FREQUENCY, Setup::FPS, &mut setup.fps);
        number("blend", Dimension::NONE, SHARE, &mut setup.blend);
        number("gusts", Dimension::NONE, 0.0..=10.0, &mut setup.gusts);
        number("gust_rate", Dimension::FREQUENCY, 0.0..=30.0, &mut setup.gust_rate);
        number("teleport", Dimension::NONE, 0.1..=LARGEST, &mut setup.teleport);
        setup.looped = self.flag(tree, "loop");
        setup.wind = self.vector(tree, "wind").unwrap_or_default();
        setup.clips = several(tree, "clips").filter_map(|node| self.clip(self.name(node)?, node)).collect();
        for (index, table) in self.tables(tree, "collider").enumerate() {
            let collider = self.collider(table, index);
            if setup.colliders.iter().any(|other| other.name == collider.name) {
                self.report.error(&table.span, format!("two colliders are named `{}`: rename one", collider.name));
            }
            setup.colliders.push(collider);
        }
        for table in self.tables(tree, "chain") {
            let Some(chain) = self.chain(table, &setup.colliders) else { continue };
            if setup.chains.iter().any(|other| other.bone == chain.bone) {
                self.report.error(&table.span, "an earlier chain starts at the same bone: keep one");
            }
            setup.chains.push(chain);
        }
        setup
    }

    fn chain(&self, table: &Node, colliders: &[Collider]) -> Option<Chain> {
        self.check_keys(table, CHAIN_KEYS);
        let preset = table.get("preset").and_then(|node| {
            let name = self.name(node)?;
            Preset::named(name).or_else(|| self.unknown(node, "preset", name, Preset::ALL.map(Preset::name)))
        });
        let first = self.required(table, "bone", "the first bone that swings").and_then(|node| self.bone(node));
        let mut chain = Chain::new(first.unwrap_or(0), preset.unwrap_or(self.preset));
        for dial in Dial::ALL {
            let Some(node) = table.get(dial.key()) else { continue };
            let values = node.one_or_more().iter().filter_map(|node| self.number(node, dial.dimension(), dial.range()));
            chain.feel[dial] = values.collect();
            if node.one_or_more().is_empty() {
                self.report.error(&node.span, "give a number, or a list of them from the first bone to the last");
            }
        }
        let within = |node: &Node, least: usize| {
            let (bone, first) = (self.bone(node)?, first?);
            let hangs = self.model.subtree(first)[least..].contains(&bone);
            hangs
                .then_some(bone)
                .or_else(|| self.report.fail(&node.span, "this bone does not hang from the chain's `bone`"))
        };
        let named = |node: &Node| {
            let (name, names) = (self.name(node)?, colliders.iter().map(|collider| collider.name.as_str()));
            names.clone().position(|known| known == name).or_else(|| self.unknown(node, "collider", name, names))
        };
        chain.end = table.get("end").and_then(|node| within(node, 1));
        chain.skip = several(table, "skip").filter_map(|node| within(node, 0)).collect();
        chain.colliders = table.get("colliders").map(|node| node.one_or_more().iter().filter_map(named).collect());
        chain.center = table.get("center").and_then(|node| self.bone(node));
        chain.down = self.direction(table, "down").unwrap_or(chain.down);
        chain.sag = self.number_at(table, "sag", Dimension::NONE, SHARE).unwrap_or(chain.sag);
        chain.joints_only = self.flag(table, "joints_only");
        chain.springs = self.springs(table);
        chain.blend = table.get("blend").map(|node| self.blend(node)).unwrap_or_default();
        chain.tip = match table.get("tip").map(|node| &node.value) {
            Some(Value::List(_)) => self.vector(table, "tip").map_or(Tip::Auto, Tip::Offset),
            _ => self.number_at(table, "tip", Dimension::NONE, 0.0..=LARGEST).map_or(Tip::Auto, Tip::Length),
        };
        first.map(|_| chain)
    }

    fn springs(&self, chain: &Node) -> Vec<Spring> {
        let Some(all) = chain.get("spring") else { return Vec::new() };
        if all.one_or_more().is_empty() {
            self.report.error(&all.span, "give a table, or a list of them from the first bone on");
        }
        for key in STRAND_KEYS.into_iter().chain(Dial::ALL.map(Dial::key)) {
            if let Some(node) = chain.get(key) {
                self.report.error(&node.span, format!("`{key}` does nothing in a chain that has `spring`: remove one"));
            }
        }
        let spring = |node: &Node| match node.value {
            Value::Table(_) => Some(self.spring(node)),
            _ => self.wrong(node, "a table, as in { stiffness = 1, drag_force = 0.4 }"),
        };
        all.one_or_more().iter().filter_map(spring).collect()
    }

    fn spring(&self, table: &Node) -> Spring {
        self.check_keys(table, SPRING_KEYS);
        let (usual, number) = (Spring::default(), |key, range| self.number_at(table, key, Dimension::NONE, range));
        Spring {
            stiffness: number("stiffness", 0.0..=LARGEST).unwrap_or(usual.stiffness),
            drag_force: number("drag_force", SHARE).unwrap_or(usual.drag_force),
            gravity_power: number("gravity_power", -LARGEST..=LARGEST).unwrap_or(usual.gravity_power),
            gravity_dir: self.vector(table, "gravity_dir").unwrap_or(usual.gravity_dir),
            hit_radius: number("hit_radius", 0.0..=LARGEST).unwrap_or(usual.hit_radius),
            limit: self.limit(table),
        }
    }

    fn limit(&self, table: &Node) -> Option<Limit> {
        let angle = |key, most| self.number_at(table, key, Dimension::ANGLE, 0.0..=most);
        let (pitch, yaw) = (angle("pitch", PI), angle("yaw", FRAC_PI_2));
        let range = match ["cone", "pitch", "yaw"].map(|key| table.get(key)) {
            [None, None, None] => {
                return self
                    .report
                    .fail(&table.get("rotation")?.span, "`rotation` turns a limit: give `cone`, or `pitch` and `yaw`");
            }
            [Some(_), None, None] => Range::Cone(angle("cone", PI)?),
            [Some(cone), ..] => return self.report.fail(&cone.span, "give either `cone`, or `pitch` and `yaw`"),
            [None, ..] => Range::Spherical { pitch: pitch.unwrap_or(PI), yaw: yaw.unwrap_or(FRAC_PI_2) },
        };
        let Some(node) = table.get("rotation") else { return Some(Limit { range, rotation: DQuat::IDENTITY }) };
        let parts = DVec4::from_array(self.numbers(node, "a quaternion, as in [0, 0, 0, 1]")?);
        if parts == DVec4::ZERO {
            return self.wrong(node, "a quaternion, so not all zeros");
        }
        Some(Limit { range, rotation: DQuat::from_vec4(parts) })
    }

    fn blend(&self, node: &Node) -> Blend {
        let own = node.entries().iter().filter_map(|own| Some((self.clip(&own.key, &own.node)?, self.keys(&own.node))));
        let keys = if matches!(node.value, Value::Table(_)) { Vec::new() } else { self.keys(node) };
        Blend { keys, by_clip: own.collect() }
    }

    /// A share, or a list of times and shares.
    fn keys(&self, node: &Node) -> Vec<[f64; 2]> {
        let Value::List(items) = &node.value else {
            return self.number(node, Dimension::NONE, SHARE).map(|share| [0.0, share]).into_iter().collect();
        };
        let key = |item: &Node| match item.items() {
            [time, share] => {
                Some([self.number(time, Dimension::TIME, 0.0..=LARGEST)?, self.number(share, Dimension::NONE, SHARE)?])
            }
            _ => self.report.fail(&item.span, "each key is a time and a blend, as in [[0, 1], [2.5, 0]]"),
        };
        let keys: Vec<_> = items.iter().filter_map(key).collect();
        if !keys.is_sorted_by(|a, b| a[0] < b[0]) {
            self.report.error(&node.span, "each key's time must be later than the last one's");
        }
        keys
    }

    fn collider(&self, table: &Node, index: usize) -> Collider {
        let shape = self.required(table, "shape", "\"sphere\", \"capsule\" or \"plane\"").and_then(|node| {
            let name = self.name(node)?;
            let known = SHAPES.iter().find(|shape| shape.0.eq_ignore_ascii_case(name.trim()));
            known.or_else(|| self.unknown(node, "shape", name, SHAPES.map(|shape| shape.0)))
        });
        let radius = || {
            let node = self.required(table, "radius", "in the model's units");
            node.and_then(|node| self.number(node, Dimension::NONE, 0.0..=LARGEST)).unwrap_or(0.0)
        };
        let (inside, bone) = (self.flag(table, "inside"), |key| table.get(key).and_then(|node| self.bone(node)));
        shape.inspect(|(_, keys)| self.check_keys(table, &format!("shape name bone offset {keys}")));
        let form = match shape.map(|shape| shape.0) {
            Some("sphere") => Form::Sphere { radius: radius(), inside },
            Some("capsule") => {
                if table.get("to_offset").is_none() {
                    self.required(table, "to", "the bone at the capsule's other end (or `to_offset`)");
                }
                let to_offset = self.vector(table, "to_offset").unwrap_or_default();
                Form::Capsule { radius: radius(), inside, to: bone("to"), to_offset }
            }
            _ => Form::Plane { normal: self.direction(table, "normal").unwrap_or(DVec3::Y) },
        };
        let name =
            table.get("name").and_then(|node| self.name(node)).map_or(format!("collider{}", index + 1), str::to_owned);
        Collider { name, bone: bone("bone"), offset: self.vector(table, "offset").unwrap_or_default(), form }
    }

    fn check_keys(&self, table: &Node, known: &str) {
        for entry in table.entries().iter().filter(|entry| !known.split(' ').any(|key| key == entry.key)) {
            let is_in = |keys: &str| keys.split(' ').any(|key| key == entry.key);
            if is_in(SETUP_KEYS) {
                self.report
                    .error(&entry.key_span, format!("`{}` goes at the top of the file, above every table", entry.key));
            } else if known == SETUP_KEYS && is_in(CHAIN_KEYS) {
                self.report.error(&entry.key_span, format!("`{}` goes under a `[[chain]]`", entry.key));
            } else {
                self.report.unknown(&entry.key_span, "key", &entry.key, known.split(' '));
            }
        }
    }

    fn tables<'n>(&self, tree: &'n Node, key: &str) -> impl Iterator<Item = &'n Node> {
        several(tree, key).filter_map(move |node| match node.value {
            Value::Table(_) => Some(node),
            _ => self.wrong(node, &format!("a table: write `[[{key}]]` above its keys")),
        })
    }

    fn required<'n>(&self, table: &'n Node, key: &str, what: &str) -> Option<&'n Node> {
        table.get(key).or_else(|| self.report.fail(&table.span, format!("this table needs `{key}`: {what}")))
    }

    fn wrong<T>(&self, node: &Node, wanted: &str) -> Option<T> {
        if node.is_broken() { None } else { self.report.fail(&node.span, format!("this must be {wanted}")) }
    }

    fn unknown<'k, T>(
        &self,
        node: &Node,
        what: &str,
        word: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Option<T> {
        let mut known = known.into_iter().peekable();
        match known.peek() {
            Some(_) => self.report.unknown(&node.span, what, word, known),
            None => self.report.error(&node.span, format!("unknown {what} `{word}`: the file has none")),
        }
        None
    }

    fn name<'n>(&self, node: &'n Node) -> Option<&'n str> {
        node.text().or_else(|| self.wrong(node, "a name in quotes"))
    }

    fn bone(&self, node: &Node) -> Option<usize> {
        let name = self.name(node).filter(|_| !self.report.is_full())?;
        self.report.placed(&node.span, self.model.find_bone(name).map_err(|error| error.0))
    }

    fn clip(&self, name: &str, node: &Node) -> Option<usize> {
        self.report.placed(&node.span, self.model.find_clip(name).map_err(|error| error.0))
    }

    fn flag(&self, table: &Node, key: &str) -> bool {
        let flag = |node: &Node| {
            if let Value::Bool(flag) = node.value {
                Some(flag)
            } else {
                self.wrong(node, "true or false, without quotes")
            }
        };
        table.get(key).and_then(flag).unwrap_or(false)
    }

    fn number_at(&self, table: &Node, key: &str, kind: Dimension, range: RangeInclusive<f64>) -> Option<f64> {
        self.number(table.get(key)?, kind, range)
    }

    /// A number, or in quotes a quantity or a formula.
    fn number(&self, node: &Node, kind: Dimension, range: RangeInclusive<f64>) -> Option<f64> {
        let value = match &node.value {
            Value::Integer(whole) => *whole as f64,
            Value::Number(number) => *number,
            Value::Text(text) => {
                let first = |errors: Vec<impel_formula::Error>| errors[0].to_string();
                self.report.placed(&node.span, impel_formula::constant(text, Some(kind)).map_err(first))?
            }
            _ => return self.wrong(node, "a number"),
        };
        let (least, most) = (*range.start(), *range.end());
        // An angle in degrees may round to just past its limit.
        if (least..=most * (1.0 + f64::EPSILON * 4.0)).contains(&value) {
            Some(value.min(most))
        } else if kind == Dimension::ANGLE {
            self.wrong(
                node,
                &format!(
                    "from 0 to {:.0} degrees, written as in \"45 deg\"; a bare number is in radians",
                    most.to_degrees()
                ),
            )
        } else {
            self.wrong(node, &format!("from {least} to {most}"))
        }
    }

    fn vector(&self, table: &Node, key: &str) -> Option<DVec3> {
        self.numbers(table.get(key)?, "three numbers, as in [0, 1, 0]").map(DVec3::from_array)
    }

    fn numbers<const N: usize>(&self, node: &Node, wanted: &str) -> Option<[f64; N]> {
        let Ok(items) = <&[Node; N]>::try_from(node.items()) else { return self.wrong(node, wanted) };
        let parts = items.each_ref().map(|part| self.number(part, Dimension::NONE, -LARGEST..=LARGEST));
        parts.into_iter().collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn direction(&self, table: &Node, key: &str) -> Option<DVec3> {
        self.vector(table, key)?
            .try_normalize()
            .or_else(|| self.wrong(table.get(key)?, "a direction, so not all zeros"))
    }
}

/// A key's items, or its one value.
fn several<'n>(table: &'n Node, key: &str) -> impl Iterator<Item = &'n Node> + use<'n> {
    table.get(key).into_iter().flat_map(Node::one_or_more)
}
