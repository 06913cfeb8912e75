//! The bar along the top.

use eframe::egui::{Align, Button, Key, KeyboardShortcut, Label, Layout, Modifiers, Panel, RichText, Ui};

use super::ask::Purpose;
use super::{Dialog, Next, Opening, Studio, Work};
use crate::look::{self, ACCENT, NARROW};
use crate::play::Format;

const OPEN: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::O);
const SAVE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::S);
const QUIT: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Q);

impl Studio {
    pub(super) fn menu(&mut self, ui: &mut Ui) {
        let is_pressed = |shortcut| ui.input_mut(|input| input.consume_shortcut(&shortcut));
        if self.dialogs.is_empty() {
            is_pressed(OPEN).then(|| self.choose_file());
            is_pressed(SAVE).then(|| self.save(None));
            (self.host.disk().is_some() && is_pressed(QUIT)).then(|| self.leave_for(Next::Close));
        }
        let width = ui.available_width();
        Panel::top("menu").resizable(false).frame(look::panel(ui, 10, 7)).show(ui, |ui| {
            ui.horizontal(|ui| {
                if width >= NARROW {
                    ui.label(
                        RichText::new("Impel").heading().color(ACCENT.lerp_to_gamma(ui.visuals().text_color(), 0.15)),
                    );
                } else {
                    (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (4.0, 6.0);
                }
                if !matches!(self.work, Work::Nothing) {
                    let name = if self.shows_gallery { "Back" } else { "Examples" };
                    self.shows_gallery ^= ui.button(name).clicked();
                }
                ui.menu_button("File", |ui| self.file_menu(ui));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.right_side(ui, width));
            });
        });
    }

    fn right_side(&mut self, ui: &mut Ui, width: f32) {
        if ui.button(if width >= NARROW { "Help" } else { "?" }).clicked() {
            self.dialogs.push(Dialog::Help);
        }
        if self.shows_gallery {
            if ui.button("New scene").clicked() {
                self.leave_for(Next::Open(Box::new(Opening::New)));
            }
            return;
        }
        if self.scene_view().is_some() && ui.button("Share").clicked() {
            self.dialogs.push(Dialog::Share(Default::default()));
        }
        if let Some(controls) = self.scene_view().map(|scene_view| &mut scene_view.controls) {
            // Where there is room for only one of the two, the text covers the controls.
            let is_covered = controls.shows_text && width < 1.3 * NARROW;
            if ui.add(Button::new("Controls").selected(controls.shows_side && !is_covered)).clicked() {
                (controls.shows_side, controls.shows_text) =
                    (!controls.shows_side || is_covered, controls.shows_text && !is_covered);
            }
            controls.shows_text ^= ui.add(Button::new("Edit").selected(controls.shows_text)).clicked();
        }
        if let Some((name, is_changed)) = self.standing().filter(|_| width >= NARROW) {
            let note = if self.is_download() { " (sent to downloads)" } else { "" };
            let name = RichText::new(name + if is_changed { " (not saved)" } else { note }).weak();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
        }
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        let item = |ui: &mut Ui, name: &str, shortcut: Option<KeyboardShortcut>| {
            let shortcut = shortcut.map(|shortcut| ui.ctx().format_shortcut(&shortcut)).unwrap_or_default();
            look::named(ui.add(Button::new(name).shortcut_text(shortcut)), name).clicked()
        };
        item(ui, "New", None).then(|| self.leave_for(Next::Open(Box::new(Opening::New))));
        item(ui, "Open…", Some(OPEN)).then(|| self.choose_file());
        if !matches!(self.work, Work::Nothing) {
            item(ui, "Save", Some(SAVE)).then(|| self.save(None));
            item(ui, "Save as…", None).then(|| self.ask(Purpose::Save(None)));
        }
        if self.scene_view().is_some_and(|scene_view| scene_view.run.is_some()) {
            ui.separator();
            for (name, format) in
                [("picture", Format::Png), ("CSV", Format::Csv), ("film", Format::Mp4), ("GIF", Format::Gif)]
            {
                item(ui, &format!("Export {name}…"), None).then(|| self.ask(Purpose::Export(format)));
            }
        }
        if self.host.disk().is_some() {
            ui.separator();
            item(ui, "Quit", Some(QUIT)).then(|| self.leave_for(Next::Close));
        }
    }

    fn choose_file(&mut self) {
        if self.host.disk().is_some() { self.ask(Purpose::Open) } else { _ = self.host.browse(None) }
    }
}
