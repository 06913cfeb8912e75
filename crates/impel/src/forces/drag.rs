//! Drag: F = −(b + c·|u|)·u, with u = v − w the velocity through a fluid that flows at w.

use glam::DVec3;
use impel_formula::Graph;

use super::{Accelerations, Law, Rows, add};
use crate::batch::Batch;
use crate::model::{self, Formula};
use crate::state::Moment;

#[derive(Clone)]
pub struct Drag {
    /// b, c and the three components of w.
    terms: Batch,
}

/// One drag on one body, for each unit of its mass.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resistance {
    pub linear: f64,
    pub quadratic: f64,
    pub flow: DVec3,
}

impl Resistance {
    /// γ in a = −γ·u.
    #[inline]
    pub fn rate(&self, velocity: DVec3) -> f64 {
        if self.quadratic == 0.0 { self.linear } else { self.linear + self.quadratic * velocity.distance(self.flow) }
    }

    #[inline]
    pub fn acceleration(&self, velocity: DVec3) -> DVec3 {
        self.rate(velocity) * (self.flow - velocity)
    }
}

impl Drag {
    pub fn new(drag: &model::Drag) -> Self {
        let mut graph = Graph::new();
        let zero = graph.constant(0.0);
        let mut padded = |formula: &Option<Formula>, width| {
            let mut nodes = formula.as_ref().map_or(Vec::new(), |formula| graph.import(formula));
            nodes.resize(width, zero);
            nodes
        };
        let terms = [padded(&drag.linear, 1), padded(&drag.quadratic, 1), padded(&drag.flow, 3)].concat();
        Self { terms: Batch::new(graph.compile(&terms)) }
    }

    /// Hands `take` each row of `on` that has mass, with the drag on it.
    #[inline]
    pub fn resistances(&mut self, at: &Moment, on: &Rows, mut take: impl FnMut(usize, Resistance)) {
        let mass = at.mass();
        let mut give = |row: usize, [linear, quadratic, x, y, z]: [f64; 5]| {
            if mass[row] != 0.0 {
                let (share, flow) = (1.0 / mass[row], DVec3::new(x, y, z));
                take(row, Resistance { linear: linear * share, quadratic: quadratic * share, flow });
            }
        };
        if self.terms.is_shared() {
            let terms = self.terms.one(at, 0);
            let terms = std::array::from_fn(|k| terms[k]);
            on.iter().for_each(|rows| rows.clone().for_each(|row| give(row, terms)));
        } else {
            self.terms.each(at, on, |rows, outputs| {
                let terms: [&[f64]; 5] = std::array::from_fn(|k| outputs.get(k));
                rows.enumerate().for_each(|(lane, row)| give(row, terms.map(|term| term[lane])));
            });
        }
    }
}

impl Law for Drag {
    fn accelerate(&mut self, at: &Moment, on: &Rows, out: &mut Accelerations) {
        self.resistances(at, on, |row, drag| add(out, row, drag.acceleration(at.velocity_of(row))));
    }

    fn reads_velocity(&self) -> bool {
        true
    }

    fn fork(&self) -> Option<Box<dyn Law>> {
        Some(Box::new(self.clone()))
    }
}
