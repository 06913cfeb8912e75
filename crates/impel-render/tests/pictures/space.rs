use glam::{dvec2, dvec3};
use impel::internal::BodyId;

use crate::support::*;

/// Looks along −z at the origin, where a unit is 16 pixels.
const STUDIO: &str = "[world]\ndimensions = 3\ncollisions = 'none'\n[view]\nsize = [200, 200]\nbackground = 'white'\nguides = false\n\
                      follow = '[0, 0, 0]'\noffset = [0, 0, 20]\n";

#[test]
fn twice_as_near_looks_twice_as_large_and_as_far_off() {
    for (z, scale) in [(0.0, 16.0), (10.0, 32.0)] {
        let red = patch(
            &Run::of(&format!("{STUDIO}[[body]]\nposition = [1, 2, {z}]\nradius = 1\ncolor = 'red'")).picture(0.0),
            RED,
        );
        let [low, high] = corners(&red);
        assert_at(centre(&red), [100.0 + scale, 100.0 - 2.0 * scale], 0.5);
        assert_at(high - low, [2.0 * scale - 1.0; 2], 1.5);
    }
}

#[test]
fn a_ball_sunk_in_a_box_shows_only_its_cap() {
    let wall = "[[body]]\nsize = [8, 8, 2]\nposition = [0, 0, -1]\ncolor = 'blue'\n";
    for (z, radius) in [(-2.5, 0.0), (-1.6, 1.2)] {
        let ball = format!("[[body]]\nposition = [0, 0, {z}]\nradius = 2\ncolor = 'red'\n");
        for bodies in [format!("{wall}{ball}"), format!("{ball}{wall}")] {
            let seen = (patch(&Run::of(&format!("{STUDIO}{bodies}")).picture(0.0), RED).len() as f64
                / std::f64::consts::PI)
                .sqrt();
            assert!((seen - 16.0 * radius).abs() < 1.5, "{seen} at {z}");
        }
    }
}

#[test]
fn a_shadow_lies_under_its_body_on_plane_and_terrain() {
    for ground in
        ["'plane'\nnormal = [0, 1, 0]", "'terrain'\nmin = [-9, -9]\nmax = [9, 9]\ntiles = [6, 6]\nheight = 'x/1000'"]
    {
        let scene = format!("{}[[surface]]\ntype = {ground}\n", STUDIO.replace("[0, 0, 20]", "[0, 12, 16]"));
        let mut run = Run::of(&format!("{scene}[[body]]\nposition = [2, 4, 0]\nradius = 1"));
        let frame = run.frame(0.0);
        let (with, without) = (run.picture(0.0), Run::of(&scene).picture(0.0));
        let darkening = |x: f64| {
            let at = run.camera(&frame).project(dvec3(x, 0.0, 0.0)).unwrap();
            i32::from(pixel(&without, at)[0]) - i32::from(pixel(&with, at)[0])
        };
        assert!(darkening(2.0) > 40 && darkening(-2.0) == 0, "{ground}");
    }
}

#[test]
fn terrain_shows_its_tiles_and_no_cracks() {
    let terrain = "[[surface]]\ntype = 'terrain'\nmin = [-50, -50]\nmax = [50, 50]\ntiles = [50, 50]\nheight = 'sin(x)/100'\ncolor = 'lime'";
    let mut run = Run::of(&format!("{}{terrain}", STUDIO.replace("[0, 0, 20]", "[3, 16, 12]")));
    let (image, frame) = (run.picture(0.0), run.frame(0.0));
    assert!(image.pixels.iter().all(|pixel| pixel[RED] == 0));
    let [a, b, c] =
        [1.0, 3.0, 5.0].map(|x| pixel(&image, run.camera(&frame).project(dvec3(x, 0.0, 1.0)).unwrap())[GREEN]);
    assert!(a.abs_diff(b) > 5 && a.abs_diff(c) < 4, "{a} {b} {c}");
}

#[test]
fn cloth_shows_from_both_sides() {
    let cloth = "[[cloth]]\ncorner = [-2, 2, 0]\nacross = [4, 0, 0]\ndown = [0, -4, 0]\ngrid = [5, 5]\ncolor = 'red'";
    for offset in ["[0, 0, 20]", "[0, 0, -20]"] {
        let red = patch(&Run::of(&format!("{}{cloth}", STUDIO.replace("[0, 0, 20]", offset))).picture(0.0), RED);
        assert_eq!(red.len(), 64 * 64, "{offset}");
    }
}

#[test]
fn orbiting_keeps_picking_and_unprojection_true() {
    let mut run = Run::of(&format!("{STUDIO}[[body]]\nposition = [2, 1, 3]\nsize = [1, 1, 1]\n[[body]]\nradius = 0.5"));
    let (frame, place) = (run.frame(0.0), dvec3(2.0, 1.0, 3.0));
    run.viewpoint.orbit(&run.camera(&frame), dvec2(60.0, 25.0));
    let camera = run.camera(&frame);
    let at = camera.project(place).unwrap();
    assert!(camera.unproject(at, Some(place)).distance(place) < 1e-12);
    assert_eq!([at, dvec2(100.0, 100.0)].map(|at| camera.pick(&frame, at)), [Some(BodyId(0)), Some(BodyId(1))]);
    assert_eq!(camera.project(place + dvec3(0.0, 0.0, 1e3)), None);
}

#[test]
fn a_solid_is_picked_wherever_it_is_drawn() {
    let hull = "points = [[-2, -1, 0], [2, -1, 0], [0, 2, 0], [0, 0, 2]]";
    for shape in [hull, "shape = 'cylinder'\nradius = 1\nlength = 4", "shape = 'capsule'\nradius = 1\nlength = 3"] {
        let mut run = Run::of(&format!("{STUDIO}[[body]]\n{shape}\nangle = [0.4, 0.2, 0.9]\ncolor = 'red'"));
        let (drawn, frame) = (patch(&run.picture(0.0), RED), run.frame(0.0));
        let camera = run.camera(&frame);
        let pixels = (0..200 * 200).map(|k| dvec2(f64::from(k % 200), f64::from(k / 200)) + 0.5);
        let picked: Vec<_> = pixels.filter(|&at| camera.pick(&frame, at).is_some()).collect();
        assert!(drawn.len() > 500 && (picked.len() as f64 / drawn.len() as f64 - 1.0).abs() < 0.1, "{shape}");
        assert_at(centre(&picked), centre(&drawn), 1.0);
    }
}
