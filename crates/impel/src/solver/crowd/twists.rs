//! How the bodies move, in the order of their slots.
//!
//! A body's twist is its velocity, and its spin times its bounding radius. In 3D that takes two quads. In 2D one holds
//! both.

use fearless_simd::Simd;
use glam::Vec3;

use super::lanes::{Axial, Quad, Vector, WIDTH, gather, quads};

/// The quads that a twist takes.
pub const fn quads_each(dimensions: usize) -> usize {
    dimensions - 1
}

/// The twist of one body.
#[derive(Clone, Copy, Debug)]
pub struct Twist {
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Twist {
    #[inline(always)]
    pub fn at<const D: usize>(twists: &[Quad], slot: usize) -> Self {
        if D == 2 {
            let [x, y, spin, _] = twists[slot];
            Self { velocity: Vec3::new(x, y, 0.0), spin: Vec3::new(0.0, 0.0, spin) }
        } else {
            Self { velocity: Vec3::from_slice(&twists[2 * slot]), spin: Vec3::from_slice(&twists[2 * slot + 1]) }
        }
    }
}

/// The twists of eight bodies.
#[derive(Clone, Copy)]
pub struct Twists<S: Simd, const D: usize> {
    pub velocity: Vector<S, D>,
    pub spin: Axial<S, D>,
}

impl<S: Simd, const D: usize> Twists<S, D> {
    #[inline(always)]
    pub fn gather(simd: S, twists: &[Quad], slots: [u32; WIDTH]) -> Self {
        if D == 2 {
            let both = gather(simd, slots, |slot| &twists[slot]);
            return Self { velocity: Vector(both), spin: Axial(both) };
        }
        let twists = twists.as_chunks::<2>().0;
        Self {
            velocity: Vector(gather(simd, slots, |slot| &twists[slot][0])),
            spin: Axial(gather(simd, slots, |slot| &twists[slot][1])),
        }
    }

    #[inline(always)]
    pub fn scatter(self, simd: S, twists: &mut [Quad], slots: [u32; WIDTH]) {
        let Vector([x, y, z]) = self.velocity;
        let first = quads(simd, [x, y, if D == 2 { self.spin.0[2] } else { z }]);
        let second = quads(simd, self.spin.0);
        for lane in 0..WIDTH {
            let slot = slots[lane] as usize;
            if D == 2 {
                twists[slot] = first[lane].into();
            } else {
                twists.as_chunks_mut::<2>().0[slot] = [first[lane].into(), second[lane].into()];
            }
        }
    }
}

/// The twists of the two ends of eight rows.
#[inline(always)]
pub fn gather_ends<S: Simd, const D: usize>(simd: S, twists: &[Quad], slots: &[[u32; WIDTH]; 2]) -> [Twists<S, D>; 2] {
    [Twists::gather(simd, twists, slots[0]), Twists::gather(simd, twists, slots[1])]
}

#[inline(always)]
pub fn scatter_ends<S: Simd, const D: usize>(
    simd: S,
    [first, second]: [Twists<S, D>; 2],
    twists: &mut [Quad],
    slots: &[[u32; WIDTH]; 2],
) {
    first.scatter(simd, twists, slots[0]);
    second.scatter(simd, twists, slots[1]);
}
