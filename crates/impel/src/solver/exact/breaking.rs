//! When a joint passes its `breaks_at`.
//!
//! A steady load is the joint's tension. A jerk on a rigid joint has an impulse J but no duration, so it has no force. It
//! is given that of a stiff spring which would break at the strain ε: one of compliance c = ε·L/`breaks_at`. Joints that
//! are jerked together peak together, at F = J/τ, when they hold all the energy E that the jerk takes out:
//! Σ c·F²/2 = E, so 1/τ² = 2E / Σ c·J². One string breaks if E > ε·L·`breaks_at`/2. No step enters that.

use std::sync::Arc;

use super::Step;
use super::constraints::Constraints;
use super::impact::compress;
use super::joints::{Joints, Member};
use super::rows::System;
use crate::joints::BREAKING_STRAIN;
use crate::model::{Link, remove_links};

/// A link's place in the state's list, and its force over its `breaks_at`.
type Overload = (usize, f64);

/// Those of some joints that can break, each with its `breaks_at`.
fn breakable<'a>(members: impl Iterator<Item = &'a Member>, links: &[Link]) -> Vec<(&'a Member, f64)> {
    members.map(|member| (member, links[member.link].breaks_at)).filter(|&(_, most)| most < f64::INFINITY).collect()
}

/// The joint that is most overloaded, given the force in each row by its index and its `breaks_at`.
fn weakest(members: &[(&Member, f64)], force: impl Fn(usize, f64) -> f64) -> Option<Overload> {
    let overload = |&(member, most): &(&Member, f64)| {
        (member.link, member.joint.tension(member.rows.clone().map(|k| force(k, most))) / most)
    };
    worst(members.iter().map(overload).filter(|&(_, overload)| overload > 1.0))
}

fn worst(overloads: impl Iterator<Item = Overload>) -> Option<Overload> {
    overloads.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The link that an impact breaks first, once its blocks have been compressed.
pub fn jerked_apart(
    system: &System,
    joints: &Joints,
    blocks: &[usize],
    links: &[Link],
    restitution: f64,
) -> Option<Overload> {
    let members = breakable(joints.members_of(system, blocks), links);
    let sum = |factor: &dyn Fn(usize, f64) -> f64| -> f64 {
        let rows = members.iter().flat_map(|&(member, most)| member.rows.clone().map(move |k| (k, most)));
        rows.map(|(k, most)| factor(k, most) * system.rows[k].impulse.powi(2)).sum()
    };
    let stretching = Some(sum(&|k, most| BREAKING_STRAIN * joints.rows[k].length / most)).filter(|&sum| sum > 0.0)?;
    let lost: f64 = system.rows_of(blocks).map(|k| -system.rows[k].impulse * system.rows[k].mark.speed).sum();
    // Contacts in the same impact take their own share. A joint's is at most that of the speed which its impulse stops.
    let twice_energy = lost.min(sum(&|k, _| system.rows[k].inverse_effective_mass)).max(0.0);
    let rate = (1.0 + restitution) * (twice_energy / stretching).sqrt();
    weakest(&members, |k, _| rate * system.rows[k].impulse)
}

/// The link that is most overloaded in a position solve, if any is.
pub fn weakest_link(all: &mut Constraints, step: Step) -> Option<usize> {
    let links = &step.from.links;
    all.joints.members.iter().find(|member| links[member.link].breaks_at < f64::INFINITY)?;
    let (sudden, jerks) = find_jerks(all, step);
    let steady = weakest(&breakable(all.joints.members.iter(), links), |k, most| {
        // The last step's force may hold a jerk, which the joint has survived.
        let (before, impulse) = (all.joints.forces[k].force.clamp(-most, most), all.system.rows[k].impulse);
        // A string that goes taut late in the step leaves some of its jerk to the velocity solve.
        let jerk = jerks
            .get(k)
            .filter(|&jerk| jerk * impulse > 0.0)
            .map_or(0.0, |jerk| jerk.clamp(-impulse.abs(), impulse.abs()));
        before + ((impulse - jerk) / step.kick() - before) * step.trust()
    });
    worst(sudden.into_iter().chain(steady)).map(|(link, _)| link)
}

/// Takes the jerks within a step as impacts at its start, on trial. Returns the link that they break first, and each joint
/// row's impulse; or no impulses, if nothing that can break is jerked.
fn find_jerks(all: &mut Constraints, step: Step) -> (Option<Overload>, Vec<f64>) {
    let (Constraints { system, joints, islands, tallies, .. }, links) = (all, &step.from.links);
    // A string may also go taut just as the step ends, and leave all of its jerk to the velocity solve.
    let is_taut = |k: usize| {
        let is_at_bound =
            joints.rows.get(k).is_some_and(|row| system.residual(k) * step.length() <= 2.0 * row.tolerance());
        let is_bounded = joints.rows.get(k).is_some_and(|row| row.bound.is_speed());
        !(system.rows[k].pinned || is_bounded) && (system.rows[k].impulse != 0.0 || is_at_bound)
    };
    let is_stopped = |k: usize| {
        let row = &system.rows[k];
        row.lossy && is_taut(k) && (row.mark.speed < 0.0 || row.impulse < 0.0)
    };
    let is_jerked = |&island: &usize| {
        let blocks = islands.blocks(island);
        tallies[island].strength.yielding == 0.0
            && blocks.iter().flat_map(|&block| system.blocks[block].normal_rows()).any(is_stopped)
            && !breakable(joints.members_of(system, blocks), links).is_empty()
    };
    let is_tight = |&block: &usize| system.blocks[block].is_bilateral() || is_taut(system.first_row(block));
    let tight = |island: usize| islands.blocks(island).iter().copied().filter(is_tight).collect::<Vec<_>>();
    let jerked: Vec<_> = (0..islands.count()).filter(is_jerked).map(tight).collect();
    if jerked.is_empty() {
        return (None, Vec::new());
    }
    system.on_trial(|system| {
        system.bodies.gather(&step.from.bodies, |_| true);
        let mut impulses = vec![0.0; system.rows.len()];
        let broken = worst(jerked.iter().filter_map(|tight| {
            system.for_rows(tight, |system, k| system.rows[k].bias = 0.0);
            compress(system, tight, false);
            system.rows_of(tight).for_each(|k| impulses[k] = system.rows[k].impulse);
            jerked_apart(system, joints, tight, links, 0.0)
        }));
        (broken, impulses)
    })
}

/// Takes out a link that has broken, by its place in the list.
pub fn remove(links: &mut Arc<Vec<Link>>, place: usize) {
    let broken = [links[place].set, links[place].index];
    remove_links(links, &[broken]);
}
