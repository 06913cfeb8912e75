//! Saving, reloading and exporting, and that nothing is lost on the way.

use std::fs;

use eframe::egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId, vec2};
use impel_studio::{Arrival, Opening, Visit};

use crate::support::{FALL, IN_STEP, Window};

fn change_on_disk(window: &mut Window, name: &str, text: &str) {
    fs::write(window.path(name), text).unwrap();
    window.arrivals.borrow_mut().push(Arrival::Changed(window.path(name)));
    window.frames(15);
}

/// Throws the ball, moves a slider, and pauses.
fn experiment(text: &str) -> Window {
    let mut window = Window::file(text);
    window.enter("Height value", "400");
    let from = window.at("ball");
    window.drag(from, vec2(70.0, 30.0), 12);
    window.drop(from + vec2(70.0, 30.0));
    window.slide("Gravity slider", 0.8);
    window.frames(10);
    window.key(Key::Space);
    window
}

#[test]
fn exports_hold_what_was_done() {
    let mut window = experiment(FALL);
    window.write("Export CSV…", "run.csv");
    let table = window.read("run.csv");
    assert!(table.starts_with("t,body,x,y,vx,vy\n0.0,ball,0.0,4.0,"));
    window.enter("Time", "2");
    let ([x, y], [vx, vy]) = (window.body("ball", "position"), window.body("ball", "velocity"));
    assert!(x > 1.0 && table.contains(&format!("\n2.0,ball,{x:?},{y:?},{vx:?},{vy:?}\n")));
    for (entry, name, mark) in
        [("Export film…", "a.mp4", "moov"), ("Export GIF…", "a.gif", "GIF89a"), ("Export picture…", "a.png", "IEND")]
    {
        window.write(entry, name);
        assert!(String::from_utf8_lossy(&fs::read(window.path(name)).unwrap()).contains(mark), "{name}");
    }
}

#[test]
fn no_output_lands_on_an_input_or_unasked_on_another_file() {
    let mut window = Window::new(IN_STEP, [1200.0, 800.0], |folder| {
        fs::write(folder.join("bodies.csv"), "x,y\n1,2\n").unwrap();
        fs::write(folder.join("scene.toml"), "[[body]]\nfile = 'bodies.csv'").unwrap();
        Opening::File(folder.join("scene.toml"))
    });
    window.write("Export CSV…", "bodies.csv");
    assert!(window.says("is there already"));
    window.click("Replace");
    assert!(window.says("would replace an input") && window.read("bodies.csv") == "x,y\n1,2\n");
    window.click("Cancel");

    change_on_disk(&mut window, "bodies.csv", "x,y\n1,2\n3,4\n");
    assert_eq!(window.scene()["count"], 2);
}

#[test]
fn saving_keeps_a_files_line_ends() {
    let mut window = Window::file(&FALL.replace('\n', "\r\n"));
    assert!(!window.says("not saved"));
    window.edit(&FALL.replace("Fall", "Drop"));
    assert!(window.says("not saved"));
    window.keys(Modifiers::COMMAND, Key::S);
    assert!(!window.says("not saved"));
    assert_eq!(window.read("scene.toml"), FALL.replace("Fall", "Drop").replace('\n', "\r\n"));
}

#[test]
fn a_file_saved_elsewhere_reloads_but_never_over_unsaved_text() {
    let titled = |title| FALL.replace("Fall", title);
    let mut window = Window::file(FALL);
    change_on_disk(&mut window, "scene.toml", &titled("Theirs"));
    assert_eq!(window.scene()["title"], "Theirs");
    window.edit(&titled("Mine"));
    change_on_disk(&mut window, "scene.toml", &titled("Later"));
    window.click("Keep mine");
    assert!(window.text() == titled("Mine") && window.says("not saved"));

    // Saving notices a change that no watch reported.
    fs::write(window.path("scene.toml"), titled("Last")).unwrap();
    window.keys(Modifiers::COMMAND, Key::S);
    window.click("Load the file");
    assert!(window.text() == titled("Last") && window.read("scene.toml") == titled("Last"));
    window.click("Undo");
    assert_eq!(window.text(), titled("Mine"));
}

#[test]
fn closing_or_opening_another_scene_asks_about_unsaved_text() {
    let close = |window: &mut Window| {
        window.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
        window.frames(1);
        let held =
            window.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose);
        window.frames(2);
        held
    };
    let mut window = Window::file(FALL);
    assert!(!close(&mut window));
    window.edit("# half a thought\n[[bo");
    assert!(close(&mut window) && window.says("Save your changes?"));
    window.click("Cancel");

    window.arrivals.borrow_mut().push(Arrival::Visit(Visit { address: "#example=binary".into(), draft: None }));
    window.frames(3);
    window.click("Cancel");
    assert_eq!(window.text(), "# half a thought\n[[bo");
    window.click("Examples");
    window.click(impel::internal::EXAMPLES[0].title());
    window.click("Save");
    assert_eq!(window.scene()["title"], impel::internal::EXAMPLES[0].title());
    assert_eq!(window.read("scene.toml"), "# half a thought\n[[bo");
}

#[test]
fn a_save_that_fails_keeps_the_text() {
    let mut window = Window::open(Opening::New);
    window.edit(FALL);
    window.write("Save", "no/such/folder.toml");
    window.click("Cancel");
    assert!(window.says("not saved") && window.text() == FALL);
    window.write("Save", "mine");
    assert!(window.read("mine.toml") == FALL && !window.says("not saved"));
}

#[test]
fn saving_leaves_the_experiment_running() {
    let mut window = experiment(FALL);
    let before = window.scene();
    window.write("Save as…", "other.toml");
    window.frames(15);
    assert_eq!(window.scene(), before);
}

#[test]
fn a_change_elsewhere_is_not_saved_over_unasked_by_any_route() {
    let mut window = Window::file(FALL);
    window.edit("title = 'Mine'");
    change_on_disk(&mut window, "scene.toml", "title = 'Theirs'");
    window.key(Key::Escape);
    window.write("Save as…", "scene.toml");
    assert!(window.says("The file has changed") && window.read("scene.toml") == "title = 'Theirs'");
    window.click("Keep mine");
    window.keys(Modifiers::COMMAND, Key::S);
    assert_eq!(window.read("scene.toml"), "title = 'Mine'");

    fs::remove_file(window.path("scene.toml")).unwrap();
    window.keys(Modifiers::COMMAND, Key::Q);
    assert!(window.says("Save your changes?"));
}
