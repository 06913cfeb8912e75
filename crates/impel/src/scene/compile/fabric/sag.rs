//! Where the particles of a slack rope start: N rods of length l, from one point to another.
//!
//! Hanging at rest, rod k pulls along (h, v + k), in units of one particle's weight, with y up. The rods reach (X, Y)
//! when Σ (h, v + k)/sₖ = (X, Y)/l, where sₖ = √(h² + (v + k)²). Newton's method solves that from the catenary
//! y = a·cosh(x/a), for which sinh(A)/A = √(L² − Y²)/X with A = X/2a.
//!
//! Where one end is nearly above the other no such chain reaches, and the rope starts as an arc. Rods that each turn
//! by φ from the last span l·sin(Nφ/2)/sin(φ/2), which falls from N·l to 0 as φ grows to 2π/N.

use std::f64::consts::TAU;

use glam::{DMat2, DVec2, DVec3};

/// Unit vectors whose angle has a smaller sine count as parallel.
const PARALLEL: f64 = 1e-6;
/// A chain has reached its end when it misses by less than this share of its length.
const REACHED: f64 = 1e-14;
const MOST_ITERATIONS: usize = 30;
/// Past this A, sinh overflows.
const DEEPEST: f64 = 700.0;

/// The ends of `links` equal rods, `length` in all, that sag toward the unit vector `down`.
pub fn hang(from: DVec3, to: DVec3, length: f64, links: usize, down: DVec3) -> Vec<DVec3> {
    let (rod, span) = (length / links as f64, to - from);
    let rods = catenary(span / rod, links, down).unwrap_or_else(|| arc(span / rod, links, down));
    let starts = rods.into_iter().scan(from, |end, direction| Some(std::mem::replace(end, *end + rod * direction)));
    starts.chain([to]).collect()
}

/// The directions of unit rods that hang at rest across `span`.
fn catenary(span: DVec3, links: usize, down: DVec3) -> Option<Vec<DVec3>> {
    let (count, level) = (links as f64, span.reject_from_normalized(down));
    let (across, goal) = (level.try_normalize()?, DVec2::new(level.length(), -span.dot(down)));
    let ratio = (count * count - goal.y * goal.y).sqrt() / goal.x;
    let depth = bisect(DEEPEST, |a| libm::sinh(a) / a < ratio);
    let mut pull = DVec2::new(goal.x / (2.0 * depth), (goal.y / libm::tanh(depth) - count + 1.0) / 2.0);
    for _ in 0..MOST_ITERATIONS {
        let pulls = (0..links).map(|k| pull + DVec2::Y * k as f64);
        let miss = pulls.clone().map(DVec2::normalize).sum::<DVec2>() - goal;
        if miss.length() < REACHED * count && pull.x > 0.0 {
            return Some(pulls.map(DVec2::normalize).map(|rod| rod.x * across - rod.y * down).collect());
        }
        let turning = |pull: DVec2| {
            let normal = pull.perp().normalize();
            DMat2::from_cols(normal * normal.x, normal * normal.y) / pull.length()
        };
        pull -= pulls.map(turning).sum::<DMat2>().inverse() * miss;
    }
    None
}

/// The directions of unit rods that lie on a circle across `span`.
fn arc(span: DVec3, links: usize, down: DVec3) -> Vec<DVec3> {
    let count = links as f64;
    let turn = bisect(TAU / count, |turn| libm::sin(count * turn / 2.0) / libm::sin(turn / 2.0) > span.length());
    let sideways = |direction: DVec3| direction.cross(DVec3::Z).try_normalize().unwrap_or(DVec3::X);
    let along = span.try_normalize().unwrap_or_else(|| sideways(down));
    let out = down.reject_from_normalized(along);
    let out = if out.length() > PARALLEL { out.normalize() } else { sideways(along) };
    let headings = (0..links).map(|k| ((count - 1.0) / 2.0 - k as f64) * turn);
    headings.map(|heading| libm::cos(heading) * along + libm::sin(heading) * out).collect()
}

/// The number from 0 to `high` at which a test stops holding.
fn bisect(mut high: f64, is_too_low: impl Fn(f64) -> bool) -> f64 {
    let mut low = 0.0;
    loop {
        let middle = f64::midpoint(low, high);
        if middle <= low || middle >= high {
            return middle;
        }
        *if is_too_low(middle) { &mut low } else { &mut high } = middle;
    }
}
