//! How a body resists turning: `inertia` and `upright`.

use impel_formula::{Node, is_identifier, nearest};

use super::shape::Form;
use crate::model::Input;
use crate::scene::compile::field::Field;
use crate::scene::compile::formula_builder::FormulaBuilder;
use crate::scene::compile::staging::Draft;
use crate::scene::tree::Value;
use crate::state::{Collider, Column};

/// I / (m r²) of each shape that `inertia` names.
const SHAPES: [(&str, f64); 4] = [("solid-sphere", 0.4), ("hollow-sphere", 2.0 / 3.0), ("disc", 0.5), ("hoop", 1.0)];
/// A flat plate's greatest moment is the sum of the others. To the digits that people type, it may be this much more.
const PLATE: f64 = 1.01;

pub fn is_upright(table: Field) -> bool {
    matches!(table.key("upright").node.value, Value::Bool(true))
}

/// A ball that is given three moments becomes a capsule of no length, since it matters how it is turned.
pub fn read(builder: &mut FormulaBuilder, table: Field, form: &mut Form, draft: &mut Draft) -> Option<()> {
    let (field, report, is_ball) = (table.key("inertia"), builder.cx.report, matches!(form, Form::Ball));
    if is_upright(table) {
        for key in ["inertia", "spin"].into_iter().filter(|key| table.has(key)) {
            report.error(table.key(key).span(), format!("an `upright` body never turns, so it takes no `{key}`"));
        }
        let mark = (!is_ball).then(|| vec![builder.graph.constant(Collider::UPRIGHT)]);
        draft.put(&Column::MOMENTS, mark, table.key("upright"));
        return None;
    }
    if table.has("inertia") && is_ball && !table.gives("radius") && !table.has("file") {
        return report.fail(field.span(), "a point cannot turn: give this body a `radius` too");
    }
    if let Some(factor) = named(builder, field, is_ball)? {
        draft.put(&Column::MOMENTS, Some(vec![builder.graph.constant(factor)]), field);
        return None;
    }
    let mut moments = moments(builder, field)?;
    let graph = &mut builder.graph;
    let [mut divisor, radius] = [Column::MASS, Column::RADIUS].map(|column| graph.input(Input::Own(column)));
    match moments[..] {
        [_] if is_ball => {
            let square = graph.mul(radius, radius);
            divisor = graph.mul(divisor, square);
        }
        [moment] => moments = vec![moment; 3],
        _ if is_ball => *form = Form::Capsule(graph.constant(0.0)),
        _ => {}
    }
    draft.put(&Column::MOMENTS, Some(moments.into_iter().map(|moment| graph.div(moment, divisor)).collect()), field);
    None
}

/// The factor of the shape that the key names, if it names one. None after a mistake.
fn named(builder: &FormulaBuilder, field: Field, is_ball: bool) -> Option<Option<f64>> {
    let (text, report) = (field.node.text().unwrap_or_default(), builder.cx.report);
    if let Some(&(_, factor)) = SHAPES.iter().find(|(shape, _)| *shape == text) {
        if !is_ball {
            let message =
                format!("\"{text}\" is for a ball: give a number, or leave `inertia` out for a uniform solid");
            return report.fail(field.span(), message);
        } else if builder.cx.dimensions() == 3 && !text.ends_with("sphere") {
            let message = format!(
                "in 3 dimensions this body is still a sphere, with a {text}'s moment of inertia, {factor}·m·r², about \
                 every axis. It rolls as a {text} does, but never topples or wobbles; to accept that, write \
                 `inertia = \"{factor}*m*self.radius^2\"`"
            );
            report.warn(field.span(), message);
        }
        return Some(Some(factor));
    }
    let shapes = SHAPES.map(|(shape, _)| shape);
    let is_own =
        builder.scope.helpers.contains_key(text) || builder.cx.model.param_index(text).is_some() || text == "m";
    if !is_own && (is_identifier(text) || (text.len() > 3 && nearest(text, shapes).is_some())) {
        report.unknown(field.span(), "shape", text, shapes);
        return None;
    }
    Some(None)
}

/// One moment, or in 3D one or three.
fn moments(builder: &mut FormulaBuilder, field: Field) -> Option<Vec<Node>> {
    let report = builder.cx.report;
    match builder.value(field)? {
        impel_formula::Value::Scalar(moment) => Some(vec![moment]),
        impel_formula::Value::Vector3(moments) if builder.cx.dimensions() == 3 => {
            if let [Some(x), Some(y), Some(z)] = moments.map(|moment| builder.cx.peek(&builder.graph, moment))
                && x.max(y).max(z) > PLATE * (x + y).min(y + z).min(z + x)
            {
                report.warn(field.span(), "no real body has one moment of inertia above the sum of the other two");
            }
            Some(moments.to_vec())
        }
        _ => report.fail(field.span(), "`inertia` takes a number, or in 3 dimensions the three principal moments"),
    }
}
