//! Bodies that pins hold inside one another. Nothing can move them apart, so they pass through each other.

use std::collections::HashMap;

use glam::DVec3;
use impel_geometry::{self as geometry, Placed, Shape};

use crate::forest::Forest;
use crate::model::{Anchor, LinkKind, Model, PinnedEnd};
use crate::state::{BodyId, State};

/// Bodies that overlap by less than this share of their size only touch, to the digits that people type.
const TOUCHING: f64 = 1e-4;

/// The ends of the pins that a scene starts with, in the order of their bodies.
pub fn find_pins(model: &Model, start: &State) -> Vec<PinnedEnd> {
    let (dimensions, bodies) = (model.world.dimensions, &start.bodies);
    let pins = || start.links.iter().filter(|link| link.kind == LinkKind::Pin);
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

/// Whether two bodies share an axle whose pins still hold, and overlap there.
#[inline]
pub fn hold_in_overlap(model: &Model, state: &State, bodies: [BodyId; 2]) -> bool {
    !model.pins.is_empty() && share_an_axle(model, state, bodies)
}

fn share_an_axle(model: &Model, state: &State, bodies: [BodyId; 2]) -> bool {
    let [mut few, mut many] = bodies.map(|body| run_of(&model.pins, |end| end.body, body));
    if few.len() > many.len() {
        (few, many) = (many, few);
    }
    let holds = |end: &&PinnedEnd| state.links.binary_search_by_key(&end.link, |link| [link.set, link.index]).is_ok();
    few.iter().filter(holds).any(|a| {
        let b = run_of(many, |end| end.axle, a.axle).iter().find(holds);
        b.is_some_and(|b| overlap(model.world.dimensions, a, b))
    })
}

/// The ends that have one value of the key that they are sorted by.
fn run_of<K: Ord>(ends: &[PinnedEnd], key: impl Fn(&PinnedEnd) -> K, value: K) -> &[PinnedEnd] {
    &ends[ends.partition_point(|end| key(end) < value)..ends.partition_point(|end| key(end) <= value)]
}

/// Either no turn about the axle parts them, or it lies on both outlines and they start across each other.
fn overlap(dimensions: usize, a: &PinnedEnd, b: &PinnedEnd) -> bool {
    let sizes = [a, b].map(|end| end.collider.shape.size()).into_iter().filter(|&size| size > 0.0);
    let slack = TOUCHING * sizes.fold(f64::INFINITY, f64::min);
    a.depth + b.depth > slack
        || (a.depth.min(b.depth) >= -slack && geometry::apart(dimensions, &a.collider, &b.collider).gap < -slack)
}
