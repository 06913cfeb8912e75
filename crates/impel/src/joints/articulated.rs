//! A `[[joint]]` at one moment: the rows of its form, and then those that act on its coordinate q.
//!
//! a motor at the speed s     Ċ = q̇ − s, with a force of up to its `max`
//! dry friction               Ċ = q̇, with a force of up to its `friction`
//! limits                     C = q − low ≥ 0, and C = high − q ≥ 0

use std::borrow::Cow;
use std::sync::Arc;

use glam::DVec3;

use super::clock::Readings;
use super::frames::{Coordinate, Posed, Sink};
use super::track::{Curve, Progress};
use super::{Bound, Pose, Row, gear, hinge, keep, slider, socket, track, weld, with_poses};
use crate::model::{self, BodyId, Column, Form, Hinge, JointSet, Model, Track};
use crate::state::{Moment, State};

#[derive(Clone, Debug)]
pub struct Articulated {
    joint: Arc<model::Joint>,
    /// The angle and the speed of a hinge in 3D, or of each of a gear's.
    turns: [[f64; 2]; 2],
    /// The motor's speed with two derivatives, and its greatest force with one.
    speed: [f64; 3],
    most: [f64; 2],
    friction: f64,
    typed: Option<Box<Typed>>,
}

/// What a track or a formula needs besides.
#[derive(Clone, Debug, Default)]
struct Typed {
    readings: Readings,
    progress: Progress,
    /// One over a formula's slope.
    factor: f64,
}

fn index(at: &Moment, body: Option<BodyId>) -> Option<usize> {
    at.state.bodies.index_of(body?)
}

fn poses(at: &Moment, joint: &model::Joint) -> [Pose; 2] {
    [0, 1].map(|end| Pose::of(at, joint.bodies[end]))
}

/// The angle that was last noted for a hinge in 3D, and its speed.
fn turning(at: &Moment, joint: &model::Joint) -> [f64; 2] {
    let (Form::Hinge(Hinge { frames, angle: Some(column) }), Some(last)) = (&joint.form, index(at, joint.bodies[1]))
    else {
        return [0.0; 2];
    };
    let bodies = &at.state.bodies;
    let first = index(at, joint.bodies[0]).map_or(DVec3::ZERO, |first| bodies.vector(Column::SPIN, first));
    let axis = bodies.orientation(3, last) * frames.rotations[1] * DVec3::Z;
    [at.column(*column)[last], axis.dot(bodies.vector(Column::SPIN, last) - first)]
}

/// Of a hinge or a slider.
fn coordinate(joint: &model::Joint, poses: [&Pose; 2], [angle, speed]: [f64; 2], elapsed: f64) -> Coordinate {
    match &joint.form {
        Form::Hinge(hinge) => hinge::angle(&Posed::new(&hinge.frames, poses), angle + speed * elapsed),
        Form::Slider(slider) => slider::travel(&Posed::new(&slider.frames, poses)),
        _ => Coordinate::default(),
    }
}

impl Articulated {
    pub fn new(at: &Moment, joint: &Arc<model::Joint>) -> Self {
        let mut own = Self {
            joint: Arc::clone(joint),
            turns: [[0.0; 2]; 2],
            speed: [0.0; 3],
            most: [0.0; 2],
            friction: 0.0,
            typed: None,
        };
        match &joint.form {
            Form::Hinge(_) => own.turns[0] = turning(at, joint),
            Form::Gear(gear) => own.turns = gear.sides.each_ref().map(|side| turning(at, &side.joint)),
            Form::Track(track) => {
                let (curve, poses) = (Curve::new(at, track, joint.lever), poses(at, joint));
                let noted =
                    track.columns.map(|column| index(at, joint.bodies[1]).map_or(0.0, |last| at.column(column)[last]));
                let progress = Progress::new(&curve, &Posed::new(&track.frames, poses.each_ref()), noted);
                own.typed = Some(Box::new(Typed { readings: curve.readings.into_owned(), progress, factor: 1.0 }));
            }
            Form::Formula(keep) => {
                let (readings, poses): (_, Vec<_>) =
                    (Readings::new(at, &keep.formula), joint.bodies.iter().map(|&body| Pose::of(at, body)).collect());
                let factor = keep::Values::new(keep, &readings, &poses, 0.0).slope(joint.lever).recip();
                let factor = if factor.is_normal() { factor } else { 1.0 };
                own.typed = Some(Box::new(Typed { readings, factor, ..Typed::default() }));
            }
            Form::Slider(_) | Form::Weld(_) | Form::Socket(_) => {}
        }
        // A motor is off while its formulas have no value, as when they name a body that is gone.
        let values = |formula: &model::Formula| formula.vector(|input| at.read(input, 0));
        let or_zero = |value: f64| if value.is_finite() { value } else { 0.0 };
        if let Some(motor) = &joint.motor {
            let (speed, [most, rate, _]) =
                (values(&motor.speed), motor.most.as_ref().map_or([f64::INFINITY, 0.0, 0.0], values));
            own.speed = speed.map(or_zero);
            own.most = if speed[0].is_finite() && most >= 0.0 { [most, or_zero(rate)] } else { [0.0; 2] };
        }
        own.friction = joint.friction.as_ref().map_or(0.0, |friction| values(friction)[0].max(0.0));
        own
    }

    /// What makes a length of its coordinate.
    fn unit(&self) -> f64 {
        if self.joint.is_angular() { self.joint.lever } else { 1.0 }
    }

    fn curve<'a>(&'a self, track: &'a Track, elapsed: f64) -> Option<(Curve<'a>, &'a Progress)> {
        let Typed { readings, progress, .. } = self.typed.as_deref()?;
        Some((Curve { track, readings: Cow::Borrowed(readings), elapsed, lever: self.joint.lever }, progress))
    }

    /// Its angle or its travel, at the joint's moment.
    pub fn coordinate(&self, at: &Moment) -> Coordinate {
        let poses = poses(at, &self.joint);
        match &self.joint.form {
            Form::Track(track) if let Some((curve, progress)) = self.curve(track, 0.0) => {
                track::emit(&curve, &Posed::new(&track.frames, poses.each_ref()), progress, None)
            }
            _ => coordinate(&self.joint, poses.each_ref(), self.turns[0], 0.0),
        }
    }

    pub(super) fn emit(&self, poses: &[Pose], elapsed: f64, out: &mut dyn FnMut(Row)) {
        let (joint, two) = (&*self.joint, [&poses[0], &poses[1]]);
        let sink = &mut Sink { out, lever: joint.lever, radius: f64::INFINITY, pace: 0.0 };
        let mut travel = None;
        match &joint.form {
            Form::Hinge(hinge) => hinge::emit(&Posed::new(&hinge.frames, two), sink),
            Form::Slider(slider) => slider::emit(slider, &Posed::new(&slider.frames, two), sink),
            Form::Weld(weld) => weld::emit(weld, &Posed::new(&weld.frames, two), sink),
            Form::Socket(socket) => socket::emit(socket, &Posed::new(&socket.frames, two), sink),
            Form::Gear(gear) => {
                let of_side = |k: usize| {
                    let side = &gear.sides[k];
                    coordinate(&side.joint, side.places.map(|place| &poses[place]), self.turns[k], elapsed)
                };
                gear::emit(gear, poses.len(), [0, 1].map(of_side), sink);
            }
            Form::Track(track) => {
                let (frames, curve) = (Posed::new(&track.frames, two), self.curve(track, elapsed));
                travel = curve.map(|(curve, progress)| track::emit(&curve, &frames, progress, Some(sink)));
            }
            Form::Formula(keep) => {
                let Some(Typed { readings, factor, .. }) = self.typed.as_deref() else { return };
                keep::emit(keep, &keep::Values::new(keep, readings, poses, elapsed), *factor, sink);
            }
        }
        if joint.motor.is_some() || joint.friction.is_some() || joint.limits.is_some() {
            self.drive(travel.unwrap_or_else(|| coordinate(joint, two, self.turns[0], elapsed)), elapsed, sink);
        }
    }

    /// Emits the rows that act on its coordinate.
    fn drive(&self, coordinate: Coordinate, elapsed: f64, sink: &mut Sink) {
        let (joint, unit) = (&*self.joint, self.unit());
        if joint.motor.is_some() {
            let ([speed, rate, bend], [most, growth]) = (self.speed, self.most);
            let mut lag = coordinate.from((speed + (rate / 2.0 + bend / 6.0 * elapsed) * elapsed) * elapsed, unit);
            lag.rate -= (speed + (rate + 0.5 * bend * elapsed) * elapsed) * unit;
            let [rate, bend] = [rate, bend].map(|derivative| derivative.abs() * unit / joint.lever);
            sink.pace = sink.pace.max(rate.sqrt()).max(libm::cbrt(bend));
            sink.row(lag, Bound::Speed { most: (most + growth * elapsed).max(0.0) / unit });
        }
        if joint.friction.is_some() {
            sink.row(coordinate.from(0.0, unit), Bound::Speed { most: self.friction / unit });
        }
        joint.limits.into_iter().for_each(|limits| sink.limits(coordinate, limits, unit));
    }

    /// The size of its force, from the λ of each of its rows. For a gear it is the torque or force on the second joint.
    pub(super) fn load(&self, forces: &mut dyn Iterator<Item = f64>) -> f64 {
        let joint = &*self.joint;
        let mut squared = |count: usize| forces.take(count).map(|force| force * force).sum::<f64>();
        let (across, ends) = match &joint.form {
            Form::Hinge(Hinge { frames, .. })
            | Form::Weld(model::Weld { frames, .. })
            | Form::Socket(model::Socket { frames, .. }) => return squared(frames.dimensions).sqrt(),
            Form::Gear(gear) => return squared(1).sqrt() * gear.unit,
            Form::Formula(_) => return squared(1).sqrt(),
            Form::Slider(slider) => {
                let across = squared(slider.frames.dimensions - 1);
                squared(usize::from(slider.locks_turning) * (2 * slider.frames.dimensions - 3));
                (across, 0)
            }
            Form::Track(track) => (squared(track.frames.dimensions - 1), usize::from(!track.is_closed)),
        };
        // The other rows all act along the way, and the second of each two limits acts backward.
        let pushes = usize::from(joint.motor.is_some()) + usize::from(joint.friction.is_some());
        let limits = [1.0, -1.0];
        let signs = limits[..2 * ends].iter().chain(std::iter::repeat_n(&1.0, pushes)).chain(&limits);
        (across + signs.zip(forces).map(|(sign, force)| sign * force).sum::<f64>().powi(2)).sqrt()
    }

    /// For a formula, at its moment: C and |∇C|, and each body's linear and angular gradient.
    pub fn error_and_gradients(&self, at: &Moment) -> Option<([f64; 2], Vec<[DVec3; 2]>)> {
        let (Form::Formula(keep), typed) = (&self.joint.form, self.typed.as_deref()?) else { return None };
        let (&two, others) = self.joint.bodies.split_first_chunk()?;
        let values = with_poses(
            two,
            others,
            |body| Pose::of(at, body),
            |poses| keep::Values::new(keep, &typed.readings, poses, 0.0),
        );
        Some(([values.error(), values.slope(self.joint.lever)], values.gradients().collect()))
    }
}

/// Notes the angle of each hinge in 3D, and where each body is on its track, `elapsed` after they were last noted.
#[inline]
pub fn follow(model: &Model, state: &mut State, elapsed: f64) {
    let is_followed = |set: &&JointSet| {
        let first = set.joints.iter().flatten().next();
        first.is_some_and(|joint| matches!(joint.form, Form::Hinge(Hinge { angle: Some(_), .. }) | Form::Track(_)))
    };
    let (at, mut notes) = (Moment::of(model, state), Vec::new());
    for set in model.joint_sets.iter().filter(is_followed) {
        for joint in model::links_of(&state.links, set.link_set).iter().flat_map(|link| &link.joint) {
            let Some(last) = index(&at, joint.bodies[1]) else { continue };
            if let Form::Hinge(Hinge { angle: Some(column), .. }) = joint.form {
                notes.push((
                    column,
                    last,
                    coordinate(joint, poses(&at, joint).each_ref(), turning(&at, joint), elapsed).value,
                ));
            } else if let Form::Track(track) = &joint.form
                && let Some((curve, Progress { point, travel, .. })) = Articulated::new(&at, joint).curve(track, 0.0)
            {
                notes
                    .extend([(track.columns[0], last, curve.within_range(point.u)), (track.columns[1], last, *travel)]);
            }
        }
    }
    notes.into_iter().for_each(|(column, body, value)| state.bodies.set(column, body, value));
}
