use super::{FLOOR, G, GRAVITY, Trial};

#[test]
fn a_slack_rope_settles_into_a_catenary() {
    let rope = "[[rope]]; name = 'rope'; from = [-1, 0]; to = [1, 0]; length = '2*sinh(1)'; links = 20; pin = [0, 20]";
    let mut trial = Trial::new(&[GRAVITY, rope, "[[force]]; type = 'drag'; linear = 0.3"]);
    for k in 0..=20 {
        trial.at(6.0).near(&format!("rope[{k}].y - cosh(rope[{k}].x) + cosh(1)"), 0.0, 2e-3);
    }
}

#[test]
fn a_heavy_load_does_not_stretch_a_light_rope() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'weight'; position = [2, 0]; mass = 1000",
        "[[rope]]; name = 'rope'; from = [0, 0]; to = 'weight'; links = 20; pin = [0]",
    ]);
    for frame in 1..40 {
        trial
            .at(0.05 * f64::from(frame))
            .near("len(rope[9].pos - rope[10].pos)", 0.1, 1e-7)
            .below("len(weight.pos)", 2.0 + 1e-6);
    }
    trial.balances(1e-3 * 2000.0 * G);
}

#[test]
fn a_rope_tows_a_box_against_its_friction() {
    for (pull, travel) in [(30.0, 2.0 * (30.0 - 2.0 * G) / 6.9), (15.0, 0.0)] {
        let mut trial = Trial::new(&[
            "[[body]]; name = 'box'; position = [0, 0.25]; size = [1, 0.5]; mass = 5; friction = 0.4; restitution = 0",
            "[[body]]; name = 'hand'; position = [3, 0.25]",
            "[[rope]]; from = 'box'; to = 'hand'; links = 4; mass = 0.9",
            "[[force]]; on = 'box'; acceleration = [0, -9.81]",
            &format!("[[force]]; on = 'hand'; force = [{pull}, 0]"),
            FLOOR,
        ]);
        trial.at(2.0).near("box.x", travel, 1e-5);
    }
}

#[test]
fn a_dropped_rope_lies_still_on_the_floor() {
    let rope = "[[rope]]; name = 'rope'; from = [0, 0.5]; to = [1.5, 1.5]; links = 15; radius = 0.02; friction = 0.5";
    let mut trial = Trial::new(&[GRAVITY, FLOOR, rope]);
    for k in 0..=15 {
        trial.at(3.0).below(&format!("0.02 - rope[{k}].y"), 1e-5).near(&format!("rope[{k}].speed"), 0.0, 1e-3);
    }
    trial.balances(0.02);
}

#[test]
fn bend_is_the_frequency_of_a_clamped_rope_at_any_resolution() {
    for links in [12, 30] {
        let rope =
            format!("[[rope]]; name = 'rope'; from = [0, 0]; to = [1, 0]; links = {links}; pin = [0, 1]; bend = 2");
        let mut trial = Trial::new(&["[world]; gravity = [0, -0.5]", &rope]);
        // The tip of a cantilever droops by 3.516²·g / 8ω², and swings to twice that in half a period.
        let (tip, droop) =
            (format!("rope[{links}].y"), 3.516_f64.powi(2) * 0.5 / (8.0 * (2.0 * std::f64::consts::TAU).powi(2)));
        // The last particle lies half a link short of the tip of the mass that it stands for.
        let droop = droop * (1.0 - 2.0 / (3.0 * f64::from(links)));
        trial.at(0.25).near(&tip, -2.0 * droop, 0.1 * droop).at(0.5).near(&tip, 0.0, 0.1 * droop).balances(1e-5);
    }
}

#[test]
fn shear_is_the_frequency_at_which_a_sheet_sways() {
    for grid in [6, 12] {
        let cloth = format!(
            "[[cloth]]; name = 'cloth'; corner = [0, 0]; across = [1, 0]; down = [0, -1]; grid = [{grid}, {grid}]; shear = 2; pin = 'y > -0.01'"
        );
        let mut trial = Trial::new(&["[world]; gravity = [0.5, 0]", &cloth]);
        // A sheared strip's edge moves by π²·g / 8ω². The rim's whole masses add 3/grid to that.
        let (edge, shift) = (format!("cloth[{}].x", grid * (grid - 1)), 0.5 / 128.0);
        let farthest = (1..40).map(|frame| trial.at(0.01 * f64::from(frame)).get(&edge)).fold(0.0, f64::max);
        assert!((farthest / (2.0 * shift) - 1.0).abs() < 3.0 / f64::from(grid), "{farthest} with {grid}");
    }
}

#[test]
fn a_small_cloth_hangs_without_stretching() {
    let cloth = "[[cloth]]; name = 'cloth'; corner = [0, 0, 0]; across = [0, 0, 0.7]; down = [0.7, 0, 0]; grid = [8, 8]; pin = [0, 7]";
    let mut trial = Trial::new(&["[world]; dimensions = 3; gravity = [0, -9.81, 0]", cloth]);
    for frame in 1..10 {
        trial.at(0.1 * f64::from(frame)).near("len(cloth[0].pos - cloth[8].pos)", 0.1, 1e-4).near(
            "len(cloth[3].pos - cloth[4].pos)",
            0.1,
            1e-4,
        );
    }
    trial.balances(0.02);
}

#[test]
fn pins_on_a_free_body_carry_it() {
    let mut trial = Trial::new(&[
        "[[body]]; name = 'bar'; size = [1, 0.2]; velocity = [0, 3]; mass = 2",
        "[[rope]]; name = 'rope'; from = [0, 0]; to = [0, -1]; links = 5; pin = [0]; pin_to = 'bar'",
    ]);
    trial.at(1.0).near("bar.vy", 2.0, 1e-6).near("len(rope[0].pos - bar.pos)", 0.0, 1e-8);
}
