//! A joint as points and lines in the world, for pictures and models.

use std::sync::Arc;

use glam::DVec3;

use super::frames::Posed;
use super::{Articulated, Curve, Pose};
use crate::model::{Form, Frames, Joint, Link};
use crate::state::Moment;

/// The straight pieces of a curve.
const PIECES: usize = 96;
/// A slider with no limits shows this many levers of its rail on either side of its body and of its start.
const OVERHANG: f64 = 2.0;
/// A formula's curve is followed for this many levers each way.
const REACH: f64 = 4.0;

/// What stands at a point of a joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Something turns about it.
    Pin,
    Weld,
    /// The end of a rail.
    Stop,
}

/// A joint has the same marks and as many lines at every moment.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    pub marks: Vec<(DVec3, Mark)>,
    /// Rigid parts: axles, and arms from a body to a pin that lies outside it.
    pub bars: Vec<[DVec3; 2]>,
    /// What a body runs along, or the line between two gears.
    pub guide: Vec<DVec3>,
}

impl Sketch {
    pub fn of(at: &Moment, link: &Link, joint: &Arc<Joint>) -> Self {
        let poses = link.ends.map(|end| Pose::of(at, end.body));
        let points = [0, 1].map(|end| poses[end].position + poses[end].rotation * link.ends[end].at);
        let axis = |frames: &Frames, axis| Posed::new(frames, poses.each_ref()).direction(0, axis);
        let mut sketch = Self::default();
        match &joint.form {
            Form::Hinge(hinge) if at.dimensions() == 3 => {
                let half = axis(&hinge.frames, DVec3::Z) * (0.6 * joint.lever);
                sketch.bars.push([points[1] - half, points[1] + half]);
                sketch.pin(at, link, points[1], Mark::Pin);
            }
            Form::Hinge(_) | Form::Socket(_) => sketch.pin(at, link, points[1], Mark::Pin),
            Form::Weld(_) => sketch.pin(at, link, points[1], Mark::Weld),
            Form::Slider(slider) => {
                let along = axis(&slider.frames, DVec3::X);
                let (travel, overhang) = (along.dot(points[1] - points[0]), OVERHANG * joint.lever);
                let ends = joint.limits.unwrap_or([travel.min(0.0) - overhang, travel.max(0.0) + overhang]);
                sketch.guide = ends.map(|end| points[0] + along * end).into();
                sketch
                    .marks
                    .extend(sketch.guide.iter().filter(|_| joint.limits.is_some()).map(|&end| (end, Mark::Stop)));
            }
            Form::Gear(_) => sketch.guide = points.into(),
            Form::Track(track) => {
                let carried = poses[0].rotation * track.frames.rotations[0];
                let origin = poses[0].position + poses[0].rotation * track.frames.origins[0];
                let curve = Curve::new(at, track, joint.lever);
                sketch.guide = curve.samples(PIECES).map(|point| origin + carried * point.position).collect();
                let ends = [sketch.guide[0], sketch.guide[PIECES]].into_iter().filter(|_| !track.is_closed);
                sketch.marks.extend(ends.map(|end| (end, Mark::Stop)));
            }
            Form::Formula(_) if at.dimensions() == 2 && joint.bodies[0].is_none() => {
                sketch.guide = locus(&Articulated::new(at, joint), poses[1], joint.lever).unwrap_or_default();
            }
            Form::Formula(_) => {}
        }
        sketch
    }

    /// Adds a mark, and an arm to it from each body that does not reach it.
    fn pin(&mut self, at: &Moment, link: &Link, point: DVec3, mark: Mark) {
        self.marks.push((point, mark));
        for end in link.ends {
            let index = end.body.and_then(|id| at.state.bodies.index_of(id));
            let short = index.filter(|&index| end.at.length() > at.state.bodies.shape(index).bounding_radius());
            self.bars.extend(short.map(|index| [at.position_of(index), point]));
        }
    }
}

/// The curve C = 0 of a formula about one body's centre in 2D, followed both ways from the point of it that is nearest.
fn locus(joint: &Articulated, pose: Pose, lever: f64) -> Option<Vec<DVec3>> {
    const CORRECTIONS: usize = 3;
    // The nearest point of the curve by Newton's method, and the normal there.
    let settle = |mut position: DVec3| {
        let mut normal = DVec3::ZERO;
        for _ in 0..CORRECTIONS {
            let mut is_of_centre = true;
            joint.emit(&[Pose::WORLD, Pose { position, ..pose }], 0.0, &mut |row| {
                (normal, is_of_centre) = (row.jacobians[1].linear, row.jacobians[1].angular == DVec3::ZERO);
                position -= normal * (row.error / normal.length_squared());
            });
            (is_of_centre && position.is_finite()).then_some(())?;
        }
        Some((position, normal.normalize()))
    };
    let start = settle(pose.position)?;
    let way = |sign: f64| {
        let stride = sign * 2.0 * REACH * lever / PIECES as f64;
        let next = move |&(point, normal): &(DVec3, DVec3)| {
            settle(point + DVec3::Z.cross(normal) * stride).or(Some((point, normal)))
        };
        std::iter::successors(Some(start), next).map(|(point, _)| point).take(PIECES / 2 + 1).collect::<Vec<_>>()
    };
    Some(way(-1.0).into_iter().rev().chain(way(1.0).into_iter().skip(1)).collect())
}
