//! How much memory a scene will take, worked out before any of it is taken.
//!
//! The figures are bytes of address space at the peak of a run, measured on 100,000 closely packed bodies and rounded up.
//! `docs/limits.md` lists them.

use super::Compiler;
use super::field::Field;
use crate::collide;
use crate::limits;
use crate::model::{Collisions, Integrator};

/// For each body: its columns in the three states of a step, and a frame.
const BODY: usize = 280;
/// More for each body in the scene, for each of these.
const ADAPTIVE_STEPPER: usize = 500;
const COLUMN: usize = 16;
const DRAG: usize = 200;
const GRAVITATION: usize = 300;
const PAIR_FORCE: usize = 1200;
const CONTACTS: usize = 450;
/// More for each body of a table, for each of its rates and keys.
const RATE: usize = 160;
const KEY: usize = 100;
/// More for a ball, and for a box, that collides: in 2D and in 3D. An exact scene's contacts take twice as much.
const BALL: [usize; 2] = [1500, 5000];
const BOX: [usize; 2] = [5500, 12_000];
/// For each link. A pin is a rod along every axis, and the rods of a large scene's cloth are packed.
const SPRING: usize = 300;
const ROD: usize = 2200;
const PACKED_ROD: usize = 400;

impl Compiler<'_> {
    /// Refuses a scene that needs more memory than there is. Returns whether it fits.
    pub fn budget(&mut self, root: Field) -> bool {
        let (common, is_crowded) = (self.bytes_of_any_body(root), self.model.is_crowded());
        let mut needs = Vec::new();
        for (place, table) in root.groups().enumerate() {
            let bytes = common + self.more_bytes(table, self.model.groups[place].collisions, is_crowded);
            self.model.groups[place].bytes = bytes;
            needs.push((bytes.saturating_mul(self.model.groups[place].indices.len()), table));
        }
        let linking = ["link", "rope", "cloth", "joint"].into_iter().flat_map(|kind| root.key(kind).items());
        for (set, table) in self.model.link_sets.iter().zip(linking) {
            let bytes = match table.word("type") {
                "hinge" | "slider" | "weld" | "socket" | "gear" | "track" | "formula" => {
                    3 * ROD * (self.model.world.dimensions - 1)
                }
                "spring" => SPRING,
                "" if table.has("grid") && self.model.world.is_many(set.count as usize / 2) => PACKED_ROD,
                "" => ROD,
                _ => ROD * self.model.world.dimensions,
            };
            needs.push((bytes.saturating_mul(set.count as usize), table));
        }
        let total = needs.iter().fold(0, |total: usize, (bytes, _)| total.saturating_add(*bytes));
        let Some((_, largest)) = needs.into_iter().max_by_key(|&(bytes, _)| bytes) else { return true };
        let outcome = limits::check_memory(total).map_err(|why| format!("this scene {why}: make it smaller"));
        self.report.placed(size_key(largest).span(), outcome).is_some()
    }

    fn bytes_of_any_body(&self, root: Field) -> usize {
        let (world, forces) = (&self.model.world, || root.key("force").items());
        let of_type = |kind| forces().filter(move |force| force.word("type") == kind);
        // Those that name their bodies are taken to share them out.
        let overlapping = |tables: &mut dyn Iterator<Item = Field>| {
            let (named, general): (Vec<_>, Vec<_>) = tables.partition(|table| table.has("on"));
            general.len() + named.len().min(1)
        };
        let is_adaptive = match world.integrator {
            Integrator::Auto => world.step.is_none() && !self.model.is_crowded(),
            integrator => integrator == Integrator::Adaptive,
        };
        let conditions = overlapping(&mut forces().filter(|force| force.has("where")))
            + overlapping(&mut root.key("rule").items().filter(|rule| rule.has("when")));
        BODY + ADAPTIVE_STEPPER * usize::from(is_adaptive)
            + COLUMN * (self.model.names.vars.len() + conditions)
            + DRAG * overlapping(&mut of_type("drag"))
            + GRAVITATION * overlapping(&mut of_type("gravitation"))
            + PAIR_FORCE * overlapping(&mut of_type("pair"))
            + CONTACTS * usize::from(!self.model.surfaces.is_empty())
    }

    fn more_bytes(&self, table: Field, collisions: Collisions, is_crowded: bool) -> usize {
        let world = &self.model.world;
        let shape = match () {
            () if collisions == Collisions::None => 0,
            () if super::bodies::SHAPE_KEYS.into_iter().any(|key| table.has(key)) => BOX[world.dimensions - 2],
            () if table.gives("radius") => BALL[world.dimensions - 2],
            () => 0,
        };
        let exact = if is_crowded { 1 } else { 2 };
        exact * shape + RATE * table.key("rates").entries().count() + KEY * table.key("keys").items().len()
    }

    /// Refuses a start in which too many bodies lie inside one another.
    pub fn check_crowding(&self, root: Field) {
        let Some((row, problem)) = collide::overcrowding(&self.model, &self.start) else { return };
        let mut tables = root.groups();
        if let Some(table) = tables.nth(self.start.bodies.roster.group[row] as usize) {
            self.report
                .error(if table.gives("position") { table.key("position") } else { size_key(table) }.span(), problem);
        }
    }
}

/// The key that says how many things a table makes, or else the table.
fn size_key(table: Field) -> Field {
    ["count", "file", "links", "grid"].into_iter().find(|key| table.gives(key)).map_or(table, |key| table.key(key))
}
