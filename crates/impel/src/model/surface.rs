//! The scenery that bodies collide with.

use std::sync::Arc;

use impel_formula::{Field, Roughness};
use impel_geometry::{SurfaceShape, Terrain};

use super::Paint;

/// One `[[surface]]`. Its material follows the params, so the state holds it.
#[derive(Clone, Debug)]
pub struct Surface {
    pub name: String,
    pub shape: SurfaceShape,
    pub color: Option<Paint>,
    /// A terrain's, for formulas. They all share this one, by which a graph knows two calls for the same.
    pub(crate) height: Option<Arc<dyn Field>>,
}

impl Surface {
    pub(crate) fn new(name: String, shape: SurfaceShape) -> Self {
        let height = match &shape {
            SurfaceShape::Terrain(terrain) => Some(Arc::new(Heights(Arc::clone(terrain))) as Arc<dyn Field>),
            _ => None,
        };
        Self { name, shape, color: None, height }
    }
}

/// A terrain's height, as a function that formulas call.
#[derive(Debug)]
struct Heights(Arc<Terrain>);

impl Field for Heights {
    fn derivative(&self, [x, z, _]: [f64; 3], orders: [u8; 3]) -> f64 {
        match orders {
            [0, 0, 0] => self.0.height(x, z),
            [1, 0, 0] => self.0.slope(x, z)[0],
            [0, 1, 0] => self.0.slope(x, z)[1],
            _ => 0.0,
        }
    }

    fn roughness(&self, orders: [u8; 3]) -> Roughness {
        let [x, z] = [0, 1].map(|axis| (self.0.max[axis] - self.0.min[axis]) / self.0.tiles[axis] as f64);
        let cell = [x, if self.0.tiles[1] > 0 { z } else { f64::INFINITY }, f64::INFINITY];
        let rises =
            |stride: usize| self.0.heights.iter().zip(self.0.heights.iter().skip(stride)).map(|(a, b)| (b - a).abs());
        let rise = rises(1).chain(rises(self.0.tiles[0] + 1)).fold(0.0, f64::max);
        Roughness { cell, bend: None, change: if orders == [0; 3] { rise } else { 2.0 * rise / x.min(cell[1]) } }
    }
}

/// What one side brings to a contact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Material {
    pub restitution: Option<f64>,
    pub friction: Option<f64>,
}

impl Material {
    /// With another's values wherever it gives none.
    pub fn or(self, other: Self) -> Self {
        Self { restitution: self.restitution.or(other.restitution), friction: self.friction.or(other.friction) }
    }

    /// The restitution and friction of a contact: the one that is given, or the smaller of two.
    pub fn against(self, other: Self) -> (f64, f64) {
        let smaller = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(f64::min);
        (
            smaller(self.restitution, other.restitution).unwrap_or(1.0),
            smaller(self.friction, other.friction).unwrap_or(0.0),
        )
    }
}
