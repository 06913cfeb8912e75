//! The walk down the tree. Each cell takes the sources that its parent found too near, adds those that are far enough
//! from itself to the local series, and leaves the rest to its halves.
//!
//! A cell's result depends on its ancestors alone, so threads can take any branches and no bit changes.

use fearless_simd::dispatch;

use super::far::FarSources;
use super::near::Neighbourhood;
use super::series::Local;
use super::sift::{Lists, Yardstick};
use super::tree::Target;
use super::{BODIES_PER_TASK, Job, Sum};

/// A leaf beside more bodies than this, in cells much smaller than itself, sends its own down the tree one by one.
const CROWDED_LEAF: u32 = 1500;

/// A cell with no more bodies than this keeps its parent's yardstick.
const FEW: u32 = 64;

/// One thread's working memory.
#[derive(Default)]
pub struct Walker {
    lists: Lists,
    far: FarSources,
    neighbourhood: Neighbourhood,
}

/// What a cell hands down.
pub struct Legacy {
    local: Local,
    /// The sum of the sizes of the pulls in `local`.
    far_pulls: f64,
    yardstick: Yardstick,
    /// Where its near sources start on the stack. They reach to the top.
    near: usize,
}

impl Walker {
    /// Fills the sums of all bodies that are pulled.
    pub fn walk(job: &Job, sums: &mut [Sum]) {
        let Target { centre, radius, .. } = job.tree.targets[0];
        let nothing =
            Legacy { local: Local::empty(centre, radius), far_pulls: 0.0, yardstick: Yardstick::default(), near: 0 };
        Self::default().descend(job, 0, &nothing, sums);
    }

    /// Goes on from a cell that has taken in its far sources.
    fn descend(&mut self, job: &Job, cell: u32, legacy: &Legacy, sums: &mut [Sum]) {
        let (first, second) = (cell + 1, job.tree.source(cell).second);
        if second == 0 {
            return self.finish_leaf(job, cell, legacy, sums);
        }
        let (first_sums, second_sums) = sums.split_at_mut(job.tree.source(first).count as usize);
        if first_sums.len() + second_sums.len() > BODIES_PER_TASK {
            let mut other = Self::default();
            other.lists.near.extend(self.near(legacy));
            let copy = Legacy { near: 0, ..*legacy };
            rayon::join(
                || self.visit(job, [first, second], legacy, first_sums),
                || other.visit(job, [second, first], &copy, second_sums),
            );
        } else {
            self.visit(job, [first, second], legacy, first_sums);
            self.visit(job, [second, first], legacy, second_sums);
        }
    }

    fn visit(&mut self, job: &Job, [cell, sibling]: [u32; 2], parent: &Legacy, sums: &mut [Sum]) {
        let target = &job.tree.targets[cell as usize];
        if target.is_wanted {
            if job.tree.source(sibling).mass != 0.0 {
                self.lists.pending.extend(&[sibling]);
            }
            let legacy = self.inherit(job, cell, target, parent);
            self.descend(job, cell, &legacy, sums);
            self.lists.near.truncate(legacy.near);
        }
    }

    /// Sifts the parent's near sources for a target in `cell`, and takes in the far ones.
    fn inherit(&mut self, job: &Job, cell: u32, target: &Target, parent: &Legacy) -> Legacy {
        let (Self { lists, far, .. }, holder) = (self, job.tree.source(cell));
        let near = lists.near.as_slice().len();
        lists.pending.extend(&lists.near.as_slice()[parent.near..]);
        dispatch!(job.level, simd => lists.sift(simd, job, target, &holder, parent.yardstick));
        let pulls = dispatch!(job.level, simd => far.survey(simd, job, lists.far.as_slice(), target.centre));
        let mut local = parent.local.within(target.centre, target.radius, parent.local.pull + pulls.bound);
        dispatch!(job.level, simd => far.add_to(simd, job.tree, &mut local));
        let far_pulls = parent.far_pulls + pulls.felt;
        let yardstick = if holder.count > FEW {
            Yardstick::new(job, cell, &local, far_pulls, &lists.near.as_slice()[near..])
        } else {
            parent.yardstick
        };
        Legacy { local, far_pulls, yardstick, near }
    }

    fn finish_leaf(&mut self, job: &Job, leaf: u32, legacy: &Legacy, sums: &mut [Sum]) {
        let start = job.tree.source(leaf).start as usize;
        let unopened = self.near(legacy).iter().map(|&number| job.tree.source(number)).filter(|near| near.second != 0);
        if unopened.map(|near| near.count).sum::<u32>() <= CROWDED_LEAF {
            return self.finish(job, (leaf, start), legacy, sums);
        }
        for (body, sum) in (start..).zip(sums.chunks_mut(1)).filter(|&(body, _)| job.is_pulled(body)) {
            let point = Target { centre: job.tree.place(body), radius: 0.0, is_wanted: true };
            let own = self.inherit(job, leaf, &point, legacy);
            self.finish(job, (leaf, body), &own, sum);
            self.lists.near.truncate(own.near);
        }
    }

    fn finish(&mut self, job: &Job, from: (u32, usize), legacy: &Legacy, sums: &mut [Sum]) {
        let near = &self.lists.near.as_slice()[legacy.near..];
        dispatch!(job.level, simd => self.neighbourhood.finish(simd, job, from, near, &legacy.local, sums));
    }

    fn near(&self, legacy: &Legacy) -> &[u32] {
        &self.lists.near.as_slice()[legacy.near..]
    }
}
