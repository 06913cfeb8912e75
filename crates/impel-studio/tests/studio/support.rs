//! A window with no display, over a folder of its own.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use eframe::egui::{Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, Rect, Vec2, pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use impel::{Loader, Overrides, Scene};
use impel_studio::{Arrival, Disk, Host, Opening, Output, Pace, Studio};
use serde_json::Value;
use tempfile::TempDir;

/// A ball that falls from rest at y = 5, in a view that holds still.
pub const FALL: &str = "\
title = 'Fall'
about = 'Watch it drop.'

[params]
g = { value = 2, min = 0, max = 10, label = 'Gravity' }   # m/s²
height = { value = '500 cm', min = 0, max = 8, label = 'Height' }

[world]
gravity = [0, '-g']
duration = 2

[view]
min = [-8, -8]
max = [8, 8]

[[body]]
name = 'ball'
position = [0, 'height']  # where it begins
radius = 0.6
mass = 3
";

struct Folder {
    pace: Pace,
    arrivals: Rc<RefCell<Vec<Arrival>>>,
}

struct Beside<'a>(&'a Path, RefCell<&'a mut Vec<PathBuf>>);

impl Loader for Beside<'_> {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        self.1.borrow_mut().push(self.0.with_file_name(name));
        fs::read(self.0.with_file_name(name)).map_err(|error| error.to_string())
    }
}

impl Host for Folder {
    fn pace(&self) -> Pace {
        self.pace
    }

    fn disk(&self) -> Option<Disk> {
        Some(Disk {
            read: |path| fs::read(path).map_err(|error| error.to_string()),
            compile: |path, bytes, files| {
                Scene::load(&path.display().to_string(), bytes, &Beside(path, RefCell::new(files)), &Overrides::new())
            },
        })
    }

    fn create(&mut self, path: &Path, inputs: &[PathBuf]) -> Result<Output, String> {
        if inputs.iter().any(|input| input == path) {
            return Err("that would replace an input".into());
        }
        let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap()).map_err(|error| error.to_string())?;
        let (sink, path) = (Box::new(draft.reopen().unwrap()), path.to_owned());
        Ok(Output { sink, commit: Box::new(move || draft.persist(path).map(drop).map_err(|error| error.to_string())) })
    }

    fn arrivals(&mut self) -> Vec<Arrival> {
        self.arrivals.take()
    }

    fn site(&self) -> Option<String> {
        Some("https://example.org/impel/".into())
    }
}

/// With no thread and no limit on time, every frame is a sixtieth of a second whatever the machine is doing.
pub const IN_STEP: Pace = Pace { threads: false, slice: Duration::MAX };

pub struct Window {
    pub harness: Harness<'static, Option<Studio>>,
    pub folder: TempDir,
    pub arrivals: Rc<RefCell<Vec<Arrival>>>,
    /// What was last put on the clipboard.
    pub copied: String,
}

impl Window {
    pub fn new(pace: Pace, size: [f32; 2], opening: impl FnOnce(&Path) -> Opening) -> Self {
        let (folder, arrivals) = (TempDir::new().unwrap(), Rc::default());
        let mut start = Some((Box::new(Folder { pace, arrivals: Rc::clone(&arrivals) }), opening(folder.path())));
        let app = move |ui: &mut eframe::egui::Ui, studio: &mut Option<Studio>| match start.take() {
            // The fonts take effect in the next frame.
            Some((host, opening)) => *studio = Some(Studio::new(ui.ctx(), host, opening)),
            None => studio.as_mut().unwrap().show(ui),
        };
        let harness = Harness::builder()
            .with_size(size)
            .with_step_dt(1.0 / 60.0)
            .with_max_steps(2)
            .with_accessibility_check(false);
        let mut window = Self { harness: harness.build_ui_state(app, None), folder, arrivals, copied: String::new() };
        window.frames(3);
        window
    }

    pub fn open(opening: Opening) -> Self {
        Self::new(IN_STEP, [1200.0, 1000.0], |_| opening)
    }

    /// Opens `scene.toml`, which has this text.
    pub fn file(text: &str) -> Self {
        Self::new(IN_STEP, [1200.0, 1000.0], |folder| {
            fs::write(folder.join("scene.toml"), text).unwrap();
            Opening::File(folder.join("scene.toml"))
        })
    }

    /// The same, paused at the start.
    pub fn paused(text: &str) -> Self {
        let mut window = Self::file(text);
        window.key(Key::Home);
        window
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.harness.step();
            for command in &self.harness.output().platform_output.commands {
                if let OutputCommand::CopyText(text) = command {
                    self.copied.clone_from(text);
                }
            }
        }
    }

    pub fn report(&self) -> Value {
        self.harness.state().as_ref().unwrap().report(self.harness.output())
    }

    pub fn scene(&self) -> Value {
        let mut scene = self.report()["scene"].take();
        scene.as_object_mut().map(|scene| scene.remove("painting"));
        scene
    }

    pub fn time(&self) -> f64 {
        self.scene()["time"].as_f64().unwrap()
    }

    /// A body's `position`, `velocity`, or place `at` in the window.
    pub fn body(&self, name: &str, key: &str) -> [f64; 2] {
        [0, 1].map(|axis| self.scene()["bodies"][name][key][axis].as_f64().unwrap())
    }

    pub fn at(&self, name: &str) -> Pos2 {
        self.body(name, "at").map(|part| part as f32).into()
    }

    pub fn rect(&self, label: &str) -> Rect {
        self.harness
            .query_all_by_label(label)
            .last()
            .unwrap_or_else(|| panic!("no `{label}` in {:#?}", self.harness))
            .rect()
    }

    pub fn says(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    pub fn text(&self) -> String {
        self.harness.get_by_label("Scene text").value().unwrap()
    }

    pub fn send(&mut self, event: Event) {
        self.harness.input_mut().events.push(event);
        self.frames(1);
    }

    pub fn point(&mut self, pos: Pos2) {
        self.send(Event::PointerMoved(pos));
    }

    pub fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.send(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }

    pub fn click_at(&mut self, pos: Pos2) {
        self.point(pos);
        self.button(pos, PointerButton::Primary, true);
        self.button(pos, PointerButton::Primary, false);
        self.frames(3);
    }

    pub fn click(&mut self, label: &str) {
        self.click_at(self.rect(label).center());
    }

    /// Clicks this share of the way along a slider.
    pub fn slide(&mut self, label: &str, share: f32) {
        let rect = self.rect(label);
        self.click_at(pos2(rect.left() + 1.0 + (rect.width() - 2.0) * share, rect.center().y));
    }

    /// Presses, and moves evenly over some frames. The button stays down.
    pub fn drag(&mut self, from: Pos2, by: Vec2, frames: u16) {
        self.point(from);
        self.button(from, PointerButton::Primary, true);
        (1..=frames).for_each(|k| self.point(from + by * f32::from(k) / f32::from(frames)));
    }

    pub fn drop(&mut self, at: Pos2) {
        self.button(at, PointerButton::Primary, false);
        self.frames(2);
    }

    /// Drags a body, and lets go.
    pub fn carry(&mut self, body: &str, by: Vec2, frames: u16) {
        let from = self.at(body);
        self.drag(from, by, frames);
        self.drop(from + by);
        self.frames(2);
    }

    pub fn keys(&mut self, modifiers: Modifiers, key: Key) {
        for pressed in [true, false] {
            self.send(Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
        }
        self.frames(2);
    }

    pub fn key(&mut self, key: Key) {
        self.keys(Modifiers::NONE, key);
    }

    /// Replaces what a field holds, and leaves the cursor in it.
    pub fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.keys(Modifiers::COMMAND, Key::A);
        self.send(Event::Paste(text.into()));
    }

    pub fn enter(&mut self, label: &str, text: &str) {
        self.fill(label, text);
        self.key(Key::Enter);
    }

    /// Replaces the scene's text, and waits until it has been compiled.
    pub fn edit(&mut self, text: &str) {
        self.fill("Scene text", text);
        self.key(Key::Escape);
        self.frames(10);
    }

    /// Picks an entry of the File menu that asks for a name, and gives it one.
    pub fn write(&mut self, entry: &str, name: &str) {
        self.click("File");
        self.click(entry);
        self.enter("File name", &self.path(name).display().to_string());
        while self.says("Writing") {
            self.frames(1);
        }
    }
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
