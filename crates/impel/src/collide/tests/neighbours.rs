//! The broad phase.

use std::sync::Arc;

use glam::DVec3;

use crate::collide::Neighbours;
use crate::model::{Stream, uniform};
use crate::state::{Bodies, BodyId, Column, Roster};

/// A seed, and the number of draws so far.
struct Dice(u64, u64);

impl Dice {
    fn range(&mut self, low: f64, high: f64) -> f64 {
        self.1 += 1;
        low + (high - low) * uniform(self.0, Stream::Other, self.1, 0)
    }

    fn vector(&mut self, dimensions: usize, low: f64, high: f64) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| if axis < dimensions { self.range(low, high) } else { 0.0 }))
    }
}

fn crowd(balls: &[(DVec3, f64)]) -> Bodies {
    let roster = Roster { ids: (0..balls.len() as u32).map(BodyId).collect(), ..Roster::default() };
    let columns = (0..Column::BUILT_IN).map(|_| Arc::new(vec![0.0; balls.len()])).collect();
    let mut bodies = Bodies { columns, roster: roster.into() };
    for (body, &(centre, radius)) in balls.iter().enumerate() {
        bodies.set_vector(Column::POSITION, body, centre);
        bodies.set(Column::RADIUS, body, radius);
    }
    bodies
}

fn overlapping(balls: &[(DVec3, f64)]) -> Vec<[u32; 2]> {
    let all = (0..balls.len()).flat_map(|a| (a + 1..balls.len()).map(move |b| [a, b]));
    let overlap = |&[a, b]: &[usize; 2]| {
        let ((p, r), (q, s)) = (balls[a], balls[b]);
        p.is_finite() && q.is_finite() && r + s > 0.0 && p.distance(q) <= r + s
    };
    all.filter(overlap).map(|pair| pair.map(|body| body as u32)).collect()
}

fn update(neighbours: &mut Neighbours, bodies: &Bodies, skin: f64) -> bool {
    neighbours.update(bodies, &everyone(bodies.len()), bodies.column(Column::RADIUS), skin)
}

#[test]
fn the_grid_finds_what_brute_force_does() {
    let mut dice = Dice(9, 0);
    for trial in 0..36 {
        let (dimensions, count, scale) = (2 + trial % 2, [30, 300, 1300][trial % 3], [1e-6, 1e11][trial / 18]);
        let spread = [0.0, 1.0, 9.0][trial / 6 % 3];
        let mut balls: Vec<_> = (0..count)
            .map(|_| {
                (dice.vector(dimensions, -9.0, 9.0) * scale, libm::exp2(dice.range(-spread, spread / 3.0)) * scale)
            })
            .collect();
        if trial % 4 > 1 {
            let far = [1e9 * scale, 1e9 * scale, -1e300, -1e300, 1e25, f64::NAN, f64::INFINITY, 0.0, 0.0, 0.0, 0.0];
            for (ball, place) in balls.iter_mut().step_by(2).zip(far) {
                ball.0 = DVec3::splat(place);
            }
            (balls[18].1, balls[20].1, balls[21].1) = (0.0, 0.0, 1e4 * scale);
        }
        let mut neighbours = Neighbours::default();
        update(&mut neighbours, &crowd(&balls), 0.0);
        assert_eq!(neighbours.pairs().collect::<Vec<_>>(), overlapping(&balls), "{trial}");
        assert!(!update(&mut neighbours, &crowd(&balls), 0.0));
    }
}

#[test]
fn a_lattice_that_just_touches_is_all_found_and_an_endless_reach_finds_all() {
    let balls: Vec<_> = (0..1000).map(|k| (glam::IVec3::new(k % 10, k / 10 % 10, k / 100).as_dvec3(), 0.1)).collect();
    for (reach, pairs) in [(0.5, 2700), (0.499, 0), (0.0, 0), (f64::INFINITY, 499_500)] {
        let mut neighbours = Neighbours::default();
        neighbours.update(&crowd(&balls), &everyone(1000), &[reach; 1000], 0.0);
        assert_eq!(neighbours.pairs().count(), pairs);
        assert!(!neighbours.update(&crowd(&balls), &everyone(1000), &[reach; 1000], 0.0));
    }
}

#[test]
fn a_kept_list_never_misses_a_pair() {
    let mut dice = Dice(10, 0);
    let mut balls: Vec<_> = (0..150).map(|_| (dice.vector(3, -4.0, 4.0), dice.range(0.1, 0.6))).collect();
    let (mut neighbours, mut searches) = (Neighbours::default(), 0);
    for _ in 0..100 {
        for (centre, radius) in &mut balls {
            *centre += dice.vector(3, -0.03, 0.03);
            *radius *= dice.range(0.99, 1.02);
        }
        searches += usize::from(update(&mut neighbours, &crowd(&balls), 0.4));
        assert!(overlapping(&balls).iter().all(|&[a, b]| neighbours.after(a as usize).contains(&b)));
    }
    assert!((2..25).contains(&searches), "{searches}");
}

#[test]
fn pairs_that_are_too_many_to_list_are_all_offered() {
    let (mut neighbours, count) = (Neighbours::default(), 4000);
    neighbours.update_places(&vec![DVec3::ZERO; count], 1.0, 0.0);
    assert!(neighbours.after(7).iter().copied().eq(8..count as u32));
    let apart: Vec<_> = (0..count).map(|k| DVec3::X * 1.5 * k as f64).collect();
    neighbours.update_places(&apart, 1.0, 0.0);
    assert_eq!(neighbours.after(7), [8]);
}

fn everyone(count: usize) -> Vec<u32> {
    (0..count as u32).collect()
}
