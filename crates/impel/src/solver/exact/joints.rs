//! The joints' rows in the exact kernel.

use std::ops::Range;

use glam::{DQuat, DVec3};

use super::cache::JointForce;
use super::rows::{Kind, Source, System, Twist, WORLD};
use crate::joints::{self, Bound, Joint, Pose};
use crate::model::{BodyId, Model};
use crate::solver::rigid;
use crate::solver::scale::TOUCHING;
use crate::state::{Account, Moment, State};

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
    /// Of its first two ends, and of any others.
    pub slots: [u32; 2],
    others: Vec<u32>,
    pub rows: Range<usize>,
    /// A bit for each row that it emits but that could move nothing.
    skipped: u32,
    account: Account,
}

impl Member {
    #[inline]
    fn all_slots(&self) -> impl Iterator<Item = u32> + Clone {
        self.slots.into_iter().chain(self.others.iter().copied())
    }

    /// Whether each of its rows has a term for each of its bodies.
    #[inline]
    pub fn keeps_its_terms(&self) -> bool {
        matches!(self.joint, Joint::Articulated(_) | Joint::Reeved(_))
    }

    /// Whether it is a `[[joint]]`.
    #[inline]
    pub fn is_articulated(&self) -> bool {
        matches!(self.joint, Joint::Articulated(_))
    }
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
    pub pace: f64,
    /// How far `error` is uncertain.
    pub round_off: f64,
    /// How much faster the error grows over the last prediction than J·v says, since J turns meanwhile.
    pub curvature: f64,
    /// The position solve's bias, but for `curvature`.
    pub aim: f64,
    /// Its ∂C/∂t and its bound, at the end of the last prediction.
    pub ahead: (f64, Bound),
}

impl JointRow {
    /// The error within which a one-sided row is at its bound.
    #[inline]
    pub fn tolerance(&self) -> f64 {
        TOUCHING * self.length + self.round_off
    }

    /// The most force of a motor that has a `max`, or of friction.
    #[inline]
    pub fn most(&self) -> Option<f64> {
        if let Bound::Speed { most } = self.bound { Some(most).filter(|most| most.is_finite()) } else { None }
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
    /// Whether any row can change while the bodies stand still.
    pub is_live: bool,
    scratch: Vec<Pose>,
}

impl Joints {
    /// Adds the rows of a state's joints to an empty system, each with the force that it had before.
    pub fn emit(&mut self, model: &Model, state: &State, yields: &[f64], system: &mut System) {
        self.members.clear();
        self.rows.clear();
        self.forces.clear();
        self.arms.clear();
        self.poses.clear();
        let (at, memory) = (Moment::of(model, state), &state.solver);
        let mut old = memory.exact.joints.iter().peekable();
        self.is_live = false;
        for (place, link) in memory.modes().exact_links(&state.links) {
            let Some(joint) = Joint::of(&at, link, memory.scale.point) else { continue };
            let (ends, other_ends) = link.all_ends();
            let mut slot = |end: Option<BodyId>| match end.and_then(|id| state.bodies.index_of(id)) {
                Some(body) => system.bodies.slot(model.world.dimensions, &state.bodies, yields, body),
                None => WORLD,
            };
            let (slots, others) = (ends.map(&mut slot), other_ends.iter().map(|&end| slot(end)).collect());
            let (key, first) = ([link.set, link.index], self.rows.len());
            let account = link.joint.as_ref().map_or(Account::Links, |joint| Account::Named(joint.account));
            let mut member = Member { joint, link: place, slots, others, rows: first..first, skipped: 0, account };
            self.poses.extend(system.bodies.list[self.poses.len()..].iter().map(|body| (body.pose, false)));
            while old.next_if(|force| force.key < key).is_some() {}
            let (mut poses, mut skipped, mut bit) = (std::mem::take(&mut self.scratch), 0, 1);
            poses.clear();
            poses.extend(member.all_slots().map(|slot| self.poses[slot as usize].0));
            let farthest = poses.iter().fold(0.0, |far: f64, pose| far.max(pose.position.abs().max_element()));
            member.joint.emit(&poses, 0.0, |row| {
                if self.add_row(system, &member, &row, farthest) {
                    let before = old.next_if(|force| force.key == key).cloned().unwrap_or_default();
                    let directions = [row.jacobians[0].linear, row.jacobians[1].linear];
                    let others = other_ends.iter().zip(&row.jacobians[2..]).map(|(&end, part)| (end, part.linear));
                    let others = (!other_ends.is_empty()).then(|| others.collect());
                    self.forces.push(JointForce { key, ends, directions, others, ..before });
                } else {
                    skipped |= bit;
                }
                bit <<= 1;
            });
            (self.scratch, member.rows.end, member.skipped) = (poses, self.rows.len(), skipped);
            if !member.rows.is_empty() {
                self.is_live |= link.is_live();
                self.members.push(member);
            }
        }
        system.end_joints();
    }

    /// Returns whether the row could move anything.
    #[inline(always)]
    fn add_row(&mut self, system: &mut System, member: &Member, row: &joints::Row, farthest: f64) -> bool {
        let (k, mut round_off) = (self.rows.len(), ROUND_OFF * (farthest + row.length));
        if member.keeps_its_terms() {
            let Some(turned) = self.add_terms(system, member, row) else { return false };
            round_off += ROUND_OFF * (turned + if row.bound.is_speed() { row.error.abs() } else { 0.0 });
        } else if !self.add_terms_of_link(system, member, row) {
            return false;
        }
        system.rows[k].rate = row.rate;
        match (row.bound, system.blocks.last_mut()) {
            (Bound::Equal, Some(block)) if k > member.rows.start && block.kind == Kind::Bilateral => {
                block.rows.end += 1
            }
            (Bound::Equal, _) => _ = system.add_block(Kind::Bilateral),
            (Bound::AtLeast, _) => _ = system.add_block(Kind::Unilateral { friction: 0.0 }),
            (Bound::Speed { .. }, _) => _ = system.add_block(Kind::Bounded),
        }
        let joints::Row { error, bound, compliance, length, radius, pace, rate, .. } = *row;
        self.rows.push(JointRow {
            member: self.members.len(),
            error,
            bound,
            compliance,
            length,
            radius,
            pace,
            round_off,
            curvature: 0.0,
            aim: 0.0,
            ahead: (rate, bound),
        });
        true
    }

    /// A link's row leaves out an end that has no part in it, and both ends may be on one body.
    #[inline(always)]
    fn add_terms_of_link(
        &mut self,
        system: &mut System,
        &Member { slots, account, .. }: &Member,
        row: &joints::Row,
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
        if !system.add_row(Source::Joint(account), parts.iter().flatten().copied()) {
            return false;
        }
        if slots[0] == slots[1] {
            let (k, least) = (self.rows.len(), LEAST_RESPONSE * system.bodies.list[slots[0] as usize].inverse_mass);
            system.rows[k].inverse_effective_mass = system.rows[k].inverse_effective_mass.max(least);
        }
        for end in (0..2).filter(|&end| slots[end] != WORLD) {
            self.poses[slots[end] as usize].1 |= row.jacobians[end].arm != DVec3::ZERO;
            self.arms.extend(parts[end].map(|_| row.jacobians[end].arm));
        }
        true
    }

    /// Such a row keeps all of its bodies, since a part that is zero now may not be by the step's end. Returns the size of
    /// what their angles add to its error.
    fn add_terms(&mut self, system: &mut System, member: &Member, row: &joints::Row) -> Option<f64> {
        let parts = member.all_slots().zip(row.jacobians);
        let twists = parts.clone().map(|(slot, part)| (slot, Twist { angular: part.angular, linear: part.linear }));
        system.add_row(Source::Joint(member.account), twists).then_some(())?;
        let (mut turned, mut inverse_mass, mut push) = (0.0, 0.0_f64, DVec3::ZERO);
        for (slot, part) in parts.filter(|&(slot, _)| slot != WORLD) {
            let body = &system.bodies.list[slot as usize];
            turned += (part.angular.z * body.pose.angle).abs();
            (inverse_mass, push) = (inverse_mass.max(body.inverse_mass), push + part.linear);
            self.poses[slot as usize].1 = true;
            self.arms.push(part.arm);
        }
        let own = &mut system.rows[self.rows.len()];
        own.inverse_effective_mass = own.inverse_effective_mass.max(LEAST_RESPONSE * inverse_mass);
        own.is_anchored |= push.length_squared() > LEAST_RESPONSE;
        Some(turned)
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
                pose.angle = body.pose.angle + twist.angular.z * time;
                pose.rotation = match small_turn(twist.angular * time).filter(|_| rigid::is_round(body.moments)) {
                    Some(turn) => turn * body.pose.rotation,
                    None => body.axes.turn_freely(body.moments, body.pose.rotation, twist.angular, time).0,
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
            let take = |predicted: joints::Row| {
                if skipped & 1 == 0 {
                    let row = &mut self.rows[k];
                    let excess = predicted.error - row.error - system.speed(k) * time;
                    row.curvature = if excess.abs() <= row.round_off { 0.0 } else { excess * per_time };
                    row.ahead = (predicted.rate, predicted.bound);
                    k += 1;
                }
                skipped >>= 1;
            };
            let pose = |slot: u32| self.poses[slot as usize].0;
            joints::with_poses(member.slots, &member.others, pose, |poses| member.joint.emit(poses, time, take));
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
