//! The dialog that asks for a file's name.

use std::path::{Path, PathBuf};

use eframe::egui::{Key, TextEdit, Ui};

use super::dialogs::{Answer, buttons};
use super::{Dialog, Next, Studio, Work};
use crate::fields;
use crate::look::named;
use crate::play::Format;
use crate::text::tidy;

/// What a name is asked for.
pub enum Purpose {
    Open,
    /// With what waits for it.
    Save(Option<Next>),
    Export(Format),
    #[cfg(not(target_arch = "wasm32"))]
    Bake,
}

pub struct Question {
    pub purpose: Purpose,
    name: String,
    /// The simulated time at which an export ends, if the user has chosen one. Otherwise it ends with the scene.
    pub end: Option<f64>,
    /// Why the last answer failed.
    pub trouble: Option<String>,
    is_new: bool,
}

impl Question {
    /// With the extension that it lacks, and less the quotes that a file manager copies with it.
    pub fn path(&self, extension: Option<&str>) -> PathBuf {
        let name = self.name.trim().trim_matches('"');
        let home = name.strip_prefix("~/").zip(std::env::home_dir());
        let path = home.map_or_else(|| name.into(), |(rest, home)| home.join(rest));
        extension.filter(|_| path.extension().is_none()).map_or(path.clone(), |end| path.with_extension(end))
    }

    pub fn extension(&self) -> Option<&'static str> {
        match self.purpose {
            Purpose::Open => None,
            Purpose::Save(_) => Some("toml"),
            Purpose::Export(format) => Some(format.extension()),
            #[cfg(not(target_arch = "wasm32"))]
            Purpose::Bake => Some("glb"),
        }
    }

    /// The heading, a line of explanation, and the button.
    fn words(&self) -> [&'static str; 3] {
        match self.purpose {
            Purpose::Open => ["Open", "A scene, a model or a share link.", "Open"],
            Purpose::Save(_) => ["Save as", "", "Save"],
            Purpose::Export(Format::Png) => ["Export a picture", "Of this moment, as you see it.", "Export"],
            Purpose::Export(Format::Csv) => {
                ["Export a table", "Each body's position and velocity, frame by frame.", "Export"]
            }
            Purpose::Export(_) => {
                ["Export a film", "Of the scene as Save would write it, through your camera.", "Export"]
            }
            #[cfg(not(target_arch = "wasm32"))]
            Purpose::Bake => ["Bake", "A copy of the model, with its chains swinging.", "Bake"],
        }
    }
}

pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    path.with_file_name(format!("{}{suffix}", path.file_stem().unwrap_or_default().to_string_lossy()))
}

impl Studio {
    pub(super) fn ask(&mut self, purpose: Purpose) {
        let name = match (&mut self.work, &purpose) {
            (Work::Nothing, _) | (_, Purpose::Open) => PathBuf::new(),
            (Work::Scene(scene_view), _) => {
                let own = scene_view.document.path.clone().unwrap_or_else(|| scene_view.document.name().into());
                scene_view.controls.is_playing &= matches!(purpose, Purpose::Save(_));
                match purpose {
                    Purpose::Export(format) => own.with_extension(format.extension()),
                    _ => own,
                }
            }
            #[cfg(not(target_arch = "wasm32"))]
            (Work::Rig(preview), Purpose::Bake) => {
                beside(&preview.files.path, &format!("-baked.{}", preview.extension()))
            }
            #[cfg(not(target_arch = "wasm32"))]
            (Work::Rig(preview), _) => {
                preview.files.setup_path.clone().unwrap_or_else(|| beside(&preview.files.path, "-setup.toml"))
            }
        };
        self.dialogs.push(Dialog::Name(Question {
            purpose,
            name: name.display().to_string(),
            end: None,
            trouble: None,
            is_new: true,
        }));
    }

    pub(super) fn name_dialog(&mut self, ui: &mut Ui, question: &mut Question) -> Option<Answer> {
        let ([heading, line, verb], has_disk) = (question.words(), self.host.disk().is_some());
        ui.heading(heading);
        if !line.is_empty() {
            ui.label(line);
        }
        let (is_opening, mut is_entered) = (matches!(question.purpose, Purpose::Open), false);
        ui.horizontal(|ui| {
            let width = ui.available_width() - if has_disk { 100.0 } else { 0.0 };
            let mut field = TextEdit::singleline(&mut question.name).desired_width(width).show(ui);
            if std::mem::take(&mut question.is_new) {
                field.state.cursor.set_char_range(Some(eframe::egui::text::CCursorRange::select_all(&field.galley)));
                field.state.store(ui.ctx(), field.response.id);
                field.response.request_focus();
            }
            is_entered = named(field.response.response, "File name").lost_focus()
                && ui.input(|input| input.key_pressed(Key::Enter));
            if has_disk && ui.button("Browse…").clicked() {
                let chosen = self.host.browse((!is_opening).then_some(question.name.as_ref()));
                is_entered = chosen.is_some();
                question.name = chosen.map_or(question.name.clone(), |path| path.display().to_string());
            }
        });
        let is_timed = matches!(question.purpose, Purpose::Export(format) if format != Format::Png);
        if let Some(scene_view) = self.scene_view().filter(|_| is_timed) {
            if let Some(run) = &scene_view.run {
                ui.horizontal(|ui| {
                    ui.label("From the start until t =");
                    let before = question.end.unwrap_or(run.duration());
                    let mut end = before;
                    fields::time(ui, &run.written.scene, "End", &mut end, ["", &tidy(before)]);
                    question.end = Some(end).filter(|&end| end != before).or(question.end);
                });
            }
            scene_view.offer_to_record(ui);
        }
        let path = question.path(question.extension());
        let is_own = matches!(question.purpose, Purpose::Save(_)) && self.own_path() == Some(&path);
        let replaces = has_disk && !is_opening && !is_own && path.is_file();
        if let Some(trouble) = &question.trouble {
            ui.colored_label(ui.visuals().error_fg_color, trouble);
        } else if replaces {
            ui.colored_label(ui.visuals().warn_fg_color, "A file of this name is there already.");
        }
        // Enter alone never replaces a file.
        let answer = buttons(ui, [Some(if replaces { "Replace" } else { verb }), None, Some("Cancel")]);
        answer.or((is_entered && !replaces).then_some(Answer::Yes))
    }
}
