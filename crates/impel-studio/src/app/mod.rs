//! The whole window: what is open in it, and how one thing gives way to another without loss.

mod address;
mod ask;
mod dialogs;
mod job;
mod menu;
mod open;
mod report;
mod save;
mod share;

use std::path::PathBuf;

use eframe::egui::{self, Context, Ui, ViewportCommand};

use self::dialogs::Dialog;
pub use self::open::Opening;
use crate::gallery::Gallery;
use crate::host::Host;
#[cfg(not(target_arch = "wasm32"))]
use crate::rig::{self, Preview};
use crate::scene_view::SceneView;
use crate::task::Crew;
use crate::{fields, look};

/// The studio, as an application for eframe.
pub struct Studio {
    host: Box<dyn Host>,
    crew: Crew,
    work: Work,
    gallery: Gallery,
    /// The gallery covers what is open, and leaves it as it is.
    shows_gallery: bool,
    /// The last is on top.
    dialogs: Vec<Dialog>,
    /// The files that the host watches.
    watched: Vec<PathBuf>,
    /// The title, and the revision that is not saved, as the host last heard them.
    announced: Option<(String, Option<u64>)>,
    address: address::Address,
    /// The address that share links begin with.
    site: String,
    may_close: bool,
    frames: u64,
}

/// What is open.
enum Work {
    Nothing,
    Scene(Box<SceneView>),
    #[cfg(not(target_arch = "wasm32"))]
    Rig(Box<Preview>),
}

/// What waits for an answer about unsaved work.
enum Next {
    Open(Box<Opening>),
    Close,
}

impl Studio {
    /// Sets the context's fonts and colours, and opens something.
    pub fn new(context: &Context, host: Box<dyn Host>, opening: Opening) -> Self {
        look::install(context);
        if host.wants_reports() {
            context.enable_accesskit();
        }
        let mut studio = Self {
            crew: Crew { context: context.clone(), pace: host.pace() },
            site: host.site().unwrap_or_default(),
            host,
            work: Work::Nothing,
            gallery: Gallery::default(),
            shows_gallery: true,
            dialogs: Vec::new(),
            watched: Vec::new(),
            announced: None,
            address: Default::default(),
            may_close: false,
            frames: 0,
        };
        studio.open(opening);
        studio
    }

    /// Does one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        self.frames += 1;
        fields::follow_finger(ui.ctx());
        self.take_arrivals(ui);
        if ui.input(|input| input.viewport().close_requested()) && self.has_unsaved() && !self.may_close {
            ui.send_viewport_cmd(ViewportCommand::CancelClose);
            self.leave_for(Next::Close);
        }
        self.menu(ui);
        let (disk, has_keys) = (self.host.disk(), self.dialogs.is_empty());
        match &mut self.work {
            Work::Scene(scene_view) if !self.shows_gallery => {
                if let Err(crash) = scene_view.show(ui, &self.crew, disk, has_keys) {
                    self.complain(crash);
                }
            }
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) if !self.shows_gallery => match preview.show(ui, &self.crew, has_keys) {
                Some(rig::Output::Setup) => self.ask(ask::Purpose::Save(None)),
                Some(rig::Output::Bake) => self.ask(ask::Purpose::Bake),
                None => {}
            },
            _ => {
                if let Some(example) = self.gallery.show(ui, &self.crew) {
                    self.leave_for(Next::Open(Box::new(Opening::Example(example.name.into()))));
                }
            }
        }
        self.show_dialog(ui.ctx());
        look::show_told(ui.ctx());
        self.keep_host_up(ui.ctx());
        self.keep_address_up(ui.ctx());
    }

    fn scene_view(&mut self) -> Option<&mut SceneView> {
        if let Work::Scene(scene_view) = &mut self.work { Some(scene_view) } else { None }
    }

    /// The name of what is open, and whether it has changes that are not saved.
    fn standing(&self) -> Option<(String, bool)> {
        match &self.work {
            Work::Nothing => None,
            Work::Scene(scene_view) => Some((scene_view.document.name(), scene_view.is_changed())),
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) => Some((preview.name(), preview.is_changed())),
        }
    }

    /// Whether what is open has gone to a browser's downloads, and is saved nowhere else.
    fn is_download(&self) -> bool {
        matches!(&self.work, Work::Scene(scene_view) if scene_view.document.is_download() && !scene_view.is_changed())
    }

    /// Whether the window may hold the only copy of something, as it does if its file has been removed.
    fn has_unsaved(&self) -> bool {
        let is_changed = self.standing().is_some_and(|(_, is_changed)| is_changed);
        is_changed || self.is_download() || self.own_path().is_some_and(|path| !path.exists())
    }

    /// Goes on to something else, but asks first if that would lose work.
    fn leave_for(&mut self, next: Next) {
        if self.has_unsaved() {
            self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Unsaved(_)));
            self.dialogs.push(Dialog::Unsaved(next));
        } else {
            self.proceed(next);
        }
    }

    fn proceed(&mut self, next: Next) {
        match next {
            Next::Open(opening) => self.open(*opening),
            Next::Close => {
                self.may_close = true;
                self.crew.context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        self.crew.context.request_repaint();
    }

    fn complain(&mut self, message: impl ToString) {
        self.dialogs.push(Dialog::Message(message.to_string()));
    }

    fn keep_host_up(&mut self, context: &Context) {
        let title = match self.standing() {
            Some((name, is_changed)) => format!("{}{name} - Impel", if is_changed { "* " } else { "" }),
            None => "Impel".into(),
        };
        let scene_view = if let Work::Scene(scene_view) = &self.work { Some(scene_view) } else { None };
        let unsaved = scene_view
            .map(|scene_view| &scene_view.document)
            .filter(|document| document.is_changed() || document.is_download());
        let news = Some((title.clone(), unsaved.map(|document| document.revision())));
        if news != self.announced {
            self.host.announce(&title, unsaved.map(|document| document.text()).as_deref());
            context.send_viewport_cmd(ViewportCommand::Title(title));
            self.announced = news;
        }
        let files =
            self.own_path().into_iter().chain(scene_view.into_iter().flat_map(|scene_view| &scene_view.relay.files));
        if !files.clone().eq(&self.watched) {
            self.watched = files.cloned().collect();
            self.host.watch(&self.watched);
        }
    }
}

impl eframe::App for Studio {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        if let Some(path) = self.rescue() {
            eprintln!("Impel was ended with unsaved work, which is now in {}", path.display());
        }
    }

    fn output_hook(&mut self, _: &Context, output: &mut egui::FullOutput) {
        if self.host.wants_reports() {
            let report = self.report(output).to_string();
            self.host.report(&report);
        }
    }
}
