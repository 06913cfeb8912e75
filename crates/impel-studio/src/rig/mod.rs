//! A model's clip before and after its bake.

mod figure;
mod panel;
mod rewrite;
mod view;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{CentralPanel, Panel, Ui};
use impel_gltf::{Model, Motion, Preset, Setup, Suggestion};

use self::figure::Figure;
use self::view::View;
use crate::look;
use crate::task::{Crew, Task, collect};

/// A model, and what is to swing in it.
pub struct Rig {
    /// As read, with any motion added.
    pub model: Model,
    /// Its file.
    pub path: PathBuf,
    /// Every file that was read for it.
    pub inputs: Vec<PathBuf>,
    /// It may have no chain yet.
    pub setup: Setup,
    /// The set-up's file, if it has one.
    pub setup_path: Option<PathBuf>,
}

impl Rig {
    /// Reads a model. An avatar brings its own chains.
    pub(crate) fn open(path: &Path) -> Result<Self, String> {
        let ((model, inputs), mut setup) = (Model::open(path).map_err(|error| error.to_string())?, Setup::default());
        setup.add_chains(&model, &[], None).map_err(|error| error.to_string())?;
        Ok(Self { model, path: path.into(), inputs, setup, setup_path: None })
    }
}

/// The files that a preview is of.
pub struct Files {
    pub path: PathBuf,
    pub inputs: Vec<PathBuf>,
    pub setup_path: Option<PathBuf>,
    /// What the set-up's file was last known to hold.
    pub kept: Vec<u8>,
}

/// A file that the user wants written.
pub enum Output {
    Setup,
    Bake,
}

pub struct Preview {
    pub files: Files,
    model: Arc<Model>,
    setup: Setup,
    /// As it was opened or last saved; none if its file has since come to hold another.
    saved: Option<Setup>,
    suggestions: Vec<Suggestion>,
    /// The first bone of the chain whose sliders show.
    chosen: Option<usize>,
    clip: usize,
    /// In seconds, within the clip.
    time: f64,
    is_playing: bool,
    /// The clip as the file has it, and with the latest bake. A bake is whole, so any time shows the same in any order.
    motions: [Motion; 2],
    /// The set-up and the clip of the bake that is under way, or else of the latest.
    baked: Option<(Setup, usize)>,
    baking: Option<Task<([Motion; 2], Option<String>)>>,
    trouble: Option<String>,
    figure: Figure,
    view: View,
}

impl Preview {
    pub fn new(Rig { model, path, inputs, setup, setup_path }: Rig, kept: Vec<u8>) -> Result<Self, String> {
        let clip = setup.clips.first().copied().unwrap_or(0);
        Ok(Self {
            figure: Figure::new(&model).map_err(|error| format!("{}: {error}", path.display()))?,
            files: Files { path, inputs, setup_path, kept },
            suggestions: model.likely_chains(),
            chosen: setup.chains.first().map(|chain| chain.bone),
            time: model.clips().get(clip).map_or(0.0, |clip| clip.start),
            model: Arc::new(model),
            saved: Some(setup.clone()),
            setup,
            clip,
            is_playing: true,
            motions: Default::default(),
            baked: None,
            baking: None,
            trouble: None,
            view: View::default(),
        })
    }

    pub fn name(&self) -> String {
        format!("{}'s set-up", self.files.path.file_name().unwrap_or_default().display())
    }

    /// That of the file that a bake makes.
    pub fn extension(&self) -> &'static str {
        if self.files.path.extension().is_some_and(|end| end.eq_ignore_ascii_case("vrm")) { "vrm" } else { "glb" }
    }

    pub fn is_changed(&self) -> bool {
        self.saved.as_ref() != Some(&self.setup)
    }

    /// Its file's text with the changes in it, if that reads back as the same set-up. Otherwise it is written anew.
    pub fn setup_text(&self) -> String {
        let (anew, spell) =
            (self.setup.to_toml(&self.model), |bytes: &[u8]| Some(self.read(bytes).ok()?.to_toml(&self.model)));
        let written = impel::internal::decode(&self.files.kept).ok().filter(|text| !text.is_empty());
        let rewritten = written.and_then(|text| rewrite::rewritten(&text, &spell(&self.files.kept)?, &anew));
        rewritten.filter(|text| spell(text.as_bytes()).as_ref() == Some(&anew)).unwrap_or(anew)
    }

    fn read(&self, bytes: &[u8]) -> Result<Setup, String> {
        let read = Setup::parse("set-up", bytes, &self.model, Preset::default());
        let mut setup =
            read.map_err(|error| format!("The set-up's file has a mistake: {}", error.problems()[0].message()))?;
        setup.add_chains(&self.model, &[], None).map_err(|error| error.to_string())?;
        Ok(setup)
    }

    pub fn mark_saved(&mut self, path: &Path) {
        (self.saved, self.files.setup_path) = (Some(self.setup.clone()), Some(path.into()));
        self.files.kept = self.setup_text().into();
    }

    /// Notes what the set-up's file now holds, and takes that unless it `keeps_own`.
    pub fn take_file(&mut self, bytes: &[u8], keeps_own: bool) -> Result<(), String> {
        if !keeps_own {
            self.setup = self.read(bytes)?;
        }
        (self.files.kept, self.saved) = (bytes.into(), (!keeps_own).then(|| self.setup.clone()));
        Ok(())
    }

    /// What bakes all the set-up's clips, and writes the model.
    pub fn baking(&self) -> impl FnOnce(&mut dyn Write) -> Result<(), String> + Send + use<> {
        let (model, setup) = (Arc::clone(&self.model), self.setup.clone());
        move |out| {
            let bakes = impel_gltf::bake(&model, &setup, |_| ()).map_err(|error| error.to_string())?;
            Model::clone(&model).write(bakes, out).map_err(|error| error.to_string())
        }
    }

    pub fn show(&mut self, ui: &mut Ui, crew: &Crew, has_keys: bool) -> Option<Output> {
        if has_keys && !ui.ctx().text_edit_focused() {
            self.read_keys(ui);
        }
        let side = Panel::right("rig").exact_size((0.4 * ui.available_width()).min(320.0)).resizable(false);
        let output = side.frame(look::panel(ui, 12, 8)).show(ui, |ui| self.panel(ui)).inner;
        if let Some(clip) = self.model.clips().get(self.clip) {
            let (start, length) = (clip.start, clip.end - clip.start);
            if self.is_playing && length > 0.0 {
                self.time = start
                    + (self.time - start + f64::from(ui.input(|input| input.stable_dt)).min(0.1)).rem_euclid(length);
                ui.ctx().request_repaint();
            }
            Panel::bottom("clip").resizable(false).frame(look::panel(ui, 10, 7)).show(ui, |ui| self.transport(ui));
            self.keep_baked(crew);
        }
        CentralPanel::no_frame().show(ui, |ui| self.pictures(ui));
        output
    }

    /// Bakes the clip again whenever the set-up has changed.
    fn keep_baked(&mut self, crew: &Crew) {
        let mut wait = Duration::ZERO;
        if self.baking.is_none()
            && self.baked.as_ref().is_none_or(|(setup, clip)| (setup, *clip) != (&self.setup, self.clip))
        {
            let (model, clip, setup) =
                (Arc::clone(&self.model), self.clip, Setup { clips: vec![self.clip], ..self.setup.clone() });
            self.baking = Some(crew.start(move || before_and_after(&model, &setup, clip)));
            (self.baked, wait) = (Some((self.setup.clone(), clip)), Duration::from_millis(20));
        }
        if let Some(result) = collect(&mut self.baking, wait) {
            (self.motions, self.trouble) = result.unwrap_or_else(|crash| (Default::default(), Some(crash.to_string())));
            self.view.is_stale = true;
        }
    }
}

/// A clip as the file has it and as baked. If the bake fails, both are the file's, and the reason comes with them.
fn before_and_after(model: &Model, setup: &Setup, clip: usize) -> ([Motion; 2], Option<String>) {
    let bakes = if setup.chains.is_empty() { Ok(Vec::new()) } else { impel_gltf::bake(model, setup, |_| ()) };
    let before = model.motion(clip);
    let trouble = before.as_ref().err().or(bakes.as_ref().err()).map(ToString::to_string);
    let before = before.unwrap_or_default();
    ([before.clone(), bakes.iter().flatten().fold(before, |motion, baked| motion.with(baked))], trouble)
}
