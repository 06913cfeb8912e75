//! One document: what is set, dragged or thrown is in the text, in one history, and in all that is saved or shared.

use eframe::App;
use eframe::egui::{Key, Modifiers, vec2};
use impel::internal::EXAMPLES;
use impel::{Scene, Simulation};
use impel_studio::Opening;
use impel_studio::link::{self, Target};

use crate::support::{FALL, Window, assert_near};

fn example(name: &str) -> &'static str {
    EXAMPLES.iter().find(|example| example.name == name).unwrap().text
}

fn throw(window: &mut Window) {
    window.carry("ball", vec2(70.0, 30.0), 12);
}

fn save(window: &mut Window) -> String {
    window.keys(Modifiers::COMMAND, Key::S);
    window.read("scene.toml")
}

fn share(window: &mut Window) -> String {
    window.click("Share");
    window.click("Copy link");
    let Ok(Target::Scene(text)) = link::read(&window.copied) else { panic!("no link") };
    text
}

fn run(text: &str, until: Option<f64>) -> impel::Frame {
    let scene = Scene::parse(text).unwrap();
    let mut simulation = Simulation::new(&scene).unwrap();
    simulation.advance_to(until.unwrap_or(scene.duration())).unwrap();
    simulation.frame()
}

/// Saves, shares and exports, checks that they agree, and gives the text.
fn keep(window: &mut Window) -> String {
    let text = save(window);
    assert_eq!(share(window), text);
    window.write("Export CSV…", "run.csv");
    let table = window.read("run.csv");
    let last: Vec<f64> = table.lines().last().unwrap().split(',').filter_map(|cell| cell.parse().ok()).collect();
    let frame = run(&text, None);
    let body = frame.bodies().last().unwrap();
    assert_eq!(last, [&[frame.time()], &body.position()[..2], &body.velocity()[..2]].concat());
    assert!(!window.says("not saved"));
    text
}

#[track_caller]
fn assert_repeats(window: &Window, text: &str) {
    assert_eq!(window.scene()["digest"], format!("{:016x}", run(text, Some(window.time())).digest()));
}

#[test]
fn a_slider_is_in_the_text_the_file_the_link_and_the_export() {
    let mut window = Window::file(FALL);
    window.frames(20);
    window.enter("Gravity value", "7");
    assert!(window.time() > 0.4 && window.says("not saved"));
    assert_eq!(keep(&mut window), FALL.replace("value = 2,", "value = 7,"));
    // A rewind shows the scene that the text now has.
    window.enter("Time", "0.1");
    assert_near(window.body("ball", "position")[1], 5.0 - 3.5 * 0.01, 1e-12);
}

#[test]
fn a_throw_and_the_sliders_after_it_are_kept_bit_for_bit() {
    let walls = "friction = 0.3\nrestitution = 0.5\n[[surface]]\ntype = 'walls'\nmin = [-4, 0]\nmax = [4, 8]\n";
    let own = "\n[[input]]\nt = '1 ms' # mine\nmouse = [0, 0]\n";
    let mut window = Window::file(&format!("{FALL}{walls}{own}\n[[input]]\nt = 1.9\nmouse_down = true\n"));
    throw(&mut window);
    window.slide("Gravity slider", 0.8);
    window.frames(10);
    window.key(Key::Space);
    let text = keep(&mut window);
    assert!(text.contains("# where it begins") && text.contains(own) && !text.contains("mouse_down"));
    assert_repeats(&window, &text);
}

#[test]
fn a_slider_before_a_throw_is_recorded_as_it_moved_and_outlasts_a_restart() {
    let mut window = Window::file(FALL);
    window.enter("Gravity value", "1");
    throw(&mut window);
    window.key(Key::Space);
    let text = share(&mut window);
    assert_repeats(&window, &text);
    window.click("Restart");
    assert_eq!(share(&mut window), FALL.replace("value = 2,", "value = 1,"));
    window.click("Undo");
    assert_eq!(share(&mut window), text);
}

#[test]
fn a_passing_mouse_is_no_edit_until_the_run_is_recorded() {
    let mut window = Window::file(example("wind"));
    window.point(window.rect("Picture").center() + vec2(90.0, 20.0));
    window.frames(10);
    window.key(Key::Space);
    assert!(!window.says("not saved"));
    window.click("Record this run");
    window.frames(3);
    assert!(window.says("not saved") && !window.says("Record this run"));
    let text = keep(&mut window);
    assert_repeats(&window, &text);
}

#[test]
fn a_throw_outlasts_edits_a_loop_and_once_saved_a_restart() {
    let mut window = Window::file(FALL);
    window.click("Loop");
    window.frames(70);
    throw(&mut window);
    let text = share(&mut window);
    assert!(text.contains("grab = \"ball\"") && !text.contains("duration = 2\n"));
    window.frames(130);
    assert!(window.says("Replaying") && share(&mut window) == text);
    window.enter("Height value", "400");
    window.click("+ Rope");
    let edited = save(&mut window);
    assert!(edited.ends_with(&text[text.find("[[input]]").unwrap()..]));
    window.click("Restart");
    assert_eq!(share(&mut window), edited);
}

#[test]
fn a_restart_forgets_a_throw_and_brings_back_the_replay_that_it_cut_short() {
    let replay = format!("{FALL}\n[[input]]\nt = 1.5 # later\nmouse_down = true\n");
    let mut window = Window::file(&replay);
    throw(&mut window);
    window.click("Restart");
    assert!(!window.says("not saved") && window.text() == replay);
    window.frames(50);
    throw(&mut window);
    window.enter("Height value", "400");
    window.click("Restart");
    assert_eq!(window.text(), replay.replace("500 cm", "400 cm"));
}

#[test]
fn a_throw_that_no_longer_fits_is_left_out_and_comes_back_with_undo() {
    let mut window = Window::file(FALL);
    throw(&mut window);
    window.edit(&FALL.replace("'ball'", "'stone'"));
    assert!(window.says("no longer fits") && window.scene()["bodies"]["stone"].is_object());
    window.click("Undo");
    assert!(share(&mut window).contains("grab = \"ball\""));
}

#[test]
fn every_kind_of_edit_is_one_step_of_one_history() {
    let mut window = Window::paused(FALL);
    let mut texts = vec![share(&mut window)];
    let edits: [fn(&mut Window); 5] = [
        |window| {
            let from = window.rect("Gravity slider").center();
            window.drag(from, vec2(60.0, 0.0), 6);
            window.drop(from + vec2(60.0, 0.0));
        },
        |window| window.carry("ball", vec2(-60.0, 40.0), 6),
        |window| window.edit(&window.text().replace("Fall", "Drop")),
        |window| window.click("+ Body"),
        |window| {
            window.click("Play");
            throw(window);
        },
    ];
    for edit in edits {
        edit(&mut window);
        texts.push(share(&mut window));
    }
    assert!(texts.windows(2).all(|pair| pair[0] != pair[1]));
    for text in texts.iter().rev().skip(1) {
        window.keys(Modifiers::COMMAND, Key::Z);
        assert_eq!(share(&mut window), *text);
    }
    assert!(!window.says("not saved") && window.scene()["params"]["g"][0] == 2.0);
    for text in &texts[1..] {
        window.keys(Modifiers::COMMAND, Key::Y);
        assert_eq!(share(&mut window), *text);
    }
    window.click("Reset");
    assert_eq!(share(&mut window), FALL);
}

#[test]
fn a_new_edit_ends_what_can_be_redone() {
    let mut window = Window::paused(FALL);
    ["+ Body", "Undo", "+ Rope", "Redo"].into_iter().for_each(|button| window.click(button));
    assert!(window.text().contains("cord1") && !window.text().contains("ball1"));
}

#[test]
fn a_dragged_start_moves_the_sliders_that_place_it() {
    let mut window = Window::paused(FALL);
    let to = window.at("ball") + vec2(-60.0, 40.0);
    window.carry("ball", vec2(-60.0, 40.0), 3);
    let [x, y] = window.body("ball", "position");
    assert!(window.time() == 0.0 && window.at("ball").distance(to) < 2.0 && window.scene()["params"]["height"][0] == y);
    let expected =
        FALL.replace("500 cm", &format!("{} cm", (100.0 * y).round())).replace("[0, 'h", &format!("[{x}, 'h"));
    assert_eq!(keep(&mut window), expected);
    window.enter("Height value", "100");
    assert_eq!(window.body("ball", "position"), [x, 1.0]);

    let mut window = Window::paused(example("pendulum"));
    let to = window.at("bob") + vec2(-150.0, -20.0);
    window.carry("bob", vec2(-150.0, -20.0), 5);
    let [length, angle] = ["length", "angle"].map(|param| window.scene()["params"][param][0].as_f64().unwrap());
    assert!(window.at("bob").distance(to) < 2.0 && window.text().contains("\"length*[sin(angle), -cos(angle)]\"\n"));
    assert_near(window.body("bob", "position")[0], length * angle.sin(), 1e-12);
}

#[test]
fn a_dragged_start_leaves_a_size_alone_and_keeps_its_formula() {
    let text = FALL.replace("radius = 0.6", "radius = 'height/8'");
    let mut window = Window::paused(&text);
    window.carry("ball", vec2(0.0, 80.0), 3);
    let y = window.body("ball", "position")[1];
    assert!(y < 4.5 && window.scene()["params"]["height"][0] == 5.0 && window.text().contains("[0, 'height - "));
    window.enter("Height value", "600");
    assert_near(window.body("ball", "position")[1], y + 1.0, 1e-12);
}

#[test]
fn a_change_after_the_motion_is_over_shows_its_effect() {
    // With both balls down, and with the other still in the air.
    for t in ["4.9", "3.3"] {
        let mut window = Window::open(Opening::Example("projectile".into()));
        window.enter("Time", t);
        assert_eq!(window.body("ball", "velocity"), [0.0; 2]);
        window.enter("Air drag value", "0");
        assert!(window.time() < 0.2 && window.scene()["moving"] == true, "{t}");
        window.enter("Time", "2");
        assert_near(window.body("ball", "position")[0], window.body("vacuum", "position")[0], 1e-9);
    }
    // A body at rest that the change sets going needs no restart.
    let mut window = Window::file(&FALL.replace("value = 2,", "value = 0,"));
    window.enter("Time", "1");
    window.enter("Gravity value", "3");
    assert_eq!(window.time(), 1.0);

    let mut window = Window::file(&format!("{FALL}[[rule]]\nat = 0.5\nstop = true"));
    window.frames(40);
    window.enter("Gravity value", "8");
    window.frames(40);
    assert_near(window.body("ball", "position")[1], 4.0, 1e-12);
}

#[test]
fn a_slider_on_a_replay_wins_and_keeps_the_rest_of_it() {
    let push = "\n[[input]]\nt = 0.5\non = 'ball'\nimpulse = [3, 0]\n";
    let replay = format!("{FALL}\n[[input]]\nt = 0\nparams = {{ g = 9 }}\n{push}\n[[input]]\nt = 0.7\nparams.g = 1\n");
    let mut window = Window::open(Opening::Link(link::write(&replay).unwrap()));
    window.key(Key::Home);
    window.enter("Gravity value", "4");
    window.enter("Time", "1");
    assert_near(window.body("ball", "position")[0], 0.5, 1e-12);
    assert_near(window.body("ball", "position")[1], 3.0, 1e-12);
    assert_eq!(share(&mut window), FALL.replace("value = 2,", "value = 4,") + push);
}

#[test]
fn a_text_that_would_not_run_gets_no_link_and_no_export() {
    let mut window = Window::file(FALL);
    window.edit(&FALL.replace("radius", "raduis"));
    window.click("Share");
    assert!(window.says("A link would not run") && !window.says("Copy link"));
    window.click("Close");
    window.write("Export CSV…", "run.csv");
    assert!(window.says("The scene has a mistake") && !window.path("run.csv").exists());
    window.click("Cancel");

    std::fs::write(window.path("bodies.csv"), "x,y\n1,2\n").unwrap();
    window.edit("[[body]]\nfile = 'bodies.csv'");
    window.click("Share");
    assert!(window.says("reads other files") && !window.says("Copy link"));
}

#[test]
fn leaving_asks_about_a_slider_a_start_and_a_throw() {
    let edits: [fn(&mut Window); 3] = [
        |window| window.slide("Gravity slider", 0.9),
        |window| {
            window.key(Key::Home);
            throw(window);
        },
        throw,
    ];
    for edit in edits {
        let mut window = Window::file(FALL);
        edit(&mut window);
        window.keys(Modifiers::COMMAND, Key::Q);
        assert!(window.says("Save your changes?"));
    }
}

#[test]
fn work_is_rescued_when_the_system_ends_the_studio_unasked() {
    let mut window = Window::file(FALL);
    let end = |window: &mut Window| window.harness.state_mut().as_mut().unwrap().on_exit(None);
    end(&mut window);
    assert!(!window.path("scene-recovered-1.toml").exists());
    std::fs::write(window.path("scene-recovered-1.toml"), "older").unwrap();
    window.enter("Gravity value", "7");
    end(&mut window);
    assert_eq!(window.read("scene-recovered-2.toml"), FALL.replace("value = 2,", "value = 7,"));
    assert!(window.read("scene.toml") == FALL && window.read("scene-recovered-1.toml") == "older");
}
