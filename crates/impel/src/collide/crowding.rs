//! The limits on bodies that crowd one another. Every near pair takes memory, which so grows as their number squared.

use super::grid::{self, Pairs, Sphere};
use super::{Response, any_can_meet, ignores_itself, is_solid, response, why_they_pass};
use crate::limits;
use crate::model::Model;
use crate::state::{Column, Nature, State};
use impel_geometry::Shape;

/// Bodies that are merely packed tight overlap by less than this share of their size.
const SLIGHT: f64 = 0.1;
/// How many bodies are looked at to tell how crowded all are.
const SAMPLE: usize = 32;
/// The bytes for two bodies within reach of each other, if they can meet…
const CONTACT_BYTES: usize = 600;
/// …and if they are only neighbours in a fabric.
const NEIGHBOUR_BYTES: usize = 32;

/// If too many pairs of bodies are close: the index of one of the worst, and what to do about it.
pub fn overcrowding(model: &Model, state: &State) -> Option<(usize, String)> {
    let (bodies, count) = (&state.bodies, state.bodies.len());
    let most = limits::OVERLAPS.saturating_add(count);
    if count.saturating_mul(count) / 2 <= most || !any_can_meet(model, bodies) {
        return None;
    }
    let mut is_woven = vec![false; model.groups.len()];
    let fabrics = model.ropes.iter().map(|rope| rope.group).chain(model.cloths.iter().map(|cloth| cloth.group));
    fabrics.for_each(|group| is_woven[group as usize] = true);
    let sphere = |body: usize, radius: fn(&Shape) -> f64| {
        let nature = Nature::of(model, bodies, body);
        let radius = if is_solid(model, bodies, body) { radius(&bodies.shape(body)) } else { f64::NAN };
        let (centre, aloof) = (bodies.vector(Column::POSITION, body), why_they_pass(nature, nature).is_some());
        Sphere { centre, radius: (1.0 - SLIGHT) * radius, aloof }
    };
    let core = |body: usize| {
        let core = sphere(body, Shape::inner_radius);
        let group = bodies.roster.group[body];
        Sphere { aloof: core.aloof || is_woven[group as usize] || ignores_itself(model, group), ..core }
    };
    let overlaps_fit = grid::search(&(0..count).map(core).collect::<Vec<_>>(), most, &mut Pairs::default());

    let reaches: Vec<_> = (0..count).map(|body| sphere(body, Shape::bounding_radius)).collect();
    // Each pair counts for its smaller body, so that one large floor does not stand for many bodies like it.
    let bytes_of = |body: usize| {
        let is_near = |&other: &usize| {
            reaches[body].overlaps(&reaches[other]) && (reaches[other].radius, other) > (reaches[body].radius, body)
        };
        let bytes = |other| match response(model, state, body, other) {
            Response::Pass => NEIGHBOUR_BYTES,
            _ => CONTACT_BYTES,
        };
        (0..count).filter(is_near).map(bytes).fold(0, usize::saturating_add)
    };
    let stride = count.div_ceil(SAMPLE);
    let sample: Vec<(usize, usize)> = (0..count).step_by(stride).map(|body| (body, bytes_of(body))).collect();
    let bytes = sample.iter().map(|&(_, bytes)| bytes).fold(0, usize::saturating_add).saturating_mul(stride);
    let why = match limits::check_memory(if overlaps_fit { bytes } else { 0 }) {
        Ok(()) if overlaps_fit => return None,
        Ok(()) => format!("is past the limit of {} overlapping pairs", limits::OVERLAPS),
        Err(why) => why,
    };
    let (body, _) = sample.into_iter().min_by_key(|&(_, bytes)| std::cmp::Reverse(bytes))?;
    let problem = format!(
        "so many bodies lie on top of `{}` that the scene {why}: give each its own `position`, or a smaller size, or \
         `collisions = \"none\"`",
        model.name_of(state, body)
    );
    Some((body, problem))
}
