//! The pairs that `ignores` lets pass through each other.

use super::Compiler;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use crate::model::{Members, Target};

impl Compiler<'_> {
    pub fn ignores(&mut self, root: Field) {
        let groups = root.groups();
        let groups = groups.zip((0..).map(|group| Target::Bodies(Members { group, index: None })));
        let tables = groups.chain(root.key("surface").items().zip((0..).map(Target::Surface)));
        let mut pairs = Vec::new();
        for (table, own) in tables.filter(|(table, _)| table.has("ignores")) {
            let mut builder = FormulaBuilder::plain(self.context());
            for name in table.key("ignores").one_or_more() {
                match (own, builder.target(name)) {
                    (Target::Surface(_), Some(Target::Surface(_))) => {
                        self.report.error(name.span(), "two surfaces never meet: name the bodies that pass this one");
                    }
                    (_, Some(other)) => pairs.extend([[own, other], [other, own]]),
                    (_, None) => {}
                }
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        self.model.ignored = pairs;
    }
}
