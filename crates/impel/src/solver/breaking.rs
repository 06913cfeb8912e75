//! When a rod, a string or a pin passes its `breaks_at`.
//!
//! A steady load is the link's tension. A jerk on a rigid link has an impulse J but no duration, so it has no force. It
//! is given that of a stiff spring which would break at the strain ε: one of compliance c = ε·L/`breaks_at`. Links that
//! are jerked together peak together, at F = J/τ, when they hold all the energy E that the jerk takes out:
//! Σ c·F²/2 = E, so 1/τ² = 2E / Σ c·J². One string breaks if E > ε·L·`breaks_at`/2. No step enters that.

use super::hold::trust;
use super::impact::compress;
use super::rows::{System, Twist};
use super::scale::TOUCHING;
use super::{Solver, Stride};
use crate::model::{Link, Model};
use crate::state::State;

/// ε, which is about that of a steel cable.
const BREAKING_STRAIN: f64 = 0.01;

/// A link's place in the state's list, and its force over its `breaks_at`.
type Overload = (usize, f64);

impl System {
    /// The link rows of some blocks that can break.
    fn breakable<'a>(&'a self, blocks: &'a [usize], links: &'a [Link]) -> impl Iterator<Item = usize> {
        let rows = blocks.iter().flat_map(|&block| self.blocks[block].rows.clone());
        rows.filter(|&k| self.ties.get(k).is_some_and(|tie| links[tie.link].breaks_at < f64::INFINITY))
    }

    /// The link that is most overloaded by a force in each of these rows, if any is. A pin's is the length of its axes'.
    fn weakest(&self, links: &[Link], forces: impl Iterator<Item = (usize, f64)>) -> Option<Overload> {
        let mut forces: Vec<_> = forces.collect();
        forces.sort_by_key(|&(k, _)| k);
        let overloads = forces.chunk_by(|a, b| self.ties[a.0].link == self.ties[b.0].link).map(|rows| {
            let (tie, forces) = (&self.ties[rows[0].0], rows.iter().map(|&(_, force)| force));
            let force = if tie.is_axis() { forces.fold(0.0, libm::hypot) } else { forces.fold(0.0, f64::max) };
            (tie.link, force / links[tie.link].breaks_at)
        });
        worst(overloads.filter(|&(_, overload)| overload > 1.0))
    }

    /// The link that an impact breaks first, once its blocks have been compressed.
    pub(super) fn jerked_apart(&self, blocks: &[usize], links: &[Link], restitution: f64) -> Option<Overload> {
        let sum = |term: &dyn Fn(usize, f64) -> f64| -> f64 {
            self.breakable(blocks, links).map(|k| term(k, self.rows[k].impulse * self.rows[k].impulse)).sum()
        };
        let compliance = |k: usize| BREAKING_STRAIN * self.ties[k].size / links[self.ties[k].link].breaks_at;
        let stretching = Some(sum(&|k, squared| compliance(k) * squared)).filter(|&sum| sum > 0.0)?;
        let rows = blocks.iter().flat_map(|&block| self.blocks[block].rows.clone());
        let lost: f64 = rows.map(|k| -self.rows[k].impulse * self.marked_speed(k)).sum();
        // Contacts in the same impact take their own share. A link's is at most that of the speed which its impulse stops.
        let twice_energy = lost.min(sum(&|k, squared| self.rows[k].weight * squared)).max(0.0);
        let rate = (1.0 + restitution) * (twice_energy / stretching).sqrt();
        self.weakest(links, self.breakable(blocks, links).map(|k| (k, rate * self.rows[k].impulse)))
    }
}

fn worst(overloads: impl Iterator<Item = Overload>) -> Option<Overload> {
    overloads.max_by(|a, b| a.1.total_cmp(&b.1))
}

impl Solver {
    /// Whether any of the rows that were made from a state is that of a link with a `breaks_at`.
    pub(super) fn can_break(&self, state: &State) -> bool {
        self.system.ties.iter().any(|tie| state.links[tie.link].breaks_at < f64::INFINITY)
    }

    /// The link that is most overloaded in a step's first solve, if any is.
    pub(super) fn weakest_link(&mut self, model: &Model, from: &State, stride: Stride) -> Option<usize> {
        self.can_break(from).then_some(())?;
        let (sudden, jerks) = self.find_jerks(model, from, stride.length);
        let (system, trust) = (&self.system, trust(model, from, stride));
        let tensions = system.breakable(self.islands.all(), &from.links).map(|k| {
            let (most, impulse) = (from.links[system.ties[k].link].breaks_at, system.rows[k].impulse);
            // The last step's tension may hold a jerk, which the link has survived.
            let before = self.loads[k].tension.clamp(-most, most);
            // A string that goes taut late in the step leaves some of its jerk to the second solve.
            let jerk = jerks.get(k).copied().unwrap_or(0.0);
            let steady =
                if jerk * impulse > 0.0 { impulse - jerk.clamp(-impulse.abs(), impulse.abs()) } else { impulse };
            (k, before + (steady / (stride.lead * stride.length) - before) * trust)
        });
        worst(sudden.into_iter().chain(system.weakest(&from.links, tensions))).map(|(link, _)| link)
    }

    /// Takes the jerks within a step as impacts at its start, on trial. Returns the link that they break first, and
    /// each link row's impulse; or no impulses, if nothing that can break is jerked.
    fn find_jerks(&mut self, model: &Model, from: &State, length: f64) -> (Option<Overload>, Vec<f64>) {
        let (system, islands) = (&mut self.system, &self.islands);
        // A string may also go taut just as the step ends, and leave all of its jerk to the second solve.
        let is_taut = |k: usize| {
            let slack = system.rows[k].residual(&system.movers.twists) * length;
            system.rows[k].impulse != 0.0 || system.ties.get(k).is_some_and(|tie| slack <= 2.0 * TOUCHING * tie.size)
        };
        let is_stopped = |k: usize| {
            let (row, speed) = (&system.rows[k], system.marked_speed(k));
            row.lossy && is_taut(k) && (speed < 0.0 || row.impulse < 0.0)
        };
        let tight = |island: usize| -> Vec<usize> {
            islands.blocks(island).iter().copied().filter(|&block| system.blocks[block].gaps().any(is_taut)).collect()
        };
        let is_jerked = |&island: &usize| {
            let blocks = islands.blocks(island);
            let mut rows = blocks.iter().flat_map(|&block| system.blocks[block].gaps());
            self.tallies[island].yielding == 0.0
                && system.breakable(blocks, &from.links).next().is_some()
                && rows.any(is_stopped)
        };
        let jerked: Vec<_> = (0..islands.count()).filter(is_jerked).map(tight).collect();
        if jerked.is_empty() {
            return (None, Vec::new());
        }
        system.on_trial(|system| {
            for (mover, twist) in system.movers.list.iter().zip(&mut system.movers.twists).skip(1) {
                *twist = Twist::of(&from.bodies, mover.row);
            }
            let mut impulses = vec![0.0; system.ties.len()];
            let broken = worst(jerked.iter().filter_map(|tight| {
                system.edit(tight, |_, row| row.bias = 0.0);
                compress(system, tight, false);
                system.breakable(tight, &from.links).for_each(|k| impulses[k] = system.rows[k].impulse);
                system.jerked_apart(tight, &from.links, 0.0)
            }));
            (broken, impulses)
        })
    }
}
