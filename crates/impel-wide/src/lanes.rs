//! Eight contacts at a time, in two or three dimensions.
//!
//! Only correctly rounded operations are used, and always eight lanes, so every instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdInto, SimdMask, f32x4, f32x8, mask32x8};
use glam::{Vec3A, Vec4, Vec4Swizzles};

pub const WIDTH: usize = 8;

/// One number of each of eight contacts.
pub type Wide<S> = f32x8<S>;
pub type Mask<S> = mask32x8<S>;

/// Four numbers of one body or contact.
pub type Quad = [f32; 4];

/// Keeps a length that is divided by above zero. Lengths count in the bodies' typical size.
pub const TINY: f32 = 1e-15;

/// Runs some code with the best instruction set that is worth a copy of it.
macro_rules! with_simd {
    ($level:expr, $simd:ident => $code:expr) => {{
        #[cfg(target_arch = "x86_64")]
        match ($level.as_avx2(), $level.as_sse2()) {
            (Some($simd), _) => $code,
            (None, Some($simd)) => $code,
            (None, None) => unreachable!("every x86-64 processor has SSE2"),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!($level, $simd => $code)
    }};
}

/// Compiles a block for an instruction set. Whatever it calls must be inlined.
macro_rules! vectorize {
    ($simd:expr, $code:expr) => {
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $code,
        )
    };
}
pub(crate) use {vectorize, with_simd};

#[inline(always)]
pub fn bits<S: Simd>(mask: Mask<S>) -> u8 {
    mask.to_bitmask() as u8
}

/// The lanes whose bits are set.
#[inline(always)]
pub fn each_lane(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = bits.trailing_zeros() as usize;
        bits &= bits.wrapping_sub(1);
        (lane < WIDTH).then_some(lane)
    })
}

#[inline(always)]
pub fn xyz(quad: &Quad) -> Vec3A {
    Vec3A::from_vec4(Vec4::from_array(*quad))
}

#[inline(always)]
pub fn quad(vector: Vec3A, last: f32) -> Quad {
    vector.extend(last).to_array()
}

/// Eight vectors.
#[derive(Clone, Copy)]
pub struct Vector<S: Simd, const N: usize>(pub [Wide<S>; N]);

macro_rules! elementwise {
    ($trait:ident, $method:ident, $other:ty, $k:ident, $name:ident => $part:expr) => {
        impl<S: Simd, const N: usize> $trait<$other> for Vector<S, N> {
            type Output = Self;
            #[inline(always)]
            fn $method(mut self, $name: $other) -> Self {
                for $k in 0..N {
                    self.0[$k] = self.0[$k].$method($part);
                }
                self
            }
        }
    };
}
elementwise!(Add, add, Self, k, other => other.0[k]);
elementwise!(Sub, sub, Self, k, other => other.0[k]);
elementwise!(Mul, mul, Wide<S>, k, factor => factor);
elementwise!(Mul, mul, f32, k, factor => factor);

impl<S: Simd, const N: usize> Vector<S, N> {
    /// The first `N` numbers.
    #[inline(always)]
    pub fn of(parts: &[Wide<S>]) -> Self {
        let mut vector = [parts[0]; N];
        vector.copy_from_slice(&parts[..N]);
        Self(vector)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<S> {
        let mut sum = self.0[0] * other.0[0];
        for k in 1..N {
            sum += self.0[k] * other.0[k];
        }
        sum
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

    /// A plane vector, turned anticlockwise by a right angle.
    #[inline(always)]
    pub fn perpendicular(mut self) -> Self {
        (self.0[0], self.0[1]) = (-self.0[1], self.0[0]);
        self
    }

    /// Itself where the mask is set, and the other elsewhere.
    #[inline(always)]
    pub fn or(mut self, mask: Mask<S>, other: Self) -> Self {
        for k in 0..N {
            self.0[k] = mask.select(self.0[k], other.0[k]);
        }
        self
    }

    /// With zeros for the parts that it lacks, and a fourth number.
    #[inline(always)]
    pub fn extend(self, last: Wide<S>) -> [Wide<S>; 4] {
        let mut parts = [Wide::splat(last.simd, 0.0); 4];
        parts[..N].copy_from_slice(&self.0);
        parts[3] = last;
        parts
    }
}

/// The velocities or displacements of eight bodies. The angular part is scaled by each body's bounding radius.
#[derive(Clone, Copy)]
pub struct Twists<S: Simd, const D: usize, const A: usize> {
    pub linear: Vector<S, D>,
    pub angular: Vector<S, A>,
}

/// The same for one body. In memory it takes two quads in 3D, and one in 2D.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Twist {
    /// Of the centre.
    pub linear: Vec3A,
    /// Radians, times the body's bounding radius.
    pub angular: Vec3A,
}

impl Twist {
    /// Reads the twist in a slot.
    #[inline(always)]
    pub fn at<const D: usize>(quads: &[Quad], slot: usize) -> Self {
        if D == 2 {
            // The fourth number is zero.
            let both = Vec4::from_array(quads[slot]);
            Self { linear: Vec3A::from_vec4(both.xyww()), angular: Vec3A::from_vec4(both.wwzw()) }
        } else {
            Self { linear: xyz(&quads[2 * slot]), angular: xyz(&quads[2 * slot + 1]) }
        }
    }

    /// Writes it to a slot.
    #[inline(always)]
    pub fn put<const D: usize>(self, quads: &mut [Quad], slot: usize) {
        if D == 2 {
            quads[slot] = [self.linear.x, self.linear.y, self.angular.z, 0.0];
        } else {
            (quads[2 * slot], quads[2 * slot + 1]) = (quad(self.linear, 0.0), quad(self.angular, 0.0));
        }
    }

    /// Adds a multiple of it to a slot.
    #[inline(always)]
    pub fn add_to<const D: usize>(self, quads: &mut [Quad], slot: usize, factor: f32) {
        let Self { linear, angular } = Self::at::<D>(quads, slot);
        Self { linear: linear + self.linear * factor, angular: angular + self.angular * factor }.put::<D>(quads, slot);
    }
}

/// The slots of the two bodies of eight contacts.
#[derive(Clone, Copy, Debug)]
pub struct Ends<const D: usize> {
    /// In bytes, which spares a shift for each look-up.
    offsets: [[u32; WIDTH]; 2],
    /// No slot is greater.
    last: u32,
    /// Whether every second body is the world, which never moves.
    is_grounded: bool,
}

impl<const D: usize> Ends<D> {
    #[inline(always)]
    pub fn new(of_lane: impl Fn(usize) -> [u32; 2]) -> Self {
        let (mut slots, mut last) = ([[0; WIDTH]; 2], 0);
        let [firsts, seconds] = &mut slots;
        for (lane, (first, second)) in firsts.iter_mut().zip(seconds).enumerate() {
            [*first, *second] = of_lane(lane);
            last = last.max(*first).max(*second);
        }
        let offsets = slots.map(|slots| slots.map(|slot| slot.wrapping_mul(((D - 1) * size_of::<Quad>()) as u32)));
        Self { offsets, last, is_grounded: slots[1] == [0; WIDTH] }
    }
}

/// An instruction set, in a space of `D` dimensions with `A` axes to turn about.
#[derive(Clone, Copy)]
pub struct Space<S: Simd, const D: usize, const A: usize>(pub S);

impl<S: Simd, const D: usize, const A: usize> Space<S, D, A> {
    #[inline(always)]
    pub fn splat(self, value: f32) -> Wide<S> {
        value.simd_into(self.0)
    }

    #[inline(always)]
    pub fn zero<const N: usize>(self) -> Vector<S, N> {
        Vector([self.splat(0.0); N])
    }

    /// arm × force
    #[inline(always)]
    pub fn moment(self, Vector(a): Vector<S, D>, Vector(b): Vector<S, D>) -> Vector<S, A> {
        let about_z = a[0] * b[1] - a[1] * b[0];
        if D == 2 {
            return Vector([about_z; A]);
        }
        Vector::of(&[a[1] * b[D - 1] - a[D - 1] * b[1], a[D - 1] * b[0] - a[0] * b[D - 1], about_z])
    }

    /// spin × arm
    #[inline(always)]
    pub fn swept(self, spin: Vector<S, A>, arm: Vector<S, D>) -> Vector<S, D> {
        if D == 2 { arm.perpendicular() * spin.0[0] } else { Vector::of(&self.moment(Vector::of(&spin.0), arm).0) }
    }

    /// The four numbers of a quad for each lane.
    #[inline(always)]
    pub fn gather<'a>(self, of_lane: impl Fn(usize) -> &'a Quad) -> [Wide<S>; 4] {
        let mut rows = [self.splat(0.0); 4];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = self.0.combine_f32x4((*of_lane(lane)).simd_into(self.0), (*of_lane(lane + 4)).simd_into(self.0));
        }
        transpose(self.0, rows)
    }

    /// The reverse of `gather`.
    #[inline(always)]
    pub fn quads(self, parts: [Wide<S>; 4]) -> [Quad; WIDTH] {
        let mut quads = [[0.0; 4]; WIDTH];
        for (lane, row) in transpose(self.0, parts).into_iter().enumerate() {
            let (low, high): (f32x4<S>, f32x4<S>) = self.0.split_f32x8(row);
            (quads[lane], quads[lane + 4]) = (low.into(), high.into());
        }
        quads
    }

    /// One of the `D − 1` quads that a per-body array has for one end of each contact.
    #[inline(always)]
    pub fn of_bodies(self, array: &[Quad], ends: &Ends<D>, end: usize, part: usize) -> [Wide<S>; 4] {
        assert!((ends.last as usize) < array.len() / (D - 1) && part < D - 1);
        // SAFETY: each offset is a whole number of slots, and no more than `last`, whose quads were just shown to lie within the array.
        self.gather(|lane| unsafe { &*array.as_ptr().add(part).byte_add(ends.offsets[end][lane] as usize) })
    }

    #[inline(always)]
    fn twists_of(self, array: &[Quad], ends: &Ends<D>, end: usize) -> Twists<S, D, A> {
        let first = self.of_bodies(array, ends, end, 0);
        let angular = if D == 2 { Vector([first[2]; A]) } else { Vector::of(&self.of_bodies(array, ends, end, 1)) };
        Twists { linear: Vector::of(&first), angular }
    }

    #[inline(always)]
    pub fn twists(self, array: &[Quad], ends: &Ends<D>) -> [Twists<S, D, A>; 2] {
        let still = Twists { linear: self.zero(), angular: self.zero() };
        [self.twists_of(array, ends, 0), if ends.is_grounded { still } else { self.twists_of(array, ends, 1) }]
    }

    #[inline(always)]
    pub fn set_twists(self, array: &mut [Quad], ends: &Ends<D>, twists: [Twists<S, D, A>; 2]) {
        assert!((ends.last as usize) < array.len() / (D - 1));
        for (end, Twists { linear, angular }) in twists.into_iter().enumerate() {
            if end == 1 && ends.is_grounded {
                break;
            }
            let mut parts = [linear.extend(self.splat(0.0)), angular.extend(self.splat(0.0))];
            if D == 2 {
                parts[0][2] = angular.0[0];
            }
            for (part, values) in parts.into_iter().enumerate().take(D - 1) {
                for (&offset, quad) in ends.offsets[end].iter().zip(self.quads(values)) {
                    // SAFETY: as in `of_bodies`.
                    unsafe { array.as_mut_ptr().add(part).byte_add(offset as usize).write(quad) };
                }
            }
        }
    }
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
        return (low.simd_into(simd), high.simd_into(simd));
    }
    let ((a_low, a_high), (b_low, b_high)) = (simd.split_f32x8(a), simd.split_f32x8(b));
    let ((p, q), (r, s)) = (a_low.interleave(b_low), a_high.interleave(b_high));
    (simd.combine_f32x4(p, r), simd.combine_f32x4(q, s))
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn unpack(avx2: Avx2, a: [f32; WIDTH], b: [f32; WIDTH]) -> [[f32; WIDTH]; 2] {
        use std::arch::x86_64::{_mm256_unpackhi_ps, _mm256_unpacklo_ps};
        let (a, b): (Wide<_>, Wide<_>) = (a.simd_into(avx2), b.simd_into(avx2));
        let low: Wide<_> = _mm256_unpacklo_ps(a.into(), b.into()).simd_into(avx2);
        let high: Wide<_> = _mm256_unpackhi_ps(a.into(), b.into()).simd_into(avx2);
        [low.into(), high.into()]
    }
);
