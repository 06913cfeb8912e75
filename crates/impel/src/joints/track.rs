//! A track: the last body's centre p stays on a curve c(u, t), which the first body carries.
//!
//! With u that of the nearest point of the curve, and n each unit normal there:
//!
//! C = n·(p − c)
//! Ċ = n·(ṗ − ∂c/∂t)
//!
//! J is that of a slider along the tangent. An open curve also has a row for each end, whose C is the length left to it.

use glam::DVec3;

use super::Bound;
use super::clock::Readings;
use super::frames::{Coordinate, Posed, Sink};
use crate::model::{Input, Track};
use crate::state::Moment;

/// The points at which a whole curve is tried. No step of Newton's method goes further than from one to the next but three.
const SAMPLES: usize = 1024;
const STRIDE: f64 = 4.0;
const ROUNDS: usize = 64;
/// They end once the next would move along the curve by less than this many levers. What is left is taken along the tangent.
const TOLERANCE: f64 = 1e-9;
/// A body that is this many levers from where it was expected has been put elsewhere.
const LOST: f64 = 0.05;
/// No bend counts as sharper than this many levers, or steps would vanish at a cusp.
const SHARPEST: f64 = 1e-3;

/// The curve at one u.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    pub u: f64,
    /// c, ∂c/∂u, ∂²c/∂u² and ∂c/∂t
    pub position: DVec3,
    pub slope: DVec3,
    bend: DVec3,
    velocity: DVec3,
    pace: f64,
}

impl Point {
    pub fn tangent(&self) -> DVec3 {
        self.slope.normalize_or(DVec3::X)
    }

    /// Of the circle that fits it here.
    pub fn radius(&self) -> f64 {
        self.slope.length_squared() / self.tangent().cross(self.bend).length()
    }

    /// The length of the curve from here to a point nearby, by the trapezoid rule with its end correction.
    fn length_to(&self, other: &Self) -> f64 {
        let ([here, there], span) = ([self, other].map(|point| point.tangent().dot(point.bend)), other.u - self.u);
        span * (0.5 * (self.slope.length() + other.slope.length()) + span * (here - there) / 12.0)
    }
}

/// A track's curve, this long after some moment.
pub struct Curve<'a> {
    pub(super) track: &'a Track,
    pub(super) readings: std::borrow::Cow<'a, Readings>,
    pub(super) elapsed: f64,
    pub(super) lever: f64,
}

impl<'a> Curve<'a> {
    pub fn new(at: &Moment, track: &'a Track, lever: f64) -> Self {
        Self { track, readings: std::borrow::Cow::Owned(Readings::new(at, &track.curve)), elapsed: 0.0, lever }
    }

    /// A closed curve goes round again beyond its range.
    pub(super) fn within_range(&self, u: f64) -> f64 {
        let [low, high] = self.track.range;
        if self.track.is_closed && !(low..=high).contains(&u) {
            low + (u - low).rem_euclid(high - low)
        } else {
            u.clamp(low, high)
        }
    }

    pub fn point(&self, u: f64) -> Point {
        let (within, mut values) = (self.within_range(u), [0.0; 13]);
        self.readings.eval(
            &self.track.curve,
            self.elapsed,
            |_, input| (input == Input::Along).then_some(within),
            &mut values,
        );
        let [position, slope, bend, velocity] = std::array::from_fn(|k| DVec3::from_slice(&values[3 * k..]));
        Point { u: if self.track.is_closed { u } else { within }, position, slope, bend, velocity, pace: values[12] }
    }

    /// Evenly spaced in u, from end to end.
    pub fn samples(&self, pieces: usize) -> impl Iterator<Item = Point> {
        let [low, high] = self.track.range;
        (0..=pieces).map(move |k| self.point(low + (high - low) * (k as f64 / pieces as f64)))
    }

    /// The point of the whole curve that is nearest to a place.
    pub fn nearest(&self, place: DVec3) -> Point {
        let distance = |point: &Point| point.position.distance_squared(place);
        let sample = self.samples(SAMPLES).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        self.descend(place, sample.unwrap_or_default())
    }

    /// The nearest point that Newton's method finds from another.
    fn descend(&self, place: DVec3, mut point: Point) -> Point {
        let stride = STRIDE * (self.track.range[1] - self.track.range[0]) / SAMPLES as f64;
        for _ in 0..ROUNDS {
            let (away, squared) = (place - point.position, point.slope.length_squared());
            let step = away.dot(point.slope) / (squared - away.dot(point.bend)).max(0.5 * squared);
            if !step.is_finite() || step * step * squared <= (TOLERANCE * self.lever).powi(2) {
                break;
            }
            let next = self.point(point.u + step.clamp(-stride, stride));
            if std::mem::replace(&mut point, next).u == next.u {
                break;
            }
        }
        point
    }

    /// Where a body is on the curve, given where it last was. Its travel leaves out what lies along the tangent.
    pub(super) fn follow(&self, place: DVec3, last: &Progress) -> (Point, f64) {
        let point = self.descend(place, if self.elapsed == 0.0 { last.point } else { self.point(last.point.u) });
        (point, last.travel + last.point.length_to(&point))
    }
}

/// Where a body is on its track, at the joint's moment.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    pub point: Point,
    pub travel: f64,
    /// |∂c/∂u| at the curve's ends.
    ends: [f64; 2],
}

impl Progress {
    /// From the u and the travel that were last noted.
    pub fn new(curve: &Curve, frames: &Posed, [u, travel]: [f64; 2]) -> Self {
        let (place, track) = (frames.offset(), curve.track);
        let ends = if track.is_closed { [0.0; 2] } else { track.range.map(|end| curve.point(end).slope.length()) };
        let last = Self { point: curve.point(u), travel, ends };
        if last.point.position.distance(place) <= LOST * curve.lever {
            let (point, travel) = curve.follow(place, &last);
            return Self { point, travel, ends };
        }
        let near = curve.descend(place, last.point);
        let point = if near.position.distance(place) <= SHARPEST * curve.lever { near } else { curve.nearest(place) };
        let pieces = (SAMPLES as f64 * (point.u - u).abs() / (track.range[1] - track.range[0])) as usize + 1;
        let between = |k: usize| curve.point(u + (point.u - u) * (k as f64 / pieces as f64));
        Self { point, travel: travel + (0..pieces).map(|k| between(k).length_to(&between(k + 1))).sum::<f64>(), ends }
    }
}

/// How far the body is from a point of the curve, along a direction.
fn away(frames: &Posed, point: &Point, direction: DVec3) -> Coordinate {
    let value = direction.dot(frames.offset() - point.position);
    Coordinate { value, rate: -direction.dot(point.velocity), ..frames.along(direction) }
}

/// Emits the rows that hold the body on the curve, if `sink` is given. Returns its travel.
pub(super) fn emit(curve: &Curve, frames: &Posed, last: &Progress, sink: Option<&mut Sink>) -> Coordinate {
    let (point, travel) = curve.follow(frames.offset(), last);
    let (track, tangent) = (curve.track, point.tangent());
    let beyond = away(frames, &point, tangent);
    if let Some(sink) = sink {
        sink.radius = track.bend.min(point.radius()).max(SHARPEST * curve.lever);
        sink.pace = point.pace;
        let normal = track.across.cross(tangent).normalize_or(DVec3::Y);
        for &normal in &[normal, tangent.cross(normal)][..frames.dimensions - 1] {
            sink.row(away(frames, &point, normal), Bound::Equal);
        }
        if !track.is_closed {
            // The trapezoid rule is right near an end, where that matters, and never changes sign.
            let to_end = |end: usize| 0.5 * (point.slope.length() + last.ends[end]) * (track.range[end] - point.u);
            sink.limits(beyond, [0, 1].map(to_end), 1.0);
        }
    }
    beyond.from(-travel, 1.0)
}
