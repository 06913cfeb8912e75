//! The window about a scene: its picture, and the panels around it.

mod dials;
mod editor;
mod edits;
mod energy;
mod graphs;
mod inspector;
mod picture;
mod placing;
mod pointer_tool;
mod relay;
mod remote;
mod run;
mod side;
mod transport;

use eframe::egui::{CentralPanel, Panel, Ui};

use self::edits::Stroke;
use self::pointer_tool::PointerTool;
use self::relay::Relay;
pub use self::relay::source;
use self::run::Run;
use crate::host::Disk;
use crate::look::{self, NARROW};
use crate::play::Order;
use crate::screen::Screen;
use crate::task::{Crash, Crew};
use crate::text::{Cause, Document};

pub struct SceneView {
    pub document: Document,
    pub relay: Relay,
    /// None until the text has once been valid.
    pub run: Option<Run>,
    pub controls: Controls,
    pointer_tool: PointerTool,
    screen: Screen,
    stroke: Stroke,
    /// The edit that the run's inputs are about to be written in, as part of.
    unrecorded: Option<Cause>,
    /// The time to go to once a restart is done.
    sought: Option<f64>,
}

/// What the user has chosen that outlasts a restart.
pub struct Controls {
    pub is_playing: bool,
    /// Times the scene's own speed.
    speed: f64,
    repeats: bool,
    pub shows_text: bool,
    pub shows_side: bool,
    shows_energy: bool,
    /// Those that are plotted, and the one that is being typed.
    formulas: Vec<String>,
    draft: String,
    /// The draft that was last entered, if it had a mistake.
    refused: String,
    anchors: dials::Anchors,
    /// The character that the editor's cursor is to go to.
    jump: Option<usize>,
    /// Where the picture is.
    pub picture: eframe::egui::Rect,
}

impl SceneView {
    pub fn new(document: Document, shows_text: bool) -> Self {
        let controls = Controls {
            is_playing: true,
            speed: 1.0,
            repeats: false,
            shows_text,
            shows_side: true,
            shows_energy: false,
            formulas: Vec::new(),
            draft: String::new(),
            refused: String::new(),
            anchors: Default::default(),
            jump: None,
            picture: eframe::egui::Rect::from_min_size(Default::default(), [800.0, 600.0].into()),
        };
        Self {
            document,
            relay: Relay::default(),
            run: None,
            controls,
            pointer_tool: PointerTool::default(),
            screen: Screen::default(),
            stroke: Stroke::default(),
            unrecorded: None,
            sought: None,
        }
    }

    pub fn title(&self) -> String {
        let own = self.run.as_ref().map(|run| run.scene.title()).filter(|title| !title.is_empty());
        own.map_or_else(|| self.document.name(), str::to_owned)
    }

    /// Whether the window holds work that is in no file.
    pub fn is_changed(&self) -> bool {
        self.document.is_changed() || self.unrecorded.is_some()
    }

    /// Whether all that was done has taken effect.
    pub fn is_settled(&self) -> bool {
        let is_shown = self.run.as_ref().is_some_and(|run| run.remote.is_settled() && !run.remote.shown.is_too_late);
        is_shown && !self.relay.is_busy() && self.unrecorded.is_none()
    }

    pub fn show(&mut self, ui: &mut Ui, crew: &Crew, disk: Option<Disk>, has_keys: bool) -> Result<(), Crash> {
        let was_refused = self.relay.refusal.is_some();
        match (self.relay.poll(crew, &mut self.document, disk, self.run.as_ref()), &mut self.run) {
            (Some((written, Some(launched))), earlier) => {
                let size = crate::screen::points(self.controls.picture);
                let run = Run::new(written, launched, earlier.as_ref(), size);
                let run = earlier.insert(run);
                self.sought.take().into_iter().for_each(|t| run.remote.order(Order::Seek(t)));
                self.pointer_tool.restart();
                self.unrecorded = None;
            }
            (Some((written, None)), Some(run)) => run.carry_on(written, !self.relay.is_busy()),
            _ => {}
        }
        self.controls.shows_text |= self.relay.refusal.is_some() && !was_refused;
        self.follow_run(ui.ctx());
        self.stroke.follow(ui.ctx());
        if has_keys {
            self.read_keys(ui);
        }
        self.panels(ui);
        CentralPanel::no_frame().show(ui, |ui| self.picture(ui, crew)).inner
    }

    fn panels(&mut self, ui: &mut Ui) {
        let room = ui.available_size();
        let (text, side) = (self.controls.shows_text, self.controls.shows_side && self.run.is_some());
        if room.x >= NARROW {
            if text {
                let panel =
                    Panel::left("text").default_size((0.31 * room.x).max(300.0)).size_range(240.0..=0.55 * room.x);
                panel.resizable(true).frame(look::panel(ui, 8, 8)).show(ui, |ui| self.editor(ui));
            }
            if side && (!text || room.x >= 1.3 * NARROW) {
                let panel =
                    Panel::right("side").exact_size(if room.x > 1200.0 { 320.0 } else { 290.0 }).resizable(false);
                panel.frame(look::panel(ui, 12, 8)).show(ui, |ui| self.side(ui));
            }
        } else if text || side {
            let panel = Panel::bottom("under").exact_size(0.4 * room.y).resizable(false).frame(look::panel(ui, 10, 6));
            panel.show(ui, |ui| if text { self.editor(ui) } else { self.side(ui) });
        }
        if self.run.is_some() {
            Panel::bottom("time").resizable(false).frame(look::panel(ui, 10, 7)).show(ui, |ui| self.transport(ui));
        }
        if let Some(run) = self.run.as_ref().filter(|_| !self.controls.formulas.is_empty()) {
            let height = ui.available_height();
            let panel =
                Panel::bottom("plots").default_size(0.3 * height).size_range(90.0..=0.6 * height).resizable(true);
            panel
                .frame(look::panel(ui, 10, 6))
                .show(ui, |ui| graphs::show(ui, &run.remote.shown, run.bars.zero(), &mut self.controls.formulas));
        }
    }
}
