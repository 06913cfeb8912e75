//! The stiffness of ropes and cloth against bending and shear.
//!
//! **Bending.** Along a rope, and along each row and column of a cloth, U = (k/2)·Σ|xᵢ₋₁ − 2xᵢ + xᵢ₊₁|². With N links
//! between particles of mass m, k = m·N⁴·(ω/3.516)² makes ω the frequency of the thread when it is held out by one end,
//! whatever N is. Its shortest ripples would ring about N² times faster, so it is put in series with a stiffness that
//! caps every mode at ω꜀: with c = D·x the second differences, U = cᵀ·(1/k + D·M⁻¹·Dᵀ/ω꜀²)⁻¹·c / 2.
//!
//! **Shear.** Each cell of a cloth has U = (m/2)·(2Lω/π)²·γ², where γ is the change in the cosine of its corner. That
//! makes ω the frequency at which the sheet, held along one edge, sways in its own plane. L is its longer side.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::{Accelerations, BodyRanges, Law, add};
use crate::model::{Cloth, Model};
use crate::state::{BodyId, Mobility, Moment};

/// 1.875², for the lowest mode of a uniform cantilever.
const CANTILEVER: f64 = 3.516_015;
/// ω꜀ / ω. The lowest three modes stay within a tenth of a true beam's.
const CAP: f64 = 40.0;

/// The highest angular frequency at which any rope or cloth of a scene can ring.
pub fn highest_rate(model: &Model) -> f64 {
    let ropes = model.ropes.iter().map(|rope| CAP * TAU * rope.bend);
    let cloths = model.cloths.iter().map(|cloth| {
        let cells = cloth.across.length_squared().recip() + cloth.down.length_squared().recip();
        (2.0 * (CAP * TAU * cloth.bend).powi(2) + 4.0 * shear_speed(cloth).powi(2) * cells).sqrt()
    });
    ropes.chain(cloths).fold(0.0, f64::max)
}

/// The speed of shear waves, 2Lω/π.
fn shear_speed(cloth: &Cloth) -> f64 {
    let sides = [cloth.across.length() * (cloth.columns - 1) as f64, cloth.down.length() * (cloth.rows - 1) as f64];
    2.0 * sides[0].max(sides[1]) * TAU * cloth.shear / PI
}

/// A line of particles that resists bending.
#[derive(Clone, Debug)]
struct Thread {
    nodes: Vec<BodyId>,
    /// The group of its own particles, whose mass is m.
    group: u32,
    hertz: f64,
    /// m over each node's mass, when `factors` were made: zero if nothing can move it, and none if it is gone.
    inverse_masses: Vec<Option<f64>>,
    /// L·D·Lᵀ of the matrix above, times m. For each hinge, L's two entries left of the diagonal, and 1/D.
    factors: Vec<[f64; 3]>,
}

impl Thread {
    fn factor(&mut self) {
        let omega = TAU * self.hertz;
        let compliance = (CANTILEVER / (omega * ((self.nodes.len() - 1) as f64).powi(2))).powi(2);
        let (mut last, mut before) = ([0.0; 3], [0.0; 3]);
        self.factors.clear();
        for hinge in self.inverse_masses.windows(3) {
            let factors = if let [Some(a), Some(b), Some(c)] = *hinge {
                let [a, b, c] = [a, b, c].map(|inverse_mass| inverse_mass / (CAP * omega).powi(2));
                let (far, near) = (a, -2.0 * (a + b) - if before[2] > 0.0 { a * last[0] } else { 0.0 });
                let lower = [near * last[2], far * before[2]];
                [lower[0], lower[1], (compliance + a + 4.0 * b + c - lower[0] * near - lower[1] * far).recip()]
            } else {
                [0.0; 3]
            };
            (before, last) = (last, factors);
            self.factors.push(factors);
        }
    }
}

/// The `bend` and `shear` of all ropes and cloth.
#[derive(Clone, Debug)]
pub struct Flex {
    threads: Vec<Thread>,
    indices: Vec<Option<usize>>,
    moments: Vec<DVec3>,
}

impl Flex {
    /// None if all are limp.
    pub fn new(model: &Model) -> Option<Self> {
        let mut threads = Vec::new();
        let mut thread = |nodes: Vec<BodyId>, group, hertz| {
            if hertz > 0.0 && nodes.len() > 2 {
                threads.push(Thread { nodes, group, hertz, inverse_masses: Vec::new(), factors: Vec::new() });
            }
        };
        model.ropes.iter().for_each(|rope| thread(rope.nodes.clone(), rope.group, rope.bend));
        for cloth in model.cloths.iter().filter(|cloth| cloth.bend > 0.0) {
            let ids = || cloth.ids.clone().map(BodyId);
            for row in 0..cloth.rows {
                thread(ids().skip(row * cloth.columns).take(cloth.columns).collect(), cloth.group, cloth.bend);
            }
            for column in 0..cloth.columns {
                let nodes = (0..cloth.rows).map(|row| BodyId(cloth.ids.start + (row * cloth.columns + column) as u32));
                thread(nodes.collect(), cloth.group, cloth.bend);
            }
        }
        (highest_rate(model) > 0.0).then_some(Self { threads, indices: Vec::new(), moments: Vec::new() })
    }

    /// Gives each body's acceleration to `push`, and returns the potential energy.
    fn visit(&mut self, at: &Moment, mut push: impl FnMut(usize, DVec3)) -> f64 {
        let bending: f64 = (0..self.threads.len()).map(|thread| self.bend(thread, at, &mut push)).sum();
        let cloths = at.model.cloths.iter().filter(|cloth| cloth.shear > 0.0);
        bending + cloths.map(|cloth| shear(cloth, at, &mut push)).sum::<f64>()
    }

    fn bend(&mut self, thread: usize, at: &Moment, push: &mut impl FnMut(usize, DVec3)) -> f64 {
        let (thread, bodies) = (&mut self.threads[thread], &at.state.bodies);
        let mass = particle_mass(at, thread.group);
        self.indices.clear();
        self.indices.extend(thread.nodes.iter().map(|&id| bodies.index_of(id)));
        let inverse_mass = |index: &Option<usize>| {
            index
                .map(|index| if bodies.roster.mobility[index] == Mobility::Free { share(at, mass, index) } else { 0.0 })
        };
        if !self.indices.iter().map(inverse_mass).eq(thread.inverse_masses.iter().copied()) {
            thread.inverse_masses = self.indices.iter().map(inverse_mass).collect();
            thread.factor();
        }
        let (mut energy, mut last, mut before) = (0.0, DVec3::ZERO, DVec3::ZERO);
        self.moments.clear();
        for (hinge, [near, far, inverse]) in self.indices.windows(3).zip(&thread.factors) {
            let kink = match *hinge {
                [Some(a), Some(b), Some(c)] => {
                    (at.position_of(a) - at.position_of(b)) + (at.position_of(c) - at.position_of(b))
                }
                _ => DVec3::ZERO,
            };
            (before, last) = (last, kink - last * *near - before * *far);
            energy += 0.5 * mass * inverse * last.length_squared();
            self.moments.push(last * *inverse);
        }
        for k in (0..self.moments.len()).rev() {
            for (ahead, entry) in [(1, 0), (2, 1)].into_iter().filter(|(ahead, _)| k + ahead < thread.factors.len()) {
                let carried = self.moments[k + ahead] * thread.factors[k + ahead][entry];
                self.moments[k] -= carried;
            }
        }
        for (k, index) in self.indices.iter().enumerate().filter_map(|(k, index)| Some((k, (*index)?))) {
            let moment =
                |back: usize| k.checked_sub(back).and_then(|k| self.moments.get(k)).copied().unwrap_or(DVec3::ZERO);
            push(index, (2.0 * moment(1) - moment(0) - moment(2)) * share(at, mass, index));
        }
        energy
    }
}

fn particle_mass(at: &Moment, group: u32) -> f64 {
    at.state.bodies.roster.ranges[group as usize].clone().next().map_or(0.0, |index| at.mass()[index])
}

/// A particle's mass over a body's. A tracer moves as a particle would.
fn share(at: &Moment, mass: f64, index: usize) -> f64 {
    if at.mass()[index] > 0.0 { mass / at.mass()[index] } else { 1.0 }
}

fn shear(cloth: &Cloth, at: &Moment, push: &mut impl FnMut(usize, DVec3)) -> f64 {
    let (mass, stiffness) = (particle_mass(at, cloth.group), shear_speed(cloth).powi(2));
    let (per_area, rest) = ((cloth.across.length() * cloth.down.length()).recip(), cloth.across.dot(cloth.down));
    let mut energy = 0.0;
    for first in (0..cloth.rows - 1).flat_map(|row| row * cloth.columns..(row + 1) * cloth.columns - 1) {
        let corner = |offset: usize| at.state.bodies.index_of(BodyId(cloth.ids.start + (first + offset) as u32));
        let [Some(a), Some(b), Some(c), Some(d)] = [0, 1, cloth.columns, cloth.columns + 1].map(corner) else {
            continue;
        };
        // The product of the mean edges is a quarter of the difference of the diagonals' squares.
        let (falling, rising) = (at.position_of(d) - at.position_of(a), at.position_of(b) - at.position_of(c));
        let strain = (0.25 * (falling.length_squared() - rising.length_squared()) - rest) * per_area;
        energy += 0.5 * mass * stiffness * strain * strain;
        let pull = 0.5 * stiffness * strain * per_area;
        for (index, way) in [(a, falling), (d, -falling), (b, rising), (c, -rising)] {
            push(index, way * (pull * share(at, mass, index)));
        }
    }
    energy
}

impl Law for Flex {
    fn accelerate(&mut self, at: &Moment, _on: &BodyRanges, out: &mut Accelerations) {
        self.visit(at, |index, acceleration| add(out, index, acceleration));
    }

    fn is_conservative(&self, _start: &Moment, _on: &BodyRanges) -> bool {
        true
    }

    fn potential(&mut self, at: &Moment, _on: &BodyRanges) -> f64 {
        self.visit(at, |_, _| {})
    }

    fn is_mutual(&self) -> bool {
        true
    }
}
