//! Formulas that look at a scene from outside.

use impel_formula::Dimension;

use super::Context;
use super::access::Access;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use crate::model::{Formula, Members, Stream};
use crate::scene::tree::Node;

/// For formulas that are read off frames. In a scene of one body, bare names mean that body.
pub fn onlooker(cx: Context, still: Access) -> FormulaBuilder {
    let mut builder = FormulaBuilder::new(cx, Stream::Other, still, Access::FRAME);
    if let [group] = cx.model.groups.as_slice()
        && group.indices.len() == 1
        && !group.spawned
    {
        builder.scope.only_body = Some(Members { group: 0, index: Some(group.indices.start) });
    }
    builder
}

/// A formula for a plot or a measure.
pub fn probe(cx: Context, name: &str, node: &Node) -> Option<Formula> {
    onlooker(cx, Access::FRAME).formula(Field::loose(node, name))
}

/// A number from a command line, which may use the params.
pub fn setting(cx: Context, name: &str, node: &Node, unit: Option<Dimension>) -> Option<f64> {
    FormulaBuilder::plain(cx).number(Field::loose(node, name).measured_in(unit))
}
