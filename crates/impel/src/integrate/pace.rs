//! The step that Verlet and Euler take where the scene names none, as far as the forces decide it.

use super::radau::LEAST_ACCELERATION;
use crate::model::{Gesture, Model};
use crate::state::{Column, State};

/// The step times the fastest rate at which the forces change, in a small scene and in a large one.
const TURN: [f64; 2] = [0.003, 0.04];
/// The step times the fastest rate that a law knows of beforehand.
const STIFF_TURN: [f64; 2] = [0.05, 0.5];
/// While a body is grabbed, no step need be shorter than this share of the grab's lag, unless it would then pass this
/// turn. No closed form follows a hand, and a finer step could not keep up with it.
const HANDLED: (f64, f64) = (0.1, 0.3);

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
/// A wary step's share of the time that the motion seemed to take, and later of the time so far.
const WARY: [[f64; 2]; 2] = [[0.003, 0.003], [0.01, 0.0004]];
/// The step shrinks only once it should be less than this share of itself, and is taken again below the second.
const SHRINK: f64 = 0.7;
const RETRY: f64 = 0.25;
/// A steady step keeps energy, so it doubles only after there has been room for that through half a swing, or plenty of
/// room for a little while.
const PLENTY: f64 = 32.0;
const A_LITTLE_WHILE: f64 = 0.1;

/// The sizes of a state's motion.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scales {
    pub extent: f64,
    pub speed: f64,
    pub acceleration: f64,
}

impl Scales {
    pub fn of(model: &Model, state: &State) -> Self {
        let size = |columns: [Column; 3]| norm(model, state, None, columns);
        let mut extent = state.bodies.column(Column::RADIUS).iter().copied().fold(0.0, f64::max);
        for &column in &Column::POSITION[..model.world.dimensions] {
            let places = state.bodies.column(column);
            let span = places.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[a, b], &x| [a.min(x), b.max(x)]);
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

/// The size of a vector, or of its change since another state: the largest component in a small scene, and the root mean
/// square in a large one, where one close pair should not hold up the rest.
fn norm(model: &Model, state: &State, since: Option<&State>, columns: [Column; 3]) -> f64 {
    let (mut largest, mut squares) = ([0.0; 4], [0.0; 4]);
    let mut add = |lane: usize, value: f64| {
        largest[lane] = if value.abs() > largest[lane] { value.abs() } else { largest[lane] };
        squares[lane] += value * value;
    };
    for &column in &columns[..model.world.dimensions] {
        let now = state.bodies.column(column);
        let (before, share) = since.map_or((now, 0.0), |since| (since.bodies.column(column), 1.0));
        let ((now, now_rest), (before, before_rest)) = (now.as_chunks::<4>(), before.as_chunks::<4>());
        now.iter().zip(before).for_each(|(a, b)| (0..4).for_each(|lane| add(lane, a[lane] - share * b[lane])));
        now_rest.iter().zip(before_rest).for_each(|(a, b)| add(0, a - share * b));
    }
    if model.world.large {
        (squares.iter().sum::<f64>() / state.bodies.len().max(1) as f64).sqrt()
    } else {
        largest.into_iter().fold(0.0, f64::max)
    }
}

/// What the choice of step remembers.
#[derive(Clone, Debug, Default)]
pub struct Pace {
    /// Zero until the first step.
    step: f64,
    /// The highest speed so far.
    speed: f64,
    /// The distance covered so far, and the highest speed that a swing over it could have kept up at the present step.
    travel: f64,
    sustained: f64,
    /// The highest acceleration of late.
    acceleration: f64,
    /// For how many steps there has been room to grow, and how much at least.
    roomy: (f64, f64),
    /// How long the motion seemed to take at first.
    timescale: f64,
    /// How far it reached then. One unit of length if nothing told.
    extent: f64,
}

impl Pace {
    /// The step to try, given the one that contacts and links ask for.
    pub fn propose(&mut self, model: &Model, state: &State, solver: f64) -> f64 {
        if self.step == 0.0 {
            let scales = Scales::of(model, state);
            let scales = Scales { speed: scales.speed.max(self.speed), ..scales };
            // Once something has been seen to flip, a speed next to nothing is mere chatter.
            let has_moved = self.timescale == 0.0 || scales.speed > STILL * scales.acceleration * self.timescale;
            self.timescale = if has_moved { scales.time() } else { scales.time().max(self.timescale) };
            self.speed = scales.speed.max(if has_moved { LEAST } else { 1.0 } * scales.acceleration * self.timescale);
            self.note_scales(scales, self.timescale);
            self.step = if solver.is_finite() { f64::INFINITY } else { turn(model) * self.timescale };
        }
        if self.step.is_infinite() && solver.is_infinite() {
            self.step = turn(model) * self.timescale;
        }
        self.step.min(solver)
    }

    /// Starts afresh, after another stepper has met speeds up to this and a motion that seemed to take this long.
    pub fn restart(&mut self, speed: f64, timescale: f64) {
        *self = Self { speed: self.speed.max(speed), timescale: self.timescale.max(timescale), ..Self::default() };
    }

    /// Takes in the sizes of a motion that takes about this long.
    pub fn note_scales(&mut self, scales: Scales, time: f64) {
        self.extent = if scales.extent > 0.0 { scales.extent } else { 1.0 };
        self.speed = self.speed.max(scales.speed).max(scales.acceleration * LEAST * time);
        self.speed = if self.speed > 0.0 { self.speed } else { UNMOVED * self.extent / time };
    }

    /// The highest speed so far, and the motion's extent.
    pub fn scales(&self) -> [f64; 2] {
        [self.speed, self.extent]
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
        [from, to]: [&State; 2],
        length: f64,
        scale: f64,
        steady: bool,
    ) -> Option<f64> {
        let exact = if steady { f64::INFINITY } else { self.wanted(model, from, to, length) };
        let wanted = handled(to, exact, turn(model));
        let turn = if to.grabbed.is_some() { HANDLED.1 } else { turn(model) };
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

    fn wanted(&mut self, model: &Model, from: &State, to: &State, length: f64) -> f64 {
        let turn = turn(model);
        let change = norm(model, to, Some(from), Column::ACCELERATION);
        let now = norm(model, to, None, Column::ACCELERATION).max(0.5 * change);
        self.acceleration = now.max(self.acceleration * (1.0 - turn / std::f64::consts::PI));
        let speed = norm(model, to, None, Column::VELOCITY);
        self.speed = self.speed.max(speed);
        self.travel += speed * length;
        self.sustained = speed.max(self.sustained.min(turn * self.travel / length));
        if change <= LEAST_ACCELERATION {
            return f64::INFINITY;
        }
        // A force that jumps while all is at rest finds no speed to be measured against, and would stall the clock.
        if change >= 0.5 * now && length < INSTANT * to.t {
            self.speed = self.speed.max(STILL * now * self.timescale.min(to.t));
        }
        let mut usual = self.speed;
        if to.damping.is_some() {
            // No swing that this step follows accelerates harder. The rest was a transient, which stiff damping has ended.
            self.acceleration = self.acceleration.min(now.max(turn * self.sustained / length));
            usual = usual.min(self.sustained.max(LEAST * self.timescale * self.acceleration));
        }
        turn * (length * self.acceleration / change).max(LEAST * usual / self.acceleration)
    }

    /// The longest step for a scene that watches for something only at its steps' ends, or that has something which no
    /// formula bounds.
    pub fn wary_step(&self, model: &Model, t: f64) -> f64 {
        let [early, late] = WARY[usize::from(model.world.large)];
        (early * self.timescale).max(late * t)
    }
}

/// The step times the fastest rate at which the forces change.
pub fn turn(model: &Model) -> f64 {
    TURN[usize::from(model.world.large)]
}

/// What becomes of a step that is taken for this turn, if a body is grabbed.
fn handled(state: &State, step: f64, turn: f64) -> f64 {
    let least = state.grabbed.map_or(0.0, |_| HANDLED.0 * state.grab_lag.unwrap_or(Gesture::GRAB_LAG));
    step.max(least.min(step * HANDLED.1 / turn))
}

/// The longest step for forces that can swing at this rate.
pub fn stiff_step(model: &Model, state: &State, rate: f64) -> f64 {
    let turn = STIFF_TURN[usize::from(model.world.large)];
    handled(state, turn / rate, turn)
}
