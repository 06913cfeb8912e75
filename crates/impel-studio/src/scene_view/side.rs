//! The panel beside the picture: what to try, the sliders, the switches, and the numbers.

use eframe::egui::{Key, Label, ScrollArea, TextEdit, Ui};
use impel::internal::{Compiled, Inspect, Mobility};

use super::{SceneView, inspector};
use crate::look::{named, section};

/// The most plots at once.
const MOST_PLOTS: usize = 4;

impl SceneView {
    pub(super) fn side(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.set_width(ui.available_width() - 6.0);
            let Some(run) = &self.run else { return };
            ui.add(Label::new(eframe::egui::RichText::new(self.title()).heading()).wrap());
            for paragraph in run.scene.about().split("\n\n").filter(|paragraph| !paragraph.trim().is_empty()) {
                ui.label(paragraph.split_whitespace().collect::<Vec<_>>().join(" "));
            }
            let is_large = run.scene.model().is_crowded();
            self.dials(ui);
            if let Some(run) = &mut self.run
                && let Some(formula) = inspector::show(ui, run)
            {
                self.plot(ui, formula);
            }
            section(ui, "Show", true, |ui| {
                self.switches(ui);
                self.formula_field(ui);
            });
            self.controls.shows_energy = false;
            // A crowd's potential energy costs about as much as a step.
            let few = !is_large || self.run.as_ref().is_some_and(|run| run.remote.shown.frame.bodies().len() <= 1000);
            section(ui, "Energy", few, |ui| {
                self.controls.shows_energy = true;
                if let Some(run) = &mut self.run
                    && let Some(energy) = &run.remote.shown.energy
                {
                    run.bars.show(ui, energy);
                }
            });
        });
    }

    fn switches(&mut self, ui: &mut Ui) {
        let Some(run) = &mut self.run else { return };
        let (look, mut fits) = (&mut run.look, false);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 10.0;
            ui.checkbox(&mut look.arrows.velocity, "Velocity");
            ui.checkbox(&mut look.arrows.acceleration, "Acceleration");
            ui.checkbox(&mut look.arrows.forces, "Forces");
            ui.checkbox(&mut look.trails, "Trails");
            ui.checkbox(&mut look.guides, "Grid");
            let reset = eframe::egui::Button::new("Reset view");
            fits =
                ui.add_enabled(look.viewpoint != Default::default(), reset).on_hover_text("Reset view (F)").clicked();
        });
        if fits {
            self.fit();
        }
    }

    fn formula_field(&mut self, ui: &mut Ui) {
        let Some(run) = &self.run else { return };
        let (frame, bodies) = (&run.remote.shown.frame, run.remote.shown.frame.view());
        let row = bodies.mobilities().iter().position(|&mobility| mobility == Mobility::Free);
        let first = row.map_or("ball".into(), |row| frame.view().name(row));
        let hint = format!("Plot {first}.y, energy, or any formula");
        let field = TextEdit::singleline(&mut self.controls.draft)
            .hint_text(hint)
            .margin(eframe::egui::vec2(8.0, 5.0))
            .desired_width(f32::INFINITY);
        let field = named(ui.add(field), "Formula to plot");
        let field = field.on_hover_text(format!("Press Enter to plot it. Also: {first}.vx against {first}.x"));
        let draft = self.controls.draft.trim().to_owned();
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !draft.is_empty() {
            match crate::play::mistake_in_plot(&run.scene, &draft) {
                None => {
                    self.controls.draft.clear();
                    self.plot(ui, draft);
                }
                Some(_) => field.request_focus(),
            }
            self.controls.refused = self.controls.draft.clone();
        }
        let is_refused = !self.controls.draft.is_empty() && self.controls.draft == self.controls.refused;
        if let Some(run) = self.run.as_ref().filter(|_| is_refused)
            && let Some(why) = crate::play::mistake_in_plot(&run.scene, self.controls.draft.trim())
        {
            ui.colored_label(ui.visuals().error_fg_color, crate::look::sentence(why));
        }
    }

    fn plot(&mut self, ui: &Ui, formula: String) {
        let formulas = &mut self.controls.formulas;
        if formulas.len() >= MOST_PLOTS {
            crate::look::tell(ui.ctx(), format!("There is room for {MOST_PLOTS} plots. Close one first."));
        } else if !formulas.contains(&formula) {
            formulas.push(formula);
        }
    }
}
