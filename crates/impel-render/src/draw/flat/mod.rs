//! A 2D scene, painted back to front.

mod regions;
mod scenery;
mod trails;

use glam::{DVec2, DVec3, Vec3};
use impel::internal::{Cloth, Column, Outline, Placed};
use vello_cpu::kurbo::BezPath;

use super::bodies::{Figure, Form, figures};
use super::cords::{Fitting, Rigging};
use super::inset::inset;
use super::{Layers, Sight, clip};
use crate::color::Rgba;
use crate::list::{Disc, DrawList, Finish, Pen, add_line, add_polygon};

/// A disc's edge is only exact up to this radius, in pixels; a larger one is drawn as a polygon.
const VAST: f64 = 1e5;

pub(super) fn draw(sight: &Sight, layers: &Layers, list: &mut DrawList) {
    if layers.guides {
        scenery::grid(sight, list);
    }
    regions::draw(sight, list);
    scenery::surfaces(sight, list);
    if let Some(trails) = layers.trails {
        trails::draw(sight, trails, list);
    }
    sight.model.cloths.iter().for_each(|cloth| self::cloth(sight, cloth, list));
    let rigging = Rigging::of(sight);
    fittings(sight, &rigging.wheels, Finish::Ball, list);
    for cord in &rigging.cords {
        let width = (2.0 * cord.radius * sight.camera.scale).min(sight.camera.size.y);
        list.stroke(sight.lines(cord.points.iter().copied()), Pen::new(cord.color, width));
    }
    fittings(sight, &rigging.pivots, Finish::Flat, list);
    bodies(sight, list);
    fittings(sight, &rigging.pins, Finish::Flat, list);
}

impl Sight<'_> {
    /// What is in view of a line in the world.
    fn lines(&self, points: impl Iterator<Item = DVec3>) -> BezPath {
        let mut path = BezPath::new();
        self.stretches(points).into_iter().for_each(|stretch| add_line(&mut path, stretch));
        path
    }

    /// What is in view of a polygon in the world.
    fn area(&self, corners: impl IntoIterator<Item = DVec3>) -> BezPath {
        let seen = corners.into_iter().map(|corner| (self.camera.see(corner), Vec3::ZERO)).collect();
        let mut path = BezPath::new();
        add_polygon(&mut path, clip::polygon(self.camera, seen).into_iter().map(|corner| self.camera.pixel(corner.0)));
        path
    }
}

fn disc(centre: DVec2, radius: f64, color: Rgba, finish: Finish) -> Disc {
    Disc { centre: centre.as_vec2(), radius: radius as f32, color, finish }
}

fn fittings(sight: &Sight, fittings: &[Fitting], finish: Finish, list: &mut DrawList) {
    let camera = sight.camera;
    let discs = fittings
        .iter()
        .filter_map(|one| Some(disc(camera.project(one.centre)?, one.radius * camera.scale, one.color, finish)));
    list.discs(discs.collect());
}

fn bodies(sight: &Sight, list: &mut DrawList) {
    let camera = sight.camera;
    let (mut balls, mut spokes, mut boxes) = (Vec::new(), BezPath::new(), DrawList::new(list.size, list.background));
    let light = figures(sight, |Figure { centre, seen, color, form }| match form {
        Form::Ball { radius, .. } | Form::Dot(radius) if !camera.shows(seen, radius) => {}
        Form::Dot(radius) => balls.push(disc(camera.pixel(seen), radius, color, Finish::Flat)),
        Form::Ball { radius, .. } if radius > VAST => boxes.fill(sight.area(horizon(sight, centre, radius)), color),
        Form::Ball { radius, turned } => {
            let at = camera.pixel(seen);
            balls.push(disc(at, radius, color, if radius > 3.5 { Finish::Ball } else { Finish::Flat }));
            if let Some(turned) = turned {
                let along = camera.facing(turned * DVec3::X).truncate() * radius;
                let (tip, hub, rim) = (at + 0.86 * along, 0.025 * along.perp(), 0.1 * along.perp());
                add_polygon(&mut spokes, [at - hub, tip - rim, tip + rim, at + hub]);
            }
        }
        Form::Box { arms: [across, up, _] } => {
            let outline = |inset: f64| {
                let [across, up] = [across, up].map(|arm| arm.clamp_length_max((arm.length() - inset).max(0.0)));
                sight.area([across + up, up - across, -across - up, across - up].map(|corner| centre + corner))
            };
            rimmed(sight, outline, across.length().min(up.length()), color, &mut boxes);
        }
        Form::Other(placed) if !camera.shows(seen, placed.shape.bounding_radius() * camera.scale) => {}
        Form::Other(placed) => {
            let (corners, size) = (corners(sight, &placed), placed.shape.size());
            let outline = |width: f64| sight.area(inset(&corners, DVec3::Z, width.min(0.5 * size)));
            rimmed(sight, outline, size, color, &mut boxes);
        }
    });
    list.items.extend(light);
    if sight.glows(balls.len()) {
        list.discs(balls.iter().map(|ball| sight.glow(ball)).collect());
    }
    list.items.append(&mut boxes.items);
    list.discs(balls);
    list.fill(spokes, Rgba::WHITE.with_opacity(0.85));
}

/// Fills a shape of some size, with a darker rim. `outline` gives its area when its sides are moved inward by a width.
fn rimmed(sight: &Sight, outline: impl Fn(f64) -> BezPath, size: f64, color: Rgba, list: &mut DrawList) {
    let rim = (0.06 * size).min(1.5 / sight.camera.scale) + 0.5 / sight.camera.scale;
    list.fill(outline(0.0), color.mix(Rgba::BLACK, 0.28));
    list.fill(outline(rim), color.mix(Rgba::WHITE, 0.06));
}

/// Those of a polygon, or enough for a capsule to look round, anticlockwise.
fn corners(sight: &Sight, placed: &Placed) -> Vec<DVec3> {
    let place = |own: DVec3| placed.position + placed.rotation * own;
    match placed.shape.outline() {
        Outline::Polygon { corners, scale } => corners.iter().map(|&corner| place(corner * scale)).collect(),
        Outline::Capsule { radius, half_length } => {
            // The chords of a cap then stay within about a tenth of a pixel of it.
            let chords = (3.5 * (radius * sight.camera.scale).sqrt()).clamp(4.0, 400.0) as u32;
            let angle = move |k: u32| std::f64::consts::PI * f64::from(k) / f64::from(chords);
            let cap = (0..=chords).map(|k| (DVec2::from_angle(angle(k)) * radius + DVec2::Y * half_length).extend(0.0));
            cap.clone().chain(cap.map(|own| -own)).map(place).collect()
        }
        _ => Vec::new(),
    }
}

/// The wedge of a vast disc that faces the picture.
fn horizon(sight: &Sight, centre: DVec3, pixels: f64) -> impl Iterator<Item = DVec3> {
    const PIECES: i32 = 16;
    let toward = (sight.camera.target - centre).truncate().normalize_or(DVec2::X) * (pixels / sight.camera.scale);
    let step = sight.camera.size.length() / pixels / f64::from(PIECES);
    let rim = (-PIECES..=PIECES).map(move |k| DVec2::from_angle(f64::from(k) * step).rotate(toward));
    rim.chain([-toward.perp(), -toward, toward.perp()].into_iter().rev()).map(move |arm| centre + arm.extend(0.0))
}

/// A tinted sheet with its threads.
fn cloth(sight: &Sight, cloth: &Cloth, list: &mut DrawList) {
    let indices: Vec<Option<usize>> =
        cloth.ids.clone().map(|id| sight.bodies.index_of(impel::internal::BodyId(id))).collect();
    let place = |index: usize| sight.bodies.vector(Column::POSITION, index);
    let Some(&first) = indices.iter().flatten().next() else { return };
    let (mut threads, mut sheet, mut color) = (BezPath::new(), BezPath::new(), sight.colors[first]);
    for k in (0..indices.len() - cloth.columns).filter(|k| !(k + 1).is_multiple_of(cloth.columns)) {
        if let [Some(a), Some(b), Some(c), Some(d)] =
            [k, k + 1, k + 1 + cloth.columns, k + cloth.columns].map(|k| indices[k])
        {
            if sight.colors[a] != color {
                list.fill(std::mem::take(&mut sheet), color.with_opacity(0.3));
                color = sight.colors[a];
            }
            sheet.extend(sight.area([a, b, c, d].map(place)));
        }
    }
    list.fill(sheet, color.with_opacity(0.3));
    let columns: Vec<Vec<_>> =
        (0..cloth.columns).map(|k| indices[k..].iter().step_by(cloth.columns).copied().collect()).collect();
    for thread in indices.chunks(cloth.columns).chain(columns.iter().map(Vec::as_slice)) {
        thread
            .split(Option::is_none)
            .for_each(|run| threads.extend(sight.lines(run.iter().flatten().copied().map(place))));
    }
    let width = (0.12 * cloth.across.length() * sight.camera.scale).min(1.5 * sight.camera.unit);
    list.stroke(threads, Pen::new(sight.colors[first], width));
}
