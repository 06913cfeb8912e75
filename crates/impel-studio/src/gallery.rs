//! The examples, each as a card with a picture.

use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{
    Align2, CentralPanel, ColorImage, CursorIcon, FontId, Rect, RichText, Role, ScrollArea, Sense, Stroke, StrokeKind,
    Ui, WidgetInfo, text::LayoutJob, vec2,
};
use impel::Scene;
use impel::internal::{Arrows, Compiled, EXAMPLES, Example};
use impel_render::{Foresight, Stage};

use crate::look::{self, ACCENT};
use crate::play::{Look, Painter, Player};
use crate::screen::{self, Screen};
use crate::task::{Crew, Deadline, Task, collect};

/// A card's picture is laid out at this size, and painted at `DENSITY` times it.
const PICTURE: [u32; 2] = [400, 250];
const DENSITY: f64 = 1.2;
/// It shows this share of the scene's duration, or as much as there is time for.
const MOMENT: f64 = 0.4;
const PATIENCE: Duration = Duration::from_millis(150);
const LEAST_WIDTH: f32 = 210.0;
const WIDEST_PAGE: f32 = 1240.0;
const GAP: f32 = 16.0;
const CAPTION: f32 = 62.0;

pub struct Gallery {
    /// For each example, once it has been tried.
    pictures: Vec<Option<Screen>>,
    painting: Option<Task<(usize, Option<Arc<ColorImage>>)>>,
}

impl Default for Gallery {
    fn default() -> Self {
        Self { pictures: EXAMPLES.iter().map(|_| None).collect(), painting: None }
    }
}

impl Gallery {
    /// Gives the example that was clicked.
    pub fn show(&mut self, ui: &mut Ui, crew: &Crew) -> Option<&'static Example> {
        if let Some(Ok((place, picture))) = collect(&mut self.painting, Duration::ZERO) {
            let screen = self.pictures[place].insert(Screen::default());
            picture.into_iter().for_each(|picture| screen.set(ui, picture));
        }
        let (mut chosen, mut wanted) = (None, None);
        let page = CentralPanel::no_frame().frame(look::panel(ui, 0, 0).fill(ui.visuals().faint_bg_color));
        page.show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                for (place, rect) in layout(ui).into_iter().enumerate() {
                    chosen =
                        chosen.or(card(ui, rect, &EXAMPLES[place], self.pictures[place].as_ref()).then_some(place));
                    wanted =
                        wanted.or(Some(place).filter(|_| self.pictures[place].is_none() && ui.is_rect_visible(rect)));
                }
            });
        });
        if let Some(place) = wanted.filter(|_| self.painting.is_none() && chosen.is_none()) {
            self.pictures[place] = Some(Screen::default());
            self.painting = Some(crew.start(move || (place, picture(&EXAMPLES[place]))));
        }
        chosen.map(|place| &EXAMPLES[place])
    }
}

/// Writes the heading, and gives each card's place under it.
fn layout(ui: &mut Ui) -> Vec<Rect> {
    let width = (ui.available_width() - 2.0 * GAP).min(WIDEST_PAGE);
    ui.add_space(22.0);
    ui.vertical_centered(|ui| {
        ui.set_max_width(width);
        ui.label(RichText::new("Write down the forces, get the motion.").size(if width > 520.0 { 28.0 } else { 18.0 }));
        ui.weak("Pick a scene to play with. Move its sliders, throw its bodies, rewind it, or rewrite it.");
    });
    ui.add_space(16.0);
    let columns = (((width + GAP) / (LEAST_WIDTH + GAP)) as usize).max(2);
    let across = (width + GAP) / columns as f32 - GAP;
    let size = vec2(across, across * PICTURE[1] as f32 / PICTURE[0] as f32 + CAPTION).round();
    let rows = EXAMPLES.len().div_ceil(columns);
    let (grid, _) = ui.allocate_exact_size(vec2(ui.available_width(), rows as f32 * (size.y + GAP)), Sense::hover());
    let corner = grid.center_top() - vec2(0.5 * width, 0.0);
    let place = |k: usize| vec2((k % columns) as f32, (k / columns) as f32) * (size + vec2(GAP, GAP));
    (0..EXAMPLES.len()).map(|k| Rect::from_min_size((corner + place(k)).round(), size)).collect()
}

/// Says whether it was clicked.
fn card(ui: &Ui, rect: Rect, example: &Example, picture: Option<&Screen>) -> bool {
    let response =
        ui.interact(rect, ui.scope_id().with(example.name), Sense::click()).on_hover_cursor(CursorIcon::PointingHand);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, example.title()));
    let (visuals, painter) = (ui.visuals(), ui.painter());
    let is_lit = response.hovered() || response.has_focus();
    let edge = if is_lit { Stroke::new(2.0, ACCENT) } else { visuals.widgets.noninteractive.bg_stroke };
    painter.rect(rect, 8.0, visuals.panel_fill, edge, StrokeKind::Outside);
    picture.inspect(|picture| picture.paint(ui, rect.with_max_y(rect.bottom() - CAPTION).shrink(4.0)));
    let mut title = LayoutJob::simple(
        example.title().into(),
        FontId::proportional(14.0),
        visuals.text_color(),
        rect.width() - 20.0,
    );
    title.wrap.max_rows = 2;
    painter.galley(rect.left_bottom() + vec2(10.0, 3.0 - CAPTION), painter.layout_job(title), visuals.text_color());
    let corner = rect.left_bottom() + vec2(10.0, -7.0);
    painter.text(corner, Align2::LEFT_BOTTOM, example.name, FontId::monospace(11.0), visuals.weak_text_color());
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    response.clicked()
}

fn picture(example: &Example) -> Option<Arc<ColorImage>> {
    let scene = Scene::example(example.name).ok()?;
    let (until, look) =
        (MOMENT * scene.duration(), Look { guides: false, arrows: Arrows::default(), ..Look::of(scene.model()) });
    let (foresight, deadline) = (Foresight { until, effort: 3e5, arrows: look.arrows }, Deadline::after(PATIENCE / 2));
    let mut player = Player::new(scene, |start| Stage::set_while(start, foresight, &|| !deadline.has_passed())).ok()?;
    player.watch(&[], look.trails);
    player.run(until, Deadline::after(PATIENCE));
    let frame = player.frame();
    let camera = look.camera(&player.stage, &frame, PICTURE, DENSITY);
    Some(screen::picture(Painter::default().paint(&player, &frame, &camera, &look, false)))
}
