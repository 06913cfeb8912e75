//! Keeps the energy of jointed islands at any step.
//!
//! RATTLE's energy error is bounded only at a steady step, and grows with the step's square. A whipping chain changes its
//! step all the time, so at a coarse one the error would wander, upward too. Each step's error is therefore measured:
//!
//! ε = K₁ − K₀ − v·(Δp₀ + Δp₁) − the work that the rows entered in the ledger
//!
//! where v is the twist during the drift and Δp the momentum of each kick. Once the sum of ε leaves a narrow band, the
//! velocities are scaled to take it back: a projection onto the energy's level set. At a fine step it stays in the band.

use glam::{DMat3, DVec3};

use super::Step;
use super::island::Island;
use super::rows::{Rank, SolverBodies, SolverBody, Twist};
use crate::state::Bodies;

/// The band, as a share of the most kinetic energy that the island has had…
const BAND: f64 = 1e-5;
/// …plus this share of its weight times its shortest length, so that round-off does not stir what is at rest.
const FLOOR: f64 = 1e-7;
/// The most that one step changes a velocity by, as a share of it. Near a turning point the rest has to wait.
const MOST_SCALING: f64 = 0.005;
/// Added to an island's inertia, as a share of its trace, since masses in a line have none about that line.
const LEAST_INERTIA: f64 = 1e-9;

/// The energy that the steps' errors have added to an island.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surplus {
    pub energy: f64,
    /// The most kinetic energy that it has had.
    peak: f64,
}

impl Surplus {
    /// Takes in a step's error, and returns whether the sum is out of the band. `lifting` is weight times length.
    pub fn add(&mut self, error: f64, kinetic: f64, lifting: f64) -> bool {
        (self.energy, self.peak) = (self.energy + error, self.peak.max(kinetic));
        self.energy.abs() > BAND * self.peak + FLOOR * lifting
    }

    /// The share by which to change velocities that hold this kinetic energy.
    pub fn scaling(&self, kinetic: f64) -> f64 {
        let factor = (1.0 - self.energy / kinetic).max(0.0).sqrt();
        (factor - 1.0).clamp(-MOST_SCALING, MOST_SCALING)
    }
}

/// What is known of one body's energy, part of the way through a step.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    /// K₀, plus the work so far.
    expected: f64,
    /// That of the first kick, and then that during the drift.
    momentum: Twist,
}

/// Follows one step.
#[derive(Debug, Default)]
pub struct Audit {
    /// By the slots of the position solve.
    entries: Vec<Entry>,
    /// By the slots of the velocity solve.
    expected: Vec<f64>,
    /// False if a contact is gone by the step's end, so that the two solves may have different islands.
    pub is_complete: bool,
}

impl Audit {
    /// `kicked` has the velocities after it.
    pub fn note_first_kick(&mut self, kicked: &SolverBodies, start: &Bodies) {
        self.entries.clear();
        self.entries.push(Entry::default());
        self.entries.extend(kicked.list.iter().zip(&kicked.twists).skip(1).map(|(body, &twist)| {
            let before = Twist::of(start, body.index);
            Entry { expected: body.kinetic_energy(&before), momentum: body.momentum(&(twist - before)) }
        }));
    }

    /// After an island's position solve, which entered `booked` in the ledger.
    pub fn note_drift(&mut self, island: &Island, mut booked: f64) {
        for slot in massive_slots(island).filter(|_| !island.joint_blocks.is_empty()) {
            let (entry, twist) = (&mut self.entries[slot], &island.system.bodies.twists[slot]);
            entry.expected += entry.momentum.dot(twist, true) + std::mem::take(&mut booked);
            entry.momentum = island.system.bodies.list[slot].momentum(twist);
        }
    }

    /// `kicked` has the velocities after it, and `drifting` those of the position solve.
    pub fn note_second_kick(&mut self, kicked: &SolverBodies, drifting: &SolverBodies) {
        self.expected.clear();
        self.expected.extend(kicked.list.iter().enumerate().map(|(slot, body)| {
            let Some(Entry { expected, momentum }) = drifting.find(body.index).map(|old| self.entries[old]) else {
                return 0.0;
            };
            // A body that tumbles keeps its angular momentum through the drift, and not its spin.
            let angular = kicked.inverse_inertias[slot] * momentum.angular;
            let drift = Twist { angular, linear: momentum.linear * body.inverse_mass };
            expected + drift.dot(&(body.momentum(&kicked.twists[slot]) - momentum), true)
        }));
    }

    /// After an island's velocity solve, which entered `booked` in the ledger.
    pub fn correct(&self, island: &mut Island, step: Step, booked: f64) {
        let Some(first) = island.joint_blocks.first().map(|&block| island.system.first_row(block)) else { return };
        let bodies = &island.system.bodies;
        // Drag's share of the rows' impulses is not counted.
        let has_drag = |&slot: &usize| bodies.list[slot].inverse_mass != bodies.list[slot].mass.recip();
        if !(self.is_complete && step.keeps_energy()) || island.slots.iter().any(has_drag) {
            return;
        }
        let mut surplus = Surplus::default();
        for k in island.system.rows_of(island.joint_blocks) {
            let part = std::mem::take(&mut island.joints.forces[k].surplus);
            surplus = Surplus { energy: surplus.energy + part.energy, peak: surplus.peak.max(part.peak) };
        }
        let (kinetic, tally) = (kinetic_energy(island), *island.tally);
        let error = kinetic - massive_slots(island).map(|slot| self.expected[slot]).sum::<f64>() - booked;
        let is_out = surplus.add(error, kinetic, tally.mass * tally.acceleration * tally.length);
        // What soft rows hold looks like a loss, so only rigid joints get a loss back.
        let is_rigid = !tally.strength.is_soft() && island.contact_blocks().is_empty();
        if is_out && (surplus.energy > 0.0 || is_rigid) && tally.strength.yielding == 0.0 {
            scale(island, &surplus);
            island.solve(step.length());
            surplus.energy += kinetic_energy(island) - kinetic;
        }
        island.joints.forces[first].surplus = surplus;
    }
}

fn massive_slots<'a>(island: &'a Island) -> impl Iterator<Item = usize> + Clone + 'a {
    island.slots.iter().copied().filter(|&slot| island.system.bodies.list[slot].rank == Rank::Massive)
}

fn kinetic_energy(island: &Island) -> f64 {
    let bodies = &island.system.bodies;
    massive_slots(island).map(|slot| bodies.list[slot].kinetic_energy(&bodies.twists[slot])).sum()
}

/// Scales an island's velocities. Unless a joint anchors it, its motion as one rigid body is left alone, and with that its
/// momentum and angular momentum. If it rests on something, only its momentum is.
fn scale(island: &mut Island, surplus: &Surplus) {
    let system = &*island.system;
    let is_anchored = system.rows_of(island.joint_blocks).any(|k| system.rows[k].is_anchored);
    let members = massive_slots(island).map(|slot| (&system.bodies.list[slot], system.bodies.twists[slot]));
    let (centre, mut rigid) = if is_anchored { Default::default() } else { rigid_motion(members.clone()) };
    if island.tally.anchors > 0 {
        rigid.angular = DVec3::ZERO;
    }
    let own = |(body, twist): (&SolverBody, Twist)| {
        let angular = if body.turns() { rigid.angular } else { twist.angular };
        twist - Twist { angular, linear: rigid.at(body.pose.position - centre) }
    };
    let kinetic: f64 = members.clone().map(|member| member.0.kinetic_energy(&own(member))).sum();
    if kinetic > 0.0 {
        let changes: Vec<_> = massive_slots(island).zip(members.map(own)).collect();
        for (slot, twist) in changes {
            island.system.bodies.twists[slot].add_scaled(&twist, surplus.scaling(kinetic), true);
        }
    }
}

/// The centre of mass of some bodies, and the twist of a rigid body that has their momentum and angular momentum.
fn rigid_motion<'a>(members: impl Iterator<Item = (&'a SolverBody, Twist)> + Clone) -> (DVec3, Twist) {
    let mass: f64 = members.clone().map(|(body, _)| body.mass).sum();
    let centre = members.clone().map(|(body, _)| body.pose.position * (body.mass / mass)).sum();
    let linear = members.clone().map(|(body, twist)| twist.linear * (body.mass / mass)).sum();
    let (mut inertia, mut momentum) = (DMat3::ZERO, DVec3::ZERO);
    for (body, twist) in members {
        let (arm, share): (DVec3, f64) = (body.pose.position - centre, body.mass / mass);
        let orbital = DMat3::from_cols_array_2d(&DVec3::AXES.map(|axis| arm.cross(axis.cross(arm)).to_array()));
        let axes = DMat3::from_quat(body.principal_rotation());
        inertia += (orbital + axes * DMat3::from_diagonal(body.moments) * axes.transpose()) * share;
        momentum += body.momentum(&twist).angular / mass + arm.cross(twist.linear - linear) * share;
    }
    let trace = inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z;
    let inverse = (inertia / trace + DMat3::IDENTITY * LEAST_INERTIA).inverse();
    (centre, Twist { angular: if trace > 0.0 { inverse * momentum / trace } else { DVec3::ZERO }, linear })
}
