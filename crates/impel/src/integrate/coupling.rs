//! Which bodies' accelerations and rates may depend stiffly on which others.
//!
//! Newton's method needs only a rough Jacobian. Gravitation is left out, as is a pair force without damping on many
//! bodies: either would couple every body to every other, and an implicit step resolves them as an explicit one does.

use super::adaptive::Equations;
use super::radau::{Coupling, LANES};
use crate::batch::named_by;
use crate::forces::{Cause, Term, spring};
use crate::model::{ForceKind, Members};
use crate::state::{Column, State};

/// The most bodies that a pair force couples, without damping and with it.
const FEW_PAIRED: usize = 24;
const MOST_PAIRED: usize = 500;

/// By body. None if too many bodies damp each other.
pub fn couplings(Equations { model, dynamics, layout, from }: &Equations) -> Option<Vec<Coupling>> {
    let (shape, mut bodies) = (&layout.shape, vec![Coupling::default(); from.bodies.len()]);
    for index in dynamics.forces.awake.iter().cloned().flatten() {
        bodies[index].components.extend(layout.components(index));
    }
    for (rate, blocks) in model.rates.iter().zip(&shape.rates) {
        let named = rows_of(from, &named_by([&rate.formula]));
        for (place, index) in from.bodies.roster.ranges[rate.group as usize].clone().enumerate() {
            bodies[index].components.push(LANES * blocks.start + place);
            bodies[index].reads.extend(&named);
        }
    }
    for term in dynamics.forces.active() {
        let named = rows_of(from, &term.names);
        term.indices.iter().cloned().flatten().for_each(|index| bodies[index].reads.extend(&named));
        if let Cause::Force(place) = term.cause
            && let Some(ForceKind::Pair(pair)) = model.forces.get(place).map(|force| &force.kind)
        {
            couple_pairs(from, term, pair.cutoff, &mut bodies)?;
        }
    }
    for link in from.links.iter().filter(|link| spring::is_spring(link)) {
        let indices = link.ends.map(|end| end.body.and_then(|id| from.bodies.index_of(id)));
        let length = link.ends.iter().map(|end| end.at.abs().max_element()).fold(link.length, f64::max);
        for (own, other) in [(indices[0], indices[1]), (indices[1], indices[0])] {
            if let Some(body) = own.map(|index| &mut bodies[index]) {
                body.reads.extend(other);
                body.length = body.length.max(length);
            }
        }
    }
    Some(bodies)
}

fn rows_of(state: &State, names: &[Members]) -> Vec<usize> {
    names.iter().filter_map(|&name| state.bearer(name)).collect()
}

fn couple_pairs(state: &State, term: &Term, cutoff: Option<f64>, bodies: &mut [Coupling]) -> Option<()> {
    let members: Vec<usize> = term.indices.iter().cloned().flatten().collect();
    if members.len() > FEW_PAIRED && !term.law.reads_velocity() {
        return Some(());
    }
    if members.len() > MOST_PAIRED {
        return None;
    }
    let position = |index: usize| state.bodies.vector(Column::POSITION, index);
    for &index in &members {
        let is_near =
            |other: &&usize| cutoff.is_none_or(|cutoff| position(index).distance(position(**other)) <= cutoff);
        bodies[index].reads.extend(members.iter().filter(is_near));
    }
    Some(())
}
