//! Bodies that pass through each other because they are joined, or because pins hold them inside one another.

use std::collections::HashMap;

use glam::DVec3;
use impel_geometry::{self as geometry, Placed, Shape};

use crate::forest::Forest;
use crate::model::{Anchor, Form, Joint, Link, LinkKind, Model, PinnedEnd};
use crate::state::{BodyId, State};

/// Bodies that overlap by less than this share of their size only touch, to the digits that people type.
const TOUCHING: f64 = 1e-4;

/// The ends of the pins that a scene starts with, in the order of their bodies.
pub fn find_pins(model: &Model, start: &State) -> Vec<PinnedEnd> {
    let (dimensions, bodies) = (model.world.dimensions, &start.bodies);
    let pins = || start.links.iter().filter(|link| is_pin(link));
    // Pins that share an anchor share an axle.
    let (mut numbers, mut axles) = (HashMap::new(), Forest::of(2 * pins().count()));
    let mut number = |Anchor { body, at }| {
        let next = numbers.len() as u32;
        *numbers.entry((body, (at + 0.0).to_array().map(f64::to_bits))).or_insert(next)
    };
    pins().for_each(|link| axles.join(number(link.ends[0]), number(link.ends[1])));
    let mut ends = Vec::new();
    for (link, end) in pins().flat_map(|link| link.ends.map(|end| (link, end))) {
        let Some((body, index)) = end.body.and_then(|id| Some((id, bodies.index_of(id)?))) else { continue };
        let position = -(bodies.orientation(dimensions, index) * end.at);
        let collider = Placed { position, ..bodies.placed(dimensions, index) };
        let pin = Placed { shape: Shape::POINT, position: DVec3::ZERO, ..collider };
        let depth = -geometry::apart(dimensions, &pin, &collider).gap;
        ends.push(PinnedEnd {
            body,
            axle: axles.root(number(end)) as usize,
            link: [link.set, link.index],
            collider,
            depth,
        });
    }
    ends.sort_by_key(|end| (end.body, end.axle));
    ends
}

/// The pairs that a scene's joints let pass through each other, as [`Model::joined`] lists them.
pub fn find_joined(start: &State) -> Vec<([BodyId; 2], [u32; 2])> {
    let pair = |link: &Link| {
        let [first, last] = [link.ends[0].body?, link.ends[1].body?];
        link.joint
            .as_ref()
            .filter(|joint| !joint.collides)
            .map(|_| ([first.min(last), first.max(last)], [link.set, link.index]))
    };
    let mut pairs: Vec<_> = start.links.iter().filter_map(pair).collect();
    pairs.sort_unstable();
    pairs
}

/// Whether a joint that still holds joins two bodies, or they share an axle whose pins do and overlap there.
#[inline]
pub fn exempt(model: &Model, state: &State, bodies: [BodyId; 2]) -> bool {
    let pair = [bodies[0].min(bodies[1]), bodies[0].max(bodies[1])];
    (!model.joined.is_empty()
        && run_of(&model.joined, |joined| joined.0, pair).iter().any(|joined| holds(state, joined.1)))
        || (!model.pins.is_empty() && share_an_axle(model, state, bodies))
}

fn holds(state: &State, link: [u32; 2]) -> bool {
    state.links.binary_search_by_key(&link, |link| [link.set, link.index]).is_ok()
}

/// Whether a link holds two points together, in bodies that may overlap there.
fn is_pin(link: &Link) -> bool {
    let pins =
        |joint: &Joint| !joint.collides && matches!(joint.form, Form::Hinge(_) | Form::Weld(_) | Form::Socket(_));
    link.kind == LinkKind::Pin || link.joint.as_deref().is_some_and(pins)
}

fn share_an_axle(model: &Model, state: &State, bodies: [BodyId; 2]) -> bool {
    let [mut few, mut many] = bodies.map(|body| run_of(&model.pins, |end| end.body, body));
    if few.len() > many.len() {
        (few, many) = (many, few);
    }
    let holds = |end: &&PinnedEnd| holds(state, end.link);
    few.iter().filter(holds).any(|a| {
        let b = run_of(many, |end| end.axle, a.axle).iter().find(holds);
        b.is_some_and(|b| overlap(model.world.dimensions, a, b))
    })
}

/// The ends that have one value of the key that they are sorted by.
fn run_of<T, K: Ord>(ends: &[T], key: impl Fn(&T) -> K, value: K) -> &[T] {
    &ends[ends.partition_point(|end| key(end) < value)..ends.partition_point(|end| key(end) <= value)]
}

/// Either no turn about the axle parts them, or it lies on both outlines and they start across each other.
fn overlap(dimensions: usize, a: &PinnedEnd, b: &PinnedEnd) -> bool {
    let sizes = [a, b].map(|end| end.collider.shape.size()).into_iter().filter(|&size| size > 0.0);
    let slack = TOUCHING * sizes.fold(f64::INFINITY, f64::min);
    a.depth + b.depth > slack
        || (a.depth.min(b.depth) >= -slack && geometry::apart(dimensions, &a.collider, &b.collider).gap < -slack)
}
