//! `[[rope]]` and `[[cloth]]`: particles, the rods between them, and their pins.

mod lay;
mod sag;
mod weave;

use glam::DVec3;

use super::access::Access;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use super::naming::Member;
use super::staging::{Draft, Item};
use super::{Compiler, bodies};
use crate::limits;
use crate::model::{Bounds, Formula, Members, Output};
use crate::scene::tree::Value;
use crate::state::Column;

/// A rope or a cloth.
pub struct Fabric<'a> {
    table: Field<'a>,
    group: u32,
    link_set: u32,
    /// A cloth's columns and rows.
    grid: Option<[usize; 2]>,
    /// A rope's `from`, `to` and any `length`, or a cloth's `corner`, `across` and `down`, one after the other.
    layout: Formula,
    /// The bodies that stand in for a rope's end particles.
    ends: [Option<Member>; 2],
    pins: Pins,
    /// In hertz: bend, then shear.
    stiffness: [f64; 2],
    /// Once it is laid: the vector of a rod along a row, and of one down a column. A rope's has only a length.
    rods: [DVec3; 2],
}

impl Compiler<'_> {
    pub fn fabrics<'f>(&mut self, root: Field<'f>, drafts: &mut Vec<Draft>) -> Vec<Fabric<'f>> {
        let tables = root.key("rope").items().chain(root.key("cloth").items());
        let mut fabrics = Vec::new();
        for (link_set, table) in (root.key("link").items().len() as u32..).zip(tables) {
            self.baked.start.set(true);
            let group = drafts.len() as u32;
            let mut draft = Draft::new(&self.model.groups[group as usize]);
            let mut builder = self.group_builder(group);
            fabrics.push(Fabric::read(&mut builder, table, [group, link_set], &mut draft));
            particles(&mut builder, table, &mut draft);
            draft.graph = builder.graph;
            self.model.link_sets[link_set as usize].color = draft.group.color.clone();
            self.adopt(group as usize, &mut draft);
            drafts.push(draft);
        }
        fabrics
    }
}

fn particles(builder: &mut FormulaBuilder, table: Field, draft: &mut Draft) {
    let count = builder.graph.constant(draft.group.indices.len().max(1) as f64);
    let share = builder.scalar(table.key("mass")).map(|mass| vec![builder.graph.div(mass, count)]);
    draft.put(&[Column::MASS], share, table.key("mass"));
    draft.read(builder, Column::RADIUS, table.key("radius"));
    draft.read(builder, Column::FRICTION, table.key("friction"));
    draft.put(&[Column::RESTITUTION], Some(vec![builder.graph.constant(0.0)]), table);
    bodies::looks(builder, table, draft);
}

/// Which particles are held, and by what.
struct Pins {
    indices: Vec<u32>,
    condition: Option<Formula>,
    carrier: Option<Member>,
}

impl Pins {
    fn read(builder: &mut FormulaBuilder, table: Field, group: u32) -> Self {
        let (pin, cx) = (table.key("pin"), builder.cx);
        let index = |field: Field| {
            let index = builder.number(field)?;
            cx.report.placed(field.span(), builder.indexed(Members { group, index: None }, index))?.index
        };
        let mut indices: Vec<u32> = pin.items().filter_map(index).collect();
        indices.sort_unstable();
        indices.dedup();
        let condition = if matches!(pin.node.value, Value::List(_)) { None } else { builder.condition_formula(pin) };
        condition.iter().for_each(|condition| cx.bake(condition.inputs()));
        let carrier = builder.body(table.key("pin_to"));
        if carrier.is_some_and(|(owner, _)| owner == group) {
            cx.report.error(table.key("pin_to").span(), "the pins cannot ride on one of their own particles");
        }
        Self { indices, condition, carrier }
    }
}

impl<'a> Fabric<'a> {
    fn read(builder: &mut FormulaBuilder, table: Field<'a>, [group, link_set]: [u32; 2], draft: &mut Draft) -> Self {
        let own = std::mem::replace(&mut builder.still, Access::NAMED.and(Access::DRAWS));
        let grid = builder.counts(table.key("grid"), 2, limits::BODIES, "bodies").map(|grid| [grid[0], grid[1]]);
        let (mut nodes, mut ends) = (Vec::new(), [None; 2]);
        for (end, key) in ends.iter_mut().zip(["from", "to"]) {
            let (place, body) = builder.place(table.key(key)).unwrap_or_default();
            nodes.extend(place);
            *end = body;
        }
        nodes.extend(builder.scalar(table.key("length")));
        nodes.extend(
            ["corner", "across", "down"].into_iter().filter_map(|key| builder.vector(table.key(key))).flatten(),
        );
        let layout = builder.graph.compile(&nodes);
        builder.cx.bake(layout.inputs());
        nodes.push(builder.graph.constant(0.0));
        for column in Column::POSITION {
            let output = Output { column, key: "position".to_owned(), bounds: Bounds::Any, listed: None };
            draft.items.push(Item { nodes: nodes.clone(), is_laid: true, output, span: table.span().clone() });
        }
        let stiffness = ["bend", "shear"].map(|key| builder.number(table.key(key)).unwrap_or(0.0));
        builder.still = own;
        let pins = Pins::read(builder, table, group);
        Self { table, group, link_set, grid, layout, ends, pins, stiffness, rods: [DVec3::ZERO; 2] }
    }
}
