//! Finds what is to be shown, and opens the window.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, Mutex};

use eframe::egui::ViewportBuilder;
use impel::internal::limits;
use impel_gltf::{Preset, Setup};
use impel_studio::{Opening, Rig, Studio, link};

use super::Args;
use super::desktop::Desktop;
use crate::failure::{Failure, Result};
use crate::{bake, load, words};

pub fn main(args: &Args) -> Result<()> {
    let opening = args.opening()?;
    let instead = match &opening {
        Opening::Rig(rig) => {
            format!("`impel bones {}` and `impel bake` need none", words::argument(&rig.path.to_string_lossy()))
        }
        Opening::File(path) => {
            format!("`impel run {} -o film.mp4` needs none", words::argument(&path.to_string_lossy()))
        }
        Opening::Example(name) => format!("`impel run {name} -o film.mp4` needs none"),
        _ => "`impel run popping-cube -o cube.mp4` needs none, and `impel --help` lists the other verbs".into(),
    };
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        return Err(Failure::BadInput(format!("there is no display to open the studio on; {instead}")));
    }
    show(opening).map_err(|why| Failure::Failed(format!("cannot open a window on the display ({why}); {instead}")))
}

fn show(opening: Opening) -> Result<(), String> {
    let viewport = ViewportBuilder::default().with_inner_size([1280.0, 800.0]).with_min_inner_size([340.0, 480.0]);
    let viewport = viewport.with_app_id("impel").with_drag_and_drop(true).with_clamp_size_to_monitor_size(true);
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    // The Quit of winit's own menu ends the process with no close request. Without that menu, Cmd+Q reaches the studio as a
    // key, and it can ask about unsaved work.
    #[cfg(target_os = "macos")]
    let options = eframe::NativeOptions {
        event_loop_builder: Some(Box::new(|builder| {
            winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
        })),
        ..options
    };

    // The window system's libraries are loaded only now, and the lack of one is a panic. Until the window is open, that
    // becomes a message.
    let (usual, complaint) = (panic::take_hook(), Arc::new(Mutex::new(String::new())));
    let heard = Arc::clone(&complaint);
    panic::set_hook(Box::new(move |panic| {
        heard.lock().into_iter().for_each(|mut heard| *heard = panic.payload_as_str().unwrap_or_default().into());
    }));
    let create: eframe::AppCreator = Box::new(|creation| {
        panic::set_hook(usual);
        Ok(Box::new(Studio::new(&creation.egui_ctx, Box::new(Desktop::new(&creation.egui_ctx)), opening)))
    });
    match panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("Impel", options, create))) {
        // The window system's errors begin with a place in its own source.
        Ok(outcome) => outcome.map_err(|error| error.to_string().rsplit(": ").next().unwrap_or_default().into()),
        Err(panic) => match complaint.lock().map(|complaint| complaint.clone()).unwrap_or_default() {
            complaint if complaint.is_empty() => panic::resume_unwind(panic),
            complaint => Err(complaint),
        },
    }
}

impl Args {
    /// A scene with mistakes is opened all the same, to be mended in the editor.
    fn opening(&self) -> Result<Opening> {
        let Some(path) = &self.scene else { return Ok(Opening::Gallery) };
        if Opening::is_model(path) {
            return Ok(Opening::Rig(Box::new(self.rig(path)?)));
        }
        if self.setup.is_some() || self.motion.is_some() {
            return Err(Failure::bad_input("--setup and --motion are for a .glb, .gltf or .vrm model"));
        }
        if let Some(text) = path.to_str().filter(|text| link::is_link(text) && !path.is_file()) {
            link::read(text).map_err(Failure::bad_input)?;
            return Ok(Opening::Link(text.into()));
        }
        Ok(match load::find(path)? {
            load::Found::Example(example) => Opening::Example(example.name.into()),
            load::Found::File(_) => Opening::File(path.clone()),
        })
    }

    fn rig(&self, path: &Path) -> Result<Rig> {
        let (model, inputs) = bake::open(path, self.motion.as_deref())?;
        let mut setup = match &self.setup {
            Some(file) => {
                let bytes = load::input(file, limits::SCENE_BYTES)?;
                Setup::parse(&file.display().to_string(), &bytes, &model, Preset::default())?
            }
            None => Setup::default(),
        };
        setup
            .add_chains(&model, &[], None)
            .map_err(|error| Failure::BadInput(format!("{}: {error}", path.display())))?;
        Ok(Rig { model, path: path.into(), inputs, setup, setup_path: self.setup.clone() })
    }
}
