//! The limit on bodies that lie inside one another. Every such pair is a contact, so their cost grows as their square.

use super::grid::{self, Pairs, Sphere};
use super::{Shape, any_can_meet};
use crate::limits;
use crate::model::{Collisions, Model};
use crate::state::{Column, Nature, State};

/// Bodies that are merely packed tight overlap by less than this share of their size.
const SLIGHT: f64 = 0.1;
/// How many bodies are looked at to find one in the thick of it.
const SAMPLE: usize = 64;

/// If too many pairs of bodies overlap: the row of one of the worst, and what to do about it.
pub fn overcrowding(model: &Model, state: &State) -> Option<(usize, String)> {
    let (bodies, count) = (&state.bodies, state.bodies.len());
    let most = limits::OVERLAPS.saturating_add(count);
    if count.saturating_mul(count) / 2 <= most || !any_can_meet(model, bodies) {
        return None;
    }
    let mut is_woven = vec![false; model.groups.len()];
    let fabrics = model.ropes.iter().map(|rope| rope.group).chain(model.cloths.iter().map(|cloth| cloth.group));
    fabrics.for_each(|group| is_woven[group as usize] = true);
    let sphere = |row: usize| {
        let nature = Nature::of(model, bodies, row);
        let inner =
            if nature.collisions == Collisions::None { f64::NAN } else { Shape::of(bodies, row).inner_radius() };
        let aloof = nature.passes_through(nature).is_some() || is_woven[bodies.roster.group[row] as usize];
        Sphere { centre: bodies.vector(Column::POSITION, row), radius: (1.0 - SLIGHT) * inner, aloof }
    };
    let spheres: Vec<_> = (0..count).map(sphere).collect();
    if grid::search(&spheres, most, &mut Pairs::default()) {
        return None;
    }
    let others = |row: usize| spheres.iter().filter(|other| spheres[row].overlaps(other)).count().saturating_sub(1);
    let firsts = bodies.roster.ranges.iter().filter(|rows| rows.len() > SAMPLE).map(|rows| rows.start).take(SAMPLE);
    let rows = firsts.chain((0..count).step_by(count.div_ceil(SAMPLE)));
    let (row, others) = rows.map(|row| (row, others(row))).min_by_key(|&(_, others)| std::cmp::Reverse(others))?;
    let problem = format!(
        "`{}` lies inside {others} other bodies, and the scene is past the limit of {} overlapping pairs: give each its \
         own `position`, or a smaller size, or `collisions = \"none\"`",
        model.name_of(state, row),
        limits::OVERLAPS
    );
    Some((row, problem))
}
