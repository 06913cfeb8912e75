//! Drag: F = −(b + c·|u|)·u, with u = v − w the velocity through a fluid that flows at w.

use glam::DVec3;
use impel_formula::Graph;

use super::{Accelerations, BodyRanges, Law, add};
use crate::batch::{Batch, reads_any};
use crate::model::{self, Formula};
use crate::state::{Column, Moment};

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
    #[inline]
    fn new([linear, quadratic, x, y, z]: [f64; 5], mass: f64) -> Self {
        let share = 1.0 / mass;
        Self { linear: linear * share, quadratic: quadratic * share, flow: DVec3::new(x, y, z) }
    }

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

    /// Whether b, c or w themselves depend on a velocity.
    pub fn terms_read_velocity(&self) -> bool {
        reads_any(self.terms.formula(), &Column::VELOCITY)
    }

    /// Hands `take` each body of `on` that has mass, with the drag on it.
    #[inline]
    pub fn resistances(&mut self, at: &Moment, on: &BodyRanges, mut take: impl FnMut(usize, Resistance)) {
        if !self.terms.is_shared() {
            return self.own_resistances(at, on, take);
        }
        let (mass, &[linear, quadratic, x, y, z]) = (at.mass(), self.terms.one(at, 0)) else { return };
        for indices in on {
            for index in indices.clone().filter(|&index| mass[index] != 0.0) {
                take(index, Resistance::new([linear, quadratic, x, y, z], mass[index]));
            }
        }
    }

    #[inline(never)]
    fn own_resistances(&mut self, at: &Moment, on: &BodyRanges, mut take: impl FnMut(usize, Resistance)) {
        let mass = at.mass();
        self.terms.each(at, on, |indices, outputs| {
            let [b, c, x, y, z]: [&[f64]; 5] = std::array::from_fn(|k| outputs.get(k));
            for (k, index) in indices.enumerate().filter(|&(_, index)| mass[index] != 0.0) {
                take(index, Resistance::new([b[k], c[k], x[k], y[k], z[k]], mass[index]));
            }
        });
    }
}

impl Law for Drag {
    fn accelerate(&mut self, at: &Moment, on: &BodyRanges, out: &mut Accelerations) {
        self.resistances(
            at,
            on,
            #[inline(always)]
            |index, drag| add(out, index, drag.acceleration(at.velocity_of(index))),
        );
    }

    fn reads_velocity(&self) -> bool {
        true
    }

    fn fork(&self) -> Option<Box<dyn Law>> {
        Some(Box::new(self.clone()))
    }
}
