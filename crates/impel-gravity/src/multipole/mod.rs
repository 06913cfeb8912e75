//! A dual-tree fast multipole method with Cartesian series of order 5. Its time grows in proportion to the bodies.
//!
//! `split` and `tree` sort the bodies into cells and give each its moments. `walk` then goes down the tree: `sift`
//! finds the sources that are far from a cell, `far` adds them to its local series, and `near` finishes the leaves.
//! Places and units are f64; the inner loops are f32, in units of the cell at hand.
//!
//! The result is the same bits at any thread count. It uses fused multiply-add where there is one, so the last bits
//! may differ between CPUs.

mod far;
mod lanes;
mod near;
mod series;
mod sift;
mod split;
mod terms;
mod tree;
mod walk;

use std::ops::RangeInclusive;

use fearless_simd::Level;
use glam::DVec3;

use self::split::Entry;
use self::tree::Tree;
use self::walk::Walker;
use crate::{Field, Role, System};

/// The median relative force errors that the method can be asked for. The rounding of f32 sets the least.
pub const ACCURACY: RangeInclusive<f64> = 1e-6..=0.1;

/// The accuracy at which the costs and errors below were measured.
const USUAL_ACCURACY: f64 = 1e-3;

/// The time that the tree takes for each body, and the walk for each source among targets, in pairs of the direct sum.
const PAIRS_PER_SORTED_BODY: f64 = 200.0;
const PAIRS_PER_WALKED_BODY: f64 = 600.0;

/// Branches with fewer bodies are not worth handing to another thread.
const BODIES_PER_TASK: usize = 512;

/// A body's acceleration, and its depth Σ mass / distance; both over G.
type Sum = [f64; 4];

/// The multipole method's working memory. What it holds never affects a result.
#[derive(Default)]
pub struct Multipole {
    tree: Tree,
    sums: Vec<Sum>,
}

/// What stays the same during one walk.
struct Job<'a> {
    tree: &'a Tree,
    roles: &'a [Role],
    level: Level,
    softening: f64,
    accuracy: f64,
    tolerance: f64,
}

impl Job<'_> {
    /// Of a body in sorted order.
    #[inline(always)]
    fn is_pulled(&self, body: usize) -> bool {
        self.roles.is_empty() || self.roles[self.tree.entries[body].body()].pulled
    }
}

impl Multipole {
    /// Whether it would take less than half the time of the direct sum. That depends on the numbers of bodies alone.
    pub fn wins(system: &System, accuracy: f64) -> bool {
        let count =
            |wanted: fn(Role) -> bool| (0..system.len()).filter(|&body| wanted(system.role(body))).count() as f64;
        let (sources, targets) = (count(|role| role.pulls), count(|role| role.pulled));
        let mutual = count(|role| role == Role::MUTUAL);
        let pairs = sources * targets - mutual * mutual / 2.0;
        let sorting = PAIRS_PER_SORTED_BODY * (sources + targets - mutual);
        let walking = PAIRS_PER_WALKED_BODY * sources.min(targets) * (USUAL_ACCURACY / accuracy).max(0.25).sqrt();
        2.0 * (sorting + walking) < pairs
    }

    /// Adds the pull of every source to every body that is pulled. No mass may be negative.
    ///
    /// `accuracy`, within [`ACCURACY`], bounds the median relative error of the accelerations, and 98% of them are
    /// within 15 times that. Where pulls nearly cancel, it is relative to the pulls.
    pub fn add(&mut self, system: &System, accuracy: f64, field: &mut Field) {
        let Some(is_reciprocal) = self.enter(system) else {
            let pulled = (0..system.len()).filter(|&body| system.role(body).pulled);
            return pulled.for_each(|body| field.add(body, f64::NAN, [1.0; 4]));
        };
        if self.tree.entries.is_empty() {
            return;
        }
        self.tree.build(system);
        self.sums.resize(self.tree.entries.len(), Sum::default());
        let job = Job {
            tree: &self.tree,
            roles: system.roles,
            level: Level::new(),
            softening: system.softening,
            accuracy,
            tolerance: tolerance(accuracy),
        };
        Walker::walk(&job, &mut self.sums);
        if is_reciprocal {
            cancel_net_force(&self.tree.columns[3], &mut self.sums);
        }
        for (sorted, (entry, &[x, y, z, depth])) in self.tree.entries.iter().zip(&self.sums).enumerate() {
            if job.is_pulled(sorted) {
                field.add(entry.body(), system.g, [x, y, z, -depth]);
            }
        }
    }

    /// Lists the bodies that take part, and tells whether every force has its reaction. None if any is not finite.
    fn enter(&mut self, system: &System) -> Option<bool> {
        let (mut is_finite, mut is_reciprocal) = (true, true);
        self.tree.entries.clear();
        self.tree.entries.reserve(system.len());
        for body in 0..system.len() {
            let (role, [x, y, z], mass) = (system.role(body), system.place(body), system.mass[body]);
            if role.pulls || role.pulled {
                is_finite &= (x * x + y * y + z * z + mass).is_finite();
                is_reciprocal &= role == Role::MUTUAL || mass == 0.0;
                self.tree.entries.push(Entry([x, y, z, f64::from(body as u32)]));
            }
        }
        is_finite.then_some(is_reciprocal)
    }
}

/// The tolerance of `sift` that leaves the distributions in the tests a median error of about half the accuracy. A
/// finer one brings more sources, whose errors are not quite independent.
fn tolerance(accuracy: f64) -> f64 {
    2.5 * accuracy * (accuracy / USUAL_ACCURACY).min(1.0).powf(0.08)
}

/// Each cell sums its own sources, so the errors of a pair's two forces differ and leave a small net force. Taking it
/// from every body in proportion to its own force keeps the momentum, and changes each by less than the mean error.
fn cancel_net_force(masses: &[f64], sums: &mut [Sum]) {
    let (mut net, mut total) = (DVec3::ZERO, 0.0);
    for (&mass, sum) in masses.iter().zip(sums.iter()).filter(|&(&mass, _)| mass != 0.0) {
        let acceleration = DVec3::from_slice(sum);
        net += acceleration * mass;
        total += acceleration.abs().element_sum() * mass;
    }
    let excess = net / total;
    if excess.is_finite() {
        for (_, sum) in masses.iter().zip(sums).filter(|&(&mass, _)| mass != 0.0) {
            let acceleration = DVec3::from_slice(sum);
            (acceleration - excess * acceleration.abs().element_sum()).write_to_slice(sum);
        }
    }
}
