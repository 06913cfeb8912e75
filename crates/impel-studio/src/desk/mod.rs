//! The window about a scene: its picture, and the panels around it.

mod dials;
mod editor;
mod energy;
mod graphs;
mod hand;
mod inspector;
mod picture;
mod relay;
mod remote;
mod side;
mod transport;

use eframe::egui::{CentralPanel, Panel, Ui};
use impel::Scene;
use impel::internal::toml::Node;
use impel::internal::{Compiled, Inspect};
use impel_render::Stage;

use self::hand::Hand;
use self::relay::Relay;
use self::remote::Remote;
use crate::host::Disk;
use crate::look::{self, NARROW};
use crate::play::{Launched, Look};
use crate::screen::Screen;
use crate::task::{Crash, Crew};
use crate::text::{self, Document, Tweaks};

pub struct Desk {
    pub document: Document,
    pub relay: Relay,
    /// None until the text has once been valid.
    pub run: Option<Run>,
    pub controls: Controls,
    hand: Hand,
    screen: Screen,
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
    /// The character that the editor's cursor is to go to.
    jump: Option<usize>,
    /// Where the picture is.
    pub picture: eframe::egui::Rect,
}

/// The version of the scene that is running.
pub struct Run {
    pub remote: Remote,
    pub look: Look,
    /// With the tweaks that it began with.
    scene: Scene,
    tweaks: Tweaks,
    /// As the text has it, and that text's tree.
    written: Scene,
    tree: Node,
    stage: Stage,
    /// What the sliders show, by slot.
    values: Vec<f64>,
    bars: energy::Bars,
}

impl Run {
    fn new(launched: Launched, earlier: Option<&Self>, size: [u32; 2]) -> Self {
        let Launched { mut player, written: (written, tree), tweaks, keeps_view, lowest } = launched;
        let (scene, stage, start) = (player.scene.clone(), player.stage.clone(), player.frame());
        let mut look = Look::of(scene.model());
        if let Some(earlier) = earlier {
            // A switch stays as the user left it, unless the text has changed its mind about it.
            let (asked, chosen, before) = (Look::of(earlier.scene.model()), earlier.look, &earlier.remote.shown.frame);
            look.trails = if look.trails == asked.trails { chosen.trails } else { look.trails };
            look.arrows = if look.arrows == asked.arrows { chosen.arrows } else { look.arrows };
            look.guides = if look.guides == asked.guides { chosen.guides } else { look.guides };
            look.viewpoint = if keeps_view { chosen.viewpoint } else { look.viewpoint };
            let row = chosen.selected.and_then(|id| before.state().bodies.row(id));
            let named = row.and_then(|row| scene.model().find(&before.model().name_of(before.state(), row)));
            let row = named.and_then(|named| start.state().bodies.rows_of(named).next());
            look.selected = row.map(|row| start.state().bodies.roster.ids[row]);
        }
        let bars = energy::Bars::new(lowest, earlier.map(|earlier| &earlier.bars));
        let (values, remote) = (start.state().params.clone(), Remote::new(player, look, size));
        Self { remote, look, scene, tweaks, written, tree, stage, values, bars }
    }

    fn written_text(&self) -> String {
        self.written.text().into()
    }

    /// How long an export or a recording lasts: to the latest time seen if anything was done, or else the whole scene.
    pub fn length(&self) -> f64 {
        let (shown, own) = (&self.remote.shown, self.scene.model().gestures.last().map(|last| last.t));
        if shown.last_input == own || shown.reached == 0.0 { self.scene.duration() } else { shown.reached }
    }

    /// A scene that does by itself what has been done to this one.
    pub fn recording(&mut self) -> Result<String, Crash> {
        let inputs = self.remote.player()?.recorded_inputs();
        text::with_recording(self.scene.text(), &inputs, self.length()).ok_or(Crash)
    }
}

impl Desk {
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
            jump: None,
            picture: eframe::egui::Rect::from_min_size(Default::default(), [800.0, 600.0].into()),
        };
        Self {
            document,
            relay: Relay::default(),
            run: None,
            controls,
            hand: Hand::default(),
            screen: Screen::default(),
        }
    }

    pub fn title(&self) -> String {
        let own = self.run.as_ref().map(|run| run.scene.title()).filter(|title| !title.is_empty());
        own.map_or_else(|| self.document.name(), str::to_owned)
    }

    /// The text, with the sliders' values and the dragged starts in it.
    pub fn tweaked_text(&self) -> String {
        let (text, mut tweaks) = (self.document.text(), self.relay.tweaks.clone());
        let Some(tree) = text::tree(&text) else { return text };
        tweaks.retain_valid(&tree);
        tweaks.write(&text, &tree)
    }

    pub fn show(&mut self, ui: &mut Ui, crew: &Crew, disk: Option<Disk>, has_keys: bool) -> Result<(), Crash> {
        let was_refused = self.relay.refusal.is_some();
        if let Some(launched) = self.relay.poll(crew, &self.document, disk, self.run.as_ref()) {
            let size = crate::screen::points(self.controls.picture);
            self.run = Some(Run::new(launched, self.run.as_ref(), size));
            self.hand.restart();
        }
        self.controls.shows_text |= self.relay.refusal.is_some() && !was_refused;
        self.follow_params();
        self.document.tick(ui.input(|input| input.time));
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
                .show(ui, |ui| graphs::show(ui, &run.remote.shown, &mut self.controls.formulas));
        }
    }
}
