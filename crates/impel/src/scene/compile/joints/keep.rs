//! Any constraint, as a formula.

use std::sync::Arc;

use glam::DVec3;
use impel_formula::{Node, Relation};

use super::frames::is_loose;
use super::member::{Member, Shaped};
use crate::drive::{rates_in_time, rates_under};
use crate::joints::Articulated;
use crate::limits;
use crate::model::{Anchor, Column, Form, Input, Joint, Keep, Members, Model, Stream, shown, uniform};
use crate::scene::compile::Graph;
use crate::state::Moment;

/// It holds at the start if it misses by no more than this many levers, as when a position is typed to seven digits.
const HOLDS: f64 = 1e-6;

/// How fast some values change with time, and the rate at which that changes their course: the greatest of the rate at which
/// `direction` turns, and the roots of their second and third derivatives. Those are measured against a slope times a length.
pub fn course(
    model: &Model,
    graph: &mut Graph,
    values: &[Node],
    (slope, lever): (Node, f64),
    direction: &[Node],
) -> (Vec<Node>, Node) {
    let (turning, size) = (rates_in_time(model, graph, direction, false), graph.length(direction));
    let (turning, unit) = (graph.length(&turning), graph.scale(lever, slope));
    let (mut pace, rates) = (graph.div_or_zero(turning, size), rates_in_time(model, graph, values, false));
    let mut derivative = rates.clone();
    for order in [2.0, 3.0] {
        derivative = rates_in_time(model, graph, &derivative, false);
        let (size, power) = (graph.length(&derivative), graph.constant(1.0 / order));
        let share = graph.div_or_zero(size, unit);
        let root = graph.pow(share, power);
        pace = graph.max(pace, root);
    }
    (rates, pace)
}

/// Why a `keep` cannot read an input, if it cannot.
fn refusal(model: &Model, input: Input) -> Option<String> {
    let Input::Named { group, index, column } = input else {
        let is_mouse = matches!(input, Input::Mouse(_) | Input::MouseDown);
        return is_mouse.then(|| "`keep` cannot follow the mouse, which jumps: use `t` or a param".to_owned());
    };
    let name = model.body_name(group, index);
    let speed = ["vx", "vy", "vz"]
        .into_iter()
        .zip(Column::VELOCITY)
        .find(|&(_, own)| own == column)
        .map_or("spin", |found| found.0);
    if column.is_motion() && !column.is_pose() {
        Some(format!(
            "`keep` is about where bodies are, and cannot read a speed such as `{name}.{speed}`: compare positions, or use a `motor`"
        ))
    } else {
        model
            .rate_columns
            .contains(&column)
            .then(|| format!("`keep` cannot read a value of `{name}` that has a rate: write it in `t`"))
    }
}

pub fn shape(member: &mut Member) -> Option<Shaped> {
    let (model, field) = (member.cx.model, member.table.key("keep"));
    let condition = member.builder.condition(field)?;
    let comparisons = member.builder.graph.comparisons(condition);
    let Some(comparison) = comparisons.into_iter().find(|comparison| comparison.node == condition) else {
        return member.fail(field, "`keep` takes one comparison of numbers that can change, such as \"ball.y == ball.x^2\": each needs a joint of its own");
    };
    let error = member.builder.graph.neg(comparison.difference);
    let error = member.fixed(&[error], |input| !matches!(input, Input::Draw(_) | Input::SizeOf(_)))[0];
    let inputs = member.builder.graph.inputs(&[error]);
    if let Some(why) = inputs.iter().find_map(|&input| refusal(model, input)) {
        return member.fail(field, why);
    }
    member.cx.bake(&inputs);
    let start = member.start;
    let body = |input| match input {
        Input::Named { group, index, .. } => start.bodies.indices_of(Members { group, index: Some(index) }).next(),
        _ => None,
    };
    let mut named = Vec::new();
    for &input in &inputs {
        match (body(input), input) {
            (Some(body), _) if !named.contains(&body) => named.push(body),
            (None, Input::Named { group, index, .. }) => {
                return member.fail(field, member.cx.start_row(start, (group, index)).err()?);
            }
            _ => {}
        }
    }
    if !(1..=limits::KEPT_BODIES).contains(&named.len()) {
        return member
            .fail(field, format!("`keep` must name from 1 to {} bodies, as in \"ball.y >= 0\"", limits::KEPT_BODIES));
    }
    let bodies: Vec<_> =
        (named.len() == 1).then_some(None).into_iter().chain(named.iter().copied().map(Some)).collect();
    let lever = member.lever(named.iter().copied(), 0.0);
    let graph = &mut member.builder.graph;

    let (mut gradients, mut scaled) = (Vec::new(), Vec::new());
    for (own, part) in bodies.iter().flat_map(|&own| (0..6).map(move |part| (own, part))) {
        let mut motion = [DVec3::ZERO; 2];
        motion[part / 3][part % 3] = 1.0;
        let slope = rates_under(graph, &[error], |input| (own.is_some() && body(input) == own).then_some(motion))[0];
        gradients.push(slope);
        scaled.push(graph.scale(if part < 3 { 1.0 } else { lever.recip() }, slope));
    }
    let slope = graph.length(&scaled);
    let (rate, pace) = course(model, graph, &[error], (slope, lever), &scaled);
    let curvature = curvature(graph, &scaled, lever, body);
    let formula = graph.compile(&[&[error, rate[0], curvature, pace][..], &gradients].concat());
    let place = |&input: &Input| body(input).and_then(|own| bodies.iter().position(|&known| known == Some(own)));
    let keep = Keep {
        places: formula.inputs().iter().map(place).collect(),
        formula,
        is_one_sided: comparison.relation != Relation::Equal,
    };
    let last = named[named.len() - 1];
    let first = Anchor {
        body: member.id(bodies[0]),
        at: bodies[0].map_or(start.bodies.vector(Column::POSITION, last), |_| DVec3::ZERO),
    };
    Some(Shaped {
        form: Form::Formula(keep),
        bodies,
        ends: [first, Anchor { body: member.id(Some(last)), at: DVec3::ZERO }],
        lever,
    })
}

/// About how sharply C = 0 bends, from its gradient g; −1 if it is flat everywhere. It is the greater of |g′|/|g| and √(|g″|/|g|), where
/// all the bodies move along one axis at a time, each at a speed of its own (as in Hutchinson's estimate of a norm, 1989).
fn curvature(graph: &mut Graph, gradient: &[Node], lever: f64, body: impl Fn(Input) -> Option<usize>) -> Node {
    let (mut first, mut second) = (Vec::new(), Vec::new());
    for part in 0..6 {
        let motion = |input| {
            let (body, mut motion) = (body(input)?, [DVec3::ZERO; 2]);
            let speed =
                (0.75 + 0.5 * uniform(0, Stream::Other, body as u64, 0)) * if body % 2 == 0 { 1.0 } else { -1.0 };
            motion[part / 3][part % 3] = if part < 3 { speed } else { speed / lever };
            Some(motion)
        };
        let change = rates_under(graph, gradient, motion);
        second.extend(rates_under(graph, &change, motion));
        first.extend(change);
    }
    if first.iter().all(|&node| graph.as_constant(node) == Some(0.0)) {
        return graph.constant(-1.0);
    }
    let slope = graph.length(gradient);
    let [first, second] = [first, second].map(|nodes| {
        let size = graph.length(&nodes);
        graph.div_or_zero(size, slope)
    });
    let root = graph.sqrt(second);
    graph.max(first, root)
}

/// A formula must hold at the start, and have a gradient there that some body can follow.
pub fn check_start(member: &Member, joint: &Joint) -> Option<()> {
    let Form::Formula(keep) = &joint.form else { return Some(()) };
    let (at, field) = (Moment::of(member.cx.model, member.start), member.table.key("keep"));
    let ([error, slope], gradients) = Articulated::new(&at, &Arc::new(joint.clone())).error_and_gradients(&at)?;
    let miss = if keep.is_one_sided { -error } else { error.abs() };
    if !error.is_finite() {
        return member.fail(field, "`keep` has no value at the start");
    } else if miss > HOLDS * joint.lever * if slope.is_finite() { slope } else { 0.0 } {
        let why = format!(
            "`keep` must hold at the start, but its two sides differ by {}: move the bodies, or change the formula",
            shown(miss)
        );
        return member.fail(field, why);
    }
    let mut moves = keep.is_one_sided && error > 0.0;
    for (body, [linear, angular]) in joint.bodies.iter().zip(gradients) {
        let Some(body) = body.and_then(|id| member.start.bodies.index_of(id)) else { continue };
        if is_loose(member, body) && angular != DVec3::ZERO {
            let why = format!(
                "`{}` never turns, so `keep` cannot hold its angle: give it a `radius` and an `inertia`, such as \"disc\"",
                member.name(body)
            );
            return member.fail(field, why);
        }
        moves |= !member.is_free(body) && joint.bodies.iter().flatten().count() == 1;
        moves |= slope.is_normal() && member.is_free(body) && (linear != DVec3::ZERO || angular != DVec3::ZERO);
    }
    if !moves {
        let why = "`keep` has no gradient at the start, so no force could keep it: a square such as \"ball.y^2 == 0\" must be written \"ball.y == 0\"";
        return member.fail(field, why);
    }
    Some(())
}
