//! Which bodies of a patch are near each other: a sweep along one axis, eight tests at a time.

use fearless_simd::{Simd, SimdBase, u32x8};
use glam::DVec3;

use super::grip::bits;
use super::lanes::{Vector, WIDTH, each_lane, splat, vectorized};

/// A body stops looking once it lies this deep in so many others of about its size. That bounds the cost of a heap
/// that is born in one place; its other pairs are found as it spreads.
const MOST_DEEP: u32 = 6;

/// Deep means that the centres are closer than this share of the distance at which the two touch.
const DEEP: f32 = 0.6;

/// A body, as the search for neighbours sees it.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub position: DVec3,
    /// Its bounding radius, and the skin within which it may move before the search is repeated.
    pub reach: f64,
    pub row: u32,
    /// See [`Cast::likes`](super::cast::Cast::likes).
    pub like: u32,
    /// Within the part of the tree that is being built.
    pub slot: u32,
    /// The radius of a ball inside it, in the scene's unit of length.
    pub core: f32,
    pub marks: u8,
}

impl Site {
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.position - self.reach, max: self.position + self.reach }
    }
}

/// The box that holds some sites.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn of_points(points: impl Iterator<Item = DVec3>) -> Self {
        points.fold(Self::EMPTY, |bounds, point| bounds.with(Self { min: point, max: point }))
    }

    /// With their reaches.
    pub fn of(sites: &[Site]) -> Self {
        sites.iter().fold(Self::EMPTY, |bounds, site| bounds.with(site.bounds()))
    }

    pub fn with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn meets(&self, other: Self) -> bool {
        (other.max.cmpge(self.min) & other.min.cmple(self.max)).all()
    }

    pub fn longest_axis(&self) -> usize {
        (self.max - self.min).max_position()
    }
}

/// The sites in the order of the sweep, a column for each number, with a batch of padding.
#[derive(Default)]
struct Sweep {
    /// The first axis is the sweep's.
    position: [Vec<f32>; 3],
    reach: Vec<f32>,
    marks: Vec<u32>,
    /// Where each begins along the axis, and its place among the sites.
    order: Vec<(f32, u32)>,
}

/// The places of every two sites that reach each other and share no mark, the one with the lower row first.
pub fn near_pairs(sites: &[Site], unit: f64) -> Vec<[u32; 2]> {
    if sites.len() < 2 || sites.iter().fold(u8::MAX, |shared, site| shared & site.marks) != 0 {
        return Vec::new();
    }
    let sweep = Sweep::new(sites, unit);
    vectorized!(simd => sweep.pairs(simd, sites))
}

impl Sweep {
    fn new(sites: &[Site], unit: f64) -> Self {
        let axis = Bounds::of_points(sites.iter().map(|site| site.position)).longest_axis();
        let (origin, scale) = (sites[sites.len() / 2].position, 1.0 / unit);
        let narrow = |site: &Site| {
            let position = ((site.position - origin) * scale).as_vec3();
            let reach = (site.reach * scale) as f32;
            (position, reach + 4.0 * f32::EPSILON * (reach + position.abs().max_element()))
        };
        let narrowed: Vec<_> = sites.iter().map(narrow).collect();
        // The float's bits are folded so that they sort as it does.
        let key = |low: f32| low.to_bits() ^ ((low.to_bits() as i32 >> 31) as u32 | 1 << 31);
        let mut keys: Vec<_> = narrowed
            .iter()
            .zip(0..)
            .map(|((at, reach), place)| u64::from(key(at[axis] - reach)) << 32 | place)
            .collect();
        keys.sort_unstable();
        let column = |value: &dyn Fn(usize) -> f32| {
            keys.iter().map(|&key| value(key as u32 as usize)).chain([0.0; WIDTH]).collect::<Vec<_>>()
        };
        let position = [0, 1, 2].map(|turn| column(&|place| narrowed[place].0[(axis + turn) % 3]));
        let reach = column(&|place| narrowed[place].1);
        Self {
            order: keys.iter().enumerate().map(|(k, &key)| (position[0][k] - reach[k], key as u32)).collect(),
            marks: keys.iter().map(|&key| sites[key as u32 as usize].marks.into()).chain([0; WIDTH]).collect(),
            position,
            reach,
        }
    }

    #[inline(always)]
    fn pairs<S: Simd>(&self, simd: S, sites: &[Site]) -> Vec<[u32; 2]> {
        let Self { position: [x, y, z], reach, marks, order } = self;
        let mut pairs = Vec::with_capacity(4 * sites.len());
        for (own, &(_, place)) in order.iter().enumerate() {
            let centre = Vector::<S, 3>([splat(simd, x[own]), splat(simd, y[own]), splat(simd, z[own])]);
            let (end, core) = (x[own] + reach[own], sites[place as usize].core);
            let (mut next, mut deep) = (own + 1, 0);
            while next < order.len() && order[next].0 <= end && deep < MOST_DEEP {
                let load = |column: &[f32]| SimdBase::from_slice(simd, &column[next..next + WIDTH]);
                let apart = Vector([load(x), load(y), load(z)]) - centre;
                let (squared, within) = (apart.dot(apart), load(reach) + reach[own]);
                let unmarked = (u32x8::from_slice(simd, &marks[next..next + WIDTH]) & marks[own]).simd_eq(0);
                for lane in each_lane(bits(squared.simd_le(within * within) & unmarked)) {
                    let Some(&(_, other)) = order.get(next + lane) else { break };
                    let ordered = sites[place as usize].row < sites[other as usize].row;
                    pairs.push(if ordered { [place, other] } else { [other, place] });
                    if squared[lane] < (2.0 * DEEP * core) * (2.0 * DEEP * core) {
                        let ratio = sites[other as usize].core / core;
                        deep += u32::from((DEEP..1.0 / DEEP).contains(&ratio));
                    }
                }
                next += WIDTH;
            }
        }
        pairs
    }
}
