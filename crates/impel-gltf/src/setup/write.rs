//! From a set-up to its file.

use glam::{DQuat, DVec3};
use impel::internal::toml::{Entry, Node, Value};

use super::{Blend, Chain, Collider, Dial, Form, Range, Setup, Spring, Tip, VERSION};
use crate::Model;

/// A key, and its value unless it is left out.
type Line<'a> = (&'a str, Option<Node>);

fn node(value: Value) -> Node {
    Node { value, span: 0..0 }
}

fn number(value: f64) -> Node {
    node(Value::Number(value))
}

fn text(text: &str) -> Node {
    node(Value::Text(text.into()))
}

fn list(items: impl IntoIterator<Item = Node>) -> Node {
    node(Value::List(items.into_iter().collect()))
}

fn unless_empty(items: impl IntoIterator<Item = Node>) -> Option<Node> {
    Some(list(items)).filter(|list| !list.items().is_empty())
}

fn vector(vector: DVec3) -> Node {
    list(vector.to_array().map(number))
}

fn table<'a>(lines: impl IntoIterator<Item = Line<'a>>) -> Node {
    let entry = |(key, node): Line| Some(Entry { key: key.into(), key_span: 0..0, node: node?, given: true });
    node(Value::Table(lines.into_iter().filter_map(entry).collect()))
}

impl Setup {
    /// A set-up file that bakes the same.
    pub fn to_toml(&self, model: &Model) -> String {
        let lines = [
            ("version", Some(node(Value::Integer(VERSION)))),
            ("clips", unless_empty(self.clips.iter().map(|&clip| text(&model.clips()[clip].label)))),
            ("fps", Some(number(self.fps))),
            ("loop", Some(node(Value::Bool(self.looped)))),
            ("blend", Some(number(self.blend))),
            ("wind", Some(vector(self.wind))),
            ("gusts", Some(number(self.gusts))),
            ("gust_rate", Some(number(self.gust_rate))),
            ("teleport", Some(number(self.teleport))),
            ("chain", unless_empty(self.chains.iter().map(|chain| self.chain_table(chain, model)))),
            ("collider", unless_empty(self.colliders.iter().map(|collider| collider_table(collider, model)))),
        ];
        table(lines).document()
    }

    fn chain_table(&self, chain: &Chain, model: &Model) -> Node {
        let bone = |bone: usize| text(&model.nodes()[bone].label);
        let dials = Dial::ALL.map(|dial| {
            let one = |&value: &f64| if dial == Dial::Limit { degrees(value) } else { number(value) };
            (
                dial.key(),
                Some(if let [only] = chain.feel[dial].as_slice() {
                    one(only)
                } else {
                    list(chain.feel[dial].iter().map(one))
                }),
            )
        });
        let tip = match chain.tip {
            Tip::Auto => None,
            Tip::Length(length) => Some(number(length)),
            Tip::Offset(offset) => Some(vector(offset)),
        };
        let strand = [
            ("down", (chain.down != DVec3::NEG_Y).then(|| vector(chain.down))),
            ("sag", Some(number(chain.sag))),
            ("joints_only", chain.joints_only.then(|| node(Value::Bool(true)))),
        ];
        let dynamics: Vec<_> = match chain.springs.as_slice() {
            [] => dials.into_iter().chain(strand).collect(),
            [only] => vec![("spring", Some(spring_table(only)))],
            springs => vec![("spring", Some(list(springs.iter().map(spring_table))))],
        };
        let rest = [
            ("blend", blend(&chain.blend, model)),
            ("end", chain.end.map(bone)),
            ("skip", unless_empty(chain.skip.iter().copied().map(bone))),
            ("tip", tip),
            ("center", chain.center.map(bone)),
            ("colliders", chain.colliders.as_ref().map(|own| list(own.iter().map(|&k| text(&self.colliders[k].name))))),
        ];
        table([("bone", Some(bone(chain.bone)))].into_iter().chain(dynamics).chain(rest))
    }
}

/// In VRM's own units, so its angles are radians.
fn spring_table(spring: &Spring) -> Node {
    let mut lines = vec![
        ("stiffness", Some(number(spring.stiffness))),
        ("drag_force", Some(number(spring.drag_force))),
        ("gravity_power", Some(number(spring.gravity_power))),
        ("gravity_dir", (spring.gravity_dir != DVec3::NEG_Y).then(|| vector(spring.gravity_dir))),
        ("hit_radius", Some(number(spring.hit_radius))),
    ];
    if let Some(limit) = spring.limit {
        match limit.range {
            Range::Cone(angle) => lines.push(("cone", Some(number(angle)))),
            Range::Spherical { pitch, yaw } => {
                lines.extend([("pitch", Some(number(pitch))), ("yaw", Some(number(yaw)))])
            }
        }
        lines.push((
            "rotation",
            (limit.rotation != DQuat::IDENTITY).then(|| list(limit.rotation.to_array().map(number))),
        ));
    }
    table(lines)
}

/// To a billionth of a degree, which hides the round-off of the conversion.
fn degrees(radians: f64) -> Node {
    text(&format!("{} deg", (radians.to_degrees() * 1e9).round() / 1e9))
}

fn blend(blend: &Blend, model: &Model) -> Option<Node> {
    let keys = |keys: &[[f64; 2]]| match keys {
        [[_, only]] => Some(number(*only)),
        _ => unless_empty(keys.iter().map(|key| list(key.map(number)))),
    };
    let own = |clip: usize| blend.by_clip.iter().find(|own| own.0 == clip).map_or(&blend.keys, |own| &own.1);
    let by_clip = model.clips().iter().enumerate().map(|(index, clip)| (clip.label.as_str(), keys(own(index))));
    if blend.by_clip.is_empty() { keys(&blend.keys) } else { Some(table(by_clip)) }
}

fn collider_table(collider: &Collider, model: &Model) -> Node {
    let bone = |bone: usize| text(&model.nodes()[bone].label);
    let round = |radius, inside: bool| {
        vec![("radius", Some(number(radius))), ("inside", inside.then(|| node(Value::Bool(true))))]
    };
    let (shape, own) = match collider.form {
        Form::Sphere { radius, inside } => ("sphere", round(radius, inside)),
        Form::Capsule { radius, inside, to, to_offset } => (
            "capsule",
            [vec![("to", to.map(bone)), ("to_offset", Some(vector(to_offset)))], round(radius, inside)].concat(),
        ),
        Form::Plane { normal } => ("plane", vec![("normal", Some(vector(normal)))]),
    };
    let common = [
        ("name", Some(text(&collider.name))),
        ("shape", Some(text(shape))),
        ("bone", collider.bone.map(bone)),
        ("offset", Some(vector(collider.offset))),
    ];
    table(common.into_iter().chain(own))
}
