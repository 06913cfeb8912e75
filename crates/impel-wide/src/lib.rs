//! The wide kernel: contacts among many bodies, eight at a time in single precision.
//!
//! A step finds its contacts once, and then takes a few substeps, each with one sweep of a position solve and one of a
//! velocity solve. A contact therefore does not converge within a step but over many, which makes it a very stiff spring.
//! Bounces go through a queue, in order of time. What comes of a step is a [`Plan`]: all that the contacts add to the
//! bodies' free flight.
//!
//! It knows no shapes beyond three closed forms, and no forces. The engine answers its questions through [`Scene`], and
//! solves its joints within the substeps through [`Joints`].

mod balls;
mod bodies;
mod broad;
mod cloth;
mod colours;
mod impacts;
mod joints;
mod lanes;
mod law;
mod layout;
mod manifolds;
mod narrow;
mod plan;
mod scene;
mod step;
mod step_control;
mod store;
mod sweep;
mod towers;
mod tree;

use std::sync::Arc;

use fearless_simd::Level;

pub use self::bodies::Units;
pub use self::cloth::{Cloth, ClothSolver, Sheet};
use self::joints::JointSubsteps;
pub use self::joints::{Bodies, Change, Demand, Joints, MOST_TAUT, Solve, Start, Stiffness, TORN};
use self::lanes::with_simd;
use self::law::{Law, RECOVERY, SOFTNESS};
use self::narrow::PARTED;
pub use self::plan::{Beginning, Columns, Drift, Plan, Renumbered, Share};
pub use self::scene::{Bounds, Material, Motion, NOBODY, Other, Outline, Properties, Roster, Scene};
use self::step::{Outcome, Request, Solver, Stepper};
use self::step_control::StepController;
pub use self::store::{Arrivals, Contacts, Record};

/// A rebound is none if it is slower than the bodies' acceleration makes them in this many substeps, or than this share of
/// the typical rebound.
const LEAST_FALL: f64 = 2.0;
const LEAST_SHARE: f64 = 0.003;
/// Across a uniform acceleration, this share of the first still holds, so that the trembling of a pile is no bounce.
const LEAST_ACROSS: f32 = 0.01;

/// No blow matters to the narrow phase while no two bodies close by this share of their size in a step.
const CALM: f32 = 0.3;

/// A step may add this share to the bodies' kinetic energy. That is checked among up to the first number of bodies, and up to the
/// second while they overlap by this share of their size. Among more, one squeeze counts for little.
const MOST_GAIN: f64 = 0.01;
const AUDITED: [usize; 2] = [64, 500];
const SQUEEZED: f32 = 0.02;

/// The bodies at the start of a step.
pub struct World<'a> {
    /// Answers questions about pairs.
    pub scene: &'a dyn Scene,
    /// The same one for as long as nothing in it changes.
    pub roster: &'a Arc<Roster>,
    /// With fresh accelerations.
    pub motion: Motion<'a>,
    /// Those that have not come there by the last step.
    pub arrivals: Arrivals<'a>,
    /// Whether anyone waits for contacts to begin.
    pub is_watched: bool,
}

/// How much has been done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Each with one narrow phase.
    pub steps: u64,
    /// Each with two sweeps.
    pub substeps: u64,
    /// The steps that were taken again, on pairs that reach further.
    pub retries: u64,
    /// How often the candidate pairs were found afresh.
    pub layouts: u64,
}

/// What the kernel carries from step to step. A clone shares everything.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// At the end of the last step.
    pub contacts: Option<Arc<Contacts>>,
    /// Since the start.
    pub counts: Counts,
    /// The worst overlap that bodies were born with and still have, as a share of their size.
    excused: f32,
    /// Whether parting has moved any since the last step.
    parted: bool,
    /// Whether no body was fast against another in it.
    is_calm: bool,
    controller: StepController,
    joints: JointSubsteps,
}

impl Memory {
    /// Looks at the bodies, and returns the length of step that they call for. Call it once before each step.
    pub fn review(&mut self, roster: &Arc<Roster>, motion: &Motion) -> f64 {
        let is_new =
            self.contacts.as_ref().is_none_or(|contacts| contacts.roster().members.len() != roster.members.len());
        match motion.dimensions {
            2 => self.controller.review::<2>(roster, motion, self.contacts.as_deref(), is_new),
            _ => self.controller.review::<3>(roster, motion, self.contacts.as_deref(), is_new),
        }
        self.step()
    }

    /// The length that the last review called for; zero before the first.
    pub fn step(&self) -> f64 {
        self.controller.step.min(self.joints.longest_step())
    }

    /// The worst overlap that is left to undo by position alone, as a share of the bodies' size, if any is.
    pub fn overlap_from_birth(&self) -> Option<f32> {
        Some(self.excused).filter(|&excused| excused > PARTED)
    }

    fn take_in(&mut self, outcome: Outcome, joints: &dyn Joints) -> Plan {
        let is_kept = self.contacts.as_ref().is_some_and(|old| Arc::ptr_eq(&old.layout, &outcome.contacts.layout));
        self.counts.layouts += u64::from(!is_kept);
        self.counts.retries += outcome.retries as u64;
        self.excused = outcome.measures.excused.max(joints.demand().error as f32);
        self.contacts = Some(Arc::new(outcome.contacts));
        outcome.plan
    }
}

/// Working memory. What it holds never affects a result.
pub struct Kernel {
    level: Level,
    /// For 2D and for 3D, made when first needed.
    steppers: [Option<Box<dyn Stepper>>; 2],
    share: Share,
}

impl Default for Kernel {
    fn default() -> Self {
        Self::with(Level::new())
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Kernel").finish_non_exhaustive()
    }
}

impl Kernel {
    fn with(level: Level) -> Self {
        Self { level, steppers: [None, None], share: Share::default() }
    }

    fn stepper(&mut self, dimensions: usize) -> &mut dyn Stepper {
        &mut **self.steppers[dimensions - 2].get_or_insert_with(|| {
            with_simd!(self.level, simd => match dimensions {
                2 => Box::new(Solver::<_, 2, 1>::new(simd)) as Box<dyn Stepper>,
                _ => Box::new(Solver::<_, 3, 3>::new(simd)),
            })
        })
    }

    /// Takes a step of this length, after a review. One that is longer or shorter than the bodies and their joints call for
    /// has more or fewer substeps.
    pub fn step(&mut self, memory: &mut Memory, world: &World, joints: &mut dyn Joints, length: f64) -> Plan {
        let (controller, mut tries) = (&mut memory.controller, 0);
        let usual = controller.step / controller.substeps() as f64;
        let excuses = std::mem::take(&mut memory.parted);
        // How often the step has been found to create energy.
        let mut gains = 0;
        let (mut outcome, units) = loop {
            let [substeps, cycles] = memory.joints.substeps(length, usual);
            let units = Units { length: controller.unit, time: length / substeps as f64, substeps };
            let tuned = controller.firmed(memory.joints.of_contacts(units, usual), length);
            let Stiffness { recovery, softness, .. } = Stiffness::refined([RECOVERY, SOFTNESS], units.time / tuned);
            let least_hop = (LEAST_FALL * controller.acceleration * units.time / units.speed()) as f32;
            let law = Law {
                recovery: if gains > 0 { 0.0 } else { recovery },
                softness,
                least_rebound: (LEAST_SHARE * controller.rebound / units.speed()) as f32,
                least_hop: if gains > 1 { law::FAR } else { least_hop },
                down: controller.down,
                across: (1.0 - controller.down.length_squared()).max(LEAST_ACROSS),
                is_parting: false,
                excuses,
                is_watched: world.is_watched,
            };
            let (old, stiffness) = (memory.contacts.as_ref(), memory.joints.stiffness(units.time / cycles as f64));
            let request = Request {
                world,
                old,
                units,
                law,
                stiffness,
                cycles,
                rebound: controller.rebound,
                is_stirred: !memory.is_calm,
                usual: length,
            };
            let outcome = self.stepper(world.motion.dimensions).step(request, joints);
            if !memory.joints.note(joints.demand(), (units, cycles), usual, tries) {
                tries += 1;
            } else if gains < 2 && self.creates_energy(&outcome, world, joints) {
                gains += 1;
            } else {
                controller.tuned = tuned;
                break (outcome, units);
            }
            memory.counts.retries += 1;
        };
        outcome.plan.steady = (controller.acceleration * units.time / units.speed()) as f32;
        memory.is_calm = outcome.measures.fastest.sqrt() * (units.substeps as f32) < CALM;
        controller.note(outcome.touches, outcome.measures.overlap(), outcome.measures.rebound() * units.speed());
        (memory.counts.steps, memory.counts.substeps) =
            (memory.counts.steps + 1, memory.counts.substeps + units.substeps as u64);
        memory.take_in(outcome, joints)
    }

    /// Whether a step's contacts add to the bodies' energy. One sweep cannot take back a push out of an overlap where a light body
    /// is squeezed between heavy ones. Such a step is taken again without the push, and then without rebound too.
    fn creates_energy(&mut self, outcome: &Outcome, world: &World, joints: &dyn Joints) -> bool {
        let (Outcome { plan, measures, .. }, World { roster, motion, .. }) = (outcome, world);
        if roster.members.len() > if measures.overlap() > SQUEEZED { AUDITED[1] } else { AUDITED[0] } {
            return false;
        }
        plan.share(motion.dimensions, [0.0, plan.length()], &mut self.share);
        let audit = if motion.dimensions == 2 { Share::work_and_energy::<2> } else { Share::work_and_energy::<3> };
        let [work, energy] = audit(&self.share, plan, motion);
        work - plan.drive_work.max(0.0) - joints.most_work() > MOST_GAIN * energy
    }

    /// One round of undoing the overlap that bodies were born with, after a review. The plan moves them and gives them no
    /// speed. `usual` is the length of the step that will follow.
    pub fn part(&mut self, memory: &mut Memory, world: &World, joints: &mut dyn Joints, usual: f64) -> Plan {
        let units = Units { length: memory.controller.unit, time: usual, substeps: 1 };
        let law = Law { recovery: 1.0, least_rebound: law::FAR, is_parting: true, excuses: true, ..Law::default() };
        let (old, stiffness) = (memory.contacts.as_ref(), Stiffness::default());
        let request = Request {
            world,
            old,
            units,
            law,
            stiffness,
            cycles: 1,
            rebound: memory.controller.rebound,
            is_stirred: false,
            usual,
        };
        let outcome = self.stepper(world.motion.dimensions).step(request, joints);
        memory.parted |= outcome.measures.excused > PARTED;
        memory.take_in(outcome, joints)
    }
}

#[cfg(test)]
mod tests;
