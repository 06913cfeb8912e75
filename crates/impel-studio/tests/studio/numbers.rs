//! Number fields and sliders.

use eframe::egui::{Event, Key, Pos2, TouchDeviceId, TouchId, TouchPhase, Vec2, vec2};
use impel_studio::Opening;

use crate::support::{FALL, IN_STEP, Window, assert_near};

fn param(window: &Window, name: &str) -> f64 {
    window.scene()["params"][name][0].as_f64().unwrap()
}

#[test]
fn a_field_reads_what_a_scene_would() {
    let mut window = Window::open(Opening::Example("projectile".into()));
    window.key(Key::Home);
    for (typed, degrees) in [("30 deg", 30.0), ("40", 40.0), ("22,5", 22.5), ("0.5 rad", 0.5_f64.to_degrees())] {
        window.enter("Angle value", typed);
        assert_near(param(&window, "angle").to_degrees(), degrees, 1e-9);
    }
    window.enter("Speed value", "36 km/h");
    for (typed, why) in [("1 min", "expected a speed"), ("1,500", "cannot contain a comma"), ("fast", "`fast`")] {
        window.enter("Speed value", typed);
        assert!(window.says(why) && param(&window, "speed") == 10.0, "{typed}");
    }
    for (typed, t) in [("0,5", 0.5), ("0.05 min", 3.0), ("2 kg", 3.0), ("-1", 3.0)] {
        window.enter("Time", typed);
        assert_eq!(window.time(), t);
    }
    assert!(window.says("must be at least 0"));
}

#[test]
fn an_export_ends_where_it_is_told_to() {
    let mut window = Window::paused(FALL);
    for (typed, last) in [("0,5", "0.5,"), ("0.02 min", "1.2,")] {
        window.click("File");
        window.click("Export CSV…");
        window.enter("End", typed);
        window.enter("File name", &window.path(&format!("{typed}.csv")).display().to_string());
        window.frames(30);
        assert!(window.read(&format!("{typed}.csv")).lines().last().unwrap().starts_with(last));
    }
}

#[test]
fn a_value_that_a_restart_would_refuse_is_refused_at_once() {
    let mut window = Window::file(&FALL.replace("mass = 3", "mass = 'g'"));
    window.frames(10);
    window.enter("Gravity value", "-1");
    assert!(window.says("`mass`") && !window.says("not saved") && param(&window, "g") == 2.0);
    assert!(window.time() > 0.3 && window.body("ball", "velocity")[1] < -0.6);
}

#[test]
fn a_slider_with_no_range_keeps_its_ends_while_it_rewrites_the_text() {
    let mut window = Window::paused("params.x0 = 3\n[[body]]\nposition = ['x0', 0]");
    for (share, value) in [(1.0, 6.0), (1.0, 6.0), (0.0, 0.0), (0.5, 3.0)] {
        window.slide("x0 slider", share);
        assert_eq!(param(&window, "x0"), value);
    }
}

fn swipe(window: &mut Window, from: Pos2, by: Vec2) {
    let touch = |phase, pos| Event::Touch { device_id: TouchDeviceId(0), id: TouchId(0), phase, pos, force: None };
    window.point(from);
    // As in a browser, where the press has a frame to itself.
    window.button(from, eframe::egui::PointerButton::Primary, true);
    window.send(touch(TouchPhase::Start, from));
    (1..=20_u8).for_each(|k| window.point(from + by * f32::from(k) / 20.0));
    window.harness.input_mut().events.push(touch(TouchPhase::End, from + by));
    window.drop(from + by);
}

#[test]
fn a_finger_scrolls_past_a_slider_or_a_field_and_sets_it_sideways_or_by_a_tap() {
    let phone = || Window::new(IN_STEP, [390.0, 760.0], |_| Opening::Text("fall".into(), FALL.into()));
    for control in ["Height slider", "Height value"] {
        let mut window = phone();
        let before = window.rect(control).center();
        swipe(&mut window, before, vec2(6.0, -60.0));
        assert!(param(&window, "height") == 5.0 && window.time() > 0.35);
        assert!(window.rect(control).center().y < before.y - 45.0);
    }
    for (by, value) in [(vec2(-300.0, 10.0), 0.0), (Vec2::ZERO, 4.0)] {
        let mut window = phone();
        let from = window.rect("Height slider").center();
        swipe(&mut window, from, by);
        assert_eq!(param(&window, "height"), value);
    }
}
