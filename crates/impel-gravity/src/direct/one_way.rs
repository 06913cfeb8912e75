//! Sources that do not feel the bodies they pull: a fixed sun, or anything that pulls tracers.

use fearless_simd::{Level, dispatch, f64x4, prelude::*};

use super::{LANES, cube};
use crate::{Field, Role, System};

/// The pairs in one thread's task: enough to outweigh handing it over.
const PAIRS_PER_TASK: usize = 1 << 15;

struct Sum<'a> {
    system: &'a System<'a>,
    /// Each one's place and mass.
    sources: Vec<([f64; 3], f64)>,
    targets: Role,
}

/// Adds the pulls of `sources` to the bodies whose role is `targets`, which must be other bodies.
pub fn pull(system: &System, sources: &[usize], targets: Role, field: &mut Field) {
    if !sources.is_empty() && (0..system.len()).any(|body| system.role(body) == targets) {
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
        let (system, end) = (self.system, first + field.len());
        let softening_squared = system.softening * system.softening;
        for start in (first..end).step_by(LANES) {
            let bodies = start..end.min(start + LANES);
            if !bodies.clone().any(|body| system.role(body) == self.targets) {
                continue;
            }
            let mut here = [f64x4::splat(simd, 0.0); 3];
            for (here, all) in here.iter_mut().zip(system.position) {
                match all.get(bodies.clone()) {
                    Some(whole) if whole.len() == LANES => *here = f64x4::from_slice(simd, whole),
                    Some(rest) => here.as_mut_slice()[..rest.len()].copy_from_slice(rest),
                    None => {}
                }
            }
            let mut sum = [f64x4::splat(simd, 0.0); 4];
            for &(there, mass) in &self.sources {
                let (x, y, z) = (here[0] - there[0], here[1] - there[1], here[2] - there[2]);
                let squared = (x * x + y * y) + (z * z + softening_squared);
                let strength = f64x4::splat(simd, mass) / cube(squared);
                sum =
                    [sum[0] - strength * x, sum[1] - strength * y, sum[2] - strength * z, sum[3] - strength * squared];
            }
            for (lane, body) in bodies.enumerate() {
                if system.role(body) == self.targets {
                    field.add(body - first, system.g, [sum[0][lane], sum[1][lane], sum[2][lane], sum[3][lane]]);
                }
            }
        }
    }
}
