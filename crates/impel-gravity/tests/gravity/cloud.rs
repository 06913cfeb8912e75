//! Sets of bodies to try the methods on, and the plainest sum to hold them to.

use glam::DVec3;
use impel_gravity::{Field, Role, System};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

pub struct Random(Pcg64Mcg);

impl Random {
    /// Between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        ((self.0.next_u64() >> 11) as f64 + 0.5) / (1u64 << 53) as f64
    }

    pub fn in_cube(&mut self) -> DVec3 {
        DVec3::new(self.uniform(), self.uniform(), self.uniform())
    }

    pub fn direction(&mut self) -> DVec3 {
        let (z, angle) = (2.0 * self.uniform() - 1.0, std::f64::consts::TAU * self.uniform());
        (glam::DVec2::from_angle(angle) * (1.0 - z * z).sqrt()).extend(z)
    }

    /// A point of a Plummer sphere of scale 1.
    pub fn plummer(&mut self) -> DVec3 {
        self.direction() / (libm::pow(0.999 * self.uniform(), -2.0 / 3.0) - 1.0).sqrt()
    }
}

#[derive(Clone)]
pub struct Cloud {
    pub position: [Vec<f64>; 3],
    pub mass: Vec<f64>,
    pub roles: Vec<Role>,
    pub g: f64,
    pub softening: f64,
}

/// What one body feels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Felt {
    pub acceleration: DVec3,
    pub potential: f64,
}

impl Cloud {
    /// `body` gives the place and mass of each.
    pub fn new(count: usize, mut body: impl FnMut(usize, &mut Random) -> (DVec3, f64)) -> Self {
        let mut random = Random(Pcg64Mcg::seed_from_u64(count as u64));
        let (places, mass): (Vec<_>, _) = (0..count).map(|k| body(k, &mut random)).unzip();
        let position = [0, 1, 2].map(|axis| places.iter().map(|place| place[axis]).collect());
        Self { position, mass, roles: Vec::new(), g: 1.0, softening: 0.0 }
    }

    pub fn softened(self, softening: f64) -> Self {
        Self { softening, ..self }
    }

    /// Drops the third axis.
    pub fn flattened(mut self) -> Self {
        self.position[2].clear();
        self
    }

    /// Gives the bodies all four roles, mixed.
    pub fn with_every_role(self) -> Self {
        let roles = (0..self.mass.len()).map(|k| Role { pulls: k % 3 != 1, pulled: k % 5 != 3 }).collect();
        Self { roles, ..self }
    }

    pub fn place(&self, body: usize) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| self.position[axis].get(body).copied().unwrap_or(0.0)))
    }

    pub fn role(&self, body: usize) -> Role {
        self.roles.get(body).copied().unwrap_or(Role::MUTUAL)
    }

    pub fn solve(&self, method: impl FnOnce(&System, &mut Field)) -> Vec<Felt> {
        let position = [0, 1, 2].map(|axis| self.position[axis].as_slice());
        let system = System { position, mass: &self.mass, roles: &self.roles, g: self.g, softening: self.softening };
        let [mut x, mut y, mut z] = position.map(|axis| vec![0.0; axis.len()]);
        let mut potential = vec![0.0; self.mass.len()];
        method(&system, &mut Field { acceleration: [&mut x, &mut y, &mut z], potential: &mut potential });
        z.resize(x.len(), 0.0);
        (0..x.len()).map(|k| Felt { acceleration: DVec3::new(x[k], y[k], z[k]), potential: potential[k] }).collect()
    }

    /// The textbook sum for one body, and the sum of the sizes of its pulls.
    pub fn exact(&self, body: usize) -> (Felt, f64) {
        let (mut felt, mut pulls) = (Felt::default(), 0.0);
        for other in (0..self.mass.len()).filter(|&other| other != body && self.mass[other] != 0.0) {
            if self.role(body).pulled && self.role(other).pulls {
                let offset = self.place(other) - self.place(body);
                let distance = (offset.length_squared() + self.softening * self.softening).sqrt();
                let depth = self.g * self.mass[other] / distance;
                felt.acceleration += offset / distance * (depth / distance);
                felt.potential -= depth;
                pulls += offset.length() / distance * (depth / distance).abs();
            }
        }
        (felt, pulls)
    }

    /// The net force over the sum of the sizes of the forces.
    pub fn imbalance(&self, felt: &[Felt]) -> f64 {
        let forces = || felt.iter().zip(&self.mass).map(|(felt, mass)| felt.acceleration * mass);
        forces().sum::<DVec3>().length() / forces().map(DVec3::length).sum::<f64>()
    }
}

pub fn on_threads<T: Send>(count: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(job)
}
