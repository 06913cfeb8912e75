//! Cloth.

use impel::internal::Inspect;

use super::{G, GROUND, SOLID, Trial};

const DRAG: &str = "[[force]]; type = 'drag'; linear = 0.01";

/// A level cloth with edges a twentieth long.
fn sheet([columns, rows]: [usize; 2], more: &str) -> String {
    let (across, down) = ((columns - 1) as f64 / 20.0, (rows - 1) as f64 / 20.0);
    format!(
        "[[cloth]]; name = 'c'; corner = [0, 1, 0]; across = [{across}, 0, 0]; down = [0, 0, {down}]; grid = [{columns}, {rows}]; {more}"
    )
}

fn worst_stretch(trial: &mut Trial, columns: usize) -> f64 {
    let at = trial.positions("c");
    let along = (1..at.len()).filter(|k| k % columns > 0).map(|k| at[k].distance(at[k - 1]));
    let down = (columns..at.len()).map(|k| at[k].distance(at[k - columns]));
    along.chain(down).map(|length| (20.0 * length - 1.0).abs()).fold(0.0, f64::max)
}

#[test]
fn a_cloth_of_any_grid_swings_without_stretching() {
    for grid @ [columns, _] in [[2, 2], [2, 9], [17, 2], [16, 16], [21, 14]] {
        let mut trial = Trial::new(&[SOLID, &sheet(grid, &format!("pin = [0, {}]", columns - 1))]);
        for t in [0.3, 1.0, 2.0] {
            let stretch = worst_stretch(trial.at(t), columns);
            assert!(stretch < 0.03, "{grid:?} is stretched by {stretch} at {t}");
        }
        trial.balances(0.01);
    }
}

#[test]
fn a_curtain_hangs_straight_and_its_rows_bear_its_weight() {
    let mut trial = Trial::new(&[SOLID, &sheet([20, 21], "pin = 'z < 0.01'"), DRAG]);
    trial.at(8.0).near("c[410].y", 0.0, 2e-3).near("c[410].z", 0.0, 2e-3);
    let falling = trial.simulation.frame().accelerations().iter().map(|a| a.length()).fold(0.0, f64::max);
    assert!(falling < 0.01 * G, "{falling}");
}

#[test]
fn a_cloth_drapes_over_a_ball_and_a_floor() {
    let ball = "[[body]]; fixed = true; radius = 0.3; position = [0.5, 0.3, 0.5]";
    let mut trial = Trial::new(&[SOLID, &sheet([21, 21], "friction = 0.5"), ball, GROUND, DRAG]);
    trial.at(4.0).all("c", |at| at.y > -2e-3 && at.distance([0.5, 0.3, 0.5].into()) > 0.298);
    trial.near("c[220].y", 0.6, 2e-3).near("c[220].speed", 0.0, 1e-3).below("c[0].y", 0.2).balances(0.05);
    assert!(worst_stretch(&mut trial, 21) < 0.01);
}

#[test]
fn a_handle_that_lifts_a_cloth_does_the_work() {
    let handle = "[[body]]; name = 'h'; keys = [{ t = 0, position = [0, 1, 0] }, { t = 2, position = [0, 4, 0] }]";
    let curtain = sheet([12, 12], "pin = 'y > 0.99'; pin_to = 'h'").replace("[0, 0, 0.55]", "[0, -0.55, 0]");
    let mut trial = Trial::new(&[SOLID, handle, &curtain]);
    let work = trial.at(2.5).balances(0.01).work("drives");
    assert!((work - 3.0 * G * 11.0 / 12.0).abs() < 0.1 && trial.work("links").abs() < 0.1, "{work}");
}

#[test]
fn a_handle_that_jumps_does_not_tear_the_cloth_apart() {
    let handle = "[[body]]; name = 'h'; path = '[if(t < 0.5, 0, 5), 1, 0]'";
    let mut trial = Trial::new(&[SOLID, handle, &sheet([12, 12], "pin = [0, 11]; pin_to = 'h'"), DRAG]);
    assert!(trial.at(0.6).top_speed("c") < 100.0 && worst_stretch(trial.at(4.0), 12) < 0.03);
}

#[test]
fn a_piece_that_is_cut_off_falls() {
    let cut = "[[rule]]; on = 'c'; when = 't > 1 and floor(i/10) == 4'; remove = true";
    let mut trial = Trial::new(&[SOLID, &sheet([10, 10], "pin = [0, 9]"), cut]);
    trial.at(3.0).below("c[55].y", -10.0).near("c[35].y", 1.0, 0.2);
}

#[test]
fn a_net_stops_what_flies_into_it_and_gives_nothing_back_that_it_did_not_get() {
    let ball = "radius = 0.11";
    for (side, shape, mass, speed) in
        [(30, ball, 0.43, 30), (20, ball, 5.0, 10), (24, "size = [0.2, 0.2, 0.2]", 1.0, 15)]
    {
        let scene = format!(
            "[[body]]; name = 'b'; {shape}; mass = {mass}; position = [0.52, 0.57, -0.3]; velocity = [0, 0, {speed}]
             [[cloth]]; corner = [0, 1, 0]; across = [1, 0, 0]; down = [0, -1, 0]; grid = [{side}, {side}]; mass = 0.3
             radius = 0.01; pin = 'y > 0.99 or y < 0.01 or x < 0.01 or x > 0.99'"
        );
        let mut trial = Trial::new(&[SOLID, &scene]);
        for hundredth in 1..=20 {
            let gained = trial.at(0.01 * f64::from(hundredth)).below("b.z", 0.25).gained();
            assert!(gained < 0.01, "{shape} of {mass} at {speed} has gained {gained}");
        }
        trial.below("b.vz", 0.0).balances(0.01);
    }
}

#[test]
fn a_hammock_bears_a_hundred_times_its_weight() {
    let ball = "[[body]]; name = 'b'; radius = 0.2; mass = 50; position = [0.5, 1.25, 0.3]; friction = 0.5";
    let mut trial =
        Trial::new(&[SOLID, ball, &sheet([21, 13], "mass = 0.5; radius = 0.015; pin = 'x < 0.01 or x > 0.99'")]);
    trial.at(3.0).near("b.y", 1.1, 0.1);
    assert!(worst_stretch(&mut trial, 21) < 0.1 && trial.gained() < 0.0);
}
