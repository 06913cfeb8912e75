//! What the kernel is told of the bodies and the scenery.

use std::sync::Arc;

use glam::{DQuat, DVec3};
pub use impel_geometry::Bounds;
use impel_geometry::{ContactPoint, PrincipalAxes};

/// The index of no body.
pub const NOBODY: u32 = u32::MAX;

/// What a body may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Other {
    /// By its index.
    Body(u32),
    /// By its place among the surfaces.
    Surface(u32),
}

impl Other {
    /// Its index, if it is a body.
    pub fn body(self) -> Option<u32> {
        match self {
            Self::Body(index) => Some(index),
            Self::Surface(_) => None,
        }
    }
}

/// The outlines whose pairs the narrow phase has in closed form. A pair's first body is the earlier in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outline {
    /// A disc or a sphere, of the bounding radius.
    Round,
    /// The bounding box itself.
    Cuboid,
    /// Anything else with flat sides, which [`Scene::contact_points`] sees to.
    General,
    /// The same with a curved side, whose contact points do not turn with it.
    Curved,
}

/// What stays the same about a body from step to step. A run of like bodies shares one.
#[derive(Clone, Copy, Debug)]
pub struct Properties {
    /// For the narrow phase.
    pub outline: Outline,
    /// Half the sides of the box about its centre that holds it, in its own axes.
    pub half: DVec3,
    /// Of the ball about its centre that holds it.
    pub radius: f64,
    /// The length against which overlaps are judged. It is never zero.
    pub size: f64,
    /// Zero for a body that nothing can push, and infinite for a tracer.
    pub inverse_mass: f64,
    /// The principal moments of inertia for each unit of mass; zero if nothing can turn it.
    pub moments: DVec3,
    /// The axes that those are about.
    pub axes: PrincipalAxes,
    /// Whether its materials are those of its parts.
    pub has_parts: bool,
    /// Whether it follows a path.
    pub is_driven: bool,
    /// Whether it can touch other bodies at all.
    pub is_solid: bool,
    /// [`Scene::material`] gives the same for all bodies of one class. None for a body that is a case of its own.
    pub class: Option<u32>,
}

impl Properties {
    pub(crate) fn is_free(&self) -> bool {
        self.inverse_mass > 0.0
    }

    /// The radius that its spin is scaled by in a solve; zero if its spin plays no part.
    pub fn rim(&self) -> f64 {
        if self.is_driven || self.moments != DVec3::ZERO { self.radius } else { 0.0 }
    }
}

/// The bodies, for as long as none is born, removed or changed.
#[derive(Debug, Default)]
pub struct Roster {
    /// By index: a number that is a body's own for life. Newer bodies have greater ones, and no two change places.
    pub ids: Vec<u32>,
    /// By index: a body's place among the `properties`.
    pub kinds: Vec<u32>,
    /// Of each run of like bodies.
    pub properties: Vec<Properties>,
    /// The indices of the bodies that the kernel moves, in order.
    pub members: Arc<[u32]>,
    /// The indices of the solid bodies that follow a path.
    pub driven: Vec<u32>,
}

impl Roster {
    /// The properties of the body at an index.
    #[inline(always)]
    pub fn of(&self, index: u32) -> &Properties {
        &self.properties[self.kinds[index as usize] as usize]
    }

    /// The index that each of these bodies had here, or [`NOBODY`].
    pub fn indices_of(&self, ids: impl Iterator<Item = u32>) -> Vec<u32> {
        let (newest, mut next) = (self.ids.iter().copied().max(), 0);
        let find = |id: u32| {
            let skipped = self.ids[next..].iter().take_while(|_| Some(id) <= newest).position(|&own| own == id);
            skipped.map_or(NOBODY, |skipped| {
                next += skipped + 1;
                next as u32 - 1
            })
        };
        ids.map(find).collect()
    }
}

/// Where the bodies are and how they move, by index.
#[derive(Clone, Copy)]
pub struct Motion<'a> {
    /// 2 or 3.
    pub dimensions: usize,
    /// An array for each axis, like the next three.
    pub position: [&'a [f64]; 3],
    /// Of the centre.
    pub velocity: [&'a [f64]; 3],
    /// From the forces, or from a path.
    pub acceleration: [&'a [f64]; 3],
    /// In world axes.
    pub spin: [&'a [f64]; 3],
    /// The angular acceleration that torques give each body. It is empty if there are none.
    pub spin_up: &'a [DVec3],
    /// In 2D.
    pub angle: &'a [f64],
    /// In 3D.
    pub orientation: [&'a [f64]; 4],
}

/// One body's part of a vector's arrays.
#[inline(always)]
pub fn vector<const D: usize>([x, y, z]: [&[f64]; 3], index: u32) -> DVec3 {
    let index = index as usize;
    DVec3::new(x[index], y[index], if D == 3 { z[index] } else { 0.0 })
}

impl Motion<'_> {
    #[inline(always)]
    pub(crate) fn spin_of<const D: usize>(&self, index: u32) -> DVec3 {
        if D == 2 { DVec3::new(0.0, 0.0, self.spin[2][index as usize]) } else { vector::<3>(self.spin, index) }
    }

    #[inline(always)]
    pub(crate) fn orientation_of(&self, index: u32) -> DQuat {
        let ([x, y, z, w], index) = (self.orientation, index as usize);
        DQuat::from_xyzw(x[index], y[index], z[index], w[index])
    }
}

/// How a pair behaves where it touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Coulomb's coefficient.
    pub friction: f64,
    /// From 0 to 1.
    pub restitution: f64,
    /// Whether its contact is only reported.
    pub is_sensor: bool,
}

/// The questions that the kernel leaves to the engine: the filter, the scenery and the table of pairs.
pub trait Scene: Sync {
    /// None if the two pass through each other.
    fn material(&self, body: u32, other: Other) -> Option<Material>;

    /// Visits each material that a pair with parts may have, given that of the `whole`.
    fn part_materials(&self, _pair: (u32, Other), whole: Material, visit: &mut dyn FnMut(Material)) {
        visit(whole);
    }

    /// The place among those of the one at a contact point.
    fn material_at(&self, _pair: (u32, Other), _point: &ContactPoint) -> u32 {
        0
    }

    /// Visits the solid fixed bodies that may reach into some bounds.
    fn fixed_within(&self, bounds: &Bounds, visit: &mut dyn FnMut(u32));

    /// How many surfaces there are.
    fn surfaces(&self) -> u32;

    /// Visits the half-spaces that a surface is made of, each as a unit normal to the free side and a point. Returns false,
    /// and visits none, if it is anything else to a body of this radius.
    fn half_spaces(&self, surface: u32, radius: f64, visit: &mut dyn FnMut(DVec3, DVec3)) -> bool;

    /// Whether a surface may reach into some bounds.
    fn surface_within(&self, surface: u32, bounds: &Bounds) -> bool;

    /// Appends a pair's points whose gap is at most `margin`, were the first body's centre at `centre`. `hint` is a place
    /// on its side of a thin line.
    fn contact_points(&self, pair: (u32, Other), centre: DVec3, hint: DVec3, margin: f64, out: &mut Vec<ContactPoint>);
}
