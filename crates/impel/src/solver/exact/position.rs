//! The position solve: impulses that keep every row through a step's drift.
//!
//! This is SHAKE. Impulses act along the rows as they lie at the step's start, and Newton's method makes each joint's
//! error zero at its end. Contacts are taken as flat for the step, and what that leaves is put right in the next.

use super::constraints::Constraints;
use super::energy::Audit;
use super::island::Island;
use super::strength::{self, SOFTENINGS};
use super::{Step, breaking};
use crate::joints::Bound;
use crate::solver::drives;
use crate::solver::scale::{CORRECTABLE, NEGLIGIBLE};
use crate::state::State;

/// The most rounds of Newton's method.
pub const ROUNDS: usize = 8;
/// The strain that ends them, in an island of up to `FEW` bodies and in a larger one.
const TOLERANCE: f64 = 1e-11;
const FEW: usize = 8;
const CHAIN_TOLERANCE: f64 = 1e-8;
/// The strain above which a step has failed.
const FAILURE: f64 = 1e-5;
/// A joint is jerked, and so loses energy, if its speed at the start would strain it by this much in an ordinary step.
const JERK: f64 = 1e-6;
/// A loop with more strain than this is pulled straight, as a rope between two pins is. It rings faster than a step can
/// follow, and so is damped.
const STRAIGHTENED: f64 = 3e-7;

/// Why a step cannot be taken as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objection {
    /// It should be this long.
    Cut(f64),
    /// This link, by its place in the state's list, cannot take it.
    Breaks(usize),
}

/// The strain that ends Newton's method, in an island of this many bodies.
pub fn tolerance(bodies: usize) -> f64 {
    if bodies > FEW { CHAIN_TOLERANCE } else { TOLERANCE }
}

/// Solves the rows of the step's start. `to` has the velocities after the first kick, and gets those of the drift.
pub fn solve(all: &mut Constraints, audit: &mut Audit, step: Step, to: &mut State) -> Result<(), Objection> {
    if all.system.rows.is_empty() {
        return Ok(());
    }
    begin(all, audit, step, to);
    let mut end = step.length();
    for index in 0..all.islands.count() {
        let island = &mut all.island(index);
        aim(island, step);
        if !solve_island(island, step) {
            if step.may_halve() {
                return Err(Objection::Cut(0.5 * step.length()));
            }
            solve_flat(island, step);
        }
        end = end.min(first_arrival(island, step.length()));
    }
    if end < step.length() && !step.context.partial {
        return Err(Objection::Cut(end));
    }
    match breaking::weakest_link(all, step) {
        Some(_) if step.may_halve() => return Err(Objection::Cut(0.5 * step.length())),
        Some(link) => return Err(Objection::Breaks(link)),
        None => {}
    }
    all.dashpots.record(&all.system);
    for index in 0..all.islands.count() {
        let island = &mut all.island(index);
        let booked = island.system.book(island.with_dashpots, &mut to.work);
        audit.note_drift(island, booked);
        if island.tally.strength.yielding > 0.0 {
            strength::set_yielding(island, island.tally.strength.yielding);
        }
    }
    all.system.bodies.scatter(step.model.world.dimensions, &mut to.bodies);
    Ok(())
}

/// Marks the rows, takes in the first kick, and starts the rows off with their last forces.
fn begin(all: &mut Constraints, audit: &mut Audit, step: Step, to: &State) {
    all.survey(step.model, step.from);
    let system = &mut all.system;
    (0..system.rows.len()).for_each(|k| system.mark(k, None));
    system.bodies.gather(&to.bodies, |body| body.is_free());
    for (body, twist) in system.bodies.each().filter(|(body, _)| !body.is_free()) {
        *twist = drives::mean_twist(step.model, step.from, to, body.index, step.length()).unwrap_or_else(|jump| jump);
    }
    if !all.joints.rows.is_empty() {
        audit.note_first_kick(&system.bodies, &step.from.bodies);
        let others = (0..system.bodies.list.len()).filter(|&slot| !system.bodies.list[slot].is_free());
        all.joints.predict(system, others, step.length());
    }
    all.warm_start(step.kick());
    all.bend_friction(0.5 * step.length());
}

/// Sets the speed that each of an island's rows aims at. An open gap may close in full; of an error, only a share.
fn aim(island: &mut Island, step: Step) {
    let (length, share, memory) = (step.length(), step.error_share(), &step.from.solver);
    for &block in island.contact_blocks() {
        let Some(contact) = island.contacts.of(block) else { continue };
        // Where overlap cannot be undone, pushing at it would only make the bodies rattle.
        let gap = contact.point.gap.max(if memory.jammed { 0.0 } else { -CORRECTABLE * contact.candidate.size });
        let k = island.system.first_row(block);
        island.system.rows[k].bias = gap * if contact.rested || gap < 0.0 { share } else { 1.0 } / length;
    }
    let (joints, tally, ordinary) = (&mut *island.joints, *island.tally, step.ordinary().max(length));
    island.system.for_rows(island.joint_blocks, |system, k| {
        let (joint, cached, row) = (&mut joints.rows[k], &joints.forces[k], &mut system.rows[k]);
        if joint.bound.is_speed() {
            return (joint.aim, row.lossy, row.pinned) = (0.0, true, false);
        }
        let stretch = (joint.compliance + tally.strength.elasticity * joint.length) * cached.force;
        let is_open = joint.bound == Bound::AtLeast && cached.force == 0.0 && joint.error > 0.0;
        let most = CORRECTABLE * joint.length;
        joint.aim =
            if is_open { joint.error } else { (joint.error + stretch).clamp(-most, most) * share - stretch } / length;
        let is_jerked = row.mark.speed.abs() * ordinary > JERK * joint.length + stretch.abs();
        row.lossy = is_open || is_jerked || cached.yielding > 0.0 || stretch.abs() > STRAIGHTENED * joint.length;
        // A slack row stays out of a step that ends when it reaches its bound, unless it would arrive with no jerk to speak of.
        let negligible = NEGLIGIBLE * joint.length;
        let matters =
            joint.error > negligible || row.mark.speed.min(0.0).powi(2) > 2.0 * tally.acceleration * negligible;
        row.pinned = is_open && joint.is_slack() && matters && !memory.budget.is_busy();
    });
}

/// When the first of the rows that stayed out reaches its bound, on a parabola through its error at both ends of the step.
fn first_arrival(island: &Island, length: f64) -> f64 {
    let system = &*island.system;
    let times = system.rows_of(island.joint_blocks).filter(|&k| system.rows[k].pinned).filter_map(|k| {
        let (joint, rate) = (&island.joints.rows[k], system.rows[k].mark.speed);
        let bend = (system.speed(k) + joint.curvature - rate) / length;
        let first_root =
            |gap: f64| Some(2.0 * gap / ((rate * rate - 4.0 * bend * gap).sqrt() - rate)).filter(|&t| t > 0.0);
        first_root(joint.error + joint.tolerance()).filter(|&overshoots| overshoots < length)?;
        first_root(joint.error)
    });
    times.fold(f64::INFINITY, f64::min)
}

/// Returns whether Newton's method converged.
fn solve_island(island: &mut Island, step: Step) -> bool {
    for _ in 0..SOFTENINGS {
        strength::soften(island, step.kick(), step.length());
        bend(island, step.length());
        let solved = island.solve(step.length());
        if !strength::give_way(island, step.kick()) {
            let converged = refine(island, step.length(), solved);
            if !converged || !strength::give_way(island, step.kick()) {
                return converged;
            }
        }
        island.system.retract(island.blocks);
    }
    false
}

/// Newton's method, after a first solve that met its goal or not.
fn refine(island: &mut Island, length: f64, mut solved: bool) -> bool {
    let (tolerance, mut last) = (tolerance(island.tally.bodies), f64::INFINITY);
    for round in 0..ROUNDS {
        let strain = bend(island, length);
        if strain <= tolerance || (!solved && round > 0 && strain <= FAILURE) {
            return true;
        }
        if strain >= last || strain.is_nan() {
            break;
        }
        last = strain;
        solved = island.solve(length);
    }
    bend(island, length) <= FAILURE
}

/// Solves the rows as if they did not turn, which always has a tame answer.
fn solve_flat(island: &mut Island, step: Step) {
    island.system.retract(island.blocks);
    island.system.for_rows(island.joint_blocks, |system, k| system.rows[k].bias = island.joints.rows[k].aim);
    island.solve(step.length());
    island.find_curvatures(step.length());
}

/// Brings the biases of an island's joints up to date with how they turn. Returns the largest change, as a strain.
fn bend(island: &mut Island, length: f64) -> f64 {
    let mut largest = 0.0;
    if !island.joint_blocks.is_empty() {
        island.find_curvatures(length);
    }
    island.system.for_rows(island.joint_blocks, |system, k| {
        let (joint, row) = (&island.joints.rows[k], &mut system.rows[k]);
        let change = (joint.aim + joint.curvature - row.bias).abs() * length - 2.0 * joint.round_off;
        if (change > largest * joint.length || change.is_nan()) && !row.pinned {
            largest = change / joint.length;
        }
        row.bias = joint.aim + joint.curvature;
    });
    largest
}
