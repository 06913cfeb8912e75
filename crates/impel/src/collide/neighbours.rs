//! The pairs of bodies that are near each other, kept from step to step.

use glam::DVec3;
use rayon::prelude::*;

use super::grid::{self, Pairs, Sphere};
use crate::state::{Bodies, Column};

/// The list is made again when its spheres are, in sum, this many times as large as they need be.
const OVERSIZE: f64 = 1.5;

/// Every sphere is made larger by this share, so that round-off never loses a pair.
const SAFETY: f64 = 1e-12;

/// The spheres that one task checks.
const SHARE: usize = 4096;

/// A list that holds every near pair, and some more. Callers test each pair themselves, so that their results do not
/// depend on when the list was made.
#[derive(Clone, Debug, Default)]
pub struct Neighbours {
    pairs: Pairs,
    /// Every body, where the near pairs are too many to list. All pairs then count as listed.
    everyone: Vec<u32>,
    /// The list holds while each body's reach stays inside its sphere.
    spheres: Vec<Sphere>,
}

impl Neighbours {
    /// Brings the list up to date, and returns whether that took a new search. A search also lists the pairs that are
    /// within `skin` of being near, and so serves until some body has moved half that far.
    ///
    /// Two bodies are near while their distance is at most the sum of their reaches. Two points are never listed. A
    /// body goes by its place among the `members`, which is also that of its reach.
    pub fn update(&mut self, bodies: &Bodies, members: &[u32], reach: &[f64], skin: f64) -> bool {
        let [x, y, z] = Column::POSITION.map(|column| bodies.column(column));
        let now = |place: usize| {
            let body = members[place] as usize;
            let centre = DVec3::new(x[body], y[body], z[body]);
            Sphere { centre, radius: reach[place], aloof: bodies.shape(body).is_point() }
        };
        self.refresh(members.len(), now, skin)
    }

    /// As [`Neighbours::update`], for places that all have the same reach. Their indices stand for body indices.
    pub fn update_places(&mut self, places: &[DVec3], reach: f64, skin: f64) -> bool {
        self.refresh(places.len(), |index| Sphere { centre: places[index], radius: reach, aloof: false }, skin)
    }

    /// The pairs of spheres that overlap, each given by its centre and radius.
    pub fn of_spheres(spheres: &[(DVec3, f64)]) -> Vec<[u32; 2]> {
        let sphere = |index: usize| Sphere { centre: spheres[index].0, radius: spheres[index].1, aloof: false };
        let mut neighbours = Self::default();
        neighbours.refresh(spheres.len(), sphere, 0.0);
        neighbours.pairs().filter(|&[a, b]| sphere(a as usize).overlaps(&sphere(b as usize))).collect()
    }

    fn refresh(&mut self, count: usize, now: impl Fn(usize) -> Sphere + Sync, skin: f64) -> bool {
        if self.spheres.len() == count && self.holds(&now, skin) {
            return false;
        }
        self.spheres.clear();
        self.spheres.extend(
            (0..count)
                .map(now)
                .map(|sphere| Sphere { radius: (sphere.radius + 0.5 * skin) * (1.0 + 2.0 * SAFETY), ..sphere }),
        );
        let is_listed = grid::search(&self.spheres, most_pairs(count), &mut self.pairs);
        self.everyone.clear();
        self.everyone.extend(0..if is_listed { 0 } else { count as u32 });
        true
    }

    fn holds(&self, now: impl Fn(usize) -> Sphere + Sync, skin: f64) -> bool {
        // If each is inside its sphere: the sum of the radii, as listed and as needed.
        let sizes = |first: usize, spheres: &[Sphere]| {
            let (mut listed, mut needed) = (0.0, 0.0);
            for (body, then) in (first..).zip(spheres) {
                let now = now(body);
                let room = then.radius - now.radius * (1.0 + SAFETY);
                let inside = room >= 0.0 && now.centre.distance_squared(then.centre) <= room * room;
                if inside && now.aloof == then.aloof {
                    listed += then.radius;
                    needed += now.radius + 0.5 * skin;
                } else if now.is_sound() && !(then.is_sound() && then.radius == f64::INFINITY && !then.aloof) {
                    return None;
                }
            }
            Some((listed, needed))
        };
        let sums = if self.spheres.len() <= SHARE {
            sizes(0, &self.spheres)
        } else {
            let shares = self.spheres.par_chunks(SHARE).enumerate().map(|(k, share)| sizes(k * SHARE, share));
            shares.try_reduce(|| (0.0, 0.0), |a, b| Some((a.0 + b.0, a.1 + b.1)))
        };
        sums.is_some_and(|(listed, needed)| listed <= OVERSIZE * needed)
    }

    /// The pairs of indices, the smaller first, in sorted order.
    pub fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        (0..self.spheres.len()).flat_map(|body| self.after(body).iter().map(move |&other| [body as u32, other]))
    }

    /// The later bodies that are paired with this one, in order.
    #[inline]
    pub fn after(&self, body: usize) -> &[u32] {
        if self.everyone.is_empty() { self.pairs.after(body) } else { &self.everyone[body + 1..] }
    }
}

/// How many pairs are listed among this many spheres, at four bytes a pair.
fn most_pairs(count: usize) -> usize {
    /// So many always are.
    const FEW: usize = 1 << 22;
    /// A list of more than one pair in this many saves too little time for its memory.
    const DENSE: usize = 16;
    /// No list is longer than this, or than `MOST_EACH` for each sphere if that is more.
    const LONGEST: usize = 1 << 26;
    const MOST_EACH: usize = 128;
    (count.saturating_mul(count) / 2 / DENSE).clamp(FEW, LONGEST.max(MOST_EACH.saturating_mul(count)))
}
