//! Sources that do not feel the bodies they pull: a fixed sun, or anything that pulls tracers.

use fearless_simd::{Level, dispatch, f64x4, mask64x4, prelude::*};

use super::{LANES, cube};
use crate::{Field, System};

/// The pairs in one thread's task: enough to outweigh handing it over.
const PAIRS_PER_TASK: usize = 1 << 15;

/// Which of the bodies that are pulled.
#[derive(Clone, Copy)]
pub enum Targets {
    All,
    /// Those that pull nothing.
    NoSources,
}

struct Sum<'a> {
    system: &'a System<'a>,
    /// Each one's place and mass.
    sources: Vec<([f64; 3], f64)>,
    targets: Targets,
}

/// Adds the pulls of `sources` to the targets, which must be other bodies.
pub fn pull(system: &System, sources: &[usize], targets: Targets, field: &mut Field) {
    if !sources.is_empty() {
        let sources = sources.iter().map(|&body| (system.place(body), system.mass[body])).collect();
        Sum { system, sources, targets }.share_out(0, field);
    }
}

impl Sum<'_> {
    /// `field` is that of the bodies from `first` on.
    fn share_out(&self, first: usize, field: &mut Field) {
        if field.len() < 2 * LANES || field.len().saturating_mul(self.sources.len()) <= PAIRS_PER_TASK {
            dispatch!(Level::new(), simd => self.add(simd, first, field));
        } else {
            let half = field.len() / (2 * LANES) * LANES;
            let (mut low, mut high) = field.split_at(half);
            rayon::join(|| self.share_out(first, &mut low), || self.share_out(first + half, &mut high));
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, first: usize, field: &mut Field) {
        let (system, count) = (self.system, field.len());
        let softening_squared = system.softening * system.softening;
        let [x, y, z] = system.position.map(|axis| axis.get(first..first + count).unwrap_or_default());
        let masses = &system.mass[first..first + count];
        let roles = system.roles.get(first..first + count).unwrap_or_default();
        for start in (0..count).step_by(LANES) {
            let has_mass = load(simd, masses, start).simd_ne(0.0).to_bitmask();
            let (mut pulls, mut pulled) = (has_mass, u64::MAX);
            for (lane, role) in roles.iter().skip(start).take(LANES).enumerate() {
                pulls &= !(u64::from(!role.pulls) << lane);
                pulled &= !(u64::from(!role.pulled) << lane);
            }
            let wanted = match self.targets {
                Targets::All => pulled,
                Targets::NoSources => pulled & !pulls,
            };
            if wanted & ((1 << LANES) - 1) == 0 {
                continue;
            }
            let here = [load(simd, x, start), load(simd, y, start), load(simd, z, start)];
            let mut sum = [f64x4::splat(simd, 0.0); 4];
            for &(there, mass) in &self.sources {
                let (x, y, z) = (here[0] - there[0], here[1] - there[1], here[2] - there[2]);
                let squared = (x * x + y * y) + (z * z + softening_squared);
                let strength = f64x4::splat(simd, mass) / cube(squared);
                for (sum, part) in sum.iter_mut().zip([x, y, z, squared]) {
                    *sum -= strength * part;
                }
            }
            let (wanted, [x, y, z]) = (mask64x4::from_bitmask(simd, wanted), &mut field.acceleration);
            for (totals, sum) in [x, y, z, &mut field.potential].into_iter().zip(sum) {
                let before = load(simd, totals, start);
                store(wanted.select(before + sum * system.g, before), totals, start);
            }
        }
    }
}

/// The numbers from `start` on, with zeros past their end.
#[inline(always)]
fn load<S: Simd>(simd: S, all: &[f64], start: usize) -> f64x4<S> {
    match all.get(start..start + LANES) {
        Some(whole) => f64x4::from_slice(simd, whole),
        None => f64x4::load_array(simd, std::array::from_fn(|lane| all.get(start + lane).copied().unwrap_or(0.0))),
    }
}

/// Writes as many lanes as there is room for.
#[inline(always)]
fn store<S: Simd>(lanes: f64x4<S>, all: &mut [f64], start: usize) {
    match all.get_mut(start..start + LANES) {
        Some(whole) => lanes.store_slice(whole),
        None => all.iter_mut().skip(start).zip(*lanes).for_each(|(slot, lane)| *slot = lane),
    }
}
