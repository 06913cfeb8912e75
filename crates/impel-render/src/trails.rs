//! Where the bodies have been. Trails look at the run at times of their own choosing, and join what they see with curves
//! that follow the velocities, so they come out the same at any frame rate.

use std::collections::{BTreeMap, VecDeque};

use glam::DVec3;
use impel::Frame;
use impel::internal::{BodyId, Column, Inspect, Members, Model, Trail};

use crate::color::Rgba;
use crate::stage::Stage;

/// At most this many bodies have trails at once.
const MOST_TRAILED: usize = 5000;
/// When there are more knots than this (64 bytes each), the oldest go.
const MOST_KNOTS: usize = 400_000;
/// A run is looked at between this many times and that many, before any closer looks.
const LOOKS: [f64; 2] = [600.0, 20_000.0];
/// Looks come closer, up to this many times, to keep each velocity's change within `BEND` of itself.
const CLOSEST: f64 = 32.0;
const BEND: f64 = 0.25;
/// With more bodies than this, some velocity is always changing fast, and closer looks would never end.
const CLOSELY_WATCHED: usize = 64;
/// The trail of a body that asks for none, when all are traced, in seconds of playback.
const DEFAULT_SECONDS: f64 = 2.0;

/// One sighting of a body.
#[derive(Clone, Copy, Debug)]
struct Knot {
    t: f64,
    position: DVec3,
    velocity: DVec3,
}

/// One body's trail.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    knots: VecDeque<Knot>,
    /// The time that it spans; infinite for the whole path.
    pub span: f64,
    pub color: Rgba,
    pub radius: f64,
    name: Members,
    /// When the body was first missed, and where the body that it merged into was then.
    end: Option<(f64, Option<DVec3>)>,
}

/// The trails of one run.
///
/// Before drawing a frame, [`Trails::record`] the frame at each time that is [`Trails::due`] up to it. An earlier frame
/// can be drawn with no more ado.
#[derive(Clone, Debug)]
pub struct Trails {
    /// Each group's span; zero for none.
    spans: Vec<f64>,
    paths: BTreeMap<BodyId, Path>,
    knots: usize,
    /// The most bodies that have had trails at once.
    busiest: usize,
    longest_wait: f64,
    wait: f64,
    last: Option<f64>,
}

impl Trails {
    /// For a run of about this length. With `all`, the bodies that ask for no trail get a short one, but for the particles
    /// of ropes and cloth.
    pub fn new(model: &Model, duration: f64, all: bool) -> Self {
        let span = |(group, woven): (&impel::internal::Group, bool)| match group.trail {
            Trail::None if all && !woven => DEFAULT_SECONDS * model.view.speed,
            Trail::None => 0.0,
            Trail::Whole => f64::INFINITY,
            Trail::Last(span) => span,
        };
        let spans: Vec<f64> = model.groups.iter().zip(crate::draw::woven(model)).map(span).collect();
        let wanted =
            spans.iter().filter(|&&span| span > 0.0).fold(model.view.speed / 30.0, |wait, span| wait.min(span / 8.0));
        let longest_wait =
            if duration > 0.0 { wanted.min(duration / LOOKS[0]).max(duration / LOOKS[1]) } else { wanted };
        Self {
            spans,
            paths: BTreeMap::new(),
            knots: 0,
            busiest: 1,
            longest_wait,
            wait: longest_wait / CLOSEST,
            last: None,
        }
    }

    /// The next time to record; none if nothing has a trail.
    pub fn due(&self) -> Option<f64> {
        let next = self.last.map_or(0.0, |last| (last + self.wait).max(last.next_up()));
        self.spans.iter().any(|&span| span > 0.0).then_some(next)
    }

    /// Takes in a frame. One that is not later than the last is ignored.
    pub fn record(&mut self, stage: &Stage, frame: &Frame) {
        let (t, bodies) = (frame.time(), frame.view());
        if self.last.is_some_and(|last| t <= last) {
            return;
        }
        let mut trailed = self.hand_down(frame);
        let asking = bodies.ranges().iter().zip(&self.spans).filter(|(_, span)| **span > 0.0);
        for (index, span) in asking.flat_map(|(indices, &span)| indices.clone().map(move |index| (index, span))) {
            let id = bodies.ids()[index];
            if trailed.len() >= MOST_TRAILED {
                break;
            } else if !self.paths.contains_key(&id) {
                trailed.push((index, span));
            }
        }
        let (colors, mut wait) = (stage.tints.paint(frame, &stage.theme), 2.0 * self.wait);
        for &(index, span) in &trailed {
            let (knot, name) = (sighting(frame, index), bodies.member(index));
            let fresh = || Path { knots: VecDeque::new(), span, color: colors[index], radius: 0.0, name, end: None };
            let path = self.paths.entry(bodies.ids()[index]).or_insert_with(fresh);
            (path.color, path.radius) = (colors[index], bodies.inner_radius(index));
            match path.knots.back() {
                Some(last) if last.t == t => continue,
                Some(last) if trailed.len() <= CLOSELY_WATCHED => {
                    wait = wait.min(BEND * (t - last.t) / last.bend(&knot))
                }
                _ => {}
            }
            path.knots.push_back(knot);
            self.knots += 1;
        }
        (self.wait, self.last) = (wait.clamp(self.longest_wait / CLOSEST, self.longest_wait), Some(t));
        self.busiest = self.busiest.max(trailed.len());
        if self.knots > MOST_KNOTS {
            self.make_room(t);
        }
    }

    /// Forgets what came after this time, for when the run will now go differently.
    pub fn forget_after(&mut self, t: f64) {
        for path in self.paths.values_mut() {
            path.knots.truncate(path.knots.partition_point(|knot| knot.t <= t));
            path.end = path.end.filter(|&(end, _)| end <= t);
        }
        self.tidy();
        self.last = self.last.map(|last| last.min(t));
    }

    /// Ends the paths of bodies that are gone. Gives the bodies and spans of the rest, and of the bodies that took the
    /// others in.
    fn hand_down(&mut self, frame: &Frame) -> Vec<(usize, f64)> {
        let (bodies, mut trailed) = (frame.view(), Vec::new());
        for (&id, path) in self.paths.iter_mut().filter(|(_, path)| path.end.is_none()) {
            let index = bodies.index_of(id).or_else(|| {
                let heir = bodies.bearer(path.name);
                path.end = Some((frame.time(), heir.map(|index| bodies.vector(Column::POSITION, index))));
                heir
            });
            trailed.extend(index.map(|index| (index, path.span)));
        }
        trailed
    }

    /// Drops what has faded and then, if that is too little, the oldest quarter of each path.
    fn make_room(&mut self, now: f64) {
        for path in self.paths.values_mut() {
            let faded = path.knots.partition_point(|knot| knot.t < now - path.span);
            path.knots.drain(..if path.end.is_some() { faded } else { faded.saturating_sub(1) });
        }
        self.tidy();
        if self.knots > MOST_KNOTS / 4 * 3 {
            self.paths.values_mut().for_each(|path| drop(path.knots.drain(..path.knots.len().div_ceil(4))));
            self.tidy();
        }
    }

    fn tidy(&mut self) {
        self.paths.retain(|_, path| !path.knots.is_empty());
        self.paths.values_mut().for_each(|path| path.knots.shrink_to_fit());
        self.knots = self.paths.values().map(|path| path.knots.len()).sum();
    }

    pub(crate) fn busiest(&self) -> usize {
        self.busiest
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = (BodyId, &Path)> {
        self.paths.iter().map(|(&id, path)| (id, path))
    }
}

fn sighting(frame: &Frame, index: usize) -> Knot {
    let vector = |columns| frame.view().vector(columns, index);
    Knot { t: frame.time(), position: vector(Column::POSITION), velocity: vector(Column::VELOCITY) }
}

/// A point of a trail, and its age as a share of the trail's span.
pub(crate) type Mark = (DVec3, f64);

impl Path {
    /// Visits the unbroken stretches that show in a frame, oldest first, at `scale` pixels to a unit of length.
    pub(crate) fn trace(&self, id: BodyId, frame: &Frame, scale: f64, visit: &mut dyn FnMut(&[Mark])) {
        let (now, since) = (frame.time(), frame.time() - self.span);
        let end = self.knots.partition_point(|knot| knot.t < now);
        let start = self.knots.partition_point(|knot| knot.t <= since).saturating_sub(1).min(end);
        let head = frame.view().index_of(id).map(|index| sighting(frame, index));
        let mut knots = self.knots.range(start..end).copied().chain(head);
        let Some(mut from) = knots.next() else { return };
        let mark = |position: DVec3, t: f64| (position, (now - t) / self.span);
        let mut marks = vec![mark(from.position, from.t)];
        for to in knots {
            if !from.join(&to, scale, |position, t| marks.push(mark(position, t))) {
                visit(unfaded(&mut marks));
                marks.clear();
            }
            marks.push(mark(to.position, to.t));
            from = to;
        }
        if let (None, Some((t, Some(heir)))) = (head, self.end) {
            marks.push(mark(heir, t.min(now)));
        }
        visit(unfaded(&mut marks));
    }
}

/// The marks from the point where their age is 1.
fn unfaded(marks: &mut [Mark]) -> &[Mark] {
    let first = marks.partition_point(|mark| mark.1 > 1.0);
    if first == 0 || first == marks.len() {
        return &marks[first..];
    }
    let (old, young) = (marks[first - 1], marks[first]);
    marks[first - 1] = (old.0.lerp(young.0, (old.1 - 1.0) / (old.1 - young.1)), 1.0);
    &marks[first - 1..]
}

impl Knot {
    /// The change in velocity, over the greater speed.
    fn bend(&self, to: &Self) -> f64 {
        self.velocity.distance(to.velocity) / self.velocity.length().max(to.velocity.length())
    }

    /// Gives the points between two knots, unless the body was put from one to the other and did not travel.
    fn join(&self, to: &Self, scale: f64, mut visit: impl FnMut(DVec3, f64)) -> bool {
        let (dt, chord) = (to.t - self.t, to.position - self.position);
        let (out, back) = (self.velocity * dt, to.velocity * dt);
        let (change, stride) = (out - back, out.length_squared().max(back.length_squared()).sqrt());
        if chord.length() > 2.0 * stride + 4.0 / scale {
            return false;
        }
        let swerve = change.length();
        if swerve > 3.0 * BEND * stride {
            // A bounce: the body kept its first velocity for this share of the time, and its second for the rest.
            let share = ((chord - back).dot(change) / (swerve * swerve)).clamp(0.0, 1.0);
            visit(0.5 * (self.position + out * share + to.position - back * (1.0 - share)), self.t + share * dt);
        } else {
            // Hermite's cubic, in pieces that stray a tenth of a pixel.
            let pieces = ((1.25 * swerve * scale).sqrt() as usize + 1).min(32);
            for s in (1..pieces).map(|k| k as f64 / pieces as f64) {
                visit(self.position + crate::draw::hermite(chord, out, back, s), self.t + s * dt);
            }
        }
        true
    }
}
