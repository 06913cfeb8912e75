//! The hard rows of one strand, and their solve.
//!
//! A row watches a gap, whose rate is J·v, and finds the impulse λ along Jᵀ that makes J·v + bias + compliance·λ zero, or
//! for a stop positive with λ = 0. The rods' matrix is tridiagonal, and is solved exactly. The stops are taken in turn by
//! projected Gauss–Seidel, with the conjugate-gradient acceleration of Silcowitz-Hansen, Niebe and Erleben (2010).

use glam::DVec3;

/// The residual speed that ends a solve, as a share of a strand length a second or of the first residual.
const TOLERANCE: f64 = 1e-4;
const MOST_SWEEPS: usize = 40;
/// The least share of a rod's own inverse effective mass that its pivot keeps, against round-off.
const LEAST_PIVOT: f64 = 1e-12;

#[derive(Clone, Copy, Debug, Default)]
pub struct Particle {
    pub velocity: DVec3,
    /// Zero for the anchor.
    pub inverse_mass: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    particles: [usize; 2],
    pub jacobian: [DVec3; 2],
    /// J·M⁻¹·Jᵀ.
    pub inverse_effective_mass: f64,
    pub bias: f64,
    pub compliance: f64,
    pub impulse: f64,
    /// What the last sweep added to the impulse, and the conjugate direction.
    change: f64,
    search: f64,
}

impl Row {
    #[inline]
    pub fn new(all: &[Particle], particles: [usize; 2], jacobian: [DVec3; 2]) -> Self {
        let side = |k: usize| jacobian[k].length_squared() * all[particles[k]].inverse_mass;
        Self { particles, jacobian, inverse_effective_mass: side(0) + side(1), ..Self::default() }
    }

    #[inline]
    fn residual(&self, all: &[Particle]) -> f64 {
        let side = |k: usize| self.jacobian[k].dot(all[self.particles[k]].velocity);
        side(0) + side(1) + self.bias + self.compliance * self.impulse
    }

    /// Adds to the impulse, and gives the addition to the particles.
    #[inline]
    pub fn apply(&mut self, all: &mut [Particle], more: f64) {
        self.impulse += more;
        for (particle, jacobian) in self.particles.into_iter().zip(self.jacobian) {
            let particle = &mut all[particle];
            particle.velocity += jacobian * (particle.inverse_mass * more);
        }
    }
}

#[derive(Debug, Default)]
pub struct Rows {
    /// The anchor, and then each bone's tail.
    pub particles: Vec<Particle>,
    /// Rod k joins particles k + 1 and k, in that order.
    pub rods: Vec<Row>,
    /// These can only push.
    pub stops: Vec<Row>,
    /// The rods' L·D·Lᵀ factors: L's entry left of the diagonal, and 1/D.
    factors: Vec<[f64; 2]>,
}

impl Rows {
    /// Solves them for a strand of this length, starting from the impulses that they have.
    pub fn solve(&mut self, length: f64) {
        self.factor_rods();
        if self.stops.is_empty() {
            return self.relax_rods();
        }
        let (mut tolerance, mut last_norm) = (None, 0.0);
        for sweep in 1.. {
            self.relax_rods();
            self.relax_stops();
            let (mut residual, mut norm) = (0.0_f64, 0.0);
            for row in self.rods.iter().chain(&self.stops) {
                let speed = row.change * (row.inverse_effective_mass + row.compliance);
                (residual, norm) = (residual.max(speed.abs()), norm + speed * row.change);
            }
            if sweep == MOST_SWEEPS || residual <= *tolerance.get_or_insert(TOLERANCE * length.max(residual)) {
                break;
            }
            // Fletcher and Reeves's β, or a fresh start if the changes have grown.
            let beta = if norm <= last_norm { norm / last_norm } else { 0.0 };
            for row in self.rods.iter_mut().chain(&mut self.stops) {
                let more = beta * row.search;
                row.apply(&mut self.particles, more);
                row.search = more + row.change;
            }
            last_norm = norm;
        }
    }

    fn factor_rods(&mut self) {
        let (mut earlier, mut inverse) = (DVec3::ZERO, 0.0);
        self.factors.clear();
        self.factors.extend(self.rods.iter().zip(&self.particles).map(|(rod, head)| {
            let coupling = rod.jacobian[1].dot(earlier) * head.inverse_mass;
            let (lower, diagonal) = (coupling * inverse, rod.inverse_effective_mass);
            (earlier, inverse) = (rod.jacobian[0], (diagonal - lower * coupling).max(LEAST_PIVOT * diagonal).recip());
            [lower, inverse]
        }));
    }

    fn relax_rods(&mut self) {
        let mut earlier = 0.0;
        for (rod, [lower, _]) in self.rods.iter_mut().zip(&self.factors) {
            rod.change = -rod.residual(&self.particles) - lower * earlier;
            earlier = rod.change;
        }
        let mut later = 0.0;
        for (rod, [lower, inverse]) in self.rods.iter_mut().zip(&self.factors).rev() {
            rod.change = rod.change * inverse - later;
            later = lower * rod.change;
            rod.apply(&mut self.particles, rod.change);
        }
    }

    fn relax_stops(&mut self) {
        for stop in &mut self.stops {
            let wanted = -stop.residual(&self.particles) / (stop.inverse_effective_mass + stop.compliance);
            stop.change = wanted.max(-stop.impulse);
            stop.apply(&mut self.particles, stop.change);
        }
    }
}
