//! A string over wheels that may move and turn, and round pegs that it meets.
//!
//! It runs straight from each bend to the next, along their common tangent. With D the way between their centres in the plane, z the
//! way across it, and ρ the difference of their signed radii, that run has the heading φ and uses this much string, arcs included:
//!
//! ℓ = √(|D|² − ρ²)    φ = arg D − atan(ρ/ℓ)    S = √(ℓ² + z²) − ρ·φ
//!
//! A wheel that grips ends one section and begins the next, and passes r·θ from the one to the other as it turns. Each section is a row:
//!
//! C = L − Σ S − r_last·θ_last + r_first·θ_first ≥ 0
//!
//! In the plane ∇S is the run's direction, so λ is the section's tension. Each run also has a row that keeps its two bends apart.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::pulley::{SHORTEST_RUN, STOP};
use super::{Bound, Jacobian, Length, Pose, Row};
use crate::model::{Bend, Link, Model, Reeving};
use crate::state::{Mobility, Moment, State};

/// The straight pieces in which a bend round a wheel or a peg is drawn.
const ARC: usize = 12;

/// An error of this share of a string's length is more than a solve leaves.
const OVERWOUND: f64 = 1e-4;

#[derive(Clone, Debug)]
pub struct Reeved {
    reeving: Arc<Reeving>,
    /// At its moment.
    course: Vec<Bend>,
    poses: Vec<Pose>,
    length: Length,
    /// How much longer it is than it started, and the section that has that.
    paid_out: f64,
    winch: usize,
}

/// The straight string between two bends, in the axes of the plane.
struct Run {
    /// Where it leaves the first.
    start: DVec3,
    along: DVec3,
    left: DVec3,
    /// ℓ, z and ρ
    length: f64,
    across: f64,
    offset: f64,
}

impl Bend {
    /// Its centre in the world, and its arm.
    fn locate(&self, poses: &[Pose]) -> (DVec3, DVec3) {
        let arm = poses[self.place].rotation * self.at;
        (poses[self.place].position + arm, arm)
    }
}

impl Run {
    fn new(plane: DQuat, poses: &[Pose], [first, second]: [&Bend; 2]) -> Self {
        let [from, to] = [first, second].map(|bend| plane.conjugate() * bend.locate(poses).0);
        let (way, offset) = ((to - from).with_z(0.0), second.radius - first.radius);
        let length = (way.length_squared() - offset * offset).max(f64::MIN_POSITIVE).sqrt();
        let along = (way * length - DVec3::Z.cross(way) * offset).normalize_or(DVec3::X);
        let left = DVec3::Z.cross(along);
        Self { start: from - left * first.radius, along, left, length, across: to.z - from.z, offset }
    }

    /// √(ℓ² + z²)
    fn span(&self) -> f64 {
        (self.length * self.length + self.across * self.across).sqrt()
    }

    /// ∇S, by the second bend's centre.
    fn gradient(&self) -> DVec3 {
        let span = self.span();
        let skew = if self.across == 0.0 { 0.0 } else { self.offset * (span.recip() - self.length.recip()) };
        (self.along * self.length + DVec3::Z * self.across) / span + self.left * skew.clamp(-1.0, 1.0)
    }
}

/// The angle that is a whole number of turns from one, and nearest to another.
fn nearest(angle: f64, to: f64) -> f64 {
    angle + TAU * ((to - angle) / TAU).round()
}

/// Brings the headings and the turns of a course up to date with some poses.
fn measure(plane: DQuat, poses: &[Pose], course: &mut [Bend]) {
    for k in 0..course.len() {
        if let Some(next) = course.get(k + 1) {
            let along = Run::new(plane, poses, [&course[k], next]).along;
            course[k].heading = nearest(libm::atan2(along.y, along.x), course[k].heading);
        }
        if let Some(back) = course[k].grip {
            let turn = poses[course[k].place].rotation * back;
            course[k].turn = nearest(2.0 * libm::atan2(turn.xyz().dot(plane * DVec3::Z), turn.w), course[k].turn);
        }
    }
}

/// Hands `take` each section's use of the string, its J and its shortest run.
fn each_section(reeving: &Reeving, poses: &[Pose], course: &[Bend], mut take: impl FnMut(f64, &[Jacobian], f64)) {
    let (axle, mut jacobians) = (reeving.plane * DVec3::Z, vec![Jacobian::default(); poses.len()]);
    let (mut used, mut shortest) = (0.0, f64::INFINITY);
    for (k, [first, second]) in course.array_windows().enumerate() {
        let run = Run::new(reeving.plane, poses, [first, second]);
        (used, shortest) = (used + run.span() - run.offset * first.heading, shortest.min(run.span()));
        for (bend, sign) in [(first, 1.0), (second, -1.0)] {
            let (sum, part) = (
                &mut jacobians[bend.place],
                Jacobian::along(reeving.plane * run.gradient() * sign, bend.locate(poses).1),
            );
            *sum = Jacobian { linear: sum.linear + part.linear, angular: sum.angular + part.angular, arm: part.arm };
            if bend.grip.is_some() {
                used -= sign * bend.radius * bend.turn;
                // An arm along the axle does not turn with the wheel, but tells the solver how fast that spins.
                (sum.angular, sum.arm) = (sum.angular + axle * (sign * bend.radius), axle * bend.radius);
            }
        }
        if second.grip.is_some() || k + 2 == course.len() {
            take(used, &jacobians, shortest);
            jacobians.fill(Jacobian::default());
            (used, shortest) = (0.0, f64::INFINITY);
        }
    }
}

impl Reeving {
    /// Finds the headings of its start, at which each wheel is wrapped by less than a turn. Returns the whole length that it uses.
    /// The error is the place in the course of a bend that lies inside the one before it.
    pub(crate) fn lay(&mut self, poses: &[Pose]) -> Result<f64, usize> {
        measure(self.plane, poses, &mut self.start);
        let mut length = 0.0;
        for k in 1..self.start.len() {
            let run = Run::new(self.plane, poses, [&self.start[k - 1], &self.start[k]]);
            if run.offset != 0.0 && run.length <= f64::EPSILON * run.offset.abs() {
                return Err(k);
            }
            let (before, is_last) = (self.start[k - 1].heading, k + 1 == self.start.len());
            let bend = &mut self.start[k];
            bend.heading = nearest(bend.heading, before + (0.45 * TAU).copysign(bend.radius));
            length += run.span() + if is_last { 0.0 } else { bend.radius * (bend.heading - before) };
        }
        let mut sections = Vec::new();
        each_section(self, poses, &self.start, |used, _, _| sections.push(used));
        self.sections = sections;
        Ok(length)
    }
}

impl Reeved {
    pub fn new(at: &Moment, link: &Link, reeving: &Arc<Reeving>) -> Self {
        let poses: Vec<_> = reeving.bodies.iter().map(|&body| Pose::of(at, body)).collect();
        let mut course = at.state.courses.get(&[link.set, link.index]).unwrap_or(&reeving.start).clone();
        measure(reeving.plane, &poses, &mut course);
        let length = at.length_and_rates(link);
        let is_free = |bend: &Bend| {
            let body = reeving.bodies[bend.place].and_then(|id| at.state.bodies.index_of(id));
            body.is_some_and(|body| at.state.bodies.roster.mobility[body] == Mobility::Free)
        };
        let winds_last = is_free(&course[0]) && !is_free(&course[course.len() - 1]);
        let winch = if winds_last { reeving.sections.len().saturating_sub(1) } else { 0 };
        let paid_out = length[0] - link.length;
        Self { reeving: Arc::clone(reeving), course, poses, length: Length(length), paid_out, winch }
    }

    pub(super) fn sections(&self) -> usize {
        self.reeving.sections.len()
    }

    /// Its course at other poses nearby: it has left the pegs that it no longer bends round, and wraps those that it has met.
    fn course_at(&self, poses: &[Pose]) -> Vec<Bend> {
        let (plane, mut course) = (self.reeving.plane, self.course.clone());
        measure(plane, poses, &mut course);
        let has_left =
            |[before, bend]: &[Bend; 2]| bend.is_peg && bend.radius.signum() * (bend.heading - before.heading) < 0.0;
        while let Some(before) = course.array_windows().position(has_left) {
            course.remove(before + 1);
            measure(plane, poses, &mut course);
        }
        for &(place, radius) in &self.reeving.pegs {
            let side = |ends: &[Bend; 2]| {
                let [(before, _), (now, is_beside)] = [&self.poses[..], poses].map(|poses| {
                    let run = Run::new(plane, poses, ends.each_ref());
                    let way = plane.conjugate() * poses[place].position - run.start;
                    (way.dot(run.left), (0.0..run.length).contains(&way.dot(run.along)))
                });
                (is_beside && now * before.signum() < radius).then_some(before.signum())
            };
            if self.course.iter().all(|bend| bend.place != place)
                && let Some((k, side)) = course.array_windows().enumerate().find_map(|(k, ends)| Some((k, side(ends)?)))
            {
                let peg =
                    Bend { place, radius: side * radius, is_peg: true, heading: course[k].heading, ..Bend::default() };
                course.insert(k + 1, peg);
                measure(plane, poses, &mut course);
            }
        }
        course
    }

    pub(super) fn emit(&self, poses: &[Pose], elapsed: f64, out: &mut dyn FnMut(Row)) {
        let (reeving, length, mut section) = (&*self.reeving, self.length.0[0], 0);
        each_section(reeving, poses, &self.course_at(poses), |used, jacobians, shortest| {
            let radius = shortest.max(SHORTEST_RUN * length);
            let mut row = Row::new(reeving.sections[section] - used, jacobians, Bound::AtLeast, [length, radius]);
            if section == self.winch {
                row.error += self.paid_out;
                self.length.wind(&mut row, elapsed);
            }
            out(row);
            section += 1;
        });
        for [first, second] in reeving.start.array_windows().filter(|[first, second]| first.place != second.place) {
            let ((from, first_arm), (to, second_arm)) = (first.locate(poses), second.locate(poses));
            let ((direction, distance), mut jacobians) =
                (super::direction(from, to), vec![Jacobian::default(); poses.len()]);
            jacobians[first.place] = Jacobian::along(-direction, first_arm);
            jacobians[second.place] = Jacobian::along(direction, second_arm);
            let error = distance - (second.radius - first.radius).abs() - STOP * length;
            out(Row::new(error, &jacobians, Bound::AtLeast, [length, distance.max(SHORTEST_RUN * length)]));
        }
    }

    /// Whether it is being wound in although it has pulled something up against a stop, and so is stretched.
    fn is_overwound(&self, poses: &[Pose], elapsed: f64) -> bool {
        let (mut errors, [length, rate, _]) = (Vec::new(), self.length.0);
        if rate < 0.0 {
            self.emit(poses, elapsed, &mut |row| errors.push(row.error / length));
        }
        errors.iter().skip(self.sections()).any(|&error| error < OVERWOUND)
            && errors.iter().any(|&error| error < -OVERWOUND)
    }

    /// Its way through the world, in as many points at every moment.
    pub fn points(&self) -> Vec<DVec3> {
        let (plane, course, mut points) = (self.reeving.plane, self.course_at(&self.poses), Vec::new());
        for (k, bend) in course.iter().enumerate() {
            let centre = bend.locate(&self.poses).0;
            if bend.radius == 0.0 && !bend.is_peg {
                points.push(centre);
                continue;
            }
            let (from, wrap) = (course[k - 1].heading, bend.heading - course[k - 1].heading);
            // Whole turns lie on each other.
            let wrap = if wrap.abs() > 2.0 * TAU { wrap % TAU + TAU.copysign(wrap) } else { wrap };
            points.extend((0..=ARC).map(|piece| {
                let (sin, cos) = libm::sincos(from + wrap * (piece as f64 / ARC as f64));
                centre + plane * DVec3::new(sin, -cos, 0.0) * bend.radius
            }));
        }
        let unwrapped = self.reeving.start.len() + self.reeving.pegs.len() - course.len();
        points.extend(std::iter::repeat_n(points[points.len() - 1], unwrapped * (ARC + 1)));
        points
    }
}

/// Notes the course that each reeved string has come to, in a step from one state to another.
#[inline]
pub fn follow_strings(model: &Model, from: &State, to: &mut State) {
    if model.reeved_sets.is_empty() {
        return;
    }
    let links = model.reeved_sets.iter().flat_map(|&set| crate::model::links_of(&from.links, set));
    let mut overwound = None;
    let course = |link: &Link| {
        let string = Reeved::new(&Moment::of(model, from), link, link.reeving.as_ref()?);
        let poses: Vec<_> = string.reeving.bodies.iter().map(|&body| Pose::of(&Moment::of(model, to), body)).collect();
        overwound = overwound.or(string.is_overwound(&poses, to.t - from.t).then_some(link.set));
        Some(([link.set, link.index], string.course_at(&poses)))
    };
    to.courses = Arc::new(links.filter_map(course).collect());
    if let Some(set) = overwound {
        let name = &model.link_sets[set as usize].name;
        to.fault = Some(format!(
            "`{name}` is wound in as far as its pulleys allow. Keep its `length` longer, with `max`, or end the run before then"
        ));
    }
}
