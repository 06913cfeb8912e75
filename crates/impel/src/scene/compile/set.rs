//! The `set` of a rule or an input.

use impel_formula::Dimension as Unit;

use super::field::Field;
use super::formula_builder::FormulaBuilder;
use crate::model::{Assignment, Bounds, Selection};
use crate::scene::tree::Span;
use crate::state::Column;

/// The names of the values that can be set, vars aside.
const SETTABLE: [&str; 12] = ["x", "y", "z", "pos", "vx", "vy", "vz", "vel", "m", "radius", "angle", "spin"];

/// The columns behind one of those, and its kind of unit.
pub fn settable(name: &str, axes: usize) -> Option<(&'static [Column], Unit)> {
    let axis = |name: &str| ["x", "y", "z"][..axes].iter().position(|&axis| axis == name);
    Some(match name {
        "pos" => (&Column::POSITION[..axes], Unit::LENGTH),
        "vel" => (&Column::VELOCITY[..axes], Unit::SPEED),
        "m" => (&[Column::MASS], Unit::MASS),
        "radius" => (&[Column::RADIUS], Unit::LENGTH),
        "angle" if axes == 2 => (&[Column::ANGLE], Unit::ANGLE),
        "angle" => (&Column::ORIENTATION, Unit::ANGLE),
        "spin" => (&Column::SPIN[if axes == 2 { 2 } else { 0 }..], Unit::ANGULAR_SPEED),
        _ => match name.strip_prefix('v') {
            Some(rest) => (axis(rest).map(|k| &Column::VELOCITY[k..=k])?, Unit::SPEED),
            None => (axis(name).map(|k| &Column::POSITION[k..=k])?, Unit::LENGTH),
        },
    })
}

/// A table's `set`, which changes these bodies.
pub fn assignments(builder: &mut FormulaBuilder, table: Field, changed: &Selection) -> Vec<Assignment> {
    let mut set: Vec<Assignment> = Vec::new();
    for (field, key_span) in table.key("set").entries() {
        let Some(assignment) = assignment(builder, field, key_span, changed) else { continue };
        if set.iter().any(|earlier| earlier.columns.iter().any(|column| assignment.columns.contains(column))) {
            let message = format!("this sets `{}` twice, by itself and as part of a vector", field.name);
            builder.cx.report.error(key_span, message);
        }
        set.push(assignment);
    }
    set
}

fn assignment(builder: &mut FormulaBuilder, field: Field, key_span: &Span, changed: &Selection) -> Option<Assignment> {
    const LONG_NAMES: [(&str, &str); 3] = [("position", "pos"), ("velocity", "vel"), ("mass", "m")];
    let (cx, name) = (builder.cx, field.name);
    let (columns, field) = if let Some((columns, unit)) = settable(name, cx.dimensions()) {
        let bounds = if matches!(name, "m" | "radius") { Bounds::AtLeast(0.0) } else { Bounds::Any };
        (columns.to_vec(), Field { bounds, ..field.measured_in(Some(unit)) })
    } else if let Some(column) = cx.model.var(name) {
        if let Some(group) = cx.lacking(column, changed) {
            return cx.report.fail(
                key_span,
                format!("`{group}` has no var `{name}`: give it one, or say with `on` which bodies are meant"),
            );
        }
        (vec![column], field)
    } else if SETTABLE.contains(&name) {
        return cx.report.fail(key_span, format!("the scene has 2 dimensions, so there is no `{name}` to set"));
    } else if let Some((_, short)) = LONG_NAMES.iter().find(|(long, _)| *long == name) {
        return cx.report.fail(key_span, format!("`set` calls `{name}` by its name in formulas: write `{short}`"));
    } else {
        cx.report.unknown(key_span, "value", name, SETTABLE.into_iter().chain(cx.model.var_names()));
        return None;
    };
    let count = if columns == Column::ORIENTATION { 3 } else { columns.len() };
    builder.components(field, count).map(|nodes| Assignment { columns, value: builder.graph.compile(&nodes) })
}
