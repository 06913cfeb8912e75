//! Shadows on the ground. Light comes from almost straight above, so that a shadow shows what a body is over.

use glam::{DVec2, DVec3, dvec2};
use vello_cpu::kurbo::BezPath;

use crate::camera::Camera;
use crate::color::Rgba;
use crate::list::{Disc, DrawList, Finish, Pen, add_polygon, line};
use crate::solids::Shadow;

/// How far a shadow shifts along each of the ground's axes, for a unit of height: enough that a flag casts one.
const SLANT: DVec2 = dvec2(0.06, -0.12);
/// The side of the map's cells at the target, in units of lettering, unless that makes more than `MOST_CELLS` a side.
const CELL: f64 = 2.5;
const MOST_CELLS: f64 = 480.0;
/// Cells to spare around the casters, for the blur.
const SPARE: f64 = 6.0;
/// Things further from the target than this many of the camera's distances cast none.
const REACH: f64 = 2.0;

/// The outlines of what casts shadows, in the plane of the ground, measured from the target.
pub(super) struct Casters {
    gradients: [DVec3; 2],
    origin: DVec3,
    reach: f64,
    balls: Vec<(DVec2, f64)>,
    quads: Vec<[DVec2; 4]>,
    cords: Vec<(Vec<DVec2>, f64)>,
    bounds: [DVec2; 2],
}

impl Casters {
    pub(super) fn new(camera: &Camera) -> Self {
        let level = [DVec3::X, DVec3::X.cross(camera.zenith)];
        Self {
            gradients: [0, 1].map(|axis| level[axis] + camera.zenith * SLANT[axis]),
            origin: camera.target,
            reach: REACH * camera.distance,
            balls: Vec::new(),
            quads: Vec::new(),
            cords: Vec::new(),
            bounds: [DVec2::INFINITY, DVec2::NEG_INFINITY],
        }
    }

    /// Where a point's shadow falls, if that is within reach. The map grows to hold a disc about it.
    #[inline]
    fn cast(&mut self, point: DVec3, radius: f64) -> Option<DVec2> {
        let at = DVec2::from(self.gradients.map(|gradient| gradient.dot(point - self.origin)));
        (at.abs() + radius).cmplt(DVec2::splat(self.reach)).all().then(|| {
            self.bounds = [self.bounds[0].min(at - radius), self.bounds[1].max(at + radius)];
            at
        })
    }

    pub(super) fn ball(&mut self, centre: DVec3, radius: f64) {
        if let Some(at) = self.cast(centre, radius) {
            self.balls.push((at, radius));
        }
    }

    pub(super) fn quad(&mut self, corners: [DVec3; 4]) {
        if let [Some(a), Some(b), Some(c), Some(d)] = corners.map(|corner| self.cast(corner, 0.0)) {
            // All wind one way, so that none cancels another.
            self.quads.push(if (c - a).perp_dot(d - b) > 0.0 { [a, b, c, d] } else { [d, c, b, a] });
        }
    }

    pub(super) fn cord(&mut self, points: &[DVec3], radius: f64) {
        let points = points.iter().filter_map(|&point| self.cast(point, radius)).collect();
        self.cords.push((points, radius));
    }

    pub(super) fn shadow(self, camera: &Camera) -> Option<Shadow> {
        let size = Some(self.bounds[1] - self.bounds[0]).filter(|size| size.is_finite())?;
        let cell = (CELL * camera.unit / camera.scale).max(size.max_element() / MOST_CELLS);
        let corner = self.bounds[0] - SPARE * cell;
        let place = |at: DVec2| (at - corner) / cell;
        let mut map = DrawList::new((size / cell + 2.0 * SPARE).ceil().as_uvec2().to_array(), Rgba::BLACK);
        let mut sheets = BezPath::new();
        self.quads.iter().for_each(|quad| add_polygon(&mut sheets, quad.map(place)));
        map.fill(sheets, Rgba::WHITE);
        for (points, radius) in self.cords {
            map.stroke(line(points.into_iter().map(place)), Pen::new(Rgba::WHITE, 2.0 * radius / cell));
        }
        let disc = |&(at, radius): &(DVec2, f64)| Disc {
            centre: place(at).as_vec2(),
            radius: (radius / cell) as f32,
            color: Rgba::WHITE,
            finish: Finish::Flat,
        };
        map.discs(self.balls.iter().map(disc).collect());
        let gauge = |axis: usize| {
            let gradient = self.gradients[axis];
            camera.gauge(gradient / cell, self.origin + gradient * (corner[axis] / gradient.length_squared()))
        };
        Some(Shadow { map, place: [0, 1].map(gauge) })
    }
}
