//! `[[joint]]`.

mod frames;
mod gear;
mod keep;
mod member;
mod read;
mod track;

use std::collections::HashMap;
use std::sync::Arc;

use member::{Made, Member};
pub use read::{MEMBERS, read};

use super::Compiler;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use crate::ledger;
use crate::model::{BodyId, Column, Joint, Link, LinkKind};

/// The columns in which joints note what poses cannot tell. Those with different last bodies share them.
#[derive(Default)]
pub struct Notes {
    /// The first of them.
    first: usize,
    /// How many each body has in use.
    used: HashMap<BodyId, usize>,
    /// What they start with.
    values: Vec<(Column, BodyId, f64)>,
}

impl Compiler<'_> {
    /// Joints need the bodies' start values, so without staged bodies there are none.
    pub fn joints(&mut self, root: Field, is_staged: bool) {
        let tables: Vec<_> = root.key("joint").items().enumerate().collect();
        for &(place, table) in &tables {
            if ledger::ACCOUNTS.contains(&table.word("name")) {
                let message = format!(
                    "the energy ledger has its own entry for `{}`: give this joint another name",
                    table.word("name")
                );
                self.report.error(table.key("name").span(), message);
            }
            let set = self.model.joint_sets[place].link_set as usize;
            self.model.link_sets[set].color = FormulaBuilder::plain(self.context()).paint(table);
            self.model.joint_sets[place].joints = vec![None; self.model.link_sets[set].count as usize];
        }
        if tables.is_empty() || !is_staged {
            return;
        }
        self.baked.start.set(true);
        let (mut notes, mut links) = (Notes { first: self.start.bodies.columns.len(), ..Notes::default() }, Vec::new());
        // Gears and formulas may name the other joints.
        let is_late = |table: Field| matches!(table.word("type"), "gear" | "formula");
        for late in [false, true] {
            for &(place, table) in tables.iter().filter(|&&(_, table)| is_late(table) == late) {
                let made = self.each_member(place, table, |member| member.make(&mut notes));
                for (index, Made { joint, ends, breaks_at }) in (0..).zip(made) {
                    let set = &mut self.model.joint_sets[place];
                    set.joints[index as usize] = Some(Arc::new(joint));
                    links.push(Link { breaks_at, ..Link::plain(LinkKind::Joint, ends, 0.0, [set.link_set, index]) });
                }
            }
            self.take_notes(&mut notes);
        }
        // So may a motor, its own too.
        for &(place, table) in tables.iter().filter(|(_, table)| table.has("motor")) {
            let motors = self.each_member(place, table, Member::motor);
            for (joint, motor) in self.model.joint_sets[place].joints.iter_mut().flatten().zip(motors) {
                *joint = Arc::new(Joint { motor: Some(motor), ..Joint::clone(joint) });
            }
        }
        links.sort_by_key(|link| [link.set, link.index]);
        for link in &mut links {
            link.joint = self.model.joint_set(link.set).and_then(|set| set.joints[link.index as usize].clone());
        }
        Arc::make_mut(&mut self.start.links).append(&mut links);
    }

    /// What `make` gives for each of a table's joints, up to the first mistake.
    fn each_member<'a, T>(
        &'a self,
        place: usize,
        table: Field<'a>,
        mut make: impl FnMut(&mut Member<'a>) -> Option<T>,
    ) -> Vec<T> {
        let count = self.model.joint_sets[place].joints.len() as u32;
        (0..count).map_while(|index| make(&mut Member::new(self.context(), &self.start, table, place, index))).collect()
    }

    /// Gives the bodies the columns that have been asked for, as vars with no name.
    fn take_notes(&mut self, notes: &mut Notes) {
        let bodies = &mut self.start.bodies;
        for (column, body, value) in notes.values.drain(..) {
            while bodies.columns.len() <= usize::from(column.0) {
                bodies.columns.push(Arc::new(vec![0.0; bodies.len()]));
                self.model.names.vars.push(String::new());
            }
            bodies.index_of(body).into_iter().for_each(|index| bodies.set(column, index, value));
        }
    }
}
