//! A run as an animated GLB: a node for each body and link, skinned ropes and cloth, the surfaces, and one clip.

mod assembly;
mod fabric;
mod figure;
mod mesh;
mod scenery;
mod shapes;

use std::collections::BTreeMap;
use std::io::{self, Write};

use assembly::Assembly;
use fabric::Fabric;
use figure::{Figure, Form};
use glam::{DQuat, DVec3};
use impel::Frame;
use impel::internal::{BodyId, Column, Inspect, Link, LinkKind, Paint, Shape, Sketch, limits};
use shapes::Shapes;

use crate::Transform;
use crate::error::{Result, refuse};

/// Red, green and blue, in sRGB.
type Color = [u8; 3];

const LINK_COLOR: Color = [110, 114, 122];
/// The radius of what has none of its own, as a share of the motion's extent.
const GAUGE: f64 = 0.003;

/// Records frames, and writes them out.
#[derive(Debug, Default)]
pub struct Export {
    /// Seconds of playback.
    times: Vec<f32>,
    figures: Vec<Figure>,
    bodies: BTreeMap<BodyId, usize>,
    /// By a link's set and index, and which of its straight runs.
    links: BTreeMap<(u32, u32, usize), usize>,
    fabrics: Vec<Fabric>,
    shapes: Shapes,
    /// Around all that has been seen.
    bounds: Option<[DVec3; 2]>,
    keys: usize,
}

impl Export {
    /// Refuses this many nodes, or keys over all bodies and frames, if a file cannot hold them.
    pub fn check_size(nodes: usize, keys: usize) -> Result<()> {
        if nodes > limits::MODEL_NODES {
            refuse!(
                "a GLB has a node for each body and link, and this scene's are over the limit of {}",
                limits::MODEL_NODES
            );
        }
        if keys > limits::KEYS {
            refuse!(
                "the GLB's keys are over the limit of {}: lower --fps, or shorten the run with --for",
                limits::KEYS
            );
        }
        Ok(())
    }

    /// Takes the next frame. `colors` gives each body's colour, and is asked only when a body is new.
    pub fn record(&mut self, frame: &Frame, colors: impl Fn() -> Vec<Color>) -> Result<()> {
        let time = (frame.time() / frame.model().view.speed) as f32;
        if self.times.last().is_some_and(|&last| time <= last) {
            return Ok(());
        }
        let count = frame.view().len();
        self.keys += count;
        Self::check_size(self.figures.len().max(count), self.keys)?;
        let colors = std::cell::LazyCell::new(colors);
        if self.times.is_empty() {
            self.fabrics = Fabric::all(frame, &colors, &mut self.figures)?;
        }
        self.fabrics.iter_mut().for_each(|fabric| fabric.record(frame, &mut self.figures));
        self.record_bodies(frame, |index| colors[index]);
        let woven = |link: &&Link| self.fabrics.iter().any(|fabric| fabric.link_set == link.set);
        let plain: Vec<_> =
            frame.view().links().iter().filter(|link| link.kind != LinkKind::Pin && !woven(link)).collect();
        plain.into_iter().for_each(|link| self.record_link(frame, link));
        self.times.push(time);
        match self.bounds {
            Some(bounds) if !bounds.iter().all(|corner| (corner * 4.0).as_vec3().is_finite()) || !time.is_finite() => {
                refuse!("at t = {}, the scene is past the range of a GLB's 32-bit numbers", frame.time())
            }
            _ => Ok(()),
        }
    }

    fn include(&mut self, place: DVec3, reach: f64) {
        let [low, high] = self.bounds.get_or_insert([place; 2]);
        (*low, *high) = (low.min(place - reach), high.max(place + reach));
    }

    fn record_bodies(&mut self, frame: &Frame, color: impl Fn(usize) -> Color) {
        let (dimensions, bodies) = (frame.model().world.dimensions, frame.view());
        for (index, &id) in bodies.ids().iter().enumerate() {
            let (form, scale) = match bodies.shape(index) {
                Shape::Ball { radius } => (Some(Form::Ball), DVec3::splat(radius)),
                Shape::Cuboid { half } if dimensions == 2 => (Some(Form::Box), half.with_z(half.x.min(half.y))),
                Shape::Cuboid { half } => (Some(Form::Box), half),
                shape => (None, DVec3::splat(shape.bounding_radius())),
            };
            let translation = bodies.vector(Column::POSITION, index);
            self.include(translation, scale.max_element());
            if self.fabrics.iter().any(|fabric| fabric.group == bodies.groups()[index]) {
                continue;
            }
            let figure = *self.bodies.entry(id).or_insert_with(|| {
                let form = form.unwrap_or_else(|| Form::Shape(self.shapes.number(dimensions, bodies, index)));
                self.figures.push(Figure::new(frame.view().name(index), Some((form, color(index))), self.times.len()));
                self.figures.len() - 1
            });
            self.figures[figure].push(Transform { translation, rotation: bodies.orientation(index), scale });
        }
    }

    /// A figure for each straight run, from end to end by way of any pulleys; or for each line and mark of a joint.
    fn record_link(&mut self, frame: &Frame, link: &Link) {
        let set = &frame.model().link_sets[link.set as usize];
        let rod = if matches!(link.kind, LinkKind::Spring { .. }) { Form::Coil } else { Form::Rod };
        let runs = |points: &[DVec3]| points.array_windows().map(|&ends| (rod, ends)).collect::<Vec<_>>();
        let pieces = match frame.view().sketch(link) {
            Some(Sketch { marks, bars, guide }) => {
                let marks = marks.into_iter().map(|(point, _)| (Form::Ball, [point; 2]));
                marks.chain(bars.into_iter().map(|ends| (rod, ends))).chain(runs(&guide)).collect()
            }
            None => runs(&frame.view().course(link).unwrap_or_default()),
        };
        for (run, (form, [from, to])) in pieces.into_iter().enumerate() {
            [from, to].into_iter().for_each(|place| self.include(place, 0.0));
            let figure = *self.links.entry((link.set, link.index, run)).or_insert_with(|| {
                let name = if set.count > 1 { format!("{}[{}]", set.name, link.index) } else { set.name.clone() };
                let name = if run > 0 { format!("{name}.{run}") } else { name };
                let look = (form, paint(frame, &set.color).unwrap_or(LINK_COLOR));
                self.figures.push(Figure::new(name, Some(look), self.times.len()));
                self.figures.len() - 1
            });
            let (figure, span) = (&mut self.figures[figure], to - from);
            let scale = DVec3::new(0.0, span.length(), 0.0);
            figure.push(Transform { translation: from, rotation: figure.turned_toward(span), scale });
            self.keys += 1;
        }
    }

    /// Writes the GLB. `last` is any frame of the run.
    pub fn write(mut self, last: &Frame, out: &mut dyn Write) -> io::Result<()> {
        let bounds = self.bounds.filter(|[low, high]| low != high).unwrap_or_else(|| {
            let middle = self.bounds.map_or(DVec3::ZERO, |bounds| bounds[0]);
            [middle - 0.5, middle + 0.5]
        });
        let gauge = GAUGE * bounds[0].distance(bounds[1]);
        let mut assembly = Assembly::new(&self.times, &self.shapes);
        let skins: Vec<_> = self.fabrics.iter().map(|fabric| fabric.skin(&mut self.figures, gauge)).collect();
        // A figure's node has its index, which the skins rely on.
        self.figures.into_iter().for_each(|figure| assembly.add_figure(figure, gauge));
        for surface in &last.model().surfaces {
            let (mesh, both_sides) = scenery::mesh(&surface.shape, last.model().world.dimensions, bounds, gauge);
            assembly.add_scenery(
                &surface.name,
                &mesh,
                paint(last, &surface.color).unwrap_or(scenery::COLOR),
                both_sides,
            );
        }
        assembly.finish(&last.model().title, upright(last), &skins).write(out)
    }
}

/// A colour that is the same for every body.
fn paint(frame: &Frame, paint: &Option<Paint>) -> Option<Color> {
    let mut color = [0.0; 3];
    match paint.as_ref()? {
        Paint::Solid(solid) => color = *solid,
        Paint::Formula(formula) => frame.evaluate(formula, None, &mut color).then_some(())?,
    }
    Some(bytes(color))
}

fn bytes(color: [f64; 3]) -> Color {
    color.map(|part| (part * 255.0).round() as u8)
}

/// Turns a scene whose up is −y or +z to glTF's, which is +y.
fn upright(frame: &Frame) -> DQuat {
    let (model, mut gravity) = (frame.model(), [0.0; 3]);
    model.gravity.iter().for_each(|formula| _ = frame.evaluate(formula, None, &mut gravity[..formula.outputs()]));
    let quarters =
        if DVec3::from(gravity).normalize_or_zero().z < -0.9 { -1.0 } else { 2.0 * f64::from(model.view.y_down) };
    DQuat::from_rotation_x(quarters * std::f64::consts::FRAC_PI_2)
}
