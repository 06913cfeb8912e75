//! A painted picture in the window, and the gestures that move its camera.

use std::sync::Arc;

use eframe::egui::{Color32, ColorImage, PointerButton, Pos2, Rect, Response, TextureHandle, TextureOptions, Ui, pos2};
use glam::DVec2;
use impel_render::{Camera, Image, Viewpoint};

/// The magnification for a point of scrolling, as a logarithm.
const ZOOM_BY_WHEEL: f32 = 0.004;

/// A picture on the graphics card.
#[derive(Default)]
pub struct Screen(Option<TextureHandle>);

impl Screen {
    pub fn set(&mut self, ui: &Ui, picture: Arc<ColorImage>) {
        match &mut self.0 {
            Some(texture) => texture.set(picture, TextureOptions::LINEAR),
            None => self.0 = Some(ui.ctx().load_texture("picture", picture, TextureOptions::LINEAR)),
        }
    }

    pub fn paint(&self, ui: &Ui, rect: Rect) {
        if let Some(texture) = &self.0 {
            ui.painter().image(texture.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        }
    }
}

pub fn picture(image: &Image) -> Arc<ColorImage> {
    let pixels = image.pixels.iter().map(|&[r, g, b, a]| Color32::from_rgba_premultiplied(r, g, b, a));
    Arc::new(ColorImage::new([image.width, image.height], pixels.collect()))
}

/// A rectangle's size in whole points.
pub fn points(rect: Rect) -> [u32; 2] {
    [rect.width(), rect.height()].map(|side| (side + 0.01).max(1.0) as u32)
}

/// That size, and a rectangle of it which starts on a pixel.
pub fn fitted(ui: &Ui, room: Rect) -> ([u32; 2], Rect) {
    let (size, density) = (points(room), ui.pixels_per_point());
    (size, Rect::from_min_size((room.min * density).round() / density, size.map(|side| side as f32).into()))
}

/// A place in the window, from the picture's corner.
pub fn within(picture: Rect, at: Pos2) -> DVec2 {
    DVec2::new((at.x - picture.left()).into(), (at.y - picture.top()).into())
}

pub fn in_window(picture: Rect, at: DVec2) -> Pos2 {
    pos2(picture.left() + at.x as f32, picture.top() + at.y as f32)
}

/// What the first button or finger does to the camera.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FirstButton {
    Steers,
    IsTaken,
}

/// Pans, zooms and orbits. The other buttons, the wheel and two fingers always steer.
pub fn steer(response: &Response, camera: &Camera, viewpoint: &mut Viewpoint, has_depth: bool, first: FirstButton) {
    let points = |delta: eframe::egui::Vec2| DVec2::new(delta.x.into(), delta.y.into());
    let (fingers, wheel, shift) = response.ctx.input(|input| {
        let wheel = input.zoom_delta() * (ZOOM_BY_WHEEL * input.smooth_scroll_delta().y).exp();
        (input.multi_touch().filter(|touch| response.rect.contains(touch.start_pos)), wheel, input.modifiers.shift)
    });
    if let Some(fingers) = fingers {
        viewpoint.pan(camera, points(fingers.translation_delta));
        viewpoint.zoom(camera, within(response.rect, fingers.center_pos), fingers.zoom_delta.into());
        return;
    }
    if let Some(at) = response.hover_pos().filter(|_| wheel != 1.0) {
        viewpoint.zoom(camera, within(response.rect, at), wheel.into());
    }
    let by = |button| response.dragged_by(button);
    // Where the scene takes the first button, the second orbits in its place.
    let main = by(if first == FirstButton::Steers { PointerButton::Primary } else { PointerButton::Secondary });
    if main && has_depth && !shift {
        viewpoint.orbit(camera, points(response.drag_delta()));
    } else if main || by(PointerButton::Secondary) || by(PointerButton::Middle) {
        viewpoint.pan(camera, points(response.drag_delta()));
    }
}
