//! A vector at each place of a lattice, stored by axis.

use fearless_simd::{Simd, SimdInto};
use glam::Vec3;

use crate::lanes::{Vector, WIDTH};

/// One number for each of a batch of consecutive places.
pub type Lanes = [f32; WIDTH];

#[derive(Clone, Debug, Default)]
pub struct Field(pub [Vec<f32>; 3]);

/// A run of a field, all of whose axes are known to be equally long.
pub struct Batches<T>([T; 3]);

/// `count` batches from a place on.
#[inline(always)]
pub fn batches(values: &[f32], start: usize, count: usize) -> &[Lanes] {
    &values[start..].as_chunks().0[..count]
}

impl Field {
    pub fn get(&self, place: usize) -> Vec3 {
        Vec3::from_array(self.0.each_ref().map(|values| values[place]))
    }

    pub fn set(&mut self, place: usize, value: Vec3) {
        [self.0[0][place], self.0[1][place], self.0[2][place]] = value.to_array();
    }

    #[inline(always)]
    pub fn run(&self, start: usize, count: usize) -> Batches<&[Lanes]> {
        let [x, y, z] = &self.0;
        Batches([batches(x, start, count), batches(y, start, count), batches(z, start, count)])
    }

    /// Two runs that do not overlap.
    #[inline(always)]
    pub fn runs_mut(&mut self, starts: [usize; 2], counts: [usize; 2]) -> [Batches<&mut [Lanes]>; 2] {
        #[inline(always)]
        fn runs(values: &mut [f32], [a, b]: [usize; 2], counts: [usize; 2]) -> [&mut [Lanes]; 2] {
            let runs = values.get_disjoint_mut([a..a + counts[0] * WIDTH, b..b + counts[1] * WIDTH]);
            let [a, b] = runs.expect("runs lie in different quarters");
            [&mut a.as_chunks_mut().0[..counts[0]], &mut b.as_chunks_mut().0[..counts[1]]]
        }
        let [x, y, z] = &mut self.0;
        let ([xa, xb], [ya, yb], [za, zb]) =
            (runs(x, starts, counts), runs(y, starts, counts), runs(z, starts, counts));
        [Batches([xa, ya, za]), Batches([xb, yb, zb])]
    }

    #[inline(always)]
    pub fn all_mut(&mut self, count: usize) -> Batches<&mut [Lanes]> {
        let [all, _] = self.runs_mut([0, 0], [count, 0]);
        all
    }
}

impl<T: AsRef<[Lanes]>> Batches<T> {
    #[inline(always)]
    pub fn warm_start<S: Simd, const D: usize>(&self, simd: S, batch: usize) -> Vector<S, D> {
        let [x, y, z] = &self.0;
        let [x, y, z] = [x.as_ref()[batch], y.as_ref()[batch], z.as_ref()[batch]];
        Vector::of(&[x.simd_into(simd), y.simd_into(simd), z.simd_into(simd)])
    }

    /// The vector at one place, in every lane.
    #[inline(always)]
    pub fn splat<S: Simd, const D: usize>(&self, simd: S, place: usize) -> Vector<S, D> {
        let ([x, y, z], batch, lane) = (&self.0, place / WIDTH, place % WIDTH);
        let [x, y, z] = [x.as_ref()[batch][lane], y.as_ref()[batch][lane], z.as_ref()[batch][lane]];
        Vector::of(&[x.simd_into(simd), y.simd_into(simd), z.simd_into(simd)])
    }
}

impl Batches<&mut [Lanes]> {
    #[inline(always)]
    pub fn store<S: Simd, const D: usize>(&mut self, batch: usize, value: Vector<S, D>) {
        for axis in 0..D {
            self.0[axis][batch] = value.0[axis].into();
        }
    }
}
