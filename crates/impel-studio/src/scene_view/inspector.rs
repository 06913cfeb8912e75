//! The selected body's numbers, and each force on it.

use eframe::egui::{Align, Button, Color32, Label, Layout, RichText, Sense, Ui, Vec2};
use glam::DVec3;
use impel::internal::{Column, Inspect, Mobility};
use impel_render::show as spell;

use super::Run;
use crate::look::{self, Icon, icon_button};

const FIGURES: i32 = 4;

/// Gives the formula of a number that the user clicked, to plot.
pub fn show(ui: &mut Ui, run: &mut Run) -> Option<String> {
    let (shown, dimensions) = (&run.remote.shown, run.scene.dimensions());
    let (frame, bodies) = (&shown.frame, shown.frame.view());
    let row = bodies.index_of(run.look.selected?)?;
    let name = frame.view().name(row);
    ui.separator();
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if icon_button(ui, Icon::Close, "Deselect", "").clicked() {
                run.look.selected = None;
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(&name).size(15.0)).truncate())
            });
        });
    });
    let vector = |vector: DVec3| {
        let components = vector.to_array().map(|component| spell(component, vector.length(), FIGURES));
        format!("({})", components[..dimensions].join(", "))
    };
    let number = |column: Column| spell(bodies.column(column)[row], 0.0, FIGURES);
    let (velocity, spin) = (bodies.vector(Column::VELOCITY, row), bodies.vector(Column::SPIN, row));
    let mut numbers = vec![
        ("Mass", "m", number(Column::MASS)),
        ("Position", "pos", vector(bodies.vector(Column::POSITION, row))),
        ("Velocity", "vel", vector(velocity)),
        ("Speed", "speed", spell(velocity.length(), 0.0, FIGURES)),
        ("Acceleration", "acc", vector(frame.accelerations()[row])),
    ];
    if spin != DVec3::ZERO {
        numbers.push(("Spin", "spin", if dimensions == 2 { number(Column::SPIN[2]) } else { vector(spin) }));
    }
    let own = &frame.model().groups[bodies.groups()[row] as usize].vars;
    let vars = frame
        .model()
        .var_names()
        .filter_map(|var| Some((var, frame.model().var(var).filter(|var| own.contains(var))?)));
    numbers.extend(vars.map(|(var, column)| (var, var, number(column))));

    let mut plotted = None;
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 20.0);
        for (label, key, value) in numbers {
            line(ui, &value, |ui| {
                let button = ui.add(Button::new(RichText::new(label).weak()).frame(false));
                if button.on_hover_text(format!("Plot {name}.{key}")).clicked() {
                    plotted = Some(format!("{name}.{key}"));
                }
            });
        }
        ui.add_space(5.0);
        for (label, color, force) in &shown.forces {
            line(ui, &vector(*force), |ui| swatch(ui, look::color(*color), label));
        }
        match bodies.mobilities()[row] {
            Mobility::Free if shown.forces.is_empty() => _ = ui.weak("No force acts on it."),
            Mobility::Free => line(ui, &vector(net(&shown.forces)), |ui| _ = ui.label("Net force")),
            Mobility::Fixed => _ = ui.weak("It is fixed. To move it, pause, restart and drag it."),
            Mobility::Driven => _ = ui.weak("It follows its path or its keys, so it cannot be dragged."),
        }
    });
    plotted
}

/// The sum of forces, in which what is only round-off reads as zero.
fn net(forces: &[(String, impel_render::Rgba, DVec3)]) -> DVec3 {
    let (sum, sizes) =
        forces.iter().fold((DVec3::ZERO, 0.0), |(sum, sizes), force| (sum + force.2, sizes + force.2.length()));
    if sum.length() > 1e-6 * sizes { sum } else { DVec3::ZERO }
}

/// A row with a value on the right.
pub fn line(ui: &mut Ui, value: &str, label: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(RichText::new(value).size(13.0));
            ui.with_layout(Layout::left_to_right(Align::Center), label);
        });
    });
}

fn swatch(ui: &mut Ui, color: Color32, label: &str) {
    let (dot, _) = ui.allocate_exact_size(Vec2::splat(9.0), Sense::hover());
    ui.painter().circle_filled(dot.center(), 4.5, color);
    ui.add(Label::new(label).truncate());
}
