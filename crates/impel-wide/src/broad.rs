//! The broad phase: sweep and prune along one axis, eight boxes at a time.

use fearless_simd::{Simd, SimdBase};
use glam::DVec3;

use crate::lanes::{WIDTH, Wide, bits, each_lane, vectorize};
use crate::scene::Bounds;

/// A body stops looking once it lies this deep in so many others of about its size. That bounds the cost of a heap
/// that is born in one place; its other pairs within the heap are found as it spreads.
const MOST_DEEP: u32 = 6;

/// Deep means that the centres are closer than this share of the distance at which the two touch.
const DEEP: f64 = 0.6;

/// A body, as the broad phase sees it.
#[derive(Clone, Copy, Debug)]
pub struct Proxy {
    pub centre: DVec3,
    /// The fat box, which holds the body for as long as the pairs are kept.
    pub bounds: Bounds,
    /// The radius of a ball inside it.
    pub core: f64,
    pub index: u32,
    pub slot: u32,
    /// Two that share a bit are never paired.
    pub marks: u8,
}

/// The places of every two proxies whose boxes overlap.
pub fn overlapping<S: Simd>(simd: S, proxies: &[Proxy], unit: f64) -> Vec<[u32; 2]> {
    if proxies.len() < 2 || proxies.iter().fold(u8::MAX, |shared, proxy| shared & proxy.marks) != 0 {
        return Vec::new();
    }
    let centres = proxies.iter().fold(Bounds::EMPTY, |all, one| all.union(Bounds { min: one.centre, max: one.centre }));
    let (axis, origin) = ((centres.max - centres.min).max_position(), proxies[proxies.len() / 2].centre);
    let narrow = |corner: DVec3, outward: f32| {
        let corner = ((corner - origin) * unit.recip()).as_vec3a();
        (corner + corner.abs() * (outward * f32::EPSILON)).to_array()
    };
    let boxes: Vec<_> = proxies.iter().map(|one| [narrow(one.bounds.min, -2.0), narrow(one.bounds.max, 2.0)]).collect();

    // The float's bits are folded so that they sort as it does.
    let key = |low: f32| low.to_bits() ^ ((low.to_bits() as i32 >> 31) as u32 | 1 << 31);
    let mut order: Vec<_> =
        boxes.iter().zip(0..).map(|(one, place)| u64::from(key(one[0][axis])) << 32 | place).collect();
    order.sort_unstable();
    let place = |rank: usize| order[rank] as u32;

    // In the order of the sweep, whose axis comes first. The padding overlaps nothing.
    let [min, max] = [0, 1].map(|end| {
        [0, 1, 2].map(|turn| {
            let values = order.iter().map(|&key| boxes[key as u32 as usize][end][(axis + turn) % 3]);
            values.chain([f32::NAN; WIDTH]).collect::<Vec<_>>()
        })
    });

    let mut pairs = Vec::with_capacity(4 * proxies.len());
    // The ranks that lie deep in another, and those that stopped looking, each with where.
    let (mut sunk, mut stopped) = (Vec::new(), Vec::new());
    vectorize!(simd, {
        for rank in 0..proxies.len() {
            let (own, mut next, mut deep) = (&proxies[place(rank) as usize], rank + 1, 0);
            while min[0][next] <= max[0][rank] && deep < MOST_DEEP {
                let block = next..next + WIDTH;
                let mut meets = Wide::from_slice(simd, &min[0][block.clone()]).simd_le(max[0][rank]);
                for axis in 1..3 {
                    meets &= Wide::from_slice(simd, &min[axis][block.clone()]).simd_le(max[axis][rank])
                        & Wide::from_slice(simd, &max[axis][block.clone()]).simd_ge(min[axis][rank]);
                }
                for lane in each_lane(bits(meets)) {
                    let other = &proxies[place(next + lane) as usize];
                    if own.marks & other.marks == 0 {
                        pairs.push([place(rank), place(next + lane)]);
                        let near = 2.0 * DEEP * own.core.min(other.core);
                        if own.centre.distance_squared(other.centre) < near * near {
                            deep += 1;
                            sunk.extend([rank, next + lane]);
                        }
                    }
                }
                next += WIDTH;
            }
            if deep >= MOST_DEEP {
                stopped.push([rank, next]);
            }
        }
    });
    if !stopped.is_empty() {
        // What is no part of a heap is never missed.
        let mut is_apart = vec![true; proxies.len()];
        sunk.into_iter().for_each(|rank| is_apart[rank] = proxies[place(rank) as usize].slot == 0);
        let apart: Vec<_> = (0..proxies.len()).filter(|&rank| is_apart[rank]).collect();
        for [rank, next] in stopped {
            let ahead = apart[apart.partition_point(|&other| other < next)..].iter().copied();
            let meets = |&other: &usize| {
                proxies[place(rank) as usize].marks & proxies[place(other) as usize].marks == 0
                    && (1..3).all(|axis| min[axis][other] <= max[axis][rank] && max[axis][other] >= min[axis][rank])
            };
            let met = ahead.take_while(|&other| min[0][other] <= max[0][rank]).filter(meets);
            pairs.extend(met.map(|other| [place(rank), place(other)]));
        }
    }
    pairs
}
