//! Walls, whose sides end where the box is open.

use super::{G, GRAVITY, Trial};

fn walls(open: &str) -> String {
    format!("[[surface]]; name = 'bin'; type = 'walls'; min = [0, 0]; max = [2, 2]; open = [{open}]")
}

fn ball(start: &str) -> String {
    format!("[[body]]; name = 'ball'; radius = 0.1; {start}")
}

#[test]
fn a_ball_that_flies_over_the_top_falls_outside() {
    let thrown = ball("position = [1, 1]; velocity = [2, 7]");
    for world in ["", "step = '1/60'", "quality = 'realtime'"] {
        let mut trial = Trial::new(&[GRAVITY, world, &thrown, &walls("'+y'")]);
        trial.at(2.0).near("len(ball.pos - [5, 15 - 2*9.81])", 0.0, 1e-5);
    }
}

#[test]
fn the_outside_and_the_rim_are_solid() {
    // The sides are a hundredth of the box's width thick.
    let mut trial = Trial::new(&[&ball("position = [3, 1]; velocity = [-1, 0]"), &walls("'+y'")]);
    trial.at(2.0).near("ball.x", 2.0 * 2.12 - 1.0, 1e-9);
    let mut trial = Trial::new(&[GRAVITY, &ball("position = [2.01, 3.1]"), &walls("'+y'")]);
    trial.at(2.0 * (2.0 / G).sqrt()).near("ball.y", 3.1, 1e-9);
    let point = "[[body]]; name = 'point'; position = [1, 3]; restitution = 0.5";
    Trial::new(&[GRAVITY, point, &walls("'-y'")]).at(3.0).near("point.y", 2.02, 1e-9);
}

#[test]
fn the_floor_ends_at_an_open_side() {
    let mut trial = Trial::new(&[GRAVITY, &ball("position = [1, 0.1]; velocity = [2, 0]"), &walls("'+x'")]);
    trial.at(1.5).near("ball.y", 0.1 - 0.5 * G, 2e-3);
}

#[test]
fn a_box_that_is_taller_than_its_tray_stops_at_the_side() {
    let mut trial = Trial::new(&[
        "[world]; dimensions = 3; gravity = [0, -9.81, 0]",
        "[[body]]; name = 'box'; position = [1, 0.5, 1]; velocity = [2, 0, 0]; size = [0.5, 1, 0.5]; restitution = 0",
        "[[surface]]; type = 'walls'; min = [0, 0, 0]; max = [4, 0.8, 2]; open = ['+y']",
    ]);
    trial.at(2.0).near("len(box.pos - [3.75, 0.5, 1])", 0.0, 1e-9);
}

#[test]
fn points_stay_in_an_open_box() {
    let points =
        "[[body]]; name = 'point'; count = 8; position = [1, 1]; velocity = ['random(-3, 3)', 0]; restitution = 0.5";
    for world in ["", "quality = 'realtime'"] {
        let mut trial = Trial::new(&[GRAVITY, world, points, &walls("'+y'")]);
        for k in 0..8 {
            trial.at(2.5).near(&format!("point[{k}].y"), 0.0, 5e-3).near(&format!("point[{k}].x"), 1.0, 1.005);
        }
    }
}

#[test]
fn each_side_is_touched_by_itself() {
    let rule = "[[rule]]; name = 'hit'; touches = 'bin'; set = { m = 'm' }";
    let mut trial = Trial::new(&[GRAVITY, &ball("position = [0.9, 0.1]; velocity = [2, 0]"), &walls(""), rule]);
    trial.at(2.0).fired(&[0.0, 0.5, 1.4]);
}
