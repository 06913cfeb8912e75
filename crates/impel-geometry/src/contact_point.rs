//! What a query finds.

use glam::DVec3;

/// Normals this near to each other, in radians, are taken for the same.
const SAME_DIRECTION: f64 = 1e-7;

/// The bits of a feature that number either side's piece, where one is a compound.
const PIECE_BITS: u32 = 10;
/// The most convex pieces of a compound.
pub const MOST_PIECES: usize = 1 << PIECE_BITS;

/// A place where two things touch, or nearly do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactPoint {
    /// Midway between the two surfaces.
    pub point: DVec3,
    /// A unit vector from the second collider to the first.
    pub normal: DVec3,
    /// Along the normal; negative in overlap.
    pub gap: f64,
    /// Tells a pair's contact points apart, and stays the same while the same parts touch.
    pub feature: u64,
}

impl ContactPoint {
    /// The contact point of a ball whose centre is `height` along the normal from the other surface.
    #[inline]
    pub(crate) fn of_ball(centre: DVec3, radius: f64, normal: DVec3, height: f64, feature: u64) -> Self {
        Self { point: centre - normal * (0.5 * (height + radius)), normal, gap: height - radius, feature }
    }

    /// As the other collider sees it.
    #[inline]
    pub fn flipped(self) -> Self {
        Self { normal: DVec3::ZERO - self.normal, ..self }
    }

    /// The convex pieces of the two sides that touch here, in the order of the query. Ask only if one is a compound.
    pub fn pieces(&self) -> [usize; 2] {
        [self.feature, self.feature >> PIECE_BITS].map(|bits| bits as usize % MOST_PIECES)
    }

    pub(crate) fn set_pieces(&mut self, [first, second]: [usize; 2]) {
        self.feature = (mix(self.feature, 0) << PIECE_BITS | second as u64) << PIECE_BITS | first as u64;
    }
}

/// One feature for two numbers that do not fit side by side. It is the finalizer of SplitMix64.
pub(crate) fn mix(first: u64, second: u64) -> u64 {
    let bits = first.wrapping_add(second.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// A vector's direction and length, unless it has none. Dividing keeps a vector along an axis exactly on it.
#[inline]
pub(crate) fn split(vector: DVec3) -> Option<(DVec3, f64)> {
    let length = vector.length_squared().sqrt();
    (length > 0.0).then(|| (vector / length, length))
}

/// Whether two unit vectors are taken for the same.
#[inline]
pub(crate) fn is_same_way(a: DVec3, b: DVec3) -> bool {
    a.distance_squared(b) < SAME_DIRECTION * SAME_DIRECTION
}

/// The part of a line or of terrain that is touched.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// Known by its normal alone, so that a flat stretch is one part however it is tiled.
    Flat(DVec3),
    /// An edge or a vertex, by a number that the surface gives it.
    Sharp(u64),
}

impl Part {
    /// Names this part together with what touches it: a box's corner (0 to 7) or another part of the body (8 to 31).
    #[inline]
    pub fn feature(self, of_body: u64) -> u64 {
        const BITS: u32 = 19;
        let part = match self {
            Self::Flat(normal) => {
                let steps = f64::from(1u32 << (BITS - 2));
                let bits = ((normal + 1.0) * steps + 0.5).as_uvec3().as_u64vec3();
                (bits.x << (2 * BITS) | bits.y << BITS | bits.z) << 1
            }
            Self::Sharp(number) => number << 1 | 1,
        };
        part << 5 | of_body
    }
}

/// Gathers the contact points of one ball, or of one corner of a box, with a surface made of many parts.
pub(crate) struct Probe<'a> {
    pub centre: DVec3,
    pub radius: f64,
    pub margin: f64,
    corner: u64,
    out: &'a mut Vec<ContactPoint>,
    start: usize,
}

impl<'a> Probe<'a> {
    pub fn new(centre: DVec3, radius: f64, margin: f64, corner: u64, out: &'a mut Vec<ContactPoint>) -> Self {
        Self { centre, radius, margin, corner, start: out.len(), out }
    }

    /// How far from the centre a part can be, and touch.
    pub fn reach(&self) -> f64 {
        self.radius + self.margin
    }

    /// Adds a flat part that is `height` from the centre.
    pub fn flat(&mut self, normal: DVec3, height: f64) {
        self.add(Part::Flat(normal), normal, height);
    }

    /// Adds a part, if it is within the margin. Of those that push the same way, the nearest stays.
    pub fn add(&mut self, part: Part, normal: DVec3, height: f64) {
        let contact = ContactPoint::of_ball(self.centre, self.radius, normal, height, part.feature(self.corner));
        let alike = |other: &&mut ContactPoint| other.feature == contact.feature || is_same_way(other.normal, normal);
        if contact.gap <= self.margin {
            match self.out[self.start..].iter_mut().find(alike) {
                Some(other) if contact.gap < other.gap => *other = contact,
                Some(_) => {}
                None => self.out.push(contact),
            }
        }
    }

    /// Keeps the contact points that pass a test of their normal and of whether their part is flat.
    pub fn retain(self, keep: impl Fn(DVec3, bool) -> bool) {
        retain_from(self.out, self.start, |_, contact| keep(contact.normal, contact.feature >> 5 & 1 == 0));
    }
}

/// Filters the contact points from `start` on. The test also gets each one's place, counted from there.
pub(crate) fn retain_from(out: &mut Vec<ContactPoint>, start: usize, keep: impl Fn(usize, &ContactPoint) -> bool) {
    let mut end = start;
    for index in start..out.len() {
        if keep(index - start, &out[index]) {
            out[end] = out[index];
            end += 1;
        }
    }
    out.truncate(end);
}
