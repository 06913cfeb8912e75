//! The controls of a preview: the clip, the chains and their feel.

use std::ops::RangeInclusive;

use eframe::egui::{
    Align, Button, ComboBox, Key, Label, Layout, Modifiers, Panel, ScrollArea, Slider, SliderClamping, Ui, Vec2,
};
use impel_formula::Dimension;
use impel_gltf::{Chain, Dial, Preset, Setup, Spring};

use super::{Output, Preview};
use crate::fields::Number;
use crate::look::{self, Icon, icon_button, main_button, named, section};
use crate::text::WrittenUnit;

/// A number's name, the unit that it is shown in with that unit's size, and its kind.
fn number<'a>(name: &'a str, (symbol, size, kind): (&str, f64, Dimension), allowed: RangeInclusive<f64>) -> Number<'a> {
    Number { unit: WrittenUnit { symbol: symbol.into(), size }, allowed, ..Number::new(name, Some(kind), 1.0) }
}

const PLAIN: (&str, f64, Dimension) = ("", 1.0, Dimension::NONE);

/// A dial's name, its unit, and the end of its slider in SI units.
fn describe(dial: Dial) -> (&'static str, (&'static str, f64, Dimension), f64) {
    match dial {
        Dial::Stiffness => ("Stiffness", ("Hz", 1.0, Dimension::FREQUENCY), 8.0),
        Dial::Damping => ("Damping", PLAIN, 1.5),
        Dial::Drag => ("Air drag", ("/s", 1.0, Dimension::FREQUENCY), 10.0),
        Dial::Gravity => ("Gravity", PLAIN, 60.0),
        Dial::Limit => ("Angle limit", ("°", 1_f64.to_radians(), Dimension::ANGLE), 160_f64.to_radians()),
        Dial::Radius => ("Thickness", PLAIN, 0.25),
    }
}

/// A slider over the usual values, and a field that takes any that is allowed.
fn slider(ui: &mut Ui, number: Number, value: &mut f64, usual: RangeInclusive<f64>) {
    let number = Number { speed: (usual.end() - usual.start()) / 200.0, ..number };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        ui.allocate_ui([86.0, 20.0].into(), |ui| {
            ui.take_available_width();
            ui.add(Label::new(number.name).truncate());
        });
        ui.spacing_mut().slider_width = (ui.available_width() - 82.0).max(20.0);
        number.slider(ui, value, usual, None);
        number.field(ui, value, [74.0, 22.0].into());
    });
}

impl Preview {
    pub(super) fn read_keys(&mut self, ui: &Ui) {
        let is_pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        self.is_playing ^= is_pressed(Key::Space);
        is_pressed(Key::F).then(|| self.view.viewpoint = Default::default());
        let Some(clip) = self.model.clips().get(self.clip) else { return };
        let (frame, is_idle) = (1.0 / self.setup.fps, ui.memory(|memory| memory.focused().is_none()));
        for (key, time) in [
            (Key::ArrowLeft, self.time - frame),
            (Key::ArrowRight, self.time + frame),
            (Key::Home, clip.start),
            (Key::R, clip.start),
        ] {
            if is_idle && is_pressed(key) {
                (self.time, self.is_playing) = (time.min(clip.end).max(clip.start), self.is_playing && key == Key::R);
            }
        }
    }

    pub(super) fn transport(&mut self, ui: &mut Ui) {
        let clips = self.model.clips();
        ui.allocate_ui_with_layout([ui.available_width(), 38.0].into(), Layout::left_to_right(Align::Center), |ui| {
            let (icon, name) = if self.is_playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
            self.is_playing ^= icon_button(ui, icon, name, " (space)").clicked();
            let menu = ComboBox::from_id_salt("clip").width(130.0).truncate();
            if named(menu.show_index(ui, &mut self.clip, clips.len(), |clip| clips[clip].label.as_str()), "Clip")
                .changed()
            {
                self.time = clips[self.clip].start;
            }
            ui.spacing_mut().slider_width = (ui.available_width() - 66.0).max(20.0);
            let bar = Slider::new(&mut self.time, clips[self.clip].start..=clips[self.clip].end)
                .show_value(false)
                .smart_aim(false);
            self.is_playing &= !named(ui.add(bar.clamping(SliderClamping::Edits)), "Scrub").changed();
            ui.label(format!("{:.2} s", self.time));
        });
    }

    pub(super) fn panel(&mut self, ui: &mut Ui) -> Option<Output> {
        let buttons = Panel::bottom("write").resizable(false).frame(look::panel(ui, 0, 8)).show(ui, |ui| {
            let can_bake = !self.setup.chains.is_empty() && !self.model.clips().is_empty();
            let row = ui.horizontal(|ui| {
                let bake = ui.add_enabled(can_bake, main_button("Bake…")).clicked().then_some(Output::Bake);
                bake.or(ui.button("Save the set-up…").clicked().then_some(Output::Setup))
            });
            row.inner
        });
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.set_width(ui.available_width() - 6.0);
            ui.heading("Chains");
            self.chain_list(ui);
            if let Some(place) = self.setup.chains.iter().position(|chain| Some(chain.bone) == self.chosen) {
                section(ui, "Feel", true, |ui| self.feel(ui, place));
            }
            section(ui, "All chains", true, |ui| shared_settings(ui, &mut self.setup));
        });
        buttons.inner
    }

    pub(super) fn add_chain(&mut self, bone: usize) {
        let preset = self.suggestions.iter().find(|likely| likely.bone == bone).and_then(|likely| likely.preset);
        self.trouble = self.setup.add_chains(&self.model, &[bone], preset).err().map(|error| error.to_string());
        (self.chosen, self.view.is_stale) = (Some(bone), true);
    }

    fn chain_list(&mut self, ui: &mut Ui) {
        let (nodes, mut removed, mut added) = (self.model.nodes(), None, None);
        ScrollArea::vertical().id_salt("chains").max_height(170.0).auto_shrink([false, true]).show(ui, |ui| {
            for chain in &self.setup.chains {
                let label = &nodes[chain.bone].label;
                ui.horizontal(|ui| {
                    removed = removed.or(icon_button(ui, Icon::Close, &format!("Remove {label}"), "")
                        .clicked()
                        .then_some(chain.bone));
                    if ui.add(Button::selectable(self.chosen == Some(chain.bone), label).truncate()).clicked() {
                        self.chosen = Some(chain.bone);
                    }
                });
            }
            for likely in self.suggestions.iter().filter(|likely| self.figure.swings.get(likely.bone) != Some(&true)) {
                let button = ui.add(Button::new(format!("Add {}", nodes[likely.bone].label)).truncate());
                added = added.or(button.clicked().then_some(likely.bone));
            }
        });
        ui.weak("Click a joint in the picture to start a chain there.");
        added.into_iter().for_each(|bone| self.add_chain(bone));
        self.setup.chains.retain(|chain| Some(chain.bone) != removed);
        self.view.is_stale |= removed.is_some();
    }

    fn feel(&mut self, ui: &mut Ui, place: usize) {
        let chain = &mut self.setup.chains[place];
        ui.horizontal_wrapped(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (4.0, 7.0);
            for preset in Preset::ALL {
                let is_used = chain.springs.is_empty() && chain.feel == preset.feel();
                if ui.add(Button::new(preset.name()).selected(is_used)).clicked() {
                    self.trouble = chain.use_preset(&self.model, preset).err().map(|error| error.to_string());
                }
            }
        });
        if !chain.springs.is_empty() {
            return spring_sliders(ui, &mut chain.springs);
        }
        Dial::ALL.into_iter().for_each(|dial| dial_sliders(ui, chain, dial));
        slider(ui, number("Sag", PLAIN, 0.0..=1.0), &mut chain.sag, 0.0..=1.0);
        let mut varies = Dial::ALL.iter().any(|&dial| chain.feel[dial].len() > 1);
        if ui.checkbox(&mut varies, "Vary from root to tip").changed() {
            for dial in Dial::ALL {
                let first = chain.feel[dial][0];
                chain.feel[dial] = vec![first; if varies { 2 } else { 1 }];
            }
        }
        let (feel, sag) = (chain.feel.clone(), chain.sag);
        if self.setup.chains.len() > 1 && ui.button("Give every chain this feel").clicked() {
            for chain in &mut self.setup.chains {
                chain.joints_only |= !std::mem::take(&mut chain.springs).is_empty();
                (chain.feel, chain.sag) = (feel.clone(), sag);
            }
        }
    }
}

/// The label of one of a setting's values along a chain.
fn name_along(name: &str, k: usize, last: usize) -> String {
    match k {
        0 => name.into(),
        _ if k == last => "  at the tip".into(),
        _ => format!("  at {k}/{last}"),
    }
}

/// An avatar's own settings, in VRM's units: one slider for each, or one a joint where the joints differ.
fn spring_sliders(ui: &mut Ui, springs: &mut [Spring]) {
    type Setting = fn(&mut Spring) -> &mut f64;
    let settings: [(&str, Setting, f64, f64); 4] = [
        ("Stiffness", |spring| &mut spring.stiffness, 4.0, 1000.0),
        ("Drag force", |spring| &mut spring.drag_force, 1.0, 1.0),
        ("Gravity power", |spring| &mut spring.gravity_power, 2.0, 1000.0),
        ("Hit radius", |spring| &mut spring.hit_radius, 0.5, 1000.0),
    ];
    ui.weak("The avatar's own spring bones. A preset replaces them.");
    for (name, setting, usual, most) in settings {
        let first = *setting(&mut springs[0]);
        let together = if springs.iter_mut().all(|spring| *setting(spring) == first) { springs.len() } else { 1 };
        let last = springs.len() / together - 1;
        for (k, group) in springs.chunks_mut(together).enumerate() {
            let mut value = *setting(&mut group[0]);
            let label = name_along(name, k, last);
            ui.push_id((name, k), |ui| slider(ui, number(&label, PLAIN, 0.0..=most), &mut value, 0.0..=usual));
            group.iter_mut().for_each(|spring| *setting(spring) = value);
        }
    }
}

/// One for each of a dial's values along the chain.
fn dial_sliders(ui: &mut Ui, chain: &mut Chain, dial: Dial) {
    let ((name, unit, end), last) = (describe(dial), chain.feel[dial].len() - 1);
    for (k, value) in chain.feel[dial].iter_mut().enumerate() {
        let name = name_along(name, k, last);
        ui.push_id((dial.key(), k), |ui| slider(ui, number(&name, unit, dial.range()), value, 0.0..=end));
    }
}

fn shared_settings(ui: &mut Ui, setup: &mut Setup) {
    slider(ui, number("Blend", PLAIN, 0.0..=1.0), &mut setup.blend, 0.0..=1.0);
    for (axis, name) in ["Wind x", "Wind y", "Wind z"].into_iter().enumerate() {
        slider(ui, number(name, ("", 1.0, Dimension::SPEED), -1000.0..=1000.0), &mut setup.wind[axis], -10.0..=10.0);
    }
    slider(ui, number("Gusts", PLAIN, 0.0..=10.0), &mut setup.gusts, 0.0..=2.0);
    ui.horizontal(|ui| {
        ui.checkbox(&mut setup.looped, "Seamless loop");
        number("Keys a second", ("fps", 1.0, Dimension::FREQUENCY), Setup::FPS).field(ui, &mut setup.fps, Vec2::ZERO);
    });
}
