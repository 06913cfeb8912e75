//! The broad phase: sweep and prune along one axis, eight boxes at a time.

use fearless_simd::{Simd, SimdBase};
use glam::DVec3;

use crate::lanes::{WIDTH, Wide, bits, each_lane, vectorize};
use crate::scene::Bounds;

/// A body stops looking once it lies this deep in so many others of about its size. That bounds the cost of a heap
/// that is born in one place; its other pairs are found as it spreads.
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
                        deep += u32::from(own.centre.distance_squared(other.centre) < near * near);
                    }
                }
                next += WIDTH;
            }
        }
    });
    pairs
}
