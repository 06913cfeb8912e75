//! Mass properties, summed over simplices or over parts.

use glam::{DMat3, DQuat, DVec3};

use crate::ROUND_OFF;

/// Jacobi's method needs about five sweeps to reach round-off.
const SWEEPS: usize = 12;

/// The integrals of 1, of x and of x·xᵀ over a body, weighted by its density.
#[derive(Clone, Copy)]
pub(super) struct Integrals {
    pub weight: f64,
    first: DVec3,
    second: DMat3,
}

/// How a body's mass is spread about its centre.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inertia {
    /// The principal moments for each unit of mass. In 2D all three are the one about z.
    pub moments: DVec3,
    /// The turn from the principal axes to the body's own, unless they are the same.
    pub axes: Option<DQuat>,
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

impl Integrals {
    pub const ZERO: Self = Self { weight: 0.0, first: DVec3::ZERO, second: DMat3::ZERO };

    /// Adds the triangle or tetrahedron between the origin and two or three corners, whose volume has a sign.
    ///
    /// With n corners in all, the mean of x·xᵀ is (Σ v·vᵀ + s·sᵀ) / n(n + 1), where s is their sum.
    pub fn add_simplex(&mut self, corners: &[DVec3], volume: f64) {
        let (sum, n) = (corners.iter().sum::<DVec3>(), corners.len() as f64 + 1.0);
        let squares = corners.iter().fold(outer(sum), |squares, &corner| squares + outer(corner));
        self.weight += volume;
        self.first += sum * (volume / n);
        self.second += squares * (volume / (n * (n + 1.0)));
    }

    /// Adds a part with these principal moments for each unit of mass, about these axes.
    pub fn add_part(&mut self, dimensions: usize, mass: f64, centre: DVec3, moments: DVec3, axes: DQuat) {
        let squares = match dimensions {
            2 => DVec3::new(moments.z, 0.0, 0.0),
            _ => 0.5 * moments.element_sum() - moments,
        };
        let axes = DMat3::from_quat(axes);
        self.weight += mass;
        self.first += centre * mass;
        self.second += (axes * DMat3::from_diagonal(squares) * axes.transpose() + outer(centre)) * mass;
    }

    /// The centre of mass.
    pub fn centre(&self) -> DVec3 {
        self.first / self.weight
    }

    pub fn inertia(&self, dimensions: usize) -> Inertia {
        let spread = self.second / self.weight - outer(self.centre());
        let trace = spread.diagonal().element_sum();
        if dimensions == 2 {
            return Inertia { moments: DVec3::splat(trace), axes: None };
        }
        let (DVec3 { x, y, z }, axes) = diagonalize(spread, ROUND_OFF * trace);
        let mut moments = DVec3::new(y + z, z + x, x + y);
        // Moments that are equal by symmetry stay so, since free turning is then exact.
        for (a, b) in [(0, 1), (0, 2), (1, 2)] {
            if (moments[a] - moments[b]).abs() <= ROUND_OFF * trace {
                moments[b] = moments[a];
            }
        }
        Inertia { moments, axes: (axes != DQuat::IDENTITY).then_some(axes) }
    }
}

/// The eigenvalues and eigenvectors of a symmetric matrix, by Jacobi's rotations.
fn diagonalize(mut matrix: DMat3, noise: f64) -> (DVec3, DQuat) {
    let mut axes = DQuat::IDENTITY;
    for about in (0..3).cycle().take(3 * SWEEPS) {
        let (p, q) = ((about + 1) % 3, (about + 2) % 3);
        let product = matrix.col(p)[q];
        if product.abs() > noise {
            let angle = 0.5 * libm::atan(2.0 * product / (matrix.col(p)[p] - matrix.col(q)[q]));
            let turn = DQuat::from_axis_angle(DVec3::AXES[about], angle);
            matrix = DMat3::from_quat(turn.conjugate()) * matrix * DMat3::from_quat(turn);
            axes = (axes * turn).normalize();
        }
    }
    (matrix.diagonal(), axes)
}

/// A centre of mass, without the round-off that would take it off the axes of a symmetric shape of this size.
pub(super) fn tidy(centre: DVec3, size: f64) -> DVec3 {
    centre.map(|part| if part.abs() <= ROUND_OFF * size { 0.0 } else { part })
}
