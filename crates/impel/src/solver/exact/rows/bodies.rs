//! Solver bodies: what rows need of each body, gathered from the state's columns.

use glam::{DMat3, DQuat, DVec3};
use impel_geometry::PrincipalAxes;

use crate::joints::Pose;
use crate::solver::{Twist, rigid};
use crate::state::{Bodies, Column, Mobility};

/// The slot of the surfaces and of fixed points.
pub const WORLD: u32 = 0;

/// Who gives way to whom: of the bodies in a row, only those of the lowest rank move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Tracer,
    Massive,
    Fixed,
    Driven,
}

/// One body's pose and inertia.
#[derive(Clone, Copy, Debug)]
pub struct SolverBody {
    /// Its body index in the state.
    pub index: usize,
    pub rank: Rank,
    /// Whether turning leaves its outline alone.
    pub is_round: bool,
    pub pose: Pose,
    /// The principal moments of inertia for each unit of mass; zero if no row can turn it.
    pub moments: DVec3,
    pub axes: PrincipalAxes,
    /// A tracer's counts as 1, since only other tracers feel it.
    pub mass: f64,
    /// Less what drag takes back of an impulse during a kick; zero unless it is free.
    pub inverse_mass: f64,
}

impl SolverBody {
    const WORLD: Self = Self {
        index: usize::MAX,
        rank: Rank::Fixed,
        is_round: false,
        pose: Pose::WORLD,
        moments: DVec3::ZERO,
        axes: PrincipalAxes::OWN,
        mass: 0.0,
        inverse_mass: 0.0,
    };

    #[inline]
    pub fn of(dimensions: usize, bodies: &Bodies, index: usize) -> Self {
        let mass = bodies.column(Column::MASS)[index];
        let (rank, mass) = match bodies.roster.mobility[index] {
            Mobility::Free if mass > 0.0 => (Rank::Massive, mass),
            Mobility::Free => (Rank::Tracer, 1.0),
            Mobility::Fixed => (Rank::Fixed, 0.0),
            Mobility::Driven => (Rank::Driven, 0.0),
        };
        let angle = bodies.column(Column::ANGLE)[index];
        let upright = dimensions == 2 && angle == 0.0;
        let rotation = if upright { DQuat::IDENTITY } else { bodies.orientation(dimensions, index) };
        Self {
            index,
            rank,
            is_round: bodies.shape(index).is_round(),
            pose: Pose { position: bodies.vector(Column::POSITION, index), rotation, angle },
            moments: if mass > 0.0 { bodies.moments(dimensions, index) } else { DVec3::ZERO },
            axes: bodies.principal_axes(index),
            mass,
            inverse_mass: if mass > 0.0 { mass.recip() } else { 0.0 },
        }
    }

    #[inline]
    pub fn is_free(&self) -> bool {
        self.rank <= Rank::Massive
    }

    #[inline]
    pub fn turns(&self) -> bool {
        self.moments != DVec3::ZERO
    }

    /// How the axes of its `moments` lie in the world.
    #[inline]
    pub fn principal_rotation(&self) -> DQuat {
        self.axes.of(self.pose.rotation)
    }

    /// In world axes.
    #[inline]
    pub fn inverse_inertia(&self) -> DMat3 {
        rigid::inverse_inertia(self.moments * self.mass, self.principal_rotation())
    }

    /// M·v
    #[inline]
    pub fn momentum(&self, twist: &Twist) -> Twist {
        let (rotation, spin) = (self.principal_rotation(), twist.angular);
        let angular = match rigid::is_round(self.moments) {
            true => self.moments * spin,
            false => rotation * (self.moments * (rotation.conjugate() * spin)),
        };
        Twist { angular, linear: twist.linear } * self.mass
    }

    #[inline]
    pub fn kinetic_energy(&self, twist: &Twist) -> f64 {
        0.5 * self.momentum(twist).dot(twist, true)
    }
}

/// The bodies in use, each in a slot.
#[derive(Debug, Default)]
pub struct SolverBodies {
    pub list: Vec<SolverBody>,
    pub twists: Vec<Twist>,
    pub inverse_inertias: Vec<DMat3>,
    /// By body index; `WORLD` for a body that has none.
    slots: Vec<u32>,
}

impl SolverBodies {
    /// Leaves only the world, ready for a state with this many bodies.
    pub fn clear(&mut self, bodies: usize) {
        for body in self.list.drain(..).skip(1) {
            self.slots[body.index] = WORLD;
        }
        self.slots.resize(bodies, WORLD);
        self.twists.clear();
        self.inverse_inertias.clear();
        self.push(SolverBody::WORLD, Twist::default());
    }

    /// The slot of a body, which is gathered at first use. `yields` holds, by body index, the share of an impulse that
    /// drag lets a body keep; or nothing.
    #[inline]
    pub fn slot(&mut self, dimensions: usize, bodies: &Bodies, yields: &[f64], index: usize) -> u32 {
        match self.slots[index] {
            WORLD => {
                let mut body = SolverBody::of(dimensions, bodies, index);
                body.inverse_mass *= yields.get(index).unwrap_or(&1.0);
                self.insert(body, Twist::of(bodies, index))
            }
            slot => slot,
        }
    }

    /// The slot of a body, if it has one.
    #[inline]
    pub fn find(&self, index: usize) -> Option<usize> {
        self.slots.get(index).filter(|&&slot| slot != WORLD).map(|&slot| slot as usize)
    }

    #[inline]
    pub fn insert(&mut self, body: SolverBody, twist: Twist) -> u32 {
        self.slots[body.index] = self.list.len() as u32;
        self.push(body, twist);
        self.slots[body.index]
    }

    #[inline]
    fn push(&mut self, body: SolverBody, twist: Twist) {
        self.inverse_inertias.push(body.inverse_inertia());
        self.list.push(body);
        self.twists.push(twist);
    }

    /// Each body but the world, with its twist.
    #[inline]
    pub fn each(&mut self) -> impl Iterator<Item = (&SolverBody, &mut Twist)> {
        self.list.iter().zip(&mut self.twists).skip(1)
    }

    /// Reads the velocities of the bodies that `wanted` accepts again.
    #[inline]
    pub fn gather(&mut self, bodies: &Bodies, wanted: impl Fn(&SolverBody) -> bool) {
        let columns = [Column::VELOCITY, Column::SPIN].map(|columns| columns.map(|column| bodies.column(column)));
        for (body, twist) in self.each().filter(|(body, _)| wanted(body)) {
            let [linear, angular] = columns.map(|[x, y, z]| DVec3::new(x[body.index], y[body.index], z[body.index]));
            *twist = Twist { angular, linear };
        }
    }

    /// Writes the velocities of the free bodies.
    pub fn scatter(&self, dimensions: usize, bodies: &mut Bodies) {
        let free = || self.list.iter().zip(&self.twists).filter(|(body, _)| body.is_free());
        if free().next().is_some() {
            for axis in 0..dimensions {
                let column = bodies.column_mut(Column::VELOCITY[axis]);
                free().for_each(|(body, twist)| column[body.index] = twist.linear[axis]);
            }
        }
        let turning = || free().filter(|(body, _)| body.turns());
        if turning().next().is_some() {
            for axis in if dimensions == 2 { 2 } else { 0 }..3 {
                let column = bodies.column_mut(Column::SPIN[axis]);
                turning().for_each(|(body, twist)| column[body.index] = twist.angular[axis]);
            }
        }
    }
}
