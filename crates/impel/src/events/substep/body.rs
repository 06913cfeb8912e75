//! One body on its way through a step: where it is, and what accelerates it.

use glam::DVec3;

use super::record::Value;
use crate::forces::{Forces, Resistance, axes};
use crate::integrate::hermite::{Chord, Knot};
use crate::integrate::resist;
use crate::model::{Members, Model};
use crate::span::Track;
use crate::state::{Account, Column, Moment, State};

/// Times count from the step's start. Rows are those of the working state.
#[derive(Default)]
pub struct Body {
    pub index: usize,
    /// Its index in the common step, unless it is born within that.
    pub origin: Option<usize>,
    /// The ends of the smooth piece of its path that it is on.
    pub piece: [Knot; 2],
    /// Its angle, spin and whatever has a rate, which are taken to change evenly.
    pub drifting: Vec<Value>,
    /// The indices of the bodies that its conditions and forces name.
    pub named: Vec<usize>,
    /// The forces on it that depend on no other body's answer, by their places among the terms.
    pub terms: Vec<usize>,
    /// The acceleration from all else: contacts, links and mutual forces.
    pub rest: DVec3,
}

/// The common step, and a working state in which single bodies are put at their own moments.
pub struct Scratch<'a> {
    pub model: &'a Model,
    pub chord: Chord<'a>,
    pub state: State,
    /// The columns besides positions and velocities that change during the step.
    pub drifting: Vec<Column>,
}

impl Scratch<'_> {
    /// How the common step changes a column of one of its bodies.
    pub fn drift_of(&self, column: Column, origin: usize) -> Value {
        let [value, end] = [self.chord.from, self.chord.to].map(|state| state.bodies.column(column)[origin]);
        Value { column, since: 0.0, value, slope: (end - value) / self.chord.length }
    }

    /// Sets the clock, the keyed params and these bodies to what the common step has at some time.
    #[inline]
    fn place_others(&mut self, indices: &[usize], after: f64) {
        let Chord { from, to, length, .. } = self.chord;
        self.state.t = if after < length { from.t + after } else { to.t };
        for slot in self.model.keyed_slots.iter().map(|&slot| slot as usize) {
            self.state.params[slot] = from.params[slot] + after / length * (to.params[slot] - from.params[slot]);
        }
        for &index in indices {
            let Some(origin) = from.bodies.index_of(self.state.bodies.roster.ids[index]) else { continue };
            self.chord.knot(origin, after).write(&mut self.state.bodies, index);
            for &column in &self.drifting {
                let value = self.drift_of(column, origin).at(after);
                self.state.bodies.set(column, index, value);
            }
        }
    }

    /// The same for the bearers of some names, but for one body.
    pub fn place_named(&mut self, names: &[Members], after: f64, except: Option<usize>) {
        let indices = names.iter().filter_map(|&name| self.state.bearer(name)).filter(|&index| Some(index) != except);
        self.place_others(&indices.collect::<Vec<_>>(), after);
    }

    /// Puts a body at a knot, and all that it reads at that time.
    #[inline]
    pub fn place(&mut self, body: &Body, knot: Knot) {
        self.place_others(&body.named, knot.after);
        knot.write(&mut self.state.bodies, body.index);
        body.drifting.iter().for_each(|value| self.state.bodies.set(value.column, body.index, value.at(knot.after)));
    }

    /// Copies out all of a body's columns.
    pub fn read_body(&self, index: usize, values: &mut Vec<f64>) {
        values.clear();
        values.extend(self.state.bodies.columns.iter().map(|column| column[index]));
    }

    /// The columns in which a body differs from these values, with what they hold now.
    pub fn changes<'b>(&'b self, index: usize, values: &'b [f64]) -> impl Iterator<Item = (Column, f64)> + 'b {
        let columns = (0..).map(Column).zip(self.state.bodies.columns.iter().zip(values));
        columns
            .filter(move |(_, (now, was))| now[index].to_bits() != was.to_bits())
            .map(move |(of, (now, _))| (of, now[index]))
    }

    pub fn write_body(&mut self, index: usize, values: &[f64]) {
        for (column, &value) in (0..).map(Column).zip(values) {
            if self.state.bodies.column(column)[index].to_bits() != value.to_bits() {
                self.state.bodies.column_mut(column)[index] = value;
            }
        }
    }

    /// A body's own forces at a knot. `zeros` has three for each body, and is left so.
    pub fn loads(&mut self, forces: &mut Forces, body: &Body, knot: Knot, zeros: &mut [f64]) -> Loads {
        self.place(body, knot);
        let (at, index) = (Moment::of(self.model, &self.state), body.index);
        let (on, mut sum) = (index..index + 1, axes(zeros, self.state.bodies.len()));
        let mut loads = Loads { mass: at.mass()[index], ..Loads::default() };
        for &place in &body.terms {
            let term = &mut forces.terms[place];
            if term.gate.is_some_and(|gate| at.column(gate)[index] == 0.0) {
                continue;
            }
            if let Some(drag) = &mut term.drag {
                drag.resistances(&at, std::slice::from_ref(&on), |_, drag| loads.drags.push(drag));
                loads.drag_accounts.resize(loads.drags.len(), term.account);
                continue;
            }
            term.law.accelerate(&at, std::slice::from_ref(&on), &mut sum);
            let acceleration = DVec3::from_array(sum.each_mut().map(|axis| std::mem::take(&mut axis[index])));
            loads.dry += acceleration;
            loads.measured.extend(term.account.map(|account| (account, acceleration)));
        }
        loads
    }
}

/// The forces on one body at one moment, for each unit of its mass.
#[derive(Clone, Default)]
pub struct Loads {
    mass: f64,
    /// Without drag.
    dry: DVec3,
    /// The parts of that whose work is measured.
    measured: Vec<(Account, DVec3)>,
    drags: Vec<Resistance>,
    drag_accounts: Vec<Option<Account>>,
}

impl Loads {
    pub fn is_finite(&self) -> bool {
        self.dry.is_finite() && self.drags.iter().all(|drag| drag.acceleration(DVec3::ONE).is_finite())
    }

    /// The mean acceleration during a kick of this length, as the common step would give it.
    pub fn mean(&self, velocity: DVec3, rest: DVec3, time: f64) -> DVec3 {
        resist::mean_acceleration(velocity, self.dry + rest, &self.drags, time, None, None::<fn(usize, f64)>).0
    }

    /// The work that each account does in such a kick, if the other forces find the body at the velocity `felt`.
    pub fn work(&self, [velocity, felt]: [DVec3; 2], rest: DVec3, time: f64) -> Vec<(Account, f64)> {
        let of_dry = |&(account, acceleration): &(Account, DVec3)| (account, time * self.mass * acceleration.dot(felt));
        let mut work: Vec<_> = self.measured.iter().map(of_dry).collect();
        let enter = |drag: usize, done: f64| work.extend(self.drag_accounts[drag].map(|of| (of, self.mass * done)));
        resist::mean_acceleration(velocity, self.dry + rest, &self.drags, time, None, Some(enter));
        work
    }
}

/// A stretch of the piece that a body is on.
pub struct Stretch<'a, 'b> {
    pub scratch: &'a mut Scratch<'b>,
    pub body: &'a Body,
    pub during: [f64; 2],
}

impl Stretch<'_, '_> {
    /// Where the body is this long after the stretch begins.
    pub fn knot(&self, after: f64) -> Knot {
        let ([start, end], [first, last]) = (self.during, &self.body.piece);
        first.toward(last, if after < end - start { start + after } else { end })
    }
}

impl Track for Stretch<'_, '_> {
    fn start(&self) -> Moment<'_> {
        Moment { t: self.scratch.chord.from.t + self.during[0], ..Moment::of(self.scratch.model, &self.scratch.state) }
    }

    fn visit(&mut self, after: f64, look: &mut dyn FnMut(&Moment)) {
        let knot = self.knot(after);
        self.scratch.place(self.body, knot);
        look(&Moment::of(self.scratch.model, &self.scratch.state));
    }
}
