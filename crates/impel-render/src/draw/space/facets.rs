//! Hulls, meshes, capsules and cylinders, facet by facet.

use glam::DVec3;
use impel::internal::{Outline, Placed};

use super::{RIM, Space};
use crate::color::Rgba;
use crate::draw::inset::inset;
use crate::solids::Piece;

/// A round side has a meridian for about this many pixels of its girth, within these limits.
const PIXELS_EACH: f64 = 6.0;
const MERIDIANS: [usize; 2] = [8, 64];
/// Two opposite quarters of a round side are paler by this share, to show its turning.
const PALER: f32 = 0.3;

impl Space<'_> {
    pub(super) fn facets(&mut self, Placed { shape, position, rotation }: Placed, color: Rgba) {
        let (camera, outline, rim) = (self.camera, shape.outline(), self.sight.length_at(position, RIM));
        let girth = match outline {
            Outline::Capsule { radius, .. } | Outline::Cylinder { radius, .. } => std::f64::consts::TAU * radius,
            _ => 0.0,
        };
        let meridians = ((girth * camera.scale_at(position) / PIXELS_EACH) as usize).clamp(MERIDIANS[0], MERIDIANS[1]);
        let mut places = Vec::new();
        outline.facets(meridians.next_multiple_of(4), |facet| {
            places.clear();
            places.extend(facet.iter().map(|corner| position + rotation * corner.0));
            let own = facet.iter().map(|corner| corner.1).sum::<DVec3>().normalize();
            let mut normal = rotation * own;
            if let Outline::Triangles { .. } = outline {
                normal *= normal.dot(camera.eye() - places[0]).signum();
                self.flat_face(&places, normal, color, f64::INFINITY);
                normal = camera.zenith;
            } else if normal.dot(camera.eye() - places[0]) <= 0.0 {
                // It faces away.
            } else if facet.iter().all(|corner| corner.1 == facet[0].1) {
                self.flat_face(&places, normal, color, rim);
            } else {
                let tint = if own.x * own.z > 0.0 { color.mix(Rgba::WHITE, PALER) } else { color }.to_unit();
                let corner = |k: usize| (camera.see(places[k]), tint * self.brightness(rotation * facet[k].1));
                self.face([0, 1, 2, 3].map(corner));
            }
            if let Some(casters) = self.casters.as_mut().filter(|_| normal.dot(camera.zenith) > -0.3) {
                places[1..].windows(2).for_each(|side| casters.quad([places[0], side[0], side[1], side[1]]));
            }
        });
    }

    fn flat_face(&mut self, places: &[DVec3], normal: DVec3, color: Rgba, rim: f64) {
        let (camera, lit) = (self.camera, color.to_unit() * self.brightness(normal));
        let mut fill = |places: &mut dyn Iterator<Item = DVec3>, lit| {
            let corners: Vec<_> = places.map(|place| (camera.see(place), lit)).collect();
            self.solids.polygon(camera, &corners, |corners, colors| Piece::Face {
                corners,
                colors: colors.map(Rgba::from_unit),
            });
        };
        let middle = places.iter().sum::<DVec3>() / places.len() as f64;
        let is_roomy = |k: usize| {
            let along = (places[(k + 1) % places.len()] - places[k]).normalize();
            along.cross(middle - places[k]).length() > 8.0 * rim
        };
        let rimmed = (0..places.len()).all(is_roomy);
        fill(&mut places.iter().copied(), if rimmed { 0.78 * lit } else { lit });
        if rimmed {
            fill(&mut inset(places, normal, rim).map(|place| place + 0.05 * rim * normal), lit);
        }
    }
}
