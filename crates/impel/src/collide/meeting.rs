//! Which bodies can meet.

use crate::model::{Collisions, Model};
use crate::state::{Bodies, Column, Mobility};

/// What happens when two bodies meet: [`Collisions::None`] if they pass through each other.
#[inline]
pub fn meeting(model: &Model, bodies: &Bodies, a: usize, b: usize) -> Collisions {
    let choice = |row: usize| model.groups[bodies.roster.group[row] as usize].collisions;
    let choice = choice(a).max(choice(b));
    let never = choice == Collisions::None
        || lacks(model, bodies, a) & lacks(model, bodies, b) != 0
        || (!(model.ropes.is_empty() && model.cloths.is_empty()) && are_joined(model, bodies, a, b));
    if never { Collisions::None } else { choice }
}

/// Whether any two bodies might meet. It may say yes where only a rope's or a cloth's neighbours could.
pub fn any_can_meet(model: &Model, bodies: &Bodies) -> bool {
    let mut seen = 0u8;
    let groups = model.groups.iter().zip(&bodies.roster.ranges);
    groups.filter(|(group, _)| group.collisions != Collisions::None).flat_map(|(_, rows)| rows.clone()).any(|row| {
        let own = lacks(model, bodies, row);
        let fresh = seen >> own & 1 == 0;
        let meets = (fresh || own == 0) && (0..8).any(|other| seen >> other & 1 == 1 && other & own == 0);
        seen |= 1 << own;
        meets
    })
}

/// A bit each for size, freedom and mass. Two bodies that lack the same one never meet, but merging takes no mass.
#[inline]
fn lacks(model: &Model, bodies: &Bodies, row: usize) -> u8 {
    let merges = || model.groups[bodies.roster.group[row] as usize].collisions == Collisions::Merge;
    u8::from(bodies.shape(row).is_point())
        | u8::from(bodies.roster.mobility[row] != Mobility::Free) << 1
        | u8::from(bodies.column(Column::MASS)[row] == 0.0 && !merges()) << 2
}

/// Whether two bodies are neighbours in a rope or a cloth, or exempt for having started inside one another.
/// Neighbours are the particles next to each other, and any that are thick enough to touch at rest.
fn are_joined(model: &Model, bodies: &Bodies, a: usize, b: usize) -> bool {
    let roster = &bodies.roster;
    let ids = [roster.ids[a].min(roster.ids[b]), roster.ids[a].max(roster.ids[b])];
    let rope = |row: usize| model.ropes.binary_search_by_key(&roster.group[row], |rope| rope.group).ok();
    if roster.group[a] != roster.group[b] {
        let is_link = |pair: Option<&[_; 2]>| pair.is_some_and(|&[p, q]| [p, q] == ids || [q, p] == ids);
        let mut ropes = [a, b].into_iter().filter_map(rope).map(|rope| &model.ropes[rope].nodes);
        return ropes.any(|nodes| is_link(nodes.first_chunk()) || is_link(nodes.last_chunk()))
            || model.exempt.binary_search(&ids).is_ok();
    }
    let radii = bodies.column(Column::RADIUS)[a] + bodies.column(Column::RADIUS)[b];
    if let Ok(cloth) = model.cloths.binary_search_by_key(&roster.group[a], |cloth| cloth.group) {
        let cloth = &model.cloths[cloth];
        let [p, q] = ids.map(|id| i64::from(id.0) - i64::from(cloth.ids.start));
        let columns = cloth.columns as i64;
        let (across, down) = (q % columns - p % columns, q / columns - p / columns);
        let at_rest = cloth.across * across as f64 + cloth.down * down as f64;
        return across.abs().max(down.abs()) <= 1 || at_rest.length_squared() <= radii * radii;
    }
    let links = ids[1].0 - ids[0].0;
    rope(a).is_some_and(|rope| links == 1 || f64::from(links) * model.ropes[rope].spacing <= radii)
}
