//! Labelled arrows for velocity, acceleration and each force.

use glam::{DVec2, DVec3, dvec2};
use impel::Frame;
use impel::internal::{Arrows, Cause, Column, Inspect, LinkKind, Mobility};
use vello_cpu::kurbo::{BezPath, Rect};

use super::captions::card;
use super::{Layers, Sight, woven};
use crate::color::{Rgba, Theme};
use crate::font;
use crate::list::{Align, DrawList, Pen, Text, add_polygon, point};
use crate::stage::Stage;

/// At most this many bodies get arrows.
const MOST_BODIES: usize = 200;
/// With more arrowed bodies than this, a legend takes the place of labels.
const LABELLED_BODIES: usize = 4;
/// In units of lettering: the usual longest arrow of a quantity, and the length at which any is cut.
const LENGTH: f64 = 130.0;
const LONGEST: f64 = 2.2 * LENGTH;
const LABEL_SIZE: f64 = 18.0;
/// A force this much smaller than the greatest on its body is round-off.
const NEGLIGIBLE: f64 = 1e-6;

/// Arrows of one quantity share a scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Velocity,
    Acceleration,
    Force,
}

impl Quantity {
    pub const ALL: [Self; 3] = [Self::Velocity, Self::Acceleration, Self::Force];
}

pub(crate) struct Arrow<'a> {
    pub quantity: Quantity,
    pub vector: DVec3,
    index: usize,
    label: &'a str,
    hue: Hue,
}

/// A place in the theme's series, or its ink.
type Hue = Option<usize>;

const VELOCITY: Hue = Some(2);
const ACCELERATION: Hue = Some(6);
const WEIGHT: Hue = None;
const NORMAL: Hue = Some(0);
const FRICTION: Hue = Some(1);
const TENSION: Hue = Some(4);
/// For the scene's own forces, in turn.
const FORCES: [usize; 4] = [3, 5, 7, 1];

/// The arrows on the bodies that can move, ropes and cloth aside.
pub(crate) fn arrows_on(frame: &Frame, wanted: Arrows) -> Vec<Arrow<'_>> {
    let (bodies, mut arrows) = (frame.view(), Vec::new());
    if wanted == Arrows::default() {
        return arrows;
    }
    let groups = bodies.ranges().iter().zip(woven(frame.model())).filter(|(_, woven)| !woven);
    let indices =
        groups.flat_map(|(indices, _)| indices.clone()).filter(|&index| bodies.mobilities()[index] != Mobility::Fixed);
    for index in indices.take(MOST_BODIES) {
        let mut add = |quantity, (label, hue, vector): (_, Hue, DVec3)| {
            if vector.is_finite() && vector != DVec3::ZERO {
                arrows.push(Arrow { quantity, vector, index, label, hue });
            }
        };
        if wanted.forces {
            forces_on(frame, index).into_iter().for_each(|force| add(Quantity::Force, force));
        }
        if wanted.acceleration {
            add(Quantity::Acceleration, ("acceleration", ACCELERATION, frame.accelerations()[index]));
        }
        if wanted.velocity {
            add(Quantity::Velocity, ("velocity", VELOCITY, bodies.vector(Column::VELOCITY, index)));
        }
    }
    arrows
}

/// A body's free-body diagram. A contact's force is split into its normal force and its friction.
fn forces_on(frame: &Frame, body: usize) -> Vec<(&str, Hue, DVec3)> {
    let mut forces = Vec::new();
    for (cause, force) in frame.forces_on(body) {
        match cause {
            Cause::Weight => forces.push(("weight", WEIGHT, force)),
            Cause::Force(k) => forces.push((frame.force_name(k), Some(FORCES[k % FORCES.len()]), force)),
            Cause::Link([set, index]) => {
                let links = frame.view().links();
                let link = links.binary_search_by_key(&[set, index], |link| [link.set, link.index]);
                let label = match link.map(|k| links[k].kind) {
                    Ok(LinkKind::Spring { .. }) => "spring",
                    Ok(LinkKind::Joint) => &frame.model().link_sets[set as usize].name,
                    _ => "tension",
                };
                forces.push((label, TENSION, force));
            }
            Cause::Contact(collider) => match frame.view().contact_normal(body, collider) {
                Some(normal) => {
                    let pressing = force.project_onto_normalized(normal);
                    forces.extend([("normal", NORMAL, pressing), ("friction", FRICTION, force - pressing)]);
                }
                None => forces.push(("contact", NORMAL, force)),
            },
            Cause::Springs | Cause::Joint(_) => forces.push(("spring", TENSION, force)),
            Cause::Bending => forces.push(("bending", TENSION, force)),
            Cause::Grab => forces.push(("hand", Some(FORCES[0]), force)),
        }
    }
    let greatest = forces.iter().map(|force| force.2.length()).fold(0.0, f64::max);
    forces.retain(|force| force.2.length() > NEGLIGIBLE * greatest);
    forces
}

/// An arrow in the picture.
struct Shaft<'a> {
    tail: DVec2,
    tip: DVec2,
    label: &'a str,
    color: Rgba,
    /// Whether a link runs on past its tip.
    along_link: bool,
    /// The radius of its body.
    body: f64,
}

impl Stage {
    /// Each force on the body at an index, with the name and the colour of its arrow.
    pub fn free_body<'a>(&self, frame: &'a Frame, index: usize) -> Vec<(&'a str, Rgba, DVec3)> {
        let forces = forces_on(frame, index).into_iter();
        forces.map(|(label, hue, force)| (label, color(&self.theme, hue), force)).collect()
    }
}

fn color(theme: &Theme, hue: Hue) -> Rgba {
    hue.map_or(theme.tone(0.88), |k| theme.series(k))
}

pub(super) fn draw(sight: &Sight, layers: &Layers, list: &mut DrawList) {
    let (mut arrows, camera) = (arrows_on(sight.frame, layers.arrows), sight.camera);
    if let Some(index) = layers.singled_out.and_then(|id| sight.bodies.index_of(id)) {
        arrows.retain(|arrow| arrow.index != index || arrow.quantity != Quantity::Force);
        let forces = forces_on(sight.frame, index).into_iter().filter(|force| force.2.is_finite());
        arrows.extend(forces.map(|(label, hue, vector)| Arrow {
            quantity: Quantity::Force,
            vector,
            index,
            label,
            hue,
        }));
        arrows.sort_by_key(|arrow| arrow.index);
    }
    let by_body = || arrows.chunk_by(|a, b| a.index == b.index);
    let labelled = by_body().count() <= LABELLED_BODIES;
    let largest = arrows.iter().map(|arrow| sight.bodies.inner_radius(arrow.index)).fold(0.0, f64::max) * camera.scale;
    let length =
        (LENGTH * camera.unit * if labelled { 1.0 } else { 0.6 }).max((3.0 * largest).min(0.3 * camera.size.y));
    let full = Quantity::ALL.map(|quantity| {
        let now = arrows.iter().filter(|arrow| arrow.quantity == quantity).map(|arrow| arrow.vector.length());
        Some(sight.stage.peaks.arrows[quantity as usize])
            .filter(|&peak| peak > 0.0)
            .unwrap_or_else(|| now.fold(0.0, f64::max))
    });
    let weight = camera.unit * if labelled { 1.0 } else { 0.65 };
    let mut shafts = Vec::new();
    for arrows in by_body() {
        let centre = sight.bodies.vector(Column::POSITION, arrows[0].index);
        let body = sight.bodies.inner_radius(arrows[0].index) * camera.scale_at(centre);
        let first = shafts.len();
        for arrow in arrows.iter().filter(|_| camera.shows(camera.see(centre), 0.0)) {
            let pixels =
                (arrow.vector * (length / full[arrow.quantity as usize])).clamp_length_max(LONGEST / LENGTH * length);
            let ends = camera.project(centre).zip(camera.project(centre + pixels / camera.scale_at(centre)));
            if let Some((tail, tip)) = ends.filter(|(tail, tip)| tail.distance(*tip) > 2.0 * weight) {
                let color = color(&sight.theme, arrow.hue);
                shafts.push(Shaft { tail, tip, label: arrow.label, color, along_link: arrow.hue == TENSION, body });
            }
        }
        // A short arrow stays in sight over a long one that points the same way.
        shafts[first..].sort_by(|a, b| b.tip.distance(b.tail).total_cmp(&a.tip.distance(a.tail)));
    }
    for shaft in &shafts {
        let outline = outline(shaft.tail, shaft.tip, weight);
        list.stroke(outline.clone(), Pen::new(sight.theme.background.with_opacity(0.85), 1.8 * weight));
        list.fill(outline, shaft.color);
    }
    if labelled { label(sight, &shafts, list) } else { legend(sight, &shafts, list) }
}

fn outline(tail: DVec2, tip: DVec2, weight: f64) -> BezPath {
    let (along, length) = (tip - tail).normalize_and_length();
    let size = weight * (length / (22.0 * weight)).min(1.0);
    let (neck, side) = (tip - along * 15.0 * size, along.perp() * size);
    let half =
        |sign: f64| [tail + side * 2.0 * sign, neck + side * 2.0 * sign, neck + (side * 7.0 * sign - along * size)];
    let mut path = BezPath::new();
    add_polygon(&mut path, half(1.0).into_iter().chain([tip]).chain(half(-1.0).into_iter().rev()));
    path
}

/// Words in an arrow's colour are drawn nearer the ink, to be legible.
fn lettered(theme: &Theme, color: Rgba) -> Rgba {
    color.mix(theme.ink, 0.22)
}

/// Puts each label past its arrow's tip or, if something is in the way, beside it.
fn label(sight: &Sight, shafts: &[Shaft], list: &mut DrawList) {
    let (size, unit) = (LABEL_SIZE * sight.camera.unit, sight.camera.unit);
    let picture = Rect::new(0.0, 0.0, sight.camera.size.x, sight.camera.size.y);
    let mut taken: Vec<Rect> = Vec::new();
    for shaft in shafts.iter().filter(|shaft| shaft.tip.distance(shaft.tail) > 8.0 * unit) {
        let words = font::fit(shaft.label, size, 0.4 * picture.width());
        let (half, along) = (dvec2(0.5 * font::width(&words, size), 0.55 * size), (shaft.tip - shaft.tail).normalize());
        let beside = |from: DVec2, way: DVec2| {
            from + way * ((half / way.abs()).min_element().min(half.dot(way.abs())) + 9.0 * unit)
        };
        let side = if along.perp().dot(dvec2(1.0, -1.0)) > 0.0 { along.perp() } else { -along.perp() };
        let clear = |room: f64| shaft.tail + along * shaft.tip.distance(shaft.tail).max(shaft.body + room);
        let shoulder = clear(half.dot(along.abs()) + 8.0 * unit) - along * 8.0 * unit;
        let aside = |way: DVec2| beside(shoulder + way * if shaft.along_link { 8.0 * unit } else { 0.0 }, way);
        let places = [beside(clear(0.0), along), aside(side), aside(-side)];
        let area = |at: DVec2| Rect::from_points(point(at - half), point(at + half));
        let trouble = |at: &DVec2| {
            let area = area(*at);
            let crosses = |other: &&Shaft| {
                (0..=12).any(|k| area.contains(point(other.tail.lerp(other.tip, f64::from(k) / 12.0))))
            };
            let covers = taken.iter().filter(|other| other.overlaps(area)).count();
            shafts.iter().filter(crosses).count() + 2 * covers + 4 * usize::from(!picture.contains_rect(area))
        };
        let at = places
            .into_iter()
            .skip(shaft.along_link.into())
            .min_by_key(trouble)
            .unwrap_or(shaft.tip)
            .min(sight.camera.size - half)
            .max(half);
        taken.push(area(at));
        let text = Text::new(words, at, size, lettered(&sight.theme, shaft.color), Align::Middle);
        list.text(Text { halo: Some(sight.theme.background.with_opacity(0.85)), ..text });
    }
}

fn legend(sight: &Sight, shafts: &[Shaft], list: &mut DrawList) {
    let (size, unit) = (LABEL_SIZE * sight.camera.unit, sight.camera.unit);
    let mut entries: Vec<(&str, [u8; 4])> = shafts.iter().map(|shaft| (shaft.label, shaft.color.0)).collect();
    entries.sort_unstable();
    entries.dedup();
    let labels: Vec<String> = entries.iter().map(|entry| font::fit(entry.0, size, 0.3 * sight.camera.size.x)).collect();
    let width = 38.0 * unit + labels.iter().map(|label| font::width(label, size)).fold(0.0, f64::max);
    for ((label, (_, color)), at) in
        labels.into_iter().zip(entries.iter()).zip(card(sight, Align::End, width, entries.len(), list))
    {
        list.fill(outline(at, at + DVec2::X * 28.0 * unit, 0.8 * unit), Rgba(*color));
        list.text(Text::new(label, at + DVec2::X * 38.0 * unit, size, sight.theme.ink, Align::Start));
    }
}
