//! One joint of a table, and the keys that all types share.

use glam::DVec3;
use impel_formula::{Node, Value};

use super::{Notes, frames, gear, keep, track};
use crate::drive::rates_in_time;
use crate::limits;
use crate::model::{Anchor, BodyId, Column, Form, Formula, Input, Joint, Mobility, Motor, Stream, shown};
use crate::scene::compile::Context;
use crate::scene::compile::access::Access;
use crate::scene::compile::field::Field;
use crate::scene::compile::formula_builder::{FormulaBuilder, padded};
use crate::state::State;

/// The joint of a table that has a given `i`. Every method that gives `None` has reported why, unless the key is absent.
pub struct Member<'a> {
    pub builder: FormulaBuilder<'a>,
    pub cx: Context<'a>,
    pub start: &'a State,
    pub table: Field<'a>,
    /// Its table's place among the joint sets.
    place: usize,
    index: u32,
}

/// What a joint's type makes of it.
pub struct Shaped {
    pub form: Form,
    /// As body indices.
    pub bodies: Vec<Option<usize>>,
    pub ends: [Anchor; 2],
    pub lever: f64,
}

pub struct Made {
    pub joint: Joint,
    pub ends: [Anchor; 2],
    pub breaks_at: f64,
}

impl<'a> Member<'a> {
    pub fn new(cx: Context<'a>, start: &'a State, table: Field<'a>, place: usize, index: u32) -> Self {
        let set = &cx.model.joint_sets[place];
        let mut builder =
            FormulaBuilder::new(cx, Stream::Link(set.link_set), Access::NAMED.and(Access::DRAWS), Access::WORLD);
        // As numbers, they can pick a member of a group within any formula.
        let mut helpers =
            vec![("i", builder.graph.constant(index.into())), ("n", builder.graph.constant(set.joints.len() as f64))];
        helpers.extend((table.word("type") == "track").then(|| ("u", builder.graph.input(Input::Along))));
        builder.scope.helpers.extend(helpers.into_iter().map(|(name, node)| (name, (0, Some(Value::Scalar(node))))));
        builder.define_helpers(table);
        Self { builder, cx, start, table, place, index }
    }

    pub fn fail<T>(&self, field: Field, why: impl AsRef<str>) -> Option<T> {
        let which = if self.table.has("count") { format!(" (where i = {})", self.index) } else { String::new() };
        self.cx.report.fail(field.span(), format!("{}{which}", why.as_ref()))
    }

    /// A key, or the table if that is absent.
    pub fn key_or_table(&self, name: &'a str) -> Field<'a> {
        if self.table.has(name) { self.table.key(name) } else { self.table }
    }

    fn read(&self, input: Input) -> f64 {
        match input {
            Input::Named { .. } | Input::SizeOf(_) => self.cx.model.read_start(input, self.start, 0),
            _ => self.cx.model.read_fixed(
                input,
                self.cx.params,
                Stream::Link(self.cx.model.joint_sets[self.place].link_set),
                self.index,
            ),
        }
    }

    /// Some nodes, with the start values of all but the inputs that `stay`.
    pub fn fixed(&mut self, nodes: &[Node], stay: impl Fn(Input) -> bool) -> Vec<Node> {
        let inputs: Vec<_> = self.builder.graph.inputs(nodes).into_iter().filter(|&input| !stay(input)).collect();
        self.cx.bake(&inputs);
        let values: Vec<_> = inputs.iter().map(|&input| self.read(input)).collect();
        self.builder.graph.substitute(nodes, |graph, input| {
            inputs.iter().position(|&known| known == input).map(|place| graph.constant(values[place]))
        })
    }

    pub fn evaluate(&mut self, field: Field, nodes: &[Node]) -> Option<Vec<f64>> {
        let nodes = self.fixed(nodes, |_| false);
        let mut values = vec![0.0; nodes.len()];
        match nodes.iter().map(|&node| self.builder.graph.as_constant(node)).collect() {
            Some(constants) => values = constants,
            None => self.builder.graph.compile(&nodes).eval(|_| f64::NAN, &mut values),
        }
        match values.iter().find_map(|&value| field.bounds.check(field.name, value).err()) {
            Some(why) => self.fail(field, why),
            None => Some(values),
        }
    }

    pub fn numbers(&mut self, key: &'a str, count: usize) -> Option<Vec<f64>> {
        let nodes = self.builder.components(self.table.key(key), count)?;
        self.evaluate(self.table.key(key), &nodes)
    }

    pub fn point(&mut self, key: &'a str) -> Option<DVec3> {
        self.numbers(key, self.cx.dimensions()).map(|values| padded(&values))
    }

    /// What `read` makes of a key, or `Some(None)` if it is absent.
    pub fn optional<T>(
        &mut self,
        key: &'a str,
        read: impl FnOnce(&mut Self, &'a str) -> Option<T>,
    ) -> Option<Option<T>> {
        if self.table.has(key) { read(self, key).map(Some) } else { Some(None) }
    }

    /// The limits of a coordinate, which starts at 0.
    pub fn limits(&self, key: &'a str, [low, high]: [f64; 2]) -> Option<[f64; 2]> {
        if low > 0.0 || high < 0.0 || low == high {
            let (low, high) = (shown(low), shown(high));
            let why = format!(
                "`{key}` must run from a low end to a high one with the start, which is 0, between them, but these are {low} and {high}"
            );
            return self.fail(self.table.key(key), why);
        }
        Some([low, high])
    }

    /// The items of `between`, if there are as many as it takes.
    pub fn between(&self, fewest: usize, usage: &str) -> Option<Vec<Field<'a>>> {
        let between = self.table.key("between");
        match between.items().collect::<Vec<_>>() {
            items if (fewest..=2).contains(&items.len()) => Some(items),
            _ if between.node.is_broken() => None,
            _ => self.cx.report.fail(between.span(), format!("`between` takes {usage}")),
        }
    }

    /// The indices of the first body, unless that is the world, and of the last.
    pub fn two_bodies(&mut self) -> Option<(Option<usize>, usize)> {
        let mut indices = Vec::new();
        for field in self.between(1, "two bodies, or one to join to the world, such as [\"arm\", \"wheel\"]")? {
            if field.node.text() == Some("world") && self.cx.model.find("world").is_none() {
                return self.fail(field, "to join a body to the world, name that body alone");
            }
            let reference = self.builder.reference(field)?;
            let members = match reference.index {
                Some(index) => {
                    self.evaluate(field, &[index]).map(|index| self.builder.indexed(reference.members, index[0]))?
                }
                None => Ok(reference.members),
            };
            match members
                .and_then(|members| self.cx.model.one(members))
                .and_then(|body| self.cx.start_row(self.start, body))
            {
                Ok(index) if indices.contains(&index) => return self.fail(field, "a body cannot be joined to itself"),
                Ok(index) => indices.push(index),
                Err(why) => return self.fail(field, why),
            }
        }
        Some((indices.first().copied().filter(|_| indices.len() == 2), *indices.last()?))
    }

    pub fn id(&self, body: Option<usize>) -> Option<BodyId> {
        body.map(|body| self.start.bodies.roster.ids[body])
    }

    pub fn name(&self, body: usize) -> String {
        self.cx.model.name_of(self.start, body)
    }

    pub fn is_free(&self, body: usize) -> bool {
        self.start.bodies.roster.mobility[body] == Mobility::Free
    }

    /// Whether a body has a moment of inertia, and is free to use it.
    pub fn turns(&self, body: usize) -> bool {
        self.is_free(body) && self.start.bodies.moments(self.cx.dimensions(), body) != DVec3::ZERO
    }

    /// The length that the errors of a joint on some bodies are measured against: the smallest one's size, or else their spread.
    pub fn lever(&self, bodies: impl Iterator<Item = usize> + Clone, arm: f64) -> f64 {
        let all = &self.start.bodies;
        let sizes = bodies.clone().filter(|&body| self.is_free(body)).map(|body| all.shape(body).bounding_radius());
        let size = sizes.filter(|&size| size > 0.0).reduce(f64::min).unwrap_or(0.0).max(arm);
        let spread = bodies.map(|body| all.vector(Column::POSITION, body).length()).fold(0.0, f64::max);
        [size, spread].into_iter().find(|length| length.is_normal()).unwrap_or(1.0)
    }

    /// A column of its own on a body, which starts with a value.
    pub fn note(&self, notes: &mut Notes, body: usize, value: f64) -> Option<Column> {
        let id = self.start.bodies.roster.ids[body];
        let used = notes.used.entry(id).or_default();
        if *used >= 2 * limits::JOINTS_ON_A_BODY {
            let why = format!(
                "`{}` is the last body of more than {} joints: name it first",
                self.name(body),
                limits::JOINTS_ON_A_BODY
            );
            return self.fail(self.table.key("between"), why);
        }
        let column = Column((notes.first + *used) as u16);
        *used += 1;
        notes.values.push((column, id, value));
        Some(column)
    }

    pub fn make(&mut self, notes: &mut Notes) -> Option<Made> {
        let shaped = match self.table.word("type") {
            "hinge" | "slider" | "weld" | "socket" => frames::shape(self, notes),
            "gear" => gear::shape(self),
            "track" => track::shape(self, notes),
            "formula" => keep::shape(self),
            _ => None,
        };
        let limits = self
            .optional("limits", |own, key| own.numbers(key, 2).and_then(|ends| own.limits(key, [ends[0], ends[1]])));
        let breaks_at = self.optional("breaks_at", |own, key| own.numbers(key, 1));
        let [friction, stiffness, damping] = ["friction", "stiffness", "damping"].map(|key| {
            self.optional(key, |own, key| {
                let node = own.builder.scalar(own.table.key(key))?;
                Some(own.fixed(&[node], |input| matches!(input, Input::Param(_)))[0])
            })
        });
        let (Shaped { form, bodies, ends, lever }, friction, spring) = (shaped?, friction?, [stiffness?, damping?]);
        self.check_bodies(&bodies)?;
        let graph = &mut self.builder.graph;
        let spring = (spring != [None; 2]).then(|| spring.map(|node| node.unwrap_or(graph.constant(0.0))));
        let joint = Joint {
            form,
            friction: friction.map(|node| graph.compile(&[node])),
            spring: spring.map(|nodes| graph.compile(&nodes)),
            names: [0, 1].map(|end| bodies[end].map(|body| self.start.bodies.member(body))),
            bodies: bodies.iter().map(|&body| self.id(body)).collect(),
            lever,
            collides: self.table.node.flag("collide") || !self.table.has("collide"),
            account: self.place,
            limits: limits?,
            motor: None,
        };
        keep::check_start(self, &joint)?;
        Some(Made { joint, ends, breaks_at: breaks_at?.map_or(f64::INFINITY, |value| value[0]) })
    }

    /// A joint must be able to move something, and its bodies must stay themselves.
    fn check_bodies(&self, bodies: &[Option<usize>]) -> Option<()> {
        let field = self.key_or_table(if self.table.has("keep") { "keep" } else { "between" });
        if let Err(why) = self.cx.check_unmerging(self.start, bodies.iter().flatten().copied(), "a joint") {
            return self.fail(field, why);
        }
        if !bodies.iter().flatten().any(|&body| self.is_free(body)) && !self.table.has("count") {
            self.cx.report.warn(field.span(), "this joint has no effect, since all its bodies are `fixed` or driven");
        }
        Some(())
    }

    /// A live key's value, and so many of its derivatives with respect to time.
    fn with_rates(&mut self, field: Field, orders: usize) -> Option<Formula> {
        let node = self.builder.scalar(field)?;
        let mut outputs = self.fixed(&[node], |input| !matches!(input, Input::Draw(_)));
        for order in 0..orders {
            outputs.extend(rates_in_time(self.cx.model, &mut self.builder.graph, &[outputs[order]], true));
        }
        Some(self.builder.graph.compile(&outputs))
    }

    pub fn motor(&mut self) -> Option<Motor> {
        self.cx.model.joint_sets[self.place].joints[self.index as usize].as_ref()?;
        let motor = self.table.key("motor");
        let (speed, most) = (self.with_rates(motor.key("speed"), 2), self.with_rates(motor.key("max"), 1));
        (most.is_some() || !motor.has("max")).then_some(Motor { speed: speed?, most })
    }
}
