//! The two pictures of a model, with its bones over them.

use eframe::egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, Rect, Sense, Stroke, Ui, vec2};
use glam::{DAffine3, DVec2, DVec3};
use impel_gltf::{Collider, Form};
use impel_render::{Camera, Canvas, Image, Theme, Viewpoint, draw_meshes};
use serde_json::{Map, Value, json};

use super::Preview;
use super::figure::is_in;
use crate::look::{self, ACCENT};
use crate::screen::{self, FirstButton, Screen};

/// How near a click must be to a joint, in points.
const REACH: f32 = 14.0;
/// Where the camera first stands, in radians about the vertical and upward: before an upright figure, and beside a long one.
const STANDPOINTS: [DVec2; 2] = [DVec2::new(0.5, 0.15), DVec2::new(1.15, 0.25)];
const BONE: Color32 = Color32::from_rgb(0x55, 0x62, 0x75);
const SWINGING: Color32 = Color32::from_rgb(0xd5, 0x5e, 0x00);

#[derive(Default)]
pub struct View {
    pub viewpoint: Viewpoint,
    /// Whether the motions have changed since the pictures were painted.
    pub is_stale: bool,
    /// What else those depend on: the time, the viewpoint, and their pixels.
    painted: Option<(f64, Viewpoint, [u32; 2])>,
    /// A clip, and the box that holds it.
    bounds: Option<(usize, [DVec3; 2])>,
    screens: [Screen; 2],
    canvas: Canvas,
    image: Image,
    /// Each bone's head in the second picture.
    joints: Vec<(usize, Pos2)>,
}

impl Preview {
    pub(super) fn pictures(&mut self, ui: &mut Ui) {
        let room = ui.max_rect();
        ui.painter().rect_filled(room, 0.0, look::color(Theme::PAPER));
        let halves = if room.aspect_ratio() > 1.0 {
            room.split_left_right_at_fraction(0.5)
        } else {
            room.split_top_bottom_at_fraction(0.5)
        };
        let halves = [halves.0, halves.1].map(|half| screen::fitted(ui, half.shrink(1.0)));
        let (size, density) = (halves[0].0, ui.pixels_per_point());
        let pixels = size.map(|side| (side as f32 * density).round() as u32);
        let key = Some((self.time, self.view.viewpoint, pixels));
        let is_stale = std::mem::take(&mut self.view.is_stale);
        let (camera, lens) = (self.camera(size, is_stale), self.camera(pixels, false));
        let is_stale = is_stale || std::mem::replace(&mut self.view.painted, key) != key;
        self.figure.tint(&self.model, &self.setup);
        for (half, name) in ["Before", "After"].into_iter().enumerate() {
            let (rect, pose, view) = (halves[half].1, self.motions[half].pose(&self.model, self.time), &mut self.view);
            if is_stale {
                view.canvas.paint(&draw_meshes(&lens, Theme::PAPER, self.figure.meshes(&pose)), &mut view.image);
                view.screens[half].set(ui, screen::picture(&view.image));
            }
            view.screens[half].paint(ui, rect);
            let painter = ui.painter_at(rect.expand(1.0));
            painter.rect_stroke(
                rect,
                0.0,
                Stroke::new(1.0, BONE.gamma_multiply(0.2)),
                eframe::egui::StrokeKind::Outside,
            );
            painter.text(
                rect.center_top() + vec2(0.0, 14.0),
                Align2::CENTER_TOP,
                name,
                FontId::proportional(18.0),
                BONE,
            );
            self.setup.colliders.iter().for_each(|collider| self.collider(&painter, rect, &camera, &pose, collider));
            self.skeleton(&painter, rect, &camera, &pose);
            self.point_at(ui, rect, &camera, name);
        }
        let hint = match &self.trouble {
            Some(why) => Some((look::sentence(why), ui.visuals().error_fg_color)),
            None if self.model.clips().is_empty() => Some((
                "There is no clip. Export the model with its animations, or give an avatar a --motion.".into(),
                ui.visuals().warn_fg_color,
            )),
            None if self.setup.chains.is_empty() => {
                Some(("Click the first joint that should swing.".into(), ui.visuals().text_color()))
            }
            None if self.baking.is_some() => Some(("Baking…".into(), ui.visuals().text_color())),
            None => self.model.warnings().first().map(|warning| (warning.clone(), ui.visuals().warn_fg_color)),
        };
        hint.map(|(text, ink)| look::badge(ui, room.shrink(16.0), &text, ink));
    }

    fn camera(&mut self, size: [u32; 2], has_new_motion: bool) -> Camera {
        let clip = self.baked.as_ref().map_or(usize::MAX, |(_, clip)| *clip);
        let known = self.view.bounds.filter(|&(of, _)| of == clip || !has_new_motion);
        let (_, [low, high]) = *self.view.bounds.insert(known.unwrap_or_else(|| {
            let span = self.model.clips().get(clip).map_or([0.0; 2], |clip| [clip.start, clip.end]);
            (if has_new_motion { clip } else { usize::MAX }, self.figure.bounds(&self.model, &self.motions[0], span))
        }));
        let standpoint = STANDPOINTS[usize::from((high - low).max_position() == 2)];
        Camera::about(low.midpoint(high), 0.5 * low.distance(high), standpoint, size, &self.view.viewpoint)
    }

    fn skeleton(&mut self, painter: &Painter, rect: Rect, camera: &Camera, pose: &[DAffine3]) {
        let seen = |node: usize| camera.project(pose[node].translation).map(|at| screen::in_window(rect, at));
        self.view.joints = self.figure.bones.iter().filter_map(|&bone| Some((bone, seen(bone)?))).collect();
        let (nodes, swings) = (self.model.nodes(), &self.figure.swings);
        let pen = |node: usize| {
            if swings[node] { Stroke::new(2.5, SWINGING) } else { Stroke::new(1.2, BONE.gamma_multiply(0.6)) }
        };
        for &(bone, at) in &self.view.joints {
            let parent =
                nodes[bone].parent.filter(|&parent| nodes[parent].skin.is_some() == nodes[bone].skin.is_some());
            parent.and_then(|parent| Some(painter.line_segment([seen(parent)?, at], pen(parent))));
        }
        for &(bone, at) in &self.view.joints {
            let radius = if self.chosen == Some(bone) { 5.5 } else { 3.0 };
            painter.circle(at, radius, pen(bone).color, Stroke::new(1.0, Color32::WHITE));
        }
    }

    /// The outline of a sphere or a capsule, or a plane's normal.
    fn collider(&self, painter: &Painter, rect: Rect, camera: &Camera, pose: &[DAffine3], collider: &Collider) {
        let carried = |bone: Option<usize>, offset: DVec3| {
            let Some(bone) = bone else { return offset };
            let modelled = self.model.nodes()[bone].world;
            (pose[bone] * modelled.inverse()).transform_point3(modelled.translation + offset)
        };
        let seen = |point| camera.project(point).map(|at| screen::in_window(rect, at));
        let (centre, pen) = (carried(collider.bone, collider.offset), Stroke::new(1.0, ACCENT.gamma_multiply(0.5)));
        let (other, radius) = match collider.form {
            Form::Sphere { radius, .. } => (centre, radius),
            Form::Capsule { radius, to, to_offset, .. } => (carried(to.or(collider.bone), to_offset), radius),
            Form::Plane { normal } => {
                (carried(collider.bone, collider.offset + normal * 40.0 / camera.scale_at(centre)), 0.0)
            }
        };
        let Some((a, b)) = seen(centre).zip(seen(other)) else { return };
        let radii = [centre, other].map(|end| (radius * camera.scale_at(end)) as f32);
        for side in [1.0, -1.0].map(|sign| (b - a).normalized().rot90() * sign) {
            painter.line_segment([a + side * radii[0], b + side * radii[1]], pen);
        }
        painter.circle_stroke(a, radii[0].max(3.0), pen);
        painter.circle_stroke(b, radii[1], pen);
    }

    /// Names the joint under the pointer, and on a click chooses its chain or starts one there.
    fn point_at(&mut self, ui: &mut Ui, rect: Rect, camera: &Camera, name: &str) {
        let response = look::named(ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG), name);
        screen::steer(&response, camera, &mut self.view.viewpoint, true, FirstButton::Steers);
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()).filter(|_| !response.dragged())
        else {
            return;
        };
        let near =
            self.view.joints.iter().map(|&(bone, at)| (at.distance(pointer), bone, at)).filter(|near| near.0 < REACH);
        let Some((_, bone, at)) = near.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        ui.painter().circle_stroke(at, 8.0, Stroke::new(2.0, ACCENT));
        if response.clicked() {
            match self.setup.chains.iter().rfind(|chain| is_in(&self.model, chain, bone)) {
                Some(chain) => self.chosen = Some(chain.bone),
                None => self.add_chain(bone),
            }
        }
        response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text_at_pointer(&self.model.nodes()[bone].label);
    }

    pub fn report(&self) -> Value {
        let joint = |&(bone, at): &(usize, Pos2)| (self.model.nodes()[bone].label.clone(), json!([at.x, at.y]));
        let joints: Map<_, _> = self.view.joints.iter().map(joint).collect();
        json!({ "time": self.time, "chains": self.setup.chains.len(), "settled": self.baking.is_none(), "joints": joints })
    }
}
