//! One impact in the middle of a step.

use glam::DVec3;

use super::paths::Moving;
use super::{ContinuousCollision, DriftContext, Event, Parabola, Policy, Sweep};
use crate::joints::Pose;
use crate::model::{ColliderId, Rule, Selection, Trigger};
use crate::solver::broad_phase::CandidatePair;
use crate::solver::exact::contacts::is_flush;
use crate::solver::exact::impact;
use crate::solver::exact::rows::{SolverBody, WORLD};
use crate::solver::scale::{self, NEGLIGIBLE};
use crate::solver::{Kink, rigid};
use crate::state::{Column, Mobility, State, Work};

/// How often one body may bounce in a step, if it loses energy each time, and if it does not.
const MOST_LOSSY_BOUNCES: u32 = 8;
const MOST_ELASTIC_BOUNCES: u32 = 1000;

/// One side of an impact: a body's index and its motion, or none for a surface.
type Side = Option<(usize, Moving)>;

impl ContinuousCollision {
    /// Bounces a pair where it meets, if the policy lets it. Returns whether it did.
    pub(super) fn bounce(
        &mut self,
        drift: &DriftContext,
        event: &Event,
        to: &mut State,
        kinks: &mut Vec<Kink>,
    ) -> bool {
        let (candidate, time, bodies) = (&event.candidate, event.hit.time, &drift.from.bodies);
        let pair = || std::iter::once(candidate.body).chain(candidate.second_body());
        let is_free = |body: &usize| bodies.roster.mobility[*body] == Mobility::Free;
        let most = if candidate.restitution < 1.0 { MOST_LOSSY_BOUNCES } else { MOST_ELASTIC_BOUNCES };
        let bounces = pair().filter(is_free).map(|body| self.bounces[body]).max().unwrap_or(0);
        match drift.policy {
            Policy::Cut => return false,
            Policy::Mixed { .. } if candidate.merges || bounces >= most => return false,
            Policy::Mixed { .. } if pair().any(|body| bodies.roster.mobility[body] == Mobility::Driven) => {
                return false;
            }
            Policy::Mixed { .. } if pair().filter(is_free).any(drift.is_held) => return false,
            Policy::Mixed { .. } if is_watched(drift, candidate) => return false,
            _ => {}
        }
        let Some((sides, work)) = self.strike(drift, event) else { return false };
        let left = drift.context.length - time;
        let new_path = |(body, moving): (usize, Moving)| {
            let velocity = self.system.bodies.twists[self.system.bodies.find(body).unwrap_or(0)].linear;
            Parabola { since: time, position: moving.placed.position, velocity, acceleration: moving.acceleration }
        };
        let paths = sides.map(|side| side.filter(|(body, _)| is_free(body)).map(|side| (side, new_path(side))));
        if let Policy::Mixed { range } = drift.policy {
            let reach = |((body, _), path): &(_, Parabola)| {
                path.position.distance(bodies.vector(Column::POSITION, *body)) + path.travel(left)
            };
            if !drift.context.partial && paths.iter().flatten().any(|side: &((usize, Moving), _)| reach(side) > range) {
                return false;
            }
        }
        for ((body, before), path) in paths.into_iter().flatten() {
            self.divert(drift, to, body, &before, path);
            kinks.push(Kink {
                body,
                after: time,
                position: path.position,
                velocities: [before.twist.linear, path.velocity],
            });
        }
        to.work.contacts += work.contacts;
        to.work.drives += work.drives;
        true
    }

    /// Solves the impact in `system`, and returns its sides as they were, and its work. None if there is no impact
    /// after all, or if it is the start of a rest that rows should take over.
    fn strike(&mut self, drift: &DriftContext, event: &Event) -> Option<([Side; 2], Work)> {
        let (candidate, dimensions, bodies) = (&event.candidate, drift.model.world.dimensions, &drift.from.bodies);
        let sweep = Sweep { model: drift.model, from: drift.from, paths: &self.paths, turns: &self.turns, slop: 0.0 };
        let (first, second) = sweep.moving(candidate, event.hit.time);
        let margin = scale::touching(candidate.size, first.placed.position);
        let placed = (&first.placed, second.as_ref().map(|second| &second.placed));
        candidate.contact_points(
            (drift.model, drift.from),
            placed,
            event.hit.hint,
            margin + NEGLIGIBLE * candidate.size,
            &mut self.points,
        );
        let sides = [Some((candidate.body, first)), candidate.second_body().zip(second)];
        let system = &mut self.system;
        system.clear(bodies.len());
        let slots = sides.map(|side| {
            side.map_or(WORLD, |(body, Moving { placed, twist, .. })| {
                let pose = Pose { position: placed.position, rotation: placed.rotation, ..Pose::WORLD };
                system.bodies.insert(SolverBody { pose, ..SolverBody::of(dimensions, bodies, body) }, twist)
            })
        });
        self.blocks.clear();
        let closed = self
            .points
            .iter()
            .filter(|contact| contact.gap <= margin || is_flush(contact, &self.points, margin, candidate.size));
        let at = |contact| candidate.at(drift.model, drift.from, contact);
        let restitution = closed.clone().map(|contact| at(contact).restitution).reduce(f64::min)?;
        self.blocks.extend(closed.map(|contact| system.add_contact(dimensions, slots, contact, at(contact).friction)));
        // A face may lie across several pieces of scenery, which only a cut step takes together.
        let is_piece = match candidate.surface(drift.model) {
            Some(surface) => surface.is_faceted(),
            None => sides.iter().flatten().any(|&(body, _)| bodies.roster.mobility[body] != Mobility::Free),
        };
        if is_piece && self.blocks.len() > 1 {
            return None;
        }
        let speeds = self.blocks.iter().map(|&block| system.speed(system.first_row(block)));
        let approach = -speeds.reduce(f64::min).filter(|&speed| speed < 0.0)?;
        let acceleration = first.acceleration - second.map_or(DVec3::ZERO, |second| second.acceleration);
        let height = drift.from.solver.budget.slop().max(NEGLIGIBLE) * candidate.size;
        let rests = (restitution * approach).powi(2) <= -2.0 * self.points[0].normal.dot(acceleration) * height;
        if rests {
            return None;
        }
        let mut work = Work::default();
        impact::compress(system, &self.blocks, false);
        impact::rebound(system, &self.blocks, self.blocks.len(), restitution, &mut work);
        Some((sides, work))
    }

    /// Sends a body along a new path, and moves its end of the step to match.
    fn divert(&mut self, drift: &DriftContext, to: &mut State, body: usize, before: &Moving, path: Parabola) {
        let (dimensions, bodies, left) =
            (drift.model.world.dimensions, &mut to.bodies, drift.context.length - path.since);
        let change = path.velocity - before.twist.linear;
        bodies.set_vector(Column::POSITION, body, bodies.vector(Column::POSITION, body) + change * left);
        bodies.set_vector(Column::VELOCITY, body, bodies.vector(Column::VELOCITY, body) + change);
        let spin = self.system.bodies.twists[self.system.bodies.find(body).unwrap_or(0)].angular;
        if spin != before.twist.angular {
            rigid::turn(dimensions, bodies, body, -left);
            bodies.set_vector(Column::SPIN, body, spin);
            rigid::turn(dimensions, bodies, body, left);
        }
        let turn = &mut self.turns[body];
        (turn.since, turn.rotation, turn.spin, turn.spin_up) =
            (path.since, before.placed.rotation, spin, glam::DVec3::ZERO);
        self.paths.list[body] = path;
        self.bounces[body] += 1;
    }
}

/// Whether a `touches` rule waits for a pair to meet.
fn is_watched(drift: &DriftContext, candidate: &CandidatePair) -> bool {
    let (bodies, key) = (&drift.from.bodies, candidate.key);
    let sides =
        [Some((candidate.body, key.with)), candidate.second_body().map(|body| (body, ColliderId::Body(key.body)))];
    let waits = |rule: &Rule| {
        let Trigger::Touches(target) = rule.trigger else { return false };
        let is_on = |body: usize| match &rule.on {
            Some(Selection::Listed(listed)) => listed.iter().any(|&members| bodies.indices_of(members).contains(&body)),
            _ => true,
        };
        sides.into_iter().flatten().any(|(body, with)| bodies.is_target(with, target) && is_on(body))
    };
    drift.model.has_touches_rules && drift.model.rules.iter().any(waits)
}
