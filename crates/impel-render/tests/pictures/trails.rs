use glam::{DVec2, dvec2};

use crate::support::*;

/// Goes round a circle of 80 pixels about the middle, eight times a second.
const ORBIT: &str = "[[body]]\nposition = [14, 5]\nvelocity = [0, 200]\ncolor = 'red'\ntrail = true\n[[force]]\nforce = '2500*([10, 5] - pos)'";

#[test]
fn a_fast_orbit_leaves_a_round_trail_at_any_frame_rate() {
    let scene = format!("{SHEET}{ORBIT}");
    let (once, mut filmed) = (Run::of(&scene).picture(0.5), Run::of(&scene));
    (1..19).for_each(|k| drop(filmed.frame(f64::from(k) / 37.0)));
    assert!(once == filmed.picture(0.5));
    let body = dvec2(200.0, 100.0) + 80.0 * DVec2::from_angle(-25.0);
    let trail: Vec<_> = patch(&once, RED).into_iter().filter(|at| at.distance(body) > 8.0).collect();
    // The line is 2.5 pixels wide, and a pixel reaches 0.7 from its middle.
    let furthest = trail.iter().map(|at| (at.distance(dvec2(200.0, 100.0)) - 80.0).abs()).fold(0.0, f64::max);
    assert!(trail.len() > 1000 && furthest < 2.0, "{furthest}");
}

#[test]
fn an_earlier_frame_has_its_own_trail() {
    let mut run = Run::of(&format!("{SHEET}{ORBIT}"));
    let (early, then) = (run.frame(0.05), run.picture(0.05));
    run.frame(1.0);
    assert!(paint(&run.list(&early)) == then);
    run.trails.forget_after(0.06);
    assert!(paint(&run.list(&early)) == then && run.trails.due().is_some_and(|due| due < 0.1));
}

#[test]
fn a_trail_reaches_into_a_bounce_and_is_as_long_as_asked() {
    let scene = "[[body]]\nposition = [1, 9]\nvelocity = [60, -50]\ncolor = 'red'\ntrail = 0.2\n\
                 [[surface]]\ntype = 'plane'\npoint = [0, 1]\nnormal = [0, 1]";
    let [low, high] = corners(&patch(&Run::of(&format!("{SHEET}{scene}")).picture(0.3), RED));
    // It ends at 140, and is too thin to find for a few pixels more.
    assert!((140.0..160.0).contains(&low.x) && (179.0..182.0).contains(&high.y), "{low} {high}");
}

#[test]
fn a_jump_leaves_no_line() {
    let scene = "[[body]]\nposition = [12, 2]\nvelocity = [1, 0]\ncolor = 'red'\ntrail = true\n[[rule]]\nat = 2\nset = { pos = [14, 8] }";
    let image = Run::of(&format!("{SHEET}{scene}")).picture(4.0);
    assert!(patch(&image, RED).iter().all(|at| (at.y - 100.0).abs() > 50.0));
    assert!(leads(pixel(&image, [260.0, 160.0]), RED) && leads(pixel(&image, [300.0, 40.0]), RED));
}

#[test]
fn a_trail_passes_to_the_survivor_of_a_merge() {
    let scene = "[world]\ncollisions = 'merge'\n[[body]]\nposition = [1, 5]\nvelocity = [9, 0]\nradius = 0.3\ncolor = 'red'\ntrail = true\n\
                 [[body]]\nposition = [10, 5]\nmass = 2\nradius = 0.3\ncolor = 'blue'";
    let image = Run::of(&format!("{SHEET}{scene}")).picture(3.0);
    assert!(leads(pixel(&image, [100.0, 100.0]), RED) && leads(pixel(&image, [260.0, 100.0]), BLUE));
    assert!((25..300).all(|x| pixel(&image, [f64::from(x), 100.0]) != [255; 4]));
}
