//! `[[rope]]` and `[[cloth]]`: particles, the rods between them, and their pins.

mod lay;
mod sag;
mod weave;

use glam::DVec3;

use super::access::Access;
use super::field::Field;
use super::naming::Member;
use super::staging::{Draft, Item};
use super::workshop::Workshop;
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
            let mut workshop = self.group_workshop(group);
            fabrics.push(Fabric::read(&mut workshop, table, [group, link_set], &mut draft));
            particles(&mut workshop, table, &mut draft);
            draft.graph = workshop.graph;
            self.model.link_sets[link_set as usize].color = draft.group.color.clone();
            self.adopt(group as usize, &mut draft);
            drafts.push(draft);
        }
        fabrics
    }
}

fn particles(workshop: &mut Workshop, table: Field, draft: &mut Draft) {
    let count = workshop.graph.constant(draft.group.indices.len().max(1) as f64);
    let share = workshop.scalar(table.key("mass")).map(|mass| vec![workshop.graph.div(mass, count)]);
    draft.put(&[Column::MASS], share, table.key("mass"));
    draft.read(workshop, Column::RADIUS, table.key("radius"));
    draft.read(workshop, Column::FRICTION, table.key("friction"));
    draft.put(&[Column::RESTITUTION], Some(vec![workshop.graph.constant(0.0)]), table);
    bodies::looks(workshop, table, draft);
}

/// Which particles are held, and by what.
struct Pins {
    indices: Vec<u32>,
    condition: Option<Formula>,
    carrier: Option<Member>,
}

impl Pins {
    fn read(workshop: &mut Workshop, table: Field, group: u32) -> Self {
        let (pin, cx) = (table.key("pin"), workshop.cx);
        let index = |field: Field| {
            let index = workshop.number(field)?;
            cx.report.placed(field.span(), workshop.indexed(Members { group, index: None }, index))?.index
        };
        let mut indices: Vec<u32> = pin.items().filter_map(index).collect();
        indices.sort_unstable();
        indices.dedup();
        let condition = if matches!(pin.node.value, Value::List(_)) { None } else { workshop.condition_formula(pin) };
        condition.iter().for_each(|condition| cx.bake(condition.inputs()));
        let carrier = workshop.body(table.key("pin_to"));
        if carrier.is_some_and(|(owner, _)| owner == group) {
            cx.report.error(table.key("pin_to").span(), "the pins cannot ride on one of their own particles");
        }
        Self { indices, condition, carrier }
    }
}

impl<'a> Fabric<'a> {
    fn read(workshop: &mut Workshop, table: Field<'a>, [group, link_set]: [u32; 2], draft: &mut Draft) -> Self {
        let own = std::mem::replace(&mut workshop.still, Access::NAMED.and(Access::DRAWS));
        let grid = workshop.counts(table.key("grid"), 2, limits::BODIES, "bodies").map(|grid| [grid[0], grid[1]]);
        let (mut nodes, mut ends) = (Vec::new(), [None; 2]);
        for (end, key) in ends.iter_mut().zip(["from", "to"]) {
            let (place, body) = workshop.place(table.key(key)).unwrap_or_default();
            nodes.extend(place);
            *end = body;
        }
        nodes.extend(workshop.scalar(table.key("length")));
        nodes.extend(
            ["corner", "across", "down"].into_iter().filter_map(|key| workshop.vector(table.key(key))).flatten(),
        );
        let layout = workshop.graph.compile(&nodes);
        workshop.cx.bake(layout.inputs());
        nodes.push(workshop.graph.constant(0.0));
        for column in Column::POSITION {
            let output = Output { column, key: "position".to_owned(), bounds: Bounds::Any, listed: None };
            draft.items.push(Item { nodes: nodes.clone(), is_laid: true, output, span: table.span().clone() });
        }
        let stiffness = ["bend", "shear"].map(|key| workshop.number(table.key(key)).unwrap_or(0.0));
        workshop.still = own;
        let pins = Pins::read(workshop, table, group);
        Self { table, group, link_set, grid, layout, ends, pins, stiffness, rods: [DVec3::ZERO; 2] }
    }
}
