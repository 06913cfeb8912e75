//! The materials of bodies whose parts have their own.

use impel_geometry::ContactPoint;
use impel_wide::Other;

use crate::model::{Material, Model};
use crate::state::State;

/// The ways in which the materials of a pair's sides can meet, numbered from 0.
pub struct Pairings<'a> {
    model: &'a Model,
    state: &'a State,
    sides: [Other; 2],
}

impl<'a> Pairings<'a> {
    pub fn of(model: &'a Model, state: &'a State, body: usize, other: Other) -> Self {
        Self { model, state, sides: [Other::Body(body as u32), other] }
    }

    pub fn count(&self) -> usize {
        self.given(0).len().max(1) * self.given(1).len().max(1)
    }

    /// The number of that at one of the pair's contact points.
    pub fn at(&self, point: &ContactPoint) -> usize {
        let bodies = &self.state.bodies;
        let [first, second] = [0, 1].map(|side| match self.sides[side].body() {
            Some(body) if self.given(side).len() > 1 => {
                let part = bodies.shape(body as usize).part_of(point.pieces()[side]);
                self.model.groups[bodies.roster.group[body as usize] as usize].part_materials[part]
            }
            _ => 0,
        });
        first * self.given(1).len().max(1) + second
    }

    /// The restitution and friction of one. What a part does not give is its body's.
    pub fn get(&self, number: usize) -> (f64, f64) {
        let each = self.given(1).len().max(1);
        let [first, second] = [(0, number / each), (1, number % each)].map(|(side, place)| {
            let whole = match self.sides[side] {
                Other::Body(body) => self.state.bodies.material(body as usize),
                Other::Surface(surface) => self.state.surface_materials[surface as usize],
            };
            self.given(side).get(place).map_or(whole, |own| own.or(whole))
        });
        first.against(second)
    }

    pub fn least_restitution(&self) -> f64 {
        (0..self.count()).map(|number| self.get(number).0).fold(f64::INFINITY, f64::min)
    }

    /// The different materials that the parts of one side give.
    fn given(&self, side: usize) -> &'a [Material] {
        let group = |body: u32| &self.model.groups[self.state.bodies.roster.group[body as usize] as usize];
        self.sides[side].body().map_or(&[], |body| &group(body).materials)
    }
}
