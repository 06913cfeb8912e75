//! The bodies that rows act on, gathered from the state's columns.

use glam::{DMat3, DQuat, DVec3};

use crate::solver::rigid;
use crate::state::{Bodies, Column, Mobility};

/// The slot of the surfaces and of fixed points.
pub const WORLD: u32 = 0;

/// A velocity and a spin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Twist {
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Twist {
    #[inline]
    pub fn of(bodies: &Bodies, row: usize) -> Self {
        Self { linear: bodies.vector(Column::VELOCITY, row), angular: bodies.vector(Column::SPIN, row) }
    }
}

/// Who gives way to whom: of two bodies in a row, only those of the lower rank move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Tracer,
    Massive,
    Fixed,
    Driven,
}

/// One body's place and inertia.
#[derive(Clone, Copy, Debug)]
pub struct Mover {
    pub row: usize,
    pub rank: Rank,
    pub is_ball: bool,
    pub position: DVec3,
    pub rotation: DQuat,
    /// For each unit of mass; zero if no row can turn it.
    pub moments: DVec3,
    /// A tracer's counts as 1, since only other tracers feel it.
    pub mass: f64,
    /// 1 / mass, less what drag takes back of an impulse during a kick; zero unless it is free.
    pub give: f64,
}

impl Mover {
    const WORLD: Self = Self {
        row: usize::MAX,
        rank: Rank::Fixed,
        is_ball: false,
        position: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        moments: DVec3::ZERO,
        mass: 0.0,
        give: 0.0,
    };

    #[inline]
    pub fn of(dimensions: usize, bodies: &Bodies, row: usize) -> Self {
        let mass = bodies.column(Column::MASS)[row];
        let (rank, mass) = match bodies.roster.mobility[row] {
            Mobility::Free if mass > 0.0 => (Rank::Massive, mass),
            Mobility::Free => (Rank::Tracer, 1.0),
            Mobility::Fixed => (Rank::Fixed, 0.0),
            Mobility::Driven => (Rank::Driven, 0.0),
        };
        let is_ball = bodies.shape(row).is_round();
        let turns = mass > 0.0 && !(is_ball && bodies.column(Column::INERTIA_FACTOR)[row] == 0.0);
        let upright = dimensions == 2 && bodies.column(Column::ANGLE)[row] == 0.0;
        Self {
            row,
            rank,
            is_ball,
            position: bodies.vector(Column::POSITION, row),
            rotation: if upright { DQuat::IDENTITY } else { bodies.orientation(dimensions, row) },
            moments: if turns { rigid::moments(dimensions, bodies, row) } else { DVec3::ZERO },
            mass,
            give: if mass > 0.0 { mass.recip() } else { 0.0 },
        }
    }

    #[inline]
    pub fn is_free(&self) -> bool {
        self.rank <= Rank::Massive
    }

    #[inline]
    pub fn inverse_inertia(&self) -> DMat3 {
        rigid::inverse_inertia(self.moments * self.mass, self.rotation)
    }
}

/// The bodies in use, each in a slot.
#[derive(Debug, Default)]
pub struct Movers {
    pub list: Vec<Mover>,
    pub twists: Vec<Twist>,
    /// By row: the share of an impulse that drag lets a body keep. Empty where drag plays no part.
    pub yields: Vec<f64>,
    /// By row; `WORLD` for a body that has none.
    slots: Vec<u32>,
}

impl Movers {
    /// Leaves only the world, ready for a state with this many bodies.
    pub fn clear(&mut self, bodies: usize) {
        for mover in self.list.drain(..).skip(1) {
            self.slots[mover.row] = WORLD;
        }
        self.slots.resize(bodies, WORLD);
        self.yields.clear();
        self.list.push(Mover::WORLD);
        self.twists.clear();
        self.twists.push(Twist::default());
    }

    /// The slot of a body, which is gathered at first use.
    #[inline]
    pub fn slot(&mut self, dimensions: usize, bodies: &Bodies, row: usize) -> u32 {
        match self.slots[row] {
            WORLD => {
                let mut mover = Mover::of(dimensions, bodies, row);
                mover.give *= self.yields.get(row).unwrap_or(&1.0);
                self.insert(mover, Twist::of(bodies, row))
            }
            slot => slot,
        }
    }

    /// The slot of a body, if it has one.
    pub fn find(&self, row: usize) -> Option<usize> {
        Some(self.slots[row] as usize).filter(|&slot| slot != WORLD as usize)
    }

    #[inline]
    pub fn insert(&mut self, mover: Mover, twist: Twist) -> u32 {
        let slot = self.list.len() as u32;
        self.slots[mover.row] = slot;
        self.list.push(mover);
        self.twists.push(twist);
        slot
    }

    /// Reads the velocities of the free bodies again.
    pub fn gather(&mut self, bodies: &Bodies) {
        let [x, y, z] = Column::VELOCITY.map(|column| bodies.column(column));
        for (mover, twist) in self.list.iter().zip(&mut self.twists).filter(|(mover, _)| mover.is_free()) {
            twist.linear = DVec3::new(x[mover.row], y[mover.row], z[mover.row]);
            if mover.moments != DVec3::ZERO {
                twist.angular = bodies.vector(Column::SPIN, mover.row);
            }
        }
    }

    /// Writes the velocities of the free bodies.
    pub fn scatter(&self, dimensions: usize, bodies: &mut Bodies) {
        let free = || self.list.iter().zip(&self.twists).filter(|(mover, _)| mover.is_free());
        if free().next().is_none() {
            return;
        }
        for axis in 0..dimensions {
            let column = bodies.column_mut(Column::VELOCITY[axis]);
            free().for_each(|(mover, twist)| column[mover.row] = twist.linear[axis]);
        }
        for (mover, twist) in free().filter(|(mover, _)| mover.moments != DVec3::ZERO) {
            bodies.set_vector(Column::SPIN, mover.row, twist.angular);
        }
    }
}
