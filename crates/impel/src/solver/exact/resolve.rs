//! Settles one instant: overlap, then impacts, then which contacts are left at rest and with what forces.

use std::sync::Arc;

use super::cache::{Contact, take_pair};
use super::constraints::Constraints;
use super::contacts::{LOOKOUT, Search};
use super::depenetration::{Displacement, is_strained, separate};
use super::propagation::{Propagation, Snaps};
use super::rows::Rank;
use super::{budget, rates, rescue, strength};
use crate::joints::Bound;
use crate::model::Model;
use crate::solver::broad_phase::Pairs;
use crate::solver::{ContactEvent, Needs, step_limits};
use crate::state::{Column, State};

/// Returns whether any position or velocity changed, and what the next step needs.
pub fn instant(
    all: &mut Constraints,
    impacts: &mut Propagation,
    model: &Model,
    state: &mut State,
    pairs: &mut Pairs,
    contact_events: &mut Vec<ContactEvent>,
) -> (bool, Needs) {
    all.yields.clear();
    let old = Arc::clone(&state.solver.exact.contacts);
    look(all, model, state, pairs, &old);
    contact_events.append(&mut all.contacts.merging);
    let mut changed = undo_strain(all, model, state, pairs, &old);
    impacts.find_rest_speeds(all, state);
    report_contact_events(all, impacts, model, &old, contact_events);
    budget::pass_time(state, all.system.rows.len());
    let struck = loop {
        match impacts.run(all, model.world.dimensions, state) {
            Ok(struck) => break struck,
            Err(Snaps(link)) => super::breaking::remove(&mut state.links, link),
        };
        all.build(model, state);
        changed = true;
    };
    keep_resting(all, impacts, model, state);
    (changed || struck, measure_forces(all, impacts.noise, model, state))
}

/// Makes the rows of whatever touches now.
fn look(all: &mut Constraints, model: &Model, state: &State, pairs: &mut Pairs, old: &[Contact]) {
    let lookout = if old.is_empty() { 0.0 } else { LOOKOUT };
    pairs.find(model, state, |_, size| lookout * size);
    all.contacts.find(model, state, Search::touching(&pairs.list, old, state));
    all.build(model, state);
}

/// Returns whether there was any.
fn undo_strain(all: &mut Constraints, model: &Model, state: &mut State, pairs: &mut Pairs, old: &[Contact]) -> bool {
    let was_strained = is_strained(all, state);
    if was_strained {
        let before = (!state.solver.jammed).then(|| state.clone());
        separate(all, model, state, pairs, old);
        look(all, model, state, pairs, old);
        if !state.solver.jammed && rescue::free_the_stuck(&all.contacts.list, model, state, old) {
            separate(all, model, state, pairs, old);
            look(all, model, state, pairs, old);
        }
        all.displacement = before.map(|before| Displacement::between(before, state));
    }
    state.solver.jammed = was_strained && is_strained(all, state);
    was_strained
}

/// Reports the pairs with a point that is new, and not on its way apart.
fn report_contact_events(
    all: &Constraints,
    impacts: &Propagation,
    model: &Model,
    mut old: &[Contact],
    contact_events: &mut Vec<ContactEvent>,
) {
    let mut start = 0;
    for pair in all.contacts.list.chunk_by(Contact::is_same_pair) {
        let rested = take_pair(&mut old, pair[0].candidate.key);
        let arrives = |(k, contact): (usize, &Contact)| {
            contact.is_new(model, rested, impacts.bounces(all, k)) && all.opening_speed(k) <= impacts.noise
        };
        if (start..).zip(pair).any(arrives) {
            contact_events.push(pair[0].candidate.key);
        }
        start += pair.len();
    }
}

/// Drops the contacts that are parting, and leaves fresh rows of the rest.
fn keep_resting(all: &mut Constraints, impacts: &Propagation, model: &Model, state: &mut State) {
    all.contacts.list.iter().for_each(|contact| state.solver.scale.include(contact.point.point));
    let rests = |(k, &most): (usize, &f64)| all.opening_speed(k) <= most;
    let mut resting = impacts.rest_speeds.iter().enumerate().map(rests).collect::<Vec<_>>().into_iter();
    if all.retain_contacts(|_| resting.next() == Some(true)) {
        all.build(model, state);
    } else {
        all.system.rows.iter_mut().for_each(|row| row.reset());
    }
}

/// Finds the rows' forces where they can be trusted, and returns what the next step needs.
fn measure_forces(all: &mut Constraints, noise: f64, model: &Model, state: &State) -> Needs {
    all.survey(model, state);
    let of_bodies = step_limits::of_bodies(model, state);
    let limited = |all: &Constraints| {
        let mut needs = of_bodies;
        rates::limit(all, model, state, None, &mut needs);
        needs
    };
    let needs = limited(all);
    if needs.step.is_infinite() || all.system.rows.is_empty() || state.solver.budget.is_busy() || state.solver.jammed {
        return needs;
    }
    probe_forces(all, noise, state, needs.step);
    limited(all)
}

/// Finds the forces in the rows, from the impulses that a step of this length would need. They are what a sample shows,
/// where the next solve starts, and what bounds the next step.
fn probe_forces(all: &mut Constraints, noise: f64, state: &State, length: f64) {
    let before = all.system.bodies.twists.clone();
    all.joints.predict(&all.system, 0..before.len(), length);
    all.bend_friction(length);
    for index in 0..all.islands.count() {
        let island = all.island(index);
        island.joints.find_curvatures(island.system, island.joint_blocks, length);
    }
    for (k, joint) in all.joints.rows.iter().enumerate() {
        let (speed, is_idle) =
            (all.system.speed(k), joint.bound == Bound::AtLeast && all.joints.forces[k].force == 0.0);
        all.system.rows[k].pinned = is_idle && (joint.is_slack() || speed > noise);
        all.system.rows[k].bias = 2.0 * joint.curvature - if joint.bound.is_speed() { 0.0 } else { speed };
    }
    for (body, twist) in all.system.bodies.each().filter(|(body, _)| body.rank != Rank::Fixed) {
        twist.linear += state.bodies.vector(Column::ACCELERATION, body.index) * length;
        state.loads.spin_up.get(body.index).into_iter().for_each(|spin_up| twist.angular += spin_up * length);
    }
    all.warm_start(length);
    for index in 0..all.islands.count() {
        let island = &mut all.island(index);
        strength::soften(island, length, length);
        island.solve(length);
    }
    all.record_forces(length, 1.0);
    all.system.bodies.twists = before;
}
