use glam::{DVec2, DVec3, dvec3};
use impel::Scene;
use impel::internal::EXAMPLES;

use crate::support::*;

/// Where the points are at the start, as shares of the picture.
fn places<const N: usize>(scene: &str, points: [DVec3; N]) -> [DVec2; N] {
    let mut run = Run::of(scene);
    let (frame, size) = (run.frame(0.0), DVec2::from(run.stage.size().map(f64::from)));
    points.map(|point| run.camera(&frame).project(point).unwrap() / size)
}

fn inside(place: DVec2) -> bool {
    place.min_element() > 0.0 && place.max_element() < 1.0
}

#[test]
fn the_view_fits_a_flight_at_any_scale() {
    for size in [1e-9, 1.0, 1e12] {
        let throw = format!(
            "[world]\ngravity = [0, {}]\nduration = 2\n[[body]]\nvelocity = [{1}, {1}]",
            -10.0 * size,
            10.0 * size
        );
        let [start, top, end] = places(&throw, [DVec3::ZERO, dvec3(10.0, 5.0, 0.0) * size, DVec3::X * 20.0 * size]);
        assert!([start, top, end].into_iter().all(inside) && end.x - start.x > 0.85, "{start} {top} {end}");
    }
}

#[test]
fn a_run_that_stops_early_or_is_too_long_to_foresee_is_still_fitted() {
    let throw = "[world]\ngravity = [0, -10]\nduration = 1e6\n[[body]]\nvelocity = [1, 10]\n[[rule]]\nwhen = 'y < 0'\nstop = true";
    let swing = "[world]\nduration = 1e9\n[[body]]\nvelocity = [0, 5]\n[[force]]\nforce = '-pos'";
    for (scene, bottom) in [(throw, 0.0), (swing, -5.0)] {
        let [low, high] = places(scene, [bottom, 5.0].map(|y| dvec3(0.0, y, 0.0)));
        assert!(inside(low) && inside(high) && low.y - high.y > 0.8, "{low} {high}");
    }
}

#[test]
fn one_escaping_body_does_not_shrink_the_rest() {
    let scene = "[[body]]\ncount = 5\nposition = 'polar(1, i)'\nvelocity = 'polar(1, i + pi/2)'\n[[body]]\nvelocity = [500, 0]\n\
                 [[force]]\non = 'body1'\nforce = '-pos'";
    let [bottom, top] = places(scene, [DVec3::NEG_Y, DVec3::Y]);
    assert!(inside(bottom) && inside(top) && bottom.y - top.y > 0.7, "{bottom} {top}");
}

#[test]
fn a_3d_view_holds_the_walls() {
    let scene = "[world]\ndimensions = 3\n[[body]]\nposition = [1, 1, 1]\nradius = 0.5\n[[surface]]\ntype = 'walls'\nmin = [0, 0, 0]\nmax = [8, 4, 6]";
    let seen = places(
        scene,
        std::array::from_fn::<_, 8, _>(|k| dvec3((k & 1) as f64 * 8.0, (k & 2) as f64 * 2.0, (k & 4) as f64 * 1.5)),
    );
    let [low, high] = corners(&seen);
    assert!(inside(low) && inside(high) && high.y - low.y > 0.6, "{low} {high}");
}

#[test]
fn follow_keeps_a_body_in_the_middle_less_the_offset() {
    let scene = format!(
        "{SHEET}follow = 'ball'\noffset = [2, 1]\n[[body]]\nname = 'ball'\nvelocity = [70, 9]\nradius = 1\ncolor = 'red'"
    );
    assert_at(centre(&patch(&Run::of(&scene).picture(3.0), RED)), [160.0, 120.0], 0.3);
}

#[test]
fn empty_scenes_and_odd_sizes_are_drawn() {
    for (dimensions, [width, height]) in [(2, [1, 1]), (2, [33, 701]), (3, [1, 9]), (3, [401, 17])] {
        for bodies in ["", "[[body]]\ntrail = true"] {
            let image =
                Run::of(&format!("[world]\ndimensions = {dimensions}\n[view]\nsize = [{width}, {height}]\n{bodies}"))
                    .picture(1.0);
            assert_eq!([image.width, image.height, image.pixels.len()], [width, height, width * height]);
        }
    }
}

#[test]
fn every_example_opens_with_its_bodies_in_view() {
    for example in EXAMPLES {
        let mut run = Run::new(&Scene::example(example.name).unwrap());
        let frame = run.frame(0.0);
        let (camera, [width, height]) = (run.camera(&frame), run.stage.size());
        let bodies = &impel::internal::Inspect::state(&frame).bodies;
        let seen =
            (0..bodies.len()).filter_map(|row| camera.project(bodies.vector(impel::internal::Column::POSITION, row)));
        let in_view = seen.filter(|at| inside(*at / DVec2::new(width.into(), height.into()))).count();
        // A crowd may pour in from outside.
        assert!(2 * in_view >= bodies.len() || in_view >= 100, "{}: {in_view} of {}", example.name, bodies.len());
    }
}
