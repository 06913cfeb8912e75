//! Newton's gravitation, softened by a length ε:
//!
//! U = −G·m₁·m₂ / √(r² + ε²)
//!
//! The sums themselves are in `impel-gravity`. This file says who pulls whom, and picks the method.

use impel_gravity::{Field, Multipole, Role, System};

use super::{Accelerations, BodyRanges, Law, intersect};
use crate::model::{self, Formula, Integrator, Method, Model, Selection};
use crate::state::{Mobility, Moment};

/// Among more sources than this, some pair is always near enough to keep Verlet's step short by its pull.
const FEW_SOURCES: usize = 64;

/// The pull of `sources` on the bodies of a force's `on`.
pub struct Gravitation {
    law: model::Gravitation,
    /// G, unless a param can change it.
    constant: Option<f64>,
    /// Whether every source is in `on` and every body of `on` is a source, those not yet born included.
    is_reciprocal: bool,
    /// Each body's; empty while all pull and are pulled.
    roles: Vec<Role>,
    multipole: Multipole,
}

impl Gravitation {
    pub fn new(model: &Model, on: &Selection, law: &model::Gravitation) -> Self {
        let mut law = law.clone();
        // The adaptive stepper cannot follow an approximate force.
        if law.method == Method::Auto && model.world.integrator == Integrator::Adaptive {
            law.method = Method::Direct;
        }
        Self {
            constant: without_inputs(&law.constant),
            is_reciprocal: includes(model, on, &law.sources) && includes(model, &law.sources, on),
            law,
            roles: Vec::new(),
            multipole: Multipole::default(),
        }
    }

    #[inline]
    fn assign_roles(&mut self, at: &Moment, on: &BodyRanges) {
        let bodies = &at.state.bodies;
        self.roles.clear();
        let all_pull = matches!(self.law.sources, Selection::All);
        if all_pull && matches!(on, [indices] if indices.len() == bodies.len()) {
            return;
        }
        self.roles.resize(bodies.len(), Role { pulls: all_pull, pulled: false });
        for indices in on {
            self.roles[indices.clone()].iter_mut().for_each(|role| role.pulled = true);
        }
        if let Selection::Listed(listed) = &self.law.sources {
            for &members in listed {
                self.roles[bodies.indices_of(members)].iter_mut().for_each(|role| role.pulls = true);
            }
        }
    }

    /// Whether many free bodies are pulled. A few are promised textbook accuracy.
    #[inline]
    fn pulls_many(&self, at: &Moment) -> bool {
        let (world, mobility) = (&at.model.world, &at.state.bodies.roster.mobility);
        let is_pulled =
            |&index: &usize| mobility[index] == Mobility::Free && self.roles.get(index).is_none_or(|role| role.pulled);
        world.is_many(mobility.len()) && world.is_many((0..mobility.len()).filter(is_pulled).count())
    }

    #[inline]
    fn add_to(&mut self, at: &Moment, field: &mut Field) {
        let system = System {
            position: at.position,
            mass: at.mass(),
            roles: &self.roles,
            g: self.constant.unwrap_or_else(|| self.law.constant.scalar(|input| at.read(input, 0))),
            softening: self.law.softening,
        };
        match self.law.method {
            Method::Direct => impel_gravity::direct(&system, field),
            Method::Auto if !(self.pulls_many(at) && Multipole::wins(&system, self.law.accuracy)) => {
                impel_gravity::direct(&system, field)
            }
            Method::Auto | Method::Multipole => self.multipole.add(&system, self.law.accuracy, field),
        }
    }

    /// Σ share·m·φ over the bodies that are pulled, where φ is the potential of the present sources.
    fn energy(&mut self, at: &Moment, share: impl Fn(usize) -> f64) -> f64 {
        let mass = at.mass();
        let [mut x, mut y, mut potential] = std::array::from_fn(|_| vec![0.0; mass.len()]);
        self.add_to(at, &mut Field { acceleration: [&mut x, &mut y, &mut []], potential: &mut potential });
        (0..mass.len())
            .filter(|&index| mass[index] != 0.0)
            .map(|index| share(index) * mass[index] * potential[index])
            .sum()
    }
}

impl Law for Gravitation {
    fn accelerate(&mut self, at: &Moment, on: &BodyRanges, out: &mut Accelerations) {
        self.assign_roles(at, on);
        let [x, y, z] = out;
        let z: &mut [f64] = if at.dimensions() == 3 { z } else { &mut [] };
        self.add_to(at, &mut Field { acceleration: [x, y, z], potential: &mut [] });
    }

    /// A source that pulls without being pulled back does work, unless it stays where it is.
    fn is_conservative(&self, start: &Moment, on: &BodyRanges) -> bool {
        if self.is_reciprocal {
            return true;
        }
        let bodies = &start.state.bodies;
        let sources = bodies.select(&self.law.sources);
        let within = |indices: &BodyRanges, index| indices.iter().any(|range| range.contains(&index));
        let all_pull_back = on.iter().cloned().flatten().all(|index| within(&sources, index));
        let none_unborn = bodies.roster.ranges.iter().all(|group| !group.is_empty());
        let unborn_source = (0..start.model.groups.len())
            .any(|group| bodies.roster.ranges[group].is_empty() && includes_group(&self.law.sources, group));
        let is_answered = |index| all_pull_back && none_unborn && within(on, index);
        !unborn_source
            && sources
                .iter()
                .cloned()
                .flatten()
                .all(|index| bodies.roster.mobility[index] == Mobility::Fixed || is_answered(index))
    }

    fn potential(&mut self, at: &Moment, on: &BodyRanges) -> f64 {
        self.assign_roles(at, on);
        let is_mutual: Vec<_> = self.roles.iter().map(|&role| role == Role::MUTUAL).collect();
        // Two bodies that pull each other share one potential energy.
        let mut energy = self.energy(at, |index| if is_mutual.get(index) == Some(&false) { 1.0 } else { 0.5 });
        // What such a body has from a one-way source is its own, so the other half of that is still to come.
        if self.roles.iter().any(|role| role.pulls && !role.pulled) {
            for role in &mut self.roles {
                *role = Role { pulls: role.pulls && !role.pulled, pulled: *role == Role::MUTUAL };
            }
            energy += self.energy(at, |_| 0.5);
        }
        energy
    }

    /// A fast body feels too little from afar to shorten the step in time. So the rate at which it passes a source counts,
    /// unless it is one of many.
    fn passing_rate(&mut self, at: &Moment, on: &BodyRanges) -> f64 {
        let (bodies, mut fastest) = (&at.state.bodies, 0.0f64);
        let all = bodies.select(&self.law.sources).into_iter().flatten().filter(|&index| at.mass()[index] > 0.0);
        let sources: Vec<_> = all.take(FEW_SOURCES + 1).collect();
        if sources.len() > FEW_SOURCES {
            return 0.0;
        }
        let few = bodies.roster.ranges.iter().filter(|group| !at.model.world.is_many(group.len()));
        let on = intersect(&few.cloned().collect::<Vec<_>>(), on);
        for source in sources {
            let (place, velocity) = (at.position_of(source), at.velocity_of(source));
            for index in on.iter().cloned().flatten() {
                let distance = place.distance_squared(at.position_of(index)) + self.law.softening.powi(2);
                if distance > 0.0 {
                    fastest = fastest.max(velocity.distance_squared(at.velocity_of(index)) / distance);
                }
            }
        }
        fastest.sqrt()
    }

    fn is_mutual(&self) -> bool {
        true
    }
}

fn without_inputs(formula: &Formula) -> Option<f64> {
    formula.inputs().is_empty().then(|| formula.scalar(|_| f64::NAN))
}

fn includes_group(selection: &Selection, group: usize) -> bool {
    match selection {
        Selection::All => true,
        Selection::Listed(listed) => {
            listed.iter().any(|members| members.group as usize == group && members.index.is_none())
        }
    }
}

/// Whether `outer` names every body that `inner` can ever hold.
fn includes(model: &Model, outer: &Selection, inner: &Selection) -> bool {
    match inner {
        Selection::All => (0..model.groups.len()).all(|group| includes_group(outer, group)),
        Selection::Listed(listed) => listed.iter().all(|members| {
            includes_group(outer, members.group as usize)
                || matches!(outer, Selection::Listed(all) if all.contains(members))
        }),
    }
}
