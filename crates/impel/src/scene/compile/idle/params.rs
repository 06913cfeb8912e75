//! Keys that are worked out once, from a param that goes on to change.

use impel_formula::Node;

use crate::model::Input;
use crate::scene::compile::Context;
use crate::scene::compile::access::Access;
use crate::scene::compile::field::Field;
use crate::scene::compile::formula_builder::FormulaBuilder;

/// These are not live, but follow the params during a run.
const FOLLOWERS: [&str; 6] = ["gravity", "restitution", "friction", "G", "stiffness", "damping"];
/// These say only how a body starts, as vars do. It may well start where a param that drives it does.
const STARTS: [&str; 4] = ["position", "velocity", "angle", "spin"];

impl FormulaBuilder<'_> {
    /// Notes it if a key's value reads a param that changes with time, and will not follow it.
    pub fn note_keyed_params(&self, field: Field, nodes: &[Node]) {
        let keyed = &self.cx.model.keyed_slots;
        // Helpers are judged where they are used, and a template is worked out anew at each birth.
        if keyed.is_empty() || field.live || self.still.has(Access::TIME) || FOLLOWERS.contains(&field.name) {
            return;
        }
        for input in self.graph.inputs(nodes) {
            if let Input::Param(slot) = input
                && keyed.contains(&slot)
            {
                self.cx.baked.keyed.borrow_mut().push((field.span().clone(), field.name.to_owned(), slot));
            }
        }
    }
}

pub fn warn(cx: Context) {
    let mut owners = vec![0; cx.params.len()];
    cx.model.params.iter().enumerate().for_each(|(place, param)| owners[param.slots.clone()].fill(place));
    for (span, key, slot) in cx.baked.keyed.borrow().iter() {
        let param = &cx.model.params[owners[*slot as usize]];
        if param.is_start_only || !(STARTS.contains(&key.as_str()) || cx.model.var(key).is_some()) {
            let name = &param.name;
            cx.report.warn(
                span,
                format!(
                    "`{key}` is worked out once, at the start, so it does not follow the `keys` that change `{name}`"
                ),
            );
        }
    }
}
