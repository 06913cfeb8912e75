//! A linear damper along one direction: F = −c·(u − w), where u is the speed of one end relative to the other.
//!
//! It is the form in which Verlet takes a spring's damping, a pair's, or a typed force's slope implicitly.

use glam::DVec3;

use crate::state::Account;

#[derive(Clone, Copy, Debug)]
pub struct Dashpot {
    /// Each end's body; none for the world.
    pub indices: [Option<usize>; 2],
    /// From each body's centre to its end, in world axes.
    pub arms: [DVec3; 2],
    /// The force on the first end, for a unit of F. The second gets the opposite.
    pub direction: DVec3,
    /// c
    pub damping: f64,
    /// w
    pub rest_speed: f64,
    pub account: Account,
}

impl Dashpot {
    /// Each end's body and arm, and the force on it for a unit of F.
    pub fn ends(&self) -> impl Iterator<Item = (usize, DVec3, DVec3)> + use<> {
        let ends = self.indices.into_iter().zip(self.arms).zip([self.direction, -self.direction]);
        ends.filter_map(|((index, arm), way)| Some((index?, arm, way)))
    }

    /// u, given each body's velocity and spin. Given their rates of change, it is u's.
    pub fn speed(&self, motion: impl Fn(usize) -> [DVec3; 2]) -> f64 {
        let part = |(index, arm, way): (usize, DVec3, DVec3)| {
            let [velocity, spin] = motion(index);
            way.dot(velocity + spin.cross(arm))
        };
        self.ends().map(part).sum()
    }
}
