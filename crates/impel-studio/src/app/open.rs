//! Opening things, and noticing when their files change.

use std::path::{Path, PathBuf};

use eframe::egui::Ui;
use impel::internal::{EXAMPLES, STARTER, limits};

use super::{Dialog, Next, Studio, Work, share};
use crate::host::{Arrival, Visit};
use crate::link::{self, Target};
use crate::look::{self, NARROW};
use crate::scene_view::SceneView;
use crate::text::Document;

/// Something to show.
pub enum Opening {
    /// The examples.
    Gallery,
    /// One of them, by name.
    Example(String),
    /// A scene to start from.
    New,
    /// A scene or a model on the disk.
    File(PathBuf),
    /// A scene's name and bytes. It may read no file.
    Text(String, Vec<u8>),
    /// A share link. Its scene may read no file.
    Link(String),
    /// What a browser has for an address: its draft, its link, or else the gallery.
    Visit(Visit),
    /// A model that is already read.
    #[cfg(not(target_arch = "wasm32"))]
    Rig(Box<crate::Rig>),
}

impl Opening {
    /// Whether a file's name is that of a glTF or VRM model.
    pub fn is_model(path: &Path) -> bool {
        path.extension().is_some_and(|end| ["glb", "gltf", "vrm"].iter().any(|model| end.eq_ignore_ascii_case(model)))
    }
}

impl Studio {
    /// Replaces what is open. If the new thing cannot be opened, the old one stays.
    pub(super) fn open(&mut self, opening: Opening) {
        let is_visited = matches!(opening, Opening::Visit(_));
        match self.load(opening) {
            Ok(None) => self.shows_gallery = true,
            Ok(Some(work)) => {
                (self.work, self.shows_gallery) = (work, false);
                self.address.note_opened(is_visited);
            }
            Err(why) => self.complain(why),
        }
    }

    fn load(&self, opening: Opening) -> Result<Option<Work>, String> {
        let has_room = self.crew.context.content_rect().width() >= 1.3 * NARROW;
        let scene = |name: &str, path, bytes: &[u8], shows_text| {
            if bytes.len() > limits::SCENE_BYTES {
                return Err(format!("{name} is past the limit of {} MiB for a scene", limits::SCENE_BYTES >> 20));
            }
            Ok(Some(Work::Scene(Box::new(SceneView::new(Document::new(name, path, bytes)?, shows_text)))))
        };
        match opening {
            Opening::Gallery => Ok(None),
            Opening::Example(name) => match EXAMPLES.iter().find(|example| example.name == name) {
                Some(example) => scene(&format!("{name}.toml"), None, example.text.as_bytes(), false),
                None => Err(format!("There is no example called `{name:.80}`. The gallery has them all")),
            },
            Opening::New => scene("my-scene.toml", None, STARTER.as_bytes(), true),
            Opening::Text(name, _) if Opening::is_model(name.as_ref()) => {
                Err(format!("{name} is a model. To preview and bake it, run `impel studio {name}` on a desktop"))
            }
            Opening::Text(name, bytes) => scene(&name, None, &bytes, has_room),
            Opening::Link(link) => match link::read(&link).map_err(|error| error.to_string())? {
                Target::Scene(text) => scene("shared.toml", None, text.as_bytes(), false),
                Target::Example(name) => self.load(Opening::Example(name)),
            },
            Opening::Visit(Visit { address, draft }) => match draft.as_deref().and_then(Document::from_draft) {
                Some(document) => Ok(Some(Work::Scene(Box::new(SceneView::new(document, false))))),
                None => self.load(if link::is_link(&address) { Opening::Link(address) } else { Opening::Gallery }),
            },
            #[cfg(not(target_arch = "wasm32"))]
            Opening::File(path) if Opening::is_model(&path) => {
                self.load(Opening::Rig(Box::new(crate::Rig::open(&path)?)))
            }
            Opening::File(path) => scene(&path.display().to_string(), Some(path.clone()), &self.read(&path)?, has_room),
            #[cfg(not(target_arch = "wasm32"))]
            Opening::Rig(rig) => {
                let kept = rig.setup_path.as_ref().map(|path| self.read(path)).transpose()?;
                Ok(Some(Work::Rig(Box::new(crate::rig::Preview::new(*rig, kept.unwrap_or_default())?))))
            }
        }
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        let disk = self.host.disk().ok_or("Files cannot be read by name here")?;
        (disk.read)(path).map_err(|why| format!("{} cannot be read: {why}", path.display()))
    }

    pub(super) fn take_arrivals(&mut self, ui: &Ui) {
        let dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        if let Some(path) = dropped.filter(|_| self.host.disk().is_some()) {
            self.leave_for(Next::Open(Box::new(Opening::File(path))));
        }
        for arrival in self.host.arrivals() {
            match arrival {
                Arrival::Visit(visit) => self.visit(visit),
                Arrival::Copied(is_done) => share::tell_copied(ui.ctx(), is_done),
                Arrival::File(name, bytes) => self.leave_for(Next::Open(Box::new(Opening::Text(name, bytes)))),
                Arrival::Changed(path) if self.own_path() == Some(&path) => _ = self.check_file(false),
                // A table or a height picture: the same text now means another scene.
                Arrival::Changed(_) => self.scene_view().into_iter().for_each(|scene_view| scene_view.document.touch()),
            }
        }
    }

    /// Takes in what another program has saved to the open file, or asks if that would lose work. Says whether it asked.
    pub(super) fn check_file(&mut self, is_saving: bool) -> bool {
        // An editor may empty or remove a file on its way to saving it.
        let on_disk = self.own_path().and_then(|path| self.read(path).ok()).filter(|bytes| !bytes.is_empty());
        let Some(bytes) = on_disk else { return false };
        self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Conflict(_)));
        let (is_known, is_ours) = match &self.work {
            Work::Nothing => return false,
            Work::Scene(scene_view) => (scene_view.document.was_kept_as(&bytes), scene_view.document.reads_as(&bytes)),
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) => (preview.files.kept == bytes, false),
        };
        let is_changed = self.standing().is_some_and(|(_, is_changed)| is_changed) && !is_ours;
        let must_ask = !is_known && (is_changed || !self.take_file(&bytes, false) && is_saving);
        self.dialogs.extend(must_ask.then_some(Dialog::Conflict(bytes)));
        must_ask
    }

    /// Notes what the open file now holds, and unless the user `keeps_own`, shows that. False if it cannot be shown.
    pub(super) fn take_file(&mut self, bytes: &[u8], keeps_own: bool) -> bool {
        let outcome = match &mut self.work {
            Work::Nothing => Ok(()),
            Work::Scene(scene_view) => scene_view.document.take_file(bytes, keeps_own),
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) => preview.take_file(bytes, keeps_own),
        };
        outcome.map_err(|why| look::tell(&self.crew.context, why)).is_ok()
    }
}
