//! The contact points of a pair, without the ghosts that the seams of scenery would add.

use std::sync::Arc;

use glam::DVec3;
use impel_geometry::{self as geometry, Bounds, ContactPoint, Placed, Seams, Shape, Solid};
use impel_wide::Outline;

use super::filter::{Response, blocking_surfaces, is_solid, response};
use crate::model::Model;
use crate::state::{Bodies, BodyTree, Column, Mobility, State};

/// Two motions that differ by less than this share are one. It allows for the round-off in a path's derivatives.
const SAME_MOTION: f64 = 1e-6;

/// The second side of a pair.
#[derive(Clone, Copy, Debug)]
pub enum Second<'a> {
    /// A body's index, and its collider at the moment in question.
    Body(usize, &'a Placed),
    /// An index into the model's surfaces.
    Surface(usize),
}

/// Appends a pair's contact points whose gap is at most `margin`. Normals point to `first`, which is a body's index
/// and its collider at the moment in question. `hint` is a place on that body's side of a thin line or of terrain.
///
/// The other scenery is read from `state`. Whatever is driven together with a side is taken to have moved with it.
#[inline]
pub fn contact_points(
    model: &Model,
    state: &State,
    first: (usize, &Placed),
    second: Second,
    hint: DVec3,
    margin: f64,
    out: &mut Vec<ContactPoint>,
) {
    let (dimensions, start) = (model.world.dimensions, out.len());
    match second {
        Second::Body(_, second) => geometry::between(dimensions, first.1, second, margin, out),
        Second::Surface(surface) => {
            geometry::against_from(dimensions, first.1, hint, &model.surfaces[surface].shape, margin, out);
        }
    }
    if out.len() == start {
        return;
    }
    let is_scenery = |body: usize| state.bodies.roster.mobility[body] != Mobility::Free;
    let flip = |points: &mut [ContactPoint]| points.iter_mut().for_each(|point| *point = point.flipped());
    match second {
        Second::Body(body, placed) if is_scenery(first.0) => {
            let (piece, hint) = (Second::Body(first.0, first.1), state.bodies.vector(Column::POSITION, body));
            flip(&mut out[start..]);
            smooth_seams(model, state, (body, placed, 1), piece, hint, out, start);
            flip(&mut out[start..]);
        }
        Second::Body(body, _) if !is_scenery(body) => {}
        _ => smooth_seams(model, state, (first.0, first.1, 0), second, hint, out, start),
    }
}

/// Corrects the contacts from `start` on, of a free body with a piece of scenery. `side` is the body's place in the pair.
fn smooth_seams(
    model: &Model,
    state: &State,
    (body, placed, side): (usize, &Placed, usize),
    piece: Second,
    hint: DVec3,
    out: &mut Vec<ContactPoint>,
    start: usize,
) {
    let (dimensions, bodies, fixed) = (model.world.dimensions, &state.bodies, state.fixed_tree());
    let (solid, own_body, own_surface) = match piece {
        Second::Body(_, piece) if piece.shape.is_round() => return,
        Second::Body(index, piece) => (Solid::Body(*piece), Some((index, piece)), None),
        Second::Surface(index) if model.surfaces[index].shape.is_one_face() => return,
        Second::Surface(index) => (Solid::Surface(&model.surfaces[index].shape), None, Some(index)),
    };
    if model.surfaces.len() + fixed.len() < 2 && model.drives.is_empty() {
        return;
    }
    let own_index = own_body.map(|(index, _)| index);
    let blocks = |&other: &usize| Some(other) != own_index && response(model, state, body, other) == Response::Collide;
    let neighbours = |place: DVec3, distance: f64, visit: &mut dyn FnMut(Solid)| {
        let others = blocking_surfaces(model, bodies, body).filter(|&(index, _)| Some(index) != own_surface);
        others.for_each(|(_, surface)| visit(Solid::Surface(&surface.shape)));
        let around = Bounds::around(place, distance);
        for other in fixed.search(bodies, |bounds| bounds.overlaps(&around)).filter(blocks) {
            visit(Solid::Body(bodies.placed(dimensions, other)));
        }
        if model.drives.is_empty() {
            return;
        }
        // The rigid motion x → turn · x + shift that has taken the piece from where the state has it.
        let (turn, shift) = own_body.map_or(Default::default(), |(index, now)| {
            let turn = now.rotation * bodies.orientation(dimensions, index).conjugate();
            (turn, now.position - turn * bodies.vector(Column::POSITION, index))
        });
        let around = Bounds::around(turn.conjugate() * (place - shift), distance);
        for other in driven_tree(model, state).search(bodies, |bounds| bounds.overlaps(&around)).filter(blocks) {
            if moves_with(bodies, other, own_index) {
                let Placed { shape, position, rotation } = bodies.placed(dimensions, other);
                visit(Solid::Body(Placed { shape, position: turn * position + shift, rotation: turn * rotation }));
            }
        }
    };
    let shape = bodies.shape(body);
    let viewpoint = if shape.is_point() { hint } else { placed.position };
    let size = state.size_of(shape);
    if !shape.is_compound() {
        return Seams { dimensions, body: placed, size, viewpoint, piece: solid, neighbours }.smooth(out, start);
    }
    for run in out.split_off(start).chunk_by(|a, b| a.pieces() == b.pieces()) {
        let (start, own) = (out.len(), placed.piece(run[0].pieces()[side]));
        out.extend(run);
        Seams { dimensions, body: &own, size, viewpoint: own.position, piece: solid, neighbours }.smooth(out, start);
    }
}

fn driven_tree<'a>(model: &Model, state: &'a State) -> &'a BodyTree {
    state.driven_tree.get_or_init(|| {
        let bodies = &state.bodies;
        let driven = model.drives.iter().flat_map(|drive| bodies.indices_of(drive.bodies));
        Arc::new(BodyTree::new(model.world.dimensions, bodies, driven.filter(|&body| is_solid(model, bodies, body))))
    })
}

/// Whether a body moves as if welded to another, or to the world.
fn moves_with(bodies: &Bodies, body: usize, carrier: Option<usize>) -> bool {
    let own = |columns| bodies.vector(columns, body);
    let carried = |columns| carrier.map_or(DVec3::ZERO, |carrier| bodies.vector(columns, carrier));
    let (spin, arm) = (carried(Column::SPIN), own(Column::POSITION) - carried(Column::POSITION));
    let agrees = |columns, extra: DVec3| {
        let (own, carried) = (own(columns), carried(columns));
        own.distance(carried + extra) <= SAME_MOTION * (own.length() + carried.length())
    };
    // The state has no angular acceleration, so accelerations can be compared only where nothing turns.
    agrees(Column::SPIN, DVec3::ZERO)
        && agrees(Column::VELOCITY, spin.cross(arm))
        && (spin != DVec3::ZERO || agrees(Column::ACCELERATION, DVec3::ZERO))
}

/// Which of the wide kernel's own narrow phases serves a shape. For all but balls and boxes it calls [`contact_points`].
pub fn closed_form(shape: Shape) -> Outline {
    match shape {
        Shape::Ball { .. } => Outline::Round,
        Shape::Cuboid { .. } => Outline::Cuboid,
        _ if shape.is_curved() => Outline::Curved,
        _ => Outline::General,
    }
}
