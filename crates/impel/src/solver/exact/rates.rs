//! The step that the rows call for: one in which the fastest motion turns through a small angle.

use glam::DVec3;

use super::Step;
use super::cache::Contact;
use super::constraints::Constraints;
use super::rows::{Rank, WORLD};
use crate::joints::{Bound, swinging_arm};
use crate::model::{Model, Quality};
use crate::solver::Needs;
use crate::solver::scale::{COARSE, FINE, gravity};
use crate::state::{Column, Mobility, State};

/// The angle that the fastest link of a whipped chain may turn through in a step.
const WHIP: f64 = 0.1;
/// The same for any motion while a body is grabbed, so that the scene keeps up with the mouse.
const GRABBED: f64 = 0.1;
/// Steps, as a share of 1/ω for the fastest ripple that tension carries: the usual one, and the longest that is stable
/// with room to spare.
const RIPPLE: f64 = 0.5;
const STABLE_RIPPLE: f64 = 0.8;
/// The share of its size that a body may move over a line or terrain in a step, since either may bend under it.
const ROUGH: f64 = 0.02;
/// The same over the faces of fixed bodies. At a corner the step shortens again.
const FLAT: f64 = 0.1;
/// A contact is at a corner if its normal turns at this share of the rate at which the line between the centres could.
const CORNER: f64 = 0.25;

/// A `[[joint]]` that never bends still counts as having this curvature, times its lever, so that its forces are followed.
const STRAIGHT: f64 = 0.01;

/// A spin about a joint's own axis counts as this much slower. It turns no row, but their linear parts hold only within a small turn.
const AXIAL: f64 = 0.02;

/// The angle that the fastest motion of this many bodies may turn through in a step.
pub fn angle(model: &Model, state: &State, bodies: usize) -> f64 {
    match state.grabbed {
        Some(_) => GRABBED,
        None if model.world.quality == Quality::Realtime => COARSE,
        None => (FINE * bodies as f64 / 3.0).clamp(FINE, COARSE),
    }
}

/// The indices of the moving bodies that are not round.
pub fn boxes(state: &State) -> impl Iterator<Item = usize> {
    state.solver.modes().moving().iter().map(|&body| body as usize).filter(|&body| !state.bodies.shape(body).is_round())
}

pub fn free_boxes(state: &State) -> usize {
    boxes(state).filter(|&body| state.bodies.roster.mobility[body] == Mobility::Free).count()
}

/// How fast an island's joints move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Swing {
    pub bodies: usize,
    pub driven: bool,
    /// The largest that the forces give.
    pub acceleration: f64,
    /// One over the shortest radius that anything swings on.
    pub curvature: f64,
    /// The squares of the fastest rate of turning, and of the highest angular frequency of a ripple.
    pub turning: f64,
    pub ripple: f64,
}

impl Swing {
    #[inline]
    pub fn include(&mut self, curvature: f64, turning: f64, ripple: f64) {
        let larger = |old: f64, new: f64| if new > old { new } else { old };
        self.curvature = larger(self.curvature, curvature);
        self.turning = larger(self.turning, turning);
        self.ripple = larger(self.ripple, ripple);
    }

    /// Takes in the accelerations of these bodies, once the curvature is known. Where drag at the rate γ overdamps a
    /// swing, its rate is not ω but ω²/γ.
    #[inline]
    pub fn feel(&mut self, state: &State, bodies: impl Iterator<Item = usize>) {
        let [x, y, z] = Column::ACCELERATION.map(|column| state.bodies.column(column));
        let mut largest = self.acceleration * self.acceleration;
        for body in bodies {
            let mut squared = x[body] * x[body] + y[body] * y[body] + z[body] * z[body];
            if squared > largest {
                let drag = state.loads.drag_rate(state, body);
                if drag > 0.0 {
                    squared *= (squared * (self.curvature / (drag * drag)).powi(2)).min(1.0);
                }
                largest = largest.max(squared);
            }
        }
        self.acceleration = largest.sqrt();
    }

    /// Shortens the step to suit.
    pub fn limit(&self, model: &Model, state: &State, needs: &mut Needs) {
        let (angle, rate, ripple) = (angle(model, state, self.bodies), self.turning.sqrt(), self.ripple.sqrt());
        let mut step = angle / rate;
        if self.driven || angle > 2.0 * FINE {
            // In gravity, a whip's crack is not followed at more than ten times the cost of a swing.
            let fall = (gravity(model, state) * self.curvature).sqrt();
            if fall > 0.0 {
                step = step.max((WHIP / rate).min(0.1 * angle / fall));
            }
        }
        needs.verlet = true;
        needs.step = needs.step.min(step).min(angle / (self.acceleration * self.curvature).sqrt()).min(RIPPLE / ripple);
        needs.limit = needs.limit.min(STABLE_RIPPLE / ripple);
    }
}

/// Shortens the step to suit the surveyed rows of a state. `last` is the step that led to it, if any.
pub(super) fn limit(all: &Constraints, model: &Model, state: &State, last: Option<Step>, needs: &mut Needs) {
    if all.system.rows.is_empty() {
        return;
    }
    needs.verlet = true;
    for island in 0..all.islands.count() {
        let blocks = all.islands.blocks(island);
        let (joints, contacts) = blocks.split_at(blocks.partition_point(|&block| block < all.contacts.first_block));
        if !joints.is_empty() {
            swing(all, state, island, joints).limit(model, state, needs);
        }
        needs.step = needs.step.min(contact_step(all, model, state, island, contacts, last));
    }
}

fn swing(all: &Constraints, state: &State, island: usize, blocks: &[usize]) -> Swing {
    let (system, tally, bodies) = (&all.system, &all.tallies[island], &all.system.bodies);
    let mut swing = Swing { bodies: tally.bodies, driven: tally.driven.is_some(), ..Swing::default() };
    for k in system.rows_of(blocks) {
        let (joint, force) = (&all.joints.rows[k], all.joints.forces[k].force.abs());
        let (terms, arms) = (system.terms(k), system.rows[k].terms(&all.joints.arms));
        let member = &all.joints.members[joint.member];
        let is_articulated = member.is_articulated();
        let curvature = joint.radius.recip();
        swing.include(if is_articulated { STRAIGHT / joint.length } else { 0.0 }, joint.pace * joint.pace, 0.0);
        // The square of a ripple's rate, for each unit of force.
        let mut ripple = 0.0;
        for (term, arm) in terms.iter().zip(arms) {
            let body = &bodies.list[term.slot as usize];
            let inverse_mass = if term.moves { body.inverse_mass } else { 0.0 };
            ripple += 2.0 * inverse_mass * curvature;
            if *arm != DVec3::ZERO {
                // A spin about the arm does not turn it.
                let spin = bodies.twists[term.slot as usize].angular;
                swing.include(0.0, spin.length_squared() - spin.dot(*arm).powi(2) / arm.length_squared(), 0.0);
                swing.include(0.0, if member.keeps_its_terms() { (AXIAL * spin).length_squared() } else { 0.0 }, 0.0);
                if body.turns() {
                    let (arm, moment) = (arm.length(), body.moments.min_element());
                    ripple += arm * (1.0 + arm * curvature) * inverse_mass / moment;
                    swing.include(swinging_arm(arm, moment).recip(), 0.0, 0.0);
                }
            }
        }
        let mut speed_squared = 0.0;
        if curvature > 0.0 {
            // A row whose pushes cancel is swung only by its ends' motion against each other.
            let velocity = |place: usize| bodies.twists[terms[place].slot as usize].at(arms[place]);
            let cancels = terms.iter().map(|term| term.jacobian.linear).sum::<DVec3>() == DVec3::ZERO;
            let common = if cancels { velocity(0) } else { DVec3::ZERO };
            // All of a slack row's speed counts, since it may swing once it is taut.
            let is_slack = joint.bound == Bound::AtLeast && force == 0.0;
            for (place, term) in terms.iter().enumerate().skip(usize::from(cancels)) {
                let velocity = velocity(place) - common;
                let across = if is_slack || is_articulated { velocity } else { velocity.cross(term.jacobian.linear) };
                speed_squared = across.length_squared().max(speed_squared);
            }
            for term in terms.iter().filter(|term| is_articulated && term.jacobian.angular != DVec3::ZERO) {
                let rim = bodies.twists[term.slot as usize].angular * joint.length;
                speed_squared = rim.length_squared().max(speed_squared);
            }
        }
        swing.include(curvature, speed_squared * curvature * curvature, force * ripple);
    }
    if swing.curvature > 0.0 {
        swing.feel(state, all.islands.slots(island).iter().map(|&slot| bodies.list[slot].index));
        if !state.loads.spin_up.is_empty() {
            swing.acceleration = swing.acceleration.max(tally.acceleration);
        }
        let driven = system.rows_of(all.islands.blocks(island)).take_while(|_| tally.driven.is_some());
        let ends = driven.flat_map(|k| system.terms(k)).map(|term| &bodies.list[term.slot as usize]);
        swing.feel(state, ends.filter(|body| body.rank == Rank::Driven).map(|body| body.index));
    }
    swing
}

fn contact_step(
    all: &Constraints,
    model: &Model,
    state: &State,
    island: usize,
    blocks: &[usize],
    last: Option<Step>,
) -> f64 {
    let (bodies, tally, memory) = (&all.system.bodies, &all.tallies[island], &state.solver);
    let busy = memory.budget.is_busy();
    let angle = angle(model, state, if busy { usize::MAX } else { tally.heap_size });
    // The square of the number of steps in a unit of time.
    let mut steps = 0.0_f64;
    let candidate = |block: usize| &all.contacts.list[block - all.contacts.first_block].candidate;
    for block in blocks.chunk_by(|&a, &b| candidate(a).key == candidate(b).key).map(|pair| pair[0]) {
        let (candidate, slots) = (candidate(block), all.system.slots(block));
        let [first, second] = slots.map(|slot| (&bodies.list[slot as usize], &bodies.twists[slot as usize]));
        let (length, mut actual) = (memory.scale.travel_scale(candidate.size), 0.0_f64);
        for &(body, twist) in &[first, second][..if slots[1] == WORLD { 1 } else { 2 }] {
            let change = |step: Step| {
                twist.linear.distance(step.from.bodies.vector(Column::VELOCITY, body.index)) / step.length()
            };
            actual = actual.max(last.map_or(f64::INFINITY, change).min(tally.acceleration));
            if !body.is_round {
                steps = steps.max(twist.angular.length_squared() / (angle * angle));
            }
        }
        steps = steps.max((actual / (angle * angle)).max(tally.acceleration / COARSE.max(angle).powi(2)) / length);
        let speed = first.1.linear.distance_squared(second.1.linear);
        if slots[1] != WORLD {
            let distance = first.0.pose.position.distance_squared(second.0.pose.position);
            let angle = if busy { WHIP } else { angle };
            let mut travel = distance.max(candidate.size.powi(2)) * angle * angle;
            // On a face of fixed scenery the normal does not turn, however small the tile is.
            let is_scenery = [first.0, second.0].iter().any(|body| body.rank == Rank::Fixed && !body.is_round);
            let contact = &all.contacts.list[block - all.contacts.first_block];
            let has_turned = |step: Step| turn(step, contact) > CORNER * (speed / distance).sqrt() * step.length();
            if is_scenery && !last.is_some_and(has_turned) {
                travel = travel.max((candidate.size * FLAT).powi(2));
            }
            steps = steps.max(speed / travel);
        } else if !candidate.is_flat(model) {
            // A point turns no corners: it flies off them.
            let size = if state.bodies.shape(candidate.body).is_point() { length } else { candidate.size };
            steps = steps.max(speed / (size * ROUGH.max(angle)).powi(2));
        }
    }
    steps.sqrt().recip()
}

/// How far a contact's normal has turned in a step, in radians; zero if its pair is new.
fn turn(step: Step, contact: &Contact) -> f64 {
    let before = &step.from.solver.exact.contacts;
    let pair = before[before.partition_point(|old| old.candidate.key < contact.candidate.key)..].iter();
    let pair = pair.take_while(|old| old.is_same_pair(contact));
    pair.map(|old| old.point.normal.distance(contact.point.normal)).reduce(f64::min).unwrap_or(0.0)
}
