//! What the names in a scene's formulas mean.

use std::collections::BTreeMap;

use impel_formula::{Argument, Lookup, Name, Node, Parameter, Refusal, Scope, Value};

use super::access::Access;
use super::set::settable;
use super::{Context, Graph, joints, rotation};
use crate::model::{Input, Members, Selection, Target, Thing, shown};
use crate::scene::report::unknown;
use crate::state::Column;

/// A body's values that need no `self.`.
pub const BARE: [&str; 11] = ["x", "y", "z", "vx", "vy", "vz", "pos", "vel", "m", "i", "n"];
/// Its other values.
pub const DOTTED: [&str; 5] = ["radius", "speed", "angle", "spin", "acc"];

/// Whose values a name reads.
#[derive(Clone, Copy)]
enum Owner {
    Own,
    Other,
    Named { group: u32, index: u32 },
}

/// The names that one table's formulas can use.
pub struct Vocabulary<'a> {
    pub cx: Context<'a>,
    /// Of the key that is being read, whose name comes next.
    pub access: Access,
    pub key: String,
    /// The bodies that the table's formulas are worked out for.
    pub subjects: Selection,
    /// The body that bare names mean, in a plot of a scene that has only one.
    pub only_body: Option<Members>,
    /// Each `let` helper's place, and its value once it has one.
    pub helpers: BTreeMap<&'a str, (usize, Option<Value>)>,
    /// The helpers or params that were asked for before they had a value.
    pub wanted: Vec<usize>,
    pub draws: u32,
}

impl Vocabulary<'_> {
    /// The value, if the key may read all that it reads.
    fn allowed(&self, graph: &Graph, word: &str, value: Value) -> Lookup {
        let mut needs = graph.inputs(value.nodes()).into_iter().map(Access::to_read);
        let Some(lacking) = needs.find(|&need| !self.access.has(need)) else { return Ok(value) };
        let (why, help) = lacking.excuse(&self.key, self.access);
        Err(Refusal::because(format!("`{word}` cannot be used here: {why}"), help))
    }

    fn bare(&mut self, graph: &mut Graph, name: &str) -> Lookup {
        if let Some(&(place, value)) = self.helpers.get(name) {
            self.wanted.extend(value.is_none().then_some(place));
            return value.ok_or(Refusal::Reported);
        }
        if let Some(place) = self.cx.model.param_index(name) {
            let slots = self.cx.model.params[place].slots.clone();
            self.wanted.extend((slots.is_empty() && self.helpers.is_empty()).then_some(place));
            let inputs: Vec<Input> = slots.map(|slot| Input::Param(slot as u32)).collect();
            return if inputs.is_empty() { Err(Refusal::Reported) } else { Ok(read(graph, &inputs)) };
        }
        match name {
            "t" => Ok(read(graph, &[Input::Time])),
            "r" => Ok(read(graph, &[Input::Distance])),
            "mouse" => Ok(read(graph, &[0, 1, 2].map(Input::Mouse)[..self.dimensions()])),
            "mouse_down" => Ok(Value::Condition(graph.input(Input::MouseDown))),
            _ if !BARE.contains(&name) => Err(Refusal::Unknown),
            _ => match self.only_body {
                Some(Members { group, index: Some(index) }) => self.of_body(graph, Owner::Named { group, index }, name),
                _ => self.of_body(graph, Owner::Own, name),
            },
        }
    }

    fn of_body(&self, graph: &mut Graph, owner: Owner, member: &str) -> Lookup {
        let axes = self.dimensions();
        let mut columns = |columns: &[Column]| {
            let input = |&column: &Column| match owner {
                Owner::Own => Input::Own(column),
                Owner::Other => Input::Other(column),
                Owner::Named { group, index } => Input::Named { group, index, column },
            };
            read(graph, &columns.iter().map(input).collect::<Vec<_>>())
        };
        Ok(match (member, owner) {
            ("z" | "vz", _) if axes == 2 => Value::Scalar(graph.constant(0.0)),
            ("speed", _) => {
                let velocity = columns(&Column::VELOCITY[..axes]);
                Value::Scalar(graph.length(velocity.nodes()))
            }
            ("angle", _) if axes == 3 => {
                let [x, y, z, w] = Column::ORIENTATION.map(|column| columns(&[column]).nodes()[0]);
                rotation::vector(graph, [x, y, z, w])
            }
            ("acc", _) => columns(&Column::ACCELERATION[..axes]),
            ("i", _) => columns(&[Column::INDEX]),
            ("n", Owner::Own) => read(graph, &[Input::GroupSize]),
            ("n", Owner::Named { group, .. }) => read(graph, &[Input::SizeOf(group)]),
            ("n", Owner::Other) => return Err(Refusal::because("`other` has no `n`", "name its group, as in `ion.n`")),
            _ => match settable(member, axes) {
                Some((own, _)) => columns(own),
                None => columns(&[self.var(member, owner)?]),
            },
        })
    }

    fn var(&self, name: &str, owner: Owner) -> Result<Column, Refusal> {
        let column = self.cx.model.var(name).ok_or(Refusal::Unknown)?;
        let lacking = match owner {
            Owner::Named { group, .. } => {
                self.cx.lacking(column, &Selection::Listed(vec![Members { group, index: None }]))
            }
            Owner::Own | Owner::Other => self.cx.lacking(column, &self.subjects),
        };
        let Some(group) = lacking else { return Ok(column) };
        let help = format!("give it `vars = {{ {name} = 0 }}`, or say with `on` which bodies are meant");
        Err(Refusal::because(format!("`{group}` has no var `{name}`"), help))
    }

    /// An index in square brackets.
    fn index(&self, graph: &Graph, name: Name) -> Result<Option<u32>, Refusal> {
        let Some(node) = name.index else { return Ok(None) };
        let value = self.cx.peek(graph, node).ok_or_else(|| {
            Refusal::because(format!("an index of `{}` cannot vary here", name.text), "use numbers and params")
        })?;
        self.cx.bake(&graph.inputs(&[node]));
        let index = Some(value as u32).filter(|&index| f64::from(index) == value);
        index.map(Some).ok_or_else(|| {
            Refusal::because(
                format!("there is no `{}[{}]`", name.text, shown(value)),
                "an index is a whole number from 0",
            )
        })
    }

    pub fn members_named(&self, graph: &Graph, name: Name) -> Result<Members, Refusal> {
        let found = self.cx.model.find(name.text).ok_or(Refusal::Unknown)?;
        self.cx.member(found, self.index(graph, name)?).map_err(plain)
    }

    fn target(&self, graph: &Graph, name: Name) -> Result<Target, Refusal> {
        match self.cx.model.names.things.get(name.text) {
            Some(&Thing::Surface(surface)) if name.index.is_none() => Ok(Target::Surface(surface)),
            _ => self.members_named(graph, name).map(Target::Bodies).map_err(|refusal| match refusal {
                Refusal::Unknown => plain(unknown("body or surface", name.text, self.cx.target_names())),
                other => other,
            }),
        }
    }

    /// The links of a name: a `[[link]]`'s, or a rope's or cloth's rods.
    fn link_set(&self, name: &str) -> Option<u32> {
        self.cx.model.names.link_sets.get(name).copied()
    }

    /// What formulas may read of the links of a set.
    fn members_of_link(&self, set: u32) -> &'static [&'static str] {
        if self.cx.model.joint_set(set).is_some() { &joints::MEMBERS } else { &["tension"] }
    }

    fn of_link(&self, graph: &mut Graph, name: Name, set: u32, member: &str) -> Lookup {
        let (count, joints) = (self.cx.model.link_sets[set as usize].count, self.cx.model.joint_set(set));
        match (self.index(graph, name)?.or((count <= 1).then_some(0)), joints) {
            (Some(index), Some(joints)) if index < count => joints::read(self.cx, graph, joints, index, member),
            (Some(index), None) if index < count || !self.cx.report.is_clean() => {
                Ok(read(graph, &[Input::Tension([set, index])]))
            }
            _ => Err(Refusal::because(
                format!("`{}` has {count} {}", name.text, if joints.is_some() { "joints" } else { "links" }),
                format!("say which, counting from 0, as in `{}[0].{member}`", name.text),
            )),
        }
    }

    fn height(&self, graph: &mut Graph, name: Name, at: &[Node]) -> Lookup {
        let surfaces = &self.cx.model.surfaces;
        match surfaces.iter().find(|surface| surface.name == name.text).map(|surface| &surface.height) {
            Some(Some(height)) => Ok(Value::Scalar(graph.call(height, at))),
            Some(_) if !self.cx.report.is_clean() => Err(Refusal::Reported),
            Some(_) => Err(plain(format!("`{}` is not a terrain", name.text))),
            None => Err(plain(unknown("terrain", name.text, surfaces.iter().map(|surface| surface.name.as_str())))),
        }
    }
}

impl Scope<Input> for Vocabulary<'_> {
    fn value(&mut self, graph: &mut Graph, name: &str) -> Lookup {
        let value = self.bare(graph, name)?;
        self.allowed(graph, name, value)
    }

    fn names(&self) -> Vec<String> {
        if self.cx.report.is_full() {
            return Vec::new();
        }
        let model = self.cx.model;
        let own = if self.access.has(Access::INDEX) { &BARE[..] } else { &[] };
        let params = self.helpers.keys().copied().chain(model.params.iter().map(|param| param.name.as_str()));
        let things = model.body_names().chain(model.link_sets.iter().map(|set| set.name.as_str()));
        let pair = if self.access.has(Access::PAIR) { &["r", "other"][..] } else { &[] };
        let built_in = own.iter().chain(pair).chain(&["t", "self", "mouse", "mouse_down"]).copied();
        params.chain(built_in).chain(things).map(str::to_owned).collect()
    }

    fn member(&mut self, graph: &mut Graph, owner: Name, member: &str) -> Lookup {
        let link_set = self.link_set(owner.text).filter(|&set| self.members_of_link(set).contains(&member));
        let value = match (owner.text, link_set) {
            (name, _) if self.helpers.contains_key(name) => return Err(Refusal::Unknown),
            ("self", _) if owner.index.is_none() => self.of_body(graph, Owner::Own, member),
            ("other", _) if owner.index.is_none() => self.of_body(graph, Owner::Other, member),
            (_, Some(set)) => self.of_link(graph, owner, set, member),
            _ => {
                let members = self.members_named(graph, owner)?;
                let (group, index) =
                    if member == "n" { (members.group, 0) } else { self.cx.model.one(members).map_err(plain)? };
                self.of_body(graph, Owner::Named { group, index }, member)
            }
        }?;
        self.allowed(graph, &format!("{}.{member}", owner.text), value)
    }

    fn members(&self, owner: &str) -> Vec<String> {
        let is_body = matches!(owner, "self" | "other") || self.cx.model.find(owner).is_some();
        let own = BARE.into_iter().chain(DOTTED).chain(self.cx.model.var_names()).filter(|_| is_body);
        let all = own.chain(self.link_set(owner).into_iter().flat_map(|set| self.members_of_link(set)).copied());
        all.filter(|_| !self.helpers.contains_key(owner)).map(str::to_owned).collect()
    }

    fn draw(&mut self, graph: &mut Graph) -> Result<Node, Refusal> {
        if !self.access.has(Access::DRAWS) {
            let (why, help) = Access::DRAWS.excuse(&self.key, self.access);
            return Err(Refusal::because(why, help));
        }
        self.draws += 1;
        Ok(graph.input(Input::Draw(self.draws - 1)))
    }

    fn parameters(&self, function: &str, given: usize) -> Option<&'static [Parameter]> {
        use Parameter::{Name, Scalar};
        match function {
            "touching" => Some(&[Name]),
            "contact_force" => Some(&[Name, Name]),
            "height" if given == 2 && self.dimensions() == 2 => Some(&[Name, Scalar]),
            "height" => Some(&[Name, Scalar, Scalar]),
            _ => None,
        }
    }

    fn functions(&self) -> Vec<String> {
        ["touching", "contact_force", "height"].map(str::to_owned).into()
    }

    fn call(&mut self, graph: &mut Graph, function: &str, arguments: &[Argument]) -> Lookup {
        use Argument::{Name, Scalar};
        let value = match *arguments {
            [Name(name)] => Value::Condition(graph.input(Input::Touching(self.target(graph, name)?))),
            [Name(body), Name(other)] => {
                let (Target::Bodies(on), from) = (self.target(graph, body)?, self.target(graph, other)?) else {
                    return Err(plain(format!("`{}` is a surface: name the body first", body.text)));
                };
                read(graph, &[0, 1, 2].map(|axis| Input::ContactForce { on, from, axis })[..self.dimensions()])
            }
            [Name(name), Scalar(x)] => return self.height(graph, name, &[x]),
            [Name(name), Scalar(x), Scalar(z)] => return self.height(graph, name, &[x, z]),
            _ => return Err(Refusal::Unknown),
        };
        self.allowed(graph, function, value)
    }

    fn dimensions(&self) -> usize {
        self.cx.model.world.dimensions
    }
}

pub fn read(graph: &mut Graph, inputs: &[Input]) -> Value {
    Value::from_nodes(&inputs.iter().map(|&input| graph.input(input)).collect::<Vec<_>>())
}

fn plain(message: String) -> Refusal {
    Refusal::Because { message, help: None }
}
