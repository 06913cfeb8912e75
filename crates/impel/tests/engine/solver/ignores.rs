//! Things that pass through each other by `ignores`.

use super::{FLOOR, G, GRAVITY, Trial};

const QUALITIES: [&str; 2] = ["quality = 'exact'", "quality = 'realtime'"];

#[test]
fn either_side_may_say_it() {
    for (quality, [own, other]) in QUALITIES.into_iter().zip([["ignores = 'shelf'", ""], ["", "ignores = ['ball']"]]) {
        let ball = format!("[[body]]; name = 'ball'; radius = 0.5; position = [0, 3]; {own}");
        let shelf = format!("[[body]]; name = 'shelf'; size = [10, 1]; fixed = true; {other}");
        let crate_ = "[[body]]; name = 'crate'; size = [1, 1]; position = [3, 1]";
        let rule = "[[rule]]; name = 'hit'; on = 'ball'; touches = 'shelf'";
        let mut trial = Trial::new(&[&format!("{GRAVITY}; {quality}"), &ball, &shelf, crate_, rule]);
        trial.at(2.0).near("ball.y", 3.0 - 2.0 * G, 1e-6).near("crate.y", 1.0, 1e-2).fired(&[]);
    }
}

#[test]
fn one_member_of_a_group_falls_through_a_sieve() {
    for quality in QUALITIES {
        let balls = "[[body]]; name = 'ball'; count = 40; radius = 0.4; position = ['i', 0.4]; restitution = 0";
        let sieve = format!("{FLOOR}; ignores = 'ball[7]'");
        let mut trial = Trial::new(&[&format!("{GRAVITY}; {quality}"), balls, &sieve]);
        trial.at(1.0).near("ball[7].y", 0.4 - 0.5 * G, 1e-6).near("ball[6].y", 0.4, 1e-2).near("ball[8].y", 0.4, 1e-2);
    }
}

#[test]
fn a_group_that_ignores_itself_still_meets_the_rest() {
    for quality in QUALITIES {
        let sparks =
            "[[body]]; name = 'spark'; count = 50; radius = 0.5; velocity = ['1 + i/50', 0]; ignores = 'spark'";
        let wall = "[[body]]; size = [1, 9]; position = [4, 0]; fixed = true";
        let mut trial = Trial::new(&[&format!("[world]; {quality}"), sparks, wall]);
        trial.at(5.0).near("spark[0].x", 1.0, 2e-2).near("spark[25].x", -1.5, 2e-2).near("spark[25].vy", 0.0, 1e-6);
    }
}

#[test]
fn a_body_is_not_lifted_out_of_a_surface_that_it_ignores() {
    let mole = "[[body]]; name = 'mole'; size = [1, 1]; position = [0, -3]; ignores = 'floor'";
    let rock = "[[body]]; size = [9, 1]; position = [0, -3.6]; fixed = true";
    Trial::new(&[GRAVITY, FLOOR, mole, rock]).at(1.0).near("mole.y", -2.6, 1e-3);
}
