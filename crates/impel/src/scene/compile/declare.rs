//! Gives every group, link and joint its name and size, so that any formula can then use any of them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use impel_formula::is_identifier;

use super::Compiler;
use super::field::Field;
use super::formula_builder::{FormulaBuilder, unusable};
use super::params::is_reserved;
use super::scope::{BARE, DOTTED};
use crate::limits;
use crate::model::{Collisions, Group, JointSet, LinkSet, Naming, Thing};
use crate::scene::files::{BodyFile, Files};
use crate::state::Column;

/// How many bodies and links the scene has so far.
#[derive(Default)]
struct Totals {
    bodies: usize,
    links: usize,
}

impl Compiler<'_> {
    /// Returns each `[[body]]`'s file.
    pub fn declare(&mut self, root: Field, files: &mut Files) -> Vec<Option<Arc<BodyFile>>> {
        let spawners = root.key("rule").items().chain(root.key("input").items());
        let spawned: BTreeSet<&str> = spawners.map(|table| table.word("spawn")).collect();
        let mut totals = Totals::default();
        let mut declare_body =
            |table: Field| self.declare_body(table, spawned.contains(table.word("name")), files, &mut totals);
        let listed: Vec<_> = root.key("body").items().map(&mut declare_body).collect();
        for table in root.key("link").items() {
            let count = FormulaBuilder::plain(self.context()).count(table.key("count"), limits::LINKS, "links");
            self.claim(table, Thing::LinkSet(self.model.link_sets.len() as u32));
            self.add_link_set(table, count.unwrap_or(1), "count", &mut totals);
        }
        for table in root.key("rope").items() {
            let mut builder = FormulaBuilder::plain(self.context());
            let links = builder.count(table.key("links"), limits::LINKS, "links");
            let [from, to] = ["from", "to"].map(|end| usize::from(builder.is_name(table.key(end))));
            self.add_group(table, links.map(|links| from..links + 1 - to), "links", &mut totals);
            self.add_link_set(table, links.unwrap_or(0), "links", &mut totals);
        }
        for table in root.key("cloth").items() {
            let grid = FormulaBuilder::plain(self.context()).counts(table.key("grid"), 2, limits::BODIES, "bodies");
            let sizes = grid.map(|grid| (grid[0].saturating_mul(grid[1]), grid[0] + grid[1]));
            self.add_group(table, sizes.map(|(particles, _)| 0..particles), "grid", &mut totals);
            let rods =
                sizes.filter(|sizes| sizes.0 <= limits::BODIES).map_or(0, |(particles, rim)| 2 * particles - rim);
            self.add_link_set(table, rods, "grid", &mut totals);
        }
        for table in root.key("joint").items() {
            let count = FormulaBuilder::plain(self.context()).count(table.key("count"), limits::JOINTS, "joints");
            let link_set = self.model.link_sets.len() as u32;
            self.claim(table, Thing::LinkSet(link_set));
            self.add_link_set(table, count.unwrap_or(1), "count", &mut totals);
            self.model.joint_sets.push(JointSet { link_set, joints: Vec::new() });
        }
        self.check_member_names(root);
        listed
    }

    fn declare_body(
        &mut self,
        table: Field,
        spawned: bool,
        files: &mut Files,
        totals: &mut Totals,
    ) -> Option<Arc<BodyFile>> {
        let vars: Vec<(&str, Column)> = table
            .key("vars")
            .entries()
            .filter_map(|(var, span)| {
                let column = self.report.placed(span, self.declare_var(var.name))?;
                Some((var.name, column))
            })
            .collect();
        let file = files.bodies(table.node, &vars, self.model.world.dimensions, self.report);
        let count = match (table.has("file"), table.has("count")) {
            (true, _) => file.as_ref().map(|file| file.count),
            (_, true) => FormulaBuilder::plain(self.context()).count(table.key("count"), limits::BODIES, "bodies"),
            _ => Some(1),
        };
        let place = self.model.groups.len() as u32;
        self.add_group(table, count.map(|count| 0..count), if table.has("file") { "file" } else { "count" }, totals);
        let group = &mut self.model.groups[place as usize];
        group.spawned |= spawned || count == Some(0);
        group.vars = vars.into_iter().map(|(_, column)| column).collect();
        if let Some(names) = file.as_ref().and_then(|file| file.names.clone()) {
            group.naming = Naming::Listed(names.clone());
            self.model.names.listed.push((place, names));
        } else if !table.has("file") && !table.has("count") {
            group.naming = Naming::Single;
        }
        file
    }

    fn declare_var(&mut self, name: &str) -> Result<Column, String> {
        let is_taken = BARE.contains(&name) || DOTTED.contains(&name) || ["mass", "tension"].contains(&name);
        if is_taken || !is_identifier(name) {
            return Err(unusable(name, "var"));
        }
        if self.model.var(name).is_none() && self.model.names.vars.len() < limits::VARS {
            self.model.names.vars.push(name.to_owned());
        }
        self.model.var(name).ok_or_else(|| format!("the scene is past the limit of {} different vars", limits::VARS))
    }

    /// A group whose size is unknown, through a mistake, is taken to have any member that a formula names.
    fn add_group(&mut self, table: Field, indices: Option<Range<usize>>, size_key: &str, totals: &mut Totals) {
        self.claim(table, Thing::Group(self.model.groups.len() as u32));
        let total = totals.bodies.saturating_add(indices.as_ref().map_or(0, Range::len));
        let indices = indices.filter(|_| self.is_within(table, size_key, total, limits::BODIES, "bodies"));
        totals.bodies += indices.as_ref().map_or(0, Range::len);
        self.model.groups.push(Group {
            name: table.word("name").to_owned(),
            naming: Naming::Indexed,
            spawned: indices.is_none(),
            indices: indices.map_or(0..0, |indices| indices.start as u32..indices.end.max(indices.start) as u32),
            collisions: match table.word("collisions") {
                "merge" => Collisions::Merge,
                "none" => Collisions::None,
                _ => Collisions::Bounce,
            },
            ..Group::default()
        });
    }

    fn add_link_set(&mut self, table: Field, count: usize, size_key: &str, totals: &mut Totals) {
        let fits = self.is_within(table, size_key, totals.links + count, limits::LINKS, "links");
        let count = if fits { count } else { 0 };
        totals.links += count;
        self.model.names.link_sets.insert(table.word("name").to_owned(), self.model.link_sets.len() as u32);
        self.model.link_sets.push(LinkSet {
            name: table.word("name").to_owned(),
            count: count as u32,
            ..LinkSet::default()
        });
    }

    /// Reports a total that a table has taken past its limit.
    fn is_within(&self, table: Field, size_key: &str, total: usize, limit: usize, things: &str) -> bool {
        if total > limit {
            let span = if table.has(size_key) { table.key(size_key).span() } else { table.span() };
            self.report.error(span, format!("this makes {total} {things}, which is past the limit of {limit}"));
        }
        total <= limit
    }

    /// Enters a table's name, which nothing else may have.
    pub fn claim(&mut self, table: Field, thing: Thing) {
        let field = table.key("name");
        let Some(name) = field.node.text() else { return };
        let is_vector = |param: usize| self.model.params[param].slots.len() > 1;
        let why = if name.trim().is_empty() || name.contains(['[', ']']) || name.contains(char::is_control) {
            "a name must have some letters, on one line, and no square brackets".to_owned()
        } else if matches!(thing, Thing::Group(_)) && is_reserved(name) {
            unusable(name, "body")
        } else if matches!(thing, Thing::Group(_)) && self.model.param_index(name).is_some_and(is_vector) {
            format!("`{name}` is a param too, so `{name}.x` could mean either: give one of them another name")
        } else if self.model.names.things.contains_key(name) {
            format!(
                "something else is named `{name}` already: give this another name, or use `count` for several alike"
            )
        } else {
            self.model.names.things.insert(name.to_owned(), thing);
            return;
        };
        self.report.error(field.span(), why);
    }

    /// A name from a file must not be that of anything else.
    fn check_member_names(&self, root: Field) {
        let names = &self.model.names;
        for (place, (group, members)) in names.listed.iter().enumerate() {
            let in_other_file =
                |name: &&str| names.listed[..place].iter().any(|(_, other)| other.index(name).is_some());
            let mut things = names.things.keys().map(String::as_str);
            let clash =
                things.find(|name| members.index(name).is_some()).or_else(|| members.iter().find(in_other_file));
            if let (Some(name), Some(table)) = (clash, root.key("body").items().nth(*group as usize)) {
                self.report.error(
                    table.key("file").span(),
                    format!("this file names a body `{name}`, and something else has that name"),
                );
            }
        }
    }
}
