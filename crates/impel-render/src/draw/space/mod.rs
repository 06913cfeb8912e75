//! A 3D scene, as solids for the z-buffer.

mod cloth;
mod facets;
mod ground;
mod meshes;
mod shadow;

use glam::{DVec3, Vec3};

use super::bodies::{Figure, Form, figures};
use super::clip::{self, Corner};
use super::cords::Rigging;
use super::{Layers, Sight, trail_radius};
use crate::camera::Camera;
use crate::color::Rgba;
use crate::list::{Disc, DrawList, Finish, Item};
use crate::solids::{Lamp, Piece, Solids};
use crate::trails::Trails;
pub use meshes::{Mesh, draw_meshes};
use shadow::Casters;

/// The width of the darker rim that sets a box's face off from its neighbours, in units of lettering.
const RIM: f64 = 1.0;

/// Solids in the making.
struct Space<'a> {
    sight: &'a Sight<'a>,
    camera: &'a Camera,
    solids: Solids,
    /// None if there is nothing for shadows to fall on.
    casters: Option<Casters>,
    glows: Vec<Disc>,
}

pub(super) fn draw(sight: &Sight, layers: &Layers, list: &mut DrawList) {
    let camera = sight.camera;
    let mut space = Space { sight, camera, solids: Solids::seen_by(camera), casters: None, glows: Vec::new() };

    sight.model.surfaces.iter().for_each(|surface| space.surface(surface));
    space.casters = space.solids.grounds.iter().any(|ground| ground.shadowed).then(|| Casters::new(camera));
    let light = figures(sight, |figure| space.figure(figure));
    space.rigging(&Rigging::of(sight));
    sight.model.cloths.iter().for_each(|cloth| space.cloth(cloth));
    if let Some(trails) = layers.trails {
        space.trails(trails);
    }
    space.solids.shadow = space.casters.and_then(|casters| casters.shadow(camera));
    if sight.glows(space.glows.len()) && space.solids.grounds.is_empty() {
        list.discs(space.glows.iter().map(|ball| sight.glow(ball)).collect());
    }
    list.items.push(Item::Solids(space.solids));
    list.items.extend(light);
}

impl Solids {
    /// None yet, and the light on them.
    fn seen_by(camera: &Camera) -> Self {
        let level_back = camera.back.reject_from_normalized(camera.zenith).normalize_or(camera.down);
        let sun = camera.facing((0.76 * camera.zenith - 0.42 * camera.right + 0.5 * level_back).normalize()).as_vec3();
        let lamp =
            Lamp { sky: camera.facing(camera.zenith).as_vec3(), sun, glint: (sun + Vec3::Z).normalize_or_zero() };
        let focal = (camera.scale * camera.distance) as f32;
        Self { pieces: Vec::new(), grounds: Vec::new(), shadow: None, lamp, focal }
    }

    /// Adds what is in view of a convex polygon, as a fan of triangles.
    fn polygon(&mut self, camera: &Camera, corners: &[Corner], piece: impl Fn([Vec3; 3], [Vec3; 3]) -> Piece) {
        let sides = corners.iter().map(|corner| clip::outside(camera, corner.0));
        let (any, all) = sides.fold((0, u8::MAX), |(any, all), side| (any | side, all & side));
        let clipped;
        let corners = match (any, all) {
            (0, _) => corners,
            (_, 0) => {
                clipped = clip::polygon(camera, corners.to_vec());
                &clipped
            }
            _ => return,
        };
        for k in 2..corners.len() {
            let triangle = [corners[0], corners[k - 1], corners[k]];
            self.pieces
                .push(piece(triangle.map(|corner| camera.deep_pixel(corner.0)), triangle.map(|corner| corner.1)));
        }
    }
}

impl Space<'_> {
    fn figure(&mut self, Figure { centre, color, form, .. }: Figure) {
        match form {
            Form::Ball { radius, turned } => {
                let planes =
                    turned.map(|turned| [DVec3::X, DVec3::Y].map(|axis| self.camera.facing(turned * axis).as_vec3()));
                self.ball(centre, radius.abs() / self.camera.scale_at(centre), color, planes);
            }
            Form::Dot(radius) => {
                // It stands in front of its own trail.
                let size = radius / self.camera.scale_at(centre);
                self.rod([centre.move_towards(self.camera.eye(), size); 2], color, false, |_, _| radius);
                self.surround(centre, size, color);
            }
            Form::Box { arms } => self.cuboid(centre, arms, color),
            Form::Other(placed) => self.facets(placed, color),
        }
    }

    fn cuboid(&mut self, centre: DVec3, arms: [DVec3; 3], color: Rgba) {
        let (camera, rim) = (self.camera, self.sight.length_at(centre, RIM));
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let (out, u, v) = (arms[axis] * sign, arms[(axis + 1) % 3], arms[(axis + 2) % 3]);
            let normal = out.normalize_or_zero();
            let corners = |middle: DVec3, u: DVec3, v: DVec3| [u + v, v - u, -u - v, u - v].map(|arm| middle + arm);
            let whole = corners(centre + out, u, v);
            if normal.dot(camera.eye() - whole[0]) > 0.0 {
                let lit = color.to_unit() * self.brightness(normal);
                let rimmed = u.length().min(v.length()) > 8.0 * rim;
                self.face(whole.map(|corner| (camera.see(corner), if rimmed { 0.78 * lit } else { lit })));
                if rimmed {
                    let [u, v] = [u, v].map(|arm| arm - arm.normalize() * rim);
                    self.face(
                        corners(centre + out + 0.05 * rim * normal, u, v).map(|corner| (camera.see(corner), lit)),
                    );
                }
            }
            // Faces that look down add nothing to the shadow.
            if let Some(casters) = self.casters.as_mut().filter(|_| normal.dot(camera.zenith) > -0.3) {
                casters.quad(whole);
            }
        }
    }

    fn brightness(&self, normal: DVec3) -> f32 {
        self.solids.lamp.brightness(self.camera.facing(normal).as_vec3())
    }

    fn ball(&mut self, centre: DVec3, radius: f64, color: Rgba, quarters: Option<[Vec3; 2]>) {
        let seen = self.camera.see(centre);
        let pixels = radius * self.camera.scale / seen.z;
        if self.camera.shows(seen, pixels) {
            let (centre, radius) = (self.camera.deep_pixel(seen), pixels as f32);
            self.solids.pieces.push(Piece::Ball { centre, radius, color, quarters });
        }
        self.surround(centre, radius, color);
    }

    /// Gives a round body its glow and its shadow.
    fn surround(&mut self, centre: DVec3, radius: f64, color: Rgba) {
        if let Some(at) = self.sight.glows(self.glows.len()).then(|| self.camera.project(centre)).flatten() {
            let radius = (radius * self.camera.scale_at(centre)) as f32;
            self.glows.push(Disc { centre: at.as_vec2(), radius, color, finish: Finish::Glow });
        }
        if let Some(casters) = &mut self.casters {
            casters.ball(centre, radius);
        }
    }

    /// A convex polygon, with a colour at each corner.
    fn face<const N: usize>(&mut self, corners: [Corner; N]) {
        self.solids.polygon(self.camera, &corners, |corners, colors| Piece::Face {
            corners,
            colors: colors.map(Rgba::from_unit),
        });
    }

    /// A segment whose radius in pixels, at an end, is `radius` of how the camera sees that end.
    fn rod(&mut self, ends: [DVec3; 2], color: Rgba, lit: bool, radius: impl Fn(usize, DVec3) -> f64) {
        if let Some(seen) = clip::segment(self.camera, ends.map(|end| self.camera.see(end))) {
            let (ends, radii) =
                (seen.map(|end| self.camera.deep_pixel(end)), [0, 1].map(|k| radius(k, seen[k]) as f32));
            self.solids.pieces.push(Piece::Rod { ends, radii, color, lit });
        }
    }

    fn rigging(&mut self, rigging: &Rigging) {
        for cord in &rigging.cords {
            let pixels = cord.radius * self.camera.scale;
            cord.points
                .windows(2)
                .for_each(|ends| self.rod([ends[0], ends[1]], cord.color, true, |_, seen| pixels / seen.z));
            if let Some(casters) = &mut self.casters {
                casters.cord(&cord.points, cord.radius);
            }
        }
        rigging
            .wheels
            .iter()
            .chain(&rigging.pivots)
            .chain(&rigging.pins)
            .for_each(|one| self.ball(one.centre, one.radius, one.color, None));
    }

    /// Flat lines that narrow with age, and fade into the background.
    fn trails(&mut self, trails: &Trails) {
        let (sight, scale) = (self.sight, self.camera.scale);
        for (id, path) in trails.paths() {
            let radius = trail_radius(sight, trails, path).min(2.0 * self.camera.unit);
            path.trace(id, sight.frame, scale, &mut |marks| {
                let mut from = 0;
                for to in 1..marks.len() {
                    if to + 1 == marks.len() || marks[from].0.distance(marks[to].0) * scale > 2.0 {
                        let (ends, color) = (
                            [marks[from], marks[to]],
                            path.color.mix(sight.theme.background, 0.2 + 0.7 * marks[to].1 as f32),
                        );
                        self.rod(ends.map(|mark| mark.0), color, false, |k, _| (radius * (1.0 - ends[k].1)).max(0.5));
                        from = to;
                    }
                }
            });
        }
    }
}
