//! The joints' rows in the exact kernel.

use std::ops::Range;

use glam::{DQuat, DVec3};

use super::cache::JointForce;
use super::rows::{Kind, Source, System, Twist, WORLD};
use crate::joints::{self, Bound, Joint, Pose};
use crate::model::Model;
use crate::solver::rigid;
use crate::solver::scale::TOUCHING;
use crate::state::State;

/// The round-off in a row's error, as a share of the coordinates that it comes from.
const ROUND_OFF: f64 = 8.0 * f64::EPSILON;
/// The Jacobians of two ends on one body may cancel. The row keeps this share of the body's inverse mass.
const LEAST_RESPONSE: f64 = 1e-9;

/// A joint that has rows.
#[derive(Clone, Debug)]
pub struct Member {
    pub joint: Joint,
    /// Its link's place in the state's list.
    pub link: usize,
    pub slots: [u32; 2],
    pub rows: Range<usize>,
    /// A bit for each row that it emits but that could move nothing.
    skipped: u32,
}

/// What a joint has said of one of its rows.
#[derive(Clone, Copy, Debug)]
pub struct JointRow {
    pub member: usize,
    pub error: f64,
    pub bound: Bound,
    pub compliance: f64,
    pub length: f64,
    pub radius: f64,
    /// How far `error` is uncertain.
    pub round_off: f64,
    /// How much faster the error grows over the last prediction than J·v says, since J turns meanwhile.
    pub curvature: f64,
    /// The position solve's bias, but for `curvature`.
    pub aim: f64,
}

impl JointRow {
    /// The error within which a one-sided row is at its bound.
    #[inline]
    pub fn tolerance(&self) -> f64 {
        TOUCHING * self.length + self.round_off
    }

    /// Whether it is one-sided, and clear of its bound.
    #[inline]
    pub fn is_slack(&self) -> bool {
        self.bound == Bound::AtLeast && self.error > self.tolerance()
    }
}

/// The joints' rows come first in the system, and their bodies have the first slots.
#[derive(Debug, Default)]
pub struct Joints {
    pub members: Vec<Member>,
    /// Both by row.
    pub rows: Vec<JointRow>,
    pub forces: Vec<JointForce>,
    /// By term: from its body's centre to where it acts.
    pub arms: Vec<DVec3>,
    /// By slot: the predicted pose, and whether any row depends on its rotation.
    poses: Vec<(Pose, bool)>,
}

impl Joints {
    /// Adds the rows of a state's joints to an empty system, each with the force that it had before.
    pub fn emit(&mut self, model: &Model, state: &State, yields: &[f64], system: &mut System) {
        self.members.clear();
        self.rows.clear();
        self.forces.clear();
        self.arms.clear();
        self.poses.clear();
        let (dimensions, bodies, memory) = (model.world.dimensions, &state.bodies, &state.solver);
        let mut old = memory.exact.joints.iter().peekable();
        for (place, link) in memory.modes().exact_links(&state.links) {
            let Some(joint) = Joint::of(model, link, memory.scale.point) else { continue };
            let indices = link.ends.map(|end| end.body.and_then(|id| bodies.index_of(id)));
            let slots =
                indices.map(|body| body.map_or(WORLD, |body| system.bodies.slot(dimensions, bodies, yields, body)));
            self.poses.resize(system.bodies.list.len(), (Pose::WORLD, false));
            let poses = slots.map(|slot| system.bodies.list[slot as usize].pose);
            let farthest = poses[0].position.abs().max(poses[1].position.abs()).max_element();
            let (key, ends) = ([link.set, link.index], indices.map(|body| body.map(|body| bodies.roster.ids[body])));
            while old.next_if(|force| force.key < key).is_some() {}
            let (first, mut skipped, mut bit) = (self.rows.len(), 0, 1);
            joint.emit(&poses, |row| {
                if self.add_row(system, slots, &row, farthest, first) {
                    let before = old.next_if(|force| force.key == key).copied().unwrap_or_default();
                    let directions = [row.jacobians[0].linear, row.jacobians[1].linear];
                    self.forces.push(JointForce { key, ends, directions, ..before });
                } else {
                    skipped |= bit;
                }
                bit <<= 1;
            });
            if self.rows.len() > first {
                self.members.push(Member { joint, link: place, slots, rows: first..self.rows.len(), skipped });
            }
        }
        system.end_joints();
    }

    /// Returns whether the row could move anything. `first` is the index of its joint's first row.
    #[inline(always)]
    fn add_row(
        &mut self,
        system: &mut System,
        slots: [u32; 2],
        row: &joints::Row,
        farthest: f64,
        first: usize,
    ) -> bool {
        let mut parts = [0, 1].map(|end| {
            let joints::Jacobian { linear, angular, .. } = row.jacobians[end];
            Some((slots[end], Twist { angular, linear })).filter(|(_, jacobian)| *jacobian != Twist::default())
        });
        if let [Some(one), Some(other)] = parts
            && one.0 == other.0
        {
            parts = [Some((one.0, one.1 + other.1)), None];
        }
        if !system.add_row(Source::Joint, parts.iter().flatten().copied()) {
            return false;
        }
        let k = self.rows.len();
        if slots[0] == slots[1] {
            let least = LEAST_RESPONSE * system.bodies.list[slots[0] as usize].inverse_mass;
            system.rows[k].inverse_effective_mass = system.rows[k].inverse_effective_mass.max(least);
        }
        for end in (0..2).filter(|&end| slots[end] != WORLD) {
            self.poses[slots[end] as usize].1 |= row.jacobians[end].arm != DVec3::ZERO;
            self.arms.extend(parts[end].map(|_| row.jacobians[end].arm));
        }
        match (row.bound, system.blocks.last_mut()) {
            (Bound::Equal, Some(block)) if k > first && block.kind == Kind::Bilateral => block.rows.end += 1,
            (Bound::Equal, _) => _ = system.add_block(Kind::Bilateral),
            (Bound::AtLeast, _) => _ = system.add_block(Kind::Unilateral { friction: 0.0 }),
        }
        let joints::Row { error, bound, compliance, length, radius, .. } = *row;
        let (member, round_off) = (self.members.len(), ROUND_OFF * (farthest + length));
        self.rows.push(JointRow {
            member,
            error,
            bound,
            compliance,
            length,
            radius,
            round_off,
            curvature: 0.0,
            aim: 0.0,
        });
        true
    }

    /// The joints whose first rows are those of some blocks.
    #[inline]
    pub fn members_of<'a>(&'a self, system: &'a System, blocks: &'a [usize]) -> impl Iterator<Item = &'a Member> {
        let rows = blocks.iter().map(|&block| system.first_row(block));
        rows.filter_map(|k| Some(&self.members[self.rows.get(k)?.member]).filter(|member| member.rows.start == k))
    }

    /// Predicts the poses that the bodies in some slots drift to in `time`.
    pub fn predict(&mut self, system: &System, slots: impl Iterator<Item = usize>, time: f64) {
        for slot in slots {
            let Some((pose, turns)) = self.poses.get_mut(slot) else { return };
            let (body, twist) = (&system.bodies.list[slot], &system.bodies.twists[slot]);
            pose.position = body.pose.position + twist.linear * time;
            if *turns {
                pose.rotation = match small_turn(twist.angular * time).filter(|_| rigid::is_round(body.moments)) {
                    Some(turn) => turn * body.pose.rotation,
                    None => rigid::turn_freely(body.moments, body.pose.rotation, twist.angular, time).0,
                };
            }
        }
    }

    /// Finds the curvature of the rows of some joint blocks, from their errors at the poses predicted for `time`.
    pub fn find_curvatures(&mut self, system: &System, blocks: &[usize], time: f64) {
        let per_time = time.recip();
        for mut k in blocks.iter().map(|&block| system.first_row(block)) {
            let member = &self.members[self.rows[k].member];
            if member.rows.start != k {
                continue;
            }
            let mut skipped = member.skipped;
            member.joint.emit(&member.slots.map(|slot| self.poses[slot as usize].0), |predicted| {
                if skipped & 1 == 0 {
                    let row = &mut self.rows[k];
                    let excess = predicted.error - row.error - system.speed(k) * time;
                    row.curvature = if excess.abs() <= row.round_off { 0.0 } else { excess * per_time };
                    k += 1;
                }
                skipped >>= 1;
            });
        }
    }

    /// Works out each joint's tension from the forces in its rows.
    pub fn sum_tensions(&mut self) {
        for Member { joint, rows, .. } in &self.members {
            self.forces[rows.start].tension = joint.tension(self.forces[rows.clone()].iter().map(|row| row.force));
        }
    }
}

/// The turn by a rotation vector of up to 0.2 rad, from the series of the half angle's cosine and sine, to round-off.
#[inline]
fn small_turn(turn: DVec3) -> Option<DQuat> {
    let squared = Some(0.25 * turn.length_squared()).filter(|&squared| squared <= 0.01)?;
    let series = |divisors: [f64; 4]| divisors.iter().fold(1.0, |sum, divisor| 1.0 - sum * squared * divisor.recip());
    let (cos, sinc) = (series([56.0, 30.0, 12.0, 2.0]), series([72.0, 42.0, 20.0, 6.0]));
    Some(DQuat::from_vec4((turn * (0.5 * sinc)).extend(cos)))
}
