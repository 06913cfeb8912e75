//! Smooth noise in one to three dimensions, with derivatives of any order.
//!
//! Each lattice point carries a random value and slope, v + g·d, and neighbours are blended with a polynomial whose
//! first three derivatives vanish at both ends. The slopes are Perlin's idea ("An Image Synthesizer", 1985); the values
//! keep the noise from being zero at every whole number.

use std::sync::{Arc, LazyLock};

use crate::{Field, Roughness};

/// The blended distance to the lattice is at most ½ along each axis, so |noise| ≤ VALUE + SLOPE/2 = 1.
const VALUE: f64 = 0.65;
const SLOPE: f64 = 0.7;

/// 35u⁴ − 84u⁵ + 70u⁶ − 20u⁷, lowest power first.
const FADE: [f64; 8] = [0.0, 0.0, 0.0, 0.0, 35.0, -84.0, 70.0, -20.0];

#[derive(Debug)]
struct Noise {
    dimensions: usize,
}

/// Noise of one, two or three arguments.
pub(crate) fn noise(dimensions: usize) -> &'static Arc<dyn Field> {
    static FIELDS: LazyLock<[Arc<dyn Field>; 3]> =
        LazyLock::new(|| [1, 2, 3].map(|dimensions| Arc::new(Noise { dimensions }) as Arc<dyn Field>));
    &FIELDS[dimensions - 1]
}

impl Field for Noise {
    fn derivative(&self, at: [f64; 3], orders: [u8; 3]) -> f64 {
        let axes = 0..self.dimensions;
        let cell = at.map(f64::floor);
        let mut blends = [[Blend::default(); 2]; 3];
        for axis in axes.clone() {
            blends[axis] = Blend::pair(at[axis] - cell[axis], orders[axis]);
        }
        let slope = SLOPE / self.dimensions as f64;
        let corner = |corner: usize| {
            let side = |axis: usize| (corner >> axis) & 1;
            let lattice = |axis: usize| (cell[axis] as i64 as u64).wrapping_add(side(axis) as u64);
            let bits = axes.clone().fold(0, |hash, axis| mix(hash ^ lattice(axis)));
            let random = |k: usize| f64::from((bits >> (16 * k)) as i16) / 32768.0;
            // v·ΠW + Σ g·(d·W)·ΠW, built up an axis at a time.
            let (mut sum, mut weight) = (VALUE * random(3), 1.0);
            for axis in axes.clone() {
                let blend = blends[axis][side(axis)];
                sum = sum * blend.weight + slope * random(axis) * blend.moment * weight;
                weight *= blend.weight;
            }
            sum
        };
        (0..1 << self.dimensions).map(corner).sum()
    }

    /// The planes of two neighbours differ by at most 2, and [`FADE`]'s first four derivatives are at most these.
    fn roughness(&self, orders: [u8; 3]) -> Roughness {
        const BLEND: [f64; 4] = [2.2, 7.6, 53.0, 840.0];
        let order = usize::from(orders.iter().sum::<u8>());
        let most = |order: usize| 2.0 * BLEND[order.min(BLEND.len() - 1)];
        Roughness { cell: [1.0; 3], change: most(order), bend: (order + 1 < BLEND.len()).then(|| most(order + 1)) }
    }
}

/// A derivative of a lattice point's weight W along one axis, and the same derivative of d·W.
#[derive(Clone, Copy, Default)]
struct Blend {
    weight: f64,
    moment: f64,
}

impl Blend {
    /// For the lattice points below and above, at the fraction `u` of the way between them.
    fn pair(u: f64, order: u8) -> [Self; 2] {
        let weights = |order: u8| {
            let above = fade(u, order);
            [if order == 0 { 1.0 - above } else { -above }, above]
        };
        let (weight, previous) = (weights(order), order.checked_sub(1).map_or([0.0; 2], weights));
        [0, 1].map(|side| Self {
            weight: weight[side],
            moment: (u - side as f64) * weight[side] + f64::from(order) * previous[side],
        })
    }
}

fn fade(u: f64, order: u8) -> f64 {
    let order = usize::from(order);
    (order..FADE.len()).rev().fold(0.0, |sum, power| {
        let falling_factorial: usize = (power + 1 - order..=power).product();
        sum * u + FADE[power] * falling_factorial as f64
    })
}

/// SplitMix64's output function (Steele, Lea and Flood, 2014).
fn mix(seed: u64) -> u64 {
    let z = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
