//! Whether a change of params, made now, would show in what is left of a run.

use impel::internal::{Column, Control, Gesture, Inspect};
use impel::{Frame, Simulation};

/// How often the two futures are compared.
const GLANCES: u32 = 16;
/// The most work that goes into each, in steps times bodies.
const EFFORT: usize = 20_000;
/// Shares of the picture's size: a move that can be seen, and one that is more than round-off.
const VISIBLE: f64 = 2e-3;
const REAL: f64 = 1e-9;

/// Plays the next `horizon` of time with and without a change. It comes too late if it alters nothing in all that time, or if
/// the bodies stay put either way. `size` is that of the picture, in the world's units.
pub fn comes_too_late(present: &Simulation, change: &Gesture, horizon: f64, size: f64) -> bool {
    let [mut without, mut with] = [present.clone(), present.clone()];
    // An input cuts the step that it falls in, so both get one.
    if without.apply(Gesture::default()).and_then(|()| with.apply(change.clone())).is_err() {
        return false;
    }
    let (now, start) = (present.time(), without.frame());
    // The second has to come as far as the first, perhaps by shorter steps.
    let mut steps = [1, 2].map(|share| share * (EFFORT / start.bodies().len().max(1)).max(1));
    let mut is_still = true;
    for glance in 1..=GLANCES {
        let has_arrived = advance(&mut without, now + horizon * f64::from(glance) / f64::from(GLANCES), &mut steps[0]);
        if !advance(&mut with, without.time(), &mut steps[1]) {
            return false;
        }
        let [old, new] = [without.frame(), with.frame()];
        let effect = distance(&old, &new, horizon);
        is_still &= distance(&start, &old, horizon).max(effect) <= VISIBLE * size;
        if !is_still && effect > REAL * size {
            return false;
        } else if !has_arrived {
            let is_slow = |body: impel::Body| glam::DVec3::from(body.velocity()).length() * horizon <= VISIBLE * size;
            return is_still && old.bodies().all(is_slow);
        }
    }
    true
}

/// Says whether it came as far as it can, within the steps that are left.
fn advance(simulation: &mut Simulation, t: f64, steps: &mut usize) -> bool {
    while *steps > 0 {
        *steps -= 1;
        match simulation.step_toward(t) {
            Ok(true) => {}
            Ok(false) => return true,
            Err(_) => break,
        }
    }
    false
}

/// The most by which a body differs between two frames: by its place, and by how far the difference of its velocities, and
/// of the speeds of its rim, would take it in this time.
fn distance(a: &Frame, b: &Frame, time: f64) -> f64 {
    let (a, b) = (a.view(), b.view());
    if a.ids() != b.ids() {
        return f64::INFINITY;
    }
    let of_body = |row: usize| {
        let gap = |columns| a.vector(columns, row).distance(b.vector(columns, row));
        let rim = a.bounding_radius(row);
        gap(Column::POSITION) + time * (gap(Column::VELOCITY) + rim * gap(Column::SPIN))
    };
    (0..a.len()).map(of_body).fold(0.0, f64::max)
}
