//! Sliders, the mouse, and the camera.

use eframe::egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, vec2};
use impel_studio::Opening;

use crate::support::{FALL, Window, assert_near};

#[test]
fn a_live_slider_acts_at_once_and_outlasts_a_restart() {
    let mut window = Window::file(FALL);
    window.frames(20);
    window.slide("Gravity slider", 0.0);
    let coasting = window.body("ball", "velocity");
    window.frames(10);
    assert!(coasting[1] < -0.5 && window.body("ball", "velocity") == coasting);
    window.click("Restart");
    assert_eq!(window.body("ball", "position"), [0.0, 5.0]);
    window.click("Reset");
    assert_eq!(window.scene()["params"]["g"][0], 2.0);
}

#[test]
fn a_slider_that_only_the_start_reads_restarts_and_counts_in_its_own_unit() {
    let mut window = Window::file(FALL);
    window.frames(30);
    window.enter("Height value", "250");
    assert!(window.time() < 0.2);
    assert_near(window.body("ball", "position")[1], 2.5 - window.time().powi(2), 1e-12);
}

#[test]
fn a_value_that_the_scene_refuses_is_taken_back() {
    let mut window = Window::file("params.size = 1\n[[body]]\nradius = 'size'");
    window.enter("size value", "-1");
    assert!(window.says("radius"));
    assert!(window.scene()["params"]["size"][0] == 1.0 && window.scene()["moving"] == true);
}

#[test]
fn a_menu_picks_a_choice() {
    let mut window =
        Window::file("params.law = { choices = ['Left', 'Right'] }\n[[body]]\n[[force]]\nforce = '[law, 0]'");
    window.click("law menu");
    window.click("Right");
    assert!(window.scene()["params"]["law"][0] == 1.0 && window.body("body1", "velocity")[0] > 0.0);
}

#[test]
fn the_wind_follows_the_pointer() {
    let mut window = Window::open(Opening::Example("wind".into()));
    let picture = window.rect("Picture").shrink(3.0);
    for (side, sign) in [(picture.right_center(), 1.0), (picture.left_center(), -1.0)] {
        window.point(side);
        let before = window.body("ball", "velocity")[0];
        window.frames(4);
        assert_near(window.body("ball", "velocity")[0] - before, sign * 4.0 * 2.5 / 10.0, 1e-5);
    }
}

#[test]
fn a_click_reaches_the_scene_where_it_was_made() {
    let scene = "view = { min = [0, 0], max = [1, 1] }\n[[body]]\nname = 'dot'\ncount = 0\n\
                 [[rule]]\nclick = true\nspawn = 'dot'\nset = { pos = 'mouse' }";
    let mut window = Window::file(scene);
    let spot = window.rect("Picture").center() + vec2(40.0, -70.0);
    window.click_at(spot);
    assert!(window.scene()["count"] == 1 && window.at("dot[0]").distance(spot) < 0.5);

    let mut window = Window::open(Opening::Example("invented-forces".into()));
    window.key(Key::Space);
    let before = window.scene()["count"].as_u64().unwrap();
    window.click_at(window.rect("Picture").center_top() + vec2(0.0, 20.0));
    assert_eq!(window.scene()["count"], before + 1);
}

#[test]
fn a_body_follows_the_hand_and_keeps_its_speed_when_thrown() {
    let mut window = Window::file(&FALL.replace("value = 2,", "value = 0,"));
    let from = window.at("ball");
    window.drag(from, vec2(0.0, 150.0), 30);
    window.frames(30);
    assert!(window.at("ball").distance(from + vec2(0.0, 150.0)) < 0.5);
    let points_to_a_metre = 150.0 / (5.0 - window.body("ball", "position")[1]);
    (1..=20_u8).for_each(|k| window.point(from + vec2(3.0 * f32::from(k), 150.0)));
    window.drop(from + vec2(60.0, 150.0));
    window.frames(10);
    assert_near(window.body("ball", "velocity")[0] * points_to_a_metre, 180.0, 15.0);
}

#[test]
fn a_rope_can_be_held_in_three_dimensions() {
    let scene = "world = { dimensions = 3, gravity = [0, -9.8, 0], duration = 1 }\nview = { follow = [0, -0.5, 0], offset = [2, 1, 3] }\n\
                 [[rope]]\nname = 'cord'\nfrom = [0, 0, 0]\nto = [0, -1, 0]\nlinks = 6\nradius = 0.02\npin = [0]";
    let mut window = Window::file(scene);
    let (from, by) = (window.at("cord[6]"), vec2(60.0, -110.0));
    window.drag(from, by, 20);
    window.frames(40);
    assert!(window.at("cord[6]").distance(from + by) < 15.0);
    assert_eq!(window.body("cord[0]", "position"), [0.0, 0.0]);
}

#[test]
fn what_was_done_replays_until_the_user_takes_over() {
    let mut window = Window::file(FALL);
    let from = window.at("ball");
    window.drag(from, vec2(90.0, 0.0), 20);
    window.drop(from + vec2(90.0, 0.0));
    window.enter("Time", "1");
    let thrown = window.scene()["digest"].clone();
    window.enter("Time", "0.25");
    assert!(window.says("Replaying"));
    window.enter("Time", "1");
    assert_eq!(window.scene()["digest"], thrown);

    // In the middle of the drag, a new hand takes the ball the other way.
    window.enter("Time", "0.25");
    assert!(window.body("ball", "velocity")[0] > 1.0);
    window.carry("ball", vec2(-90.0, 0.0), 10);
    assert!(!window.says("Replaying"));
    window.enter("Time", "1");
    let other = window.scene()["digest"].clone();
    assert!(window.body("ball", "velocity")[0] < -1.0);
    for (button, digest) in [("Undo", thrown), ("Redo", other)] {
        window.click(button);
        window.enter("Time", "1");
        assert_eq!(window.scene()["digest"], digest);
    }
}

#[test]
fn the_camera_pans_zooms_orbits_and_resets_without_touching_the_motion() {
    let mut window = Window::paused(FALL);
    let (ball, corner, digest) =
        (window.at("ball"), window.rect("Picture").min + vec2(30.0, 30.0), window.scene()["digest"].clone());
    window.drag(corner, vec2(50.0, 20.0), 2);
    window.drop(corner + vec2(50.0, 20.0));
    assert!(window.at("ball").distance(ball + vec2(50.0, 20.0)) < 0.5);
    window.send(Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(0.0, 5.0),
        phase: TouchPhase::Move,
        source: eframe::egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    });
    window.frames(5);
    assert!(window.at("ball").x > ball.x + 52.0);
    window.click("Reset view");
    assert_eq!((window.at("ball"), &window.scene()["digest"]), (ball, &digest));

    let mut window = Window::paused(
        "world.dimensions = 3\n[[body]]\nname = 'a'\nposition = [1, 0, 0]\n[[body]]\nname = 'b'\nposition = [-1, 1, 1]",
    );
    let (apart, corner) = (window.at("a") - window.at("b"), window.rect("Picture").min + vec2(30.0, 30.0));
    window.point(corner);
    window.button(corner, PointerButton::Primary, true);
    window.point(corner + vec2(200.0, 0.0));
    window.drop(corner + vec2(200.0, 0.0));
    assert!((window.at("a") - window.at("b") - apart).length() > 20.0);
}

#[test]
fn what_the_sliders_show_is_what_a_restart_a_loop_and_the_text_get() {
    let mut window = Window::file(&format!("{FALL}friction = 'g'"));
    window.enter("Time", "1");
    window.enter("Gravity value", "7");
    window.enter("Time", "0.5");
    window.enter("Height value", "400");
    assert_eq!(window.scene()["params"]["g"][0], 7.0);

    window.enter("Time", "1.9");
    window.enter("Gravity value", "9");
    window.enter("Gravity value", "-1");
    window.click("Loop");
    window.key(Key::Space);
    window.frames(10);
    assert!(window.time() < 0.5 && window.scene()["params"]["g"][0] == 9.0 && window.text().contains("value = 9,"));
}

#[test]
fn a_count_slides_by_whole_numbers() {
    let mut window = Window::file("params.few = { value = 3, min = 1, max = 8 }\n[[body]]\ncount = 'few'");
    window.slide("few slider", 0.62);
    assert_eq!(window.scene()["count"], 5);
}

#[test]
fn a_click_and_a_move_within_one_slow_frame_only_select() {
    let mut window = Window::paused(FALL);
    let pos = window.at("ball");
    window.point(pos);
    window.button(pos, PointerButton::Primary, true);
    let up = Event::PointerButton { pos, button: PointerButton::Primary, pressed: false, modifiers: Modifiers::NONE };
    window.harness.input_mut().events.push(up);
    window.point(pos + vec2(80.0, 0.0));
    window.frames(3);
    assert!(window.says("Net force") && window.at("ball") == pos);
}
