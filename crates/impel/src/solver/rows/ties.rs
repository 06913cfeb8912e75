//! Rods, strings and pins as rows.

use glam::DVec3;

use super::{Block, Kind, Row, Source, System, WORLD};
use crate::model::{LinkKind, Model};
use crate::solver::rigid;
use crate::state::State;

/// How a link's gap follows from the places of its ends.
#[derive(Clone, Copy, Debug)]
enum Route {
    /// From the second end to the first, and the length of that.
    Straight(DVec3, f64),
    /// From the nearest pulley to each end, and the length of that.
    Pulleys([(DVec3, f64); 2]),
    /// From a pulley to an end that must stay clear of it, and the length of that.
    Stop(DVec3, f64),
    /// One axis of a pin.
    Axis,
}

/// What a link's row stands for.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    /// The link's place in the state's list.
    pub link: usize,
    /// The link's length, less the length that it spans.
    pub gap: f64,
    /// The length that errors are measured against.
    pub size: f64,
    /// The shortest straight run: what its ends swing on.
    pub radius: f64,
    pub can_slacken: bool,
    /// From each body's centre to the link's end, in world axes.
    pub arms: [DVec3; 2],
    route: Route,
}

impl Tie {
    pub fn is_axis(&self) -> bool {
        matches!(self.route, Route::Axis)
    }

    /// Whether it runs straight from one body's centre, or a fixed point, to another's.
    pub fn is_between_centres(&self) -> bool {
        matches!(self.route, Route::Straight(..)) && self.arms == [DVec3::ZERO; 2]
    }
}

/// A string that has run up to a pulley is treated as swinging on this share of its length, not on nothing.
const SHORTEST_RUN: f64 = 0.01;
/// As shares of a string's length: how near an end can come to a pulley, and from how near a row sees to that.
const STOP: [f64; 2] = [1e-3, 0.1];

impl System {
    /// Adds a row for every rod and string, and one for each axis of every pin. A pin's errors are measured by `size`.
    pub fn add_links(&mut self, model: &Model, state: &State, size: f64) {
        let dimensions = model.world.dimensions;
        for (place, link) in state
            .solver
            .modes()
            .exact_links(&state.links)
            .filter(|(_, link)| !matches!(link.kind, LinkKind::Spring { .. }))
        {
            let (mut slots, mut arms, mut points) = ([WORLD; 2], [DVec3::ZERO; 2], [link.ends[0].at, link.ends[1].at]);
            for (k, end) in link.ends.iter().enumerate() {
                let Some(row) = end.body.and_then(|id| state.bodies.row(id)) else { continue };
                slots[k] = self.movers.slot(dimensions, &state.bodies, row);
                let mover = &self.movers.list[slots[k] as usize];
                if end.at != DVec3::ZERO {
                    arms[k] = mover.rotation * end.at;
                }
                points[k] = mover.position + arms[k];
            }
            if !slots.iter().any(|&slot| self.movers.list[slot as usize].is_free()) {
                continue;
            }
            let (length, can_slacken) = (link.length, matches!(link.kind, LinkKind::String));
            let tie =
                Tie { link: place, gap: 0.0, size: length, radius: length, can_slacken, arms, route: Route::Axis };
            let run = |from: DVec3, to: DVec3| (to - from, from.distance(to));
            let inward = |(span, length): (DVec3, f64)| if length > 0.0 { span * -length.recip() } else { DVec3::X };
            let via = &model.link_sets[link.set as usize].via;
            if link.kind == LinkKind::Pin || length == 0.0 {
                for axis in &DVec3::AXES[..dimensions] {
                    let gap = axis.dot(points[0] - points[1]);
                    let tie = Tie { gap, size, radius: f64::INFINITY, can_slacken: false, ..tie };
                    self.add_tie(tie, slots, [*axis, -*axis]);
                }
            } else if let (Some(&first), Some(&last)) = (via.first(), via.last()) {
                let runs = [run(first, points[0]), run(last, points[1])];
                let between: f64 = via.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
                let gap = length - between - runs[0].1 - runs[1].1;
                let radius = runs[0].1.min(runs[1].1).max(SHORTEST_RUN * length);
                self.add_tie(Tie { gap, radius, route: Route::Pulleys(runs), ..tie }, slots, runs.map(inward));
                for (slot, (arm, (span, distance))) in slots.into_iter().zip(arms.into_iter().zip(runs)) {
                    if distance < STOP[1] * length && self.movers.list[slot as usize].is_free() {
                        let (gap, route) = (distance - STOP[0] * length, Route::Stop(span, distance));
                        let stop = Tie { gap, radius, can_slacken: true, arms: [arm, DVec3::ZERO], route, ..tie };
                        self.add_tie(stop, [slot, WORLD], [-inward((span, distance)), DVec3::ZERO]);
                    }
                }
            } else {
                let (span, distance) = run(points[1], points[0]);
                let along = inward((span, distance));
                let tie = Tie { gap: length - distance, route: Route::Straight(span, distance), ..tie };
                self.add_tie(tie, slots, [along, -along]);
            }
        }
    }

    #[inline(always)]
    fn add_tie(&mut self, tie: Tie, slots: [u32; 2], along: [DVec3; 2]) {
        let lever = [tie.arms[0].cross(along[0]), tie.arms[1].cross(along[1])];
        let row = Row::new(&self.movers, Source::Link, slots, along, lever);
        let next = self.rows.len();
        self.last_tie.resize(self.movers.list.len(), 0);
        match (self.joint_with_last_chain(&tie, &row), self.blocks.last_mut()) {
            (Some(joint), Some(chain)) => (self.joint, chain.rows.end) = (joint, next + 1),
            _ => {
                let kind = if tie.can_slacken { Kind::Push { friction: 0.0 } } else { Kind::Chain };
                self.blocks.push(Block { rows: next..next + 1, kind });
                self.joint = WORLD;
            }
        }
        for side in row.sides.iter().filter(|side| side.give > 0.0) {
            self.last_tie[side.slot as usize] = next + 1;
        }
        self.rows.push(row);
        self.ties.push(tie);
    }

    /// The slot at which a rod carries on the last chain, if it meets that chain nowhere else.
    #[inline]
    fn joint_with_last_chain(&self, tie: &Tie, row: &Row) -> Option<u32> {
        let chain = &self.blocks.last().filter(|block| block.kind == Kind::Chain && !tie.can_slacken)?.rows;
        let last = |k: usize| self.last_tie[row.sides[k].slot as usize];
        let near = (0..2).find(|&k| last(k) == chain.end && row.sides[k].give > 0.0)?;
        Some(row.sides[near].slot).filter(|&joint| joint != self.joint && last(1 - near) <= chain.start)
    }

    /// How much faster link row `k`'s gap grows over a drift of `time` than J·v says, since the link turns meanwhile.
    #[inline(always)]
    pub fn curvature(&self, k: usize, time: f64) -> f64 {
        let (tie, row) = (&self.ties[k], &self.rows[k]);
        let pace = |end: usize| {
            let slot = row.sides[end].slot as usize;
            let (twist, arm) = (&self.movers.twists[slot], tie.arms[end]);
            if arm == DVec3::ZERO || twist.angular == DVec3::ZERO {
                return twist.linear;
            }
            let mover = &self.movers.list[slot];
            let (turned, _) = rigid::turn_freely(mover.moments, mover.rotation, twist.angular, time);
            twist.linear + ((turned * mover.rotation.inverse()) * arm - arm) / time
        };
        // (|d + v·t| − |d|) / t, in a form that loses no digits when t is small.
        let growth = |span: DVec3, length: f64, velocity: DVec3| {
            let later = span + velocity * time;
            velocity.dot(span + later) / (length + later.length()).max(f64::MIN_POSITIVE)
        };
        let rate = match tie.route {
            Route::Straight(span, length) => -growth(span, length, pace(0) - pace(1)),
            Route::Pulleys([a, b]) => -growth(a.0, a.1, pace(0)) - growth(b.0, b.1, pace(1)),
            Route::Stop(span, length) => growth(span, length, pace(0)),
            Route::Axis => row.sides[0].along.dot(pace(0) - pace(1)),
        };
        rate - row.speed(&self.movers.twists)
    }

    /// The square of the speed that swings link row `k` round. All of a slack string's speed counts.
    #[inline]
    pub fn swing_speed_squared(&self, k: usize, slack: bool) -> f64 {
        let (tie, row) = (&self.ties[k], &self.rows[k]);
        let velocity = |end: usize| {
            let twist = &self.movers.twists[row.sides[end].slot as usize];
            twist.linear + twist.angular.cross(tie.arms[end])
        };
        let (a, b) = (velocity(0), velocity(1));
        let across = |velocity: DVec3, end: usize| {
            if slack { velocity.length_squared() } else { velocity.cross(row.sides[end].along).length_squared() }
        };
        match tie.route {
            Route::Straight(..) | Route::Stop(..) => across(a - b, 0),
            Route::Pulleys(_) => across(a, 0).max(across(b, 1)),
            Route::Axis => 0.0,
        }
    }
}
