//! Takes one body through a step, from one of its events to the next.

use glam::DVec3;
use impel_geometry::may_reach;

use super::body::{Body, Loads, Stretch};
use super::record::{Entry, Value, Work, note};
use super::{Pass, Spawning, TouchEvent};
use crate::error::RunError;
use crate::events::cliff::Drift;
use crate::events::{Firing, Precision};
use crate::forces::contains;
use crate::integrate::hermite::Knot;
use crate::integrate::step_control::TURN;
use crate::model::{ColliderId, Collisions};
use crate::solver::{ContactEvent, Kink};
use crate::state::{Account, BodyId, Column, Moment};

/// No substep is shorter than this share of the common step.
const SHORTEST: f64 = 1.0 / 4096.0;
/// A body that is slower than this share of the highest speed so far is followed as if it had that.
const SLOW: f64 = 0.01;
/// Rules have failed if they fire so often within this share of the step.
const MOST_RESTLESS: u32 = 1000;
const NO_TIME: f64 = 1e-6;
/// A `where` that turns so many times in a row, each within this share of the step, stays as it is until the step's end.
const MOST_FLICKERS: u32 = 16;
const FLICKER: f64 = 1e-4;
/// A body that might meet something unseen cuts the step to no less than this share.
const LEAST_CUT: f64 = 1.0 / 16.0;
/// A change of velocity lifts a body off what holds it if its cosine with their force is more than this.
const LIFTING: f64 = 0.7;

pub(super) struct Follower<'a, 'b> {
    pass: &'a mut Pass<'b>,
    body: &'a mut Body,
    id: BodyId,
    /// The bounces and `touches` that the common step still has for it. They lapse when a rule changes its motion.
    kinks: &'a [Kink],
    touches: &'a [TouchEvent],
    /// Where it left the common step's path, or was last put in another place, and whether it was that.
    departure: Option<(Knot, bool)>,
    /// The length of the next substep, and where the present one's work begins in the record.
    substep: f64,
    work: usize,
    removed: Option<f64>,
    /// When time last passed, and how often rules have fired since.
    calm: f64,
    restless: u32,
    /// When a `where` last turned, and how often in a row it has flickered.
    turned: f64,
    flickers: u32,
    /// Its columns before the present instant.
    before: Vec<f64>,
}

impl<'a, 'b> Follower<'a, 'b> {
    /// `body` has its indices.
    pub fn new(pass: &'a mut Pass<'b>, body: &'a mut Body, kinks: &'a [Kink], touches: &'a [TouchEvent]) -> Self {
        let (state, terms) = (&pass.scratch.state, &pass.dynamics.forces.terms);
        body.terms.clear();
        body.terms.extend((0..terms.len()).filter(|&term| !terms[term].mutual && terms[term].is_on(body.index)));
        body.named.clear();
        body.named
            .extend(body.terms.iter().flat_map(|&term| &terms[term].names).filter_map(|&name| state.bearer(name)));
        pass.own.watches.focus(state, body.index, &mut body.named);
        body.drifting.clear();
        if let Some(origin) = body.origin {
            body.drifting.extend(pass.scratch.drifting.iter().map(|&column| pass.scratch.drift_of(column, origin)));
        }
        body.rest = DVec3::ZERO;
        let (id, substep, work) =
            (state.bodies.roster.ids[body.index], pass.scratch.chord.length, pass.record.work.len());
        let (departure, removed, calm, restless, turned, flickers, before) = Default::default();
        Self {
            pass,
            body,
            id,
            kinks,
            touches,
            departure,
            substep,
            work,
            removed,
            calm,
            restless,
            turned,
            flickers,
            before,
        }
    }

    /// Follows it from a knot to the step's end, and records what becomes of it.
    pub fn run(mut self, mut now: Knot) {
        let (record, mut original) = (&self.pass.record, Vec::new());
        let (knots, values) = (record.knots.len(), record.values.len());
        self.pass.scratch.read_body(self.body.index, &mut original);
        self.body.piece = [now; 2];
        if self.body.origin.is_none() {
            self.departure = Some((now, true));
            self.pass.record.knots.push(now);
            self.pass.scratch.place(self.body, now);
            self.renew_drift(now.after);
        }
        loop {
            now = self.bounce(now);
            now = self.settle(now);
            if self.removed.is_some() || now.after >= self.pass.end() || self.pass.is_full() {
                break;
            }
            if now.after >= self.body.piece[1].after && !self.begin_piece(now) {
                break;
            }
            now = self.next_event(now);
        }
        self.pass.record.knots.extend(self.departure.map(|_| now));
        self.pass.scratch.write_body(self.body.index, &original);
        let record = &mut self.pass.record;
        let (knots, values) = (knots..record.knots.len(), values..record.values.len());
        if !knots.is_empty() || !values.is_empty() || self.removed.is_some() {
            record.bodies.push(Entry { id: self.id, knots, values, removed: self.removed });
        }
    }

    /// Takes the bounces that are due.
    fn bounce(&mut self, mut now: Knot) -> Knot {
        while let Some(kink) = self.kinks.first().filter(|kink| kink.after <= now.after) {
            if self.departure.is_some() {
                now.velocity += kink.velocities[1] - kink.velocities[0];
                self.pass.record.knots.push(now);
            } else {
                now.velocity = kink.velocities[1];
            }
            (self.kinks, self.body.piece) = (&self.kinks[1..], [now; 2]);
        }
        now
    }

    /// Finds the next smooth piece of its path. False if its forces are not finite, which the step's end will show.
    fn begin_piece(&mut self, now: Knot) -> bool {
        let chord = self.pass.scratch.chord;
        let (Some(origin), None) = (self.body.origin, self.departure) else {
            return self.take_substep(now, self.kinks.first().map_or(chord.length, |kink| kink.after));
        };
        let end = self.kinks.first().map_or(Knot::of(&chord.to.bodies, origin, chord.length), |kink| Knot::at(kink, 0));
        self.body.piece = [now, end];
        true
    }

    /// Takes a Verlet step toward a time, so short that the acceleration changes no more than in one of the common kind.
    fn take_substep(&mut self, now: Knot, until: f64) -> bool {
        let (first, rest) = (self.loads(now), self.body.rest);
        let bulk = &self.pass.dynamics.forces.bulk;
        let (turn, shortest) = (
            TURN.at(if contains(&bulk.indices, self.body.index) { bulk.coarseness } else { 0.0 }),
            SHORTEST * self.pass.scratch.chord.length,
        );
        while first.is_finite() {
            let after = until.min(now.after + self.substep);
            let half = 0.5 * (after - now.after);
            let early = first.mean(now.velocity, rest, half);
            let midway = now.velocity + half * early;
            let mut end = Knot { after, position: now.position + 2.0 * half * midway, velocity: midway + half * early };
            // Beyond the edge of its region a force need not be a number. The substep will end at that edge.
            let last = Some(self.loads(end)).filter(Loads::is_finite).unwrap_or_else(|| first.clone());
            let late = last.mean(midway, rest, half);
            end.velocity = midway + half * late;
            let speed = now.velocity.length().max(SLOW * self.pass.speed);
            let allowed = turn * early.length().max(late.length()).max(0.5 * turn * speed / half);
            let excess = early.distance(late) / allowed;
            if excess > 1.0 && self.substep > shortest {
                self.substep = (2.0 * half * (0.7 / excess).max(0.1)).max(shortest);
                continue;
            }
            self.substep *= if excess < 0.5 { 2.0 } else { 1.0 };
            (self.body.piece, self.work) = ([now, end], self.pass.record.work.len());
            self.enter_work([&first, &last], [now, end], midway, now.after, 1.0);
            return true;
        }
        false
    }

    fn loads(&mut self, knot: Knot) -> Loads {
        let Pass { scratch, dynamics, own, .. } = &mut *self.pass;
        scratch.loads(&mut dynamics.forces, self.body, knot, &mut own.zeros)
    }

    /// Enters a multiple of the work that a Verlet step between two knots does from some time on.
    fn enter_work(
        &mut self,
        [first, last]: [&Loads; 2],
        [start, end]: [Knot; 2],
        midway: DVec3,
        since: f64,
        factor: f64,
    ) {
        if self.pass.dynamics.accounts == 0 {
            return;
        }
        let (half, rest) = (0.5 * (end.after - start.after), self.body.rest);
        let halves =
            first.work([start.velocity; 2], rest, half).into_iter().zip(last.work([midway, end.velocity], rest, half));
        self.pass.record.work.extend(halves.map(|((account, early), (_, late))| Work {
            account,
            during: [start.after, end.after],
            counted: [since, end.after],
            amounts: [early, late].map(|done| 2.0 * factor * done),
        }));
    }

    /// Goes on to where something turns, a `touches` is due, or the piece ends.
    fn next_event(&mut self, now: Knot) -> Knot {
        let Pass { scratch, own, cliffs, dynamics, .. } = &mut *self.pass;
        let (index, last) = (self.body.index, self.body.piece[1]);
        let until = self.touches.first().map_or(last.after, |touch| touch.after.min(last.after));
        let precision = if self.flickers < MOST_FLICKERS { Precision::Regions } else { Precision::Rules };
        scratch.place(self.body, now);
        let sides = cliffs.sides_of(&dynamics.forces, &Moment::of(scratch.model, &scratch.state), index);
        let (mut stretch, length) =
            (Stretch { scratch, body: self.body, during: [now.after, until] }, until - now.after);
        let is_keen = own.watches.is_keen(stretch.scratch.model, &stretch.scratch.state, precision);
        let turn = is_keen.then(|| own.search.first_turn(&mut own.watches, precision, &mut stretch, length)).flatten();
        let next = stretch.knot(turn.unwrap_or(length));
        if self.departure.is_some() && next.after >= last.after {
            self.pass.record.knots.push(next);
            self.mind_obstacles(next);
        }
        if sides.is_empty() { next } else { self.cross_cliffs(&sides, [now, next]) }
    }

    /// Gives it the impulse of each cliff whose side no longer has the sign that it had at the first knot.
    fn cross_cliffs(&mut self, sides: &[i8], [start, now]: [Knot; 2]) -> Knot {
        let Pass { scratch, cliffs, dynamics, drift, record, .. } = &mut *self.pass;
        scratch.place(self.body, now);
        scratch.read_body(self.body.index, &mut self.before);
        let drift = drift.get_or_insert_with(|| Drift::of(scratch.model, dynamics, &scratch.state, record.start));
        let work = cliffs.cross_alone(
            scratch.model,
            &dynamics.forces,
            drift,
            &mut scratch.state,
            self.body.index,
            (sides, start.position),
        );
        if work.is_empty() {
            return now;
        }
        let next = Knot::of(&scratch.state.bodies, self.body.index, now.after);
        self.divert([now, next]);
        let impulse = |(account, done): (Account, f64)| Work {
            account,
            during: [now.after; 2],
            counted: [now.after; 2],
            amounts: [done; 2],
        };
        self.pass.record.work.extend(work.into_iter().map(impulse));
        self.work = self.pass.record.work.len();
        next
    }

    /// Cuts the step before it has strayed from the path that the solver searched by more than its radius, unless there is
    /// nothing for it to meet.
    fn mind_obstacles(&mut self, now: Knot) {
        let (scratch, Some((since, was_placed))) = (&self.pass.scratch, self.departure) else { return };
        let (model, bodies, chord) = (scratch.model, &scratch.state.bodies, scratch.chord);
        let (shape, origin) = (bodies.shape(self.body.index), self.body.origin.filter(|_| !was_placed));
        let strayed =
            now.position.distance(origin.map_or(since.position, |index| chord.knot(index, now.after).position));
        let meets_bodies = chord.from.solver.modes().bodies_meet
            && model.groups[bodies.roster.group[self.body.index] as usize].collisions != Collisions::None;
        let start = self.body.piece[0];
        let margin = shape.bounding_radius() + 0.25 * (now.after - start.after) * now.velocity.distance(start.velocity);
        let bounds = [start.position.min(now.position) - margin, start.position.max(now.position) + margin];
        let is_near = || {
            model.surfaces.iter().any(|surface| may_reach(model.world.dimensions, &surface.shape, bounds[0], bounds[1]))
        };
        if strayed > shape.inner_radius() && (meets_bodies || is_near()) {
            let reached = since.after + (now.after - since.after) * shape.inner_radius() / strayed;
            self.pass.cut(reached.max(start.after).max(LEAST_CUT * chord.length));
        }
    }

    /// Does all that happens to it at one instant, and returns where that leaves it.
    fn settle(&mut self, now: Knot) -> Knot {
        let (index, model) = (self.body.index, self.pass.scratch.model);
        if now.after - self.calm > NO_TIME * self.pass.scratch.chord.length {
            (self.calm, self.restless) = (now.after, 0);
        }
        self.pass.scratch.place(self.body, now);
        self.pass.scratch.read_body(index, &mut self.before);
        let due = self.touches.split_off(..self.touches.partition_point(|touch| touch.after <= now.after));
        let mut firings: Vec<_> = due.into_iter().flatten().map(|touch| (touch.rule, None)).collect();
        let has_bounced = self
            .pass
            .scratch
            .chord
            .kinks_of(self.body.origin.unwrap_or(usize::MAX))
            .iter()
            .any(|kink| kink.after == now.after);
        let mut bounces = has_bounced.then_some(ContactEvent { body: self.id, with: ColliderId::Body(self.id) });
        let mut has_acted = false;
        while self.removed.is_none() {
            let Pass { scratch, own, .. } = &mut *self.pass;
            if self.flickers < MOST_FLICKERS && own.watches.update_regions(model, &mut scratch.state) {
                let is_soon =
                    now.after - std::mem::replace(&mut self.turned, now.after) < FLICKER * scratch.chord.length;
                self.flickers = if is_soon { self.flickers + 1 } else { 0 };
            }
            own.watches.update_rules(model, &mut scratch.state, bounces.take().as_slice(), &mut firings);
            firings.sort_by_key(|&(rule, _)| rule);
            let mut changed = false;
            for (rule, _) in firings.drain(..) {
                changed |= self.removed.is_none() && self.fire(rule, now.after);
            }
            has_acted |= changed;
            if !changed {
                break;
            }
        }
        self.note_changes(now, has_acted)
    }

    /// Fires a rule. Returns whether it changed anything.
    fn fire(&mut self, place: usize, after: f64) -> bool {
        let (pass, index) = (&mut *self.pass, self.body.index);
        let (model, t) = (pass.scratch.model, pass.scratch.state.t);
        let rule = &model.rules[place];
        pass.scratch.place_named(pass.rules.names(place), after, Some(index));
        let Some(effect) = pass.rules.work_out(model, &pass.scratch.state, &mut pass.agenda, place, Some(index)) else {
            return false;
        };
        if rule.named {
            pass.record
                .firings
                .push((after, Firing { t, rule: place, body: Some(pass.scratch.state.bodies.member(index)) }));
        }
        if rule.stop {
            note(&mut pass.record.stop, after);
            pass.cut(after);
        }
        self.restless += 1;
        let set = if rule.spawn.is_some() {
            Ok(())
        } else {
            effect.set(model, &mut pass.scratch.state, &mut pass.agenda, rule, index)
        };
        if let Err(problem) = set.and_then(|()| effect.push(model, &mut pass.scratch.state, index)) {
            pass.fail(after, RunError::Rule { t, rule: rule.name.clone(), problem });
            return false;
        }
        if self.restless > MOST_RESTLESS {
            pass.fail(self.calm, RunError::EndlessRules { t, rules: vec![rule.name.clone()] });
            return false;
        }
        if rule.spawn.is_some() {
            pass.spawnings.push(Spawning { after, rule: place, effect });
        }
        if rule.spawn.is_some() || rule.remove {
            pass.record.note_population(after);
        }
        self.removed = rule.remove.then_some(after);
        rule.acts()
    }

    /// Records what an instant has changed, and returns where it leaves the body.
    fn note_changes(&mut self, now: Knot, has_acted: bool) -> Knot {
        let (Pass { scratch, own, record, .. }, mut is_felt) = (&mut *self.pass, false);
        for (column, value) in scratch.changes(self.body.index, &self.before) {
            is_felt |= own.felt.contains(&column);
            if column >= Column::MASS {
                record.values.push(Value { column, since: now.after, value, slope: 0.0 });
            }
        }
        let next = Knot::of(&scratch.state.bodies, self.body.index, now.after);
        if has_acted && is_felt {
            note(&mut record.acts, now.after);
        }
        if has_acted {
            self.renew_drift(now.after);
        }
        if is_felt || self.removed.is_some() {
            self.divert([now, next]);
        }
        next
    }

    /// Finds afresh how its angle and what has a rate go on from the working state.
    fn renew_drift(&mut self, since: f64) {
        let (Pass { scratch, dynamics, record, .. }, index) = (&mut *self.pass, self.body.index);
        let at = Moment::of(scratch.model, &scratch.state);
        let mut slopes: Vec<_> = self.body.drifting.iter().map(|value| (value.column, value.slope)).collect();
        let spin = at.column(Column::SPIN[2])[index];
        let turns = at.dimensions() == 2 && (spin != 0.0 || scratch.drifting.contains(&Column::ANGLE));
        for (column, slope) in turns.then_some((Column::ANGLE, spin)).into_iter().chain(dynamics.rates_of(&at, index)) {
            slopes.retain(|&(known, _)| known != column);
            slopes.push((column, slope));
        }
        self.body.drifting.clear();
        self.body.drifting.extend(slopes.into_iter().map(|(column, slope)| Value {
            column,
            since,
            value: at.column(column)[index],
            slope,
        }));
        record.values.extend(&self.body.drifting);
        if !scratch.model.rates.is_empty() {
            note(&mut record.disturbs, since);
        }
    }

    /// Ends the present piece at the first knot, and goes on in substeps from the second.
    fn divert(&mut self, [now, next]: [Knot; 2]) {
        let record = &mut self.pass.record;
        note(&mut record.disturbs, now.after);
        record.knots.extend([now, next]);
        record.work[self.work..].iter_mut().for_each(|work| work.counted[1] = now.after);
        if self.departure.is_none() {
            self.leave_common_step(now.after);
        }
        let was_placed = next.position != now.position;
        if was_placed || self.departure.is_none() {
            self.departure = Some((next, was_placed));
        }
        let (gained, rest) = (next.velocity - now.velocity, self.body.rest);
        if was_placed || gained != DVec3::ZERO {
            (self.kinks, self.touches) = (&[], &[]);
        }
        if self.pass.dynamics.solid && (was_placed || gained.dot(rest) > LIFTING * gained.length() * rest.length()) {
            self.body.rest = DVec3::ZERO;
        }
        (self.body.piece, self.work) = ([next; 2], self.pass.record.work.len());
    }

    /// Takes back the work that the common step does on it from now on, and finds what that step gave it besides its own
    /// forces.
    fn leave_common_step(&mut self, after: f64) {
        let (Pass { scratch, dynamics, .. }, Some(origin)) = (&mut *self.pass, self.body.origin) else { return };
        let (chord, terms) = (scratch.chord, &dynamics.forces.terms);
        let is_coupled = dynamics.solid || terms.iter().any(|term| term.mutual && term.is_on(self.body.index));
        let is_measured = dynamics.accounts > 0 && self.body.terms.iter().any(|&term| terms[term].account.is_some());
        if !is_coupled && !is_measured {
            return;
        }
        let mut present = Vec::new();
        scratch.read_body(self.body.index, &mut present);
        scratch.write_body(self.body.index, &self.before);
        let [start, end] =
            [Knot::of(&chord.from.bodies, origin, 0.0), Knot::of(&chord.to.bodies, origin, chord.length)];
        let first = self.loads(start);
        let last = Some(self.loads(end)).filter(Loads::is_finite).unwrap_or_else(|| first.clone());
        self.pass.scratch.write_body(self.body.index, &present);

        let half = 0.5 * chord.length;
        let midway = start.velocity + half * first.mean(start.velocity, DVec3::ZERO, half);
        self.enter_work([&first, &last], [start, end], midway, after, -1.0);
        if is_coupled {
            let bounced: DVec3 =
                chord.kinks_of(origin).iter().map(|kink| kink.velocities[1] - kink.velocities[0]).sum();
            self.body.rest =
                (end.velocity - bounced - midway - half * last.mean(midway, DVec3::ZERO, half)) / chord.length;
        }
    }
}
