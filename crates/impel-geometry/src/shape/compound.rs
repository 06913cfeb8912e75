//! Convex pieces that move as one: a concave polygon, or a body's `parts`.

use std::fmt;

use glam::{DQuat, DVec3};

use super::mass::{Inertia, Integrals, tidy};
use super::{Convex, Outline, Placed, Shape, root};
use crate::wedge::{Spot, Wedge};
use crate::{PrincipalAxes, apart};

/// Its size is that of its smallest piece, but at least this share of its bounding radius.
const SMALLEST: f64 = 0.03;

/// Its parts and their convex pieces, about its centre of mass.
pub struct Assembly {
    /// As they were given and are drawn. A concave polygon has none, and is drawn by its `corners`.
    pub(super) parts: Vec<Placed>,
    corners: Vec<DVec3>,
    /// Each with the number of its part.
    pub(super) pieces: Vec<(Placed, usize)>,
    radius: f64,
    inner_radius: f64,
    size: f64,
    volume: f64,
    inertia: Inertia,
}

impl Assembly {
    /// Of parts with their masses. Also returns where the centre of mass lies among the parts as given.
    pub(super) fn new(dimensions: usize, given: &[(Placed, f64)]) -> (Self, DVec3) {
        let (origin, mut integrals) = (given[0].0.position, Integrals::ZERO);
        for &(Placed { shape, position, rotation }, mass) in given {
            let axes = shape.principal_axes().of(rotation);
            integrals.add_part(dimensions, mass, position - origin, shape.uniform_moments(dimensions), axes);
        }
        let reach = |part: &Placed, from: DVec3| part.position.distance(from) + part.shape.bounding_radius();
        let centre = tidy(origin + integrals.centre(), reach(&given[0].0, DVec3::ZERO));
        let parts: Vec<_> =
            given.iter().map(|(part, _)| Placed { position: part.position - centre, ..*part }).collect();
        let pieces: Vec<_> =
            parts.iter().zip(0..).flat_map(|(part, number)| part.pieces().map(move |piece| (piece, number))).collect();
        let each = || pieces.iter().map(|(piece, _)| piece);
        let farthest = |piece: &Placed| match piece.shape {
            Shape::Cylinder { .. } => reach(piece, DVec3::ZERO),
            shape => {
                let mut most = 0.0_f64;
                piece.vertices(dimensions, DVec3::Y, |_, arm| most = most.max((piece.position + arm).length()));
                most + shape.rounding()
            }
        };
        let radius = each().map(farthest).fold(0.0, f64::max);
        let point = Placed { shape: Shape::POINT, position: DVec3::ZERO, rotation: DQuat::IDENTITY };
        let assembly = Self {
            corners: Vec::new(),
            radius,
            inner_radius: each().map(|piece| -apart(dimensions, &point, piece).gap).fold(0.0, f64::max),
            size: each().map(|piece| piece.shape.size()).fold(f64::INFINITY, f64::min).max(SMALLEST * radius),
            volume: each().map(|piece| piece.shape.volume(dimensions)).sum(),
            inertia: integrals.inertia(dimensions),
            parts,
            pieces,
        };
        (assembly, centre)
    }

    /// The same pieces as one polygon with these corners.
    pub(super) fn outlined(self, corners: Vec<DVec3>) -> Self {
        let pieces = self.pieces.iter().map(|&(piece, _)| (piece, 0)).collect();
        Self { parts: Vec::new(), corners, pieces, ..self }
    }
}

/// Each is stored once, so two are alike only if they are one.
impl PartialEq for Assembly {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for Assembly {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.pieces.fmt(formatter)
    }
}

pub(super) struct Compound {
    pub assembly: &'static Assembly,
    pub scale: f64,
}

impl Convex for Compound {
    fn bounding_radius(&self) -> f64 {
        self.assembly.radius * self.scale
    }

    fn inner_radius(&self) -> f64 {
        self.assembly.inner_radius * self.scale
    }

    fn size(&self) -> f64 {
        self.assembly.size * self.scale
    }

    fn outline(&self) -> Outline {
        Outline::Polygon { corners: &self.assembly.corners, scale: self.scale }
    }

    fn volume(&self, dimensions: usize) -> f64 {
        (0..dimensions).fold(self.assembly.volume, |volume, _| volume * self.scale)
    }

    fn with_volume(&self, dimensions: usize, added: f64) -> Shape {
        let scale = self.scale * root(dimensions, 1.0 + added / self.volume(dimensions));
        Shape::Compound { assembly: self.assembly, scale }
    }

    fn moments(&self, _dimensions: usize) -> DVec3 {
        self.assembly.inertia.moments * (self.scale * self.scale)
    }

    fn principal_axes(&self) -> PrincipalAxes {
        PrincipalAxes(self.assembly.inertia.axes.as_ref())
    }

    #[inline(never)]
    fn extent(&self, rotation: DQuat, direction: DVec3) -> f64 {
        let own = rotation.conjugate() * direction;
        let reaches = self.assembly.pieces.iter().map(|(piece, _)| piece.position.dot(own) + piece.extent(own));
        reaches.fold(f64::NEG_INFINITY, f64::max) * self.scale
    }

    /// Its pieces have them.
    fn vertices(&self, _dimensions: usize, _rotation: DQuat, _toward: DVec3, _visit: impl FnMut(u64, DVec3)) {}

    /// Its pieces have them.
    fn wedge(&self, _dimensions: usize, _spot: &Spot) -> Option<Wedge> {
        None
    }
}

impl Shape {
    #[inline]
    pub fn is_compound(&self) -> bool {
        matches!(self, Self::Compound { .. })
    }

    /// The number of the part that one of its convex pieces belongs to.
    pub fn part_of(&self, piece: usize) -> usize {
        if let Self::Compound { assembly, .. } = self { assembly.pieces[piece].1 } else { 0 }
    }
}

impl Placed {
    /// Its convex pieces where they are now. A convex shape is its own.
    pub fn pieces(&self) -> impl ExactSizeIterator<Item = Self> + Clone + use<> {
        let whole = *self;
        let count = if let Shape::Compound { assembly, .. } = self.shape { assembly.pieces.len() } else { 1 };
        (0..count).map(move |number| whole.piece(number))
    }

    pub fn piece(&self, number: usize) -> Self {
        match self.shape {
            Shape::Compound { assembly, scale } => self.carry(&assembly.pieces[number].0, scale),
            _ => *self,
        }
    }

    /// The shapes that it is drawn as, where they are now: its parts, or else itself.
    #[inline]
    pub fn parts(&self) -> impl Iterator<Item = Self> + use<> {
        let (whole, (parts, scale)) = match self.shape {
            Shape::Compound { assembly, scale } => (*self, (&assembly.parts[..], scale)),
            _ => (*self, (&[][..], 1.0)),
        };
        (0..parts.len().max(1)).map(move |number| parts.get(number).map_or(whole, |part| whole.carry(part, scale)))
    }

    /// Where something is that lies so in its own axes.
    fn carry(&self, own: &Self, scale: f64) -> Self {
        Self {
            shape: own.shape.scaled(scale),
            position: self.position + self.rotation * (own.position * scale),
            rotation: self.rotation * own.rotation,
        }
    }
}
