//! Ends a step at the moment when a contact lets go, sticks or slips, a string goes slack, a motor reaches its speed, or a joint breaks.
//!
//! Each has a margin that reaches zero then: the normal force, the speed of the slip, the friction to spare, the tension,
//! the strength to spare. The last two values of a margin say when. A step is cut there, and the next is a very short one
//! that crosses over. Only islands of a few bodies are followed so closely.

use glam::DVec3;

use super::constraints::Constraints;
use super::island::Island;
use super::{SHORTEST, Step};
use crate::joints::Bound;

/// The most bodies in an island that is followed.
const FEW: usize = 8;
/// The step that crosses over, as a share of the last one that no forecast cut.
const CROSSING: f64 = 0.5 * SHORTEST;
/// A margin's fall counts if it is this many times a solve's residual.
const SIGNIFICANT: f64 = 10.0;
/// A margin below this share of the force beside it is round-off, as is the friction to spare while a contact slides.
const ROUND_OFF: f64 = 1e-10;

#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    /// The time left until the first change.
    left: f64,
    /// The length of the last step, over which the cached forces are means; zero if they are those of an instant.
    last_step: f64,
    /// The length of the step that crosses over.
    crossing: f64,
}

impl Default for Forecast {
    fn default() -> Self {
        Self { left: f64::INFINITY, last_step: 0.0, crossing: 0.0 }
    }
}

impl Forecast {
    /// The length that a step should have instead, if any.
    pub fn cut(step: Step) -> Option<f64> {
        let Self { left, crossing, .. } = step.from.solver.exact.forecast;
        Some(if left < 0.5 * crossing { crossing } else { left })
            .filter(|&cut| cut < step.length() && !step.context.partial)
    }

    /// Of an instant that has just been resolved, and calls for a step of this length. It foresees the soonest that a motor or a joint's
    /// friction could end its slip, since no step has yet shown how fast that falls.
    pub fn at_instant(all: &Constraints, step: f64) -> Self {
        let sticks_in = |k: usize| {
            let most = all.joints.rows.get(k)?.most()?;
            Some(all.system.speed(k).abs() / (most * all.system.rows[k].inverse_effective_mass))
        };
        let small = (0..all.islands.count()).filter(|&island| all.tallies[island].bodies <= FEW);
        let times = small.flat_map(|island| all.system.rows_of(all.islands.blocks(island))).filter_map(sticks_in);
        let left = times.filter(|&time| time > ROUND_OFF * step.min(1.0)).fold(f64::INFINITY, f64::min);
        if left.is_finite() {
            Self { left, last_step: 0.0, crossing: CROSSING * left.min(step) }
        } else {
            Self::default()
        }
    }

    /// Of the end of a step, before any island is taken in.
    pub fn after(step: Step) -> Self {
        let (before, length) = (step.from.solver.exact.forecast, step.length());
        let crossing = if before.left <= length {
            before.crossing
        } else {
            CROSSING * length.max(SHORTEST * step.ordinary()).min(step.ordinary())
        };
        Self { left: f64::INFINITY, last_step: length, crossing }
    }

    /// Takes in an island that has been solved, and whose cached forces are still those of the step before.
    pub fn include(&mut self, island: &Island, step: Step) {
        let (before, length) = (step.from.solver.exact.forecast, step.length());
        let has_crossed = before.left < 0.5 * before.crossing;
        if has_crossed || island.tally.bodies > FEW || step.from.solver.budget.is_busy() {
            return;
        }
        let (system, goal) = (&*island.system, island.tally.goal(length));
        // As a speed, in a row that carries this force.
        let noise = |k: usize, force: f64| {
            SIGNIFICANT * goal.tolerance * (goal.speed + force * length * system.rows[k].inverse_effective_mass)
        };
        // Forces are means over a step, and so belong to its middle.
        let mut follow = |k: usize, force: f64, old: f64, new: f64| {
            if new > ROUND_OFF * force && (old - new) * length * system.rows[k].inverse_effective_mass > noise(k, force)
            {
                self.left = self.left.min(0.5 * ((length + before.last_step) * new / (old - new) - length));
            }
        };
        let mut sticks_in = f64::INFINITY;
        let mut follow_slip = |midway: f64, now: f64, noise: f64| {
            if now > noise && midway - now > noise {
                sticks_in = sticks_in.min(0.5 * length * now / (midway - now));
            }
        };
        for member in island.joints.members_of(system, island.joint_blocks) {
            let (forces, most) = (&island.joints.forces, step.from.links[member.link].breaks_at);
            for k in member.rows.clone().filter(|&k| island.joints.rows[k].bound == Bound::AtLeast) {
                follow(k, forces[k].force, forces[k].force, system.rows[k].impulse / length);
            }
            for (k, most) in member.rows.clone().filter_map(|k| Some((k, island.joints.rows[k].most()?))) {
                follow(k, most, most - forces[k].force.abs(), most - system.rows[k].impulse.abs() / length);
                let (midway, now) = (system.rows[k].mark.speed, system.speed(k));
                follow_slip(midway * now.signum(), now.abs(), noise(k, most));
            }
            if most < f64::INFINITY {
                let tension = member.joint.tension(member.rows.clone().map(|k| system.rows[k].impulse / length));
                follow(member.rows.start, tension.abs(), most - forces[member.rows.start].tension, most - tension);
            }
        }
        let contact = |block: usize| &island.contacts.list[block - island.contacts.first_block];
        for pair in island.contact_blocks().chunk_by(|&a, &b| contact(a).is_same_pair(contact(b))) {
            let (k, friction) = (system.first_row(pair[0]), contact(pair[0]).candidate.friction);
            let margins = |force: &dyn Fn(usize) -> DVec3| {
                let (normal, tangential) = pair.iter().fold((0.0, DVec3::ZERO), |(normal, tangential), &block| {
                    let (force, direction) = (force(block), contact(block).point.normal);
                    (normal + force.dot(direction), tangential + force.reject_from_normalized(direction))
                });
                (normal, friction * normal - tangential.length())
            };
            let (old, new) =
                (margins(&|block| contact(block).force), margins(&|block| system.impulse_of(block) / length));
            follow(k, old.0, old.0, new.0);
            follow(k, old.0, old.1, new.1);
            let noise = noise(k, new.0);
            for &block in pair.iter().filter(|&&block| system.rows[system.first_row(block)].impulse > 0.0) {
                let tangents = system.blocks[block].rows.clone().skip(1);
                let slip =
                    |speed: &dyn Fn(usize) -> f64| tangents.clone().map(|k| speed(k).powi(2)).sum::<f64>().sqrt();
                follow_slip(slip(&|k| system.rows[k].mark.speed), slip(&|k| system.speed(k)), noise);
            }
        }
        self.left = self.left.min(sticks_in);
    }
}
