//! Polygons, hulls, capsules, cylinders and compounds.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};

use super::{Dice, advance, ball, cuboid, least_gap, on, pair};
use crate::shape::frame::signs;
use crate::{Flaw, Outline, Placed, Shape, Stored, SurfaceShape, Terrain, apart};

fn flat(points: &[[f64; 2]]) -> Vec<DVec3> {
    points.iter().map(|&[x, y]| DVec3::new(x, y, 0.0)).collect()
}

fn at(shape: Shape, position: [f64; 3]) -> Placed {
    Placed { shape, ..ball(0.0, position) }
}

impl Dice {
    /// Any convex shape, about a unit across.
    fn convex(&mut self, dimensions: usize, spread: f64) -> Placed {
        let (radius, half_length) = (self.range(0.1, 0.6), self.range(0.1, 0.8));
        let shape = match (self.range(0.0, 5.0) as usize, dimensions) {
            (0, _) => Shape::Ball { radius },
            (1, _) => self.cuboid(dimensions, 0.0).shape,
            (2, _) => Shape::Capsule { radius, half_length },
            (_, 2) => Shape::regular(self.range(3.0, 9.0) as usize, radius + 0.2),
            (3, _) => Shape::Cylinder { radius, half_length },
            _ => {
                let points: Vec<_> = (0..self.range(5.0, 30.0) as usize).map(|_| self.vector(3, -0.8, 0.8)).collect();
                Stored::of_points(3, &points).unwrap().shape
            }
        };
        Placed { shape, ..self.cuboid(dimensions, spread) }
    }

    /// A polygon that is star-shaped about the origin, and mostly concave.
    fn star(&mut self) -> Vec<DVec3> {
        let count = self.range(4.0, 40.0) as u32;
        let corner =
            |k: u32| DQuat::from_rotation_z(TAU * f64::from(k) / f64::from(count)) * DVec3::X * self.range(0.2, 1.0);
        (0..count).map(corner).collect()
    }
}

fn separation(a: &Placed, b: &Placed, normal: DVec3) -> f64 {
    normal.dot(a.position - b.position) - a.extent(-normal) - b.extent(normal)
}

#[test]
fn a_hull_has_the_faces_of_its_outermost_points_however_it_is_turned() {
    let mut dice = Dice(1);
    for _ in 0..50 {
        let (turn, half) = (dice.turn(3, 3.0), DVec3::new(1.0, 2.0, 3.0));
        let lattice = (0..27).map(|k| DVec3::from_array([k % 3, k / 3 % 3, k / 9].map(f64::from)) - 1.0);
        let points: Vec<_> = lattice.map(|point| turn * (point * half) + 5.0).collect();
        let Stored { shape, centre, .. } = Stored::of_points(3, &points).unwrap();
        let Outline::Polyhedron { mesh, .. } = shape.outline() else { panic!("{shape:?}") };
        assert_eq!((mesh.vertices.len(), mesh.faces.len()), (8, 6));
        assert!(centre.distance(DVec3::splat(5.0)) < 1e-12 && (shape.volume(3) - 48.0).abs() < 1e-11);
        let tensor = |moments: DVec3, turn: DQuat| {
            DMat3::from_quat(turn) * DMat3::from_diagonal(moments) * DMat3::from_quat(turn.conjugate())
        };
        let found = tensor(shape.uniform_moments(3), shape.principal_axes().of(DQuat::IDENTITY));
        assert!(found.abs_diff_eq(tensor(DVec3::new(13.0, 10.0, 5.0) / 3.0, turn), 1e-11), "{found}");
    }
}

#[test]
fn a_hull_holds_all_its_points() {
    let mut dice = Dice(2);
    for count in [4, 9, 60, 500] {
        let points: Vec<_> = (0..count).map(|_| dice.vector(3, -1.0, 1.0).normalize()).collect();
        let Stored { shape, centre, .. } = Stored::of_points(3, &points).unwrap();
        let gap = |point: &DVec3| apart(3, &ball(0.0, point.to_array()), &at(shape, centre.to_array())).gap;
        assert!(points.iter().all(|point| gap(point).abs() < 1e-12));
        assert!(count < 500 || (0.95..1.0).contains(&(shape.volume(3) * 0.75 / PI)));
    }
}

#[test]
fn a_hull_of_very_many_points_keeps_the_outermost() {
    let mut dice = Dice(6);
    let triangles: Vec<_> = (0..5000).map(|_| [0; 3].map(|_| dice.vector(3, -1.0, 1.0).normalize())).collect();
    let Stored { shape, centre, .. } = Stored::of_triangles(&triangles).unwrap();
    assert!(centre.length() < 1e-3 && shape.inner_radius() > 0.985, "{centre} {}", shape.inner_radius());
}

#[test]
fn the_pieces_of_a_concave_polygon_fill_it() {
    let mut dice = Dice(3);
    for _ in 0..200 {
        let points = dice.star();
        let Stored { shape, centre, .. } = Stored::of_points(2, &points).unwrap();
        let sides = || points.iter().zip(points.iter().cycle().skip(1));
        let area: f64 = sides().map(|(a, b)| a.cross(*b).z / 2.0).sum();
        assert!((shape.volume(2) - area).abs() < 1e-13);
        for _ in 0..20 {
            let place = dice.vector(2, -1.0, 1.0);
            let crosses = |(a, b): &(&DVec3, &DVec3)| {
                (a.y > place.y) != (b.y > place.y) && a.x + (b.x - a.x) * (place.y - a.y) / (b.y - a.y) > place.x
            };
            let is_inside = sides().filter(crosses).count() % 2 == 1;
            assert_eq!(at(shape, centre.to_array()).is_pierced(2, place, DVec3::Z), is_inside);
        }
    }
}

#[test]
fn points_that_make_no_shape_say_why() {
    let flaw = |points: &[[f64; 2]]| Stored::of_points(2, &flat(points)).unwrap_err();
    assert_eq!(flaw(&[[0.0, 0.0], [1.0, 0.0]]), Flaw::TooFew);
    assert_eq!(flaw(&[[0.0, 0.0], [1.0, 1.0], [3.0, 3.0]]), Flaw::Flat);
    assert_eq!(flaw(&[[0.0, 0.0], [1.0, 0.0], [1.0, 0.0], [0.0, 1.0]]), Flaw::Repeated { earlier: 1, later: 2 });
    assert_eq!(flaw(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]), Flaw::Crossing { earlier: 1, later: 3 });
    assert!(matches!(flaw(&[[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 0.0], [0.0, 1.0]]), Flaw::Crossing { .. }));
    let sheet: Vec<_> = (0..8).map(|corner| signs(corner) * DVec3::new(1.0, 1.0, 1e-9)).collect();
    assert_eq!(Stored::of_points(3, &sheet).unwrap_err(), Flaw::Flat);
}

#[test]
fn the_same_points_are_stored_once() {
    let number = || Stored::of_points(2, &flat(&[[0.0, 0.0], [7.0, 0.0], [0.0, 3.0]])).unwrap().number;
    assert_eq!(number(), number());
    assert_eq!(Stored::find(number()).unwrap().shape.volume(2), 10.5);
}

/// The gap is the separation along the normal, and no direction nearby or far off separates them better.
#[test]
fn any_two_shapes_meet_where_their_support_functions_say() {
    let mut dice = Dice(4);
    for trial in 0..6000 {
        let dimensions = 2 + usize::from(trial % 3 > 0);
        let (mut a, b) = (dice.convex(dimensions, 0.1), dice.convex(dimensions, 0.1));
        a.position = dice.vector(dimensions, -1.0, 1.0).normalize() * 4.0;
        let far = apart(dimensions, &a, &b);
        for gap in [0.05, 1e-7, 0.0, -1e-7, -1e-3] {
            let a = Placed { position: a.position + far.normal * (gap - far.gap), ..a };
            let (nearest, contacts) = (apart(dimensions, &a, &b), pair(dimensions, &a, &b, 0.1));
            let context = || format!("trial {trial} at {gap}: {nearest:?} {contacts:?} {a:?} {b:?}");
            assert!((nearest.gap - separation(&a, &b, nearest.normal)).abs() < 1e-12, "{}", context());
            // In overlap it is the shortest way out nearby: a corner that is sunk in a face leaves by that face.
            assert!(
                nearest.gap > gap.min(3.0 * gap) - 1e-10 && (gap < 0.0 || nearest.gap < gap + 1e-9 * far.gap),
                "{}",
                context()
            );
            // Two boxes in overlap give only the corners of their patch.
            let are_boxes = [a, b].iter().all(|body| matches!(body.shape, Shape::Cuboid { .. }));
            assert!(are_boxes || (least_gap(&contacts) - nearest.gap).abs() < 1e-10, "{}", context());
            for contact in contacts.iter().filter(|contact| contact.gap.abs() < 1e-6 && gap > -1e-6) {
                let point = ball(0.0, contact.point.to_array());
                assert!([a, b].iter().all(|body| apart(dimensions, &point, body).gap.abs() < 1e-4), "{}", context());
            }
        }
    }
}

#[test]
fn flat_sides_rest_on_their_corners_and_round_ones_on_a_line() {
    let (table, can) = (cuboid([5.0, 1.0, 5.0], [0.0, -1.0, 0.0]), Shape::Cylinder { radius: 0.5, half_length: 1.0 });
    let lying = |shape, position| Placed { rotation: DQuat::from_rotation_x(PI / 2.0), ..at(shape, position) };
    let cube = Stored::of_points(3, &(0..8).map(signs).collect::<Vec<_>>()).unwrap().shape;
    let cases = [
        (at(can, [0.3, 1.0, 0.0]), table, 8),
        (lying(can, [0.3, 0.5, 0.0]), table, 2),
        (lying(Shape::Capsule { radius: 0.5, half_length: 1.0 }, [0.0, 0.5, 4.5]), table, 2),
        (lying(can, [0.0, 1.0, 0.4]), lying(can, [0.0; 3]), 2),
        (at(can, [0.0, 2.0, 0.0]), at(can, [0.0; 3]), 8),
        (at(cube, [0.0, 2.0, 0.0]), at(cube, [0.0; 3]), 4),
        (at(cube, [4.5, 1.0, 4.5]), table, 4),
    ];
    for (a, b, count) in cases {
        let contacts = pair(3, &a, &b, 0.01);
        let is_level = contacts.iter().all(|it| it.gap.abs() < 1e-14 && it.normal.distance(DVec3::Y) < 1e-14);
        assert!(contacts.len() == count && is_level, "{a:?} {contacts:#?}");
    }
}

#[test]
fn any_shape_lands_on_terrain_and_lines_with_no_ghost_and_no_miss() {
    let (mut dice, mut landings) = (Dice(5), 0);
    for trial in 0..900 {
        let dimensions = if trial % 3 == 0 { 3 } else { 2 };
        let surface = match trial % 3 {
            2 => {
                let point = |k: i32| DVec3::new(f64::from(k), dice.range(-0.5, 0.5), 0.0);
                SurfaceShape::Line { points: (-3..=3).map(point).collect() }
            }
            _ => {
                let tiles = [6, 6 * (dimensions - 2)];
                let heights = (0..7 * (tiles[1] + 1)).map(|_| dice.range(-0.4, 0.4)).collect();
                SurfaceShape::Terrain(Arc::new(Terrain { min: [-3.0; 2], max: [3.0; 2], tiles, heights }))
            }
        };
        let mut body = dice.convex(dimensions, 3.2);
        body.position.y = 2.5;
        let direction = (dice.vector(dimensions, -0.3, 0.3) - DVec3::Y).normalize();
        if !matches!(body.shape, Shape::Ball { .. } | Shape::Cuboid { .. }) {
            landings += usize::from(advance(dimensions, &mut body, direction, &surface));
        }
    }
    assert!(landings > 400, "{landings}");
}

#[test]
fn a_tilted_cylinder_touches_a_plane_at_the_lowest_point_of_its_rim() {
    let floor = SurfaceShape::Plane { point: DVec3::ZERO, normal: DVec3::Y };
    for tilt in [1e-6_f64, 0.3, 1.2] {
        let height = 0.5 * tilt.sin() + tilt.cos();
        let rotation = DQuat::from_rotation_z(tilt) * DQuat::from_rotation_y(0.7);
        let can = Placed { rotation, ..at(Shape::Cylinder { radius: 0.5, half_length: 1.0 }, [0.0, height, 0.0]) };
        let [only] = on(3, &can, &floor, 1e-12)[..] else { panic!("{tilt}") };
        assert!(only.point.distance(DVec3::X * (tilt.sin() - 0.5 * tilt.cos())) < 1e-9);
    }
}

#[test]
fn the_seam_between_two_parts_stops_nothing() {
    let halves = [-1.0, 1.0].map(|x| (cuboid([1.0, 0.5, 0.0], [x, -0.5, 0.0]), 1.0));
    let floor = at(Stored::of_parts(2, &halves).shape, [0.0, -0.5, 0.0]);
    for x in [-0.31, -0.3, -0.2999, 0.0] {
        let block = cuboid([0.3, 0.2, 0.0], [x, 0.2 - 1e-4, 0.0]);
        let contacts = pair(2, &block, &floor, 0.05);
        assert!(contacts.len() > 1 && contacts.iter().all(|contact| contact.normal == DVec3::Y), "{contacts:#?}");
    }
}
