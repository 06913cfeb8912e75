//! A slider or a menu for each param.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use eframe::egui::{Align, Button, ComboBox, Label, Layout, Ui, Vec2};
use impel::internal::toml::Node;
use impel::internal::{Compiled, Param};

use super::{Run, SceneView};
use crate::fields::Number;
use crate::look::{named, section};
use crate::text::{self, Version, WrittenUnit};

/// The most params that get a control.
const MOST_DIALS: usize = 200;
const UNRECORDED: &str = "The scene has each slider's value from the start, and no passing mouse. Record the run to keep them as they moved.";

/// The value that each slider with an open end is ranged about, by its param's name and axis. It holds still while the
/// slider rewrites the text.
#[derive(Default)]
pub struct Anchors(HashMap<(String, usize), f64>);

impl SceneView {
    pub(super) fn dials(&mut self, ui: &mut Ui) {
        let Some(run) = &mut self.run else { return };
        let (model, mut changed) = (run.scene.model().clone(), None);
        // A param with no range, menu or label is most likely a helper of those that have one.
        let is_offered =
            |param: &Param| param.min.or(param.max).is_some() || !param.choices.is_empty() || param.label != param.name;
        let (offered, helpers): (Vec<_>, Vec<_>) =
            (0..model.params.len().min(MOST_DIALS)).partition(|&place| is_offered(&model.params[place]));
        let groups = if offered.is_empty() { [helpers, offered] } else { [offered, helpers] };
        let (anchors, is_refused) = (&mut self.controls.anchors, self.relay.refusal.is_some());
        for (places, (title, open)) in
            groups.iter().zip([("Try", true), ("Other params", false)]).filter(|group| !group.0.is_empty())
        {
            section(ui, title, open, |ui| {
                // They write into the text, which has to be sound for that.
                is_refused.then(|| ui.disable());
                for &place in places {
                    changed = dial(ui, run, anchors, place).map(|axis| (place, axis)).or(changed);
                }
            });
        }
        if model.params.len() > MOST_DIALS {
            ui.weak(format!("Only the first {MOST_DIALS} params have controls."));
        }
        if run.wants_restart {
            ui.colored_label(ui.visuals().warn_fg_color, "That also changes the start. Restart to see it.");
        }
        changed.into_iter().for_each(|(place, axis)| self.set_param(ui.ctx(), place, axis));
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            self.undo_buttons(ui);
            let reset = ui.add_enabled(self.document.saved().is_some(), Button::new("Reset"));
            let is_clicked = reset.on_hover_text("Go back to the scene as it was opened or last saved").clicked();
            if let Some(saved) = self.document.saved().filter(|_| is_clicked).map(Version::new) {
                self.command(saved);
            }
            // In this row, its coming and going moves no other control.
            self.can_record().then(|| self.record_button(ui));
        });
    }

    /// Where the run has had inputs that the scene lacks, says so, with a button that writes them in.
    pub fn offer_to_record(&mut self, ui: &mut Ui) {
        if self.can_record() {
            ui.weak(UNRECORDED);
            self.record_button(ui);
        }
    }

    fn can_record(&self) -> bool {
        let is_being_recorded =
            self.unrecorded.is_some() || self.relay.is_busy() && self.document.version().take_start().is_some();
        let is_free = !is_being_recorded && self.pointer_tool.is_empty() && self.relay.refusal.is_none();
        is_free && self.run.as_ref().is_some_and(Run::has_unrecorded)
    }

    fn record_button(&mut self, ui: &mut Ui) {
        named(ui.button("Record"), "Record this run").on_hover_text(UNRECORDED).clicked().then(|| self.record());
    }
}

/// Gives the axis that the user changed.
fn dial(ui: &mut Ui, run: &mut Run, anchors: &mut Anchors, place: usize) -> Option<usize> {
    let (model, written) = (run.scene.model().clone(), &run.written);
    let (param, is_keyed) = (&model.params[place], model.animations.iter().any(|keyed| keyed.param == place));
    let values = &mut run.values[param.slots.clone()];
    let controls = ui.push_id(&param.name, |ui| {
        is_keyed.then(|| ui.disable());
        if !param.choices.is_empty() {
            return menu(ui, param, &mut values[0]).then_some(0);
        }
        let unit = text::param_value(&written.tree, &param.name).and_then(WrittenUnit::of).unwrap_or_default();
        let (step, mut changed) = (param.step.or(is_counted(&written.tree, &param.name).then_some(1.0)), None);
        for (axis, value) in values.iter_mut().enumerate() {
            let along = if param.slots.len() > 1 { [" x", " y", " z"][axis] } else { "" };
            let name = format!("{}{along}", param.label);
            let range = anchors.range(param, axis, written.scene.value(place)[axis], unit.size);
            let speed = step.unwrap_or((range.end() - range.start()) / 200.0);
            let number =
                Number { unit: unit.clone(), scene: Some(&written.scene), ..Number::new(&name, param.unit, speed) };
            changed = slider(ui, &number, value, range, step).then_some(axis).or(changed);
        }
        changed
    });
    controls.inner
}

fn menu(ui: &mut Ui, param: &Param, value: &mut f64) -> bool {
    ui.add(Label::new(&param.label).wrap());
    let mut choice = (*value as usize).min(param.choices.len() - 1);
    let menu = ComboBox::from_id_salt("menu").width(ui.available_width()).truncate();
    let menu = menu.show_index(ui, &mut choice, param.choices.len(), |choice| param.choices[choice].as_str());
    named(menu, &format!("{} menu", param.label)).changed() && std::mem::replace(value, choice as f64) != *value
}

fn slider(ui: &mut Ui, number: &Number, value: &mut f64, range: RangeInclusive<f64>, step: Option<f64>) -> bool {
    let mut is_typed = false;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            is_typed = number.field(ui, value, Vec2::ZERO);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(number.name).wrap()));
        });
    });
    ui.add_space(-6.0);
    ui.spacing_mut().slider_width = ui.available_width();
    number.slider(ui, value, range, step) || is_typed
}

impl Anchors {
    /// The ends of a slider, in SI units. The text's `value` becomes the anchor if it is new, or has left that range.
    fn range(&mut self, param: &Param, axis: usize, value: f64, unit: f64) -> RangeInclusive<f64> {
        let about = |anchor: f64| {
            let reach = if anchor == 0.0 { unit } else { anchor.abs() };
            let min = param.min.unwrap_or(anchor.min(param.max.unwrap_or(anchor)) - reach);
            min..=param.max.unwrap_or(anchor.max(min) + reach)
        };
        let anchor = self.0.entry((param.name.clone(), axis)).or_insert(value);
        let (range, round_off) = (about(*anchor), 1e-9 * value.abs());
        if value < range.start() - round_off || value > range.end() + round_off {
            *anchor = value;
        }
        about(*anchor)
    }
}

/// Whether a key that takes only whole numbers names this param.
pub fn is_counted(scene: &Node, param: &str) -> bool {
    let tables = scene.entries().iter().filter(|entry| entry.key != "input").flat_map(|entry| entry.node.one_or_more());
    let counts = tables.flat_map(|table| ["count", "links", "grid", "tiles", "seed"].map(|key| table.get(key)));
    counts.flatten().flat_map(text::words).any(|word| word == param)
}
