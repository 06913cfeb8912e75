//! Joints, torques and winches, against the answers of a mechanics course.

mod formulas;
mod gears;
mod hinges;
mod mistakes;
mod pulleys;
mod sliders;
mod space;
mod torques;
mod tracks;
mod wide;
mod winches;

use super::{FLOOR, G, GRAVITY, Trial};

const SPACE: &str = "[world]; dimensions = 3";
const SPACE_WITH_GRAVITY: &str = "[world]; dimensions = 3; gravity = [0, -9.81, 0]";

/// A disc whose moment of inertia is a half.
const DISC: &str = "[[body]]; name = 'disc'; radius = 1; inertia = 'disc'";
const AXLE: &str = "[[joint]]; name = 'axle'; type = 'hinge'; between = ['disc']";

/// A level rod of 2 kg from the origin to x = 1, and its moment of inertia about the origin.
const ROD: &str = "[[body]]; name = 'rod'; mass = 2; size = [1, 0.02]; position = [0.5, 0]";
const ROD_INERTIA: f64 = 2.0 * 1.0004 / 12.0 + 0.5;
const PIVOT: &str = "[[joint]]; name = 'pivot'; type = 'hinge'; between = ['rod']; at = [0, 0]";

/// The period of a pendulum that swings up to an angle, over that of its small swings.
fn period_factor(amplitude: f64) -> f64 {
    let (mean, _) =
        (0..8).fold((1.0, (0.5 * amplitude).cos()), |(a, b): (f64, f64), _| (a.midpoint(b), (a * b).sqrt()));
    mean.recip()
}
