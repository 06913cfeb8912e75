//! Between the world and the picture.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DVec2, DVec3, Vec3, dvec2, dvec3};
use impel::Frame;
use impel::internal::{BodyId, Inspect, Outline};

use crate::solids::Gauge;

/// The focal length over the picture's height: a view of 35° from top to bottom.
pub(crate) const FOCAL: f64 = 1.6;
/// Anything nearer than this share of the target's distance is cut away.
pub(crate) const NEAR: f64 = 0.02;
/// How far from a small body a pointer still picks it, in units of the picture's lettering.
const PICKING_REACH: f64 = 12.0;

/// What a person has done to the scene's own view. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    /// Of the target, in the world.
    pub(crate) shift: DVec3,
    /// The logarithm of the magnification.
    pub(crate) zoom: f64,
    /// Radians about the vertical, and upward.
    pub(crate) turn: DVec2,
}

impl Viewpoint {
    /// Moves the picture by this many pixels.
    pub fn pan(&mut self, camera: &Camera, pixels: DVec2) {
        self.shift -= camera.across(pixels);
    }

    /// Magnifies by a factor, about a pixel that stays where it is.
    pub fn zoom(&mut self, camera: &Camera, about: DVec2, factor: f64) {
        const FURTHEST: f64 = 20.0;
        let before = self.zoom;
        self.zoom = (before + factor.ln()).clamp(-FURTHEST, FURTHEST);
        self.shift += camera.across(about - 0.5 * camera.size) * (1.0 - (before - self.zoom).exp());
    }

    /// Turns a 3D scene as if it were dragged by this many pixels.
    pub fn orbit(&mut self, camera: &Camera, pixels: DVec2) {
        let turn = dvec2(-pixels.x, pixels.y) * (3.0 / camera.size.y);
        let pitch = camera.back.dot(camera.zenith).clamp(-1.0, 1.0).asin();
        self.turn += turn.with_y((pitch + turn.y).clamp(-FRAC_PI_2, FRAC_PI_2) - pitch);
    }
}

/// One frame's view. Pixels count from the top left corner.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub(crate) size: DVec2,
    /// Pixels to a unit of lettering and line width.
    pub(crate) unit: f64,
    /// The point in the middle.
    pub(crate) target: DVec3,
    /// Pixels to a unit of length, at the target.
    pub(crate) scale: f64,
    /// From the target to the eye; infinite in 2D.
    pub(crate) distance: f64,
    pub(crate) right: DVec3,
    pub(crate) down: DVec3,
    /// Toward the viewer.
    pub(crate) back: DVec3,
    /// The world's up.
    pub(crate) zenith: DVec3,
}

/// The directions right, down and toward the viewer, for a camera that has turned from facing `upright`'s third axis by
/// `turn`: about its second, and then upward.
pub(crate) fn bearings(upright: DMat3, turn: DVec2) -> [DVec3; 3] {
    let ((sin_yaw, cos_yaw), (sin, cos)) = (turn.x.sin_cos(), turn.y.clamp(-FRAC_PI_2, FRAC_PI_2).sin_cos());
    let (right, level) = (dvec3(cos_yaw, 0.0, -sin_yaw), dvec3(sin_yaw, 0.0, cos_yaw));
    [right, level * sin - DVec3::Y * cos, level * cos + DVec3::Y * sin].map(|axis| upright * axis)
}

impl Camera {
    /// A 3D view, with y up, that holds a sphere. `turn` is in radians about the vertical, and upward.
    pub fn about(centre: DVec3, radius: f64, turn: DVec2, size: [u32; 2], viewpoint: &Viewpoint) -> Self {
        let size = DVec2::from(size.map(|side| f64::from(side.max(1))));
        let focal = FOCAL * size.y;
        let distance = radius * (2.0 * focal / size.min_element()).hypot(1.0) / viewpoint.zoom.exp();
        let [right, down, back] = bearings(DMat3::IDENTITY, turn + viewpoint.turn);
        let (target, scale) = (centre + viewpoint.shift, focal / distance);
        Self { size, unit: 1.0, target, scale, distance, right, down, back, zenith: DVec3::Y }
    }

    /// The point in the middle, and the ways from there to the right and up in the world, as long as half the picture.
    pub fn outlook(&self) -> [DVec3; 3] {
        let half = 0.5 * self.size.min_element() / self.scale;
        [self.target, self.right * half, self.zenith * half]
    }
    /// Where a point is in the picture; none if it is behind the camera.
    #[inline]
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let seen = self.see(point);
        (seen.z >= NEAR).then(|| self.pixel(seen))
    }

    /// Pixels to a unit of length, at a point.
    pub fn scale_at(&self, point: DVec3) -> f64 {
        self.scale / self.see(point).z.max(NEAR)
    }

    /// The point under a pixel, on the plane that faces the camera and holds `through`, or else the target.
    pub fn unproject(&self, pixel: DVec2, through: Option<DVec3>) -> DVec3 {
        let through = through.unwrap_or(self.target);
        let ahead = self.back * self.back.dot(through - self.target);
        self.target + ahead + self.across(pixel - 0.5 * self.size) * self.see(through).z
    }

    /// The body under a pixel, the nearest if there are several; or else a body close by.
    pub fn pick(&self, frame: &Frame, pixel: DVec2) -> Option<BodyId> {
        let bodies = frame.view();
        let colliders =
            (0..bodies.len()).flat_map(|index| bodies.colliders(index).map(move |collider| (index, collider.placed)));
        let candidates = colliders.filter_map(|(index, placed)| {
            let centre = placed.position;
            let apart = self.project(centre)?.distance(pixel);
            let gap = match placed.shape.outline() {
                Outline::Sphere { radius } => apart - radius * self.scale_at(centre),
                _ => {
                    let under = self.unproject(pixel, Some(centre));
                    let ray = (self.back + (self.target - under) / self.distance).normalize();
                    if placed.is_pierced(frame.model().world.dimensions, under, ray) { 0.0 } else { apart }
                }
            };
            (gap < PICKING_REACH * self.unit).then(|| ((gap.max(0.0), self.see(centre).z), index))
        });
        // Of equals, the last is drawn on top.
        let best = candidates.reduce(|best, next| if next.0 <= best.0 { next } else { best });
        best.map(|(_, index)| bodies.ids()[index])
    }

    /// A point in homogeneous coordinates: z is its distance over the target's, and x and y over z are pixels from the
    /// middle. Straight lines stay straight in them, so this is where shapes are clipped.
    #[inline]
    pub(crate) fn see(&self, point: DVec3) -> DVec3 {
        let along = self.facing(point - self.target);
        dvec3(along.x * self.scale, along.y * self.scale, 1.0 - along.z / self.distance)
    }

    #[inline]
    pub(crate) fn pixel(&self, seen: DVec3) -> DVec2 {
        0.5 * self.size + seen.truncate() / seen.z
    }

    /// The pixel with its nearness.
    #[inline]
    pub(crate) fn deep_pixel(&self, seen: DVec3) -> Vec3 {
        self.pixel(seen).extend(1.0 / seen.z).as_vec3()
    }

    /// A direction, as right, down and toward the viewer.
    #[inline]
    pub(crate) fn facing(&self, direction: DVec3) -> DVec3 {
        dvec3(direction.dot(self.right), direction.dot(self.down), direction.dot(self.back))
    }

    /// The displacement in the world that moves the target by these pixels.
    pub(crate) fn across(&self, pixels: DVec2) -> DVec3 {
        (self.right * pixels.x + self.down * pixels.y) / self.scale
    }

    /// In 3D.
    pub(crate) fn eye(&self) -> DVec3 {
        self.target + self.back * self.distance
    }

    /// The function `gradient · (point − origin)`, for the rasteriser.
    pub(crate) fn gauge(&self, gradient: DVec3, origin: DVec3) -> Gauge {
        let along = self.facing(gradient);
        let per_pixel = along.truncate() / self.scale;
        let along_ray = per_pixel.extend(-along.z * self.distance - per_pixel.dot(0.5 * self.size));
        Gauge { along_ray: along_ray.as_vec3(), at_eye: gradient.dot(self.eye() - origin) as f32 }
    }

    /// Whether a disc about a seen point, of this many pixels, may show.
    #[inline]
    pub(crate) fn shows(&self, seen: DVec3, radius: f64) -> bool {
        seen.z >= NEAR && seen.truncate().abs().cmplt((0.5 * self.size + radius + 1.0) * seen.z).all()
    }
}
