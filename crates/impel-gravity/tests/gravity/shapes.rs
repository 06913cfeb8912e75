//! Distributions that trouble tree codes.

use glam::DVec3;

use crate::cloud::Cloud;

/// Each with about `count` bodies.
pub fn all(count: usize) -> Vec<(&'static str, Cloud)> {
    let sphere = || Cloud::new(count, |_, random| (random.plummer(), 1.0));
    let ring = |random: &mut crate::cloud::Random| random.direction().with_z(0.0).normalize();
    let si = Cloud::new(count, |_, random| (random.plummer() * 3e16 + DVec3::X * 1e20, 2e30)).softened(3e14);
    let mut last = DVec3::ZERO;
    vec![
        ("sphere", sphere().softened(0.01)),
        ("unsoftened sphere", sphere()),
        ("very soft sphere", sphere().softened(3.0)),
        ("flat", sphere().flattened().softened(0.01)),
        ("every role", sphere().with_every_role()),
        ("si", Cloud { g: 6.6743e-11, ..si }),
        ("atoms", Cloud::new(count, |_, random| (random.plummer() * 1e-15, 1e-27))),
        ("cube", Cloud::new(count, |_, random| (random.in_cube(), 1.0))),
        ("pixels", Cloud::new(count, |_, random| (random.in_cube() * 800.0, 50.0)).flattened().softened(5.0)),
        ("lattice", Cloud::new(count, |k, _| (DVec3::new((k % 64) as f64, (k / 64) as f64, 0.0), 1.0))),
        ("shell", Cloud::new(count, |_, random| (random.direction(), 1.0)).softened(0.01)),
        ("line", Cloud::new(count, |_, random| (DVec3::ONE * random.uniform(), 1.0))),
        ("distant clumps", Cloud::new(count, |k, random| (random.plummer() + DVec3::Y * 1e9 * (k % 3) as f64, 1.0))),
        ("far outlier", Cloud::new(count, |k, random| (if k == 7 { DVec3::X * 1e18 } else { random.plummer() }, 1.0))),
        (
            "every scale",
            Cloud::new(count, |_, random| (random.direction() * libm::exp10(30.0 * random.uniform()), 1.0)),
        ),
        ("every mass", Cloud::new(count, |_, random| (random.plummer(), libm::exp10(30.0 * random.uniform())))),
        ("heaps", Cloud::new(count, |k, _| (DVec3::new((k % 7) as f64, (k % 3) as f64, 0.0), 1.0)).softened(0.01)),
        (
            "star and dust",
            Cloud::new(count, |k, random| match k {
                0 => (DVec3::ZERO, 1e30),
                _ => (ring(random) * (1.0 + random.uniform()), 1.0),
            }),
        ),
        ("star in a ball", Cloud::new(count, |k, random| (random.plummer(), if k == 0 { 1e12 } else { 1.0 }))),
        (
            "thick disc",
            Cloud::new(count, |_, random| (random.plummer() * DVec3::new(1.0, 0.1, 1.0), 1.0)).softened(0.01),
        ),
        (
            "solid lattice",
            Cloud::new(count, |k, _| (DVec3::new((k % 24) as f64, (k / 24 % 24) as f64, (k / 576) as f64), 1.0)),
        ),
        (
            "star and a row of tracers",
            Cloud::new(count, |k, _| match k {
                0 => (DVec3::ZERO, 1.0),
                _ => (DVec3::X * (10.0 + 5.0 * k as f64 / count as f64), 0.0),
            }),
        ),
        (
            "tracers round a clump",
            Cloud::new(
                count,
                |k, random| if k % 2 == 0 { (random.in_cube(), 1.0) } else { (random.plummer() * 5.0, 0.0) },
            ),
        ),
        (
            "tight binaries",
            Cloud::new(count, |k, random| {
                last = if k % 2 == 0 { random.plummer() } else { last + random.direction() * 1e-9 };
                (last, 1.0)
            }),
        ),
    ]
}
