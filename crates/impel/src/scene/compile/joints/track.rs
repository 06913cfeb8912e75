//! Tracks.

use glam::{DQuat, DVec3};
use impel_formula::Node;

use super::member::{Member, Shaped};
use super::{Notes, frames, keep};
use crate::joints::Curve;
use crate::model::{Anchor, Column, Form, Input, Track, shown};
use crate::scene::compile::rotation::in_space;
use crate::state::Moment;

/// The pieces in which a curve is looked over.
const PIECES: usize = 512;
/// As shares of the curve's extent: the gap within which its ends meet, and that within which a body starts on it.
const CLOSED: f64 = 1e-4;
const ON_THE_CURVE: f64 = 1e-3;
/// Bends sharper than this share of the extent shorten the step only where they are.
const SHARP: f64 = 0.02;
/// An end is a cusp if the curve moves there at less than this share of its usual speed. It has no tangent, so the track ends short of
/// it by the second share of its range.
const CUSP: f64 = 1e-6;
const INSET: f64 = 1e-5;
/// The directions that are tried for one that the curve never runs along.
const DIRECTIONS: usize = 64;

/// The outputs of [`Track::curve`]. Time changes its course at a rate that is measured against `lever`.
fn outputs(member: &mut Member, position: [Node; 3], lever: f64) -> Vec<Node> {
    let (model, graph) = (member.cx.model, &mut member.builder.graph);
    let slope = position.map(|node| graph.derivative(node, Input::Along));
    let bend = slope.map(|node| graph.derivative(node, Input::Along));
    let one = graph.constant(1.0);
    let (velocity, pace) = keep::course(model, graph, &position, (one, lever), &slope);
    [&position[..], &slope, &bend, &velocity, &[pace]].concat()
}

pub fn shape(member: &mut Member, notes: &mut Notes) -> Option<Shaped> {
    let (table, two, range) = (member.table, member.two_bodies(), member.numbers("range", 2));
    let field = table.key("curve");
    let nodes = member.builder.vector(field)?;
    let ((first, last), range) = (two?, range?);
    if range[0] >= range[1] {
        return member.fail(table.key("range"), "`range` must run from a lower `u` to a higher one");
    }
    let nodes = member.fixed(&nodes, |input| !matches!(input, Input::Named { .. } | Input::SizeOf(_) | Input::Draw(_)));
    let inputs = member.builder.graph.inputs(&nodes);
    if inputs.iter().any(|input| matches!(input, Input::Mouse(_) | Input::MouseDown)) {
        return member.fail(field, "a `curve` cannot follow the mouse, which jumps: use `t` or a param");
    }
    member.cx.bake(&inputs);
    let (position, centre) =
        (in_space(&mut member.builder.graph, &nodes), member.start.bodies.vector(Column::POSITION, last));
    let frames = frames::frames(member, [first, Some(last)], [DVec3::ZERO, centre], DQuat::IDENTITY);
    let nodes = outputs(member, position, 1.0);
    let (curve, range) = (member.builder.graph.compile(&nodes), [range[0], range[1]]);
    let mut track =
        Track { frames, curve, range, is_closed: false, across: DVec3::Z, bend: 0.0, columns: [Column::INDEX; 2] };

    let at = Moment::of(member.cx.model, member.start);
    let points: Vec<_> = Curve::new(&at, &track, 1.0).samples(PIECES).collect();
    if let Some(point) = points.iter().find(|point| !point.position.is_finite()) {
        return member
            .fail(field, format!("`curve` has no value at u = {}: change it, or its `range`", shown(point.u)));
    }
    let corner =
        |pick: fn(DVec3, DVec3) -> DVec3| points.iter().map(|point| point.position).fold(points[0].position, pick);
    let extent = corner(DVec3::min).distance(corner(DVec3::max));
    if !extent.is_normal() {
        return member.fail(field, "`curve` is one point: it must depend on `u`");
    }
    let span = range[1] - range[0];
    track.is_closed = points[0].position.distance(points[PIECES].position) <= CLOSED * extent;
    for (end, point, inward) in [(0, &points[0], span), (1, &points[PIECES], -span)] {
        let speed = point.slope.length() * span;
        if !(track.is_closed || (speed.is_finite() && speed > CUSP * extent)) {
            track.range[end] += INSET * inward * if speed.is_finite() { 1.0 } else { INSET };
        }
    }
    track.bend = points.iter().map(|point| point.radius()).fold(extent, f64::min).max(SHARP * extent);
    if frames.dimensions == 3 {
        let nearness =
            |across: &DVec3| points.iter().map(|point| point.tangent().dot(*across).abs()).fold(0.0, f64::max);
        let directions = DVec3::AXES.into_iter().chain((0..DIRECTIONS).map(spread_direction));
        track.across = directions.min_by(|a, b| nearness(a).total_cmp(&nearness(b)))?;
    }
    let lever = 0.5 * extent;
    let nodes = outputs(member, position, lever);
    track.curve = member.builder.graph.compile(&nodes);

    let nearest = Curve::new(&at, &track, lever).nearest(centre);
    if nearest.position.distance(centre) > ON_THE_CURVE * extent {
        let place: Vec<_> = nearest.position.to_array()[..frames.dimensions]
            .iter()
            .map(|&part| shown((part * 1e6).round() / 1e6))
            .collect();
        let why =
            format!("`{}` must start on the `curve`, whose nearest point is [{}]", member.name(last), place.join(", "));
        return member.fail(field, why);
    }
    track.columns = [member.note(notes, last, nearest.u)?, member.note(notes, last, 0.0)?];
    let carried = first.map_or(centre, |_| DVec3::ZERO);
    let ends =
        [Anchor { body: member.id(first), at: carried }, Anchor { body: member.id(Some(last)), at: DVec3::ZERO }];
    Some(Shaped { form: Form::Track(track), bodies: vec![first, Some(last)], ends, lever })
}

/// One of some directions that are spread evenly over half a sphere, along a Fibonacci spiral.
fn spread_direction(k: usize) -> DVec3 {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let (height, (sin, cos)) = ((k as f64 + 0.5) / DIRECTIONS as f64, libm::sincos(GOLDEN_ANGLE * k as f64));
    (DVec3::new(cos, sin, 0.0) * (1.0 - height * height).sqrt()).with_z(height)
}
