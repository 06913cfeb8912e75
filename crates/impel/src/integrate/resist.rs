//! A kick through drag that is second order, stable at any step, and keeps the terminal velocity exactly.
//!
//! With the rate γ of each drag held fixed, v̇ = a − Σγ·(v − w) gives Δv = φ(z)·τ·v̇₀, where z = τ·Σγ and
//! φ(z) = (1 − e⁻ᶻ)/z. Here e⁻ᶻ is 1/(1 + z + z²/2), which is positive and falls to zero. Each γ is taken at a speed
//! between the present one and the one that a backward Euler step would give: halfway while z is small, and nearer the
//! end as z grows.
//!
//! As z grows, a kick ends on the terminal velocity of the forces that it is given, which are those of one end of the
//! step. Told how fast the velocity is changing, it shifts the flow so that a steady change is followed exactly.

use glam::DVec3;

use crate::forces::Resistance;

/// φ₁ = (1 − e⁻ᶻ)/z and φ₂ = (1 − φ₁)/z.
#[inline]
pub fn phi(z: f64) -> [f64; 2] {
    let decay = 1.0 / (1.0 + z + 0.5 * z * z);
    [(1.0 + 0.5 * z) * decay, 0.5 * (1.0 + z) * decay]
}

/// How fast a body's velocity is changing, and whether the forces are those of the kick's start or of its end.
#[derive(Clone, Copy)]
pub struct Trend {
    pub rate: DVec3,
    pub leads: bool,
}

/// The mean acceleration during a kick of length `time`, and φ.
///
/// `work` is told the work of each drag for a unit of mass.
#[inline]
pub fn mean_acceleration(
    velocity: DVec3,
    dry: DVec3,
    drags: &[Resistance],
    time: f64,
    trend: Option<Trend>,
    mut work: Option<impl FnMut(usize, f64)>,
) -> (DVec3, f64) {
    let end = drags.iter().any(|drag| drag.quadratic != 0.0).then(|| backward_euler(velocity, dry, drags, time));
    let rate = |drag: &Resistance| match end {
        Some((end, weight)) => weight * drag.rate(velocity) + (1.0 - weight) * drag.rate(end),
        None => drag.linear,
    };
    let (mut net, mut total) = (dry, 0.0);
    for drag in drags {
        let rate = rate(drag);
        (net, total) = (net + rate * (drag.flow - velocity), total + rate);
    }
    let z = time * total;
    let [kept, delayed] = phi(z);
    let shift = trend.map(|Trend { rate, leads }| time * if leads { 1.0 + z } else { -1.0 } / (2.0 + z) * rate);
    let net = shift.map_or(net, |shift| net + total * shift);
    let mean = kept * net;
    if let Some(work) = &mut work {
        let (felt, midway) = (velocity + delayed * time * net, velocity + 0.5 * time * mean);
        let felt = shift.map_or(felt, |shift| felt - shift);
        for (place, drag) in drags.iter().enumerate() {
            work(place, time * rate(drag) * (drag.flow - felt).dot(midway));
        }
    }
    (mean, kept)
}

/// The velocity after a backward Euler step, with the drags joined into one, and the weight that the start keeps.
#[inline]
fn backward_euler(velocity: DVec3, dry: DVec3, drags: &[Resistance], time: f64) -> (DVec3, f64) {
    let joined = match drags {
        [only] => *only,
        _ => join(velocity, drags),
    };
    let free = velocity + time * dry - joined.flow;
    let linear = 1.0 + time * joined.linear.max(0.0);
    let slowing = 0.5 * (linear + (linear * linear + 4.0 * time * joined.quadratic.max(0.0) * free.length()).sqrt());
    (joined.flow + free / slowing, 1.0 / (1.0 + slowing))
}

/// One drag that gives the same acceleration as all of these, at this velocity.
fn join(velocity: DVec3, drags: &[Resistance]) -> Resistance {
    let (mut total, mut quadratic, mut flow) = (0.0, 0.0, DVec3::ZERO);
    for drag in drags {
        let rate = drag.rate(velocity);
        (total, quadratic, flow) = (total + rate, quadratic + drag.quadratic, flow + rate * drag.flow);
    }
    let flow = if total == 0.0 { velocity } else { flow / total };
    Resistance { linear: total - quadratic * velocity.distance(flow), quadratic, flow }
}
