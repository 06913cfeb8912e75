//! Newtonian gravity among many bodies, on plain slices. Internal to Impel: any release may change it.
//!
//! With softening ε, a mass m at offset **d** gives the potential −G·m / √(d² + ε²), and the acceleration
//! G·m·**d** / (d² + ε²)^(3/2). With ε = 0, a body on the very spot of one that pulls it gets a non-finite result.

mod direct;
mod multipole;

pub use direct::direct;
pub use multipole::{ACCURACY, Multipole};

/// The bodies, and the law between them.
#[derive(Clone, Copy, Debug)]
pub struct System<'a> {
    /// In 2D, the last may be empty.
    pub position: [&'a [f64]; 3],
    /// A body of mass 0 pulls nothing.
    pub mass: &'a [f64],
    /// One for each body, or none if every body pulls and is pulled.
    pub roles: &'a [Role],
    /// The gravitational constant.
    pub g: f64,
    /// ε, a length.
    pub softening: f64,
}

/// The part that a body takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role {
    /// Whether it is a source.
    pub pulls: bool,
    /// Whether it feels the sources.
    pub pulled: bool,
}

impl Role {
    /// Pulls and is pulled.
    pub const MUTUAL: Self = Self { pulls: true, pulled: true };
}

/// What the methods add their results to. The entries of bodies that are not pulled stay as they are.
#[derive(Debug)]
pub struct Field<'a> {
    /// In 2D, the last may be empty.
    pub acceleration: [&'a mut [f64]; 3],
    /// Per unit mass, from every source but the body itself. Empty if it is not wanted.
    pub potential: &'a mut [f64],
}

impl System<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.mass.len()
    }

    #[inline(always)]
    fn place(&self, body: usize) -> [f64; 3] {
        let [x, y, z] = self.position;
        [x[body], y[body], z.get(body).copied().unwrap_or(0.0)]
    }

    /// A body's role, with a massless one counted as no source.
    #[inline(always)]
    fn role(&self, body: usize) -> Role {
        let given = self.roles.get(body).copied().unwrap_or(Role::MUTUAL);
        Role { pulls: given.pulls && self.mass[body] != 0.0, ..given }
    }
}

impl Field<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.acceleration[0].len()
    }

    /// Adds `factor` times an acceleration and a potential to one body's.
    #[inline(always)]
    fn add(&mut self, body: usize, factor: f64, [x, y, z, potential]: [f64; 4]) {
        self.acceleration[0][body] += factor * x;
        self.acceleration[1][body] += factor * y;
        if let Some(total) = self.acceleration[2].get_mut(body) {
            *total += factor * z;
        }
        if let Some(total) = self.potential.get_mut(body) {
            *total += factor * potential;
        }
    }

    fn split_at(&mut self, body: usize) -> (Field<'_>, Field<'_>) {
        let [x, y, z] = &mut self.acceleration;
        let [x, y, z, potential] = [x, y, z, &mut self.potential].map(|all| all.split_at_mut(body.min(all.len())));
        (
            Field { acceleration: [x.0, y.0, z.0], potential: potential.0 },
            Field { acceleration: [x.1, y.1, z.1], potential: potential.1 },
        )
    }
}
