//! Where a body touches a box, a driven body or a surface. The touches are kept, in the two bodies' own axes, until
//! one has moved noticeably against the other.

use glam::{DQuat, DVec3, Vec3};
use impel_geometry::{self as geometry, ContactPoint, Placed, Shape};

use super::Other;
use crate::model::Model;

/// Touches are found again once a body has moved by this share of the pair's size.
const STALE: f64 = 0.05;

/// Touches are looked for this much further than they are needed, as a share of the pair's size.
const SPARE: f64 = 0.1;

/// A pair that is not two plain balls. If one is a ball, it is the first.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub row: u32,
    pub other: Other,
    pub slots: [u32; 2],
    pub shares: [f32; 2],
    /// From the second centre to the first when the layout was made, and how far apart they can be and yet touch,
    /// both in the layout's unit.
    pub offset: Vec3,
    pub reach: f32,
    /// Which of the two are boxes, and which are free.
    pub boxes: [bool; 2],
    pub free: [bool; 2],
    /// This and the next are in the layout's unit too. The smaller one's.
    pub size: f32,
    /// Both bodies' together.
    pub skin: f32,
    pub friction: f32,
    pub bouncy: bool,
    pub merging: bool,
}

/// A pair's touches, and how the first body lay in the second's axes when they were found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Manifold {
    /// Its place among the patch's pairs.
    pub pair: u32,
    position: DVec3,
    rotation: DQuat,
    /// How far they were looked for; zero if they never were.
    margin: f64,
    /// A place on the side of a thin line where the body belongs.
    home: Option<DVec3>,
    /// The furthest that it can have gone from there by itself.
    leash: f64,
    /// Its range of the patch's points.
    pub points: [u32; 2],
    /// See `Grip::excused`.
    pub excused: f32,
    pub touching: bool,
}

/// One touch.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// In the second body's axes.
    pub normal: DVec3,
    /// From a box's centre, in its own axes; zero for a ball.
    pub arm: DVec3,
    /// How far along the normal the arm's end is when the gap is zero.
    pub level: f64,
    feature: u64,
    /// On the first body, in world axes.
    pub impulse: Vec3,
}

/// A pair as it is now.
pub struct Pose {
    pub first: Placed,
    /// None for a surface.
    pub second: Option<Placed>,
    /// The first in the second's axes.
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    #[inline]
    pub fn new(first: Placed, second: Option<Placed>) -> Self {
        let (position, rotation) = second.map_or((first.position, first.rotation), |second| {
            let back = second.rotation.conjugate();
            (back * (first.position - second.position), back * first.rotation)
        });
        Self { first, second, position, rotation }
    }

    fn is_box(&self) -> bool {
        matches!(self.first.shape, Shape::Cuboid { .. })
    }
}

impl Manifold {
    /// One that has not been looked for yet.
    pub fn new(pair: u32) -> Self {
        Self { pair, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.points[0] == self.points[1]
    }

    pub fn of<'a>(&self, points: &'a [Point]) -> &'a [Point] {
        &points[self.points[0] as usize..self.points[1] as usize]
    }

    /// The same, with its points copied to another list.
    pub fn moved(&self, from: &[Point], to: &mut Vec<Point>) -> Self {
        let start = to.len() as u32;
        to.extend_from_slice(self.of(from));
        Self { points: [start, to.len() as u32], ..*self }
    }

    /// Makes it find its touches again, since the bodies may have changed. A body that has been put somewhere else
    /// belongs on the side of a line where it now is.
    pub fn expire(&mut self, position: DVec3) {
        if self.home.is_some_and(|home| home.distance(position) > self.leash) {
            self.home = None;
        }
        self.margin = 0.0;
    }

    /// Whether it still has every touch whose gap is at most `needed`.
    #[inline]
    pub fn serves(&self, pose: &Pose, radius: f64, [size, needed]: [f64; 2]) -> bool {
        let mut moved = pose.position.distance(self.position);
        if pose.is_box() {
            // Two rotations that differ by a small angle are half of that angle apart as quaternions.
            moved += 2.0 * radius * (pose.rotation - self.rotation).length();
        }
        moved + needed <= self.margin && (self.is_empty() || moved <= STALE * size)
    }

    /// Finds the touches afresh and appends them to `points`. Those that were among the old points keep their impulses.
    pub fn renewed(
        &self,
        (model, other, pose): (&Model, Other, &Pose),
        [size, needed]: [f64; 2],
        (old, points): (&[Point], &mut Vec<Point>),
        touches: &mut Vec<ContactPoint>,
    ) -> Self {
        let (dimensions, first, margin) = (model.world.dimensions, &pose.first, needed + SPARE * size);
        touches.clear();
        match (other, &pose.second) {
            (Other::Surface(surface), _) => {
                let home = self.home.unwrap_or(first.position);
                geometry::against_from(
                    dimensions,
                    first,
                    home,
                    &model.surfaces[surface as usize].shape,
                    margin,
                    touches,
                );
            }
            (Other::Row(_), Some(second)) => geometry::between(dimensions, first, second, margin, touches),
            (Other::Row(_), None) => {}
        }
        let (start, mut home, old) = (points.len() as u32, first.position, self.of(old));
        for touch in &*touches {
            let normal = pose.second.map_or(touch.normal, |second| second.rotation.conjugate() * touch.normal);
            let corner = touch.point + touch.normal * (0.5 * touch.gap) - first.position;
            let arm = if pose.is_box() { first.rotation.conjugate() * corner } else { DVec3::ZERO };
            let level = normal.dot(pose.position + pose.rotation * arm) - touch.gap;
            // A ball's one touch is the same touch, whichever face, edge or segment it has rolled on to.
            let same = |point: &&Point| point.feature == touch.feature || (old.len() == 1 && touches.len() == 1);
            let impulse = old.iter().find(same).map_or(Vec3::ZERO, |point| point.impulse);
            points.push(Point { normal, arm, level, feature: touch.feature, impulse });
            home += touch.normal * (STALE * size - touch.gap).max(0.0);
        }
        let points = [start, points.len() as u32];
        let (home, leash) = (Some(home), 2.0 * margin + home.distance(first.position));
        Self { position: pose.position, rotation: pose.rotation, margin, home, leash, points, ..*self }
    }
}
