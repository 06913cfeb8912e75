//! A frame becomes a draw list.

mod arrows;
mod bodies;
mod captions;
mod clip;
mod cords;
mod flat;
mod inset;
mod space;

use glam::{DVec2, DVec3};
use impel::Frame;
use impel::internal::{Arrows, BodyId, Inspect, Model, Paint, StateView, SurfaceShape};

use crate::camera::Camera;
use crate::color::{Rgba, Theme};
use crate::list::{Disc, DrawList, Finish};
use crate::stage::{Stage, vector};
use crate::trails::{Path, Trails};
pub(crate) use arrows::{Quantity, arrows_on};
pub(crate) use bodies::{scatter, woven};
pub(crate) use cords::{hermite, wheels};
pub use space::{Mesh, draw_meshes};

/// What to draw besides the scene itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layers<'a> {
    pub trails: Option<&'a Trails>,
    pub arrows: Arrows,
    /// A body whose forces have arrows, even if the others' have none.
    pub singled_out: Option<BodyId>,
    pub readouts: bool,
    /// The grid, the scale and the clock.
    pub guides: bool,
}

impl<'a> Layers<'a> {
    /// Those that the scene asks for.
    pub fn of(model: &Model, trails: &'a Trails) -> Self {
        Self {
            trails: Some(trails),
            arrows: model.view.arrows,
            singled_out: None,
            readouts: true,
            guides: model.view.guides,
        }
    }
}

impl Stage {
    /// Draws a frame as the camera sees it.
    pub fn draw(&self, frame: &Frame, camera: &Camera, layers: &Layers) -> DrawList {
        let (model, theme) = (frame.model(), self.theme);
        let colors = self.tints.paint(frame, &theme);
        let sight = Sight { stage: self, frame, model, bodies: frame.view(), camera, theme, colors };
        let mut list = DrawList::new(camera.size.to_array().map(|side| side as u32), theme.background);
        if sight.is_flat() {
            flat::draw(&sight, layers, &mut list);
        } else {
            space::draw(&sight, layers, &mut list);
        }
        arrows::draw(&sight, layers, &mut list);
        if layers.readouts {
            captions::readouts(&sight, &mut list);
        }
        if layers.guides {
            captions::scale_and_clock(&sight, &mut list);
        }
        list
    }
}

/// Everything that goes into one picture.
struct Sight<'a> {
    stage: &'a Stage,
    frame: &'a Frame,
    model: &'a Model,
    bodies: StateView<'a>,
    camera: &'a Camera,
    theme: Theme,
    /// The bodies', by row.
    colors: Vec<Rgba>,
}

impl Sight<'_> {
    fn is_flat(&self) -> bool {
        self.model.world.dimensions == 2
    }

    /// The colour of something that is not a body, if the scene gives it one.
    fn color(&self, paint: &Option<Paint>) -> Option<Rgba> {
        match paint.as_ref()? {
            Paint::Solid(color) => Some(Rgba::from(*color)),
            Paint::Formula(formula) => vector(self.frame, formula).map(|color| Rgba::from(color.to_array())),
        }
    }

    /// Whether this many balls glow: a few do, in the dark.
    fn glows(&self, balls: usize) -> bool {
        self.theme.dark && balls <= 300
    }

    fn glow(&self, ball: &Disc) -> Disc {
        let unit = self.camera.unit as f32;
        let radius = ball.radius + (2.4 * ball.radius).min(60.0 * unit) + 6.0 * unit;
        Disc { radius, color: ball.color.with_opacity(0.6), finish: Finish::Glow, ..*ball }
    }

    /// The length in the world that looks this many units of lettering long at a point.
    fn length_at(&self, point: DVec3, units: f64) -> f64 {
        units * self.camera.unit / self.camera.scale_at(point)
    }

    /// The pixels of the stretches of a line that are in view. Points that crowd the one before are left out.
    fn stretches(&self, points: impl Iterator<Item = DVec3>) -> Vec<Vec<DVec2>> {
        let (mut stretches, mut from) = (Vec::<Vec<DVec2>>::new(), None);
        for seen in points.map(|point| self.camera.see(point)) {
            let Some(before) = from.replace(seen) else { continue };
            let Some([a, b]) = clip::segment(self.camera, [before, seen]) else { continue };
            let (a, b) = (self.camera.pixel(a), self.camera.pixel(b));
            match stretches.last_mut().filter(|stretch| stretch.last() == Some(&a)) {
                Some(stretch) => {
                    if stretch.len() > 1 && stretch[stretch.len() - 2].distance_squared(a) < 1.0 {
                        stretch.pop();
                    }
                    stretch.push(b);
                }
                None => stretches.push(vec![a, b]),
            }
        }
        stretches
    }
}

/// A plane, or each side of walls, as a point and the normal toward the free side.
fn half_spaces(shape: &SurfaceShape, dimensions: usize) -> Vec<(DVec3, DVec3)> {
    match *shape {
        SurfaceShape::Plane { point, normal } => vec![(point, normal)],
        SurfaceShape::Walls { min, max, open } => {
            let sides = (0..dimensions).flat_map(|axis| [(axis, 0, min, 1.0), (axis, 1, max, -1.0)]);
            let closed = sides.filter(|&(axis, side, ..)| !open[axis][side]);
            closed.map(|(axis, _, point, sign)| (point, DVec3::AXES[axis] * sign)).collect()
        }
        SurfaceShape::Line { .. } | SurfaceShape::Terrain(_) => Vec::new(),
    }
}

/// Half the width of a trail at its head, in pixels. The more trails there are, the finer each is.
fn trail_radius(sight: &Sight, trails: &Trails, path: &Path) -> f64 {
    let unit = sight.camera.unit * (12.0 / trails.busiest() as f64).powf(0.2).clamp(0.45, 1.0);
    if path.span.is_finite() {
        (0.45 * path.radius * sight.camera.scale).clamp(1.8 * unit, 4.0 * unit)
    } else {
        1.25 * unit
    }
}
