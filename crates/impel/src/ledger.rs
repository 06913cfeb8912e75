//! Where the energy is, and where it came from.

use glam::DVec3;

use crate::forces::{BodyRanges, Forces};
use crate::model::Model;
use crate::solver::{Counters, rigid};
use crate::state::{Column, Moment, State};

/// The ledger's own entries, beside which each force and each joint has one.
pub const ACCOUNTS: [&str; 6] = ["contacts", "merges", "links", "rules", "drives", "rates"];

/// What a run has come to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The time reached.
    pub t: f64,
    /// How many steps that took.
    pub steps: u64,
    /// How many bodies there are.
    pub bodies: usize,
    /// The steppers that have had a share, joined by `+`: such as `adaptive`, `verlet`, `euler` or `adaptive+verlet`.
    pub integrator: &'static str,
    /// Of the free bodies.
    pub momentum: [f64; 3],
    /// The ledger, unless the run was begun [without one](crate::Simulation::without_ledger).
    pub energy: Option<Energy>,
    /// How the bodies are stepped, and how much work that has been.
    pub counters: Counters,
    /// The first 10,000 firings of named rules that have not been [taken](crate::Simulation::take_events).
    pub events: Vec<Event>,
}

/// The energy ledger: `kinetic + potential = start + Σ work + error`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Energy {
    /// Kinetic and potential, at the start.
    pub start: f64,
    /// Of the free bodies, their spin included.
    pub kinetic: f64,
    /// Of the forces that have a conserved potential.
    pub potential: f64,
    /// The energy added by each other force, and by each joint, `contacts`, `merges`, `links`, `rules`, `drives` and `rates`
    /// where they did any work. Each is measured from its own forces or impulses.
    pub work: Vec<(String, f64)>,
    /// What the stepping itself has gained or lost.
    pub error: f64,
    /// The most energy that has changed hands: the highest kinetic energy so far, or the largest entry of `work`.
    pub turnover: f64,
}

impl Energy {
    /// Whether the `error` is within a hundredth of the `turnover`. If not, the motion should not be trusted.
    pub fn closes(&self) -> bool {
        /// Where nothing moves, the error is the round-off of the potential, and what settling into contact takes.
        const AT_REST: f64 = 1e-6;
        self.error.abs() <= 0.01 * self.turnover + AT_REST * self.start.abs().max(self.potential.abs())
    }
}

/// One firing of a named rule.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// When.
    pub t: f64,
    /// The rule's name.
    pub rule: String,
    /// The body that it fired for, if any.
    pub body: Option<String>,
}

/// Of some free bodies.
pub fn kinetic(model: &Model, indices: &BodyRanges, state: &State) -> f64 {
    let (bodies, mass) = (&state.bodies, state.bodies.column(Column::MASS));
    let of_body = |index: usize| {
        let spins = bodies.vector(Column::SPIN, index) != DVec3::ZERO;
        let spin = if spins { rigid::spin_energy(model.world.dimensions, bodies, index) } else { 0.0 };
        0.5 * mass[index] * bodies.vector(Column::VELOCITY, index).length_squared() + spin
    };
    indices.iter().cloned().flatten().map(of_body).fold(0.0, |sum, energy| sum + energy)
}

/// Kinetic and potential energy together.
pub fn total(model: &Model, forces: &mut Forces, state: &State) -> f64 {
    forces.follow(state);
    kinetic(model, &forces.free, state) + forces.potential(&Moment::of(model, state))
}

pub fn momentum(forces: &Forces, state: &State) -> [f64; 3] {
    let mass = state.bodies.column(Column::MASS);
    let along = |column| {
        let velocity = state.bodies.column(column);
        forces.free.iter().cloned().flatten().fold(0.0, |sum, index| sum + mass[index] * velocity[index])
    };
    Column::VELOCITY.map(along)
}

/// The ledger of a run that began with the energy `start`, and whose kinetic energy has been as high as `peak`.
/// `names` are those of the named accounts.
pub fn energy(model: &Model, names: &[&str], forces: &mut Forces, state: &State, [start, peak]: [f64; 2]) -> Energy {
    let (kinetic, potential) = (kinetic(model, &forces.free, state), forces.potential(&Moment::of(model, state)));
    let joints = model.joint_sets.len();
    let working = (0..joints).filter(|&place| state.work.named[place] != 0.0);
    let named = forces.measured().filter(|&place| place >= joints).chain(working);
    let of_forces = named.map(|place| (names[place].to_owned(), state.work.named[place]));
    let sums = &state.work;
    let others =
        ACCOUNTS.into_iter().zip([sums.contacts, sums.merges, sums.links, sums.rules, sums.drives, sums.rates]);
    let others = others.filter(|&(_, done)| done != 0.0).map(|(name, done)| (name.to_owned(), done));
    let work: Vec<_> = of_forces.chain(others).collect();
    let error = kinetic + potential - start - work.iter().map(|(_, done)| done).sum::<f64>();
    let turnover = work.iter().map(|(_, done)| done.abs()).fold(peak.max(kinetic), f64::max);
    Energy { start, kinetic, potential, work, error, turnover }
}
