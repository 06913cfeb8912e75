//! A slider or a menu for each param.

use std::ops::RangeInclusive;

use eframe::egui::{Align, ComboBox, Context, DragValue, Label, Layout, Slider, SliderClamping, Ui};
use impel::internal::toml::Node;
use impel::internal::{Compiled, Gesture, Inspect, Param};
use impel_formula::Dimension;
use impel_render::Keep;

use super::{Desk, Run};
use crate::look::{self, named, section};
use crate::play::Order;
use crate::text::{Spot, WrittenUnit, tidy};

/// The most params that get a control.
const MOST_DIALS: usize = 200;

impl Desk {
    /// Sets the sliders, and so the tweaks, to what the scene has at the moment shown. Rewinding or a refusal changes that.
    pub(super) fn follow_params(&mut self) {
        if let Some(run) = self.run.as_mut().filter(|run| run.remote.has_obeyed() && !self.relay.is_busy()) {
            let frame = &run.remote.shown.frame;
            run.values.clone_from(&frame.state().params);
            self.relay.tweaks.refresh(|name| frame.param(name));
        }
    }

    pub(super) fn dials(&mut self, ui: &mut Ui) {
        let Some(run) = &mut self.run else { return };

        let (model, mut changed) = (run.scene.model().clone(), None);
        // A param with no range, menu or label is most likely a helper of those that have one.
        let is_offered =
            |param: &Param| param.min.or(param.max).is_some() || !param.choices.is_empty() || param.label != param.name;
        let (offered, helpers): (Vec<_>, Vec<_>) =
            (0..model.params.len().min(MOST_DIALS)).partition(|&place| is_offered(&model.params[place]));
        let groups = if offered.is_empty() { [helpers, offered] } else { [offered, helpers] };
        for (places, (title, open)) in
            groups.iter().zip([("Try", true), ("Other params", false)]).filter(|group| !group.0.is_empty())
        {
            section(ui, title, open, |ui| {
                places.iter().for_each(|&place| changed = changed.or(dial(ui, run, place).then_some(place)))
            });
        }
        if model.params.len() > MOST_DIALS {
            ui.weak(format!("Only the first {MOST_DIALS} params have controls."));
        }
        if let Some(place) = changed {
            let (param, shown) = (&model.params[place], &run.remote.shown);
            let value = run.values[param.slots.clone()].to_vec();
            self.relay.tweaks.set(&run.tree, Spot::Param(param.name.clone()), value.clone());
            let is_under_way = shown.halt.is_none() && (shown.frame.time() > 0.0 || self.controls.is_playing);
            if is_under_way && model.follows_live(place) && !self.relay.is_busy() {
                run.remote.order(Order::Act(Gesture { params: vec![(place, value)], ..Gesture::default() }));
            } else {
                self.relay.restart(Keep::AtLeast);
            }
        }
        if run.remote.shown.wants_restart {
            ui.colored_label(ui.visuals().warn_fg_color, "That also changes the start. Restart to see it.");
        }
        if !self.relay.tweaks.is_empty() {
            ui.horizontal(|ui| self.tweak_buttons(ui));
        }
    }

    fn tweak_buttons(&mut self, ui: &mut Ui) {
        if ui.button("Reset").on_hover_text("Go back to the values in the text").clicked() {
            self.relay.tweaks = Default::default();
            self.relay.restart(Keep::IfApt);
        }
        let write = eframe::egui::Button::new("Write into the text");
        let write = ui.add_enabled(self.relay.refusal.is_none(), write);
        if write.on_hover_text("Put the sliders' values and the dragged starts in the scene's text").clicked() {
            self.document.replace(&self.tweaked_text());
            self.relay.tweaks = Default::default();
        }
    }
}

/// Says whether the user changed it.
fn dial(ui: &mut Ui, run: &mut Run, place: usize) -> bool {
    let model = run.scene.model().clone();
    let (param, is_keyed) = (&model.params[place], model.animations.iter().any(|keyed| keyed.param == place));
    let before = run.values[param.slots.clone()].to_vec();
    ui.push_id(&param.name, |ui| {
        is_keyed.then(|| ui.disable());
        if !param.choices.is_empty() {
            return menu(ui, param, &mut run.values[param.slots.start]);
        }
        for (axis, slot) in param.slots.clone().enumerate() {
            let label = if before.len() > 1 {
                format!("{} {}", param.label, ["x", "y", "z"][axis])
            } else {
                param.label.clone()
            };
            Scale::of(run, place, axis).slider(ui, &label, &mut run.values[slot]);
        }
    });
    before != run.values[param.slots.clone()]
}

fn menu(ui: &mut Ui, param: &Param, value: &mut f64) {
    ui.add(Label::new(&param.label).wrap());
    let mut choice = (*value as usize).min(param.choices.len() - 1);
    let menu = ComboBox::from_id_salt("menu").width(ui.available_width()).truncate();
    let menu = menu.show_index(ui, &mut choice, param.choices.len(), |choice| param.choices[choice].as_str());
    if named(menu, &format!("{} menu", param.label)).changed() {
        *value = choice as f64;
    }
}

/// How a slider counts: in the unit that its param was written in.
struct Scale {
    unit: WrittenUnit,
    range: RangeInclusive<f64>,
    step: Option<f64>,
}

impl Scale {
    fn of(run: &Run, place: usize, axis: usize) -> Self {
        // The text's own value sets the range, which then holds still while the slider moves.
        let (param, value) = (&run.written.model().params[place], run.written.value(place)[axis]);
        let written = Spot::Param(param.name.clone()).written(&run.tree);
        let unit = written.and_then(WrittenUnit::of).unwrap_or(WrittenUnit { symbol: String::new(), size: 1.0 });
        let reach = if value == 0.0 { unit.size } else { value.abs() };
        let min = param.min.unwrap_or(value.min(param.max.unwrap_or(value)) - reach);
        let max = param.max.unwrap_or(value.max(min) + reach);
        let step = param.step.or(is_counted(&run.tree, &param.name).then_some(1.0)).map(|step| step / unit.size);
        Self { range: min / unit.size..=max / unit.size, step, unit }
    }

    fn slider(&self, ui: &mut Ui, label: &str, value: &mut f64) {
        let (before, span) = (*value / self.unit.size, self.range.end() - self.range.start());
        let (mut shown, spelled, context) = (before, figures(before), ui.ctx().clone());
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let suffix = if self.unit.symbol.is_empty() { String::new() } else { format!(" {}", self.unit.symbol) };
                let read = |text: &str| if text == spelled { Some(before) } else { read_number(&context, text) };
                let field =
                    DragValue::new(&mut shown).speed(self.step.unwrap_or(span / 200.0)).update_while_editing(false);
                let field = field.custom_formatter(|_, _| spelled.clone()).custom_parser(read).suffix(suffix);
                named(ui.add(field), &format!("{label} value"));
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(label).wrap()));
            });
        });
        ui.add_space(-6.0);
        ui.spacing_mut().slider_width = ui.available_width();
        let slider = Slider::new(&mut shown, self.range.clone()).show_value(false).clamping(SliderClamping::Edits);
        named(ui.add(slider.step_by(self.step.unwrap_or(0.0))), &format!("{label} slider"));
        if shown != before {
            *value = tidy(shown).parse().unwrap_or(shown) * self.unit.size;
        }
    }
}

/// Five figures, with no trailing zero.
fn figures(value: f64) -> String {
    tidy(format!("{value:.4e}").parse().unwrap_or(value))
}

/// Takes a decimal comma, unless it might part thousands.
fn read_number(context: &Context, text: &str) -> Option<f64> {
    let is_doubtful = text.trim().split_once(',').is_some_and(|(whole, rest)| rest.len() == 3 && whole != "0");
    let number = impel_formula::constant(&text.replace(',', "."), Some(Dimension::NONE)).ok().filter(|_| !is_doubtful);
    if number.is_none() {
        look::tell(context, format!("`{text:.40}` is not a plain number. Write one like 1500 or 1.5."));
    }
    number
}

/// Whether a key that takes only whole numbers names this param.
fn is_counted(scene: &Node, param: &str) -> bool {
    let tables = scene.entries().iter().flat_map(|entry| entry.node.one_or_more());
    let counts =
        tables.flat_map(|table| ["count", "links", "grid", "tiles", "seed"].map(|key| table.get(key))).flatten();
    let mut formulas = counts.flat_map(Node::one_or_more).filter_map(Node::text);
    formulas.any(|formula| {
        formula.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == param)
    })
}
