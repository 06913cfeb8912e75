//! The way of a string over pulleys that are bodies, and round pegs.

use glam::{DQuat, DVec3};

use super::BodyId;

/// One string's.
#[derive(Clone, Debug)]
pub struct Reeving {
    /// At least two, and all different. None is the world.
    pub bodies: Vec<Option<BodyId>>,
    /// Its course at the start, from end to end.
    pub start: Vec<Bend>,
    /// Each peg's place among the bodies, and its radius.
    pub pegs: Vec<(usize, f64)>,
    /// The axes of the plane in which it bends. Every wheel turns about z.
    pub plane: DQuat,
    /// Wheels that grip divide it into sections. This is how much of it each may use.
    pub sections: Vec<f64>,
}

/// An end of a string, or a point, wheel or peg that it passes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bend {
    /// Its body's place among the string's.
    pub place: usize,
    /// From that body's centre, in its own axes.
    pub at: DVec3,
    /// Positive if the string passes with the centre on its left, and so goes round counterclockwise.
    pub radius: f64,
    pub is_peg: bool,
    /// For a wheel that the string turns: the rotation that undoes the one it starts with.
    pub grip: Option<DQuat>,
    /// With their whole turns: the angle of that wheel, and the direction in which the string leaves.
    pub turn: f64,
    pub heading: f64,
}
