//! Eight rows at a time, in two or three dimensions.
//!
//! Only correctly rounded operations are used, and always eight lanes, so every instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdInto, f32x4, f32x8};
use glam::Vec3;

pub const WIDTH: usize = 8;

/// One number of each of eight rows, in memory.
pub type Lanes = [f32; WIDTH];

/// The same, in a list where no load straddles two cache lines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Line(pub Lanes);

/// The same, in a register.
pub type Wide<S> = f32x8<S>;

/// Four numbers of one body.
pub type Quad = [f32; 4];

/// Keeps a length that is divided by above zero. Lengths count in the scene's own unit.
pub const TINY: f32 = 1e-15;

/// Runs a kernel with the best instruction set that is worth a copy of it.
macro_rules! vectorized {
    ($simd:ident => $kernel:expr) => {{
        let level = $crate::solver::crowd::lanes::level();
        #[cfg(target_arch = "x86_64")]
        match (level.as_avx2(), level.as_sse2()) {
            (Some($simd), _) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $kernel,
            ),
            (None, Some($simd)) => $kernel,
            (None, None) => unreachable!("every x86-64 processor has SSE2"),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!(level, $simd => $kernel)
    }};
}
pub(super) use vectorized;

#[cfg(test)]
thread_local! {
    /// Makes this thread's kernels use the least instruction set.
    pub static BASELINE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

pub fn level() -> fearless_simd::Level {
    #[cfg(test)]
    if BASELINE.get() {
        return fearless_simd::Level::baseline();
    }
    fearless_simd::Level::new()
}

#[inline(always)]
pub fn wide<S: Simd>(simd: S, lanes: &Lanes) -> Wide<S> {
    (*lanes).simd_into(simd)
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Wide<S> {
    value.simd_into(simd)
}

/// The lanes whose bits are set.
pub fn each_lane(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = bits.trailing_zeros() as usize;
        bits &= bits.wrapping_sub(1);
        (lane < WIDTH).then_some(lane)
    })
}

/// One lane of a stored vector.
pub fn lane_of(vector: &[Lanes; 3], lane: usize) -> Vec3 {
    Vec3::new(vector[0][lane], vector[1][lane], vector[2][lane])
}

pub fn set_lane(vector: &mut [Lanes; 3], lane: usize, value: Vec3) {
    [vector[0][lane], vector[1][lane], vector[2][lane]] = value.to_array();
}

/// Eight vectors. In 2D, z is never read, and the compiler drops whatever works it out.
#[derive(Clone, Copy)]
pub struct Vector<S: Simd, const D: usize>(pub [Wide<S>; 3]);

/// Eight spins or torques. In 2D, only z is read.
#[derive(Clone, Copy)]
pub struct Axial<S: Simd, const D: usize>(pub [Wide<S>; 3]);

macro_rules! arithmetic {
    ($($kind:ident),*) => {$(
        impl<S: Simd, const D: usize> Add for $kind<S, D> {
            type Output = Self;

            #[inline(always)]
            fn add(self, Self(b): Self) -> Self {
                Self([self.0[0] + b[0], self.0[1] + b[1], self.0[2] + b[2]])
            }
        }

        impl<S: Simd, const D: usize> Sub for $kind<S, D> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, Self(b): Self) -> Self {
                Self([self.0[0] - b[0], self.0[1] - b[1], self.0[2] - b[2]])
            }
        }

        impl<S: Simd, const D: usize> Mul<Wide<S>> for $kind<S, D> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: Wide<S>) -> Self {
                Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
            }
        }
    )*};
}
arithmetic!(Vector, Axial);

impl<S: Simd, const D: usize> Vector<S, D> {
    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[Lanes; 3]) -> Self {
        Self([wide(simd, x), wide(simd, y), wide(simd, z)])
    }

    #[inline(always)]
    pub fn from_lines(simd: S, lines: &[Line]) -> Self {
        Self([wide(simd, &lines[0].0), wide(simd, &lines[1].0), wide(simd, &lines[D - 1].0)])
    }

    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        Self([splat(simd, value.x), splat(simd, value.y), splat(simd, value.z)])
    }

    #[inline(always)]
    pub fn store(self, to: &mut [Lanes; 3]) {
        (to[0], to[1]) = (self.0[0].into(), self.0[1].into());
        if D == 3 {
            to[2] = self.0[2].into();
        }
    }

    #[inline(always)]
    pub fn dot(self, Self(b): Self) -> Wide<S> {
        let flat = self.0[0] * b[0] + self.0[1] * b[1];
        if D == 3 { flat + self.0[2] * b[2] } else { flat }
    }

    /// Never quite zero.
    #[inline(always)]
    pub fn length(self) -> Wide<S> {
        (self.dot(self) + TINY * TINY).sqrt()
    }

    #[inline(always)]
    pub fn unit(self) -> Self {
        self * (1.0 / self.length())
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Axial<S, D> {
        Axial(cross(self.0, other.0))
    }
}

impl<S: Simd, const D: usize> Axial<S, D> {
    #[inline(always)]
    pub fn cross(self, Vector(b): Vector<S, D>) -> Vector<S, D> {
        Vector(if D == 3 { cross(self.0, b) } else { [-(self.0[2] * b[1]), self.0[2] * b[0], b[2]] })
    }

    #[inline(always)]
    pub fn dot(self, Self(b): Self) -> Wide<S> {
        if D == 3 { Vector::<S, 3>(self.0).dot(Vector(b)) } else { self.0[2] * b[2] }
    }

    /// The product with a symmetric matrix, stored as zz, xx, yy, xy, xz, yz.
    #[inline(always)]
    pub fn through(self, simd: S, matrix: &[Lanes; 6]) -> Self {
        let (Self([x, y, z]), zz) = (self, wide(simd, &matrix[0]));
        if D == 2 {
            return self * zz;
        }
        let (xx, yy) = (wide(simd, &matrix[1]), wide(simd, &matrix[2]));
        let (xy, xz, yz) = (wide(simd, &matrix[3]), wide(simd, &matrix[4]), wide(simd, &matrix[5]));
        Self([xx * x + xy * y + xz * z, xy * x + yy * y + yz * z, xz * x + yz * y + zz * z])
    }
}

#[inline(always)]
fn cross<S: Simd>(a: [Wide<S>; 3], b: [Wide<S>; 3]) -> [Wide<S>; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The first three numbers of eight quads.
#[inline(always)]
pub fn gather<'a, S: Simd>(simd: S, slots: [u32; WIDTH], quad: impl Fn(usize) -> &'a Quad) -> [Wide<S>; 3] {
    let mut quads: [f32x4<S>; WIDTH] = [0.0.simd_into(simd); WIDTH];
    for lane in 0..WIDTH {
        quads[lane] = (*quad(slots[lane] as usize)).simd_into(simd);
    }
    let [a, b, c, d, e, f, g, h] = quads;
    let [x, y, z, _] = transpose(
        simd,
        [simd.combine_f32x4(a, e), simd.combine_f32x4(b, f), simd.combine_f32x4(c, g), simd.combine_f32x4(d, h)],
    );
    [x, y, z]
}

#[inline(always)]
pub fn quads<S: Simd>(simd: S, [x, y, z]: [Wide<S>; 3]) -> [f32x4<S>; WIDTH] {
    let [p, q, r, s] = transpose(simd, [x, y, z, splat(simd, 0.0)]);
    let [(a, e), (b, f), (c, g), (d, h)] =
        [simd.split_f32x8(p), simd.split_f32x8(q), simd.split_f32x8(r), simd.split_f32x8(s)];
    [a, b, c, d, e, f, g, h]
}

/// Transposes the low halves as one 4×4 matrix, and the high halves as another.
#[inline(always)]
fn transpose<S: Simd>(simd: S, [a, b, c, d]: [Wide<S>; 4]) -> [Wide<S>; 4] {
    let ((p, q), (r, s)) = (zip_halves(simd, a, c), zip_halves(simd, b, d));
    let ((x, y), (z, w)) = (zip_halves(simd, p, r), zip_halves(simd, q, s));
    [x, y, z, w]
}

#[inline(always)]
fn zip_halves<S: Simd>(simd: S, a: Wide<S>, b: Wide<S>) -> (Wide<S>, Wide<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [low, high] = unpack(avx2, a.into(), b.into());
        return (wide(simd, &low), wide(simd, &high));
    }
    let ((a_low, a_high), (b_low, b_high)) = (simd.split_f32x8(a), simd.split_f32x8(b));
    let ((p, q), (r, s)) = (a_low.interleave(b_low), a_high.interleave(b_high));
    (simd.combine_f32x4(p, r), simd.combine_f32x4(q, s))
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn unpack(avx2: Avx2, a: Lanes, b: Lanes) -> [Lanes; 2] {
        use std::arch::x86_64::{_mm256_unpackhi_ps, _mm256_unpacklo_ps};
        let (a, b) = (wide(avx2, &a).into(), wide(avx2, &b).into());
        let (low, high): (Wide<_>, Wide<_>) =
            (_mm256_unpacklo_ps(a, b).simd_into(avx2), _mm256_unpackhi_ps(a, b).simd_into(avx2));
        [low.into(), high.into()]
    }
);

/// Asks for the memory that holds a number, well before it is read.
#[inline(always)]
pub fn prefetch<S: Simd>(_simd: S, _values: &[f64], _place: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _simd.level().as_avx2() {
        hint(avx2, _values.as_ptr().wrapping_add(_place).cast());
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn hint(_avx2: Avx2, address: *const i8) {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
);

#[cfg(test)]
mod tests {
    use super::BASELINE;
    use crate::{Scene, Simulation};

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        let scene = "[world]\nquality = 'realtime'\ndimensions = 3\ngravity = [0, -9.81, 0]
            [[body]]\ncount = 40\nradius = 0.3\ninertia = 0.4\nposition = ['sin(i)', '0.3 + i/20', 'cos(i)']
            [[body]]\ncount = 5\nsize = [0.5, 0.3, 0.2]\nposition = ['i/2 - 1', 3, 0]\nspin = [1, 2, 3]
            [[cloth]]\ncorner = [-1, 2.7, -1]\nacross = [2, 0, 0]\ndown = [0, 0, 2]\ngrid = [9, 9]\npin = [0, 8]
            [[surface]]\ntype = 'plane'\nnormal = [0, 1, 0]";
        let scene = Scene::parse(&scene.replace("count", "friction = 0.4\nrestitution = 0\ncount")).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let digest = |baseline| {
            pool.install(|| {
                BASELINE.set(baseline);
                let mut simulation = Simulation::new(&scene).unwrap();
                simulation.advance_to(1.0).unwrap();
                simulation.frame().digest()
            })
        };
        assert_eq!(digest(true), digest(false));
    }
}
