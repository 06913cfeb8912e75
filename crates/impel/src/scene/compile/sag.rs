//! Where a rope's particles start.
//!
//! N equal rods of length l, each turned by φ from the last, lie on a circle and span l·sin(Nφ/2) / sin(φ/2). That
//! falls from N·l to 0 as φ grows to 2π/N, so any slack has one such arc, however the ends lie.

use std::f64::consts::TAU;

use glam::DVec3;

/// The ends of `links` equal rods that go from one point to another, `length` in all, and bulge toward `down`.
pub fn arc(from: DVec3, to: DVec3, length: f64, links: usize, down: DVec3) -> Vec<DVec3> {
    let (count, span) = (links as f64, from.distance(to));
    let rod = length / count;
    let (mut low, mut high) = (0.0, TAU / count);
    let mut turn = high / 2.0;
    while low < turn && turn < high {
        let reach = rod * libm::sin(count * turn / 2.0) / libm::sin(turn / 2.0);
        *if reach > span { &mut low } else { &mut high } = turn;
        turn = f64::midpoint(low, high);
    }
    let along = (to - from).try_normalize().unwrap_or_else(|| sideways(down));
    let out = Some(down.reject_from_normalized(along))
        .filter(|out| out.length() > PARALLEL)
        .unwrap_or_else(|| sideways(along));
    let point = |k: usize| {
        let k = k as f64;
        let (chord, heading) = (rod * libm::sin(k * turn / 2.0) / libm::sin(turn / 2.0), (count - k) * turn / 2.0);
        from + chord * (libm::cos(heading) * along + libm::sin(heading) * out.normalize())
    };
    (0..links).map(point).chain([to]).collect()
}

/// Unit vectors whose angle has a smaller sine count as parallel.
const PARALLEL: f64 = 1e-6;

/// A unit vector at right angles to another, in the xy plane.
fn sideways(direction: DVec3) -> DVec3 {
    direction.cross(DVec3::Z).try_normalize().unwrap_or(DVec3::X)
}
