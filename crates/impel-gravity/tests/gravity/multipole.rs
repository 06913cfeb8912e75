use glam::DVec3;
use impel_gravity::{ACCURACY, Field, Multipole, Role, System};

use crate::cloud::{Cloud, Felt, on_threads};
use crate::shapes;

const SAMPLES: usize = 150;

/// Pulls "nearly cancel" where their sum is less than this share of the sum of their sizes.
const CANCELLING: f64 = 0.2;

fn solve(cloud: &Cloud, accuracy: f64) -> Vec<Felt> {
    cloud.solve(|system, field| Multipole::default().add(system, accuracy, field))
}

#[track_caller]
fn assert_accurate(name: &str, cloud: &Cloud, accuracy: f64) {
    let felt = solve(cloud, accuracy);
    assert!(felt.iter().all(|felt| felt.acceleration.is_finite() && felt.potential.is_finite()), "{name}");
    let (mut errors, mut potential_errors) = (Vec::new(), Vec::new());
    for body in (0..felt.len()).step_by((felt.len() / SAMPLES) | 1) {
        let (exact, pulls) = cloud.exact(body);
        if pulls == 0.0 {
            assert_eq!(felt[body].acceleration, DVec3::ZERO, "{name}: nothing pulls body {body}");
            continue;
        }
        let scale = exact.acceleration.length().max(CANCELLING * pulls);
        errors.push(felt[body].acceleration.distance(exact.acceleration) / scale / accuracy);
        potential_errors.push((felt[body].potential / exact.potential - 1.0).abs() / accuracy);
    }
    for mut errors in [errors, potential_errors] {
        errors.sort_by(f64::total_cmp);
        let (median, nearly_all) = (errors[errors.len() / 2], errors[errors.len() * 98 / 100]);
        assert!(median <= 1.0 && nearly_all <= 15.0, "{name} at {accuracy:e}: {median} and {nearly_all} times that");
    }
}

#[test]
fn every_shape_reaches_every_accuracy() {
    for (count, accuracy) in
        [(8000, 1e-3), (4000, 1e-4), (4000, *ACCURACY.end()), (2000, *ACCURACY.start()), (60, 1e-3)]
    {
        for (name, cloud) in shapes::all(count) {
            assert_accurate(name, &cloud, accuracy);
        }
    }
}

#[test]
fn a_star_feels_dust_that_is_lighter_than_f32_can_tell() {
    let cloud = Cloud::new(3000, |k, random| (random.plummer(), if k == 0 { 1e30 } else { 1e-30 }));
    let (exact, pulls) = cloud.exact(0);
    assert!(solve(&cloud, 1e-3)[0].acceleration.distance(exact.acceleration) < 1e-3 * pulls);
}

#[test]
fn forces_cancel() {
    for (name, cloud) in shapes::all(2000).into_iter().filter(|(name, _)| ["flat", "cube", "every mass"].contains(name))
    {
        assert!(cloud.imbalance(&solve(&cloud, 1e-2)) < 1e-14, "{name}");
    }
}

#[test]
fn neither_threads_nor_earlier_work_change_a_bit() {
    let mut used = Multipole::default();
    for (k, count) in [6000, 2500, 4000].into_iter().enumerate() {
        let cloud = Cloud::new(count, |_, random| (random.plummer(), random.uniform())).with_every_role();
        let shared = on_threads(2 + k, || cloud.solve(|system, field| used.add(system, 1e-3, field)));
        assert_eq!(shared, on_threads(1, || solve(&cloud, 1e-3)));
    }
}

#[test]
fn no_body_and_one_body_feel_nothing() {
    for count in [0, 1] {
        assert_eq!(solve(&Cloud::new(count, |_, _| (DVec3::ONE, 1.0)), 1e-3), vec![Felt::default(); count]);
    }
    assert_eq!(solve(&Cloud::new(99, |_, _| (DVec3::ONE, 0.0)), 1e-3), vec![Felt::default(); 99]);
}

/// All pairs of this many would take minutes.
#[test]
fn a_huge_heap_without_softening_is_not_finite() {
    let heap = Cloud::new(300_000, |_, _| (DVec3::splat(0.1), 0.3));
    assert!(solve(&heap, 1e-3).iter().all(|felt| !felt.acceleration.is_finite()));
}

#[test]
fn a_body_that_is_nowhere_spoils_the_result() {
    for place in [f64::NAN, f64::INFINITY] {
        let cloud = Cloud::new(100, |k, random| (if k == 9 { DVec3::splat(place) } else { random.in_cube() }, 1.0));
        assert!(!solve(&cloud, 1e-3)[9].acceleration.is_finite());
    }
}

#[test]
fn bodies_at_every_power_of_two_do_not_exhaust_the_stack() {
    let cloud = Cloud::new(1800, |k, _| (DVec3::AXES[k % 3] * libm::exp2((k / 3) as f64 - 300.0), 1.0));
    assert!(solve(&cloud, 1e-3).iter().all(|felt| felt.acceleration.is_finite()));
}

#[test]
fn it_wins_where_many_pull_many() {
    let wins = |count: usize, sources: usize, accuracy| {
        let mut cloud = Cloud::new(count, |_, _| (DVec3::ZERO, 1.0));
        cloud.roles = (0..count).map(|k| Role { pulls: k < sources, pulled: true }).collect();
        let mut answer = false;
        cloud.solve(|system: &System, _: &mut Field| answer = Multipole::wins(system, accuracy));
        answer
    };
    assert!(wins(5000, 5000, 1e-3) && wins(100_000, 1000, 1e-3));
    assert!(!wins(2000, 2000, 1e-3) && !wins(100_000, 10, 1e-3) && !wins(20_000, 20_000, 1e-6));
}
