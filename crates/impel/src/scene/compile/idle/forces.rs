//! Forces that move nothing.

use impel_formula::{Graph, Switch};

use super::Census;
use crate::model::{Force, ForceKind, Formula, Gravitation, Input, Method, Selection};
use crate::scene::compile::field::Field;
use crate::state::{Column, Effect, Mobility};

pub fn warn(census: &Census, root: Field) {
    for (table, force) in root.key("force").items().zip(&census.cx.model.forces) {
        let keys = ["force", "acceleration", "potential", "torque", "linear", "quadratic", "type"];
        let law = table.key(keys.into_iter().find(|key| table.has(key)).unwrap_or("type"));
        force.region.iter().for_each(|region| census.check_touching(table.key("where"), region, &force.on));
        force.formulas().into_iter().for_each(|formula| census.check_touching(law, formula, &force.on));
        let turning = ["torque", "at"].into_iter().filter(|key| table.has(key) && force.torque.is_some());
        let is_of_angle = matches!(force.kind, ForceKind::Potential(_)) && force.torque.is_some();
        if let Some(why) = census.immunity(&force.on, Effect::Spin).filter(|_| futility(census, force).is_none()) {
            turning.for_each(|key| census.idle(table.key(key), &why));
            if is_of_angle {
                census.cx.report.warn(law.span(), format!("this `potential` gives no torque, since {why}"));
            }
        }
        if let Some(why) = futility(census, force) {
            let field = if table.has("on") { table.key("on") } else { law };
            census.cx.report.warn(field.span(), format!("this force has no effect here, since {why}"));
        }
        match &force.kind {
            ForceKind::Potential(energy) => {
                let is_place = |input| matches!(input, Input::Own(column) if column.is_pose());
                check_potential(census, law, energy, is_place, "the body's position or angle");
            }
            ForceKind::Pair(pair) if pair.is_potential => {
                check_potential(census, law, &pair.formula, |input| input == Input::Distance, "`r`");
            }
            ForceKind::Gravitation(Gravitation { method: Method::Direct, .. }) if table.gives("accuracy") => {
                census.idle(table.key("accuracy"), "`direct` sums every pair exactly");
            }
            _ => {}
        }
    }
}

/// Why a force is lost on its bodies, if it is.
fn futility(census: &Census, force: &Force) -> Option<String> {
    let natures = |selection| census.members(selection).into_iter().flat_map(|members| census.natures(members));
    let sources = match &force.kind {
        ForceKind::Acceleration(_) => return census.immunity(&force.on, Effect::Velocity),
        ForceKind::Gravitation(law) => &law.sources,
        ForceKind::Pair(_) => &force.on,
        _ => return census.immunity(&force.on, Effect::Momentum),
    };
    // Between bodies, those that cannot move still pull and push the others.
    let only = |selection: &Selection| {
        let mut bodies = census.members(selection).into_iter().map(|members| census.only(members));
        let first = bodies.next()??;
        bodies.all(|body| body == Some(first)).then_some(first)
    };
    natures(&force.on).next()?;
    let why = if natures(&force.on).all(|nature| nature.mobility != Mobility::Free) {
        "every body that it is on is `fixed` or driven"
    } else if natures(sources).all(|nature| nature.is_tracer) {
        "bodies with `mass = 0` pull and push nothing"
    } else if only(&force.on).is_some_and(|body| Some(body) == only(sources)) {
        "it acts between bodies, and has only one: name the others too"
    } else {
        return None;
    };
    Some(why.to_owned())
}

fn check_potential(census: &Census, field: Field, energy: &Formula, is_place: impl Fn(Input) -> bool, place: &str) {
    let is_own = |input: &Input, columns: &[Column]| matches!(input, Input::Own(column) if columns.contains(column));
    let is_turn = |input: Input| matches!(input, Input::Own(column) if column.is_turn());
    let mut graph = Graph::new();
    let root = graph.import(energy)[0];
    let switches = graph.switches_of_value(root);
    let is_cliff = |switch: &Switch| switch.jumps && graph.depends_on(switch.side, is_turn);
    let message = if energy.inputs().iter().any(|&input| is_turn(input) && !is_place(input)) {
        format!(
            "a pair's `potential` gives a force from its slope along {place}, but no torque from its slope along the angle"
        )
    } else if census.cx.dimensions() == 2 && switches.iter().any(is_cliff) {
        "a `potential` gives a torque from its slope along the angle, but none from a jump: make the jump a steep slope"
            .to_owned()
    } else if energy.inputs().iter().any(|input| is_own(input, &Column::VELOCITY) || is_own(input, &Column::SPIN)) {
        format!(
            "a `potential` gives a force from its slope along {place}, and none from a speed: write that as a `force`"
        )
    } else if !energy.inputs().iter().copied().any(is_place) {
        format!("this `potential` does not depend on {place}, so it gives no force")
    } else {
        return;
    };
    census.cx.report.warn(field.span(), message);
}
