//! The step controller: the length of a Verlet or Euler step, from the rates of the forces, the joints and the contacts.
//!
//! The laws and the two kernels only say what they call for, and the controller measures how fast the forces change. The
//! step is the shortest of these. It shrinks at once and grows reluctantly, since Verlet keeps energy only at a steady step.

use std::ops::Range;

use super::radau::LEAST_ACCELERATION;
use crate::forces::{Accuracy, Bulk, count, without};
use crate::model::{Gesture, Group, Model};
use crate::solver::{Needs, Solver};
use crate::state::{Column, Mobility, State, joined};

/// The step times the fastest rate at which the forces change.
pub const TURN: Accuracy = Accuracy { fine: 0.003, coarse: 0.04 };
/// The step times the fastest rate that a law knows of beforehand.
const STIFF_TURN: Accuracy = Accuracy { fine: 0.05, coarse: 0.5 };
/// While a body is grabbed, no step need be shorter than this share of the grab's lag. Dragging has no exact answer to
/// meet, and a finer step could not keep up with the mouse.
const GRAB_LAG_SHARE: f64 = 0.1;
/// Even so, the step times the forces' fastest rate stays below this.
const GRABBED_TURN: f64 = 0.3;

/// A force that jumps would shorten the step without end. No step need be shorter than this share of the usual one for
/// a motion with the same speeds and accelerations.
const LEAST: f64 = 0.1;
/// A speed that the acceleration would give in this share of the motion's time is no motion at all.
const STILL: f64 = 1e-3;
/// Nor is one that would cover this share of the motion's extent in that time, as in the far tail of a pulse.
const UNMOVED: f64 = 1e-12;
/// A motion is not taken to last longer than this many crossings of its own extent, or units of time.
const CROSSINGS: f64 = 1e3;
/// A step of this share of the time so far is all but lost in the clock's rounding.
const INSTANT: f64 = 1e-11;
/// A wary step's share of the time that the motion seemed to take at first, and of the time so far.
const WARY_OF_TIMESCALE: Accuracy = Accuracy { fine: 0.003, coarse: 0.01 };
const WARY_OF_ELAPSED: Accuracy = Accuracy { fine: 0.003, coarse: 0.0004 };
/// The step shrinks only once it should be less than this share of itself, and is taken again below the second.
const SHRINK: f64 = 0.7;
const RETRY: f64 = 0.25;
/// A steady step keeps energy, so it doubles only after there has been room for that through half a swing, or plenty of
/// room for a little while.
const PLENTY: f64 = 32.0;
const A_LITTLE_WHILE: f64 = 0.1;

/// Torques that give a body's rim less than this share of the forces' accelerations are in balance, and what is left is noise.
const BALANCED: f64 = 1e-7;

/// A fixed group of more bodies than this is scenery, and tells nothing of how far the motion reaches.
const ANCHORS: usize = 16;

/// How the step follows what joints and contacts call for.
struct Hysteresis {
    /// The steps for which they must have room before it doubles: about two swings.
    patience: u32,
    /// The share of what they call for that it shrinks to, so that it need not shrink again soon.
    shrinks_to: f64,
}

const AMONG_FEW_ROWS: Hysteresis = Hysteresis { patience: 4096, shrinks_to: 0.55 };
const AMONG_MANY_ROWS: Hysteresis = Hysteresis { patience: 256, shrinks_to: 0.9 };
const FEW_ROWS: usize = 8;
/// If it is this many times too short, it grows at once.
const FAR_TOO_SHORT: f64 = 4.0;

/// The sizes of a state's motion.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scales {
    pub extent: f64,
    pub speed: f64,
    pub acceleration: f64,
}

impl Scales {
    pub fn of(model: &Model, state: &State, bulk: &Bulk) -> Self {
        Self::of_classes(model, state, bulk, &Class::BOTH)
    }

    fn of_classes(model: &Model, state: &State, bulk: &Bulk, classes: &[Class]) -> Self {
        let size =
            |columns| classes.iter().map(|class| class.norm(model, bulk, state, None, columns)).fold(0.0, f64::max);
        let is_scenery =
            |(group, indices): &(&Group, &Range<usize>)| group.mobility == Mobility::Fixed && indices.len() > ANCHORS;
        let groups = model.groups.iter().zip(&state.bodies.roster.ranges).filter(|group| !is_scenery(group));
        let indices = joined(groups.map(|(_, indices)| indices.clone()).collect());
        let indices = if classes.contains(&Class::Bulk) { indices } else { without(&indices, &bulk.indices) };
        let values =
            |column: Column| indices.iter().flat_map(move |indices| &state.bodies.column(column)[indices.clone()]);
        let mut extent = values(Column::RADIUS).copied().fold(0.0, f64::max);
        for &column in &Column::POSITION[..model.world.dimensions] {
            let span = values(column).fold([f64::INFINITY, f64::NEG_INFINITY], |[a, b], &x| [a.min(x), b.max(x)]);
            extent = extent.max(span[1] - span[0]);
        }
        let extent = if extent > 0.0 { extent } else { size(Column::POSITION) };
        Self { extent, speed: size(Column::VELOCITY), acceleration: size(Column::ACCELERATION) }
    }

    /// A first guess at how long the motion takes to change. One unit of time if nothing tells.
    pub fn time(self) -> f64 {
        let known = |time: f64| Some(time).filter(|time| time.is_normal());
        let falling = known((self.speed / self.acceleration).max((self.extent / self.acceleration).sqrt()));
        // The far tail of a force gives next to no acceleration, and says nothing of how soon the force is met.
        let longest = CROSSINGS * (self.extent / self.speed).max(1.0);
        falling.map(|falling| falling.min(longest)).or(known(self.extent / self.speed)).unwrap_or(1.0)
    }
}

/// Bodies whose motion is judged together.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// By the largest component of any of them.
    Few,
    /// By their root mean square, so that one close pair does not hold up the rest.
    Bulk,
}

impl Class {
    const BOTH: [Self; 2] = [Self::Few, Self::Bulk];

    fn turn(self, bulk: &Bulk) -> f64 {
        TURN.at(if self == Self::Bulk { bulk.coarseness } else { 0.0 })
    }

    /// The size of a vector, or of its change since another state.
    fn norm(self, model: &Model, bulk: &Bulk, state: &State, since: Option<&State>, columns: [Column; 3]) -> f64 {
        let columns = &columns[..model.world.dimensions];
        if self == Self::Few {
            let larger = |largest: f64, value: f64| if value.abs() > largest { value.abs() } else { largest };
            let of_range = |indices| fold_lanes(state, since, columns, indices, larger);
            return bulk.rest.iter().cloned().flat_map(of_range).fold(0.0, f64::max);
        }
        let of_range = |indices: &Range<usize>| {
            fold_lanes(state, since, columns, indices.clone(), |sum, value| sum + value * value)
        };
        (bulk.indices.iter().flat_map(of_range).sum::<f64>() / count(&bulk.indices).max(1) as f64).sqrt()
    }
}

/// Folds some columns' values, or their changes since another state, in four lanes.
#[inline]
fn fold_lanes(
    state: &State,
    since: Option<&State>,
    columns: &[Column],
    indices: Range<usize>,
    fold: impl Fn(f64, f64) -> f64,
) -> [f64; 4] {
    let mut lanes = [0.0; 4];
    let mut add = |lane: usize, value: f64| lanes[lane] = fold(lanes[lane], value);
    for &column in columns {
        let now = &state.bodies.column(column)[indices.clone()];
        let (before, share) = since.map_or((now, 0.0), |since| (&since.bodies.column(column)[indices.clone()], 1.0));
        let ((now, now_rest), (before, before_rest)) = (now.as_chunks::<4>(), before.as_chunks::<4>());
        now.iter().zip(before).for_each(|(a, b)| (0..4).for_each(|lane| add(lane, a[lane] - share * b[lane])));
        now_rest.iter().zip(before_rest).for_each(|(a, b)| add(0, a - share * b));
    }
    lanes
}

/// What is remembered of one class's motion.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    /// The highest speed so far.
    speed: f64,
    /// The distance covered so far, and the highest speed that a swing over it could have kept up at the present step.
    travel: f64,
    sustained: f64,
    /// The highest acceleration of late.
    acceleration: f64,
}

impl Record {
    /// Takes in the sizes of the velocity, the acceleration and its change, after a step of some length in a motion that seemed to take
    /// so long. Returns the step that they call for.
    fn wanted(&mut self, turn: f64, [speed, now, change]: [f64; 3], to: &State, [length, timescale]: [f64; 2]) -> f64 {
        let now = now.max(0.5 * change);
        self.acceleration = now.max(self.acceleration * (1.0 - turn / std::f64::consts::PI));
        self.speed = self.speed.max(speed);
        self.travel += speed * length;
        self.sustained = speed.max(self.sustained.min(turn * self.travel / length));
        if change <= LEAST_ACCELERATION {
            return f64::INFINITY;
        }
        // A force that jumps while all is at rest finds no speed to be measured against, and would stall the clock.
        if change >= 0.5 * now && length < INSTANT * to.t {
            self.speed = self.speed.max(STILL * now * timescale.min(to.t));
        }
        let mut usual = self.speed;
        if to.damping.is_some() {
            // No swing that this step follows accelerates harder. The rest was a transient, which stiff damping has ended.
            self.acceleration = self.acceleration.min(now.max(turn * self.sustained / length));
            usual = usual.min(self.sustained.max(LEAST * timescale * self.acceleration));
        }
        turn * (length * self.acceleration / change).max(LEAST * usual / self.acceleration)
    }
}

/// What the choice of step remembers.
#[derive(Clone, Debug, Default)]
pub struct StepController {
    /// For how many steps the exact islands have had room for one twice as long.
    solver_roomy: u32,
    /// That of the forces. Zero until the first step.
    step: f64,
    /// By class.
    records: [Record; 2],
    /// Of the spins and the angular accelerations.
    turning: Record,
    /// For how many steps there has been room to grow, and how much at least.
    roomy: (f64, f64),
    /// How long the motion seemed to take at first.
    timescale: f64,
    /// How far it reached then. One unit of length if nothing told.
    extent: f64,
}

impl StepController {
    /// Takes in what joints and contacts call for, and returns what the next step must respect. Call it once before each.
    pub fn follow_solver(&mut self, state: &mut State) -> Needs {
        let (verlet, memory) = (Solver::needs_verlet(state), &mut state.solver);
        let (wanted, last) = (memory.wanted, memory.needs.step);
        let room = wanted.step / last;
        let hysteresis = if memory.exact_rows() > FEW_ROWS { AMONG_MANY_ROWS } else { AMONG_FEW_ROWS };
        self.solver_roomy = if room >= 2.0 { self.solver_roomy + 1 } else { 0 };
        let mut step = match state.grabbed {
            Some(_) => wanted.step,
            None if room < 1.0 => hysteresis.shrinks_to * wanted.step,
            None => last.max(wanted.step / FAR_TOO_SHORT),
        };
        if self.solver_roomy > hysteresis.patience {
            (step, self.solver_roomy) = (2.0 * step, 0);
        }
        memory.needs = Needs { step: step.min(wanted.step), ..wanted };
        Needs { verlet, step: memory.needs.step.min(memory.wide.longest_step().unwrap_or(f64::INFINITY)), ..wanted }
    }

    /// The step to try, given the one that contacts and links ask for.
    pub fn propose(&mut self, model: &Model, state: &State, bulk: &Bulk, solver: f64) -> f64 {
        // The first step tells whether a few bodies beside a bulk need a finer one.
        let turn = Class::Bulk.turn(bulk);
        if self.step == 0.0 {
            let scales = Scales::of(model, state, bulk);
            let scales = Scales { speed: scales.speed.max(self.speed()), ..scales };
            // Once something has been seen to flip, a speed next to nothing is mere chatter.
            let has_moved = self.timescale == 0.0 || scales.speed > STILL * scales.acceleration * self.timescale;
            self.timescale = if has_moved { scales.time() } else { scales.time().max(self.timescale) };
            self.note_speed(
                scales.speed.max(if has_moved { LEAST } else { 1.0 } * scales.acceleration * self.timescale),
            );
            self.note_scales(scales, self.timescale);
            if !bulk.is_empty() {
                let few = Scales::of_classes(model, state, bulk, &[Class::Few]);
                let speed = few.speed.max(LEAST * few.acceleration * few.time());
                if speed > 0.0 {
                    self.records[Class::Few as usize].speed = speed;
                }
            }
            self.step = if solver.is_finite() { f64::INFINITY } else { turn * self.timescale };
        }
        if self.step.is_infinite() && solver.is_infinite() {
            self.step = turn * self.timescale;
        }
        self.step.min(solver)
    }

    /// Starts afresh, after another stepper has met speeds up to this and a motion that seemed to take this long.
    pub fn restart(&mut self, speed: f64, timescale: f64) {
        let speed = self.speed().max(speed);
        *self = Self { timescale: self.timescale.max(timescale), ..Self::default() };
        self.note_speed(speed);
    }

    /// The highest speed so far.
    fn speed(&self) -> f64 {
        self.records[0].speed.max(self.records[1].speed)
    }

    fn note_speed(&mut self, speed: f64) {
        self.records.iter_mut().for_each(|record| record.speed = record.speed.max(speed));
    }

    /// Takes in the sizes of a motion that takes about this long.
    pub fn note_scales(&mut self, scales: Scales, time: f64) {
        self.extent = if scales.extent > 0.0 { scales.extent } else { 1.0 };
        self.note_speed(scales.speed.max(scales.acceleration * LEAST * time));
        if self.speed() == 0.0 {
            self.note_speed(UNMOVED * self.extent / time);
        }
    }

    /// The highest speed so far, and the motion's extent.
    pub fn scales(&self) -> [f64; 2] {
        [self.speed(), self.extent]
    }

    /// Whether a step at this time is so short that it changes little but last digits.
    pub fn is_instant(&self, length: f64, t: f64) -> bool {
        length < INSTANT * t.max(self.timescale)
    }

    /// Takes no longer steps than this, until there has been room to grow again.
    pub fn shrink(&mut self, step: f64) {
        (self.step, self.roomy) = (self.step.min(step), (0.0, 0.0));
    }

    /// Notes that only so much of a step was used. One that events keep cutting short has shown no need to grow.
    pub fn cut(&mut self, used: f64) {
        if used < RETRY * self.step {
            self.roomy = (0.0, 0.0);
        }
    }

    /// Learns from a step how fast the forces change. Returns a shorter length if the step should be taken again.
    ///
    /// `scale` is the share of the proposed steps that the run takes.
    pub fn review(
        &mut self,
        model: &Model,
        bulk: &Bulk,
        [from, to]: [&State; 2],
        length: f64,
        scale: f64,
        steady: bool,
    ) -> Option<f64> {
        let (mut wanted, mut turn) = (f64::INFINITY, Class::Bulk.turn(bulk));
        for class in Class::BOTH.into_iter().filter(|&class| !steady && (class == Class::Few || !bulk.is_empty())) {
            let own = while_grabbed(to, self.wanted(model, bulk, class, [from, to], length), class.turn(bulk));
            if own < wanted {
                (wanted, turn) = (own, class.turn(bulk));
            }
        }
        if !steady && !to.loads.spin_up.is_empty() {
            let own_turn = if bulk.is_empty() { TURN.fine } else { turn };
            let own = while_grabbed(to, self.wanted_by_torques(own_turn, [from, to], length), own_turn);
            if own < wanted {
                (wanted, turn) = (own, own_turn);
            }
        }
        let turn = if to.grabbed.is_some() { GRABBED_TURN } else { turn };
        if wanted < SHRINK * self.step {
            (self.step, self.roomy) = (wanted, (0.0, 0.0));
            return Some(scale * wanted).filter(|&wanted| wanted < RETRY * length);
        }
        // A step that something else holds down tells nothing about a longer one.
        let room = if length < RETRY * scale * self.step { 0.0 } else { wanted / self.step };
        let (steps, least) = self.roomy;
        self.roomy = match room {
            _ if room < 2.0 => (0.0, 0.0),
            _ if steps == 0.0 => (1.0, room),
            _ => (steps + 1.0, least.min(room)),
        };
        let patience = if self.roomy.1 >= PLENTY { A_LITTLE_WHILE } else { std::f64::consts::PI };
        if self.roomy.0 * turn >= patience {
            (self.step, self.roomy) = (2.0 * self.step, (0.0, 0.0));
        }
        None
    }

    fn wanted(&mut self, model: &Model, bulk: &Bulk, class: Class, [from, to]: [&State; 2], length: f64) -> f64 {
        let change = class.norm(model, bulk, to, Some(from), Column::ACCELERATION);
        let [now, speed] =
            [Column::ACCELERATION, Column::VELOCITY].map(|columns| class.norm(model, bulk, to, None, columns));
        self.records[class as usize].wanted(class.turn(bulk), [speed, now, change], to, [length, self.timescale])
    }

    fn wanted_by_torques(&mut self, turn: f64, [from, to]: [&State; 2], length: f64) -> f64 {
        let (mut sizes, before) = ([0.0_f64; 3], &from.loads.spin_up);
        for (index, (now, before)) in to.loads.spin_up.iter().zip(before).enumerate() {
            let rim = now.abs().max(before.abs()).max_element() * to.bodies.shape(index).bounding_radius();
            if rim
                > BALANCED
                    * to.bodies
                        .vector(Column::ACCELERATION, index)
                        .abs()
                        .max_element()
                        .max(self.records[0].acceleration)
            {
                let own = [to.bodies.vector(Column::SPIN, index), *now, now - before];
                sizes = std::array::from_fn(|k| sizes[k].max(own[k].abs().max_element()));
            }
        }
        self.turning.wanted(turn, sizes, to, [length, self.timescale])
    }

    /// The longest step for a scene that watches for something only at its steps' ends, or that has something which no
    /// formula bounds.
    pub fn wary_step(&self, coarseness: f64, t: f64) -> f64 {
        (WARY_OF_TIMESCALE.at(coarseness) * self.timescale).max(WARY_OF_ELAPSED.at(coarseness) * t)
    }
}

/// What becomes of a step that is taken for this turn, if a body is grabbed.
fn while_grabbed(state: &State, step: f64, turn: f64) -> f64 {
    let least = state.grabbed.map_or(0.0, |_| GRAB_LAG_SHARE * state.grab_lag.unwrap_or(Gesture::GRAB_LAG));
    step.max(least.min(step * GRABBED_TURN / turn))
}

/// The longest step for forces that can swing at this rate.
pub fn stiff_step(state: &State, rate: f64, coarseness: f64) -> f64 {
    let turn = STIFF_TURN.at(coarseness);
    while_grabbed(state, turn / rate, turn)
}
