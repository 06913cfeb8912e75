use std::f64::consts::PI;

use glam::{dvec2, dvec3};
use impel::internal::BodyId;

use crate::support::*;

const WHITE: [u8; 4] = [255; 4];

#[test]
fn a_ball_has_its_place_and_size_either_way_up() {
    for (y_down, row) in [(false, 160.0), (true, 40.0)] {
        let ball = "[[body]]\nposition = [2, 2]\nvelocity = [3, 0]\nradius = 1\ncolor = 'red'";
        let red = patch(&Run::of(&format!("{SHEET}y_down = {y_down}\n{ball}")).picture(1.0), RED);
        assert_at(centre(&red), [100.0, row], 0.3);
        assert!((red.len() as f64 / (PI * 400.0) - 1.0).abs() < 0.06, "{}", red.len());
    }
}

#[test]
fn boxes_and_rolling_balls_show_their_angle() {
    let bodies = "[[body]]\nposition = [5, 5]\nsize = [6, 1]\nangle = '45 deg'\ncolor = 'red'\n\
                  [[body]]\nposition = [15, 5]\nradius = 2\ninertia = 'disc'\nangle = '90 deg'\ncolor = 'blue'";
    let image = Run::of(&format!("{SHEET}{bodies}")).picture(0.0);
    assert!(leads(pixel(&image, [135.0, 65.0]), RED) && pixel(&image, [135.0, 135.0]) == WHITE);
    assert!(pixel(&image, [300.0, 72.0])[RED] > 200 && pixel(&image, [300.0, 128.0])[RED] < 50);
}

#[test]
fn a_plane_fills_its_solid_side() {
    let plane = "[[surface]]\ntype = 'plane'\npoint = [0, 3]\nnormal = [0, 1]\ncolor = 'lime'";
    let [top_left, bottom_right] = corners(&patch(&Run::of(&format!("{SHEET}{plane}")).picture(0.0), GREEN));
    assert_eq!([top_left, bottom_right], [dvec2(0.5, 140.5), dvec2(399.5, 199.5)]);
}

#[test]
fn open_walls_end_at_their_opening() {
    let walls = "[[surface]]\ntype = 'walls'\nmin = [1, -4]\nmax = [16, 6]\nopen = ['+y']\ncolor = 'lime'";
    let [top_left, bottom_right] = corners(&patch(&Run::of(&format!("{SHEET}{walls}")).picture(0.0), GREEN));
    assert_eq!([top_left, bottom_right], [dvec2(18.5, 80.5), dvec2(321.5, 199.5)]);
}

#[test]
fn a_region_is_shaded_where_it_holds_now() {
    let force = "[[body]]\n[[force]]\nforce = [0, 0]\nwhere = 'len(pos - [10 + t, 5]) < 3'\ncolor = 'blue'";
    let blue = patch(&Run::of(&format!("{SHEET}{}", force.replacen("]]", "]]\ncolor = 'gray'", 1))).picture(2.0), BLUE);
    assert_at(centre(&blue), [240.0, 100.0], 0.3);
    assert!((blue.len() as f64 / (PI * 3600.0) - 1.0).abs() < 0.05, "{}", blue.len());
}

#[test]
fn a_color_formula_follows_the_body() {
    let mut run = Run::of(&format!(
        "{SHEET}[[body]]\nposition = [2, 5]\nvelocity = [4, 0]\nradius = 1\ncolor = 'rgb(1 - x/20, 0, x/20)'"
    ));
    assert!(leads(pixel(&run.picture(0.0), [40.0, 100.0]), RED));
    assert!(leads(pixel(&run.picture(4.0), [360.0, 100.0]), BLUE));
}

#[test]
fn links_run_between_their_ends() {
    for (kind, width) in [("'rod'", 3.0..6.0), ("'spring'\nstiffness = 1", 29.0..35.0)] {
        let link = format!(
            "[[body]]\nname = 'bob'\nposition = [18, 5]\ncolor = 'gray'\n[[link]]\nbetween = [[2, 5], 'bob']\ncolor = 'red'\ntype = {kind}"
        );
        let [low, high] = corners(&patch(&Run::of(&format!("{SHEET}{link}")).picture(0.0), RED));
        assert_at(low.midpoint(high), [200.0, 100.0], 2.0);
        assert!(high.x - low.x > 300.0 && width.contains(&(high.y - low.y)), "{kind}: {low} {high}");
    }
}

#[test]
fn forces_share_a_scale_and_are_named() {
    let scene = "[view]\nmin = [-10, -10]\nmax = [10, 10]\narrows = ['forces']\nguides = false\n[world]\ngravity = [0, -10]\nduration = 0.01\n\
                 [[body]]\ncolor = 'gray'\n[[force]]\nname = 'lift'\nforce = [0, 5]";
    let labels = Run::of(scene).texts(0.0);
    let height = |word: &str| 360.0 - labels.iter().find(|text| text.words == word).unwrap().at.y;
    // Each label lies the same way past its arrow's tip, and the arrows are 130 and 65 pixels long.
    assert!((height("weight") + height("lift") + 65.0).abs() < 1.0, "{labels:?}");
}

#[test]
fn a_block_on_a_slope_shows_its_normal_force_and_friction() {
    let scene = "[view]\narrows = ['forces']\n[world]\ngravity = [-2, -10]\nduration = 1\n[[body]]\nposition = [0, 0.5]\nsize = [2, 1]\n\
                 [[surface]]\ntype = 'plane'\nnormal = [0, 1]\nfriction = 1\nrestitution = 0";
    let words: Vec<String> = Run::of(scene).texts(0.5).into_iter().map(|text| text.words).collect();
    assert!(["weight", "normal", "friction"].iter().all(|word| words.contains(&word.to_string())), "{words:?}");
}

#[test]
fn readouts_show_their_values() {
    let scene = format!(
        "{SHEET}readout = {{ Height = 'ball.y', Bodies = 'ball.n' }}\n[[body]]\nname = 'ball'\nvelocity = [0, -1.25]\n[world]\nduration = 2"
    );
    let words: Vec<String> = Run::of(&scene).texts(2.0).into_iter().map(|text| text.words).collect();
    assert_eq!(words, ["Height", "−2.500", "Bodies", "1"]);
}

#[test]
fn a_crowd_is_brighter_where_it_is_denser() {
    let crowd = "[world]\ncollisions = 'none'\n[[body]]\ncount = 5000\nposition = '[normal(10, 1.5), normal(5, 1.5)]'\ncolor = 'orange'";
    let image = Run::of(&format!("{}{crowd}", SHEET.replace("white", "black"))).picture(0.0);
    let brightness = |x: f64| {
        (0..100).map(|k| u32::from(pixel(&image, [x + f64::from(k % 10), 95.0 + f64::from(k / 10)])[RED])).sum::<u32>()
    };
    let [core, arm, void] = [195.0, 245.0, 385.0].map(brightness);
    assert!(core > arm * 3 / 2 && arm > 0 && void == 0, "{core} {arm} {void}");
}

#[test]
fn the_pointer_finds_bodies_and_zoom_keeps_its_point() {
    let mut run = Run::of(&format!(
        "{SHEET}[[body]]\nposition = [5, 5]\nradius = 1\n[[body]]\nposition = [15, 5]\nsize = [8, 1]"
    ));
    let frame = run.frame(0.0);
    let camera = run.camera(&frame);
    let picked = [[110.0, 110.0], [370.0, 105.0], [300.0, 130.0]].map(|at| camera.pick(&frame, at.into()));
    assert_eq!(picked, [Some(BodyId(0)), Some(BodyId(1)), None]);
    run.viewpoint.zoom(&camera, dvec2(100.0, 100.0), 3.0);
    run.viewpoint.pan(&run.camera(&frame), dvec2(7.0, -4.0));
    assert_at(run.camera(&frame).project(dvec3(6.0, 5.0, 0.0)).unwrap(), [167.0, 96.0], 1e-9);
}

#[test]
fn vast_and_distant_things_are_drawn_in_their_place() {
    let planet = "[[body]]\nposition = [10, '3 - 6.4e6']\nradius = 6.4e6\nfixed = true\ncolor = 'lime'\n\
                  [[body]]\nname = 'far'\nposition = [1e30, 8]\n[[link]]\ntype = 'rod'\nbetween = [[10, 8], 'far']\ncolor = 'red'";
    let image = Run::of(&format!("{SHEET}{planet}")).picture(0.0);
    assert_at(corners(&patch(&image, GREEN))[0], [0.5, 140.5], 1.0);
    assert!(leads(pixel(&image, [390.0, 40.0]), RED));
}

#[test]
fn polygons_capsules_and_parts_are_drawn_and_picked_by_their_outlines() {
    let bodies = "[[body]]\npoints = [[1, 1], [9, 1], [9, 3], [3, 3], [3, 9], [1, 9]]\ncolor = 'red'\n\
                  [[body]]\nposition = [15, 5]\ncolor = 'lime'\nparts = [{ shape = 'capsule', radius = 1, length = 6 }, \
                  { size = [2, 2], position = [3, 0], color = 'blue' }]";
    let mut run = Run::of(&format!("{SHEET}{bodies}"));
    let (image, frame) = (run.picture(0.0), run.frame(0.0));
    for (channel, area) in [(RED, 28.0), (GREEN, 12.0 + std::f64::consts::PI), (BLUE, 4.0)] {
        let found = patch(&image, channel).len() as f64 / 400.0;
        assert!((found / area - 1.0).abs() < 0.04, "{found}, not {area}");
    }
    let picked = [[170.0, 160.0], [130.0, 70.0], [300.0, 28.0], [375.0, 85.0]];
    let picked = picked.map(|at| run.camera(&frame).pick(&frame, at.into()));
    assert_eq!(picked, [Some(BodyId(0)), None, Some(BodyId(1)), Some(BodyId(1))]);
}
