//! Bodies that become one, keeping mass, momentum, centre of mass and volume, and angular momentum if the survivor can turn.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use crate::model::Model;
use crate::solver::rigid;
use crate::state::{Bodies, BodyId, Column, Mobility, State};

/// Merges each of these pairs, and so everything that a chain of them joins.
pub fn merge(model: &Model, state: &mut State, pairs: &[[BodyId; 2]]) {
    let mut groups: BTreeMap<usize, usize> = BTreeMap::new();
    let leader = |groups: &BTreeMap<usize, usize>, mut index: usize| {
        while let Some(&next) = groups.get(&index) {
            index = next;
        }
        index
    };
    let masses = Arc::clone(&state.bodies.columns[usize::from(Column::MASS.0)]);
    let is_held = |bodies: &Bodies, index: usize| bodies.roster.mobility[index] != Mobility::Free;
    for pair in pairs {
        let [Some(a), Some(b)] = pair.map(|id| state.bodies.index_of(id).map(|index| leader(&groups, index))) else {
            continue;
        };
        let (first, second) = (a.min(b), a.max(b));
        let [first_held, second_held] = [first, second].map(|index| is_held(&state.bodies, index));
        if first == second || (first_held && second_held) {
            continue;
        }
        // A body that nothing can move takes in even a heavier one.
        let second_lives = second_held || (!first_held && masses[second] > masses[first]);
        let (survivor, absorbed) = if second_lives { (second, first) } else { (first, second) };
        absorb(model.world.dimensions, &mut state.bodies, survivor, absorbed);
        groups.insert(absorbed, survivor);
    }
    let heirs: BTreeMap<usize, usize> = groups.keys().map(|&index| (index, leader(&groups, index))).collect();
    bequeath(model, state, &heirs);
    state.remove_bodies(&heirs.into_keys().collect::<Vec<_>>());
}

fn absorb(dimensions: usize, bodies: &mut Bodies, survivor: usize, absorbed: usize) {
    let [own, gained] = [survivor, absorbed].map(|index| bodies.column(Column::MASS)[index]);
    let share = if own + gained > 0.0 { gained / (own + gained) } else { 0.5 };
    let apart = |columns| bodies.vector(columns, absorbed) - bodies.vector(columns, survivor);
    let orbit = own * share * apart(Column::POSITION).cross(apart(Column::VELOCITY));
    let whirl = orbit
        + rigid::angular_momentum(dimensions, bodies, survivor)
        + rigid::angular_momentum(dimensions, bodies, absorbed);
    if bodies.roster.mobility[survivor] == Mobility::Free {
        for columns in [Column::POSITION, Column::VELOCITY] {
            let [here, there] = [survivor, absorbed].map(|index| bodies.vector(columns, index));
            bodies.set_vector(columns, survivor, here + share * (there - here));
        }
    }
    bodies.set(Column::MASS, survivor, own + gained);

    let added = bodies.shape(absorbed).volume(dimensions);
    bodies.resize(survivor, bodies.shape(survivor).with_volume(dimensions, added));
    let moments = bodies.moments(dimensions, survivor) * (own + gained);
    if bodies.roster.mobility[survivor] == Mobility::Free && moments != DVec3::ZERO {
        let spin = rigid::inverse_inertia(moments, rigid::principal_rotation(dimensions, bodies, survivor)) * whirl;
        bodies.set_vector(Column::SPIN, survivor, spin);
    }
}

/// Passes names, links and the mouse's hold from each absorbed body to its survivor.
fn bequeath(model: &Model, state: &mut State, heirs: &BTreeMap<usize, usize>) {
    let bodies = &state.bodies;
    let names = heirs.iter().map(|(&absorbed, &survivor)| (bodies.member(absorbed), bodies.member(survivor)));
    Arc::make_mut(&mut state.heirs).extend(names);
    let heir = |id: Option<BodyId>| Some((bodies.index_of(id?)?, *heirs.get(&bodies.index_of(id?)?)?));
    state.grabbed = heir(state.grabbed).map_or(state.grabbed, |(_, survivor)| Some(bodies.roster.ids[survivor]));
    if !state.links.iter().any(|link| link.ends.iter().any(|end| heir(end.body).is_some())) {
        return;
    }
    Arc::make_mut(&mut state.links).retain_mut(|link| {
        for end in &mut link.ends {
            if let Some((absorbed, survivor)) = heir(end.body) {
                let [old, new] = [absorbed, survivor].map(|index| bodies.orientation(model.world.dimensions, index));
                (end.body, end.at) = (Some(bodies.roster.ids[survivor]), new.inverse() * (old * end.at));
            }
        }
        link.ends[0].body.is_none() || link.ends[0].body != link.ends[1].body
    });
}
