//! Pictures of a run, as its scene's `[view]` asks.

use impel::Frame;
use impel::internal::Inspect;

use crate::camera::Viewpoint;
use crate::draw::Layers;
use crate::raster::{Canvas, Image};
use crate::stage::Stage;
use crate::trails::Trails;

/// Follows one run, and paints any of its frames at one size.
#[derive(Debug)]
pub struct Shoot {
    stage: Stage,
    trails: Trails,
    canvas: Canvas,
    size: [u32; 2],
}

impl Shoot {
    pub fn new(stage: Stage, trails: Trails, size: [u32; 2]) -> Self {
        Self { stage, trails, canvas: Canvas::default(), size }
    }

    /// The next time that it has to see, besides those of the pictures.
    pub fn due(&self) -> Option<f64> {
        self.trails.due()
    }

    /// Takes note of a frame, if one was due by then.
    pub fn watch(&mut self, frame: &Frame) {
        if self.due().is_some_and(|due| due <= frame.time()) {
            self.trails.record(&self.stage, frame);
        }
    }

    pub fn paint(&mut self, frame: &Frame, image: &mut Image) {
        let camera = self.stage.camera(frame, self.size, Stage::lettering(self.size), &Viewpoint::default());
        self.canvas.paint(&self.stage.draw(frame, &camera, &Layers::of(frame.model(), &self.trails)), image);
    }
}
