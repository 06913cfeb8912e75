//! The studio's fonts, colours and small widgets.

use eframe::egui::{
    self, Button, Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Frame, Margin,
    Painter, Pos2, Rect, Response, RichText, Role, Shape, Stroke, TextStyle, Theme, Ui, Vec2, WidgetInfo, pos2, vec2,
};
use impel_render::Rgba;

pub const ACCENT: Color32 = Color32::from_rgb(0x00, 0x72, 0xb2);
/// Below this width in points, as on a phone, panels go under the picture.
pub const NARROW: f32 = 760.0;

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    fonts.font_data.insert("Inter".into(), FontData::from_static(impel_render::FONT).into());
    fonts.families.entry(FontFamily::Proportional).or_default().insert(0, "Inter".into());
    fonts.families.entry(FontFamily::Monospace).or_default().push("Inter".into());
    context.set_fonts(fonts);
    context.options_mut(|options| options.fallback_theme = Theme::Light);
    context.all_styles_mut(|style| {
        let sizes =
            [(TextStyle::Small, 11.5), (TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Heading, 19.0)];
        style.text_styles.extend(sizes.map(|(kind, size)| (kind, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(13.0));
        style.spacing.item_spacing = vec2(8.0, 6.0);
        style.spacing.button_padding = vec2(9.0, 4.0);
        style.spacing.interact_size.y = 24.0;
        style.spacing.icon_width = 16.0;
        style.spacing.slider_rail_height = 6.0;
        style.interaction.selectable_labels = false;
        paint_style(&mut style.visuals);
    });
}

fn paint_style(visuals: &mut egui::Visuals) {
    let pick = |light, dark| color(Rgba::hex(if visuals.dark_mode { dark } else { light }));
    let [panel, ink, control, edge, chosen] = [
        pick(0xffffff, 0x1a1f29),
        pick(0x262e3a, 0xdfe4ec),
        pick(0xe9edf2, 0x303849),
        pick(0xd9dee6, 0x333b4b),
        pick(0x9fd0f0, 0x1c5f92),
    ];
    visuals.text_edit_bg_color = Some(pick(0xf5f6f8, 0x11151c));
    visuals.weak_text_color = Some(pick(0x667085, 0x97a1b3));
    visuals.faint_bg_color = pick(0xf3f4f6, 0x222936);
    (visuals.error_fg_color, visuals.warn_fg_color) = (pick(0xc0271d, 0xff8a80), pick(0x985c00, 0xffc857));
    (visuals.panel_fill, visuals.window_fill) = (panel, panel);
    (visuals.selection.bg_fill, visuals.selection.stroke.color) = (chosen, ink);
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = egui::style::HandleShape::Circle;
    visuals.window_corner_radius = CornerRadius::same(10);
    let widgets = &mut visuals.widgets;
    (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) = (control, control);
    widgets.noninteractive.bg_stroke.color = edge;
    for kind in [&mut widgets.noninteractive, &mut widgets.inactive, &mut widgets.hovered, &mut widgets.active] {
        (kind.fg_stroke.color, kind.corner_radius) = (ink, CornerRadius::same(6));
    }
}

pub fn color(Rgba([r, g, b, a]): Rgba) -> Color32 {
    Color32::from_rgba_unmultiplied(r, g, b, a)
}

/// The `k`th of the colours that tell lines and bars apart.
pub fn series(ui: &Ui, k: usize) -> Color32 {
    color(impel_render::Theme::on(Rgba(ui.visuals().panel_fill.to_array())).series(k))
}

/// The frame of a panel.
pub fn panel(ui: &Ui, across: i8, down: i8) -> Frame {
    Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(across, down))
}

/// The button of a dialog's main action.
pub fn main_button(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).color(Color32::WHITE)).fill(ACCENT)
}

/// A heading that folds what is under it.
pub fn section(ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Ui)) {
    ui.separator();
    egui::CollapsingHeader::new(RichText::new(title).size(15.0)).default_open(open).show_unindented(ui, body);
}

/// Gives a control that shows no words a name, for screen readers and tests.
pub fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// A sentence, from a message that begins with a small letter.
pub fn sentence(message: impl ToString) -> String {
    let message = message.to_string();
    let mut letters = message.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// Says something for a few seconds, at the top of the window.
pub fn tell(context: &Context, text: String) {
    let until = context.input(|input| input.time) + 2.5 + 0.04 * text.len() as f64;
    context.data_mut(|data| data.insert_temp(egui::Id::unique("told"), (text, until)));
    context.request_repaint();
}

/// Shows what was last told, while it is fresh.
pub fn show_told(context: &Context) {
    let (id, now) = (egui::Id::unique("told"), context.input(|input| input.time));
    let told = context.data(|data| data.get_temp::<(String, f64)>(id));
    if let Some((text, until)) = told.filter(|(_, until)| now < *until) {
        let area = egui::Area::new(id).anchor(egui::Align2::CENTER_TOP, [0.0, 56.0]).order(egui::Order::Tooltip);
        area.interactable(false).show(context, |ui| {
            ui.set_max_width((context.content_rect().width() - 60.0).min(560.0));
            Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| ui.label(text));
        });
        context.request_repaint_after_secs((until - now) as f32);
    }
}

/// A card that stands on the bottom of a rectangle. Gives its height.
pub fn badge(ui: &mut Ui, within: Rect, text: &str, ink: Color32) -> f32 {
    let font = TextStyle::Body.resolve(ui.style());
    let galley = ui.painter().layout(text.into(), font, ink, (within.width() - 60.0).clamp(80.0, 560.0));
    let size = galley.size() + vec2(24.0, 14.0);
    let card = Rect::from_min_size(pos2(within.center().x - 0.5 * size.x, within.bottom() - size.y), size);
    let edge = Stroke::new(1.0, ink.gamma_multiply(0.4));
    ui.painter().rect(card, 9.0, ui.visuals().panel_fill, edge, egui::StrokeKind::Outside);
    ui.painter().galley(card.min + vec2(12.0, 7.0), galley, ink);
    let response = ui.interact(card, ui.scope_id().with(text), egui::Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    size.y
}

/// The pictures on buttons.
#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Play,
    Pause,
    Restart,
    Back,
    Forward,
    Close,
}

/// A round button with a picture, and a name that shows on hovering.
pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str, hint: &str) -> Response {
    let is_main = matches!(icon, Icon::Play | Icon::Pause);
    let side = if is_main {
        38.0
    } else if icon == Icon::Close {
        22.0
    } else {
        32.0
    };
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(side), egui::Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    let visuals = ui.style().interact(&response);
    let (paper, ink) = if is_main { (ACCENT, Color32::WHITE) } else { (visuals.weak_bg_fill, visuals.text_color()) };
    ui.painter().circle_filled(rect.center(), 0.5 * side + visuals.expansion, paper);
    icon.paint(ui.painter(), rect.center(), 0.2 * side, ink);
    response.on_hover_text(format!("{name}{hint}"))
}

impl Icon {
    fn paint(self, painter: &Painter, centre: Pos2, size: f32, ink: Color32) {
        let at = |x: f32, y: f32| centre + vec2(x, y) * size;
        let wedge = |corners: [Pos2; 3]| painter.add(Shape::convex_polygon(corners.into(), ink, Stroke::NONE));
        let bar = |a: f32, b: f32| painter.rect_filled(Rect::from_two_pos(at(a, -0.95), at(b, 0.95)), 1.0, ink);
        let pen = Stroke::new(1.8, ink);
        match self {
            Self::Play => _ = wedge([at(-0.7, -1.05), at(1.15, 0.0), at(-0.7, 1.05)]),
            Self::Pause => _ = [bar(-0.8, -0.22), bar(0.22, 0.8)],
            Self::Forward => _ = [wedge([at(-0.9, -0.95), at(0.5, 0.0), at(-0.9, 0.95)]), bar(0.55, 0.9)],
            Self::Back => _ = [wedge([at(0.9, 0.95), at(-0.5, 0.0), at(0.9, -0.95)]), bar(-0.9, -0.55)],
            Self::Close => _ = [-0.8, 0.8].map(|x| painter.line_segment([at(x, -0.8), at(-x, 0.8)], pen)),
            Self::Restart => {
                let arc = (0..=20).map(|k| centre + Vec2::angled(0.26 * k as f32 - 2.3) * size * 1.05);
                painter.add(Shape::line(arc.collect(), pen));
                wedge([at(-1.3, -1.35), at(-0.15, -0.25), at(-1.3, -0.2)]);
            }
        }
    }
}
