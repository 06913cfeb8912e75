//! The step that contacts, links and spin call for.

use glam::DVec3;

use super::rows::Rank;
use super::scale::{COARSE, FINE};
use super::strength::gravity;
use super::{Memory, Needs, Solver, rigid, springs};
use crate::forces::flex;
use crate::model::Model;
use crate::state::{Column, Mobility, State};

/// The angle that the fastest link of a whipped chain may turn through in a step.
const WHIP: f64 = 0.1;

/// The same for any motion while a body is grabbed, since no closed form follows a hand.
const HANDLED: f64 = 0.1;
/// Steps, as a share of 1/ω for the fastest ripple that tension carries: the usual one, and the longest that is stable
/// with room to spare.
const RIPPLE: [f64; 2] = [0.5, 0.8];
/// The longest step, as a share of 1/ω for the fastest ringing of a stiff rope or cloth. Verlet is stable up to 2.
const RINGING: f64 = 1.2;
/// The share of its size that a body may move over a line or terrain in a step, since either may bend under it.
const ROUGH: f64 = 0.02;
/// The share of their size that the bodies of a heap may close by in a step.
const CLOSING: f64 = 0.5;
/// From this many bodies on, it pays to bounce them within a step.
const MANY: usize = 32;
/// The steps for which there must be room before the step doubles: two swings of a few rows, and of many.
const PATIENCE: [u32; 2] = [4096, 256];
/// The share of what is called for that a step shrinks to, so that it need not shrink again soon. Likewise for both.
const SPARE: [f64; 2] = [0.55, 0.9];
const FEW_ROWS: usize = 8;
/// A step that is this many times too short grows at once.
const FAR_TOO_SHORT: f64 = 4.0;

/// Whether bodies that nothing holds fly on exact parabolas that no rule watches, so that a bounce need not end a step.
pub fn flies_freely(model: &Model, state: &State) -> bool {
    state.solver.modes().moving().len() >= MANY
        && model.forces.is_empty()
        && model.animations.is_empty()
        && model.rates.is_empty()
        && state.links.is_empty()
        && state.grabbed.is_none()
        && !(model.has_when_rules || model.has_touches_rules)
}

impl Memory {
    /// Takes in what the motion now calls for. The step shrinks at once and grows reluctantly, since Verlet keeps energy
    /// only at a steady step.
    pub(super) fn adopt(&mut self, wanted: Needs, rows: usize) {
        let room = wanted.step / self.needs.step;
        self.roomy = if room >= 2.0 { self.roomy + 1 } else { 0 };
        let many = usize::from(rows > FEW_ROWS);
        let mut step =
            if room < 1.0 { SPARE[many] * wanted.step } else { self.needs.step.max(wanted.step / FAR_TOO_SHORT) };
        if self.roomy > PATIENCE[many] {
            (step, self.roomy) = (2.0 * step, 0);
        }
        self.needs = Needs { step: step.min(wanted.step), ..wanted };
    }
}

/// The angle that the fastest motion of this many bodies may turn through in a step.
fn angle(state: &State, bodies: usize, coarse: bool) -> f64 {
    match state.grabbed {
        Some(_) => HANDLED,
        None if coarse => COARSE,
        None => (FINE * bodies as f64 / 3.0).clamp(FINE, COARSE),
    }
}

/// The rows of the moving boxes.
fn boxes(state: &State) -> impl Iterator<Item = usize> {
    state.solver.modes().moving().iter().map(|&row| row as usize).filter(|&row| !state.bodies.shape(row).is_round())
}

pub fn free_boxes(state: &State) -> usize {
    boxes(state).filter(|&row| state.bodies.roster.mobility[row] == Mobility::Free).count()
}

/// How fast an island's links move.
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
    pub fn feel(&mut self, state: &State, rows: impl Iterator<Item = usize>) {
        let [x, y, z] = Column::ACCELERATION.map(|column| state.bodies.column(column));
        let mut largest = self.acceleration * self.acceleration;
        for row in rows {
            let mut squared = x[row] * x[row] + y[row] * y[row] + z[row] * z[row];
            if squared > largest {
                let drag = state.loads.drag_rate(state, row);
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
        let (angle, rate, ripple) =
            (angle(state, self.bodies, model.world.large), self.turning.sqrt(), self.ripple.sqrt());
        let mut step = angle / rate;
        if self.driven || angle > 2.0 * FINE {
            // In gravity, a whip's crack is not followed at more than ten times the cost of a swing.
            let fall = (gravity(model, state) * self.curvature).sqrt();
            if fall > 0.0 {
                step = step.max((WHIP / rate).min(0.1 * angle / fall));
            }
        }
        needs.verlet = true;
        needs.step =
            needs.step.min(step).min(angle / (self.acceleration * self.curvature).sqrt()).min(RIPPLE[0] / ripple);
        needs.limit = needs.limit.min(RIPPLE[1] / ripple);
    }
}

impl Solver {
    /// What the present rows call for. `last` is the state that the last step began at, and its length.
    pub(super) fn pace(&mut self, model: &Model, state: &State, last: Option<(&State, f64)>) -> Needs {
        let mut needs = Needs { verlet: !self.system.rows.is_empty(), ..Needs::default() };
        if needs.verlet {
            if last.is_none() {
                self.survey(model, state);
            }
            for island in 0..self.islands.count() {
                self.pace_links(model, state, island, &mut needs);
                needs.step = needs.step.min(self.contact_step(model, state, island, last));
            }
        }
        if state.solver.twisted {
            let angle = angle(state, 1, model.world.large);
            needs.verlet = true;
            needs.step = needs.step.min(angle / springs::rate_squared(model, state).sqrt());
        }
        needs.limit = needs.limit.min(RINGING / flex::highest_rate(model));
        {
            self.pace_bodies(model, state, &mut needs);
        }
        needs
    }

    fn pace_links(&self, model: &Model, state: &State, island: usize, needs: &mut Needs) {
        let (system, tally) = (&self.system, &self.tallies[island]);
        let mut swing = Swing { bodies: tally.bodies, driven: tally.driven.is_some(), ..Swing::default() };
        let links = self.islands.blocks(island).iter().take_while(|&&block| block < self.contacts.first_block);
        for k in links.flat_map(|&block| system.blocks[block].rows.clone()) {
            let (tie, row, tension) = (&system.ties[k], &system.rows[k], self.loads[k].tension.abs());
            let bend = tie.radius.recip();
            let mut weight = 2.0 * (row.sides[0].give + row.sides[1].give) * bend;
            for (side, arm) in row.sides.iter().zip(&tie.arms).filter(|(_, arm)| **arm != DVec3::ZERO) {
                let (mover, arm) = (&system.movers.list[side.slot as usize], arm.length());
                swing.include(0.0, system.movers.twists[side.slot as usize].angular.length_squared(), 0.0);
                if mover.moments != DVec3::ZERO {
                    weight += arm * (1.0 + arm * bend) * side.give / mover.moments.min_element();
                    swing.include(arm.recip(), 0.0, 0.0);
                }
            }
            swing.include(
                bend,
                system.swing_speed_squared(k, tie.can_slacken && tension == 0.0) * bend * bend,
                tension * weight,
            );
        }
        if swing.curvature > 0.0 {
            let sides = system.rows_of(self.islands.blocks(island)).flat_map(|row| &row.sides);
            let movers = sides.map(|side| &system.movers.list[side.slot as usize]);
            swing.feel(state, movers.filter(|mover| mover.rank != Rank::Fixed).map(|mover| mover.row));
        }
        swing.limit(model, state, needs);
    }

    fn contact_step(&self, model: &Model, state: &State, island: usize, last: Option<(&State, f64)>) -> f64 {
        let (system, tally, memory) = (&self.system, &self.tallies[island], &state.solver);
        let angle = angle(state, tally.crowd, memory.bustle.is_busy());
        // The square of the number of steps in a unit of time.
        let mut steps = 0.0_f64;
        for (block, contact) in
            self.islands.blocks(island).iter().filter_map(|&block| Some((block, self.contacts.of(block)?)))
        {
            let [first, second] = system.lead_row(block).sides.map(|side| side.slot as usize);
            let length = memory.scale.stride(contact.pairing.size);
            let mut actual = 0.0_f64;
            for slot in [first, second].into_iter().filter(|&slot| slot != 0) {
                let (mover, twist) = (&system.movers.list[slot], &system.movers.twists[slot]);
                let change = last
                    .map(|(from, step)| twist.linear.distance(from.bodies.vector(Column::VELOCITY, mover.row)) / step);
                actual = actual.max(change.unwrap_or(f64::INFINITY).min(tally.acceleration));
                if !mover.is_ball {
                    steps = steps.max(twist.angular.length_squared() / (angle * angle));
                }
            }
            steps = steps.max((actual / (angle * angle)).max(tally.acceleration / COARSE.max(angle).powi(2)) / length);
            let speed = system.movers.twists[first].linear.distance_squared(system.movers.twists[second].linear);
            if second != 0 {
                let distance = system.movers.list[first].position.distance_squared(system.movers.list[second].position);
                let angle = if memory.bustle.is_busy() { WHIP } else { angle };
                steps = steps.max(speed / (distance.max(contact.pairing.size.powi(2)) * angle * angle));
            } else if !contact.pairing.is_flat(model) {
                // A point turns no corners: it flies off them.
                let is_point = state.bodies.shape(contact.pairing.row).is_point();
                let size = if is_point { length } else { contact.pairing.size };
                steps = steps.max(speed / (size * ROUGH.max(angle)).powi(2));
            }
        }
        steps.sqrt().recip()
    }

    /// What bodies call for whether they have rows or not.
    fn pace_bodies(&self, model: &Model, state: &State, needs: &mut Needs) {
        let (dimensions, bodies, memory) = (model.world.dimensions, &state.bodies, &state.solver);
        let busy = memory.bustle.is_busy();
        let angle = angle(state, free_boxes(state), busy);
        for row in boxes(state) {
            let driven = bodies.roster.mobility[row] == Mobility::Driven;
            let spin = bodies.vector(Column::SPIN, row).length();
            if driven || (spin > 0.0 && !rigid::is_round(rigid::moments(dimensions, bodies, row))) {
                needs.verlet = true;
                needs.step = needs.step.min(angle / spin);
            }
        }
        if busy || (flies_freely(model, state) && Self::anything_meets(model, state)) {
            let (speed, acceleration, size) = fastest(state);
            let spacing =
                0.25 * memory.scale.extent / libm::pow(memory.modes().moving().len() as f64, 1.0 / dimensions as f64);
            let length = if busy { CLOSING * memory.scale.stride(size) } else { spacing.clamp(size, 8.0 * size) };
            needs.verlet = true;
            needs.step = needs.step.min(length / speed).min(0.25 * (length / acceleration).sqrt());
        }
    }

    /// Keeps count of the impacts.
    pub(super) fn note_bustle(&self, state: &mut State, impact: bool) {
        if impact || !state.solver.bustle.is_calm() {
            let step = if self.system.rows.is_empty() && !state.solver.bustle.is_busy() {
                let (speed, acceleration, size) = fastest(state);
                FINE * (size / speed).min((size / acceleration).sqrt())
            } else {
                state.solver.needs.step
            };
            let visited = state.solver.modes().moving().len() + self.system.rows.len();
            state.solver.bustle.note(state.t, step, impact, visited);
        }
    }
}

/// The highest speed and acceleration of any moving body, and their mean size.
pub fn fastest(state: &State) -> (f64, f64, f64) {
    let (bodies, mut speed, mut acceleration, mut sizes) = (&state.bodies, 0.0_f64, 0.0_f64, 0.0);
    let moving = state.solver.modes().moving();
    for row in moving.iter().map(|&row| row as usize) {
        speed = speed.max(bodies.vector(Column::VELOCITY, row).length_squared());
        acceleration = acceleration.max(bodies.vector(Column::ACCELERATION, row).length_squared());
        sizes += state.solver.scale.size(bodies.shape(row));
    }
    (speed.sqrt(), acceleration.sqrt(), sizes / moving.len().max(1) as f64)
}
