//! What the forces and rules mean for how each body may be stepped.

use std::ops::Range;

use super::modes::ends;
use crate::batch::named_by;
use crate::collide;
use crate::forces::{Cause, Forces, Term, Variation, without};
use crate::model::{Follower, Follows, Force, ForceKind, Joint, Link, Members, Model, Selection, Trigger, reads_own};
use crate::state::{BodyRanges, Column, State, joined};

/// Sorted ranges of bodies. They follow from the model and from which bodies there are.
#[derive(Debug, Default)]
pub struct Influences {
    /// Those whose acceleration or mass may change while they stand still. They never sleep.
    pub unsteady: Vec<Range<usize>>,
    /// Those whose bounces have to end a step: they are linked, their flight is no parabola, or a `when` looks at it.
    pub constrained: Vec<Range<usize>>,
}

impl Influences {
    pub fn new(model: &Model, state: &State, forces: &Forces) -> Self {
        let bodies = &state.bodies;
        let is_animated = |follower: &Follower| {
            !matches!(follower.target, Follows::Param { .. })
                && Variation::of(model, &follower.formula) > Variation::WithMotion
        };
        if !model.animations.is_empty() && model.followers.iter().any(is_animated) {
            return Self { unsteady: bodies.select(&Selection::All), constrained: bodies.select(&Selection::All) };
        }
        let rated = || model.rates.iter().map(|rate| bodies.roster.ranges[rate.group as usize].clone());
        let has_mass = |indices: &BodyRanges| {
            indices.iter().cloned().flatten().any(|body| bodies.column(Column::MASS)[body] != 0.0)
        };
        let is_fixed = |sources| {
            let sources = bodies.select(sources);
            model.rates.is_empty() && !has_mass(&without(&sources, &forces.fixed))
        };
        let variation = |term: &Term| match term.cause {
            // The pull of fixed bodies alone is a field like any other.
            Cause::Force(place)
                if let Some(Force { kind: ForceKind::Gravitation(law), region: None, .. }) =
                    model.forces.get(place)
                    && is_fixed(&law.sources) =>
            {
                Variation::of(model, &law.constant).max(Variation::WithMotion)
            }
            Cause::Force(_) if term.law.turns() => Variation::WithTime,
            _ => term.variation,
        };
        let under = |least: Variation| {
            let terms = forces.terms.iter().filter(move |&term| variation(term) >= least);
            terms.flat_map(|term| term.all_indices().iter().cloned()).chain(rated())
        };
        let indices_of =
            |names: Vec<Members>| names.into_iter().filter_map(|name| state.bearer(name)).map(|body| body..body + 1);
        let mut constrained: Vec<_> = under(Variation::WithMotion).collect();
        constrained.extend(state.links.iter().flat_map(|link| ends(state, link)).map(|body| body..body + 1));
        for rule in &model.rules {
            if let Trigger::When(condition) = &rule.trigger {
                constrained.extend(indices_of(named_by([condition])));
                if reads_own(condition) {
                    constrained.extend(bodies.select(rule.on.as_ref().unwrap_or(&Selection::All)));
                }
            }
        }
        // Sleep is ended by a change of acceleration, which a torque or a live joint does not show.
        let is_unsteady = |link: &&Link| {
            let is_tuned = |joint: &Joint| joint.spring.iter().any(|spring| !spring.inputs().is_empty());
            link.is_live() || link.joint.as_deref().is_some_and(|joint| joint.motor.is_some() || is_tuned(joint))
        };
        let held = state.links.iter().filter(is_unsteady).flat_map(|link| ends(state, link)).map(|body| body..body + 1);
        Self { unsteady: joined(under(Variation::WithTime).chain(held).collect()), constrained: joined(constrained) }
    }
}

/// The indices of a state's independent bodies. An input may have grabbed one, or given a point a size.
pub fn independent_bodies(model: &Model, state: &State) -> Vec<Range<usize>> {
    if model.independence.is_empty() || state.grabbed.is_some() {
        return Vec::new();
    }
    let (roster, any_meet) = (&state.bodies.roster, collide::any_can_meet(model, &state.bodies));
    let is_independent = |indices: &Range<usize>| {
        let (group, is_born) =
            (roster.group[indices.start], roster.ids[indices.start].0 as usize >= roster.indices.len());
        let passes = !any_meet || !collide::is_solid(model, &state.bodies, indices.start);
        is_born && passes && model.independence.includes(group)
    };
    state.bodies.stretches().filter(is_independent).collect()
}
