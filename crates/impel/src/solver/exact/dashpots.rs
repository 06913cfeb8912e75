//! Stiff dampers as soft rows, so that they are solved together with the joints and contacts that they press on.
//!
//! Over a kick of length τ a dashpot's impulse is λ = −c·τ·(J·v + bias), with the v that the kick ends on. That is a row
//! of softness 1/(c·τ). Its rows follow all others, and exist only during the two solves of a Verlet step.

use super::rows::{Kind, Source, System, Twist, WORLD};
use crate::forces::Dashpot;
use crate::state::{Bodies, Column};

/// The dampers of one kick.
#[derive(Debug, Default)]
pub struct Dashpots {
    /// Each with its bias.
    pub list: Vec<(Dashpot, f64)>,
    /// The force in each: a guess before a solve, and the answer after it.
    pub forces: Vec<f64>,
    /// τ
    pub duration: f64,
    /// The row of each, if it can move a body.
    rows: Vec<Option<usize>>,
}

impl Dashpots {
    pub(super) fn emit(&mut self, dimensions: usize, bodies: &Bodies, yields: &[f64], system: &mut System) {
        self.rows.clear();
        for (dashpot, bias) in &self.list {
            let parts = [(0, dashpot.direction), (1, -dashpot.direction)].map(|(end, linear)| {
                let slot =
                    dashpot.indices[end].map_or(WORLD, |body| system.bodies.slot(dimensions, bodies, yields, body));
                (slot, Twist { angular: dashpot.arms[end].cross(linear), linear })
            });
            let k = system.rows.len();
            let is_added = system.add_row(Source::Dashpot(dashpot.account), parts.into_iter());
            if is_added {
                (system.rows[k].bias, system.rows[k].softness) = (*bias, (dashpot.damping * self.duration).recip());
                system.add_block(Kind::Bilateral);
            }
            self.rows.push(is_added.then_some(k));
        }
    }

    /// Starts them off with their last forces.
    pub(super) fn warm_start(&self, system: &mut System) {
        for (row, force) in self.rows.iter().zip(&self.forces) {
            row.iter().for_each(|&row| system.apply(row, force * self.duration));
        }
    }

    pub(super) fn record(&mut self, system: &System) {
        self.forces.clear();
        self.forces.extend(self.rows.iter().map(|row| row.map_or(0.0, |row| system.rows[row].impulse / self.duration)));
    }

    /// Adds their forces to the bodies' accelerations, and takes their rows out of the system.
    pub(super) fn finish(&mut self, system: &mut System, bodies: &mut Bodies) {
        self.record(system);
        for (row, force) in self.rows.iter().zip(&self.forces) {
            for term in row.iter().flat_map(|&row| system.terms(row)).filter(|term| term.moves) {
                let body = system.bodies.list[term.slot as usize].index;
                let sum = bodies.vector(Column::ACCELERATION, body) + term.response.linear * *force;
                bodies.set_vector(Column::ACCELERATION, body, sum);
            }
        }
        system.truncate(system.blocks.len() - self.rows.drain(..).flatten().count());
        self.list.clear();
    }
}
