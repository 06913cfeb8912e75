//! How joints take part in a step: in every solve of the contacts, and on the same velocities.
//!
//! A solve starts from what the last one added to each body. So joints give their impulses in full when a step begins, and
//! from then on only the changes.
//!
//! A joint under a force F resists being turned, as a taut string does, and that makes its bodies ring at ω² = F·b. For a
//! rod of length L, b = 2·(1/m₁ + 1/m₂)/L. The substep h follows that ringing explicitly, and would feed it with energy from
//! h·ω = 2 on. So joints ask for the substep that their *tautness* (h·ω)² needs, and give way rather than pass a limit.

use fearless_simd::Level;
use glam::DVec3;

use crate::bodies::{SolverBodies, Units};
use crate::lanes::{Quad, Twist};
use crate::scene::Motion;

/// The tautness that joints ask for, and the most that they bear.
const TAUT: f64 = 1.0;
/// See the module's description.
pub const MOST_TAUT: f64 = 3.0;

/// In a substep, no joint turns by more than this many radians.
const MOST_SWING: f64 = 0.5;

/// A joint that is swept has been pulled apart by something other than its load once it is this many lengths out.
pub const TORN: f64 = 1.0;

/// β and c of the joints that are swept, which follow the law of a contact. With β < 4·c that law only takes energy out.
const RECOVERY: f32 = 0.4;
const SOFTNESS: f32 = 0.13;

/// Heavy loads may cut the substep by this factor.
const MOST_CUT: f64 = 64.0;

/// A step is taken again if its substeps prove this many times too long, but only so often.
const TOO_LONG: f64 = 2.0;
const RETRIES: usize = 3;

/// The share of their rate that joints keep through a step, though they need less.
const EASING: f64 = 0.9;

/// The most substeps that joints ask of a step…
const MOST_SUBSTEPS: f64 = 32.0;
/// …and of one whose length was chosen before they asked.
const MOST_LATE_SUBSTEPS: f64 = 256.0;

/// The substep for which swept joints are tuned shrinks by at most this share of the time that passes.
const FIRMING: f64 = 2e-3;

/// Which solve of a substep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solve {
    /// Finds the velocities of the drift; in a round of parting, the displacements.
    Position,
    /// Follows the drift and its bounces.
    Velocity,
}

/// What joints are told as a step begins.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    /// Of all bodies.
    pub motion: Motion<'a>,
    /// By index: the slot of each body that the kernel moves, and 0 for the others.
    pub slots: &'a [u32],
    /// Of the solver bodies.
    pub units: Units,
    /// Whether it is a round of parting, which starts from rest and has only position solves.
    pub is_parting: bool,
    /// Whether any contact may push in it.
    pub has_contacts: bool,
    /// For the joints that are swept.
    pub stiffness: Stiffness,
    /// If more than one, the step has one substep, within which cloth takes this many by itself.
    pub(crate) cycles: usize,
    pub(crate) level: Level,
}

/// β and c, as in the law of a contact.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stiffness {
    /// The share of an error that a position solve undoes.
    pub recovery: f32,
    /// The share of an impulse that it lets go.
    pub softness: f32,
    /// The substep, as a share of the one for which they are tuned.
    pub share: f32,
}

impl Stiffness {
    /// The same spring in a substep that is this share as long: its stiffness at rest, β/(c·h²), stays, and so does the time
    /// h/c in which it creeps there. So a shorter substep stores no more energy in it, and only damps it more.
    pub(crate) fn refined([recovery, softness]: [f32; 2], share: f64) -> Self {
        let share = share.min(1.0) as f32;
        Self { recovery: recovery * share * share * share, softness: softness * share, share }
    }
}

/// What joints found in a step. Rates count substeps in a unit of time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    /// The rate that follows their motion closely enough.
    pub rate: f64,
    /// The greatest ω² over the step's mean forces, and the square of the greatest speed at which one turns.
    pub ringing: f64,
    /// See `ringing`.
    pub swing: f64,
    /// The longest step in which their bodies' inertias may be taken as steady, inverted.
    pub step_rate: f64,
    /// The worst error that is left to rounds of parting, as a share of its joint's length.
    pub error: f64,
    /// Whether there was only cloth, and no contact, so that it can take its substeps by itself.
    pub is_alone: bool,
}

impl Demand {
    /// The greater of each.
    pub fn with(self, other: Self) -> Self {
        Self {
            rate: self.rate.max(other.rate),
            ringing: self.ringing.max(other.ringing),
            swing: self.swing.max(other.swing),
            step_rate: self.step_rate.max(other.step_rate),
            error: self.error.max(other.error),
            is_alone: self.is_alone || other.is_alone,
        }
    }
}

/// A change in a body's velocity.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// The body's.
    pub index: u32,
    /// Likewise.
    pub slot: usize,
    /// As [`Bodies`] has them.
    pub twist: [DVec3; 2],
}

impl Twist {
    pub(crate) fn widened(self) -> [DVec3; 2] {
        [self.linear.as_dvec3(), self.angular.as_dvec3()]
    }

    pub(crate) fn narrowed([linear, angular]: [DVec3; 2]) -> Self {
        Self { linear: linear.as_vec3a(), angular: angular.as_vec3a() }
    }
}

/// The joints among the wide bodies.
pub trait Joints {
    /// Begins a step, and gives the bodies the impulses that the last one ended with. It may be begun again.
    fn begin(&mut self, start: &Start, bodies: &mut Bodies);

    /// Takes their part in one solve of a substep, before the contacts.
    fn solve(&mut self, solve: Solve, substep: usize, bodies: &mut Bodies);

    /// Whether any must have the last word. A rigid joint must: the error that a contact left in it would be undone against
    /// that contact, which would push harder still.
    fn concludes(&self) -> bool {
        false
    }

    /// If so, takes their part after the contacts.
    fn conclude(&mut self, _solve: Solve, _substep: usize, _bodies: &mut Bodies) {}

    /// Whether they can pass on a bounce of the body at an index. Any other body bounces as if it were alone, and the next
    /// solve takes out what its joints forbid.
    fn carry(&self, _index: u32) -> bool {
        false
    }

    /// Turns what an impulse would do to some bodies alone into what it does through their joints. Other bodies that it
    /// moves are appended. The time is a share of the substep.
    fn pass_on(&mut self, _time: f32, _changes: &mut Vec<Change>) {}

    /// The most energy that their motors, springs and driven ends may have added in the step.
    fn most_work(&self) -> f64 {
        0.0
    }

    /// Since the step began.
    fn demand(&self) -> Demand;
}

/// The solver bodies, as joints see them. A twist is a linear part and an angular one, which is scaled by the body's rim.
pub struct Bodies<'a, 'b> {
    pub(crate) all: &'a mut SolverBodies<'b>,
    pub(crate) dimensions: usize,
}

impl Bodies<'_, '_> {
    #[inline]
    fn read(&self, array: &[Quad], slot: usize) -> [DVec3; 2] {
        let twist = if self.dimensions == 2 { Twist::at::<2>(array, slot) } else { Twist::at::<3>(array, slot) };
        twist.widened()
    }

    /// As the solve has it so far.
    #[inline]
    pub fn velocity(&self, slot: usize) -> [DVec3; 2] {
        self.read(self.all.velocity, slot)
    }

    /// Since the step began.
    #[inline]
    pub fn shift(&self, slot: usize) -> [DVec3; 2] {
        self.read(self.all.shift, slot)
    }

    /// Adds to a velocity.
    #[inline]
    pub fn push(&mut self, slot: usize, change: [DVec3; 2]) {
        let add = if self.dimensions == 2 { Twist::add_to::<2> } else { Twist::add_to::<3> };
        add(Twist::narrowed(change), self.all.velocity, slot, 1.0);
    }
}

/// The substeps that the joints call for.
#[derive(Clone, Copy, Debug, Default)]
pub struct JointSubsteps {
    /// In a unit of time.
    rate: f64,
    step_rate: f64,
    /// The substep for which swept joints are tuned. It follows a shorter one only slowly, since a spring that stiffens
    /// under a load gains energy.
    tuned: f64,
    is_alone: bool,
}

impl JointSubsteps {
    pub fn longest_step(&self) -> f64 {
        self.step_rate.max(self.rate / MOST_SUBSTEPS).recip()
    }

    /// For a step of this length, whose contacts alone call for substeps of `usual`: its substeps, and the cycles in each.
    pub fn substeps(&self, length: f64, usual: f64) -> [usize; 2] {
        let count =
            (((length / usual).max((length * self.rate).min(MOST_LATE_SUBSTEPS)) - 1e-3).ceil() as usize).max(1);
        if self.is_alone { [1, count] } else { [count, 1] }
    }

    /// The substep that the contacts would have without the joints.
    pub fn of_contacts(&self, Units { time, substeps, .. }: Units, usual: f64) -> f64 {
        if self.rate * usual.min(time * substeps as f64) > 1.0 { usual } else { time }
    }

    /// Of the joints that are swept.
    pub fn stiffness(&self, substep: f64) -> Stiffness {
        Stiffness::refined([RECOVERY, SOFTNESS], substep / self.tuned)
    }

    /// Takes in what a step found. Returns whether it stands.
    pub fn note(&mut self, demand: Demand, (units, cycles): (Units, usize), usual: f64, retries: usize) -> bool {
        if cycles > 1 && !demand.is_alone {
            self.is_alone = false;
            return false;
        }
        let (time, length) = (units.time / cycles as f64, units.time * units.substeps as f64);
        let loaded = (demand.ringing / TAUT).max(demand.swing / (MOST_SWING * MOST_SWING)).sqrt();
        let wanted = demand.rate.max(loaded.min(MOST_CUT * demand.rate.max(usual.recip())));
        let stands = retries >= RETRIES || wanted * time <= TOO_LONG;
        (self.rate, self.step_rate) = (wanted.max(self.rate * EASING), demand.step_rate);
        if stands {
            self.tuned = time.max(self.tuned - FIRMING * length).min(TOO_LONG / demand.rate);
            self.is_alone = demand.is_alone;
        }
        stands
    }
}
