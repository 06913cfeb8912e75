use glam::DVec3;
use impel_gravity::{Field, System, direct};

use crate::cloud::{Cloud, on_threads};

/// On either side of each change of path: few bodies, whole blocks, one tile, many tiles.
const COUNTS: [usize; 12] = [0, 1, 2, 3, 16, 17, 24, 25, 256, 257, 530, 1100];

fn cloud(count: usize) -> Cloud {
    Cloud { g: 2.5, ..Cloud::new(count, |_, random| (random.in_cube(), 0.1 + random.uniform())) }
}

fn without_potential(system: &System, field: &mut Field) {
    let [x, y, z] = &mut field.acceleration;
    direct(system, &mut Field { acceleration: [x, y, z], potential: &mut [] });
}

#[track_caller]
fn assert_exact(cloud: &Cloud) {
    let bare = cloud.solve(without_potential);
    for (body, felt) in cloud.solve(direct).into_iter().enumerate() {
        let (exact, pulls) = cloud.exact(body);
        assert!(felt.acceleration.distance(exact.acceleration) <= 1e-14 * pulls, "{body}: {felt:?} {exact:?}");
        assert!(
            (felt.potential - exact.potential).abs() <= 1e-14 * exact.potential.abs(),
            "{body}: {felt:?} {exact:?}"
        );
        assert_eq!(felt.acceleration, bare[body].acceleration, "asking for the potential changed the pull");
    }
}

#[test]
fn two_bodies_follow_the_softened_law() {
    let pair = Cloud::new(2, |k, _| (DVec3::X * 3.0 * k as f64, [250.0, 125.0][k])).softened(4.0).solve(direct);
    assert!(pair[0].acceleration.abs_diff_eq(DVec3::X * 3.0, 1e-15) && (pair[0].potential + 25.0).abs() < 1e-14);
    assert!(pair[1].acceleration.abs_diff_eq(DVec3::X * -6.0, 1e-15) && (pair[1].potential + 50.0).abs() < 1e-14);
}

#[test]
fn every_count_matches_the_textbook_sum() {
    for count in COUNTS {
        assert_exact(&cloud(count));
        assert_exact(&cloud(count).flattened().softened(0.1));
        assert_exact(&cloud(count).with_every_role());
        assert_exact(&cloud(count).flattened().with_every_role());
    }
}

#[test]
fn tracers_may_share_a_spot() {
    for count in [5, 100] {
        let star_or_tracer = |k, _: &mut _| if k % 4 == 0 { (DVec3::X * k as f64, 1.0) } else { (DVec3::Y, 0.0) };
        assert_exact(&Cloud::new(count, star_or_tracer));
    }
}

#[test]
fn si_values_neither_overflow_nor_lose_digits() {
    let galaxy = Cloud::new(99, |_, random| (random.plummer() * 3e20, 2e39));
    assert_exact(&Cloud { g: 6.6743e-11, ..galaxy });
}

#[test]
fn forces_cancel() {
    for count in [2, 9, 1100] {
        assert!(cloud(count).imbalance(&cloud(count).solve(direct)) < 1e-15);
    }
}

#[test]
fn threads_change_no_bit() {
    let cloud = cloud(2500).with_every_role();
    let alone = on_threads(1, || cloud.solve(direct));
    for threads in [2, 5] {
        assert_eq!(on_threads(threads, || cloud.solve(direct)), alone);
    }
}

/// The other tests say that the sums are right. This one says that every CPU gets the same.
#[test]
fn the_bits_are_pinned() {
    let felt = [9, 700].into_iter().flat_map(|count| cloud(count).softened(0.01).with_every_role().solve(direct));
    let numbers = felt.flat_map(|felt| felt.acceleration.extend(felt.potential).to_array());
    let digest = numbers.fold(0, |digest: u64, number| (digest.rotate_left(7) ^ number.to_bits()).wrapping_mul(31));
    assert_eq!(digest, 16_059_908_789_123_584_220);
}
