//! The controls of time, and their keys.

use eframe::egui::{Align, ComboBox, Key, Layout, Modifiers, Slider, SliderClamping, Ui};
use impel::internal::{Compiled, Period};
use impel_render::Keep;

use super::SceneView;
use super::relay::Plan;
use crate::fields;
use crate::look::{Icon, icon_button, named};
use crate::play::{FRAMES, Order};

const SPEEDS: [f64; 8] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// Below this width in points, the bar gets a line of its own.
const ONE_LINE: f32 = 620.0;

impl SceneView {
    pub(super) fn read_keys(&mut self, ui: &Ui) {
        let (is_typing, is_idle) = (ui.ctx().text_edit_focused(), ui.memory(|memory| memory.focused().is_none()));
        self.read_undo_keys(ui, is_typing);
        let presses =
            |key| if is_typing { 0 } else { ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) };
        (0..presses(Key::Space)).for_each(|_| self.play_or_pause());
        (0..presses(Key::R).min(1)).for_each(|_| self.restart());
        (0..presses(Key::F).min(1)).for_each(|_| self.fit());
        // A slider that has the focus needs these, and a hand cannot hold a body through a jump in time.
        if is_idle && self.pointer_tool.is_empty() {
            (0..presses(Key::ArrowRight)).for_each(|_| self.step(1.0));
            (0..presses(Key::ArrowLeft)).for_each(|_| self.step(-1.0));
            (0..presses(Key::Home).min(1)).for_each(|_| self.seek(0.0));
        }
    }

    /// Whether time is passing.
    pub fn is_moving(&self) -> bool {
        let shown = self.run.as_ref().map(|run| &run.remote.shown);
        shown.is_some_and(|shown| shown.seeking.is_some() || self.controls.is_playing && shown.halt.is_none())
    }

    /// At the end of a run, it plays again from the start.
    fn play_or_pause(&mut self) {
        let was_moving = self.is_moving();
        match self.run.as_ref().map(|run| &run.remote.shown) {
            Some(shown) if shown.halt.is_some() => self.seek(0.0),
            Some(shown) if shown.seeking.is_some() => self.seek(shown.frame.time()),
            _ => {}
        }
        self.controls.is_playing = !was_moving;
    }

    pub(super) fn fit(&mut self) {
        self.run.iter_mut().for_each(|run| run.look.viewpoint = Default::default());
    }

    fn seek(&mut self, t: f64) {
        self.controls.is_playing = false;
        let Some(run) = &mut self.run else { return };
        if self.sought.is_some() || run.is_outdated_at(t) && self.unrecorded.is_none() {
            self.sought = Some(t);
            self.relay.request(&self.document, Plan::Restart(Keep::Exactly));
        } else {
            run.remote.order(Order::Seek(t));
        }
    }

    /// To the next frame's time, or the last one's.
    fn step(&mut self, way: f64) {
        let Some(run) = &self.run else { return };
        let frame = run.scene.model().view.speed / FRAMES;
        let next = (self.sought.unwrap_or(run.remote.time()) / frame + 0.75 * way).round().max(0.0);
        self.seek(Period::new(frame).times(next as u64));
    }

    pub(super) fn transport(&mut self, ui: &mut Ui) {
        let is_wide = ui.available_width() >= ONE_LINE;
        if !is_wide {
            ui.horizontal(|ui| self.bar(ui));
        }
        ui.allocate_ui_with_layout([ui.available_width(), 38.0].into(), Layout::left_to_right(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = if is_wide { 8.0 } else { 5.0 };
            self.buttons(ui);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.pace(ui);
                if is_wide {
                    self.bar(ui);
                }
            });
        });
    }

    fn buttons(&mut self, ui: &mut Ui) {
        if icon_button(ui, Icon::Restart, "Restart", " (R)").clicked() {
            self.restart();
        }
        if icon_button(ui, Icon::Back, "Step back", " (←)").clicked() {
            self.step(-1.0);
        }
        let (icon, name) = if self.is_moving() { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
        if icon_button(ui, icon, name, " (space)").clicked() {
            self.play_or_pause();
        }
        if icon_button(ui, Icon::Forward, "Step forward", " (→)").clicked() {
            self.step(1.0);
        }
    }

    fn pace(&mut self, ui: &mut Ui) {
        ui.toggle_value(&mut self.controls.repeats, "Loop").on_hover_text("Start again at the scene's `duration`");
        let speed = &mut self.controls.speed;
        let menu = ComboBox::from_id_salt("speed").width(58.0).height(400.0).selected_text(format!("{speed}×"));
        let menu = menu.show_ui(ui, |ui| SPEEDS.map(|choice| ui.selectable_value(speed, choice, format!("{choice}×"))));
        named(menu.response, "Playback speed").on_hover_text("Playback speed");
    }

    /// The bar to scrub, and the time.
    fn bar(&mut self, ui: &mut Ui) {
        let Some(run) = &self.run else { return };
        let (mut t, speed) = (self.sought.unwrap_or(run.remote.time()), run.scene.model().view.speed);
        let end = run.duration().max(run.remote.shown.reached).max(t);
        let figures = (end.max(speed).log10().floor() - (speed / FRAMES).log10().floor() + 1.0).clamp(3.0, 7.0) as i32;
        let spelled = impel_render::show(t, end, figures);
        let scene = run.written.scene.clone();
        let before = t;
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let field =
                fields::time(ui, &scene, "Time", &mut t, ["t = ", &spelled]).on_hover_text("Click to type a time");
            self.controls.is_playing &= !field.has_focus() && !field.is_pointer_button_down_on();
            ui.spacing_mut().slider_width = ui.available_width() - 4.0;
            let bar = Slider::new(&mut t, 0.0..=end).show_value(false).smart_aim(false).clamping(SliderClamping::Edits);
            named(ui.add(bar), "Scrub");
        });
        if t != before {
            self.seek(t);
        }
    }
}
