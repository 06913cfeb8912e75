//! The scenery that bodies collide with.

use impel_geometry::SurfaceShape;

use super::Paint;

/// One `[[surface]]`. Its material follows the params, so the state holds it.
#[derive(Clone, Debug)]
pub struct Surface {
    pub name: String,
    pub shape: SurfaceShape,
    pub color: Option<Paint>,
}

/// What one side brings to a contact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Material {
    pub restitution: Option<f64>,
    pub friction: Option<f64>,
}

impl Material {
    /// The restitution and friction of a contact: the one that is given, or the smaller of two.
    pub fn against(self, other: Self) -> (f64, f64) {
        let smaller = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(f64::min);
        (
            smaller(self.restitution, other.restitution).unwrap_or(1.0),
            smaller(self.friction, other.friction).unwrap_or(0.0),
        )
    }
}
