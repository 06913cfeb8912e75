//! Draws a scene, and finds things in the picture.

use glam::{DVec2, dvec2};
use impel::internal::{Compiled, Inspect};
use impel::{Frame, Scene, Simulation};
use impel_render::{Camera, Canvas, DrawList, Foresight, Image, Item, Layers, Stage, Text, Trails, Viewpoint};

/// Twenty pixels to a unit, from the origin at the bottom left.
pub const SHEET: &str =
    "[view]\nmin = [0, 0]\nmax = [20, 10]\nsize = [400, 200]\nbackground = 'white'\nguides = false\n";

pub const RED: usize = 0;
pub const GREEN: usize = 1;
pub const BLUE: usize = 2;

pub struct Run {
    pub simulation: Simulation,
    pub stage: Stage,
    pub trails: Trails,
    pub viewpoint: Viewpoint,
}

impl Run {
    pub fn of(text: &str) -> Self {
        Self::new(&Scene::parse(text).unwrap_or_else(|error| panic!("{error}")))
    }

    pub fn new(scene: &Scene) -> Self {
        let simulation = Simulation::new(scene).unwrap();
        let foresight = Foresight { until: scene.duration(), effort: 5e4, arrows: scene.model().view.arrows };
        let (stage, trails) = (Stage::set(&simulation, foresight), Trails::new(scene.model(), scene.duration(), false));
        Self { simulation, stage, trails, viewpoint: Viewpoint::default() }
    }

    pub fn frame(&mut self, t: f64) -> Frame {
        while let Some(due) = self.trails.due().filter(|&due| due <= t) {
            self.simulation.advance_to(due).unwrap();
            self.trails.record(&self.stage, &self.simulation.frame());
        }
        self.simulation.advance_to(t).unwrap();
        self.simulation.frame()
    }

    pub fn camera(&self, frame: &Frame) -> Camera {
        self.stage.camera(frame, self.stage.size(), 1.0, &self.viewpoint)
    }

    pub fn list(&self, frame: &Frame) -> DrawList {
        self.stage.draw(frame, &self.camera(frame), &Layers::of(frame.model(), &self.trails))
    }

    pub fn picture(&mut self, t: f64) -> Image {
        let frame = self.frame(t);
        paint(&self.list(&frame))
    }

    /// The words in the picture at a time.
    pub fn texts(&mut self, t: f64) -> Vec<Text> {
        let frame = self.frame(t);
        self.list(&frame)
            .items
            .into_iter()
            .filter_map(|item| if let Item::Text(text) = item { Some(text) } else { None })
            .collect()
    }
}

pub fn paint(list: &DrawList) -> Image {
    let mut image = Image::default();
    Canvas::default().paint(list, &mut image);
    image
}

pub fn pixel(image: &Image, at: impl Into<DVec2>) -> [u8; 4] {
    let at = at.into();
    image.pixels[at.y as usize * image.width + at.x as usize]
}

/// Whether one channel clearly leads the others.
pub fn leads(pixel: [u8; 4], channel: usize) -> bool {
    (0..3).all(|other| other == channel || pixel[channel].saturating_sub(pixel[other]) > 30)
}

/// The middles of the pixels in which a channel leads.
pub fn patch(image: &Image, channel: usize) -> Vec<DVec2> {
    let found = image.pixels.iter().enumerate().filter(|(_, pixel)| leads(**pixel, channel));
    found.map(|(k, _)| dvec2((k % image.width) as f64, (k / image.width) as f64) + 0.5).collect()
}

pub fn centre(patch: &[DVec2]) -> DVec2 {
    patch.iter().sum::<DVec2>() / patch.len() as f64
}

/// The top left and bottom right of a patch.
pub fn corners(patch: &[DVec2]) -> [DVec2; 2] {
    patch.iter().fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], &at| [low.min(at), high.max(at)])
}

#[track_caller]
pub fn assert_at(got: DVec2, want: impl Into<DVec2>, pixels: f64) {
    let want = want.into();
    assert!(got.distance(want) <= pixels, "at {got}, not within {pixels} of {want}");
}
