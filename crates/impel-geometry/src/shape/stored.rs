//! The shapes that take more than a few numbers to describe.
//!
//! Each is built once and kept for the life of the process, and asking for the same again finds it. That lets a [`Shape`]
//! be a small `Copy` value, and a column of numbers name one.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::{Mutex, OnceLock, PoisonError};

use glam::{DQuat, DVec3};

use super::compound::Assembly;
use super::polytope::Mesh;
use super::{Placed, Shape, frame, hull, polygon};

/// As a share of a shape's extent: a corner that stands out by less is none, and points that are closer are one.
pub(super) const STRAIGHT: f64 = 1e-10;
/// As a share of its extent: a shape that is thinner has no inside.
pub(super) const FLAT: f64 = 1e-7;
/// The most sides of a regular polygon, and the most vertices of a hull.
pub const MOST_SIDES: usize = 500;

/// The numbers of the stored shapes, by the bits of all that describes them.
static NUMBERS: Mutex<BTreeMap<Vec<u64>, usize>> = Mutex::new(BTreeMap::new());
/// The shapes, by their numbers from 1. Shelf k holds 2ᵏ, so none ever moves and reading takes no lock.
static SHELVES: [OnceLock<Box<[OnceLock<Stored>]>>; usize::BITS as usize] = [const { OnceLock::new() }; _];

/// Why some points make no shape. Points are counted from 0, and a side has the number of its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    TooFew,
    /// They enclose no area, or no volume.
    Flat,
    Repeated {
        earlier: usize,
        later: usize,
    },
    /// Two sides cross or touch.
    Crossing {
        earlier: usize,
        later: usize,
    },
}

/// A polygon, a hull or a compound.
#[derive(Clone, Copy, Debug)]
pub struct Stored {
    /// It finds the shape again, but only in this process.
    pub number: usize,
    pub shape: Shape,
    /// Where its centre of mass lies among the points or parts that it was made of.
    pub centre: DVec3,
}

impl Stored {
    pub fn find(number: usize) -> Option<&'static Self> {
        let shelf = number.checked_ilog2()?;
        SHELVES[shelf as usize].get()?[number - (1 << shelf)].get()
    }

    /// In 2D, the simple polygon with these corners, wound either way. In 3D, their convex hull.
    pub fn of_points(dimensions: usize, points: &[DVec3]) -> Result<Self, Flaw> {
        let numbers = points.iter().flat_map(DVec3::to_array).map(f64::to_bits);
        Self::keep([dimensions as u64].into_iter().chain(numbers).collect(), || {
            if dimensions == 3 {
                return hull::hull(points).map(polytope);
            }
            let polygon::Simple { corners, pieces } = polygon::simple(points)?;
            let piece = |corners: &Vec<DVec3>| {
                let (shape, position) = polytope(polygon::convex(corners));
                (Placed { shape, position, rotation: DQuat::IDENTITY }, shape.volume(2))
            };
            let pieces: Vec<_> = pieces.iter().map(piece).collect();
            if let [(only, _)] = pieces[..] {
                return Ok((only.shape, only.position));
            }
            let (assembly, centre) = Assembly::new(2, &pieces);
            Ok(compound((assembly.outlined(corners.iter().map(|&corner| corner - centre).collect()), centre)))
        })
    }

    /// The convex hull of some triangles, which is drawn as them.
    pub fn of_triangles(triangles: &[[DVec3; 3]]) -> Result<Self, Flaw> {
        let numbers = triangles.as_flattened().iter().flat_map(DVec3::to_array).map(f64::to_bits);
        Self::keep([1].into_iter().chain(numbers).collect(), || {
            let mut points = triangles.as_flattened().to_vec();
            points.sort_by_key(|point| point.to_array().map(f64::to_bits));
            points.dedup();
            let (mut mesh, centre) = hull::hull(&points)?;
            mesh.skin = triangles.iter().map(|corners| corners.map(|corner| corner - centre)).collect();
            Ok(polytope((mesh, centre)))
        })
    }

    /// One or more parts, each with its mass.
    pub fn of_parts(dimensions: usize, parts: &[(Placed, f64)]) -> Self {
        let mut key = vec![0, dimensions as u64];
        for (Placed { shape, position, rotation }, mass) in parts {
            let (kind, sizes) = match *shape {
                Shape::Ball { radius } => (0, [radius; 3]),
                Shape::Cuboid { half } => (1, half.to_array()),
                Shape::Capsule { radius, half_length } => (2, [radius, half_length, 0.0]),
                Shape::Cylinder { radius, half_length } => (3, [radius, half_length, 0.0]),
                Shape::Polytope { mesh, scale } => (std::ptr::from_ref(mesh).addr(), [scale; 3]),
                Shape::Compound { assembly, scale } => (std::ptr::from_ref(assembly).addr(), [scale; 3]),
            };
            let numbers = sizes.into_iter().chain(position.to_array()).chain(rotation.to_array()).chain([*mass]);
            key.extend(numbers.map(f64::to_bits).chain([kind as u64]));
        }
        let Ok(stored) = Self::keep::<std::convert::Infallible>(key, || Ok(compound(Assembly::new(dimensions, parts))));
        stored
    }

    fn keep<E>(key: Vec<u64>, build: impl FnOnce() -> Result<(Shape, DVec3), E>) -> Result<Self, E> {
        let mut numbers = NUMBERS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(stored) = numbers.get(&key).and_then(|&number| Self::find(number)) {
            return Ok(*stored);
        }
        let ((shape, centre), number) = (build()?, numbers.len() + 1);
        numbers.insert(key, number);
        let first = 1_usize << number.ilog2();
        let shelf = SHELVES[number.ilog2() as usize].get_or_init(|| (0..first).map(|_| OnceLock::new()).collect());
        Ok(*shelf[number - first].get_or_init(|| Self { number, shape, centre }))
    }
}

fn polytope((mesh, centre): (Mesh, DVec3)) -> (Shape, DVec3) {
    (Shape::Polytope { mesh: Box::leak(Box::new(mesh)), scale: 1.0 }, centre)
}

fn compound((assembly, centre): (Assembly, DVec3)) -> (Shape, DVec3) {
    (Shape::Compound { assembly: Box::leak(Box::new(assembly)), scale: 1.0 }, centre)
}

impl Shape {
    /// A regular polygon of 3 to [`MOST_SIDES`] sides, with a corner on its +x axis at this radius.
    pub fn regular(sides: usize, radius: f64) -> Self {
        static MESHES: [OnceLock<Box<Mesh>>; MOST_SIDES + 1] = [const { OnceLock::new() }; _];
        let sides = sides.clamp(3, MOST_SIDES);
        let corner = |k: usize| {
            let (sine, cosine) = libm::sincos(TAU * k as f64 / sides as f64);
            DVec3::new(cosine, sine, 0.0)
        };
        let build = || Box::new(polygon::convex(&(0..sides).map(corner).collect::<Vec<_>>()).0);
        Self::Polytope { mesh: MESHES[sides].get_or_init(build), scale: radius }
    }
}

/// The square or cube that reaches 1 along each axis.
pub(crate) fn unit_box(dimensions: usize) -> &'static Mesh {
    static MESHES: [OnceLock<Mesh>; 2] = [const { OnceLock::new() }; _];
    MESHES[dimensions - 2].get_or_init(|| match dimensions {
        2 => polygon::convex(&[0, 1, 3, 2].map(|corner| frame::signs(corner).with_z(0.0))).0,
        _ => hull::hull(&(0..8).map(frame::signs).collect::<Vec<_>>()).expect("a cube is not flat").0,
    })
}

/// The points about the middle of their bounds, scaled so that these reach 1.
pub(super) fn unit_sized(points: &[DVec3]) -> Result<Vec<DVec3>, Flaw> {
    let [low, high] = [DVec3::min, DVec3::max].map(|pick| points.iter().copied().fold(points[0], pick));
    let extent = Some(0.5 * (high - low).max_element()).filter(|extent| extent.is_normal()).ok_or(Flaw::Flat)?;
    Ok(points.iter().map(|&point| (point - low.midpoint(high)) / extent).collect())
}
