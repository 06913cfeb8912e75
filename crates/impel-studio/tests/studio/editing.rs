//! The text beside the picture.

use eframe::egui::{Key, Modifiers, vec2};
use impel::internal::{EXAMPLES, STARTER};

use crate::support::{FALL, Window};

#[test]
fn a_valid_edit_restarts_with_the_camera_and_the_sliders_kept() {
    let mut window = Window::paused(FALL);
    let corner = window.rect("Picture").min + vec2(20.0, 20.0);
    window.drag(corner, vec2(40.0, 40.0), 2);
    window.drop(corner + vec2(40.0, 40.0));
    let start = window.at("ball");
    window.enter("Gravity value", "7");
    window.enter("Time", "1");
    window.edit(&window.text().replace("title = 'Fall'", "title = 'Drop'"));
    assert_eq!((window.scene()["title"].as_str(), window.time(), window.at("ball")), (Some("Drop"), 0.0, start));
    assert_eq!(window.scene()["params"]["g"][0], 7.0);
    // A value that is typed wins over its slider.
    window.edit(&FALL.replace("value = 2,", "value = 3,"));
    assert_eq!(window.scene()["params"]["g"][0], 3.0);
}

#[test]
fn an_invalid_edit_is_marked_while_the_last_good_scene_runs_and_can_be_undone() {
    let mut window = Window::file(FALL);
    window.frames(30);
    window.edit(&FALL.replace("radius", "raduis"));
    assert!(window.says("Line 19: ") && window.says("`radius`") && window.says("last version that ran"));
    assert!(window.time() > 0.7 && window.scene()["moving"] == true);
    window.click("Restart");
    assert!(window.time() < 0.2 && window.says("Line 19: "));
    window.keys(Modifiers::COMMAND, Key::Z);
    window.frames(10);
    assert!(window.text() == FALL && !window.says("Line 19: "));
    window.click("Redo");
    assert!(window.text().contains("raduis"));
}

#[test]
fn a_file_with_a_mistake_opens_to_be_mended() {
    let mut window = Window::file("[[body]]\nmass = heavy");
    assert!(window.says("Line 2: ") && window.scene().is_null());
    window.edit(FALL);
    assert_eq!(window.scene()["title"], "Fall");
}

#[test]
fn every_snippet_is_valid_and_in_view_at_any_scale() {
    let example = |name| EXAMPLES.iter().find(|example| example.name == name).unwrap().text;
    for text in [STARTER, example("bouncing-ball"), example("popping-cube"), example("solar-system")] {
        let mut window = Window::paused(text);
        let before = window.scene()["count"].as_u64().unwrap();
        ["+ Body", "+ Body", "+ Force", "+ Surface", "+ Rope"].into_iter().for_each(|snippet| window.click(snippet));
        window.frames(10);
        assert!(
            !window.says("The text has a mistake") && window.text().starts_with(text.trim_end()),
            "{}",
            window.text()
        );
        assert_eq!(window.scene()["count"], before + 2 + 13);
        assert!(["ball1", "ball2", "cord1[12]"].iter().all(|name| window.rect("Picture").contains(window.at(name))));
    }
}

#[test]
fn a_new_snippet_is_scrolled_into_view() {
    let mut window = Window::paused(&format!("{}{FALL}", "# a long story\n".repeat(200)));
    assert!(window.rect("Scene text").bottom() > 2000.0);
    window.click("+ Body");
    window.frames(40);
    assert!(window.rect("Scene text").bottom() < 1010.0);
}

#[test]
fn a_long_recording_stays_out_of_the_editor_and_in_the_file() {
    let inputs: String = (0..100).map(|k| format!("\n[[input]]\nt = {k}\nmouse_down = true\n")).collect();
    assert!(Window::file(&format!("{FALL}{inputs}# my notes")).text().ends_with("# my notes"));
    let mut window = Window::file(&format!("{FALL}{inputs}"));
    assert!(window.says("100 recorded inputs") && !window.text().contains("[[input]]"));
    window.click("Remove them");
    window.click("Undo");
    window.edit(&FALL.replace("Fall", "Drop"));
    window.keys(Modifiers::COMMAND, Key::S);
    assert_eq!(window.read("scene.toml"), FALL.replace("Fall", "Drop") + &inputs[1..]);
}
