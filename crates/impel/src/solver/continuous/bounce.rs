//! One impact in the middle of a step.

use glam::DVec3;

use super::course::Moving;
use super::{ContinuousCollision, Event, Leg, Parabola, Policy, Sweep};
use crate::joints::Pose;
use crate::model::{Party, Rule, Selection, Trigger};
use crate::solver::exact::contacts::is_flush;
use crate::solver::exact::impact;
use crate::solver::exact::rows::{SolverBody, WORLD};
use crate::solver::pairing::Pairing;
use crate::solver::scale::{self, NEGLIGIBLE};
use crate::solver::{Kink, rigid};
use crate::state::{Column, Mobility, State, Work};

/// How often one body may bounce in a step, if it loses energy each time, and if it does not.
const MOST_LOSSY_BOUNCES: u32 = 8;
const MOST_ELASTIC_BOUNCES: u32 = 1000;

/// One side of an impact: a body's row and its motion, or none for a surface.
type Side = Option<(usize, Moving)>;

impl ContinuousCollision {
    /// Bounces a pair where it meets, if the policy lets it. Returns whether it did.
    pub(super) fn bounce(&mut self, leg: &Leg, event: &Event, to: &mut State, kinks: &mut Vec<Kink>) -> bool {
        let (pairing, time, bodies) = (&event.pairing, event.hit.time, &leg.from.bodies);
        let rows = || std::iter::once(pairing.row).chain(pairing.second_row());
        let is_free = |row: &usize| bodies.roster.mobility[*row] == Mobility::Free;
        let most = if pairing.restitution < 1.0 { MOST_LOSSY_BOUNCES } else { MOST_ELASTIC_BOUNCES };
        let bounces = rows().filter(is_free).map(|row| self.bounces[row]).max().unwrap_or(0);
        let restitution = match leg.policy {
            Policy::Cut => return false,
            Policy::Mixed { .. } if pairing.merges || bounces >= most => return false,
            Policy::Mixed { .. } if rows().any(|row| bodies.roster.mobility[row] == Mobility::Driven) => return false,
            Policy::Mixed { .. } if rows().filter(is_free).any(leg.is_held) => return false,
            Policy::Mixed { .. } if is_watched(leg, pairing) => return false,
            _ => pairing.restitution,
        };
        let Some((sides, work)) = self.strike(leg, event, restitution) else { return false };
        let left = leg.stride.length - time;
        let new_path = |(row, moving): (usize, Moving)| {
            let velocity = self.system.bodies.twists[self.system.bodies.find(row).unwrap_or(0)].linear;
            Parabola { since: time, position: moving.placed.position, velocity, acceleration: moving.acceleration }
        };
        let paths = sides.map(|side| side.filter(|(row, _)| is_free(row)).map(|side| (side, new_path(side))));
        if let Policy::Mixed { range } = leg.policy {
            let reach = |((row, _), path): &(_, Parabola)| {
                path.position.distance(bodies.vector(Column::POSITION, *row)) + path.travel(left)
            };
            if !leg.stride.partial && paths.iter().flatten().any(|side: &((usize, Moving), _)| reach(side) > range) {
                return false;
            }
        }
        for ((row, before), path) in paths.into_iter().flatten() {
            self.divert(leg, to, row, &before, path);
            kinks.push(Kink {
                row,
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
    fn strike(&mut self, leg: &Leg, event: &Event, restitution: f64) -> Option<([Side; 2], Work)> {
        let (pairing, dimensions, bodies) = (&event.pairing, leg.model.world.dimensions, &leg.from.bodies);
        let sweep = Sweep { model: leg.model, from: leg.from, paths: &self.paths, turns: &self.turns, slop: 0.0 };
        let (first, second) = sweep.moving(pairing, event.hit.time);
        let margin = scale::touching(pairing.size, first.placed.position);
        let placed = (&first.placed, second.as_ref().map(|second| &second.placed));
        pairing.touches(
            (leg.model, leg.from),
            placed,
            event.hit.hint,
            margin + NEGLIGIBLE * pairing.size,
            &mut self.touches,
        );
        let sides = [Some((pairing.row, first)), pairing.second_row().zip(second)];
        let system = &mut self.system;
        system.clear(bodies.len());
        let slots = sides.map(|side| {
            side.map_or(WORLD, |(row, Moving { placed, twist, .. })| {
                let pose = Pose { position: placed.position, rotation: placed.rotation };
                system.bodies.insert(SolverBody { pose, ..SolverBody::of(dimensions, bodies, row) }, twist)
            })
        });
        self.blocks.clear();
        let closed = self
            .touches
            .iter()
            .filter(|touch| touch.gap <= margin || is_flush(touch, &self.touches, margin, pairing.size));
        self.blocks.extend(closed.map(|touch| system.add_contact(dimensions, slots, touch, pairing.friction)));
        // A face may lie across several pieces of scenery, which only a cut step takes together.
        let is_piece = match pairing.surface(leg.model) {
            Some(surface) => surface.is_faceted(),
            None => sides.iter().flatten().any(|&(row, _)| bodies.roster.mobility[row] != Mobility::Free),
        };
        if is_piece && self.blocks.len() > 1 {
            return None;
        }
        let speeds = self.blocks.iter().map(|&block| system.speed(system.first_row(block)));
        let approach = -speeds.reduce(f64::min).filter(|&speed| speed < 0.0)?;
        let acceleration = first.acceleration - second.map_or(DVec3::ZERO, |second| second.acceleration);
        let height = leg.from.solver.budget.slop().max(NEGLIGIBLE) * pairing.size;
        let rests = (restitution * approach).powi(2) <= -2.0 * self.touches[0].normal.dot(acceleration) * height;
        if rests {
            return None;
        }
        let mut work = Work::default();
        impact::compress(system, &self.blocks, false);
        impact::rebound(system, &self.blocks, self.blocks.len(), restitution, &mut work);
        Some((sides, work))
    }

    /// Sends a body along a new path, and moves its end of the step to match.
    fn divert(&mut self, leg: &Leg, to: &mut State, row: usize, before: &Moving, path: Parabola) {
        let (dimensions, bodies, left) = (leg.model.world.dimensions, &mut to.bodies, leg.stride.length - path.since);
        let change = path.velocity - before.twist.linear;
        bodies.set_vector(Column::POSITION, row, bodies.vector(Column::POSITION, row) + change * left);
        bodies.set_vector(Column::VELOCITY, row, bodies.vector(Column::VELOCITY, row) + change);
        let spin = self.system.bodies.twists[self.system.bodies.find(row).unwrap_or(0)].angular;
        if spin != before.twist.angular {
            rigid::turn(dimensions, bodies, row, -left);
            bodies.set_vector(Column::SPIN, row, spin);
            rigid::turn(dimensions, bodies, row, left);
        }
        let turn = &mut self.turns[row];
        (turn.since, turn.rotation, turn.spin, turn.spin_up) =
            (path.since, before.placed.rotation, spin, glam::DVec3::ZERO);
        self.paths.list[row] = path;
        self.bounces[row] += 1;
    }
}

/// Whether a `touches` rule waits for a pair to meet.
fn is_watched(leg: &Leg, pairing: &Pairing) -> bool {
    let (bodies, key) = (&leg.from.bodies, pairing.key);
    let sides = [Some((pairing.row, key.with)), pairing.second_row().map(|row| (row, Party::Body(key.body)))];
    let waits = |rule: &Rule| {
        let Trigger::Touches(target) = rule.trigger else { return false };
        let is_on = |row: usize| match &rule.on {
            Some(Selection::Listed(listed)) => listed.iter().any(|&members| bodies.rows_of(members).contains(&row)),
            _ => true,
        };
        sides.into_iter().flatten().any(|(row, with)| bodies.is_target(with, target) && is_on(row))
    };
    leg.model.has_touches_rules && leg.model.rules.iter().any(waits)
}
