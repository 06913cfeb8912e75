//! A frame becomes pixels, as sharp as there is time for.

use impel::Frame;
use impel::internal::{Arrows, BodyId, Model};
use impel_render::{Camera, Canvas, Image, Layers, Stage, Viewpoint};
use web_time::Instant;

use super::Player;

/// Seconds that a moving picture may take to paint before it gets fewer pixels.
const MOVING: f64 = 0.008;

/// How the user has chosen to see a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub viewpoint: Viewpoint,
    pub trails: bool,
    pub arrows: Arrows,
    pub guides: bool,
    pub selected: Option<BodyId>,
}

impl Look {
    /// As the scene asks.
    pub fn of(model: &Model) -> Self {
        let (trails, view) = (Player::has_trails(model), &model.view);
        Self { viewpoint: Viewpoint::default(), trails, arrows: view.arrows, guides: view.guides, selected: None }
    }

    /// The view of a frame in a picture of this many points, with this many pixels to a point.
    pub fn camera(&self, stage: &Stage, frame: &Frame, size: [u32; 2], density: f64) -> Camera {
        let pixels = size.map(|side| (f64::from(side) * density).round() as u32);
        stage.camera(frame, pixels, Stage::lettering(size) * density, &self.viewpoint)
    }
}

#[derive(Default)]
pub struct Painter {
    canvas: Canvas,
    image: Image,
    /// Seconds that painting has taken in all.
    pub spent: f64,
    /// Seconds for each pixel, of late.
    cost: f64,
    /// Whether the moving picture has one pixel to a point, though the screen has more.
    is_coarse: bool,
}

impl Painter {
    pub fn paint(&mut self, player: &Player, frame: &Frame, camera: &Camera, look: &Look, readouts: bool) -> &Image {
        let Look { arrows, guides, selected: singled_out, .. } = *look;
        let layers = Layers { trails: player.trails.as_ref(), arrows, singled_out, readouts, guides };
        let (list, clock) = (player.stage.draw(frame, camera, &layers), Instant::now());
        self.canvas.paint(&list, &mut self.image);
        let seconds = clock.elapsed().as_secs_f64();
        self.spent += seconds;
        self.cost += 0.1 * (seconds / self.image.pixels.len() as f64 - self.cost);
        &self.image
    }

    /// The pixels to a point that a moving picture can afford, on a screen that has `density`.
    pub fn affordable(&mut self, size: [u32; 2], density: f64) -> f64 {
        let full = self.cost * f64::from(size[0]) * f64::from(size[1]) * density * density;
        // The gap between the two bounds keeps it from going to and fro.
        self.is_coarse = full > if self.is_coarse { 0.6 * MOVING } else { 1.4 * MOVING };
        if self.is_coarse { density.min(1.0) } else { density }
    }
}
