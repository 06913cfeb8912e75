//! Which laws a scene has.

use super::drag::Drag;
use super::flex::Flex;
use super::formula::Typed;
use super::grab::Grab;
use super::gravitation::Gravitation;
use super::joint_spring::{self, JointSprings};
use super::pair::Pairwise;
use super::spring::Springs;
use super::term::{Cause, Term, Variation};
use super::weight::Weight;
use super::{Closure, Law};
use crate::batch::named_by;
use crate::model::{Force, ForceKind, Formula, Model};
use crate::state::{Layers, Spare};

/// The law of each type of force.
fn law(model: &Model, force: &Force) -> Box<dyn Law> {
    let on_many = model.starts_with_many(&force.on);
    let typed = |law: Typed| Box::new(law.with_torque(force.torque.as_ref()));
    match &force.kind {
        ForceKind::Force(force) => typed(Typed::force(force, on_many)),
        ForceKind::Acceleration(acceleration) => typed(Typed::acceleration(acceleration, on_many)),
        ForceKind::Potential(potential) => typed(Typed::potential(model, potential, on_many)),
        ForceKind::Drag(drag) => Box::new(Drag::new(drag)),
        ForceKind::Gravitation(law) => Box::new(Gravitation::new(model, &force.on, law)),
        ForceKind::Pair(pair) => Box::new(Pairwise::new(model, pair)),
    }
}

impl Force {
    /// The formulas of its law, without its `where`.
    pub(crate) fn formulas(&self) -> Vec<&Formula> {
        match &self.kind {
            ForceKind::Force(formula) | ForceKind::Acceleration(formula) => {
                [formula].into_iter().chain(&self.torque).collect()
            }
            ForceKind::Potential(formula) => vec![formula],
            ForceKind::Drag(drag) => [&drag.linear, &drag.quadratic, &drag.flow].into_iter().flatten().collect(),
            ForceKind::Gravitation(gravitation) => vec![&gravitation.constant],
            ForceKind::Pair(pair) => vec![&pair.formula],
        }
    }
}

fn variation(model: &Model, force: &Force, law: &dyn Law) -> Variation {
    let of = |formula: &Formula| Variation::of(model, formula);
    let own = match (&force.kind, law.acceleration()) {
        _ if law.is_mutual() => Variation::WithTime,
        (kind, acceleration) if matches!(kind, ForceKind::Drag(_)) || acceleration.is_none() || law.turns() => {
            force.formulas().into_iter().map(of).fold(Variation::WithMotion, Ord::max)
        }
        (_, acceleration) => acceleration.as_ref().map_or(Variation::WithTime, of),
    };
    force.region.iter().map(|region| of(region).max(Variation::WithMotion)).fold(own, Ord::max)
}

/// Everything that accelerates the bodies, in the order in which it is summed.
pub fn terms(model: &Model, closures: &[Closure], spare: &mut Spare) -> Vec<Term> {
    let (mut terms, mut gates, mut drags) = (Vec::new(), Layers::default(), Layers::default());
    if let Some(gravity) = &model.gravity {
        let mut term = Term::new(Cause::Weight, Box::new(Weight::new(gravity)));
        term.variation = Variation::of(model, gravity);
        terms.push(term);
    }
    for (place, force) in model.forces.iter().enumerate() {
        let mut term = Term::new(Cause::Force(place), law(model, force));
        term.on = force.on.clone();
        term.variation = variation(model, force, &*term.law);
        term.names = named_by(force.formulas().into_iter().chain(&force.region));
        term.gate = force.region.as_ref().map(|_| gates.take(&force.on)).map(|layer| gates.column(layer, spare));
        if let ForceKind::Drag(drag) = &force.kind {
            (term.drag, term.slot) = (Some(Drag::new(drag)), drags.take(&force.on));
        }
        terms.push(term);
    }
    for (place, closure) in closures.iter().enumerate() {
        let mut term = Term::new(Cause::Force(model.forces.len() + place), Box::new(closure.clone()));
        term.on = closure.on.clone();
        terms.push(term);
    }
    if !model.link_sets.is_empty() {
        let mut halves = [false, true].map(|viscous| Term::new(Cause::Springs, Box::new(Springs::new(model, viscous))));
        let lengths = model.live_lengths.iter().map(|(length, _)| Variation::of(model, length));
        halves[0].variation = lengths.fold(Variation::WithMotion, Ord::max);
        terms.extend(halves);
    }
    for (place, set) in joint_spring::sets(model) {
        let half =
            |is_viscous| Term::new(Cause::Joint(place), Box::new(JointSprings { set: set.link_set, is_viscous }));
        terms.extend([false, true].map(half));
    }
    terms.extend(Flex::new(model).map(|flex| Term::new(Cause::Bending, Box::new(flex))));
    terms.push(Term::new(Cause::Grab, Box::new(Grab)));
    terms
}
