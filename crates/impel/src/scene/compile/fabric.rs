//! `[[rope]]` and `[[cloth]]`: particles, the rods between them, and their pins.

use std::sync::Arc;

use glam::DVec3;

use super::access::Access;
use super::field::Field;
use super::staging::{Draft, Item};
use super::workshop::{Workshop, padded};
use super::{Compiler, bodies, sag};
use crate::contact::{self, Placed};
use crate::limits;
use crate::model::{
    Anchor, Bounds, Cloth, Formula, Input, Link, LinkKind, Members, Output, Rider, Rope, Stream, shown,
};
use crate::scene::tree::Value;
use crate::state::{BodyId, Column, Mobility};

/// Lengths that differ by less than this share are the same.
const SAME_LENGTH: f64 = 1e-9;

/// The group and index of a body.
type Body = (u32, u32);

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
    ends: [Option<Body>; 2],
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

    /// Adds the rods and the pins, once every body is in its place.
    pub fn weave(&mut self, fabrics: &[Fabric], is_staged: bool) {
        for fabric in fabrics.iter().filter(|_| is_staged) {
            let row = |body: Option<Body>| {
                self.report.placed(fabric.table.span(), self.context().start_row(&self.start, body?))
            };
            let [from, to, carrier] = [fabric.ends[0], fabric.ends[1], fabric.pins.carrier].map(row);
            let rows = self.start.bodies.roster.ranges[fabric.group as usize].clone();
            let Fabric { group, link_set, stiffness: [bend, shear], rods: [across, down], .. } = *fabric;
            if let Some([columns, count]) = fabric.grid {
                let (first, at) = (rows.start, |row: usize, column: usize| row * columns + column);
                let along =
                    (0..count).flat_map(|row| (1..columns).map(move |column| [at(row, column - 1), at(row, column)]));
                self.add_rods(link_set, along.map(|pair| pair.map(|k| first + k)), across.length());
                let downward =
                    (0..columns).flat_map(|column| (1..count).map(move |row| [at(row - 1, column), at(row, column)]));
                self.add_rods(link_set, downward.map(|pair| pair.map(|k| first + k)), down.length());
                let ids = rows.start as u32..rows.end as u32;
                self.model.cloths.push(Cloth { group, link_set, ids, columns, rows: count, across, down, shear, bend });
            } else {
                let nodes: Vec<usize> = from.into_iter().chain(rows.clone()).chain(to).collect();
                self.add_rods(link_set, nodes.windows(2).map(|pair| [pair[0], pair[1]]), across.x);
                self.model.ropes.push(Rope {
                    group,
                    link_set,
                    nodes: nodes.into_iter().map(id).collect(),
                    spacing: across.x,
                    bend,
                });
            }
            self.pin(fabric, carrier);
            for body in [from, to, carrier].into_iter().flatten() {
                let placed = |row| Placed::of(self.model.world.dimensions, &self.start.bodies, row);
                let inside =
                    |&row: &usize| contact::apart(self.model.world.dimensions, &placed(row), &placed(body)).gap < 0.0;
                let pairs: Vec<_> =
                    rows.clone().filter(inside).map(|row| [id(row.min(body)), id(row.max(body))]).collect();
                self.model.exempt.extend(pairs);
            }
        }
        self.model.exempt.sort();
        self.model.exempt.dedup();
    }

    fn add_rods(&mut self, set: u32, pairs: impl Iterator<Item = [usize; 2]>, length: f64) {
        pairs.for_each(|rows| {
            self.add_link(set, LinkKind::Rod, rows.map(|row| Anchor { body: Some(id(row)), at: DVec3::ZERO }), length)
        });
    }

    fn add_link(&mut self, set: u32, kind: LinkKind, ends: [Anchor; 2], length: f64) {
        let links = Arc::make_mut(&mut self.start.links);
        let index = links.last().filter(|last| last.set == set).map_or(0, |last| last.index + 1);
        links.push(Link { kind, ends, length, breaks_at: f64::INFINITY, set, index });
    }

    fn pin(&mut self, fabric: &Fabric, carrier: Option<usize>) {
        let listed = fabric
            .pins
            .indices
            .iter()
            .flat_map(|&index| self.start.bodies.rows_of(Members { group: fabric.group, index: Some(index) }));
        let rows: Vec<usize> = listed
            .chain(fabric.pins.condition.iter().flat_map(|condition| self.rows_where(fabric.group, condition)))
            .collect();
        if rows.is_empty() && fabric.pins.condition.is_some() && fabric.table.key("pin").node.text().is_some() {
            self.report.warn(fabric.table.key("pin").span(), "this condition holds for no particle, so none is pinned");
        }
        for row in rows {
            let bodies = &self.start.bodies;
            let Some(carrier) = carrier.filter(|&carrier| bodies.roster.mobility[carrier] != Mobility::Fixed) else {
                self.hold(row, Mobility::Fixed);
                continue;
            };
            let offset = bodies.vector(Column::POSITION, row) - bodies.vector(Column::POSITION, carrier);
            let at = bodies.orientation(self.model.world.dimensions, carrier).inverse() * offset;
            if bodies.roster.mobility[carrier] == Mobility::Driven {
                self.hold(row, Mobility::Driven);
                self.model.riders.push(Rider { particle: id(row), carrier: id(carrier), at });
            } else {
                let ends = [Anchor { body: Some(id(row)), at: DVec3::ZERO }, Anchor { body: Some(id(carrier)), at }];
                self.add_link(fabric.link_set, LinkKind::Pin, ends, 0.0);
            }
        }
    }
}

/// At the start a body's id is its row.
fn id(row: usize) -> BodyId {
    BodyId(row as u32)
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
    carrier: Option<Body>,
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

    /// Puts the particles in their places.
    pub fn lay(&mut self, compiler: &mut Compiler) {
        let Compiler { model, start, report, .. } = &*compiler;
        let mut values = vec![0.0; self.layout.outputs()];
        let read = |input| match input {
            Input::Named { .. } | Input::SizeOf(_) => model.read_start(input, start, 0),
            _ => model.read_fixed(input, &start.params, Stream::Group(self.group), 0),
        };
        self.layout.eval(read, &mut values);
        let parts: Vec<DVec3> = values.chunks(model.world.dimensions).map(padded).collect();
        let points = match self.grid {
            _ if !values.iter().all(|value| value.is_finite()) => {
                report.fail(self.table.span(), "the place or size of this is not finite")
            }
            Some(grid) => self.lay_cloth(compiler, grid, &parts),
            None => self.lay_rope(compiler, &parts),
        };
        let rows = compiler.start.bodies.roster.ranges[self.group as usize].clone();
        let points = points.into_iter().flatten().skip(usize::from(self.ends[0].is_some()));
        rows.zip(points).for_each(|(row, point)| compiler.start.bodies.set_vector(Column::POSITION, row, point));
    }

    fn lay_cloth(&mut self, compiler: &Compiler, [columns, rows]: [usize; 2], parts: &[DVec3]) -> Option<Vec<DVec3>> {
        let &[corner, across, down] = parts else { return None };
        if across.normalize_or_zero().cross(down.normalize_or_zero()).length() < SAME_LENGTH {
            return compiler.report.fail(
                self.table.key("down").span(),
                "`across` and `down` must have some length, and different directions",
            );
        }
        let (wide, high) = ((columns - 1) as f64, (rows - 1) as f64);
        self.rods = [across / wide, down / high];
        Some(
            (0..columns * rows)
                .map(|k| corner + across * ((k % columns) as f64 / wide) + down * ((k / columns) as f64 / high))
                .collect(),
        )
    }

    fn lay_rope(&mut self, compiler: &Compiler, parts: &[DVec3]) -> Option<Vec<DVec3>> {
        let (mut from, mut to, links) = (parts[0], parts[1], compiler.model.link_sets[self.link_set as usize].count);
        let span = from.distance(to);
        let length = parts.get(2).map_or(span, |length| length.x);
        let fail = |key, why: String| compiler.report.fail(self.table.key(key).span(), why);
        self.rods[0].x = length / f64::from(links);
        if length <= 0.0 {
            return fail("to", "the rope's ends are at one place: move one, or give it a `length`".to_owned());
        } else if length > span * (1.0 + SAME_LENGTH) && links == 1 {
            return fail(
                "length",
                format!("one link cannot sag, and the ends are {} apart: give it more `links`", shown(span)),
            );
        } else if length > span * (1.0 + SAME_LENGTH) {
            return Some(sag::hang(from, to, length, links as usize, compiler.down()));
        } else if length < span * (1.0 - SAME_LENGTH) {
            match [(0, 0, from), (1, links, to)]
                .map(|(end, index, at)| self.ends[end].is_some() || self.pins_at(compiler, index, at))
            {
                [true, true] => {
                    return fail("length", format!("the rope is too short: its ends are held {} apart", shown(span)));
                }
                [_, false] => to = from.lerp(to, length / span),
                [false, true] => from = to.lerp(from, length / span),
            }
        }
        Some((0..links).map(|k| from + (to - from) * f64::from(k) / f64::from(links)).chain([to]).collect())
    }

    /// Whether a particle would be pinned if it started there.
    fn pins_at(&self, compiler: &Compiler, index: u32, at: DVec3) -> bool {
        let row = compiler.start.bodies.rows_of(Members { group: self.group, index: Some(index) }).start;
        let read = |input| match input {
            Input::Own(column) if Column::POSITION.contains(&column) => at[usize::from(column.0)],
            _ => compiler.model.read_start(input, &compiler.start, row),
        };
        self.pins.indices.contains(&index)
            || self.pins.condition.as_ref().is_some_and(|condition| condition.scalar(read) != 0.0)
    }
}

impl Compiler<'_> {
    /// The way that things sag: with gravity, or else down the picture.
    fn down(&self) -> DVec3 {
        let gravity = self.model.gravity.as_ref().map(|gravity| {
            self.context().bake(gravity.inputs());
            DVec3::from_array(
                gravity.vector(|input| self.model.read_fixed(input, &self.start.params, Stream::Other, 0)),
            )
        });
        gravity.and_then(DVec3::try_normalize).unwrap_or(if self.model.view.y_down { DVec3::Y } else { DVec3::NEG_Y })
    }
}
