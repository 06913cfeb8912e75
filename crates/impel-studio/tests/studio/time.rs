//! Opening, playing, pausing and going back.

use std::time::Duration;

use eframe::egui::Key;
use impel::internal::EXAMPLES;
use impel_studio::{Opening, Pace};

use crate::support::{FALL, IN_STEP, Window, assert_near};

#[test]
fn a_scene_opens_playing_in_real_time_and_says_what_to_try() {
    let mut window = Window::file(FALL);
    let before = window.time();
    window.frames(30);
    assert_near(window.time() - before, 0.5, 1e-6);
    assert_near(window.body("ball", "position")[1], 5.0 - window.time().powi(2), 1e-12);
    assert!(window.says("Watch it drop."));
}

#[test]
fn the_gallery_has_every_example_and_opens_one() {
    let mut window = Window::open(Opening::Gallery);
    assert!(EXAMPLES.iter().all(|example| window.says(example.title())));
    window.click(EXAMPLES[2].title());
    assert_eq!(window.scene()["title"], EXAMPLES[2].title());
    assert!(window.time() > 0.0);
}

#[test]
fn the_space_bar_pauses_and_the_window_then_idles() {
    let mut window = Window::file(FALL);
    window.key(Key::Space);
    window.frames(20);
    let paused = window.scene();
    window.frames(5);
    assert_eq!(window.scene(), paused);
    assert!(!window.harness.ctx.has_requested_repaint(), "{:?}", window.harness.ctx.repaint_causes());
    assert!(window.harness.output().textures_delta.is_empty());
    window.key(Key::Space);
    assert!(window.time() > paused["time"].as_f64().unwrap());
}

#[test]
fn steps_and_the_bar_go_either_way_to_the_same_bits() {
    let mut window = Window::paused(FALL);
    (0..3).for_each(|_| window.click("Step forward"));
    let third = window.scene();
    assert_eq!(window.time(), 0.05);
    window.slide("Scrub", 1.0);
    assert_eq!((window.time(), window.body("ball", "position")[1].round()), (2.0, 1.0));
    window.slide("Scrub", 0.0);
    (0..4).for_each(|_| window.key(Key::ArrowRight));
    window.click("Step back");
    assert_eq!(window.scene(), third);
    window.enter("Time", "1500 ms");
    assert_eq!(window.time(), 1.5);
    window.enter("Time", "1.501");
    window.enter("Time", "1.50");
    assert_eq!(window.time(), 1.5);
    window.click("Restart");
    assert_eq!(window.time(), 0.0);
}

#[test]
fn playback_can_be_faster_and_can_loop() {
    let mut window = Window::file(FALL);
    window.click("Playback speed");
    window.click("4×");
    let before = window.time();
    window.frames(15);
    assert_near(window.time() - before, 1.0, 1e-6);
    window.click("Loop");
    for _ in 0..40 {
        window.frames(1);
        assert!(window.time() < 2.1);
    }
}

#[test]
fn a_scene_that_blows_up_says_why_and_can_be_rewound() {
    let mut window = Window::file("[[body]]\nname = 'b'\n[[force]]\nname = 'bad'\nforce = '[sqrt(0.25 - t), 0]'");
    window.frames(30);
    assert!(window.says("`bad`") && window.scene()["moving"] == false);
    window.enter("Time", "0.1");
    assert!(!window.says("`bad`"));
    assert_near(window.body("b", "velocity")[0], (0.25_f64.powf(1.5) - 0.15_f64.powf(1.5)) / 1.5, 1e-9);
}

#[test]
fn a_run_that_a_rule_ends_can_be_played_again() {
    let mut window = Window::file(&format!("{FALL}[[rule]]\nat = 0.25\nstop = true"));
    window.frames(30);
    assert!(window.says("A rule has ended") && window.time() == 0.25);
    window.key(Key::Space);
    assert!(window.time() < 0.25 && window.scene()["moving"] == true);
}

#[test]
fn a_scene_that_is_too_slow_says_so_and_can_still_be_paused() {
    // With no time to spare, a frame gets one step of the hundred that it needs.
    let scene = FALL.replace("duration = 2", "duration = 0.1\nstep = '1/6000'");
    let pace = Pace { slice: Duration::ZERO, ..IN_STEP };
    let mut window = Window::new(pace, [1000.0, 700.0], |_| Opening::Text("slow".into(), scene.into()));
    window.frames(30);
    assert!(window.says("Too slow for real time") && window.time() > 0.0 && window.time() < 0.01);
    window.key(Key::Space);
    assert!(window.scene()["moving"] == false && !window.says("Too slow"));
}

#[test]
fn threads_give_the_same_bits() {
    let [alone, threaded] = [false, true].map(|threads| {
        let mut window = Window::new(Pace { threads, slice: Duration::ZERO }, [1000.0, 700.0], |_| {
            Opening::Example("binary".into())
        });
        let settle = |window: &mut Window| {
            while window.scene()["settled"] != true {
                window.frames(1)
            }
        };
        settle(&mut window);
        window.key(Key::Space);
        window.enter("Time", "40");
        settle(&mut window);
        assert_eq!(window.time(), 40.0);
        window.scene()["digest"].clone()
    });
    assert_eq!(alone, threaded);
}

#[test]
fn the_space_bar_gives_up_on_a_far_time() {
    let pace = Pace { slice: Duration::ZERO, ..IN_STEP };
    let mut window = Window::new(pace, [1000.0, 700.0], |_| Opening::Example("pendulum".into()));
    window.enter("Time", "1e7");
    assert!(window.says("Working toward"));
    window.key(Key::Space);
    assert!(window.scene()["settled"] == true && window.scene()["moving"] == false);
}
