//! VRM spring bones, by the reference algorithm in the specifications of `VRMC_springBone` and `VRMC_springBone_limit`.
//!
//! From the first bone to the last, each tail takes a Verlet step,
//!
//! ```text
//! x′ = x + (1 − dragForce)·(x − x₋₁) + (stiffness·axis + gravityPower·gravityDir)·Δt
//! ```
//!
//! where `axis` is the bone's direction at rest under its parent, which has already swung. The tail is then put back at
//! the bone's length, within its limit and outside each collider. No bone pulls on its parent.
//!
//! three-vrm measures that length from the bone's new head to where its child was before any bone swung in this frame.
//! The specification has the true length. The difference mostly changes a swing by a few per cent, but that of a whipping
//! chain by up to 40%, so three-vrm is followed.
//!
//! The settings act once a frame, so what they mean depends on the frame rate. The step is therefore always that of a
//! player at 60 fps, whatever the rate of the keys.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::plan::Line;
use super::pose::{Mount, Pose};
use super::skeleton::{Skeleton, Unswung};
use super::teleport::{Course, Movement};
use crate::rig::{shortest_turn, unit};
use crate::{Limit, Range, Spring};

/// Steps a second.
pub const STEP_RATE: f64 = 60.0;
/// While a line settles, its tails keep this share of their speed in each step. Where they rest does not depend on it.
const SETTLING_INERTIA: f64 = 0.5;
const MOST_SETTLING_STEPS: usize = 2400;
/// Lengths of the line that a tail moves in a step, below which it is still.
const STILL: f64 = 1e-7;

/// What stays the same about a line.
#[derive(Debug)]
pub struct Traits {
    /// By bone.
    pub springs: Vec<Spring>,
    /// As modelled.
    pub length: f64,
    /// A sudden change in the anchor's velocity above this is a teleport.
    pub jump: f64,
}

#[derive(Clone, Copy, Debug)]
struct Tail {
    place: DVec3,
    /// How far it moved in the last step.
    shift: DVec3,
}

/// A line of spring bones in motion.
#[derive(Debug)]
pub struct SpringBones<'a> {
    traits: &'a Traits,
    line: &'a Line,
    tails: Vec<Tail>,
    rotations: Vec<DQuat>,
    /// As they were at the end of the last step.
    anchor: Mount,
    center: Option<DAffine3>,
    course: Course,
}

impl<'a> SpringBones<'a> {
    /// A line that has come to rest in a pose.
    pub fn settled(traits: &'a Traits, line: &'a Line, skeleton: &Skeleton, pose: &Pose) -> Self {
        let (mut tails, mut rotations) = (Vec::new(), Vec::new());
        let keyed = |_, bone: &Unswung| {
            tails.push(Tail { place: bone.head + bone.span, shift: DVec3::ZERO });
            bone.span
        };
        skeleton.rotations(line, keyed, &mut rotations);
        let Pose { anchor, center, .. } = *pose;
        let mut bones = Self { traits, line, tails, rotations, anchor, center, course: Course::AT_REST };
        for _ in 0..MOST_SETTLING_STEPS {
            bones.step(skeleton, pose, STEP_RATE.recip(), true);
            if bones.tails.iter().all(|tail| tail.shift.length() < STILL * traits.length) {
                break;
            }
        }
        bones
    }

    /// Each bone's, after the last step.
    pub fn rotations(&self) -> &[DQuat] {
        &self.rotations
    }

    /// Advances by `time`, to the skeleton's present pose.
    pub fn follow(&mut self, skeleton: &Skeleton, pose: &Pose, time: f64) {
        if let (Some(from), Some(to)) = (self.center, pose.center) {
            self.carry(to * from.inverse());
        }
        let Movement { gain, jerk } = self.course.follow(self.anchor, pose.anchor, time, self.traits.jump);
        self.tails.iter_mut().for_each(|tail| tail.shift += gain * time);
        if jerk.is_none() {
            self.carry_to(pose.anchor);
            self.carry_to(self.course.before(pose.anchor, time));
        }
        self.step(skeleton, pose, time, false);
        (self.anchor, self.center) = (pose.anchor, pose.center);
    }

    /// Moves it, with all its motion, to a pose that it does not feel itself reach: a loop's start, from its end.
    pub fn cut_to(&mut self, pose: &Pose) {
        self.carry_to(pose.anchor);
        self.center = pose.center;
    }

    fn carry_to(&mut self, anchor: Mount) {
        self.carry(anchor.affine() * self.anchor.affine().inverse());
    }

    fn carry(&mut self, moved: DAffine3) {
        // A space that was scaled to nothing has no inverse.
        if !moved.is_finite() {
            return;
        }
        for Tail { place, shift } in &mut self.tails {
            (*place, *shift) = (moved.transform_point3(*place), moved.transform_vector3(*shift));
        }
        let turn = Mount::of(moved).turn;
        self.anchor = Mount { position: moved.transform_point3(self.anchor.position), turn: turn * self.anchor.turn };
        self.course.turn(turn);
    }

    fn step(&mut self, skeleton: &Skeleton, pose: &Pose, time: f64, is_settling: bool) {
        // A loop's step is not quite a frame. This scales it so that the accelerations stay the same.
        let frames = time * STEP_RATE;
        let wind = pose.wind * self.traits.length;
        let aim = |number: usize, bone: &Unswung| {
            let (spring, tail) = (&self.traits.springs[number], &mut self.tails[number]);
            let (axis, length) = bone.span.normalize_and_length();
            let child = skeleton.lagging_tail(&self.line.joints[number]).filter(|_| !is_settling);
            let length = child.map_or(length, |child| child.distance(bone.head));
            let drag = (spring.drag_force * frames).min(1.0);
            let pull = (axis * spring.stiffness + spring.gravity_dir * spring.gravity_power) * frames + wind * drag;
            let free = tail.place + tail.shift * if is_settling { SETTLING_INERTIA } else { 1.0 - drag } + pull * time;

            let toward = |place: DVec3| {
                let direction = (place - bone.head).normalize_or(axis);
                spring.limit.as_ref().map_or(direction, |limit| limited(limit, bone, direction))
            };
            let mut direction = toward(free);
            for collider in &pose.colliders {
                let place = bone.head + direction * length;
                let approach = collider.approach(place, DVec3::ZERO);
                if approach.gap < spring.hit_radius {
                    direction = toward(place + approach.normal * (spring.hit_radius - approach.gap));
                }
            }
            let place = bone.head + direction * length;
            *tail = Tail { place, shift: place - tail.place };
            direction
        };
        self.rotations.clear();
        skeleton.rotations(self.line, aim, &mut self.rotations);
    }
}

/// A bone's direction, brought within its limit.
#[inline(never)]
fn limited(limit: &Limit, bone: &Unswung, direction: DVec3) -> DVec3 {
    let axes = limit_axes(limit, bone);
    (axes * within(limit.range, (axes.transpose() * direction).normalize_or(DVec3::Y))).normalize_or(direction)
}

/// From a limit's space to the model's. A mirror is kept, and any other scale is not.
fn limit_axes(limit: &Limit, bone: &Unswung) -> DMat3 {
    let axis = bone.tail.normalize_or_zero();
    // For a bone along −y, as near as a file's 32-bit numbers can say, the specification chooses half a turn about x.
    let is_reversed = axis.y < f64::from(f32::EPSILON) - 1.0;
    let onto_bone = if is_reversed { DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0) } else { shortest_turn(DVec3::Y, axis) };
    let axes = *bone.axes[0] * *bone.axes[1];
    let [x, y, z] = [0, 1, 2].map(|k| axes.col(k).normalize_or_zero());
    DMat3::from_cols(x, y, z) * DMat3::from_quat(onto_bone * unit(limit.rotation))
}

/// A unit vector in a limit's space, brought within its range. From −y, the way in is on the side of +z.
fn within(range: Range, direction: DVec3) -> DVec3 {
    match range {
        Range::Cone(angle) => {
            let (sine, cosine) = libm::sincos(angle);
            if direction.y >= cosine {
                return direction;
            }
            direction.with_y(0.0).normalize_or(DVec3::Z) * sine + DVec3::Y * cosine
        }
        Range::Spherical { pitch, yaw } => {
            // Adding 0 makes −0 positive.
            let pitch = libm::atan2(direction.z + 0.0, direction.y + 0.0).clamp(-pitch, pitch);
            let yaw = libm::asin(direction.x.clamp(-1.0, 1.0)).clamp(-yaw, yaw);
            let ((pitch_sine, pitch_cosine), (yaw_sine, yaw_cosine)) = (libm::sincos(pitch), libm::sincos(yaw));
            DVec3::new(yaw_sine, yaw_cosine * pitch_cosine, yaw_cosine * pitch_sine)
        }
    }
}
