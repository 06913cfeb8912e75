//! The numbers, the bars and the plots.

use eframe::egui::Key;
use impel::internal::EXAMPLES;
use impel_studio::Opening;

use crate::support::{FALL, IN_STEP, Window, assert_near};

#[test]
fn a_selected_body_shows_its_numbers_and_each_force() {
    let mut window = Window::paused(&format!("{FALL}[[force]]\nname = 'breeze'\nforce = [1.5, 0]"));
    window.enter("Time", "1");
    let digest = window.scene()["digest"].clone();
    window.click_at(window.at("ball"));
    for words in
        ["weight", "(0.000, −6.000)", "breeze", "(1.500, 0.000)", "Net force", "(0.500, −2.000)", "(0.250, 4.000)"]
    {
        assert!(window.says(words), "{words}");
    }
    assert_eq!(window.scene()["digest"], digest);
    window.click("Speed");
    assert!(window.says("Plot of ball.speed"));
    window.click("Deselect");
    assert!(!window.says("Net force"));
}

#[test]
fn the_bars_show_where_the_energy_went() {
    let floor = "[[surface]]\ntype = 'plane'\npoint = [0, 3.4]\nnormal = [0, 1]\nrestitution = 0";
    let mut window = Window::paused(&format!("{FALL}{floor}"));
    window.enter("Time", "2");
    // m·g·h at the start, at rest a metre lower, and the difference.
    for words in ["30.00", "24.00", "Lost to contacts", "6.00"] {
        assert!(window.says(words), "{words}");
    }
    window.click("Count potential from its lowest");
    assert!(window.says("6.000") && !window.says("24.00") && !window.says("30.00"));
}

#[test]
fn the_energy_plot_counts_from_the_same_zero_as_the_bars() {
    // It falls 4 m, from 1 m below the origin.
    let mut window = Window::paused(&FALL.replace("500 cm", "-100 cm"));
    window.enter("Formula to plot", "energy");
    for (bar, potential) in [("24.00", 24.0), ("−6.0", -6.0)] {
        assert!(window.says(bar));
        (1..3).for_each(|line| assert_near(window.scene()["plots"]["energy"][line].as_f64().unwrap(), potential, 1e-9));
        window.click("Count potential from its lowest");
    }
}

#[test]
fn a_ledger_that_does_not_close_is_reported_unasked() {
    let spring = "[[body]]\nposition = [1, 0]\n[[force]]\npotential = '50*x^2'\n";
    for (world, is_wrong) in [("", false), ("world = { integrator = 'euler', step = 0.05 }\n", true)] {
        let mut window = Window::file(&format!("{world}{spring}"));
        window.click("Controls");
        window.frames(70);
        assert_eq!(window.says("The energy does not add up"), is_wrong);
        window.key(Key::Home);
        assert!(!window.says("The energy does not add up"));
    }
}

#[test]
fn a_formula_is_plotted_or_its_mistake_is_named() {
    let mut window = Window::file(FALL);
    window.enter("Formula to plot", "bal.y");
    assert!(window.says("did you mean `ball`") && !window.says("Plot of"));
    for formula in ["ball.y", "energy", "ball.vy against ball.y"] {
        window.enter("Formula to plot", formula);
        assert!(window.says(&format!("Plot of {formula}")));
    }
    window.click("Close the plot of energy");
    window.edit(&FALL.replace("'ball'", "'stone'"));
    assert!(!window.says("Plot of") && window.says("`ball`"));
}

#[test]
fn each_switch_changes_the_picture_and_not_the_motion() {
    let mut window = Window::paused(FALL);
    window.enter("Time", "1.5");
    let (digest, mut pictures) = (window.scene()["digest"].clone(), Vec::new());
    for switch in ["Trails", "Velocity", "Forces", "Acceleration", "Grid"] {
        window.click(switch);
        window.write("Export picture…", &format!("{switch}.png"));
        let picture = std::fs::read(window.path(&format!("{switch}.png"))).unwrap();
        assert!(!pictures.contains(&picture), "{switch}");
        pictures.push(picture);
    }
    assert_eq!(window.scene()["digest"], digest);
}

#[test]
fn every_example_plays_on_a_phone_with_every_control_named_and_within_reach() {
    for example in EXAMPLES {
        let window = Window::new(IN_STEP, [390.0, 700.0], |_| Opening::Example(example.name.into()));
        assert!(window.time() > 0.0, "{}", example.name);
        window.harness.check_accessibility();
        let row = ["Restart", "Step forward", "Playback speed", "Loop"].map(|label| window.rect(label));
        assert!(row.is_sorted_by(|a, b| a.right() <= b.left()) && row[3].right() <= 390.0);
        assert!(window.rect("Picture").height() > 200.0);
    }
}
