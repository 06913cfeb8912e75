//! Tells a teleport of a line's anchor from its movement.

use glam::{DQuat, DVec3};

use super::pose::Mount;

/// Radians a second above which the anchor's turning is a cut, not a movement: a quarter turn in 1/30 s is one.
const CUT: f64 = 45.0;
/// Seconds after which a teleport that goes on is just a new speed.
const LONGEST_JUMP: f64 = 0.1;

/// How the anchor has been moving.
#[derive(Clone, Copy, Debug)]
pub struct Course {
    /// Outside teleports. None until it is known.
    velocity: Option<DVec3>,
    /// Seconds since a teleport began.
    jumping: f64,
}

/// What one step of the anchor means to its line.
#[derive(Clone, Copy, Debug)]
pub struct Movement {
    /// A velocity that the line takes on without feeling it.
    pub gain: DVec3,
    /// The change of speed that it does feel. None in a teleport, through which it is to be carried.
    pub jerk: Option<f64>,
}

impl Course {
    /// For a line that is taken to have been moving all along, if its clip starts on the move.
    pub const UNKNOWN: Self = Self { velocity: None, jumping: 0.0 };
    pub const AT_REST: Self = Self { velocity: Some(DVec3::ZERO), jumping: 0.0 };

    /// Takes in a step. A change of velocity above `jump` is a teleport.
    pub fn follow(&mut self, from: Mount, to: Mount, time: f64, jump: f64) -> Movement {
        let (velocity, mut gain) = ((to.position - from.position) / time, DVec3::ZERO);
        let is_sudden = velocity.distance(self.velocity.unwrap_or_default()) > jump;
        if self.jumping > LONGEST_JUMP || (self.velocity.is_none() && !is_sudden) {
            gain = velocity - self.velocity.replace(velocity).unwrap_or_default();
            self.jumping = 0.0;
        }
        let (jerk, half_turn) = (velocity.distance(self.velocity.unwrap_or_default()), 0.5 * CUT * time);
        let is_cut = from.turn.dot(to.turn).abs() < 1.0 - 0.5 * half_turn * half_turn;
        if jerk <= jump && !is_cut {
            *self = Self { velocity: Some(velocity), jumping: 0.0 };
            return Movement { gain, jerk: Some(jerk) };
        }
        self.jumping += time;
        Movement { gain, jerk: None }
    }

    /// Turns it along with its line.
    pub fn turn(&mut self, turn: DQuat) {
        self.velocity = self.velocity.map(|velocity| turn * velocity);
    }

    /// Where the anchor would have been this `time` earlier, had it kept its course.
    pub fn before(&self, anchor: Mount, time: f64) -> Mount {
        Mount { position: anchor.position - self.velocity.unwrap_or_default() * time, ..anchor }
    }
}
