//! The rods and pins of a rope or cloth.

use std::sync::Arc;

use glam::DVec3;
use impel_geometry as geometry;

use super::Fabric;
use crate::model::{Anchor, Cloth, Link, LinkKind, Members, Rider, Rope};
use crate::scene::compile::Compiler;
use crate::scene::compile::naming::Member;
use crate::state::{BodyId, Column, Mobility};

impl Compiler<'_> {
    /// Adds the rods and the pins, once every body is in its place.
    pub fn weave(&mut self, fabrics: &[Fabric], is_staged: bool) {
        for fabric in fabrics.iter().filter(|_| is_staged) {
            let row = |body: Option<Member>| {
                self.report.placed(fabric.table.span(), self.context().start_row(&self.start, body?))
            };
            let [from, to, carrier] = [fabric.ends[0], fabric.ends[1], fabric.pins.carrier].map(row);
            let rows = self.start.bodies.roster.ranges[fabric.group as usize].clone();
            let Fabric { group, link_set, stiffness: [bend, shear], rods: [across, down], .. } = *fabric;
            let kind = if fabric.table.word("made_of") == "strings" { LinkKind::String } else { LinkKind::Rod };
            if let Some([columns, count]) = fabric.grid {
                let (first, at) = (rows.start, |row: usize, column: usize| row * columns + column);
                let along =
                    (0..count).flat_map(|row| (1..columns).map(move |column| [at(row, column - 1), at(row, column)]));
                self.add_links((link_set, kind), along.map(|pair| pair.map(|k| first + k)), across.length());
                let downward =
                    (0..columns).flat_map(|column| (1..count).map(move |row| [at(row - 1, column), at(row, column)]));
                self.add_links((link_set, kind), downward.map(|pair| pair.map(|k| first + k)), down.length());
                let ids = rows.start as u32..rows.end as u32;
                self.model.cloths.push(Cloth { group, link_set, ids, columns, rows: count, across, down, shear, bend });
            } else {
                let nodes: Vec<usize> = from.into_iter().chain(rows.clone()).chain(to).collect();
                self.add_links((link_set, kind), nodes.windows(2).map(|pair| [pair[0], pair[1]]), across.x);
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
                let placed = |row| self.start.bodies.placed(self.model.world.dimensions, row);
                let inside =
                    |&row: &usize| geometry::apart(self.model.world.dimensions, &placed(row), &placed(body)).gap < 0.0;
                let pairs: Vec<_> =
                    rows.clone().filter(inside).map(|row| [id(row.min(body)), id(row.max(body))]).collect();
                self.model.exempt.extend(pairs);
            }
        }
        self.model.exempt.sort();
        self.model.exempt.dedup();
    }

    fn add_links(&mut self, (set, kind): (u32, LinkKind), pairs: impl Iterator<Item = [usize; 2]>, length: f64) {
        pairs.for_each(|rows| {
            self.add_link(set, kind, rows.map(|row| Anchor { body: Some(id(row)), at: DVec3::ZERO }), length)
        });
    }

    fn add_link(&mut self, set: u32, kind: LinkKind, ends: [Anchor; 2], length: f64) {
        let links = Arc::make_mut(&mut self.start.links);
        let index = links.last().filter(|last| last.set == set).map_or(0, |last| last.index + 1);
        links.push(Link::plain(kind, ends, length, [set, index]));
    }

    fn pin(&mut self, fabric: &Fabric, carrier: Option<usize>) {
        let listed = fabric
            .pins
            .indices
            .iter()
            .flat_map(|&index| self.start.bodies.indices_of(Members { group: fabric.group, index: Some(index) }));
        let rows: Vec<usize> = listed
            .chain(fabric.pins.condition.iter().flat_map(|condition| self.bodies_where(fabric.group, condition)))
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
