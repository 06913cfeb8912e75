//! The sweeps over a cloth's edges and tethers. Lengths count in edges, and times in substeps.

use fearless_simd::{Select, Simd, SimdBase, SimdInto};

use super::field::{Field, Lanes, batches};
use super::lattice::{Lattice, Run};
use crate::lanes::{WIDTH, Wide};

/// How the edges and tethers behave in one sweep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Law {
    /// The share of a stretch that is undone, and the greatest speed at which it is.
    pub recovery: f32,
    pub fastest: f32,
    /// Half the length of the drift that follows, if one does.
    pub drift: f32,
    /// The share of its impulse that each keeps.
    pub keep: f32,
    /// The most tautness that an edge bears.
    pub most: f32,
}

/// The impulses that pull the edges together over half a substep, and the speeds that each batch of tethers gives.
#[derive(Clone, Debug, Default)]
pub struct Impulses {
    pub edges: Vec<f32>,
    pub tethers: Vec<Lanes>,
}

/// The worst that a pass over the edges found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    /// By a sweep: the tautness that an edge would have had, and the square of the speed at which one turns.
    pub tautness: f32,
    pub swing: f32,
    /// By a warm start: the stretch, as a share of the length.
    pub strain: f32,
}

/// Adds the impulses to the velocities. With `SWEEP` it sweeps them instead, and adds their changes.
#[inline(always)]
pub fn pull<S: Simd, const D: usize, const SWEEP: bool>(
    simd: S,
    (lattice, position): (&Lattice, &Field),
    law: Law,
    impulses: &mut Impulses,
    velocity: &mut Field,
) -> Worst {
    pull_tethers::<S, D, SWEEP>(simd, (lattice, position), law, &mut impulses.tethers, velocity);
    let (count, zero, mut worst) = (lattice.filled / WIDTH, Wide::splat(simd, 0.0), Worst::default());
    let wide = |lanes: Lanes| -> Wide<S> { lanes.simd_into(simd) };
    for &Run { starts: [a, b], first, length: rest } in &lattice.runs {
        let (from, to) = (position.run(a, count), position.run(b, count));
        let [mut near, mut far] = velocity.runs_mut([a, b], [count; 2]);
        let inverse_masses = [batches(&lattice.inverse_masses, a, count), batches(&lattice.inverse_masses, b, count)];
        let (masses, impulses) =
            (batches(&lattice.edges, first, count), &mut impulses.edges[first..].as_chunks_mut().0[..count]);
        let (mut pulled, mut swung, mut longest) = (zero, zero, zero);
        for batch in 0..count {
            let span = to.warm_start::<S, D>(simd, batch) - from.warm_start(simd, batch);
            let (length, first, second) = (span.length(), near.warm_start(simd, batch), far.warm_start(simd, batch));
            let (per_length, mut change, mass) = (1.0 / length, wide(impulses[batch]), wide(masses[batch]));
            let shares = [wide(inverse_masses[0][batch]), wide(inverse_masses[1][batch])];
            if SWEEP {
                // An edge that turns in the drift lengthens by half the square of the angle.
                let relative = second - first;
                let swing = mass.simd_gt(0.0).select(relative.dot(relative), zero);
                let bias = ((length - rest) * law.recovery + swing * (law.drift / rest)).min(law.fastest);
                let wanted = (change + (relative.dot(span) * per_length + bias) * mass) * law.keep;
                let most = mass * (0.25 * law.most * rest);
                let given = wanted.min(most).max(-most);
                (pulled, swung) = (pulled.max(wanted.abs() * (shares[0] + shares[1])), swung.max(swing));
                (impulses[batch], change) = (given.into(), given - change);
            } else {
                longest = longest.max(mass.simd_gt(0.0).select(length, zero));
            }
            let impulse = span * (change * per_length);
            near.store(batch, first + impulse * shares[0]);
            far.store(batch, second - impulse * shares[1]);
        }
        worst.tautness = worst.tautness.max(4.0 * pulled.reduce_max() / rest);
        worst.swing = worst.swing.max(swung.reduce_max() / (rest * rest));
        worst.strain = worst.strain.max(longest.reduce_max() / rest - 1.0);
    }
    worst
}

#[inline(always)]
fn pull_tethers<S: Simd, const D: usize, const SWEEP: bool>(
    simd: S,
    (lattice, position): (&Lattice, &Field),
    Law { recovery, fastest, keep, .. }: Law,
    impulses: &mut [Lanes],
    velocity: &mut Field,
) {
    let count = lattice.places() / WIDTH;
    let (position, mut velocity) = (position.run(0, count), velocity.all_mut(count));
    for (tethers, impulse) in lattice.tethers.iter().zip(impulses) {
        let mut change: Wide<S> = (*impulse).simd_into(simd);
        let span = position.warm_start::<S, D>(simd, tethers.batch) - position.splat(simd, tethers.pin);
        let (length, own) = (span.length(), velocity.warm_start::<S, D>(simd, tethers.batch));
        let per_length = 1.0 / length;
        if SWEEP {
            let stretch = length - Wide::from_slice(simd, &tethers.lengths);
            let rate = (own - velocity.splat(simd, tethers.pin)).dot(span) * per_length;
            let wanted = ((change + rate + stretch.min(stretch * recovery).min(fastest)) * keep).max(0.0);
            (*impulse, change) = (wanted.into(), wanted - change);
        }
        velocity.store(tethers.batch, own - span * (change * per_length));
    }
}
