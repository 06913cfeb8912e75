//! Gears.

use std::sync::Arc;

use glam::DVec3;
use impel_formula::Value;

use super::member::{Member, Shaped};
use crate::model::{Anchor, Form, Gear, Geared, Joint, shown};
use crate::scene::compile::field::Field;
use crate::scene::compile::naming::split;

/// The hinge or slider that an item of `between` names, with its link's set and index.
fn named(member: &mut Member, field: Field) -> Option<(Arc<Joint>, [u32; 2])> {
    let (model, (stem, index)) = (member.cx.model, split(field.node.text()?));
    let Some(set) = model.names.link_sets.get(stem).and_then(|&set| model.joint_set(set)) else {
        if model.find(stem).is_some() {
            return member.fail(
                field,
                format!("a gear joins two hinges or sliders, but `{stem}` is a body: name the joint that it turns on"),
            );
        }
        member.cx.report.unknown(field.span(), "joint", stem, model.joint_names());
        return None;
    };
    let index = match index.map(|index| member.builder.lower(field, stem.len() + 1, index)) {
        Some(Some(Value::Scalar(node))) => member.evaluate(field, &[node])?[0],
        Some(None) => return None,
        None if set.joints.len() == 1 => 0.0,
        _ => {
            return member
                .fail(field, format!("`{stem}` has {} joints: say which, as in `{stem}[0]`", set.joints.len()));
        }
    };
    match set.joints.get(index as usize).filter(|_| index >= 0.0 && index.fract() == 0.0) {
        None => member
            .fail(field, format!("there is no `{stem}[{}]`: it has {} joints, from 0", shown(index), set.joints.len())),
        Some(Some(joint)) if matches!(joint.form, Form::Hinge(_) | Form::Slider(_)) => {
            Some((Arc::clone(joint), [set.link_set, index as u32]))
        }
        Some(None) if !member.cx.report.is_clean() => None,
        Some(_) => member.fail(field, format!("a gear joins two hinges or sliders, but `{stem}` is neither")),
    }
}

pub fn shape(member: &mut Member) -> Option<Shaped> {
    let fields = member.between(2, "two hinges or sliders, such as [\"axle\", \"shaft\"]")?;
    let ([first, second], ratio) =
        ([fields[0], fields[1]].map(|field| named(member, field)), member.numbers("ratio", 1));
    let (joints, ratio) = ([first?, second?], ratio?[0]);
    if joints[0].1 == joints[1].1 {
        return member.fail(fields[1], "a joint cannot be geared to itself");
    }
    let index = |joint: &Joint, end: usize| member.start.bodies.index_of(joint.bodies[end]?);
    for ((joint, _), &field) in joints.iter().zip(&fields).filter(|((joint, _), _)| joint.is_angular()) {
        if let Some(body) = index(joint, 1).filter(|&body| member.is_free(body) && !member.turns(body)) {
            let why = format!(
                "`{}` never turns, so no gear can drive it: give it an `inertia`, such as \"disc\"",
                member.name(body)
            );
            return member.fail(field, why);
        }
    }
    let mut bodies = Vec::new();
    let mut place =
        |body| bodies.iter().position(|&known| known == body).unwrap_or_else(|| (bodies.len(), bodies.push(body)).0);
    let sides = joints.map(|(joint, link)| Geared { places: [0, 1].map(|end| place(index(&joint, end))), joint, link });
    let ends = sides.each_ref().map(|side| Anchor { body: side.joint.bodies[1], at: DVec3::ZERO });
    let lever = sides[1].joint.lever;
    let unit = if sides[1].joint.is_angular() { lever } else { 1.0 };
    Some(Shaped { form: Form::Gear(Gear { sides, ratio, unit }), bodies, ends, lever })
}
